"""The run that a report or an overview shows as an example."""

import numpy as np

from des.core.errors import InputError
from des.core.model import Replay
from des.experiments.result import Result
from des.measure.readings import names

_MOST_CANDIDATES = 10_000
_MOST_REQUESTS_TO_REPLAY = 100_000


def typical_run(result: Result) -> Replay | None:
    """The run nearest the medians of the main metrics, replayed. None if the model names none, or is too large."""
    models_choice = getattr(result.model, "typical_metrics", None)
    metrics = (models_choice or _measured_metrics)(result)
    if not metrics:
        return None
    distance = np.zeros(min(result.count, _MOST_CANDIDATES))
    for metric in metrics:
        values = np.nan_to_num(result.values(metric)[: len(distance)], nan=np.inf)
        ordered = np.sort(values)
        middle_rank = (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2
        distance += (middle_rank / len(values) - 0.5) ** 2
    try:
        return result.replay(int(distance.argmin()))
    except InputError:
        if models_choice:
            raise
        return None  # It is a saved result that was opened without its model.


def _measured_metrics(result: Result) -> list[str]:
    """None of them where nothing has a timeline, or where a run is too long to log."""
    resources, levels = names("resource", result.metrics), names("level", result.metrics)
    served = sum(result.summary().loc[f"{name}.served", "mean"] for name in resources)
    if served > _MOST_REQUESTS_TO_REPLAY:
        return []
    return [f"{name}.queue" for name in resources] + [f"{name}.mean" for name in levels]
