"""What the global constraints and operations mean, on plain numbers. Only the checker uses this."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations

Span = tuple[int, int]
"""A start and an end."""


def quotient(dividend: int, divisor: int) -> int | None:
    """Rounded toward zero. None means that there is none."""
    if not divisor:
        return None
    whole, left = divmod(dividend, divisor)
    return whole + 1 if left and whole < 0 else whole


def remainder(dividend: int, divisor: int) -> int | None:
    whole = quotient(dividend, divisor)
    return None if whole is None else dividend - whole * divisor


def entry(array: Sequence[int], index: int) -> int | None:
    return array[index] if 0 <= index < len(array) else None


def are_different(values: Sequence[int]) -> bool:
    return len(set(values)) == len(values)


def are_inverse(forward: Sequence[int], backward: Sequence[int]) -> bool:
    return len(forward) == len(backward) and all(entry(backward, to) == at for at, to in enumerate(forward))


def is_accepted(word: Iterable[int], start: int, moves: Mapping[Span, int], finals: Collection[int]) -> bool:
    state = start
    for letter in word:
        if (state, letter) not in moves:
            return False
        state = moves[state, letter]
    return state in finals


def are_tours(nodes: Collection[int], arcs: Sequence[Span], depot: int | None = None) -> bool:
    """Whether each node is left and entered once, and all but those with a loop lie on one circuit.

    With a depot there may be many circuits, which meet there.
    """
    others = sorted(node for node in nodes if node != depot)
    if any(sorted(arc[end] for arc in arcs if arc[end] != depot) != others for end in (0, 1)):
        return False
    after = {tail: head for tail, head in arcs if tail not in (head, depot)}
    for node in list(after)[:1] if depot is None else [head for tail, head in arcs if tail == depot]:
        while node in after:
            node = after.pop(node)
    return not after


def are_apart(boxes: Iterable[Sequence[Span]]) -> bool:
    """Whether, of any two boxes, one ends on some axis before the other starts."""
    return all(
        any(a[1] <= b[0] or b[1] <= a[0] for a, b in zip(first, second, strict=True))
        for first, second in combinations(boxes, 2)
    )


def fits(tasks: Sequence[tuple[Span, int]], capacity: int) -> bool:
    """Whether the demands of the tasks that run at one time never pass the capacity."""
    loads = (sum(demand for (start, end), demand in tasks if start <= now < end) for (now, _), _ in tasks)
    return max(loads, default=0) <= capacity
