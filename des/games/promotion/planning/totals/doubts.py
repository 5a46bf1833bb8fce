"""Setting the totals against the game: what cannot be, and what may have been misread. Both stop a reforecast."""

import numpy as np
from scipy import special

from des.core.errors import InputError
from des.core.mechanics import check_handled
from des.core.wording import how_many
from des.games.promotion.engines.ceilings import Ceilings
from des.games.promotion.game import Promotion
from des.games.promotion.planning.totals.pace import rows_before_empty
from des.games.promotion.planning.totals.reading import Totals, ask_if_running, may_be_running
from des.games.promotion.planning.totals.terms import Terms
from des.games.promotion.spec.mechanics import FROM_TOTALS
from des.games.promotion.spec.promotion import GRAND_PRIZE, LATER_FINISHERS

_SHORTEST_WEEK, _MOST_HELD_BACK, _RISING = 5, 0.01, 1.15
_LONG_ROW = 1.75  # A row of so many times the days of its neighbour may hide a missing one.
_SURE_OF_SOME = 20  # A row for which so many tickets are forecast cannot have none by chance.


def refuse_unhandled(game: Promotion) -> None:
    check_handled(game, FROM_TOTALS)
    for prize in game.prizes:
        if prize.gives_tickets and prize.limit is not None:
            problem = "cannot take a stock of free tickets, because the tickets issued would then depend on it."
            raise InputError(f"{FROM_TOTALS} {problem}", f"prizes.{prize.name}.limit")
    if sum(game.held_back.values()) > _MOST_HELD_BACK * sum((game.print_order or {}).values()):
        problem = f"takes releases only of rare pieces: together they may be {_MOST_HELD_BACK:.0%} of the pool."
        raise InputError(f"{FROM_TOTALS} {problem}", "releases")


def forecast_by_row(game: Promotion, totals: Totals) -> np.ndarray:
    """The tickets at a turnout of 1, roughly, before anything has been played."""
    boosts = np.array(game.boost_by_day)
    so_far = [game.players.forecast_tickets((boosts * (np.arange(game.days) < day)).tolist()) for day in totals.days]
    return np.diff(np.array(so_far, float), prepend=0) * game.forecast.intensity


def question_first_row(game: Promotion, totals: Totals) -> None:
    """Weeks that are dated by their first day would put a whole week's tickets on day 1."""
    if len(totals.days) > 1 and totals.days[0] == 1 and totals.days[1] > _SHORTEST_WEEK:
        (first, second), (first_due, second_due) = totals.tickets[:2], forecast_by_row(game, totals)[:2]
        if first > second / 2 and first_due < second_due / 4:
            raise InputError(
                f"the first row ends on day 1, but has {first:,} tickets, against {second:,} in the next. "
                "Date each row by its last day. If day 1 really was so busy, add the two rows together.",
                "totals",
            )


def question_missing_rows(game: Promotion, totals: Totals) -> None:
    """A row that is left out, or not yet filled in, would pass for a fall in the pace."""
    forecast = forecast_by_row(game, totals)
    rows = rows_before_empty(game, totals, forecast)
    last_busy = max(row for row, tickets in enumerate(totals.tickets) if tickets)
    if rows == len(totals.days) and forecast[last_busy + 1 :].sum() > _SURE_OF_SOME:
        raise InputError(
            f"no ticket was issued after day {totals.days[last_busy]}, though the game was open and had some left. "
            "Delete the rows whose days are still to come. If nobody could play then, say so in the game.",
            "totals",
        )
    lengths = np.diff(totals.days[:rows], prepend=0)
    paces = np.array(totals.tickets[:rows]) / np.maximum(forecast[:rows], 1e-9)
    for row in np.flatnonzero(forecast[:rows] > _SURE_OF_SOME):
        beside = row - 1 if row else 1
        # A game's first row is often part of a week, and busier than the rest, so it is then no guide.
        if beside >= rows or forecast[beside] <= _SURE_OF_SOME or (not beside and lengths[0] % 7):
            continue
        times = lengths[row] / lengths[beside]
        if times >= _LONG_ROW and 0 < paces[row] * np.sqrt(times) < paces[beside]:
            raise InputError(
                f"the row that ends on day {totals.days[row]} covers {lengths[row]} days, but has tickets for about "
                f"{lengths[row] * paces[row] / paces[beside]:.0f}. Add the row that is missing before it. If it does "
                "cover all those days, split it in two. If nobody could play on some, say so in the game.",
                "totals",
            )


def question_running_tickets(game: Promotion, totals: Totals) -> None:
    forecast = forecast_by_row(game, totals)
    if not may_be_running(totals.tickets) or np.count_nonzero(forecast) < 2:
        return
    as_read, if_running = (
        np.log((np.array(tickets)[forecast > 0] + 1) / forecast[forecast > 0])
        for tickets in (totals.tickets, np.diff(totals.tickets, prepend=0))
    )
    if as_read[-1] - as_read[0] > np.log(_RISING) or if_running.std() < as_read.std():
        raise ask_if_running("the tickets rise from row to row, as running totals would")


def question_running_claims(game: Promotion, totals: Totals, due: np.ndarray) -> None:
    """`due[prize, row]` are the mean claims if every win were claimed."""
    for prize, name, by_row in zip(game.every_prize, game.prize_names, due + 1e-3, strict=False):
        if may_be_running(claims := totals.claims.get(name, ())):
            rates = np.linspace(prize.claims.low, prize.claims.high, 21)[:, None] + 1e-6
            readings = claims, np.diff(claims, prepend=0)
            # Each reading is judged by its Poisson deviance, at the stated rates and at whichever rate suits it.
            at_stated = [special.kl_div(each, rates * by_row).sum(axis=1).min() for each in readings]
            at_any = [special.kl_div(each, by_row * sum(each) / by_row.sum()).sum() for each in readings]
            as_read, if_running = np.minimum(at_stated, np.add(at_any, 3))
            # Among many columns one will look so by chance, so each then needs more evidence.
            if if_running + 2 + np.log(len(totals.claims)) < as_read:
                doubt = f'the claims of "{name}" look more like running totals than like the claims of each row'
                raise ask_if_running(doubt, may_all_be=False)


def refuse_impossible(game: Promotion, totals: Totals) -> None:
    def refuse(problem: str) -> InputError:
        return InputError(f"{problem} Correct the totals, or the game.", "totals")

    terms, tickets = Terms(game), np.cumsum(totals.tickets)
    if not tickets[-1]:
        raise InputError("they show no ticket issued.", "totals", hint="Before the first ticket, use des run.")
    if tickets[-1] > (game.tickets_printed or np.inf):
        raise refuse(f"{tickets[-1]:,} tickets were issued, but only {game.tickets_printed:,} were printed.")
    for day, issued in zip(totals.days, tickets, strict=True):
        if issued > (released := np.ceil(terms.pool[day - 1] / game.tickets.pieces)):
            raise refuse(f"{issued:,} tickets were issued by day {day}, but only {released:,.0f} had been released.")
    claims = {name: np.cumsum(by_row) for name, by_row in totals.claims.items()}
    if game.grand_prize and LATER_FINISHERS in claims:
        if GRAND_PRIZE not in claims:
            raise InputError(f'a column "{LATER_FINISHERS}" needs a column "{GRAND_PRIZE}" beside it.', "totals")
        is_early = (claims[LATER_FINISHERS] > 0) & (claims[GRAND_PRIZE] < game.grand_prize.limit)
        if is_early.any() and not game.forecast.claim_delay:
            raise refuse(f'"{LATER_FINISHERS}" has a claim while a grand prize is left, and claims have no delay.')
    for row, (name, first_day) in enumerate(zip(game.prize_names, Ceilings(game).first_days, strict=True)):
        prize, is_later = min(row, len(terms.prizes) - 1), row == len(terms.prizes)
        offered = terms.offered[prize].cumsum() if terms.offered[prize].any() else np.full(game.days, np.inf)
        for day, issued, claimed in zip(totals.days, tickets, claims.get(name, ()), strict=False):
            ceilings = {
                "the game allows": terms.copies[prize] - (terms.limits[prize] if is_later else 0),
                "its stock is": np.inf if is_later else terms.limits[prize],
                "the number on offer by then is": offered[day - 1] * 1.0 if day >= first_day else 0,
                "the pieces issued by then allow": issued * game.tickets.pieces,
            }
            for reason, most in ceilings.items():
                if claimed > (most := max(most, 0)):
                    count = how_many(claimed, "claim")
                    raise refuse(f'"{name}" has {count} by day {day}, but {reason} {most:,.0f}.')
