"""Level-by-level counts on several cores, and stopped and resumed."""

import pytest

import puzzlelab
from puzzlelab import Pack, Peg
from puzzlelab.io import snapshots
from puzzlelab.kernels import levels

COUNTS = {
    "levels": (Peg("triangle:6", empty=0), {"strategy": "levels"}),
    "frontier": (Pack(board="6x8", pieces="tetrominoes:any"), {"strategy": "frontier"}),
    "most": (Pack(board="5x7", pieces="T4:any", most=True), {"strategy": "frontier"}),
}


def count(name, **options):
    puzzle, method = COUNTS[name]
    return puzzlelab.count(puzzle, up_to_symmetry=True, **method, **options)


def answer(result):
    return result.count, result.distinct, result.best


@pytest.mark.parametrize("name", COUNTS)
def test_threads_give_the_same_count(name, monkeypatch):
    alone = count(name, jobs=1)
    monkeypatch.setattr(levels, "ROWS_A_THREAD", 50)
    shared = count(name, jobs=3)
    assert (answer(shared), shared.nodes) == (answer(alone), alone.nodes)


def stop_after(steps, monkeypatch):
    following, made = levels.Level.following, []

    def stopping(level, push, growth, shape, monitor):
        made.append(level)
        if len(made) > steps:
            monitor.stop("timeout")
        return following(level, push, growth, shape, monitor)

    monkeypatch.setattr(levels.Level, "following", stopping)


@pytest.mark.parametrize(("name", "steps"), [("levels", 12), ("frontier", 30)])
@pytest.mark.parametrize("damage", [None, "cut", "flipped"])
def test_a_stopped_count_goes_on_from_its_level(name, steps, damage, tmp_path, monkeypatch):
    whole, path, level = count(name, jobs=1), tmp_path / "count.ckpt", tmp_path / "count.ckpt.level"
    with monkeypatch.context() as patch:
        stop_after(steps, patch)
        assert count(name, checkpoint=path).count is None
    saved = bytearray(level.read_bytes())
    saved[len(saved) // 2] ^= damage == "flipped"
    level.write_bytes(saved[: len(saved) // 2] if damage == "cut" else saved)
    resumed = count(name, checkpoint=path)
    assert answer(resumed) == answer(whole)
    assert (resumed.nodes < whole.nodes) == (damage is None)
    assert not level.exists()


def test_a_level_of_other_work_and_a_strangers_file_are_not_used(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "_FIRST_SAVE_SECONDS", 0)
    with monkeypatch.context() as patch:
        stop_after(30, patch)
        count("frontier", checkpoint=tmp_path / "a")
    (tmp_path / "a.level").rename(tmp_path / "b.level")
    assert answer(count("most", checkpoint=tmp_path / "b")) == answer(count("most"))
    (tmp_path / "c.level").write_text("my own notes")
    assert count("frontier", checkpoint=tmp_path / "c").count
    assert (tmp_path / "c.level").read_text() == "my own notes"


def test_a_level_is_saved_at_a_stop_however_long_that_takes(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "_ASSUMED_BYTES_A_SECOND", 1)
    stop_after(12, monkeypatch)
    count("levels", checkpoint=tmp_path / "c")
    assert (tmp_path / "c.level").stat().st_size
