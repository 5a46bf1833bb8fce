"""Practice games: at each choice of a rational player, the game is played out after each of several moves.

All the moves meet the same gifts, and the differences between their outcomes go into a least-squares fit.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from des.core.jit import rule
from des.core.loops import compile_loop
from des.core.streams import branch, run_key, uniform
from des.games.white_elephant.engines.compiled import Function, checked, explained, house_rule_and_tastes
from des.games.white_elephant.rules import SOURCES
from des.games.white_elephant.rules.moves import (
    NOTHING,
    OPEN,
    copy_position,
    is_over,
    is_settled,
    is_takeable,
    move_number,
)
from des.games.white_elephant.rules.own import OwnRules, as_verdict
from des.games.white_elephant.rules.rational import (
    CELLS,
    TERMS,
    Prospects,
    fallbacks_of,
    rational_move,
    terms_of,
)
from des.games.white_elephant.rules.setup import new_room
from des.games.white_elephant.rules.steps import Dice, Room, begin, make_move, random_dice
from des.games.white_elephant.rules.strategies import Glance, look
from des.games.white_elephant.spec.party import PartySpec

_FURTHER_GIFTS = 2.0  # tried at a choice, on average, besides the player's own move and their favourite
_GAMES_AT_A_GO = 200  # Ctrl-C is heard only between them


class Trials(NamedTuple):
    """The normal equations for the prospects of each seat and round."""

    products: np.ndarray
    moments: np.ndarray


class _Tried(NamedTuple):
    """Room for the moves of one choice."""

    moves: np.ndarray
    cells: np.ndarray
    weights: np.ndarray
    outcomes: np.ndarray
    parcels: np.ndarray


def try_moves(game: PartySpec, prospects: Prospects, seed: int, runs: range) -> Trials:
    """Every seat plays by these prospects, whatever the game's own strategies are."""
    loop, block = _compile(*house_rule_and_tastes(game)), new_room(game, prospects).packed()
    rows, moves = np.shape(prospects.table)[:2], game.players + 1
    trials = Trials(np.zeros((*rows, CELLS, CELLS)), np.zeros((*rows, CELLS)))
    tried = _Tried(
        moves=np.zeros(moves, np.int64),
        cells=np.zeros((moves, TERMS), np.int64),
        weights=np.zeros((moves, TERMS)),
        outcomes=np.zeros(moves),
        parcels=np.zeros(game.gift_count, np.int32),
    )
    playing = np.full(1, NOTHING)
    for first in runs[::_GAMES_AT_A_GO]:
        try:
            loop(block, trials, tried, playing, seed, first, min(first + _GAMES_AT_A_GO, runs.stop))
        except Exception as error:
            if playing[0] == NOTHING:
                raise
            raise explained(game, prospects, seed, int(playing[0]), error) from error
    return trials


@rule
def _outcome(room: Room, dice: Dice, own: OwnRules, move: int, parcels: np.ndarray) -> float:
    """What the actor ends with, after this move. The room is left as it was."""
    party, pile, me, opened = room.party, room.pile, room.party.actor, room.party.opened
    copy_position(party, room.twin)
    for place in range(opened, party.gifts):
        parcels[place] = pile.parcel[place]
    while True:
        make_move(room, dice, own, move)
        if is_settled(party, me):
            break
        move = rational_move(party, look(party, pile.worth, own.takeable), room.prospects)
    utility = pile.worth[me][party.held[me]]
    copy_position(room.twin, party)
    for place in range(opened, party.gifts):
        pile.parcel[place] = parcels[place]
    return utility


@rule
def _shortlist(room: Room, seen: Glance, chosen: int, tried: _Tried) -> int:
    """List the moves to try, and say how many they are."""
    party, count = room.party, 0
    key, fallbacks = branch(room.pile.choice_key, move_number(party)), fallbacks_of(party, seen, room.prospects)
    for move in range(OPEN, party.opened):
        is_wanted = move in (OPEN, chosen, seen.favourite) or uniform(key, move) * (seen.options - 1) < _FURTHER_GIFTS
        if is_wanted and (move == OPEN or is_takeable(party, move)):
            terms = terms_of(party, seen, room.prospects, fallbacks, move)
            tried.moves[count] = move
            for term in range(TERMS):
                tried.cells[count, term], tried.weights[count, term] = terms.cells[term], terms.weights[term]
            count += 1
    return count


@rule
def _add_differences(products: np.ndarray, moments: np.ndarray, tried: _Tried, count: int) -> None:
    """Only differences within one choice count, since all else about the position is the same for each move."""
    for one in range(count):
        for other in range(count):
            weight = (one == other) - 1 / count
            for term in range(TERMS):
                cell, part = tried.cells[one, term], weight * tried.weights[one, term]
                moments[cell] += part * tried.outcomes[other]
                for its_term in range(TERMS):
                    products[cell, tried.cells[other, its_term]] += part * tried.weights[other, its_term]


@lru_cache(maxsize=16)
def _compile(house_rule: Function | None, tastes: Function | None) -> Callable[..., Any]:
    takeable = checked(house_rule, as_verdict)

    def loop(
        block: np.ndarray, trials: Trials, tried: _Tried, playing: np.ndarray, seed: int, first: int, stop: int
    ) -> None:
        room, dice, own = block[0], random_dice(), OwnRules(None, takeable, tastes, None)
        party = room.party
        for run in range(first, stop):
            playing[0] = run
            begin(room, dice, own, run_key(seed, run))
            while not is_over(party):
                seen = look(party, room.pile.worth, own.takeable)
                move, row = rational_move(party, seen, room.prospects), (party.actor, party.round)
                if seen.options:
                    count = _shortlist(room, seen, move, tried)
                    for number in range(count):
                        tried.outcomes[number] = _outcome(room, dice, own, tried.moves[number], tried.parcels)
                    _add_differences(trials.products[row], trials.moments[row], tried, count)
                make_move(room, dice, own, move)

    return compile_loop(loop, None if house_rule or tastes else SOURCES)
