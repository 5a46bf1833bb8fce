"""Whether the prize that the solver times can be won by some day at all. No runs can show that a risk is zero."""

import numpy as np

from des.games.promotion.game import Promotion
from des.games.promotion.rules.rows import rows_of


def can_be_won_by(game: Promotion, day: int) -> bool:
    """False only where it is impossible. Your own processes may do anything, so with them it is possible."""
    if not hands_can_finish(game, day):
        return False
    released = game.released_by_day
    return released is None or pool_can_finish(game, released[day - 1])


def hands_can_finish(game: Promotion, day: int) -> bool:
    """Whether the largest hand can hold as many pieces as the prize needs, by the end of this day."""
    if game.top_prize is None or day < 1:
        return False
    needs = game.ways(game.top_prize)[0]  # The ways to win duplicates are all of one size.
    members = game.trading.group_size if game.trading.happens else 1
    largest_hand = members * game.tickets.pieces * _most_tickets(game, day)
    return bool(game.processes) or largest_hand + _most_bought(game) >= sum(needs.values())


def pool_can_finish(game: Promotion, released: np.ndarray) -> bool:
    """Whether these copies of each piece can win the prize, with any that a player can buy."""
    assert game.top_prize
    for needs in game.ways(game.top_prize):
        missing = {piece: copies - released[piece] for piece, copies in needs.items() if released[piece] < copies}
        if missing.keys() <= game.for_sale(game.top_prize) and sum(missing.values()) <= _most_bought(game):
            return True
    return bool(game.processes)


def _most_bought(game: Promotion) -> int:
    buying = game.top_prize and game.top_prize.buy_missing
    return buying.up_to if buying and buying.chance else 0


def _most_tickets(game: Promotion, day: int) -> float:
    """An upper bound on what one player can have earned by the end of this day."""
    rows, boosts = rows_of(game), np.array(game.boost_by_day[:day])
    habits = rows.habits
    if game.players.history is not None:
        visit_day, tickets = habits.visits.T
        boost = np.pad(boosts, (0, game.days - day))[visit_day]
        return rows.by_player(np.ceil(tickets * habits.intensity) * boost).max()
    if game.players.segments:
        each_visit = np.minimum(np.ceil(habits.pieces * habits.intensity), habits.daily_limit)
        return (each_visit * ((habits.visit_chance[:, :day] > 0) @ boosts)).max()
    total = rows.most_pieces().max()
    if game.players.pacing == "late":
        total = max(0, total - habits.daily_limit * (game.days - day))
    return min(total * boosts.max(), habits.daily_limit * boosts.sum())
