"""What may be wrong with the figures that a user's function gave."""

import inspect
from collections.abc import Iterator
from functools import reduce
from types import CodeType

from des.core.wording import shortened
from des.experiments.precision import Spread
from des.experiments.result import Result
from des.measure.code import calls_measure, mentions
from des.measure.readings import others, queue_warnings

_FEW_TELLING_RUNS, _HEAVY_TAIL = 10, 80  # an exponential's kurtosis is 9, and a 1-in-N prize's about N


def function_warnings(name: str, code: CodeType | None, result: Result) -> Iterator[str]:
    means, returned = {metric: result.estimates.metric(metric) for metric in result.metrics}, others(result.metrics)
    measures = code is not None and calls_measure(code)
    yields = code is not None and bool(code.co_flags & inspect.CO_GENERATOR)
    lacking = result.count - means["value"]["runs"] if "value" in means else 0
    if lacking == result.count:
        yield (
            f"{name} returned nothing in any run, so `value` is empty. It may lack a `return`, or have been cut off "
            "by `until` before it got there."
        )
    elif lacking and measures and yields:
        yield (
            f"{name} returned nothing in {lacking:,} of {result.count:,} runs. If `until` cut them off, the mean of "
            "`value` leaves out the longest runs."
        )
    empty = [x for x in returned if not means[x]["runs"] or means[x]["sd"] == means[x]["mean"] == 0]
    if empty and code and measures and not yields and not mentions(code, "run"):
        yield (
            f"{empty[0]} is 0 or empty in every run, and {name} seems to return it before any time has passed. If so, "
            "call env.run() before the `return`."
        )
    yield from queue_warnings(means)
    if rare := [x for x in returned if x not in result.chances and _rests_on_few(result, x, means[x]["runs"])]:
        yield (
            f"The spread of {shortened(', '.join(rare), 80)} rests on a few runs with rare, extreme values, so the "
            "true mean may lie outside the interval. Play more runs, or give a precision."
        )


def _rests_on_few(result: Result, metric: str, runs: float) -> bool:
    if runs <= _HEAVY_TAIL:
        return False
    spread = reduce(Spread.add, result._column(metric), Spread())  # chunk by chunk, as saved runs may not fit in memory
    return spread.telling_runs < min(_FEW_TELLING_RUNS, runs / _HEAVY_TAIL)
