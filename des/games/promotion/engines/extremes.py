"""What a promotion's figures could be, beyond what its runs show: their limits, and its rare prizes."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from des.core.errors import InputError
from des.core.mechanics import unhandled
from des.games.promotion.engines.ceilings import Ceilings
from des.games.promotion.exact.solution import solve
from des.games.promotion.spec.mechanics import PRIZE_RATE
from des.games.promotion.spec.promotion import GRAND_PRIZE, PromotionSpec
from des.metrics.estimates import Extremes
from des.metrics.intervals import Limits
from des.metrics.rare import COMMON, UNKNOWN, Rare, Rate
from des.metrics.sums import RunningSums

MISSED = " (missed)"
"""Ends the name of a prize that is nearly always won in full, where the rare thing is that it is not."""

_PAYMENTS = {"name", "value", "cost", "later_value", "later_cost", "budget"}
_COUNTS = {
    "later_finishers",
    "prizes_won",
    "prizes_claimed",
    "prizes_unclaimed",
    "visits_lost",
    "issued",
    "players",
    "free_tickets",
}


class PromotionExtremes(Extremes):
    def __init__(self, game: PromotionSpec) -> None:
        self.game, self.ceilings = game, Ceilings(game)

    @cached_property
    def wins_key(self) -> object:
        def unpaid(table: dict[str, Any]) -> dict[str, Any]:
            return {key: value for key, value in table.items() if key not in _PAYMENTS}

        keys = unpaid(self.game.describe())
        prizes = [*keys.pop("prizes", ()), keys.pop("grand_prize", {})]
        return repr([keys, self.game.prize_names, *map(unpaid, prizes), *map(self.game.may_win, self.game.prizes)])

    def limits(self, sums: RunningSums, table: str | None, column: str) -> Limits:
        return self.ceilings.limits(sums, table, column)

    def rare_wins(self, sums: RunningSums, table: str | None, column: str) -> dict[str, Rare]:
        game = self.game
        if (not game.prize_names and column not in _COUNTS) or (game.so_far and game.so_far.day == game.days):
            return {}
        if (table, column) == (None, "cost"):
            return self._one_by_one(self._costs(sums))
        if game.budget and column == "total_cost":
            handling = self._counts(sums, "claimed", game.budget.per_claim)
            return self._one_by_one(
                {
                    ending: replace(rare, size=(rare.size + handling[ending].size) * (1 + game.budget.contingency))
                    for ending, rare in self._costs(sums).items()
                }
            )
        if table == "prizes" and column in ("cost", "wins", "claimed", "unclaimed"):
            return self._costs(sums) if column == "cost" else self._counts(sums, column)
        if (table, column) == ("days", "cost"):
            return self._costs_by_day(sums)
        if table in ("players", "segments") and column == "prize":
            return self._prizes_by_player(sums, table)
        if (table, column) == ("segments", "all_prizes"):
            return self._prizes_by_player(sums, "segments") | self._board_prizes_by_segment(sums)
        if table is None and column.startswith("winless_share"):
            each = 1 / max(1, sums.mean(None, "players").item())
            return {"": Rare(-each, sums.mean(None, "prizes_won"))}
        if column in _COUNTS and (column != "players" or table):
            return {"": Rare(1, sums.mean(table, column))}
        return {}

    def _counts(self, sums: RunningSums, column: str, sizes: Any = 1) -> dict[str, Rare]:
        """By row of the prizes table."""
        claims, most = self.ceilings.claim_rates, self.ceilings.wins
        share = {"wins": 1, "claimed": claims, "unclaimed": 1 - claims}[column]
        sizes, missed = sizes * (share * np.minimum(most, 1) > 0), np.maximum(most - sums.mean("prizes", "wins"), 0)

        def rate() -> Rate:
            wins, exact = self._rates(sums)
            return np.where(share, wins, 0) * share, exact

        def miss_rate() -> Rate:
            # With no rate and no miss seen, there is no telling a rare miss from a prize that always goes.
            wins, exact = self._rates(sums)
            with np.errstate(invalid="ignore"):
                return np.where(exact & (missed < COMMON), most - wins, np.where(missed > 1e-12, np.inf, 0)), exact

        return {"": Rare(sizes, sums.mean("prizes", column), rate), MISSED: Rare(-sizes * share, missed, miss_rate)}

    def _costs(self, sums: RunningSums) -> dict[str, Rare]:
        """A guaranteed prize is paid either way."""
        return self._counts(sums, "claimed", np.where(self.game.guaranteed_counts, 0, self.game.prize_costs))

    def _one_by_one(self, rows: dict[str, Rare]) -> dict[str, Rare]:
        return {
            self.game.prize_names[row] + ending: rare.at(row)
            for ending, rare in rows.items()
            for row in np.flatnonzero((rare.size != 0) & (rare.seen < COMMON)).tolist()
        }

    def _costs_by_day(self, sums: RunningSums) -> dict[str, Rare]:
        game, rows = self.game, self._costs(sums)
        days, issued, spent = np.arange(1, game.days + 1), *(sums.mean("days", c) for c in ("pieces_issued", "cost"))
        last, to_come = days == game.days, (issued > 0) & (days > (game.so_far.day if game.so_far else 0))

        def rate(prize: Rare) -> Rate:
            wins, exact = prize.rate()
            # Wins come no faster than pieces do, but for the few that a stock or a cap turns away later.
            early = np.minimum(1, issued / max(issued[-1], 1e-300) * (1 + prize.seen)) if self._is_even else 1
            return np.where(to_come, wins, 0) * early, exact & last

        found = {}
        for name, prize in self._one_by_one({MISSED: rows[MISSED]}).items():
            found[name] = Rare(prize.size * last, prize.seen, prize.rate)
        for row, (name, cost) in enumerate(zip(game.prize_names, game.prize_costs, strict=True)):
            prize, can_fall = rows[""].at(row), to_come & (days >= self.ceilings.first_days[row])
            if name == GRAND_PRIZE:
                size = np.where(last, prize.size, cost * min(1, self.ceilings.wins[row])) * can_fall
                found[name] = Rare(size, sums.mean("days", "grand_prize_won"), partial(self._board_rate, sums))
            elif game.guaranteed_counts[row] and cost:
                found[name] = Rare(cost * can_fall * ~last, np.minimum(prize.seen, spent / cost), partial(rate, prize))
            elif prize.size:
                found[name] = Rare(prize.size * can_fall, np.minimum(prize.seen, spent / cost), partial(rate, prize))
        return found

    def _prizes_by_player(self, sums: RunningSums, table: str) -> dict[str, Rare]:
        """Players are paid a prize's value, whatever it costs."""
        players, earners, part = sums.mean(table, "players"), np.array(True), np.array(1.0)
        if table == "players":
            earners = (np.array(sums.rows(table)) > 0) | self.game.trading.happens
            # Those who earn more win no less, which bounds a row's part of the wins.
            part = players / np.maximum(players[::-1].cumsum()[::-1], 1e-300)
        each = np.divide(earners, players, out=np.zeros(len(players)), where=players > 0)
        prizes = self._one_by_one({"": self._counts(sums, "claimed", np.array(self.game.prize_values))[""]})

        def rate(prize: Rare) -> Rate:
            return np.where(part, prize.rate()[0], 0) * part, False

        return {
            prize.name: Rare(rare.size * each, rare.seen, partial(rate, rare))
            for prize in self.game.prizes
            if (rare := prizes.get(prize.name))
        }

    def _board_prizes_by_segment(self, sums: RunningSums) -> dict[str, Rare]:
        """A prize that is won in every run may still be rare in one segment."""
        if not self.game.grand_prize:
            return {}
        players = sums.mean("segments", "players")
        each = np.divide(1, players, out=np.zeros(len(players)), where=players > 0)
        won = sums.mean("segments", "all_prizes") - sums.mean("segments", "prize")
        finishers = sums.mean("segments", "finished")
        return {
            self.game.prize_names[row]: Rare(value * each, np.clip(won / value, 0, finishers))
            for row in (-2, -1)
            if (value := self.game.prize_values[row]) and self.ceilings.wins[row]
        }

    def _rates(self, sums: RunningSums) -> Rate:
        """Each prize's wins a run: the exact engine's, or else no more than the copies issued of its rarest piece."""
        exact = self._exact["prizes"]["wins"].to_numpy(float) if self._exact else np.nan
        issued = sums.figures(None, "pieces_issued")
        bounds = self._wins_a_piece * max(np.fmax(issued["high"], issued["mean"]).item(), 1e-300)
        stocked = [prize.limit is not None for prize in self.game.prizes]
        if self.game.grand_prize:
            stocked += [False, False]
        rates = np.minimum(np.where(np.isnan(exact), bounds, exact), self.ceilings.wins)
        return rates, ~np.isnan(exact) & ~np.array(stocked)

    def _board_rate(self, sums: RunningSums) -> Rate:
        assert self.game.grand_prize
        by_day = self._exact["days"]["grand_prize_won"].to_numpy(float) if self._exact else np.nan
        return np.fmin(by_day * self.game.grand_prize.limit, self._rates(sums)[0][-2]), False

    @cached_property
    def _exact(self) -> Any:
        """The exact engine's tables for the game with no limit on stocks, which can only take wins away."""
        prizes = tuple(prize.model_copy(update={"limit": None}) for prize in self.game.prizes)
        try:
            return solve(self.game.model_copy(update={"prizes": prizes}))[1]
        except InputError:
            return None

    @cached_property
    def _is_even(self) -> bool:
        return not unhandled(self.game, PRIZE_RATE) and all(self.ceilings.ways)

    @cached_property
    def _wins_a_piece(self) -> np.ndarray:
        game = self.game
        if unhandled(game, PRIZE_RATE):
            return np.full(len(game.prize_names), UNKNOWN[0])
        weights = np.array(list((game.print_order or game.pieces).values()), float)
        sets = [
            sum(min(weights[piece] / copies for piece, copies in way.items()) for way in ways) if ways else np.inf
            for ways in self.ceilings.ways
        ]
        return np.array(sets) / (weights.sum() or 1)
