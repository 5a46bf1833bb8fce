"""The rules, each written once, for SimPy to call and Numba to compile."""

from pathlib import Path

from des.core.loops import sources_hash

SOURCES = sources_hash(Path(__file__).parents[1])
