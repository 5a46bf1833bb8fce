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

_PARTY = [_form.field("players"), replace(Form(AdviceArguments).field("minutes"), key="@minutes")]
_RULES = _form.fields("rules.turn", "rules.steals_per_gift", "rules.resteal", "rules.ending")
_LIMITS = _form.fields("rules.steals_per_round", "rules.times_robbed", "rules.steals_per_gift_per_round")
_MORE_RULES = _form.fields("rules.second_turns", "rules.own_gift", "rules.stale_lock", "households")

_SOURCES = {"blend": "Drawn at random", "tastes.values": "A value for each gift", "tastes.ratings": "Guests' ratings"}
_TASTES = [
    _form.way("tastes", _SOURCES, default="blend"),
    *_form.fields("tastes.common", "tastes.hits", when={"?tastes": ("blend",)}),
    _form.field("tastes.values", when={"?tastes": ("tastes.values",)}),
    _form.field("tastes.ratings", when={"?tastes": ("tastes.ratings",)}),
]

# The default strategy is chosen by its name. Unlike a row's name, that one cannot be left blank.
_NAME = _form.field("strategies.default.name")
_NAMES = {name: label for name, label in _NAME.choices.items() if name}
_PLAY: list[Field | Rows] = [
    _form.way("strategies", {"alike": "All alike", "strategies.mix": "In a mix of ways"}, default="alike"),
    replace(_form.field("strategies.default", when=_ALIKE), key=_NAME.key, kind="choice", choices=_NAMES),
    *(
        _form.field(f"strategies.default.{setting}", when=_ALIKE | {_NAME.key: (strategy,)})
        for setting, strategy in SETTING_OWNERS.items()
    ),
    _form.rows("strategies.mix", "way", "name", "share", short="name", when={"?strategies": ("strategies.mix",)}),
    _form.rows("strategies.seats", "seat", Field("seat", "Seat", "Its number, from 1."), "name", short="name"),
    _form.field("strategies.ties"),
]

GROUPS = _form.with_the_rest(
    [
        Group("Your party", _PARTY),
        Group("House rules", _RULES),
        Group("More house rules", [*_LIMITS, *_MORE_RULES], rare=True),
        Group("Names and gifts", _form.fields("name", "gifts", "guests", "gift_names"), rare=True),
        Group("Tastes", _TASTES, rare=True),
        Group("How guests play", _PLAY, rare=True),
        Group("Timing", _form.fields("timing"), rare=True),
        Group("Further measures", _form.fields("measures"), rare=True),
    ]
)


def spell_out(data: dict[str, Any]) -> None:
    """Put the default strategy's table, whose keys the form names, in place of its bare name."""
    if isinstance(strategies := data.setdefault("strategies", {}), dict) and "mix" not in strategies:
        strategies["default"] = spelt_out(strategies.get("default", Strategies().default.name))
