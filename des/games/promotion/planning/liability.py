"""The most that a promotion's prizes could cost, if every piece were issued, traded freely and claimed."""

from collections.abc import Sequence

import numpy as np

from des.games.promotion.exact.ticket_odds import most_sets
from des.games.promotion.game import Promotion
from des.games.promotion.spec.prizes import Prize


def most_wins(game: Promotion) -> list[float]:
    """By row of the prizes table. A drawing at the close pays every guaranteed prize that is left."""
    most = [
        guaranteed
        or (
            min(most_sets(game, prize), game.on_offer(prize), _most_entries(game, prize))
            if any(game.may_win(prize))
            else 0
        )
        for prize, guaranteed in zip(game.prizes, game.guaranteed_counts, strict=False)
    ]
    if grand := game.grand_prize:
        boards = most_sets(game, grand)
        most += [grand.limit if grand.guaranteed else min(grand.limit, boards), max(0, boards - grand.limit)]
    return most


def _most_entries(game: Promotion, prize: Prize) -> float:
    """A win uses up an entry, so a drawing that takes only some printed pieces can have no more winners than those."""
    if not (printed := game.print_order) or not prize.drawing or isinstance(prize.drawing.entries, str):
        return np.inf
    copies = np.array(list(printed.values()))[sorted(set(game.positions(prize.drawing.entries)))].sum()
    return int(copies) * max([1, *(prize.drawing.weights or {}).values()])


def cost_of(wins: float, cost: float) -> float:
    return round(wins * cost, 2) if cost else 0.0


def ceiling_of(game: Promotion, most: Sequence[float], amounts: Sequence[float]) -> float:
    """Each prize at its most, times its amount, except that a piece can be surrendered only once."""
    printed = game.print_order
    rivals = [
        index
        for index, prize in enumerate(game.prizes)
        if prize.surrender and printed and not (prize.buy_missing or prize.guaranteed)
    ]
    total = sum(cost_of(most[i], cost) for i, cost in enumerate(amounts) if i not in rivals)
    if printed and rivals:
        from scipy import optimize  # slow to import

        ways = [(index, way) for index in rivals for way in game.ways(game.prizes[index])]
        uses = [[way.get(piece, 0) for _, way in ways] for piece in range(len(printed))]
        stock = [[index == rival for index, _ in ways] for rival in rivals]
        limits = optimize.LinearConstraint(
            np.array(uses + stock, float), ub=[*printed.values(), *(most[i] for i in rivals)]
        )
        cents = [-round(amounts[index] * 100) for index, _ in ways]
        best = optimize.milp(cents, constraints=limits, integrality=1, options={"time_limit": 10, "mip_rel_gap": 0})
        total -= round(best.mip_dual_bound) / 100  # a true bound even if the search was cut short
    return round(total, 2)


def most_printing(game: Promotion) -> float:
    """An unlimited pool has no most, unless its tickets cost nothing."""
    return cost_of(game.tickets_printed or np.inf, game.tickets.print_cost or 0)


def total_ceiling_of(game: Promotion, most: list[float], ceiling: float) -> float:
    """The most for the whole budget."""
    return round(game.budget.total(ceiling, most_printing(game), sum(most)), 2) if game.budget else np.inf
