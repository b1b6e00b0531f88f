"""Run `check` on the catalogue, and print the table of docs/evidence.md with the time that each took."""

import argparse
import json
import re
import subprocess
import time
from pathlib import Path
from typing import Any

from benchmarks.measure import PUZZLELAB, require
from puzzlelab.catalogue import catalogue

PAGE = Path(__file__).parents[1] / "docs" / "evidence.md"
HEADER = "| Puzzle | Answer | Evidence | Search | Models |\n|---|---|---|---|---|\n"
TARGET_SECONDS = 90


def row(name: str, report: dict[str, Any]) -> str:
    finished = [run for run in report["runs"] if run["status"] == "complete"]
    searches = [f"`{run['strategy']}`" for run in finished if run["engine"] == "backtrack"]
    models = [f"{run['engine']} {run['model']}" for run in finished if run["engine"] != "backtrack"]
    models = models or [sample["methods"][1] for sample in report["samples"]]
    witnesses = ["`{1}` on {0}".format(*model.split()) for model in models]
    evidence = report["evidence"] or "none"
    if evidence == "samples":
        evidence += f", up to {max(sample['share'] for sample in report['samples']):.0%} open"
    cells = [f"`{name}`", _answer(finished or report["runs"]), evidence]
    return f"| {' | '.join([*cells, *(', '.join(dict.fromkeys(each)) for each in (searches, witnesses))])} |"


def _answer(runs: list[dict[str, Any]]) -> str:
    count, best, distinct = (
        next((run[field] for run in runs if run[field] is not None), None)
        for field in ("count", "best", "distinct")
    )
    words = {
        "{:,}": count,
        "({:,} distinct)": distinct,
        "with optimum {:,}" if count else "optimum {:,}": best,
    }
    return " ".join(form.format(value) for form, value in words.items() if value is not None)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.evidence", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PUZZLE", help="default: the whole catalogue")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--write", action="store_true", help="put these rows in docs/evidence.md")
    options = parser.parse_args()
    for name in options.names or catalogue():
        start = time.monotonic()
        command = [*PUZZLELAB, "check", name, "--jobs", str(options.jobs), "--json"]
        done = subprocess.run(command, capture_output=True, text=True)
        seconds = time.monotonic() - start
        require(done.returncode in (0, 3), f"check {name} failed: {done.stdout[:300]}{done.stderr}")
        report = json.loads(done.stdout)
        is_missed = seconds > TARGET_SECONDS or not report["evidence"]
        print(f"{row(name, report)} {seconds:.0f} s{' (missed)' * is_missed} |", flush=True)
        if options.write:
            _write(name, row(name, report))


def _write(name: str, new_row: str) -> None:
    before, _, rest = PAGE.read_text(encoding="utf-8").partition(HEADER)
    old = re.match(r"(\|.*\n)*", rest)[0]
    rows = {line.split("`")[1]: line for line in old.splitlines()} | {name: new_row}
    table = "".join(f"{rows[each]}\n" for each in catalogue() if each in rows)
    PAGE.write_text(before + HEADER + table + rest[len(old) :], encoding="utf-8")


if __name__ == "__main__":
    main()
