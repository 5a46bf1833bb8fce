"""Looking ahead among rational players: the strongest reply that we have to their play.

It knows how they play, and how tastes are made. It keeps to the rational move unless imagined games show a better one.
"""

import math
from typing import Any

from des.core.jit import rule
from des.core.streams import below, branch, uniform
from des.games.white_elephant.rules.look_ahead import ImaginedGame, imagine, shortlist
from des.games.white_elephant.rules.moves import OPEN, Party, copy_position, is_settled, play
from des.games.white_elephant.rules.rational import Prospects, rational_move
from des.games.white_elephant.rules.strategies import Glance, look
from des.games.white_elephant.rules.tastes import SMOOTH, Pile, blend, quality_of, worth_of

_GAMES_BETWEEN_CUTS = 16
_CLEARLY_WORSE, _BETTER = 2.0, 1.0  # standard errors


@rule
def best_reply(
    party: Party,
    pile: Pile,
    prospects: Prospects,
    seen: Glance,
    rollouts: int,
    key: int,
    twin: Party,
    imagined: ImaginedGame,
    house_rule: Any,
) -> int:
    moves, usual = _rational_move_first(party, seen, prospects, imagined), 0.0
    for played in range(1, rollouts + 1):
        if imagined.called_off:
            return OPEN
        _imagine(party, pile, seen, imagined, branch(key, played))
        for number in range(moves):
            outcome = _outcome(party, imagined.moves[number], twin, prospects, imagined, house_rule)
            usual = outcome if number == 0 else usual
            imagined.totals[number] += outcome - usual
            imagined.squares[number] += (outcome - usual) * (outcome - usual)
        if played % _GAMES_BETWEEN_CUTS == 0:
            moves = _without_the_worse(imagined, moves, played)
            if moves == 1:
                break
    best = 0
    for number in range(1, moves):
        if imagined.totals[number] > max(imagined.totals[best], _BETTER * _error(imagined, number, rollouts)):
            best = number
    return imagined.moves[best]


@rule
def _rational_move_first(party: Party, seen: Glance, prospects: Prospects, imagined: ImaginedGame) -> int:
    """List the moves to try, and say how many they are."""
    moves, usual = shortlist(party, seen, imagined), rational_move(party, seen, prospects)
    place = 0
    while place < moves and imagined.moves[place] != usual:
        place += 1
    imagined.moves[place] = imagined.moves[0]
    imagined.moves[0], moves = usual, max(moves, place + 1)
    for number in range(moves):
        imagined.totals[number] = imagined.squares[number] = 0.0
    return moves


@rule
def _outcome(
    party: Party, move: int, twin: Party, prospects: Prospects, imagined: ImaginedGame, house_rule: Any
) -> float:
    copy_position(party, twin)
    while True:
        play(twin, move)
        if is_settled(twin, party.actor):
            return imagined.worth[party.actor][twin.held[party.actor]]
        move = rational_move(twin, look(twin, imagined.worth, house_rule), prospects)


@rule
def _error(imagined: ImaginedGame, number: int, played: int) -> float:
    """The standard error of a move's total lead over the rational one."""
    return math.sqrt(max(imagined.squares[number] - imagined.totals[number] * imagined.totals[number] / played, 0.0))


@rule
def _without_the_worse(imagined: ImaginedGame, moves: int, played: int) -> int:
    kept = 1
    for number in range(1, moves):
        if imagined.totals[number] >= -_CLEARLY_WORSE * _error(imagined, number, played):
            imagined.moves[kept], imagined.totals[kept] = imagined.moves[number], imagined.totals[number]
            imagined.squares[kept] = imagined.squares[number]
            kept += 1
    return kept


@rule
def _imagine(party: Party, pile: Pile, seen: Glance, imagined: ImaginedGame, key: int) -> None:
    if pile.is_rated:
        _shuffle_the_pile(party, pile, imagined, key)
    elif imagined.knows_blend:
        _draw_tastes(party, seen, imagined, key)
    else:
        imagine(party, seen.values, imagined, key)


@rule
def _shuffle_the_pile(party: Party, pile: Pile, imagined: ImaginedGame, key: int) -> None:
    """All know the fixed values, and so which gifts are wrapped, but not in which order they will be opened."""
    parcels = imagined.parcels
    for place in range(party.gifts):
        parcels[place] = pile.parcel[place]
    for gift in range(party.players):
        pick = gift if gift < party.opened else gift + below(key, gift, party.gifts - gift)
        parcels[gift], parcels[pick] = parcels[pick], parcels[gift]
        for seat in range(party.players):
            imagined.worth[seat][gift] = worth_of(party, pile, parcels[gift], seat)


@rule
def _draw_tastes(party: Party, seen: Glance, imagined: ImaginedGame, key: int) -> None:
    """By the blend's recipe, given what the open gifts are worth to the actor."""
    for gift in range(party.players):
        gift_key = branch(key, gift)
        draw, is_open = uniform(gift_key, party.players), gift < party.opened
        quality = _quality_given(seen.values[gift], imagined, draw) if is_open else quality_of(draw, imagined.hits)
        for seat in range(party.players):
            imagined.worth[seat][gift] = blend(imagined.common, quality, uniform(gift_key, seat))
        if is_open:
            imagined.worth[party.actor][gift] = seen.values[gift]


@rule
def _quality_given(worth: float, imagined: ImaginedGame, draw: float) -> float:
    """Drawn from among the qualities that some opinion would blend to this worth."""
    common = imagined.common
    if common == 0:
        return 0.0
    least, most = max(0.0, (worth - 1 + common) / common), min(1.0, worth / common)
    if imagined.hits == SMOOTH:
        return least + draw * (most - least)
    return 1.0 if least > 0 else 0.0 if most < 1 else quality_of(draw, imagined.hits)
