"""A family defined in a cell, in a real Jupyter kernel."""

import pytest
from helpers import LANGFORD
from jupyter_client.manager import start_new_kernel

BITS = """
class Bits(Puzzle):
    n: int
    def check(self, bits):
        assert len(bits) == self.n
def search(puzzle):
    return __import__("itertools").product((0, 1), repeat=puzzle.n)
"""


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    """Runs a cell, and returns its value in each of the forms that the notebook is sent."""
    manager, client = start_new_kernel(cwd=tmp_path_factory.mktemp("notebook"), startup_timeout=120)

    def run(code):
        messages = []
        reply = client.execute_interactive(code, timeout=200, output_hook=messages.append)["content"]
        assert reply["status"] == "ok", reply.get("evalue")
        assert not [m for m in messages if m["msg_type"] == "error"]
        return next((m["content"]["data"] for m in messages if m["msg_type"] == "execute_result"), None)

    run("import puzzlelab")
    run(LANGFORD)
    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_results_and_reports_are_shown(cell):
    counted = cell("puzzlelab.count(Langford(n=7))")
    assert "count=52" in counted["text/plain"] and "52 solutions" in counted["text/html"]
    assert "<svg" in cell("puzzlelab.solve(Langford(n=7), jobs=1)")["text/html"]
    assert "langford" in cell("Langford(n=7)")["image/svg+xml"]
    assert "<svg" in cell("puzzlelab.load('sudoku-inkala')[0]")["image/svg+xml"]
    assert "<td>52</td>" in cell("puzzlelab.check(Langford(n=7))")["text/html"]
    assert "passed" in cell("puzzlelab.verify(Langford(n=3), lambda _: (2, 0, 1))")["text/html"].lower()


def test_a_cell_travels_to_workers(cell):
    assert cell("puzzlelab.count(Langford(n=7), engine='cpsat', jobs=2).count")["text/plain"] == "52"
    shown = cell("puzzlelab.compare(Langford(n=7), engine=['cpsat', 'backtrack'])")["text/html"]
    assert "agree" in shown and shown.count("<td>52</td>") == 2


def test_a_function_is_seen_as_it_is_now(cell):
    cell("kept, search = search, lambda puzzle: []")
    assert cell("puzzlelab.count(Langford(n=7), engine='backtrack').count")["text/plain"] == "0"
    cell("search = kept")


def test_a_crash_leaves_the_notebook_alive(cell):
    cell("def search_bad(puzzle): __import__('os').abort()")
    cell("try: puzzlelab.count(Langford(n=3), strategy='bad')\nexcept puzzlelab.Crash as e: said = str(e)")
    assert "signal 6" in cell("del search_bad; said")["text/plain"]


def test_two_families_must_say_whose_functions_are_whose(cell):
    cell(BITS)
    cell("try: puzzlelab.count(Bits(n=5))\nexcept puzzlelab.PuzzleError as error: said = str(error)")
    assert "search may belong to Bits or Langford" in cell("said")["text/plain"]
    cell("del cpsat\n" + BITS.replace("search(puzzle)", "search(puzzle: Bits)"))
    assert cell("puzzlelab.count(Bits(n=5)).count")["text/plain"] == "32"
