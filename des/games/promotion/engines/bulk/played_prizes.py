"""The prizes that no piece wins, and whose winners are found one by one: scarce moments, and drawings."""

import numpy as np

from des.games.promotion.engines.bulk.drawings import Drawings
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.entries import Crowd
from des.games.promotion.engines.bulk.limits import counts_moments, played_wins
from des.games.promotion.engines.bulk.losing import LosingTickets, drawn_among_losers
from des.games.promotion.engines.bulk.moments import Moments, Visits
from des.games.promotion.engines.bulk.people import Run
from des.games.promotion.engines.bulk.terms import TermsOfGame
from des.games.promotion.engines.bulk.visitors import Heavy, Turnout
from des.games.promotion.engines.bulk.winners import NO_WINNERS, Winners, WinnersTable
from des.games.promotion.rules.ledger import Ledger
from des.games.promotion.spec.promotion import PromotionSpec


class PlayedPrizes:
    def __init__(self, game: PromotionSpec, earners: Earners, terms: TermsOfGame, is_heavy: np.ndarray) -> None:
        self._earners, self._is_heavy = earners, is_heavy
        self._moments = Moments(game, earners) if game.moments_in_all and not counts_moments(game) else None
        self._drawings = Drawings(game, earners) if game.has_drawings else None
        self._winners = WinnersTable(game, earners, played_wins(game))
        self._losing = LosingTickets(game, earners, terms) if drawn_among_losers(game) else None

    def play(self, run: Run, key: int, turnout: Turnout, visits: np.ndarray, heavy: Heavy, ledger: Ledger) -> Winners:
        """The rows that are not heavy make so many `visits` each day."""
        if not (self._moments or self._drawings):
            return NO_WINNERS
        state, dry_at = self._winners.empty(run.solo, key), run.opening.dry_at
        moments_won = np.zeros((len(visits), len(turnout.players)))
        if self._moments:
            counted = turnout._replace(players=turnout.players * ~self._is_heavy)
            known = self._known_visits(heavy, run)
            moments_won = self._moments.play(state, run.solo, counted, visits, known, dry_at, ledger)
        if self._drawings:
            losing = (
                self._losing.share(run, turnout.players, moments_won) if self._losing else np.ones(moments_won.shape)
            )
            crowd = Crowd(turnout.players, run.solo.terms, run.opening.open_for, losing)
            self._drawings.hold(state, run.solo, turnout, crowd, dry_at, ledger)
        return state.found()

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
