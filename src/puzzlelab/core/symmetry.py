"""Symmetries: the orbit of a solution, and the automorphisms of a board."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any

from puzzlelab.core.code import fault_in
from puzzlelab.core.puzzle import Group, Puzzle
from puzzlelab.core.solutions import frozen
from puzzlelab.errors import PuzzleError, Unsupported, excerpt

MOST_IMAGES = 100_000

Symmetry = Callable[[Any], Any]


def symmetries_of(puzzle: Puzzle[Any], *, rotations_only: bool = False) -> Sequence[Symmetry]:
    source = puzzle.rotational_symmetries if rotations_only else puzzle.symmetries
    if not isinstance(moves := source(), Iterable):
        raise fault_in(source, f"{source.__name__} must return a list of functions")
    return moves if isinstance(moves, Group) else list(moves)


def knows_symmetry(puzzle: Puzzle[Any]) -> bool:
    return type(puzzle).symmetries is not Puzzle.symmetries


def has_images(moves: Sequence[Symmetry]) -> bool:
    """Whether a solution may differ from one of its images. A group of one is the identity."""
    return len(moves) > isinstance(moves, Group)


def orbit(solution: Hashable, moves: Sequence[Symmetry]) -> set[Hashable]:
    """All that the moves lead to, one after another. So they need only generate the group."""
    if isinstance(moves, Group):
        return {move(solution) for move in moves}
    images, pending = {solution}, [solution]
    while pending:
        current = pending.pop()
        fresh = {_image(move, current) for move in moves} - images
        images |= fresh
        pending += fresh
        if len(images) > MOST_IMAGES:
            raise PuzzleError(f"the symmetries give one solution over {MOST_IMAGES:,} images")
    return images


def _image(move: Symmetry, solution: Hashable) -> Hashable:
    if not callable(move):
        raise PuzzleError(f"symmetries must give functions, each from a solution to its image, not {move!r}")
    image = frozen(move(solution))
    if image is None or isinstance(image, Iterator) or not isinstance(image, Hashable):
        raise fault_in(move, f"a symmetry gives {excerpt(repr(image))}, not tuples, numbers and strings")
    return image


Line = tuple[int, int, int]
"""End, middle, end. It is the same line from either end."""


def automorphisms(
    colours: Sequence[Hashable], lines: Iterable[Line], most_trials: int
) -> Iterator[tuple[int, ...]]:
    """Each as the point that every point goes to. One that is on no line stays where it is.

    `Unsupported` is raised once `most_trials` pairs of points have been tried.
    """
    import rustworkx

    unique = sorted({min(line, line[::-1]) for line in lines})
    on_lines = {point for line in unique for point in line}
    graph: rustworkx.PyGraph[Hashable, bool] = rustworkx.PyGraph()
    graph.add_nodes_from(
        [(colour, point in on_lines or f"only {point}") for point, colour in enumerate(colours)]
    )
    for line in unique:
        node = graph.add_node("line")
        graph.add_edges_from([(node, point, place == 1) for place, point in enumerate(line)])
    trials = 0

    def are_alike(one: Hashable, other: Hashable) -> bool:
        nonlocal trials
        trials += 1
        if trials > most_trials:
            raise Unsupported("these lines are too regular for their symmetries to be listed")
        return one == other

    mappings = rustworkx.vf2_mapping(
        graph, graph, node_matcher=are_alike, edge_matcher=bool.__eq__, id_order=False
    )
    return (tuple(mapping[point] for point in range(len(colours))) for mapping in mappings)
