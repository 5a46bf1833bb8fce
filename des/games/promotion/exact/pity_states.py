"""What a player's pity counters remember, as the states of a Markov chain."""

import math
from itertools import count

import numpy as np
import scipy  # scipy.sparse is slow to load, and loads at its first use

from des.games.promotion.exact.hand_odds import TooLarge
from des.games.promotion.rules.pity import new_pity, pity_chance
from des.games.promotion.spec.promotion import PromotionSpec

_LONGEST_COUNT, _MOST_STATES = 100_000, 1_000_000
Side = tuple[tuple[bool, bool], ...]
"""All that pity knows of a piece. By counter: whether it is one of its pieces, and whether it is the guaranteed one."""


def sides_of(game: PromotionSpec) -> list[Side]:
    """By piece."""
    counters = [(set(game.positions(counter.pieces)), counter.guarantee) for counter in game.counters]
    return [
        tuple((piece in own, name == guarantee) for own, guarantee in counters)
        for piece, name in enumerate(game.pieces)
    ]


class PityStates:
    """A state holds, for each counter, the draws since its last piece and whether its guarantee is owed."""

    def __init__(self, game: PromotionSpec) -> None:
        self._counters, self._chances = game.counters, [_chances(game, number) for number in range(len(game.counters))]
        self._shape = [
            size
            for counter, chances in zip(self._counters, self._chances, strict=True)
            for size in (len(chances), 2 if counter.guarantee else 1)
        ]
        self.size = math.prod(self._shape)
        if self.size > _MOST_STATES:
            raise TooLarge
        places = np.indices(self._shape).reshape(len(self._shape), -1)
        self._misses, self._owed = places[::2], places[1::2]
        self.first = int(self._state([(counter.start, int(counter.owed)) for counter in self._counters]))
        self.weights: dict[Side, float] = {}
        """The sum of the ratios of each side's pieces."""
        for side, ratio in zip(sides_of(game), game.pieces.values(), strict=True):
            self.weights[side] = self.weights.get(side, 0) + ratio
        self.moves = {
            side: scipy.sparse.csr_array(
                (self._chance_of(side), (self._after(side), range(self.size))), (self.size,) * 2
            )
            for side in self.weights
        }
        """By side: [state after, state before] the chance of drawing one of its pieces."""

    def _state(self, by_counter: list[tuple[np.ndarray | int, np.ndarray | int]]) -> np.ndarray:
        """A count that is past the end of its chances stays at their last entry."""
        places = np.broadcast_arrays(*(place for pair in by_counter for place in pair))
        return np.asarray(np.ravel_multi_index(places, self._shape, mode="clip"))

    def _after(self, side: Side) -> np.ndarray:
        return self._state(
            [
                (0 * misses, int(not is_guaranteed)) if is_own else (misses + 1, owed)
                for (is_own, is_guaranteed), misses, owed in zip(side, self._misses, self._owed, strict=True)
            ]
        )

    def _chance_of(self, side: Side) -> np.ndarray:
        """Each counter takes its chance from what the earlier ones leave. The rest goes to the pieces of none."""
        chance, left = np.zeros(self.size), np.ones(self.size)
        for number, (is_own, is_guaranteed) in enumerate(side):
            taken = np.minimum(self._chances[number][self._misses[number]], left)
            left -= taken
            if is_own:
                own = math.fsum(weight for other, weight in self.weights.items() if other[number][0])
                chance += taken * np.where(self._owed[number], is_guaranteed, self.weights[side] / own)
        return chance if any(is_own for is_own, _ in side) else left


def _chances(game: PromotionSpec, number: int) -> np.ndarray:
    """Of a counter's piece, by the draws since its last. The final entry holds from then on."""
    pity, counter, chances = new_pity(game, 0), game.counters[number], []
    for draw in count(1):
        chances.append(pity_chance(pity, number, draw))
        if chances[-1] == 1 or not (counter.hard or counter.step):
            break
        if draw > _LONGEST_COUNT:
            raise TooLarge
    return np.array(chances)
