"""Published answers, and every search and model against the others."""

from collections import Counter
from itertools import islice
from random import Random

import pytest
from helpers import assert_every_method_agrees, random_case
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import puzzlelab
from puzzlelab import Pack
from puzzlelab.core.monitor import Monitor
from puzzlelab.errors import Unsupported
from puzzlelab.families import family_named
from puzzlelab.families.pack.search.bitboard import Bitboard
from puzzlelab.families.pack.search.budget import Budget
from puzzlelab.families.pack.search.fewest import Fewest
from puzzlelab.families.pack.search.sweep import GapBudget

FAMILY = family_named("pack")

SCOTT = "########/########/########/###..###/###..###/########/########/########"
F_PENTOMINO = Pack(board="8x8", pieces="F:11", gaps=True)


@pytest.mark.parametrize(
    ("board", "pieces", "flips", "count", "distinct"),
    [
        ("6x10", "pentominoes", True, 9356, 2339),
        ("10x6", "Z,Y,X,W,V,U,T,P,N,L,I,F", True, 9356, 2339),
        ("5x12", "pentominoes", True, 4040, 1010),
        ("3x20", "pentominoes", True, 8, 2),
        (SCOTT, "pentominoes", True, 520, 65),
        ("3x30", "one-sided-pentominoes", False, 184, 46),
        ("2x5x6", "pentominoes", True, 2112, 264),
        ("3x3x3", "soma", True, 11520, 240),
        ("4x4", "tetrominoes:any", True, 117, 22),
        ("5x5x5", "N:25", True, 192, 4),
    ],
)
def test_published_counts(board, pieces, flips, count, distinct):
    result = puzzlelab.count(Pack(board=board, pieces=pieces, flips=flips), up_to_symmetry=True, jobs=1)
    assert (result.count, result.distinct) == (count, distinct)


@pytest.mark.parametrize(
    ("board", "pieces", "count"),
    [("8x8", "tetrominoes:any", 19077209438), ("14x14", "I2:any", 112202208776036178000000)],
)
def test_repeated_pieces_are_counted_without_listing(board, pieces, count):
    assert puzzlelab.count(Pack(board=board, pieces=pieces)).count == count


def test_a_count_of_many_words_is_exact():
    before, fibonacci = 1, 1
    for _ in range(399):
        before, fibonacci = fibonacci, before + fibonacci
    assert puzzlelab.count(Pack(board="2x400", pieces="I2:any")).count == fibonacci


@pytest.mark.parametrize("engine", ["backtrack", "sat", "cpsat"])
def test_eleven_f_pentominoes_fit_and_twelve_do_not(engine):
    result = puzzlelab.count(F_PENTOMINO, engine=engine, up_to_symmetry=True)
    assert (result.count, result.distinct) == (8, 1)
    assert puzzlelab.count(F_PENTOMINO.with_keys(pieces="F:12"), engine=engine).count == 0


def test_the_sat_model_counts_by_weighted_cases():
    result = puzzlelab.count(
        Pack(board="3x20", pieces="pentominoes"), engine="sat", up_to_symmetry=True, jobs=1
    )
    assert (result.count, result.distinct) == (8, 2)


def test_the_edge_search_saves_trials():
    budget, edge = (
        puzzlelab.count(F_PENTOMINO, strategy=name, jobs=1) for name in ("gap-budget", "edge-waste")
    )
    assert budget.count == edge.count == 8
    assert edge.nodes < budget.nodes / 10


@pytest.mark.parametrize(
    ("keys", "count", "best"),
    [
        ({"board": "3x5", "pieces": "pentominoes:0-1"}, 28, None),
        ({"board": "#####/#####/##.##/#####/#####", "pieces": "##/#.:any"}, 32, None),
        ({"board": "2x5", "pieces": "T4,Z4", "gaps": True}, 4, None),
        ({"board": "2x5", "pieces": "T4,Z4", "gaps": True, "flips": False}, 2, None),
        ({"board": "2x2", "pieces": "X:any", "most": True}, 1, 0),
        ({"board": "3x5", "pieces": "pentominoes", "most": True}, 28, 3),
        ({"board": "1x3", "pieces": "I1:any", "gaps": True}, 8, None),
        ({"board": "1x4", "pieces": "#.#:2"}, 1, None),
        ({"board": "2x2x2", "pieces": "A4,B4"}, 0, None),
        ({"board": "2x2x2", "pieces": "A4:2"}, 6, None),
        ({"board": "2x4", "pieces": "A4:0-1,L4:2"}, 2, None),
        ({"board": "##" + "." * 130 + "##", "pieces": "I2:2"}, 1, None),
        ({"board": "##" + "." * 130 + "##", "pieces": "#" + "." * 131 + "#:2"}, 1, None),
    ],
)
def test_every_method_on_odd_puzzles(keys, count, best):
    report = assert_every_method_agrees(Pack(**keys))
    assert (report.count, report.best) == (count, best)


@seed(1)
@settings(max_examples=30, deadline=None, database=None)
@given(st.integers(0, 2**32))
def test_every_method_on_random_puzzles(number):
    assert_every_method_agrees(random_case("pack", number))


@pytest.mark.parametrize("strategy", ["frontier", "bitboard", "fewest"])
def test_the_most_pieces(strategy):
    result = puzzlelab.count(
        Pack(board="6x6", pieces="V:any", most=True), strategy=strategy, up_to_symmetry=True
    )
    assert (result.best, result.count, result.distinct) == (6, 62, 10)


@pytest.mark.parametrize(
    ("board", "pieces"),
    [
        ("5x5x5", "Y:25"),
        ("20x30", "pentominoes:10"),
        ("60x60", "I2:any"),
        ("6x6x6", "soma:8"),
        ("40x40", "T4:400"),
        ("30x30", "L:any"),
        ("10x10x10", "Y:any"),
    ],
)
def test_one_packing_of_a_large_board(board, pieces):
    puzzle = Pack(board=board, pieces=pieces)
    (text,) = puzzlelab.solve(puzzle).solutions
    puzzle.check(puzzle.parse_solution(text))


@pytest.mark.parametrize(
    ("search", "puzzle", "count"),
    [
        (Bitboard, Pack(board="3x4x5", pieces="pentominoes"), 31520),
        (Fewest, Pack(board="6x6", pieces="tetrominoes:any"), 178939),
        (GapBudget, Pack(board="6x6", pieces="tetrominoes:any"), 178939),
    ],
)
def test_parts_add_up_in_any_order(search, puzzle, count):
    parts = search(puzzle, Monitor()).parts(None)
    assert len(parts) > 100
    worker = search(puzzle, Monitor())
    for part in reversed(parts):
        worker.count(None, part)
    assert worker.monitor.found == count


@pytest.mark.parametrize(
    "keys", [{"board": "8x8", "pieces": "T4:16"}, {"board": "2x2x4", "pieces": "L4:any"}]
)
def test_packings_made_from_blocks_are_not_listed_again(keys):
    class Unlucky(Fewest):
        """Its first attempt finds nothing."""

        def _attempt(self, budget, attempt):
            walk = super()._attempt(budget, attempt)
            walk.nodes = 0 if attempt else 10**9
            return walk

    puzzle = Pack(**keys)
    listed, usual = (list(search(puzzle, Monitor()).solutions(None)) for search in (Unlucky, GapBudget))
    assert listed != usual
    assert sorted(listed) == sorted(usual)


@pytest.mark.parametrize(("board", "piece", "best"), [("31x31", "O4", 225), ("18x18", "I4", 80)])
def test_colours_bound_the_most_pieces(board, piece, best):
    assert puzzlelab.solve(Pack(board=board, pieces=f"{piece}:any", most=True)).best == best
    assert puzzlelab.solve(Pack(board=board, pieces=f"{piece}:{best + 1}", gaps=True)).count == 0


def test_the_most_pieces_skips_a_tiling_that_colours_rule_out():
    assert puzzlelab.solve(Pack(board="30x30", pieces="L4:any", most=True)).best == 224


def test_conways_cube_is_counted_in_little_memory():
    puzzle = Pack(board="5x5x5", pieces="##/##//##/##,O4,####/####:13,I3:3")
    result = puzzlelab.count(puzzle, up_to_symmetry=True, jobs=1)
    assert (result.strategy, result.distinct) == ("fewest", 572)


def test_a_bare_path_is_still_a_part_of_a_symmetric_puzzle():
    worker = Fewest(Pack(board="6x6", pieces="tetrominoes:any"), Monitor())
    for path in worker.split(Budget.of(worker.puzzle, None), 10):
        worker.count(None, path)
    assert worker.monitor.found == 178939


def test_bitboards_refuse_a_piece_that_outreaches_the_window():
    with pytest.raises(Unsupported, match="64-bit window"):
        puzzlelab.count(Pack(board="5x5x5", pieces="Y:25"), strategy="bitboard")


def test_a_frontier_that_outgrows_the_memory_gives_no_count():
    result = puzzlelab.count(Pack(board="30x30", pieces="pentominoes:any"), memory=1)
    assert (result.status, result.count) == ("memory", None)


def test_cases_are_varied_and_shrink():
    cases = list(islice(FAMILY.cross_check_cases(Random(1), {}), 60))
    kinds = Counter((case.is_flat, case.most) for case in cases)
    assert len(kinds) == 4

    def size(puzzle):
        copies = sum(1 + piece.least + (piece.most or 0) for piece in puzzle.stock)
        return len(puzzle.cells), copies, puzzle.gaps + puzzle.most + (not puzzle.flips)

    for case in cases[::6]:
        assert all(
            size(smaller)[::2] < size(case)[::2] or size(smaller) < size(case)
            for smaller in FAMILY.simpler(case)
        )


@pytest.mark.parametrize("keys", [{"board": "3x4"}, {"pieces": "L4,T4,I2"}, {"gaps": True, "flips": False}])
def test_cases_keep_the_keys_they_are_given(keys):
    for case in islice(FAMILY.cases(Random(2), keys, few_solutions=True), 15):
        assert {key: getattr(case, key) for key in keys} == keys
