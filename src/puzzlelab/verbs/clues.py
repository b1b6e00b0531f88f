"""Hints, explanations and new puzzles for any family with a model.

They are all found by asking the `Oracle`. A family says only what its clues are, in `Puzzle.clue_list`.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, product
from random import Random
from typing import Any, TypeVar

from puzzlelab.core.discovery import family_of
from puzzlelab.core.family import Explanation, Style
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.solutions import require_legal
from puzzlelab.errors import PuzzleError, Unsupported, excerpt, unknown
from puzzlelab.io.text import plural
from puzzlelab.runtime.choose import choose
from puzzlelab.runtime.run import optimum_of
from puzzlelab.runtime.settings import Settings
from puzzlelab.verbs.oracle import TWO, Found, Oracle, Values, model_for

T = TypeVar("T")
_SECONDS_FOR_THE_FEWEST = 3.0
_SECONDS_FOR_A_REASON = 10.0
_SHORTEST_STRETCH = 24
_MOST_DRAFTS = 1000
_MOST_NAMED = 12


def _irreducible(
    items: Sequence[T], suffice: Callable[[list[T]], bool], on_step: Callable[[float], None] = lambda _: None
) -> list[T]:
    """Some of the items that still suffice, of which none can be spared. Spare ones go in growing runs."""
    kept: list[T] = []
    done, step = 0, 1
    while done < len(items):
        on_step(done / len(items))
        if suffice([*kept, *items[done + step :]]):
            done, step = done + step, min(2 * step, len(items))
        elif step > 1:
            step //= 2
        else:
            kept.append(items[done])
            done += 1
    return kept


def _listed(words: Sequence[str]) -> str:
    more = f", and {len(words) - _MOST_NAMED:,} more" if len(words) > _MOST_NAMED else ""
    return ", ".join(words[:_MOST_NAMED]) + more


def _searched(puzzle: Puzzle[Any], monitor: Monitor) -> Iterator[Found]:
    """The solutions by the family's default method, and so without the values of any variables."""
    if puzzle.obstacle():
        return
    method = choose(puzzle, TWO, Settings()).opener(puzzle)(monitor)
    best = optimum_of(method)
    for solution in () if puzzle.goal and best is None else method.listed(best):
        method.require_legal(solution, best)
        yield Found(solution, {})


def explain(puzzle: Puzzle[Any], monitor: Monitor) -> Explanation:
    oracle = Oracle(puzzle, monitor) if model_for(puzzle) else None
    found = list(islice(oracle.solutions() if oracle else _searched(puzzle, monitor), 2))
    texts = [puzzle.format_solution(each.solution) for each in found]
    fields: dict[str, Any] = {
        "status": "limit" if len(found) == 2 else "complete",
        "count": None if len(found) == 2 else len(found),
        "found": len(found),
        "solutions": texts,
        "verdict": ("none", "unique", "several")[len(found)],
    }
    if not found:
        conflict, is_minimal = list[str](), True
        if oracle:
            conflict, is_minimal = _thinned(
                oracle, lambda clues: not oracle.solution(clues), _SECONDS_FOR_A_REASON
            )
        reason = puzzle.obstacle()
        said = f"There is no solution: {reason}." if reason and not conflict else "There is no solution."
        if conflict and is_minimal:
            said += f" These clues cannot all hold, though any fewer can: {', '.join(conflict)}."
        elif conflict:
            said += f" These clues cannot all hold: {_listed(conflict)}."
        return Explanation([said], fields | {"conflict": conflict, "minimal": is_minimal, "reason": reason})
    drawings = [family_of(puzzle).draw(puzzle, each.solution).plain for each in found]
    solution = "best solution" if puzzle.goal else "solution"
    if len(found) == 1:
        return Explanation([f"There is exactly one {solution}.", *drawings], fields)
    first, second = (each.values for each in found)
    differing = [name for name in first if first[name] != second[name]]
    lines = [f"There are several {solution}s. Two of them:", drawings[0], "", drawings[1]]
    if differing:
        lines.append(f"They differ in: {_listed(differing)}.")
    return Explanation(lines, fields | {"differing": differing})


def hint(puzzle: Puzzle[Any], monitor: Monitor, progress: str | None = None) -> Explanation:
    oracle = Oracle(puzzle, monitor)
    if (first := oracle.solution(None)) is None:
        return Explanation(["There is no solution, so there is no hint. `explain` says why."], {"hints": []})
    known = _progress(puzzle, progress, first.values, oracle.booleans) if progress else {}
    if any(first.values[name] != value for name, value in known.items()):
        if (fitting := oracle.solution(None, known)) is None:
            return _mistakes(oracle, known, first)
        first = fitting
    given = puzzle.given_values()
    to_find = [name for name in oracle.open if name not in known and name not in given]
    if not (shared := oracle.forced(None, known, {name: first.values[name] for name in to_find})):
        if not to_find:
            return Explanation(["The puzzle is solved."], {"hints": []})
        return Explanation(["No value is the same in every solution, so you may choose."], {"hints": []})
    # A false Boolean, such as a cell without a bulb, is often the easiest to see but of little help.
    telling = {name: value for name, value in shared.items() if value or name not in oracle.booleans}
    why = f"That holds in every solution{' that fits your progress' if known else ''}."
    if objection := puzzle.objection(known, telling or shared):
        name, clues, is_fewest, why = objection[0], list[str](), True, f"Otherwise {objection[1]}."
    else:
        name, clues, is_fewest = _easiest(oracle, known, telling or shared)
    if clues and (is_fewest or len(clues) <= _MOST_NAMED):
        why = f"That follows from {', '.join(clues)}{' and your progress' if known else ''}."
    said = f"{oracle.words(name, shared[name])}. {why}"
    hints = [oracle.words(each, shared[each]) for each in dict.fromkeys([name, *telling, *shared])]
    return Explanation([said], {"hints": hints, "clues": clues, "fewest": is_fewest})


def _progress(puzzle: Puzzle[Any], text: str, names: Collection[str], booleans: Collection[str]) -> Values:
    """Hints as they are printed, between commas or lines; or else whatever the family reads."""
    values: dict[str, int] = {}
    items = [item.strip().removesuffix(".") for item in re.split(r"[;\n]|, ", text) if item.strip()]
    for item in items:
        name, equals, number = (part.strip() for part in item.rpartition("="))
        if item in booleans or item.removeprefix("not ") in booleans:
            name, value = (item, 1) if item in booleans else (item.removeprefix("not "), 0)
        elif equals and name in names and re.fullmatch(r"-?\d{1,18}", number):
            value = int(number)
        elif not values and type(puzzle).parse_progress is not Puzzle.parse_progress:
            read = puzzle.parse_progress(text)
            return {name: value for name, value in read.items() if name in names}
        else:
            raise unknown("variable", name or item, names)
        if values.setdefault(name, value) != value or (name in booleans and value not in (0, 1)):
            raise PuzzleError(f"--progress: {excerpt(item)} contradicts an earlier value, or is not 0 or 1")
    return values


def _mistakes(oracle: Oracle, known: Values, first: Found) -> Explanation:
    """The values that are in no solution; or else some that are in none together."""
    suspects = [name for name, value in known.items() if first.values[name] != value]
    is_unique = oracle.solution(None, {}, first.values) is None
    wrong = [name for name in suspects if is_unique or oracle.solution(None, {name: known[name]}) is None]
    said = f"No solution has {'this' if len(wrong) == 1 else 'any of these'}"
    if not wrong:
        wrong = _irreducible(
            list(known), lambda names: not oracle.solution(None, {n: known[n] for n in names})
        )
        said = "No solution has all of these"
    words = [oracle.words(name, known[name]) for name in wrong]
    return Explanation(
        [f"Your progress has a mistake. {said}: {_listed(words)}."], {"hints": [], "wrong": words}
    )


def _thinned(oracle: Oracle, suffice: Callable[[list[str]], bool], seconds: float) -> tuple[list[str], bool]:
    """Few clues that suffice as all do, and whether there was time to show that none can be spared."""
    best, is_minimal = oracle.clues, False

    def improve(clues: list[str]) -> bool:
        nonlocal best
        best = clues if (is_enough := suffice(clues)) else best
        return is_enough

    # It starts loose: on a board with few clues, it can take minutes to join up a solution.
    for oracle.is_loose, limit in (True, _SECONDS_FOR_A_REASON), (False, seconds):
        with oracle.hurried(limit):
            if not oracle.is_loose or any(map(improve, _stretches(best))):
                _irreducible(best, improve)
            is_minimal = not oracle.is_loose
    return best, is_minimal


def _easiest(oracle: Oracle, known: Values, shared: Values) -> tuple[str, list[str], bool]:
    """The value that follows from the fewest clues, those clues, and whether none fewer will do."""
    left = shared

    def suffice(clues: list[str]) -> bool:
        nonlocal left
        left = (forced := oracle.forced(clues, known, left)) or left
        return bool(forced)

    clues, _ = _thinned(oracle, suffice, _SECONDS_FOR_THE_FEWEST / 3)
    easy = next(iter(left)), clues
    with oracle.hurried(_SECONDS_FOR_THE_FEWEST):
        return *(_fewest(oracle, known, shared, len(clues)) or easy), True
    return *easy, not clues


def _fewest(oracle: Oracle, known: Values, shared: Values, below: int) -> tuple[str, list[str]] | None:
    """The value that follows from the fewest clues, and those, if their number is below this.

    This is the implicit hitting set method. A solution that has another value is a counterexample, so the
    clues must include one that it breaks. The smallest set that does so for every counterexample is tried
    next.
    """
    if below and (forced := oracle.forced([], known, shared)):
        return next(iter(forced)), []
    clues, alone = oracle.clues, cache(lambda clue: oracle.puzzle.with_clues([clue]))
    broken: dict[str, list[int]] = {each: [] for each in shared}
    """For each variable, the clues that each of its counterexamples breaks, as bits."""
    for size, name in product(range(1, below), shared):
        while (chosen := _hitting_set(broken[name], size, oracle.monitor)) is not None:
            tried = [clue for at, clue in enumerate(clues) if chosen >> at & 1]
            if (other := oracle.solution(tried, known, {name: shared[name]})) is None:
                return name, tried
            # If it breaks no clue alone, only several together, any of the untried may be needed.
            bits = sum(oracle.breaks(alone(clue), other) << at for at, clue in enumerate(clues)) & ~chosen
            for each, value in shared.items():
                if other.values.get(each, value) != value:
                    broken[each].append(bits or ((1 << len(clues)) - 1) & ~chosen)
    return None


def _stretches(clues: list[str]) -> Iterator[list[str]]:
    """Ever longer parts of the list. Clues that tell something together are mostly near each other."""
    if clues:
        yield []
        half = _SHORTEST_STRETCH // 2
        while 2 * half < len(clues):
            yield from (clues[start : start + 2 * half] for start in range(0, len(clues) - half, half))
            half *= 2
        yield clues


def _hitting_set(sets: Sequence[int], size: int, monitor: Monitor) -> int | None:
    """At most `size` bits, among which each set has one."""
    monitor.check()
    if not sets:
        return 0
    left = min(sets, key=int.bit_count) if size else 0
    while left:
        bit = left & -left
        left ^= bit
        if (rest := _hitting_set([each for each in sets if not each & bit], size - 1, monitor)) is not None:
            return rest | bit
    return None


def generate(
    puzzle_class: type[Puzzle[Any]], random: Random, keys: Mapping[str, Any], monitor: Monitor, style: Style
) -> Puzzle[Any]:
    """A puzzle with one solution, from which no clue can be taken."""
    if style != Style():
        raise Unsupported(f"--difficulty and --symmetry are not known for {puzzle_class.family} puzzles")
    for _ in range(_MOST_DRAFTS):
        oracle = Oracle(puzzle_class.fully_clued(random, keys), monitor)
        if len(found := list(islice(oracle.solutions(), 2))) == 1:
            break
    else:
        raise PuzzleError(
            f"none of {plural(_MOST_DRAFTS, 'puzzle')} with these keys had exactly one solution"
        )

    if puzzle_class.keeps_clues:
        return oracle.puzzle

    def report(share: float) -> None:
        monitor.share_done = share

    def is_unique(clues: list[str]) -> bool:
        # Solutions are compared, and not values, since a model may have other variables with fewer clues.
        return all(each.solution == found[0].solution for each in islice(oracle.solutions(clues), 2))

    kept = _irreducible(random.sample(oracle.clues, len(oracle.clues)), is_unique, report)
    puzzle = oracle.puzzle.with_clues(kept) if oracle.clues else oracle.puzzle
    require_legal(puzzle, found[0].solution)
    return puzzle
