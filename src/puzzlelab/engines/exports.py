"""Clauses as DIMACS, and sums as OPB."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from puzzlelab.core.formula import Formula
from puzzlelab.core.model import Decisions
from puzzlelab.engines.lowering.sums import Lowered, Sum


def dimacs(
    formula: Formula,
    decisions: Decisions[Any],
    comments: Sequence[str] = (),
    extra_clauses: Sequence[list[int]] = (),
) -> str:
    """The clauses, then `extra_clauses`, under comments that name the decision variables.

    `c t pmc` asks a model counter for a projected count, and `c p show` names the variables to project on.
    """
    notes = [*comments, *variable_names(formula.pool.id2obj, decisions)]
    lines = [
        *chain.from_iterable(map(_comment_lines, notes)),
        "c t pmc",
        " ".join(["c p show", *map(str, decisions.variables), "0"]),
        f"p cnf {formula.pool.top} {len(formula.clauses) + len(extra_clauses)}",
        *map(clause_line, chain(formula.clauses, extra_clauses)),
    ]
    return "\n".join(lines) + "\n"


def variable_names(names: Mapping[int, object], decisions: Decisions[Any], prefix: str = "") -> list[str]:
    return [f"var {prefix}{v} {_name(names[v])}" for v in decisions.variables if v in names]


def clause_line(clause: Sequence[int]) -> str:
    return " ".join(map(str, [*clause, 0]))


def _name(name: object) -> str:
    return " ".join((" ".join(map(str, name)) if isinstance(name, tuple) else str(name)).split())


def _comment_lines(text: str) -> Iterator[str]:
    # A user's text must not become a clause, nor a line such as "c p show" that counters obey.
    for line in text.splitlines() or [""]:
        shown = "".join(character if character.isprintable() else " " for character in line).strip()
        is_directive = shown.partition(" ")[0] in ("p", "t", "ind")
        yield f"c {'# ' if is_directive else ''}{shown}".rstrip()


def opb(lowered: Lowered, decisions: Decisions[Any], comments: Sequence[str] = ()) -> tuple[str, int]:
    """The text and its number of constraints. It keeps to the strict form: no negated literal and no `<=`."""
    rows = [row for each in lowered.sums for side in each.unconditional() for row in _rows(side)]
    notes = [*comments, *variable_names(lowered.names, decisions, prefix="x")]
    lines = [
        f"* #variable= {max(lowered.variables, 1)} #constraint= {len(rows)}",
        *(f"* {' '.join(note.split())}" for note in notes),  # a line end in a user's text must not end it
        " ".join(["* ind", *map(str, decisions.variables), "0"]),
        *rows,
    ]
    return "\n".join(lines) + "\n", len(rows)


def _rows(constraint: Sum) -> Iterator[str]:
    if constraint.least > constraint.most:
        yield "+1 x1 >= 2 ;"
    elif constraint.least == constraint.most and constraint.literals:
        yield _row(constraint, "=")
    else:
        yield from (_row(side, ">=") for side in (constraint, constraint.flipped()) if side.least > 0)


def _row(constraint: Sum, relation: str) -> str:
    terms = (
        f"{weight if literal > 0 else -weight:+} x{abs(literal)}" for literal, weight in constraint.terms
    )
    bound = constraint.least - sum(weight for literal, weight in constraint.terms if literal < 0)
    return f"{' '.join(terms)} {relation} {bound} ;"
