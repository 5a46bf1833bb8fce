"""A hand followed draw by draw, for distinct tickets, slots, pity and buying, which make it no plain sample.

The hand is a table of chances with an axis for each group of pieces that matter. Like pieces, of which one copy is
enough, share an axis that counts the kinds held: an album of 682 stickers has 683 states.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from des.games.promotion.exact.hand_odds import TooLarge
from des.games.promotion.exact.pity_states import PityStates, Side, sides_of
from des.games.promotion.spec.promotion import Needs, PromotionSpec

_MOST_STATES, _MOST_TICKET_PATHS = 2_000_000, 300_000
_COST_OF_A_STEP = 3_000  # Python's own share, in table cells
OnTicket = tuple[int, ...]
"""The pieces so far on a distinct ticket, by axis."""


class DrawTerms(NamedTuple):
    """All that decides how a piece is drawn."""

    weights: tuple[float, ...]
    """Its copies or its ratio. With slots, there is one for each place on a ticket."""
    side: Side


def draw_terms(game: PromotionSpec) -> list[DrawTerms]:
    places = [list(map(float, printed.values()))] if (printed := game.print_order) else game.ratios_by_place
    return list(map(DrawTerms, zip(*places, strict=True), sides_of(game)))


class HandChain:
    """`depths` gives the copies of each piece that are worth counting. Pieces share an axis only within one role.

    Distinct tickets are drawn as if a printed pool never ran down.
    """

    def __init__(self, game: PromotionSpec, depths: Needs, roles: Mapping[int, Hashable]) -> None:
        self.ticket, self._draw_terms, groups = game.tickets.pieces, draw_terms(game), defaultdict(list)
        for piece, depth in depths.items():
            groups[(self._draw_terms[piece], roles[piece]) if depth == 1 and piece in roles else piece].append(piece)
        self.axes = list(groups.values())
        self.shape = tuple(len(axis) * depths[axis[0]] + 1 for axis in self.axes)
        self._pity = PityStates(game) if game.pity else None
        self._memory = (self._pity.size,) if self._pity else ()
        is_distinct = game.tickets.distinct and self.ticket > 1
        if math.prod(self.shape + self._memory) > _MOST_STATES or (is_distinct and game.tickets.slots):
            raise TooLarge
        self.held = np.ogrid[tuple(map(slice, self.shape))]
        self._distinct = self._ticket_paths() if is_distinct else None
        self._used = int(game.print_order is not None)
        places, axes = range(len(self._draw_terms[0].weights)), range(len(self.axes))
        self._totals = [math.fsum(terms.weights[place] for terms in self._draw_terms) for place in places]
        self._advancing = [[self._weight_that_advances(axis, place) for axis in axes] for place in places]
        self._sides = self._pity_sides(self._pity) if self._pity else []
        steps = self.ticket * len(self.axes) * max(1, len(self._sides))
        if self._distinct:
            steps = sum(len(moves) for place in self._distinct for moves in place.values())
        self.work = steps * (math.prod(self.shape + self._memory) + _COST_OF_A_STEP)
        """For one ticket."""

    def empty(self) -> np.ndarray:
        """A new hand. With pity, an axis for the state of the counters comes first."""
        hand = np.zeros(self._memory + self.shape)
        hand.flat[self._pity.first * math.prod(self.shape) if self._pity else 0] = 1
        return hand

    def without_memory(self, hand: np.ndarray) -> np.ndarray:
        return hand.sum(axis=0) if self._memory else hand

    def missing(self, needs: Needs) -> np.ndarray:
        """The pieces that each state lacks. `needs` takes in the whole of each axis that it touches."""
        lacks = np.zeros(self.shape, np.int64)
        for axis, held in zip(self.axes, self.held, strict=True):
            lacks += np.maximum(needs.get(axis[0], 0) * len(axis) - held, 0)
        return lacks

    def draw(self, hands: dict[OnTicket, np.ndarray], drawn: int) -> dict[OnTicket, np.ndarray]:
        """The hand after one more piece, given the number `drawn` before it. Between tickets its only key is ()."""
        if self._pity:
            return {(): self._draw_with_pity(hands[()])}
        if not self._distinct:
            place = drawn % len(self._totals)
            if (left := self._totals[place] - self._used * drawn) <= 0:
                return hands
            return {(): self._step(hands[()], [weight / left for weight in self._advancing[place]])}
        after: dict[OnTicket, np.ndarray] = {}
        for on_ticket, hand in hands.items():
            for then, axis, same, new in self._distinct[drawn % self.ticket][on_ticket]:
                part = hand * same
                if axis is not None:
                    _advance(part, hand * new, axis - len(self.axes))
                after[then] = after[then] + part if then in after else part
        return after

    def open_ticket(self, hand: np.ndarray, opened: int) -> np.ndarray:
        if self._band is None:
            return self._piece_by_piece(hand, opened)
        sources, chances = self._band
        return np.einsum("ij,ij->j", hand.take(sources, mode="clip"), chances)

    @cached_property
    def _band(self) -> tuple[np.ndarray, np.ndarray] | None:
        """On one axis, with every ticket alike: [step, state] the state that many steps back, and the step's chance."""
        if len(self.axes) > 1 or self._memory or self._used:
            return None
        # States further apart than a ticket cannot mix, so one hand tries out many of them at once.
        states, steps = self.held[0], np.arange(self.ticket + 1)[:, None]
        tried = self._piece_by_piece((states % len(steps) == steps).astype(float), 0)
        return states - steps, tried[(states - steps) % len(steps), states] * (states >= steps)

    def _piece_by_piece(self, hand: np.ndarray, opened: int) -> np.ndarray:
        hands: dict[OnTicket, np.ndarray] = {(): hand}
        for place in range(self.ticket):
            hands = self.draw(hands, opened * self.ticket + place)
        return hands[()]

    def _weight_that_advances(self, axis: int, place: int) -> np.ndarray:
        (first, *others), held = self.axes[axis], self.held[axis]
        weight, top = self._draw_terms[first].weights[place], self.shape[axis] - 1
        return weight * (top - held) if others else np.maximum(weight - self._used * held, 0) * (held < top)

    def _step(self, hand: np.ndarray, chances: Sequence[np.ndarray]) -> np.ndarray:
        after = hand * np.maximum(1 - sum(chances), 0)
        for axis, chance in enumerate(chances):
            _advance(after, hand * chance, axis - len(self.axes))
        return after

    def _pity_sides(self, pity: PityStates) -> list[tuple[Any, list[np.ndarray]]]:
        """For each side: how it moves the counters, and the chance that one of its pieces advances each axis."""
        sides = []
        for side, moves in pity.moves.items():
            on_side = (self._draw_terms[axis[0]].side == side for axis in self.axes)
            chances = [on * weight / pity.weights[side] for on, weight in zip(on_side, self._advancing[0], strict=True)]
            sides.append((moves, chances))
        return sides

    def _draw_with_pity(self, hand: np.ndarray) -> np.ndarray:
        by_state = hand.reshape(len(hand), -1)
        return np.sum([self._step((moves @ by_state).reshape(hand.shape), on) for moves, on in self._sides], axis=0)

    def _ticket_paths(self) -> list[dict[OnTicket, list[tuple[OnTicket, int | None, np.ndarray, np.ndarray]]]]:
        """By place on a ticket and what is on it: (what then is, the axis, the chances of an old kind and a new)."""
        followed = {piece for axis in self.axes for piece in axis}
        rest = Counter(terms.weights[0] for piece, terms in enumerate(self._draw_terms) if piece not in followed)
        groups = [(self._draw_terms[axis[0]].weights[0], len(axis)) for axis in self.axes] + list(rest.items())
        paths, tickets, size = [], {tuple[int, ...](): 1.0}, len(self.axes)
        for place in range(self.ticket):
            if len(tickets) * len(groups) > _MOST_TICKET_PATHS:
                raise TooLarge
            # The other pieces matter only through the weight that they take away, so they are summed out.
            longer, flows = (
                defaultdict[OnTicket, float](float),
                defaultdict[OnTicket, np.ndarray](lambda: np.zeros(size + 1)),
            )
            for taken, chance in tickets.items():
                left = np.array([weight * (kinds - taken.count(group)) for group, (weight, kinds) in enumerate(groups)])
                left *= chance / left.sum()
                flows[tuple(group for group in taken if group < size)] += np.append(left[:size], left[size:].sum())
                for group in np.flatnonzero(left).tolist() if place + 1 < self.ticket else ():
                    longer[tuple(sorted((*taken, group)))] += left[group]
            paths.append({on: list(self._moves(on, flow / flow.sum(), place)) for on, flow in flows.items()})
            tickets = longer
        return paths

    def _moves(
        self, on_ticket: OnTicket, chances: np.ndarray, place: int
    ) -> Iterator[tuple[OnTicket, int | None, np.ndarray, np.ndarray]]:
        for axis in np.flatnonzero(chances).tolist():
            if axis == len(self.axes):
                yield on_ticket if place + 1 < self.ticket else (), None, chances[axis], np.zeros(())
                continue
            kinds, lacked = len(self.axes[axis]), self.shape[axis] - 1 - self.held[axis]
            new = np.minimum(lacked / (kinds - on_ticket.count(axis)), 1)
            then = tuple(sorted((*on_ticket, axis))) if place + 1 < self.ticket else ()
            yield then, axis, chances[axis] * (1 - new), chances[axis] * new


def _advance(hand: np.ndarray, moving: np.ndarray, axis: int) -> None:
    """Add `moving` to `hand`, one step on along an axis that is counted from the end."""
    hand.swapaxes(axis, 0)[1:] += moving.swapaxes(axis, 0)[:-1]
