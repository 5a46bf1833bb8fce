"""Showing and saving studies and replays."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

import des
from des.cli import saving
from des.cli.console import print_json, show
from des.core.blocks import Facts, Grid, Line, Text
from des.core.model import Model, Replay
from des.core.records import json_rows
from des.core.table_outputs import Headings
from des.core.views import view
from des.core.wording import cents, number
from des.experiments.best import Best
from des.experiments.study import Finding, frame_of
from des.report.study_text import study_text, warnings_in

_MOST_EVENTS = 200
_SUMMARY = ["metric", "mean", "low", "high", "sd", "runs", "seed"]
_OF_SOME_SWEEPS = ["precision_met", "error"]

COMPARISON = Headings(
    ["metric", "game", "baseline", "baseline_mean", "difference", "runs", "seed"], ["precision_met"], after_keys=True
)
BEST = Headings([*_SUMMARY, "played", "status"], ["behind", "behind_low", "behind_high"], after_keys=True)
SENSITIVITY = Headings(["key", "first_order", "total", "range", "metric", "samples", "runs", "seed"])


def sweep_headings(keys: Iterable[str], table: str | None) -> Headings:
    """A model's table has columns of its own, so there the varied keys must tell a sweep's file from others."""
    return Headings(["runs", "seed", *keys] if table else _SUMMARY, _OF_SOME_SWEEPS, after_keys=True)


def present(
    finding: Finding,
    model: Model,
    metrics: list[str] | None,
    plot: Path | None,
    export: Path | None,
    headings: Headings,
    force: bool,
    json: bool,
) -> None:
    frame = frame_of(finding)
    if not json:
        show(study_text(finding, model, metrics))
    elif isinstance(finding, Best):
        print_json(finding.to_json())
    else:
        totals = {"seed": int(frame["seed"].iloc[0]), "runs": int(frame["runs"].max())}
        print_json({**totals, "warnings": warnings_in(frame), "rows": json_rows(frame)})
    saving.save_table(frame, export, headings, force, json)
    if plot:
        frame.attrs["main_metrics"] = view(model, "main_metrics", [])
        saving.save_picture(des.plots.overview(finding, metrics), plot, force, json)


def replay_text(replay: Replay, whole: bool) -> Text:
    yield Line(f"{replay.model.title}: run {replay.run} of seed {replay.seed}", bold=True)
    figures = {name: _cell(value, name) or "none" for name, value in replay.metrics.items()}
    yield Facts((figures | view(replay.model, "replay_figures", lambda replay: {})(replay)).items())
    yield from view(replay.model, "replay_summary", lambda replay: iter(()))(replay)
    events = replay.events
    if not whole and len(events) > _MOST_EVENTS:
        notable = view(replay.model, "notable_events", lambda replay: True)(replay)
        events = events[notable | (events.index < 20)].head(_MOST_EVENTS)
    if len(events):
        events = view(replay.model, "event_table", lambda replay, events: events)(replay, events)
        rows = ([_cell(value, name) for name, value in row.items()] for row in events.to_dict("records"))
        yield Grid(list(events.columns), rows, labels=len(events.columns))
    if len(events) < len(replay.events):
        yield (f"Showing {len(events):,} of {len(replay.events):,} events. Add --all, or --export events.csv.")


def _cell(value: Any, name: str) -> str:
    if pd.isna(value) is True or (name == "amount" and not value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.4f}" if name == "time" else cents(value) if name in ("cost", "amount") else number(value)
    return str(value)
