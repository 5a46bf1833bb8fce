"""How the players of a promotion under way will go on, inferred from their pace so far.

`evidence` says what the actuals show. With an earning table (`totals`) or `segments`, each player is of an unknown
type, and `inference` learns how many there are of each. The players of a `history` are matched with those seen.
A `trend` in the daily tickets scales the days to come.
A pace is in tickets earned before boosts.
"""

from des.core.errors import InputError
from des.core.mechanics import check_handled
from des.games.promotion.engines.pace.evidence import Evidence
from des.games.promotion.engines.pace.history import HistoryOutlook
from des.games.promotion.engines.pace.inference import learn_types
from des.games.promotion.engines.pace.outlook import Outlook
from des.games.promotion.engines.pace.segments import SegmentTypes
from des.games.promotion.engines.pace.totals import TotalTypes
from des.games.promotion.rules.calendar import HISTORY, SEGMENTS
from des.games.promotion.rules.rows import Rows
from des.games.promotion.spec.mechanics import REFORECAST
from des.games.promotion.spec.promotion import PromotionSpec

__all__ = ["EDITION", "Outlook", "infer_outlook"]

EDITION = 3
"""Raise this whenever a change to how the pace is inferred gives a reforecast other runs for the same seed."""


def infer_outlook(game: PromotionSpec, rows: Rows, seed: int) -> Outlook:
    assert game.so_far
    check_handled(game, REFORECAST)
    turnout = game.forecast.turnout
    forecast = Rows(rows.expected * turnout.mean, rows.habits)
    if not (forecast.expected.any() and rows.habits.intensity):
        raise InputError("the forecast has no players who earn, but the actuals have.", "forecast")
    evidence = Evidence(game, forecast)
    if rows.habits.source == HISTORY:
        return HistoryOutlook(evidence, forecast)
    family = SegmentTypes if rows.habits.source == SEGMENTS else TotalTypes
    return learn_types(family(evidence, forecast), seed)
