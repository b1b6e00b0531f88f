from xml.etree import ElementTree

from puzzlelab import Sudoku
from puzzlelab.families import family_named
from puzzlelab.io.picture import BLUE

FAMILY = family_named("sudoku")

SOLUTION = (1, 2, 3, 4, 3, 4, 1, 2, 2, 1, 4, 3, 4, 3, 2, 1)


def test_boxes_are_ruled_and_a_partial_grid_shows_its_blanks():
    assert FAMILY.draw(Sudoku(size=4), (*SOLUTION[:14], 0, 0)).plain.splitlines() == [
        "┌──────┬──────┐",
        "│ 1  2 │ 3  4 │",
        "│ 3  4 │ 1  2 │",
        "├──────┼──────┤",
        "│ 2  1 │ 4  3 │",
        "│ 4  3 │ .  . │",
        "└──────┴──────┘",
    ]


def test_a_cage_is_outlined_with_its_sum():
    lines = FAMILY.draw(Sudoku(size=4, cages=[(7, "r1c1 r1c2 r2c2")]), SOLUTION).plain.splitlines()
    assert lines[:3] == ["┌7──────┬──────┐", "│ 1   2 │ 3  4 │", "├───┐   │      │"]


def test_the_picture_has_new_digits_in_blue_and_dashed_cages():
    puzzle = Sudoku("12" + "." * 14, cages=[(7, "r4c1 r4c2")])
    elements = list(ElementTree.fromstring(FAMILY.picture(puzzle, SOLUTION).to_svg()).iter())
    texts = [(each.text, each.get("fill") == BLUE) for each in elements if each.tag.endswith("text")]
    assert texts == [("7", False), *((str(digit), cell > 1) for cell, digit in enumerate(SOLUTION))]
    assert sum("stroke-dasharray" in each.attrib for each in elements) == 1


def test_the_table_is_the_grid():
    assert FAMILY.table(Sudoku(size=4), SOLUTION) == [
        (1, 2, 3, 4),
        (3, 4, 1, 2),
        (2, 1, 4, 3),
        (4, 3, 2, 1),
    ]


def test_the_terminal_marks_what_it_can_and_lists_the_rest():
    rules = "thermo r1c1 r1c2 r2c3; v r3c1 r3c2; greater-than r4c4 r3c4; sandwich 5 r2; white-dot 2 r4c1 r4c2"
    assert [
        line.rstrip() for line in FAMILY.draw_unsolved(Sudoku(size=4, rules=rules)).plain.splitlines()
    ] == [
        "   ┌───────┬───────┐",
        "   │(.)═ . │ .   . │",
        "   │       ╲       │",
        " 5 │ .   . │ .   . │",
        "   ├───────┼───────┤",
        "   │ . V . │ .   . │",
        "   │       │     ∧ │",
        "   │ .   . │ .   . │",
        "   └───────┴───────┘",
        "thermo r1c1 r1c2 r2c3; v; greater-than; sandwich; white-dot 2 r4c1 r4c2",
    ]


def test_a_line_that_jumps_over_cells_is_written_out_and_not_drawn():
    def svg(rules):
        return FAMILY.picture_unsolved(Sudoku(rules=rules)).to_svg()

    assert "thermo r1c1 r1c4" in svg("thermo r1c1 r1c4")
    assert "<circle" not in svg("thermo r1c1 r1c4")
    assert "<circle" in svg("thermo r1c1 r2c2")
    assert "pill-arrow" not in svg("pill-arrow r1c2 r1c3 r2c1 r3c1")
