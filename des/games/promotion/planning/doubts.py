"""What in the actuals does not fit the game's calendar, or cannot be told from them."""

from collections.abc import Iterator

import numpy as np

from des.core.errors import InputError, Mend
from des.games.promotion.engines.pace.evidence import Evidence
from des.games.promotion.game import Promotion
from des.games.promotion.rules.calendar import EARLY, LATE, SPREAD
from des.games.promotion.spec.promotion import PromotionSpec

_CONFIRM = Mend("If nobody played, confirm that", "nobody_played", [True], is_argument=True)
_PACINGS = {SPREAD: "spread", EARLY: "early", LATE: "late"}
_CHECK_THE_ROWS = "Check that the file has a row for every piece, and that the dates and the game's boosts are right."
_FEW_MISFITS, _SHARE_OF_MISFITS = 10, 0.1  # visits with part of a ticket are refused from so many, and this share
_MOST_SPANS = 4


def refuse_missing_days(evidence: Evidence, last_in_file: int) -> None:
    """Days that the file lacks would pass for days on which nobody played, and slow the pace."""
    game, days = evidence.game, np.arange(1, evidence.game.days + 1)
    is_empty = evidence.stocked & (evidence.by_day(evidence.visits.earned) == 0)
    if (past_the_end := is_empty & (days > last_in_file)).any():
        raise InputError(
            f"the actuals end on {_named(game, last_in_file)}, and have no piece for {_listed(game, past_the_end)}. "
            f"If the file stops there, reforecast from day {last_in_file}.",
            "day",
            _CONFIRM,
        )
    if (gaps := is_empty & (_beyond_chance(evidence) > 0)).any():
        raise InputError(
            f"there is no piece for {_listed(game, gaps)}, though the other days are busy. If rows are missing, add "
            "them.",
            "actuals",
            _CONFIRM,
        )


def calendar_doubts(evidence: Evidence, rows_left_out: int) -> Iterator[str]:
    game = evidence.game
    if rows_left_out:
        yield f"{rows_left_out:,} pieces are dated after {_named(game, evidence.so_far.day)}, and were left out."
    yield from _ticket_doubts(evidence)
    if evidence.to_come.any():
        yield from _pacing_doubts(evidence)


def left_to_chance(game: Promotion) -> list[str]:
    """What the actuals do not say, and each run draws afresh for the past too."""
    sets = [prize.buy_missing for prize in (*game.prizes, game.grand_prize) if prize and prize.buy_missing]
    unknown = {
        "who trades": game.trading.happens,
        "who buys missing pieces": any(0 < buying.chance < 1 for buying in sets),
        "when the winning moments fell": any(prize.moments for prize in game.prizes),
        "which wins were claimed": any(0 < prize.claims.mean < 1 for prize in game.prizes),
    }
    return [what for what, applies in unknown.items() if applies]


def dry_days_in_words(evidence: Evidence) -> str:
    return _listed(evidence.game, evidence.dry)


def _named(game: PromotionSpec, day: int | np.integer) -> str:
    return f"day {day}" + (f" ({game.date_of(int(day))})" if game.start else "")


def _listed(game: PromotionSpec, days: np.ndarray) -> str:
    """A mask of days, like "day 3, day 6 to day 9"."""
    spans = np.flatnonzero(np.diff(days, prepend=False, append=False)).reshape(-1, 2)
    named = [" to ".join(dict.fromkeys([_named(game, before + 1), _named(game, last)])) for before, last in spans]
    return ", ".join(named[:_MOST_SPANS]) + (" and others" if len(named) > _MOST_SPANS else "")


def _ticket_doubts(evidence: Evidence) -> Iterator[str]:
    game, visits = evidence.game, evidence.visits
    if (limit := game.players.daily_limit) and (most := visits.earned.max(initial=0)) > limit:
        unit = "tickets" if game.tickets.pieces > 1 else "pieces"
        before_boosts = ", before boosts" if game.boosts else ""
        follows = "Few do, so the rest is forecast within it."
        if evidence.daily_limit > limit:
            follows = f"The rest is forecast with a limit of {evidence.daily_limit:,}, as the actuals have it."
        yield f"A player has {most:,} {unit} in one day{before_boosts}, but the daily limit is {limit}. {follows}"
    if misfits := _part_tickets(evidence):
        yield f"{misfits} Each was rounded up. {_CHECK_THE_ROWS}"


def refuse_part_tickets(evidence: Evidence) -> None:
    """If they are common, the file has a row for each ticket, or the boosts or the dates are not the real ones."""
    game, step = evidence.game, _pieces_at_a_time(evidence)
    misfits = np.count_nonzero(evidence.visits.pieces % step)
    may_be_short = game.tickets.distinct and game.print_order  # the pool may have had too few kinds for a ticket
    if not may_be_short and misfits >= max(_FEW_MISFITS, _SHARE_OF_MISFITS * np.count_nonzero(step > 1)):
        raise InputError(f"{_part_tickets(evidence)} {_CHECK_THE_ROWS}", "actuals")


def _pieces_at_a_time(evidence: Evidence) -> np.ndarray:
    """By visit."""
    return np.array(evidence.game.boost_by_day)[evidence.visits.day - 1] * evidence.game.tickets.pieces


def _part_tickets(evidence: Evidence) -> str:
    visits, step = evidence.visits, _pieces_at_a_time(evidence)
    if not len(broken := np.flatnonzero(visits.pieces % step)):
        return ""
    one = broken[0]
    return (
        f"{len(broken):,} of {len(step):,} visits do not fit the game's tickets and boosts: one on "
        f"{_named(evidence.game, visits.day[one])} has {visits.pieces[one]:,} pieces, where they come {step[one]:,} "
        "at a time."
    )


def _pacing_doubts(evidence: Evidence) -> Iterator[str]:
    game = evidence.game
    if (followed := _PACINGS.get(evidence.source, game.players.pacing)) != game.players.pacing:
        yield (
            f'The players do not keep to the game\'s pacing, "{game.players.pacing}". The rest is forecast with '
            f'"{followed}", which is nearer to what they did.'
        )
    if (gaps := _beyond_chance(evidence)).max() > 0:
        worst = gaps.argmax()
        due = evidence.tickets_due[worst] * game.boost_by_day[worst] * game.tickets.pieces
        seen = evidence.by_day(evidence.visits.pieces)[worst]
        basis = "the trend" if evidence.trend else "the game's pacing"
        yield (
            f"{_named(game, worst + 1).capitalize()} has {seen:,.0f} pieces, where {basis} would give about "
            f"{due:,.0f}. Check that no rows are {'missing' if seen < due else 'there twice'}. The intervals allow for "
            "days as uneven as these."
        )


def _beyond_chance(evidence: Evidence) -> np.ndarray:
    """By day: how far its tickets are from those due, beyond a fifth of them and beyond five standard errors."""
    due = evidence.tickets_due
    allowed = np.maximum(0.2 * due, 5 * np.sqrt(evidence.variance_per_ticket * (due + 1)))
    return np.nan_to_num(abs(evidence.by_day(evidence.visits.earned) - due) - allowed)
