"""A stream of puzzles, answered on a pool and yielded in order, in flat memory."""

import hashlib
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from puzzlelab.core.discovery import family_of
from puzzlelab.core.entries import Answer, AnsweredBlock, Block, BlockAnswers, Entry, one_by_one
from puzzlelab.core.monitor import Monitor
from puzzlelab.core.puzzle import Puzzle
from puzzlelab.core.result import Question, Result
from puzzlelab.engines.choice import Choice
from puzzlelab.errors import PuzzleError, Unsupported
from puzzlelab.kernels import compiling
from puzzlelab.runtime.answer import refuted, run_or_race, warn_of_unknown_symmetry
from puzzlelab.runtime.checkpoint import Checkpoint, digest, later_terms
from puzzlelab.runtime.choose import choose, first_choice
from puzzlelab.runtime.parts import PROCESS_PATIENCE, open_pool
from puzzlelab.runtime.pools import Pool, stoppable
from puzzlelab.runtime.run import run
from puzzlelab.runtime.settings import Limits, Settings

Outcome = Answer | AnsweredBlock | PuzzleError


def answer_batch(
    items: Iterator[Entry | Block],
    source: Path | None,
    ask: Callable[[Puzzle[Any]], Question],
    settings: Settings,
    keys: dict[str, Any],
) -> Generator[Outcome, None, None]:
    """Every puzzle's answer, in order."""
    with ExitStack() as stack:
        yield from _Batch(ask, settings, stack).answers(items, source, keys)


@dataclass(frozen=True)
class _Ticket:
    """An entry or a block on its way."""

    item: Entry | Block
    number: int
    """Its first puzzle's place in the batch."""
    question: Question
    outcome: Future[Any]


class _Batch:
    def __init__(self, ask: Callable[[Puzzle[Any]], Question], settings: Settings, stack: ExitStack) -> None:
        self._ask, self._settings, self._stack = ask, settings, stack
        self._pools: dict[int, Pool] = {}
        self._start = time.monotonic()
        self._checkpoint: Checkpoint | None = None
        self._by_number: dict[int, Any] = {}
        self._may_be_renumbered = False

    def answers(
        self, items: Iterator[Entry | Block], source: Path | None, keys: dict[str, Any]
    ) -> Iterator[Outcome]:
        window: deque[_Ticket] = deque()
        number = 0
        for item in _ending_in_an_entry(items):
            first = (item.entry(0) if isinstance(item, Block) else item).content
            question = Question() if isinstance(first, PuzzleError) else self._ask(first)
            if self._settings.checkpoint and not self._checkpoint and not isinstance(first, PuzzleError):
                self._open_checkpoint(self._settings.checkpoint, source, keys, first, question)
            for piece in [item] if self._takes_blocks(question) else one_by_one(iter([item])):
                window.append(_Ticket(piece, number, question, self._submit(piece, number, question)))
                number += len(piece) if isinstance(piece, Block) else 1
                ahead = 4 * max((pool.size for pool in self._pools.values()), default=1)
                while len(window) > (0 if self._may_be_renumbered else ahead):
                    yield from self._collect(window.popleft())
        while window:
            yield from self._collect(window.popleft())

    def _takes_blocks(self, question: Question) -> bool:
        settings = self._settings
        searches = settings.engine in ("auto", "backtrack") and replace(settings, engine="auto").is_auto
        return searches and not question.up_to_symmetry

    def _open_checkpoint(
        self, path: Path, source: Path | None, keys: dict[str, Any], first: Puzzle[Any], question: Question
    ) -> None:
        if source is None or not source.is_file():
            raise PuzzleError("a batch with --checkpoint must come from a file, which can be read again")
        with source.open("rb") as stream:
            content = hashlib.file_digest(stream, "sha256").hexdigest()
        asked = [question.listing, question.limit, question.up_to_symmetry, question.shown]
        self._checkpoint = Checkpoint(
            path, digest([content, keys, asked, *later_terms(question, family_of(first).code)])
        )
        # Left to `auto`, the method may differ from puzzle to puzzle, and any of them will do.
        method = {} if self._settings.is_auto else choose(first, question, self._settings).identity
        _, self._by_number = self._checkpoint.begin(method, list)
        self._may_be_renumbered = bool(self._by_number) and family_of(first).has_formats
        self._stack.callback(self._checkpoint.save)

    def _stored(self, entry: Entry, number: int) -> Any:
        """A result is stored under its puzzle's number and keys, or by release 0.1 under the number alone.

        That release took other lines for titles. So its numbers hold only up to a bad line or a gap in them,
        and until then the entries are looked up in order.
        """
        puzzle = entry.content
        if self._may_be_renumbered and (isinstance(puzzle, PuzzleError) or number not in self._by_number):
            self._by_number, self._may_be_renumbered = {}, False
        if not self._checkpoint or isinstance(puzzle, PuzzleError):
            return None
        return self._by_number.get(number) or self._checkpoint.recorded(_record_name(puzzle, number))

    def _submit(self, item: Entry | Block, number: int, question: Question) -> Future[Any]:
        if isinstance(item, Block):
            return self._pool(is_worth_cores=True).submit(_answer_block, item, question)
        if stored := self._stored(item, number):
            return _settled(Result(**stored | {"solutions": tuple(stored["solutions"])}))
        if isinstance(item.content, PuzzleError):
            return _settled(PuzzleError(f"{item.place}: {item.content}" if item.place else str(item.content)))
        warn_of_unknown_symmetry(item.puzzle, question)
        choice = first_choice(item.puzzle, question, self._settings)
        if not self._settings.names_formulation and (reason := item.puzzle.obstacle()):
            return _settled(refuted(item.puzzle, reason, question))
        settings = self._settings
        # A method that holds the GIL needs a worker behind each thread, which only a long batch repays.
        pool = self._pool(is_worth_cores=choice.stops_when_told and choice.compiled)
        return pool.submit(_answer_puzzle, item.puzzle, choice, question, settings.limits, settings.is_auto)

    def _pool(self, *, is_worth_cores: bool) -> Pool:
        settings = self._settings
        is_big = bool(settings.jobs or settings.cluster) or time.monotonic() - self._start > PROCESS_PATIENCE
        size = settings.cores if is_worth_cores or is_big else 1
        if size not in self._pools:
            self._pools[size] = self._stack.enter_context(
                closing(open_pool(size, settings.cluster, compiled=True))
            )
        return self._pools[size]

    def _collect(self, ticket: _Ticket) -> Iterator[Outcome]:
        while not wait([ticket.outcome], timeout=0.2).done:
            self._while_waiting()
        self._while_waiting()
        if isinstance(ticket.item, Block):
            answers, seconds = ticket.outcome.result()
            yield from self._finish_block(
                AnsweredBlock(ticket.item, answers, ticket.question, seconds), ticket.number
            )
            return
        try:
            result = ticket.outcome.result()
        except Unsupported as refusal:  # of this puzzle; the method may take the others
            result = PuzzleError(f"{ticket.item.place}: {refusal}")
        if self._checkpoint and isinstance(result, Result) and result.is_answered:
            name = _record_name(ticket.item.puzzle, ticket.number)
            self._checkpoint.record(name, asdict(result) | {"stats": {}})
        yield result if isinstance(result, PuzzleError) else Answer(ticket.item, ticket.question, result)

    def _finish_block(self, answered: AnsweredBlock, first: int) -> Iterator[Outcome]:
        block, question, found = answered.block, answered.question, answered.answers.found
        # The kernel stops at two solutions, and keeps the first. Any more takes a run of its own.
        enough = question.wants_one or (question.limit == 2 and (question.shown or not question.listing))
        if enough or 2 not in found:
            yield answered
            return
        entries = list(one_by_one(iter([block])))
        reruns = {
            index: self._submit(entry, first + index, question)
            for index, entry in enumerate(entries)
            if found[index] == 2
        }
        for index, entry in enumerate(entries):
            if index in reruns:
                yield from self._collect(_Ticket(entry, first + index, question, reruns[index]))
            else:
                yield Answer(entry, question, answered.result(index))

    def _while_waiting(self) -> None:
        if self._checkpoint:
            self._checkpoint.save_if_due()
        for pool in self._pools.values():
            pool.check_health()


def _record_name(puzzle: Puzzle[Any], number: int) -> str:
    return f"{number} {digest(puzzle.to_keys())[:16]}"


def _settled(value: Any) -> Future[Any]:
    future: Future[Any] = Future()
    future.set_result(value)
    return future


def _ending_in_an_entry(items: Iterator[Entry | Block]) -> Iterator[Entry | Block]:
    """A fault that ends the reading becomes a last bad entry, so the puzzles before it are still answered."""
    try:
        yield from items
    except PuzzleError as error:
        yield Entry("", error)


def _answer_block(job: str, block: Block, question: Question) -> tuple[BlockAnswers, float]:
    monitor, start = Monitor(), compiling.working_seconds()
    with stoppable(job, monitor):
        answers = block.answer(1 if question.wants_one else 2, monitor)
    monitor.check()
    return answers, compiling.working_seconds() - start


def _answer_puzzle(
    job: str, puzzle: Puzzle[Any], choice: Choice, question: Question, limits: Limits, is_auto: bool
) -> Result:
    monitor = Monitor(question.limit)
    with stoppable(job, monitor):
        settings = Settings(limits=limits, jobs=1)
        return (run_or_race if is_auto else run)(puzzle, choice, question, settings, monitor)
