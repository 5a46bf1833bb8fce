"""The mean number of free tickets, which can win more in their turn."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple


class TicketPrize(NamedTuple):
    tickets: Fraction
    """The mean that one win gives, claimed or not."""
    wins_a_ticket: Fraction | None
    """None for moments, which are all taken to be won."""
    most_wins: int | None
    may_win: Sequence[bool]
    """By segment."""


def mean_free_tickets(opened: Sequence[Fraction], prizes: Sequence[TicketPrize]) -> Fraction | None:
    """`opened` are the earned tickets that each segment opens. None if the free ones would have no end."""
    running = [prize for prize in prizes if prize.wins_a_ticket is not None]
    used_up = [prize for prize in prizes if prize.wins_a_ticket is None]
    while True:
        in_all = [_with_free_tickets(segment, opened, running, used_up) for segment in range(len(opened))]
        too_few = [prize for prize in running if _runs_out(prize, in_all)]
        if not too_few:
            return None if None in in_all else sum(filter(None, in_all), Fraction()) - sum(opened)
        first_gone = min(too_few, key=lambda prize: (prize.most_wins or 0) / (prize.wins_a_ticket or 1))
        running.remove(first_gone)
        used_up.append(first_gone)


def _with_free_tickets(
    segment: int, opened: Sequence[Fraction], running: Sequence[TicketPrize], used_up: Sequence[TicketPrize]
) -> Fraction | None:
    """A ticket that gives `more` on average becomes 1 + more + more^2 + ..., which is 1 / (1 - more)."""
    own = tickets = opened[segment]
    if not own:
        return own
    for prize in used_up:
        if prize.may_win[segment]:
            rivals = sum(theirs for theirs, may_win in zip(opened, prize.may_win, strict=True) if may_win)
            tickets += (prize.most_wins or 0) * prize.tickets * own / rivals
    more = sum(prize.tickets * (prize.wins_a_ticket or 0) for prize in running if prize.may_win[segment])
    return tickets / (1 - more) if more < 1 else None


def _runs_out(prize: TicketPrize, in_all: Sequence[Fraction | None]) -> bool:
    if prize.most_wins is None or not prize.wins_a_ticket:
        return False
    tickets = [count for count, may_win in zip(in_all, prize.may_win, strict=True) if may_win]
    return None in tickets or sum(filter(None, tickets)) * prize.wins_a_ticket > prize.most_wins
