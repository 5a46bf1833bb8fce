"""The work behind the page for saved results, of any model."""

import math
import os
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from des.app.html import fill
from des.app.worker import Fault
from des.core.blocks import Grid, Line, caveats
from des.core.errors import InputError
from des.core.views import view
from des.core.wording import Style, estimate, number
from des.experiments.options import Progress
from des.experiments.points import label
from des.experiments.precision import whole
from des.experiments.result import Result
from des.experiments.study import Study
from des.files import saved
from des.files.toml_text import parse_value
from des.measure.text import table_grid
from des.plots import general, sheets, studies
from des.present.forms import Field
from des.report.screens import Heading, Plots, without_flags
from des.report.study_text import study_text

RESULTS = "results"
FOLDER = Field("folder", "Folder", "One that was saved with --out, by des run, sweep or compare.", "text")
_MOST_ROWS, _RUNS_A_PAGE, _MOST_PLOTS = 1_000, 20, 6
_DEEPEST, _MOST_FOLDERS = 3, 2_000
_PARTS = {"metrics": "Metrics", "tables": "Tables", "runs": "Runs", "replay": "One run, replayed"}


def nearby() -> list[str]:
    """Saved results in and under the working folder."""
    found = []
    for folder, inside, _ in islice(os.walk("."), _MOST_FOLDERS):
        if is_saved := saved.is_saved(folder):
            found.append(str(Path(folder)))
        deeper = not is_saved and len(Path(folder).parts) < _DEEPEST
        inside[:] = sorted(name for name in inside if deeper and not name.startswith((".", "_")))
    return found


def after_typing(typed: Mapping[str, str], changes: Mapping[str, str]) -> dict[str, str]:
    """Another folder starts afresh, and any other choice goes back to the first page and the first run."""
    kept = {} if "folder" in changes else {key: text for key, text in typed.items() if key not in ("sheet", "run")}
    return {**kept, **changes}


def browse(typed: Mapping[str, str], store: Path, progress: Progress) -> Iterator[object]:
    try:
        found = saved.open(typed["folder"].strip())
    except InputError as error:
        yield Fault(str(error), "folder")
        return
    try:
        yield fill(RESULTS, _found(found, typed), store, typed=typed)
    except InputError as error:
        yield Fault(str(error), error.key)


def _choose(key: str, words: str, choices: Mapping[str, str], typed: Mapping[str, str]) -> tuple[Field, str]:
    chosen = typed[key] if typed.get(key) in choices else next(iter(choices))
    return Field(key, words, "", "choice", chosen, choices), chosen


def _found(found: Any, typed: Mapping[str, str]) -> Iterator[object]:
    if isinstance(found, Study):
        points = {str(index): label(point) for index, point in enumerate(found.points)}
        field, point = _choose("point", "Setting", {"all": "All, side by side"} | points, typed)
        yield field
        if point != "all":
            found = found.results[int(point)]
    if isinstance(found, Result):
        yield from _result(found, typed)
        return
    yield from without_flags(study_text(found, found.results[0].model if isinstance(found, Study) else None))
    yield Plots(list(studies.panels(found).values())[:_MOST_PLOTS])


def _result(result: Result, typed: Mapping[str, str]) -> Iterator[object]:
    yield Heading(result.model.title)
    yield f"{result.count:,} runs, seed {result.seed}, {result.engine} engine. Brackets hold 95% intervals."
    yield from caveats(result.warnings)
    field, part = _choose("part", "Show", {k: v for k, v in _PARTS.items() if k != "tables" or result.tables}, typed)
    yield field
    yield from {"metrics": _metrics, "tables": _tables, "runs": _runs, "replay": _replay}[part](result, typed)
    yield from result.notes


def _metrics(result: Result, typed: Mapping[str, str]) -> Iterator[object]:
    summary = result.summary().to_dict("index")
    if known := {name: name for name, row in summary.items() if row["runs"]}:
        field, metric = _choose("metric", "Metric to plot", known, typed)
        yield field
        spread = [] if math.isnan(summary[metric]["p50"]) else [partial(general.histogram, result, metric)]
        yield Plots([*spread, partial(general.convergence, result, metric)])
    styles = view(result.model, "metric_styles", lambda model: dict[str, Style]())(result.model)
    rows = (
        [name, *(estimate(row, figure, styles.get(name, number)) for figure in ("mean", "p50", "p95"))]
        for name, row in summary.items()
    )
    yield Grid(["Metric", "Mean", "Median over runs", "95th percentile over runs"], rows)


def _tables(result: Result, typed: Mapping[str, str]) -> Iterator[object]:
    field, name = _choose("table", "Table", {name: name for name in result.tables}, typed)
    yield field
    yield (grid := table_grid(table := result.table(name), _MOST_ROWS))
    if len(grid.rows) < len(table):
        yield f"These are {len(grid.rows):,} of its {len(table):,} rows."


def _runs(result: Result, typed: Mapping[str, str]) -> Iterator[object]:
    orders = {"run": "Run number"} | {
        f"{sign}{name}": f"{name}, {end} first"
        for name in result.metrics
        for sign, end in (("-", "highest"), ("+", "lowest"))
    }
    field, order = _choose("order", "Order", orders, typed)
    last = -(-result.count // _RUNS_A_PAGE)
    yield field
    yield Field("sheet", f"Page, of {last:,}", "", default="1")
    first = _RUNS_A_PAGE * (whole("sheet", parse_value(typed.get("sheet") or "1"), 1, last) - 1)
    runs = pd.Series(range(result.count))
    if order != "run":
        runs = pd.Series(result.values(order[1:])).sort_values(ascending=order[0] == "+", kind="stable")
    shown = runs.index[first : first + _RUNS_A_PAGE]
    yield _grid(pd.DataFrame({"run": shown, **{name: result.values(name)[shown] for name in result.metrics}}))


def _replay(result: Result, typed: Mapping[str, str]) -> Iterator[object]:
    yield Field("run", f"Run, from 0 to {result.count - 1:,}", "", default="0")
    run = whole("run", parse_value(typed.get("run") or "0"), 0, result.count - 1)
    try:
        replay = result.replay(run)
        yield from view(result.model, "run_screen", lambda replay: [sheets.timeline(replay)])(replay)
    except InputError as error:
        yield Line(str(error))
        return
    yield Heading("Events")
    yield _grid(replay.events.head(_MOST_ROWS // 5))
    yield f"The run has {len(replay.events):,} events in all."


def _grid(frame: pd.DataFrame) -> Grid:
    def text(value: Any) -> str:
        if pd.isna(value) is True:
            return ""
        return ("no", "yes")[value] if isinstance(value, bool) else number(value) if isinstance(value, float) else value

    return Grid(frame.columns, ([*map(text, row.values())] for row in frame.to_dict("records")))
