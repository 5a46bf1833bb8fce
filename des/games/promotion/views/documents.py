"""Which document each of a promotion's answers gets."""

from collections.abc import Callable
from typing import Any

from des.core.model import Exact, Replay
from des.experiments.result import Result
from des.games.promotion.planning.collect import Collection
from des.games.promotion.planning.designs import Designs
from des.games.promotion.planning.odds import Odds
from des.games.promotion.planning.reforecast import Reforecast
from des.games.promotion.planning.review import Review
from des.games.promotion.planning.stress import Stress
from des.games.promotion.planning.totals.outlook import TotalsReforecast
from des.games.promotion.views.collector import collection_document
from des.games.promotion.views.design import design_document
from des.games.promotion.views.odds import odds_document
from des.games.promotion.views.reforecast import reforecast_document
from des.games.promotion.views.replay import replay_document
from des.games.promotion.views.result import exact_document, result_document
from des.games.promotion.views.review import review_document
from des.games.promotion.views.stress import stress_document
from des.games.promotion.views.totals import totals_document
from des.present.blocks import Document

_DOCUMENTS: dict[type, Callable[[Any], Document]] = {
    Result: result_document,
    Exact: exact_document,
    Replay: replay_document,
    Review: review_document,
    Odds: odds_document,
    Stress: stress_document,
    Designs: design_document,
    Collection: collection_document,
    Reforecast: reforecast_document,
    TotalsReforecast: totals_document,
}


def document_of(answer: object) -> Document | None:
    return next((compose(answer) for kind, compose in _DOCUMENTS.items() if isinstance(answer, kind)), None)
