"""Ratios and release days found by a solver, and confirmed by simulation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import pandas as pd

from des.core.errors import InputError, warn
from des.core.mechanics import Scope
from des.core.records import html_summary
from des.core.streams import MAX_SEED
from des.experiments.folder import new_seed
from des.experiments.options import Place, Precision, Progress, RunOptions
from des.experiments.precision import default_runs, whole
from des.experiments.result import warnings_of
from des.games.promotion.game import Promotion
from des.games.promotion.planning.aims import CHANCES, EARLY, Aim, aims_of
from des.games.promotion.planning.checks import promotion
from des.games.promotion.planning.levers import Levers, pieces_named
from des.games.promotion.planning.solver import Design, Solver
from des.games.promotion.planning.staging import Staging, pieces_to_hold_back
from des.games.promotion.spec import mechanics as m

SCOPE = Scope(
    "The solver",
    m.BASICS.union(
        *(m.SEGMENTS, m.QUITTING, m.HISTORY, m.HOURS, m.FORECAST, m.TRADING, m.PASSING_SPARES, m.STOCK, m.SURRENDER),
        *(m.COSTS, m.SEVERAL_GRAND_PRIZES, m.TICKETS, m.DISTINCT, m.BOOSTS, m.RELEASES, m.MOMENTS, m.PITY, m.BUYING),
        *(m.OWN_RULES, m.PROCESSES),
    ),
    m.because("it is under way, and its pieces are printed already", m.UNDER_WAY),
)
DEFAULT_RUNS = 5_000


@dataclass(frozen=True, eq=False)
class Designs:
    aims: tuple[Aim, ...]
    before: Design
    designs: tuple[Design, ...]
    """Those that meet every aim, the closest to the user's game first."""
    nearest: Design | None
    """The nearest miss, if none does."""
    conflict: tuple[str, ...]
    """Then, a smallest set of aims that the search could not meet together."""
    runs: int
    seed: int
    with_release: Design | None = None
    """If an early win is in conflict, a design that meets every aim by holding back the pieces in `hold_back`."""
    hold_back: tuple[str, ...] = ()

    @property
    def best(self) -> Design | None:
        return self.designs[0] if self.designs else None

    @property
    def shown(self) -> list[Design]:
        return [self.before, *self.designs, *filter(None, [self.nearest, self.with_release])]

    @property
    def warnings(self) -> list[str]:
        return warnings_of({each.name: list(each.warnings) for each in self.shown})

    def table(self) -> pd.DataFrame:
        """A row for each design and aim."""
        return pd.DataFrame(
            {
                "design": each.name,
                "aim": aim.name,
                "least": aim.least,
                "most": aim.most,
                **each.figures[aim.name],
                "met": aim.name not in each.missed,
                "seed": each.seed,
            }
            for each in self.shown
            for aim in self.aims
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "found": bool(self.designs),
            "runs": self.runs,
            "seed": self.seed,
            "aims": {aim.name: {"least": aim.least, "most": aim.most} for aim in self.aims},
            "before": self.before.to_json(),
            "designs": [each.to_json() for each in self.designs],
            "nearest": self.nearest and self.nearest.to_json(),
            "conflict": list(self.conflict),
            "with_release": self.with_release and self.with_release.to_json(),
            "hold_back": list(self.hold_back),
            "warnings": self.warnings,
        }

    def _repr_html_(self) -> str:
        notes = [f"No design was found. In conflict: {', '.join(self.conflict)}."] if self.conflict else []
        notes += [f"With hold_back={list(self.hold_back)}, every aim can be met."] if self.hold_back else []
        notes += self.warnings
        return html_summary(
            f"{self.before.game.title}: {self.runs:,} runs a design", self.table().set_index(["design", "aim"]), notes
        )


def design(
    game: Promotion,
    *,
    budget: float | None = None,
    win_chance: tuple[float, float] | None = None,
    not_before: int | date | str | None = None,
    early_risk: float | None = None,
    later_finishers: tuple[float, float] | None = None,
    pin: Iterable[str] = (),
    tie: Iterable[Sequence[str]] = (),
    tune_values: bool = False,
    hold_back: Iterable[str] = (),
    keep_releases: bool = False,
    alternatives: int = 2,
    runs: int | None = None,
    seed: int | None = None,
    engine: str = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
    out: Place | None = None,
    precision: Precision | None = None,
    min_runs: int | None = None,
    max_runs: int | None = None,
    progress: Progress | None = None,
) -> Designs:
    """Find ratios and release days as close to the game's own as will meet the aims.

    From `engine` on, the options are those of `des.run`.
    budget: the most for the 95th percentile of cost.
    win_chance, later_finishers: (low, high).
    not_before, early_risk: the most for the chance of a win before that day, or date.
    pin: pieces that keep their odds and printed count. tie: groups of pieces that must be equal.
    tune_values: let the prizes' values change too.
    hold_back: pieces that may be held back whole, until a day that the solver finds.
    keep_releases: do not move the game's releases to other days.
    alternatives: how many other designs to look for, up to 2.
    """
    options = RunOptions(engine, workers, scheduler, out, precision, min_runs, max_runs, progress)
    SCOPE.check(promotion(game, SCOPE.tool))
    first_day = None if not_before is None else game.day_number(not_before, "not_before")
    aims = aims_of(game, budget, win_chance, first_day, early_risk, later_finishers)
    others = whole("alternatives", alternatives, 0, 2)
    count = min(DEFAULT_RUNS, default_runs(game, engine)) if runs is None else whole("runs", runs, 20, 10**7)
    first_seed = new_seed() if seed is None else whole("seed", seed, 0, MAX_SEED - 100)
    staging = Staging.of(game).holding_back(held := pieces_named(game, hold_back, "hold_back"))
    if held and (keep_releases or not any(aim.name in CHANCES for aim in aims)):
        raise InputError("needs an aim for the win's chance or day, and releases that may move.", "hold_back")
    levers = Levers(staging, pin, tie, tune_values)
    solver = Solver(levers, aims, (first_day or 1) - 1, count, first_seed, options)
    best, conflict = solver.best(levers, move_releases=not keep_releases)
    designs = () if conflict else (best.design, *solver.alternatives(levers, best, others))
    found = Designs(
        tuple(aims), solver.before, designs, best.design if conflict else None, tuple(conflict), count, first_seed
    )
    if EARLY in conflict and game.print_order and not (held or keep_releases):
        found = _with_offer(found, solver, levers)
    warn(found.warnings)
    return found


def _with_offer(found: Designs, solver: Solver, levers: Levers) -> Designs:
    """A new release changes how the pieces are handed out and the official rules, so it is offered and not chosen."""
    pieces = pieces_to_hold_back(levers.game)
    staging = levers.staging.holding_back(levers.game.positions(pieces))
    if not staging.may_hold:
        return found
    best, conflict = solver.best(levers.staged(staging), move_releases=True)
    if conflict:
        return found
    return replace(found, with_release=replace(best.design, name="With a release"), hold_back=tuple(pieces))
