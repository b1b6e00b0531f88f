"""The graph constraints, on every engine and in every encoding."""

from itertools import combinations, compress, product
from random import Random

import pytest
from ortools.sat.python import cp_model
from pysat.formula import CNF
from pysat.solvers import Solver

import puzzlelab
from puzzlelab.errors import PuzzleError, Unsupported
from puzzlelab.modelling import Formula, Grid, connected, region, single_loop, single_path

FAMILY = """
from puzzlelab import Puzzle
from puzzlelab.modelling import Decisions, Grid, connected, single_loop

class Shapes(Puzzle):
    n: int
    loop: bool

    def check(self, values):
        pass

def state(puzzle, model, new):
    grid = Grid(puzzle.n, puzzle.n)
    chosen = {each: new(str(each)) for each in (grid.edges if puzzle.loop else grid.cells)}
    single_loop(model, chosen) if puzzle.loop else connected(model, chosen, grid.edges)
    return Decisions(list(chosen.values()), tuple)

def cpsat_native(puzzle, model):
    return state(puzzle, model, model.new_bool_var)

def cnf_clauses(puzzle, formula):
    return state(puzzle, formula, formula.var)
"""


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    path = tmp_path_factory.mktemp("graphs") / "shapes.py"
    path.write_text(FAMILY)
    return path


@pytest.mark.parametrize("model", ["native", "clauses"])
@pytest.mark.parametrize(
    ("engine", "graphs"), [("sat", None), ("sat", "ranks"), ("sat", "layers"), ("cpsat", None)]
)
def test_published_counts(shapes, model, engine, graphs):
    """OEIS A140517 counts the loops, and A059525 the groups, without the empty one."""
    for keys, count in (({"n": 4, "loop": True}, 213), ({"n": 3, "loop": False}, 219)):
        assert (
            puzzlelab.count(shapes, keys=keys, model=model, engine=engine, graphs=graphs, jobs=1).count
            == count
        )


def test_a_full_encoding_takes_over_from_the_cuts(shapes, monkeypatch):
    monkeypatch.setattr("puzzlelab.engines.sat.PATIENCE", 1)
    result = puzzlelab.count(shapes, keys={"n": 3, "loop": False}, model="clauses", engine="sat", jobs=1)
    assert (result.count, result.stats["cut_rounds"]) == (219, 1)


def test_compare_sets_the_encodings_side_by_side(shapes):
    report = puzzlelab.compare(shapes, keys={"n": 3, "loop": True}, model="native", graphs="all")
    rows = report.to_json()
    assert {row["graphs"] for row in rows} == {"cuts", "circuit", "ranks", "layers"}
    assert {row["count"] for row in rows} == {13}


def test_an_export_has_the_whole_constraint(shapes, tmp_path):
    keys, path = {"n": 3, "loop": False}, tmp_path / "groups.cnf"
    puzzlelab.export(shapes, keys=keys, output=path)
    shown = next(line for line in path.read_text().splitlines() if line.startswith("c p show"))
    assert len(allowed(CNF(from_file=path).clauses, list(map(int, shown.split()[3:-1])))) == 219
    with pytest.raises(Unsupported, match="full encoding"):
        puzzlelab.export(shapes, keys=keys, output=path, graphs="cuts")


def allowed(clauses, variables):
    with Solver(name="cadical195") as solver:
        for clause in clauses:
            solver.add_clause(clause)
        return {
            values
            for values in product((0, 1), repeat=len(variables))
            if solver.solve([v if value else -v for v, value in zip(variables, values, strict=True)])
        }


def is_one_group(nodes, edges):
    reached = set(list(nodes)[:1])
    for _ in nodes:
        reached |= {end for edge in edges if reached & set(edge) and set(edge) <= set(nodes) for end in edge}
    return reached == set(nodes)


@pytest.mark.parametrize("seed", range(8))
def test_regions_and_paths_on_random_graphs(seed):
    random = Random(seed)
    edges, size = random.sample(list(combinations(range(7), 2)), 9), random.randint(0, 6)
    formula = Formula()
    on = {node: formula.var() for node in range(7)}
    region(formula, on, edges, size, root=0)
    assert allowed(formula.clauses, list(on.values())) == {
        values
        for values in product((0, 1), repeat=7)
        if values[0] and sum(values) == size and is_one_group(list(compress(on, values)), edges)
    }

    def is_path(chosen):
        ends = [end for edge in chosen for end in edge] + [0, 1]
        return all(ends.count(end) == 2 for end in ends) and is_one_group(set(ends), chosen)

    formula = Formula()
    used = {edge: formula.var() for edge in edges}
    single_path(formula, used, 0, 1)
    paths = {values for values in product((0, 1), repeat=9) if is_path(list(compress(edges, values)))}
    assert allowed(formula.clauses, list(used.values())) == paths


def test_a_model_that_goes_straight_to_a_solver_keeps_the_constraint():
    model, grid = cp_model.CpModel(), Grid(5, 5)
    on = {cell: model.new_bool_var("") for cell in grid.cells} | {(0, 0): True, (4, 4): True}
    connected(model, on | dict.fromkeys(grid.rows[3], False), grid.edges)
    assert cp_model.CpSolver().solve(model) == cp_model.INFEASIBLE


def test_slips_are_named():
    model = cp_model.CpModel()
    x = model.new_bool_var("x")
    with pytest.raises(PuzzleError, match="no direction"):
        single_loop(model, {(1, 2): x, (2, 1): ~x})
    with pytest.raises(PuzzleError, match="not a Boolean"):
        single_loop(model, {(1, 2): model.new_int_var(0, 5, "y")})
    with pytest.raises(PuzzleError, match="ends at 3"):
        connected(model, {1: x, 2: ~x}, [(1, 3)])
