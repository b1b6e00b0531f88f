"""For every family: a right solver passes, and each planted fault is caught."""

import pytest
from verbs import planted

import puzzlelab

FAMILIES = ("peg", "pack", "cover", "digits", "cubes", "permutations", "sudoku")
PLANTED = [(family, *pair) for family in FAMILIES for pair in planted.faults(family).items()]


@pytest.mark.parametrize("prints", ["one", "all", "count"])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_right_solver_passes(family, prints):
    solver = planted.solver(family, prints)
    puzzlelab.verify(family, solver, prints=prints, random=20, seed=1, hard=False).assert_passed()


@pytest.mark.parametrize(("family", "fault", "prints"), PLANTED)
def test_a_planted_fault_is_caught_and_replays(family, fault, prints):
    solver = planted.solver(family, prints, fault)
    report = puzzlelab.verify(family, solver, prints=prints, seed=1, hard=False)
    assert report.passed is False
    assert puzzlelab.verify(report.puzzle, planted.solver(family, prints), prints=prints)


def test_a_fault_with_clashing_clues_comes_down_to_two_clues():
    clashing = "88" + puzzlelab.load("sudoku-inkala")[0].to_line()[2:]
    report = puzzlelab.verify(clashing, planted.solver("sudoku", "one", "drops a clue that clashes"))
    assert report.fault == "illegal"
    assert len(report.counterexample.replace(".", "")) == 2
    assert report.expected.startswith("no solution")


def test_a_key_brings_in_a_variant_that_the_usual_cases_leave_out():
    options = {"keys": {"most": True, "board": "2x4"}, "random": 30, "seed": 1, "hard": False}
    assert puzzlelab.verify("pack", planted.solver("pack", "one"), **options)
    assert (
        puzzlelab.verify("pack", planted.solver("pack", "one", "ignores most"), **options).fault
        == "suboptimal"
    )


def test_the_same_seed_gives_the_same_run():
    solver = planted.solver("peg", "count", "never returns to a position")
    first = puzzlelab.verify("peg", solver, prints="count", hard=False)
    assert first == puzzlelab.verify("peg", solver, prints="count", seed=first.seed, hard=False)


@pytest.mark.parametrize(
    ("family", "keys"),
    [("peg", {"lines": "0-1-2", "empty": 0}), ("cover", {"options": "A B; A; B"}), ("digits", {"base": 3})],
)
def test_keys_that_make_a_whole_puzzle_ask_for_that_one(family, keys):
    report = puzzlelab.verify(family, planted.solver(family, "all"), prints="all", keys=keys)
    assert (report.passed, report.cases, report.seed) == (True, 1, None)


def test_keys_that_make_no_whole_puzzle_narrow_the_cases_and_the_shrinking():
    report = puzzlelab.verify("sudoku", lambda line: None, keys={"box": "2x3"}, seed=1)
    assert (report.fault, report.seed, len(report.counterexample)) == ("no-answer", 1, 36)
