"""When a printed pool runs out."""

import numpy as np

from des.experiments.result import Result
from des.games.promotion.game import Promotion

_MOST_RUNS = 100


def days_first_empty(game: Promotion, result: Result) -> tuple[int, int, int] | None:
    """The 5th, 50th and 95th percentiles of the first day that ends with an empty pool, in runs with a stock-out.

    A result keeps only each day's mean, so the first of those runs are played again. None if no pool was empty.
    """
    if (released := game.released_by_day) is None:
        return None
    simulator, days = game.simulator(result.engine), []
    for run in np.flatnonzero(result.values("stock_out"))[:_MOST_RUNS].tolist():
        issued = simulator(result.seed, range(run, run + 1)).tables["days"].columns["pieces_issued"][:, 0]
        days += (np.flatnonzero(issued >= released.sum(axis=1))[:1] + 1).tolist()
    if not days:
        return None
    early, middle, late = np.quantile(days, [0.05, 0.5, 0.95], method="nearest").tolist()
    return early, middle, late
