"""Whether a prize is still there for the ticket, or the player, that holds what it needs."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from des.core.errors import InputError
from des.experiments.options import Progress
from des.games.promotion.engines.winners import Race, race_for_stock
from des.games.promotion.exact.ticket_odds import is_plain_sample
from des.games.promotion.game import Promotion
from des.games.promotion.planning.chance import SURE, UNKNOWN, Chance, about, simulated_share
from des.games.promotion.planning.demand import SCENARIOS, most_earned, tickets_by_day, turnouts
from des.games.promotion.planning.pool_flow import PoolFlow, by_period, period_starts
from des.games.promotion.planning.supply import share_received
from des.games.promotion.spec.prizes import GrandPrize, Prize
from des.metrics.intervals import wilson

_WORK, _WORK_OF_A_RUN = 6e7, 2_000  # in pieces: about two seconds in all, and what a run costs however small
_FEWEST_RUNS, _MOST_RUNS = 30, 2_000
_SELDOM = 0.02  # a prize that runs out in so small a share of runs hardly changes the odds
_PLENTIFUL = 50  # copies; one ticket's holding a scarcer piece makes it likelier that the stock is still there
_CAP_UNFELT = 0.05  # of a cap per player: the mean wins of the busiest player under which it hardly ever binds
_NEARLY_ALL = 0.95  # players who receive this share of what they earn stand for those who receive it all
T = TypeVar("T")


class Play:
    """The forecast's play. It is simulated only if a figure needs that, and then once."""

    def __init__(self, game: Promotion, tickets: int, runs: int | None, seed: int, progress: Progress | None) -> None:
        """`tickets` are those of the player whose odds are wanted."""
        self.game, self.tickets, self.seed, self._runs, self._progress = game, tickets, seed, runs, progress
        self.wanted = tickets_by_day(game) * game.tickets.pieces
        """The mean pieces asked for on each day, at a turnout of 1."""
        self.runs_played = 0

    def _runs_allowed(self, most: int, simulations: int) -> int:
        """For each of so many simulations: the runs asked for, or else those that take a moment. 0 if too few do."""
        game = self.game
        work = (self.wanted.sum() + game.players.count * game.days / 8) * game.forecast.turnout.likely
        affordable = int(min(_WORK / simulations / (work + _WORK_OF_A_RUN), most))
        return self._runs or (affordable if affordable >= _FEWEST_RUNS else 0)

    def simulate(self, simulation: Callable[[int], T], most_runs: int, simulations: int = 1) -> T | None:
        """What a simulation gives for the runs that it is allowed. None if the game is too large for it."""
        if not (runs := self._runs_allowed(most_runs, simulations)):
            return None
        try:
            found = simulation(runs)
        except InputError:  # it is past a limit of the engine
            return None
        self.runs_played = max(self.runs_played, runs)
        return found

    @cached_property
    def race(self) -> Race | None:
        if not self.game.compiles:
            return None
        return self.simulate(partial(race_for_stock, self.game, self.tickets, self.seed, self._progress), _MOST_RUNS)

    def share_who_get(self, row: int) -> Chance:
        """Of the players watched who hold what a prize needs. The last row is any prize."""
        # The race picks its players by what they earn, so with a short pool they are not those who receive as many.
        if share_received(self.game, self.tickets) < _NEARLY_ALL or self.race is None:
            return UNKNOWN
        return simulated_share(self.race.won[:, row], self.race.earned[:, row])

    @property
    def has_quitters(self) -> bool:
        return bool(self.game.grand_prize) and any(each.quit_chance for each in self.game.players.segments or ())

    @cached_property
    def flow(self) -> PoolFlow | None:
        if not self.has_quitters:
            return PoolFlow(self.game, np.outer(turnouts(self.game), self.wanted))
        if self.race is None:
            return None
        # The play then depends on when the grand prize goes, so each scenario is the mean of some like runs.
        in_order = self.race.day_issued[np.argsort(self.race.day_issued.sum(axis=1))]
        groups = np.array_split(in_order, min(SCENARIOS, len(in_order)))
        return PoolFlow(self.game, np.array([group.mean(axis=0) for group in groups]))


class Stock:
    """Of those who hold what one prize needs, the share who get it."""

    def __init__(self, play: Play, row: int, prize: Prize | GrandPrize, most_sets: float) -> None:
        """`row` is the prize's in the prizes table, and `most_sets` the times that it could be earned."""
        self._play, self._game, self._row, self._prize = play, play.game, row, prize
        self._limit, self._most_sets = np.inf if prize.limit is None else prize.limit, most_sets
        self._ways = play.game.ways(prize)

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
            return self._if_seldom_gone()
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
        if is_scarce or (race := self._play.race) is None:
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

    def _if_seldom_gone(self) -> Chance:
        """Nobody can miss the prize more often than it runs out."""
        if (race := self._play.race) is None:
            return UNKNOWN
        gone = np.isfinite(race.sold_out_at[:, self._row]).mean()
        if gone > _SELDOM:
            return UNKNOWN
        return Chance(1 - gone / 2, False, 1 - float(wilson(gone, len(race.sold_out_at))[1]), 1.0)
