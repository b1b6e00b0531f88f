"""`hint`, `explain` and `generate` from a model, against brute force."""

from itertools import combinations, permutations
from random import Random

import pytest
from helpers import cli

import puzzlelab
from puzzlelab import Puzzle, PuzzleError
from puzzlelab.modelling import Decisions
from puzzlelab.verbs import clues as clues_module

N = 5


class Sums(Puzzle):
    clues: dict[int, int]

    def check(self, row):
        assert sorted(row) == list(range(N))
        assert all(row[at] + row[(at + 1) % N] == total for at, total in self.clues.items())

    @classmethod
    def fully_clued(cls, random, keys):
        row = random.sample(range(N), N)
        return cls(clues={at: row[at] + row[(at + 1) % N] for at in range(N)})

    def cpsat(self, model):
        row = [model.new_int_var(0, N - 1, f"x{at}") for at in range(N)]
        model.add_all_different(row)
        for at, total in self.clues.items():
            model.add(row[at] + row[(at + 1) % N] == total)
        return Decisions(row, tuple)


def rows(clues):
    return [
        row for row in permutations(range(N)) if all(row[a] + row[(a + 1) % N] == t for a, t in clues.items())
    ]


def shared(clues):
    return {
        f"x{at} = {column[0]}"
        for at, column in enumerate(zip(*rows(clues), strict=True))
        if len(set(column)) == 1
    }


def named(texts):
    return dict(map(int, text.split("=")) for text in texts)


@pytest.mark.parametrize("seconds", [600, 0])
@pytest.mark.parametrize("seed", range(4))
def test_a_hint_is_shared_and_follows_from_the_fewest_clues(seed, seconds, monkeypatch):
    monkeypatch.setattr(clues_module, "_SECONDS_FOR_THE_FEWEST", seconds)
    clues = dict(list(Sums.fully_clued(Random(seed), {}).clues.items())[: 4 + seed % 2])
    fields = puzzlelab.hint(Sums(clues=clues)).fields
    assert set(fields["hints"]) == shared(clues) != set()
    used = named(fields["clues"])
    assert fields["hints"][0] in shared(used)
    assert all(
        fields["hints"][0] not in shared(dict(less)) for less in combinations(used.items(), len(used) - 1)
    )
    if fields["fewest"]:
        assert not any(shared(dict(fewer)) for fewer in combinations(clues.items(), len(used) - 1))


def test_progress_narrows_the_hints_and_its_mistakes_are_named():
    puzzle = Sums(clues={0: 1})
    assert puzzlelab.hint(puzzle).fields["hints"] == []
    assert puzzlelab.hint(puzzle, progress="x0=1").fields["hints"] == ["x1 = 0"]
    assert puzzlelab.hint(puzzle, progress="x0 = 3; x4=2").fields["wrong"] == ["x0 = 3"]
    assert puzzlelab.hint(puzzle, progress="x0=0, x2=3, x3=3").fields["wrong"] == ["x2 = 3", "x3 = 3"]
    with pytest.raises(PuzzleError, match="unknown variable 'x9'"):
        puzzlelab.hint(puzzle, progress="x9=1")


def test_explain_gives_a_minimal_conflict_or_a_difference():
    conflict = named(puzzlelab.explain(Sums(clues={0: 1, 1: 4, 2: 6, 3: 1})).fields["conflict"])
    assert not rows(conflict) and all(
        rows(dict(less)) for less in combinations(conflict.items(), len(conflict) - 1)
    )
    fields = puzzlelab.explain(Sums(clues={0: 1})).fields
    first, second = map(Sums(clues={}).parse_solution, fields["solutions"])
    assert fields["differing"] == [f"x{at}" for at in range(N) if first[at] != second[at]] != []


def test_a_generated_puzzle_has_one_solution_and_no_needless_clue():
    made = puzzlelab.generate(Sums, number=3, seed=1)
    assert made == puzzlelab.generate(Sums, number=3, seed=1)
    for puzzle in made:
        assert len(rows(puzzle.clues)) == 1
        assert all(
            len(rows(dict(less))) > 1 for less in combinations(puzzle.clues.items(), len(puzzle.clues) - 1)
        )


def test_a_family_with_no_clues_still_gets_hints():
    assert cli("hint", "queens", "n=4", "--progress", "queen0,1", "--json").json["hints"][:1] == ["queen1,3"]
    assert cli("explain", "queens", "n=3", "--json").json["verdict"] == "none"
    assert "fully_clued" in cli("generate", "queens", "n=4").err


def test_a_hint_says_what_to_put_in_before_what_to_leave_out():
    puzzle, progress = puzzlelab.generate("akari", keys={"size": "5x5"}, seed=1)[0], []
    for _ in range(puzzlelab.solve(puzzle).solutions[0].count("#")):
        progress.append(puzzlelab.hint(puzzle, progress=";".join(progress)).fields["hints"][0])
    assert len(set(progress)) == len(progress) > 2 and all(each.startswith("bulb") for each in progress)


@pytest.mark.parametrize(
    ("family", "keys", "verdict", "solutions"),
    [
        ("sliding", {"start": "123456708"}, "unique", 1),
        ("sliding", {"start": "213456780"}, "none", 0),
        ("sliding", {"start": "0321"}, "several", 2),
        ("cubes", {"ways": 2, "sums": True}, "unique", 1),
    ],
)
def test_explain_takes_a_family_whose_model_has_stages(family, keys, verdict, solutions):
    fields = puzzlelab.explain(family, keys=keys).fields
    assert (fields["verdict"], len(fields["solutions"])) == (verdict, solutions)
    assert set(fields["solutions"]) == set(puzzlelab.solve(family, keys=keys, all=True).solutions)
