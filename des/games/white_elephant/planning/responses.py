"""Best responses among thresholds that depend on the seat and on the gifts still wrapped."""

from collections.abc import Callable
from operator import itemgetter
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from des.games.white_elephant.engines.trials import try_steals
from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.spec.parts import MAX_VALUE
from des.metrics.intervals import Z

Ending = Literal["settled", "cycles", "unsettled"]
Profile = np.ndarray
"""Each seat's thresholds, by the count of open gifts, as places among its levels."""

ANY_GIFT = -1.0
"""The threshold of a player who always steals."""
MAX_SWEEPS = 30
STEPS_TO_A_BEST_REPLY = 2

_BOLD_SWEEPS = 2  # in which a seat moves all its thresholds at once
_DOUBT = 2.0  # standard errors by which a threshold must beat the last, or noise would keep all of them moving
_SEARCH, _REPLY = 2**40, 2**41  # first run numbers, far from those that measure


class _Step(NamedTuple):
    """Toward one seat's best reply."""

    all_moved: Profile
    """With each of its thresholds at its best, given the others as they were."""
    one_moved: Profile
    """With only the one that gains most. Two can stand in for each other, and moving both then overshoots."""
    promise: float
    """The sum of what each would gain alone."""
    hidden: float
    """The most that noise may hide of any one threshold's gain, even one that looks no better."""
    choices: np.ndarray


class Search:
    """Iterated best response in one game. The runs that it learns from are never those that measure."""

    def __init__(self, game: WhiteElephant, runs: int, seed: int, tick: Callable[[], None] = lambda: None) -> None:
        """`tick` is called after each step of a seat toward its best reply."""
        self.runs, self.seed, self._tick = runs, seed, tick
        self._game = game.vary({"strategies": {"default": "never", "ties": game.strategies.ties}})
        self._quick = self._game.vary({"measures": None})
        blind = self._utilities(self._quick, range(_SEARCH, _SEARCH + 2_000))
        self.levels = _levels(game, blind)
        # At first a player steals what beats a gift picked blind.
        starts = [
            np.searchsorted(levels, own.mean(), "right") - 1 for levels, own in zip(self.levels, blind, strict=True)
        ]
        self.profile: Profile = np.repeat(np.array(starts)[:, None], game.players, axis=1)
        self.choices = np.zeros(self.profile.shape)
        """How often in a game each threshold is used."""
        self.sweeps = 0

    def settle(self) -> Ending:
        """Let the seats respond in turn, from the last, until none moves or they are back where they once were."""
        met = [self.profile.tobytes()]
        while self.sweeps < MAX_SWEEPS:
            self.sweeps += 1
            for seat in reversed(range(len(self.profile))):
                step = self._step(self.profile, seat, _SEARCH, _DOUBT)
                self.profile = step.all_moved if self.sweeps <= _BOLD_SWEEPS else step.one_moved
                self.choices[seat] = step.choices
            if (now := self.profile.tobytes()) in met:
                return "settled" if now == met[-1] else "cycles"
            met = [*met, now] if self.sweeps > _BOLD_SWEEPS else [now]
        return "unsettled"

    def gains(self) -> np.ndarray:
        """What each seat could gain by changing alone: rows of an estimate and its bounds, which hold jointly.

        A seat's best reply is fitted on new runs. On those it looks better than it is, which gives the upper bound.
        On yet other runs it does no better than the true best, which gives the estimate and the lower bound.
        """
        fitted, fresh = range(_REPLY, _REPLY + self.runs), range(self.runs)
        before = {runs: self._utilities(self._playing(self._quick, self.profile), runs) for runs in (fitted, fresh)}

        def gain(reply: Profile, seat: int, runs: range) -> tuple[float, float]:
            changes = self._utilities(self._playing(self._quick, reply), runs)[seat] - before[runs][seat]
            return changes.mean(), changes.std(ddof=1) / np.sqrt(len(runs))

        z_for_all, found = special.ndtri(1 - 0.025 / len(self.profile)), []
        for seat in range(len(self.profile)):
            first = self._step(self.profile, seat, _REPLY, 0.0)
            replies = [first.one_moved, first.all_moved, self._step(first.all_moved, seat, _REPLY, 0.0).one_moved]
            (hope, doubt), best = max(((gain(reply, seat, fitted), reply) for reply in replies), key=itemgetter(0))
            mean, error = gain(best, seat, fresh)
            high = max(mean + Z * error, max(hope, first.promise) + Z * doubt, first.hidden)
            found.append([mean, mean - z_for_all * error, high])
        return np.maximum(found, 0)  # a seat can always stay as it is

    @property
    def game(self) -> WhiteElephant:
        """The party in which every seat plays its thresholds."""
        return self._playing(self._game, self.profile)

    def _playing(self, game: WhiteElephant, profile: Profile) -> WhiteElephant:
        seats = {}
        for seat, (levels, places) in enumerate(zip(self.levels, profile, strict=True)):
            wrapped = np.arange(1, game.gift_count - seat + 1)
            opened = np.minimum(game.gift_count - wrapped, game.players - 1)
            seats[seat + 1] = {"name": "threshold", "by_wrapped": levels[places[opened]].tolist()}
        return game.vary({"strategies.default": None, "strategies.seats": seats})

    def _step(self, profile: Profile, seat: int, first: int, doubt: float) -> _Step:
        game, runs = self._playing(self._quick, profile), range(first, first + self.runs)
        trials = try_steals(game, seat, self.levels[seat], self.seed, runs)
        # Under threshold j the seat steals at every level past j.
        gains, squares = (np.cumsum(sums[:, :0:-1], axis=1)[:, ::-1] for sums in (trials.gains, trials.squares))
        rows, old, best = np.arange(game.players), profile[seat], gains.argmax(axis=1)
        noise = np.sqrt(np.abs(squares[rows, best] - squares[rows, old]))
        promised = gains[rows, best] - gains[rows, old]
        hidden = gains - gains[rows, old, None] + Z * np.sqrt(np.abs(squares - squares[rows, old, None]))
        promised[promised <= (doubt + 1e-6) * noise] = 0
        all_moved, one_moved = profile.copy(), profile.copy()
        all_moved[seat] = np.where(promised > 0, best, old)
        one_moved[seat, promised.argmax()] = all_moved[seat, promised.argmax()]
        self._tick()
        return _Step(
            all_moved,
            one_moved,
            promised.sum() / self.runs,
            hidden.max() / self.runs,
            trials.choices.sum(axis=1) / self.runs,
        )

    def _utilities(self, game: WhiteElephant, runs: range) -> np.ndarray:
        """By seat and run."""
        simulate, step = game.simulator("compiled"), game.chunk_runs
        batches = (simulate(self.seed, runs[start : start + step]) for start in range(0, len(runs), step))
        return np.hstack([batch.tables["seats"].columns["utility"] for batch in batches])


def _levels(game: WhiteElephant, blind: np.ndarray) -> list[np.ndarray]:
    """The thresholds that each seat tries, from always stealing to never."""
    if game.tastes.is_blend:
        tried = [np.arange(101) / 100] * game.players
    elif (table := game.tastes.fixed_worths(game.players)) is not None:
        tried = list(np.array(table))
    else:
        tried = [np.append(np.quantile(own, np.arange(101) / 100, method="lower"), MAX_VALUE) for own in blind]
    return [np.unique(np.append(ANY_GIFT, levels)) for levels in tried]
