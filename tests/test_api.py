"""Every verb as a function."""

import inspect

import pytest
import typer.main
from helpers import cli

import puzzlelab
from puzzlelab.cli.main import build_app
from puzzlelab.cli.printers import PRINTERS


@pytest.mark.parametrize("verb", PRINTERS)
def test_each_option_is_an_argument_of_the_function(verb):
    options = typer.main.get_command(build_app()).commands[verb].params
    arguments = inspect.signature(getattr(puzzlelab, {"list": "describe"}.get(verb, verb))).parameters
    assert {option.name for option in options} - {"as_json", "watch"} == set(arguments) - {"file", "data"}


def test_export_and_prove(tmp_path):
    puzzlelab.export("queens", tmp_path / "queens.toml", keys={"n": 6})
    assert puzzlelab.prove(tmp_path / "queens.toml", tmp_path / "proof").count == 4
    assert len((tmp_path / "proof" / "solutions.txt").read_text().splitlines()) == 4


def test_generate_explain_and_describe():
    (made,) = puzzlelab.generate("sudoku", keys={"size": 4}, seed=1)
    assert made.to_line() == cli("generate", "sudoku", "size=4", "--seed", 1).out.strip()
    assert puzzlelab.explain(made).to_json()["count"] == 1
    assert puzzlelab.describe("queens") == cli("list", "queens", "--json").json
