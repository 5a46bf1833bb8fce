"""The mean wins of a segment's players by the tickets that they earn in all, for the `players` table.

A hand also holds the tickets that boosts add, and may be cut short by a dry pool or a stock that is gone. So the
chances of what is earned and what is added are carried through the days together.
"""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from des.games.promotion.engines.bulk.earners import Earners

_MOST_WORK = 1e9  # cells of one pass through the days: some seconds


def _most_added(earners: Earners) -> int:
    return min(int(earners.sizes[-1]), (earners.earned[0].shape[1] - 1) * (int(earners.boosts.max()) - 1))


def is_affordable(earners: Earners) -> bool:
    if not earners.are_segments:
        return True
    return earners.earned[1].size * (_most_added(earners) + 1) * len(earners.boosts) <= _MOST_WORK


def tells_visits(earners: Earners) -> bool:
    """Whether a total tells how many visits earned it. A visit's first ticket is the likeliest to win a moment."""
    return not earners.are_segments or not (earners.habits.pieces * earners.habits.intensity % 1).any()


class WinsByTotal:
    def __init__(self, earners: Earners, by_row: list[tuple[np.ndarray, np.ndarray]]) -> None:
        """For each row, by tickets held: a hand's mean wins of each prize, and its chance of no rare piece."""
        self._earners, self._size = earners, (earners.earned[1].shape[1], _most_added(earners) + 1)
        figures = [np.vstack([spared, spared * wins]) for wins, spared in by_row]
        padded = np.pad(figures, ((0, 0), (0, 0), (0, sum(self._size))), "edge")
        self._figures = sliding_window_view(padded, self._size[1], axis=2)[:, :, : self._size[0]]
        """[row, figure, earned, added]."""
        self._after = cache(self._after_days)

    def at(self, time: float) -> np.ndarray:
        """[prize, row, total]: the mean wins by this time. Within a day, a player has made its visit or not."""
        day, part = int(time), time % 1
        sums = self._after(day) if not part else (1 - part) * self._after(day) + part * self._after(day + 1)
        return np.divide(sums[1:], sums[0], out=np.zeros_like(sums[1:]), where=sums[0] > 0)

    def _after_days(self, days: int) -> np.ndarray:
        """[figure, row, total]: each figure after so many days, times the chance of earning that total in all."""
        earners, by_row = self._earners, []
        for row in range(len(earners.expected)):
            so_far, later = np.zeros(self._size), np.zeros((self._size[0], 1))
            so_far[0, 0] = later[0, 0] = 1
            for day, times in enumerate(earners.boosts.tolist()):
                tickets, chances = (each[day, row] for each in earners.daily)
                if day < days:
                    so_far = _after_visit(so_far, tickets, chances, times)
                else:
                    later = _after_visit(later, tickets, chances, 1)
            by_earned = np.einsum("fea,ea->fe", self._figures[row], so_far)
            by_row.append([np.convolve(each, later[:, 0])[: len(each)] for each in by_earned])
        return np.stack(by_row, axis=1)


def _after_visit(before: np.ndarray, tickets: np.ndarray, chances: np.ndarray, times: int) -> np.ndarray:
    """[earned, added]: their chances after one more day, which may earn any of `tickets`."""
    after = before * max(1 - chances.sum(), 0)
    for earned, chance in zip(tickets.tolist(), chances, strict=True):
        moved = after[earned:, earned * (times - 1) :]
        moved += chance * before[: moved.shape[0], : moved.shape[1]]
    return after
