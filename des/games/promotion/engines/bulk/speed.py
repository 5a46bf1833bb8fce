"""Roughly how long a run takes. It is judged from the game alone, so that a seed gives the same figures everywhere."""

from functools import lru_cache

import numpy as np

from des.games.promotion.engines.bulk import following
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.limits import counts_moments, played_wins, plays_everyone
from des.games.promotion.engines.bulk.terms import TermsOfGame
from des.games.promotion.spec.promotion import PromotionSpec

# Work is measured in the pieces that the compiled engine would draw in that time: some 20 million a second.
_SLOW = 2_000_000  # A thousand such runs take about a minute on two cores.
_PLAYER_DAYS_A_PIECE = 16
_RUN, _GROUP, _PRIZE, _WINNER, _PASSER_BY = 40_000, 20_000, 1_500, 30, 8  # what each adds to a run of the bulk engine
_CHUNK, _MOST_RUNS = 2.5e7, 1_000
_FASTER = 4  # times, to be worth approximating


def is_worth_taking(game: PromotionSpec) -> bool:
    """For a game that the bulk engine takes: whether playing every player is slow, and counting them far faster."""
    if game.measures:  # They were asked for, and need every player.
        return False
    forecast = game.forecast
    calendars = game.players.count * (1 + game.days / _PLAYER_DAYS_A_PIECE)
    work = (game.forecast_pieces * forecast.intensity + calendars) * forecast.turnout.mean
    return work > _SLOW and not plays_everyone(game) and work > _FASTER * _work_of_a_run(game)


def chunk_runs(game: PromotionSpec) -> int:
    return int(np.clip(_CHUNK / _work_of_a_run(game), 1, _MOST_RUNS))


@lru_cache(maxsize=64)
def _work_of_a_run(game: PromotionSpec) -> float:
    earners = Earners(game)
    groups, pieces = len(TermsOfGame(game, len(earners.expected)).groups), earners.pieces.sum(axis=0) * earners.usual
    holders = following.holders_share(game, earners, following.rare_kinds(game, earners))
    followed = pieces @ np.where(following.heavy_drawers(earners), 1, holders)
    played = _WINNER * played_wins(game) + _PASSER_BY * _visits_passed_over(game, earners)
    return _RUN + groups * (_GROUP + _PRIZE * len(game.prizes)) + followed + played


def _visits_passed_over(game: PromotionSpec, earners: Earners) -> float:
    """Those that come while a played moment waits for a visitor of another tier. Each of them is drawn too."""
    if counts_moments(game) or not game.has_tiers:
        return 0
    visits, passed = earners.visits.sum(axis=0) * earners.usual, 0.0
    for prize in (prize for prize in game.prizes if prize.moments):
        theirs = visits @ game.may_win(prize)
        passed += game.on_offer(prize) * (visits.sum() - theirs) / max(theirs, 1)
    return min(passed, visits.sum())
