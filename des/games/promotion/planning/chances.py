"""The chance of at least one win of each prize, at the forecast's play: for a piece, a ticket or a player."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from des.games.promotion.exact.moments import most_a_ticket
from des.games.promotion.exact.ticket_odds import most_sets
from des.games.promotion.game import Promotion
from des.games.promotion.planning.chance import SURE, UNKNOWN, Chance, about, mean_of, simulated_share
from des.games.promotion.planning.demand import (
    calendar_of,
    least_share_in_play,
    most_earned,
    share_that_may_win,
    tickets_by_day,
)
from des.games.promotion.planning.holding import Ways, any_of, from_pool, repeats_a_scarce_piece, ways_to_win
from des.games.promotion.planning.issued_tickets import IssuedTickets, odds_drift
from des.games.promotion.planning.play import Play
from des.games.promotion.planning.pool_flow import by_period, period_starts
from des.games.promotion.planning.stock import Stock, is_open_to_all
from des.games.promotion.planning.supply import share_received
from des.games.promotion.spec.parts import Tickets
from des.games.promotion.spec.prizes import GrandPrize, Prize
from des.games.promotion.spec.promotion import GRAND_PRIZE, LATER_FINISHERS
from des.games.promotion.spec.shares import shares_of_a_ticket

ANY_PRIZE, FINISHING = "Any prize", "Finishing the board"
_AS_GOOD_AS_EQUAL = 1.001


class Goal(NamedTuple):
    """Something to win: a prize, or the board's first prize."""

    name: str
    prize: Prize | GrandPrize
    ways: Ways
    stock: Stock
    is_win: bool = True
    """False where the question is only whether the pieces are held."""


Holding = Callable[[Sequence[Goal]], Chance]
"""The chance of holding what any of some goals needs."""


def goals_of(play: Play) -> list[Goal]:
    game, goals = play.game, []
    for row, prize in enumerate(game.every_prize):
        name, ways = prize.name if isinstance(prize, Prize) else GRAND_PRIZE, ways_to_win(game, prize)
        # Where pieces decide nothing, or can win nothing, there is no stock to race for.
        goals.append(Goal(name, prize, ways, Stock(play, row, prize, most_sets(game, prize) if ways else 0)))
    return goals


def prize_chances(play: Play, goals: Sequence[Goal], issued: IssuedTickets) -> dict[str, list[Chance]]:
    """For a `piece`, a `ticket` and a `player`: the chance of each of `row_names`.

    Where distinct tickets drift from the odds of the `full_pool`, those are given too, unless stock limits them.
    """
    game, others = play.game, {}
    ticket = ticket_chances(play, goals, issued)
    if odds_drift(play) and not stock_limits_a_ticket(game, goals):
        others["full_pool"] = _for_a_ticket(game, goals, _holding(game, _full_pool(game), 1))
    piece = ticket if game.tickets.pieces == 1 else _for_a_piece(play, goals)
    _add_moments(play, ticket)
    player = ticket if play.tickets == 1 else player_chances(play, goals)
    chances = {"piece": piece, "ticket": ticket, "player": player, **others}
    for by_row in chances.values():
        for row, prize in enumerate(game.prizes):
            by_row[row] = UNKNOWN if prize.drawing and game.on_offer(prize) else by_row[row]
        by_row[-1] = for_one_segment(game, by_row[-1])
    return chances


def ticket_chances(play: Play, goals: Sequence[Goal], issued: IssuedTickets) -> list[Chance]:
    """By `row_names`, of winning by the pieces of one ticket."""
    game = play.game
    is_limited = stock_limits_a_ticket(game, goals)
    if is_limited and game.releases:
        ticket = _over_periods(play, chances_by_period(game, goals, partial(held_in_period, issued)))
    else:
        holding = partial(_as_issued, issued) if odds_drift(play) else _holding(game, _full_pool(game), 1)
        ticket = _for_a_ticket(game, goals, holding)
    return _within_stock(play, goals, ticket, game.tickets.pieces) if is_limited else ticket


def for_one_segment(game: Promotion, any_prize: Chance) -> Chance:
    """The chance of any prize is for a player who may win them all. If there is none, it is only a bound."""
    allowed = [game.may_win(prize) for prize in game.prizes if not prize.drawing]
    return any_prize if not allowed or np.all(allowed, axis=0).any() else any_prize.as_bound()


def stock_limits_a_ticket(game: Promotion, goals: Sequence[Goal]) -> bool:
    """If so, a ticket's odds are over those that the forecast issues, since the prizes go to the first of them."""
    return any(goal.stock.can_run_out and fits_on(goal.ways, game.tickets.pieces) for goal in goals)


def chances_by_period(
    game: Promotion, goals: Sequence[Goal], holding: Callable[[int, Sequence[Goal]], Chance]
) -> list[list[Chance]]:
    """For one ticket, by period between releases and then by `row_names`."""
    size, periods = game.tickets.pieces, range(len(period_starts(game)))
    in_stock = [goal.stock.by_period(size) if fits_on(goal.ways, size) else [SURE] * len(periods) for goal in goals]
    return [
        of_winning(game, goals, partial(holding, period), [shares[period] for shares in in_stock]) for period in periods
    ]


def held_in_period(issued: IssuedTickets, period: int, some: Sequence[Goal]) -> Chance:
    ways = any_of([goal.ways for goal in some])
    return UNKNOWN if ways is None else issued.in_period(ways, period)


def _over_periods(play: Play, by_period: list[list[Chance]]) -> list[Chance]:
    """Each period counts for the tickets that the forecast issues in it."""
    flow = play.flow
    return [mean_of(row, flow.pieces_issued) if flow else UNKNOWN for row in zip(*by_period, strict=True)]


def _for_a_piece(play: Play, goals: Sequence[Goal]) -> list[Chance]:
    """Where a ticket has several."""
    game, tickets = play.game.model_copy(update={"tickets": Tickets()}), play.game.tickets
    pool = shares_of_a_ticket(play.game) if tickets.slots else _full_pool(game)
    chances = _for_a_ticket(game, goals, _holding(game, pool, 1))
    if tickets.slots and tickets.distinct:
        return [chance if chance.value == 0 else UNKNOWN for chance in chances]
    if not stock_limits_a_ticket(play.game, goals):
        return chances
    if odds_drift(play) or (flow := play.flow) is None:  # the mix of the pieces issued is not known
        return [chance if chance.value == 0 else UNKNOWN for chance in chances]
    if game.releases:
        issued = flow.issued.mean(axis=0)
        by_period = chances_by_period(game, goals, lambda period, some: _holding(game, issued[period], 1)(some))
        chances = _over_periods(play, by_period)
    return _within_stock(play, goals, chances, 1)


def _within_stock(play: Play, goals: Sequence[Goal], chances: list[Chance], size: int) -> list[Chance]:
    """No estimate or bound may promise more wins, over the tickets of this size issued, than there are prizes."""
    if play.flow is None or not (tickets := play.flow.pieces_issued.sum() / size):
        return chances
    game, held, in_all = play.game, list(chances), 0.0
    for row, goal in enumerate(goals):
        if goal.ways is not None and not fits_on(goal.ways, size):
            continue
        prize, stock = goal.prize, goal.prize.limit or np.inf
        # The odds are for the holders who open their tickets and may win, and they have fewer tickets.
        cap = prize.per_player if isinstance(prize, Prize) else 1
        if (cap and cap < stock) or game.has_unopened or not is_open_to_all(game, prize):
            stock = np.inf
        if goal.ways is not None and stock < tickets:
            held[row] = held[row].at_most(stock / tickets)
        in_all += np.inf if isinstance(prize, GrandPrize) and prize.later_value else stock
    if in_all < tickets:
        held[-1] = held[-1].at_most(in_all / tickets)
    return held


def row_names(game: Promotion) -> list[str]:
    board = [GRAND_PRIZE, LATER_FINISHERS, FINISHING] if game.grand_prize else []
    return [*(prize.name for prize in game.prizes), *board, ANY_PRIZE]


def of_winning(game: Promotion, goals: Sequence[Goal], holding: Holding, in_stock: Sequence[Chance]) -> list[Chance]:
    """By `row_names`, for one ticket. `in_stock` is by goal."""
    chances = _but_for_any(game, goals, holding, in_stock)
    # Stocks only run down, so whenever one prize is there, so are those that last longer.
    shares = _of_some_prize(game, in_stock)
    known = [(goal, share) for goal, share in zip(goals, shares, strict=True) if share.value > 0]
    if any(np.isnan(share.value) for share in shares):
        return [*chances, holding(goals).times(UNKNOWN)]
    levels = sorted({share.value for _, share in known}, reverse=True)
    if levels in ([], [1]):
        return [*chances, holding([goal for goal, _ in known])]
    total = np.zeros(3)
    for level, lower in zip(levels, [*levels[1:], 0], strict=True):
        there = holding([goal for goal, share in known if share.value >= level])
        total += (level - lower) * np.array([there.value, *np.nan_to_num([there.low, there.high], nan=there.value)])
    doubt = max((share.high - share.low) / share.value / 2 if share.low >= 0 else 0 for _, share in known)
    low, high = total[1] * max(0, 1 - doubt), min(1, total[2] * (1 + doubt))
    return [*chances, Chance(total[0], False, low, high) if low < high else about(total[0])]


def _but_for_any(game: Promotion, goals: Sequence[Goal], holding: Holding, in_stock: Sequence[Chance]) -> list[Chance]:
    held = [holding([goal]) for goal in goals]
    chances = [chance.times(share) for chance, share in zip(held, in_stock, strict=True)]
    return [*chances, held[-1].times(in_stock[-1].opposite()), held[-1]] if game.grand_prize else chances


def _of_some_prize(game: Promotion, in_stock: Sequence[Chance]) -> list[Chance]:
    """Where later finishers are paid, the board always has a prize."""
    return [*in_stock[:-1], SURE] if game.grand_prize and game.grand_prize.later_value else list(in_stock)


def _holding(game: Promotion, weights: np.ndarray, tickets: int) -> Holding:
    def holding(some: Sequence[Goal]) -> Chance:
        (chance,) = from_pool(game, weights, [any_of([goal.ways for goal in some])], tickets)
        return UNKNOWN if np.isnan(chance) else Chance(chance)

    return holding


def _full_pool(game: Promotion) -> np.ndarray:
    return np.array(list((game.print_order or game.pieces).values()), float)


def _as_issued(issued: IssuedTickets, some: Sequence[Goal]) -> Chance:
    ways = any_of([goal.ways for goal in some])
    return UNKNOWN if ways is None else issued.in_all(ways)


def _for_a_ticket(game: Promotion, goals: Sequence[Goal], holding: Holding) -> list[Chance]:
    size = game.tickets.pieces
    in_stock = [goal.stock.for_ticket(size) if fits_on(goal.ways, size) else SURE for goal in goals]
    return of_winning(game, goals, holding, in_stock)


def fits_on(ways: Ways, pieces: int) -> bool:
    """Whether so many pieces are enough to win."""
    return any(sum(way.values()) <= pieces for way in ways or ())


def player_chances(play: Play, goals: Sequence[Goal]) -> list[Chance]:
    """By `row_names`, for a player with the tickets of this play."""
    game, hand = play.game, play.tickets * play.game.tickets.pieces
    is_steady = len(period_starts(game)) == 1 and not odds_drift(play)
    holding = _holding(game, _full_pool(game), play.tickets) if is_steady else _as_released(play)
    in_stock = [goal.stock.for_player() if fits_on(goal.ways, hand) else SURE for goal in goals]
    lasting = [goal for goal, share in zip(goals, _of_some_prize(game, in_stock), strict=True) if share is SURE]
    any_prize = holding(goals)
    if len(lasting) < len(goals) and not np.isnan(any_prize.value):
        if any_prize.value < holding(lasting).value * _AS_GOOD_AS_EQUAL:
            any_prize = about(holding(lasting).value)
        else:
            any_prize = any_prize.times(_share_who_win_something(play, _of_some_prize(game, in_stock)))
    chances = [*_but_for_any(game, goals, holding, in_stock), any_prize]
    # Where prizes share a cap, an earlier win of one may bar another. The first win by pieces is barred only
    # by one of another kind, such as a drawing's.
    for cap in game.caps:
        rows = [row for row, prize in enumerate(game.prizes) if prize.name in cap.prizes]
        barred = [row for row in rows if len(rows) > 1 and goals[row].is_win and goals[row].ways]
        if barred and any(not goals[row].ways for row in rows):
            barred.append(-1)
        for row in barred:
            chances[row] = chances[row].as_bound()
    return chances


def _share_who_win_something(play: Play, in_stock: Sequence[Chance]) -> Chance:
    """Of the players who hold what some prize needs."""
    watched = play.share_who_get(-1)
    if np.isnan(watched.value) and all(share is SURE or share.high == 1 for share in in_stock):
        return min(in_stock, key=lambda share: np.fmin(share.value, share.low))
    return watched


def _as_released(play: Play) -> Holding:
    """A player meets each period's pool for as many of their tickets as their calendar puts in it."""
    game, flow, hand = play.game, play.flow, play.tickets * play.game.tickets.pieces
    if flow is None or odds_drift(play) or _calendar_is_in_doubt(play):
        return lambda some: Chance(0.0) if any_of([goal.ways for goal in some]) == [] else UNKNOWN
    # Each copy issued in a period is as likely to be this player's as their share of the pieces asked for in it.
    share = by_period(game, calendar_of(game, play.tickets)) / np.maximum(by_period(game, play.wanted), 1e-100)
    mix = share @ flow.issued.mean(axis=0)
    copies = mix * max(flow.pieces_issued.sum(), hand) / max(mix.sum(), 1e-100)
    at_random = _holding(game, copies, play.tickets)

    def holding(some: Sequence[Goal]) -> Chance:
        if not mix.any():
            return UNKNOWN
        plain = [goal for goal in some if not repeats_a_scarce_piece(goal.ways, copies, hand)]
        chance = at_random(some).value
        if len(plain) < len(some) and not chance < at_random(plain).value * _AS_GOOD_AS_EQUAL:
            return UNKNOWN
        return about(chance)

    return holding


def _calendar_is_in_doubt(play: Play) -> bool:
    """Where the pool refuses some visits, the tickets received do not say what was earned, and so on which days."""
    game = play.game
    if share_received(game, play.tickets) > 1 / _AS_GOOD_AS_EQUAL:
        return False
    own, busiest = (by_period(game, calendar_of(game, each)) for each in (play.tickets, max(1, most_earned(game))))
    return not np.allclose(own * busiest.sum(), busiest * own.sum())


def _add_moments(play: Play, ticket: list[Chance]) -> None:
    """Put the odds of winning moments in their rows: an average over the plays, where it is known, and a bound."""
    game = play.game
    if not (timed := [row for row, prize in enumerate(game.prizes) if prize.moments]):
        return
    exact = play.exact
    wins, issued = exact.table("prizes")["wins"], exact.metrics["tickets_issued"] or np.nan
    fewest = tickets_by_day(game, stayers_only=bool(game.grand_prize)).sum() * game.forecast.turnout.low
    if (released := game.released_by_day) is not None:
        # A pool that is held back turns players away, so only the tickets in it on day 1 are sure to be had.
        fewest = min(fewest, released[0].sum() / game.tickets.pieces)
    for row in timed:
        prize, chance = game.prizes[row], Chance(wins[row] / issued, False)
        if np.isnan(chance.value) and (tally := play.tally or play.tally_in_bulk):
            chance = simulated_share(tally.wins[row], tally.opened * (share_that_may_win(game, prize) or 1))
        ticket[row] = chance._replace(at_best=most_a_ticket(game, prize, fewest * least_share_in_play(game, prize)))
    if all(prize.moments or prize.drawing for prize in game.prizes) and not game.grand_prize:
        ticket[-1] = any_moment([ticket[row] for row in timed])


def any_moment(chances: Sequence[Chance]) -> Chance:
    """A ticket wins at most one moment, so their chances add up. The interval errs on the wide side."""
    ends = [
        (each.value, np.fmin(each.value, each.low), np.fmax(each.value, each.high), each.at_best) for each in chances
    ]
    value, low, high, at_best = np.minimum(np.sum(ends, axis=0), 1).tolist()
    return Chance(value, False, low, high, at_best) if low < high else Chance(value, False, at_best=at_best)
