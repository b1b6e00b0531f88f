"""Each language's checker and its translation share no logic, so random models hold one against the other."""

from itertools import product
from random import Random

import pytest
from cpsat_models import KINDS, RandomModel
from ortools.sat.python import cp_model

from puzzlelab.core.discovery import family_of
from puzzlelab.core.model import SolverOptions
from puzzlelab.core.monitor import Monitor
from puzzlelab.engines.choice import ModelChoice
from puzzlelab.errors import BrokenRule
from puzzlelab.imported import flatzinc_rules
from puzzlelab.imported.family import ImportedModel
from puzzlelab.imported.statement import values_in

SIGNATURES = {
    name: kinds for name, (kinds, _) in (flatzinc_rules._FUNCTIONS | flatzinc_rules._RELATIONS).items()
}
SIGNATURES |= {
    f"{name}_{mode}": SIGNATURES[name] + "b" for name in flatzinc_rules.REIFIABLE for mode in ("reif", "imp")
}


def is_accepted(puzzle, solution):
    try:
        puzzle.check(solution)
    except BrokenRule:
        return False
    return True


def accepted(puzzle):
    domains = (values_in(puzzle.statement.domains[each]) for each in puzzle.variables)
    return {values for values in product(*domains) if is_accepted(puzzle, values)}


def listed(puzzle, engine):
    choice = ModelChoice(engine, family_of(puzzle).models["original"], SolverOptions())
    return set(choice.opener(puzzle)(Monitor()).solutions(None))


@pytest.mark.parametrize("kind", KINDS)
def test_the_checker_of_a_proto_accepts_just_its_solutions(kind, seeds=4):
    for seed in range(seeds):
        case = RandomModel(cp_model.CpModel(), seed, [kind])
        case.decisions = [*case.booleans, *case.integers]
        outputs = [decision.stated.index for decision in case.decisions]
        puzzle = ImportedModel(language="cpsat", text=str(case.model.proto), outputs=outputs)
        assert accepted(puzzle) == case.solutions(), puzzle.text


def random_flatzinc(name, random):
    """`v` is a view of `x`, and no output."""
    length = random.randint(1, 3)
    integers, numbers = ["x", "y", "z", "v", "-1", "2"], ["-2", "-1", "0", "1", "2"]
    if name.endswith(("disjunctive", "diffn", "cumulative")):
        integers = ["z", "z", "w", "w", "0", "1", "2"]
    if name.endswith("regular"):
        numbers = ["1", "2"]
    pools = {"i": integers, "b": ["p", "q", "true", "false"], "n": numbers, "s": ["{-1,1,2}", "1..1", "{}"]}

    def argument(kind):
        if kind.islower():
            return random.choice(pools[kind])
        size = (
            {"puzzlelab_table": 3 * length, "puzzlelab_regular": 4}.get(name, length)
            if kind == "N"
            else length
        )
        return f"[{','.join(random.choices(pools[kind.lower()], k=size))}]"

    return f"""
        var -2..2: x :: output_var; var {{-2,0,1}}: y :: output_var; var 0..2: z :: output_var; var -3..4: v;
        var 1..2: w :: output_var; var bool: p :: output_var; var bool: q :: output_var;
        constraint int_lin_eq([1,{random.choice([1, -1, 2, -2])}],[v,x],{random.randint(0, 1)});
        constraint {name}({",".join(map(argument, SIGNATURES[name]))});
        solve satisfy;"""


@pytest.mark.parametrize("name", SIGNATURES)
def test_each_flatzinc_predicate_is_translated_as_it_is_checked(name, seeds=3):
    for seed in range(seeds):
        puzzle = ImportedModel(language="flatzinc", text=random_flatzinc(name, Random(f"{name}{seed}")))
        assert listed(puzzle, "sat" if seed % 3 else "cpsat") == accepted(puzzle), puzzle.text


def test_the_checker_finds_other_variables_that_no_guess_does():
    text = """var 0..9: x :: output_var; var 0..999: a; var 0..999: b;
        constraint int_lin_eq([7,11,-1],[a,b,x],20); solve maximize b;"""
    puzzle = ImportedModel(language="flatzinc", text=text)
    assert accepted(puzzle) == {(1,), (2,), (5,), (8,), (9,)}
    assert [puzzle.score((x,)) for x in (1, 2, 5)] == [0, 2, 1]


@pytest.mark.parametrize("engine", ["cpsat", "sat", "sweep", "propagate"])
@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("constraints { table {} }", {0, 1, 2, 3}),  # with no columns it holds
        ("assumptions: -2", {0, 2}),
        ("objective { vars: 0 coeffs: 1 domain: [2, 3] }", {2, 3}),
    ],
)
def test_what_a_proto_says_beside_its_usual_constraints(engine, text, values):
    text += """ variables { domain: [0, 3] } variables { domain: [0, 1] } variables { domain: [0, 1] }
        constraints { linear { vars: [0, 1, 2] coeffs: [1, -1, -2] domain: [0, 0] } }"""
    puzzle = ImportedModel(language="cpsat", text=text, outputs=[0])
    assert listed(puzzle, engine) == accepted(puzzle) == {(value,) for value in values}
