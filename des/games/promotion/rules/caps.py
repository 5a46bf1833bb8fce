"""Limits on one hand's wins of some prizes together, in a day, a week or the whole game."""

import math
from typing import NamedTuple

import numpy as np

from des.core.jit import rule
from des.games.promotion.spec.promotion import PromotionSpec

_CAP = np.dtype([("most", "i8"), ("days", "i8")])


class Caps(NamedTuple):
    terms: np.ndarray
    """By cap: the `most` wins in a period of so many `days`."""
    covers: np.ndarray
    """[prize, cap]."""
    wins: np.ndarray
    """[hand, cap]: in the period of the latest one."""
    until: np.ndarray
    """[hand, cap]: when that period ends."""


def new_caps(game: PromotionSpec, players: int) -> Caps:
    days = {"day": 1, "week": 7, "game": game.days}
    terms = np.array([(cap.per_player, days[cap.per]) for cap in game.caps], _CAP)
    covers = np.array([[name in cap.prizes for cap in game.caps] for name in game.prize_names], bool)
    by_hand = players, len(terms)
    return Caps(
        terms, covers.reshape(len(game.prize_names), len(terms)), np.zeros(by_hand, np.int32), np.zeros(by_hand)
    )


@rule
def forget_wins(caps: Caps, players: int) -> None:
    for cap in range(len(caps.terms)):
        for hand in range(players):
            caps.until[hand, cap] = 0


@rule
def has_reached_a_cap(caps: Caps, hand: int, prize: int, time: float) -> bool:
    for cap in range(len(caps.terms)):
        if caps.covers[prize, cap] and time < caps.until[hand, cap] and caps.wins[hand, cap] >= caps.terms[cap]["most"]:
            return True
    return False


@rule
def count_toward_caps(caps: Caps, hand: int, prize: int, time: float, last_day: int) -> None:
    for cap in range(len(caps.terms)):
        if not caps.covers[prize, cap]:
            continue
        if time >= caps.until[hand, cap]:
            days = caps.terms[cap]["days"]
            end = (int(time) // days + 1.0) * days
            # The close itself belongs to the last period.
            caps.wins[hand, cap], caps.until[hand, cap] = 0, end if end < last_day else math.inf
        caps.wins[hand, cap] += 1
