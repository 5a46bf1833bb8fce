from typing import ClassVar, Literal

import numpy as np
import pandas as pd

import des
from des.core.spec import Game, Whole
from des.core.streams import generator
from tests.games.dice.views import document_of


class Dice(Game):
    game: Literal["dice"] = "dice"
    dice: Whole

    title: ClassVar[str] = "Dice"
    engines: ClassVar[tuple[str, ...]] = ("python",)
    chunk_runs: ClassVar[int] = 1000

    def _rolls(self, seed, run):
        return generator(seed, run).integers(1, 7, self.dice)

    def simulator(self, engine):
        return lambda seed, span: des.Batch({"total": np.array([self._rolls(seed, run).sum() for run in span])})

    def document(self, answer):
        return document_of(answer)

    def replay(self, seed, run):
        rolls = self._rolls(seed, run)
        events = pd.DataFrame({"time": range(self.dice), "event": "roll", "pips": rolls})
        return des.Replay(self, seed, run, {"total": int(rolls.sum())}, events)
