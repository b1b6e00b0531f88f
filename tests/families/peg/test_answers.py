"""Known answers, and every method against the others."""

import math
from itertools import combinations, islice
from random import Random

import pytest
from helpers import assert_every_method_agrees, cli, random_case
from hypothesis import given, settings
from hypothesis import strategies as st

import puzzlelab
from puzzlelab import Peg
from puzzlelab.core.monitor import Monitor
from puzzlelab.families import family_named
from puzzlelab.families.peg.search import deepening, descent, levels, memo

FAMILY = family_named("peg")

TRIANGLE = {"board": "triangle:5", "empty": 4}
CENTRAL = Peg("english", empty=16, finish=16)

KNOWN = [
    ({**TRIANGLE, "first": "11-4", "shortest": True}, 154, 11),
    ({**TRIANGLE, "first": "11-4", "max_moves": 10}, 0, None),
    ({**TRIANGLE, "first": "11-4", "max_moves": 12}, 506, None),
    ({**TRIANGLE, "finish": 4}, 0, None),
    ({**TRIANGLE, "finish": 12}, 1550, None),
    ({"board": "triangle:5", "empty": 0, "finish": "10,14", "shortest": True}, 102, 8),
    ({"board": "hoppers", "empty": 6, "finish": 6, "shortest": True}, 72, 7),
    ({"board": "o###/####/####", "lattice": "diagonal", "shortest": True}, 12, 6),
    ({"lines": "0-1-2,1-2-3", "empty": 1}, 1, None),
]


@pytest.fixture
def eager_pruning(monkeypatch):
    """Small puzzles get the symmetry, pruning, pauses and beam that only large ones get otherwise."""
    monkeypatch.setattr(descent, "FIRST_PAGODAS_AT", 0)
    monkeypatch.setattr(descent, "FRAMES_A_CALL", 7)
    monkeypatch.setattr(levels, "FIRST_PAGODAS_AT", 0)
    monkeypatch.setattr(memo, "BEAM_PATIENCE", 0)


@pytest.mark.parametrize("strategy", ["plain", "deepening", "linked", "memo"])
@pytest.mark.parametrize(("keys", "count", "best"), KNOWN)
def test_searches_give_the_known_answers(strategy, keys, count, best):
    result = puzzlelab.count(Peg(**keys), strategy=strategy)
    assert (result.count, result.best) == (count, best)


@pytest.mark.parametrize(("keys", "count", "best"), KNOWN)
def test_pruning_loses_no_known_answer(eager_pruning, keys, count, best):
    result = puzzlelab.count(Peg(**keys), strategy="memo")
    assert (result.count, result.best) == (count, best)
    assert len(set(puzzlelab.solve(Peg(**keys), strategy="memo", limit=10_000).solutions)) == count


@pytest.mark.parametrize("engine", ["cpsat", "sat"])
def test_models_solve_hoppers(engine):
    result = puzzlelab.count("peg-hoppers", engine=engine)
    assert (result.count, result.best) == (72, 7)


@pytest.mark.parametrize("strategy", ["memo", "levels"])
@pytest.mark.parametrize(
    ("puzzle", "count"),
    [
        (Peg("triangle:5", empty=0), 29_760),
        (Peg("#o##/####/####/####"), 210_422),
        (Peg("triangle:6", empty=4), 29_235_690_234),
    ],
)
def test_counts_too_large_to_list(strategy, puzzle, count):
    assert puzzlelab.count(puzzle, strategy=strategy).count == count


def test_the_english_central_game_is_counted_up_to_symmetry():
    result = puzzlelab.count(CENTRAL, up_to_symmetry=True)
    assert (result.count, result.distinct) == (40_861_647_040_079_968, 40_861_647_040_079_968 // 8)


@pytest.mark.parametrize(
    "puzzle",
    [CENTRAL, Peg("english", empty=0, finish=0), Peg("french", empty=0), Peg("triangle:12", empty=0)],
)
def test_solve_finds_games_on_large_boards(puzzle):
    texts = puzzlelab.solve(puzzle, limit=3).solutions
    assert len(set(texts)) == 3
    for text in texts:
        puzzle.check(puzzle.parse_solution(text))


@pytest.mark.parametrize(
    ("finish", "solvable"),
    [
        ("0,3,6,9,11,16,19,26,30,31,33,34,36", True),
        ("3,8,12,13,14,15,16,19,21,22,23,26,27,30,32,34,35,36", False),
    ],
)
def test_a_pattern_is_settled_from_its_own_end(finish, solvable):
    puzzle = Peg("french", empty=18, finish=finish)
    result = puzzlelab.solve(puzzle)
    assert bool(result.solutions) == bool(puzzlelab.count(puzzle, strategy="levels").count) == solvable
    assert result.nodes < 2_000_000


def test_a_game_found_backwards_keeps_its_first_jump(eager_pruning):
    for finish in combinations(range(15), 3):
        puzzle = Peg("triangle:5", empty=0, first="3-0", finish=finish)
        if not puzzle.obstacle() and sum(finish) % 3 == 0:
            found = puzzlelab.solve(puzzle, strategy="memo").found
            assert found == puzzlelab.solve(puzzle, strategy="plain").found


def rows_apart(rows, pegs):
    """Separate rows, on each of which one peg must take all the others: only the order is open."""
    width = 2 * pegs - 1
    lines = [(at, at + 1, at + 2) for row in range(rows) for at in range(row * width, (row + 1) * width - 2)]
    empty = [row * width + column for row in range(rows) for column in range(2, width, 2)]
    return Peg(lines=lines, empty=empty, finish=[(row + 1) * width - 1 for row in range(rows)])


def test_a_count_beyond_64_bits_on_a_board_beyond_64_holes():
    count = math.factorial(45) // math.factorial(15) ** 3
    assert count > 2**65
    assert puzzlelab.count(rows_apart(3, 16)).count == count


def test_levels_multiply_counts_beyond_64_bits():
    assert puzzlelab.count(rows_apart(9, 4), strategy="levels").count == math.factorial(27) // 6**9


def test_a_level_widens_when_its_counts_outgrow_it(monkeypatch):
    seed = levels.seed

    def seed_many_times(starts, lookup, level):
        seed(starts, lookup, level)
        level[:, 1] *= 10**18

    monkeypatch.setattr(levels, "seed", seed_many_times)
    assert puzzlelab.count(Peg(**TRIANGLE), strategy="levels").count == 1550 * 10**36


@pytest.mark.parametrize("strategy", ["memo", "levels"])
def test_the_64th_hole_is_a_hole_like_any_other(eager_pruning, strategy):
    puzzle = Peg("/".join(["oooooooo"] * 5 + ["ooooo###", "ooooo##o", "ooooo#o#"]), lattice="diagonal")
    assert (
        puzzlelab.count(puzzle, strategy=strategy).count
        == puzzlelab.count(puzzle, strategy="plain").count
        > 0
    )


@pytest.mark.parametrize("strategy", ["plain", "memo", "levels"])
def test_a_game_on_the_axis_is_its_own_mirror_image(strategy):
    puzzle = Peg(".o./.o./o#o/.#./.o./.o.")  # up or down, and both lie on the axis
    result = puzzlelab.count(puzzle, strategy=strategy, up_to_symmetry=True)
    assert (result.count, result.distinct) == (2, 2)


def test_the_parts_of_a_long_count_add_up():
    puzzle = rows_apart(3, 6)
    assert len(deepening.Linked(puzzle, Monitor()).parts(None)) > 100
    assert puzzlelab.count(puzzle, strategy="linked").count == math.factorial(15) // 120**3


def test_a_limit_stops_a_memoised_count():
    result = puzzlelab.count(Peg("french", empty=0), limit=10**6)
    assert (result.status, result.found, result.count) == ("limit", 10**6, None)
    assert puzzlelab.count(Peg(**TRIANGLE), limit=10**6).count == 1550


@settings(max_examples=20)
@given(st.integers())
def test_every_method_agrees(seed):
    assert_every_method_agrees(random_case("peg", seed))


def test_pruning_agrees_with_the_plain_search(eager_pruning):
    for puzzle in islice(FAMILY.cross_check_cases(Random(1), {}), 80):
        if puzzle.left == "fewest":  # it has a search of its own
            continue
        wanted = puzzlelab.solve(puzzle, strategy="plain", limit=100_000)
        assert sorted(puzzlelab.solve(puzzle, strategy="memo", limit=100_000).solutions) == sorted(
            wanted.solutions
        )
        for strategy in ["memo"] if memo.Levels.refusal(puzzle) else ["memo", "levels"]:
            assert puzzlelab.count(puzzle, strategy=strategy).count == wanted.count, puzzle.to_line()


def test_the_command_line_draws_the_moves():
    ran = cli("solve", "peg", "board=##o#")
    assert ran.status == 0
    assert "@ x . #" in ran.out
    assert "(0,2)(3,1)" in ran.out


def test_the_command_line_gives_the_position_class_as_a_reason():
    ran = cli("solve", "peg-french", "--json")
    assert (ran.status, ran.json["count"]) == (1, 0)
    assert "position class" in ran.json["reason"]


def test_the_memory_limit_stops_the_levels():
    ran = cli("count", "peg", "board=french", "empty=0", "--memory", "200M", "--json")
    assert (ran.status, ran.json["status"], ran.json["count"]) == (3, "memory", None)


def test_sat_finds_a_game_with_several_jumps_a_step_but_counts_with_one():
    puzzle = Peg("english", empty=0, finish=0)
    found = puzzlelab.solve(puzzle, engine="sat")
    assert (found.model, len(puzzle.parse_solution(found.solutions[0]))) == ("several-jumps", 31)
    with pytest.raises(puzzlelab.PuzzleError, match="cannot count"):
        puzzlelab.count(puzzle, model="several-jumps")
