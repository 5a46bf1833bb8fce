"""Small models with known answers."""

import zlib
from dataclasses import dataclass, replace

import numpy as np

import des


def dice(rng, count=2, sides=6):
    total = rng.integers(1, sides + 1, count).sum()
    return {"total": total, "high": total > 7, "when_high": total if total > 7 else None}


def promotion():
    return des.Promotion(
        days=3,
        pieces={"A": 3, "B": 2, "C": 1},
        pool={"unlimited": True},
        players={"daily_limit": 2, "earning": {1: 4, 3: 2}},
        prizes=[{"name": "Pair", "needs": ["A", "B"], "value": 2.5}],
        grand_prize={"value": 100, "later_value": 10},
    )


def party():
    return des.WhiteElephant(players=4)


@dataclass(frozen=True)
class Draws:
    """The Model protocol by hand, fast enough for many seeds. Its one stream is wound on to each chunk."""

    chance: float = 0.95
    fails_at: int | None = None
    title = "Draws"
    engines = ("python",)
    chunk_runs = 3_200

    def simulator(self, engine):
        def play(seed, span):
            if self.fails_at in span:
                raise ZeroDivisionError("no luck")
            luck = np.random.Generator(np.random.PCG64([seed, zlib.crc32(b"draws")]).advance(span.start))
            u = luck.random(len(span))
            metrics = {"wait": -np.log1p(-u), "yes": u < self.chance, "prize": 50.0 * (u >= self.chance)}
            return des.Batch(metrics, chances=frozenset({"yes"}))

        return play

    def replay(self, seed, run):
        raise des.InputError("Draws keeps no event log.")

    def vary(self, changes):
        return replace(self, **changes)

    def describe(self):
        return {"game": "draws", "chance": self.chance}


def assert_same(one, other):
    assert one.runs.equals(other.runs)
    assert one.to_json() | {"engine": ""} == other.to_json() | {"engine": ""}
