"""The layout of a party's form in the app."""

from dataclasses import replace
from typing import Any

from des.games.white_elephant.spec.arguments import AdviceArguments
from des.games.white_elephant.spec.party import PartySpec
from des.games.white_elephant.spec.strategies import SETTING_OWNERS, Strategies, spelt_out
from des.present.forms import Field, Group, Rows
from des.present.layout import Form

_form = Form(PartySpec)
_ALIKE = {"?strategies": ("alike",)}

_PARTY = [
    *_form.fields("players"),
    replace(Form(AdviceArguments).field("minutes"), key="@minutes"),
    *_form.fields("timing.open_seconds", "timing.steal_seconds"),
]
_NAMES = _form.fields("guests", "households", "order", "name", "gifts", "gift_names")
_RULES = _form.fields("rules.turn", "rules.steals_per_gift", "rules.resteal", "rules.ending")
_LIMITS = _form.fields(
    "rules.steals_per_round", "rules.times_robbed", "rules.steals_per_gift_per_round", "rules.times_held"
)
_CLOSING = _form.fields("rules.second_turns", "rules.steals_per_closing_round", "rules.ending_needs_first_gift")
_MORE_RULES = [*_LIMITS, *_CLOSING, *_form.fields("rules.own_gift", "rules.stale_lock")]
_CARD: list[Field | Rows] = [
    _form.field("card.price_limit"),
    _form.rows("card.lines", "line", Field("text", "Line", "Such as when and where.", "text"), short="text"),
]

_SOURCES = {"blend": "Drawn at random", "tastes.values": "A value for each gift", "tastes.ratings": "Guests' ratings"}
_TASTES = [
    _form.way("tastes", _SOURCES, default="blend"),
    *_form.fields("tastes.common", "tastes.hits", when={"?tastes": ("blend",)}),
    _form.field("tastes.values", when={"?tastes": ("tastes.values",)}),
    _form.field("tastes.ratings", when={"?tastes": ("tastes.ratings",)}),
]

# The default strategy is chosen by its name. Unlike a row's name, that one cannot be left blank.
_NAME = _form.field("strategies.default.name")
_HABITS = {name: label for name, label in _NAME.choices.items() if name}
_HABIT = replace(_form.field("strategies.default", when=_ALIKE), key=_NAME.key, kind="choice", choices=_HABITS)
_PLAY: list[Field | Rows] = [
    _form.way("strategies", {"alike": "All alike", "strategies.mix": "In a mix of ways"}, default="alike"),
    *(
        _form.field(f"strategies.default.{setting}", when=_ALIKE | {_NAME.key: (strategy,)})
        for setting, strategy in SETTING_OWNERS.items()
    ),
    _form.rows("strategies.mix", "way", "name", "share", short="name", when={"?strategies": ("strategies.mix",)}),
    _form.rows(
        "strategies.seats",
        "seat",
        Field("seat", "Seat or name", "A seat's number, or a guest's name.", "text"),
        "name",
        short="name",
    ),
    *_form.fields("strategies.ties", "strategies.practice_games"),
]

GROUPS = _form.with_the_rest(
    [
        Group("Your party", [*_PARTY, _HABIT]),
        Group("House rules", _RULES),
        Group("More house rules", _MORE_RULES, rare=True),
        Group("Names and gifts", _NAMES, rare=True),
        Group("Rules card", _CARD, rare=True),
        Group("Tastes", _TASTES, rare=True),
        Group("How guests play", _PLAY, rare=True),
        Group("Timing", _form.fields("timing.pass_seconds"), rare=True),
        Group("Further measures", _form.fields("measures"), rare=True),
    ]
)


def spell_out(data: dict[str, Any]) -> None:
    """Put the default strategy's table, whose keys the form names, in place of its bare name."""
    if isinstance(strategies := data.setdefault("strategies", {}), dict) and "mix" not in strategies:
        strategies["default"] = spelt_out(strategies.get("default", Strategies().default.name))
