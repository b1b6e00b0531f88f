"""Hints, ratings, and the techniques behind them."""

from random import Random

import pytest
from helpers import cli

import puzzlelab
from puzzlelab import Sudoku
from puzzlelab.core.family import Style
from puzzlelab.core.monitor import Monitor
from puzzlelab.families import family_named
from puzzlelab.families.sudoku.explaining.board import Marks, candidate_text
from puzzlelab.families.sudoku.explaining.steps import named_steps, steps
from puzzlelab.families.sudoku.houses import named_houses

FAMILY = family_named("sudoku")

# Made by `generate`. The ratings are what Sukaku Explainer's `serate` printed for them.
RATED = {
    "5...1...97..83......195.46..6....9..1....8...83.19......4.8.6.......4..1......37.": (
        1.2,
        "hidden single",
    ),
    ".6......4..75.1.......6...9...8.....9.6...7....4.358...7...9.2....1......23.74.5.": (
        1.5,
        "hidden single",
    ),
    ".28..6..1.........1....4.......7..62....39.5.9.2.1....37.........1.67..8....5..46": (
        1.7,
        "direct pointing",
    ),
    "..5.3.4....9..2.6.4......7.7...1...632..79..15....3...9..6.......3.....2.1...49.7": (
        2.0,
        "direct hidden pair",
    ),
    "...6....16....942381.......79..1.63............2.....5....5.9.4.....4...3.4..8...": (
        2.3,
        "naked single",
    ),
    "3....8257.7......8..9......2.8...3....38.79......1.........1.4...1..2..5.5..4....": (
        2.5,
        "direct hidden triple",
    ),
    "..17.........286...9........12....6.7...94...3..28.9.......21..4.....3.5.5.4..2.9": (
        2.6,
        "locked candidates",
    ),
    ".63.5...7.5.8...1.4.2...9.....2..5.8..4.7.36...................2361....4..14.6..9": (3.0, "naked pair"),
    ".......1..6..91...9..5....3.....3...58.6..1..4.98.2..6..73.4.98..59.6............": (3.4, "hidden pair"),
    ".5.38.9....9...6.3...9.......4..2..8.71......5..6.4.......4.8.67....6....3......4": (4.0, "skyscraper"),
    "....61.94..84........52...3...2..6.1....4..5......9.7.8.1.....2749.......6..1..4.": (
        4.1,
        "two-string kite",
    ),
    "..7.....2.......18...953.7.3.95..48......8.91.2.7....5.....4...9...658....1......": (4.2, "XY-wing"),
    "5..84.7....6..7......1..5...45....9.8......1..2..8..6..62.9.17...72....4....13...": (
        4.3,
        "grouped turbot fish",
    ),
    "..9..3...4.8.7...3...295.....7....92.5.8...7......984.....64....73........5....6.": (4.4, "XYZ-wing"),
    ".84.61.93..5.8...........586...1....25...37....39......2.....8......4.1.1.....9.5": (
        4.5,
        "unique rectangle",
    ),
    ".3.4.6.....9.7....6..129...7..21.38..5.....4.3.2...9....3....9486...1..3......81.": (5.2, "jellyfish"),
    "..41.....3..2...5..6..543....8...6.5...6...4...3.....7.81..5.6.7...4...8...3.....": (5.5, "X-chain"),
    "2.9..1.....82..97.6..75.2.........9.58....3.2......6....31....74...6..........5..": (5.6, "WXYZ-wing"),
    "..7.......3..7.......3.56..6..7.4..9.9.....42.2...9...1.....5..8...97..4..9.8...7": (
        5.6,
        "bivalue universal grave",
    ),
    "..49.7..83...41......6........2...94....56...1.....7.38.........1.....7..7....6.5": (6.3, "VWXYZ-wing"),
    ".........5.92....1..1....8....97...27....156..82..6.....3.5.6..4.5.3.....9.....3.": (6.6, "UVWXYZ-wing"),
    "..2..3.8.7...64....5..8..37...1.8..4..4..2.1....6....912........9...6.....6.3..7.": (6.7, "XY-cycle"),
    "..8...2.....978..5..54..6.77..24.3....936....32..........85....8.2....7..1...7...": (
        7.1,
        "alternating chain",
    ),
    "...9.7.......4..8.3.7.5...172.6..1....94.......8....62...3...4.....2.5..4....57..": (
        8.3,
        "forcing chains",
    ),
    "..34.17.......9...41...7.8.5..61....7.....6...6....4.1.57..........4.3..2....51.8": (
        8.9,
        "dynamic chain",
    ),
}
VARIANTS = [
    {"size": 6, "rules": "anti-knight"},
    {"size": 6, "rules": "non-consecutive"},
    {"size": 6, "rules": "thermo r1c1 r2c2 r3c3 r3c4; arrow r6c6 r5c5 r4c5; x r4c1 r4c2; odd r6c1 r1c6"},
    {"size": 6, "rules": "renban r1c1 r1c2 r2c3 r3c3; whisper r4c4 r5c4 r5c5; cage 12 r6c1 r6c2 r5c2"},
    {"size": 6, "cages": "random", "rules": "anti-king"},
    {"size": 7, "regions": "random"},
    {"size": 8, "diagonals": True},
    {"rules": "windoku"},
    {"cages": "random"},
]


def solutions_of(puzzle, strategy="plain"):
    texts = puzzlelab.solve(puzzle, all=True, strategy=strategy).solutions
    return [puzzle.parse_solution(text) for text in texts]


def assert_holds_in(solution, step):
    assert step.placed or step.removed
    assert not step.placed or solution[step.placed[0]] == step.placed[1], step
    assert all(solution[cell] != digit for cell, digit in step.removed), step


def without(puzzle, cell):
    return puzzle.with_keys(grid=(*puzzle.grid[:cell], 0, *puzzle.grid[cell + 1 :]))


@pytest.mark.parametrize(("grid", "expected"), RATED.items(), ids=[each[1] for each in RATED.values()])
def test_ratings_are_sudoku_explainers(grid, expected):
    puzzle = Sudoku(grid)
    fields = FAMILY.rate(puzzle, Monitor()).fields
    assert (fields["rating"], fields["technique"]) == expected
    (solution,) = solutions_of(puzzle, "singles")
    path = list(steps(puzzle, solution, Monitor()))
    assert max(round(step.rating, 1) for step in path) == expected[0]
    for step in path:
        assert_holds_in(solution, step)


def test_a_textbook_x_wing():
    grid = "1.....569492.561.8.561.924...964.8.1.64.1....218.356.4.4.5...169.5.614.2621.....5"
    assert (
        "X-wing: in rows 2 and 6, 7 can only be in columns 4 and 8, so strike 7" in cli("explain", grid).out
    )


def test_with_several_solutions_every_step_holds_in_all():
    random, used = Random(1), set()
    for grid in RATED:
        puzzle = Sudoku(grid)
        puzzle = without(puzzle, random.choice(list(puzzle.clues)))
        solutions = solutions_of(puzzle, "singles")
        assert len(solutions) > 1
        for step in named_steps(Marks(puzzle, Monitor()), unique=False, below=8.5):
            used.add(step.technique)
            for solution in solutions:
                assert_holds_in(solution, step)
    assert len(used) > 12


@pytest.mark.parametrize("keys", VARIANTS, ids=str)
def test_variants_are_generated_and_explained(keys):
    puzzle = FAMILY.generate(Random(2), keys, Monitor(), Style())
    (text,) = puzzlelab.solve(puzzle, all=True, engine="sat").solutions
    solution = puzzle.parse_solution(text)
    path = list(steps(puzzle, solution, Monitor()))
    assert sum(step.placed is not None for step in path) == puzzle.grid.count(0)
    for step in path:
        assert step.technique != "guess"
        assert_holds_in(solution, step)


def can_hold(puzzle, premises, candidate):
    """Whether digits exist that keep these premises alone. CP-SAT is an outside judge."""
    from ortools.sat.python import cp_model

    model, size = cp_model.CpModel(), puzzle.size
    cells = [model.new_int_var(1, size, "") for _ in puzzle.grid]
    thermos = {f"'{rule}'": rule.cells for rule in puzzle.rules}
    for kind, value in [*premises, ("digit", candidate)]:
        if kind == "digit":
            model.add(cells[value[0]] == value[1])
        elif kind == "struck":
            model.add(cells[value[0]] != value[1])
        elif value in thermos:
            for low, high in zip(thermos[value], thermos[value][1:], strict=False):
                model.add(cells[low] < cells[high])
        else:
            model.add_all_different([cells[cell] for cell in named_houses(puzzle)[value]])
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    return solver.solve(model) != cp_model.INFEASIBLE


def test_a_minimal_set_forces_its_step_and_has_nothing_to_spare():
    puzzle = Sudoku(
        ".6......3......2..3..............4..",
        rules="thermo r1c1 r2c2 r3c3; thermo r6c1 r5c2 r5c3 r4c4; thermo r1c6 r2c5 r3c5",
    )
    (solution,) = solutions_of(puzzle)
    step = next(step for step in steps(puzzle, solution, Monitor()) if step.premises)
    premises = [("rule", name) for name in step.premises.rules]
    premises += [("digit", each) for each in step.premises.digits]
    premises += [("struck", each) for each in step.premises.struck]
    assert (step.technique, step.premises.minimal) == ("minimal set", True)
    assert any("thermo" in name for name in step.premises.rules)
    assert not any(can_hold(puzzle, premises, candidate) for candidate in step.removed)
    for spared in premises:
        rest = [premise for premise in premises if premise != spared]
        assert any(can_hold(puzzle, rest, candidate) for candidate in step.removed), spared


def test_a_conflict_names_the_rules_in_it():
    puzzle = Sudoku("2" + "." * 15, rules="anti-king; thermo r1c1 r1c2 r1c3 r1c4; odd r4c4")
    assert puzzlelab.explain(puzzle).fields["conflict"] == ["r1c1=2", "thermo r1c1 r1c2 r1c3 r1c4"]


@pytest.mark.parametrize(
    "keys",
    [
        {"grid": "12" + "." * 14},
        {"grid": "123456" + "4561.." + "2....." + "." * 18},
        {"size": 4, "rules": "thermo r1c1 r1c2 r2c2", "cages": [(3, "r4c3 r4c4")]},
        {"grid": "123456456123" + "." * 24, "rules": "thermo r3c1 r4c2; even r5c5"},
    ],
    ids=str,
)
def test_hints_are_the_true_candidates(keys):
    puzzle = Sudoku(**keys)
    true = {
        pair for solution in solutions_of(puzzle) for pair in enumerate(solution) if not puzzle.grid[pair[0]]
    }
    fields = puzzlelab.hint(puzzle).fields
    assert fields["verdict"] == "several"
    assert fields["hints"] == [candidate_text(pair, puzzle.size) for pair in sorted(true)]


def test_a_hint_gives_away_one_digit():
    grid = next(iter(RATED))
    ran = cli("hint", grid)
    (fields,) = cli("hint", grid, "--json").lines
    assert (ran.status, ran.out.count("="), len(fields["hints"])) == (0, 1, grid.count("."))
    assert fields["steps"][-1]["placed"] in fields["hints"]


@pytest.mark.parametrize("grid", ["11" + "." * 14, "1234341221434321"])
def test_there_is_no_hint_without_a_solution_or_a_blank(grid):
    ran = cli("hint", grid, "--json")
    assert (ran.status, ran.lines[0]["hints"]) == (1, [])


def test_only_a_puzzle_with_one_solution_has_a_rating():
    grid, (rating, technique) = next(iter(RATED.items()))
    text = f"{grid}\n{'.' * 81}\n11{'.' * 79}\n"
    ran = cli("rate", "-", "--json", stdin=text)
    found = [(line["verdict"], line["rating"]) for line in ran.lines]
    assert (ran.status, found) == (1, [("unique", rating), ("several", None), ("none", None)])
    assert cli("rate", "-", stdin=text).out.splitlines()[0] == f"standard input:1: {rating} easy: {technique}"


def test_other_families_have_no_rating():
    ran = cli("rate", "peg-triangle")
    assert (ran.status, "rate does not cover peg" in ran.err) == (2, True)
