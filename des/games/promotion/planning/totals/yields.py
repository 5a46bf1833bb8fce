"""What a ticket wins on each day, as the game's own engine plays it.

Pieces are dealt at random, so most odds do not depend on how many others play, and one fixed sample of plays
serves for any turnout. Stocks are lifted in it, and it has too few players to empty the pool. The runs apply both.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from des.core.errors import InputError
from des.core.model import chosen_engine, chunk_runs_on
from des.core.progress import counted
from des.games.promotion.engines import bulk, compiled, processes
from des.games.promotion.engines.bulk.counts import square_root
from des.games.promotion.engines.bulk.run import Engine
from des.games.promotion.engines.setup import set_up
from des.games.promotion.game import Promotion
from des.games.promotion.planning.totals.terms import Terms
from des.games.promotion.rules.ledger import WANTED, Ledger, ledger_of_run
from des.games.promotion.spec.mechanics import FROM_TOTALS
from des.games.promotion.spec.values import as_range

_SEED = 0
_FEWEST_PLAYS, _USUAL_PLAYS, _MOST_PLAYS, _PLAYS_AT_ONCE = 100, 1_000, 5_000, 20
_OPENING_STEPS = (0.0, 0.5, 1.0)  # These are the ends and the middle of a range of open rates.
_NO_TICKETS = 1e-12  # A closed day counts as having so many, since a drawing may be held on it.
_TURNOUT_STEP = 1.2  # Turnouts are rounded to its powers, so that next week's reforecast has the same sample.


class _Plays(NamedTuple):
    tickets: np.ndarray
    """[play, day]."""
    wins: np.ndarray
    """[play, prize]."""
    day_wins: np.ndarray
    """[prize, day]: the mean."""


@dataclass(frozen=True, eq=False)
class Yields:
    engine: str
    plays: int
    turnout: float
    """That of the sample."""
    tickets: np.ndarray
    """By day: the mean at a turnout of 1."""
    ticket_variance: np.ndarray
    """Likewise."""
    per_ticket: np.ndarray
    """[step of the open rate, prize, day]: the mean wins. There is one step unless the open rate is a range."""
    dispersion: np.ndarray
    """By prize: the variance of its wins, over what it would be if each copy were won independently."""
    mixing: np.ndarray
    """The square root of the correlation between the prizes' wins."""

    def opening_weights(self, place: np.ndarray) -> np.ndarray:
        """[run, step]: a parabola through the steps, for open rates at this place from 0 to 1 in their range."""
        if len(self.per_ticket) == 1:
            return np.ones((len(place), 1))
        return np.column_stack([(1 - place) * (1 - 2 * place), 4 * place * (1 - place), place * (2 * place - 1)])

    def mean_wins(self, terms: Terms, wanted: np.ndarray, issued: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """[run, prize, day], with no stock, for so many tickets by [run, day] and these `opening_weights`."""
        per_ticket = np.maximum(np.tensordot(weights, self.per_ticket, 1), 0)
        wins, sampled = per_ticket * issued[:, None], np.maximum(self.tickets * self.turnout, _NO_TICKETS)
        for row, joining in terms.released.items():
            # A copy that joins a pool which is nearly empty is issued sooner, so these do not go by the tickets.
            now, then = (terms.copies_issued(joining, tickets) for tickets in (issued, sampled[None]))
            wins[:, row] = per_ticket[:, row] * sampled * now / np.maximum(then, 1e-12)
        for row, prize in enumerate(terms.game.prizes):
            as_sampled = per_ticket[:, row] * sampled
            if prize.moments:
                # A moment lapses if no play comes in time, so twice the plays square the chance of that.
                won = np.clip(as_sampled.sum(axis=1, keepdims=True) / terms.copies[row], 1e-12, 1)
                now_won = 1 - (1 - won) ** (wanted / np.maximum(sampled, 1e-12))
                served = np.where(wanted > 0, issued / np.maximum(wanted, 1e-12), 1)
                wins[:, row] = as_sampled * (now_won / won if prize.moments.window else 1) * served
            elif prize.drawing:
                days, so_far = np.array(terms.game.drawing_days(prize)) - 1, issued.cumsum(axis=1)
                in_drum = so_far[:, days] if prize.drawing.carry_over else np.diff(so_far[:, days], prepend=0)
                wins[:, row] = 0
                wins[:, row, days] = np.minimum(as_sampled[:, days], in_drum * terms.game.tickets.pieces)
        return wins


def yields_of(game: Promotion, turnout: float, engine: str) -> Yields:
    """`turnout` is the one so far. The sample is played near it where players can affect each other's odds."""
    if not (Terms(game).is_timed.any() or game.trading.happens or game.releases):
        turnout = game.forecast.turnout.mean
    turnout = _TURNOUT_STEP ** round(np.log(np.clip(turnout, 0.25, 4)) / np.log(_TURNOUT_STEP))
    if printed := game.tickets_printed:
        wanted = game.forecast_pieces / game.tickets.pieces * game.forecast.intensity
        turnout = min(turnout, 0.95 * printed / max(wanted, 1))
    while not (found := _sampled(game, turnout, engine)):
        turnout *= 0.8
    if printed is not None and game.forecast_pieces and not found.tickets.any():
        problem = "cannot take this game: its pool is so small that any play empties it, which hides a ticket's odds."
        raise InputError(f"{FROM_TOTALS} {problem}", "pieces")
    return found


@lru_cache(maxsize=16)
def _sampled(game: Promotion, turnout: float, engine: str) -> Yields | None:
    """None if the pool runs out at this turnout."""
    terms, has_range = Terms(game), any(rate.low < rate.high for rate in game.players.open_rates)
    games = [_unbounded(game, turnout, step) for step in (_OPENING_STEPS if has_range else [0.0])]
    engine = chosen_engine(games[0], engine)
    is_counted = engine == "bulk" and not bulk.plays_everyone(games[0])
    most = _USUAL_PLAYS if is_counted or not np.isnan(terms.instant_odds).any() else _MOST_PLAYS
    plays = max(_FEWEST_PLAYS, min(most, 20 * chunk_runs_on(games[0], engine)) // len(games))
    samples = []
    for each in games:
        if (sample := _play(each, engine, plays)) is None:
            return None
        samples.append(sample)
    middle = samples[len(samples) // 2]
    tickets = middle.tickets.mean(axis=0) / turnout
    if not game.has_free_tickets and game.forecast.intensity == game.forecast.top_tenth == 1 and tickets.any():
        tickets *= game.forecast_pieces / game.tickets.pieces / tickets.sum()
    per_ticket = np.array([_per_ticket(each, sample) for each, sample in zip(games, samples, strict=True)])
    # Moments and drawings do not go by the tickets, so `mean_wins` must get back just the wins that were sampled.
    timed_wins = np.array([sample.day_wins[terms.is_timed] for sample in samples])
    per_ticket[:, terms.is_timed] = timed_wins / np.maximum(tickets * turnout, _NO_TICKETS)
    variance = middle.tickets.var(axis=0, ddof=1) / turnout
    return Yields(engine, plays, turnout, tickets, variance, per_ticket, *_spread(terms, middle))


def _unbounded(game: Promotion, turnout: float, opening: float) -> Promotion:
    """The same print order with no stocks, at one turnout and at one place in the range of open rates."""

    def open_rate(rate: Any) -> float:
        return as_range(rate).low + opening * (as_range(rate).high - as_range(rate).low)

    changes: dict[str, Any] = {"forecast.turnout": turnout, "budget": None, "measures": None}
    if game.print_order:
        changes |= {"pool": None, "pieces": game.print_order}
    if game.grand_prize:
        changes["grand_prize.claim_rate"] = None
    changes["prizes"] = [
        prize.model_copy(update={"limit": None, "guaranteed": False, "claim_rate": prize.claims.mean})
        for prize in game.prizes
    ]
    changes["players.open_rate"] = open_rate(game.players.open_rate)
    if segments := game.players.segments:
        changes["players.segments"] = [
            each if each.open_rate is None else each.model_copy(update={"open_rate": open_rate(each.open_rate)})
            for each in segments
        ]
    return game.vary(changes)


def _player(game: Promotion, engine: str) -> Callable[[range], Ledger]:
    """A function that plays some runs, and keeps their wins by day."""
    if engine == "bulk" and not bulk.plays_everyone(game):
        counter = Engine(game)

        def in_bulk(span: range) -> Ledger:
            books = counter.ledgers(len(span), with_day_wins=True)
            for index, run in enumerate(span):
                counter.play(_SEED, run, ledger_of_run(books, index))
            return books

        return in_bulk
    setup, loop = set_up(game, _SEED), (processes if engine == "simpy" else compiled).loop_of(game)

    def one_by_one(span: range) -> Ledger:
        loop(setup, books := setup.ledgers(len(span), with_day_wins=True), _SEED, span)
        return books

    return one_by_one


def _play(game: Promotion, engine: str, plays: int) -> _Plays | None:
    """None if the pool runs out."""
    play, tickets, wins, day_wins = _player(game, engine), [], [], np.zeros(1)
    for first in counted("Measuring what a ticket wins", range(0, plays, _PLAYS_AT_ONCE)):
        books = play(range(first, min(first + _PLAYS_AT_ONCE, plays)))
        if (books.counts[:, WANTED] > books.issued.sum(axis=1)).any():
            return None
        assert (books.day_wins.sum(axis=2) == books.wins).all(), f"the {engine} engine gave some wins no day"
        by_day = books.day_wins
        if game.grand_prize:
            by_day = np.concatenate([by_day[:, :-2], by_day[:, -2:].sum(axis=1, keepdims=True)], axis=1)
        tickets.append(books.day_issued / game.tickets.pieces)
        wins.append(by_day.sum(axis=2))
        day_wins = day_wins + by_day.sum(axis=0)
    return _Plays(np.concatenate(tickets), np.concatenate(wins), day_wins / plays)


def _per_ticket(game: Promotion, sample: _Plays) -> np.ndarray:
    """[prize, day]. A day on which the forecast has no play takes the odds of the days around it."""
    tickets, days, terms = sample.tickets.mean(axis=0), np.arange(game.days), Terms(game)
    found = sample.day_wins / np.maximum(tickets, 1e-12)
    if (is_open := tickets > 0).any():
        for row in np.flatnonzero(~terms.is_timed):
            found[row] = np.interp(days, days[is_open], found[row, is_open])
    known = terms.instant_odds[:, None] * game.players.open_rates[0].likely * game.tickets.pieces
    return np.where(np.isnan(known), found, known)


def _spread(terms: Terms, sample: _Plays) -> tuple[np.ndarray, np.ndarray]:
    """The dispersion and the mixing of the wins, apart from what the number of tickets explains."""
    mean, tickets = sample.wins.mean(axis=0), sample.tickets.sum(axis=1, keepdims=True)
    rest = sample.wins - mean * np.where(terms.is_timed, 1, tickets / max(tickets.mean(), 1e-12))
    covariance = rest.T @ rest / len(rest)
    variance, independent = np.diag(covariance), mean * (1 - mean / terms.copies)
    dispersion = variance / np.maximum(independent, 1e-12)
    # A sample's variance is rough, so copies are taken to be independent unless it plainly says otherwise.
    error = np.sqrt((2 + 1 / np.maximum(independent, 1e-12)) / len(rest))
    is_plain = (np.abs(dispersion - 1) > 3 * error) & ~terms.is_timed
    correlation = covariance / np.maximum(np.sqrt(np.outer(variance, variance)), 1e-12)
    np.fill_diagonal(correlation, 1)
    return np.where(is_plain, dispersion, 1), square_root(correlation) if len(mean) else correlation
