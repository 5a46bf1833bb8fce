"""The options of `des.run`, which every tool that plays runs takes too."""

import os
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias

Progress: TypeAlias = Callable[[int, int], None]
"""Told the runs done and the most that there will be."""
Place: TypeAlias = str | os.PathLike[str]
Precision: TypeAlias = Mapping[str, float | str]
"""The half-width wanted for each metric: a number, or a share of the figure such as "5%"."""


class RunOptions(NamedTuple):
    engine: str = "auto"
    workers: int | None = None
    scheduler: str | None = None
    out: Place | None = None
    precision: Precision | None = None
    min_runs: int | None = None
    max_runs: int | None = None
    progress: Progress | None = None
    repeatable: bool = True
