"""The order of a game's steps, and of each turn's. Every engine plays by `begin` and `take_turn`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from des.core.intrinsics import as_index
from des.core.jit import rule
from des.core.packing import Record
from des.core.streams import branch, uniform
from des.games.white_elephant.rules.look_ahead import ImaginedGame, look_ahead
from des.games.white_elephant.rules.moves import OPEN, Party, is_opening, is_over, move_number, play, start
from des.games.white_elephant.rules.own import Memory, OwnRules, ask_strategy, ask_tastes, forget, remember
from des.games.white_elephant.rules.rational import Prospects, rational_move
from des.games.white_elephant.rules.reply import best_reply
from des.games.white_elephant.rules.strategies import (
    LOOK_AHEAD,
    OWN,
    RATIONAL,
    Glance,
    Strategies,
    choice_uniform,
    look,
    take_chance,
)
from des.games.white_elephant.rules.tastes import MIX, ORDER, Pile, openable, seat_ratings, unwrap, wrap


class Room(Record):
    """The whole state of one game."""

    party: Party
    pile: Pile
    strategies: Strategies
    prospects: Prospects
    twin: Party
    """A spare party, for trying a move out."""
    imagined: ImaginedGame
    memory: Memory


class Dice(NamedTuple):
    """How chance is settled. A simulation uses random numbers, and the exact engine takes each way in turn."""

    happens: Callable[[Any, float, float], bool]
    """Of the notes, a chance and a random number."""
    picks: Callable[[Any, int, float], int]
    """Of the notes, a count of equally likely ways and a random number."""
    notes: Any


class Thinking(NamedTuple):
    """The built-in strategies that are not simple. They are slow to compile, so each that a game lacks is None."""

    rationally: Callable[[Room, Glance, OwnRules], int] | None
    ahead: Callable[[Room, Glance, OwnRules], int] | None


@rule
def _happens_at_random(notes: None, chance: float, random_number: float) -> bool:
    return random_number < chance


@rule
def _pick_at_random(notes: None, ways: int, random_number: float) -> int:
    return int(random_number * ways)


@rule
def random_dice() -> Dice:
    return Dice(_happens_at_random, _pick_at_random, None)


@rule
def begin(room: Room, dice: Dice, own: OwnRules, key: int) -> None:
    start(room.party)
    if room.party.draws_order:
        _draw_order(room, dice, branch(key, ORDER))
    wrap(room.party, room.pile, key)
    ask_tastes(room.party, room.pile, own.tastes, key)
    forget(room.party, room.memory, own.strategy)
    if room.strategies.mixed:
        _draw_strategies(room, dice, branch(key, MIX))


@rule
def take_turn(room: Room, dice: Dice, own: OwnRules, thinking: Thinking) -> int:
    """The actor looks, chooses and moves."""
    move = _choose(room, look(room.party, room.pile.worth, own.takeable), dice, own, thinking)
    make_move(room, dice, own, move)
    return move


@rule
def make_move(room: Room, dice: Dice, own: OwnRules, move: int) -> None:
    party, pile = room.party, room.pile
    if is_opening(party, move):
        pick = dice.picks(dice.notes, openable(party, pile), pile.opening_uniforms[as_index(party.opened)])
        unwrap(party, pile, pick)
    remember(party, room.memory, move, own.strategy)
    play(party, move)


@rule
def play_out(room: Room, dice: Dice, own: OwnRules, thinking: Thinking) -> None:
    while not is_over(room.party):
        take_turn(room, dice, own, thinking)


@rule
def think_rationally(room: Room, seen: Glance, own: OwnRules) -> int:
    return rational_move(room.party, seen, room.prospects)


@rule
def think_ahead(room: Room, seen: Glance, own: OwnRules) -> int:
    return look_ahead(room.party, seen, _rollouts(room), _key_of_move(room), room.twin, room.imagined, own.takeable)


@rule
def think_ahead_of_the_rational(room: Room, seen: Glance, own: OwnRules) -> int:
    party, rollouts, key = room.party, _rollouts(room), _key_of_move(room)
    return best_reply(party, room.pile, room.prospects, seen, rollouts, key, room.twin, room.imagined, own.takeable)


@rule
def _rollouts(room: Room) -> int:
    return int(room.strategies.setting[room.strategies.row[room.party.actor]][0])


@rule
def _key_of_move(room: Room) -> int:
    return branch(room.pile.choice_key, move_number(room.party))


@rule
def _think(way: Callable[..., int] | None, room: Room, seen: Glance, own: OwnRules) -> int:
    if way is None:
        return OPEN
    return way(room, seen, own)


@rule
def _choose(room: Room, seen: Glance, dice: Dice, own: OwnRules, thinking: Thinking) -> int:
    if not seen.options:
        return OPEN
    party, strategies = room.party, room.strategies
    row = as_index(strategies.row[as_index(party.actor)])
    kind = strategies.kind[row]
    if kind >= LOOK_AHEAD:
        if kind == LOOK_AHEAD:
            return _think(thinking.ahead, room, seen, own)
        if kind == RATIONAL:
            return _think(thinking.rationally, room, seen, own)
        return ask_strategy(party, room.pile, room.memory, seen, kind - OWN, own.strategy, own.arrays)
    chance = take_chance(kind, strategies.setting[row][as_index(party.opened)], seen)
    return seen.favourite if dice.happens(dice.notes, chance, choice_uniform(party, room.pile.choice_key)) else OPEN


@rule
def _draw_order(room: Room, dice: Dice, key: int) -> None:
    """By the inside-out Fisher-Yates shuffle."""
    party, strategies = room.party, room.strategies
    for guest in range(party.players):
        seat = dice.picks(dice.notes, guest + 1, uniform(key, guest))
        party.guest[guest] = party.guest[seat]
        party.guest[seat] = guest
    if room.pile.is_rated:
        seat_ratings(party, room.pile)
    if strategies.follow_guests:
        for seat in range(party.players):
            strategies.row[seat] = strategies.listed_row[party.guest[seat]]


@rule
def _draw_strategies(room: Room, dice: Dice, key: int) -> None:
    """Each seat that draws from the mix goes down its list until a strategy is drawn."""
    strategies = room.strategies
    for seat in range(room.party.players):
        if strategies.row[seat] < strategies.mixed:
            row = 0
            while not dice.happens(dice.notes, strategies.chance[row], uniform(branch(key, seat), row)):
                row += 1
            strategies.row[seat] = row
