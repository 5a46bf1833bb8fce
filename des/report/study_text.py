"""Sweeps, comparisons, choices and sensitivities in words and tables, for the console and the report alike."""

from collections.abc import Sequence

import pandas as pd

from des.core.blocks import Grid, Line, Text, caveats
from des.core.model import Model
from des.core.views import view
from des.core.wording import Style, estimate, number
from des.experiments.best import Best
from des.experiments.study import Finding, by_metric, frame_of, kind_of, labels_of, shown_metrics, title_of

_BRACKETS = "Brackets hold 95% intervals."
_SIDE_BY_SIDE = 3  # metrics, each with its interval


def runs_of(finding: Finding) -> str:
    if isinstance(finding, Best):
        return f"{finding.runs:,} runs in all"
    frame = frame_of(finding)
    if kind_of(frame) == "sensitivity":
        return f"{frame['runs'].max():,} runs in all"
    counts = frame.attrs.get("runs") or [frame["runs"].max()]
    return f"{counts[0]:,} to {counts[-1]:,} runs each" if len(counts) > 1 else f"{counts[0]:,} runs each"


def warnings_in(finding: Finding) -> list[str]:
    return finding.warnings if isinstance(finding, Best) else frame_of(finding).attrs.get("warnings", [])


def study_text(finding: Finding, model: Model | None = None, metrics: Sequence[str] | None = None) -> Text:
    yield Line(f"{title_of(finding)}: {runs_of(finding)}, seed {frame_of(finding)['seed'].iloc[0]}", bold=True)
    yield from caveats(warnings_in(finding))
    if sentences := answer(finding):
        yield " ".join(sentences)
    yield from tables(finding, model, metrics)
    yield " ".join(notes(finding))


def answer(finding: Finding) -> list[str]:
    if isinstance(finding, Best):
        return finding.answer
    frame = frame_of(finding)
    if kind_of(frame) != "sensitivity" or frame["total"].isna().all():
        return []
    top, *rest = frame.sort_values("total", ascending=False, kind="stable").to_dict("records")
    metric, share = top["metric"], estimate(top, "total", _share)
    if top["total_low"] < 0.001:
        lead = f"No key is shown to move {metric} much."
    elif rest and rest[0]["total_high"] >= top["total_low"]:
        lead = f"{top['key']} accounts for {share} of the variance of {metric}, and {rest[0]['key']} may match it."
    else:
        lead = f"{top['key']} moves {metric} most: it accounts for {share} of the variance."
    if not top["luck"]:
        return [lead, "None of it is luck: the runs at each point all agreed. If they should not, check the seeding."]
    return [lead, f"The model's own luck, with every key fixed, accounts for {estimate(top, 'luck', _share)}."]


def notes(finding: Finding) -> list[str]:
    if isinstance(finding, Best):
        return [f"{_BRACKETS} The choice goes by wider ones, since it looks often and at many settings."]
    return {
        "sweep": [_BRACKETS],
        "comparison": ["Brackets hold paired 95% intervals: both games meet the same luck."],
        "sensitivity": [
            "These are Sobol indices: shares of the variance of one run, as all keys vary evenly over their ranges.",
            _BRACKETS,
        ],
    }[kind_of(finding)]


def tables(finding: Finding, model: Model | None = None, metrics: Sequence[str] | None = None) -> list[Grid]:
    kind, frame = kind_of(finding), frame_of(finding)
    if kind == "sensitivity":
        rows = frame.sort_values("total", ascending=False, kind="stable").to_dict("records")
        cells = ([r["key"], r["range"], estimate(r, "first_order", _share), estimate(r, "total", _share)] for r in rows)
        return [Grid(["Key", "Range", "Alone (first order)", "With other keys (total)"], cells, labels=2)]
    frame = by_metric(frame)
    frame.attrs["main_metrics"] = view(model, "main_metrics", frame.attrs.get("main_metrics", []))
    if isinstance(finding, Best):
        return [_settings(frame, model, list(dict.fromkeys([*finding.metrics, *(metrics or ())])))]
    shown = list(metrics or shown_metrics(frame))
    if kind == "comparison":
        return [_differences(frame, model, shown)]
    return [_points(frame, model, shown[at : at + _SIDE_BY_SIDE]) for at in range(0, len(shown), _SIDE_BY_SIDE)]


def _points(frame: pd.DataFrame, model: Model | None, metrics: list[str]) -> Grid:
    labels, points = labels_of(frame), dict[tuple[str, ...], dict[str, str]]()
    for row in frame.to_dict("records"):
        point = points.setdefault(tuple(str(getattr(row[name], "__name__", row[name])) for name in labels), {})
        point[row["metric"]] = estimate(row, style=_style(model, row["metric"]))
    cells = [[*point, *(figures.get(metric, "") for metric in metrics)] for point, figures in points.items()]
    return Grid(labels + metrics, cells, labels=len(labels))


def _settings(frame: pd.DataFrame, model: Model | None, metrics: list[str]) -> Grid:
    """The first of `metrics` is the aim, if any setting is `behind`."""
    grid = _points(frame, model, metrics)
    keys, rows = grid.labels, frame[frame["metric"] == (metrics or list(frame["metric"]))[0]].to_dict("records")
    has_gaps = "behind" in frame and len(rows) > 1
    for cells, row in zip(grid.rows, rows, strict=True):
        cells[keys:keys] = row["status"], f"{row['played']:,}"
        if has_gaps:
            cells.append("" if pd.isna(row["behind"]) else estimate(row, "behind", _style(model, metrics[0])))
    headings = [*grid.headings[:keys], "status", "runs", *metrics] + ["behind, on shared runs"] * has_gaps
    return Grid(headings, grid.rows, labels=keys + 1)


def _differences(frame: pd.DataFrame, model: Model | None, metrics: list[str]) -> Grid:
    labels, rows = ["game", *labels_of(frame)[2:], "metric"], []
    for row in frame[frame["metric"].isin(metrics)].to_dict("records"):
        style = _style(model, row["metric"])
        figures = style(row["baseline_mean"]), style(row["mean"]), estimate(row, "difference", style)
        rows.append([*(row[label] for label in labels), *figures])
    return Grid([*labels, "baseline", "this game", "difference"], rows, labels=len(labels))


def _style(model: Model | None, metric: str) -> Style:
    return view(model, "metric_styles", lambda model: dict[str, Style]())(model).get(metric, number)


def _share(share: float) -> str:
    return number(share) if pd.isna(share) else f"{share:.1%}"
