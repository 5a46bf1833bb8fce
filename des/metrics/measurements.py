"""What measured runs give besides one value of each metric a run."""

from dataclasses import dataclass
from typing import Any, Self

from des.core.errors import ModelError
from des.metrics.pooled import Pooled
from des.metrics.pooled_figures import TIMES, figure_name
from des.metrics.remarks import CUT_OFF, NO_FIGURES, RETURNED, Remarks


@dataclass(frozen=True, eq=False)
class Measurements:
    pooled: Pooled
    remarks: Remarks

    def __post_init__(self) -> None:
        """Checked here, since the runs that were cut off and those that were not may come from different workers."""
        if self.remarks.runs_with(CUT_OFF) and self.remarks.runs_with(RETURNED):
            cut = self.remarks.incidents[CUT_OFF]
            raise ModelError(
                f"the model returns a figure in some runs, but in run {cut.first_run} it was cut off by "
                f"until={cut.time:g} before its `return`. A mean without the runs that are cut off would leave out "
                "the longest. Raise until or leave it out, or make the function return by then in every run."
            )

    def __add__(self, other: "Measurements") -> "Measurements":
        return Measurements(self.pooled + other.pooled, self.remarks + other.remarks)

    @property
    def runs(self) -> int:
        return int(self.pooled.runs.sum())

    @property
    def has_no_returned_figures(self) -> bool:
        return self.remarks.runs_with(NO_FIGURES) == self.runs

    def at_least(self) -> list[str]:
        """The metrics and pooled figures that are only lower bounds, as too many of their times were unfinished."""
        metrics = [name for name, unfinished in self.remarks.unfinished.items() if unfinished.matters]
        rows = [row for row in self.pooled.rows() if self.pooled.pools[row].unfinished.matters]
        shares = [figure_name(*row, "on_time") for row in self.pooled.rows() if f"{row[0]}.on_time" in metrics]
        return metrics + [figure_name(*row, column) for row in rows for column in TIMES] + shares

    def as_json(self) -> dict[str, Any]:
        return {"pooled": self.pooled.as_json(), "remarks": self.remarks.as_json()}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(Pooled.from_json(data["pooled"]), Remarks.from_json(data["remarks"]))
