"""Judging answers: from a function, and from saved output."""

import json
import os
import sys
import threading
from contextlib import suppress
from functools import cache
from itertools import count, permutations

import pytest
from helpers import cli

import puzzlelab
from puzzlelab import Peg, Permutations, PuzzleError, Result, processes, system, verify
from puzzlelab.verbs.verify import reference

THREE = Permutations(size=3)
ROWS = ["1,2,3", "1,3,2", "2,1,3", "2,3,1", "3,1,2", "3,2,1"]
SHORTEST = Peg(board="triangle:4", empty=1, shortest=True)
UNSOLVABLE = Peg(board="#o#")


@pytest.fixture
def judged(tmp_path):
    def judge(puzzle, lines, prints="one", encoding="utf-8", **options):
        (tmp_path / "answers.txt").write_bytes("".join(f"{line}\r\n" for line in lines).encode(encoding))
        return verify(puzzle, answers=tmp_path / "answers.txt", prints=prints, **options)

    return judge


def test_illegal_repeated_and_missing_solutions_are_each_named(judged):
    report = judged(THREE, ["1,2,3", "1,1,2", "1 2 3", *ROWS[2:]], "all")
    assert report.fault == "illegal"
    assert report.details == (
        "illegal: line 2: 1,1,2: the number 3 is missing",
        "repeated: line 3: 1 2 3 is also on line 1",
        "missing: 1,3,2",
    )


def test_a_long_list_of_faults_is_cut_but_counted(judged):
    report = judged(Permutations(size=5), ["1,2,3,4,5"], "all")
    assert (len(report.details), report.details[-1]) == (11, "missing: and 109 more")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
def test_progress_lines_are_skipped_and_counted_in_any_encoding(judged, encoding):
    report = judged(
        THREE, ["・・・手数 9 を探索中・・・", "", "３，２，１", *ROWS[:-1], "done"], "all", encoding
    )
    assert (report.passed, report.skipped_lines) == (True, 2)


@pytest.mark.parametrize("prints", ["one", "all", "count"])
@pytest.mark.parametrize("lines", [[], ["searching..."], ["none"], ["0"]])
def test_no_answer_passes_only_where_there_is_no_solution(judged, prints, lines):
    assert judged(THREE, lines, prints).fault in ("no-answer", "wrong-count")
    assert judged(UNSOLVABLE, lines, prints).passed


def test_zero_among_solutions_is_a_wrong_one(judged):
    assert judged(THREE, ["0", *ROWS], "all").fault == "illegal"


@pytest.mark.parametrize(
    ("lines", "fault"),
    [(["5,040"], None), (["took 2 s", " 5040"], None), (["5039"], "wrong-count"), (["-1"], "wrong-count")],
)  # fmt: skip
def test_counts(judged, lines, fault):
    assert judged("permutations-7", lines, "count").fault == fault


def test_only_optimal_solutions_count(judged):
    best = puzzlelab.solve(SHORTEST, all=True).solutions
    worse = set(puzzlelab.solve(SHORTEST.with_keys(shortest=False), all=True).solutions) - set(best)
    assert judged(SHORTEST, best, "all").passed
    assert judged(SHORTEST, best[:1]).passed
    assert judged(SHORTEST, [min(worse)]).fault == "suboptimal"
    assert judged(SHORTEST, [*best, min(worse)], "all").fault == "suboptimal"


def test_an_illegal_jump_is_named_with_its_rule(judged):
    (detail,) = judged(SHORTEST, ["(6,1)(6,1)"]).details
    assert "jump 2" in detail and "no peg" in detail


def pretend_reference(monkeypatch, **fields):
    monkeypatch.setattr(reference, "answer", lambda *_: Result(**fields))


@pytest.mark.parametrize(
    ("lines", "prints", "found", "passed"),
    [([], "one", 0, None), (ROWS[:1], "one", 0, True), (["1,1,1"], "one", 0, False), (ROWS, "all", 4, None),
     (ROWS[:2], "all", 4, False), (["4"], "count", 4, None), (["6"], "count", 4, None),
     (["3"], "count", 4, False), ([], "count", 0, None)],
)  # fmt: skip
def test_a_reference_cut_short_gives_only_the_verdicts_that_it_proves(
    judged, monkeypatch, lines, prints, found, passed
):
    pretend_reference(monkeypatch, status="timeout", found=found)
    assert judged(THREE, lines, prints).passed is passed


def test_an_unproved_optimum_leaves_the_case_open(judged, monkeypatch):
    solutions = puzzlelab.solve(SHORTEST).solutions
    pretend_reference(monkeypatch, status="timeout", found=0)
    assert judged(SHORTEST, solutions).passed is None


def test_a_solver_that_beats_the_reference_is_not_blamed(judged, monkeypatch):
    pretend_reference(monkeypatch, status="complete", found=5)
    report = judged(THREE, ROWS, "all")
    assert report.passed is None and "puzzlelab's own answer is wrong" in str(report)


def test_a_real_time_limit_exits_with_status_3(tmp_path):
    (tmp_path / "count.txt").write_text("2432902008176640000\n")  # no machine lists so many
    words = ["permutations", "size=20", "--strategy", "plain", "--prints", "count", "--time-limit", "0.2"]
    ran = cli("verify", *words, "--answers", tmp_path / "count.txt", "--json")
    assert (ran.status, ran.json["passed"], ran.json["status"]) == (3, None, "timeout")


class TestAFileOfPuzzles:
    FULL = "812753649943682175675491283154237896369845721287169534521974368438526917796318452"
    # Blanking a rectangle of two digits leaves two solutions, and the first is also the next puzzle's.
    GRIDS = ("81275364994368217567549128315423789636984572128716953452.97436843852691779631845.",
             "11" + "." * 79, FULL.replace("1", ".").replace("2", "."), "." + FULL[1:])  # fmt: skip

    @pytest.fixture
    def grids(self, tmp_path):
        (tmp_path / "grids.txt").write_text("\n".join(self.GRIDS))
        return tmp_path / "grids.txt"

    @pytest.fixture
    def blocks(self):
        return [list(puzzlelab.solve(grid, all=True).solutions) for grid in self.GRIDS]

    @pytest.mark.parametrize("nothing", [[], ["none"], ["0"], ["no solution: clues clash"], ["Sorry!"]])
    def test_answers_come_in_order(self, judged, grids, blocks, nothing):
        assert len(blocks[2]) > 1
        every = [line for block in blocks for line in block or nothing]
        assert judged(grids, every, "all").cases == 4
        assert judged(grids, every, "all").passed
        assert judged(grids, [line for block in blocks for line in block[-1:] or nothing]).passed
        assert judged(grids, map(len, blocks), "count").passed

    def test_counts_that_are_out_of_step_are_not_called_wrong(self, judged, grids, blocks):
        with_times = [number for block in blocks for number in (len(block), 37)]
        assert judged(grids, with_times, "count").passed is None

    def test_a_short_file_fails(self, judged, grids, blocks):
        report = judged(grids, [blocks[0][0], "none", blocks[2][0]])
        assert (report.fault, report.origin) == ("no-answer", f"{grids}:4")

    def test_a_wrong_line_is_blamed_on_its_own_puzzle_alone(self, grids, blocks):
        answers = "\n".join([self.FULL, "none", self.FULL[:-1] + "9", self.FULL])
        ran = cli("verify", grids, "--answers", "-", "--json", stdin=answers)
        assert ran.status == 1
        assert [line["fault"] for line in ran.lines] == [None, None, "illegal", None]

    def test_a_bad_line_is_reported_and_the_rest_are_tried(self, tmp_path):
        (tmp_path / "grids.txt").write_text("\n".join([self.GRIDS[3], self.FULL[:70], self.GRIDS[0]]))
        ran = cli(
            "verify", tmp_path / "grids.txt", "--solver", f"echo {self.FULL}", "--json", "--time-limit", 600
        )
        assert (ran.status, [line["passed"] for line in ran.lines]) == (2, [True, True])
        assert "grids.txt:2" in ran.err


def orders(line):
    return permutations(range(1, json.loads(line)["size"] + 1))


@pytest.mark.parametrize(
    ("solver", "prints"),
    [(orders, "all"), (lambda line: next(orders(line)), "one"), (lambda line: len([*orders(line)]), "count"),
     (lambda line: "\n".join(map(str, orders(line))), "all")],
)  # fmt: skip
def test_a_function_may_return_text_numbers_or_sequences(solver, prints):
    assert verify("permutations", solver, prints=prints, hard=False)


def test_a_failure_reads_well_in_a_test():
    def solver(line):
        return "1,2,3"[: 2 * json.loads(line)["size"] - 1]

    report = verify(Permutations(size=7), solver)
    assert not report and "illegal" in repr(report)
    with pytest.raises(AssertionError, match=r'(?s)illegal.*"size": 4.*right answer +1,2,3,4.*has 3 numbers'):
        report.assert_passed()


def test_shrinking_keeps_the_kind_of_fault():
    def solver(line):
        size = json.loads(line)["size"]
        if size > 2:
            raise (KeyError if size < 5 else IndexError)(size)

    report = verify(Permutations(size=8), solver)
    assert (report.fault, report.puzzle.size) == ("crash", 5)
    assert "IndexError: 5" in str(report) and "in solver" in report.stderr


def test_a_function_that_swallows_every_exception_is_stopped():
    def solver(line):
        while True:
            with suppress(BaseException):
                while True:
                    pass

    before = set(system.counted_children)
    assert verify(Permutations(size=1), solver, time_limit=0.1).fault == "hang"
    assert set(system.counted_children) <= before


@pytest.mark.parametrize(
    ("ending", "says"), [(lambda: os._exit(0), "status 0"), (os.abort, "signal 6"), (sys.exit, "SystemExit")]
)
def test_a_function_that_ends_its_process_has_crashed(ending, says):
    def solver(line):
        return "1" if json.loads(line)["size"] == 1 else ending()

    report = verify(Permutations(size=3), solver)
    assert (report.fault, report.puzzle.size) == ("crash", 2) and says in report.details[0]


def test_a_class_reads_its_puzzles_from_a_file(tmp_path):
    (path := tmp_path / "three.toml").write_text("size = 3")
    report = verify(Permutations, lambda line: 5, file=path, prints="count", shrink=False)
    assert (report.fault, report.puzzle) == ("wrong-count", THREE)


@pytest.mark.parametrize("forks", [True, False])
def test_a_function_takes_its_cached_helpers_along(forks, monkeypatch):
    monkeypatch.setattr(processes, "CAN_FORK", forks and processes.CAN_FORK)

    @cache
    def factorial(n):
        return n * factorial(n - 1) if n else 1

    assert verify(THREE, lambda line: factorial(3), prints="count")


ANSWER = 6


def answer_of_the_module(line):
    return ANSWER


@pytest.mark.parametrize("forks", [True, False])
def test_a_function_sees_a_setting_that_was_changed_after_import(forks, monkeypatch):
    monkeypatch.setattr(processes, "CAN_FORK", forks and processes.CAN_FORK)
    assert verify(THREE, answer_of_the_module, prints="count")
    monkeypatch.setitem(globals(), "ANSWER", 5)
    assert verify(THREE, answer_of_the_module, prints="count", shrink=False).fault == "wrong-count"


def test_a_function_that_cannot_be_sent_is_refused(monkeypatch):
    monkeypatch.setattr(processes, "CAN_FORK", False)
    lock = threading.Lock()
    with pytest.raises(PuzzleError, match="cannot be sent"):
        verify(THREE, lambda line: lock.locked())


@pytest.mark.parametrize("solver", ["sleep 3000", lambda line: threading.Event().wait()])
def test_a_solver_that_fills_the_memory_is_stopped(solver, monkeypatch):
    monkeypatch.setattr("puzzlelab.verbs.verify.protocol.safe_memory", lambda: 1)
    report = verify(THREE, solver, shrink=False)
    assert report.fault == "crash" and "MB" in report.details[0]


def test_an_endless_generator_is_a_flood():
    report = verify(Permutations(size=1), lambda line: ("1" * 1000 for _ in count()))
    assert report.fault == "flood"


@pytest.mark.parametrize(
    ("puzzle", "options", "message"),
    [("permutations", {}, "either"),
     ("permutations", {"solver": orders, "answers": "a"}, "either"),
     ("permutations", {"solver": orders, "prints": "al"}, "prints must be 'one', 'all' or 'count'"),
     ("permutations", {"solver": orders, "random": 0}, "1 or more"),
     ("permutations", {"solver": orders, "keys": {"sise": 3}}, "did you mean 'size'"),
     ("permutations", {"solver": orders, "keys": {"size": 0}}, "size"),
     ("permutations-7", {"solver": orders, "random": 3}, "takes a family"),
     ("permutations-7", {"answers": "absent.txt"}, "absent.txt")],
)  # fmt: skip
def test_bad_usage(puzzle, options, message):
    with pytest.raises(PuzzleError, match=message):
        verify(puzzle, **options)
