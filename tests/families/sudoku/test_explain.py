from random import Random

import pytest
from helpers import cli, random_case
from hypothesis import given
from hypothesis import strategies as st

import puzzlelab
from puzzlelab import Sudoku
from puzzlelab.core.family import Style
from puzzlelab.core.monitor import Monitor
from puzzlelab.families import family_named
from puzzlelab.families.sudoku.explaining.techniques import variants as model
from puzzlelab.families.sudoku.notation import cell_name, cell_names, symbol

FAMILY = family_named("sudoku")


def explained(puzzle):
    return FAMILY.explain(puzzle, Monitor()).fields


def clue_texts(grid, size):
    return [f"{cell_name(cell, size)}={symbol(digit)}" for cell, digit in enumerate(grid)]


def with_only(puzzle, names):
    size = puzzle.size
    grid = [
        digit * (text in names)
        for digit, text in zip(puzzle.grid, clue_texts(puzzle.grid, size), strict=True)
    ]
    cages = [cage for cage in puzzle.cages if f"cage {cell_names(cage.cells, size, '+')}={cage.sum}" in names]
    return puzzle.with_keys(grid=grid, cages=cages)


def is_solvable(puzzle):
    return puzzlelab.count(puzzle, limit=1, strategy="deduce").found == 1


def assert_is_minimal_conflict(puzzle, conflict):
    assert not is_solvable(with_only(puzzle, conflict))
    for spared in conflict:
        assert is_solvable(with_only(puzzle, set(conflict) - {spared}))


def assert_steps_lead_to(solution, puzzle, steps):
    truths = set(clue_texts(puzzle.parse_solution(solution), puzzle.size))
    placed = [step["placed"] for step in steps if step["placed"]]
    assert sorted(placed) == sorted(truths - set(clue_texts(puzzle.grid, puzzle.size)))
    assert not truths.intersection(struck for step in steps for struck in step["removed"])


@given(st.integers())
def test_every_explanation_holds(seed):
    puzzle = random_case("sudoku", seed, among=2)
    fields = explained(puzzle)
    solutions = puzzlelab.solve(puzzle, all=True, strategy="deduce").solutions
    assert fields["count"] == len(solutions)
    if not solutions:
        assert_is_minimal_conflict(puzzle, fields["conflict"])
    elif len(solutions) == 1:
        assert_steps_lead_to(solutions[0], puzzle, fields["steps"])
    else:
        clues = [clue_texts(puzzle.parse_solution(text), puzzle.size) for text in solutions]
        assert len(fields["differing"]) == sum(len(set(each)) > 1 for each in zip(*clues, strict=True))
        assert fields["makes_unique"] == (sum(fields["helpful_clue"] in each for each in clues) == 1)


@pytest.mark.parametrize(
    "keys",
    [
        {"grid": ".....5.8....6.1.43..........1.5........1.6...3.......553.....61........4........."},
        {"grid": "." * 35 + "1", "cages": [(9, "r1c1 r1c2"), (10, "r1c5 r1c6"), (3, "r4c1 r4c2")]},
    ],
)
def test_a_deep_conflict_has_nothing_to_spare(keys):
    puzzle = Sudoku(**keys)
    conflict = explained(puzzle)["conflict"]
    assert len(conflict) > 1
    assert_is_minimal_conflict(puzzle, conflict)


def test_generated_puzzles_need_no_guess():
    random, used = Random(3), set()
    (inkala,) = puzzlelab.load("sudoku-inkala")
    for puzzle in [inkala, *(FAMILY.generate(random, {}, Monitor(), Style()) for _ in range(40))]:
        fields = explained(puzzle)
        assert_steps_lead_to(fields["solutions"][0], puzzle, fields["steps"])
        techniques = [step["technique"] for step in fields["steps"]]
        assert fields["first_guess"] is None
        used.update(techniques)
    assert used >= {"naked single", "hidden single", "locked candidates", "naked pair", "hidden pair"}
    assert "guess" not in used


def test_the_command_explains_each_line_of_a_file():
    ran = cli("explain", "-", "--json", stdin="11" + "." * 78 + "5\n" + "." * 81 + "\n")
    clash, empty = ran.lines
    assert (ran.status, clash["conflict"]) == (0, ["r1c1=1", "r1c2=1"])
    assert (empty["verdict"], empty["count"], empty["makes_unique"]) == ("several", None, False)
    assert (clash["puzzle"], empty["puzzle"]) == ("standard input:1", "standard input:2")


def test_it_says_where_a_guess_is_first_needed(monkeypatch):
    monkeypatch.setattr(model, "_EFFORTS", ())
    monkeypatch.setattr(model, "_LAST_RESORT_CONFLICTS", 1)
    (inkala,) = puzzlelab.load("sudoku-inkala")
    explanation = FAMILY.explain(inkala, Monitor())
    first = explanation.fields["first_guess"]
    assert [step["technique"] for step in explanation.fields["steps"]].index("guess") == first - 1
    assert f"A guess is first needed at step {first}, with 60 cells blank" in str(explanation)
    assert_steps_lead_to(explanation.fields["solutions"][0], inkala, explanation.fields["steps"])


def test_a_proof_that_was_not_cut_down_says_so(monkeypatch):
    monkeypatch.setattr(model, "_ALLOWANCE", -1)
    (inkala,) = puzzlelab.load("sudoku-inkala")
    fields = explained(inkala)
    step = next(step for step in fields["steps"] if step["premises"])
    assert (step["premises"]["minimal"], "may be spare" in step["reason"]) == (False, True)
    assert_steps_lead_to(fields["solutions"][0], inkala, fields["steps"])
