"""The forms of Interactive Sudoku Solver."""

import pytest

from puzzlelab import Sudoku, count
from puzzlelab.errors import PuzzleError
from puzzlelab.families.sudoku.links import is_link, read_link

pytestmark = pytest.mark.filterwarnings("error")

GRID = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."
THERMO = ".Shape~4x4.Thermo~R1C1~R1C2"


def keys_of(text):
    return (read_link(text) or [None])[0]


def read(text):
    return Sudoku(**keys_of(text))


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (".AntiConsecutive..StrictXV.Diagonal~1", "non-consecutive; all-xv-given; rising-diagonal"),
        (".~R1C1_1_2_3.~R1C1_2_3_4", "candidates 2 3 r1c1"),
        (".Whisper~R1C1~R1C2.Whisper~4~R2C1~R2C2", "whisper 5 r1c1 r1c2; whisper 4 r2c1 r2c2"),
        (".GreaterThan~R2C2~R1C2~R2C3", "greater-than r2c2 r1c2; greater-than r2c2 r2c3"),
        (".PillArrow~2~R1C2~R1C1~R2C1~R3C1", "pill-arrow r1c1 r1c2 r2c1 r3c1"),
        (".Cage~0~R1C1~R2C4.Sum~9~R1C1~R2C4", "cage r1c1 r2c4; sum 9 r1c1 r2c4"),
        (".Quad~R1C1~5~5.Indexing~C~R1C1", "quadruple 5 5 r1c1; column-indexer r1c1"),
        (".XSum~C2~~27.Skyscraper~R3~4", "x-sum 27 r9c2 r8c2; skyscraper 4 r3"),
        (".LittleKiller~9~R1C9.LittleKiller~9~R9C7", "little-killer 9 r1c9 r2c8; little-killer 9 r9c7 r8c8"),
        (".LittleKiller~9~R7C1.LittleKiller~9~R3C9", "little-killer 9 r7c1 r8c2; little-killer 9 r3c9 r2c8"),
        (".EqualSum~R1C1~R1C2~-~R5C5", "arrow r5c5 r1c1 r1c2"),
        (".And.Replicate~F.Thermo~R1C1~R2C1.End.End", "thermo r1c1 r2c1; thermo r1c3 r2c3"),
        (".NoBoxes.RegionSumLine~R1C1~R1C2", "no-boxes"),
        ("# A comment\n.AntiKing\n.Arrow~R1C1\n  ~R1C2\n", "anti-king; arrow r1c1 r1c2"),
    ],
)
def test_constraints(text, rules):
    assert read(text) == Sudoku(size=9, rules=rules)


@pytest.mark.parametrize(
    ("text", "solutions"),
    [
        (THERMO, 144),
        (f"https://sigh.github.io/Interactive-Sudoku-Solver/?q={THERMO.replace('~', '%7E')}", 144),
        (".Shape~4x4.NoBoxes", 576),
        (".Shape~4x4.Whisper~R1C1~R1C2", 0),  # the difference is 5 at any size
        (".Shape~4x4.~R1C1_1~R1C1_2", 0),
        (".Shape~4x4.Pair~Oj~_less~R1C1~R1C2", 144),
    ],
)
def test_counts(text, solutions):
    assert count(read(text), strategy="plain").count == solutions


def test_a_jigsaw_keeps_the_boxes_unless_told_not_to():
    jigsaw = ".Shape~4x4.Jigsaw~0001011122332233"
    assert (read(jigsaw).box, read(jigsaw + ".NoBoxes").box) == ((2, 2), None)


def test_a_later_clue_in_the_same_place_replaces_the_earlier():
    text = (
        ".Sandwich~9~C6.Sandwich~2~C6.XSum~R3~12~20.XSum~R3~~21.Quad~R1C1~1.Quad~R1C1~2.And.Quad~R1C1~3.End"
    )
    rules = "sandwich 2 c6; x-sum 12 r3; x-sum 21 r3c9 r3c8; quadruple 2 r1c1; quadruple 3 r1c1"
    with pytest.warns(UserWarning, match="replaces an earlier one"):
        assert read(text) == Sudoku(rules=rules)


def test_large_grids_name_cells_with_letters():
    assert read(".Shape~16x16.~RgCa_12").clues == {15 * 16 + 9: 12}


def test_cages_that_overlap_become_rules():
    puzzle = read(".Cage~3~R1C1~R1C2.Cage~4~R1C1~R2C1")
    assert puzzle == Sudoku(cages=[(3, "r1c1 r1c2")], rules="cage 4 r1c1 r2c1")


def test_the_short_killer_form():
    puzzle = read("3<v" + "0" * 6 + "^Aj" + "0" * 69)
    assert [tuple(cage) for cage in puzzle.cages] == [(3, (0, 1, 9)), (45, (2, 11)), (10, (10,))]


def test_pencil_marks():
    marks = "1........" + ".2.4....." + "123456789" * 79
    expected = Sudoku("1" + "." * 80, rules="candidates 2 4 r1c2")
    assert read(marks) == expected
    assert read("\n".join(marks[at : at + 81] for at in range(0, 729, 81))) == expected


def test_a_grid_and_constraints_are_one_puzzle():
    assert read(f"{GRID}\n\n.AntiKing") == Sudoku(GRID, rules="anti-king")


@pytest.mark.parametrize(
    "text",
    [
        GRID,
        f"{GRID}\n" * 9,
        GRID * 9,
        ".A.B" * 64,
        f"{THERMO}\n{THERMO}",
        "./Puzzles/a.txt",
        '{"grid": "1..."}',
    ],
    ids=lambda text: text[:20],
)
def test_other_texts_are_left_to_other_readers(text):
    assert not is_link(text)
    assert keys_of(text) is None


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (".ChaosConstruction.NoBoxes", "'ChaosConstruction'"),
        (".Or.AntiKing.AntiKnight.End", "'Or'"),
        (".Shape~9x9~0-8", "digits 1 to N"),
        (".Shape~4x6", "NxN"),
        (".SameValues~2~R1C1~R1C2~R5C5~R5C6", "SameValues.*only for sets of one cell"),
        (".WhiteDot~R1C1~R2C2", "share a side"),
        (".Shape~4x4.Thermo~R1C1~R1C5", "Thermo.*r1c5 is outside"),
        (".And.AntiKing", "no .End"),
        ("><" + "0" * 79, "go round"),
        ("^" + "0" * 80, "r1c1 points out"),
    ],
)
def test_refusals(text, words):
    with pytest.raises(PuzzleError, match=words):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        ".Thermo~R1C2~R2C3.Thermo~R3C2~R2C1\n.Thermo~R7C2~R8C3.Thermo~R9C2~R8C1",
        ".AntiKnight.Thermo~R1C2~R2C3\n    .AntiKing.Thermo~R7C2~R8C3",
    ],
)
def test_a_puzzle_that_is_wrapped_over_lines_is_not_taken_for_a_list(text):
    assert keys_of(text) == keys_of("".join(text.split()))


def test_lines_that_could_be_one_puzzle_or_several_are_refused():
    with pytest.raises(PuzzleError, match="one puzzle or several"):
        keys_of(".AntiKnight.~R1C1_1\n.AntiKing.~R1C1_2\n.Thermo~R1C1~R1C2")


def test_one_puzzle_of_a_single_constraint_leaves_a_long_list_a_list():
    puzzles = [f".AntiKnight.~R1C1_{digit}" for digit in range(1, 10)]
    assert keys_of("\n".join([*puzzles, ".Thermo~R1C1~R1C2"])) is None
