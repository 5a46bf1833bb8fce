"""Learning rational play for a party, by smoothed policy iteration on practice games.

The practice games have a seed of their own, so a party has the same rational play under any seed.
"""

from copy import copy
from functools import lru_cache

import numpy as np

from des.core.errors import InputError
from des.core.jit import is_rule
from des.core.progress import counted
from des.games.white_elephant.engines import compiled
from des.games.white_elephant.engines.blind import blind_picks
from des.games.white_elephant.engines.trials import Trials, try_moves
from des.games.white_elephant.rules.rational import CELLS, CELLS_OF_A_RISK, KNOTS, RISKS, Prospects
from des.games.white_elephant.spec.party import PartySpec

SWEEPS = 10
_SEED, _FIRST_RUN, _RUNS_OF_A_SWEEP = 0, 2**40, 2**32  # far from the runs that anyone measures
_KNOT_QUANTILES = 0, 0.25, 0.5, 0.7, 0.88, 1  # closer together among the gifts that are worth stealing
_MOST_MEMORY = 0.85
"""The share of all that was learned which is kept for the next sweep. With none, play would swing to and fro."""
_PRIOR_CHOICES = 60.0
"""The weight of a seat's prior, which decides the cells that practice seldom reaches."""
_FALLBACK_SHARE = 0.1
"""Of that weight, for a fallback's cell, since a lead is a small number."""
_IS_KNOT = np.tile(np.arange(CELLS_OF_A_RISK) < KNOTS, RISKS)


def learned_prospects(game: PartySpec) -> Prospects:
    """What is learned if everyone at this party is rational."""
    for key, function in {"rules.takeable": game.rules.takeable, "tastes.function": game.tastes.function}.items():
        if function is not None and not is_rule(function):
            problem = "rational play takes millions of games, so this function must be compiled."
            raise InputError(problem, key, hint="Mark it @des.rule.")
    bare = game.vary({**dict.fromkeys(["name", "timing", "card", "measures"]), **game.all_playing("rational")})
    return _practise(bare, compiled.house_rule_and_tastes(game))


@lru_cache(maxsize=32)
def _practise(game: PartySpec, own_rules: object) -> Prospects:
    """`own_rules` tell the cache when a user's function has changed."""
    games = max(1, game.practice_games // SWEEPS)
    prospects, learned = at_face_value(game), None
    for sweep in counted("Practising rational play", range(SWEEPS)):
        latest = _sweep(game, prospects, sweep, games)
        # The first sweeps are soon forgotten, since their players had not yet learned much.
        memory = min(_MOST_MEMORY, 2 * sweep / SWEEPS)
        learned = Trials._make(new + memory * old for new, old in zip(latest, learned or latest, strict=True))
        prospects = _fitted(prospects, learned)
    return prospects


def practised_further(game: PartySpec, prospects: Prospects, games: int) -> Prospects:
    """Each seat's reply to these prospects, learned on new games."""
    return _fitted(prospects, _sweep(game, prospects, SWEEPS, games))


def _sweep(game: PartySpec, prospects: Prospects, number: int, games: int) -> Trials:
    first = _FIRST_RUN + number * _RUNS_OF_A_SWEEP
    return try_moves(game, prospects, _SEED, range(first, first + games))


def at_face_value(game: PartySpec) -> Prospects:
    """Where practice starts: each player expects to keep whatever they take."""
    worths = blind_picks(game)
    knots = np.array([_knots(own) for own in worths])
    rounds = game.players + game.rules.closing_turns(game.players)
    return Prospects(
        knots=knots.tolist(),
        table=_face_values(knots).repeat(rounds, axis=1).tolist(),
        mean_worth=worths.mean(axis=1).tolist(),
        knows_gifts=game.tastes.fixed_worths(game.players) is not None,
    )


def _knots(worths: np.ndarray) -> np.ndarray:
    distinct = np.unique(worths)
    if len(distinct) > KNOTS:
        return np.quantile(distinct, _KNOT_QUANTILES)
    # Any knots that are left over go above the best gift, where they are never used.
    return np.append(distinct, distinct[-1] + (distinct[-1] or 1) * np.arange(1, KNOTS + 1 - len(distinct)))


def _face_values(knots: np.ndarray) -> np.ndarray:
    """A table with one round."""
    return np.tile(np.pad(knots, [(0, 0), (0, CELLS_OF_A_RISK - KNOTS)]), RISKS)[:, None]


def _fitted(prospects: Prospects, trials: Trials) -> Prospects:
    knots = np.array(prospects.knots)
    prior = _face_values(knots)
    if (knots == knots[0]).all():  # Seats whose tastes are alike can learn from each other.
        prior = _ridge(trials.products.sum(axis=0), trials.moments.sum(axis=0), prior[0], 1.0, knots[0])
    table = _ridge(trials.products, trials.moments, prior, _PRIOR_CHOICES, knots[:, None])
    # Rounded, or the last bits of another machine's linear algebra could break a tie the other way.
    unit = np.where(_IS_KNOT, np.exp2(np.ceil(np.log2(knots[:, -1, None, None]))), 1) * 2.0**-24
    fitted = copy(prospects)
    fitted.table = (np.round(table / unit) * unit).tolist()
    return fitted


def _ridge(
    products: np.ndarray, moments: np.ndarray, prior: np.ndarray, weight: float, knots: np.ndarray
) -> np.ndarray:
    """Least squares, pulled toward the prior. A lead is in the units of a gift's worth, so its pull scales with it."""
    pull = weight * np.where(_IS_KNOT, 1, _FALLBACK_SHARE * np.ptp(knots, axis=-1, keepdims=True) ** 2)
    return np.linalg.solve(products + pull[..., None] * np.eye(CELLS), (moments + pull * prior)[..., None])[..., 0]
