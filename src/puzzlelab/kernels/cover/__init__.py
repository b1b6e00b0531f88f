"""Exact cover with colours and multiplicities, on a matrix: for the cover family and the cover engine."""

_MOST_TABLE_BYTES = 256 << 20
_WORDS_A_REMOVAL = 100
"""Bitsets get this much credit: they go eight words at a time, with no jumps, and shrink as they deepen."""


def bitsets_are_cheaper(
    options: int, entries: int, items: int, primaries: int, columns: int, depth: int
) -> bool:
    """Compare the words that bitsets read with the removals that sparse sets make, for one trial."""
    if not options:
        return True
    words, length = options / 64, entries / options
    if 8 * words * (2 * columns + depth) > _MOST_TABLE_BYTES:
        return False
    rivals = min(options, length * entries / min(items, length * primaries))
    return primaries * words <= _WORDS_A_REMOVAL * length * rivals
