"""A file goes to the format that matches it, and is not answered under rules that it contradicts."""

import gzip
import io
import zipfile
from pathlib import Path

import pytest
from helpers import cli
from sudoku_files import (
    INKALA,
    SOLVED,
    blanked,
    grids_in,
    joined,
    made,
    numbers_of,
    reading,
    rows_of,
)

from puzzlelab import PuzzleError, Sudoku
from puzzlelab.verbs.loading import open_input

ROWS = joined(rows_of(INKALA), " ")
JIGSAW = Sudoku("12342413........", regions="1112312233423444")
LAYOUT = "1112312233423444"
DRAWN = ["| {} {} {} | {} {} {} | {} {} {} |".format(*row) for row in rows_of(INKALA)]


@pytest.fixture
def opened(tmp_path):
    def open_file(content, name="p.txt", **keys):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [entry.puzzle for entry in open_input(str(tmp_path / name), keys).entries()]

    return open_file


@pytest.mark.parametrize("border", ["+-------+-------+-------+", "├───────┼───────┼───────┤", "-" * 25])
@pytest.mark.parametrize("remark", ["  hard", " (hard)", " No. 12", " from the paper"])
@pytest.mark.parametrize("index", [0, 4, 12])
def test_a_word_beside_a_border_is_a_remark(opened, border, remark, index):
    lines = [border, *DRAWN[:3], border, *DRAWN[3:6], border, *DRAWN[6:], border]
    lines[index] += remark
    assert opened("\n".join(lines)) == [Sudoku(INKALA)]


@pytest.mark.parametrize("name", ["p.txt", "p.csv", "p.xml"])
@pytest.mark.parametrize(
    "text", ["Dear Ann,\nsee you at 5.\n", "name,age\nAnn,31\n", '{"a": "b"}', "<a>b</a>"]
)
def test_a_file_of_no_known_format_goes_to_no_family(opened, text, name):
    with pytest.raises(PuzzleError, match="no puzzle in a known format"):
        opened(text, name)


def as_a_spreadsheet_saves(grid, top, left, title=""):
    """From A1 to the last row and column that have a value."""
    cells = {(top + cell // 9, left + cell % 9): clue for cell, clue in enumerate(grid) if clue != "."}
    cells |= {(0, 0): title} if title else {}
    height, width = (1 + max(axis) for axis in zip(*cells, strict=True))
    return joined([[cells.get((y, x), "") for x in range(width)] for y in range(height)], ",")


@pytest.mark.parametrize(("top", "left", "title"), [(1, 1, ""), (2, 1, "Mine"), (3, 0, "")])
@pytest.mark.parametrize("grid", [blanked([8]), blanked(columns=[8])])
def test_a_margin_does_not_stand_in_for_a_blank_last_line(top, left, title, grid):
    text = as_a_spreadsheet_saves(grid, top, left, title)
    assert grids_in(text) == [grid] or f"--at {'AB'[left]}{top + 1}" in grids_in(text)[0]
    assert grids_in(text, at=f"{'AB'[left]}{top + 1}") == [grid]


def test_where_the_clues_fit_two_positions_neither_is_taken():
    sparse = "." * 9 + "".join("." * y + str(y + 2) + "." * (8 - y) for y in range(7)) + "........9"
    (outcome,) = grids_in(",,,,,,,,\n" * 2 + joined(numbers_of(sparse, ""), ",") + ",,,,,,,,\n" * 2)
    assert "nothing shows the edges" in outcome


@pytest.mark.parametrize("labels", ["1234", "0123", "abcd", "ABCD"])
@pytest.mark.parametrize("between", ["", " ", ","])
@pytest.mark.parametrize("page", ["{clues}\n{regions}", "{clues}Regions:\n{regions}", "{regions}\n{clues}"])
def test_a_second_grid_may_hold_a_jigsaws_regions(labels, between, page):
    regions = rows_of(LAYOUT.translate(str.maketrans("1234", labels)))
    text = page.format(clues=joined(rows_of("12342413........"), between), regions=joined(regions, between))
    result = reading(f"{text}\n{text}")
    assert ([entry.puzzle for entry in result.entries], result.notes) == ([JIGSAW] * 2, [])


def test_regions_may_be_on_the_next_line():
    regions = "".join(label * 9 for label in "123456789")
    entries = reading(f"{INKALA}\n{regions}\n" * 2).entries
    assert [entry.puzzle for entry in entries] == [Sudoku(INKALA, regions=regions)] * 2


@pytest.mark.parametrize("kept", [slice(0, 72), slice(0, 80), slice(1, 81)])
def test_regions_that_are_cut_short_are_their_jigsaws_fault(kept):
    labels = "".join(label * 3 for band in ("123", "456", "789") for label in band * 3)[kept]
    rows = [labels[top : top + 9] for top in range(0, len(labels), 9)]
    assert grids_in(f"{ROWS}\n{joined(rows)}")[0].startswith("f:1: regions: ")


def test_a_jigsaw_with_faulty_regions_gets_no_count():
    text = joined(rows_of("12342413........")) + "\n" + joined(rows_of(LAYOUT[:-1] + "3"))
    ran = cli("count", "-", "--json", stdin=text)
    assert (ran.status, ran.out, "the region '3' has 5 cells" in ran.err) == (2, "", True)


@pytest.mark.parametrize("size", [4, 6, 9, 12, 16, 25])
@pytest.mark.parametrize(
    "line", ["{0}", "{0} {0}", "{0}x{0}", "{0}X{0}", "{0} x {0}", "{0},{0}", "size {0}", "n={0}"]
)
@pytest.mark.parametrize("blank", ["-", 0, -1, ""])
def test_a_size_line_may_be_above_any_grid(size, line, blank):
    rows = joined(numbers_of(made(size), blank), " " if blank != "" else ",")
    assert grids_in(f"{line.format(size)}\n{rows}") == [made(size)]


@pytest.mark.parametrize("line", ["9,9,,,,,,,", "9,,,,,,,,"])
def test_a_size_line_may_be_padded_by_a_spreadsheet(line):
    assert grids_in(f"{line}\n" + joined(numbers_of(INKALA, ""), ",")) == [INKALA]


@pytest.mark.parametrize(("between", "blank"), [("", "."), (" ", "-"), (",", ""), ("", "0"), (None, ".")])
@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_a_16x16_grid_may_be_in_a_to_p(between, blank, case):
    lettered = case(made(16).translate(str.maketrans("123456789ABCDEFG", "ABCDEFGHIJKLMNOP")))
    result = reading(lettered if between is None else joined(rows_of(lettered, blank), between))
    assert result.grids == [made(16)]
    assert "A is read as 1" in result.notes[0]


@pytest.mark.parametrize("between", [" ", ",", ";", "\t"])
@pytest.mark.parametrize("blank", ["-1", "-1.0", "−1"])
def test_minus_one_is_a_blank(between, blank):
    assert grids_in(joined(numbers_of(INKALA, blank), between)) == [INKALA]
    assert Sudoku(numbers_of(INKALA, -1)) == Sudoku(joined(numbers_of(INKALA, -1), " ")) == Sudoku(INKALA)


@pytest.mark.parametrize(
    ("version", "marks"),
    [(1, "1,2,|"), (1, "-|"), (2, "3|"), (2, "3||"), (3, "0|"), (4, "0|5|"), (5, "0|0|2|")],
)
def test_each_version_of_opensudoku_gives_its_clues(version, marks):
    cells = "".join(f"{d}|{marks}{int(clue == '.')}|" for clue, d in zip(INKALA, SOLVED, strict=True))
    game = f'<game cells_data="version: {version}&#10;{cells}" command_stack="{"1|" * 81}"/>'
    assert grids_in(f"<opensudoku><folder>{game}</folder></opensudoku>") == [INKALA]


def test_a_killers_cell_with_the_sum_0_is_in_no_cage():
    line = "2x2::k:768:768:" + "".join(f"{number}:" for number in range(1, 15))
    assert open_input(line, {}).single.puzzle.cages == ((3, (0, 1)),)


@pytest.mark.parametrize(
    "link",
    [
        "https://example.org/play?s={}",
        "https://example.org/{}/#top",
        "www.a.org/?{}",
        "http://a.org/p_{}.html",
    ],
)
def test_a_link_may_hold_the_digits(opened, link):
    link = link.format(INKALA.replace(".", "0"))
    assert [open_input(link, {}).single.puzzle] == opened(link) == [Sudoku(INKALA)]


def test_a_link_to_a_variant_or_to_a_page_is_pointed_out():
    assert "it says 'jigsaw'" in str(open_input(f"https://example.org/jigsaw?bd={INKALA}", {}).single.content)
    with pytest.raises(PuzzleError, match="holds no puzzle"):
        open_input("https://example.org/puzzles/12", {})


def test_a_gzipped_file_is_read_as_the_file_within(opened):
    assert opened(gzip.compress(f"{INKALA}\n".encode() * 2), "p.sdm.gz") == [Sudoku(INKALA)] * 2


def test_an_xls_file_is_read():
    (entry,) = reading(Path(__file__).with_name("inkala.xls").read_bytes()).entries
    assert (entry.place, entry.puzzle) == ("f:Monday!B3:J11", Sudoku(INKALA))


def ods(rows):
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table")
    )
    table = f'<office:spreadsheet><table:table table:name="S">{rows}</table:table></office:spreadsheet>'
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        content = (
            f"<office:document-content {spaces}><office:body>{table}</office:body></office:document-content>"
        )
        archive.writestr("content.xml", content)
    return stream.getvalue()


def ods_row(numbers, repeats=1):
    value = ' office:value-type="float" office:value="{}"'
    cells = "".join(f"<table:table-cell{value.format(n) if n else ''}/>" for n in numbers)
    return f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'


def test_an_ods_file_is_read_unless_it_stands_for_a_vast_sheet(opened):
    rows = "".join(map(ods_row, numbers_of(INKALA))) + ods_row([0] * 9, 1_000_000)
    assert opened(ods(rows), "p.ods") == [Sudoku(INKALA)]
    with pytest.raises(PuzzleError, match="over the limit"):
        opened(ods(ods_row([1] * 9, 1_000_000)), "p.ods")


def test_keys_make_a_line_of_25_cells_a_5x5_puzzle():
    assert grids_in(f"12345{'.' * 20}\n" * 5, box="1x5") == [f"12345{'.' * 20}"] * 5


@pytest.mark.parametrize("inserted", ["A title,,,,,,,,\n,,,,,,,,\n", ",,,,,,,,\n"])
def test_a_row_within_a_grid_gives_no_other_puzzle(inserted):
    rows = joined(numbers_of(made(9), ""), ",").splitlines(keepends=True)
    assert all(it.startswith("f:") for it in grids_in("".join([*rows[:2], inserted, *rows[2:]])))


@pytest.mark.parametrize(
    "text",
    [
        "P2\n4 4\n4\n1 2 0 0\n0 0 1 2\n2 0 0 0\n0 0 4 0\n",
        "1.1.\n.1..\n11..\n...1\n",
    ],
)
def test_numbers_in_another_format_are_no_sudoku(opened, text):
    with pytest.raises(PuzzleError, match=r"no puzzle in a known format|matrix"):
        opened(text)


def test_a_picture_in_two_kinds_of_blank_is_no_empty_sudoku(opened):
    with pytest.raises(PuzzleError):
        opened("0..0\n.00.\n0...\n..00\n")
