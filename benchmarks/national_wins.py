"""Each prize's mean wins in a game of segments, by a calculation that shares nothing with the engines.

It holds for instant wins and sets of different pieces, from a pool that does not run dry.
"""

from itertools import combinations

import numpy as np
from scipy import stats

import des


def hands_by_size(game: des.Promotion) -> tuple[np.ndarray, np.ndarray]:
    """The sizes of a hand in pieces, and the mean number of players who have each."""
    hands = np.zeros(1)
    for segment in game.players.segments or ():
        tickets, rounded_up = divmod(segment.pieces_per_visit, 1)
        chances = np.ones(1)
        for comes in segment.chances(game.days):
            today = np.bincount(
                [0, int(tickets), int(tickets) + 1], [1 - comes, comes * (1 - rounded_up), comes * rounded_up]
            )
            chances = np.convolve(chances, today)
        hands = np.polynomial.polynomial.polyadd(hands, segment.count * game.forecast.turnout.mean * chances)
    return np.arange(len(hands)) * game.tickets.pieces, hands


def first_sets(shares: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """By size, the chance of holding every kind: by inclusion and exclusion."""
    subsets = (
        subset for count in range(len(shares) + 1) for subset in combinations(shares.astype(np.longdouble), count)
    )
    return np.sum([(-1) ** len(subset) * (1 - np.sum(subset)) ** sizes for subset in subsets], axis=0).astype(float)


def further_sets(shares: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """These come only to large hands, in which the kinds are nearly independent."""
    return np.sum([stats.binom.sf(held, sizes, shares[:, None]).prod(axis=0) for held in range(1, 30)], axis=0)


def mean_wins(game: des.Promotion) -> np.ndarray:
    """The board comes last, and counts every finisher."""
    (sizes, hands), copies = hands_by_size(game), np.array(list((game.print_order or game.pieces).values()))
    wins = []
    for prize in game.every_prize:
        pieces = list(game.ways(prize)[0])
        shares = copies[pieces] / copies.sum()
        if len(pieces) == 1:
            wins.append(hands @ sizes * shares[0])
        elif prize is game.grand_prize:
            wins.append(hands @ first_sets(shares, sizes))
        else:
            wins.append(hands @ (first_sets(shares, sizes) + further_sets(shares, sizes)))
    return np.array(wins)


def standard_errors(result: des.Result, expected: np.ndarray) -> np.ndarray:
    """How far each prize's mean wins are from those expected."""
    table = result.table("prizes")
    wins, errors = table["wins"].to_numpy(copy=True), (table["wins_high"] - table["wins_low"]).to_numpy() / 3.92
    wins[len(expected) - 1] = wins[len(expected) - 1 :].sum()
    return (wins[: len(expected)] - expected) / errors[: len(expected)]
