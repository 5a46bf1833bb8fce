"""One model over many settings."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import pandas as pd

from des.core.errors import InputError, ModelError, warn
from des.core.fingerprint import as_json
from des.core.model import Model
from des.core.views import view
from des.experiments.function_model import as_model
from des.experiments.options import Place, Precision, Progress, RunOptions
from des.experiments.points import Point, Vary, in_full, label, model_at, points_of, stacked, title_without
from des.experiments.precision import half_widths
from des.experiments.result import Result, warnings_of
from des.experiments.run import check_names
from des.experiments.series import series
from des.metrics.pooled_figures import is_pooled


def sweep(
    model: Model | Callable[..., Any],
    vary: Vary,
    runs: int | None = None,
    seed: int | None = None,
    *,
    table: str | None = None,
    skip_failures: bool = False,
    engine: str = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
    out: Place | None = None,
    precision: Precision | None = None,
    min_runs: int | None = None,
    max_runs: int | None = None,
    progress: Progress | None = None,
    repeatable: bool = True,
) -> pd.DataFrame:
    """Run every combination of the values in `vary`, or each of a list of points, under one seed.

    From `engine` on, the options are those of `des.run`.
    Gives a row for each point and metric, or with `table`, for each point and row of that table. A varied key
    that shares its name with another column is prefixed with `vary.`. With `skip_failures`, a point that is refused
    or fails has one row, with the reason under `error`. The frame's `attrs["warnings"]` holds the caveats.
    """
    options = RunOptions(engine, workers, scheduler, out, precision, min_runs, max_runs, progress, repeatable)
    base, given = as_model(model), points_of(vary)
    points, models, errors = in_full(base, given), dict[str, Model](), dict[str, Exception]()
    if table and precision:
        raise InputError("a sweep's precision is that of the metrics. For a table, give the runs.", "precision")

    def attempt(name: str, step: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return step(*arguments)
        except (InputError, ModelError) as error:
            errors[name] = error
            if not skip_failures or len(errors) == len(points):
                raise next(iter(errors.values())) from error.__cause__

    for name, point in zip(points, given, strict=True):
        if varied := attempt(name, model_at, base, point):
            models[name] = varied
    check_first(base, given, table, list(half_widths(precision)), engine)
    with series(models, study_of("sweep", base, points), runs, seed, options) as whole:
        title = title_without(base, next(iter(points.values())))
        sheet = Sheet(title, base, table, half_widths(precision))
        whole.note(title=title)
        steps = dict(whole.each(progress))
        for name, point in points.items():
            if name in models and (result := attempt(name, whole.play, name, steps[name])):
                sheet.add(point, result)
            else:
                sheet.add_failure(point, str(errors[name]), whole.seed)
        earlier = whole.folder.manifest().get("failures", {}) if whole.folder else {}
        failures = {name: failure for name, failure in earlier.items() if name not in points}
        failures |= {name: [as_json(points[name]), str(error)] for name, error in errors.items()}
        whole.note(failures=failures)
    frame = sheet.frame()
    warn(frame.attrs["warnings"])
    return frame


def check_first(
    base: Model, points: Iterable[Mapping[str, Any]], table: str | None, names: list[str], engine: str
) -> None:
    """Refuse a misspelt name before the work, by the first point that can play a run."""
    for point in points if table or names else ():
        try:
            model = model_at(base, point)
        except InputError:
            continue
        with suppress(ModelError):
            return check_names(model, table, names, engine)


def study_of(kind: str, base: Model, points: Mapping[str, Point]) -> dict[str, Any]:
    return {"game": kind, "keys": list(next(iter(points.values()))), "base": base.describe()}


class Sheet:
    """Gathers a sweep's rows point by point, so that no point's runs need be kept."""

    def __init__(self, title: str, model: Model, table: str | None, aims: Iterable[str] = ()) -> None:
        """The pooled figures among `aims` get rows after the metrics."""
        self._title, self._model, self._table = title, model, table
        self._pooled = [name for name in aims if is_pooled(name)]
        self._parts: list[tuple[Point, pd.DataFrame]] = []
        self._warnings: dict[str, list[str]] = {}
        self._failed: list[str] = []
        self._counts: set[int] = set()

    def add(self, point: Point, result: Result, **columns: Any) -> None:
        frame = result.table(self._table).assign(runs=result.count) if self._table else result.summary().reset_index()
        if pooled := [name for name in self._pooled if name not in result.metrics]:
            rows = [{"metric": name, **result.estimates.pooled_row(name)} for name in pooled]
            frame = pd.concat([frame, pd.DataFrame(rows)], ignore_index=True)
        met = {} if result.precision_met is None else {"precision_met": result.precision_met}
        self._parts.append((point, frame.assign(seed=result.seed, **met, **columns)))
        self._warnings[label(point)] = result.warnings
        self._counts.add(result.count)

    def add_failure(self, point: Point, error: str, seed: int) -> None:
        self._parts.append((point, pd.DataFrame({"runs": [0], "seed": seed, "error": error})))
        self._failed.append(f"Passed over, {error.splitlines()[0]}")

    def frame(self) -> pd.DataFrame:
        columns = list(dict.fromkeys(c for _, rows in sorted(self._parts, key=lambda p: "error" in p[1]) for c in rows))
        frame = stacked((point, rows) for point, rows in self._parts)
        keys = list(frame.columns[: len(self._parts[0][0])])
        frame = frame[keys + columns]
        frame.attrs = {
            "title": self._title,
            "keys": keys,
            "runs": sorted(self._counts),
            "main_metrics": list(view(self._model, "main_metrics", [])),
            "warnings": warnings_of({"": self._failed}) + warnings_of(self._warnings),
        }
        return frame
