"""One collector, simulated: they open tickets by the game's own rules until a prize is won."""

from typing import Any

import numpy as np

from des.core.errors import InputError
from des.core.loops import cached_loop
from des.core.progress import counted
from des.games.promotion.engines.setup import set_up
from des.games.promotion.rules import SOURCES
from des.games.promotion.rules.ledger import BOUGHT, TICKETS, Ledger, ledger_of_run
from des.games.promotion.rules.pool import pieces_left
from des.games.promotion.rules.run import begin
from des.games.promotion.rules.state import Extras, State
from des.games.promotion.rules.tickets import PendingDraws, add_tickets, new_pending_draws
from des.games.promotion.rules.visit import hand_out
from des.games.promotion.spec.limits import MAX_EARNED
from des.games.promotion.spec.prizes import GrandPrize, Prize
from des.games.promotion.spec.promotion import PromotionSpec

_BATCH = 200


def rivals_of(game: PromotionSpec, prize: Prize | GrandPrize) -> list[Prize]:
    """The other prizes for which a collector may hand in pieces first. None matter unless one takes this prize's."""
    rivals = [other for other in game.prizes if other.surrender and other.claims.high and other is not prize]
    taken = {piece for other in rivals for way in game.ways(other) for piece in way}
    return rivals if any(taken & set(way) and sum(way.values()) > 1 for way in game.ways(prize)) else []


def simulate_collectors(game: PromotionSpec, prize: Prize | GrandPrize, seed: int, runs: range) -> np.ndarray:
    """[2, run]: the tickets opened and the pieces bought."""
    solo, wanted = _alone(game, prize)
    setup, figures = set_up(solo, seed), []
    pending = new_pending_draws(game.tickets.pieces)
    for first in counted("Simulating collectors", runs[::_BATCH]):
        books = setup.ledgers(min(_BATCH, runs.stop - first))
        if (unfinished := _collect(setup.state, setup.extras, books, pending, wanted, seed, first)) >= 0:
            if books.counts[unfinished, TICKETS] < MAX_EARNED:
                raise InputError(
                    "a collector may never win it, having handed in its pieces for other prizes.", "prizes"
                )
            raise InputError(
                f"this game must be simulated, and a collector had not won after {MAX_EARNED:,} tickets, which is the "
                "limit. Make the rarest pieces commoner, or remove distinct, pity or surrender.",
                "pieces",
            )
        figures.append(books.counts[:, [TICKETS, BOUGHT]])
    return np.concatenate(figures).T


def _alone(game: PromotionSpec, prize: Prize | GrandPrize) -> tuple[PromotionSpec, int]:
    """The game of one buyer with no calendar, and the prize's number in it."""
    buying = prize.buy_missing and prize.buy_missing.model_copy(update={"chance": 1})
    # Money plays no part, and the collector is taken to be of a segment that can win every prize.
    unpaid = {"value": 0, "cost": None}
    rivals, own = rivals_of(game, prize), prize.model_copy(update=unpaid | {"buy_missing": buying, "claim_rate": 1})
    prizes = [
        own.model_copy(update={"limit": None, "guaranteed": False})
        if other is prize
        else other.model_copy(update=unpaid | {"buy_missing": None})
        for other in game.prizes
        if other is prize or other in rivals
    ]
    keys: dict[str, Any] = {
        "days": 1,
        "pieces": game.print_order or game.pieces,
        "pool": None if game.print_order else game.pool,
        "players": {"daily_limit": MAX_EARNED, "earning": {MAX_EARNED: 1}, "pacing": "early"},
        "tickets": game.tickets.model_copy(update={"price": 1}),  # with a price, the rules count tickets
        "pity": game.pity,
        "prizes": prizes,
        "grand_prize": own if isinstance(own, GrandPrize) else None,
    }
    solo = PromotionSpec(**keys)
    return solo, solo.prize_names.index(own.name) if isinstance(own, Prize) else len(prizes)


@cached_loop(SOURCES)
def _collect(
    state: State, extras: Extras, books: Ledger, pending: PendingDraws, prize: int, seed: int, first: int
) -> int:
    """Returns the first run whose collector did not win, or -1."""
    for index in range(len(books.counts)):
        ledger = ledger_of_run(books, index)
        begin(state, extras, ledger, seed, first + index)
        while not ledger.wins[prize]:
            if ledger.counts[TICKETS] == MAX_EARNED or not pieces_left(state.pool):
                return index
            filled = add_tickets(extras, pending, 0, 0, 0.0, 1, 1)
            hand_out(state, extras, ledger, pending, filled, True, None, None, False)
    return -1
