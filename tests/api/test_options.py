import inspect
import pickle
from pathlib import Path

import numpy as np
import pytest

import puzzlelab
from puzzlelab import Permutations, PuzzleError

FUNCTIONS = [
    name for name in puzzlelab.__all__ if name.islower() and name not in ("kernel", "helper", "cached_table")
]


@pytest.mark.parametrize(
    "options",
    [
        {"limit": 1.5}, {"limit": "3"}, {"limit": True}, {"jobs": 1.5}, {"time_limit": "1"}, {"engine": 3},
        {"engine": None}, {"keys": ["size"]}, {"keys": {1: 2}}, {"params": "seed=1"}, {"model": 5},
        {"up_to_symmetry": "no"}, {"memory": [1]}, {"checkpoint": 7}, {"limit": float("nan")},
    ],
    ids=str,
)  # fmt: skip
def test_an_option_of_the_wrong_type_is_named(options):
    with pytest.raises(PuzzleError, match=f"^{next(iter(options))} must be"):
        puzzlelab.count(Permutations(3), **options)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_checks_every_argument(name):
    function = getattr(puzzlelab, name)
    parameters = [p for p in inspect.signature(function).parameters.values() if p.kind != p.VAR_KEYWORD]
    for wrong in parameters:
        values = {
            p: object() if p is wrong else "x" if p.default is p.empty else p.default for p in parameters
        }
        by_place = [value for p, value in values.items() if p.kind != p.KEYWORD_ONLY]
        by_name = {p.name: value for p, value in values.items() if p.kind == p.KEYWORD_ONLY}
        with pytest.raises(PuzzleError, match=f"^{wrong.name} must be"):
            function(*by_place, **by_name)


def test_numbers_and_paths_of_other_types_are_taken(tmp_path):
    class Place:
        def __fspath__(self):
            return str(tmp_path / "kept.json")

    result = puzzlelab.count(Permutations(4), limit=np.int64(5), time_limit=np.float32(60), memory=8e9)
    assert (result.found, type(result.found)) == (5, int)
    assert puzzlelab.count(Permutations(3), checkpoint=Place(), up_to_symmetry=np.False_).count == 6
    assert Path(Place()).exists()


def test_the_functions_can_be_sent_to_other_processes():
    assert pickle.loads(pickle.dumps(puzzlelab.count)) is puzzlelab.count
