"""The tables of a promotion's game file, each checked on its own."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from fractions import Fraction
from itertools import accumulate
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, field_validator, model_validator

from des.core.errors import InputError
from des.core.spec import ADDED, Amount, AnyCase, Chance, FrozenMap, Name, Number, Spec, Whole, refuse_dotted
from des.games.promotion.spec.days import Day, as_day
from des.games.promotion.spec.history import History
from des.games.promotion.spec.limits import (
    MAX_DAYS,
    MAX_EARNED,
    MAX_KINDS,
    MAX_MOMENTS,
    MAX_MONEY,
    MAX_PLAYERS,
    MAX_POOL,
    MAX_SCALE,
    MAX_TICKET,
)
from des.games.promotion.spec.pieces import decimal


def _in_cents(value: float) -> float:
    # The slack forgives binary noise such as 0.1 + 0.2.
    if abs(value * 100 - round(value * 100)) > max(1e-9, 1e-13 * value):
        raise ValueError(f"{value} has a fraction of a cent. Round it to two decimals.")
    return round(value, 2)


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float | date) else value


def _listed_days(value: Any) -> Any:
    return [as_day(value)] if isinstance(value, str | int | float | date) else value


def _table_like(example: str, value: Any) -> Any:
    if not isinstance(value, Mapping | Spec | None):
        raise InputError(f"must be a table, like {example}, not {value!r:.60}.")
    return value


Money = Annotated[Amount, Field(ge=0, le=MAX_MONEY), AfterValidator(_in_cents)]
Scale = Annotated[Number, Field(ge=0, le=MAX_SCALE)]
Count = Annotated[Whole, Field(ge=0, le=MAX_PLAYERS)]
Earned = Annotated[Whole, Field(ge=1, le=MAX_EARNED)]
Pieces = Annotated[tuple[str, ...], Field(min_length=1, max_length=10 * MAX_KINDS), BeforeValidator(_listed)]
Price = Annotated[Amount, Field(ge=0, le=MAX_MONEY)]
"""Of one ticket, which may be a fraction of a cent."""
Days = Annotated[tuple[Day, ...], Field(min_length=1, max_length=2 * MAX_DAYS), BeforeValidator(_listed_days)]


class Pool(Spec):
    """How many pieces to print: a margin over the forecast, a size, or no printed pool at all."""

    margin: Scale | None = None
    size: Annotated[Whole, Field(ge=1, le=MAX_POOL)] | None = None
    unlimited: bool = False

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.margin is not None) + (self.size is not None) + self.unlimited != 1:
            raise InputError("give exactly one of margin, size and unlimited = true.")
        return self


class Tickets(Spec):
    pieces: Annotated[Whole, Field(ge=1, le=MAX_TICKET)] = 1
    distinct: bool = False
    price: Price | None = None
    print_cost: Price | None = None


class Boost(Spec):
    """A visit on these days earns `times` its tickets, past the daily limit."""

    on: Days
    times: Annotated[Whole, Field(ge=1, le=MAX_SCALE)]


class Release(Spec):
    """For each day, `copies` are held back from the print order, and join the pool as that day begins."""

    piece: str
    copies: int | Literal["all"] = 1
    """With "all", every printed copy is split evenly between the days, and the earlier days get any that are over."""
    on: Days

    @field_validator("copies", mode="plain")
    @classmethod
    def _count_or_all(cls, given: Any) -> int | str:
        if isinstance(given, str) and given.strip().casefold() == "all":
            return "all"
        refuse_dotted(given)
        is_number = isinstance(given, int | float | np.number) and not isinstance(given, bool)
        if not (is_number and 1 <= given <= MAX_POOL and given == int(given)):
            raise InputError(f'must be a whole number from 1 to {MAX_POOL:,}, or "all", not {given!r:.60}.')
        return int(given)

    def copies_by_day(self, printed: int, days: int) -> list[int]:
        """The copies for each of its `days` days, of a piece with so many printed."""
        if self.copies != "all":
            return [self.copies] * days
        each, over = divmod(printed, days)
        return [each + 1] * over + [each] * (days - over)


class Pity(Spec):
    """Odds that rise with each draw since a player last drew one of `pieces`."""

    pieces: Pieces
    soft_from: Earned | None = None
    step: Chance | None = None
    hard: Earned | None = None
    guarantee: str | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.soft_from is None) != (self.step is None):
            raise InputError("soft_from and step go together: from that draw on, each adds so much to the chance.")
        return self


class Segment(Spec):
    """Players with like habits."""

    name: Name | None = None
    count: Count
    visit_chance: Annotated[tuple[Chance, ...], Field(min_length=1), BeforeValidator(_listed)]
    """One chance for every day, one for each day, or seven that repeat week by week."""
    pieces_per_visit: Annotated[Number, Field(gt=0, le=MAX_EARNED)] = 1
    quit_chance: Chance = 0
    """The chance that a player never visits again once the grand prize is won."""

    def chances(self, days: int) -> list[float]:
        return [self.visit_chance[day % len(self.visit_chance)] for day in range(days)]


class Players(Spec):
    """Who earns what: an earning table, segments, or a history."""

    earning: FrozenMap[Annotated[int, Field(ge=0, le=MAX_EARNED)], Count] | None = None
    daily_limit: Earned | None = None
    pacing: Annotated[Literal["spread", "early", "late"], AnyCase] = "spread"
    segments: Annotated[tuple[Segment, ...], Field(min_length=1, max_length=1_000)] | None = None
    history: Annotated[History, PlainValidator(History.of)] | None = None
    hours: tuple[Annotated[Number, Field(ge=0, le=MAX_POOL)], ...] | None = None
    """A weight for each hour of the day."""

    @field_validator("hours")
    @classmethod
    def _a_whole_day(cls, hours: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if hours is not None and (len(hours) != 24 or not any(hours)):
            raise InputError(f"has {len(hours)} weights. Give 24, from midnight, with at least one above 0.")
        return hours

    @field_validator("earning", mode="wrap")
    @classmethod
    def _one_row_a_total(cls, given: Any, validate: Callable[[Any], Any]) -> Any:
        earning = validate(given)
        if isinstance(given, Mapping) and len(earning) < len(given):
            raise InputError("a number of pieces is listed twice. Add its rows together.")
        return earning

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(source is not None for source in (self.earning, self.segments, self.history)) != 1:
            raise InputError("give exactly one of earning, segments and history.")
        if self.earning is not None and self.daily_limit is None:
            raise InputError("is missing. Add the most pieces that a player can earn in a day.", "daily_limit")
        if self.earning is None and self.pacing != "spread":
            raise InputError("goes only with an earning table. Remove it.", "pacing")
        if self.history is not None and self.daily_limit is not None:
            raise InputError("a history is replayed as it happened. Remove this key.", "daily_limit")
        if self.history is not None and not ((self.history.pieces >= 0) & (self.history.pieces <= MAX_EARNED)).all():
            raise InputError(f"pieces must be from 0 to {MAX_EARNED:,}.", "history")
        for position, segment in enumerate(self.segments or (), 1):
            if segment.pieces_per_visit > (self.daily_limit or MAX_EARNED):
                key = f"segments.{segment.name or position}.pieces_per_visit"
                raise InputError(f"is above the daily_limit of {self.daily_limit}. Change one of them.", key)
        if not 1 <= self.count <= MAX_PLAYERS:
            raise InputError(f"there must be from 1 to {MAX_PLAYERS:,} players, not {self.count:,}.")
        return self

    @property
    def count(self) -> int:
        if self.history is not None:
            return len(self.history.ids)
        return sum((self.earning or {}).values()) + sum(segment.count for segment in self.segments or ())

    def forecast_tickets(self, boosts: Sequence[int]) -> Fraction:
        """The mean that all the players earn, given each day's boost."""
        days, limit = len(boosts), self.daily_limit or 1
        if self.history is not None:
            by_day = np.bincount(self.history.day - 1, self.history.pieces, days)
            return Fraction(sum(int(tickets) * times for tickets, times in zip(by_day, boosts, strict=True)))
        mean = Fraction()
        for segment in self.segments or ():
            visits = sum(decimal(chance) * times for chance, times in zip(segment.chances(days), boosts, strict=True))
            mean += segment.count * Fraction(decimal(segment.pieces_per_visit)) * Fraction(visits)
        in_order = [*(reversed(boosts) if self.pacing == "late" else boosts), 0]
        before = [0, *accumulate(in_order)]
        for total, count in (self.earning or {}).items():
            if self.pacing == "spread":
                mean += Fraction(count * total * before[-1], days)
            elif count:
                full_days, rest = divmod(total, limit)
                mean += count * (limit * before[full_days] + rest * in_order[full_days])
        return mean


class Moments(Spec):
    """Winning times, which fall at random from the start of one day to the end of another."""

    count: Annotated[Whole, Field(ge=1, le=MAX_MOMENTS)]
    between: tuple[Day, ...] | None = None
    window: Annotated[Number, Field(gt=0)] | None = None
    """The seconds for which a moment waits for a ticket. By default, until the close."""

    @model_validator(mode="before")
    @classmethod
    def _a_table(cls, given: Any) -> Any:
        return _table_like("{ count = 15 }", given)


class BuyMissing(Spec):
    """A buyer's first set is complete once at most `up_to` of its pieces are missing, all among `of`."""

    up_to: Earned = 1
    of: Pieces | None = None
    chance: Chance = 1
    price: Money = 0

    @model_validator(mode="before")
    @classmethod
    def _a_table(cls, given: Any) -> Any:
        return _table_like("{ up_to = 1 }", given)


class Prize(Spec):
    """A set (`needs`), duplicates (`copies` of any one `of`), winning `moments`, or your own `rule`."""

    name: Name
    value: Money
    needs: Pieces | None = None
    copies: Earned | None = None
    of: Pieces | None = None
    rule: Callable[..., int] | None = None
    """Called with a `des.Draw` after every draw. Returns how many times that draw wins."""
    per_player: Annotated[Whole, Field(ge=1, le=MAX_POOL)] | None = None
    limit: Annotated[Whole, Field(ge=0, le=MAX_POOL)] | None = None
    surrender: bool = False
    claim_rate: Chance = 1
    cost: Money | None = None
    """What the sponsor pays for one. By default, its value."""
    moments: Moments | None = None
    buy_missing: BuyMissing | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.copies is None) != (self.of is None):
            raise InputError("copies and of go together: every so many copies of any one of these pieces.")
        if sum(way is not None for way in (self.needs, self.of, self.rule, self.moments)) != 1:
            raise InputError("give either needs (a set), copies and of (duplicates), or moments.")
        if self.of and len(set(self.of)) < len(self.of):
            raise InputError("lists a piece twice. List each once.", "of")
        if (self.rule or self.moments) and self.surrender:
            raise InputError("a prize of moments, or with its own rule, names no pieces to surrender.", "surrender")
        if self.buy_missing and not self.needs:
            raise InputError("goes only with a set. Remove it, or give the prize needs.", "buy_missing")
        return self


class GrandPrize(Spec):
    value: Money
    later_value: Money = 0
    guaranteed: bool = True
    needs: Pieces | None = None
    """By default, one of every piece."""
    limit: Annotated[Whole, Field(ge=1, le=MAX_PLAYERS), ADDED] = 1
    """How many finishers get it."""
    cost: Money | None = None
    later_cost: Money | None = None
    buy_missing: BuyMissing | None = None


class Turnout(Spec):
    """A triangular guess at the turnout, drawn once a run."""

    low: Scale
    likely: Scale
    high: Scale

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.low <= self.likely <= self.high:
            raise InputError("low, likely and high must be in rising order.")
        return self

    @property
    def mean(self) -> float:
        return (self.low + self.likely + self.high) / 3


def _certain(value: Any) -> Any:
    if isinstance(value, Mapping | Turnout):
        return value
    try:
        return Turnout(low=value, likely=value, high=value)
    except InputError as error:
        raise InputError(error.problem) from None


class Forecast(Spec):
    """How the players differ from the forecast. The print order still follows the forecast as written."""

    turnout: Annotated[Turnout, BeforeValidator(_certain)] = Turnout(low=1, likely=1, high=1)
    intensity: Scale = 1
    top_tenth: Scale = 1
    """Scales the number of players in the tenth who earn most."""


class Trading(Spec):
    share: Chance
    group_size: Annotated[Whole, Field(ge=1, le=MAX_PLAYERS)] = 2
    mode: Annotated[Literal["pool", "pass-spares"], AnyCase, ADDED] = "pool"

    @property
    def happens(self) -> bool:
        return self.share > 0 and self.group_size > 1
