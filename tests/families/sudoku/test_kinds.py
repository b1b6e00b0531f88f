"""Each kind of rule: its check, its statement in the models and its propagation must say the same."""

import pickle
import re
from contextlib import suppress
from functools import cache
from itertools import accumulate, islice, product
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from helpers import cli

import puzzlelab
from puzzlelab import Sudoku
from puzzlelab.core.monitor import Monitor
from puzzlelab.errors import BrokenRule, PuzzleError, Unsupported
from puzzlelab.families import family_named
from puzzlelab.families.sudoku.kinds import KINDS
from puzzlelab.families.sudoku.notation import cell_names
from puzzlelab.families.sudoku.search.deduce import Deduce

FAMILY = family_named("sudoku")

METHODS = [
    {"strategy": "plain"},
    {"strategy": "deduce"},
    *({"model": model} for model in ("all-different", "one-hot", "extended-cnf", "minimal-cnf")),
]
FRAMES = [
    {"size": 4},
    {"grid": "1234" + "." * 12, "box": "1x4"},
    {"regions": "aaab cabb ccdb cddd"},
    {"grid": "..5....1...5...2....3....32..11....."},
    {"grid": "....7891.6.2......1...4..6....76..23....5.....1.9.485........842...1.......28.1.."},
]


SOLVED = """
    534 678 912
    672 195 348
    198 342 567
    859 761 423
    426 853 791
    713 924 856
    961 537 284
    287 419 635
    345 286 179
"""
KEPT_AND_BROKEN = [
    ("candidates 3 5 r1c1 r1c2", "candidates 5 r1c1 r1c2"),
    ("odd r1c1 r1c2", "odd r1c1 r1c3"),
    ("even r1c3 r1c4", "even r1c2 r1c3"),
    ("minimum r1c8 r1c9", "minimum r1c9"),
    ("maximum r1c7", "maximum r1c6"),
    ("quadruple 3 7 r1c1", "quadruple 3 3 r1c1"),
    ("clone r1c1 r1c2 r2c6 r2c7", "clone r1c1 r1c2 r2c7 r2c6"),
    ("column-indexer r5c5 r5c2", "column-indexer r1c1"),
    ("row-indexer r5c5 r1c8", "row-indexer r5c2"),
    ("white-dot 2 r1c1 r1c2", "white-dot r1c1 r1c2"),
    ("black-dot r2c8 r2c9", "black-dot 3 r2c8 r2c9"),
    ("x r1c3 r1c4", "x r1c2 r1c3"),
    ("v r4c8 r4c9", "v r4c7 r4c8"),
    ("greater-than r1c1 r1c2", "greater-than r1c2 r1c1"),
    ("cage 8 r1c1 r1c2", "cage 10 r1c1 r2c6"),
    ("cage r1c1 r2c5", "cage r1c1 r2c6"),
    ("extra-region r1c1 r2c5", "extra-region r1c1 r2c6"),
    ("sum 10 r1c1 r2c6", "sum 9 r1c1 r2c6"),
    ("thermo r1c2 r1c3 r1c4", "thermo r1c2 r1c1 r2c6"),
    ("slow-thermo r1c2 r1c1 r2c6", "slow-thermo r1c1 r1c2"),
    ("whisper r2c2 r2c3 r3c3", "whisper r2c4 r2c5 r2c6"),
    ("renban r1c1 r1c2 r1c3 r1c1", "renban r1c2 r1c3 r1c4"),
    ("palindrome r1c1 r1c2 r2c6", "palindrome r1c1 r1c2 r2c6 r2c7"),
    ("between r1c4 r1c1 r1c3 r1c2", "between r1c1 r2c6 r1c2"),
    ("lockout r1c1 r1c2 r1c7", "lockout r1c1 r1c2 r1c6"),
    ("entropic r1c2 r1c3 r1c5 r1c9", "entropic r1c2 r1c3 r1c4"),
    ("modular r1c1 r1c2 r1c3 r1c6", "modular 2 r1c1 r1c2"),
    ("arrow r2c2 r1c2 r1c3", "arrow r1c2 r1c3 r2c2"),
    ("pill-arrow r1c8 r1c9 r1c1 r1c5", "pill-arrow r1c9 r1c8 r1c1 r1c5"),
    ("double-arrow r1c1 r1c4 r1c3 r2c6", "double-arrow r1c1 r1c4 r1c2"),
    ("zipper r1c1 r1c2 r1c7 r1c4 r1c3", "zipper r1c1 r1c2 r1c6 r1c4 r1c3"),
    ("region-sum r1c2 r1c3 r1c5 r2c2", "region-sum r1c2 r1c5 r1c3"),
    ("little-killer 9 r1c2 r2c1", "little-killer 9 r1c3 r2c2"),
    ("sandwich 0 r1", "sandwich 10 r2"),
    ("skyscraper 5 r1c1 r1c2", "skyscraper 5 r1c9 r1c8"),
    ("x-sum 25 r1", "x-sum 2 r1c9 r1c8"),
]


def solutions(puzzle, **method):
    return sorted(puzzlelab.solve(puzzle, all=True, jobs=1, **method).solutions)


@cache
def frame_and_grids(number):
    frame = Sudoku(**FRAMES[number])
    texts = solutions(frame, strategy="singles")
    assert texts
    return frame, [frame.parse_solution(text) for text in texts]


def keeps(puzzle, grid):
    try:
        for rule in puzzle.rules:
            rule.check(grid)
    except BrokenRule:
        return False
    return True


def random_rule(random, kind, frame):
    """Well formed, but with no care for what a setter would draw: a line may jump, and cross itself."""
    size, (fewest, most) = frame.size, KINDS[kind].cell_count
    for _ in range(10_000):
        cells = random.choices(range(size * size), k=random.randint(fewest, min(most, 6)))
        if hasattr(KINDS[kind], "directions"):
            down, right = random.choice(KINDS[kind].directions)
            cells = [cells[0], cells[0] + down * size + right]
        largest = random.choice([size, size * (size + 1) // 2])
        count = random.randint(KINDS[kind].number_count[0], min(KINDS[kind].number_count[1], 4))
        numbers = " ".join(str(random.randint(0, largest)) for _ in range(count))
        with suppress(PuzzleError):
            return str(frame.with_keys(rules=f"{kind} {numbers} {cell_names(cells, size)}").rules[0])
    assert kind == "region-sum"  # a Latin square has no regions
    return ""


def assert_methods_find_what_the_check_keeps(puzzle, grids, methods):
    expected = [puzzle.format_solution(grid) for grid in grids if keeps(puzzle, grid)]
    for method in methods:
        assert solutions(puzzle, **method) == expected, (puzzle.to_line(), method)
    return len(expected)


@pytest.mark.parametrize("kind", KINDS)
def test_every_method_finds_what_the_check_keeps(kind):
    random = Random(kind)
    for number in range(len(FRAMES)):
        frame, grids = frame_and_grids(number)
        puzzle = frame.with_keys(rules=random_rule(random, kind, frame))
        assert_methods_find_what_the_check_keeps(puzzle, grids, METHODS)


@pytest.mark.parametrize("seed", range(12))
def test_every_method_agrees_on_mixed_rules(seed):
    random = Random(seed)
    frame, grids = frame_and_grids(random.choice([0, 2, 3, 4]))
    puzzle = frame.with_keys(rules=rules_kept_by(random.choice(grids), frame, random, 4))
    assert assert_methods_find_what_the_check_keeps(puzzle, grids, METHODS)


def rules_kept_by(grid, frame, random, number):
    """Some rules that name cells."""
    kinds = [name for name, kind in KINDS.items() if kind.cell_count[1]]
    rules = []
    for kind in random.sample(kinds, min(number, len(kinds))):
        tried = (random_rule(random, kind, frame) for _ in range(30))
        rules += islice((text for text in tried if keeps(frame.with_keys(rules=text), grid)), 1)
    return rules


@pytest.mark.parametrize("size", [10, 16])
def test_search_and_model_agree_on_large_grids(size):
    random, frame = Random(size), Sudoku(size=size)
    grid = next(Deduce(frame, Monitor()).solutions(None))
    row, column = grid[:size], grid[::size]
    low, high = sorted((row.index(1), row.index(size)))
    outside = [f"sandwich {sum(row[low + 1 : high])} r1", f"x-sum {sum(column[: column[0]])} c1"]
    outside.append(f"skyscraper {len(set(accumulate(row, max)))} r1")
    rules = rules_kept_by(grid, frame, random, 12) + outside
    puzzle = Sudoku([digit * (random.random() < 0.55) for digit in grid], rules=rules)
    searched = solutions(puzzle, strategy="deduce")
    assert puzzle.format_solution(grid) in searched
    assert searched == solutions(puzzle, engine="sat")


@pytest.mark.parametrize("size", range(4, 17))
def test_the_three_meanings_of_low_middle_and_high_agree_at_every_size(size):
    (rule,) = Sudoku(box=(1, size), rules="entropic r1c1 r2c2").rules
    tables, patterns = [], []
    rule.state(SimpleNamespace(table=lambda _, allows: tables.append(allows)))
    rule.propagate(SimpleNamespace(one_of=lambda _, listed: patterns.extend(listed)))
    for a, b in product(rule.digits, repeat=2):
        assert rule.holds([a, b]) == tables[0](a, b) == any(a in x and b in y for x, y in patterns)


@pytest.mark.parametrize(("kept", "broken"), KEPT_AND_BROKEN)
def test_what_each_kind_means(kept, broken):
    grid = Sudoku(SOLVED).grid
    Sudoku(rules=kept).check(grid)
    with pytest.raises(BrokenRule, match=kept.split()[0] + ".* is broken by r"):
        Sudoku(rules=broken).check(grid)


def test_every_kind_that_names_cells_has_an_example():
    named = {name for name, kind in KINDS.items() if kind.cell_count[1]}
    assert {kept.split()[0] for kept, _ in KEPT_AND_BROKEN} == named


@pytest.mark.parametrize(
    ("keys", "count"),
    [
        ({"rules": "anti-knight; anti-king; non-consecutive"}, 72),  # the miracle sudoku
        ({"size": 4, "rules": "falling-diagonal; rising-diagonal"}, 48),
        ({"size": 4, "rules": "no-boxes"}, 576),
        ({"size": 4, "rules": "thermo r1c1 r1c2"}, 144),
        ({"size": 4, "rules": "candidates r1c1"}, 0),
        ({"rules": "extra-region r1 r2c5"}, 0),
    ],
)
def test_known_counts(keys, count):
    assert puzzlelab.count(Sudoku(**keys), strategy="deduce", jobs=1).count == count


def test_a_marked_pair_is_exempt_from_the_rule_that_all_are_given():
    grid = Sudoku(SOLVED).grid
    sides = [
        (a, a + step) for a in range(81) for step in (1, 9) if a + step < 81 and (step == 9 or a % 9 < 8)
    ]
    marks = [
        f"{mark} {cell_names(side, 9)}" for side in sides for mark in ("white-dot", "black-dot", "x", "v")
    ]
    marks = [mark for mark in marks if keeps(Sudoku(rules=mark), grid)]
    for negative, mark in ("all-dots-given", "black-dot r2c8 r2c9"), ("all-xv-given", "v r4c8 r4c9"):
        assert solutions(Sudoku(rules=[negative, *marks]), strategy="deduce") == ["".join(SOLVED.split())]
        assert not keeps(Sudoku(rules=[negative, *set(marks) - {mark}]), grid)


@pytest.mark.parametrize("kind", KINDS)
def test_symmetries_relabelling_and_text_respect_the_rule(kind):
    random = Random(kind)
    frame, grids = frame_and_grids(0)
    for _ in range(5):
        puzzle = frame.with_keys(rules=random_rule(random, kind, frame))
        kept = {grid for grid in grids if keeps(puzzle, grid)}
        assert all(set(map(move, kept)) == kept for move in puzzle.symmetries()), puzzle.to_line()
        counter = Deduce(puzzle, Monitor())
        counter.count(None, None)
        assert counter.monitor.found == len(kept), puzzle.to_line()
        assert pickle.loads(pickle.dumps(puzzle)) == puzzle == Sudoku(**puzzle.to_keys())


@pytest.mark.parametrize(
    ("rules", "symmetries"),
    [
        ("windoku; anti-knight", 8),
        ("falling-diagonal", 4),
        ("thermo r5c4 r5c5 r5c6", 2),
        ("whisper r5c4 r5c5 r5c6", 4),
        ("odd r1c1; odd r1c9 r9c1 r9c9", 8),
        ("row-indexer r1; column-indexer c1", 2),
        ("whisper r4c5 r5c6 r6c5 r5c4 r4c5", 8),
        ("whisper r4c5 r5c6 r6c5 r5c4", 2),
        ("renban r4c5 r5c6 r6c5 r5c4 r4c5", 8),
        ("modular 2 r4c5 r5c6 r6c5 r5c4 r4c5", 8),
        ("entropic r4c4 r4c5 r4c6 r5c6 r5c5 r5c4 r4c4 r4c5", 2),
        ("thermo r3c5 r4c5 r5c4; thermo r4c5 r5c6", 2),
        ("thermo r5c5 r5c4; greater-than r5c6 r5c5", 4),
        ("palindrome r3c4 r3c5 r4c6; clone r3c6 r4c4", 2),
        ("arrow r4c5 r5c4 r6c5 r5c6", 2),
        ("between r5c4 r4c5 r6c5 r5c6", 4),
        ("cage r1c1 r2c4; extra-region r1c9 r2c6", 2),
    ],
)
def test_symmetries_are_found(rules, symmetries):
    assert len(Sudoku(rules=rules).symmetries()) == symmetries


def test_a_cage_and_its_image_may_be_under_different_keys():
    assert len(Sudoku(cages=[(9, "r1c4 r1c5")], rules="cage 9 r1c5 r1c6").symmetries()) == 2


def test_rules_may_be_written_in_several_ways():
    texts = ["anti-knight", "thermo r1c1 r1c2", "sandwich 7 r1c3 r2c3"]
    for written in (texts, str(texts), "Anti-Knight;; thermo R1C1R1C2\n sandwich c3 7; anti-knight"):
        assert Sudoku(rules=written).to_keys()["rules"] == texts
    assert Sudoku(rules=texts).features() == {"anti-knight", "thermo", "sandwich"}
    assert "thermo r1c1 r1c2" in Sudoku(rules=texts).to_line()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rules": "thermos r1c1 r1c2"}, "did you mean 'thermo'"),
        ({"rules": "thermo r1c1"}, "'thermo r1c1': it takes at least 2 cells, not 1"),
        ({"rules": "thermo r1c1 r1c10"}, "r1c10 is outside the 9x9 grid"),
        ({"rules": "thermo r1c1 r1c1"}, "names r1c1 twice"),
        ({"rules": "windoku anti-king"}, "put ; between rules"),
        ({"rules": "windoku 3"}, "takes no numbers"),
        ({"rules": "candidates 12 r1c1"}, "12 should be from 1 to 9"),
        ({"rules": "quadruple 1 r1c9"}, "2x2 square"),
        ({"rules": "sandwich 5 r2c2 r2c3"}, "from the edge inwards"),
        ({"rules": "little-killer 5 r1c3"}, "a diagonal"),
        ({"rules": "no-boxes; region-sum r1"}, "needs boxes or regions"),
        ({"rules": "no-boxes", "box": "3x3"}, "contradicts box=3x3"),
        ({"rules": "windoku", "box": "1x7"}, "needs boxes"),
        ({"rules": "anti-king", "size": 25}, "up to 16x16"),
        ({"rules": [3]}, "a rule is a text"),
    ],
)
def test_bad_rules_are_refused(keys, message):
    with pytest.raises(PuzzleError, match=f"^rules: .*{message}"):
        Sudoku(**keys)


@pytest.mark.parametrize("strategy", ["naive", "fewest", "candidates", "bands", "singles"])
def test_a_search_that_lacks_a_kind_refuses_it(strategy):
    with pytest.raises(Unsupported, match="thermo"):
        puzzlelab.count(Sudoku(SOLVED, rules="thermo r1c1 r1c2"), strategy=strategy)


def test_dlx_text_states_what_it_can_and_refuses_the_rest(tmp_path):
    puzzle = Sudoku(size=4, rules="falling-diagonal; extra-region r1c2 r2c3")
    (path := tmp_path / "sudoku.dlx").write_text(FAMILY.to_dlx(puzzle))
    assert puzzlelab.count(path, engine="sat").count == len(solutions(puzzle, strategy="plain")) > 0
    with pytest.raises(Unsupported, match="cannot state thermo"):
        FAMILY.to_dlx(puzzle.with_keys(rules="thermo r1c1 r1c2"))


def test_restarts_lose_and_repeat_no_solution(monkeypatch):
    monkeypatch.setattr("puzzlelab.families.sudoku.search.deduce._RESTARTS", range(1, 20, 2))
    frame, grids = frame_and_grids(0)
    assert sorted(Deduce(frame, Monitor()).solutions(None)) == grids


def test_the_command_line_takes_rules():
    assert cli("count", "sudoku", "size=4", "rules=thermo r1c1 r1c2", "--json").json["count"] == 144


def test_the_manual_defines_every_kind():
    page = (Path(__file__).parents[3] / "docs" / "sudoku-rules.md").read_text(encoding="utf-8")
    assert [kind for kind in KINDS if not re.search(f"`{kind}[ `]", page)] == []
