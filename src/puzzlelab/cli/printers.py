"""How each verb's reports are printed, and what exit status they mean."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from puzzlelab.cli.answering import AnswerPrinter, Printer
from puzzlelab.cli.console import Exit, exit_status, say, say_json, show, warn
from puzzlelab.core.discovery import family_of
from puzzlelab.core.family import Explanation
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result
from puzzlelab.families import FAMILY_NAMES, family_named
from puzzlelab.io.text import plural

if TYPE_CHECKING:
    from puzzlelab.verbs.check.report import CheckReport, RandomCheck
    from puzzlelab.verbs.compare.output import CompareReport
    from puzzlelab.verbs.compare.runs import Comparison
    from puzzlelab.verbs.draw import Drawn
    from puzzlelab.verbs.estimate.figures import Estimate
    from puzzlelab.verbs.explore import Exploration
    from puzzlelab.verbs.export import Export
    from puzzlelab.verbs.prove import Certificate
    from puzzlelab.verbs.verify.report import VerifyReport

_BY_VERDICT = {True: Exit.ANSWERED, False: Exit.FAILED, None: Exit.OPEN}
_BY_STATUS = {"complete": Exit.ANSWERED, "interrupted": Exit.INTERRUPTED}
_MOST_FAULTS_LISTED = 20


class _CheckPrinter(Printer):
    _HEADINGS = ("puzzle", "method", "solutions", "optimum", "seconds", "verdict")
    _LEAST_WIDTHS = (16, 30, 18, 10, 9)
    _widths: tuple[int, ...] = ()

    def print(self, place: str | None, report: Any) -> Exit:
        if self.as_json:
            say_json(({"puzzle": place} if place else {}) | report.to_json())
        elif place is None:
            self._print_tally(report)
        else:
            self._print_rows(place, report)
        if place and report.missing:
            warn(report.missing)
        elif report.caveat and not self.as_json:
            say(f"Note: {report.caveat}.")
        return _BY_VERDICT[report.agree]

    def _print_rows(self, place: str, report: CheckReport) -> None:
        rows: list[tuple[str, ...]] = []
        verdict = report.verdict + (", as published" if report.agree and report.has_published else "")
        for index, result in enumerate(report.runs):
            name, said = (place, verdict) if index == 0 else ("", "")
            method = result.method + (" (count)" if result.stats.get("counted") else "")
            best = "" if result.best is None else f"{result.best:,}"
            found = f"{result.status}, >= {result.found:,}" if result.count is None else f"{result.count:,}"
            found += "" if result.distinct is None else f" ({result.distinct:,} distinct)"
            rows.append((name, method, found, best, f"{result.seconds:.3f}", said))
        # Each puzzle is printed when it is done. If it needs wider columns, they get a new heading.
        before = self._widths or self._LEAST_WIDTHS
        widths = tuple(max([width, *(len(row[at]) for row in rows)]) for at, width in enumerate(before))
        for *cells, said in [self._HEADINGS] * (widths != self._widths) + rows:
            say(
                " ".join(
                    f"{cell:{side}{width}}" for cell, side, width in zip(cells, "<<>>>", widths, strict=True)
                )
                + f"  {said}".rstrip()
            )
        self._widths = widths
        if report.sampling:
            say(f"  {report.sampling}")
        for difference in report.differences:
            say(f"  ! {difference}")

    def _print_tally(self, tally: RandomCheck) -> None:
        notes = {
            plural(tally.cases, "case"): True,
            f"{tally.open:,} left open by a limit": tally.open,
            f"{tally.refused:,} beyond the models or searches": tally.refused,
            f"seed {tally.seed}": True,
            "interrupted": tally.interrupted,
        }
        say(f"{tally.family}: {tally.verdict} ({', '.join(filter(notes.get, notes))})")
        if tally.refusal and not tally.agreed:
            say(f"  {tally.refusal}")
        if found := tally.disagreement:
            say(f"  puzzle: {json.dumps({'family': tally.family, **found.puzzle.to_keys()})}")
            for difference in found.failure.differences:
                say(f"  ! {difference}")
            say(f"  shrunk in {plural(found.steps, 'step')}; a file with that line is a puzzle for `check`")


class _VerifyPrinter(Printer):
    _later_faults: tuple[str, ...] = ()
    _failures = 0

    def print(self, place: str | None, report: VerifyReport) -> Exit:
        """A report with a place is for one puzzle of a file. The last, with none, is the total."""
        if place is not None:
            if self.as_json:
                say_json({"puzzle": place} | report.to_json())
            self._failures += report.passed is False
            if report.fault and 1 < self._failures <= _MOST_FAULTS_LISTED:
                self._later_faults += (f"  {place}: {report.details[0]}",)
            return Exit.ANSWERED
        if self.as_json and report.seed is not None:
            say_json(report.to_json())
        elif not self.as_json and (report.cases or Exit.BAD_INPUT not in self.statuses):
            say(str(report))
            if self._later_faults:
                say(f"{self._failures:,} puzzles failed in all; the next ones:")
                say("\n".join(self._later_faults))
        return _BY_VERDICT[report.passed]

    def remark(self, text: str) -> None:
        (say if text.startswith("saved") and not self.as_json else warn)(text)


class _ComparePrinter(Printer):
    def print(self, place: str | None, report: Any) -> Exit:
        if place is None:
            self._print_total(report)
            return Exit.ANSWERED
        for row in report.to_json() if self.as_json else ():
            say_json(row)
        return self._status_of(report)

    def _print_total(self, report: CompareReport) -> None:
        if not self.as_json:
            say("\n".join([f"{report.title}: {report.question}", "", *report.lines(), "", report.verdict]))
        for difference in report.differences:
            warn(difference) if self.as_json else say(f"  ! {difference}")
        for note in report.notes():
            warn(note)

    def _status_of(self, comparison: Comparison) -> Exit:
        """A run without an answer is only a row, unless the user's input is at fault or no run has one."""
        seen = {run.status for run in comparison.runs}
        if comparison.agree is False:
            return Exit.FAILED
        if "failed" in seen:
            return Exit.BAD_INPUT
        if any(run.answered for run in comparison.runs):
            return Exit.ANSWERED
        return Exit.OPEN if seen & {"timeout", "memory"} else Exit.BAD_INPUT


class _DrawPrinter(Printer):
    def print(self, place: str | None, report: Drawn) -> Exit:
        for index, (title, text) in enumerate(report.texts):
            if self.as_json:
                say_json({"title": title, "drawing": text.plain})
                continue
            if title:
                say(f"\n{title}" if index else title)
            show(text)
        if report.files and self.as_json:
            say_json({"puzzles": report.puzzles, "files": list(map(str, report.files))})
        elif report.files:
            apart = "".join(f", and solved in {file}" for file in report.files[1:])
            say(f"{plural(report.puzzles, 'puzzle')} drawn in {self.output}{apart}")
        return Exit.OPEN if report.unsettled else Exit.ANSWERED


class _EstimatePrinter(Printer):
    def print(self, place: str | None, report: Estimate) -> Exit:
        self.show(place, report, lambda: "\n".join(report.lines()))
        return _BY_STATUS.get(report.status, Exit.OPEN)


class _ExplanationPrinter(Printer):
    def print(self, place: str | None, report: Explanation | Result) -> Exit:
        if isinstance(report, Result):
            product = {"explain": "explanation", "rate": "rating"}.get(self.verb, self.verb)
            known = f" There is no solution: {report.reason}." if report.reason else ""
            text = f"The {product} is unfinished ({report.status}).{known}"
            status = exit_status(Question(), report)
        else:
            has_none = report.fields.get("hints") == [] or report.fields.get("rating", 0) is None
            text, status = str(report), Exit.FAILED if has_none else Exit.ANSWERED
        separator = " " if self.verb == "rate" else "\n"  # a file's ratings make a table
        self.show(place, report, lambda: text if self.is_single else f"{place}:{separator}{text}")
        return status


class _ExplorePrinter(Printer):
    def print(self, place: str | None, report: Exploration) -> Exit:
        self.show(place, report, lambda: str(report) if self.is_single else f"{place}: {report.summary}")
        return _BY_STATUS.get(report.status, Exit.OPEN)


class _ExportPrinter(Printer):
    def print(self, place: str | None, report: Export) -> Exit:
        if not self.output and report.status == "complete":
            link = report.text.strip()
            say_json({"format": report.format, "link": link}) if self.as_json else say(link)
        elif self.as_json:
            say_json(report.to_json())
        elif report.status == "complete":
            sizes = [report.format]
            if report.variables is not None and report.constraints is not None:
                counts = plural(report.variables, "variable"), plural(report.constraints, "constraint")
                sizes += [f"model {report.model}", *counts]
            say(f"{self.output} holds {report.holds}  [{', '.join(sizes)}]")
        if report.status in ("timeout", "memory"):
            warn(f"{self.output} is not written: the {report.status.removesuffix('out')} ran out")
        return _BY_STATUS.get(report.status, Exit.OPEN)


class _GeneratePrinter(Printer):
    def print(self, place: str | None, report: Puzzle[Any] | str) -> Exit:
        if isinstance(report, str):
            warn(f"{place} is unfinished ({report})")
            return _BY_STATUS.get(report, Exit.OPEN)
        if self.as_json:
            say_json({"family": report.family, **report.to_keys()})
        else:
            say(family_of(report).as_set(report))
        return Exit.ANSWERED


class _ProvePrinter(Printer):
    def print(self, place: str | None, report: Certificate) -> Exit:
        folder = Path(self.output or "")
        proofs = [f"  {folder / name}.cnf and .drat: {claim}" for name, claim in report.claims.items()]
        about = f"The certificate is about the encoding; {folder / 'claim.txt'} says what it claims."
        lines = [report.summary, *proofs, about if proofs else "No certificate is written."]
        self.show(None, report, lambda: "\n".join(lines))
        return exit_status(Question(), report.result)


class _ListPrinter(Printer):
    def print(self, place: str | None, report: Any) -> Exit:
        if self.as_json:
            for each in report if isinstance(report, list) else [report]:
                say_json(each)
        elif isinstance(report, list):
            rows = (
                (p["name"], p["family"], _answer(p["published"]), p["published"]["title"]) for p in report
            )
            _section("Puzzles", rows)
            _section("Families", ((name, family_named(name).summary) for name in FAMILY_NAMES))
            say("`puzzlelab list FAMILY` shows a family's keys; --json gives each answer's source.")
        else:
            say(f"{report['family']}: {report['summary']}\n")
            _section("Keys", report["keys"].items())
            _section("Models (--model)", ((name, model["idea"]) for name, model in report["models"].items()))
            _section("Strategies (--strategy)", report["strategies"].items())
            if files := dict.fromkeys(model["file"] for model in report["models"].values()):
                say("\n  ".join(["The models are in:", *files]))
        return Exit.ANSWERED


def _answer(published: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{field} {int(published[field]):,}" for field in ("count", "best") if field in published
    )


def _section(title: str, rows: Iterable[tuple[str, ...]]) -> None:
    table = list(rows)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    say(title if table else f"{title}: none")
    for row in table:
        say("  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    say()


PRINTERS: dict[str, type[Printer]] = {
    "solve": AnswerPrinter,
    "count": AnswerPrinter,
    "check": _CheckPrinter,
    "verify": _VerifyPrinter,
    "compare": _ComparePrinter,
    "draw": _DrawPrinter,
    "estimate": _EstimatePrinter,
    "explain": _ExplanationPrinter,
    "explore": _ExplorePrinter,
    "export": _ExportPrinter,
    "generate": _GeneratePrinter,
    "hint": _ExplanationPrinter,
    "list": _ListPrinter,
    "prove": _ProvePrinter,
    "rate": _ExplanationPrinter,
}
"""`--help` lists the commands in this order."""
