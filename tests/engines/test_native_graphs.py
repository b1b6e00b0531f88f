"""The engines that take graph constraints as they are, against brute force and the full encodings."""

import json
from collections import Counter
from itertools import combinations, compress, product
from random import Random

import pytest

import puzzlelab
from puzzlelab.core.discovery import family_of
from puzzlelab.core.model import SolverOptions
from puzzlelab.core.monitor import Monitor
from puzzlelab.engines.choice import ModelChoice
from tests.helpers import cli

ENGINES = ["sweep", "propagate"]

# A literal is a variable's number from 1, negated for "not", or else true or false.
FAMILY = """
import json
from puzzlelab import Puzzle
from puzzlelab.modelling import Decisions, connected, single_loop, single_path

class Stated(Puzzle):
    rules: str

    def check(self, values):
        pass

def state(puzzle, model, new, negated, clause, at_most):
    rules = json.loads(puzzle.rules)
    x = [new() for _ in range(rules["variables"])]

    def booleans(literals):
        return [v if isinstance(v, bool) else x[v - 1] if v > 0 else negated(x[-v - 1]) for v in literals]

    for kind, on, edges, used in rules["graphs"]:
        edges = list(map(tuple, edges))
        edges = edges if used is None else dict(zip(edges, booleans(used)))
        if kind == "connected":
            connected(model, dict(enumerate(booleans(on))), edges)
        else:
            single_loop(model, edges) if kind == "loop" else single_path(model, edges, 0, 1)
    for literals, least, most in rules["counts"]:
        at_most(booleans(literals), most)
        if least:
            clause(booleans(literals))
    return Decisions(x[: rules["decisions"]], tuple)

def cpsat_native(puzzle, model):
    def at_most(literals, most):
        model.add(sum(literals) <= most)

    return state(puzzle, model, lambda: model.new_bool_var(""), lambda v: ~v, model.add_bool_or, at_most)

def cnf_clauses(puzzle, formula):
    return state(puzzle, formula, formula.var, lambda v: -v, formula.add, formula.at_most)
"""


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """An engine in this process, since a worker would cost more than these models do."""
    path = tmp_path_factory.mktemp("graphs") / "stated.py"
    path.write_text(FAMILY)
    (blank,) = puzzlelab.load(path, rules="[]")

    def method(rules, engine, model="clauses", graphs=None):
        puzzle = type(blank)(rules=json.dumps(rules))
        choice = ModelChoice(engine, family_of(puzzle).models[model], SolverOptions(graphs=graphs))
        return choice.opener(puzzle)(Monitor())

    return method


def counted(method):
    method.count(None, None)
    return method.monitor.found


def random_rules(random):
    variables = random.randint(1, 10)
    plainness = random.choice([0.3, 0.8, 1])

    def literals(number):
        """Different variables as far as they go, but some are shared, negated or constant."""
        plain = random.sample(range(1, variables + 1), variables) * number
        odd = [True, True, False, *(v * random.choice([1, -1]) for v in plain[:variables])]
        return [v if random.random() < plainness else random.choice(odd) for v in plain[:number]]

    graphs = []
    for _ in range(random.choice([1, 1, 1, 2, 3])):
        kind = random.choice(["loop", "path", "connected", "connected"])
        nodes = random.randint(0, 9) if kind == "connected" else random.randint(2, 6)
        pairs = list(combinations(range(nodes), 2))
        if kind == "connected":  # which may have an edge both ways, or from a node to itself
            pairs = list(product(range(nodes), repeat=2))
        edges = random.sample(pairs, min(len(pairs), random.choice([random.randint(0, 14), 10])))
        has_literals = kind != "connected" or random.random() < 0.5
        graphs.append([kind, literals(nodes), edges, literals(len(edges)) if has_literals else None])
    counts = []
    for _ in range(random.choice([0, 0, 1, 2, 3])):
        chosen = random.sample(range(1, variables + 1), random.randint(1, min(variables, 5)))
        counts.append(
            [[v * random.choice([1, 1, -1]) for v in chosen], *random.choice([(0, 1), (1, 1), (1, 3)])]
        )
    decisions = random.choice([variables, variables, random.randint(1, variables)])
    return {"variables": variables, "decisions": decisions, "graphs": graphs, "counts": counts}


def is_one_group(nodes, edges):
    reached = set(list(nodes)[:1])
    for _ in nodes:
        reached |= {end for edge in edges if reached & set(edge) and set(edge) <= nodes for end in edge}
    return reached == nodes


def obeys(rules, values):
    def truths(literals):
        return [v if isinstance(v, bool) else values[abs(v) - 1] == (v > 0) for v in literals]

    def holds(kind, on, edges, used):
        edges = edges if used is None else list(compress(edges, truths(used)))
        if kind == "connected":
            return is_one_group(set(compress(range(len(on)), truths(on))), edges)
        degrees = Counter([end for edge in edges for end in edge] + [0, 1] * (kind == "path"))
        return set(degrees.values()) == {2} and is_one_group(set(degrees), edges)

    return all(least <= sum(truths(literals)) <= most for literals, least, most in rules["counts"]) and all(
        holds(*graph) for graph in rules["graphs"]
    )


def assert_as_brute_force(opened, engine, seed):
    random = Random(seed)
    rules = random_rules(random)
    everything = product((0, 1), repeat=rules["variables"])
    expected = sorted({values[: rules["decisions"]] for values in everything if obeys(rules, values)})
    model = random.choice(["native", "clauses"])
    assert counted(opened(rules, engine, model)) == len(expected), rules
    assert sorted(opened(rules, engine, model).solutions(None)) == expected, rules
    return len(expected)


@pytest.mark.parametrize("engine", ENGINES)
def test_random_models_against_brute_force(opened, engine):
    counts = [assert_as_brute_force(opened, engine, seed) for seed in range(120)]
    assert 40 < sum(map(bool, counts)) < 120


def on_a_grid(kind, rows, columns):
    edges = [(at, at + 1) for at in range(rows * columns) if (at + 1) % columns]
    edges += [(at, at + columns) for at in range((rows - 1) * columns)]
    size = rows * columns if kind == "connected" else len(edges)
    literals = list(range(1, size + 1))
    graph = [kind, literals, edges, None if kind == "connected" else literals]
    return {"variables": size, "decisions": size, "graphs": [graph], "counts": []}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("kind", ["loop", "path", "connected"])
def test_boards_with_clues_against_a_full_encoding(opened, engine, kind):
    random, rules = Random(kind), on_a_grid(kind, 4, 4)
    rules["counts"] = [
        [random.sample(range(1, rules["variables"] + 1), 4), 1, 1 + clue % 2] for clue in range(4)
    ]
    expected = counted(opened(rules, "sat", graphs="ranks"))
    assert counted(opened(rules, engine)) == expected > 0


@pytest.mark.parametrize(("engine", "kind", "side", "count"), [
    ("sweep", "loop", 8, 603841648931),  # OEIS A140517
    ("sweep", "connected", 6, 1732082741 + 1),  # A059525, and the empty set
    ("propagate", "loop", 5, 9349),
    ("propagate", "connected", 4, 11506 + 1),
])  # fmt: skip
def test_published_counts(opened, engine, kind, side, count):
    assert counted(opened(on_a_grid(kind, side, side), engine)) == count


@pytest.mark.parametrize("engine", ENGINES)
def test_a_frontier_of_several_words(opened, engine):
    """Each variable is 20 nodes or edges, so all of them are on the frontier together."""
    rungs = [(at, at + 20) for at in range(40)]
    ladder = [
        "connected",
        [1] * 20 + [2] * 20 + [3] * 20,
        [*rungs, *((at, at + 1) for at in range(40, 59))],
        None,
    ]
    rules = {"variables": 3, "decisions": 3, "graphs": [ladder], "counts": []}
    ring = ["loop", [], [(at, (at + 1) % 60) for at in range(60)] + [(0, 30)], [1, 2, 3] * 20 + [-3]]
    for graphs in [ladder], [ring], [ladder, ring]:
        rules["graphs"] = graphs
        expected = [values for values in product((0, 1), repeat=3) if obeys(rules, values)]
        assert sorted(opened(rules, engine).solutions(None)) == expected != []


def test_a_sweep_too_large_to_list_still_shows_the_checker_a_sample(tmp_path):
    (path := tmp_path / "loose.py").write_text("""
from puzzlelab import Puzzle
from puzzlelab.engines import sweep
from puzzlelab.modelling import Decisions, Grid, single_loop

sweep._FEW_NODES, sweep._SAMPLE_WIDTHS = 0, (30, 300)


class Loops(Puzzle):
    longest: int

    def check(self, used):
        assert sum(used) <= self.longest, "it is too long"


def cpsat(puzzle, model):
    used = {edge: model.new_bool_var("") for edge in Grid(6, 6).edges}
    single_loop(model, used)
    return Decisions(list(used.values()), tuple)
""")
    ran = cli("count", path, "longest=36", "--engine", "sweep", "--json")
    assert (ran.json["count"], ran.json["checked"]) == (1_222_363, "sample")
    assert "too long" in cli("count", path, "longest=4", "--engine", "sweep").err
