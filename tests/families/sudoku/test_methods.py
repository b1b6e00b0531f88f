import subprocess
import sys
from random import Random

import pytest
from helpers import assert_every_method_agrees, cli, random_case
from hypothesis import given
from hypothesis import strategies as st

import puzzlelab
from puzzlelab import Sudoku
from puzzlelab.core.monitor import Monitor
from puzzlelab.families import family_named
from puzzlelab.families.sudoku.making.workshop import Workshop, random_cages
from puzzlelab.families.sudoku.search.deduce import Deduce

FAMILY = family_named("sudoku")

SPARSE_AND_UNSOLVABLE = ".....5.8....6.1.43..........1.5........1.6...3.......553.....61........4........."
TWENTY_SIX = "........2.2..5.8.1......3..7.4.9........8541.....37...18....9....7..9...2...4..58"
COMPILED = ["naive", "fewest", "candidates", "deduce"]


@pytest.mark.parametrize("name", ["sudoku-inkala", "sudoku-4x4"])
def test_the_catalogue_has_its_published_answers(name):
    assert puzzlelab.check(name).agree


@given(st.integers())
def test_every_method_agrees_on_random_variants(seed):
    assert_every_method_agrees(random_case("sudoku", seed, among=2))


@pytest.mark.parametrize(
    ("keys", "count"),
    [
        ({"grid": TWENTY_SIX}, 26),
        ({"size": 4, "diagonals": True}, 48),
        ({"grid": "1234" + "." * 12, "box": "1x4"}, 24),
        ({"grid": "1234341221434321"}, 1),
        ({"grid": "1234341221434322"}, 0),
        ({"grid": "1234341221434321", "cages": [(4, "r1c1 r1c2")]}, 0),
        ({"size": 4, "cages": [(2, "r1c1 r3c3")]}, 0),
        ({"size": 4, "cages": [(11, "r1c1 r1c2 r1c3 r1c4 r2c1")]}, 0),
        ({"size": 4, "cages": [(10, "r1c1 r2c2 r3c3 r4c4"), (10, "r1c4 r2c3 r3c2 r4c1")]}, 48),
    ],
)
def test_every_method_counts_corner_cases(keys, count):
    assert assert_every_method_agrees(Sudoku(**keys)).count == count


@pytest.mark.parametrize(("keys", "count"), [({"box": "2x3"}, 28_200_960), ({"box": "1x5"}, 161_280)])
def test_empty_grids_are_counted_by_relabelling(keys, count):
    assert puzzlelab.count(Sudoku(**keys), jobs=1).count == count


@given(st.sets(st.integers(0, 15), max_size=3), st.booleans())
def test_relabelling_counts_what_listing_finds(cells, diagonals):
    puzzle = Sudoku([(cell % 3 + 1) * (cell in cells) for cell in range(16)], diagonals=diagonals)
    method = Deduce(puzzle, Monitor())
    method.count(None, None)
    assert method.monitor.found == len(list(method.solutions(None)))


def test_parts_add_up_in_any_order():
    puzzle = Sudoku("1" + "." * 6 + "2" + "." * 28, cages=[(9, "r6c5 r6c6"), (7, "r3c1 r3c2")])
    whole, in_parts = Deduce(puzzle, Monitor()), Deduce(puzzle, Monitor())
    whole.count(None, None)
    parts = in_parts.parts(None)
    for part in reversed(parts):
        in_parts.count(None, part)
    assert len(parts) > 100
    assert in_parts.monitor.found == whole.monitor.found > 10_000


def test_each_refinement_takes_fewer_trials():
    naive, fewest, candidates, deduce = (puzzlelab.count("sudoku-inkala", strategy=s).nodes for s in COMPILED)
    assert naive > fewest == candidates > deduce


def test_deduce_soon_refutes_the_sparse_grid_however_it_is_turned():
    for turn in Sudoku(size=9).symmetries():
        result = puzzlelab.count(Sudoku(turn(Sudoku(SPARSE_AND_UNSOLVABLE).grid)), strategy="deduce", limit=1)
        assert result.count == 0
        assert result.nodes < 1000


@pytest.mark.parametrize("strategy", ["plain", "singles", *COMPILED])
def test_limits_stop_a_search_with_a_lower_bound(strategy):
    endless = Sudoku(size=9, diagonals=True, grid="123456789" + "." * 72)
    assert puzzlelab.count(endless, strategy=strategy, limit=5).found == 5
    stopped = puzzlelab.count(endless, strategy=strategy, time_limit=0.1)
    assert (stopped.status, stopped.count) == ("timeout", None)


def test_a_cage_with_too_many_combinations_to_list_is_held_by_its_bounds():
    random = Random(1)
    solution = Workshop(random, {"size": 20}, Monitor()).new_solution()
    cells = range(10)
    blanked = [0 if cell < 20 or digit <= 3 else digit for cell, digit in enumerate(solution)]
    small = [cage for cage in random_cages(random, solution, 20) if min(cage.cells) >= 200]
    puzzle = Sudoku(blanked, cages=[(sum(solution[cell] for cell in cells), list(cells)), *small])
    searched = puzzlelab.solve(puzzle, all=True, strategy="deduce").solutions
    assert puzzle.format_solution(solution) in searched
    assert sorted(searched) == sorted(puzzlelab.solve(puzzle, all=True, engine="sat").solutions)


def test_auto_solves_the_largest_grids():
    random = Random(2)
    solution = Workshop(random, {"size": 25}, Monitor()).new_solution()
    result = puzzlelab.solve(Sudoku([digit if random.random() < 0.6 else 0 for digit in solution]), limit=1)
    assert result.found == 1


@given(st.integers())
def test_dlx_text_has_the_same_count(tmp_path_factory, seed):
    puzzle = random_case("sudoku", seed, among=2)
    path = tmp_path_factory.mktemp("dlx") / "sudoku.dlx"
    path.write_text(FAMILY.to_dlx(puzzle))
    assert puzzlelab.count(path, engine="sat").count == puzzlelab.count(puzzle, strategy="plain").count


def test_one_hard_sudoku_is_solved_without_numpy():
    script = (
        "import os, sys; from puzzlelab.cli.main import run;"
        "run(['solve', 'sudoku-inkala']); print('numpy' in sys.modules, flush=True); os._exit(0)"
    )
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "the only solution" in out
    assert out.endswith("False\n")


def test_the_command_line_says_what_is_wrong_with_a_grid():
    clash = cli("solve", "11" + "." * 79, "--json")
    assert (clash.status, clash.json["reason"]) == (1, "the clues r1c1=1 and r1c2=1 clash in row 1")
    short = cli("solve", TWENTY_SIX[:80])
    assert short.status == 2
    assert "80 cells" in short.err
    assert "not unique" in cli("solve", TWENTY_SIX).out
