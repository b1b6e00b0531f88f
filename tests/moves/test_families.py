"""Rush Hour, sliding blocks and sliding tiles."""

from itertools import islice
from random import Random

import numpy as np
import pytest

import puzzlelab
from puzzlelab import PuzzleError
from puzzlelab.core.monitor import Monitor
from puzzlelab.families import family_named
from puzzlelab.families.sliding.rules import Sliding
from puzzlelab.kernels import cache
from tests.helpers import assert_every_method_agrees

KLOTSKI = {"board": "ABBC/ABBC/DEEF/DGHF/I..J", "finish": "..../..../..../.BB./.BB."}
JAM = "ooBooo/ooBooC/AABooC/oooooC/oooDDo/ooooox"


def puzzle(family, **keys):
    return puzzlelab.load(family, **keys)[0]


def read(tmp_path, family, text, **keys):
    (tmp_path / "board.txt").write_text(text, "utf-8")
    return puzzlelab.load(family, tmp_path / "board.txt", **keys)


def test_published_figures():
    assert puzzlelab.count(puzzle("blocks", **KLOTSKI)).best == 81
    assert puzzlelab.explore(puzzle("blocks", **KLOTSKI)).states == 25_955
    assert puzzlelab.count("sliding-hardest").best == 31
    assert puzzlelab.explore(Sliding(start="123/450")).depth == 21  # OEIS A151944
    pegs = puzzlelab.explore("peg", keys={"board": "triangle:5", "empty": 0})
    assert (pegs.states, pegs.depth, pegs.solved[-1]) == (3016, 13, 4)


@pytest.mark.parametrize("name", ["rush-hour", "blocks", "sliding"])
def test_every_method_agrees(name):
    for case in islice(family_named(name).cross_check_cases(Random(2), {}), 8):
        if name == "sliding" and case.obstacle() and len(case.start) == 9:
            continue  # breadth first would visit 181,440 states three times
        assert_every_method_agrees(case)


@pytest.mark.parametrize(("width", "size"), [(2, 6), (3, 9), (4, 12), (3, 12), (4, 16)])
def test_pattern_databases_agree_with_manhattan_for_any_finish(width, size):
    random = Random(size)
    for gap in range(size) if size < 16 else [15, 3]:
        finish = random.sample(range(1, size), size - 1)
        finish.insert(gap, 0)
        solved, tiles = Sliding(start=finish, finish=finish, columns=width), tuple(finish)
        for _ in range(45):
            _, tiles = random.choice(list(solved.moves(tiles)))
        case = solved.with_keys(start=tiles)
        ours, plain = (puzzlelab.solve(case, all=True, strategy=name) for name in ("patterns", "ida-star"))
        assert ours.count and sorted(ours.solutions) == sorted(plain.solutions)


def test_a_rush_hour_card_with_a_red_x_is_not_solved_for_car_a():
    with pytest.raises(PuzzleError, match="X looks like the car that must get out"):
        puzzle("rush-hour", board="AA..../...B../.XXB../....../....../......")


def test_a_damaged_table_is_built_again(tmp_path, monkeypatch):
    built = []

    def squares(monitor, size):
        built.append(size)
        return np.arange(size) ** 2

    monkeypatch.setattr(cache, "cache_folder", lambda _: tmp_path)
    for is_damaged in (False, True, False):
        assert puzzlelab.cached_table(squares, Monitor(), 1000)[30] == 900
        cache._in_memory.clear()
        (path,) = tmp_path.iterdir()
        if is_damaged:
            path.write_bytes(path.read_bytes().replace((900).to_bytes(8, "little"), bytes(8)))
    assert built == [1000, 1000]


def test_no_solution_names_the_goal_that_was_assumed():
    assert "1,2,3/4,5,6/7,8,_; for another goal" in puzzlelab.solve(Sliding(start="283164705")).reason
    assert puzzlelab.solve(Sliding(start="283164705", finish="123/8_4/765")).best == 5


@pytest.mark.parametrize(
    "start",
    [
        "413/726/58_", "4 1 3/7 2 6/5 8 x", "[[4,1,3],[7,2,6],[5,8,0]]", "(4, 1, 3, 7, 2, 6, 5, 8, 0)",
        413726580, [[4, 1, 3], [7, 2, 6], [5, 8, None]], ["4 1 3", "7 2 6", "5 8 ."], ["413", "726", "580"],
    ],
)  # fmt: skip
def test_a_board_as_people_type_it(start):
    assert Sliding(start=start) == Sliding(start="413726580")


@pytest.mark.parametrize(
    "text",
    [
        "My puzzle 2\n\n4 1 3\n\n7 2 6\n\n5 8 _\n",
        "4,1,3\n7,2,6\n5,8,\n",
        ";4;1;3;\n;7;2;6;\n;5;8;;\n",
        "4\t1\t3\n7\t2\t6\n5\t8\t0\n",
        "+---+---+---+\n| 4 | 1 | 3 |\n| 7 | 2 | 6 |\n| 5 | 8 |   |\n+---+---+---+\n",
    ],
)
def test_a_grid_as_people_save_it(tmp_path, text):
    assert read(tmp_path, "sliding", text) == [Sliding(start="413726580")]


def test_files_of_several_boards(tmp_path):
    assert len(read(tmp_path, "sliding", "1 2 3 0\n1 2 0 3\n")) == 2
    assert len(read(tmp_path, "sliding", "1 2\n3 0\n\n1 2\n0 3\n")) == 2
    assert [each.width for each in read(tmp_path, "sliding", "123450\n123405\n", columns=2)] == [2, 2]
    line = JAM.replace("/", "")
    boards = read(tmp_path, "rush-hour", f"Two jams\n03 {line} 150\n" + JAM.replace("/", "\n").lower())
    assert boards == [puzzle("rush-hour", board=line)] * 2


@pytest.mark.parametrize(
    ("text", "says"), [("1 2 3 0\n1 2 2 3\n", "line 2"), ("1 2\n3 0\nGoal:\n1 2\n0 3\n", "finish")]
)
def test_a_doubtful_file_is_refused(tmp_path, text, says):
    with pytest.raises(PuzzleError, match=says):
        read(tmp_path, "sliding", text)


def test_the_rows_of_a_board_give_its_width():
    assert Sliding(start="12345678/9ABCDEF0").width == 8
    assert Sliding(start="1 2\n3 4\n5 0").width == 2


@pytest.mark.parametrize(
    ("family", "keys", "says"),
    [
        ("sliding", {"start": "123/450", "columns": 2}, "one length"),
        ("sliding", {"start": "1234/56/780"}, "one length"),
        ("sliding", {"start": "123/450", "finish": "12/34/50"}, "one length"),
        ("rush-hour", {"board": JAM.replace("DD", "DB")}, "straight line"),
        ("rush-hour", {"board": JAM.replace("A", "E")}, "called A"),
        ("blocks", {"board": "A.A", "finish": "..A"}, "several parts"),
        ("blocks", {"board": "AA.", "finish": "..A"}, "of that shape"),
    ],
)
def test_a_bad_board_is_refused(family, keys, says):
    with pytest.raises(PuzzleError, match=says):
        puzzle(family, **keys)


def test_pieces_are_alike_unless_the_finish_names_them():
    states = [
        puzzlelab.explore(puzzle("blocks", board="ABC/...", finish=end)).states
        for end in (".../..A", ".../.BA")
    ]
    assert states == [6 * 10, 6 * 5 * 4]


def test_a_hint_has_the_first_move_of_every_shortest_solution():
    for case in (puzzle("rush-hour", board=JAM), Sliding(start="1,2,3,4/5,6,7,8/_,10,11,12/9,13,14,15")):
        firsts = {case.parse_solution(text)[0] for text in puzzlelab.solve(case, all=True).solutions}
        assert set(puzzlelab.hint(case).fields["hints"]) == firsts


def test_a_subclass_with_other_moves_drops_the_parents_lower_bound():
    class Turns(Sliding):
        def moves(self, tiles):
            yield from super().moves(tiles)
            yield "turn", (*tiles[1:], tiles[0])

    assert Turns(start="012345678").lower_bound(tuple(range(9))) <= 1
    assert "a-star" not in puzzlelab.describe(Turns)["strategies"]


def test_a_subclass_with_other_moves_gets_searches_of_its_own():
    class Swaps(Sliding):
        def moves(self, tiles):
            yield "swap", (tiles[1], tiles[0], *tiles[2:])

    assert puzzlelab.solve(Swaps(start="2130")).solutions == ('["swap"]',)


def test_a_tray_without_dots_has_other_marks_for_its_empty_squares():
    assert puzzle("blocks", board="AB/00", finish="oo/Ao") == puzzle("blocks", board="AB/..", finish="../A.")
