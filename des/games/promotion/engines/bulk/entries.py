"""The mean number of entries that can win each drawing."""

from functools import cache
from typing import NamedTuple

import numpy as np

from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.supply import weights_of
from des.games.promotion.engines.bulk.terms import Terms
from des.games.promotion.exact.hand_odds import split
from des.games.promotion.spec.promotion import PromotionSpec

# A ticket has so many `places` for an entry, one for each piece if pieces enter, and that `share` of them hold one.
DRAWING = np.dtype(
    [(name, "i8") for name in ("day", "prize", "since", "winners", "present", "one_each", "losers_only", "places")]
    + [("share", "f8")]
)


class Crowd(NamedTuple):
    """What the entries of one run depend on."""

    players: np.ndarray
    """By row."""
    terms: Terms
    served: np.ndarray
    """By day: the share of the tickets earned that the pool gives."""
    losing: np.ndarray
    """[day, row]: the share of the opened tickets that win nothing."""


class Entries:
    def __init__(self, game: PromotionSpec, earners: Earners) -> None:
        self._earners, self._in_days = earners, cache(self._tickets_in_days)
        drawings, shares = [], weights_of(game) / weights_of(game).sum()
        self.weights = np.zeros((len(game.prizes), len(earners.expected)), np.int64)
        """[prize, row]: the entries that one counts as."""
        for index, prize in enumerate(game.prizes):
            if not (terms := prize.drawing):
                continue
            weights = [(terms.weights or {}).get(name, 1) for name in game.segment_names or [""]]
            self.weights[index] = np.multiply(weights, game.may_win(prize))
            kind, days, each = terms.entries, game.drawing_days(prize), (1, 1.0)
            if not isinstance(kind, str):
                each = game.tickets.pieces, shares[list(set(game.positions(kind)))].sum()
            rules = terms.winners, terms.present, kind == "players", kind == "losing-tickets", *each
            for before, day in zip([0, *days], days, strict=False):
                drawings.append((day - 1, index, 0 if terms.carry_over else before, *rules))
        self.drawings = np.array(sorted(drawings), DRAWING)
        """In order. Each is held at the end of its `day`, from 0, among the entries made `since` another."""

    def means(self, crowd: Crowd) -> np.ndarray:
        """[drawing, row], as if no entry had been picked before."""
        earners, terms = self._earners, crowd.terms
        opened = earners.tickets * (earners.boosts * crowd.served)[:, None] * terms.opened
        entries = np.empty((len(self.drawings), len(crowd.players)))
        for index, (day, _, since, _, present, one_each, losers_only, places, share) in enumerate(
            self.drawings.tolist()
        ):
            if one_each:
                entries[index] = self._chance_of_an_entry(crowd, since, day, present)
                continue
            by_day = opened * crowd.losing if losers_only else opened
            comes = self._comes_again(day) if present else 1
            entries[index] = (by_day[since:day].sum(axis=0) * comes + by_day[day]) * places * share
        return entries * self.weights[self.drawings["prize"]] * crowd.players

    def _comes_again(self, day: int) -> np.ndarray:
        """By row: the chance of a visit on this day, for the holder of a ticket from another."""
        earners, limit = self._earners, self._earners.habits.daily_limit
        if earners.away_twice is None:
            return earners.visits[day]
        others = np.maximum(earners.earned[0][:, 0] - 1, 0)
        return 1 - split(limit, (len(earners.boosts) - 1) * limit - 1, others, finite=True, among=slice(1))[:, 0]

    def _chance_of_an_entry(self, crowd: Crowd, since: int, day: int, present: bool) -> np.ndarray:
        """By row: that of opening a ticket on any of these days and, if they must be present, coming on the last."""
        earners, days, closed = self._earners, slice(since, day + 1), 1 - crowd.terms.open_rate
        comes, served, boosts = earners.visits[day], crowd.served[days, None], earners.boosts[days, None]
        if earners.away_twice is None:  # The days are independent.
            tickets, chances = (each[days] for each in earners.daily)
            opens = (chances * (1 - closed[:, None] ** (tickets * boosts[:, None]))).sum(axis=2) * served
            none_before = (1 - opens[:-1]).prod(axis=0)
            none, none_and_away = none_before * (1 - opens[-1]), none_before * (1 - comes)
        else:
            missed = 1 - served * (1 - closed**boosts)
            none = self._misses_all(missed, len(earners.boosts))
            none_and_away = self._misses_all(missed[:-1], len(earners.boosts) - 1) * (1 - comes)
        return np.maximum(comes - none + none_and_away, 0) if present else 1 - none

    def _misses_all(self, missed: np.ndarray, among: int) -> np.ndarray:
        """By row, for tickets spread `among` so many days. On some of those, each makes no entry with a chance."""
        if not len(missed):
            return np.ones(missed.shape[1])
        chances = self._in_days(len(missed), among)
        return (chances * missed.mean(axis=0)[:, None] ** np.arange(chances.shape[1])).sum(axis=1)

    def _tickets_in_days(self, days: int, among: int) -> np.ndarray:
        limit = self._earners.habits.daily_limit
        return split(days * limit, (among - days) * limit, self._earners.earned[0][:, 0], finite=True)
