"""The draw verb, as a user runs it."""

import re

import pytest
from defusedxml import ElementTree
from helpers import cli
from PIL import Image

from puzzlelab import draw
from puzzlelab.errors import PuzzleError
from puzzlelab.io.picture import Picture, pages, text_picture, to_png

GRID = "1.3..4.22.4..3.."
ONE_BLANK = "123434122143432."


def texts(path):
    return [each.text for each in ElementTree.parse(path).iter() if each.tag.endswith("text")]


def page_count(path):
    return int(re.search(rb"/Count (\d+)", path.read_bytes())[1])


def test_a_picture_of_one_puzzle_has_only_its_clues(tmp_path):
    assert cli("draw", GRID, "-o", tmp_path / "one.svg").status == 0
    assert "".join(texts(tmp_path / "one.svg")) == GRID.replace(".", "")
    assert [path.name for path in tmp_path.iterdir()] == ["one.svg"]


def test_the_solutions_of_a_file_go_in_a_second_picture(tmp_path):
    (tmp_path / "two.txt").write_text(f"{ONE_BLANK}\n11{'.' * 14}\n")
    ran = cli("draw", "two.txt", "-o", "two.svg", "--json", cwd=tmp_path)
    assert ran.json == {"puzzles": 2, "files": ["two.svg", "two-solutions.svg"]}
    assert "2. two.txt:2: no solution" in ran.err
    assert texts(tmp_path / "two.svg") == ["1. two.txt:1", *ONE_BLANK[:-1], "2. two.txt:2", "1", "1"]
    assert texts(tmp_path / "two-solutions.svg")[:17] == ["1. two.txt:1", *ONE_BLANK[:-1], "1"]


def test_a_pdf_has_the_solutions_on_later_pages(tmp_path):
    (tmp_path / "three.txt").write_text(f"{ONE_BLANK}\n" * 3)
    for options, count in [({}, 2), ({"solutions": False}, 1), ({"per_page": 2}, 4)]:
        (written,) = draw(tmp_path / "three.txt", tmp_path / "three.pdf", **options)
        assert page_count(written) == count


@pytest.mark.parametrize("name", ["peg-triangle", "soma", "eight-queens", "queens-10", "taxicab-2"])
def test_every_family_can_be_drawn(name, tmp_path):
    (written,) = draw(name, tmp_path / "puzzle.png")
    assert Image.open(written).convert("L").getextrema()[0] < 200


def test_without_a_file_it_draws_in_the_terminal():
    assert "│ 1  . │ 3  . │" in cli("draw", GRID).out


def test_six_large_sudokus_fill_a_page():
    assert [len(pages([Picture(440, 470)] * number)) for number in (1, 6, 7)] == [1, 1, 2]


def test_text_is_rendered_on_a_machine_with_no_fonts(monkeypatch, tmp_path):
    import typst

    compile_with_fonts = typst.compile
    monkeypatch.setattr(
        typst, "compile", lambda *a, **k: compile_with_fonts(*a, **k, ignore_system_fonts=True)
    )
    label = Picture(40, 40)
    label.label("8", 20, 20, 30)
    for picture in (label, text_picture('"#panic()<')):
        (tmp_path / "text.png").write_bytes(to_png(picture))
        assert Image.open(tmp_path / "text.png").convert("L").getextrema()[0] < 100


def test_no_output_replaces_the_input_or_has_an_unknown_format(tmp_path):
    source = tmp_path / "page-solutions.svg"
    source.write_text(f"{ONE_BLANK}\n" * 2)
    with pytest.raises(PuzzleError, match="is an input"):
        draw(source, tmp_path / "page.svg")
    with pytest.raises(PuzzleError, match="unknown picture format"):
        draw(GRID, tmp_path / "page.gif")


@pytest.mark.parametrize(("suffix", "start"), [(".svg", b"<svg"), (".png", b"\x89PNG"), (".pdf", b"%PDF")])
@pytest.mark.parametrize("verb", ["solve", "draw"])
def test_every_verb_writes_the_same_picture_formats(tmp_path, verb, suffix, start):
    assert cli(verb, "queens", "n=4", "-o", tmp_path / f"x{suffix}").status == 0
    assert (tmp_path / f"x{suffix}").read_bytes().startswith(start)
