"""The report as one HTML file that needs nothing else: no script, and no font or picture to fetch."""

import io
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from itertools import cycle, product
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from puzzlelab.io.text import printable
from puzzlelab.verbs.compare.report import (
    TEXT_COLUMNS,
    Report,
    Row,
    answered_times,
    every_run,
    main_table,
    milliseconds,
)

_MOST_DETAILED = 500
"""Puzzles whose runs are listed one by one."""

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2126; background: white;
       max-width: 72rem; margin: 2rem auto; padding: 0 1.5rem; overflow-wrap: anywhere; }
h1 { font-size: 1.6rem; margin: 0; }
h2 { font-size: 1.1rem; margin: 2rem 0 .5rem; }
h1 + p, .aside, dt { color: #59636e; }
h1 + p { margin: 0; }
.aside { font-size: .9rem; }
.verdict { padding: .5rem 1rem; border-left: 4px solid; font-weight: 600; }
.agree { color: #0a6640; background: #e9f7ef; }
.disagree { color: #a4161a; background: #fdecec; }
.open { color: #7a5a00; background: #fff7df; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-size: .9rem; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .5rem; text-align: right; white-space: nowrap; border-bottom: 1px solid #e3e6ea; }
th { border-bottom: 2px solid #1c2126; vertical-align: bottom; white-space: normal; overflow-wrap: normal; }
.text { text-align: left; }
tbody tr:hover { background: #f4f6f8; }
svg { width: 100%; height: auto; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .2rem 1.5rem; }
dd { margin: 0; }
summary { cursor: pointer; margin: 1rem 0; }
"""

_ABOUT_TIMES = (
    "Times leave out start-up, imports and compiling. Spread is the slowest trial less the quickest, as a "
    "share of the median. Peak memory is that of the whole process, Python and the solver's library included."
)
_ABOUT_TOTALS = "Times, conflicts and nodes are sums over the puzzles answered, and sizes are medians. "
_ABOUT_PAR2 = "PAR-2 is the mean time, with twice the time limit for each run without an answer. "
_ABOUT_PROGRAMS = " A program's time is that of its whole process, start-up included."
_ABOUT_BATCHES = " The puzzles of a batch share its time equally."
_ABOUT_GROWTH = "A cross marks the size at which a method passed the time limit. It got no larger one."
_ABOUT_CACTUS = (
    "How many puzzles each method answers within a given time for each. Lower and longer is better."
)


def page(report: Report, circumstances: Mapping[str, str]) -> str:
    title = _text(report.title)
    mood = {True: "agree", False: "disagree", None: "open"}[report.agree]
    facts = "".join(f"<dt>{name.title()}</dt><dd>{_text(fact)}</dd>" for name, fact in circumstances.items())
    parts = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}: puzzlelab compare</title>\n<style>{_STYLE}</style>\n</head>\n<body>",
        f"<h1>{title}</h1>\n<p>{_text(report.question.capitalize())}.</p>",
        f'<p class="verdict {mood}">{_text(report.verdict)}</p>',
        _list(report.differences),
        _table(main_table(report)),
        f'<p class="aside">{_about_times(report)}</p>',
        _list([*report.ties(), *report.notes()]),
        _figure(report),
        "" if report.is_single else _details(report),
        f"<h2>Measured on</h2>\n<dl>{facts}</dl>\n</body>\n</html>\n",
    ]
    return "\n".join(filter(None, parts))


def _about_times(report: Report) -> str:
    contenders = [runs[0].contender for runs in report.by_contender.values()]
    has_batch = any(
        each.is_batch_kernel or (each.conventions and each.conventions.batch) for each in contenders
    )
    return (
        ("" if report.is_single or report.sizes else _ABOUT_TOTALS)
        + ("" if report.is_single else _ABOUT_PAR2)
        + _ABOUT_TIMES
        + (_ABOUT_PROGRAMS if any(each.solver for each in contenders) else "")
        + (_ABOUT_BATCHES if has_batch else "")
    )


def _figure(report: Report) -> str:
    runs = [run for each in report.by_contender.values() for run in each]
    if report.is_single:
        return f"<h2>Time</h2>\n{_plot(report, _bars)}" if any(run.result for run in runs) else ""
    figures = [("Time against size", _ABOUT_GROWTH, _growth)] * bool(report.sizes)
    return "\n".join(
        f'<h2>{title}</h2>\n<p class="aside">{about}</p>\n{_plot(report, draw)}'
        for title, about, draw in [*figures, ("Cactus plot", _ABOUT_CACTUS, _cactus)]
        if any(run.answered for run in runs)
    )


def _details(report: Report) -> str:
    shown = report.comparisons[:_MOST_DETAILED]
    cut = f" on the first {_MOST_DETAILED} puzzles" if len(shown) < len(report.comparisons) else ""
    return f"<details>\n<summary>Every run{cut}</summary>\n{_table(every_run(shown))}\n</details>"


def _table(rows: Sequence[Row]) -> str:
    def line(tag: str, cells: Iterable[tuple[str, str]]) -> str:
        opening = {True: f'<{tag} class="text">', False: f"<{tag}>"}
        return "".join(f"{opening[heading in TEXT_COLUMNS]}{_text(cell)}</{tag}>" for heading, cell in cells)

    head = line("th", ((heading, heading) for row in rows[:1] for heading in row))
    body = "".join(f"<tr>{line('td', row.items())}</tr>\n" for row in rows)
    return (
        f'<div class="scroll"><table>\n<thead><tr>{head}</tr></thead>\n<tbody>\n{body}</tbody></table></div>'
    )


def _list(lines: Iterable[str]) -> str:
    items = "".join(f"<li>{_text(line)}</li>\n" for line in lines)
    return f"<ul>\n{items}</ul>" if items else ""


def _text(text: str) -> str:
    return escape(printable(text))


# Plots: bars for one puzzle, a cactus plot for many, and time against size for a range

_PLOT_STYLE: dict[Any, Any] = {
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


def _plot(report: Report, draw: Callable[[Report, Figure, Axes], None]) -> str:
    with matplotlib.rc_context(_PLOT_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text, and has the glyph
        figure = Figure(layout="constrained")
        draw(report, figure, figure.subplots())
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    svg = text.getvalue()
    return svg[svg.index("<svg") :]


def _bars(report: Report, figure: Figure, axes: Axes) -> None:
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


def _cactus(report: Report, figure: Figure, axes: Axes) -> None:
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


def _growth(report: Report, figure: Figure, axes: Axes) -> None:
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
