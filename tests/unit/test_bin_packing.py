"""How a split divides files among companions."""

import random

from wheelyard._split import bin_packing


def test_the_search_needs_fewer_bins_than_a_first_fit():
    sizes = dict(zip("abcdef", (5, 4, 4, 3, 2, 2), strict=True))
    assert bin_packing.pack(sizes, 10, 10) == [["a", "d", "e"], ["b", "c", "f"]]


def test_more_items_than_are_searched_each_get_one_place_that_holds_them():
    generator = random.Random(0)
    sizes = {number: generator.randint(1, 30) for number in range(14)}
    first, *others = bins = bin_packing.pack(sizes, 100, 40)
    assert sorted(item for each in bins for item in each) == list(sizes)
    assert sum(map(sizes.get, first)) <= 40
    assert all(0 < sum(map(sizes.get, each)) <= 100 for each in others)
