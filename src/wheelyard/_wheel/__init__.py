"""Unpacking, repairing and packing wheels, and the wheelhouse that holds them."""
