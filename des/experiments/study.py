"""What studies of several settings give: their frames, and the saved form of a sweep or a comparison."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias

import pandas as pd

from des.core.errors import InputError
from des.core.records import html_summary
from des.experiments.best import Best
from des.experiments.compare import differences
from des.experiments.points import Point, label, stacked
from des.experiments.result import Result, warnings_of
from des.experiments.sweep import Sheet
from des.measure.readings import chief


@dataclass(frozen=True, eq=False)
class Study:
    """A saved sweep or comparison, as `des.open` gives it. Its keys have their own types, and numbers are in order."""

    kind: str
    title: str
    seed: int
    points: list[Point]
    results: list[Result] = field(repr=False)
    """One for each point."""
    failures: list[tuple[Point, str]] = field(default_factory=list, repr=False)
    """The points that were passed over, and why."""
    shortfall: list[str] = field(default_factory=list, repr=False)
    """Sentences that say what the study lacks, if it was cut short."""

    @property
    def warnings(self) -> list[str]:
        return self.shortfall + warnings_of({label(point): result.warnings for point, result in self._pairs})

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each point and run."""
        return stacked((point, result.runs) for point, result in self._pairs)

    def summary(self) -> pd.DataFrame:
        """The frame that `des.sweep` or `des.compare` gave."""
        return self._summary.copy()

    def table(self, name: str) -> pd.DataFrame:
        """The frame that they give with `table`."""
        return self._frame(name)

    @cached_property
    def _summary(self) -> pd.DataFrame:
        return self._frame(None)

    @property
    def _pairs(self) -> list[tuple[Point, Result]]:
        return list(zip(self.points, self.results, strict=True))

    def _frame(self, table: str | None) -> pd.DataFrame:
        frame = self._figures(table)
        frame.attrs["warnings"] = self.shortfall + frame.attrs["warnings"]
        return frame

    def _figures(self, table: str | None) -> pd.DataFrame:
        if self.kind == "comparison":
            if len(self.results) < 2 or len({result.count for result in self.results}) > 1:
                raise InputError("this comparison was cut short. Run the same command again to finish it.")
            return differences({point["game"]: result for point, result in self._pairs}, table)
        sheet = Sheet(self.title, self.results[0].model, table)
        for point, result in self._pairs:
            sheet.add(point, result)
        for point, error in self.failures:
            sheet.add_failure(point, error, self.seed)
        return sheet.frame()

    def _repr_html_(self) -> str:
        return html_summary(f"{self.title}: seed {self.seed}", self.summary().loc[:, :"high"].head(60), self.warnings)


Finding: TypeAlias = pd.DataFrame | Study | Best
"""What `des.sweep`, `des.compare`, `des.best` or `des.sensitivity` gave, or `des.open` from their folders."""


def frame_of(finding: Finding) -> pd.DataFrame:
    return finding if isinstance(finding, pd.DataFrame) else finding.summary()


def kind_of(finding: object) -> Literal["best", "sweep", "comparison", "sensitivity"]:
    if isinstance(finding, Best):
        return "best"
    if isinstance(finding, Study):
        return "comparison" if finding.kind == "comparison" else "sweep"
    if not (isinstance(finding, pd.DataFrame) and len(finding) and {"runs", "seed"} <= set(finding)):
        raise InputError("give what des.run, des.sweep, des.compare, des.best or des.sensitivity returned.")
    return (
        "sensitivity"
        if "luck_low" in finding and "first_order" in finding
        else "comparison"
        if "baseline_mean" in finding
        else "sweep"
    )


def title_of(finding: Finding) -> str:
    if isinstance(finding, Best):
        return finding.game
    frame = frame_of(finding)
    if kind_of(frame) == "comparison":
        return f"Differences from {frame['baseline'].iloc[0]}"
    return frame.attrs.get("title", f"A {kind_of(frame)}")


def labels_of(frame: pd.DataFrame) -> list[str]:
    """The columns that say which point, and which row of a table, a row of figures belongs to."""
    after_keys = frame.columns[len(frame.attrs.get("keys", ())) :]
    first_figure = "metric" if "metric" in frame else next(name for name in after_keys if f"{name}_low" in frame)
    return list(frame.columns[: list(frame.columns).index(first_figure)])


def by_metric(frame: pd.DataFrame) -> pd.DataFrame:
    """A row for each metric of each point that was played. A table's columns count as its metrics."""
    played = frame[frame["error"].isna()] if "error" in frame and frame["runs"].min() == 0 else frame
    if "metric" in frame:
        return played
    parts = [
        played[labels_of(frame)].assign(
            metric=name, mean=played[name], low=played[f"{name}_low"], high=played[f"{name}_high"], seed=played["seed"]
        )
        for name in frame.columns[len(labels_of(frame)) :]
        if f"{name}_low" in frame
    ]
    long = pd.concat(parts, ignore_index=True)
    long.attrs = frame.attrs
    return long


def shown_metrics(frame: pd.DataFrame) -> list[str]:
    """The model's main metrics, or else those that it returned and the chief of those that it measured."""
    rows = by_metric(frame)
    means = rows.filter(["mean", "baseline_mean"]).max(axis=1).groupby(rows["metric"], sort=False).max()
    return [name for name in frame.attrs.get("main_metrics", ()) if name in means] or chief(means.to_dict())
