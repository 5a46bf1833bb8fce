"""Each piece's share of the draws in the long run, with any slots or pity. It is rough with several counters."""

import numpy as np

from des.games.promotion.spec.parts import Pity
from des.games.promotion.spec.promotion import PromotionSpec

_LONGEST_WAIT = 10_000  # draws


def shares_of_a_ticket(game: PromotionSpec) -> np.ndarray:
    """The chance that one piece of a ticket, picked at random, is each kind. Pity and distinct pieces are left out."""
    places = np.array([list(printed.values())] if (printed := game.print_order) else game.ratios_by_place, float)
    return (places / places.sum(axis=1, keepdims=True)).mean(axis=0)


def long_run_shares(game: PromotionSpec, ratios: np.ndarray) -> np.ndarray:
    """Of an unlimited pool with these ratios. Each counter is taken as if it were the only one, and ceilings last."""
    plain = ratios / ratios.sum()
    shares, is_counted = plain.copy(), np.zeros(len(ratios), bool)
    for number, counter in reversed(list(enumerate(game.counters))):
        pieces = sorted(set(game.positions(counter.pieces)))
        if len(pieces) == len(ratios) and not counter.guarantee:
            continue
        base = shares[pieces].sum()
        among = shares[pieces] / base
        if counter.guarantee:
            sure = pieces.index(game.positions([counter.guarantee])[0])
            among = np.where(np.arange(len(pieces)) == sure, 1, among) / (2 - among[sure])
        rate = max(base, 1 / (counter.hard or 1)) if game.is_ceiling(number) else _rate(counter, base)
        shares[pieces], is_counted[pieces] = rate * among, True
    if not is_counted.all():
        shares[~is_counted] *= max(1 - shares[is_counted].sum(), 1e-12) / plain[~is_counted].sum()
    return shares / shares.sum()


def _rate(counter: Pity, base: float) -> float:
    """One over the mean wait."""
    draw = np.arange(1, min(counter.hard or _LONGEST_WAIT, _LONGEST_WAIT))
    chance = np.minimum(1, base + (counter.step or 0) * np.maximum(0, draw - (counter.soft_from or 1) + 1))
    waiting = np.cumprod(np.append(1, 1 - chance))
    return max(base, 1 / waiting.sum() if counter.hard or waiting[-1] < 1e-3 else 0)
