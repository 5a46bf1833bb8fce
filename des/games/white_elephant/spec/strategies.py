"""The table [strategies] of a game file: how the guests play."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from des.core.declarations import Key, declaration
from des.core.errors import REMOVE, InputError, suggest
from des.core.spec import AnyCase, FrozenDict, FrozenMap, Number, Spec, Whole
from des.games.white_elephant.spec import mechanics as m
from des.games.white_elephant.spec.parts import MAX_GIFTS, MAX_VALUE, SeatOrName, as_list

SIMPLE = ("proportional", "always", "never", "threshold", "above-average", "learner")
BUILT_IN = (*SIMPLE, "look-ahead", "rational")
MAX_RATIONAL_PLAYERS = 30
MAX_PRACTICE = 10_000_000
MAX_MIX = 50
MAX_ROLLOUTS = 10_000
SETTINGS = {"proportional": "scale", "threshold": "above", "learner": "risk", "look-ahead": "rollouts"}
"""The key of each strategy's setting, if it has one."""
SETTING_OWNERS = {key: name for name, key in SETTINGS.items()} | {"by_wrapped": "threshold"}
_HABITS = {
    "proportional": "steal at random, more often as the pile shrinks",
    "always": "steal whenever they can",
    "never": "never steal",
    "threshold": "steal a gift that is worth more than {}",
    "above-average": "steal when they see a gift that is better than average",
    "learner": "steal when the next gift is unlikely to be better",
    "look-ahead": "think ahead before they steal",
    "rational": "each steal when that serves them best, given how the others play",
}

Thresholds = Annotated[tuple[Number, ...], Field(min_length=1, max_length=MAX_GIFTS), BeforeValidator(as_list)]


class Strategy(Spec):
    """A built-in strategy by `name`, or your own `function` of a `des.Turn`."""

    name: Annotated[str, AnyCase] | None = Key(
        "Steals",
        "When a guest steals.",
        m.STRATEGIES,
        default=None,
        choices={
            "proportional": "At random, more as the pile shrinks",
            "above-average": "When a gift beats the average",
            "learner": "When the next is unlikely to be better",
            "threshold": "When a gift passes a threshold",
            "look-ahead": "After thinking ahead",
            "rational": "Rationally, when that serves them best",
            "always": "Always",
            "never": "Never",
        },
    )
    function: Callable[..., int] | None = Key("Your own strategy", "In place of a name.", m.STRATEGIES, default=None)
    """It is a function of a `des.Turn`."""
    scale: Annotated[Number, Field(ge=0, le=MAX_GIFTS)] | None = Key(
        "Eagerness", "For stealing at random: it scales the chance.", m.STRATEGIES, default=None, implied=1.0
    )
    above: Number | None = Key(
        "Threshold", "For a threshold: steal what is worth more than this.", m.STRATEGIES, default=None, implied=0.5
    )
    by_wrapped: Thresholds | None = Key(
        "Thresholds by gifts left",
        "In place of one threshold: with 1, 2, 3... gifts still wrapped. The last holds for any more.",
        m.STRATEGIES,
        default=None,
    )
    risk: Annotated[Number, Field(gt=0, lt=1)] | None = Key(
        "Risk taken",
        "For judging the next gift: the chance of a better one to let go.",
        m.STRATEGIES,
        default=None,
        implied=0.4,
    )
    rollouts: Annotated[Whole, Field(ge=1, le=MAX_ROLLOUTS)] | None = Key(
        "Games imagined", "For thinking ahead.", m.STRATEGIES, default=None, implied=64
    )

    @model_validator(mode="after")
    def _check_settings(self) -> Self:
        if (self.name is None) == (self.function is None):
            hint = 'Give a name, as in { name = "threshold", above = 0.6 }, or else a function.'
            raise InputError("needs one way to steal.", hint=hint)
        if self.name is not None and self.name not in BUILT_IN:
            raise InputError(f'unknown strategy "{self.name}". {suggest(self.name, BUILT_IN)}')
        if self.above is not None and self.by_wrapped is not None:
            raise InputError(
                "there are two ways to give a threshold here, as one number and as a list.", "above", REMOVE
            )
        for key, owner in SETTING_OWNERS.items():
            if getattr(self, key) is not None and owner != self.name:
                raise InputError(f'is a setting of the strategy "{owner}" alone.', key, REMOVE)
        return self

    @property
    def setting(self) -> float:
        if self.name not in SETTINGS:
            return 0.0
        key = SETTINGS[self.name]
        return declaration(Strategy, key).implied if getattr(self, key) is None else getattr(self, key)

    @property
    def habit(self) -> str:
        """In words that complete "guests"."""
        threshold = "their threshold" if self.by_wrapped else f"{self.setting:g}"
        return _HABITS[self.name].format(threshold) if self.name else f'play "{self.title}"'

    @property
    def title(self) -> str:
        """Its name, with any setting that was given."""
        if self.name is None:
            return getattr(self.function, "__name__", type(self.function).__name__)
        if self.by_wrapped:
            return f"{self.name} (by gifts wrapped: {', '.join(f'{above:g}' for above in self.by_wrapped)})"
        given = [f" ({key} {getattr(self, key):g})" for key in SETTINGS.values() if getattr(self, key) is not None]
        return self.name + "".join(given)


def spelt_out(strategy: Any) -> Any:
    """A name or a function, as the table that it is short for."""
    if isinstance(strategy, str):
        return {"name": strategy}
    return {"function": strategy} if callable(strategy) else strategy


AnyStrategy = Annotated[Strategy, BeforeValidator(spelt_out)]


class MixedStrategy(Strategy):
    share: Annotated[Number, Field(ge=0, le=MAX_VALUE)] = Key(
        "Share", "Its weight in the mix.", m.STRATEGIES, default=1.0
    )


def _as_table(strategy: Any) -> Any:
    return dict(strategy) if isinstance(strategy, Strategy) else spelt_out(strategy)


Mix = Annotated[
    tuple[Annotated[MixedStrategy, BeforeValidator(_as_table)], ...], Field(min_length=1, max_length=MAX_MIX)
]


class Strategies(Spec):
    default: AnyStrategy = Key(
        "Guests steal",
        "Every figure assumes this, the advice too.",
        m.STRATEGIES,
        default=Strategy(name="proportional"),
        implied="proportional",
    )
    """It is for all who are not listed under `seats`."""
    seats: FrozenMap[SeatOrName, AnyStrategy] = Key(
        "Guests who differ", "They play their own way.", m.STRATEGIES, default=FrozenDict()
    )
    """List them all by seat, or all by name."""
    mix: Mix | None = Key("The mix", "Each guest draws one, by these shares.", m.STRATEGIES, default=None)
    """It stands in place of `default`. Each seat that is not listed draws afresh for each game."""
    ties: Annotated[Literal["first-opened", "earliest-seat"], AnyCase] = Key(
        "Between equal gifts",
        "Which one is stolen.",
        m.STRATEGIES,
        default="first-opened",
        choices={"first-opened": "The first opened", "earliest-seat": "The earliest seat's"},
        added=True,
    )
    practice_games: Annotated[Whole, Field(ge=10, le=MAX_PRACTICE)] | None = Key(
        "Practice games",
        "In which rational guests learn the party. 30,000 by default, or fewer above 8 guests.",
        m.STRATEGIES,
        default=None,
    )
    peeking: bool = Key(
        "Peeking",
        "Whether your own strategies see what the wrapped gifts are worth.",
        m.PEEKING,
        default=False,
        in_form=False,
        added=True,
    )

    @model_validator(mode="after")
    def _check_mix(self) -> Self:
        if self.mix and "default" in self.model_fields_set:
            raise InputError("the mix already says how the unlisted seats play.", "default", REMOVE)
        if self.mix and not any(part.share for part in self.mix):
            raise InputError("every share is 0. Give some strategy a share above 0.", "mix")
        return self

    @field_validator("seats", mode="before")
    @classmethod
    def _number_seats(cls, seats: Any) -> Any:
        if not isinstance(seats, dict):
            return seats
        numbered = {int(who) if str(who).removeprefix("-").isdecimal() else who: how for who, how in seats.items()}
        if len(numbered) < len(seats):
            raise InputError("a seat is listed twice. Remove one.")
        return numbered

    @property
    def is_by_name(self) -> bool:
        return any(isinstance(who, str) for who in self.seats)
