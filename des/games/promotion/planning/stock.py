"""Whether a prize is still there for the ticket, or the player, that holds what it needs."""

from functools import cached_property

import numpy as np

from des.games.promotion.exact.ticket_odds import is_plain_sample
from des.games.promotion.game import Promotion
from des.games.promotion.planning.chance import SURE, UNKNOWN, Chance, about, simulated_share
from des.games.promotion.planning.demand import most_earned
from des.games.promotion.planning.play import Play
from des.games.promotion.planning.pool_flow import by_period, period_starts
from des.games.promotion.spec.prizes import GrandPrize, Prize
from des.games.promotion.spec.shares import shares_of_a_ticket
from des.metrics.intervals import wilson

_SELDOM = 0.02  # a prize that runs out in so small a share of runs hardly changes the odds
_PLENTIFUL = 50  # copies; one ticket's holding a scarcer piece makes it likelier that the stock is still there
_CAP_UNFELT = 0.05  # of a cap per player: the mean wins of the busiest player under which it hardly ever binds


def is_open_to_all(game: Promotion, prize: Prize | GrandPrize) -> bool:
    """Whether its stock goes to whoever comes: no tier or cap turns a winner away, and nobody is passed over."""
    if isinstance(prize, GrandPrize):
        return prize.claims.low == 1
    return all(game.may_win(prize)) and not any(prize.name in cap.prizes for cap in game.caps)


class Stock:
    """Of those who hold what one prize needs, the share who get it."""

    def __init__(self, play: Play, row: int, prize: Prize | GrandPrize, most_sets: float) -> None:
        """`row` is the prize's in the prizes table, and `most_sets` the times that it could be earned."""
        self._play, self._game, self._row, self._prize = play, play.game, row, prize
        self._limit, self._most_sets = np.inf if prize.limit is None else prize.limit, most_sets
        self._ways = play.game.ways(prize)

    def in_play(self, play: Play) -> "Stock":
        """The same stock, as a player with another number of tickets finds it."""
        return self if play is self._play else Stock(play, self._row, self._prize, self._most_sets)

    @property
    def can_run_out(self) -> bool:
        """Whether the pool holds more wins than there are prizes."""
        return self._most_sets > self._limit

    @cached_property
    def lasts(self) -> bool:
        """Whether that is sure without simulating."""
        if not self.can_run_out:
            return True
        return self._instant_wins is not None and self._worked_out(1)[1] > 1 - 1e-9

    def for_ticket(self, size: int) -> Chance:
        """A ticket of so many pieces, at any time of the game."""
        if self.lasts:
            return SURE
        if self._instant_wins is not None:
            return about(self._worked_out(size)[1])
        if (before := self._issued_in_time) is None:
            return self._of_the_copies_opened() or self._if_seldom_gone()
        assert self._play.race
        return simulated_share(before.sum(axis=1), self._play.race.day_issued.sum(axis=1))

    def by_period(self, size: int) -> list[Chance]:
        """A ticket of so many pieces, in each period between releases."""
        periods = len(period_starts(self._game))
        if self.lasts:
            return [SURE] * periods
        if self._instant_wins is not None:
            return list(map(about, self._worked_out(size)[0]))
        if (before := self._issued_in_time) is None:
            return [self._if_seldom_gone()] * periods
        assert self._play.race
        in_time, issued = by_period(self._game, before).T, by_period(self._game, self._play.race.day_issued).T
        return list(map(simulated_share, in_time, issued))

    def for_player(self) -> Chance:
        if self.lasts:
            return SURE
        seldom_gone, watched = self._if_seldom_gone(), self._play.share_who_get(self._row)
        return seldom_gone if np.isnan(watched.value) or seldom_gone.low > watched.low else watched

    @cached_property
    def _instant_wins(self) -> list[int] | None:
        """The pieces that win the prize outright, if the stock goes as the plain count of those drawn."""
        game, cap = self._game, getattr(self._prize, "per_player", 1)
        if not is_plain_sample(game) or any(sum(way.values()) > 1 for way in self._ways) or not self._ways:
            return None
        if game.has_unopened or game.has_free_tickets or not is_open_to_all(game, self._prize):
            return None
        pieces, weights = [piece for way in self._ways for piece in way], game.print_order or game.pieces
        share = np.array(list(weights.values()))[pieces].sum() / sum(weights.values())
        if cap and cap < self._limit:
            most = most_earned(game) * game.tickets.pieces * (game.trading.group_size if game.trading.happens else 1)
            if most > cap and share * most > _CAP_UNFELT * cap:
                return None
        return pieces if self._play.flow else None

    def _worked_out(self, size: int) -> tuple[np.ndarray, float]:
        assert self._play.flow
        assert self._instant_wins
        return self._play.flow.in_stock(self._instant_wins, int(self._limit), size)

    @cached_property
    def _issued_in_time(self) -> np.ndarray | None:
        """[run, day]: the pieces issued while the prize was there. None if that would not be a winning ticket's lot."""
        printed = list((self._game.print_order or {}).values())
        is_scarce = bool(printed) and any(printed[piece] < _PLENTIFUL for way in self._ways for piece in way)
        if is_scarce or not self._holders_keep_pace or (race := self._play.race) is None:
            return None
        share_of_day = np.clip(race.sold_out_at[:, self._row, None] - np.arange(self._game.days), 0, 1)
        hours = np.cumsum([0, *(self._game.players.hours or [1] * 24)])
        share_of_trade = np.interp(share_of_day, np.linspace(0, 1, 25), hours / hours[-1])
        wanted = race.day_issued
        if (released := self._game.released_by_day) is not None:
            # On a day when the pool runs empty, its pieces all go in the first part of the day.
            is_dry = race.day_issued.cumsum(axis=1) >= released.sum(axis=1)
            as_forecast = np.outer(race.pieces_wanted, self._play.wanted / self._play.wanted.sum())
            wanted = np.where(is_dry, np.maximum(as_forecast, wanted), wanted)
        return np.minimum(wanted * share_of_trade, race.day_issued)

    @property
    def _holders_keep_pace(self) -> bool:
        """Whether the tickets that can win it come over the days, and within each, as all tickets are forecast to."""
        game, prize = self._game, self._prize
        is_uneven = any(
            len(set(segment.visit_chance)) > 1 or segment.quit_chance for segment in game.players.segments or ()
        )
        is_for_some = isinstance(prize, Prize) and not all(game.may_win(prize))
        return not (game.has_free_tickets or (is_uneven and (is_for_some or len(set(game.players.open_rates)) > 1)))

    def _of_the_copies_opened(self) -> Chance | None:
        """For an instant win that nothing but its stock turns away, in a game with free tickets."""
        game, prize = self._game, self._prize
        is_plain = is_plain_sample(game) and not game.releases and is_open_to_all(game, prize)
        is_uncapped = isinstance(prize, Prize) and prize.per_player is None
        if not (game.has_free_tickets and is_plain and is_uncapped and game.is_instant(prize)):
            return None
        if (tally := self._play.tally) is None:
            return None
        share = shares_of_a_ticket(game)[[piece for way in self._ways for piece in way]].sum()
        copies = tally.opened * game.tickets.pieces * share
        if tally.wins[self._row].sum() >= (1 - _SELDOM) * copies.sum():
            return None
        return simulated_share(tally.wins[self._row], copies)

    def _if_seldom_gone(self) -> Chance:
        """Nobody can miss the prize more often than it runs out."""
        if (race := self._play.race) is None:
            return UNKNOWN
        gone = np.isfinite(race.sold_out_at[:, self._row]).mean()
        if gone > _SELDOM:
            return UNKNOWN
        return Chance(1 - gone / 2, False, 1 - float(wilson(gone, len(race.sold_out_at))[1]), 1.0)
