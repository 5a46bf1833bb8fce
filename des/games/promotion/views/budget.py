"""The whole budget, line by line: as the runs expect it, and at its most."""

import math
from collections.abc import Mapping
from typing import Any

from des.core.model import Exact
from des.core.wording import Quantity, is_missing, percent
from des.experiments.result import Result
from des.games.promotion.game import Promotion
from des.games.promotion.planning.liability import most_printing, most_wins
from des.games.promotion.planning.odds import Odds
from des.games.promotion.views.units import Units, game_of
from des.present.blocks import Column, Grid, Section

NO_LIMIT = "no limit"


def _lines(game: Promotion) -> list[tuple[str, str | None, float]]:
    """Each line's label, with the metric of which it is a multiple, if any, and that multiple or else its amount."""
    budget = game.budget
    assert budget
    lines: list[tuple[str, str | None, float]] = [("Prizes, at your cost", "cost", 1)]
    if game.tickets.print_cost is not None:
        lines.append(("Printing", "print_cost", 1))
    lines += [(name, None, amount) for name, amount in budget.fixed.items()]
    if budget.per_claim:
        lines.append(
            (f"Handling, at {Units(game).money(budget.per_claim)} a claim", "prizes_claimed", budget.per_claim)
        )
    if share := budget.contingency:
        lines.append((f"Contingency, at {percent(share)}", "total_cost", share / (1 + share)))
    return [*lines, ("Total cost", "total_cost", 1)]


def expected_budget(answer: Result | Exact) -> list[Section]:
    game, summary = game_of(answer), answer.summary().to_dict("index")
    if not game.budget or is_missing(summary["total_cost"]["mean"]):
        return []
    money = Units(game).money

    def times(row: Mapping[Any, Any], multiple: float) -> Quantity:
        low, high = (None if is_missing(row.get(end)) else row[end] * multiple for end in ("low", "high"))
        return Quantity(row["mean"] * multiple, money, low, high)

    rows = [[label, times(summary[metric], size) if metric else size] for label, metric, size in _lines(game)]
    is_rough = isinstance(answer, Exact) and "total_cost" in answer.approximate
    return [
        Section("The whole budget", [Grid(["Budget", Column("Mean (about)" if is_rough else "Mean", money)], rows)])
    ]


def budget_at_most(odds: Odds) -> list[Section]:
    if not (game := odds.game).budget:
        return []
    most = {
        "cost": odds.ceiling,
        "print_cost": most_printing(game),
        "prizes_claimed": sum(most_wins(game)),
        "total_cost": odds.total_ceiling,
    }

    def cell(figure: float | None, multiple: float) -> float | str:
        return NO_LIMIT if figure is None or math.isinf(figure) else round(figure * multiple, 2)

    rows = [[label, cell(most[metric], size) if metric else size] for label, metric, size in _lines(game)]
    return [Section("The budget at its most", [Grid(["Budget", Column("At most", Units(game).cents)], rows)])]
