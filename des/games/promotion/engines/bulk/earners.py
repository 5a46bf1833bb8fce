"""The chances of what a player of each row earns, day by day. Hands are measured in tickets, boosts included."""

import math
from collections import deque
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.special import gammaln

from des.games.promotion.engines.bulk.counts import binomial
from des.games.promotion.engines.setup import possible_totals, with_top_tenth
from des.games.promotion.exact.earning import Earning
from des.games.promotion.exact.hand_odds import TooLarge, split
from des.games.promotion.rules.rows import rows_of
from des.games.promotion.spec.promotion import PromotionSpec

LARGEST_HAND = 30_000
"""In pieces."""
_NEVER = 1e-15  # a chance too small for any crowd to meet
_MOST_WORK, _MOST_CELLS = 1e10, 2e7


class Earners:
    """A row is a segment, or all the players of an earning table who come to one total at the forecast's intensity."""

    def __init__(self, game: PromotionSpec) -> None:
        rows, self.boosts = rows_of(game), np.array(game.boost_by_day, np.int64)
        self.ticket_size, self.are_segments = game.tickets.pieces, game.players.segments is not None
        self.habits, self.totals = rows.habits, possible_totals(rows)
        self._written = self.expected = with_top_tenth(rows, game.forecast.top_tenth)
        limit = self.habits.daily_limit * (1 if self.are_segments else game.days)
        amount = np.minimum(self.habits.pieces * self.habits.intensity, limit)
        # By row as written: the two whole numbers that its total, or its tickets a visit, rounds to, and their chances.
        self._amounts = np.column_stack([np.floor(amount), np.ceil(amount)]).astype(np.int64)
        self._chances = np.column_stack([1 - amount % 1, amount % 1])
        totals = np.unique(self._amounts)
        calendar = game.days, self.habits.daily_limit, game.players.pacing
        self._table = Earning(totals, np.ones_like(totals), *calendar, largest_total=LARGEST_HAND)
        if not self.are_segments:
            self.habits = self.habits._replace(pieces=totals.astype(float), intensity=1.0)
            self.expected = self._by_total(self._written[:, None] * self._chances)
        final = deque(self._held(self.boosts), 1)[0]
        self.most = final.shape[1] - 1 - (final[:, ::-1] > _NEVER).argmax(axis=1)
        """By row: the largest hand."""
        self.sizes = np.arange(self.most.max() + 1)
        self.final = final[:, : len(self.sizes)]
        if self.sizes[-1] * self.ticket_size > LARGEST_HAND:
            raise TooLarge
        self.usual = self.expected * game.forecast.turnout.mean
        """By row: the players at the mean turnout. `expected` has them at a turnout of 1."""

    def _by_total(self, players: np.ndarray) -> np.ndarray:
        return np.bincount(self._table.totals.searchsorted(self._amounts).ravel(), players.ravel())

    def turn_out(self, turnout: float, rng: np.random.Generator) -> np.ndarray:
        """The players of each row."""
        players = np.floor(self._written * turnout + rng.random(len(self._written))).astype(np.int64)
        if self.are_segments:
            return players
        more = binomial(players, self._chances[:, 1], rng.standard_normal(len(players)))
        return self._by_total(np.column_stack([players - more, more])).astype(np.int64)

    def held(self) -> Iterator[np.ndarray]:
        """[row, n]: the chance of holding n tickets, at the start and then at the end of each day."""
        return (chances[:, : len(self.sizes)] for chances in self._held(self.boosts))

    def held_at(self, time: float) -> np.ndarray:
        """Within a day, a player has either made that day's visit or not."""
        if time >= len(self.boosts):
            return self.final
        days = zip(range(int(time) + 2), self.held(), strict=False)
        return np.sum([max(0, 1 - abs(day - time)) * chances for day, chances in deque(days, 2)], axis=0)

    def _held(self, boosts: np.ndarray) -> Iterator[np.ndarray]:
        table = self._table
        widest = int(table.totals[-1] * (boosts.sum() if self.are_segments else boosts.max()))
        if widest * len(self.expected) * len(boosts) > _MOST_WORK or widest * len(self.expected) > _MOST_CELLS:
            raise TooLarge
        sizes = np.arange(widest + 1)
        yield (chances := np.tile(sizes == 0, (len(self.expected), 1)).astype(float))
        if self.are_segments:
            for day, times in enumerate(boosts):
                yield (chances := self._after_visit(chances, day, times))
        elif table.is_random:
            for day, boosted in enumerate(_boosted(table, boosts), 1):
                yield table.held(day) if boosted is None else table.held(day) @ boosted
        else:
            for held in np.cumsum(self.daily[0][:, :, 0] * boosts[:, None], axis=0):
                yield (held[:, None] == sizes).astype(float)

    def _after_visit(self, before: np.ndarray, day: int, times: int) -> np.ndarray:
        comes = self.habits.visit_chance[:, day]
        after = before * (1 - comes[:, None])
        for (row, way), tickets in np.ndenumerate(self._amounts * times):
            after[row, tickets:] += comes[row] * self._chances[row, way] * before[row, : before.shape[1] - tickets]
        return after

    @cached_property
    def earned(self) -> tuple[np.ndarray, np.ndarray]:
        """[row, i]: the tickets that a player may earn in all, before boosts, and their chances."""
        if not self.are_segments:
            return self._table.totals[:, None], np.ones((len(self.expected), 1))
        chances = deque(self._held(np.ones_like(self.boosts)), 1)[0]
        chances = chances[:, : np.flatnonzero((chances > _NEVER).any(axis=0))[-1] + 1]
        return np.broadcast_to(np.arange(chances.shape[1]), chances.shape), chances

    @cached_property
    def daily(self) -> tuple[np.ndarray, np.ndarray]:
        """[day, row, i]: the tickets that a day may earn a player, before boosts, and their chances."""
        table, limit = self._table, self._table.daily_limit
        if self.are_segments:
            tickets, chances = self._amounts, self.habits.visit_chance.T[:, :, None] * self._chances
        elif table.is_random:
            chances = split(limit, (table.days - 1) * limit, table.totals, finite=True, among=slice(limit + 1))
            tickets = np.arange(chances.shape[1])
        else:
            held = np.rint([table.mean_held(day) for day in range(table.days + 1)]).astype(np.int64)
            tickets, chances = np.diff(held, axis=0)[:, :, None], np.ones(1)
        shape = table.days, len(self.expected), chances.shape[-1]
        return np.broadcast_to(tickets, shape), np.broadcast_to(chances, shape)

    def visit_of_a_piece(self, rows: np.ndarray) -> np.ndarray:
        """By day: the mean pieces of the visit that a random piece of these rows belongs to. It is at least 1."""
        tickets, chances = self.daily
        total, squares = (np.einsum("dri,dri,r->d", tickets**power, chances, self.expected * rows) for power in (1, 2))
        return np.maximum(squares / np.maximum(total, 1e-300) * self.boosts * self.ticket_size, 1)

    @cached_property
    def visits(self) -> np.ndarray:
        """[day, row]: the chance of a visit."""
        return np.array([(chances * (tickets > 0)).sum(axis=1) for tickets, chances in zip(*self.daily, strict=True)])

    @cached_property
    def tickets(self) -> np.ndarray:
        """[day, row]: the mean tickets earned, before boosts."""
        return np.array([(chances * tickets).sum(axis=1) for tickets, chances in zip(*self.daily, strict=True)])

    @cached_property
    def pieces(self) -> np.ndarray:
        """[day, row]: the mean pieces asked for."""
        return self.tickets * self.boosts[:, None] * self.ticket_size

    @cached_property
    def active(self) -> np.ndarray:
        """By row: the chance of earning any ticket."""
        return self.final[:, 1:].sum(axis=1) if self.are_segments else 1.0 * (self._table.totals > 0)

    @cached_property
    def away_twice(self) -> np.ndarray | None:
        """By row: the chance of no visit on either of two days. None unless a fixed total is spread at random."""
        table, limit = self._table, self._table.daily_limit
        if self.are_segments or not table.is_random:
            return None
        return split(2 * limit, (table.days - 2) * limit, table.totals, finite=True, among=slice(1))[:, 0]


def _boosted(table: Earning, boosts: np.ndarray) -> Iterator[np.ndarray | None]:
    """For each day, [k, n]: the chance that k tickets, spread over the days so far, are boosted to n."""
    most, limit = int(table.totals[-1]), table.daily_limit
    widest = most * int(boosts.max())
    if widest == most:
        yield from [None] * len(boosts)
        return
    if len(boosts) * min(limit, most) * most * widest > _MOST_WORK:
        raise TooLarge
    chances = np.zeros((most + 1, widest + 1))
    chances[0, 0] = 1
    for day, times in enumerate(boosts.tolist()):
        before, chances = chances, np.zeros_like(chances)
        for today in range(min(limit, most) + 1):
            earlier = np.arange(min(most - today, day * limit) + 1)
            ways = _log_choose(limit, today) + _log_choose(day * limit, earlier)
            chance = np.exp(ways - _log_choose((day + 1) * limit, earlier + today))
            shift = today * times
            chances[today : today + len(earlier), shift:] += (
                chance[:, None] * before[: len(earlier), : widest + 1 - shift]
            )
        yield chances


def _log_choose(total: int, part: np.ndarray | int) -> np.ndarray:
    return math.lgamma(total + 1) - gammaln(part + 1) - gammaln(total - part + 1)
