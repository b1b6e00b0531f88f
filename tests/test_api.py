"""Every verb as a function."""

import inspect

import pytest
import typer.main
from helpers import cli

import puzzlelab
from puzzlelab.cli.main import VERBS, build_app

ONLY_IN_A_TERMINAL = {"as_json", "watch", "puzzle", "family", "keys"}
FOR_FILES_OF_PUZZLES = {"solve": {"output", "checkpoint", "cluster"}, "verify": {"output"}}


@pytest.mark.parametrize("verb", [verb for verb in VERBS if verb != "list"])
def test_each_option_is_an_argument(verb):
    options = typer.main.get_command(build_app()).commands[verb].params
    flags = {
        max(o.opts, key=len)
        .lstrip("-")
        .replace("no-shrink", "shrink")
        .replace("no-hard", "hard")
        .replace("-", "_")
        for o in options
        if o.name not in ONLY_IN_A_TERMINAL
    }
    arguments = {name.removesuffix("s") for name in inspect.signature(getattr(puzzlelab, verb)).parameters}
    assert {flag.removesuffix("s") for flag in flags - FOR_FILES_OF_PUZZLES.get(verb, set())} <= arguments


def test_export_and_prove(tmp_path):
    puzzlelab.export("queens", tmp_path / "queens.toml", keys={"n": 6})
    assert puzzlelab.prove(tmp_path / "queens.toml", tmp_path / "proof").count == 4
    assert len((tmp_path / "proof" / "solutions.txt").read_text().splitlines()) == 4


def test_generate_explain_and_describe():
    (made,) = puzzlelab.generate("sudoku", keys={"size": 4}, seed=1)
    assert made.to_line() == cli("generate", "sudoku", "size=4", "--seed", 1).out.strip()
    assert puzzlelab.explain(made).to_json()["count"] == 1
    assert puzzlelab.describe("queens") == cli("list", "queens", "--json").json
