"""A party's keys, as the app's forms."""

from dataclasses import replace
from typing import Any

from des.games.white_elephant.spec.parts import SETTINGS, Strategies, spelt_out
from des.present.forms import Field, Group, Rows

_STRATEGIES = {
    "proportional": "At random, more as the pile shrinks",
    "above-average": "When a gift beats the average",
    "learner": "When the next is unlikely to be better",
    "threshold": "When a gift passes a threshold",
    "look-ahead": "After thinking ahead",
    "always": "Always",
    "never": "Never",
}
_SETTINGS = [
    Field("scale", "Eagerness", "For stealing at random: it scales the chance.", default="1"),
    Field("above", "Threshold", "For a threshold: steal what is worth more than this.", default="0.5"),
    Field("by_wrapped", "Thresholds by gifts left", "In its place: with 1, 2, 3... gifts still wrapped.", "values"),
    Field("risk", "Risk taken", "For judging the next gift: the chance of a better one to let go.", default="0.4"),
    Field("rollouts", "Games imagined", "For thinking ahead.", default="64"),
]
_OWNERS = {key: name for name, (key, _) in SETTINGS.items()} | {"by_wrapped": "threshold"}
_STRATEGY = Field("name", "Steals", "When this guest steals.", "choice", choices={"": ""} | _STRATEGIES)
_ALIKE, _BLEND = {"?strategies": ("alike",)}, {"?tastes": ("blend",)}


def _limit(key: str, label: str, words: str, default: str = "unlimited") -> Field:
    return Field(f"rules.{key}", label, f'{words} A number, or "unlimited".', "value", default)


_PARTY = [
    Field("players", "Guests", "How many are playing."),
    Field("@minutes", "Minutes you have", "Optional. The advice keeps within it."),
]

_RULES = [
    Field(
        "rules.turn",
        "On your turn",
        "The second is a Yankee swap.",
        "choice",
        "steal-or-open",
        {"steal-or-open": "Steal or open", "open-then-swap": "Open, then swap"},
    ),
    _limit("steals_per_gift", "Steals that freeze a gift", "", "3"),
    Field(
        "rules.resteal",
        "Taking a gift again",
        "After it has just changed hands.",
        "choice",
        "not-this-round",
        {"not-this-round": "Not in that round", "not-straight-back": "Not straight back", "any": "At any time"},
    ),
    Field(
        "rules.ending",
        "At the end",
        "Once everyone has a gift.",
        "choice",
        "none",
        {"none": "Nothing more", "swap": "Seat 1 may swap", "chain": "A chain of swaps", "reverse": "All may swap"},
    ),
]

_MORE_RULES = [
    _limit("steals_per_round", "Steals in a round", "With 1, whoever is robbed must open."),
    _limit("times_robbed", "Times a guest is robbed", "Then they are safe."),
    _limit("steals_per_gift_per_round", "Steals of a gift in a round", "Then it is safe for that round."),
    Field("rules.second_turns", "Seats with a closing turn", "How many of the first seats.", default="1"),
    Field(
        "rules.own_gift",
        "Opening your own gift",
        "The one that you brought.",
        "choice",
        "allowed",
        {"allowed": "Allowed", "avoided": "Avoided"},
    ),
    Field("rules.stale_lock", "Rest a stolen gift", "It cannot start the next round's stealing.", "switch"),
    Field("households", "Households", "Seats that never rob each other, such as: 1, 2; 5, 6", "groups"),
]

_NAMES = [
    Field("name", "Name of the party", "It heads the rules card.", "text"),
    Field("gifts", "Gifts", "By default, one for each guest."),
    Field("guests", "Guests' names", "In seat order, with commas between.", "names"),
    Field("gift_names", "Gifts' names", "With commas between.", "names"),
]

_TASTES = [
    Field(
        "?tastes",
        "Tastes",
        "What gifts are worth to guests.",
        "way",
        "blend",
        {"blend": "Drawn at random", "tastes.values": "A value for each gift", "tastes.ratings": "Guests' ratings"},
    ),
    Field("tastes.common", "Agreement", "1 if all like the same gifts, 0 if not at all.", default="0.5", when=_BLEND),
    Field("tastes.hits", "Share of hits", "Optional. The rest of the gifts are duds.", when=_BLEND),
    Field("tastes.values", "Values", "One for each gift.", "values", when={"?tastes": ("tastes.values",)}),
    Field(
        "tastes.ratings", "Ratings", "A spreadsheet of guests by gifts.", "file", when={"?tastes": ("tastes.ratings",)}
    ),
]

_PLAY: list[Field | Rows] = [
    Field(
        "?strategies",
        "Guests play",
        "A mix is drawn afresh for each game.",
        "way",
        "alike",
        {"alike": "All alike", "strategies.mix": "In a mix of ways"},
    ),
    Field(
        "strategies.default.name", "They steal", "Unless listed below.", "choice", "proportional", _STRATEGIES, _ALIKE
    ),
    *(
        replace(f, key=f"strategies.default.{f.key}", when=_ALIKE | {"strategies.default.name": (_OWNERS[f.key],)})
        for f in _SETTINGS
    ),
    Rows(
        "strategies.mix",
        "The mix",
        "Each guest draws one, by these shares.",
        "way",
        [_STRATEGY, Field("share", "Share", "Its weight.", default="1")],
        _SETTINGS,
        short="name",
        when={"?strategies": ("strategies.mix",)},
    ),
    Rows(
        "strategies.seats",
        "Seats that differ",
        "Guests who play their own way.",
        "seat",
        [Field("seat", "Seat", "Its number, from 1."), _STRATEGY],
        _SETTINGS,
        keyed=True,
        short="name",
    ),
    Field(
        "strategies.ties",
        "Between equal gifts",
        "Which one is stolen.",
        "choice",
        "first-opened",
        {"first-opened": "The first opened", "earliest-seat": "The earliest seat's"},
    ),
]

_TIMING = [
    Field("timing.open_seconds", "Seconds to open", "A guess: time your own party.", default="45"),
    Field("timing.steal_seconds", "Seconds to steal", "Or to swap.", default="20"),
    Field("timing.pass_seconds", "Seconds to pass", "To keep what you have.", default="5"),
]

_MEASURES = {
    "efficiency": "Share of the best total happiness",
    "envy": "Guests who envy another",
    "pareto_optimal": "Games that no trade could better",
    "stable_distance": "Distance from the stable matching",
}

GROUPS = [
    Group("Your party", _PARTY),
    Group("House rules", _RULES),
    Group("More house rules", _MORE_RULES, rare=True),
    Group("Names and gifts", _NAMES, rare=True),
    Group("Tastes", _TASTES, rare=True),
    Group("How guests play", _PLAY, rare=True),
    Group("Timing", _TIMING, rare=True),
    Group(
        "Further measures", [Field("measures", "Also measure", "They take longer.", "several", choices=_MEASURES)], True
    ),
]


def spell_out(data: dict[str, Any]) -> None:
    if isinstance(strategies := data.setdefault("strategies", {}), dict) and "mix" not in strategies:
        strategies["default"] = spelt_out(strategies.get("default", Strategies().default.name))
