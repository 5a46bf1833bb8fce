"""One run, from the turnout to the ledger."""

import numpy as np

from des.core.model import Batch, Simulator
from des.core.streams import branch, run_key, uniform
from des.games.promotion.engines import batches, compiled
from des.games.promotion.engines.bulk import following, supply
from des.games.promotion.engines.bulk.commons import Commons
from des.games.promotion.engines.bulk.counts import in_whole_numbers
from des.games.promotion.engines.bulk.demand import Demand
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.limits import plays_everyone, too_large_hands
from des.games.promotion.engines.bulk.moments import Moments, Visits, Winners, time_of_day
from des.games.promotion.engines.bulk.payout import Payout
from des.games.promotion.engines.bulk.people import People, Run
from des.games.promotion.engines.bulk.rare import RareCopies
from des.games.promotion.engines.bulk.solo import Opening, new_solo, play
from des.games.promotion.engines.bulk.visitors import Heavy, Turnout, heavy_players
from des.games.promotion.engines.figures import figures
from des.games.promotion.exact.hand_odds import TooLarge
from des.games.promotion.rules import ledger as entry
from des.games.promotion.rules.crowd import PURPOSES, TURNOUT, triangular
from des.games.promotion.rules.ledger import Ledger, ledger_of_run, new_ledgers
from des.games.promotion.rules.pool import printed_pool, unlimited_pool
from des.games.promotion.spec.promotion import PromotionSpec

EDITION = 2
"""Raise it with any change to a seed's runs, so that a result that was saved before is never mixed with new runs."""
# Each step draws on a generator of its own, so that a change to one leaves the numbers of the others alone.
_STEPS = range(PURPOSES.stop, PURPOSES.stop + 7)
_CROWD, _RARE, _ISSUE, _WINS, _DAYS, _CLAIMS, _PEOPLE = _STEPS
_NO_WINNERS = Winners(np.zeros(0, np.uint64), np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))


def chunk_runs(game: PromotionSpec) -> int:
    return max(1, min(1_200, 5_000_000 // (game.moments_in_all + 1)))


def simulator(game: PromotionSpec) -> Simulator:
    return batches.in_batches(game, compiled.loop_of(game)) if plays_everyone(game) else engine_of(game).simulate


def engine_of(game: PromotionSpec) -> "Engine":
    try:
        return Engine(game)
    except TooLarge:
        raise too_large_hands() from None


class Engine:
    """All that is worked out once for a game."""

    def __init__(self, game: PromotionSpec) -> None:
        self.game, self._earners = game, Earners(game)
        earners, weights = self._earners, supply.weights_of(game)
        self.rare, self._released = following.rare_kinds(game, earners), supply.released_of(game)
        common = (weights * ~self.rare).tolist()
        self._pool = int(weights.sum()) if game.print_order else None
        self._solo = solo = new_solo(game, earners, printed_pool(common) if self._pool else unlimited_pool(common))
        self._commons = commons = Commons(game, earners, weights, self.rare, solo)
        self._demand, self._copies = Demand(earners, ~commons.is_heavy), RareCopies(game, earners, self.rare)
        self._payout, self._people = Payout(game, commons), People(game, earners, commons, solo)
        self._moments = Moments(game, earners, solo) if any(prize.moments for prize in game.prizes) else None

    def simulate(self, seed: int, span: range) -> Batch:
        books = self.ledgers(len(span))
        for index, run in enumerate(span):
            self.play(seed, run, ledger_of_run(books, index))
        return self.figures(books)

    def ledgers(self, runs: int, *, with_day_wins: bool = False) -> Ledger:
        return new_ledgers(self.game, runs, len(self._earners.totals), with_day_wins=with_day_wins)

    def figures(self, books: Ledger) -> Batch:
        unknown: dict[str, np.ndarray] = {name: np.full(len(books.wins), np.nan) for name in self.game.measures}
        return figures(self.game, self._earners.totals, books, unknown)

    def on_the_clock(self, time: float) -> float:
        """Elsewhere in this engine, a time of day is the share of that day's visits that came before it."""
        return int(time) + time_of_day(self._earners.habits.hours, time % 1) if time < self.game.days else time

    def play(self, seed: int, number: int, ledger: Ledger, level: float | None = None) -> Run:
        """`level` is the turnout, if it is not to be drawn from the forecast."""
        key, earners, commons, solo = run_key(seed, number), self._earners, self._commons, self._solo
        rng = {step: np.random.default_rng(branch(key, step)) for step in _STEPS}
        if level is None:
            guess = self.game.forecast.turnout
            level = triangular(guess.low, guess.likely, guess.high, uniform(branch(key, TURNOUT), 0))
        turnout = Turnout(earners.turn_out(level, rng[_CROWD]), rng[_RARE].integers(2**63, dtype=np.uint64))
        counted = turnout._replace(players=turnout.players * ~commons.is_heavy)
        asked = self._demand.draw(counted.players, level, rng[_CROWD])
        heavy = heavy_players(solo, turnout, commons.is_heavy)
        pieces_a_ticket = earners.boosts * earners.ticket_size
        heavy_visits = heavy.time, heavy.tickets * pieces_a_ticket[heavy.time.astype(np.int64)]
        flow = supply.flow(asked.tickets * pieces_a_ticket, asked.visits, heavy_visits, self._released, rng[_CROWD])
        opening = Opening(flow.dry_at, flow.last_pieces, flow.issued / np.maximum(flow.wanted, 1))

        chosen = self._copies.followed(solo, turnout, heavy, flow, opening, rng[_RARE])
        played = play(solo, chosen, opening, with_events=True)
        others = np.maximum(turnout.players - np.bincount(chosen.row, minlength=len(turnout.players)), 0)
        drawn = played.drawn.sum(axis=0)
        issued = commons.issue(flow.issued.sum() - drawn.sum(), drawn, rng[_ISSUE])
        ledger.issued[:] = issued + drawn
        won = commons.total_wins(others, issued, flow.dry_at, rng[_WINS])
        run = Run(opening, chosen, played, others, self._payout.wins(others, won, played, flow.dry_at, rng[_DAYS]))
        cents = self._payout.pay(run.wins, played, flow.dry_at, ledger, rng[_CLAIMS])
        for times in ledger.won_at, ledger.sold_out_at:
            for index in np.flatnonzero(np.isfinite(times)):
                times[index] = self.on_the_clock(times[index])

        winners = _NO_WINNERS
        if self._moments:
            known = self._known_visits(heavy, run)
            winners = self._moments.play(counted, asked.visits, known, flow.dry_at, key, ledger)
        ledger.counts[entry.VISITS] = asked.visits.sum() + len(heavy.time)
        ledger.counts[entry.ACTIVE] = asked.active + np.count_nonzero(np.bincount(heavy.player))
        self._people.count(run, cents, winners, ledger, rng[_PEOPLE])
        self._count_pieces(flow, ledger, rng[_PEOPLE])
        return run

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

    def _count_pieces(self, flow: supply.Flow, ledger: Ledger, rng: np.random.Generator) -> None:
        earners, issued = self._earners, ledger.issued.sum()
        ledger.day_issued[:] = in_whole_numbers(flow.issued + 1e-200, issued, rng.random())
        tickets = np.ceil(flow.issued / earners.ticket_size)
        ledger.counts[entry.TICKETS] = tickets.sum()
        ledger.counts[entry.TICKETS_SOLD] = np.ceil(tickets / earners.boosts).sum()
        ledger.counts[entry.WANTED] = issued + flow.wanted.sum() - flow.issued.sum()
        ledger.counts[entry.LEFT] = self._pool - issued if self._pool else 0
