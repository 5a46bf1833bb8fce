"""Setting the totals against the game: what cannot be, what may have been misread, and what is surprising."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from des.core.errors import InputError
from des.core.mechanics import check_handled
from des.core.units import NUMBER, PERCENT, Unit
from des.core.wording import how_many, number, percent
from des.games.promotion.engines.ceilings import Ceilings
from des.games.promotion.game import Promotion
from des.games.promotion.planning.totals.model import Inference
from des.games.promotion.planning.totals.reading import Totals, ask_if_running, may_be_running
from des.games.promotion.planning.totals.terms import Terms
from des.games.promotion.spec.mechanics import FROM_TOTALS
from des.games.promotion.spec.promotion import GRAND_PRIZE, LATER_FINISHERS
from des.games.promotion.spec.values import Triangular

_UNLIKELY = 0.002  # This is shared among the prizes, for each way in which their claims can surprise.
_SLACK = 0.01  # The mean claims are good only to about this share.
_SHORTEST_WEEK, _ROWS_FOR_A_DRIFT, _MOST_HELD_BACK = 5, 3, 0.01
_RISING, _ODD_ROW, _UNEVEN_CLAIMS = 1.15, 1.6, 1.1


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


def surprises(inference: Inference, claim_rates: np.ndarray) -> list[str]:
    """The warnings. `claim_rates` are the means that the reforecast takes, by prize."""
    return [*_of_tickets(inference), *_of_claims(inference, claim_rates), *_of_delay(inference), *_of_rows(inference)]


def _stated(stated: Triangular, style: Unit) -> str:
    return style(stated.low) if stated.low == stated.high else f"{style(stated.low)} to {style(stated.high)}"


def _of_tickets(inference: Inference) -> Iterator[str]:
    pace, totals, stated = inference.pace, inference.totals, inference.game.forecast.turnout
    if not pace.whole_rows:
        yield (
            "The pool ran out within the first row, so the totals cannot tell how many more tickets were wanted. It "
            "may have been empty sooner, and the turnout and the reprint may be far higher, than these figures say."
        )
        return
    shares = inference.yields.tickets * (np.arange(inference.game.days) < totals.days[pace.whole_rows - 1])
    error = np.sqrt(max(shares @ pace.chance_alone(pace.so_far) @ shares, 0)) / max(shares.sum(), 1e-9)
    if not stated.low * (1 - 3 * error - 1e-3) <= pace.so_far <= stated.high * (1 + 3 * error + 1e-3):
        yield (
            f"The tickets so far are {pace.so_far:.3g} times the forecast, where the game states a turnout of "
            f"{_stated(stated, NUMBER)}. The reforecast follows the totals."
        )
    if len(pace.rows) > 2 and pace.chance_steady < 0.01:
        against_usual = pace.by_row / np.median(pace.by_row)
        if abs(np.log(against_usual[odd := np.abs(np.log(against_usual)).argmax()])) > np.log(_ODD_ROW):
            yield (
                f"The row that ends on day {totals.days[pace.rows[odd]]} has {against_usual[odd]:.2g} times the usual "
                "tickets for its days. Check that no row is missing, and that each is dated by its last day."
            )
    if closed := [
        day for day, due, had in zip(totals.days, pace.forecast, totals.tickets, strict=True) if had and not due
    ]:
        yield f"The row that ends on day {closed[0]} has tickets, but the game has no play then. Check its calendar."


def _of_rows(inference: Inference) -> Iterator[str]:
    pace, totals = inference.pace, inference.totals
    if (
        len(pace.rows) < _ROWS_FOR_A_DRIFT
        and pace.whole_rows == len(totals.days)
        and totals.today < inference.game.days
    ):
        yield (
            f"It takes {_ROWS_FOR_A_DRIFT} rows to tell how the pace drifts. If it goes on to move by several percent "
            "a week, the final cost may well fall outside its interval."
        )


def _at_least(count: int, mean: float, crowding: float) -> float:
    """The chance of so many claims or more: binomial, or negative binomial where `crowding` is negative."""
    if count <= 0:
        return 1.0
    if crowding < -1e-10:
        return float(special.betainc(count, -1 / crowding, mean / (mean - 1 / crowding)))
    copies = 1 / max(crowding, 1e-10)
    return float(special.betainc(count, copies - count + 1, min(mean / copies, 1))) if count < copies + 1 else 0.0


def _of_claims(inference: Inference, claim_rates: np.ndarray) -> Iterator[str]:
    claims, terms, yields = inference.claims, inference.terms, inference.yields
    unlikely = _UNLIKELY / max(claims.is_listed.sum(), 1)
    for prize in np.flatnonzero(claims.is_listed):
        seen, stated, crowding = int(claims.seen[prize]), terms.prizes[prize].claims, claims.crowding[prize]
        due = claims.due[:, prize].sum(axis=1)
        least, most = due.min() * (1 - _SLACK), due.max() * (1 + _SLACK) + ~terms.has_known_odds[prize] / yields.plays
        count = f'"{terms.names[prize]}" has {how_many(seen, "claim")}'
        is_too_few = 1 - _at_least(seen + 1, least * stated.low, crowding) < unlikely
        if _at_least(seen, most, crowding) < unlikely:
            yield (
                f"{count}, which the game's odds make very unlikely: these tickets would bring about "
                f"{_roughly(due.max())} by now if every win were claimed. Look for a misprint, fraud, trading or a "
                "wrong count. The reforecast keeps these claims."
            )
        elif is_too_few or _at_least(seen, most * stated.high, crowding) < unlikely:
            expected = " to ".join(dict.fromkeys(map(_roughly, (due.min() * stated.low, due.max() * stated.high))))
            cause = "" if terms.has_known_odds[prize] else " The set may also be won more or less often than forecast."
            late = " If claims only take longer than the game says, the cost will be higher." if is_too_few else ""
            yield (
                f"{count}, where the stated claim rate of {_stated(stated, PERCENT)} would bring about {expected}. "
                f"The reforecast follows the totals, and takes a rate of {percent(claim_rates[prize])}.{cause}{late}"
            )


def _roughly(claims: float) -> str:
    return number(float(f"{claims:.3g}"))


def _of_delay(inference: Inference) -> Iterator[str]:
    """A wrong delay shows as a claim rate that changes. The prize with known odds and the most claims tells best."""
    claims, half = inference.claims, len(inference.totals.days) // 2
    if not (half and (telling := claims.seen * inference.terms.has_known_odds).any()):
        return
    prize = telling.argmax()
    seen, due = (np.add.reduceat(by_row, [0, half]) for by_row in (claims.by_row[prize], claims.due[-1, prize]))
    if min(due) > 0:
        change = abs(np.diff(np.log((seen + 0.5) / due))[0])
        if change > max(np.log(_UNEVEN_CLAIMS), 4 * np.sqrt(np.sum(1 / (seen + 0.5)))):
            early, late = seen / due
            cost, time = ("low", "longer") if late > early else ("high", "less time")
            yield (
                f'The claims of "{inference.terms.names[prize]}" were {percent(early)} of the wins due in the earlier '
                f"rows, and {percent(late)} in the later ones. The reforecast takes one rate for the whole game, so "
                f"its cost may be too {cost}. Claims may take {time} than the game's delay of "
                f"{inference.game.forecast.claim_delay:g} days (forecast.claim_delay)."
            )


def sample_error(inference: Inference) -> np.ndarray:
    """By prize: about how far the sample's error may move its mean cost, 19 times in 20."""
    terms, yields, claims = inference.terms, inference.yields, inference.claims
    wins = yields.per_ticket[-1] * yields.tickets * yields.turnout
    unseen = (wins * (1 - claims.has_come)).sum(axis=1)
    variance = (unseen + 1 / yields.plays) * yields.dispersion / yields.plays
    game, is_open = inference.game, (claims.seen < terms.copies) & (claims.has_come.min(axis=1) < 1)
    costs = np.where(game.guaranteed_counts, 0, game.prize_costs)
    each = np.where((wins.sum(axis=1) < 2 * terms.limits) & (claims.seen < terms.limits), costs[: len(wins)], 0)
    if game.grand_prize:
        each[-1] = max(each[-1], costs[-1])
    rates = np.array([prize.claims.mean for prize in terms.prizes])
    return 1.96 * np.sqrt(variance) * each * rates * is_open * ~terms.has_known_odds
