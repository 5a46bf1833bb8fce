"""Walking every way that a game can go, through the same rules as the simulations.

Positions that must go on alike share a key, and are worked out once.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from functools import cmp_to_key
from itertools import permutations
from typing import Generic, TypeVar

import numpy as np

from des.core.progress import stage
from des.games.white_elephant.rules import moves as rules
from des.games.white_elephant.rules.moves import NOTHING, OPEN, PASS, UNLIMITED, Party
from des.games.white_elephant.rules.setup import new_party, new_pile
from des.games.white_elephant.rules.strategies import prefers
from des.games.white_elephant.rules.tastes import listed_gift, openable, seat_ratings, unwrap, wrap
from des.games.white_elephant.spec.party import PartySpec

MAX_POSITIONS = 300_000
MAX_MOVES = 150  # each is a few calls deep in the walk

T = TypeVar("T")
_TIE = 1e-12  # moves whose worth differs by less than this share differ by rounding alone


class _TooLarge(Exception):
    pass


class Walk(ABC, Generic[T]):
    """Works out a figure of each position from those of the positions that follow it."""

    def __init__(self, game: PartySpec) -> None:
        self.game = game
        self.known: dict[Hashable, T] = {}
        self._spare: list[Party] = []

    def solve(self) -> T | None:
        """None for a game that is too large, which `size` nearly always tells without a step."""
        party = new_party(self.game)
        if party.rounds + self.game.rules.most_steals(party.players) > MAX_MOVES or self.size() > MAX_POSITIONS:
            return None
        try:
            with stage("Going through the positions"):
                return self.from_start(party)
        except _TooLarge:
            return None

    def from_start(self, party: Party) -> T:
        return self.figure(party)

    def figure(self, party: Party) -> T:
        key = self.key(party)
        if key not in self.known:
            if len(self.known) >= MAX_POSITIONS:
                raise _TooLarge
            self.known[key] = self.at_end(party) if rules.is_over(party) else self.in_play(party)
        return self.known[key]

    def after(self, party: Party, move: int) -> T:
        twin = self._spare.pop() if self._spare else new_party(self.game)
        rules.copy_position(party, twin)
        rules.play(twin, move)
        figure = self.figure(twin)
        self._spare.append(twin)
        return figure

    def _kinds(self) -> int:
        """About how many values `_seat_marks` can take."""
        party = new_party(self.game)
        steals = 1 if party.steals_per_gift == UNLIMITED else party.steals_per_gift
        robbed = 0 if party.times_robbed == UNLIMITED else party.times_robbed
        this_round = min(party.steals_per_gift_per_round, party.steals_per_gift) if _counted_in_round(party) else 0
        frozen = 0 if party.steals_per_gift == UNLIMITED else 1
        states_of_a_gift = steals * (1 + max(_rounds_remembered(party), this_round)) + frozen
        histories = party.players if party.keeps_history else 1
        return states_of_a_gift * (1 + robbed) * histories

    @abstractmethod
    def size(self) -> float:
        """An estimate of the positions."""

    @abstractmethod
    def key(self, party: Party) -> Hashable: ...

    @abstractmethod
    def at_end(self, party: Party) -> T: ...

    @abstractmethod
    def in_play(self, party: Party) -> T: ...


def _legal_moves(party: Party) -> Iterator[int]:
    return (move for move in (OPEN, *range(party.opened)) if rules.is_legal(party, move))


def _clock(party: Party) -> tuple[int, int]:
    counted = party.round_limit != UNLIMITED
    return party.round, party.round_steals if counted else party.stale_lock and party.round_steals > 0


def _rounds_remembered(party: Party) -> int:
    return 2 if party.stale_lock else int(party.bars_round)


def _counted_in_round(party: Party) -> bool:
    return party.steals_per_gift_per_round != UNLIMITED


def _seat_marks(party: Party, seat: int) -> tuple[int, ...]:
    """What the limits and bars can still make of a seat and its gift."""
    gift = party.held[seat]
    robbed = 0 if party.times_robbed == UNLIMITED else party.robbed[seat]
    if gift == NOTHING or rules.is_over(party) or rules.is_frozen(party, gift):
        return seat == party.actor, robbed, gift == NOTHING
    return (
        seat == party.actor,
        robbed,
        0 if party.steals_per_gift == UNLIMITED else party.gift_steals[gift],
        min(party.round - party.stolen_in[gift], _rounds_remembered(party)),
        rules.is_free(party, gift),
        rules.steals_this_round(party, gift) if _counted_in_round(party) else 0,
    )


def _history(party: Party) -> Hashable:
    """What the rules on earlier holders can still make of each seat's gift. It tells the seats apart."""
    if not party.keeps_history or rules.is_over(party):
        return None
    found = []
    for gift in party.held:
        is_live = gift != NOTHING and not rules.is_frozen(party, gift)
        holdings = tuple(party.times_holding[gift]) if is_live else ()
        victims = tuple(lost == party.round for lost in party.lost_in[gift]) if is_live and party.bars_victims else ()
        found.append((holdings, victims))
    closers = [rules.starter(party, number) for number in range(max(party.players, party.round + 1), party.rounds)]
    firsts = (party.first_gift[seat] for seat in closers if party.needs_first_gift)
    return *found, *(NOTHING if gift == NOTHING else party.holder[gift] for gift in firsts)


class PlayOuts(Walk[int]):
    """Counts the sequences of legal moves, with the guests seated as listed and the gifts opened in a fixed order."""

    def __init__(self, game: PartySpec) -> None:
        super().__init__(game)
        homes = [*game.homes(int), *game.homes(str)]
        self._homes = {seat - 1: home for home, seats in enumerate(homes) for seat in seats}

    def size(self) -> float:
        others, kinds = self.game.players - 1, self._kinds()
        named = min(others, len({*range(self.game.rules.closing_turns(self.game.players)), *self._homes}))
        if new_party(self.game).keeps_history:
            named = others
        return self.game.players * kinds**named * math.comb(others - named + kinds - 1, kinds - 1)

    def key(self, party: Party) -> Hashable:
        # Seats that have had their turn, and will start no closing one, can stand in for each other, within a household
        # or outside them all.
        seated = range(min(party.round + 1, party.players))
        done = max(0, party.round + 1 - party.players)
        waiting = range(party.players - done) if party.reverses else range(done, party.rounds - party.players)
        marks = [
            (seat if seat in waiting else NOTHING, self._homes.get(seat, NOTHING), _seat_marks(party, seat))
            for seat in seated
        ]
        return _clock(party), _history(party), *(marks if party.keeps_history else sorted(marks))

    def at_end(self, party: Party) -> int:
        return 1

    def in_play(self, party: Party) -> int:
        return sum(self.after(party, move) for move in _legal_moves(party))


class BestPlay(Walk[np.ndarray]):
    """Each seat's mean utility by backward induction, when all know the values and play for themselves.

    The answer has two rows: by seat, and by guest. They differ only where the order is drawn.

    Between equally good moves a player opens or passes, and failing that takes the gift that they like more.
    """

    def __init__(self, game: PartySpec) -> None:
        super().__init__(game)
        self.pile = new_pile(game)
        wrap(new_party(game), self.pile, 0)
        # The order of opening matters only among parcels that someone values alike, which share a number here.
        self._ties = list(range(game.gift_count))
        for row in game.tastes.fixed_worths(game.players) or ():
            for parcel, value in enumerate(row):
                old, new = self._ties[parcel], self._ties[row.index(value)]
                self._ties = [new if one == old else one for one in self._ties]

    def size(self) -> float:
        players, closing = self.game.players, self.game.rules.closing_turns(self.game.players)
        marked_seats = players if closing else players - 1
        orders = math.factorial(players) if self.game.order == "random" else 1
        return orders * math.perm(self.game.gift_count, players) * self._kinds() ** marked_seats * (1 + closing)

    def from_start(self, party: Party) -> np.ndarray:
        listed, found = party.guest, []
        for order in permutations(listed) if party.draws_order else [listed]:
            party.guest = list(order)
            seat_ratings(party, self.pile)
            by_seat = self.figure(party)
            found.append([by_seat, by_seat[np.argsort(order)]])
        return np.mean(found, axis=0)

    def key(self, party: Party) -> Hashable:
        gifts = [(listed_gift(party, self.pile.parcel[gift]), party.holder[gift]) for gift in range(party.opened)]
        if rules.is_over(party):
            return *party.guest, frozenset(gifts)
        marks = (_seat_marks(party, seat) for seat in range(party.players))
        gifts.sort(key=lambda gift: self._ties[gift[0]])
        return *party.guest, _clock(party), _history(party), *marks, *gifts

    def at_end(self, party: Party) -> np.ndarray:
        return np.array([self.pile.worth[seat][party.held[seat]] for seat in range(party.players)])

    def in_play(self, party: Party) -> np.ndarray:
        me, (_, *gifts) = party.actor, _legal_moves(party)
        best = self._after_opening(party) if rules.is_opening(party, OPEN) else self.after(party, PASS)
        values = self.pile.worth[me]

        def order(gift: int, other: int) -> int:
            return -1 if prefers(party, values, gift, other) else 1

        for gift in sorted(gifts, key=cmp_to_key(order)):
            outcome = self.after(party, gift)
            if outcome[me] > best[me] * (1 + _TIE):
                best = outcome
        return best

    def _after_opening(self, party: Party) -> np.ndarray:
        picks, parcels, total = openable(party, self.pile), self.pile.parcel, np.zeros(party.players)
        for pick in range(picks):
            self.pile.parcel = parcels.copy()
            unwrap(party, self.pile, pick)
            total += self.after(party, OPEN)
        return total / picks
