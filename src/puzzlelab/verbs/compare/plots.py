"""Bars for one puzzle, a cactus plot for many and time against size for a range, as SVG to put in a page."""

import io
import warnings
from collections.abc import Callable
from itertools import cycle, product
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from puzzlelab.io.text import printable
from puzzlelab.verbs.compare.report import Report, answered_times, milliseconds

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a dollar sign in a file's name is no formula
    "text.usetex": False,
    "svg.fonttype": "none",  # text stays text, in the browser's fonts
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e3e6ea",
}
# Okabe and Ito's colours, which readers who are colour-blind can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = ("-", "--", ":", "-.")
_ENGINE_COLOURS = {"backtrack": "#009e73", "cpsat": "#0072b2", "sat": "#e69f00", "program": "#d55e00"}
_OTHER_ENGINE = "#cc79a7"
_UNFINISHED = "#c9ced4"
_SHORTEST_MS = 0.001
_LONGEST_LABEL = 48
_MOST_MARKED = 60


def plot(report: Report, draw: Callable[[Report, Figure, Axes], None]) -> str:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text, and has the glyph
        figure = Figure(layout="constrained")
        draw(report, figure, figure.subplots())
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    svg = text.getvalue()
    return svg[svg.index("<svg") :]


def bars(report: Report, figure: Figure, axes: Axes) -> None:
    timed = [(run, run.result) for (run,) in report.by_contender.values() if run.result]
    times = [_in_ms(seconds) for run, _ in timed for seconds in run.times]
    legend = {}
    for row, (run, result) in enumerate(timed):
        engine = (result.engine or run.contender.engine).partition(":")[0]
        kind, colour = (
            (engine, _ENGINE_COLOURS.get(engine, _OTHER_ENGINE))
            if run.answered
            else ("unfinished", _UNFINISHED)
        )
        legend[kind] = Patch(color=colour, label=kind)
        axes.barh(row, _in_ms(run.costs["seconds"]), height=0.66, color=colour)
        low, high = _in_ms(min(run.times)), _in_ms(max(run.times))
        if len(run.times) > 1:
            axes.plot([low, high], [row, row], color="black", linewidth=1, marker="|")
        note = milliseconds(run.costs["seconds"]) if run.answered else run.status
        axes.annotate(note, (high, row), xytext=(6, 0), textcoords="offset points", va="center")
    figure.set_size_inches(10, 1.2 + 0.32 * len(timed))
    axes.set_yticks(range(len(timed)), [_short(run.contender.label) for run, _ in timed])
    axes.set(xscale="log", xlim=(min(times) / 4, max(times) * 4), ylim=(len(timed) - 0.4, -0.6))
    _label_times(axes.xaxis, "build and solve, ms")
    figure.legend(handles=list(legend.values()), loc="outside upper right", ncols=6, frameon=False)


def cactus(report: Report, figure: Figure, axes: Axes) -> None:
    series = {label: times for label, runs in report.by_contender.items() if (times := answered_times(runs))}
    styles = list(product(_DASHES, _COLOURS))
    lines = []
    for index, times in enumerate(series.values()):
        dashes, colour = styles[index % len(styles)]
        marker = "o" if len(times) <= _MOST_MARKED else ""
        ranks, ordered = range(1, len(times) + 1), sorted(map(_in_ms, times))
        lines += axes.plot(ranks, ordered, color=colour, linestyle=dashes, marker=marker, markersize=3)
    figure.set_size_inches(10, max(5, 0.6 + 0.23 * len(series)))
    axes.set(yscale="log", xlabel="puzzles answered", xlim=(0, report.puzzles * 1.02))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _label_times(axes.yaxis, "time allowed for each puzzle, ms")
    figure.legend(lines, list(map(_short, series)), loc="outside right upper", frameon=False, handlelength=3)


def growth(report: Report, figure: Figure, axes: Axes) -> None:
    assert report.sizes
    limit = report.terms.limits.seconds
    points: dict[str, list[tuple[int, float]]] = {label: [] for label in report.by_contender}
    stops, spreads = {}, {label: list[tuple[int, float, float]]() for label in points}
    for comparison in report.comparisons:
        size = report.sizes.number_of(comparison.place)
        for run in comparison.runs:
            if run.has_ended:
                points[run.contender.label].append((size, _in_ms(run.costs["seconds"])))
                if len(run.times) > 1:
                    spreads[run.contender.label].append(
                        (size, _in_ms(min(run.times)), _in_ms(max(run.times)))
                    )
            elif run.status == "timeout" and limit:
                stops[run.contender.label] = size, _in_ms(limit)
    series = {label: line for label, line in points.items() if line}
    lines = []
    for (label, line), (dashes, colour) in zip(series.items(), cycle(product(_DASHES, _COLOURS))):
        lines += axes.plot(*zip(*line, strict=True), color=colour, linestyle=dashes, marker="o", markersize=4)
        for size, low, high in spreads[label]:
            axes.plot([size, size], [low, high], color=colour, linewidth=1, marker="_")
        if label in stops:
            axes.plot(*zip(line[-1], stops[label], strict=True), color=colour, linestyle=dashes, alpha=0.3)
            axes.plot(*stops[label], color=colour, marker="x")
    if stops and limit:
        axes.axhline(_in_ms(limit), color=_UNFINISHED, linewidth=1, zorder=1)
    figure.set_size_inches(10, max(5, 0.6 + 0.23 * len(series)))
    axes.set(yscale="log", xlabel=report.sizes.key)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    _label_times(axes.yaxis, "time, ms")
    figure.legend(lines, list(map(_short, series)), loc="outside right upper", frameon=False, handlelength=3)


def _label_times(axis: matplotlib.axis.Axis, title: str) -> None:
    # The usual labels of a logarithmic axis are formulas, which are switched off.
    plain = FuncFormatter(lambda value, _: f"{value:,.10g}")
    low, high = axis.get_view_interval()
    axis.set_major_formatter(plain)
    axis.set_minor_formatter(plain if high < 10 * low else NullFormatter())
    axis.set_label_text(f"{title} (logarithmic)")
    axis.grid()


def _in_ms(seconds: float) -> float:
    return max(seconds * 1000, _SHORTEST_MS)


def _short(label: str) -> str:
    text = printable(label).encode(errors="replace").decode().replace("\n", " ")
    return text if len(text) <= _LONGEST_LABEL else f"{text[:12]}…{text[13 - _LONGEST_LABEL :]}"
