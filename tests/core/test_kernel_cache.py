"""Numba's own cache serves old code after an edit to another file, and raises with nowhere to write."""

import os
import platform
import shutil
import subprocess
import sys
from array import array
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import puzzlelab
from puzzlelab.kernels.kernel import helper, kernel

PROBE = """
from puzzlelab.constant import VALUE
from puzzlelab.kernels import compiling
from puzzlelab.kernels.kernel import kernel

@kernel
def value():
    return VALUE

compiled = []
compiling.listeners.append(lambda: compiled.append(True))
print(value(), int(not compiled))
"""


def test_an_edit_to_a_constant_elsewhere_is_seen_and_no_cache_folder_is_needed(tmp_path):
    package = tmp_path / "puzzlelab"
    shutil.copytree(
        Path(puzzlelab.__file__).parent, package, ignore=shutil.ignore_patterns("families", "*.pyc")
    )
    (package / "__init__.py").touch()
    (package / "probe.py").write_text(PROBE)

    def probe(value, cache):
        (package / "constant.py").write_text(f"VALUE = {value}\n")
        environment = os.environ | {"XDG_CACHE_HOME": str(cache), "NUMBA_CACHE_DIR": ""}
        command = [sys.executable, "-B", "-c", "import puzzlelab.probe"]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    assert probe(1, tmp_path / "cache") == ["1", "0"]
    assert probe(1, tmp_path / "cache") == ["1", "1"]
    assert probe(2, tmp_path / "cache") == ["2", "0"]
    assert probe(3, package / "probe.py" / "not-a-folder") == ["3", "0"]


def test_a_cached_kernel_loads_without_the_compiler():
    """It rests on a private part of Numba, and would otherwise be lost without a sign."""
    script = """
import sys, puzzlelab
print(puzzlelab.count(puzzlelab.Permutations(6), strategy="linked").count, "numba.np.linalg" in sys.modules)
"""
    through_numba = os.environ | {"NUMBA_OPT": "1"}
    command = [sys.executable, "-c", script]
    outputs = [subprocess.check_output(command, env=through_numba, text=True) for _ in range(2)]
    assert outputs[1].split() == ["720", "False"]


@pytest.mark.parametrize("through_numba", [{}, {"NUMBA_OPT": "1"}])
def test_a_damaged_or_unwritable_cache_is_a_miss_and_processors_are_kept_apart(tmp_path, through_numba):
    (tmp_path / "probe.py").write_text(
        PROBE.replace(
            "from puzzlelab.constant import VALUE",
            "import sys; sys.modules[__name__ := 'puzzlelab.probe'] = sys.modules['probe']; VALUE = 7",
        )
    )
    cache = tmp_path / "cache"

    def probe(**settings):
        environment = (
            os.environ | {"XDG_CACHE_HOME": str(cache), "NUMBA_CACHE_DIR": ""} | through_numba | settings
        )
        command = [sys.executable, "-c", "import probe"]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    def files():
        return [path for path in cache.rglob("*") if path.is_file()]

    assert probe() == ["7", "0"]
    for path in files():
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert probe() == ["7", "0"]
    assert probe() == ["7", "1"]

    ours = files()
    assert probe(NUMBA_CPU_NAME="generic") == ["7", "0"]
    assert {path.parent for path in files()} > {path.parent for path in ours}

    for path in ours:
        path.unlink()
        path.mkdir()  # which not even root can write to
    assert probe() == ["7", "0"]


@pytest.mark.skipif((sys.platform, platform.machine()) != ("linux", "x86_64"), reason="it runs through Numba")
def test_a_cached_kernel_runs_without_numba():
    script = """
import sys, puzzlelab
print(puzzlelab.count(puzzlelab.Permutations(6), strategy="linked").count, "numba" in sys.modules)
"""
    outputs = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert outputs[1].split() == ["720", "False"]


class Parts(NamedTuple):
    grid: object
    scales: tuple


@helper
def corner(grid):
    return grid[-1, 0]


@kernel
def mixed(parts, text, flag, word):
    flag[0] = len(text) + text[1]
    parts.grid[0, 1] = parts.grid.shape[1]
    return corner(parts.grid) * parts.scales[0], parts.scales[1] / 2, not parts.scales[2], ~word


@kernel
def halved(number):
    if number % 2:
        raise ValueError("odd")
    return number // 2


@pytest.mark.parametrize("step", [1, 2], ids=["contiguous", "strided"])
def test_a_kernel_takes_and_returns_every_kind_of_value(step):
    grid, flag = np.arange(-12, 0, dtype=np.int16).reshape(2, 6)[:, ::step], array("q", [0])
    result = mixed(Parts(grid, (1 << 40, 0.5, False)), b"abc", flag, np.uint64(2**63 - 1))
    assert result == (-6 << 40, 0.25, True, 2**63)
    assert (result[2] is True, flag[0], grid[0, 1]) == (True, 3 + ord("b"), 6 // step)


def test_an_exception_in_a_kernel_is_never_lost():
    assert halved(4) == 2
    with pytest.raises((ValueError, RuntimeError), match=r"odd|has raised"):
        halved(3)
