"""Counting in unary, as a totalizer does, with every variable defined by the literals that it counts."""

from collections.abc import Sequence
from itertools import combinations, product

from puzzlelab.core.formula import Formula


def count(formula: Formula, literals: Sequence[int], number: int) -> None:
    """Just this many are true. It is `Formula.exactly`, with one counter for both bounds."""
    if not 0 <= number <= len(literals):
        formula.add([])
    elif len(literals) <= 6 or number in (0, len(literals)):
        formula.clauses += map(list, combinations([-literal for literal in literals], number + 1))
        formula.clauses += map(list, combinations(literals, len(literals) - number + 1))
    elif number == 1:
        formula.exactly_one(literals)
    else:
        unary = [[literal] for literal in literals]
        while len(unary) > 1:
            sums = [
                unary_sum(formula, a, b, number + 1) for a, b in zip(unary[::2], unary[1::2], strict=False)
            ]
            unary = sums + unary[2 * len(sums) :]
        formula.clauses += [[unary[0][number - 1]], [-unary[0][number]]]


def unary_sum(formula: Formula, a: Sequence[int], b: Sequence[int], most: int) -> list[int]:
    """Add two numbers in unary, as far as `most`: literal k says that a number is more than k."""
    total, add = [formula.var() for _ in range(min(len(a) + len(b), most))], formula.clauses.append
    for own, other in (a, b), (b, a):
        for at, literal in enumerate(own[:most]):
            add([-literal, total[at]])
            if at + len(other) < len(total):
                add([literal, -total[at + len(other)]])
    for (i, x), (j, y) in product(enumerate(a), enumerate(b)):
        if i + j < len(total):
            add([x, y, -total[i + j]])
            if i + j + 1 < len(total):
                add([-x, -y, total[i + j + 1]])
    return total
