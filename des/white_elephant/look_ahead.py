"""The look-ahead player, who tries each promising move in imagined games and keeps the one that ends best.

It is given the Party and its own values of the open gifts. Wrapped gifts and others' tastes it has to guess.
"""

from collections.abc import Sequence

from des.core.jit import rule
from des.core.streams import below, branch, uniform
from des.white_elephant.record import Grid, Numbers, Record, Wholes
from des.white_elephant.rules import NOTHING, OPEN, Party, copy_position, is_over, is_takeable, play
from des.white_elephant.strategies import ABOVE_AVERAGE, Glance, Minds, look, mean, simple_move
from des.white_elephant.tastes import blend, quality_of

SHORTLIST = 5  # gifts worth trying, besides opening or passing
_SURPRISES = 2  # as if this many gifts unlike any so far had been seen too


class Daydream(Record):
    worth: Grid
    moves: Wholes
    totals: Numbers


@rule
def look_ahead(party: Party, minds: Minds, seen: Glance, key: int, twin: Party, dream: Daydream) -> int:
    moves = _shortlist(party, seen, dream)
    for rollout in range(int(minds.setting[party.actor])):
        # Every move meets the same imagined game, so that few games tell them apart.
        world = branch(key, rollout)
        _imagine(party, seen.values, minds, dream, branch(world, 0))
        for number in range(moves):
            copy_position(party, twin)
            play(twin, dream.moves[number])
            _play_out(twin, party.actor, minds, dream, branch(world, 1))
            dream.totals[number] += dream.worth[party.actor][twin.held[party.actor]]
    best = 0
    for number in range(1, moves):
        if dream.totals[number] > dream.totals[best]:
            best = number
    return dream.moves[best]


@rule
def _shortlist(party: Party, seen: Glance, dream: Daydream) -> int:
    """List OPEN and then the best takeable gifts, and say how many moves that is."""
    moves = 1 + min(seen.options, SHORTLIST)
    dream.moves[0], dream.totals[0] = OPEN, 0.0
    for number in range(1, moves):
        best = NOTHING
        for gift in range(party.opened):
            fresh = is_takeable(party, gift)
            for earlier in range(1, number):
                fresh &= dream.moves[earlier] != gift
            if fresh and (best == NOTHING or seen.values[gift] > seen.values[best]):
                best = gift
        dream.moves[number], dream.totals[number] = best, 0.0
    return moves


@rule
def _imagine(party: Party, values: Sequence[float], minds: Minds, dream: Daydream, key: int) -> None:
    average = mean(values)
    for gift in range(party.players):
        gift_key = branch(key, gift)
        mine = values[gift] if gift < party.opened else _guess(values, average, minds, branch(gift_key, party.actor))
        for seat in range(party.players):
            seat_key = branch(gift_key, seat)
            agrees = seat == party.actor or uniform(seat_key, 2) < minds.agreement
            dream.worth[seat][gift] = mine if agrees else _guess(values, average, minds, seat_key)


@rule
def _guess(values: Sequence[float], average: float, minds: Minds, key: int) -> float:
    """A value by the game's recipe. Failing that, one of those seen, or now and then a surprise of the same mean."""
    if minds.knows_blend:
        return blend(minds.common, quality_of(uniform(key, 0), minds.hits), uniform(key, 1))
    like = below(key, 0, len(values) + _SURPRISES)
    return values[like] if like < len(values) else 2 * average * uniform(key, 1)


@rule
def _play_out(twin: Party, me: int, minds: Minds, dream: Daydream, key: int) -> None:
    while not is_over(twin):
        strategy = ABOVE_AVERAGE if twin.actor == me else minds.rival_strategy
        play(twin, simple_move(twin, strategy, minds.rival_setting, look(twin, dream.worth), key))
