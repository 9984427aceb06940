"""Puts files into as few wheels as hold them.

One more bin is allowed at a time, until a search finds a place for every item. Taking the first
bin that fits is not enough. With bins of 10, and items of 5, 4, 4, 3, 2 and 2:

    first fit     5 4 | 4 3 2 | 2
    the search    5 3 2 | 4 4 2

Each bin is a project on the index, so the search is worth its time.
"""

import itertools
from collections.abc import Hashable, Mapping
from typing import TypeVar

T = TypeVar("T", bound=Hashable)
# Every placing of this many of the largest items is tried. The rest go where they first fit.
_SEARCHED = 10


def pack(
    sizes: Mapping[T, int],
    capacity: int,
    first_capacity: int,
    first_sizes: Mapping[T, int] | None = None,
) -> list[list[T]]:
    """Return the bins. The first may have its own capacity, and items may take other sizes there.

    An item that is larger than a bin gets one to itself.
    """
    items = sorted(sizes, key=sizes.__getitem__, reverse=True)

    def size_in(number: int, item: T) -> int:
        return first_sizes[item] if first_sizes and number == 0 else min(sizes[item], capacity)

    def place(position: int, free: list[int]) -> list[int] | None:
        """Return the bin of each item from that position on, if they all fit."""
        if position >= min(_SEARCHED, len(items)):
            return first_fit(position, list(free))
        item = items[position]
        for number, room in enumerate(free):
            is_like_an_earlier_bin = room in free[1:number]
            if size_in(number, item) > room or is_like_an_earlier_bin:
                continue
            left = list(free)
            left[number] -= size_in(number, item)
            if (rest := place(position + 1, left)) is not None:
                return [number, *rest]
        return None

    def first_fit(position: int, free: list[int]) -> list[int] | None:
        """Do the same with no search: each item goes into the first bin that has room."""
        numbers = []
        for item in items[position:]:
            fitting = [number for number, room in enumerate(free) if size_in(number, item) <= room]
            if not fitting:
                return None
            free[fitting[0]] -= size_in(fitting[0], item)
            numbers.append(fitting[0])
        return numbers

    least_total = sum(min(size_in(0, item), size_in(1, item)) for item in items)
    for more in itertools.count():
        free = [max(first_capacity, 0), *[capacity] * more]
        if sum(free) >= least_total and (numbers := place(0, free)) is not None:
            break
    bins: list[list[T]] = [[] for _ in free]
    for item, number in zip(items, numbers or [], strict=True):
        bins[number].append(item)
    return bins
