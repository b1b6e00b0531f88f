"""Which jumps still win, and how many games each leaves."""

from dataclasses import replace

from puzzlelab.core.family import Explanation
from puzzlelab.core.monitor import Monitor
from puzzlelab.families.peg.notation import Jump
from puzzlelab.families.peg.rules import Peg
from puzzlelab.families.peg.search.descent import Searcher
from puzzlelab.families.peg.search.levels import count_from_each
from puzzlelab.families.peg.search.memo import FewestPegs, Levels, Memo
from puzzlelab.families.peg.search.plain import Triple, jump_table, move_limit
from puzzlelab.families.peg.search.problem import Problem, position_of
from puzzlelab.io.text import plural

_LONGEST_TO_LOOK_FURTHER = 24
"""In a lost game of up to this many jumps, the hint also says how few pegs can be left."""


def hint(puzzle: Peg, monitor: Monitor) -> Explanation:
    games = _games_after_each_jump(_without_goal(puzzle, monitor), monitor)
    winning = sorted(filter(games.get, games), key=lambda jump: -games[jump])
    fields = {
        "hints": [puzzle.jump_text(jump) for jump in winning],
        "games": {puzzle.jump_text(jump): count for jump, count in games.items()},
    }
    spoken = puzzle.as_spoken()
    if not winning:
        return Explanation([_why_none(puzzle, monitor)], fields)
    lines = [f"Play {spoken.jump_text(winning[0])}. Of {plural(len(games), 'jump')}, these still win:"]
    lines += [f"  {spoken.jump_text(jump):<7} leaves {plural(games[jump], 'game')}" for jump in winning]
    if losing := [spoken.jump_text(jump) for jump in games if not games[jump]]:
        lines.append(f"These lose: {', '.join(losing)}")
    return Explanation(lines, fields)


def _without_goal(puzzle: Peg, monitor: Monitor) -> Peg:
    """The same solutions, with the optimum found and stated as a limit."""
    if puzzle.left == "fewest":
        return puzzle.with_keys(left=FewestPegs(puzzle, monitor).optimum() or 1)
    if puzzle.shortest:
        return puzzle.with_keys(shortest=False, max_moves=Memo(puzzle, monitor).optimum() or 0)
    return puzzle


def _games_after_each_jump(puzzle: Peg, monitor: Monitor) -> dict[Jump, int]:
    table, pegs = jump_table(puzzle), puzzle.start
    playable: list[Triple] = [
        (source, over, target)
        for source, over, target in table
        if {source, over} <= pegs and target not in pegs and puzzle.first in (None, (source, target))
    ]
    problem = Problem.of(puzzle.with_keys(first=None), table)
    if not (playable and problem.length and problem.finishes):
        counts = [0] * len(playable)
    elif Levels.refusal(puzzle) or problem.ends_anywhere:
        searcher, limit = Searcher(problem, monitor, use_symmetry=True), move_limit(puzzle, None)
        counts = [max(searcher.running_counts((jump[::2],), limit)) for jump in playable]
    else:
        starts = tuple(problem.starts[0] ^ position_of(jump) for jump in playable)
        counts = count_from_each(replace(problem, starts=starts, length=problem.length - 1), monitor)
    return {(source, target): count for (source, _, target), count in zip(playable, counts, strict=True)}


def _why_none(puzzle: Peg, monitor: Monitor) -> str:
    if reason := puzzle.obstacle():
        text = f"No jump wins: {reason}."
    elif not puzzle.length or puzzle.left == "fewest":
        return "The game is over."
    else:
        text = "No jump wins."
    if puzzle.finish or puzzle.left or puzzle.length > _LONGEST_TO_LOOK_FURTHER:
        return text
    fewest = FewestPegs(puzzle.with_keys(left="fewest", shortest=False), monitor).optimum()
    return (
        text
        if fewest is None
        else f"{text} The fewest pegs that can be left is {fewest}; add left=fewest to see how."
    )
