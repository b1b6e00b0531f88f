from itertools import combinations, islice, product
from math import comb
from random import Random

import pytest
from helpers import assert_every_method_agrees, random_case
from hypothesis import given, settings
from hypothesis import strategies as st

import puzzlelab
from puzzlelab import BrokenRule, Cover
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.result import Question
from puzzlelab.families import family_named
from puzzlelab.families.cover.search.compiled import Bits, Cells
from puzzlelab.families.cover.search.plain import Plain
from puzzlelab.kernels.cover import cells
from puzzlelab.kernels.cover.search import WHOLE

FAMILY = family_named("cover")

seeds = st.integers(0, 10**9)
kernels = pytest.mark.parametrize("search", [Bits, Cells])


def queens(size):
    squares = product(range(size), repeat=2)
    options = [f"r{r} c{c} a{r + c} b{r - c + size - 1}" for r, c in squares]
    return Cover(secondary=[f"{side}{n}" for side in "ab" for n in range(2 * size - 1)], options=options)


def dominoes(height, width):
    cells = list(product(range(height), range(width)))
    across = [f"{r},{c} {r},{c + 1}" for r, c in cells if c + 1 < width]
    return Cover(options=across + [f"{r},{c} {r + 1},{c}" for r, c in cells if r + 1 < height])


def wide_puzzle(seed):
    """Hundreds of options with colours and bounds, so that bitsets span words and are packed again."""
    random = Random(seed)
    names = [f"p{n}" for n in range(random.randint(9, 12))]
    bounds = random.sample(["2|", "0:1|", "1:2|", *[""] * len(names)], len(names))
    options = [
        random.sample(names, random.randint(3, 4))
        + [name + random.choice(["", ":0", ":0", ":1", ":2"]) for name in random.sample("uvwxyz", 2)]
        for _ in range(random.choice([64, 128, 129, 300, 600]))
    ]
    return Cover(
        [a + b for a, b in zip(bounds, names, strict=True)], secondary=list("uvwxyz"), options=options
    )


def is_legal(puzzle, chosen):
    try:
        puzzle.check(chosen)
    except BrokenRule:
        return False
    return True


def counted(search, puzzle, parts):
    method = search(puzzle, Monitor())
    for part in parts:
        method.count(None, part)
    return method.monitor.found


@pytest.mark.parametrize(("name", "count"), [("eight-queens", 92), ("langford-8", 150)])
def test_published_answers(name, count):
    (puzzle,) = puzzlelab.load(name)
    assert assert_every_method_agrees(puzzle).count == count


def test_the_first_cases_are_edge_cases_on_which_every_method_agrees():
    for puzzle in islice(FAMILY.cross_check_cases(Random(0), {}), 15):
        assert_every_method_agrees(puzzle)


@given(seeds)
def test_every_method_agrees(seed):
    assert_every_method_agrees(random_case("cover", seed, among=80))


@given(seeds)
def test_the_plain_search_finds_the_subsets_that_the_checker_accepts(seed):
    puzzle = random_case("cover", seed, among=80)
    puzzle = puzzle.with_keys(options=puzzle.options[:10])
    subsets = (c for size in range(11) for c in combinations(range(len(puzzle.options)), size))
    assert sorted(Plain(puzzle, Monitor()).solutions(None)) == sorted(
        c for c in subsets if is_legal(puzzle, c)
    )


@settings(max_examples=8)
@given(seeds)
def test_bitsets_walk_the_plain_tree_however_they_are_packed(seed):
    plain, bits = (search(wide_puzzle(seed), Monitor()) for search in (Plain, Bits))
    assert list(islice(bits.solutions(None), 300)) == list(islice(plain.solutions(None), 300))


@settings(max_examples=15)
@given(seeds, st.sampled_from([2, 3, 7, 50, 1000]), st.integers(1, 5))
def test_parts_add_up_wherever_the_tree_is_cut(seed, cut, hands):
    parts = [(cut, hand, hands) for hand in reversed(range(hands))]
    for puzzle in wide_puzzle(seed), random_case("cover", seed, among=80):
        whole = counted(Bits, puzzle, [None])
        assert counted(Bits, puzzle, parts) == counted(Cells, puzzle, parts) == whole


@kernels
def test_a_long_count_splits_the_same_way_each_time(search):
    method = search(queens(12), Monitor())
    parts = method.parts(None)
    assert len(parts) > 1
    assert method.parts(None) == parts
    assert counted(search, method.puzzle, parts) == 14_200
    assert search(queens(6), Monitor()).parts(None) == [None]


@kernels
def test_listing_carries_on_across_full_buffers(search):
    found = list(search(Cover("3:5|A", options=["A"] * 20), Monitor()).solutions(None))
    assert len(found) == len(set(found)) == comb(20, 3) + comb(20, 4) + comb(20, 5)


@pytest.mark.parametrize("strategy", FAMILY.strategies)
def test_depth_is_not_bound_by_recursion(strategy):
    puzzle = Cover(options=[[item] for item in range(1050)])
    assert puzzlelab.count(puzzle, strategy=strategy).count == 1


@pytest.mark.parametrize("strategy", FAMILY.strategies)
def test_limits_leave_a_lower_bound(strategy):
    assert puzzlelab.count(dominoes(12, 12), strategy=strategy, limit=50).found == 50
    result = puzzlelab.count(dominoes(12, 12), strategy=strategy, time_limit=0.2)
    assert (result.status, result.count) == ("timeout", None)


@pytest.mark.parametrize("seed", range(12))
def test_the_tournament_walks_the_tree_that_scans_walk(seed, monkeypatch):
    puzzle = [wide_puzzle(seed), random_case("cover", seed, among=80), dominoes(6, seed % 7 + 1)][seed % 3]
    walks = []
    for most in (100, 0, 1, 3):
        monkeypatch.setattr(cells, "most_scanned", lambda *_, most=most: most)
        parts = [counted(Cells, puzzle, [(7, hand, 3)]) for hand in range(3)]
        walks.append((parts, list(islice(Cells(puzzle, Monitor()).solutions(None), 300))))
    assert walks == [walks[0]] * 4


def test_forced_choices_take_linear_work():
    def work(size):
        chain = [[n, n + 1] for n in range(size - 1)]
        walk = Cells(Cover(options=chain), Monitor())._search.start(WHOLE)
        walk.count_into(monitor := Monitor())
        assert monitor.found == 1
        return walk.status["work"]

    assert work(40_000) < 11 * work(4_000)


def test_the_plain_search_follows_forced_choices_without_a_scan(monkeypatch):
    looks = []
    monkeypatch.setattr(Plain, "_spare", lambda *args, spare=Plain._spare: looks.append(0) or spare(*args))
    for options in ([[n] for n in range(2000)], [[n, n + 1] for n in range(1999)]):
        assert len(list(Plain(Cover(options=options), Monitor()).solutions(None))) == 1
    assert len(looks) < 10_000


def test_bitsets_refuse_very_many_items():
    with pytest.raises(puzzlelab.PuzzleError, match="cells takes any number"):
        puzzlelab.count(Cover(options=[[n] for n in range(10_001)]), strategy="bits")


def test_a_hundred_thousand_options():
    assert puzzlelab.solve(queens(320)).found == 1


def test_sparse_sets_take_the_puzzles_with_many_items():
    assert FAMILY.default_strategy(queens(13), Question()) == "bits"
    assert FAMILY.default_strategy(dominoes(60, 60), Question()) == "cells"


@given(seeds)
def test_simpler_puzzles_are_smaller(seed):
    puzzle = random_case("cover", seed, among=80)
    assert all(len(FAMILY.to_dlx(other)) < len(FAMILY.to_dlx(puzzle)) for other in FAMILY.simpler(puzzle))


def test_cases_keep_the_given_items():
    keys = {"items": "A 2:3|B", "secondary": "X"}
    cases = list(islice(FAMILY.cases(Random(0), keys, few_solutions=True), 10))
    assert all(sorted(case.items) == ["2:3|B", "A"] for case in cases)
    assert any("X:" in option for case in cases for option in case.options)
