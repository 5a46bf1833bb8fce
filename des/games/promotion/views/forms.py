"""The layout of a promotion's form in the app."""

from typing import Any

from des.games.promotion.spec.pieces import Series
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
    _form.rows("players.earning", "total", *_TOTALS, short="players", file=True, when=_EARNING),
    _form.rows(
        "players.segments", "segment", "name", "count", "visit_chance", when={"?players": ("players.segments",)}
    ),
    _form.field("players.history", when={"?players": ("players.history",)}),
]

_TIMED = [_form.rows("boosts", "boost", "on", "times"), _form.rows("releases", "release", "piece", "copies", "on")]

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
    """Put a turnout's three keys, which the form names, in place of one number."""
    forecast = data.get("forecast")
    if isinstance(forecast, dict) and isinstance(forecast.get("turnout"), int | float):
        forecast["turnout"] = dict.fromkeys(("low", "likely", "high"), forecast["turnout"])
