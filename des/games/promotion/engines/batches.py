"""What the two engines share around their loops: setting up once, and making figures of the ledgers."""

from collections.abc import Callable

import numpy as np

from des.core.model import Batch, Simulator
from des.games.promotion.engines.figures import figures, top_tenth_share
from des.games.promotion.engines.setup import Setup, set_up
from des.games.promotion.rules.ledger import WANTED, Ledger, ledger_of_run
from des.games.promotion.spec.promotion import PromotionSpec

Loop = Callable[[Setup, Ledger, int, range], None]
"""Plays some runs under a seed, into as many ledgers."""


def in_batches(game: PromotionSpec, loop: Loop) -> Simulator:
    ready: dict[int, Setup] = {}

    def simulate(seed: int, span: range) -> Batch:
        if seed not in ready:
            ready.clear()
            ready[seed] = set_up(game, seed)
        setup = ready[seed]
        books = setup.ledgers(len(span))
        measured: dict[str, np.ndarray] = {name: np.empty(len(span)) for name in game.measures}
        if not measured and not setup.outlook:
            loop(setup, books, seed, span)
            return figures(game, setup.totals, books, measured)
        for index, run in enumerate(span):  # one by one, with work between that is not compiled
            this_run = setup.for_run(seed, run)
            loop(this_run, Ledger(*(column[index : index + 1] for column in books)), seed, range(run, run + 1))
            books.counts[index, WANTED] += this_run.turned_away
            if measured:
                measured["top_tenth_share"][index] = top_tenth_share(setup, ledger_of_run(books, index))
        return figures(game, setup.totals, books, measured)

    return simulate
