"""Give each letter its own digit so that a sum such as SEND+MORE=MONEY is right.

No word of two letters or more starts with 0. A solution is the sum in digits: 9567+1085=10652.

    puzzlelab solve alphametic sum=SEND+MORE=MONEY
    puzzlelab compare alphametic sum=TWO+TWO=FOUR
"""

import re
from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import TYPE_CHECKING

from pydantic import Field, field_validator

from puzzlelab import Board, BrokenRule, Puzzle
from puzzlelab.modelling import Decisions, Unsupported

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar


class Alphametic(Puzzle[str]):
    expects_unique = True

    sum: str = Field(max_length=5000, description="Words joined by + on both sides of one =.")

    @field_validator("sum")
    @classmethod
    def _tidy(cls, text: str) -> str:
        text = "".join(text.split()).upper().replace("==", "=")
        if text.count("=") != 1 or not all(word.isalpha() for word in re.split("[+=]", text)):
            raise ValueError("write words of letters with + and one =, as in SEND+MORE=MONEY")
        return text

    @property
    def letters(self) -> list[str]:
        return list(dict.fromkeys(filter(str.isalpha, self.sum)))

    @property
    def terms(self) -> list[tuple[str, int]]:
        """Each word, with 1 if it is on the left and -1 if it is on the right."""
        sides = zip(self.sum.split("="), (1, -1), strict=True)
        return [(word, sign) for side, sign in sides for word in side.split("+")]

    def check(self, written: str) -> None:
        if not re.fullmatch(re.sub(r"\w", "[0-9]", self.sum).replace("+", r"\+"), written):
            raise BrokenRule("it does not have one digit for each letter")
        pairs = set(zip(self.sum, written, strict=True))
        if not len(pairs) == len(set(self.sum)) == len(set(written)):
            raise BrokenRule("letters and digits do not match one to one")
        if re.search(r"\b0\d", written):
            raise BrokenRule("a number starts with 0")
        left, right = (sum(map(int, side.split("+"))) for side in written.split("="))
        if left != right:
            raise BrokenRule(f"the sides come to {left} and {right}")

    def format_solution(self, written: str) -> str:
        return written

    def parse_solution(self, text: str) -> str | None:
        written = "".join(text.split())
        return written if re.fullmatch(r"[0-9+]+=[0-9+]+", written) else None

    def draw(self, written: str) -> Board:
        """The sum set out in columns."""
        terms = re.findall(r"([+=]?)(\w+)", written)
        width = max(len(word) for _, word in terms)
        return Board([[sign or " ", *word.rjust(width)] for sign, word in terms])

    def draw_unsolved(self) -> Board:
        return self.draw(self.sum)


def search(puzzle: Alphametic) -> Iterator[str]:
    """As by hand: from the units column leftwards, carrying."""
    columns: list[Counter[str]] = [Counter() for _ in range(max(len(word) for word, _ in puzzle.terms))]
    for word, sign in puzzle.terms:
        for column, letter in zip(columns, reversed(word), strict=False):
            column[letter] += sign
    leading = {word[0] for word, _ in puzzle.terms if len(word) > 1}

    def extend(digits: dict[str, int], place: int, carry: int) -> Iterator[str]:
        # Add up the columns whose letters all have their digits.
        while place < len(columns) and columns[place].keys() <= digits.keys():
            carry, units = divmod(carry + sum(n * digits[letter] for letter, n in columns[place].items()), 10)
            if units:
                return
            place += 1
        if place == len(columns):
            if carry == 0:
                yield "".join(str(digits.get(character, character)) for character in puzzle.sum)
            return
        letter = next(letter for letter in columns[place] if letter not in digits)
        for digit in range(letter in leading, 10):
            if digit not in digits.values():
                yield from extend(digits | {letter: digit}, place, carry)

    return extend({}, 0, 0) if len(puzzle.letters) <= 10 else iter(())


def cpsat(puzzle: Alphametic, model: "CpModel") -> Decisions[str]:
    """One small equation for each column, linked by carries."""
    digit, decisions = _different_digits(puzzle, model)
    most = len(puzzle.terms)
    carry: IntVar | int = 0
    for place in range(1, max(len(word) for word, _ in puzzle.terms) + 1):
        column = sum(sign * digit[word[-place]] for word, sign in puzzle.terms if len(word) >= place)
        onward = model.new_int_var(-most, most, f"carry{place}")
        model.add(column + carry == 10 * onward)
        carry = onward
    model.add(carry == 0)
    return decisions


def cpsat_one_equation(puzzle: Alphametic, model: "CpModel") -> Decisions[str]:
    """The whole sum as one equation, with powers of ten for coefficients."""
    if sum(10 ** len(word) for word, _ in puzzle.terms) >= 2**60:
        raise Unsupported("its numbers would pass 64 bits; the model cpsat has no such limit")
    digit, decisions = _different_digits(puzzle, model)
    places = [
        (sign * 10**power, letter) for word, sign in puzzle.terms for power, letter in enumerate(word[::-1])
    ]
    model.add(sum(weight * digit[letter] for weight, letter in places) == 0)
    return decisions


def _different_digits(puzzle: Alphametic, model: "CpModel") -> tuple[dict[str, "IntVar"], Decisions[str]]:
    digit = {letter: model.new_int_var(0, 9, letter) for letter in puzzle.letters}
    model.add_all_different(digit.values())
    for word, _ in puzzle.terms:
        if len(word) > 1:
            model.add(digit[word[0]] > 0)
    return digit, Decisions(
        list(digit.values()),
        decode=lambda values: puzzle.sum.translate(str.maketrans("".join(digit), "".join(map(str, values)))),
    )


def cases(random: Random) -> Iterator[Alphametic]:
    """Right sums with their digits lettered, and sums of random words, which are mostly impossible."""
    while True:
        a, b = random.randint(10, 999), random.randint(10, 999)
        total = a + b if random.random() < 0.7 else random.randint(10, 1999)
        yield Alphametic(sum=f"{a}+{b}={total}".translate(str.maketrans("0123456789", "ABCDEFGHIJ")))


def hard_cases(random: Random, prints: str) -> Iterator[Alphametic]:
    """Long words use all ten digits, and their values pass 2^32 and 2^64."""
    for length in (4, 5, 6, 8, 11, 21):
        terms = [random.randrange(10 ** (length - 1), 10**length) for _ in range(2 + length // 6)]
        letters = str.maketrans("0123456789", "".join(random.sample("ABCDEFGHIJ", 10)))
        yield Alphametic(sum=f"{'+'.join(map(str, terms))}={sum(terms)}".translate(letters))
