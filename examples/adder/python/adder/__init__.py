"""Adds two numbers with a function that LLVM compiles at run time."""

from adder._native import add

__all__ = ["add"]
