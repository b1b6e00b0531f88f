import json
from itertools import accumulate, islice
from random import Random

import pytest
from helpers import assert_every_method_agrees, cli
from hypothesis import given
from hypothesis import strategies as st

import puzzlelab
from puzzlelab import BrokenRule, Digits, PuzzleError
from puzzlelab.core.monitor import Monitor
from puzzlelab.families import family_named
from puzzlelab.families.digits import Scan, Skip, times_written

FAMILY = family_named("digits")

SMALL = [Digits(digit=digit, base=base) for base in range(2, 7) for digit in range(1, base)]


def written_out(puzzle, last):
    """The running count for 0 to `last`, by writing each number down."""

    def times(number):
        return number and (number % puzzle.base == puzzle.digit) + times(number // puzzle.base)

    return list(accumulate(map(times, range(last + 1))))


def solutions(puzzle, **options):
    return [int(text) for text in puzzlelab.solve(puzzle, limit=10**6, **options).solutions]


@pytest.mark.parametrize(
    "options",
    [{"strategy": "plain"}, {"strategy": "squeeze"}, {"model": "columns"}, {"model": "closed-form"}],
)
def test_count_one(options):
    found = solutions(Digits(), **options)
    assert (len(found), max(found), sum(found)) == (83, 1_111_111_110, 22_786_974_071)


def test_every_decimal_digit():
    counts = [puzzlelab.count(Digits(digit=digit)).count for digit in range(1, 10)]
    assert [count + 1 for count in counts] == [84, 14, 36, 48, 5, 72, 49, 344, 9]  # OEIS A130432 counts 0 too


def test_ones_in_other_bases():
    counts = [puzzlelab.count(Digits(base=base)).count for base in range(2, 19)]
    assert counts == [2, 4, 8, 4, 21, 5, 45, 49, 83, 10, 269, 11, 202, 412, 479, 15, 1108]  # OEIS A165617


@pytest.mark.parametrize("puzzle", SMALL, ids=Digits.to_line)
def test_every_method_agrees(puzzle):
    assert_every_method_agrees(puzzle)


@pytest.mark.parametrize("puzzle", [puzzle for puzzle in SMALL if puzzle.base < 6], ids=Digits.to_line)
def test_nothing_lies_beyond_the_bounds(puzzle):
    counts = written_out(puzzle, 2 * puzzle.base ** (puzzle.base + 1))
    assert solutions(puzzle) == [n for n, times in enumerate(counts) if n == times > 0]
    assert all(times_written(puzzle, n) == counts[n] for n in range(min(len(counts), 700)))


@pytest.mark.parametrize(("digit", "base"), [(13, 14), (14, 15), (1, 16)])
def test_squeeze_is_exact_on_both_sides_of_64_bits(digit, base):
    puzzle = Digits(digit=digit, base=base)
    assert solutions(puzzle, strategy="squeeze") == solutions(puzzle, strategy="plain")


@pytest.mark.parametrize("options", [{"strategy": "scan"}, {"model": "closed-form"}])
def test_a_method_that_would_overflow_refuses(options):
    with pytest.raises(PuzzleError, match="64 bits"):
        puzzlelab.count(Digits(base=16), **options)


@pytest.mark.parametrize("search", [Scan, Skip])
@given(cut=st.integers(1, 3 * 6**6 - 2))
def test_a_count_can_be_cut_anywhere(search, cut):
    puzzle = Digits(digit=3, base=6)
    method = search(puzzle, Monitor())
    for span in (cut, 3 * 6**6 - 1), (1, cut):
        method.count(None, span)
    assert method.monitor.found == len(solutions(puzzle))


def test_a_long_scan_splits_into_parts():
    puzzle = Digits(base=8)
    assert len(Scan(puzzle, Monitor()).parts(None)) > 1
    assert puzzlelab.count(puzzle, strategy="scan").count == 45


def test_the_checker_says_what_the_count_is():
    with pytest.raises(BrokenRule, match="written 4 times in 1 to 11"):
        Digits().check(11)
    with pytest.raises(BrokenRule, match="1 or more"):
        Digits().check(0)


@pytest.mark.parametrize(
    ("text", "number"),
    [(" 199981 ", 199981), ("199,981", 199981), ("N = 1", 1), ("83 found", None), ("", None)],
)
def test_solution_text(text, number):
    assert Digits().parse_solution(text) == number


@pytest.mark.parametrize("keys", [{"digit": 0}, {"digit": 10}, {"base": 1}, {"base": 257}, {"base": "ten"}])
def test_bad_keys_are_named(keys):
    with pytest.raises(PuzzleError, match=next(iter(keys))):
        Digits(**keys)


def test_cases_keep_the_given_keys():
    assert {
        case.digit for case in islice(FAMILY.cases(Random(1), {"digit": "3"}, few_solutions=True), 9)
    } == {3}
    assert {case.base for case in islice(FAMILY.cases(Random(1), {"base": "4"}, few_solutions=True), 9)} == {
        4
    }


def test_a_solver_is_told_the_defaults():
    assert json.loads(Digits().to_line()) == {"family": "digits", "digit": 1, "base": 10}


def test_command_line():
    assert cli("solve", "digits", "base=3", "--all", "--json").json["solutions"] == ["1", "4", "5", "12"]
    ran = cli("count", "digits", "digit=12")
    assert ran.status == 2
    assert "no digit above 9" in ran.err
