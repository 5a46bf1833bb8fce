"""Each prize's mean wins in a game of segments, by a calculation that shares nothing with the engines.

It holds for instant wins and sets of different pieces, from a pool that does not run dry.
"""

import numpy as np
from scipy import stats

import des

_MOST_SETS = 30


def hands_by_size(game: des.Promotion) -> tuple[np.ndarray, np.ndarray]:
    """The sizes of a hand in pieces, and the mean number of players who have each."""
    hands = np.zeros(1)
    for segment in game.players.segments or ():
        tickets, rounded_up = divmod(segment.pieces_per_visit, 1)
        chances: np.ndarray = np.ones(1)
        for comes in segment.chances(game.days):
            today = np.bincount(
                [0, int(tickets), int(tickets) + 1], [1 - comes, comes * (1 - rounded_up), comes * rounded_up]
            )
            chances = np.convolve(chances, today)
        hands = np.polynomial.polynomial.polyadd(hands, segment.count * game.forecast.turnout.mean * chances)
    return np.arange(len(hands)) * game.tickets.pieces, hands


def sets_held(shares: np.ndarray, sizes: np.ndarray, most_sets: int) -> np.ndarray:
    """By size, the mean number of whole sets in a hand, counting no more than `most_sets`."""
    # `chances[k, m]` is the chance that m pieces, all of the kinds taken so far, hold over k copies of each.
    pieces = np.arange(stats.binom.isf(1e-14, sizes[-1], shares.sum()) + 1)
    chances = 1.0 * (pieces > np.arange(most_sets)[:, None])
    of_next_kind = pieces[:, None] - pieces
    for share in (shares / shares.cumsum())[1:]:
        split = stats.binom.pmf(of_next_kind, pieces[:, None], share)
        chances = np.array([(split * (of_next_kind > sets)) @ chances[sets] for sets in range(most_sets)])
    return stats.binom.pmf(pieces, sizes[:, None], shares.sum()) @ chances.sum(axis=0)


def mean_wins(game: des.Promotion) -> np.ndarray:
    """The board comes last, and counts every finisher."""
    (sizes, hands), copies = hands_by_size(game), np.array(list((game.print_order or game.pieces).values()))
    wins = []
    for prize in game.every_prize:
        pieces = list(game.ways(prize)[0])
        shares = copies[pieces] / copies.sum()
        if len(pieces) == 1:
            wins.append(hands @ sizes * shares[0])
        else:
            wins.append(hands @ sets_held(shares, sizes, 1 if prize is game.grand_prize else _MOST_SETS))
    return np.array(wins)


def standard_errors(result: des.Result, expected: np.ndarray) -> np.ndarray:
    """How far each prize's mean wins are from those expected."""
    table = result.table("prizes")
    wins, errors = table["wins"].to_numpy(copy=True), (table["wins_high"] - table["wins_low"]).to_numpy() / 3.92
    wins[len(expected) - 1] = wins[len(expected) - 1 :].sum()
    return (wins[: len(expected)] - expected) / errors[: len(expected)]
