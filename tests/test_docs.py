"""The manual's links lead somewhere, and its examples do what it says.

On each page, a block with `title="NAME"` is saved as that file, or added to it with `title="NAME" continued`.
A `console` block has commands, each followed by lines that it must print. A `python` block that starts with
`import puzzlelab` is run.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)"( continued)?)?\n(.*?)^```', re.DOTALL | re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links(page):
    for file, anchor in re.findall(r"\]\(([\w./-]*\.\w{2,4})?(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def steady(text):
    """Without what changes from run to run: times, widths of columns, and the method that won."""
    return re.sub(r"[ \t]+", " ", re.sub(r"  \[.*? s[],].*|\d[\d,]*\.\d+", "", text))


def output_of(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        command, shell=True, cwd=folder, env=os.environ | {"PATH": path}, stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT, encoding="utf-8", timeout=600,
    )  # fmt: skip
    assert "Traceback" not in done.stdout, done.stdout
    return done.stdout


def save(folder, title, continued, block):
    before = (folder / title).read_text("utf-8") if continued else ""
    if block.startswith("    "):  # methods, which go at the end of the class
        end = re.search(r"\nclass .*?(?=\n\S)", before, re.DOTALL).end()
        before, block = before[:end], block + before[end:]
    (folder / title).write_text(f"{before}\n\n{block}" if before else block, "utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="the commands are written for a POSIX shell")
@each_page
def test_examples(page, tmp_path):
    for kind, title, continued, block in BLOCK.findall(page.read_text("utf-8")):
        if title:
            save(tmp_path, title, continued, block)
        elif kind == "python" and block.startswith("import puzzlelab"):
            subprocess.run([sys.executable, "-c", block], cwd=tmp_path, check=True, timeout=600)
        elif kind == "console":
            for command, *shown in (each.splitlines() for each in re.split(r"(?m)^\$ ", block)[1:]):
                printed = steady(output_of(command, tmp_path))
                missing = [line for line in shown if steady(line).removesuffix("...").strip() not in printed]
                assert not missing, (command, printed)
