"""Random cases with rules: what they cover, how they shrink, and that each can be drawn."""

from functools import cache
from itertools import islice
from random import Random

import pytest
from defusedxml import ElementTree

from puzzlelab import Sudoku, solve
from puzzlelab.families import family_named
from puzzlelab.families.sudoku.kinds import KINDS
from puzzlelab.families.sudoku.making.rule_cases import RuleMaker, shapes_the_grid

FAMILY = family_named("sudoku")

SOLVED = tuple(map(int, "812753649943682175675491283154237896369845721287169534521974368438526917796318452"))


@cache
def small_cases():
    return list(islice(FAMILY.cross_check_cases(Random(1), {"rules": "random", "size": 6}), len(KINDS)))


def kinds_of(puzzle):
    return {rule.kind for rule in puzzle.rules}


def test_one_round_has_every_kind_alone_or_with_others():
    assert set().union(*map(kinds_of, small_cases())) == set(KINDS)
    assert {1, 2, 3} <= {len(kinds_of(case)) for case in small_cases()}


def test_search_and_model_agree_on_them():
    counts = set()
    for case in small_cases():
        searched, modelled = solve(case, all=True, strategy="plain"), solve(case, all=True, engine="sat")
        assert set(searched.solutions) == set(modelled.solutions), case.to_line()
        counts.add(min(searched.count, 2))
    assert counts == {0, 1, 2}


def test_cross_checks_have_rules_unasked_and_users_solvers_do_not():
    ours = islice(FAMILY.cross_check_cases(Random(1), {"size": 4}), 4)
    assert [bool(case.rules) for case in ours] == [False, False, True, True]
    assert not any(case.rules for case in islice(FAMILY.cases(Random(1), {"size": 4}, few_solutions=True), 9))


def test_a_kind_without_cells_is_drawn_anew_and_other_rules_stay():
    keys = {"size": 4, "rules": "thermo; odd r1c1"}
    cases = list(islice(FAMILY.cases(Random(1), keys, few_solutions=False), 6))
    assert all(kinds_of(case) == {"thermo", "odd"} and str(case.rules[0]) == "odd r1c1" for case in cases)
    assert len({case.rules for case in cases}) > 3


def test_shrinking_drops_and_shortens_rules():
    def is_at_fault(puzzle):
        return any(rule.kind == "thermo" and 10 in rule.cells for rule in puzzle.rules)

    puzzle = Sudoku("1" + "." * 80, rules="anti-king; thermo r1c1 r1c2 r2c2 r2c3 r3c3; sandwich 9 r4")
    while smaller := next(filter(is_at_fault, FAMILY.simpler(puzzle)), None):
        puzzle = smaller
    assert not puzzle.clues
    assert [(rule.kind, len(rule.cells)) for rule in puzzle.rules] == [("thermo", 2)]


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_shows_in_both_drawings(kind):
    plain = Sudoku(size=9)
    maker = RuleMaker(Random(1), plain, SOLVED)
    puzzle = plain.with_keys(rules=maker.any_rule(kind) if shapes_the_grid(kind) else maker.fitting(kind))
    for draw in (FAMILY.picture_unsolved, lambda each: FAMILY.picture(each, SOLVED)):
        elements, fewer = (
            list(ElementTree.fromstring(draw(each).to_svg()).iter()) for each in (puzzle, plain)
        )
        assert len(elements) > len(fewer) or (kind == "candidates" and draw != FAMILY.picture_unsolved)
    assert kind in FAMILY.draw_unsolved(puzzle).plain
