import pytest

from puzzlelab import PuzzleError
from puzzlelab.io.files import atomic_writer, protect_inputs, spreadsheet_text
from puzzlelab.io.picture import Picture
from puzzlelab.runtime.settings import parse_size


def test_a_failed_write_keeps_the_old_file_and_leaves_no_draft(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_text("old")
    with pytest.raises(PuzzleError, match="No space left"), atomic_writer(path) as stream:
        stream.write(b"half")
        raise OSError(28, "No space left on device")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("kept.txt", "old")]


def test_an_input_is_protected_under_another_name(tmp_path):
    (tmp_path / "in.txt").write_text("puzzle")
    (tmp_path / "link.txt").symlink_to("in.txt")
    with pytest.raises(PuzzleError, match="is an input"):
        protect_inputs(tmp_path / "link.txt", tmp_path / "in.txt")


def test_users_text_stays_text():
    picture = Picture(10, 10)
    picture.label("<script>\0", 0, 0, 5, fill='"><a')
    assert "<script" not in picture.to_svg() and "><a" not in picture.to_svg()
    assert [spreadsheet_text(value) for value in ("=1+1", "1,2", -3)] == ["'=1+1", "1,2", -3]


def test_sizes():
    assert [parse_size(text) for text in ("512", "2k", "1.5 GB", "3MiB")] == [512, 2048, 3 << 29, 3 << 20]
    with pytest.raises(PuzzleError, match="lots"):
        parse_size("lots")
