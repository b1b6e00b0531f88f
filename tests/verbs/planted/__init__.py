"""Solvers that share no code with puzzlelab, each able to have one fault planted in it.

A module has `solutions(line, fault)`, which yields the texts of a puzzle's solutions, and `FAULTS`: for
each fault, what a solver must print for it to show.
"""

from importlib import import_module
from itertools import islice


def solver(family, prints, fault=None):
    """A function for `puzzlelab.verify`."""
    solutions = import_module(f"{__name__}.{family}").solutions

    def solve(line):
        found = solutions(line, fault)
        return sum(1 for _ in found) if prints == "count" else islice(found, 1 if prints == "one" else None)

    return solve


def faults(family):
    return import_module(f"{__name__}.{family}").FAULTS
