"""Watching rational players, to count the gifts that they steal and those that they pass over."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from des.core.jit import rule
from des.core.loops import compile_loop
from des.core.streams import run_key
from des.games.white_elephant.engines.compiled import Function, checked, house_rule_and_tastes
from des.games.white_elephant.rules import SOURCES
from des.games.white_elephant.rules.moves import NOTHING, OPEN, Party, is_over, is_takeable
from des.games.white_elephant.rules.own import OwnRules, as_verdict
from des.games.white_elephant.rules.rational import RISKS, Prospects, rational_move, risk_if_taken
from des.games.white_elephant.rules.setup import new_room
from des.games.white_elephant.rules.steps import begin, make_move, random_dice
from des.games.white_elephant.rules.strategies import Glance, look
from des.games.white_elephant.spec.party import PartySpec

PASSED, STOLEN = 0, 1


def count_choices(game: PartySpec, prospects: Prospects, levels: np.ndarray, seed: int, runs: int) -> np.ndarray:
    """By seat, open gifts, risk, PASSED or STOLEN, and how many of that seat's `levels` the gift is above.

    A player who opens has passed over the best gift of each risk. Swaps are left out.
    """
    counts = np.zeros((game.players, game.players, RISKS, 2, levels.shape[1]), np.int32)
    _compile(*house_rule_and_tastes(game))(new_room(game, prospects).packed(), levels, counts, seed, runs)
    return counts


@rule
def _level(levels: np.ndarray, worth: float) -> int:
    """Levels from a sample may all fall short of a rare gift, which then counts at the highest."""
    return min(int(np.searchsorted(levels, worth)), len(levels) - 1)


@rule
def _count(party: Party, seen: Glance, move: int, levels: np.ndarray, counts: np.ndarray) -> None:
    if move != OPEN:
        counts[risk_if_taken(party, seen, move), STOLEN, _level(levels, seen.values[move])] += 1
        return
    for risk in range(RISKS):
        best = -1.0
        for gift in range(party.opened):
            if is_takeable(party, gift) and risk_if_taken(party, seen, gift) == risk:
                best = max(best, seen.values[gift])
        if best >= 0:
            counts[risk, PASSED, _level(levels, best)] += 1


@lru_cache(maxsize=16)
def _compile(house_rule: Function | None, tastes: Function | None) -> Callable[..., Any]:
    takeable = checked(house_rule, as_verdict)

    def loop(block: np.ndarray, levels: np.ndarray, counts: np.ndarray, seed: int, runs: int) -> None:
        room, dice, own = block[0], random_dice(), OwnRules(None, takeable, tastes, None)
        party = room.party
        for run in range(runs):
            begin(room, dice, own, run_key(seed, run))
            while not is_over(party):
                seen = look(party, room.pile.worth, own.takeable)
                move = rational_move(party, seen, room.prospects)
                if seen.options and seen.held == NOTHING:
                    _count(party, seen, move, levels[party.actor], counts[party.actor, party.opened])
                make_move(room, dice, own, move)

    return compile_loop(loop, None if house_rule or tastes else SOURCES)
