"""Which document each of a party's answers gets."""

from collections.abc import Callable
from typing import Any

from des.core.model import Exact, Replay
from des.experiments.result import Result
from des.games.white_elephant.planning.advice import Advice
from des.games.white_elephant.planning.equilibrium import Equilibrium
from des.games.white_elephant.planning.host_page import HostPage
from des.games.white_elephant.planning.review import Review
from des.games.white_elephant.planning.sizes import SeatsBySize
from des.games.white_elephant.views import advice, equilibrium, exact, host_page, replay, result, sizes
from des.present.blocks import Document

_COMPOSERS: dict[type, Callable[[Any], Document]] = {
    Result: result.document,
    Review: result.reviewed_document,
    Exact: exact.document,
    Replay: replay.document,
    Advice: advice.document,
    HostPage: host_page.document,
    Equilibrium: equilibrium.document,
    SeatsBySize: sizes.document,
}


def document_of(answer: object) -> Document | None:
    compose = _COMPOSERS.get(type(answer))
    return compose(answer) if compose else None
