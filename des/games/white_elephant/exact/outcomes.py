"""Every outcome of a game of fixed values under simple or rational play, each with its chance."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from des.core.jit import rule
from des.core.loops import cached_loop
from des.core.model import Batch
from des.core.progress import stage
from des.games.white_elephant.rules import SOURCES
from des.games.white_elephant.rules.own import OwnRules
from des.games.white_elephant.rules.rational import Prospects
from des.games.white_elephant.rules.scores import Scores, blank_scores, figures, score
from des.games.white_elephant.rules.setup import new_room
from des.games.white_elephant.rules.steps import Dice, Thinking, begin, play_out, think_rationally
from des.games.white_elephant.spec.party import PartySpec

MAX_OUTCOMES = 10_000_000
_MEASURED_COST = 10  # an outcome takes this many times as long with the costly measures


class Odometer(NamedTuple):
    """The way taken at each fork of chance in one game, and how many ways there were."""

    taken: np.ndarray
    ways: np.ndarray
    forks: np.ndarray
    """One number: the forks passed so far."""
    chance: np.ndarray
    """One number: the chance of the ways taken at those."""


def is_within_reach(game: PartySpec) -> bool:
    """Outcomes differ in the seats and strategies drawn, the gifts' order, and rounds' lengths if left to chance."""
    rules, players = game.rules, game.players
    room = MAX_OUTCOMES // (_MEASURED_COST if game.costly_measures else 1) // math.perm(game.gift_count, players)
    room //= math.prod(map(len, game.seat_choices))
    room //= math.factorial(players) if game.order == "random" else 1
    by_chance = any(one.name == "proportional" for seat in game.seat_choices for one in seat)
    if not room or rules.turn == "open-then-swap" or not by_chance:
        return room > 0
    by_steals = np.ones(1)  # how many histories have led to each count of steals
    for opened in range(1, players):
        longest = int(min(rules.longest_round(opened + 1), rules.steals_allowed(opened + 1, opened)))
        by_steals = np.convolve(by_steals, np.ones(longest + 1))
        by_steals = by_steals[: int(min(len(by_steals), rules.steals_allowed(opened + 1, opened) + 1))]
    return by_steals.sum() <= room


def outcomes(game: PartySpec, prospects: Prospects | None) -> Iterator[tuple[Batch, np.ndarray]]:
    block, more = new_room(game, prospects).packed(), True
    forks = game.players * (3 + len(game.strategies.mix or ())) + int(game.rules.most_steals(game.players))
    odometer = Odometer(np.zeros(forks, np.int64), np.zeros(forks, np.int64), np.zeros(1, np.int64), np.ones(1))
    with stage("Going through the outcomes", total=1) as going:  # whose chances add up to 1
        while more:
            scores, chances = blank_scores(game, game.chunk_runs), np.empty(game.chunk_runs)
            count, more = _play_outcomes(block, odometer, scores, chances)
            going.done += float(chances[:count].sum())
            yield figures(game, Scores(*(column[..., :count] for column in scores))), chances[:count]


@rule
def _fork(odometer: Odometer, ways: int) -> int:
    fork = odometer.forks[0]
    odometer.ways[fork], odometer.forks[0] = ways, fork + 1
    return odometer.taken[fork]


@rule
def _happens(odometer: Odometer, chance: float, random_number: float) -> bool:
    if not 0 < chance < 1:
        return chance == 1
    happens = _fork(odometer, 2) == 1
    odometer.chance[0] *= chance if happens else 1 - chance
    return happens


@rule
def _picks(odometer: Odometer, ways: int, random_number: float) -> int:
    odometer.chance[0] /= ways
    return _fork(odometer, ways)


@rule
def _advance(odometer: Odometer) -> bool:
    """Turn to the next outcome, if there is one."""
    for fork in range(odometer.forks[0] - 1, -1, -1):
        odometer.taken[fork] = (odometer.taken[fork] + 1) % odometer.ways[fork]
        if odometer.taken[fork]:
            return True
    return False


@cached_loop(SOURCES)
def _play_outcomes(block: np.ndarray, odometer: Odometer, scores: Scores, chances: np.ndarray) -> tuple[int, bool]:
    room, dice, own = block[0], Dice(_happens, _picks, odometer), OwnRules(None, None, None, None)
    for index in range(len(chances)):
        odometer.forks[0], odometer.chance[0] = 0, 1.0
        begin(room, dice, own, 0)
        play_out(room, dice, own, Thinking(think_rationally, None))
        score(room, scores, index)
        chances[index] = odometer.chance[0]
        if not _advance(odometer):
            return index + 1, False
    return len(chances), True
