"""The bulk engine: heavy players and the holders of rare pieces are played one by one, and everyone else is counted."""

from des.games.promotion.engines.bulk.limits import has_few_players, plays_everyone, refusal
from des.games.promotion.engines.bulk.notes import caveats, means_only
from des.games.promotion.engines.bulk.run import EDITION, chunk_runs, simulator
from des.games.promotion.engines.bulk.timeline import RareReplay, replay

__all__ = [
    "EDITION",
    "RareReplay",
    "caveats",
    "chunk_runs",
    "has_few_players",
    "means_only",
    "plays_everyone",
    "refusal",
    "replay",
    "simulator",
]
