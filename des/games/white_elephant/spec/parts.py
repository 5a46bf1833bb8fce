"""The tables of a White Elephant game file."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, PlainValidator, field_validator, model_validator

from des.core.errors import InputError, suggest
from des.core.spec import ADDED, AnyCase, Chance, FrozenDict, FrozenMap, Number, Spec, Whole, refuse_dotted

SIMPLE = ("proportional", "always", "never", "threshold", "above-average", "learner")
BUILT_IN = (*SIMPLE, "look-ahead")
MAX_GIFTS = 500
MAX_MIX = 50
MAX_LIMIT = 1_000
MAX_VALUE = 10**12
MAX_ROLLOUTS = 10_000
LIMITS = ("steals_per_gift", "steals_per_round", "times_robbed", "steals_per_gift_per_round")
SETTINGS: dict[str, tuple[str, float]] = {
    "proportional": ("scale", 1.0),
    "threshold": ("above", 0.5),
    "learner": ("risk", 0.4),
    "look-ahead": ("rollouts", 64),
}
"""The strategies that have a setting: its key and its default."""


def _limit(value: Any) -> Any:
    if isinstance(value, str) and value.strip().casefold() == "unlimited":
        return "unlimited"
    if isinstance(value, bool) or not isinstance(value, int | float | np.number) or value not in range(MAX_LIMIT + 1):
        raise ValueError(f'must be a whole number from 0 to {MAX_LIMIT:,}, or "unlimited", not {value!r}.')
    return int(value)


def _listed(value: Any) -> Any:
    return np.asarray(value).tolist() if hasattr(value, "__array__") else value


Limit = Annotated[int | Literal["unlimited"], PlainValidator(_limit), BeforeValidator(refuse_dotted)]
Row = Annotated[
    tuple[Annotated[Number, Field(ge=0, le=MAX_VALUE)], ...], Field(max_length=MAX_GIFTS), BeforeValidator(_listed)
]
Seconds = Annotated[Number, Field(ge=0, le=3600)]


class Rules(Spec):
    steals_per_gift: Limit = 3
    steals_per_round: Limit = "unlimited"
    times_robbed: Limit = "unlimited"
    resteal: Annotated[Literal["not-this-round", "not-straight-back", "any"], AnyCase] = "not-this-round"
    turn: Annotated[Literal["steal-or-open", "open-then-swap"], AnyCase] = "steal-or-open"
    ending: Annotated[Literal["none", "swap", "chain", "reverse"], AnyCase] = "none"
    second_turns: Annotated[Whole, Field(ge=1)] = 1
    own_gift: Annotated[Literal["allowed", "avoided"], AnyCase] = "allowed"
    stale_lock: bool = False
    steals_per_gift_per_round: Annotated[Limit, ADDED] = "unlimited"
    takeable: Callable[..., bool] | None = None
    """Your own function of a `des.Steal`. It can forbid what the other rules allow."""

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

    common: Chance | None = None
    hits: Chance | None = None
    values: Annotated[Row, BeforeValidator(_amounts)] | None = None
    ratings: Annotated[tuple[Row, ...], Field(max_length=MAX_GIFTS), BeforeValidator(_listed)] | None = None
    function: Callable[..., float] | None = None
    """Your own function of a `des.Taste`."""

    @model_validator(mode="after")
    def _check_one_model(self) -> Self:
        given = [key for key, value in self if value is not None]
        if len(given) > 1 and given != ["common", "hits"]:
            raise InputError(f"{given[0]} and {given[-1]} are two ways to give tastes. Remove one.")
        return self

    @property
    def is_blend(self) -> bool:
        return self.values is None and self.ratings is None and self.function is None

    @property
    def shared(self) -> float:
        """The weight of a gift's own quality in the blend."""
        return 0.5 if self.common is None else self.common

    def table(self, players: int) -> list[list[float]] | None:
        """What each gift is worth to each seat, unless that is left to chance."""
        rows = self.ratings if self.values is None else [self.values] * players
        return None if rows is None else [list(row) for row in rows]


class Strategy(Spec):
    """A built-in strategy by `name`, or your own `function` of a `des.Turn`."""

    name: Annotated[str, AnyCase] | None = None
    function: Callable[..., int] | None = None
    scale: Annotated[Number, Field(ge=0, le=MAX_GIFTS)] | None = None
    above: Number | None = None
    by_wrapped: (
        Annotated[tuple[Number, ...], Field(min_length=1, max_length=MAX_GIFTS), BeforeValidator(_listed)] | None
    ) = None
    """In place of `above`: the thresholds with 1, 2, 3... gifts still wrapped. The last holds for any more."""
    risk: Annotated[Number, Field(gt=0, lt=1)] | None = None
    rollouts: Annotated[Whole, Field(ge=1, le=MAX_ROLLOUTS)] | None = None

    @model_validator(mode="after")
    def _check_settings(self) -> Self:
        if (self.name is None) == (self.function is None):
            raise InputError('give a name, as in { name = "threshold", above = 0.6 }, or else a function.')
        if self.name is not None and self.name not in BUILT_IN:
            raise InputError(f'unknown strategy "{self.name}". {suggest(self.name, BUILT_IN)}')
        if self.above is not None and self.by_wrapped is not None:
            raise InputError("above and by_wrapped are two ways to give a threshold. Remove one.")
        for owner, (key, _) in [*SETTINGS.items(), ("threshold", ("by_wrapped", 0))]:
            if getattr(self, key) is not None and owner != self.name:
                raise InputError(f'is a setting of "{owner}" alone. Remove it, or use that strategy.', key)
        return self

    @property
    def setting(self) -> float:
        if self.name not in SETTINGS:
            return 0.0
        key, default = SETTINGS[self.name]
        return default if getattr(self, key) is None else getattr(self, key)

    @property
    def title(self) -> str:
        """Its name, with any setting that was given."""
        if self.name is None:
            return getattr(self.function, "__name__", type(self.function).__name__)
        if self.by_wrapped:
            return f"{self.name} (by gifts wrapped: {', '.join(f'{above:g}' for above in self.by_wrapped)})"
        given = [f" ({key} {getattr(self, key):g})" for key, _ in SETTINGS.values() if getattr(self, key) is not None]
        return self.name + "".join(given)


def spelt_out(strategy: Any) -> Any:
    """A name or a function, as the table that it is short for."""
    return (
        {"name": strategy} if isinstance(strategy, str) else {"function": strategy} if callable(strategy) else strategy
    )


AnyStrategy = Annotated[Strategy, BeforeValidator(spelt_out)]


class MixedStrategy(Strategy):
    share: Annotated[Number, Field(ge=0, le=MAX_VALUE)] = 1.0
    """Its weight in the mix."""


def _as_table(strategy: Any) -> Any:
    return dict(strategy) if isinstance(strategy, Strategy) else spelt_out(strategy)


Mix = Annotated[
    tuple[Annotated[MixedStrategy, BeforeValidator(_as_table)], ...], Field(min_length=1, max_length=MAX_MIX)
]


class Strategies(Spec):
    default: AnyStrategy = Strategy(name="proportional")
    seats: FrozenMap[Whole, AnyStrategy] = FrozenDict()
    mix: Mix | None = None
    """In place of `default`: each seat that is not listed draws one, afresh each game."""
    ties: Annotated[Literal["first-opened", "earliest-seat"], AnyCase, ADDED] = "first-opened"
    peeking: Annotated[bool, ADDED] = False
    """Whether your own strategies are shown what the wrapped gifts are worth."""

    @model_validator(mode="after")
    def _check_mix(self) -> Self:
        if self.mix and "default" in self.model_fields_set:
            raise InputError("default and mix both say how the unlisted seats play. Remove one.")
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
                raise InputError(f'"{seat}" is not a seat. Use its number, from 1.')
        numbered = {int(seat): strategy for seat, strategy in seats.items()}
        if len(numbered) < len(seats):
            raise InputError("a seat is listed twice. Remove one.")
        return numbered


class Timing(Spec):
    open_seconds: Seconds = 45.0
    steal_seconds: Seconds = 20.0
    """For a swap too."""
    pass_seconds: Seconds = 5.0

    def minutes(self, opens: int, steals: np.ndarray, passes: np.ndarray) -> np.ndarray:
        return (opens * self.open_seconds + steals * self.steal_seconds + passes * self.pass_seconds) / 60
