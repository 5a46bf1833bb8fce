"""The SimPy engine: a World for each run."""

from typing import Any

import pandas as pd

from des.core.errors import failure
from des.core.global_generators import global_generators
from des.games.promotion.engines.batches import Loop, in_batches
from des.games.promotion.engines.event_log import Events, as_frame
from des.games.promotion.engines.figures import closing_cents
from des.games.promotion.engines.run_data import RunData
from des.games.promotion.engines.setup import Setup
from des.games.promotion.engines.world import World
from des.games.promotion.rules.ledger import Ledger, ledger_of_run
from des.games.promotion.rules.run import close
from des.games.promotion.spec.promotion import PromotionSpec


def loop_of(game: PromotionSpec, events: Events | None = None) -> Loop:
    def loop(setup: Setup, books: Ledger, seed: int, span: range) -> None:
        with global_generators() as seed_globals:
            for index, run in enumerate(span):
                seed_globals(seed, run)
                data = RunData(setup, ledger_of_run(books, index), seed, run)
                try:
                    World(data, seed, run, events).play()
                except Exception as error:
                    raise failure(game.title, seed, run, error) from error
                close(data.state, data.extras, data.ledger, data.players)
                for name, cents in zip(game.prize_names, closing_cents(game, books.claimed[index]), strict=True):
                    if data.log and cents:
                        data.log.write("drawing", prize=name, amount=float(cents) / 100)

    return loop


def replay(game: PromotionSpec, seed: int, run: int) -> tuple[dict[str, Any], pd.DataFrame]:
    events: Events = []
    metrics = in_batches(game, loop_of(game, events))(seed, range(run, run + 1)).metrics
    return {name: values[0].item() for name, values in metrics.items()}, as_frame(game, events)
