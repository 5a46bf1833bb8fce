"""How the wins of the hands with no rare piece vary, and vary together. Measured once, on a sample of hands.

Most of their variance is in the pieces that are issued, which a run draws exactly; so wins are regressed on those.
Importance sampling adds hands that win a scarce prize or hold a scarce kind, and weights them by their exact odds.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from des.games.promotion.engines.bulk.counts import square_root
from des.games.promotion.engines.bulk.means import prizes_of
from des.games.promotion.engines.bulk.solo import Chosen, SoloState, any_players, play
from des.games.promotion.engines.bulk.together import Together, group
from des.games.promotion.rules.calendar import EARLY
from des.games.promotion.rules.pool import unlimited_pool
from des.games.promotion.rules.prizes import NOTHING
from des.games.promotion.spec.prizes import GrandPrize, Prize
from des.games.promotion.spec.promotion import Needs, PromotionSpec

_PLAIN_HANDS, _ADDED_HANDS, _FEWEST_HANDS = 30_000, 4_000, 3_000
_MOST_PIECES, _MOST_CELLS = 6e6, 8e6
_SCARCE = 0.05  # wins, or copies, in a hand


@dataclass(frozen=True)
class WinVariance:
    """By prize. The first four are of its count, which for a scarce prize is of winners: see `together`."""

    per_piece: np.ndarray
    """The wins that one more piece brings."""
    per_kind: np.ndarray
    """[prize, kind]: the wins that one more copy brings, in place of an average piece."""
    dispersion: np.ndarray
    """The variance that is left, for each win."""
    blend: np.ndarray
    """Turns independent normal scores into ones that are correlated as those remainders are."""
    gain: np.ndarray
    """What multiplies the mean wins, to correct their `fresh_starts`."""
    bought: np.ndarray
    """Pieces, for each win."""
    together: Together


@dataclass(frozen=True)
class _Stratum:
    """Sample hands that are given `needs`, and draw the rest."""

    needs: Needs
    by_size: np.ndarray
    hands: float


def fresh_starts(game: PromotionSpec, solo: SoloState, shares: np.ndarray, most: int) -> np.ndarray | None:
    """[prize, n]: roughly, the further wins of buyers who surrender their first set, and so start the second afresh.

    No sum gives them, since they depend on the order of the draws. None if nobody both buys and surrenders.
    """
    if not (most and any(prize.surrender and prize.buy_missing for prize in game.prizes)):
        return None
    sizes = np.unique(np.geomspace(1, most, 24).round().astype(np.int64))
    hands = int(min(_ADDED_HANDS, _MOST_PIECES / sizes.sum(), _MOST_CELLS / len(sizes) / len(shares)))
    solo, chosen = _for_any_size(solo, shares, most), any_players(sizes.repeat(hands), np.random.default_rng(1))
    more = (play(solo, chosen).wins - _wins_if_kept(solo, chosen)).reshape(len(sizes), hands, -1).mean(axis=1)
    return np.array([np.interp(np.arange(most + 1), sizes, each) for each in more.T])


def _for_any_size(solo: SoloState, shares: np.ndarray, most: int) -> SoloState:
    """A player of row n draws n pieces, at one visit."""
    habits = solo.habits._replace(
        source=EARLY, days=1, daily_limit=most + 1, intensity=1.0, pieces=np.arange(most + 1.0)
    )
    terms, pool = solo.terms.for_everybody(most + 1), unlimited_pool(list(shares))
    return solo._replace(habits=habits, boosts=np.ones(1, np.int64), terms=terms._replace(ticket_size=1), pool=pool)


def _wins_if_kept(solo: SoloState, chosen: Chosen) -> np.ndarray:
    terms = solo.prizes.terms.copy()
    terms["surrender"] = False
    return play(solo._replace(prizes=solo.prizes._replace(terms=terms)), chosen).wins


def _bought(solo: SoloState, chosen: Chosen, weight: np.ndarray) -> np.ndarray:
    """By prize. Every hand of the sample buys, since too few would if buyers are rare."""
    markets, bought = solo.buying.markets, np.zeros(len(solo.prizes.terms) - (solo.prizes.grand != NOTHING))
    if len(markets):
        everyone = markets.copy()
        everyone["chance"] = 1
        played = play(solo._replace(buying=solo.buying._replace(markets=everyone)), chosen)
        bought[markets["prize"]] = weight @ played.bought[:, markets["prize"]] * markets["chance"]
    return bought


def measure(
    game: PromotionSpec,
    solo: SoloState,
    shares: np.ndarray,
    means: np.ndarray,
    fresh: np.ndarray | None,
    crowd: np.ndarray,
) -> WinVariance:
    """`crowd[row, n]` players hold n pieces, of each kind by its share, and win `means[prize, n]`, `fresh` included."""
    hands, rng = crowd.sum(axis=0), np.random.default_rng(0)
    chosen, strata = _sample(_strata(game, shares, means, hands), len(shares) + len(means), rng)
    solo = _for_any_size(solo, shares, len(hands) - 1)
    played, size = play(solo, chosen), chosen.row
    weight = hands[size] / sum(_density(stratum, shares, played.drawn, size) for stratum in strata)
    seen, gain = weight @ played.wins, np.ones(len(means))
    if fresh is not None:
        gain = _ratio(seen, weight @ (_wins_if_kept(solo, chosen) + fresh.T[size]), 1)
    bought = _ratio(_bought(solo, chosen, weight), seen, 0)
    together, counts = group(played.wins, weight, np.array([_is_instant(game, each) for each in prizes_of(game)]))
    means, seen = together.to_counts @ (means * gain[:, None]), weight @ counts

    root = np.sqrt(weight)[:, None]
    scale = _ratio(np.ones(len(shares)), np.sqrt(shares), 0)
    kinds, wins = root * scale * (played.drawn - np.outer(size, shares)), root * (counts - means.T[size])
    slopes = np.linalg.lstsq(kinds.T @ kinds, kinds.T @ wins, rcond=1e-10)[0]
    # The sample's error in a scarce prize's variance is mostly its error in the mean, which is known.
    total = (means @ hands).clip(0)
    rest = (wins - kinds @ slopes) * np.sqrt(_ratio(total, seen, 0))
    per_piece, by_size = _size_effects(means, crowd)
    covariance = rest.T @ rest + by_size + np.diag(total * (seen == 0))
    variance = np.diag(covariance).clip(0)
    blend = _blend(covariance, np.sqrt(variance) * (variance > 1e-12 * total))
    return WinVariance(per_piece, slopes.T * scale, _ratio(variance, total, 1), blend, gain, bought, together)


def _is_instant(game: PromotionSpec, prize: Prize | GrandPrize) -> bool:
    """Whether every copy of its pieces wins it, and nothing else does."""
    has_cap = isinstance(prize, GrandPrize) or prize.per_player is not None
    return not has_cap and all(sum(way.values()) == 1 for way in game.ways(prize))


def _ratio(part: np.ndarray, divisor: np.ndarray, otherwise: float) -> np.ndarray:
    return np.divide(part, divisor, out=np.full(np.shape(part), float(otherwise)), where=divisor > 0)


def _strata(game: PromotionSpec, shares: np.ndarray, means: np.ndarray, hands: np.ndarray) -> list[_Stratum]:
    sizes = np.arange(len(hands))
    by_piece = hands * sizes / (hands @ sizes)
    strata = [_Stratum({}, by_piece, _PLAIN_HANDS)]
    scarce = np.flatnonzero((shares > 0) & (shares * (by_piece @ sizes) < _SCARCE)).tolist()
    strata += [_Stratum({kind: 1}, by_piece, min(_ADDED_HANDS, _PLAIN_HANDS / len(scarce))) for kind in scarce]
    for prize, wins in zip(prizes_of(game), means, strict=True):
        ways = [way for way in _least_needed(game, prize, shares) if shares[list(way)].all()]
        for way in ways if by_piece @ wins < _SCARCE else ():
            winners = hands * wins * (sizes >= sum(way.values()))
            if winners.any():
                strata.append(_Stratum(way, winners / winners.sum(), _ADDED_HANDS / len(ways)))
    return strata


def _least_needed(game: PromotionSpec, prize: Prize | GrandPrize, shares: np.ndarray) -> list[Needs]:
    """A buyer is likeliest to lack the scarcest pieces."""
    ways = game.ways(prize)
    if not (prize.buy_missing and prize.buy_missing.chance):
        return ways
    needs, spare = dict(ways[0]), prize.buy_missing.up_to
    for piece in sorted(game.for_sale(prize), key=lambda piece: (shares[piece], piece)):
        bought = min(spare, needs[piece])
        needs[piece], spare = needs[piece] - bought, spare - bought
    return [*ways, {piece: copies for piece, copies in needs.items() if copies}]


def _sample(strata: list[_Stratum], width: int, rng: np.random.Generator) -> tuple[Chosen, list[_Stratum]]:
    """As many of the strata's hands as time and memory allow. A hand's row is its size."""
    pieces = sum(stratum.hands * stratum.by_size @ np.arange(len(stratum.by_size)) for stratum in strata)
    share = min(
        1,
        max(_MOST_PIECES / pieces, _FEWEST_HANDS / _PLAIN_HANDS),
        _MOST_CELLS / width / sum(stratum.hands for stratum in strata),
    )
    strata = [_Stratum(stratum.needs, stratum.by_size, np.ceil(stratum.hands * share)) for stratum in strata]
    sizes, given, places, added = [], [], [], []
    for stratum in strata:
        count, needs = int(stratum.hands), np.repeat(list(stratum.needs), list(stratum.needs.values())).astype(np.int64)
        running = stratum.by_size.cumsum()
        size = running.searchsorted((np.arange(count) + rng.random(count)) / count * running[-1], "right")
        gaps = rng.multinomial(size - len(needs), rng.dirichlet(np.ones(len(needs) + 1), count))
        sizes.append(size)
        given.append(np.full(count, len(needs)))
        places.append((np.cumsum(gaps[:, :-1] + 1, axis=1) - 1).ravel())
        added.append(rng.permuted(np.tile(needs, (count, 1)), axis=1).ravel())
    first = np.append(0, np.concatenate(given).cumsum())
    chosen = any_players(np.concatenate(sizes), rng)
    return chosen._replace(first=first, place=np.concatenate(places), piece=np.concatenate(added)), strata


def _density(stratum: _Stratum, shares: np.ndarray, drawn: np.ndarray, size: np.ndarray) -> np.ndarray:
    """How often a stratum gives each hand, for each time that one player with a hand of its size would draw it."""
    kinds, copies = list(stratum.needs), np.array(list(stratum.needs.values()))
    density, has = np.zeros(len(size)), np.flatnonzero((drawn[:, kinds] >= copies).all(axis=1))
    held, held_size = drawn[has][:, kinds], size[has]
    ways = (gammaln(held + 1) - gammaln(held - copies + 1) - copies * np.log(shares[kinds])).sum(axis=1)
    ways -= gammaln(held_size + 1) - gammaln(held_size - copies.sum() + 1)
    density[has] = stratum.hands * stratum.by_size[held_size] * np.exp(np.minimum(ways, 600))
    return density


def _size_effects(means: np.ndarray, crowd: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where a row's hands differ in size: the slope of wins on the pieces in all, and the covariance that is left."""
    figures = np.vstack([np.arange(crowd.shape[1]), means])
    covariance = np.zeros((len(figures), len(figures)))
    for hands in crowd[crowd.any(axis=1)]:
        some, weights = figures[:, hands > 0], hands[hands > 0]
        centred = some - np.average(some, axis=1, weights=weights)[:, None]
        covariance += centred * weights @ centred.T
    if covariance[0, 0] < 1e-6:
        totals = figures @ crowd.sum(axis=0)
        return totals[1:] / totals[0], covariance[1:, 1:]
    slopes = covariance[0, 1:] / covariance[0, 0]
    return slopes, covariance[1:, 1:] - np.outer(slopes, covariance[0, 1:])


def _blend(covariance: np.ndarray, spread: np.ndarray) -> np.ndarray:
    correlation = _ratio(covariance, np.outer(spread, spread), 0)
    np.fill_diagonal(correlation, 1)
    return square_root(correlation)
