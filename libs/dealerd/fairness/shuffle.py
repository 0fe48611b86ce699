"""Fisher-Yates with rejection sampling, on bytes that the caller supplies."""

from collections.abc import Iterable, Iterator

_UNBIASED_BELOW = (0, *(256 - 256 % choices for choices in range(1, 257)))


def shuffled(items: Iterable[int], stream: Iterator[int]) -> tuple[int, ...]:
    """Every order of up to 256 items is equally likely if the endless stream is uniform."""
    order = list(items)
    size = len(order)
    for top in range(size - 1):
        choices = size - top
        limit = _UNBIASED_BELOW[choices]
        byte = next(stream)
        while byte >= limit:
            byte = next(stream)
        pick = top + byte % choices
        order[top], order[pick] = order[pick], order[top]
    return tuple(order)
