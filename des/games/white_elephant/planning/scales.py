"""Comparing seats where each belongs to one guest, who may rate every gift high, or low, or all alike."""

import numpy as np

from des.games.white_elephant.game import WhiteElephant


def has_scales_by_seat(game: WhiteElephant) -> bool:
    return game.tastes.ratings is not None and game.order == "as-listed"


def on_one_scale(game: WhiteElephant, utility: np.ndarray) -> np.ndarray:
    """Utilities whose last axis is the seat, as if every guest's ratings had the party's mean and spread."""
    if not has_scales_by_seat(game):
        return utility
    ratings = np.array(game.tastes.ratings)
    means, spreads = ratings.mean(axis=1), ratings.std(axis=1)
    return means.mean() + (utility - means) * spreads.mean() / np.where(np.ptp(ratings, axis=1), spreads, np.inf)


def seats_to_compare(game: WhiteElephant) -> np.ndarray:
    """True for each. But a guest who rates all gifts alike is neither lucky nor unlucky, unless everyone does."""
    cares = np.ptp(np.array(game.tastes.ratings), axis=1) > 0 if has_scales_by_seat(game) else np.zeros(0, bool)
    return cares if cares.any() else np.ones(game.players, bool)
