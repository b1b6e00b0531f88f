"""Finding grids in workbooks, and writing solutions back."""

import io
import re
import zipfile
from pathlib import Path
from random import Random

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.styles import Border, Font, PatternFill, Side
from sudoku_files import (
    INKALA,
    SOLVED,
    blanked,
    full_grid,
    grids_in,
    made,
    numbers_of,
    placed_in,
    reading,
    rows_of,
    source_of,
)

from puzzlelab.core.entries import Entry
from puzzlelab.errors import PuzzleError
from puzzlelab.families.sudoku.files.puzzles import read
from puzzlelab.families.sudoku.rules import Sudoku
from puzzlelab.families.sudoku.workbook import BLUE, fill
from puzzlelab.io.workbook.editing import check_suffix

LINE = Side("thin")
SOLUTION = tuple(map(int, SOLVED))
SPARSE = "." * 30 + "12" + "." * 49
SHEET = "xl/worksheets/sheet1.xml"


def put(sheet, grid, top=1, left=1, kind=int, style=None, step=lambda index: index):
    for y, row in enumerate(numbers_of(grid)):
        for x, digit in enumerate(row):
            if digit or style:
                cell = sheet.cell(top + step(y), left + step(x), kind(digit) if digit else None)
            if style == "borders":
                cell.border = Border(LINE, LINE, LINE, LINE)
            elif style == "outline":
                cell.border = Border(*(LINE if edge else None for edge in (x == 0, x == 8, y == 0, y == 8)))
            elif style == "shade":
                cell.fill = PatternFill("solid", fgColor="EEEEEE")


def saved(book):
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def rewritten(content, change):
    stream = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name.endswith("sheet1.xml") else old.read(name))
    return stream.getvalue()


@pytest.fixture
def book():
    return openpyxl.Workbook()


@given(
    st.sampled_from([INKALA, blanked([0]), blanked([8]), blanked([0, 8], [0]), blanked([4], [0, 8])]),
    st.integers(1, 6),
    st.integers(1, 30),
    st.sampled_from([int, float, str, lambda digit: f" {chr(0xFF10 + digit)}"]),
    st.sampled_from([None, None, "borders", "outline", "shade"]),
    st.booleans(),
)
def test_a_grid_is_found_wherever_it_sits(grid, top, left, kind, style, titled):
    book = openpyxl.Workbook()
    put(book.active, grid, top + 2 * titled, left, kind, style)
    if titled:
        book.active.cell(top + 12, left, "A note below")
        book.active["A1"], book.active["A2"], book.active["B2"] = "ナンプレ", "Level", 3
    assert grids_in(saved(book)) == [grid] or (
        not style and grid != INKALA and grid in placed_in(saved(book))
    )


@pytest.mark.parametrize("size", [4, 6, 12, 16, 25])
def test_other_sizes(book, size):
    put(book.active, made(size), 3, 2)
    assert grids_in(saved(book)) == [made(size)]


@pytest.mark.parametrize("style", ["borders", "outline", "shade"])
def test_formatting_places_a_sparse_grid(book, style):
    put(book.active, SPARSE, 4, 3, style=style)
    result = reading(saved(book))
    assert (result.grids, result.notes, result.entries[0].place) == ([SPARSE], [], "f:Sheet!C4:K12")


def test_labels_place_a_sparse_grid(book):
    put(book.active, SPARSE, 3, 3)
    for index in range(9):
        book.active.cell(2, 3 + index, "ABCDEFGHI"[index])
        book.active.cell(3 + index, 2, index + 1)
    assert grids_in(saved(book)) == [SPARSE]


def test_a_grid_that_nothing_places_is_refused(book):
    put(book.active, "." * 27 + INKALA[27:], 5, 5)
    assert "draw a border around it" in grids_in(saved(book))[0]


@pytest.mark.parametrize("step", [lambda index: index + index // 3, lambda index: 2 * index])
@pytest.mark.parametrize("grid", [INKALA, blanked([0], [8])])
def test_spacers_and_merged_cells(book, step, grid):
    put(book.active, grid, 2, 2, step=step)
    assert grids_in(saved(book), at=None if grid == INKALA else "B2") == [grid]


def test_several_grids_and_sheets(book):
    grids = [INKALA, blanked([0]), blanked([8], [0]), made(9), made(6)]
    for day in range(1, 8):
        book.active.append([f"2024-01-0{day}", 20240100 + day, day / 7, "solved", day])
    sheet = book.create_sheet("Week 1")
    for index, grid in enumerate(grids[:4]):
        put(sheet, grid, 2 + 11 * (index // 2), 2 + 10 * (index % 2), style="outline")
    put(book.create_sheet("Small"), grids[4])
    put(hidden := book.create_sheet("Hidden"), made(4))
    hidden.sheet_state = "hidden"
    assert grids_in(saved(book)) == grids


@pytest.mark.parametrize("left", [1, 21])
def test_a_solution_beside_the_puzzle_is_not_a_puzzle(book, left):
    put(book.active, INKALA, 1, 11)
    put(book.active, SOLVED, 1, left)
    assert grids_in(saved(book)) == [INKALA]


@pytest.mark.parametrize("order", [1, -1])
def test_a_jigsaws_regions_may_be_on_the_next_sheet(book, order):
    clues, regions = "12342413" + "." * 8, "1112312233423444"
    for sheet, grid in zip([book.active, book.create_sheet()], [clues, regions][::order], strict=True):
        put(sheet, grid, style="borders")
    assert [entry.puzzle for entry in reading(saved(book)).entries] == [Sudoku(clues, regions=regions)]


def test_puzzles_and_rows_as_text(book):
    for row in (["puzzle", "solution"], [INKALA, SOLVED], [made(9), 4.5], [8.0e80, None]):
        book.active.append(row)
    rows = book.create_sheet("Rows")
    for row in rows_of(INKALA, "0"):
        rows.append(["".join(row)])
    first, second, lost, third = grids_in(saved(book))
    assert (first, second, third) == (INKALA, made(9), INKALA)
    assert "store it as text" in lost


def test_a_bad_cell_in_a_column_of_puzzles_is_reported(book):
    for row in (["id", "puzzle"], [1, "oops"], [2, INKALA], [3, 123], [4], [5, INKALA], [6, "n/a"]):
        book.active.append(row)
    assert [grid.split(" is not a puzzle")[0] for grid in grids_in(saved(book))] == [
        "f:Sheet!2:2: '1,oops'",
        INKALA,
        "f:Sheet!4:4: '3,123'",
        "f:Sheet!5:5: '4'",
        INKALA,
        "f:Sheet!7:7: '6,n/a'",
    ]


@pytest.mark.parametrize("is_numbered", [False, True])
def test_a_puzzle_to_a_row_may_end_in_blanks(book, is_numbered):
    grids = [INKALA, made(9), blanked([0, 8])]
    for number, grid in enumerate(grids, 1):
        book.active.append([number] * is_numbered + [cell for row in numbers_of(grid, None) for cell in row])
    assert grids_in(saved(book)) == grids


@pytest.mark.parametrize(
    "keys", [{}, {"box": "3x2"}, {"regions": "aaaabb/acabbb/cccddb/ccdddd/eeefff/eeefff"}]
)
def test_heavy_borders_show_the_boxes_or_regions(keys):
    puzzle = Sudoku(made(6), **keys)
    book = openpyxl.load_workbook(io.BytesIO(fill(None, [(Entry("a", puzzle), puzzle.grid)])))
    result = reading(saved(book))
    assert ([entry.puzzle for entry in result.entries], len(result.notes)) == ([puzzle], len(keys))
    assert reading(saved(book), box="2x3").entries[0].puzzle == Sudoku(made(6))


def test_cells_that_share_a_long_text_count_towards_the_limit(book, monkeypatch):
    monkeypatch.setattr("puzzlelab.io.workbook.package.MAX_UNPACKED_BYTES", 50_000)
    book.active.append(["a" * 30_000] * 2)
    with pytest.raises(PuzzleError, match="unpacks to over the limit"):
        reading(saved(book))


@pytest.mark.parametrize("grid", [INKALA, made(6), made(16)])
def test_sums_of_the_rows_and_columns_are_no_clues(book, grid):
    rows = [[*row, sum(row)] for row in numbers_of(grid)]
    for row in rows:
        book.active.append([number or None for number in row])
    assert grids_in(saved(book)) == [grid]
    book.active.append([sum(column) for column in zip(*rows, strict=True)])
    assert grids_in(saved(book)) == [grid]


def test_large_numbers_beside_a_grid_do_not_make_it_a_large_grid(book):
    put(book.active, INKALA)
    for y in range(9):
        book.active.cell(y + 1, 10, 17 + y)
    assert "draw a border" in grids_in(saved(book))[0]


def test_a_formula_with_no_value_is_not_a_blank(book):
    put(book.active, INKALA)
    book.active["C2"] = "=1+2"
    assert "r2c3 holds 'a formula with no saved value'" in grids_in(saved(book))[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda xml: xml + b" " * (51 << 20), "unpacks to over the limit"),
        (lambda xml: b'<!DOCTYPE a [<!ENTITY a "a">]>' + xml, "entities"),
        (lambda xml: xml + b"<c >" * 1_000_001, "over the limit of 1,000,000 cells"),
        (lambda xml: xml[:600], "not a readable Excel workbook"),
    ],
)
def test_damaged_and_vast_workbooks_are_refused(book, change, message):
    put(book.active, INKALA)
    with pytest.raises(PuzzleError, match=message):
        reading(rewritten(saved(book), change))


@given(st.data())
def test_any_damage_ends_in_a_puzzle_or_an_error(data):
    book = openpyxl.Workbook()
    put(book.active, INKALA, style="borders")
    at, text = data.draw(st.integers(0, 2500)), data.draw(st.text('<>"09AZ/ ', max_size=3))
    try:
        entries = reading(
            rewritten(saved(book), lambda xml: xml[:at] + text.encode() + xml[at + 1 :])
        ).entries
    except PuzzleError as error:
        assert str(error).startswith("f: ")
    else:
        assert all(isinstance(entry.content, Sudoku | PuzzleError) for entry in entries)


def filled(content, solutions):
    (entry,) = reading(content).entries
    return openpyxl.load_workbook(io.BytesIO(fill(source_of(content), [(entry, s) for s in solutions])))


def parts_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def values(sheet, area):
    return tuple(cell.value for row in sheet[area] for cell in row)


def test_filling_keeps_the_users_sheet(book):
    put(book.active, INKALA, 3, 2, str, "borders")
    book.active["A1"], book.active["M1"] = "Mine", "=SUM(B3:J3)"
    book.active["C3"].font = Font(name="Meiryo", size=20)
    sheet = filled(saved(book), [SOLUTION]).active
    assert tuple(map(int, values(sheet, "B3:J11"))) == SOLUTION
    assert (sheet["A1"].value, sheet["M1"].value, sheet["B3"].value) == ("Mine", "=SUM(B3:J3)", "8")
    new = sheet["C3"]
    assert (new.font.color.rgb, new.font.name, new.font.size, new.border.top.style) == (
        BLUE,
        "Meiryo",
        20,
        "thin",
    )
    assert sheet["B3"].font.color.rgb != BLUE


@pytest.mark.parametrize(
    "symbols", [[*range(1, 10), *"ABCDEFG"], [*range(1, 10), *"ABCDEF", 0], range(1, 17), "ABCDEFGHIJKLMNOP"]
)
def test_filling_uses_the_symbols_of_the_clues(book, symbols):
    solution = full_grid(16, Random(0))
    for y, row in enumerate(numbers_of(made(16))):
        for x, digit in enumerate(row):
            book.active.cell(y + 1, x + 1, symbols[digit - 1] if digit and x != y + 1 else None)
    sheet = filled(saved(book), [solution]).active
    assert values(sheet, "A1:P16") == tuple(symbols[digit - 1] for digit in solution)


def test_a_second_solution_overwrites_nothing(book):
    put(book.active, "1234" + "3412" + "2..3" + "4..1", style="borders")
    book.create_sheet("Solutions")["A1"] = "mine"
    first, second = (tuple(map(int, "12343412" + rest)) for rest in ("21434321", "23434121"))
    result = filled(saved(book), [first, second])
    assert values(result.worksheets[0], "A1:D4") == first
    assert result["Solutions"]["A1"].value == "mine"
    assert values(result.worksheets[2], "A2:D5") == second


def test_a_vast_merged_range_is_copied(book):
    put(book.active, INKALA)
    merged = b'</sheetData><mergeCells><mergeCell ref="A20:XFD1048576"/></mergeCells>'
    content = rewritten(saved(book), lambda xml: xml.replace(b"</sheetData>", merged))
    solved = fill(source_of(content), [(reading(content).entries[0], SOLUTION)])
    assert grids_in(solved) == [SOLVED]
    assert merged in parts_of(solved)["xl/worksheets/sheet1.xml"]


def test_a_new_workbook_has_boxes_and_blue_digits():
    content = fill(None, [(Entry("sudoku", Sudoku(INKALA)), SOLUTION)])
    sheet = openpyxl.load_workbook(io.BytesIO(content)).active
    assert (sheet["C1"].border.right.style, sheet["B1"].border.right.style) == ("medium", "thin")
    assert (sheet["B1"].font.color.rgb, sheet["A1"].font.color) == (BLUE, None)
    assert grids_in(content) == [SOLVED]


def test_a_workbook_of_solutions_alone_is_read_whole():
    assert grids_in(fill(None, [(Entry("a", Sudoku(INKALA)), SOLUTION)] * 3)) == [SOLVED] * 3


def test_a_new_workbook_lists_a_killers_cages():
    puzzle = Sudoku(cages=[{"sum": 9, "cells": "r1c1 r1c2"}], diagonals=True)
    sheet = openpyxl.load_workbook(io.BytesIO(fill(None, [(Entry("=1", puzzle), SOLUTION)] * 2))).active
    assert (sheet["A1"].data_type, sheet["K2"].value) == ("s", "r1c1 r1c2 = 9")


def with_parts(content, added):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, part in (parts_of(content) | added).items():
            archive.writestr(name, part)
    return stream.getvalue()


def solved_copy(content, solutions=(SOLUTION,)):
    (entry,) = reading(content).entries
    return fill(source_of(content), [(entry, solution) for solution in solutions])


@pytest.mark.parametrize("style", [None, "borders"])
def test_filling_changes_only_the_blanks(book, style):
    put(book.active, blanked([4]), 2, 2, style=style)
    book.create_sheet("Other")["A1"] = "=1+1"
    extension = b'<extLst><ext uri="sparklines"><kept  as="it is"/></ext></extLst>'

    def with_formulas(xml):
        xml = re.sub(rb"<v>(\d)</v>", rb"<f>\1+0</f><v>\1</v>", xml)
        return xml.replace(b"</worksheet>", extension + b"</worksheet>")

    content = with_parts(rewritten(saved(book), with_formulas), {"xl/richData/picture.bin": b"\0\1"})
    solved = solved_copy(content)
    before, after = parts_of(content), parts_of(solved)
    assert list(before) == list(after)
    assert {name for name in before if before[name] != after[name]} == {"xl/styles.xml", SHEET}
    clues = re.findall(rb"<c [^>]*><f>.*?</c>", before[SHEET])
    assert len(clues) > 40
    assert all(part in after[SHEET] for part in [*clues, extension])
    assert grids_in(solved) == [SOLVED]
    assert values(openpyxl.load_workbook(io.BytesIO(solved), data_only=True).active, "B2:J10") == SOLUTION


def test_a_sheet_with_prefixes_and_unnumbered_cells_is_filled(book):
    put(book.active, INKALA, style="borders")

    def respelt(xml):
        xml = re.sub(rb' r="\w+"', b"", xml).replace(b"xmlns=", b"xmlns:x=")
        return re.sub(rb"<(/?)(?=\w)", rb"<\1x:", xml)

    assert grids_in(solved_copy(rewritten(saved(book), respelt))) == [SOLVED]


def test_a_formula_in_a_blank_is_kept_and_the_solution_gets_a_sheet(book):
    put(book.active, INKALA)
    book.active["B1"] = '=""'
    content = rewritten(saved(book), lambda xml: xml.replace(b'<c r="B1">', b'<c r="B1" t="str">'))
    solved = solved_copy(content)
    assert parts_of(solved)[SHEET] == parts_of(content)[SHEET]
    sheet = openpyxl.load_workbook(io.BytesIO(solved))["Solutions"]
    assert (sheet["A1"].value, values(sheet, "A2:I10")) == ("f:Sheet!A1:I9", SOLUTION)
    assert (sheet["B2"].font.color.rgb, sheet["C2"].border.right.style) == (BLUE, "medium")


def test_macros_are_kept_under_the_name_that_excel_needs(book):
    put(book.active, INKALA)
    types = parts_of(saved(book))["[Content_Types].xml"]
    types = types.replace(
        b"openxmlformats-officedocument.spreadsheetml.sheet.main", b"ms-excel.sheet.macroEnabled.main"
    )
    content = with_parts(saved(book), {"[Content_Types].xml": types, "xl/vbaProject.bin": b"macros"})
    assert parts_of(solved_copy(content))["xl/vbaProject.bin"] == b"macros"
    check_suffix(Path("a.xlsm"), content)
    with pytest.raises(PuzzleError, match=r"must end in \.xlsm"):
        check_suffix(Path("a.xlsx"), content)
    with pytest.raises(PuzzleError, match=r"must end in \.xlsx"):
        check_suffix(Path("a.xlsm"), saved(book))


def test_an_error_in_a_cell_is_not_a_blank(book):
    put(book.active, INKALA)
    book.active["C2"] = "#DIV/0!"
    assert "r2c3 holds '#DIV/0!'" in grids_in(saved(book))[0]


def test_a_value_in_the_far_corner_is_refused_before_room_is_made(book):
    book.active["A1"] = book.active["XFD1048576"] = 1
    with pytest.raises(PuzzleError, match="spread over the limit"):
        reading(saved(book))


def test_rows_that_are_numbers_get_their_leading_zeros(book):
    for y, row in enumerate(rows_of(INKALA, "0"), 1):
        book.active.cell(y, 1, int("".join(row))).number_format = "0" * 9
    assert grids_in(saved(book)) == [INKALA]


def test_a_column_of_puzzles_comes_as_blocks(book):
    for row in [["puzzle", "solution"]] + [[INKALA, SOLVED]] * 50:
        book.active.append(row)
    (block,) = read(source_of(saved(book)), {})
    assert (len(block), next(block.places())) == (50, "f:Sheet!2:2")
