"""A sample of the hands that a game's players will draw, at a cost that does not grow with the game."""

import numpy as np

from des.core.loops import cached_loop
from des.core.streams import generator
from des.games.promotion.engines.setup import with_top_tenth
from des.games.promotion.rules import SOURCES
from des.games.promotion.rules.calendar import Calendar, Habits, day_of, new_calendar, plan_visits, player_of
from des.games.promotion.rules.crowd import PURPOSES, Roster, new_roster
from des.games.promotion.rules.rows import rows_of
from des.games.promotion.spec.promotion import PromotionSpec

_PLAYERS, _GROUPS, _CELLS = 10_000, 500, 2_000_000


def sample_hands(game: PromotionSpec, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """[hand, day] the pieces drawn, and how many hands each stands for at a turnout of 1, if nobody quits.

    Every row of the crowd is sampled, however small. A trading group is one hand, even if it only passes spares.
    """
    rows, rng, size = rows_of(game), generator(seed, 0, 0), min(_PLAYERS, _CELLS // game.days)
    expected = with_top_tenth(rows, game.forecast.top_tenth)
    if not expected.any():
        return np.zeros((1, game.days)), np.ones(1)
    share = size * (expected / expected.sum() + (expected > 0) / np.count_nonzero(expected)) / 2
    row = np.repeat(np.arange(len(share)), (share + rng.random(len(share))).astype(int))
    roster, calendar = new_roster(len(row)), new_calendar(len(row) * game.days, game.days)
    roster.row[:] = row
    visits = _plan_visits(
        rows.habits, roster, calendar, len(row), rng.integers(2**63, size=PURPOSES.stop, dtype=np.uint64)
    )
    stamps, pieces = calendar.stamps[:visits], np.zeros((len(row), game.days))
    pieces[player_of(stamps), day_of(stamps)] = calendar.tickets[:visits]  # type: ignore[arg-type]
    pieces *= np.array(game.boost_by_day) * game.tickets.pieces
    hands, members = expected[row] / share[row], game.trading.group_size
    if not game.trading.happens or (groups := game.trading.share * expected.sum() / members) < 1:
        return pieces, hands
    pooled = rng.multinomial(members, hands / hands.sum(), _GROUPS) @ pieces
    alone = hands * (1 - game.trading.share)
    return np.vstack([pieces[alone > 0], pooled]), np.append(alone[alone > 0], np.full(_GROUPS, groups / _GROUPS))


@cached_loop(SOURCES)
def _plan_visits(habits: Habits, roster: Roster, calendar: Calendar, players: int, keys: np.ndarray) -> int:
    return plan_visits(habits, roster, calendar, players, keys)
