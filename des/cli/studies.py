"""Showing and saving what a study found."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

import des
from des.cli import saving
from des.cli.console import print_json, show
from des.core.records import json_rows
from des.core.table_outputs import Headings
from des.experiments.best import Best
from des.experiments.study import showing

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
    study: pd.DataFrame | Best,
    metrics: list[str] | None,
    plot: Path | None,
    export: Path | None,
    headings: Headings,
    force: bool,
    json: bool,
) -> None:
    frame = study.summary() if isinstance(study, Best) else study
    if not json:
        show(showing(study, metrics))
    elif isinstance(study, Best):
        print_json(study.to_json())
    else:
        totals = {"seed": int(frame["seed"].iloc[0]), "runs": int(frame["runs"].max())}
        print_json({**totals, **{key: frame.attrs[key] for key in ("warnings", "notes")}, "rows": json_rows(frame)})
    saving.save_table(frame, export, headings, force, json)
    if plot:
        saving.save_picture(des.plots.overview(study, metrics), plot, force, json)
