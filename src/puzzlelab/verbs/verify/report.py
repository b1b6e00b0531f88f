"""What `verify` found: for people, as JSON, and as JUnit XML, which CI systems show as tests."""

import textwrap
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from xml.etree import ElementTree

from puzzlelab.core.discovery import family_of
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Status
from puzzlelab.errors import PuzzleError
from puzzlelab.io.text import html_report, plural, printable
from puzzlelab.verbs.verify.protocol import Fault, Verdict
from puzzlelab.verbs.verify.reference import Reference


@dataclass(frozen=True)
class Coverage:
    sizes: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    """The least and the most of each measure, such as `clues`."""
    kinds: Mapping[str, int] = field(default_factory=dict)
    """The number of cases of each kind."""

    @classmethod
    def of(cls, reference: Reference, verdict: Verdict, hard_kind: str | None = None) -> "Coverage":
        """One case that the solver has passed."""
        sizes = dict(family_of(reference.puzzle).sizes(reference.puzzle))
        solutions = verdict.claimed or verdict.legal
        if reference.prints != "one":
            sizes["solutions"] = solutions
        kind = hard_kind or ("solvable" if solutions else "unsolvable")
        return cls({name: (size, size) for name, size in sizes.items()}, {kind: 1})

    def __or__(self, other: "Coverage") -> "Coverage":
        sizes = dict(self.sizes)
        for name, (least, most) in other.sizes.items():
            before = sizes.get(name, (least, most))
            sizes[name] = min(before[0], least), max(before[1], most)
        return Coverage(sizes, dict(Counter(self.kinds) + Counter(other.kinds)))

    def __str__(self) -> str:
        sizes = ", ".join(
            f"{name} {least:,}" + (f" to {most:,}" if most > least else "")
            for name, (least, most) in self.sizes.items()
        )
        kinds = ", ".join(f"{kind} ({cases:,})" for kind, cases in self.kinds.items())
        return "; ".join(filter(None, [sizes, kinds]))

    def to_json(self) -> dict[str, Any]:
        return {"sizes": {name: list(span) for name, span in self.sizes.items()}, "kinds": dict(self.kinds)}


def size_in_words(puzzle: Puzzle[Any]) -> str:
    sizes = family_of(puzzle).sizes(puzzle)
    return ", ".join(f"{name} {size:,}" for name, size in sizes.items()) or puzzle.to_line()


_LAST_LINES_SHOWN = 6


@dataclass(frozen=True, kw_only=True, repr=False)
class VerifyReport:
    """True only if the solver passed. `str` gives the whole account, and so does `assert_passed`."""

    passed: bool | None
    """None when no fault was seen, but a limit or ambiguous output left some case open."""
    status: Status = "complete"
    fault: Fault | None = None
    puzzle: Puzzle[Any] | None = None
    """The smallest puzzle found that shows the fault."""
    counterexample: str | None = None
    """That puzzle as the solver read it."""
    details: tuple[str, ...] = ()
    """Each thing wrong with the answer to that puzzle; or, with no fault, why a case is open."""
    expected: str | None = None
    """The right answer to it, in words."""
    stderr: str = ""
    """The end of a crashed program's standard error, or of a function's traceback."""
    origin: str | None = None
    """Where the fault was first seen, and how far it was shrunk."""
    cases: int = 0
    hard_cases: int = 0
    """Those that were judged on top of `cases`."""
    covered: Coverage = field(default_factory=Coverage, hash=False)
    """The sizes and kinds of the cases that it passed."""
    slow: tuple[str, ...] = ()
    """The hard cases that it did not finish. They are no fault."""
    open_cases: int = 0
    skipped_lines: int = 0
    """Lines of output that were no attempt at an answer."""
    seed: int | None = None
    causes: tuple[str, ...] = ()
    """The usual mistakes that would explain the fault."""
    notes: tuple[str, ...] = ()
    """What limits the verdict, and options that may help."""
    command: str | None = None
    """A command line with which the solver's answers can be read, if they could not with this one."""
    others: tuple["VerifyReport", ...] = ()
    """The first report of each further kind of fault."""
    to_replay: tuple[Puzzle[Any], ...] = ()
    """Not public: the puzzles to save. There are none if a mended solver would fail them too."""
    published: Mapping[str, int] = field(default_factory=dict, hash=False)
    """Not public: the figures that the puzzle was judged by. They are saved with it."""

    @property
    def faults(self) -> tuple[Fault, ...]:
        """Each kind of fault that was found, once."""
        return tuple(report.fault for report in (self, *self.others) if report.fault)

    def assert_passed(self) -> None:
        """For a test: raise an `AssertionError` with the whole account, unless the solver passed."""
        __tracebackhide__ = True  # pytest then points at the caller's line
        if not self.passed:
            raise AssertionError(str(self))

    def _repr_html_(self) -> str:
        heading, *details = str(self).splitlines()
        return html_report(heading, notes=["\n".join(details)] if details else [])

    def to_json(self) -> dict[str, Any]:
        others = [{name: getattr(other, name) for name in _FAULT_FIELDS} for other in self.others]
        fields = {name: getattr(self, name) for name in _JSON_FIELDS}
        return fields | {"covered": self.covered.to_json(), "others": others}

    def __bool__(self) -> bool:
        return self.passed is True

    def __repr__(self) -> str:
        finding = f" {self.details[0]} on {self.counterexample}" if self.fault else ""
        return f"<VerifyReport {_headline(self)}{finding}>"

    def __str__(self) -> str:
        lines = [_headline(self), *self._rows()]
        for other in self.others:
            lines += [f"also: {other.fault}", *other._rows()]
        lines += _labelled("slow", "\n".join(self.slow))
        return "\n".join([*lines, *_labelled("note", "\n".join(self.notes))])

    def _rows(self) -> Iterator[str]:
        last_words = "\n".join(self.stderr.strip("\n").splitlines()[-_LAST_LINES_SHOWN:])
        rows = {
            "input": self.counterexample,
            "right answer": self.expected,
            "fault" if self.fault else "open": "\n".join(self.details),
            "last words": textwrap.dedent(last_words),
            "likely cause": "\n".join(self.causes),
            "found on": self.origin,
            "this works": self.command,
        }
        for label, text in rows.items():
            yield from _labelled(label, text)


def _labelled(label: str, text: str | None) -> list[str]:
    return [f"  {'' if index else label:<14}{line}" for index, line in enumerate((text or "").splitlines())]


_FAULT_FIELDS = ("fault", "counterexample", "details", "expected", "stderr", "origin", "causes")
_JSON_FIELDS = (
    "status", "passed", "fault", "counterexample", "details", "expected", "stderr", "origin",
    "cases", "open_cases", "skipped_lines", "seed", "faults", "causes", "notes", "command",
    "hard_cases", "slow",
)  # fmt: skip


def combined(earlier: VerifyReport, later: VerifyReport, *, each_kind: bool = False) -> VerifyReport:
    """One report for both: the totals, and the account of the first fault or else the first open case."""
    gravest = max(earlier, later, key=lambda report: (report.passed is False, report.passed is None))
    is_new_kind = earlier.fault and later.fault and later.fault not in earlier.faults
    return replace(
        gravest,
        others=(*earlier.others, later) if is_new_kind and each_kind else earlier.others,
        notes=tuple(dict.fromkeys(earlier.notes + later.notes)),
        status="interrupted" if later.status == "interrupted" else gravest.status,
        cases=earlier.cases + later.cases,
        slow=earlier.slow + later.slow,
        hard_cases=earlier.hard_cases + later.hard_cases,
        covered=earlier.covered | later.covered,
        open_cases=earlier.open_cases + later.open_cases,
        skipped_lines=earlier.skipped_lines + later.skipped_lines,
        seed=earlier.seed,
    )


def _headline(report: VerifyReport) -> str:
    notes = [plural(report.cases, "case")]
    if report.hard_cases:
        notes.append(plural(report.hard_cases, "hard case"))
    if report.open_cases:
        notes.append(f"{report.open_cases:,} left open")
    if report.skipped_lines:
        notes.append(f"{plural(report.skipped_lines, 'other line')} skipped")
    if report.seed is not None:
        notes.append(f"seed {report.seed}")
    if report.status == "interrupted":
        notes.append("interrupted")
    word = {True: "passed", False: f"FAILED: {', '.join(report.faults)}", None: "open"}[report.passed]
    word += ", but slow on hard cases" if report.passed and report.slow else ""
    covered = f": {report.covered}" if report.passed and report.covered.kinds else ""
    return f"{word} ({', '.join(notes)}){covered}"


class JUnit:
    """A fault is a failure. A case that is left open is an error, so that it never looks like a pass."""

    def __init__(self, name: str) -> None:
        self._suite = ElementTree.Element("testsuite", name=_xml_text(f"puzzlelab verify {name}"))
        self._name = _xml_text(name)
        self._began = self._last = time.perf_counter()

    def add(self, place: str, report: VerifyReport | PuzzleError) -> None:
        seconds, self._last = time.perf_counter() - self._last, time.perf_counter()
        case = ElementTree.SubElement(
            self._suite, "testcase", name=_xml_text(place), classname=self._name, time=f"{seconds:.3f}"
        )
        if isinstance(report, PuzzleError):
            ElementTree.SubElement(case, "error", type="bad-input", message=_xml_text(str(report)))
        elif not report.passed:
            message = _xml_text(report.details[0] if report.details else report.status)
            tag = "failure" if report.fault else "error"
            ElementTree.SubElement(case, tag, type=report.fault or "open", message=message).text = _xml_text(
                str(report)
            )

    def to_xml(self) -> bytes:
        kinds = {"tests": "testcase", "failures": "*/failure", "errors": "*/error", "skipped": "*/skipped"}
        totals = {name: str(len(self._suite.findall(path))) for name, path in kinds.items()}
        self._suite.attrib |= totals | {"time": f"{self._last - self._began:.3f}"}
        (root := ElementTree.Element("testsuites")).append(self._suite)
        ElementTree.indent(root)
        return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _xml_text(text: str) -> str:
    """XML cannot hold control characters, which a solver may print."""
    lines = (printable(line).encode(errors="replace").decode() for line in text.split("\n"))
    return "\n".join(lines).replace("\ufffe", "?").replace("\uffff", "?")
