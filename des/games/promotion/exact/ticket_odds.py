"""One player's odds by the tickets that they open, whichever way those are drawn."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from des.games.promotion.exact.chain import HandChain, draw_terms
from des.games.promotion.exact.first_win import FirstWin
from des.games.promotion.exact.hand_odds import HandOdds, TooLarge
from des.games.promotion.spec.prizes import GrandPrize, Prize
from des.games.promotion.spec.promotion import Needs, PromotionSpec

_MOST_WORK = 1e9  # table cells: some seconds
_MANY_PIECES = 60


def is_plain_sample(game: PromotionSpec) -> bool:
    """Whether each draw is by the pool alone, whatever came before it."""
    return not (game.pity or game.tickets.slots or (game.tickets.distinct and game.tickets.pieces > 1))


def most_sets(game: PromotionSpec, prize: Prize | GrandPrize) -> float:
    """How many times the whole pool completes a prize, if each winner who may buy pieces buys all they can."""
    complete_sets, printed = game.sets_printed(prize), list((game.print_order or {}).values())
    if not (printed and prize.buy_missing and prize.buy_missing.chance):
        return complete_sets
    (needs,), for_sale = game.ways(prize), game.for_sale(prize)
    enough, too_many = int(complete_sets), sum(printed) + 1
    while too_many - enough > 1:
        sets = (enough + too_many) // 2
        short = {piece: copies * sets - printed[piece] for piece, copies in needs.items()}
        short = {piece: copies for piece, copies in short.items() if copies > 0}
        fits = set(short) <= for_sale and sum(short.values()) <= sets * prize.buy_missing.up_to
        enough, too_many = (sets, too_many) if fits else (enough, sets)
    return enough


class TicketOdds:
    """Each method returns an array by the tickets opened, from 0 to `most`, or raises TooLarge."""

    def __init__(self, game: PromotionSpec, most: int) -> None:
        self.game, self.most, self._size = game, most, game.tickets.pieces
        self._sample = HandOdds.of(game, most * self._size) if is_plain_sample(game) else None
        self._draw_terms, self._work = draw_terms(game), 0.0
        self._singles: dict[Hashable, np.ndarray] = {}

    def any_win(self, ways: Sequence[Needs]) -> np.ndarray:
        """The chance of completing any of `ways`."""
        ways = [way for way in ways if sum(way.values()) <= self.most * self._size]
        if not ways:
            return np.zeros(self.most + 1)
        # The sums for a plain sample take a pass for each piece, where the chain takes like pieces together.
        in_sets = [self._draw_terms[piece] for way in ways if len(way) > 1 for piece in way]
        if self._sample and not (len(in_sets) > _MANY_PIECES and len(set(in_sets)) <= 2):
            with suppress(TooLarge, ValueError):
                return self._sample.any_win(ways)[:: self._size]
        return np.minimum(self._first_win(FirstWin(self.game, ways)).sum(axis=1), 1)

    def wins(self, ways: Sequence[Needs], cap: int | None) -> np.ndarray:
        """The mean wins of a prize: one set, or a way for each kind of duplicate."""
        possible = self.most * self._size // sum(ways[0].values())
        if cap == 1 or possible <= 1:
            return self.any_win(ways)
        if self._sample:
            return self._sample.wins(ways, cap)[:: self._size]
        if (cap is None or cap >= possible) and len(ways[0]) == 1:
            return np.sum([self._of_one_piece(*item) for way in ways for item in way.items()], axis=0)
        return self._counted(ways, min(cap or possible, possible))

    def buying(self, prize: Prize | GrandPrize) -> tuple[np.ndarray, np.ndarray]:
        """What a prize's `buy_missing` adds to its mean wins, and the mean pieces bought."""
        terms, ways = prize.buy_missing, self.game.ways(prize)
        if not (terms and terms.chance):
            return np.zeros(self.most + 1), np.zeros(self.most + 1)
        won = self._first_win(FirstWin(self.game, ways, terms.up_to, self.game.for_sale(prize)))
        sooner = np.maximum(won.sum(axis=1) - self.any_win(ways), 0)
        return terms.chance * sooner, terms.chance * won @ np.arange(terms.up_to + 1)

    def _afford(self, chain: HandChain, tickets: int) -> HandChain:
        if self._work + chain.work * tickets > _MOST_WORK:
            raise TooLarge
        self._work += chain.work * tickets
        return chain

    def _first_win(self, race: FirstWin) -> np.ndarray:
        """[tickets, pieces bought]: the chance of a win by then."""
        self._afford(race.chain, self.most)
        each = np.array([wins for wins, _ in islice(race.by_ticket(), self.most + 1)])
        return np.cumsum([0 * each[0], *each[:-1]], axis=0)

    def _of_one_piece(self, piece: int, copies: int) -> np.ndarray:
        if (key := (self._draw_terms[piece], copies)) not in self._singles:
            sets = self.most * self._size // copies
            self._singles[key] = self._copies(piece) if copies == 1 else self._counted([{piece: copies}], sets)
        return self._singles[key]

    def _copies(self, piece: int) -> np.ndarray:
        """A mean needs no memory of the hand, which is emptied after each ticket. Without pity, all are alike."""
        tickets = self.most if self.game.pity else 1
        chain = self._afford(HandChain(self.game, {piece: self._size}, {}), tickets)
        hand, means = chain.empty(), []
        for opened in range(tickets):
            hand = chain.open_ticket(hand, opened)
            means.append(chain.without_memory(hand) @ chain.held[0])
            hand[..., 0], hand[..., 1:] = hand.sum(axis=-1), 0
        return np.append(0, np.cumsum(np.resize(means, self.most)))

    def _counted(self, ways: Sequence[Needs], cap: int) -> np.ndarray:
        most_copies = self.most * (self._size if self.game.pity or self.game.tickets.slots else 1)
        depths = {piece: min(cap * copies, most_copies) for way in ways for piece, copies in way.items()}
        chain = self._afford(HandChain(self.game, depths, {}), self.most)
        held = {piece: copies for (piece,), copies in zip(chain.axes, chain.held, strict=True)}
        sets = (np.min(np.broadcast_arrays(*(held[piece] // way[piece] for piece in way)), axis=0) for way in ways)
        paid, hand, means = np.minimum(sum(sets), cap), chain.empty(), [0.0]
        for opened in range(self.most):
            hand = chain.open_ticket(hand, opened)
            means.append((chain.without_memory(hand) * paid).sum())
        return np.array(means)
