"""How many runs to play."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real

from des.core.errors import InputError
from des.core.model import Model
from des.core.records import pick
from des.metrics.intervals import wilson
from des.metrics.tally import Tally

MAX_RUNS = 10**9
MAX_RUNS_IN_MEMORY = 50_000_000
DEFAULT_FLOOR, DEFAULT_CAP = 200, 1_000_000


def whole(name: str, value: object, least: int, most: int) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise InputError(f"must be a whole number from {least} to {most:,}, not {value!r}.", name)
    return int(value)


def default_runs(model: Model) -> int:
    return min(10_000, max(20, 40 * model.chunk_runs))


@dataclass(frozen=True)
class Effort:
    """Play `cap` runs, or stop sooner, but not before `floor`, once every interval is within its half-width."""

    cap: int
    floor: int
    half_widths: Mapping[str, float]

    @classmethod
    def of(
        cls,
        model: Model,
        runs: int | None,
        precision: Mapping[str, float] | None,
        min_runs: int | None,
        max_runs: int | None,
    ) -> "Effort":
        if precision is None or precision == {}:
            if min_runs is not None or max_runs is not None:
                raise InputError("a floor and a cap on runs go with a precision. For a fixed number, give runs.")
            count = whole("runs", default_runs(model) if runs is None else runs, 1, MAX_RUNS)
            return cls(count, count, {})
        if not isinstance(precision, Mapping):
            raise InputError(f'name the metric too, as in {{"cost": 100}}, not {precision!r}.', "precision")
        for metric, width in precision.items():
            if not (isinstance(width, Real) and 0 < float(width) < math.inf):
                raise InputError(f"the half-width of {metric} must be a number above 0, not {width!r}.", "precision")
        if runs is not None and max_runs is not None:
            raise InputError("with a precision, runs is the cap. Give runs or max_runs, not both.")
        given = runs if max_runs is None else max_runs
        least = 2 if min_runs is None else whole("min_runs", min_runs, 2, MAX_RUNS)
        cap = whole("max_runs", max(DEFAULT_CAP, least) if given is None else given, 2, MAX_RUNS)
        floor = min(DEFAULT_FLOOR, cap) if min_runs is None else whole("min_runs", min_runs, 2, cap)
        return cls(cap, floor, dict(precision))

    def is_met(self, tally: Tally, runs: int) -> bool:
        asked = [(pick("metric", metric, tally.means), wanted) for metric, wanted in self.half_widths.items()]
        return bool(asked) and runs >= self.floor and all(half_width(figures) <= wanted for figures, wanted in asked)


def half_width(figures: Mapping[str, float]) -> float:
    """What a stopping rule may take as the half-width, from a `mean`, its bounds and the `runs` with a value."""
    if figures["runs"] < 30:  # too few for their spread to be trusted, as with the day of a rare win
        return math.inf
    if figures["high"] == figures["low"]:
        # Runs that all agree show no spread. Allow for a rare run that differs by the value's own size.
        return float(wilson(0, figures["runs"])[1]) / 2 * max(1, abs(figures["mean"]))
    return (figures["high"] - figures["low"]) / 2
