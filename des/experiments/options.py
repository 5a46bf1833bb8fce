"""The options of `des.run`, which every tool that plays runs takes too."""

import inspect
import os
from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeAlias, TypedDict, TypeVar

Progress: TypeAlias = Callable[[int, int], None]
"""Told the runs done and the most that there will be."""
Place: TypeAlias = str | os.PathLike[str]
Precision: TypeAlias = Mapping[str, float | str]
"""The half-width wanted for each metric: a number, or a share of the figure such as "5%"."""
F = TypeVar("F", bound=Callable[..., object])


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

    def without_precision(self) -> "RunOptions":
        return self._replace(precision=None, min_runs=None, max_runs=None)


class RunKeywords(TypedDict, total=False):
    """The same, as an editor and a type checker see a tool's `**keywords`."""

    engine: str
    workers: int | None
    scheduler: str | None
    out: Place | None
    precision: Precision | None
    min_runs: int | None
    max_runs: int | None
    progress: Progress | None
    repeatable: bool


def takes_run_options(tool: F) -> F:
    """Have `help` and a notebook list each option, with its default, in place of the tool's `**keywords`."""
    signature = inspect.signature(tool)
    *own, _ = signature.parameters.values()
    options = [each.replace(kind=each.KEYWORD_ONLY) for each in inspect.signature(RunOptions).parameters.values()]
    vars(tool)["__signature__"] = signature.replace(parameters=[*own, *options])
    return tool
