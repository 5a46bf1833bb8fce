"""The prizes that no piece wins, and whose winners are found one by one: scarce moments, and drawings."""

import numpy as np

from des.games.promotion.engines.bulk.drawings import Drawings
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.entries import Crowd
from des.games.promotion.engines.bulk.limits import counts_moments, played_wins
from des.games.promotion.engines.bulk.means import are_timed
from des.games.promotion.engines.bulk.moments import Moments, Visits
from des.games.promotion.engines.bulk.people import Run
from des.games.promotion.engines.bulk.visitors import Heavy, Turnout
from des.games.promotion.engines.bulk.winners import NO_WINNERS, Winners, WinnersTable
from des.games.promotion.rules.ledger import Ledger
from des.games.promotion.spec.promotion import PromotionSpec


class PlayedPrizes:
    def __init__(self, game: PromotionSpec, earners: Earners, is_heavy: np.ndarray) -> None:
        self._earners, self._is_heavy = earners, is_heavy
        self._moments = Moments(game, earners) if game.moments_in_all and not counts_moments(game) else None
        self._drawings = Drawings(game, earners) if game.has_drawings else None
        self._winners = WinnersTable(game, earners, played_wins(game))
        self._is_timed = are_timed(game)

    def play(self, run: Run, key: int, turnout: Turnout, visits: np.ndarray, heavy: Heavy, ledger: Ledger) -> Winners:
        """The rows that are not heavy make so many `visits` each day."""
        if not (self._moments or self._drawings):
            return NO_WINNERS
        state, dry_at = self._winners.empty(run.solo, key), run.opening.dry_at
        if self._moments:
            counted = turnout._replace(players=turnout.players * ~self._is_heavy)
            self._moments.play(state, run.solo, counted, visits, self._known_visits(heavy, run), dry_at, ledger)
        if self._drawings:
            losing = self._losing_share(run, turnout.players, state.found())
            crowd = Crowd(turnout.players, run.solo.terms, run.opening.open_for, losing)
            self._drawings.hold(state, run.solo, turnout, crowd, dry_at, ledger)
        return state.found()

    def _losing_share(self, run: Run, players: np.ndarray, winners: Winners) -> np.ndarray:
        """[day, row]: roughly, the share of the opened tickets that win nothing."""
        earners, wins, terms = self._earners, run.wins, run.solo.terms
        opened = earners.tickets * (earners.boosts * run.opening.open_for)[:, None] * terms.opened * players + 1e-300
        by_row = wins.by_row + wins.by_player @ (run.chosen.row[:, None] == np.arange(len(players)))
        by_day = wins.paid.T / np.maximum(wins.paid.sum(axis=1), 1)
        by_pieces, by_moments = (
            by_day[:, prizes] @ by_row[prizes] / opened for prizes in (~self._is_timed, self._is_timed)
        )
        by_moments += np.bincount(winners.row, minlength=len(players)) / opened.sum(axis=0)
        return (1 - by_pieces / terms.ticket_size).clip(0) ** terms.ticket_size * (1 - by_moments).clip(0)

    def _known_visits(self, heavy: Heavy, run: Run) -> Visits:
        """Those that got a ticket: the heavy players' until the pool is dry, and anyone's from then on."""
        early, late, chosen = heavy.time < run.opening.dry_at, run.played.late_visits, run.chosen
        player, time = heavy.player[early], heavy.time[early]
        visits = Visits(
            np.append(time, late["time"]),
            np.append(heavy.row[player], chosen.row[late["player"]]),
            np.append(heavy.key[player], chosen.calendar_key[late["player"]]),
            np.append(heavy.tickets[early] * self._earners.boosts[time.astype(np.int64)], late["what"]),
        )
        order = visits.time.argsort(kind="stable")
        return Visits(*(column[order] for column in visits))
