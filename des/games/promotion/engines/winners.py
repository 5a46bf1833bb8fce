"""Simulated counts of who wins, for the odds that depend on the other players."""

from typing import Any, NamedTuple

import numpy as np

from des.core.keys import quoted
from des.experiments.options import Progress
from des.games.promotion.engines import compiled
from des.games.promotion.engines.setup import set_up
from des.games.promotion.rules import ledger as entry
from des.games.promotion.rules.hands import WON_GRAND_PRIZE
from des.games.promotion.rules.prizes import BOARD_COUNTER
from des.games.promotion.spec.limits import MAX_POOL
from des.games.promotion.spec.promotion import PromotionSpec
from des.games.promotion.spec.rate_changes import at_mean_rates

_NEARLY_AS_MANY = 0.05  # players whose tickets are within this share of a number stand for those with that number
_RUNS_AT_ONCE = 500


class Race(NamedTuple):
    """The first axis is the run. The rows of `earned` and `won` are the prizes, and then any prize."""

    sold_out_at: np.ndarray
    """By prize: the time in days, or infinity."""
    day_issued: np.ndarray
    pieces_wanted: np.ndarray
    earned: np.ndarray
    """The players watched who held what a prize needs."""
    won: np.ndarray
    """Those of them who got it."""


def _can_watch(game: PromotionSpec) -> bool:
    """Whether a hand's counters and its pieces drawn tell what one player, who opens them all, would have won."""
    is_board_unclaimed = game.grand_prize and game.grand_prize.claims.low < 1
    return not (game.trading.happens or game.has_buyers or game.has_conditions or is_board_unclaimed)


def race_for_stock(game: PromotionSpec, tickets: int, seed: int, progress: Progress | None, runs: int) -> Race:
    """Play the game, and watch the players who end with about so many tickets, and neither trade nor buy."""
    # A hand keeps a counter of each prize that has a cap, so every prize is given one.
    capped = {f"prizes.{quoted(prize.name)}.per_player": prize.per_player or MAX_POOL for prize in game.prizes}
    if watches := _can_watch(game):
        game = game.vary(capped | at_mean_rates(game))
    setup, loop = set_up(game, seed), compiled.loop_of(game)
    roster, hands, terms, grand = setup.state.roster, setup.state.hands, setup.state.prizes.terms, len(game.prizes)
    limited = [row for row, prize in enumerate(game.prizes) if prize.limit]
    sold_out_at, day_issued = np.zeros((runs, len(terms))), np.zeros((runs, game.days))
    pieces_wanted = np.zeros(runs)
    earned, won = np.zeros((2, runs, len(terms) + 1))
    for run in range(runs):
        # A counter holds the wins that came too late as well. So in each run one prize alone has a value, in turn, and
        # the hands that got it are those with money.
        valued = limited[run % len(limited) :][:1] if limited else []
        if watches:
            terms["value"] = 0
            terms["value"][valued], terms["claim_rate"][valued] = 1, 1
        loop(setup, books := setup.ledgers(1), seed, range(run, run + 1))
        sold_out_at[run], day_issued[run] = books.sold_out_at[0], books.day_issued[0]
        pieces_wanted[run] = books.counts[0, entry.WANTED]
        if progress:
            progress(run + 1, runs)
        if not watches:
            continue
        drawn = roster.drawn[: books.counts[0, entry.PLAYERS]] / game.tickets.pieces
        watched = np.flatnonzero(abs(drawn - tickets) <= _NEARLY_AS_MANY * tickets)
        counters, wins = hands.counters[watched], hands.wins[watched]
        for row in valued:
            earned[run, row] = np.count_nonzero(counters[:, terms["counter"][row]])
            won[run, row] = np.count_nonzero(hands.cents[watched])
        if board := game.grand_prize:
            finishers = counters[:, BOARD_COUNTER]
            earned[run, grand], won[run, grand] = np.count_nonzero(finishers), np.sum(finishers == WON_GRAND_PRIZE)
            if not board.later_value:
                wins = wins - ((finishers > 0) & (finishers != WON_GRAND_PRIZE))
        earned[run, -1], won[run, -1] = np.count_nonzero(counters.any(axis=1)), np.count_nonzero(wins)
    return Race(sold_out_at, day_issued, pieces_wanted, earned, won)


def winning_tickets(
    game: PromotionSpec, tickets: np.ndarray, starts: list[int], wins: list[dict[str, Any]], seed: int, runs: int
) -> np.ndarray:
    """[run, period]: the tickets that hold one of `wins` by themselves.

    Each period begins on a day of `starts`, and has so many `tickets` at a turnout of 1. Each of `wins` has the keys
    that say what a prize needs. The game is played with a day for each period, and a player for each ticket.
    """
    names, is_period = list(game.pieces), np.eye(len(starts)).tolist()
    segments = [{"count": round(count), "visit_chance": day} for count, day in zip(tickets, is_period, strict=True)]
    keys: dict[str, Any] = {
        "days": len(starts),
        "pieces": game.print_order,
        "tickets": game.tickets,
        "players": {"segments": segments},
        "forecast": {"turnout": game.forecast.turnout},
        "releases": [
            {"piece": names[piece], "copies": copies, "on": starts.index(day) + 1}
            for day, piece, copies in game.release_schedule
            if copies
        ],
        "prizes": [{"name": str(place), "value": 0, **needs} for place, needs in enumerate(wins)],
    }
    one_ticket_each = PromotionSpec(**keys)
    setup, loop, found = set_up(one_ticket_each, seed), compiled.loop_of(one_ticket_each), []
    for first in range(0, runs, _RUNS_AT_ONCE):
        span = range(first, min(first + _RUNS_AT_ONCE, runs))
        loop(setup, books := setup.ledgers(len(span)), seed, span)
        found.append(books.by_segment[:, entry.HEADS] - books.by_segment[:, entry.NO_WIN])
    return np.concatenate(found)
