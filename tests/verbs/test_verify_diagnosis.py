"""A failure comes with a case that the mended solver passes, and with its usual cause."""

import json
import shlex
from math import factorial

import pytest
from helpers import patient_cli
from sudoku_files import INKALA, SOLVED
from verbs import planted

from puzzlelab import Cover, Pack, Peg, Permutations, PuzzleError, Sudoku, count, solve, verify

TRIANGLE = Peg(board="triangle:4", empty=1)
CHIRAL = Pack(board="4x4", pieces="L4:4")


def every(puzzle):
    return list(solve(puzzle, all=True).solutions)


def printing(path, lines, ending=""):
    path.write_text("".join(f"{line}\n" for line in lines))
    return shlex.join(["sh", "-c", f"cat {path}; echo took 0.$$ s; {ending}"])


def causes(report):
    return " ".join(report.causes)


# A program that knows one puzzle


@pytest.mark.parametrize("ending", ["", "read key"])
@pytest.mark.parametrize("prints", ["one", "all"])
def test_a_program_that_ignores_its_input_keeps_its_puzzle(tmp_path, prints, ending):
    games = every(TRIANGLE)
    slipped = printing(tmp_path / "games", [*games[1:], games[0].replace("(6,1", "(7,1", 1)], ending)
    words = ["peg", "board=triangle:4", "empty=1", "--solver", slipped, "--prints", prints, "-o", "case.toml"]
    ran = patient_cli("verify", *words, "--json", cwd=tmp_path)
    assert (ran.status, ran.json["counterexample"]) == (1, TRIANGLE.to_line())
    assert "jump 1, 7 to 1" in ran.json["details"][0] and "7 to 1" in ran.json["causes"][0]
    assert verify(tmp_path / "case.toml", printing(tmp_path / "games", games), prints=prints)


@pytest.mark.parametrize(("script", "prints"), [("exit 3", "one"), ("true", "all"), ("echo 13", "count")])
def test_it_keeps_its_puzzle_whatever_the_fault(script, prints):
    report = verify(TRIANGLE, ["sh", "-c", script], prints=prints)
    assert report.puzzle == TRIANGLE and "ignores its input" in str(report)


def test_a_function_that_ignores_its_input_keeps_its_puzzle():
    assert verify(TRIANGLE, lambda line: 13, prints="count").puzzle == TRIANGLE


def test_a_case_that_it_was_never_meant_for_is_not_saved(tmp_path):
    solver = printing(tmp_path / "games", every(TRIANGLE))
    ran = patient_cli("verify", "peg", "--solver", solver, "-o", "case.toml", cwd=tmp_path)
    assert ran.status == 1 and "ignores its input" in ran.out
    assert ran.out.count("illegal: line") == 1
    assert not (tmp_path / "case.toml").exists()


def test_opening_standard_input_by_name_is_reading_it():
    report = verify(Permutations(size=5), ["sed", "s/.*: 1}/1/; s/.*size.*/1,1/", "/dev/stdin"])
    assert report.puzzle.size == 2


def test_a_pass_says_what_it_does_not_show():
    report = verify(TRIANGLE, lambda line: every(TRIANGLE)[:9])
    assert report and all(text in str(report) for text in ("9 solutions", "--prints all", "weak evidence"))
    assert not verify("permutations", planted.solver("permutations", "one"), random=3, hard=False).notes


# Causes


def test_an_exit_status_on_clashing_clues_is_not_put_down_to_unchecked_clues():
    report = verify(Sudoku("88" + INKALA[2:]), "false", shrink=False)
    assert "--no-solution-status 1" in str(report) and not report.causes


def test_a_jump_that_does_not_exist_is_the_only_suspect():
    first, *others = every(TRIANGLE)
    report = verify(TRIANGLE, lambda _: [others[-1], first.replace("(6,1", "(7,1", 1)], shrink=False)
    assert causes(report).endswith("every illegal solution jumps 7 to 1")


@pytest.mark.parametrize(
    ("puzzle", "prints", "answer", "cause"),
    [
        (CHIRAL, "count", lambda: count(CHIRAL, up_to_symmetry=True).distinct, "number of classes"),
        (
            CHIRAL,
            "all",
            lambda: solve(CHIRAL, all=True, up_to_symmetry=True).solutions,
            "one solution of each",
        ),
        (
            CHIRAL,
            "count",
            lambda: (
                count(
                    CHIRAL,
                ).count
                * 24
            ),
            "copies of a piece",
        ),
        (CHIRAL, "count", lambda: count(CHIRAL.with_keys(flips=False)).count, "never turns a piece"),
        (CHIRAL, "all", lambda: every(Pack(board="4x4", pieces=".#/.#/##:4", flips=False)), "never turns"),
        (CHIRAL, "all", lambda: every(Pack(board="4x4", pieces="#./#./##:4", flips=False)), "never turns"),
        (Cover(options="A; B; A B"), "all", lambda: ["0 1", "2"], "numbered from 0"),
        (Cover(options="A X; B X; B", secondary="X"), "count", lambda: 2, "secondary"),
        (Permutations(6), "count", lambda: 720 % 256, "lowest 8 bits"),
        (Permutations(8), "count", lambda: 40320 - 65536, "lowest 16 bits"),
        (Permutations(7), "count", lambda: 999, "stop counting"),
        (Sudoku("88" + INKALA[2:]), "one", lambda: SOLVED, "never checks the clues"),
        (TRIANGLE.with_keys(shortest=True), "count", lambda: len(every(TRIANGLE)), "shortest=true"),
    ],
)
def test_a_usual_cause_is_named(puzzle, prints, answer, cause):
    assert cause in causes(verify(puzzle, lambda line: answer(), prints=prints, shrink=False))


def test_a_jump_that_takes_the_wrong_peg_is_found_though_a_later_one_breaks_the_rules():
    lines = json.loads(TRIANGLE.to_line())["lines"]
    table = {ends: over for a, over, b in lines for ends in ((a, b), (b, a))} | {(0, 3): 2}

    def games(pegs):
        yield from [""] * (len(pegs) == 1)
        for (source, target), over in table.items():
            if {source, over} <= pegs and target not in pegs:
                yield from (f"({source},{target}){rest}" for rest in games(pegs ^ {source, over, target}))

    assert "0 to 3 over 2" in causes(verify(TRIANGLE, lambda line: games(TRIANGLE.start), shrink=False))


def test_no_cause_is_made_up():
    assert not verify(CHIRAL, lambda line: 9, prints="count").causes
    assert not verify(Permutations(3), lambda line: "1,1,2").causes


# Options


def careless(line):
    """It fills a grid whose clues clash, and crashes on an empty one."""
    if set(line) == {"."}:
        raise ValueError
    puzzle = Sudoku(line)
    return line.replace(".", "1") if puzzle.obstacle() else solve(puzzle, limit=1, strategy="plain").solutions


SMALL = {"keys": {"box": "2x2"}, "seed": 1, "random": 25, "strategy": "plain", "hard": False}


def test_keep_going_lists_each_kind_once():
    assert verify("sudoku", careless, **SMALL).faults == ("illegal",)
    report = verify("sudoku", careless, keep_going=True, **SMALL)
    assert (report.faults, report.cases) == (("illegal", "crash"), 25)
    assert report.to_json()["others"][0]["counterexample"] == "." * 16


def test_only_holds_for_the_cases_and_the_shrinking(tmp_path):
    assert verify("sudoku", careless, only="solvable", **SMALL).fault == "crash"
    assert verify("sudoku", careless, only="unique", **SMALL).cases == 25

    def echo(line):
        with (tmp_path / "lines").open("a") as log:
            print(line, file=log)
        return line

    report = verify("sudoku", echo, only="unique", **SMALL)
    lines = (tmp_path / "lines").read_text().split()
    assert report.fault == "illegal" and len(lines) > 1
    assert {count(line, strategy="plain").count for line in lines} == {1}
    with pytest.raises(PuzzleError, match="no puzzle is unique"):
        verify(Permutations(3), lambda line: "1,2,3", only="unique")


def test_no_shrink_shows_the_case_as_found():
    report = verify("sudoku", careless, shrink=False, **SMALL)
    assert report.counterexample.count(".") < verify("sudoku", careless, **SMALL).counterexample.count(".")


@pytest.mark.parametrize(("bits", "size"), [(8, 6), (16, 9), (32, 13), (64, 21)])
def test_a_small_counter_is_overflowed(bits, size):
    report = verify(
        "permutations", lambda line: factorial(json.loads(line)["size"]) % 2**bits, prints="count"
    )
    assert report.puzzle.size == size and f"{bits} bits" in causes(report)


def test_up_to_symmetry_wants_one_of_each_class():
    classes = list(solve(CHIRAL, all=True, up_to_symmetry=True).solutions)

    def judged(answer, prints="all"):
        return verify(CHIRAL, lambda line: answer, prints=prints, up_to_symmetry=True, shrink=False)

    assert judged(classes) and judged(len(classes), "count")
    assert judged(classes[1:]).fault == "missing" and len(judged(classes[1:]).details) == 1
    assert judged(every(CHIRAL)).fault == "repeated"
    assert "leave out --up-to-symmetry" in causes(judged(len(every(CHIRAL)), "count"))
    with pytest.raises(PuzzleError, match="no symmetries"):
        verify(Permutations(2), lambda line: 1, prints="count", up_to_symmetry=True)


@pytest.mark.parametrize("form", [tuple, lambda row: " ".join(map(str, row)), json.dumps])
def test_a_family_in_one_file_is_served_too(form):
    def solver(line):
        return [
            form(json.loads(text))
            for text in solve("queens", keys={"n": json.loads(line)["n"]}, all=True).solutions
        ]

    assert verify("queens", solver, prints="all", random=6, hard=False)
    assert verify("queens", lambda line: solver(line)[:3], prints="all", random=6).puzzle.n == 5
