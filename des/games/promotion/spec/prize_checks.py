"""Drawings, tiers, caps and free tickets, checked against the rest of a promotion."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

import numpy as np

from des.core.errors import REMOVE, InputError, Mend, at_key, suggest
from des.games.promotion.spec.prizes import Prize
from des.games.promotion.spec.promotion import PromotionSpec
from des.games.promotion.spec.shares import long_run_shares, shares_of_a_ticket


def checks_of_prizes(game: PromotionSpec) -> Iterator[Callable[[], object]]:
    for prize in game.prizes:
        yield partial(_check_drawing, game, prize)
        yield partial(_check_tiers, game, prize)


def _check_drawing(game: PromotionSpec, prize: Prize) -> None:
    if not (drawing := prize.drawing):
        return
    key = f"prizes.{prize.name}.drawing"
    if not game.drawing_days(prize):
        raise InputError("names no day of this game, so the drawing would never be held. Give another.", f"{key}.on")
    with at_key(f"{key}.entries"):
        game.positions(() if isinstance(drawing.entries, str) else drawing.entries)


def _check_tiers(game: PromotionSpec, prize: Prize) -> None:
    tables = {"value": prize.value, "cost": prize.cost, "drawing.weights": prize.drawing and prize.drawing.weights}
    for name, table in tables.items():
        if not isinstance(table, Mapping):
            continue
        with at_key(f"prizes.{prize.name}.{name}"):
            if not game.players.segments:
                raise InputError("goes by segment, and this game has none. Give one figure, or add segments.")
            if game.trading.happens:
                mend = Mend("Let nobody trade", "trading", [None])
                raise InputError("cannot go by segment while players trade, since a group may mix them.", "", mend)
            _check_names("segment", table, [segment.name for segment in game.players.segments if segment.name])
    if isinstance(prize.cost, Mapping):
        winners = {name for name in game.segment_names if prize.money_for(name)}
        if differing := sorted(winners ^ set(prize.cost)):
            problem = f'must name just the segments that have a value, and differs on "{differing[0]}". Change one.'
            raise InputError(problem, f"prizes.{prize.name}.cost")


def _check_names(what: str, names: Iterable[str], known: list[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(f'unknown {what} "{name}". {suggest(name, known)}')


def check_prizes_named(game: PromotionSpec, names: Iterable[str], key: str) -> None:
    with at_key(key):
        _check_names("prize", names, [prize.name for prize in game.prizes])


def check_free_tickets(game: PromotionSpec) -> None:
    givers = [prize for prize in game.prizes if prize.gives_tickets]
    if not givers:
        return
    key, has_margin = f"prizes.{givers[0].name}.gives_tickets", game.pool and game.pool.margin is not None
    set_number = Mend("Print a set number", "pool.size")
    if game.trading.mode == "pass-spares":
        raise InputError(
            "cannot go with passing on spares, since the winner may not be there to open them.", key, REMOVE
        )
    for prize in givers if has_margin else ():
        if not (prize.moments or game.is_instant(prize)):
            problem = "a margin needs their mean, which is known only for an instant win or for moments."
            raise InputError(problem, f"prizes.{prize.name}.gives_tickets", set_number)
    if has_margin and game.forecast_free_tickets is None:
        raise InputError("a ticket earns one more or above on average, so no margin is enough.", key, set_number)
    if game.pool and game.pool.unlimited and (more := _most_tickets_a_ticket(game, givers)) >= 1 - 1e-12:
        problem = f"a ticket earns {more:.3g} more on average, so a visit might never end. It must be under 1."
        raise InputError(f"{problem} Give fewer, or make the prize rarer.", key)


def _most_tickets_a_ticket(game: PromotionSpec, givers: list[Prize]) -> float:
    """In the long run, for the segment that gets most, at the highest claim rates. A limited prize counts for none."""
    copies = long_run_shares(game, shares_of_a_ticket(game)) * game.tickets.pieces
    capped = {name for cap in game.caps for name in cap.prizes}
    more = np.zeros(len(game.players.open_rates))
    for prize in givers:
        if prize.limit is None and prize.per_player is None and prize.name not in capped:
            wins = sum(min(copies[piece] / needed for piece, needed in way.items()) for way in game.ways(prize))
            more += np.array(game.may_win(prize)) * wins * prize.claims.high * (prize.gives_tickets or 0)
    return float(more.max())
