from pathlib import Path
from typing import Annotated

from typer import Option

from puzzlelab.cli import options
from puzzlelab.cli.console import exit_status, finish, say, say_json
from puzzlelab.cli.progress import Progress
from puzzlelab.core.result import Question
from puzzlelab.core.wording import summary
from puzzlelab.jobs.load import Reading, open_input, split_words
from puzzlelab.jobs.settings import Limits, Settings


def command(
    puzzle: options.PuzzleName,
    keys: options.Keys = None,
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="The folder for the certificate.")
    ] = Path("certificate"),
    engine: Annotated[
        str, Option(metavar="NAME", help="sat, or sat:NAME for a CaDiCaL or Glucose back end.")
    ] = "sat",
    model: options.Model = None,
    amo: options.Amo = None,
    cardinality: options.Cardinality = None,
    integers: options.Integers = None,
    time_limit: options.TimeLimit = None,
    memory: options.Memory = None,
    ignore_unread: options.IgnoreUnread = False,
    at: options.At = None,
    as_json: options.Json = False,
) -> None:
    """Write a certificate that the count or optimum is right.

    It holds the solutions, and pairs of NAME.cnf and NAME.drat with which an outside checker confirms that
    there are no others and none better. It is about the encoding: `check` tests that against the rules.
    """
    from puzzlelab.jobs.prove import prove  # here, so that `puzzlelab --help` does not load PySAT

    puzzles = open_input(
        puzzle, *split_words(keys or []), Limits.of(time_limit, memory), Reading(ignore_unread, at)
    )
    subject = puzzles.only("prove").puzzle
    with Progress() as progress:
        settings = Settings(
            engine=engine,
            model=model,
            tuning=options.tuning(amo, cardinality, None, integers),
            limits=Limits.of(time_limit, memory),
            on_progress=progress.of_meter,
        )
        certificate = prove(subject, output, settings, inputs=[puzzle, puzzles.path, model])

    if as_json:
        say_json(certificate.to_json())
    else:
        say(summary(subject, Question(), certificate.result))
        for name, claim in certificate.claims.items():
            say(f"  {output / name}.cnf and .drat: {claim}")
        say(
            f"The certificate is about the encoding; {output / 'claim.txt'} says what it claims."
            if certificate.claims
            else "No certificate is written."
        )
    finish([exit_status(Question(), certificate.result)])
