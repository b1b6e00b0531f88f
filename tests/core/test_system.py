import subprocess
import sys
import time

import psutil
import pytest

from puzzlelab import system
from puzzlelab.processes import ProcessTree, fatal_cause, join_command, split_command

AWKWARD_WORDS = ["plain", "two words", "", 'a"b', "C:\\Program Files\\", 'end\\"', "it's", "a&b|c", "é"]


def python(code):
    return ProcessTree([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def has_ended(process_id):
    for _ in range(500):
        try:
            if psutil.Process(process_id).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.02)
    return False


def test_a_joined_command_splits_into_the_same_words():
    assert split_command(join_command(AWKWARD_WORDS)) == AWKWARD_WORDS


def test_both_pipes_are_read_to_the_end():
    with python("import sys; sys.stderr.write('e' * 300000); sys.stdout.write('o' * 300000)") as process:
        read = {process.stdout: b"", process.stderr: b""}
        for pipe, chunk in process.output(60):
            read[pipe] += chunk
    assert list(read.values()) == [b"o" * 300000, b"e" * 300000]
    assert process.returncode == 0


@pytest.mark.parametrize("first", ["pass", "os.close(1); os.close(2)"])
def test_reading_ends_at_the_deadline(first):
    with python(f"import os, time; {first}; time.sleep(600)") as process:
        with pytest.raises(subprocess.TimeoutExpired):
            list(process.output(0.3))
        process.kill()


def test_a_grandchild_neither_holds_up_the_reading_nor_outlives_a_kill():
    sleeper = "[sys.executable, '-c', 'import time; time.sleep(600)']"
    with python(f"import subprocess, sys; print(subprocess.Popen({sleeper}).pid)") as process:
        grandchild = int(b"".join(chunk for _, chunk in process.output(60)))
        process.kill()
    assert has_ended(grandchild)


def test_only_a_death_has_a_fatal_cause():
    assert [fatal_cause(0), fatal_cause(20)] == [None, None]
    assert fatal_cause(-11).startswith("signal 11")
    assert "0xc0000005" in fatal_cause(0xC0000005)


def test_memory_figures_are_in_bytes():
    assert 1 << 20 < system.peak_memory() < system.total_memory()
