"""PySAT clauses with one pool of variables, and the usual encodings of counting constraints."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations, product
from operator import index, neg

from pysat.card import CardEnc, EncType
from pysat.formula import IDPool

from puzzlelab.errors import unknown

CARDINALITY_ENCODINGS = ("seqcounter", "sortnetwrk", "cardnetwrk", "totalizer", "mtotalizer", "kmtotalizer")
AT_MOST_ONE_ENCODINGS = ("pairwise", "ladder", "bitwise", *CARDINALITY_ENCODINGS)

_PAIRWISE_UP_TO = 25


class Formula:
    """A CNF under construction. A literal is a variable's number, negated for "not"."""

    def __init__(self, amo: str | None = None, cardinality: str | None = None) -> None:
        _require_known("at-most-one", amo, AT_MOST_ONE_ENCODINGS)
        _require_known("cardinality", cardinality, CARDINALITY_ENCODINGS)
        self.pool = IDPool()
        self.clauses: list[list[int]] = []
        self._amo = amo
        self._cardinality = cardinality

    def var(self, name: Hashable = None) -> int:
        """The variable of this name, made on first use. With no name, a new one."""
        pool = self.pool
        if name is not None and name in pool.obj2id:
            return int(pool.obj2id[name])
        number: int = pool.top + 1  # `pool.id` does the same in three more calls
        pool.top = number
        if name is not None:
            pool.obj2id[name], pool.id2obj[number] = number, name
        return number

    def add(self, clause: Iterable[int]) -> None:
        """At least one of these literals is true."""
        self.clauses.append(list(map(int, clause)))  # PySAT rejects NumPy integers

    def any_of(self, literals: Iterable[int]) -> int:
        """A new variable that is true just if one of these literals is."""
        literals, gate = list(map(int, literals)), self.var()
        self.clauses.append([-gate, *literals])
        self.clauses += [[gate, -literal] for literal in literals]
        return gate

    def all_of(self, literals: Iterable[int]) -> int:
        """A literal that is true just if all of these are."""
        return -self.any_of([-literal for literal in literals])

    def at_most_one(self, literals: Iterable[int], encoding: str | None = None) -> None:
        """`encoding` is the model's preference, which the user's `--amo` overrides."""
        _require_known("at-most-one", encoding, AT_MOST_ONE_ENCODINGS)
        literals = list(map(int, literals))
        encoding = self._amo or encoding or ("pairwise" if len(literals) <= _PAIRWISE_UP_TO else "seqcounter")
        if encoding == "pairwise" or len(literals) <= 2:
            self.clauses += map(list, combinations(map(neg, literals), 2))
        else:
            self._encode(literals, 1, encoding)

    def exactly_one(self, literals: Iterable[int], encoding: str | None = None) -> None:
        literals = list(literals)
        self.add(literals)
        self.at_most_one(literals, encoding)

    def at_most(self, literals: Iterable[int], bound: int, encoding: str | None = None) -> None:
        """Any bound will do, even an impossible one. The user's `--cardinality` overrides `encoding`."""
        _require_known("cardinality", encoding, CARDINALITY_ENCODINGS)
        literals = [int(literal) for literal in literals]
        bound = index(bound)
        if bound >= len(literals):
            return
        if bound < 0:
            self.add([])
        elif bound == 0:
            self.clauses += [[-literal] for literal in literals]
        elif bound == len(literals) - 1:
            self.add(-literal for literal in literals)
        elif bound == 1:
            self.at_most_one(literals)
        else:
            self._encode(literals, bound, self._cardinality or encoding or "seqcounter")

    def at_least(self, literals: Iterable[int], bound: int, encoding: str | None = None) -> None:
        negated = [-literal for literal in literals]
        self.at_most(negated, len(negated) - bound, encoding)

    def exactly(self, literals: Iterable[int], bound: int, encoding: str | None = None) -> None:
        literals = list(literals)
        self.at_most(literals, bound, encoding)
        self.at_least(literals, bound, encoding)

    def _encode(self, literals: list[int], bound: int, encoding: str) -> None:
        encoded = CardEnc.atmost(literals, bound, top_id=self.pool.top, encoding=getattr(EncType, encoding))
        self.pool.top = max(self.pool.top, encoded.nv)
        self.clauses += encoded.clauses


def _require_known(kind: str, encoding: str | None, known: tuple[str, ...]) -> None:
    # PySAT has others, and its `native` would give no clauses at all.
    if encoding is not None and encoding not in known:
        raise unknown(f"{kind} encoding", str(encoding), known)


# Counting in unary, as a totalizer does, with every variable defined by the literals that it counts


def count_in_unary(formula: Formula, literals: Sequence[int], number: int) -> None:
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
