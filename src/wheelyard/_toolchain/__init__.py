"""Locked conda environments, and the compilers and Pythons made from them."""
