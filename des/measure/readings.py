"""What the measured metrics of many runs are. It goes by their names, so a saved result needs no model for it."""

import math
from collections.abc import Collection, Mapping
from typing import Any

METRICS = {
    "resource": (
        *("queue", "utilisation", "wait", "wait_p95", "waited"),
        *("served", "reneged", "reneged_share", "waiting", "queue_growth"),
    ),
    "entity": ("count", "gave_up", "stay", "wait"),
    "level": ("mean", "min", "max", "final", "growth"),
    "tally": ("mean", "p50", "p95", "max", "count"),
}
"""Those by which each kind of thing is known. A store or a container counts as a level."""
_SOMETIMES = {
    "resource": ("preempted", "on_time", "overtime", "away"),
    "level": ("queue", "wait", "waiting", "queue_growth"),
}
_CHIEF = {
    "resource": ("wait", "on_time", "utilisation", "reneged_share", "overtime"),
    "entity": ("stay", "gave_up"),
    "tally": ("mean",),
    "level": ("mean",),
}
_EVEN_IF_ZERO = ".wait", ".on_time", ".mean"
FINISHED = "finished"
MEASURED_EARLIER = "an earlier release measured it, with no cool-down and with each request counted on its own"
Means = Mapping[Any, Mapping[Any, float]]
"""For each metric, its `mean`, `low` and `high`."""


def names(kind: str, metrics: Collection[str]) -> list[str]:
    """The things of that kind that were measured."""
    stems = dict.fromkeys(metric.rpartition(".")[0] for metric in metrics)
    return [stem for stem in stems if all(f"{stem}.{key}" in metrics for key in METRICS[kind])]


def others(metrics: Collection[str]) -> list[str]:
    """The metrics that belong to no measured thing: `finished`, and those that the model returned."""
    measured = {f"{name}.{key}" for kind, keys in METRICS.items() for name in names(kind, metrics) for key in keys}
    measured |= {f"{name}.{key}" for kind, keys in _SOMETIMES.items() for name in names(kind, metrics) for key in keys}
    return [metric for metric in metrics if metric not in measured]


def chief(sizes: Mapping[Any, float]) -> list[str]:
    """The metrics that the model returned, then the chief measured ones that are not empty. `sizes` has their means."""
    measured = [f"{name}.{key}" for kind, keys in _CHIEF.items() for name in names(kind, sizes) for key in keys]
    measured = [metric for metric in measured if metric in sizes]
    seen = [x for x in measured if not math.isnan(sizes[x]) and (sizes[x] or x.endswith(_EVEN_IF_ZERO))]
    return others(sizes) + seen or measured
