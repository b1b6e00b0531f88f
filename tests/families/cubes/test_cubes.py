from collections import defaultdict
from itertools import combinations

import pytest
from helpers import assert_every_method_agrees, cli

import puzzlelab
from puzzlelab import BrokenRule, Cubes, PuzzleError
from puzzlelab.families import cubes
from puzzlelab.families.cubes import pairs_of

FOUR_CUBES = "4118877=162^3-51^3=165^3-72^3=178^3-115^3=678^3-675^3"


@pytest.mark.parametrize(
    ("ways", "sums", "least"),
    [(1, False, 7), (2, False, 721), (3, False, 3367), (1, True, 9), (2, True, 1729)],
)
def test_every_method_agrees(ways, sums, least):
    report = assert_every_method_agrees(Cubes(ways=ways, sums=sums))
    assert (report.best, report.count) == (least, 1)


@pytest.mark.parametrize(
    "options",
    [
        *({"strategy": name} for name in ("plain", "loops", "tally", "windows")),
        {"model": "pairs"},
        {"model": "values"},
    ],
)
def test_four_cubes(options):
    result = puzzlelab.solve(Cubes(), **options)
    assert (result.best, result.solutions) == (4_118_877, (FOUR_CUBES,))


def test_five_differences():
    assert puzzlelab.count(Cubes(ways=5)).best == 1_412_774_811


@pytest.mark.parametrize("strategy", ["plain", "loops", "tally", "windows"])
def test_three_sums(strategy):
    assert puzzlelab.count(Cubes(ways=3, sums=True), strategy=strategy).best == 87_539_319


@pytest.mark.parametrize("sums", [False, True])
def test_the_checker_finds_every_pair(sums):
    expected = defaultdict(list)
    for b, a in combinations(range(1, 60), 2):
        expected[a**3 + b**3 if sums else a**3 - b**3].append((a, b))
    for x in range(1, 10_000):
        assert list(pairs_of(x, sums)) == sorted(expected[x])


def test_the_checker_counts_the_ways():
    Cubes(ways=4, sums=True).check(6_963_472_309_248)
    with pytest.raises(BrokenRule, match="3 of the 4 ways"):
        Cubes().check(3367)
    with pytest.raises(BrokenRule, match="0 of the 1 ways"):
        Cubes(ways=1, sums=True).check(2)  # 1 + 1 repeats an integer
    with pytest.raises(BrokenRule, match="from 1 to"):
        Cubes().check(10**25)


@pytest.mark.parametrize(
    "text", [FOUR_CUBES, "4118877", "X = 4,118,877", "4118877 = 162³ − 51³", "4118877: (162, 51) (165, 72)"]
)
def test_the_working_is_optional(text):
    assert Cubes().parse_solution(text) == 4_118_877


def test_other_lines_are_skipped_and_wrong_working_is_caught():
    assert Cubes().parse_solution("trying A = 100") is None
    with pytest.raises(BrokenRule, match=r"162\^3-50\^3 is not"):
        Cubes().parse_solution("4118877 = 162^3 - 50^3")


@pytest.mark.parametrize("strategy", ["loops", "tally", "windows"])
def test_the_end_of_64_bits_is_a_refusal(strategy, monkeypatch):
    monkeypatch.setattr(cubes, "_LARGEST_A", 1)
    monkeypatch.setattr(cubes, "_LARGEST_WINDOW_END", 10**6)
    with pytest.raises(PuzzleError, match="64-bit"):
        puzzlelab.count(Cubes(), strategy=strategy)


@pytest.mark.parametrize("strategy", ["plain", "loops", "tally", "windows"])
def test_an_unfinished_search_claims_nothing(strategy):
    result = puzzlelab.count(Cubes(ways=9), strategy=strategy, time_limit=0.1)
    assert (result.status, result.count, result.best) == ("timeout", None, None)


def test_command_line():
    assert "12³ +  1³" in cli("solve", "taxicab-2").out
    ran = cli("count", "cubes", "ways=0")
    assert ran.status == 2
    assert "ways" in ran.err
