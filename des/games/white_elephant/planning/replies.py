"""What one seat could gain by leaving rational play, while the others keep to it."""

from collections.abc import Callable
from copy import copy

import numpy as np
import pandas as pd
from scipy import special

from des.games.white_elephant.engines import compiled
from des.games.white_elephant.engines.practice import practised_further
from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.rules.rational import Prospects
from des.metrics.intervals import Z

ROLLOUTS = 256
"""The most games that the seat which looks ahead imagines for each move."""
_UNSEEN_GAMES = 3
"""By the rule of three: so many games of those played might have gone otherwise, even if none did."""
_LOOKING_AT_A_GO = 100


def looking_games(runs: int, players: int) -> int:
    """For each seat. A game with look-ahead takes as long as a thousand without."""
    return max(min(runs, 100), runs // (2 * players))


def gains(
    game: WhiteElephant, prospects: Prospects, runs: int, seed: int, span: float, tick: Callable[[int], None]
) -> pd.DataFrame:
    """A row a seat, with the gain of each reply and of the better one. The lower bounds hold jointly.

    Each reply meets the same gifts as rational play does, in games that nobody practised on. `span` is the most that
    one game can gain, and `tick` is told of the games that are played with look-ahead.
    """
    game = game.vary({"measures": None})
    further, looking = practised_further(game, prospects, runs), looking_games(runs, game.players)
    usual = _utilities(game, prospects, seed, runs, game.chunk_runs)
    z_for_all, rows = special.ndtri(1 - 0.025 / (2 * game.players)), []
    for seat in range(game.players):
        alone = copy(prospects)
        alone.table = [further.table[seat] if other == seat else own for other, own in enumerate(prospects.table)]
        thinker = game.vary({f"strategies.seats.{seat + 1}": {"name": "look-ahead", "rollouts": ROLLOUTS}})
        replies = {
            "practice_gain": _utilities(game, alone, seed, runs, game.chunk_runs),
            "look_ahead_gain": _utilities(thinker, prospects, seed, looking, _LOOKING_AT_A_GO, tick),
        }
        row: dict[str, float] = {}
        for name, utilities in replies.items():
            changes = utilities[seat] - usual[seat, : utilities.shape[1]]
            mean, error = changes.mean(), changes.std(ddof=1) / np.sqrt(len(changes))
            high = mean + max(Z * error, _UNSEEN_GAMES * span / len(changes))
            row |= {name: mean, f"{name}_low": mean - z_for_all * error, f"{name}_high": high}
        # A seat can always stay as it is, so the best of its replies gains at least nothing.
        best = {f"gain{end}": max(0.0, *(row[name + end] for name in replies)) for end in ("", "_low", "_high")}
        rows.append(best | row)
    return pd.DataFrame(rows)


def _utilities(
    game: WhiteElephant,
    prospects: Prospects,
    seed: int,
    runs: int,
    step: int,
    tick: Callable[[int], None] | None = None,
) -> np.ndarray:
    """By seat and run."""
    simulate, parts = compiled.simulator(game, prospects), []
    for start in range(0, runs, step):
        span = range(start, min(start + step, runs))
        parts.append(simulate(seed, span).tables["seats"].columns["utility"])
        if tick:
            tick(len(span))
    return np.hstack(parts)
