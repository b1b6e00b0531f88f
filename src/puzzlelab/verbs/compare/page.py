"""The report as one HTML file that needs nothing else: no script, and no font or picture to fetch."""

from collections.abc import Iterable, Sequence
from html import escape

from puzzlelab.io.text import printable
from puzzlelab.verbs.compare.plots import bars, cactus, growth, plot
from puzzlelab.verbs.compare.record import circumstances
from puzzlelab.verbs.compare.report import TEXT_COLUMNS, Report, Row, every_run, main_table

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


def page(report: Report) -> str:
    title = _text(report.title)
    mood = {True: "agree", False: "disagree", None: "open"}[report.agree]
    facts = "".join(
        f"<dt>{name.title()}</dt><dd>{_text(fact)}</dd>"
        for name, fact in circumstances(report.command).items()
    )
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
        return f"<h2>Time</h2>\n{plot(report, bars)}" if any(run.result for run in runs) else ""
    figures = [("Time against size", _ABOUT_GROWTH, growth)] * bool(report.sizes)
    return "\n".join(
        f'<h2>{title}</h2>\n<p class="aside">{about}</p>\n{plot(report, draw)}'
        for title, about, draw in [*figures, ("Cactus plot", _ABOUT_CACTUS, cactus)]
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
