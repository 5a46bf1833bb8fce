"""The chance that a counted player's pieces win nothing, from a fixed sample, where no sum gives it."""

from collections.abc import Callable
from functools import cache

import numpy as np

from des.games.promotion.engines.bulk.solo import SoloState, any_players, play

# The standard error of a share is at most 0.001, or 0.0016 where hands are so large that time allows only the fewest.
_SAMPLE, _FEWEST, _MOST_PIECES = 300_000, 120_000, 3e7
_CELLS_AT_ONCE = 5_000_000


class WinlessSample:
    def __init__(
        self, solo: SoloState, players: np.ndarray, pieces: np.ndarray, hands: Callable[[int], np.ndarray]
    ) -> None:
        """Each row has so many `players`, who draw so many `pieces` on average.

        `hands(stage)[row, n]` is in proportion to the chance of n tickets, if the pool runs dry at that stage.
        """
        shares = (0.8 * players / max(players.sum(), 1e-9) + 0.2 / len(players)) * (players > 0)
        size = np.clip(_MOST_PIECES / max(shares @ pieces, 1), _FEWEST, _SAMPLE)
        rows, rng = np.repeat(np.arange(len(shares)), 1 + (shares * size).astype(np.int64)), np.random.default_rng(0)
        batches = np.array_split(
            rows, 1 + len(rows) * (len(solo.prizes.uses) + 4 * len(solo.has_stock)) // _CELLS_AT_ONCE
        )
        tickets, sure_win, stock_wins = map(
            np.concatenate, zip(*(_play(solo, each, rng) for each in batches), strict=True)
        )
        # In order of their first win of a prize with no limit, and with those who never win last.
        never_wins = np.isinf(sure_win) & np.isinf(stock_wins).all(axis=1)
        order = np.lexsort((never_wins, sure_win))
        winners = order[: np.count_nonzero(~never_wins)]
        self._rows, self._tickets, self._sure_win = rows[order], tickets[order], sure_win[winners]
        self._stock_wins = dict(zip(np.flatnonzero(solo.has_stock), stock_wins[winners].T.copy(), strict=True))
        self._hands, self._weighted = hands, cache(self._weights)

    def chances(self, stage: int, dry_at: float, gone_at: np.ndarray) -> np.ndarray:
        """By row, if each prize's stock goes at that time."""
        weights, never_wins = self._weighted(stage)
        rest = slice(self._sure_win.searchsorted(dry_at), len(self._sure_win))
        too_late = weights[rest].copy()
        for prize, first_win in self._stock_wins.items():
            too_late *= first_win[rest] >= min(gone_at[prize], dry_at)
        return never_wins + np.bincount(self._rows[rest], too_late, len(never_wins))

    def _weights(self, stage: int) -> tuple[np.ndarray, np.ndarray]:
        """By player, and their sum by row for those who never win. Each size of hand counts for its exact chance."""
        rows, chances, winners = self._rows, self._hands(stage), len(self._sure_win)
        cells = np.ravel_multi_index((rows, self._tickets), chances.shape, mode="clip")
        weights = chances.ravel()[cells] / np.bincount(cells)[cells] + 1e-300
        weights /= np.bincount(rows, weights)[rows]
        return weights, np.bincount(rows[winners:], weights[winners:], len(chances))


def _play(solo: SoloState, rows: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Players' tickets, the time of their first win of any prize with no limit, and of each prize that has one."""
    played = play(solo, any_players(rows, rng))
    sure_win = played.first_win[:, ~solo.has_stock].min(axis=1, initial=np.inf)
    return played.drawn.sum(axis=1) // solo.terms.ticket_size, sure_win, played.first_win[:, solo.has_stock]
