"""Prizefall: discrete-event simulation of promotions, White Elephant and your own models.

The names below are the public API, with the functions of `des.plots` and `des.fairness`. Each is imported at its
first use, so that `des --help` is instant.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "core.errors": "InputError ModelError",
    "core.jit": "rule",
    "core.model": "Batch Model Table",
    "core.records": "Exact Replay",
    "experiments.compare": "compare",
    "experiments.function_model": "model",
    "experiments.result": "Result",
    "experiments.run": "exact replay run",
    "experiments.sweep": "sweep",
    "files.games": "load presets",
    "files.records": "read_actuals read_earning read_history read_pieces read_ratings",
    "files.saved": "open",
    "metrics.intervals": "mean_interval",
    "planning.advice": "advise",
    "planning.design": "design",
    "planning.odds": "odds",
    "planning.reforecast": "reforecast",
    "planning.stress": "stress",
    "promotion.parts": "Prize",
    "promotion.prizes": "Draw",
    "promotion.processes": "World",
    "promotion.spec": "Promotion",
    "report.page": "write_report",
    "white_elephant.rules": "OPEN PASS",
    "white_elephant.spec": "WhiteElephant",
    "white_elephant.turn": "Turn",
}
_MODULES = {"fairness": "metrics.fairness", "plots": "plots"}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

# `open` is left out, so that `from des import *` does not hide Python's own.
__all__ = sorted({*_HOME_OF, *_MODULES} - {"open"})


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"des.{_MODULES[name]}")
    if name in _HOME_OF:
        return getattr(import_module(f"des.{_HOME_OF[name]}"), name)
    raise AttributeError(f"module 'des' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*_HOME_OF, *_MODULES])
