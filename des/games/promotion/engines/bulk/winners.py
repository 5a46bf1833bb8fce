"""The particular players who win moments and drawings, in a hash table. They are paid by the other engines' rules."""

import math
from typing import Any, NamedTuple

import numpy as np

from des.core.jit import rule
from des.core.streams import branch
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.solo import SoloState
from des.games.promotion.engines.bulk.visitors import find, tickets_in_all
from des.games.promotion.rules.calendar import Habits
from des.games.promotion.rules.crowd import KEYS_OF_A_RUN, new_roster
from des.games.promotion.rules.fine_print import FinePrint, new_fine_print
from des.games.promotion.rules.hands import Hands, new_hands
from des.games.promotion.rules.prizes import Prizes, new_prizes
from des.games.promotion.spec.promotion import PromotionSpec


class Winners(NamedTuple):
    key: np.ndarray
    row: np.ndarray
    earned: np.ndarray
    cents: np.ndarray


NO_WINNERS = Winners(np.zeros(0, np.uint64), np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0))


class WinnersState(NamedTuple):
    """What the rules need of a State. A hand is an entry of the hash table `winners.key`."""

    habits: Habits
    keys: np.ndarray
    prizes: Prizes
    hands: Hands
    winners: Winners
    fine_print: FinePrint | None

    def found(self) -> Winners:
        entries = np.flatnonzero(self.winners.key)
        return Winners(*(column[entries] for column in self.winners))


class WinnersTable:
    def __init__(self, game: PromotionSpec, earners: Earners, wins: int) -> None:
        """With room for so many `wins`."""
        players = math.ceil(earners.expected.sum() * game.forecast.turnout.high) + len(earners.expected)
        self._room, self._habits, self._prizes = 2 * min(wins, players) + 1, earners.habits, new_prizes(game)
        self._tiers = new_fine_print(game, self._prizes, new_roster(self._room)) if game.has_tiers else None

    def empty(self, solo: SoloState, key: int) -> WinnersState:
        """For the run that has this key, and the claim rates of `solo`."""
        room, prizes = self._room, self._prizes._replace(terms=self._prizes.terms.copy())
        prizes.terms["claim_rate"] = solo.terms.claim_rate
        hands = new_hands(prizes._replace(uses=prizes.uses[:0], ways=prizes.ways[:0]), room, np.int32)
        keys = np.array([branch(key, purpose) for purpose in range(KEYS_OF_A_RUN)], np.uint64)
        winners = Winners(np.zeros(room, np.uint64), np.zeros(room, np.int32), np.zeros(room, np.int32), hands.cents)
        return WinnersState(self._habits, keys, prizes, hands, winners, self._tiers)


@rule
def hand_of(winners: Winners, fine_print: FinePrint | None, row: int, player: int) -> int:
    """A player's entry, or the empty one that becomes theirs if they win."""
    hand = find(winners.key, player)
    if fine_print is not None:
        fine_print.segment[hand] = row
    return hand


@rule
def note_winner(winners: Any, solo: SoloState, hand: int, row: int, player: int) -> None:
    if winners.key[hand]:
        return
    winners.key[hand], winners.row[hand] = player, row
    winners.earned[hand] = tickets_in_all(solo, row, player)
