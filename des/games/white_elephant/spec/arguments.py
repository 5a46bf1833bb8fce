"""The arguments of the tools that plan a party. Limits that depend on the party's size are checked by the tool."""

from typing import Literal

from des.core.declarations import Key
from des.core.spec import Number, Spec, Whole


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
