"""Where no model finishes: fix a random part of a solution, and compare the counts of what is left."""

import json
import time
from contextlib import suppress
from dataclasses import replace
from random import Random
from typing import Any

from puzzlelab.core.discovery import family_of
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question
from puzzlelab.core.solutions import frozen, solution_of
from puzzlelab.core.symmetry import symmetries_of
from puzzlelab.engines.choice import Choice, ModelChoice
from puzzlelab.errors import Unsupported
from puzzlelab.verbs.check.plans import COUNTING_ENGINES, IndependentMethods
from puzzlelab.verbs.check.report import Sample
from puzzlelab.verbs.check.runs import LISTING, CrossCheck, shares_code

_SECONDS = 30.0
"""For all the samples, unless the user sets a time limit."""
_TURNS_IN_ALL = 8
"""A run on a sample may work for the whole time over this."""
_SHARE_STEP = 0.1
_LARGEST_SHARE = 0.9
_MOST_SAMPLES = 20


def take_samples(cross_check: CrossCheck, methods: IndependentMethods) -> None:
    """Samples grow until one is too large, and then stay at the size before."""
    puzzle, random = cross_check.puzzle, Random(0)
    texts = [text for result in cross_check.runs for text in result.solutions]
    sampler = _Sampler(cross_check, methods)
    if not (texts and sampler.searches and sampler.models):
        return
    share, is_growing, seen = _SHARE_STEP, True, [puzzle]
    for _ in range(_MOST_SAMPLES):
        solution = solution_of(puzzle, random.choice(texts))
        if moves := symmetries_of(puzzle):  # the first solutions of a listing are much alike
            solution = frozen(random.choice(moves)(solution))
        part = family_of(puzzle).remainder(puzzle, solution, share, random)
        if part is None or time.monotonic() >= sampler.deadline:
            return
        if part not in seen and not sampler.agree_on(part, share):
            if cross_check.faults or cross_check.is_interrupted:
                return
            share, is_growing = max(share - _SHARE_STEP, share / 2), False
        elif is_growing:
            share = min(share + _SHARE_STEP, _LARGEST_SHARE)
        seen.append(part)


class _Sampler:
    def __init__(self, cross_check: CrossCheck, methods: IndependentMethods) -> None:
        self.cross_check = cross_check
        seconds = min(cross_check.settings.limits.seconds or _SECONDS, cross_check.seconds_left)
        self.deadline = time.monotonic() + seconds
        self.turn = (cross_check.settings.limits.seconds or _SECONDS) / _TURNS_IN_ALL
        self.searches = [plan[-1][0] for plan in methods.searches[:1]]
        """The one that counted the whole puzzle: by default a small puzzle might get another."""
        models = [choice for choice, question in methods.models if question is LISTING]
        self.models = sorted(models, key=lambda choice: choice.names["engine"] not in COUNTING_ENGINES)

    def agree_on(self, part: Puzzle[Any], share: float) -> bool:
        whole = self.cross_check
        settings = replace(whole.settings.within(None), jobs=1)
        cross_check = CrossCheck(part, settings, {})
        cross_check.is_rationed, cross_check.deadline = True, self.deadline
        if self._finishes(cross_check, self.searches[0]):
            self._call_a_model(cross_check)
        whole.is_interrupted = cross_check.is_interrupted
        keys = json.dumps(part.to_keys())
        whole.faults += [f"on the sample {keys}: {difference}" for difference in cross_check.differences()]
        if whole.faults or not cross_check.evidence():
            return False
        search, model = cross_check.runs[0], cross_check.runs[-1]
        methods = (search.method, model.method)
        whole.samples.append(Sample(part.to_keys(), round(share, 3), search.found, search.best, methods))
        return True

    def _call_a_model(self, cross_check: CrossCheck) -> None:
        """One that fails where a later one finishes is dropped. If all fail, only the one in use is kept."""
        for choice in self.models.copy():
            assert isinstance(choice, ModelChoice)
            if not shares_code(cross_check.runs[0], choice.engine) and self._finishes(cross_check, choice):
                self.models = self.models[self.models.index(choice) :]
                return
        if self.cross_check.samples:
            del self.models[1:]

    def _finishes(self, cross_check: CrossCheck, choice: Choice) -> bool:
        with suppress(Unsupported):
            if isinstance(choice, ModelChoice):
                choice.model.require(cross_check.puzzle, Question())
            result = cross_check.attempt(choice, Question(), ration=self.turn)
            return result is not None and result.status == "complete"
        return False
