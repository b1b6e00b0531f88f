"""The vector search for 9x9, against the general search and the plain one."""

import os
import subprocess
from random import Random

import pytest
from helpers import COMMAND
from hypothesis import given
from hypothesis import strategies as st

import puzzlelab
from puzzlelab import Sudoku
from puzzlelab.core.monitor import Monitor
from puzzlelab.families.sudoku.block import ClassicBlock
from puzzlelab.families.sudoku.block_kernels import first_illegal

INKALA = "8..........36......7..9.2...5...7.......457.....1...3...1....68..85...1..9....4.."
SOLVED = "812753649943682175675491283154237896369845721287169534521974368438526917796318452"
SPARSE_AND_IMPOSSIBLE = ".....5.8....6.1.43..........1.5........1.6...3.......553.....61........4........."


def shuffled(grid, random):
    def order():
        return [
            3 * third + line for third in random.sample(range(3), 3) for line in random.sample(range(3), 3)
        ]

    rows, columns = order(), order()
    names = dict(zip("123456789.", [*random.sample("123456789", 9), "."], strict=True))
    return "".join(names[grid[9 * row + column]] for row in rows for column in columns)


def thinned(random):
    """A grid with no, one or many solutions: some of a full grid, perhaps with a clue changed."""
    cells = list(shuffled(SOLVED, random))
    for cell in random.sample(range(81), random.randint(0, 53)):
        cells[cell] = "."
    if random.random() < 0.4:
        cells[random.randrange(81)] = random.choice("123456789")
    return "".join(cells)


def answers_for(grids):
    rows = "".join(f"{grid}\n" for grid in grids).encode()
    return ClassicBlock("grids", range(len(grids)), rows).answer(2, Monitor())


@given(st.integers(0, 2**32))
def test_it_lists_and_counts_what_the_plain_search_does(seed):
    puzzle = Sudoku(thinned(Random(seed)))
    expected = puzzlelab.solve(puzzle, all=True, strategy="plain").solutions
    assert sorted(puzzlelab.solve(puzzle, all=True, strategy="bands").solutions) == sorted(expected)
    assert puzzlelab.count(puzzle, strategy="bands").count == len(expected)


def test_each_grid_of_a_block_gets_its_own_answer():
    random = Random(1)
    grids = [thinned(random) if index % 5 else shuffled(INKALA, random) for index in range(300)]
    expected = [puzzlelab.count(Sudoku(grid), limit=2, strategy="deduce").found for grid in grids]
    assert list(answers_for(grids).found) == expected
    assert set(expected) == {0, 1, 2}


def test_the_pigeonhole_test_ends_a_hopeless_search_early():
    random = Random(2)
    answers = answers_for([shuffled(SPARSE_AND_IMPOSSIBLE, random) for _ in range(200)])
    assert set(answers.found) == {0}
    assert max(answers.nodes) < 2000


@pytest.mark.parametrize("blanked", [[0, 11], [12, 19]])
def test_a_large_count_with_audits_and_parts_is_exact(blanked):
    puzzle = Sudoku("".join("." if cell in blanked else clue for cell, clue in enumerate(INKALA)))
    expected = puzzlelab.count(puzzle, strategy="deduce").count
    assert expected > 1000
    assert puzzlelab.count(puzzle, strategy="bands").count == expected


def test_the_block_checker_rejects_each_kind_of_fault():
    def is_legal(grid, solution):
        return first_illegal(f"{grid}\n".encode(), f"{solution}\n".encode(), b"\1") < 0

    empty = "." * 81
    latin_square = "".join(str((row + column) % 9 + 1) for row in range(9) for column in range(9))
    assert is_legal(INKALA, SOLVED)
    assert not is_legal("1" + INKALA[1:], SOLVED)
    assert not is_legal(empty, latin_square)
    assert not is_legal(empty, SOLVED[1] + SOLVED[0] + SOLVED[2:])
    assert not is_legal(empty, SOLVED[9] + SOLVED[1:9] + SOLVED[0] + SOLVED[10:])
    assert not is_legal(empty, SOLVED.replace("1", "A"))


def test_it_runs_on_a_processor_without_wide_vectors():
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    command = [*COMMAND, "solve", INKALA, "--strategy", "bands"]
    assert SOLVED in subprocess.check_output(command, env=environment, text=True)
