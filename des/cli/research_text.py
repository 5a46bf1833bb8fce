"""Sweeps, comparisons and replays as text."""

from pathlib import Path
from typing import Any

import pandas as pd

from des.cli.console import facts, print_json, say, table
from des.core.model import Model
from des.core.records import Replay, json_rows
from des.core.wording import Style, cents, estimate, money, number, percent
from des.files.export import write_tables
from des.promotion.spec import Promotion
from des.white_elephant.spec import WhiteElephant

_MAIN: dict[type, list[str]] = {
    Promotion: ["cost", "grand_prize_won", "grand_prize_day"],
    WhiteElephant: ["utility", "gini", "minutes"],
}
_STYLES: dict[str, Style] = {"cost": money, "grand_prize_won": percent, "stock_out": percent, "winless_share": percent}
_ROUTINE = ["visit", "draw", "refused", "visit lost", "prize", "prize unclaimed"]
_MOST_EVENTS = 200


def _style(model: Model, metric: str) -> Style:
    return _STYLES.get(metric, number) if isinstance(model, Promotion) else number


def _shown(model: Model, asked: list[str] | None, known: list[str]) -> list[str]:
    return asked or [metric for metric in _MAIN.get(type(model), []) if metric in known] or known


def _runs(frame: pd.DataFrame) -> str:
    return f"{'up to ' * ('precision_met' in frame)}{frame['runs'].max():,} runs each, seed {frame['seed'].iloc[0]}"


def show_sweep(frame: pd.DataFrame, model: Model, keys: int, metrics: list[str] | None, table_name: str | None) -> None:
    say(f"{model.title}: {_runs(frame)}", bold=True)
    labels, rows = list(frame.columns[: keys + bool(table_name)]), frame.to_dict("records")
    if table_name:
        shown = _shown(model, metrics, [column for column in frame if f"{column}_low" in frame])
        cells = [[row[label] for label in labels] + [estimate(row, m, _style(model, m)) for m in shown] for row in rows]
    else:
        shown, points = _shown(model, metrics, list(frame["metric"].unique())), dict[tuple[str, ...], dict[str, str]]()
        for row in rows:
            point = points.setdefault(tuple(str(row[label]) for label in labels), {})
            point[row["metric"]] = estimate(row, style=_style(model, row["metric"]))
        cells = [[*point, *(figures.get(metric, "") for metric in shown)] for point, figures in points.items()]
    table(labels + shown, cells, labels=len(labels))
    say("\nBrackets hold 95% intervals.")


def show_comparison(frame: pd.DataFrame, model: Model, metrics: list[str] | None, table_name: str | None) -> None:
    say(f"Differences from {frame['baseline'].iloc[0]}: {_runs(frame)}", bold=True)
    labels = ["game", *frame.columns[2 : 3 + bool(table_name)]]
    rows = []
    for row in frame[frame["metric"].isin(_shown(model, metrics, list(frame["metric"])))].to_dict("records"):
        style = _style(model, row["metric"])
        figures = style(row["baseline_mean"]), style(row["mean"]), estimate(row, "difference", style)
        rows.append([*(row[label] for label in labels), *figures])
    table([*labels, "baseline", "this game", "difference"], rows, labels=len(labels))
    say("\nBrackets hold paired 95% intervals: both games meet the same luck.")


def show_replay(replay: Replay, whole: bool) -> None:
    say(f"{replay.model.title}: run {replay.run} of seed {replay.seed}", bold=True)
    facts((name, _cell(value, name) or "none") for name, value in replay.metrics.items())
    events = replay.events
    if not whole and len(events) > _MOST_EVENTS:
        notable = ~events["event"].isin(_ROUTINE)
        if isinstance(replay.model, Promotion):
            notable |= events["prize"].isin(replay.model.prize_names[len(replay.model.prizes) :])
        events = events[notable | (events.index < 20)].head(_MOST_EVENTS)
    if len(events):
        rows = ([_cell(value, name) for name, value in row.items()] for row in events.to_dict("records"))
        table(list(events.columns), rows, labels=len(events.columns))
    if len(events) < len(replay.events):
        say(f"\nShowing {len(events):,} of {len(replay.events):,} events. Add --all, or --export events.csv.")


def _cell(value: Any, name: str) -> str:
    if pd.isna(value) is True or (name == "amount" and not value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.4f}" if name == "time" else cents(value) if name in ("cost", "amount") else number(value)
    return str(value)


def print_rows(frame: pd.DataFrame) -> None:
    print_json({"seed": int(frame["seed"].iloc[0]), "runs": int(frame["runs"].max()), "rows": json_rows(frame)})


def save(frame: pd.DataFrame, path: Path | None, *, quietly: bool) -> None:
    if path:
        write_tables(path, {"Results": frame})
        say(f"Saved the table as {path}", stderr=quietly)
