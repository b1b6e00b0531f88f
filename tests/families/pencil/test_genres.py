"""What every genre promises: methods that agree, texts and links that read back, and clues that can go."""

from itertools import islice
from random import Random
from xml.etree import ElementTree

import pytest

import puzzlelab
from puzzlelab import BrokenRule
from puzzlelab.core.model import SolverOptions
from puzzlelab.core.monitor import Monitor
from puzzlelab.engines.choice import ModelChoice, SearchChoice
from puzzlelab.errors import Unsupported
from puzzlelab.families import family_named
from puzzlelab.io.links import GENRES
from puzzlelab.modelling import Formula
from puzzlelab.pencil.text import edges_text
from puzzlelab.verbs import clues

each_genre = pytest.mark.parametrize("family", GENRES, indirect=True)


@pytest.fixture
def family(request):
    return family_named(request.param)


def cases(family, number, seed=1):
    return islice(family.cases(Random(seed), {}, few_solutions=True), number)


def solutions(family, puzzle, engine="sat:glucose", most=None):
    choice = (
        SearchChoice(family.strategies["plain"])
        if engine == "backtrack"
        else ModelChoice(engine, family.models["cnf"], SolverOptions())
    )
    return list(islice(choice.opener(puzzle)(Monitor()).listed(None), most))


@each_genre
def test_the_model_and_the_search_find_the_same_solutions(family):
    found = 0
    for puzzle in cases(family, 12):
        if len(by_model := solutions(family, puzzle, most=200)) < 200:
            assert sorted(by_model) == sorted(solutions(family, puzzle, "backtrack")), puzzle.to_line()
            found += len(by_model)
    assert found


@pytest.mark.parametrize("family", ["heyawake", "lits", "country-road", "norinori"], indirect=True)
def test_they_agree_on_borders_inside_a_region_too(family):
    random = Random(7)
    for puzzle in cases(family, 8):
        corners = [square for square in puzzle.board.squares if set(square) <= set(puzzle.room_of[square[0]])]
        puzzle = puzzle.with_keys(borders=edges_text(random.sample([s[:2] for s in corners], bool(corners))))
        assert family.puzzle(puzzle.to_link()).borders == puzzle.borders
        if len(by_model := solutions(family, puzzle, most=200)) < 200:
            assert sorted(by_model) == sorted(solutions(family, puzzle, "backtrack")), puzzle.to_line()


@pytest.mark.parametrize(
    ("name", "regions", "borders", "without", "count"),
    [
        ("lits", "aaa/aaa", "r1c1-r1c2", 8, 4),  # a tetromino crosses no border
        ("heyawake", "aab/aab", "r1c1-r1c2", 11, 6),  # the top row has two
        ("country-road", "aab/aab", "r1c1-r1c2", 2, 1),
        ("country-road", "aaa/aaa", "r1c1-r1c2", 3, 3),
        ("norinori", "aa/aa", "r1c1-r1c2", 4, 4),
    ],
)
def test_a_border_inside_a_region_counts_as_at_puzz_link(name, regions, borders, without, count):
    family = family_named(name)
    assert len(solutions(family, family.puzzle(regions=regions))) == without
    url = family.puzzle(regions=regions, borders=borders).to_link()
    assert len(solutions(family, family.puzzle(url))) == count


@each_genre
def test_keys_links_and_solutions_read_back(family):
    for puzzle in cases(family, 10):
        assert family.puzzle(**puzzle.to_keys()) == puzzle
        try:
            assert family.inline(link := family.to_link(puzzle), {}).puzzle.to_link() == link
        except Unsupported:
            assert family.name == "kenken"  # a game ID has a clue in every cage
        for solution in solutions(family, puzzle, most=1):
            assert puzzle.parse_solution(puzzle.format_solution(solution)) == solution
    puzzle, _ = family.puzzle.draft(Random(2), {"size": 6})
    assert family.puzzle(puzzle.to_link()) == puzzle


@each_genre
def test_a_solution_outlives_its_clues_and_not_a_slip(family):
    random = Random(3)
    puzzle, state = family.puzzle.draft(random, {"size": 5})
    solution, names = tuple(state.values()), list(puzzle.clue_list())
    kept = random.sample(names, len(names) // 2)
    assert set(puzzle.with_clues(kept).clue_list()) == set(kept)
    puzzle.with_clues(kept).check(solution)
    at = next(at for at, value in enumerate(solution) if value)
    with pytest.raises(BrokenRule, match=r"r\dc\d|row|column"):
        puzzle.check((*solution[:at], 0, *solution[at + 1 :]))


@each_genre
def test_progress_names_the_variables_of_the_model(family):
    puzzle, state = family.puzzle.draft(Random(4), {"size": 5})
    formula = Formula()
    names = {formula.pool.obj(v) for v in family.models["cnf"].function(puzzle, formula).variables}
    text = puzzle.format_solution(tuple(state.values()))
    assert names - puzzle.parse_progress(text).keys() == set()
    assert puzzle.given_values().items() <= puzzle.parse_progress(text).items()
    assert not puzzle.parse_progress(puzzle.format_solution((None,) * len(state)))


@each_genre
def test_drawings_show_the_answer(family):
    puzzle, state = family.puzzle.draft(Random(5), {"size": 5})
    puzzle, solution = puzzle.with_clues(list(puzzle.clue_list())[::2]), tuple(state.values())
    assert family.draw(puzzle, solution).plain != family.draw_unsolved(puzzle).plain
    solved, unsolved = family.picture(puzzle, solution), family.picture_unsolved(puzzle)
    assert len(ElementTree.fromstring(solved.to_svg())) > len(ElementTree.fromstring(unsolved.to_svg()))


@pytest.mark.parametrize(
    ("name", "keys", "count"),
    [
        ("slitherlink", {"grid": ".../.../..."}, 213),  # OEIS A140517
        ("simple-loop", {"grid": "/".join(["......"] * 6)}, 1072),  # A003763
        ("futoshiki", {"grid": "..../..../..../...."}, 576),  # Latin squares
        ("star-battle", {"regions": "aaaaaa/bbbbbb/cccccc/dddddd/eeeeee/ffffff", "stars": 1}, 90),  # A002464
    ],
)
def test_published_counts(name, keys, count):
    family = family_named(name)
    assert len(solutions(family, family.puzzle(**keys))) == count


@pytest.mark.parametrize("family", ["masyu", "nurikabe", "hashi", "fillomino"], indirect=True)
def test_cpsat_takes_the_models_too(family):
    puzzle, _ = family.puzzle.draft(Random(6), {"size": 4})
    assert sorted(solutions(family, puzzle, "cpsat")) == sorted(solutions(family, puzzle))


def test_a_count_begins_with_sat_and_a_sweep_takes_over_where_solutions_abound():
    puzzle, _ = family_named("kurodoko").puzzle.draft(Random(1), {"size": 14})  # too wide to sweep
    result = puzzlelab.count(puzzle)
    assert (result.count, result.engine) == (1, "sat:glucose")
    assert puzzlelab.count("slitherlink", keys={"grid": ["." * 6] * 6}).count == 487_150_371  # A140517


@each_genre
def test_a_hint_follows_from_the_clues_that_it_names(family, monkeypatch):
    monkeypatch.setattr(clues, "_SECONDS_FOR_THE_FEWEST", 0.05)
    for puzzle in cases(family, 4):
        said = clues.hint(puzzle, Monitor())
        if said.fields["hints"] and (used := said.fields["clues"]):
            others = [each for each in puzzle.clue_list() if each not in used]
            fewer = puzzle.with_clues(used) if others else puzzle
            name = (first := said.fields["hints"][0]).removeprefix("not ")
            for solution in solutions(family, fewer, most=50):
                values = dict(fewer.named_values(fewer.state_of(solution)))
                assert values.get(name, name == first) == (name == first), puzzle.to_line()
