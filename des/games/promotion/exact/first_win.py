"""The ticket on which a hand first wins, and the pieces that are then bought."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from des.games.promotion.exact.chain import HandChain, draw_terms
from des.games.promotion.spec.promotion import Needs, PromotionSpec


class FirstWin:
    """Any of `ways` wins. A buyer may lack `up_to` pieces of the one way, among `for_sale`."""

    def __init__(self, game: PromotionSpec, ways: Sequence[Needs], up_to: int = 0, for_sale: set[int] | None = None):
        instant = {piece for way in ways if sum(way.values()) == 1 for piece in way}
        sets, for_sale = [way for way in ways if not instant & set(way)], for_sale or set()
        depths, uses, terms = dict.fromkeys(instant, 1), defaultdict(list), draw_terms(game)
        for number, way in enumerate(sets):
            for piece, copies in way.items():
                depths[piece] = max(copies, depths.get(piece, 0))
                uses[piece].append(number)
        self._up_to, self._for_sale, self._varies = up_to, len(for_sale), bool(up_to) and set(depths) != for_sale
        self._alike = max(depths.values()) == 1 == len({terms[piece] for piece in depths})
        roles = {piece: (*uses[piece], piece in for_sale and not self._alike) for piece in depths}
        self.chain = chain = HandChain(game, depths, roles)
        self._won = np.zeros(chain.shape, bool)
        for axis, held in zip(chain.axes, chain.held, strict=True):
            self._won |= (held > 0) & (axis[0] in instant)
        for way in sets:
            unsold = {piece: copies for piece, copies in way.items() if piece not in for_sale}
            self._won |= (chain.missing(way) <= up_to) & (chain.missing(unsold) == 0)
        self._sets = sets

    def by_ticket(self) -> Iterator[tuple[np.ndarray, float]]:
        """For each ticket: the chance that it brings the win, by the pieces then bought; and of no win yet."""
        if not self._varies:
            return self._ticket_by_ticket()
        return self._in_any_order() if self._alike else self._draw_by_draw()

    def _ticket_by_ticket(self) -> Iterator[tuple[np.ndarray, float]]:
        hand, all_bought = self.chain.empty(), np.arange(self._up_to + 1) == self._up_to
        for ticket in count():
            hand = self.chain.open_ticket(hand, ticket)
            wins = hand.sum(where=self._won)
            np.copyto(hand, 0, where=self._won)
            yield all_bought * wins, float(hand.sum())

    def _draw_by_draw(self) -> Iterator[tuple[np.ndarray, float]]:
        chain, hands = self.chain, {tuple[int, ...](): self.chain.empty()}
        bought = chain.missing(self._sets[0])[self._won]
        for ticket in count():
            wins = np.zeros(self._up_to + 1)
            for place in range(chain.ticket):
                hands = chain.draw(hands, ticket * chain.ticket + place)
                for hand in hands.values():
                    wins += np.bincount(bought, chain.without_memory(hand)[self._won], len(wins))
                    np.copyto(hand, 0, where=self._won)
            yield wins, float(hands[()].sum())

    def _in_any_order(self) -> Iterator[tuple[np.ndarray, float]]:
        """Like pieces first show in a random order, whenever they do. A buyer buys its tail of pieces for sale."""
        chain, last = self.chain, np.arange(self._up_to)
        at_least = np.cumprod([1, *np.maximum(self._for_sale - last, 0) / (chain.shape[0] - 1 - last), 0])
        buys, hand, before = -np.diff(at_least), chain.empty(), np.zeros(self._up_to + 1)
        for ticket in count():
            held = chain.without_memory(hand := chain.open_ticket(hand, ticket))
            near = np.cumsum(held[::-1])[: len(buys)]
            yield buys * np.maximum(near - before, 0), float(buys @ np.cumsum(held)[-2::-1][: len(buys)])
            before = near
