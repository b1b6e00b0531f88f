"""The searches of any `MovePuzzle`, on random graphs and as a user runs them."""

import json
from math import inf
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from puzzlelab import MovePuzzle
from puzzlelab.core.monitor import Monitor
from puzzlelab.moves import searches
from tests.helpers import cli

STAIRS = """\
from puzzlelab import MovePuzzle


class Stairs(MovePuzzle):
    top: int

    def initial(self):
        return 0

    def moves(self, step):
        yield "two", step + 2
        yield "one", step + 1

    def is_solved(self, step):
        return step == self.top
"""


class Maze(MovePuzzle):
    edges: tuple[tuple[int, int], ...]
    goals: tuple[int, ...]
    bounds: tuple[float, ...]

    def initial(self):
        return 0

    def moves(self, node):
        return [(name, b) for name, (a, b) in enumerate(self.edges) if a == node]

    def is_solved(self, node):
        return node in self.goals

    def lower_bound(self, node):
        return self.bounds[node]


def shortest_by_brute_force(edges, goals, start):
    walks = [((), start)]
    for _ in range(8):
        if solved := [names for names, node in walks if node in goals]:
            return sorted(solved)
        walks = [
            ((*names, name), b)
            for names, node in walks
            for name, (a, b) in enumerate(edges)
            if a == node and b not in (start, *(edges[each][1] for each in names))
        ]
    return []


nodes = st.integers(0, 7)


@pytest.mark.parametrize("remembered", [2, 1000])
@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(nodes, nodes), min_size=8, max_size=22), st.lists(nodes, max_size=2), st.randoms())
def test_every_search_finds_all_the_shortest_walks(remembered, edges, goals, random):
    """The bounds are random, so they are admissible but not consistent."""
    exact = [min(map(len, shortest_by_brute_force(edges, goals, node)), default=inf) for node in range(8)]
    bounds = [random.choice([0, 3, inf]) if most == inf else random.randint(0, most) for most in exact]
    puzzle, expected = Maze(edges=edges, goals=goals, bounds=bounds), shortest_by_brute_force(edges, goals, 0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(searches, "_MOST_REMEMBERED", remembered)
        for kind in (searches.BreadthFirst, searches.AStar, searches.Deepening, searches.IdaStar):
            search, quick = kind(puzzle, Monitor()), kind(puzzle, Monitor(limit=1))
            best = search.optimum()
            assert best == quick.optimum() == min(map(len, expected), default=None)
            assert sorted(search.solutions(best)) == expected
            assert best is None or search.count(best, None) == len(expected)
            assert best is None or next(quick.solutions(best)) in expected


@pytest.fixture
def run(tmp_path):
    def run(verb, *words, text=STAIRS):
        (tmp_path / "stairs.py").write_text(text)
        return cli(verb, "stairs.py", *words, cwd=tmp_path)

    return run


def test_three_methods_give_every_verb(run):
    counted = json.loads(run("count", "top=201", "--json").out)
    assert (int(counted["count"]), int(counted["best"]), counted.get("checked")) == (101, 101, None)
    assert "2. one  3" in run("solve", "top=3").out
    assert json.loads(run("hint", "top=5", "--json").out)["hints"] == ["two", "one"]
    assert json.loads(run("hint", "top=5", "--progress", "ONE", "--json").out)["hints"] == ["two"]
    assert json.loads(run("check", "top=9", "--json").out)["evidence"] == "searches"


@pytest.mark.parametrize(
    ("printed", "says"),
    [
        ("two, one", "passed"),
        ('["one","two"]', "passed"),
        ("one one one", "suboptimal"),
        ("two hop", "move 2"),
    ],
)
def test_verify_wants_a_legal_and_shortest_answer(run, tmp_path, printed, says):
    (tmp_path / "answer.txt").write_text(printed)
    assert says in run("verify", "top=3", "--answers", "answer.txt").out


@pytest.mark.parametrize("limit", [("--time-limit", "2"), ("--memory", "150MB")])
def test_an_endless_space_is_never_called_unsolvable(run, limit):
    done = run("solve", "top=-1", *limit, "--json")
    result = json.loads(done.out)
    assert done.status == 3 and result["count"] is None and result["status"] in ("timeout", "memory")


def test_explore_keeps_the_levels_that_it_finished(run, tmp_path):
    done = run("explore", "top=3", "--time-limit", "4", "--json", "-o", "levels.svg")
    found = json.loads(done.out)
    assert done.status == 3 and found["states"] is None
    assert found["levels"][:3] == [1, 2, 2] and found["solved"][:3] == [0, 0, 1]
    assert 3 < len(ElementTree.parse(tmp_path / "levels.svg").findall(".//{*}rect")) < 700


def test_a_bound_that_overestimates_is_reported(run):
    text = STAIRS + "\n    def lower_bound(self, step):\n        return abs(self.top - step)\n"
    checked = run("check", "top=6", text=text)
    assert checked.status == 1 and "lower_bound overestimates" in checked.out
    assert "overestimates" in run("solve", "top=6", "--strategy", "ida-star", text=text).err
    assert "minimum moves: 3" in run("solve", "top=6", text=text).out


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('"one", step + 1', "step + 1", "must yield (name, next_state)"),
        ('"one", step + 1', '"one", [step]', "must be hashable"),
        ('"one"', '"two"', "have the name 'two'"),
        ("is_solved", "solved", "needs the method is_solved"),
        ("moves(self, step)", "moves(self)", "moves(self, state)"),
        ("top: int", "top: int\n    moves: int", "cannot be the name of a key"),
    ],
)
def test_a_slip_in_the_rules_is_named(run, old, new, says):
    done = run("count", "top=3", text=STAIRS.replace(old, new))
    assert done.status == 2 and says in done.err


@pytest.mark.parametrize(
    ("short", "long", "text"), [("step up", "leap up", "Leap up, step up"), ((0, 1), (0, 2), "(0, 2) (0, 1)")]
)
def test_a_name_may_take_several_words(short, long, text):
    class Climb(MovePuzzle):
        def initial(self):
            return 0

        def moves(self, step):
            return [(short, step + 1), (long, step + 2)]

        def is_solved(self, step):
            return step == 3

    assert Climb().parse_solution(text) == (long, short)


def test_a_rule_in_check_alone_is_never_left_out_of_a_count(run):
    text = (
        STAIRS
        + '\n    def check(self, moves):\n        super().check(moves)\n        assert moves[0] == "two"\n'
    )
    done = run("count", "top=5", text=text)
    assert done.status == 2 and "put the rule in `moves`" in done.err
