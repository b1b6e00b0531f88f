"""Each tool's model, as its user brings it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import cli
from ortools.sat.python import cp_model
from pysat.formula import CNF

import puzzlelab
from puzzlelab.errors import PuzzleError
from puzzlelab.imported import reads

needs_minizinc = pytest.mark.skipif(not shutil.which("minizinc"), reason="minizinc is optional")

PROJECTED = "c p show 1 3 0\np cnf 4 2\n1 2 0\n-2\n3 0\n"
SCRIPT = """
from ortools.sat.python import cp_model
open(__file__ + ".runs", "a").write("ran\\n")
model = cp_model.CpModel()
x = [[model.new_int_var(0, 1, f"x[{r}, {c}]") for c in range(2)] for r in range(2)]
spare = model.new_bool_var("spare")
model.add(sum(x[0]) + sum(x[1]) == 1)
"""
READING = (
    "solver = cp_model.CpSolver()\nsolver.solve(model)\nprint([solver.value(v) for r in x for v in r])\n"
)
CALLBACK = """
class Printer(cp_model.CpSolverSolutionCallback):
    def on_solution_callback(self):
        print(self.Value(x[0][0] + x[0][1]), self.BooleanValue(~spare))
cp_model.CpSolver().SearchForAllSolutions(model, Printer())
"""


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "text", "count", "best"),
    [
        ("a.cnf", PROJECTED, 3, None),
        ("a.txt", "\ufeffp cnf 3 1\r\n1 -2 0\r\n%\r\n0\r\n", 6, None),
        ("a.cnf", "p cnf 2 1\n0\n", 0, None),
        ("a.opb", "min: -2 x1 -1 x2 x3 ;\n+1 x1 +1 ~x2 <= 1;", 1, -3),
        ("a.opb", "* #variable= 4\n+1*x1 +1 * x2 >= 1 ; * a note", 12, None),
        ("a.opb", "* ind 1 0\n+1 x1 +1 x2 >= 1 ;", 2, None),
        ("a.opb", "+1 x1 -1 x1 >= 1 ;", 0, None),
        ("a.opb", "+1 x1 >= 0 ;\n>= 1 ;", 0, None),
        ("a.pbtxt", "variables { domain: [0, 4] } constraints { linear {} }", 0, None),
        ("a.pbtxt", "variables { domain: [0, 4] } objective { vars: 0 coeffs: 1 domain: [2, 3] }", 1, 2),
        ("a.fzn", "var 1..3: x :: output_var; constraint set_in(2, {}); solve satisfy;", 0, None),
        ("a.fzn", "var 3..1: x :: output_var; solve satisfy;", 0, None),
    ],
)
def test_files(saved, name, text, count, best):
    for engine in ("cpsat", "sat"):
        result = puzzlelab.count(saved(name, text), engine=engine)
        assert (result.count, result.best) == (count, best)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.cnf", "p cnf 2 1\n1 3 0\n", "a.cnf:2: the literal 3"),
        ("a.cnf", "p cnf 2 2\n1 2 0\n", "a.cnf:1: the header says 2 clauses"),
        ("a.cnf", "p cnf 2 1\n1 2", "a.cnf:2: .* cut short"),
        ("a.cnf", "c p show 2 0\nc ind 1 0\np cnf 2 0", "a.cnf:2: .* different variables"),
        ("a.opb", "+1 x0 >= 1 ;", "a.opb:1: .* no x0"),
        ("a.opb", "+1 x1 >= 1 ;\n+1.5 x2 >= 1 ;", "a.opb:2: "),
        ("a.pbtxt", "variables { domain: [0, 4] }\nconstrains {}", "a.pbtxt:2: .*constrains"),
        ("a.pb", b"\x12\x20\x01", "cut short"),
        ("a.fzn", "var 1..2: x;\nvar 0.0..1.5: y;\nsolve satisfy;", "a.fzn:2: y is a float variable"),
        ("a.fzn", "var set of 1..2: s;\nsolve satisfy;", "a.fzn:1: s is a set variable"),
        ("a.fzn", "var 1..2: x;\nconstraint odd(x);\nsolve satisfy;", "a.fzn:2: the constraint odd"),
        ("a.fzn", "var 1..2: x;\nconstraint int_le(x, y);\nsolve satisfy;", "a.fzn:2: 'y' is not declared"),
        ("a.fzn", "var 1..2: x;\n", "a.fzn:1: the file ends too soon"),
        ("a.py", "import ortools\n1 / 0\n", "a.py:2: ZeroDivisionError"),
    ],
)
def test_a_malformed_file_gets_its_line_and_the_cause(saved, name, text, message):
    with pytest.raises(PuzzleError, match=message):
        puzzlelab.count(saved(name, text))


def test_a_script_runs_once_and_is_shown_in_its_own_names(saved):
    script = saved("one.py", SCRIPT + "model.add(x[1][0] == 1)\n" + READING)
    ran = cli("solve", script, "--engine", "cpsat")
    assert "x=[[0,0],[1,0]]" in ran.out
    assert "over 4 variables: x[2x2]" in ran.out
    assert Path(f"{script}.runs").read_text() == "ran\n"


@pytest.mark.parametrize(
    ("ending", "decisions", "count"),
    [
        (READING, "x[0,*],spare", 6),
        (CALLBACK, None, 6),
        ("cp_model.CpSolver().solve(model)", None, 8),
        ("model.add_linear_constraint(spare - spare, 3, 2)\n" + READING, None, 0),
    ],
)
def test_the_variables_of_a_script(saved, ending, decisions, count):
    ending = ending if count else ending.rpartition("print")[0]
    assert puzzlelab.count(saved("s.py", SCRIPT + ending), decisions=decisions, engine="cpsat").count == count


def test_the_log_of_a_scripts_solver_is_dropped(saved):
    script = saved(
        "log.py", SCRIPT + READING.replace("\n", "\nsolver.parameters.log_search_progress = True\n", 1)
    )
    command = [sys.executable, "-m", "puzzlelab", "count", script, "--engine", "cpsat"]
    assert subprocess.run(command, capture_output=True, text=True).stdout.startswith("4 solutions")


def test_a_script_with_two_models_is_a_batch(saved):
    script = saved("two.py", SCRIPT + READING + "model.add(x[0][0] == 0)\n" + READING)
    lines = cli("count", script, "--json", "--engine", "cpsat").out.splitlines()
    assert all("over 4 variables" in line for line in lines)
    assert ['"count": 4' in lines[0], '"count": 3' in lines[1]] == [True, True]


@pytest.mark.parametrize(
    ("reading", "count"),
    [
        ("[next(c for c in range(4) if solver.value(row[c])) for row in x]", 24),
        ("[next(r for r in range(4) if solver.value(x[r][c])) for c in range(4)]", 24),
        ("[solver.value(each) for each in x[0]]", 4),
        ("solver.value(x[0][0])", 2),
        ("solver.value(x[0][0]), solver.value(x[1][1])", 4),
    ],
)
def test_a_script_that_stops_at_the_true_boolean_has_read_the_rest(saved, reading, count):
    text = f"""
from ortools.sat.python import cp_model
model = cp_model.CpModel()
x = [[model.new_bool_var("") for _ in range(4)] for _ in range(4)]
for at in range(4):
    model.add_exactly_one(x[at])
    model.add(sum(row[at] for row in x) == 1)
    model.add_hint(x[at][at], True)
solver = cp_model.CpSolver()
solver.parameters.fix_variables_to_their_hinted_value = True
solver.solve(model)
print({reading})"""
    result = puzzlelab.count(saved("scan.py", text), engine="sat")
    assert result.count == count and (count < 24 or "over 16 variables" in result.note)


HINTED = """
import sys
from ortools.sat.python import cp_model
model = cp_model.CpModel()
a, b, c = v = [model.new_bool_var(name) for name in "abc"]
for each in v:
    model.add_hint(each, False)
solver = cp_model.CpSolver()
solver.parameters.fix_variables_to_their_hinted_value = True
"""


@pytest.mark.parametrize(
    "reading",
    [
        "if solver.value(a): print(solver.value(b))",
        "print(solver.value(a) and solver.Value(b))",
        "get = solver.value\nprint([get(b) for _ in [0] if get(a)])",
        "at = solver.value(a)\nprint(solver.value(v[at]))",
        "print(any(not solver.value(each) for each in v))",
        "for each in v:\n  if not solver.value(each): break",
        "for each in v[1:]:\n  if not solver.value(a): continue\n  print(solver.value(each))",
        "def show(): print(solver.value(b))\nif solver.value(a): show()",
        "def show():\n  if not solver.value(a): return\n  print(solver.value(b))\nshow()",
        "on = []\nif solver.value(a): on.append(b)\nprint(list(map(solver.value, on)))",
        "print(solver.value(a), solver.response_proto.solution[b.index])",
        "if not solver.value(a): sys.exit()\nprint(solver.value(b))",
    ],
)
def test_reads_that_depend_on_the_solution_are_noticed(reading):
    assert reads.dependence([(HINTED + reading).encode()], ["value", "Value"]) != reads.STEADY


@pytest.mark.parametrize(
    "reading",
    [
        "for at in range(2):\n  if solver.value(v[at]): print(at)",
        "a = solver.value(a)\nif a: print(a)\nprint(solver.value(b))",
        "row = [solver.value(v[i]) for i in range(2)]\nfor i in row: print(i)",
        "def solve(): return solver.solve(model) and solver.value(a)\nif solve(): solve()",
        "if item.value > 2 and table.values(): print(solver.value(a))",
    ],
)
def test_reads_that_always_happen(reading):
    assert reads.dependence([(HINTED + reading).encode()], ["value", "values"]) == reads.STEADY


def test_a_script_whose_reads_vary_is_counted_only_where_that_makes_no_difference(saved):
    reading = "solver.solve(model)\nif solver.value(a): print(solver.value(b))"
    script = saved("vary.py", HINTED + reading)
    with pytest.raises(PuzzleError, match="--decisions"):
        puzzlelab.count(script)
    assert puzzlelab.count(script, decisions="a,b", engine="sat").count == 4
    assert "over 3 variables" in puzzlelab.solve(script, engine="sat").note
    fixed = "model.add_bool_xor([a, ~b])\nmodel.minimize(c)\n"
    assert puzzlelab.count(saved("fixed.py", HINTED + fixed + reading), engine="sat").count == 2


def test_cpmpy_counts_only_the_users_variables(saved):
    cpmpy = pytest.importorskip("cpmpy")
    assert puzzlelab.count(cpmpy.Model(cpmpy.Circuit(cpmpy.intvar(0, 3, shape=4))), engine="sat").count == 6
    text = "import cpmpy as cp\nx = cp.intvar(0, 3, shape=4)\ncp.Model(cp.Circuit(x)).solve()\n"
    assert puzzlelab.count(saved("c.py", text + "print(x[0].value())"), engine="cpsat").count == 6


def test_a_negated_variable_of_cpmpy_is_no_other_variable(saved):
    pytest.importorskip("cpmpy")
    text = "import cpmpy as cp\na, b = cp.boolvar(shape=2)\ncp.Model(~a | ~b).solve()\n"
    assert puzzlelab.count(saved("c.py", text), engine="cpsat").count == 3


def test_model_objects(tmp_path):
    assert puzzlelab.count(CNF(from_clauses=[[1, 2], [-1, 3]]), engine="sat").count == 4
    model = cp_model.CpModel()
    x, y = (model.new_int_var(0, 3, name) for name in "xy")
    model.add(x + y <= 4)
    model.maximize(2 * x + 2 * y + 1)
    model.export_to_file(str(tmp_path / "m.pb"))
    for puzzle in (model, tmp_path / "m.pb"):
        result = puzzlelab.solve(puzzle, all=True, engine="cpsat")
        assert (result.best, sorted(result.solutions)) == (9, ["x=1 y=3", "x=2 y=2", "x=3 y=1"])


def test_exports_open_again_and_answers_are_verified(saved, tmp_path):
    path = saved("a.cnf", PROJECTED)
    for name in ("b.cnf", "b.opb", "b.toml", "b.pbtxt", "b.pb.txt"):
        puzzlelab.export(path, output=tmp_path / name)
        assert puzzlelab.count(tmp_path / name, engine="sat").count == 3
    assert puzzlelab.verify(path, answers=saved("right", "v 1 -2 -3 4 0\n")).passed
    assert not puzzlelab.verify(path, answers=saved("wrong", "v -1 2 -3 4 0\n")).passed


@needs_minizinc
@pytest.mark.parametrize(
    ("constraint", "count"),
    [
        ("circuit(array1d(2..5, [v + 1 | v in x]))", 6),
        ("subcircuit(x)", 21),
        ("inverse(x, x)", 10),
        ("x[1] in [{1}, {1, 2}, {}, {2, 4}][x[2]]", 80),
        ("table([x[1], x[2]], [| 1, 2 | 3, 3 | 0, 1 |])", 32),
        ("regular(x, 2, 4, [| 2, 1, 1, 1 | 0, 1, 1, 1 |], 1, 1..2)", 216),
        ("disjunctive(x, [1, 1, 1, 2])", 6),
        ("cumulative(x, [1, 1, 1, 1], [1, 1, 1, 1], 2)", 204),
        ("diffn([x[1], x[2]], [x[3], x[4]], [2, 2], [2, 2])", 156),
    ],
)
def test_minizinc_globals(saved, constraint, count):
    model = saved(
        "m.mzn", f'include "globals.mzn"; int: n; array[1..n] of var 1..n: x; constraint {constraint};'
    )
    assert puzzlelab.count(model, data=[saved("n.dzn", "n = 4;")], engine="sat").count == count


@needs_minizinc
@pytest.mark.parametrize(
    ("text", "decisions", "count"),
    [
        ("var 1..4: x; var 1..4: y; var int: s = x + y; constraint x < y; output [show(s)];", None, 5),
        ("var 1..4: x; var 1..4: y; var bool: up = x < y;", "up", 2),
        ("array[1..2, 0..1] of var 0..1: g; array[1..2] of var int: r = [g[i, 0] + g[i, 1] | i in 1..2];"
         'function string: rows() = "r: \\(r)"; output [rows()];', None, 9),
        ("var 0..2: x; var 0..2: y; solve maximize abs(x - y); output [show(_objective)];", None, 1),
        ("var opt bool: b; array[1..2, 1..1] of var opt -1..1: x;", None, 48),
    ],
)  # fmt: skip
def test_minizinc_is_counted_over_the_variables_that_it_shows(saved, text, decisions, count):
    assert puzzlelab.count(saved("m.mzn", text), decisions=decisions, engine="sat").count == count


@needs_minizinc
def test_the_shortest_tour_is_bounded_by_its_arcs(saved):
    text = """include "circuit.mzn"; int: n; array[0..n] of var 0..n: next; constraint circuit(next);
    array[0..n, 0..n] of int: d = array2d(0..n, 0..n, [abs(i * i - j * j) | i, j in 0..n]);
    solve minimize sum(i in 0..n)(d[i, next[i]]);"""
    # On a line, a shortest tour goes out and back, and each inner point is on one of the two ways.
    for engine in ("cpsat", "sat", "propagate"):
        result = puzzlelab.count(saved("tour.mzn", text), keys={"n": 4}, engine=engine)
        assert (result.best, result.count) == (32, 8)
    assert puzzlelab.solve(saved("tour.mzn", text), keys={"n": 19}, engine="cpsat").best == 2 * 19**2


@needs_minizinc
def test_a_parameter_can_be_a_range_to_compare(saved):
    model = saved("m.mzn", "int: n; var 1..n: x;")
    assert cli("compare", model, "n=2..3", "--engine", "cpsat", "--engine", "sat").status == 0


@needs_minizinc
def test_minizinc_runs_us_as_a_solver(saved, tmp_path):
    model = saved("m.mzn", "array[0..1] of var bool: x; var 1..2: y; constraint x[0] < x[1];")
    program = tmp_path / "fzn-puzzlelab"
    program.write_text(f"#!{sys.executable}\nfrom puzzlelab.cli.flatzinc import main\nmain()\n")
    program.chmod(0o755)
    options = {
        "env": os.environ | {"HOME": str(tmp_path)},
        "capture_output": True,
        "text": True,
        "check": True,
    }
    subprocess.run([program, "--install"], **options)
    command = ["minizinc", "--solver", "puzzlelab", "-a", "--engine", "cpsat", model]
    printed = subprocess.run(command, **options).stdout
    assert (printed.count("true"), printed.count("----------"), printed.split()[-1]) == (2, 2, "=" * 10)


@needs_minizinc
def test_an_unbounded_objective_has_no_optimum(saved):
    with pytest.raises(PuzzleError, match="may have no optimum"):
        puzzlelab.solve(saved("up.mzn", "var int: x; constraint x mod 3 = 1; solve maximize x;"))
    assert puzzlelab.solve(saved("down.mzn", "var int: x; constraint x > 4; solve minimize x;")).best == 5


@needs_minizinc
def test_a_wrong_key_is_named_without_minizincs_own_place(saved):
    with pytest.raises(PuzzleError, match=r"in the key m=6$"):
        puzzlelab.count(saved("m.mzn", "int: n; var 1..n: x;"), keys={"n": "3", "m": "6"})


@needs_minizinc
@pytest.mark.parametrize("verb", ["count", "estimate", "explain", "export"])
def test_no_verb_takes_the_default_bound_for_an_optimum(saved, verb):
    model = saved("up.mzn", "var int: x; constraint x > 4; solve maximize x;")
    ran = cli(verb, model, *(["-o", f"{model}.pbtxt"] if verb == "export" else []))
    assert ran.status == 2 and "may have no optimum" in ran.err
