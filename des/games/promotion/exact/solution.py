"""The exact engine: the games that it takes, and the tickets and pieces that they issue."""

import numpy as np

from des.core.mechanics import unhandled
from des.core.model import Solved
from des.core.progress import counted
from des.games.promotion.exact.earning import Earning
from des.games.promotion.exact.hand_odds import TooLarge
from des.games.promotion.exact.partial import PartialSolution
from des.games.promotion.exact.payout import TOO_LARGE, Payout
from des.games.promotion.exact.ticket_odds import TicketOdds, is_plain_sample
from des.games.promotion.spec.mechanics import EXACT
from des.games.promotion.spec.promotion import PromotionSpec

_NEGLIGIBLE, _LARGEST_HAND = 1e-12, 10_000_000


def solve(game: PromotionSpec, *, can_run: bool = True) -> Solved:
    """`can_run` says whether a simulation would take the game, and so where the notes send the user."""
    earning = Earning.of(game)
    found = PartialSolution(game, earning.totals)
    if obstacles := unhandled(game, EXACT):
        reasons = [mechanic.reasons.get(EXACT, f"it has {mechanic.label}") for mechanic in obstacles.values()]
        found.missing("Figures for this game", " and ".join(dict.fromkeys(reasons)))
    elif earning.most * game.tickets.pieces > _LARGEST_HAND:
        found.missing("Figures for this game", TOO_LARGE)
    else:
        odds = TicketOdds(game, earning.most)
        Payout(game, earning, odds, found, _issue(game, earning, odds, found)).fill()
        if game.budget:
            found.add_up(game.budget)
    return found.answer("Use `des run`." if can_run else "Simulate a smaller copy, with fewer players and pieces.")


def _issue(game: PromotionSpec, earning: Earning, odds: TicketOdds, found: PartialSolution) -> str | None:
    """Fill in the visits, tickets and pieces. Returns why a draw may be refused or skewed, if it may."""
    size, terms, printed = game.tickets.pieces, game.tickets, game.print_order
    pool = sum(printed.values()) if printed else np.inf
    by_day = np.array([earning.counts @ earning.mean_held(day + 1) for day in range(game.days)]) * size
    found.give(players=earning.counts.sum(), active_players=earning.active, pieces_wanted=by_day[-1])
    found.give(visits=earning.visits_by_day().sum(), visits_lost=0)
    found.give(print_cost=(game.tickets_printed or by_day[-1] / size) * (terms.print_cost or 0))
    found.fill("players", players=earning.counts)
    if printed and not is_plain_sample(game):
        found.missing("Pieces issued", why := "distinct tickets from a printed pool depend on what is left in it")
        return why
    fewest, most = (float(earning.counts @ held) * size for held in earning.range_held)
    lasts = most <= pool or (fewest <= pool and earning.chance_of_more(pool // size) < _NEGLIGIBLE)
    if lasts and most > pool:
        found.approximate("stock_out", f"The chance of a stock-out is under {_NEGLIGIBLE:g}, and is taken as 0.")
    why = f"the pool {'runs' if fewest > pool else 'may run'} dry, so what a player gets depends on the order of visits"
    if not lasts and fewest <= pool:
        found.missing("Pieces issued", why)
        return why
    issued = min(by_day[-1], pool)
    tickets = issued / size if lasts else np.ceil(pool / size)
    sold = earning.counts @ earning.totals if lasts else np.nan if earning.boosts else tickets
    found.give(stock_out=not lasts, pieces_issued=issued, pieces_left=pool - issued if printed else np.nan)
    found.give(tickets_issued=tickets, revenue=sold * (terms.price or 0))
    if not lasts and earning.is_random:
        by_day[:-1] = np.nan
        found.missing("Pieces by day", why)
    found.fill("days", pieces_issued=np.minimum(by_day, pool))
    try:
        found.fill("pieces", issued=_by_kind(game, earning, odds, issued))
    except TooLarge:
        found.missing("Pieces by kind", TOO_LARGE)
    return None if lasts else why


def _by_kind(game: PromotionSpec, earning: Earning, odds: TicketOdds, issued: float) -> np.ndarray:
    if is_plain_sample(game):
        weights = np.array(list((game.print_order or game.pieces).values()), float)
        return issued * weights / weights.sum()
    pieces = counted("Working out the pieces", range(len(game.pieces)))
    copies = np.array([odds.wins([{piece: 1}], None) for piece in pieces])
    return earning.average(copies, game.days) @ earning.counts
