"""Certificates, judged by an outside checker."""

import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest
from dratify import check_proof, parse_dimacs
from helpers import COMMAND, cli

import puzzlelab
from puzzlelab import Cover, Pack, Peg, Permutations, PuzzleError, Sudoku
from puzzlelab.engines.sat.backends import PROVERS
from puzzlelab.verbs.prove import prove

SHORTEST = Peg(board="triangle:4", empty=1, shortest=True)

# Each pigeon needs a hole of its own, and there is one hole too few: hard for any resolution proof.
PIGEONS = """
from puzzlelab.modelling import Decisions

def cnf(puzzle, formula):
    sits = [[formula.var() for _ in range(puzzle.size - 1)] for _ in range(puzzle.size)]
    for pigeon in sits:
        formula.add(pigeon)
    for hole in zip(*sits):
        formula.at_most_one(hole)
    return Decisions(sits[0], tuple)
"""


def accepted(cnf, drat):
    return check_proof(parse_dimacs(cnf), drat).ok


def pair(folder, name):
    return (folder / f"{name}.cnf").read_text(), (folder / f"{name}.drat").read_text()


@pytest.mark.parametrize(
    ("puzzle", "proofs"),
    [(Permutations(size=4), ["no-more"]),
     (SHORTEST, ["no-more", "none-better"]),
     (Peg(board="triangle:4", empty=4, shortest=True), ["no-solution"]),
     (Peg(board="#oo", shortest=True), ["no-more", "none-better"]),
     (Sudoku("12..34.........."), ["no-more"]),
     (Sudoku("11.............."), ["no-solution"]),
     (Cover(options="A B; B C; C D; A D; A C"), ["no-more"]),
     (Cover(items="A B", options="A"), ["no-solution"]),
     (Pack(board="3x4", pieces="I2:any"), ["no-more"]),
     (Pack(board="4x4", pieces="T4:any,I3:0-1", most=True), ["no-more", "none-better"])],
    ids=lambda value: getattr(value, "family", ""),
)  # fmt: skip
def test_an_outside_checker_accepts_the_certificate(tmp_path, puzzle, proofs):
    certificate = prove(puzzle, tmp_path)
    searched = puzzlelab.solve(puzzle, all=True, strategy="plain")
    assert list(certificate.claims) == proofs
    assert all(accepted(*pair(tmp_path, name)) for name in proofs)
    assert (certificate.result.count, certificate.result.best) == (searched.count, searched.best)
    assert sorted((tmp_path / "solutions.txt").read_text().splitlines()) == sorted(searched.solutions)
    assert puzzlelab.load(tmp_path / "puzzle.toml") == [puzzle]
    assert "about the encoding" in (tmp_path / "claim.txt").read_text()


@pytest.mark.parametrize("prover", PROVERS)
@pytest.mark.parametrize("puzzle", [SHORTEST, Permutations(size=1)], ids=["search", "propagation alone"])
def test_every_prover_is_accepted(tmp_path, prover, puzzle):
    certificate = prove(puzzle, tmp_path, engine=f"sat:{prover}")
    assert certificate.claims and all(accepted(*pair(tmp_path, name)) for name in certificate.claims)


def test_damaged_certificates_are_rejected(tmp_path):
    prove(Permutations(size=4), tmp_path)
    cnf, drat = pair(tmp_path, "no-more")
    steps = drat.splitlines(keepends=True)
    assert not accepted(cnf, "0\n")
    assert not accepted(cnf, "".join(steps[: len(steps) // 4]) + "0\n")
    assert not accepted(cnf, "1 0\n" + drat)
    # With one solution no longer excluded, the formula is satisfiable.
    assert not accepted(cnf[: cnf.rindex("\n", 0, -1)] + "\n1 -1 0\n", drat)


def test_the_command_with_a_model_of_the_users(tmp_path):
    (tmp_path / "pigeons.py").write_text(PIGEONS)
    ran = cli("prove", "permutations", "size=5", "--model", "pigeons.py", "-o", "out", "--json", cwd=tmp_path)
    assert (ran.status, ran.json["count"], list(ran.json["proofs"])) == (0, 0, ["no-solution"])
    assert accepted(*pair(tmp_path / "out", "no-solution"))
    assert (tmp_path / "out" / "model.py").read_text() == PIGEONS


def test_a_time_limit_leaves_the_earlier_certificate_as_it_was(tmp_path):
    (tmp_path / "pigeons.py").write_text(PIGEONS)
    prove(Permutations(size=2), tmp_path / "out")
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    words = ["permutations", "size=20", "--model", "pigeons.py", "--time-limit", "0.3", "-o", "out", "--json"]
    ran = cli("prove", *words, cwd=tmp_path)
    assert (ran.status, ran.json["status"], ran.json["count"]) == (3, "timeout", None)
    assert before == {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}


def test_an_interrupt_during_the_proof_leaves_no_file_and_no_process(tmp_path):
    words = [*COMMAND, "prove", "permutations", "size=30", "-o", tmp_path / "out"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        parent = psutil.Process(process.pid)
        while not (workers := parent.children()):
            assert process.poll() is None
            time.sleep(0.005)
        workers[0].suspend()
        process.send_signal(signal.SIGTERM)
        process.communicate()
    assert process.returncode == 130
    assert not list(tmp_path.iterdir())
    deadline = time.monotonic() + 60
    with suppress(psutil.NoSuchProcess):
        while workers[0].status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.01)


def test_a_new_certificate_replaces_the_whole_of_an_old_one_and_nothing_else(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    prove(SHORTEST, tmp_path)
    prove(Permutations(size=2), tmp_path)
    assert [path.name for path in tmp_path.glob("*.cnf")] == ["no-more.cnf"]
    assert (tmp_path / "notes.txt").read_text() == "mine"
    with pytest.raises(PuzzleError, match="is an input"):
        prove(tmp_path / "puzzle.toml", tmp_path)


def test_a_file_of_the_users_is_never_replaced(tmp_path):
    (tmp_path / "model.py").write_text("mine")
    with pytest.raises(PuzzleError, match="in the way"):
        prove(Permutations(size=2), tmp_path)


@pytest.mark.parametrize(
    ("puzzle", "settings", "says"),
    [(Permutations(size=2), {"engine": "sweep"}, "only a SAT solver"),
     (Permutations(size=2), {"engine": "cpsat"}, "only a SAT solver"),
     (Permutations(size=2), {"engine": "sat:maplesat"}, "no proof")],
)  # fmt: skip
def test_what_cannot_be_proved_is_refused(tmp_path, puzzle, settings, says):
    with pytest.raises(PuzzleError, match=says):
        prove(puzzle, tmp_path / "out", **settings)
    assert not list(tmp_path.iterdir())
