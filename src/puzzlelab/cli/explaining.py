"""What the verbs share that print a family's own words on each puzzle."""

from typing import NoReturn

from puzzlelab.cli.console import STDOUT, Exit, exit_status, finish, say, say_json, warn
from puzzlelab.core.entries import Entry
from puzzlelab.core.errors import PuzzleError
from puzzlelab.core.result import Question, Result
from puzzlelab.jobs.explain import explain
from puzzlelab.jobs.load import Reading, open_input, split_words
from puzzlelab.jobs.settings import Limits

_PRODUCTS = {"explain": "explanation", "hint": "hint", "rate": "rating"}


def print_explanations(
    tool: str, puzzle: str, keys: list[str] | None, limits: Limits, reading: Reading, as_json: bool
) -> NoReturn:
    puzzles = open_input(puzzle, *split_words(keys or []), limits, reading)
    statuses = set()
    for entry in puzzles.entries():
        if isinstance(entry.content, PuzzleError):
            warn(f"{entry.place}: {entry.content}")
            statuses.add(Exit.BAD_INPUT)
            continue
        statuses.add(_explain_one(tool, entry, limits, as_json, named=not puzzles.single))
        STDOUT.flush()
        if Exit.INTERRUPTED in statuses:
            break
    finish(statuses)


def _explain_one(tool: str, entry: Entry, limits: Limits, as_json: bool, *, named: bool) -> Exit:
    outcome = explain(entry.puzzle, limits, tool)
    if isinstance(outcome, Result):
        known = f" There is no solution: {outcome.reason}." if outcome.reason else ""
        text = f"The {_PRODUCTS[tool]} is unfinished ({outcome.status}).{known}"
        status = exit_status(Question(), outcome)
    else:
        has_none = outcome.fields.get("hints") == [] or outcome.fields.get("rating", 0) is None
        text, status = str(outcome), Exit.FAILED if has_none else Exit.ANSWERED
    if as_json:
        say_json(outcome.to_json() | {"puzzle": entry.place})
    else:
        separator = " " if tool == "rate" else "\n"  # a file's ratings make a table
        say(f"{entry.place}:{separator}{text}" if named else text)
    return status
