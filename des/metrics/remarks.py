"""What measured runs tell besides their figures. Like the figures, it is added up over runs, and saved."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

LONE_FIGURE = "value"
"""The name of a figure that a function returns by itself. A measured run that returns None lacks it."""
DEADLOCK = "deadlock"
NO_FIGURES = "no_figures"
"""A deadlock kept the model's function from returning, so the run has no value of what the others return."""
CUT_OFF = "cut_off"
"""The run ended before the model's function returned. That does no harm if the function never returns a figure."""
RETURNED = "returned"
"""The model's function returned figures."""
LATECOMERS = "latecomers"
"""People came after closing time."""
ROTA_RESTARTS = "rota_restarts"
"""After closing time, a rota began again while people were waiting."""
_NEGLIGIBLE = 0.01


class Unfinished(NamedTuple):
    """How much of a figure rests on waits or stays that were still going on when their run stopped."""

    number: float = 0
    out_of: float = 0
    time: float = 0
    out_of_time: float = 0

    @classmethod
    def of(cls, times: np.ndarray, unfinished: np.ndarray) -> Self:
        return cls(int(np.count_nonzero(unfinished)), len(times), float(times[unfinished].sum()), float(times.sum()))

    def plus(self, other: "Unfinished") -> "Unfinished":
        return Unfinished(*(ours + theirs for ours, theirs in zip(self, other, strict=True)))

    @property
    def matters(self) -> bool:
        """Whether they are over 1% of the times, by number or by length. The figure is then only a lower bound."""
        return self.number > _NEGLIGIBLE * self.out_of or self.time > _NEGLIGIBLE * self.out_of_time


class Incident(NamedTuple):
    """Something that befell some runs, such as a deadlock, as the first of them met it."""

    runs: int
    first_run: int
    time: float
    names: list[str]

    def plus(self, other: "Incident") -> "Incident":
        return min(self, other, key=lambda incident: incident.first_run)._replace(runs=self.runs + other.runs)


@dataclass(frozen=True)
class Remarks:
    unit: str | None = None
    opens: str | None = None
    warmup: float = 0
    targets: dict[str, float] = field(default_factory=dict)
    unfinished: dict[str, Unfinished] = field(default_factory=dict)
    """By metric."""
    incidents: dict[str, Incident] = field(default_factory=dict)
    if_absent: dict[str, float | None] = field(default_factory=dict)
    """The metrics that a run need not give, each with its value in such a run."""
    gets_by_people: dict[str, int] = field(default_factory=dict)
    """For each store or container, the gets by people, less those by workers that come back for their next job."""

    def __add__(self, other: "Remarks") -> "Remarks":
        unfinished, incidents = _added(self.unfinished, other.unfinished), _added(self.incidents, other.incidents)
        gets_by_people = {
            name: self.gets_by_people.get(name, 0) + other.gets_by_people.get(name, 0)
            for name in self.gets_by_people | other.gets_by_people
        }
        if_absent = self.if_absent | other.if_absent
        return replace(
            self, unfinished=unfinished, incidents=incidents, if_absent=if_absent, gets_by_people=gets_by_people
        )

    @property
    def display(self) -> dict[str, Any]:
        """The `attrs` of a frame of times, by which it is shown with their unit or on the clock."""
        return {"clock": {"unit": self.unit, "opens": self.opens}} if self.unit else {}

    def runs_with(self, incident: str) -> int:
        return self.incidents[incident].runs if incident in self.incidents else 0

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        unfinished = {name: Unfinished(*parts) for name, parts in data["unfinished"].items()}
        incidents = {name: Incident(*parts) for name, parts in data["incidents"].items()}
        return replace(cls(**data), unfinished=unfinished, incidents=incidents)


def _added(ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    return ours | {key: ours[key].plus(part) if key in ours else part for key, part in theirs.items()}
