"""The tables of a White Elephant game file."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, PlainValidator, field_validator, model_validator

from des.core.declarations import Key, declaration
from des.core.errors import REMOVE, BadName, InputError, suggest
from des.core.spec import AnyCase, Chance, FrozenDict, FrozenMap, Number, Spec, Whole, refuse_dotted
from des.games.white_elephant.spec import mechanics as m

SIMPLE = ("proportional", "always", "never", "threshold", "above-average", "learner")
BUILT_IN = (*SIMPLE, "look-ahead")
MAX_GIFTS = 500
MAX_MIX = 50
MAX_LIMIT = 1_000
MAX_VALUE = 10**12
MAX_ROLLOUTS = 10_000
LIMITS = ("steals_per_gift", "steals_per_round", "times_robbed", "steals_per_gift_per_round")
SETTINGS = {"proportional": "scale", "threshold": "above", "learner": "risk", "look-ahead": "rollouts"}
"""The key of each strategy's setting, if it has one."""
SETTING_OWNERS = {key: name for name, key in SETTINGS.items()} | {"by_wrapped": "threshold"}


def _limit(value: Any) -> Any:
    if isinstance(value, str) and value.strip().casefold() == "unlimited":
        return "unlimited"
    if isinstance(value, bool) or not isinstance(value, int | float | np.number) or value not in range(MAX_LIMIT + 1):
        raise InputError(f'must be a whole number from 0 to {MAX_LIMIT:,}, or "unlimited", not {value!r}.')
    return int(value)


def _listed(value: Any) -> Any:
    return np.asarray(value).tolist() if hasattr(value, "__array__") else value


Limit = Annotated[int | Literal["unlimited"], PlainValidator(_limit), BeforeValidator(refuse_dotted)]
Row = Annotated[
    tuple[Annotated[Number, Field(ge=0, le=MAX_VALUE)], ...], Field(max_length=MAX_GIFTS), BeforeValidator(_listed)
]
Thresholds = Annotated[tuple[Number, ...], Field(min_length=1, max_length=MAX_GIFTS), BeforeValidator(_listed)]
Seconds = Annotated[Number, Field(ge=0, le=3600)]


def _limit_key(label: str, help: str, default: int | str = "unlimited", *, added: bool = False) -> Any:
    return Key(label, f'{help} A number, or "unlimited".', m.HOUSE_RULES, default=default, added=added)


class Rules(Spec):
    steals_per_gift: Limit = _limit_key("Steals that freeze a gift", "Then nobody can take it.", 3)
    steals_per_round: Limit = _limit_key("Steals in a round", "With 1, whoever is robbed must open.")
    times_robbed: Limit = _limit_key("Times a guest is robbed", "Then they are safe, and may still steal or swap.")
    resteal: Annotated[Literal["not-this-round", "not-straight-back", "any"], AnyCase] = Key(
        "Taking a gift again",
        "After it has just changed hands.",
        m.HOUSE_RULES,
        default="not-this-round",
        choices={"not-this-round": "Not in that round", "not-straight-back": "Not straight back", "any": "At any time"},
    )
    """`"not-this-round"` bars it to all, `"not-straight-back"` only to whoever just lost it, and `"any"` to nobody."""
    turn: Annotated[Literal["steal-or-open", "open-then-swap"], AnyCase] = Key(
        "On your turn",
        "In a Yankee swap, each guest opens a gift and then may swap once.",
        m.HOUSE_RULES,
        default="steal-or-open",
        choices={"steal-or-open": "Steal or open", "open-then-swap": "Open, then swap"},
    )
    ending: Annotated[Literal["none", "swap", "chain", "reverse"], AnyCase] = Key(
        "At the end",
        "Once everyone has a gift.",
        m.HOUSE_RULES,
        default="none",
        choices={
            "none": "Nothing more",
            "swap": "Seat 1 may swap",
            "chain": "A chain of swaps",
            "reverse": "All may swap",
        },
    )
    """`"swap"`: the first seats may each swap once. `"chain"`: so may whoever they rob, until someone passes.
    `"reverse"`: every seat may swap once, last to first."""
    second_turns: Whole = Key(
        "Seats with a closing turn", "How many of the first seats.", m.HOUSE_RULES, default=1, ge=1
    )
    """They get the `"swap"` or `"chain"`."""
    own_gift: Annotated[Literal["allowed", "avoided"], AnyCase] = Key(
        "Opening your own gift",
        "The one that you brought.",
        m.HOUSE_RULES,
        default="allowed",
        choices={"allowed": "Allowed", "avoided": "Avoided"},
    )
    """With `"avoided"` a player opens it only if it is the last. They may still take it."""
    stale_lock: bool = Key(
        "Rest a stolen gift", "Whoever starts the next round cannot take it.", m.HOUSE_RULES, default=False
    )
    steals_per_gift_per_round: Limit = _limit_key(
        "Steals of a gift in a round", "Then it is safe for that round.", added=True
    )
    takeable: Callable[..., bool] | None = Key(
        "Your own house rule", "It can forbid what the other rules allow.", m.OWN_HOUSE_RULE, default=None
    )
    """It is a function of a `des.Steal`."""

    def closing_turns(self, players: int) -> int:
        return {"none": 0, "reverse": players}.get(self.ending, self.second_turns)

    def longest_round(self, seated: int) -> float:
        """A bound on a chain of steals among that many players, from the bars and the limits on a round alone."""
        # Two players can pass a gift to and fro, but it takes three to get round a bar on stealing straight back.
        circles = seated >= {"any": 2, "not-straight-back": 3, "not-this-round": np.inf}[self.resteal]
        by_gift = _bound(self.steals_per_gift_per_round) * seated
        return min(_bound(self.steals_per_round), by_gift, np.inf if circles else seated - 1)

    def steals_allowed(self, seated: int, opened: int) -> float:
        """A bound on all steals so far, from the limits on gifts and players alone."""
        return min(_bound(self.steals_per_gift) * opened, _bound(self.times_robbed) * seated)

    def most_steals(self, players: int) -> float:
        """A bound on the steals and swaps of one game. It is infinite just where a round can go on for ever."""
        opening = sum(map(self.longest_round, range(1, players + 1))) if self.turn == "steal-or-open" else players
        closing = self.longest_round(players) + 1 if self.ending == "chain" else 1
        return min(self.steals_allowed(players, players), opening + self.closing_turns(players) * closing)


def _bound(limit: int | str) -> float:
    return np.inf if isinstance(limit, str) else limit


def _amounts(values: Any) -> Any:
    return list(map(refuse_dotted, values)) if isinstance(values, list) else refuse_dotted(values)


class Tastes(Spec):
    """A blend (`common`, made lumpy by `hits`), `values` that all share, each guest's `ratings`, or a `function`."""

    common: Chance | None = Key(
        "Agreement", "1 if all like the same gifts, 0 if not at all.", m.TASTES, default=None, implied=0.5
    )
    """Utility is this share of the gift's quality, and the rest the player's opinion. Each is uniform from 0 to 1."""
    hits: Chance | None = Key("Share of hits", "Optional. The rest of the gifts are duds.", m.TASTES, default=None)
    """A gift's quality is then 1 with this chance, and otherwise 0."""
    values: Annotated[Row, BeforeValidator(_amounts)] | None = Key(
        "Values", "One for each gift, the same for everyone.", m.TASTES, default=None
    )
    ratings: Annotated[tuple[Row, ...], Field(max_length=MAX_GIFTS), BeforeValidator(_listed)] | None = Key(
        "Ratings", "A spreadsheet of guests by gifts.", m.TASTES, default=None, control="file"
    )
    """Give its name, or a list with a row a guest and a column a gift."""
    function: Callable[..., float] | None = Key(
        "Your own tastes", "It draws what a gift is worth to a guest.", m.TASTES, default=None
    )
    """It is a function of a `des.Taste`."""

    @model_validator(mode="after")
    def _check_one_model(self) -> Self:
        given = [key for key, value in self if value is not None]
        if len(given) > 1 and given != ["common", "hits"]:
            hint = f"They are {given[0]} and {given[-1]}."
            raise InputError("there are two ways to give tastes here. Remove one.", hint=hint)
        return self

    @property
    def is_blend(self) -> bool:
        return self.values is None and self.ratings is None and self.function is None

    @property
    def shared(self) -> float:
        """The weight of a gift's own quality in the blend."""
        return declaration(Tastes, "common").implied if self.common is None else self.common

    def fixed_worths(self, players: int) -> list[list[float]] | None:
        """What each gift is worth to each seat, unless that is left to chance."""
        rows = self.ratings if self.values is None else [self.values] * players
        return None if rows is None else [list(row) for row in rows]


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
        "They steal",
        "Unless their seat is listed.",
        m.STRATEGIES,
        default=Strategy(name="proportional"),
        implied="proportional",
    )
    seats: FrozenMap[Whole, AnyStrategy] = Key(
        "Seats that differ", "Guests who play their own way.", m.STRATEGIES, default=FrozenDict()
    )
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
        for seat in seats:
            if not str(seat).removeprefix("-").isdecimal():
                raise BadName(f'"{seat}" is not a seat. Use its number, from 1.', str(seat))
        numbered = {int(seat): strategy for seat, strategy in seats.items()}
        if len(numbered) < len(seats):
            raise InputError("a seat is listed twice. Remove one.")
        return numbered


class Timing(Spec):
    open_seconds: Seconds = Key(
        "Seconds to open", "To choose and unwrap a gift. Time your own party.", m.BASICS, default=45.0
    )
    steal_seconds: Seconds = Key("Seconds to steal", "Or to swap.", m.BASICS, default=20.0)
    pass_seconds: Seconds = Key("Seconds to pass", "To keep your gift when you could swap it.", m.BASICS, default=5.0)

    def minutes(self, opens: int, steals: np.ndarray, passes: np.ndarray) -> np.ndarray:
        return (opens * self.open_seconds + steals * self.steal_seconds + passes * self.pass_seconds) / 60
