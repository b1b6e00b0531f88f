"""The comparisons of one command, gathered by contender and put into words."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import mean, median_low
from typing import Any

from puzzlelab.io.text import plural, printable
from puzzlelab.verbs.cases import Sizes
from puzzlelab.verbs.compare.bench import Terms
from puzzlelab.verbs.compare.runs import Comparison, Run

_MOST_DIFFERENCES = 20


@dataclass(frozen=True)
class Report:
    title: str
    terms: Terms
    comparisons: Sequence[Comparison]
    sizes: Sizes | None = None
    command: str = ""
    """The one that repeats the experiment."""
    is_whole: bool = True
    """False after Ctrl-C."""

    @property
    def is_single(self) -> bool:
        return len(self.comparisons) == 1 and not self.sizes

    @cached_property
    def by_contender(self) -> dict[str, list[Run]]:
        """The runs of each label: first those with the most answers, and among them the quickest."""
        runs: dict[str, list[Run]] = {}
        for comparison in self.comparisons:
            for run in comparison.runs:
                if run.applies:
                    runs.setdefault(run.contender.label, []).append(run)
        return dict(sorted(runs.items(), key=lambda item: _rank(item[1])))

    @property
    def puzzles(self) -> int:
        """With the sizes that no method reached."""
        return len(self.sizes.entries if self.sizes else self.comparisons)

    @cached_property
    def par2(self) -> dict[str, list[float]]:
        """Each method's mean time on each seed, or else each repeat, with twice the limit for no answer."""
        width = len(self.terms.seeds) if len(self.terms.seeds) > 1 else self.terms.repeats

        def charged(run: Run) -> list[float]:
            if run.seeded or width == 1:
                return [
                    each.costs["seconds"] if each.answered else self.terms.penalty for each in run.each_seed
                ]
            return (run.times * width)[:width] if run.answered else [self.terms.penalty] * width

        return {
            label: [
                mean([*times, *[self.terms.penalty] * (self.puzzles - len(runs))])
                for times in zip(*map(charged, runs), strict=True)
            ]
            for label, runs in self.by_contender.items()
        }

    def ties(self) -> Iterator[str]:
        """Neighbours in the ranking, where the one's slowest trial is no quicker than the other's best."""
        ranked = [label for label, runs in self.by_contender.items() if answered_times(runs)]
        for first, second in pairwise(ranked if self.is_whole else ()):
            ours, theirs = self.par2[first], self.par2[second]
            if len(ours) > 1 and max(ours) >= min(theirs):
                yield f"within the noise: {printable(first)} and {printable(second)}"

    @property
    def agree(self) -> bool | None:
        verdicts = {comparison.agree for comparison in self.comparisons}
        return False if False in verdicts else True if verdicts == {True} else None

    @property
    def question(self) -> str:
        limit, seconds, repeats = self.terms.limit, self.terms.limits.seconds, self.terms.repeats
        asked = "count every solution" if limit is None else f"stop at {plural(limit, 'solution')}"
        trials = [f"{len(self.terms.seeds)} seeds"] * (len(self.terms.seeds) > 1) + [str(repeats)] * (
            repeats > 1
        )
        medians = f"; median of {' times '.join(trials)}" if trials else ""
        return f"{asked}; {seconds:g} s for each run{medians}{'' if self.is_whole else '; interrupted'}"

    @property
    def verdict(self) -> str:
        if not self.is_single:
            tally = Counter(comparison.agree for comparison in self.comparisons)
            words = {False: "DISAGREE on", True: "agree on", None: "open, with fewer than two answers, on"}
            parts = [f"{words[verdict]} {tally[verdict]:,}" for verdict in words if tally[verdict]]
            return f"{plural(len(self.comparisons), 'size' if self.sizes else 'puzzle')}: {'; '.join(parts)}"
        finished = len(self.comparisons[0].finishers)
        if self.agree is None and finished > 1:
            return f"open: no run of {' or '.join(self.comparisons[0].silent_sources)} finished"
        if self.agree is None:
            return f"open: {'only one run' if finished else 'no run'} finished, so nothing is cross-checked"
        return f"agree: the {finished} runs that finished give the same answer" if self.agree else "DISAGREE"

    @property
    def differences(self) -> list[str]:
        lines = [
            difference if self.is_single else f"{comparison.place}: {difference}"
            for comparison in self.comparisons
            for difference in comparison.differences
        ]
        more = len(lines) - _MOST_DIFFERENCES
        return lines[:_MOST_DIFFERENCES] + ([f"and {more:,} more"] if more > 0 else [])

    def notes(self) -> Iterator[str]:
        """Why runs have no result: for each contender and kind of fault, the first message."""
        faults: dict[tuple[str, str], list[tuple[str, Run]]] = {}
        for comparison in self.comparisons:
            for run in comparison.runs:
                if run.fault not in (None, "wrong"):
                    kind = run.status if run.applies else "left out"
                    faults.setdefault((run.contender.label, kind), []).append((comparison.place, run))
        for (label, kind), ((place, run), *others) in faults.items():
            where = (
                "" if self.is_single else f" on {place}" + (f" and {len(others):,} more" if others else "")
            )
            yield f"{label}: {kind}{where}: {run.message}"
        for label, runs in self.by_contender.items():
            if any(run.stops_at_one for run in runs):
                yield f"{label}: it prints one solution, where the others count; --limit 1 asks them the same"
            workers = dict(runs[0].contender.solver_options.params).get("num_workers", "1")
            if workers != "1" and self.terms.limit != 1:
                yield f"{label}: it counts on one worker; the others serve only an optimum or --limit 1"
        if self.sizes and len(self.comparisons) < len(self.sizes.entries):
            yield f"no method was run from {self.sizes.entries[len(self.comparisons)].place} on"

    def to_json(self) -> list[dict[str, Any]]:
        return [row for comparison in self.comparisons for row in comparison.to_json()]


def answered_times(runs: Sequence[Run]) -> list[float]:
    return [run.costs["seconds"] for run in runs if run.answered]


def _rank(runs: Sequence[Run]) -> tuple[bool, int, float]:
    times = answered_times(runs)
    return any(run.finds_one for run in runs), -len(times), sum(times)


# Runs as tables of text, the same for the terminal and for HTML.

Row = dict[str, str]
"""Cells by heading."""

TEXT_COLUMNS = ("puzzle", "method", "solutions", "answered")
"""These are aligned left, and all others right."""


def main_table(report: Report) -> list[Row]:
    if report.sizes:
        return _by_size(report)
    if report.is_single:
        return _without_blank_columns([_run_row(runs[0]) for runs in report.by_contender.values()])
    return _without_blank_columns([_total_row(report, runs) for runs in report.by_contender.values()])


def every_run(comparisons: Iterable[Comparison]) -> list[Row]:
    runs = [(each.place, run) for each in comparisons for run in each.runs if run.applies]
    return _without_blank_columns([{"puzzle": place} | _run_row(run) for place, run in runs])


def as_lines(table: Sequence[Row]) -> Iterator[str]:
    rows = [{heading: heading for heading in table[0]}, *table] if table else []
    widths = {heading: max(len(row[heading]) for row in rows) for row in rows[:1] for heading in row}
    for row in rows:
        cells = ((str.ljust if key in TEXT_COLUMNS else str.rjust)(row[key], widths[key]) for key in row)
        yield "  ".join(cells).rstrip()


def milliseconds(seconds: float | None) -> str:
    """Three digits are more than a timing can promise."""
    if seconds is None:
        return ""
    value = seconds * 1000
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2 if value >= 1 else 3}f}"


def _by_size(report: Report) -> list[Row]:
    """A column for each size: its count, and then each method's time or why it has none."""
    blank = {comparison.place: "" for comparison in report.comparisons}
    counts = {"method": "(solutions)"} | blank
    rows = {label: {"method": printable(f"{label}, ms")} | blank for label in report.by_contender}
    for comparison in report.comparisons:
        if comparison.finishers:
            counts[comparison.place] = (
                "DISAGREE" if comparison.differences else _solutions(comparison.finishers[0])
            )
        for run in comparison.runs:
            if run.applies:
                rows[run.contender.label][comparison.place] = _time_or_status(run)
    for label, runs in report.by_contender.items():
        rows[label]["answered"] = f"{len(answered_times(runs)):,} of {report.puzzles:,}"
        scores = report.par2[label] if report.is_whole else []
        rows[label]["PAR-2 ms"] = _score(report, label)
        rows[label]["spread"] = _share(max(scores) - min(scores), mean(scores)) if len(scores) > 1 else ""
    scores_are_blank = dict.fromkeys(("answered", "PAR-2 ms", "spread"), "")
    return _without_blank_columns([counts | scores_are_blank, *rows.values()])


def _score(report: Report, label: str) -> str:
    """After Ctrl-C there is none, since it would charge for the runs that were never made."""
    return milliseconds(mean(report.par2[label])) if report.is_whole else ""


def _time_or_status(run: Run) -> str:
    time = milliseconds(run.costs["seconds"]) if run.has_ended else ""
    return time if run.answered else f"{time} {'WRONG' if run.fault == 'wrong' else run.status}".strip()


def _run_row(run: Run) -> Row:
    costs, answers = run.costs, sum(each.answered for each in run.seeded)
    picked = f": {run.result.method}" if run.result and run.contender.engine == "auto" else ""
    return {
        "method": printable(run.contender.label + picked),
        "solutions": _solutions(run),
        "seeds answered": f"{answers} of {len(run.seeded)}" if 0 < answers < len(run.seeded) else "",
        "optimum": _number(run.result.best if run.result else None),
        "build ms": milliseconds(costs["build_seconds"]),
        "solve ms": milliseconds(costs["solve_seconds"]) if run.answered else "",
        "total ms": ("" if run.has_ended or not run.result else ">") + milliseconds(costs["seconds"]),
        "spread": _share(costs["spread_seconds"], costs["seconds"]),
        **{size: _number(costs[size]) for size in ("variables", "constraints", "conflicts", "nodes")},
        "peak MB": _megabytes(costs["peak_memory"]),
    }


def _total_row(report: Report, runs: Sequence[Run]) -> Row:
    """Sums over the puzzles that were answered. Sizes are medians, and memory is the most for any puzzle."""

    def over_answers(cost: str, combine: Callable[[list[float]], float] = sum) -> float | None:
        known = [run.costs[cost] for run in runs if run.answered and run.costs[cost] is not None]
        return combine(known) if known else None

    misses = Counter(run.status for run in runs if not run.answered)
    answered = [
        f"{len(answered_times(runs)):,} of {report.puzzles:,}",
        *(f"{n:,} {why}" for why, n in misses.items()),
    ]
    return {
        "method": printable(runs[0].contender.label),
        "answered": ", ".join(answered),
        "PAR-2 ms": _score(report, runs[0].contender.label),
        "build ms": milliseconds(over_answers("build_seconds")),
        "solve ms": milliseconds(over_answers("solve_seconds")),
        "total ms": milliseconds(over_answers("seconds")),
        "spread": _share(over_answers("spread_seconds"), over_answers("seconds")),
        "slowest ms": milliseconds(over_answers("seconds", max)),
        **{size: _number(over_answers(size, median_low)) for size in ("variables", "constraints")},
        **{work: _number(over_answers(work)) for work in ("conflicts", "nodes")},
        "peak MB": _megabytes(max(run.costs["peak_memory"] or 0 for run in runs)),
    }


def _solutions(run: Run) -> str:
    if run.result is None or run.fault:
        return "WRONG" if run.fault == "wrong" else run.status
    if run.result.count is not None:
        return f"{run.result.count:,}"
    bound = f">= {run.result.found:,}"
    return bound if run.answered else f"{run.status}, {bound}"


def _number(value: float | None) -> str:
    return "" if value is None else f"{int(value):,}"


def _share(part: float | None, whole: float | None) -> str:
    return "" if part is None or not whole else f"{part / whole:.0%}"


def _megabytes(size: int | None) -> str:
    return f"{size / 2**20:,.0f}" if size else ""


def _without_blank_columns(rows: list[Row]) -> list[Row]:
    used = {heading for row in rows for heading, cell in row.items() if cell}
    return [{heading: cell for heading, cell in row.items() if heading in used} for row in rows]
