"""The arguments of the tools that plan a party. Limits that depend on the party's size are checked by the tool."""

from typing import Literal

from des.core.declarations import Key
from des.core.spec import Number, Spec, Whole

MAX_SIZE = 40


class AdviceArguments(Spec):
    minutes: Number | None = Key("Minutes you have", "Optional. The advice keeps within it.", default=None, gt=0)
    prefer: Literal["balance", "fairness", "happiness", "length"] = Key(
        "What matters most",
        "The rules are ranked by it.",
        default="balance",
        choices={
            "balance": "The unluckiest seat",
            "fairness": "Fairness",
            "happiness": "Happiness",
            "length": "A short party",
        },
    )
    strategy: Literal["above-average", "proportional", "always", "equilibrium"] = Key(
        "Guests steal",
        "What the advice assumes.",
        default="above-average",
        choices={
            "above-average": "When a gift beats the average",
            "proportional": "At random",
            "always": "Always",
            "equilibrium": "When that serves them best",
        },
    )
    runs: Whole | None = Key(
        "Games for each set of rules", "20,000 by default, or fewer for a big party.", default=None
    )


class EquilibriumArguments(Spec):
    runs: Whole | None = Key(
        "Games for each best response", "100,000 by default, or fewer above 8 players.", default=None
    )


class SizesArguments(Spec):
    figure: Literal["utility", "favourite", "least_favourite", "gift_steals"] = Key(
        "Figure",
        "For each seat.",
        default="utility",
        choices={
            "utility": "Mean utility",
            "favourite": "Chance of their favourite",
            "least_favourite": "Chance of their least favourite",
            "gift_steals": "Times their gift was stolen",
        },
    )
    marked: Whole | None = Key("Size to mark", "By default, your party's.", default=None, ge=2)
    seat: Whole = Key("Seat to follow", "Beside the first and the last.", default=2)
    largest: Whole | None = Key("Largest party", f"Up to {MAX_SIZE}.", default=None, ge=2, le=MAX_SIZE)


class WatchArguments(Spec):
    run: Whole = Key("Game number", "Each number, from 0, is another game.", default=0)
