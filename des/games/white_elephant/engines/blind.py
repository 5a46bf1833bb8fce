"""What a gift that is picked blind may be worth, which sets the scale of a party's utilities."""

import numpy as np

from des.core.jit import is_rule
from des.games.white_elephant.engines import compiled, processes
from des.games.white_elephant.spec.party import PartySpec

_SEED, _GAMES = 0, range(2**40, 2**40 + 2_000)  # far from the runs that anyone measures


def blind_picks(game: PartySpec) -> np.ndarray:
    """A row for each guest: all the fixed values, or else a sample."""
    if fixed := game.tastes.fixed_worths(game.players):
        return np.array(fixed)
    blind = game.vary({"rules": None, "measures": None, **game.all_playing("never")})
    engine = compiled if all(map(is_rule, blind.own_functions)) else processes
    utility = engine.simulator(blind, None)(_SEED, _GAMES).tables["seats"].columns["utility"]
    return np.tile(utility.ravel(), (game.players, 1)) if game.tastes.is_blend else utility


def utility_span(game: PartySpec) -> float:
    """From a typical guest's worst gift to their best."""
    return 1.0 if game.tastes.is_blend else float(np.ptp(blind_picks(game), axis=1).mean())
