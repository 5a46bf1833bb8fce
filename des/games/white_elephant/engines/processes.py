"""The SimPy engine: a process for each round, in which every move takes its time."""

from collections.abc import Generator
from typing import Any

import numpy as np
import pandas as pd
import simpy

from des.core.errors import failure
from des.core.global_generators import global_generators
from des.core.model import Batch, Simulator
from des.core.streams import run_key
from des.games.white_elephant.rules.moves import NOTHING, OPEN, in_hand, is_frozen, is_over, starter
from des.games.white_elephant.rules.own import OwnRules, Turn, as_move, as_verdict
from des.games.white_elephant.rules.rational import Prospects
from des.games.white_elephant.rules.scores import blank_scores, figures, score
from des.games.white_elephant.rules.setup import new_room, new_turn_arrays, thinking_of
from des.games.white_elephant.rules.steps import begin, random_dice, take_turn
from des.games.white_elephant.rules.tastes import listed_gift
from des.games.white_elephant.spec.party import PartySpec

Process = Generator[simpy.Event, Any, None]
Events = list[tuple[Any, ...]]
EVENT_COLUMNS = ["time", "round", "player", "event", "gift", "utility", "victim", "given"]


class Host:
    """Runs games, one at a time. The clock is in seconds."""

    def __init__(self, game: PartySpec, prospects: Prospects | None, events: Events | None) -> None:
        self.room, self._dice, self._own = new_room(game, prospects), random_dice(), _own_rules(game)
        self._thinking, self._timing, self._events = thinking_of(game), game.timing, events

    def run(self, key: int) -> None:
        begin(self.room, self._dice, self._own, key)
        self._env = simpy.Environment()
        self._env.run(self._env.process(self._rounds()))

    def _rounds(self) -> Process:
        while not is_over(self.room.party):
            yield self._env.process(self._round(self.room.party.round))

    def _round(self, number: int) -> Process:
        party, timing = self.room.party, self._timing
        while party.round == number:
            actor, held, holders = party.actor, in_hand(party), party.holder.copy()
            self._log(number, actor, "turn")
            move = take_turn(self.room, self._dice, self._own, self._thinking)
            gift = party.held[actor]
            if move != OPEN:
                yield self._env.timeout(timing.steal_seconds)
                self._log(number, actor, "steal" if held == NOTHING else "swap", gift, holders[gift], held)
            else:
                yield self._env.timeout(timing.open_seconds if held == NOTHING else timing.pass_seconds)
                self._log(number, actor, "open" if held == NOTHING else "pass", gift)
            if gift != held and is_frozen(party, gift):
                self._log(number, actor, "freeze", gift)
            if move != OPEN and held != NOTHING and is_frozen(party, held):
                self._log(number, holders[gift], "freeze", held)
        for skipped in range(number + 1, party.round):
            self._log(skipped, starter(party, skipped), "skip", party.held[starter(party, skipped)])

    def _log(
        self, number: int, seat: int, event: str, gift: int = NOTHING, victim: int = NOTHING, given: int = NOTHING
    ) -> None:
        """The log counts from 1, and knows a gift by its place in the game file."""
        if self._events is not None:
            party, pile = self.room.party, self.room.pile
            taken, handed = (
                None if one == NOTHING else listed_gift(party, pile.parcel[one]) + 1 for one in (gift, given)
            )
            utility = None if gift == NOTHING else pile.worth[seat][gift]
            robbed = None if victim == NOTHING else victim + 1
            self._events.append((self._env.now / 60, number + 1, seat + 1, event, taken, utility, robbed, handed))


def _own_rules(game: PartySpec) -> OwnRules:
    strategies, house_rule = game.own_strategies, game.rules.takeable

    def strategy(number: int, turn: Turn) -> int:
        kept = Turn._make(part.copy() if isinstance(part, np.ndarray) else part for part in turn)  # a user may keep it
        return as_move(strategies[number](kept))

    takeable = None if house_rule is None else lambda steal: as_verdict(house_rule(steal))
    return OwnRules(strategy if strategies else None, takeable, game.tastes.function, new_turn_arrays(game))


def simulator(game: PartySpec, prospects: Prospects | None, events: Events | None = None) -> Simulator:
    host, has_own_code = Host(game, prospects, events), bool(game.own_functions)

    def simulate(seed: int, span: range) -> Batch:
        scores = blank_scores(game, len(span))
        with global_generators() as seed_globals:
            for index, run in enumerate(span):
                if has_own_code:
                    seed_globals(seed, run)
                try:
                    host.run(run_key(seed, run))
                except Exception as error:
                    raise failure(game.title, seed, run, error) from error
                score(host.room, scores, index)
        return figures(game, scores)

    return simulate


def seating(game: PartySpec, seed: int, run: int) -> list[int]:
    """Who is in each seat in that run, by their place in the list of guests, from 0."""
    room = new_room(game)
    begin(room, random_dice(), OwnRules(None, None, None, None), run_key(seed, run))
    return room.party.guest


def replay(game: PartySpec, prospects: Prospects | None, seed: int, run: int) -> tuple[dict[str, Any], pd.DataFrame]:
    events: Events = []
    metrics = simulator(game, prospects, events)(seed, range(run, run + 1)).metrics
    log = pd.DataFrame(events, columns=EVENT_COLUMNS).astype(dict.fromkeys(["gift", "victim", "given"], "Int64"))
    guests = game.guests and [game.guests[place] for place in seating(game, seed, run)]
    for column, numbers, names in [
        ("guest", "player", guests),
        ("victim_name", "victim", guests),
        ("gift_name", "gift", game.gift_names),
    ]:
        if names:
            log[column] = log[numbers].map(dict(enumerate(names, 1)))
    return {name: values[0].item() for name, values in metrics.items()}, log
