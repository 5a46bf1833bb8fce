"""The forecast's play, for the odds that depend on the other players."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

import numpy as np

from des.core.errors import InputError
from des.core.keys import quoted
from des.core.model import Exact
from des.experiments.options import Progress
from des.games.promotion.engines import bulk
from des.games.promotion.engines.winners import Race, race_for_stock
from des.games.promotion.game import Promotion
from des.games.promotion.planning.chance import UNKNOWN, Chance, simulated_share
from des.games.promotion.planning.demand import SCENARIOS, tickets_wanted, turnouts
from des.games.promotion.planning.pool_flow import PoolFlow
from des.games.promotion.planning.supply import share_received
from des.games.promotion.spec.rate_changes import at_mean_rates

_WORK, _WORK_OF_A_RUN = 6e7, 2_000  # in pieces: about two seconds in all, and what a run costs however small
_RUNS_IF_LARGE, _FEWEST_RUNS, _RUNS_IN_BULK, _MOST_RUNS = 4, 30, 300, 2_000
_NEARLY_ALL = 0.95  # players who receive this share of what they earn stand for those who receive it all
T = TypeVar("T")


class Tally(NamedTuple):
    """Counts by run."""

    wins: np.ndarray
    """[prize, run]."""
    entries: np.ndarray
    """[prize, run]: those that could win, summed over its drawings."""
    opened: np.ndarray
    """Tickets."""
    retail: np.ndarray
    """[prize, run]: what its wins are worth, claimed or not. It holds only for a prize that is not guaranteed."""


def tally_of(game: Promotion, engine: str, seed: int, runs: int) -> Tally:
    # What a prize costs changes no win, so each can be played at its value, to learn that by segment.
    at_retail = {f"prizes.{quoted(prize.name)}.cost": None for prize in game.prizes if not prize.guaranteed}
    batch = (game.vary(at_retail) if game.has_tiers else game).simulator(engine)(seed, range(runs))
    prizes, metrics = batch.tables["prizes"].columns, batch.metrics
    opened = metrics.get("tickets_opened", metrics["tickets_issued"])
    wins_a_claim = prizes["wins"].sum(axis=1) / np.maximum(prizes["claimed"].sum(axis=1), 1)
    entries = prizes.get("entries", 0 * prizes["wins"])
    return Tally(prizes["wins"], entries, opened, prizes["cost"] * wins_a_claim[:, None])


class Play:
    """The forecast's play. It is simulated only if a figure needs that, and then once."""

    def __init__(self, game: Promotion, tickets: int, runs: int | None, seed: int, progress: Progress | None) -> None:
        """`tickets` are those of the player whose odds are wanted."""
        self.game, self.tickets, self.seed, self._runs, self._progress = game, tickets, seed, runs, progress
        self.wanted = tickets_wanted(game) * game.tickets.pieces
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

    @cached_property
    def exact(self) -> Exact:
        return self.game.exact()

    @cached_property
    def tally(self) -> Tally | None:
        """None if the game is too large to play many times."""
        if not self.game.compiles:
            return None
        return self.simulate(partial(tally_of, self.game, "compiled", self.seed), _MOST_RUNS)

    @cached_property
    def tally_in_bulk(self) -> Tally | None:
        """For a game that is too large to play many times, if the bulk engine takes it."""
        if not self.game.compiles or "bulk" not in self.game.engines or bulk.plays_everyone(self.game):
            return None
        runs = self._runs or min(_RUNS_IN_BULK, self.game.chunk_runs_on("bulk"))
        if runs < _FEWEST_RUNS:
            return None
        self.runs_played = max(self.runs_played, runs)
        return tally_of(self.game, "bulk", self.seed, runs)

    @cached_property
    def tally_at_any_size(self) -> Tally | None:
        """A large game needs few runs, once its turnout and its rates are held at their means."""
        if self.tally or not self.game.compiles:
            return self.tally
        try:
            usual = self.game.vary({"forecast.turnout": self.game.forecast.turnout.mean} | at_mean_rates(self.game))
            engine = "bulk" if "bulk" in usual.engines else "compiled"
            found = tally_of(usual, engine, self.seed, runs := _FEWEST_RUNS if engine == "bulk" else _RUNS_IF_LARGE)
        except InputError:  # it is past a limit of the engine
            return None
        self.runs_played = max(self.runs_played, runs)
        return found

    def share_who_get(self, row: int) -> Chance:
        """Of the players watched who hold what a prize needs. The last row is any prize."""
        # The race picks its players by what they earn, so with a short pool they are not those who receive as many.
        if share_received(self.game, self.tickets) < _NEARLY_ALL or self.race is None:
            return UNKNOWN
        return simulated_share(self.race.won[:, row], self.race.earned[:, row])

    @property
    def has_quitters(self) -> bool:
        return bool(self.game.grand_prize) and any(each.quit_chance for each in self.game.players.segments or ())

    @property
    def depends_on_wins(self) -> bool:
        """Whether the number of tickets does."""
        return self.has_quitters or self.game.has_free_tickets

    @cached_property
    def flow(self) -> PoolFlow | None:
        if not self.depends_on_wins:
            return PoolFlow(self.game, np.outer(turnouts(self.game), self.wanted))
        if self.race is None:
            return None
        # Each scenario is the mean of some like runs.
        in_order = self.race.day_issued[np.argsort(self.race.day_issued.sum(axis=1))]
        groups = np.array_split(in_order, min(SCENARIOS, len(in_order)))
        return PoolFlow(self.game, np.array([group.mean(axis=0) for group in groups]))
