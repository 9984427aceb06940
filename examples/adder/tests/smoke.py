"""Runs the JIT, through Python and through the plain C function."""

import ctypes

import adder

assert adder.add(40, 2) == 42
assert adder.add(2**40, -1) == 2**40 - 1

adder_add = ctypes.CDLL(adder._native.__file__).adder_add
adder_add.argtypes = [ctypes.c_int64, ctypes.c_int64]
adder_add.restype = ctypes.c_int64
assert adder_add(-50, 8) == -42
