"""The least and the most that each of a promotion's figures can be. Where that is in doubt, there is no limit."""

from functools import cached_property

import numpy as np

from des.core.mechanics import unhandled
from des.games.promotion.spec.mechanics import MOST_PIECES, MOST_PLAYERS, MOST_SETS
from des.games.promotion.spec.metrics import columns_of, metrics_of
from des.games.promotion.spec.prizes import Prize
from des.games.promotion.spec.promotion import Needs, PromotionSpec
from des.metrics.intervals import Limits
from des.metrics.sums import RunningSums


class Ceilings:
    """Arrays by prize follow the rows of the prizes table."""

    def __init__(self, game: PromotionSpec) -> None:
        self.game, self.printed = game, game.print_order
        self.pool = sum(self.printed.values()) if self.printed else np.inf
        self.players = np.inf if unhandled(game, MOST_PLAYERS) else game.players.count
        self.pieces = min(self.pool, np.inf if unhandled(game, MOST_PIECES) else game.forecast_pieces)
        self.listed = game.prize_rows
        self.claim_rates = np.array([prize.claims.mean for prize in self.listed], float)

    @cached_property
    def ways(self) -> list[list[Needs]]:
        return [self.game.ways(prize) for prize in self.listed]

    @cached_property
    def wins(self) -> np.ndarray:
        game, most = self.game, []
        held_once = not unhandled(game, MOST_SETS)
        for prize, ways in zip(self.listed, self.ways, strict=True):
            needs_full_sets = ways and held_once and not prize.buy_missing
            drawn = np.floor(self.pieces / sum(ways[0].values())) if needs_full_sets else np.inf
            most.append(min(drawn, game.sets_printed(prize)) if needs_full_sets else np.inf)
        for row, prize in enumerate(game.prizes):
            caps = prize.per_player * self.players if prize.per_player else np.inf
            most[row] = min(most[row], caps, game.on_offer(prize))
        if board := game.grand_prize:
            finishers = min(most[-1], self.players)
            # A finisher who does not claim the grand prize has won it, and leaves it for the next.
            most[-2:] = (
                min(finishers, board.limit if board.claims.low == 1 else np.inf),
                max(finishers - board.limit, 0),
            )
        return np.array(most, float)

    @cached_property
    def first_days(self) -> list[int]:
        """The first day on which each prize can be won."""
        released, days = self.game.released_by_day if self.game.releases else None, []
        for prize, ways in zip(self.listed, self.ways, strict=True):
            if isinstance(prize, Prize) and prize.moments:
                days.append(self.game.moment_days(prize)[0])
            elif isinstance(prize, Prize) and prize.drawing:
                days.append(self.game.drawing_days(prize)[0])
            elif released is not None and ways and not prize.buy_missing and not self.game.processes:
                waits = [max(np.sum(released[:, piece] < copies) for piece, copies in way.items()) for way in ways]
                days.append(1 + int(min(waits)))
            else:
                days.append(1)
        return days

    @cached_property
    def _paid(self) -> tuple[np.ndarray, np.ndarray]:
        """The least and the most that each prize costs."""
        costs, guaranteed = np.array(self.game.prize_costs), np.array(self.game.guaranteed_counts)
        most = np.where(costs * self.claim_rates, self.wins, 0)
        if board := self.game.grand_prize:
            most[-2] = min(most[-2], board.limit)
        return guaranteed * costs, np.where(guaranteed, guaranteed, most) * costs

    def limits(self, sums: RunningSums, table: str | None, column: str) -> Limits:
        game, today = self.game, self.game.so_far.day if self.game.so_far else 0
        declared = columns_of(game).get(f"{table}.{column}") if table else metrics_of(game).get(column)
        if declared and declared.limits:
            return declared.limits
        if (table, column) in ((None, "cost"), ("days", "cost")):
            least, most = (paid.sum() for paid in self._paid)
            days = np.arange(1, game.days + 1) if table else game.days
            so_far = sums.figures("days", "cost")
            spent = so_far["mean"][today - 1] if today and so_far["sd"][today - 1] == 0 else 0
            return np.maximum(least * (days == game.days), spent * (days >= today)), most
        if game.budget and column == "total_cost":
            least, most = (paid.sum() for paid in self._paid)
            each = game.tickets.print_cost or 0
            printing = (game.tickets_printed or 0) * each, (game.tickets_printed or self.pieces) * each if each else 0
            return game.budget.total(least, printing[0], 0), game.budget.total(most, printing[1], self.wins.sum())
        if table == "prizes" and column == "cost":
            return self._paid
        unclaimed = np.where(self.claim_rates < 1, self.wins, 0)
        claimed = np.where(self.claim_rates > 0, self.wins, 0)
        values = game.prize_values[: len(game.prizes)]
        received = sum(wins * value for wins, value in zip(claimed, values, strict=False) if value)
        quitters = any(segment.quit_chance for segment in game.players.segments or ()) or game.processes
        most = {
            (None, "later_finishers"): self.wins[-1] if game.grand_prize else 0,
            (None, "prizes_won"): self.wins.sum(),
            (None, "prizes_claimed"): claimed.sum(),
            (None, "prizes_unclaimed"): unclaimed.sum(),
            (None, "pieces_issued"): self.pieces,
            (None, "tickets_issued"): self.pieces,
            (None, "pieces_left"): self.pool,
            (None, "players"): self.players,
            (None, "active_players"): self.players,
            (None, "visits"): self.players * game.days,
            (None, "visits_lost"): self.players * game.days if quitters else 0,
            ("days", "pieces_issued"): self.pieces,
            ("prizes", "wins"): self.wins,
            ("prizes", "claimed"): claimed,
            ("prizes", "unclaimed"): unclaimed,
            ("pieces", "issued"): np.minimum(list((self.printed or {}).values()) or np.inf, self.pieces),
            ("players", "players"): self.players,
            ("players", "prize"): received,
            ("segments", "players"): self.players,
            ("segments", "prize"): received,
        }
        return 0, most.get((table, column), np.inf)
