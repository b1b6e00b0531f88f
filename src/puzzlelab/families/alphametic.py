"""Give each letter its own digit so that a sum such as SEND+MORE=MONEY is right.

It may also have -, * and digits, and a letter may equal a digit that is written out. No word of two
characters or more starts with 0. A solution is the sum in digits: 9567+1085=10652.

    puzzlelab solve alphametic sum=SEND+MORE=MONEY
    puzzlelab compare alphametic sum=TWO+TWO=FOUR
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from random import Random
from typing import TYPE_CHECKING, Any

from pydantic import Field, field_validator

from puzzlelab import Board, BrokenRule, Family, Puzzle
from puzzlelab.modelling import Decisions, Unsupported

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, IntVar

HANDLES = ("digits", "products")
_SPELLINGS = str.maketrans("×·⋅∗−–", "****--")
_MOST_PRODUCTS = 10_000


class Alphametic(Puzzle[str]):
    expects_unique = True

    sum: str = Field(max_length=5000, description="Words joined by +, - or * on both sides of one =.")

    @field_validator("sum")
    @classmethod
    def _tidy(cls, text: str) -> str:
        text = re.sub(r"(?<=\w\w)\s+[xX]\s+(?=\w)|(?<=[A-Z0-9])\s+x\s+(?=[A-Z0-9])", "*", text)
        if text.replace("x", "").isupper():  # among capitals, a small x is no letter
            text = re.sub(r"(?<=\w)\s*x\s*(?=\w)", "*", text)
        if any(unicodedata.decomposition(mark).startswith("<super>") for mark in text):
            raise ValueError("write a power as a product, such as AB*AB")
        if apart := re.search(r"(?<!\w)(\w{2,})\s+(\w{2,})", text):
            raise ValueError(f"put +, - or * between {apart[1]} and {apart[2]}, or join them")
        text = "".join(unicodedata.normalize("NFKC", text).split()).upper().replace("==", "=")
        text = text.translate(_SPELLINGS)
        words = re.split("[-+*=]", text)
        if text.count("=") != 1 or not all(re.fullmatch(r"(?:[^\W\d_]|[0-9])+", word) for word in words):
            raise ValueError("write words with +, - or * between them, and one =, as in SEND+MORE=MONEY")
        if padded := [word for word in words if re.match("0.", word)]:
            raise ValueError(f"{padded[0]} starts with 0, which no number does")
        return text

    def features(self) -> frozenset[str]:
        used = {"digits": re.search("[0-9]", self.sum), "products": "*" in self.sum}
        return frozenset(filter(used.get, used))

    @property
    def letters(self) -> list[str]:
        return list(dict.fromkeys(filter(str.isalpha, self.sum)))

    @property
    def terms(self) -> list[tuple[str, int]]:
        """Each word or product, with the sign that it has once everything is on the left."""
        return [
            (term, -side if sign == "-" else side)
            for text, side in zip(self.sum.split("="), (1, -1), strict=True)
            for sign, term in re.findall("([-+]?)([^-+]+)", text)
        ]

    @property
    def leading(self) -> set[str]:
        return {word[0] for word in re.findall(r"\w\w+", self.sum) if word[0].isalpha()}

    def check(self, written: str) -> None:
        if not re.fullmatch("".join("[0-9]" if c.isalpha() else re.escape(c) for c in self.sum), written):
            raise BrokenRule("it does not have one digit for each letter, with all else as it was")
        pairs = {pair for pair in zip(self.sum, written, strict=True) if pair[0].isalpha()}
        if not len(pairs) == len(self.letters) == len({digit for _, digit in pairs}):
            raise BrokenRule("letters and digits do not match one to one")
        if re.search(r"\b0\d", written):
            raise BrokenRule("a number starts with 0")
        left, right = (
            sum(prod(map(int, term.split("*"))) for term in side.replace("-", "+-").split("+"))
            for side in written.split("=")
        )
        if left != right:
            raise BrokenRule(f"the sides come to {left} and {right}")

    def format_solution(self, written: str) -> str:
        return written

    def parse_solution(self, text: str) -> str | None:
        written = "".join(text.split()).translate(_SPELLINGS).replace("x", "*")
        return written if re.fullmatch(r"[-0-9+*]+=[-0-9+*]+", written) else None

    def draw(self, written: str) -> Board:
        """The sum set out in columns."""
        terms = re.findall(r"([-+*=]?)(\w+)", written)
        width = max(len(word) for _, word in terms)
        return Board([[sign or " ", *word.rjust(width)] for sign, word in terms])

    def draw_unsolved(self) -> Board:
        return self.draw(self.sum)


def search(puzzle: Alphametic) -> Iterator[str]:
    """As by hand: from the units leftwards. Once k columns are known, they must agree modulo 10^k."""
    if len(puzzle.letters) > 10:
        return iter(())
    linear: Counter[str] = Counter()
    products, first_place = [], dict[str, int]()
    for term, sign in puzzle.terms:
        factors = [Counter[str]() for _ in term.split("*")]
        for weights, word in zip(factors, term.split("*"), strict=True):
            for place, mark in enumerate(reversed(word)):
                weights[mark] += 10**place
                first_place[mark] = min(place, first_place.get(mark, place))
        if len(factors) > 1:
            products.append((sign, factors))
        else:
            linear.update({mark: sign * weight for mark, weight in factors[0].items()})
    letters, leading = sorted(puzzle.letters, key=first_place.__getitem__), puzzle.leading
    moduli = [10 ** first_place[letter] for letter in letters]
    digits = {mark: int(mark) if mark.isdigit() else 0 for mark in first_place}

    def extend(used: tuple[int, ...], partial: int) -> Iterator[str]:
        total = partial + sum(
            sign * prod(sum(weight * digits[mark] for mark, weight in each.items()) for each in factors)
            for sign, factors in products
        )
        if len(used) == len(letters):
            yield from ["".join(str(digits.get(mark, mark)) for mark in puzzle.sum)] if total == 0 else ()
        elif total % moduli[len(used)] == 0:
            letter = letters[len(used)]
            for digit in range(letter in leading, 10):
                if digit not in used:
                    digits[letter] = digit
                    yield from extend((*used, digit), partial + digit * linear[letter])

    return extend((), sum(weight * digits[mark] for mark, weight in linear.items()))


def cpsat(puzzle: Alphametic, model: "CpModel") -> Decisions[str]:
    """One small equation for each column, linked by carries. A product is a long multiplication."""
    digit, decisions = _different_digits(puzzle, model)
    columns: dict[int, list[Any]] = {}
    most = 0
    for term, sign in puzzle.terms:
        words = term.split("*")
        if len(words) > 1 and (prod(map(len, words)) > _MOST_PRODUCTS or len(words) > 12):
            raise Unsupported("its long multiplication is too large to state")
        for picked in product(*(enumerate(reversed(word)) for word in words)):
            value = digit[picked[0][1]]
            for number, (_, mark) in enumerate(picked[1:], 2):
                times = model.new_int_var(0, 9**number, "")
                model.add_multiplication_equality(times, [value, digit[mark]])
                value = times
            columns.setdefault(sum(place for place, _ in picked), []).append(sign * value)
            most += 9 ** (len(words) - 1)
    carry: IntVar | int = 0
    for place in sorted(columns):
        onward = model.new_int_var(-most, most, f"carry{place + 1}")
        model.add(sum(columns[place]) + carry == 10 * onward)
        carry = onward
    model.add(carry == 0)
    return decisions


def cpsat_one_equation(puzzle: Alphametic, model: "CpModel") -> Decisions[str]:
    """The whole sum as one equation, with powers of ten for coefficients."""
    if sum(10 ** len(term.replace("*", "")) for term, _ in puzzle.terms) >= 2**60:
        raise Unsupported("its numbers would pass 64 bits; the model cpsat has no such limit")
    digit, decisions = _different_digits(puzzle, model)
    signed = []
    for term, sign in puzzle.terms:
        words = term.split("*")
        value, *others = (sum(10**at * digit[mark] for at, mark in enumerate(word[::-1])) for word in words)
        for taken, number in enumerate(others, 2):
            times = model.new_int_var(0, 10 ** len("".join(words[:taken])), "")
            model.add_multiplication_equality(times, [value, number])
            value = times
        signed.append(sign * value)
    model.add(sum(signed) == 0)
    return decisions


def _different_digits(puzzle: Alphametic, model: "CpModel") -> tuple[dict[str, Any], Decisions[str]]:
    """A variable for each letter, and a constant for each digit that is written out."""
    digit = {letter: model.new_int_var(int(letter in puzzle.leading), 9, letter) for letter in puzzle.letters}
    model.add_all_different(digit.values())
    written = {mark: model.new_constant(int(mark)) for mark in re.findall("[0-9]", puzzle.sum)}
    return digit | written, Decisions(
        list(digit.values()),
        decode=lambda values: puzzle.sum.translate(str.maketrans("".join(digit), "".join(map(str, values)))),
    )


class AlphameticFamily(Family[Alphametic, str]):
    def cross_check_cases(self, random: Random, keys: Mapping[str, Any]) -> Iterator[Alphametic]:
        """Also differences, products and digits, which a user's solver need not know."""
        for plain in self.cases(random, keys, few_solutions=True):
            a, b, c = random.randint(2, 99), random.randint(2, 30), random.randint(1, 50)
            right = random.choice([f"{a}*{b}={a * b}", f"{a + c}-{c}={a}", f"{a * b + c}-{a}*{b}={c}"])
            letters = "ABCDEFGHIJ"
            mixed = [
                letters[int(m)] if m.isdigit() and (m == "0" or random.random() < 0.8) else m for m in right
            ]
            yield from (plain,) if keys else (plain, Alphametic(sum="".join(mixed)))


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
