"""The layout of a promotion's form in the app."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from des.core.errors import InputError
from des.games.promotion.spec.parts import Release
from des.games.promotion.spec.pieces import Series, spelt_out
from des.games.promotion.spec.promotion import PromotionSpec
from des.present.forms import Field, Group, Rows
from des.present.layout import Form

_form = Form(PromotionSpec)
_EARNING = {"?players": ("players.earning",)}
_BOARD = {"?grand_prize": ("grand_prize.value",)}

_PRINT_ORDERS = {
    "pool.margin": "Forecast plus a margin",
    "pool.size": "A set number",
    "counts": "The ratios are counts",
    "pool.unlimited": "Unlimited (digital)",
}
_PIECES: list[Field | Rows] = [
    _form.rows(
        "pieces", "piece", Field("name", "Piece", "Its name.", "text"), "each", row=Series, short="each", file=True
    ),
    _form.way("pool", _PRINT_ORDERS, default="counts"),
    _form.field("pool.margin", when={"?pool": ("pool.margin",)}),
    _form.field("pool.size", when={"?pool": ("pool.size",)}),
]

_PRIZES: list[Field | Rows] = [
    _form.rows("prizes", "prize", "name", "value", "needs", first=["copies", "of", "moments", "cost", "claim_rate"]),
    _form.way("grand_prize", {"grand_prize.value": "Yes", "none": "None"}, default="none"),
    *_form.fields(
        "grand_prize.value", "grand_prize.later_value", "grand_prize.limit", "grand_prize.guaranteed", when=_BOARD
    ),
]
_BOARD_DETAILS = _form.fields(
    "grand_prize.needs", "grand_prize.cost", "grand_prize.later_cost", "grand_prize.buy_missing", when=_BOARD
)

_SOURCES = {"players.earning": "A forecast", "players.segments": "Segments", "players.history": "A history of visits"}
_TOTALS = Field("pieces", "Earned in all", "Pieces, or tickets."), Field("players", "Players", "How many earn that.")
_PLAYERS: list[Field | Rows] = [
    _form.way("players", _SOURCES, default="players.earning"),
    _form.field("players.daily_limit", when={"?players": ("players.earning", "players.segments")}),
    _form.field("players.pacing", when=_EARNING),
    _form.rows("players.earning", "row", *_TOTALS, short="players", file=True, when=_EARNING),
    _form.rows(
        "players.segments", "segment", "name", "count", "visit_chance", when={"?players": ("players.segments",)}
    ),
    _form.field("players.history", when={"?players": ("players.history",)}),
]

# Whoever holds a piece back nearly always means every copy, though a game file's default is one.
_COPIES = replace(Form(Release).field("copies"), default="all", if_blank="all")
_TIMED = [_form.rows("boosts", "boost", "on", "times"), _form.rows("releases", "release", "piece", _COPIES, "on")]

GROUPS = _form.with_the_rest(
    [
        Group("Name and calendar", _form.fields("name", "days", "start", "currency")),
        Group("Pieces", _PIECES),
        Group("Prizes", _PRIZES),
        Group("Players", _PLAYERS),
        Group("Turnout and habits", _form.fields("forecast", "players.hours", "measures"), rare=True),
        Group("More on the grand prize", _BOARD_DETAILS, rare=True),
        Group("Tickets and packs", _form.fields("tickets"), rare=True),
        Group("Boosts and releases", _TIMED, rare=True),
        Group("Trading", _form.fields("trading"), rare=True),
        Group("Pity", _form.fields("pity"), rare=True),
    ]
)


def spell_out(data: dict[str, Any]) -> None:
    """Give a turnout its three keys, and write out the defaults that a blank in the form does not stand for."""
    forecast = data.get("forecast")
    if isinstance(forecast, dict) and isinstance(forecast.get("turnout"), int | float):
        forecast["turnout"] = dict.fromkeys(("low", "likely", "high"), forecast["turnout"])
    for release in _tables(data.get("releases")):
        release.setdefault("copies", 1)
    for prize in _tables(data.get("prizes")) + _tables([data.get("grand_prize")]):
        for buying in _tables([prize.get("buy_missing")]):
            buying.setdefault("up_to", 1)


def _tables(listed: Any) -> list[dict[str, Any]]:
    """A file may have anything in the place of a list of tables."""
    return [table for table in listed if isinstance(table, dict)] if isinstance(listed, list) else []


def names_in(data: Mapping[str, Any]) -> dict[str, list[str]]:
    """A numbered series comes as its whole range, and then one by one. Pieces in a spreadsheet are left out."""
    names = {"prizes": [str(prize["name"]) for prize in _tables(data.get("prizes")) if "name" in prize]}
    if isinstance(pieces := data.get("pieces", {}), dict):
        names["pieces"] = []
        for name, ratio in pieces.items():
            with suppress(InputError):
                first, *rest = spelt_out({name: ratio})
                whole_range = [f"{first}..{rest[-1].rpartition(' ')[2]}"] if rest else []
                names["pieces"] += [*whole_range, first, *rest]
    return names
