"""What a steal is worth: at each of one seat's choices, the game is played out both ways on the same random numbers."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from des.core.jit import rule
from des.core.loops import compile_loop
from des.core.streams import run_key
from des.games.white_elephant.engines.compiled import Function, checked, explained, house_rule_and_tastes
from des.games.white_elephant.rules import SOURCES
from des.games.white_elephant.rules.moves import NOTHING, copy_position, in_hand, is_over
from des.games.white_elephant.rules.own import OwnRules, as_verdict
from des.games.white_elephant.rules.setup import new_room
from des.games.white_elephant.rules.steps import Dice, Room, begin, random_dice, take_turn
from des.games.white_elephant.rules.strategies import look
from des.games.white_elephant.spec.party import PartySpec


class Trials(NamedTuple):
    """Sums over a seat's choices, by the count of open gifts and by how many levels its favourite is above."""

    choices: np.ndarray
    gains: np.ndarray
    """Of stealing over opening."""
    squares: np.ndarray


def try_steals(game: PartySpec, seat: int, levels: np.ndarray, seed: int, runs: range) -> Trials:
    """`seat`, from 0, must play a threshold."""
    loop, block = _compile(*house_rule_and_tastes(game)), new_room(game).packed()
    trials = Trials._make(np.zeros((3, game.players, len(levels) + 1)))
    parcels, playing, step = np.zeros(game.gift_count, np.int32), np.full(1, NOTHING), game.chunk_runs
    for first in range(runs.start, runs.stop, step):  # in pieces, between which Ctrl-C is heard
        try:
            loop(block, seat, levels, trials, parcels, playing, seed, first, min(first + step, runs.stop))
        except Exception as error:
            if playing[0] == NOTHING:
                raise
            raise explained(game, seed, int(playing[0]), error) from error
    return trials


@rule
def _utility_if(room: Room, dice: Dice, own: OwnRules, threshold: float, parcels: np.ndarray) -> float:
    """How the actor ends, with another threshold for this one choice. The room is left as it was."""
    party, pile, me, opened = room.party, room.pile, room.party.actor, room.party.opened
    thresholds = room.strategies.setting[room.strategies.row[me]]
    copy_position(party, room.twin)
    for place in range(opened, party.gifts):
        parcels[place] = pile.parcel[place]
    usual, thresholds[opened] = thresholds[opened], threshold
    while not is_over(party):
        take_turn(room, dice, own, None)
        thresholds[opened] = usual
    utility = pile.worth[me][party.held[me]]
    copy_position(room.twin, party)
    for place in range(opened, party.gifts):
        pile.parcel[place] = parcels[place]
    return utility


@rule
def _try_both(room: Room, dice: Dice, own: OwnRules, levels: np.ndarray, trials: Trials, parcels: np.ndarray) -> None:
    seen = look(room.party, room.pile.worth, own.takeable)
    if seen.options:
        level, gain = np.searchsorted(levels, seen.values[seen.favourite]), 0.0
        for sign in (1, -1):
            gain += sign * _utility_if(room, dice, own, -sign * np.inf, parcels)
        trials.choices[room.party.opened, level] += 1
        trials.gains[room.party.opened, level] += gain
        trials.squares[room.party.opened, level] += gain * gain


@lru_cache(maxsize=16)
def _compile(house_rule: Function | None, tastes: Function | None) -> Callable[..., Any]:
    takeable = checked(house_rule, as_verdict)

    def loop(
        block: np.ndarray,
        seat: int,
        levels: np.ndarray,
        trials: Trials,
        parcels: np.ndarray,
        playing: np.ndarray,
        seed: int,
        first: int,
        stop: int,
    ) -> None:
        room, dice, own = block[0], random_dice(), OwnRules(None, takeable, tastes, None)
        for run in range(first, stop):
            playing[0] = run
            begin(room, dice, own, run_key(seed, run))
            while room.party.opened < room.party.players:
                if room.party.actor == seat and in_hand(room.party) == NOTHING:
                    _try_both(room, dice, own, levels, trials, parcels)
                take_turn(room, dice, own, None)

    return compile_loop(loop, None if house_rule or tastes else SOURCES)
