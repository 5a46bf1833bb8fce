"""The exact engine's answer as it is filled in. What it cannot stand behind is NaN here, and None in the answer."""

import numpy as np
import pandas as pd

from des.core.model import Solved
from des.games.promotion.spec.metrics import metrics_of
from des.games.promotion.spec.parts import Budget
from des.games.promotion.spec.promotion import PromotionSpec

_MOST_NAMES = 6


class PartialSolution:
    """The metrics and tables of a simulation, blank."""

    def __init__(self, game: PromotionSpec, totals: np.ndarray) -> None:
        printed, dates = game.print_order, {"date": game.dates} if game.start else {}
        stock = " sold_out sold_out_day unpaid" if game.has_stock else ""
        entries = " entries" if game.has_drawings else ""
        self.metrics = dict.fromkeys(metrics_of(game), np.nan)
        self.tables = {
            "days": _blank("grand_prize_won cost pieces_issued", day=range(1, game.days + 1), **dates),
            "prizes": _blank(
                f"wins claimed unclaimed cost{stock} first_day{entries}",
                prize=game.prize_names,
                value=game.single_values,
            ),
            "pieces": _blank("issued", piece=list(game.pieces), printed=printed and list(printed.values())),
            "players": _blank("players prize finished", pieces=totals),
        }
        if game.segment_names:
            self.tables["segments"] = _blank(
                "players active tickets prize all_prizes winless finished", segment=game.segment_names
            )
        self._gaps: dict[str, dict[str, None]] = {}
        self._rough: dict[str, None] = {}
        self._remarks: dict[str, None] = {}

    def give(self, **metrics: float) -> None:
        """Those that this game does not have are dropped."""
        self.metrics |= {name: mean for name, mean in metrics.items() if name in self.metrics}

    def fill(self, table: str, **columns: object) -> None:
        for name in columns.keys() & set(self.tables[table]):
            self.tables[table][name] = columns[name]

    def missing(self, what: str, why: str) -> None:
        self._gaps.setdefault(why, {})[what] = None

    def approximate(self, names: str, remark: str = "") -> None:
        self._rough |= dict.fromkeys(names.split())
        self._remarks[remark] = None

    def add_up(self, budget: Budget) -> None:
        """The total cost is linear in its parts, so its mean follows from theirs."""
        parts = {name: self.metrics.get(name, 0) for name in ("cost", "print_cost", "prizes_claimed")}
        self.give(total_cost=budget.total(*parts.values()))
        if parts.keys() & self._rough.keys():
            self.approximate("total_cost")

    def answer(self, advice: str) -> Solved:
        gaps = [f"{_some(list(what))}: not given, because {why}. {advice}" for why, what in self._gaps.items()]
        means = {name: None if np.isnan(mean) else float(mean) for name, mean in self.metrics.items()}
        given = {name for name, mean in means.items() if mean is not None}
        given |= {f"{name}.{column}" for name, rows in self.tables.items() for column in rows.dropna(axis=1, how="all")}
        return means, self.tables, tuple(filter(given.__contains__, self._rough)), (*filter(None, self._remarks), *gaps)


def _blank(figures: str, **labels: object) -> pd.DataFrame:
    return pd.DataFrame(labels | dict.fromkeys(figures.split(), np.nan))


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names) if more < 2 else f"{', '.join(names[:_MOST_NAMES])} and {more:,} more"
