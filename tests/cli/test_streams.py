"""Drawings on an output that lacks their characters."""

import os
import subprocess

import pytest
from helpers import COMMAND


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
@pytest.mark.parametrize("words", [["draw", "sudoku-inkala"], ["solve", "pack", "board=2x3", "pieces=V3:2"]])
def test_a_drawing_keeps_its_shape_in_any_encoding(words, encoding):
    def drawn(encoding):
        environment = os.environ | {"PYTHONIOENCODING": encoding}
        done = subprocess.run([*COMMAND, *words], capture_output=True, env=environment, check=True)
        return [line for line in done.stdout.decode(encoding).splitlines() if " s," not in line]

    lines = drawn(encoding)
    assert "\\u" not in "".join(lines)
    assert list(map(len, lines[:3])) == list(map(len, drawn("utf-8")[:3]))
