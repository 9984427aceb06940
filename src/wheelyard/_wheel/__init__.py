"""Unpacking, packing and trying wheels, and the wheelhouse that holds them."""
