"""Prizefall: discrete-event simulation of promotions, White Elephant and your own models.

The names below are the public API, with the functions of `des.plots` and `des.fairness`. Each is imported at its
first use, so that `des --help` is instant. `__init__.pyi` shows the same names to editors.
"""

from des.core.lazy import lazy_names

__getattr__, _NAMES = lazy_names(
    __name__,
    {
        ".core.answers": "document",
        ".core.units": "Metric Unit",
        ".core.wording": "Quantity",
        ".present.blocks": "Chart Column Document Facts Grid Section",
        ".core.errors": "InputError ModelError ResultWarning",
        ".core.jit": "rule",
        ".core.model": "Batch Exact Model Replay Table",
        ".experiments.best": "Best best",
        ".experiments.compare": "compare",
        ".experiments.function_model": "model",
        ".experiments.result": "Result",
        ".experiments.run": "exact replay run",
        ".experiments.sensitivity": "sensitivity",
        ".experiments.study": "Study",
        ".experiments.sweep": "sweep",
        ".experiments.warmup": "suggest_warmup",
        ".files.collecting": "collect",
        ".files.games": "load presets",
        ".files.saved": "open",
        ".games.promotion.engines.processes": "World",
        ".games.promotion.game": "Promotion",
        ".games.promotion.planning.design": "design",
        ".games.promotion.planning.odds": "odds",
        ".games.promotion.planning.reforecast": "reforecast",
        ".games.promotion.planning.stress": "stress",
        ".games.promotion.rules.prizes": "Draw",
        ".games.promotion.spec.parts": "Prize",
        ".games.promotion.spec.readers": "read_actuals read_earning read_history read_pieces",
        ".games.white_elephant.game": "WhiteElephant",
        ".games.white_elephant.planning.advice": "advise",
        ".games.white_elephant.planning.equilibrium": "equilibrium",
        ".games.white_elephant.planning.fairness": "fairness=.",
        ".games.white_elephant.rules.moves": "OPEN PASS Steal",
        ".games.white_elephant.rules.own": "Taste Turn",
        ".games.white_elephant.spec.readers": "read_ratings",
        ".measure.environment": "Environment",
        ".metrics.intervals": "mean_interval",
        ".plots": "plots=.",
        ".files.reports": "write_report",
    },
)

# `open` is left out, so that `from des import *` does not hide Python's own.
__all__ = [name for name in _NAMES if name != "open"]


def __dir__() -> list[str]:
    return _NAMES
