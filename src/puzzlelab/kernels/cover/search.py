"""What both kernels share: the matrix, the search tree, and the parts of a long count."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from puzzlelab.core.monitor import Monitor
from puzzlelab.kernels.depth_first import ANY_NUMBER, Walk
from puzzlelab.kernels.kernel import Array, helper

NO_COLOUR = 0


class Matrix(NamedTuple):
    """Option o has the entries starts[o] to starts[o + 1], each with an item and a colour.

    Items and colours together are the columns: each pair of an item and a colour is numbered after the items.
    """

    starts: Array
    items: Array
    colours: Array
    least: Array
    slack: Array
    """For each item, its upper bound less its lower one."""
    primaries: int
    columns: int


def deepest(matrix: Matrix) -> int:
    """The most options that can be chosen together."""
    capacity = int((matrix.least + matrix.slack)[: matrix.primaries].sum())
    return min(capacity, len(matrix.starts) - 1)


# The search tree that both kernels stack, and the way it is split into parts.
#
# A node branches on the needy item with the fewest options to spare, the first such item if several tie.
# Branch k chooses the item's kth option and goes without the earlier ones. A node with no needy item is a
# solution, and branches in the same way on all the options that still fit.
#
# A node's weight is the product of the numbers of branches above it. The subtrees at which the weight first
# reaches `cut` go to the parts in turn, and each part also walks the small top of the tree.
# A cut is 2 or more, since the root weighs 1; a cut of 0 splits nothing.

Record = Any
"""One element of a NumPy record array, whose fields a kernel reads and writes in place."""

NONE = -1
UNOPENED = -1

# A rank is (options to spare) << RANK_SHIFT | item, so the least rank names the item to branch on.
RANK_SHIFT = 32
_ITEM_MASK = (1 << RANK_SHIFT) - 1
SATISFIED = 1 << 62


def records(length: int, fields: str) -> Array:
    return np.zeros(length, np.dtype([(field, np.int64) for field in fields.split()], align=True))


def new_levels(length: int, own_fields: str) -> Array:
    """For each depth: the branching item, the option now chosen, the branches left and the weight."""
    return records(length, f"item chosen left weight {own_fields}")


class Stack(NamedTuple):
    """All that a kernel needs in order to return at any node and carry on later."""

    levels: Array
    status: Array
    """One record. `work` is in rough processor cycles, and a call returns when it reaches `budget`."""
    kept: Array
    """When listing, each solution as its length and then its options. It is empty when counting."""


def new_status() -> Array:
    return records(1, "depth found nodes work budget wanted kept cut part parts subtrees")


@helper
def rank_offset(item: int, need: int) -> int:
    """An item's rank, but for the number of its live options."""
    return item - (need << RANK_SHIFT) if need > 0 else SATISFIED


@helper
def may_go_on(stack: Stack) -> bool:
    status = stack.status[0]
    return bool(status.work < status.budget)


@helper
def is_above_cut(stack: Stack, depth: int) -> bool:
    return bool(stack.levels[depth].weight < stack.status[0].cut)


@helper
def belongs_to_another_part(stack: Stack, depth: int) -> bool:
    """Whether the next branch of this node belongs to another part."""
    if not is_above_cut(stack, depth) or is_above_cut(stack, depth + 1):
        return False
    status = stack.status[0]
    status.subtrees += 1
    return bool(status.subtrees % status.parts != status.part)


@helper
def _note_solution(stack: Stack, depth: int) -> None:
    status, kept = stack.status[0], stack.kept
    if is_above_cut(stack, depth) and status.part != 0:
        return
    status.found += 1
    if len(kept):
        kept[status.kept] = depth
        for above in range(depth):
            kept[status.kept + 1 + above] = stack.levels[above].chosen
        status.kept += depth + 1
        if status.found == status.wanted or status.kept + len(stack.levels) > len(kept):
            status.budget = 0


@helper
def branch_by_rank(stack: Stack, depth: int, least_rank: int, live_options: int) -> None:
    """Open a node: note it if it is a solution, and set out its branches."""
    level = stack.levels[depth]
    if least_rank >= SATISFIED:
        _note_solution(stack, depth)
        level.item, level.left = NONE, live_options
    else:
        level.item, level.left = least_rank & _ITEM_MASK, max((least_rank >> RANK_SHIFT) + 1, 0)
    stack.levels[depth + 1].weight = min(level.weight * level.left, stack.status[0].cut)


# The Python side of both kernels: listing, counting, and sizing the parts of a long count.

_WORK_A_CALL = 10_000_000
_MOST_KEPT = 1 << 14

_SUBTREES_WANTED = 4096
_SUBTREES_SAMPLED = 8
_FEWEST_SUBTREES_A_PART = 4
_UNFINISHED_FACTOR = 8  # a guess at how far a sample that is cut short has still to go
_MOST_PARTS = 2048
_LARGEST_CUT = 1 << 36
_WORK_TO_OVERHEAD = 40
"""How much more a part should cost than the top of the tree, which every part walks."""


class Part(NamedTuple):
    """Of the subtrees at the cut, those whose number modulo `parts` is `remainder`."""

    cut: int
    remainder: int
    parts: int


class Trial(NamedTuple):
    finished: bool
    work: int
    subtrees: int


WHOLE = Part(cut=0, remainder=0, parts=1)


class _CoverWalk(Walk[Array]):
    """Its solutions are the matrix's numbers of the options. Listing keeps ever more of them in one call."""

    def __init__(self, stack: Stack, call_kernel: Callable[[Stack], None]) -> None:
        self._stack, self._call_kernel = stack, call_kernel
        self.status = stack.status[0]

    @property
    def is_done(self) -> bool:
        return bool(self.status["depth"] < 0)

    def advance(self, wanted: int) -> int:
        status = self.status
        status["wanted"] = min(max(status["wanted"] + status["found"], 1), _MOST_KEPT)
        status["found"] = status["kept"] = 0
        status["budget"] = status["work"] + _WORK_A_CALL
        self._call_kernel(self._stack)
        self.nodes = int(status["nodes"])
        return int(status["found"])

    def just_found(self, number: int) -> Iterator[Array]:
        kept, at = self._stack.kept, 0
        for _ in range(number):
            yield kept[at + 1 : at + 1 + kept[at]]
            at += 1 + kept[at]


class CoverSearch(ABC):
    """A kernel with its arrays. It runs one walk at a time."""

    levels: Array

    def __init__(self, matrix: Matrix, monitor: Monitor) -> None:
        self.matrix, self.monitor = matrix, monitor

    @abstractmethod
    def reset(self) -> None:
        """Put the kernel's own state at the root, with every option live."""

    @abstractmethod
    def advance(self, stack: Stack) -> None:
        """Call the kernel."""

    def parts(self) -> list[Any]:
        """Short trials size the parts. They go by counted work, so every run gets the same ones."""
        set_up = 10 * len(self.matrix.items) + 100_000
        budget = _WORK_A_CALL + 2 * set_up
        if self._try(WHOLE, budget).finished:
            return [None]

        cut, top = 0, Trial(finished=True, work=0, subtrees=0)
        while top.subtrees < _SUBTREES_WANTED and cut < _LARGEST_CUT:
            deeper = 4 * cut or 256
            trial = self._try(Part(deeper, NONE, 1), 2 * budget)
            if not trial.finished:
                break
            if not trial.subtrees:  # the whole tree is above this cut
                return [None]
            cut, top = deeper, trial
        if top.subtrees < 2:
            return [None]

        part_work = _WORK_TO_OVERHEAD * (top.work + set_up)
        samples = max(top.subtrees // _SUBTREES_SAMPLED, 1)
        sample = self._try(Part(cut, samples // 2, samples), min(part_work, 4 * budget))
        most = min(max(top.subtrees // _FEWEST_SUBTREES_A_PART, min(top.subtrees, 16)), _MOST_PARTS)
        work = sample.work - top.work if sample.finished else _UNFINISHED_FACTOR * sample.work
        parts = min(max(work * samples // part_work, 2), most)
        return [(cut, index, parts) for index in range(parts)]

    def _try(self, part: Part, budget: int) -> Trial:
        walk = self.start(part)
        while not walk.is_done and walk.status["work"] < budget:
            self.monitor.check()
            walk.advance(ANY_NUMBER)
        return Trial(walk.is_done, int(walk.status["work"]), int(walk.status["subtrees"]))

    def start(self, part: Part, *, listing: bool = False) -> _CoverWalk:
        kept = _MOST_KEPT + len(self.levels) if listing else 0
        stack = Stack(self.levels, new_status(), np.empty(kept, np.int64))
        status, root = stack.status[0], stack.levels[0]
        status["cut"], status["part"], status["parts"] = part
        root["chosen"], root["left"], root["weight"] = NONE, UNOPENED, 1
        self.reset()
        return _CoverWalk(stack, self.advance)
