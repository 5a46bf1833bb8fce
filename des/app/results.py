"""The page for saved results, of any model."""

import math
import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from des.app.html import fill, render
from des.app.panel import Panel, Send
from des.app.worker import Fault, in_plain_words
from des.core.answers import document
from des.core.errors import InputError
from des.experiments.options import Progress
from des.experiments.points import label
from des.experiments.precision import whole_number
from des.experiments.result import Result
from des.experiments.study import Study
from des.files import saved
from des.files.toml_text import parse_value
from des.present.blocks import Column, Grid
from des.present.forms import Field
from des.present.general.results import about_result, metrics_grid, table_section
from des.present.plots.results import convergence_chart, spread_chart

RESULTS = "results"
FOLDER = Field("folder", "Folder", "One in which a command, or your own code, saved its runs.", "text")
_RUNS_A_PAGE = 20
_DEEPEST, _MOST_FOLDERS = 3, 2_000
_PARTS = {
    "overview": "Overview",
    "metrics": "Metrics",
    "tables": "Tables",
    "runs": "Runs",
    "replay": "One run, replayed",
}


def nearby() -> list[str]:
    """Saved results in and under the working folder."""
    found = []
    for folder, inside, _ in islice(os.walk("."), _MOST_FOLDERS):
        if is_saved := saved.is_saved(folder):
            found.append(str(Path(folder)))
        deeper = not is_saved and len(Path(folder).parts) < _DEEPEST
        inside[:] = sorted(name for name in inside if deeper and not name.startswith((".", "_")))
    return found


class ResultsPage:
    """The browser keeps its choices, and gives them again after a reload."""

    def __init__(self, send: Send) -> None:
        self._send, self._typed = send, dict[str, str]()
        self._panel = Panel(send, RESULTS, [RESULTS], stays=True)

    def close(self) -> None:
        self._panel.close()

    async def act(self, act: Mapping[str, Any]) -> None:
        changes = {str(key): str(text) for key, text in (act.get("typed") or {}).items()}
        match act["do"]:
            case "type" if "folder" not in changes:  # Any other choice goes back to the first page and the first run.
                self._typed = {key: text for key, text in self._typed.items() if key not in ("page", "run")} | changes
            case "type" | "show" if changes:
                self._typed = changes
            case "open":
                self._typed = {"folder": str(act["name"])}
            case "run":
                self._panel.asked = None
            case "cancel":
                self._panel.cancel()
        typed, self._panel.question = self._typed, repr(self._typed)
        if act["do"] in ("show", "open"):
            form = render("saved", field=FOLDER, typed=typed, nearby=nearby())
            await self._send("fill", {"slot": "form", "html": form})
        if typed.get("folder", "").strip() and self._panel.asked != self._panel.question:
            self._panel.start(partial(browse, typed))
        await self._send("browsing", {"typed": typed})
        await self._panel.tell()


def browse(typed: Mapping[str, str], progress: Progress) -> Iterator[object]:
    try:
        found = saved.open(typed["folder"].strip())
    except InputError as error:
        yield Fault.at("folder", "", in_plain_words(error))
        return
    try:
        yield fill(RESULTS, _found(found, typed), typed)
    except InputError as error:
        yield Fault.at(error.key, error.key.capitalize(), in_plain_words(error))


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
        elif found.kind == "sweep" and (tables := found.results[0].tables):
            choices = {found.table_asked or "": "", "": "Metrics"} | {name: name.capitalize() for name in tables}
            field, table = _choose("figures", "Figures", choices, typed)
            yield field
            found = replace(found, table_asked=table or None)
    if not isinstance(found, Result):
        yield document(found)
        return
    parts = {part: words for part, words in _PARTS.items() if part != "tables" or found.tables}
    field, part = _choose("part", "Show", parts, typed)
    yield field
    if part == "overview":
        yield document(found)
    else:
        yield from {"metrics": _metrics, "tables": _tables, "runs": _runs, "replay": _replay}[part](found, typed)


def _metrics(result: Result, typed: Mapping[str, str]) -> Iterator[object]:
    summary, charts = result.summary().to_dict("index"), []
    if known := {name: result.declaration(name).label for name, row in summary.items() if row["runs"]}:
        field, metric = _choose("metric", "Metric to plot", known, typed)
        yield field
        if not math.isnan(summary[metric]["p50"]):
            charts.append(spread_chart(result, metric))
        charts.append(convergence_chart(result, metric))
    yield about_result(result, [*charts, metrics_grid(result, result.metrics)])


def _tables(result: Result, typed: Mapping[str, str]) -> Iterator[object]:
    field, name = _choose("table", "Table", {name: name.capitalize() for name in result.tables}, typed)
    yield field
    yield about_result(result, [table_section(result, name)])


def _runs(result: Result, typed: Mapping[str, str]) -> Iterator[object]:
    labels = {name: result.declaration(name).label for name in result.metrics}
    orders = {"run": "Run number"}
    for name, words in labels.items():
        orders |= {f"-{name}": f"{words}, highest first", f"+{name}": f"{words}, lowest first"}
    field, order = _choose("order", "Order", orders, typed)
    last = math.ceil(result.count / _RUNS_A_PAGE)
    yield field
    yield Field("page", f"Page, of {last:,}", "", default="1")
    first = _RUNS_A_PAGE * (whole_number("page", parse_value(typed.get("page") or "1"), 1, last) - 1)
    runs = pd.Series(range(result.count))
    if order != "run":
        runs = pd.Series(result.values(order[1:])).sort_values(ascending=order[0] == "+", kind="stable")
    shown = runs.index[first : first + _RUNS_A_PAGE]
    frame = pd.DataFrame({"run": shown, **{name: result.values(name)[shown] for name in result.metrics}})
    columns = {"run": Column("Run")}
    for name, words in labels.items():
        columns[name] = Column(words, None if name in result.chances else result.declaration(name).unit)
    yield about_result(result, [Grid.of(frame, columns)])


def _replay(result: Result, typed: Mapping[str, str]) -> Iterator[object]:
    yield Field("run", f"Run, from 0 to {result.count - 1:,}", "", default="0")
    run = whole_number("run", parse_value(typed.get("run") or "0"), 0, result.count - 1)
    try:
        yield document(result.replay(run))
    except InputError as error:
        yield in_plain_words(error)
