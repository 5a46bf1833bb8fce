"""A hand followed draw by draw, for distinct tickets, pity and buying, under which its pieces are no plain sample.

The hand is a table of chances with an axis for each group of pieces that matter. Like pieces, of which one copy is
enough, share an axis that counts the kinds held: an album of 682 stickers has 683 states.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count

import numpy as np

from des.games.promotion.exact.hand_odds import TooLarge
from des.games.promotion.rules.pity import new_pity, pity_chance
from des.games.promotion.spec.promotion import Needs, PromotionSpec

_MOST_STATES, _MOST_TICKET_PATHS = 2_000_000, 300_000
_COST_OF_A_STEP = 3_000  # Python's own share, in table cells
OnTicket = tuple[int, ...]
"""The pieces so far on a distinct ticket, by axis."""


def draw_terms(game: PromotionSpec) -> list[tuple[float, bool, bool]]:
    """By piece, all that decides how it is drawn: its weight, whether pity gives it, and whether it is guaranteed."""
    rare = set(game.positions(game.pity.pieces) if game.pity else ())
    weights = (game.print_order or game.pieces).items()
    guarantee = game.pity and game.pity.guarantee
    return [(float(weight), piece in rare, name == guarantee) for piece, (name, weight) in enumerate(weights)]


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
        self._hits = _pity_chances(game) if game.pity else None
        self._memory = () if self._hits is None else (2, len(self._hits))
        if math.prod(self.shape + self._memory) > _MOST_STATES:
            raise TooLarge
        self.held = np.ogrid[tuple(map(slice, self.shape))]
        self._distinct = self._ticket_paths() if game.tickets.distinct and self.ticket > 1 else None
        self._used = int(game.print_order is not None)
        self._total = math.fsum(weight for weight, _, _ in self._draw_terms)
        self._advancing = [self._weight_that_advances(axis) for axis in range(len(self.axes))]
        self._sides = self._pity_sides() if game.pity else []
        steps = self.ticket * len(self.axes) * (3 if game.pity else 1)
        if self._distinct:
            steps = sum(len(moves) for place in self._distinct for moves in place.values())
        self.work = steps * (math.prod(self.shape + self._memory) + _COST_OF_A_STEP)
        """For one ticket."""

    def empty(self) -> np.ndarray:
        """A new hand. With pity, two axes come first: whether the guarantee is owed, and the draws since a hit."""
        hand = np.zeros(self._memory + self.shape)
        hand.flat[0] = 1
        return hand

    def without_memory(self, hand: np.ndarray) -> np.ndarray:
        return hand.sum(axis=(0, 1)) if self._memory else hand

    def missing(self, needs: Needs) -> np.ndarray:
        """The pieces that each state lacks. `needs` takes in the whole of each axis that it touches."""
        lacks = np.zeros(self.shape, np.int64)
        for axis, held in zip(self.axes, self.held, strict=True):
            lacks += np.maximum(needs.get(axis[0], 0) * len(axis) - held, 0)
        return lacks

    def draw(self, hands: dict[OnTicket, np.ndarray], drawn: int) -> dict[OnTicket, np.ndarray]:
        """The hand after one more piece, given the number `drawn` before it. Between tickets its only key is ()."""
        if self._hits is not None:
            return {(): self._draw_with_pity(hands[()], self._hits)}
        if not self._distinct:
            left = self._total - self._used * drawn
            return {(): self._step(hands[()], [weight / left for weight in self._advancing])} if left > 0 else hands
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

    def _weight_that_advances(self, axis: int) -> np.ndarray:
        (first, *others), held = self.axes[axis], self.held[axis]
        weight, top = self._draw_terms[first][0], self.shape[axis] - 1
        return weight * (top - held) if others else np.maximum(weight - self._used * held, 0) * (held < top)

    def _step(self, hand: np.ndarray, chances: Sequence[np.ndarray]) -> np.ndarray:
        after = hand * np.maximum(1 - sum(chances), 0)
        for axis, chance in enumerate(chances):
            _advance(after, hand * chance, axis - len(self.axes))
        return after

    def _pity_sides(self) -> list[tuple[float, list[np.ndarray]]]:
        """For the common pieces, the guaranteed one and the other pity pieces: their weight, and each axis's chance."""
        sides = []
        for side in (False, False), (True, True), (True, False):
            total = math.fsum(terms[0] for terms in self._draw_terms if terms[1:] == side)
            on_side = (self._draw_terms[axis[0]][1:] == side for axis in self.axes)
            sides.append(
                (total, [on * weight / (total or 1) for on, weight in zip(on_side, self._advancing, strict=True)])
            )
        return sides

    def _draw_with_pity(self, hand: np.ndarray, hits: np.ndarray) -> np.ndarray:
        (_, common), (sure, guaranteed), (unsure, others) = self._sides
        hits = hits.reshape(-1, *[1] * len(self.axes))
        (free, owed), missed = (hand * hits).sum(axis=1), self._step(hand * (1 - hits), common)
        after = np.zeros_like(hand)
        after[:, 1:] = missed[:, :-1]
        after[:, -1] += missed[:, -1]
        after[0, 0] += self._step(owed + free * sure / (sure + unsure), guaranteed)
        after[int(sure > 0), 0] += self._step(free * unsure / (sure + unsure), others)
        return after

    def _ticket_paths(self) -> list[dict[OnTicket, list[tuple[OnTicket, int | None, np.ndarray, np.ndarray]]]]:
        """By place on a ticket and what is on it: (what then is, the axis, the chances of an old kind and a new)."""
        followed = {piece for axis in self.axes for piece in axis}
        rest = Counter(terms[0] for piece, terms in enumerate(self._draw_terms) if piece not in followed)
        groups = [(self._draw_terms[axis[0]][0], len(axis)) for axis in self.axes] + list(rest.items())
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


def _pity_chances(game: PromotionSpec) -> np.ndarray:
    """Of a pity piece, by the draws since the last. The final entry holds from then on."""
    assert game.pity
    pity, chances = new_pity(game, 0), []
    for draw in count(1):
        chances.append(pity_chance(pity, draw))
        if chances[-1] == 1 or not (game.pity.hard or game.pity.step):
            break
        if draw > _MOST_STATES / 20:
            raise TooLarge
    return np.array(chances)
