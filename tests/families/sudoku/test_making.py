from itertools import islice
from random import Random

import pytest
from helpers import cli

import puzzlelab
from puzzlelab import PuzzleError, Sudoku
from puzzlelab.core.family import Style
from puzzlelab.core.monitor import Monitor
from puzzlelab.families import family_named
from puzzlelab.families.sudoku.houses import clashes

FAMILY = family_named("sudoku")


def solutions_up_to(limit, puzzle):
    return puzzlelab.count(puzzle, limit=limit, strategy="deduce").found


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"size": "4"},
        {"box": "2x5"},
        {"box": "3x2", "diagonals": "true"},
        {"size": "7", "regions": "random"},
        {"size": "6", "cages": "random", "regions": "random"},
        {"size": 6, "cages": [(3, "r1c1 r1c2")]},
    ],
)
def test_a_generated_puzzle_has_one_solution_and_no_spare_clue(keys):
    puzzle = FAMILY.generate(Random(1), keys, Monitor(), Style())
    assert solutions_up_to(2, puzzle) == 1
    for cell in puzzle.clues:
        assert (
            solutions_up_to(2, puzzle.with_keys(grid=(*puzzle.grid[:cell], 0, *puzzle.grid[cell + 1 :]))) == 2
        )


def test_a_given_grid_steers_the_solution():
    puzzle = FAMILY.generate(Random(1), {"grid": "1234341221434321"}, Monitor(), Style())
    assert len(puzzle.clues) < 8
    assert puzzlelab.solve(puzzle, all=True, strategy="plain").solutions == ("1234341221434321",)


def test_keys_that_allow_no_solution_are_refused():
    with pytest.raises(PuzzleError, match="cannot be filled"):
        FAMILY.generate(Random(1), {"size": 4, "cages": [(1, "r1c1"), (1, "r1c2")]}, Monitor(), Style())


def test_the_same_seed_prints_the_same_puzzles():
    first = cli("generate", "sudoku", "--number", 3, "--seed", 5)
    lines = first.out.splitlines()
    assert (first.status, len(set(lines)), set(map(len, lines))) == (0, 3, {81})
    again = cli("generate", "sudoku", "--number", 2, "--seed", 5, "--json")
    assert [line["grid"] for line in again.lines] == lines[:2]


def test_generating_stops_at_the_time_limit():
    ran = cli("generate", "sudoku", "size=25", "--time-limit", 0.3)
    assert (ran.status, ran.out) == (3, "")


def test_the_first_cases_are_classic_and_of_every_kind():
    cases = list(islice(FAMILY.cases(Random(1), {}, few_solutions=False), 21))
    assert all(case.is_classic for case in cases)
    assert {0, 2, 80, 81} <= {len(case.clues) for case in cases}
    assert {solutions_up_to(2, case) for case in cases if not case.obstacle()} == {0, 1, 2}
    houses_broken = {frozenset(name.split()[0] for *_, name in clashes(case)) for case in cases}
    assert {frozenset([kind]) for kind in ("row", "column", "box")} <= houses_broken


@pytest.mark.parametrize("keys", [{}, {"box": "2x3", "diagonals": True}, {"size": 4, "cages": "random"}])
def test_cases_keep_their_keys_and_can_have_few_solutions(keys):
    for case in islice(FAMILY.cases(Random(2), keys, few_solutions=True), 21):
        assert (case.diagonals, bool(case.cages)) == ("diagonals" in keys, "cages" in keys)
        assert solutions_up_to(25, case) < 25


def test_some_case_with_few_solutions_forces_a_choice_among_three():
    cases = islice(FAMILY.cases(Random(1), {}, few_solutions=True), 42)
    assert any(len(case.clues) == 54 and len(set(case.clues.values())) == 6 for case in cases)


def test_shrinking_ends_at_the_two_clues_that_clash():
    puzzle = Sudoku(".99..5.1.85.4....2432......1...69.83.9.....6.62.71...9......1945....4.37.4.3..6..")
    while smaller := next((each for each in FAMILY.simpler(puzzle) if any(clashes(each))), None):
        assert len(smaller.clues) < len(puzzle.clues)
        puzzle = smaller
    assert list(puzzle.clues.values()) == [9, 9]


IMAGES = {
    "rotational": lambda row, column: (8 - row, 8 - column),
    "mirror": lambda row, column: (row, 8 - column),
    "diagonal": lambda row, column: (column, row),
}
RATINGS = {"easy": (1, 1.5), "medium": (1.5, 2.5), "hard": (2.5, 5), "diabolical": (5, 12)}
STYLES = [("easy", "rotational"), ("medium", "mirror"), ("hard", "diagonal"), ("diabolical", "rotational")]


def moved(cells, symmetry):
    return frozenset(9 * row + column for row, column in (IMAGES[symmetry](*divmod(c, 9)) for c in cells))


def assert_is_rated(puzzle, difficulty):
    fields = FAMILY.rate(puzzle, Monitor()).fields
    least, limit = RATINGS[difficulty]
    assert (fields["difficulty"], least <= fields["rating"] < limit) == (difficulty, True)


@pytest.mark.parametrize(("difficulty", "symmetry"), STYLES)
def test_a_puzzle_has_the_difficulty_and_symmetry_asked_for(difficulty, symmetry):
    for puzzle in puzzlelab.generate(number=2, seed=1, difficulty=difficulty, symmetry=symmetry):
        assert solutions_up_to(2, puzzle) == 1
        assert moved(puzzle.clues, symmetry) == set(puzzle.clues)
        assert_is_rated(puzzle, difficulty)


@pytest.mark.parametrize(("difficulty", "symmetry"), STYLES)
def test_a_killer_is_fit_to_print(difficulty, symmetry):
    (puzzle,) = puzzlelab.generate(keys={"cages": "random"}, seed=1, difficulty=difficulty, symmetry=symmetry)
    cages = {frozenset(cage.cells) for cage in puzzle.cages}
    assert (puzzle.clues, sum(map(len, cages)), solutions_up_to(2, puzzle)) == ({}, 81, 1)
    assert sum(len(cage) == 1 for cage in cages) <= 3
    assert {moved(cage, symmetry) for cage in cages} == cages
    for cage in cages:
        reached = [min(cage)]
        for cell in reached:
            touching = (c for c in cage if abs(c // 9 - cell // 9) + abs(c % 9 - cell % 9) == 1)
            reached += [c for c in touching if c not in reached]
        assert len(reached) == len(cage)
    assert_is_rated(puzzle, difficulty)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--difficulty", "hardd"], "did you mean 'hard'"),
        (["--symmetry", "round"], "choose from rotational, mirror, diagonal"),
        (["size=4", "--difficulty", "diabolical"], "no diabolical sudoku with these keys"),
    ],
)
def test_a_style_that_cannot_be_had_is_refused(words, message):
    ran = cli("generate", "sudoku", *words, "--seed", 1)
    assert (ran.status, message in ran.err) == (2, True)


def test_a_seed_gives_the_puzzle_that_it_always_gave():
    assert (
        cli("generate", "sudoku", "--seed", 1).out.strip()
        == ".......4..975...61...24.......37....31........524.....8.......4...685..392......."
    )
