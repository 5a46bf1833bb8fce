"""What the bulk engine refuses, and when it plays every player."""

from collections import Counter
from functools import lru_cache

import numpy as np

from des.core import mechanics
from des.core.errors import InputError
from des.games.promotion.engines.bulk import following, supply
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.means import prizes_of
from des.games.promotion.exact.hand_odds import LARGEST_HAND, TooLarge
from des.games.promotion.rules.rows import rows_of
from des.games.promotion.spec.mechanics import BULK
from des.games.promotion.spec.promotion import PromotionSpec

FEWEST_PLAYERS = 5_000
_SMALL_GAME = 2_000_000  # players and pieces, which the compiled loop plays in about a tenth of a second
_MOST_RELEASED, _MOST_RELEASED_SHARE = 100_000, 0.05
_MOST_HOLDERS_SHARE = 0.2
_BUSY_MOMENTS = 0.25


def too_large_hands() -> InputError:
    reason = f"its hands are too large to sum. The most is {LARGEST_HAND:,} pieces, and fewer with hundreds of kinds"
    return _cannot(f"{reason} or of rows: merge the heaviest rows, or leave them out", "players")


def _cannot(reason: str, key: str) -> InputError:
    return InputError(f"{BULK} cannot take this game, because {reason}.", key)


def refusal(game: PromotionSpec) -> InputError | None:
    return _refusal_of_keys(game) or (None if _is_small(game) else _obstacle_to_counting(game))


def plays_everyone(game: PromotionSpec) -> bool:
    """Whether it takes the game but cannot count it, and so plays every player with the compiled engine's loop."""
    if error := refusal(game):
        raise error
    return has_few_players(game) or _obstacle_to_counting(game) is not None


def has_few_players(game: PromotionSpec) -> bool:
    return round(game.players.count * game.forecast.turnout.mean) < FEWEST_PLAYERS


def _is_small(game: PromotionSpec) -> bool:
    forecast = game.forecast
    work = (game.players.count + game.forecast_pieces * forecast.intensity) * max(1, forecast.top_tenth)
    return has_few_players(game) or work * forecast.turnout.high <= _SMALL_GAME


def _refusal_of_keys(game: PromotionSpec) -> InputError | None:
    if error := mechanics.refusal(game, BULK):
        return error
    rows, names = rows_of(game), list(game.pieces)
    tickets = np.minimum(rows.mean_pieces() * game.forecast.intensity, rows.most_pieces()).max()
    if tickets * game.tickets.pieces * np.mean(game.boost_by_day) > LARGEST_HAND:
        return too_large_hands()
    if released := sorted({piece for _, piece, _ in game.release_schedule}):
        weights, pieces = supply.weights_of(game), game.forecast_pieces * game.forecast.turnout.mean
        issued = supply.copies_issued(game, pieces * game.forecast.intensity)[released].sum()
        if issued > _MOST_RELEASED or weights[released].sum() > _MOST_RELEASED_SHARE * weights.sum():
            most = f"{_MOST_RELEASED_SHARE:.0%} of the pool and {_MOST_RELEASED:,} copies issued"
            return _cannot(f"the pieces released are not rare: together they may be at most {most}", "releases")
    if any(prize.surrender for prize in game.prizes):
        # An instant win that leaves its piece in the hand is paid for every fresh copy, and takes nothing.
        uses = Counter(
            piece
            for prize in prizes_of(game)
            for way in game.ways(prize)
            for piece in way
            if sum(way.values()) > 1 or getattr(prize, "surrender", False)
        )
        for prize in (prize for prize in game.prizes if prize.surrender):
            if shared := [piece for way in game.ways(prize) for piece in way if uses[piece] > 1]:
                reason = f'this prize takes "{names[shared[0]]}", which another prize or the board needs too'
                return _cannot(reason, f"prizes.{prize.name}.surrender")
    return None


@lru_cache(maxsize=64)
def _obstacle_to_counting(game: PromotionSpec) -> InputError | None:
    try:
        earners = Earners(game)
    except TooLarge:
        return too_large_hands()
    except InputError as error:
        return error
    is_heavy, by_day = following.heavy_drawers(earners), earners.pieces @ earners.usual
    if earners.usual @ is_heavy > following.MOST_HEAVY_PLAYERS or not (earners.usual * ~is_heavy) @ earners.active:
        return _cannot("a large part of its pieces goes to a few chance visitors among very many players", "players")

    rare, copies = following.rare_kinds(game, earners), following.usual_copies(game, earners)
    for piece in sorted({piece for prize in prizes_of(game) for way in game.ways(prize) for piece in way}):
        if copies[piece] < following.FEWEST_COPIES and not rare[piece]:
            name = list(game.pieces)[piece]
            return _cannot(f'"{name}" is scarce, but too many players hold scarce pieces to follow', f"pieces.{name}")
    if following.holders_share(game, earners, rare) > _MOST_HOLDERS_SHARE:
        reason = f"the holders of released and scarce pieces would draw over {_MOST_HOLDERS_SHARE:.0%} of the pieces"
        return _cannot(reason, "releases")

    waiting = 0.0
    released, dry = supply.released_of(game), following.first_dry_day(game, earners)
    for day in range(dry + 1, game.days):
        waiting += released[day] - released[day - 1]
        if waiting > supply.SHORT_DAY * by_day[day] > 0:
            reason = f"the pool may be dry by day {day + 1}, and what is released then meets over"
            return _cannot(f"{reason} {supply.SHORT_DAY:.0%} of that day's demand", "releases")
        waiting *= not by_day[day]

    timed = [prize for prize in game.prizes if prize.moments]
    if game.moments_in_all > _BUSY_MOMENTS * min(by_day.sum(), released[-1]) / earners.ticket_size:
        return _cannot(f"it has moments for over {_BUSY_MOMENTS:.0%} of its tickets", f"prizes.{timed[0].name}.moments")
    return None
