"""A user copies a built-in model, changes it, and asks whether it is still right and how fast it is."""

import re
from pathlib import Path

import pytest
from helpers import cli

from puzzlelab import Pack, Permutations, PuzzleError, check, count, load
from puzzlelab.families import family_named

FOUR = ("permutations", "size=4")
ONE_PLACE_EACH = "formula.exactly_one(row[i] for row in holds)"
DOCS = Path(__file__).parents[2] / "docs" / "models.md"


@pytest.fixture
def edited(tmp_path):
    """Copy a built-in model out, with one piece of its text replaced."""

    def edit(new, old=ONE_PLACE_EACH, model="one-hot"):
        source = family_named("permutations").models[model].source
        assert old in source
        (tmp_path / "mine.py").write_text(source.replace(old, new))
        return tmp_path / "mine.py"

    return edit


def line_of(path, text):
    return next(number for number, line in enumerate(path.read_text().splitlines(), 1) if text in line)


def test_a_changed_copy_is_checked_and_compared_with_one_command_each(edited):
    mine = edited("formula.at_most_one(row[i] for row in holds)")
    checked = cli("check", *FOUR, "--model", "mine.py", "--json", cwd=mine.parent)
    assert (checked.status, checked.json["agree"], checked.json["count"]) == (0, True, 24)

    compared = cli("compare", *FOUR, "--model", "mine.py", "--json", cwd=mine.parent)
    changed, original, search = compared.lines
    assert (changed["model"], original["model"], search["engine"]) == ("mine.py", "one-hot", "backtrack")
    assert changed["constraints"] == original["constraints"] - 4
    assert (compared.status, {(row["count"], row["agree"]) for row in compared.lines}) == (0, {(24, True)})


@pytest.mark.parametrize("verb", ["check", "compare"])
def test_a_constraint_left_out_shows_a_solution_that_is_wrongly_allowed(edited, verb):
    ran = cli(verb, *FOUR, "--model", edited("pass"), "--strategy", "plain")
    assert ran.status == 1
    shown = re.search(r"mine\.py wrongly allows ([\d,]+): the number \d is missing", ran.out)
    assert len(set(shown[1].split(","))) < 4


def test_a_constraint_too_many_shows_a_lost_solution(edited):
    rule = "model.add_all_different(places)"
    mine = edited(f"{rule}; model.add(places[0] != 3)", rule, "all-different")
    checked = cli("check", *FOUR, "--model", mine, "--strategy", "plain")
    assert checked.status == 1
    assert "mine.py lacks 3,1,2,4" in checked.out

    compared = cli("compare", *FOUR, "--model", mine, "--strategy", "plain")
    assert compared.status == 1
    assert "mine.py counts 18, but backtrack plain finds 24" in compared.out


@pytest.mark.parametrize(
    "words", [["count"], ["check"], ["compare", "--engine=sat"], ["export", "-o", "f.cnf"]]
)
def test_a_failing_file_gets_its_name_and_line(edited, words):
    mine = edited("formula.exactly_won([])")
    ran = cli(words[0], *FOUR, "--model", "mine.py", *words[1:], cwd=mine.parent)
    assert ran.status == 2
    assert f"mine.py:{line_of(mine, 'exactly_won')}: AttributeError" in ran.err


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("size = puzzle.size", "size = = 3", "SyntaxError"),
        ("from collections.abc import Sequence", "import no_such_module", "ModuleNotFoundError"),
        ("index % size", "index % 0", "ZeroDivisionError"),
    ],
)
def test_so_does_one_that_fails_in_loading_or_decoding(edited, old, new, error):
    mine = edited(new, old)
    with pytest.raises(PuzzleError, match=f"mine.py:{line_of(mine, new)}: {error}"):
        count(load("permutations", size=3)[0], model=mine)


def test_the_models_in_the_manual_are_right(tmp_path):
    examples = re.findall(r'```python title=.*?\n(""".*?)```', DOCS.read_text(encoding="utf-8"), re.DOTALL)
    assert len(examples) == 2
    (puzzle,) = load("permutations", size=4)
    for index, source in enumerate(examples):
        (path := tmp_path / f"example{index}.py").write_text(source)
        assert check(puzzle, model=path, strategy="plain").agree
        assert count(puzzle, model=path).count == 24


def test_check_tries_the_cases_that_only_a_count_uses(edited):
    cases = "from puzzlelab.modelling import Case; cases = lambda: [Case([holds[0][0]], weight=3)]"
    mine = edited(f"{cases}\n    return Decisions(cases=cases, *[", "return Decisions(")
    mine.write_text(mine.read_text().rstrip().removesuffix(")") + "])\n")
    report = check(Permutations(4), model=mine, strategy="plain")
    assert report.agree is False
    assert "mine.py (by its cases) counts 18, but backtrack plain finds 24" in report.differences[0]


def test_weights_that_are_no_mirror_images_do_not_spoil_the_classes(tmp_path):
    (mine := tmp_path / "mine.py").write_text("""
from puzzlelab.modelling import Case, Decisions

def cpsat(puzzle, model):
    ways = [((0, 1), (2, 3)), ((0, 2), (1, 3)), ((0,), (1,), (2,), (3,))]
    ways += [(pair, *((c,) for c in range(4) if c not in pair)) for way in ways[:2] for pair in way]
    chosen = [model.new_bool_var("") for _ in ways]
    model.add_exactly_one(chosen)
    return Decisions(chosen, lambda v: ways[v.index(1)], cases=lambda: [Case([chosen[2]], weight=7)])
""")
    result = count(Pack(board="2x2", pieces="I2:any,I1:any"), model=mine, up_to_symmetry=True)
    assert (result.count, result.distinct) == (7, 3)


DOMINOES = """
from puzzlelab.modelling import Decisions

def cpsat(puzzle, model):
    starts = [model.new_int_var(0, 2, "") for _ in range(2)]
    model.add_allowed_assignments(starts, {allowed})
    {objective}
    return Decisions(starts, lambda values: [[start + 1, start] for start in values])
"""


def test_pieces_may_be_decoded_in_any_order_but_not_counted_in_two(tmp_path):
    mine, strip = tmp_path / "mine.py", Pack(board="1x4", pieces="I2:2")
    mine.write_text(DOMINOES.format(allowed=[(2, 0)], objective=""))
    assert check(strip, model=mine, strategy="plain").agree
    mine.write_text(DOMINOES.format(allowed=[(2, 0), (0, 2)], objective=""))
    with pytest.raises(PuzzleError, match="comes twice"):
        count(strip, model=mine)


@pytest.mark.parametrize(
    ("objective", "message"),
    [
        ("model.maximize(2 * sum(starts))", "it is 4 on .*, which scores 2"),
        ("model.minimize(sum(starts))", "call model.maximize"),
        ("model.maximize(0.5 * sum(starts))", "in integers"),
    ],
)
def test_an_objective_that_is_not_the_score_never_gives_a_count(tmp_path, objective, message):
    (mine := tmp_path / "mine.py").write_text(DOMINOES.format(allowed=[(0, 2)], objective=objective))
    with pytest.raises(PuzzleError, match=message):
        count(Pack(board="1x4", pieces="I2:any", most=True), model=mine)


def test_an_objective_without_a_goal_is_not_dropped(tmp_path):
    (family := tmp_path / "most.py").write_text(
        "from puzzlelab import Puzzle\n"
        "from puzzlelab.modelling import Decisions\n"
        "class Most(Puzzle):\n"
        "    def check(self, solution): ...\n"
        "def cpsat(puzzle, model):\n"
        "    model.maximize(x := model.new_int_var(0, 3, 'x'))\n"
        "    return Decisions([x], tuple)\n"
    )
    with pytest.raises(PuzzleError, match="the puzzle has no goal"):
        count(family, engine="cpsat")
