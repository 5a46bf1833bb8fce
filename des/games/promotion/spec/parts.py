"""The tables of a promotion's game file for its pieces and prizes, each checked on its own."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from des.core.declarations import Key
from des.core.errors import REMOVE, InputError
from des.core.spec import Amount, Chance, Name, Number, Spec, Whole, refuse_dotted
from des.games.promotion.spec import mechanics as m
from des.games.promotion.spec.days import Day, as_day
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


def _in_cents(value: float) -> float:
    # The slack forgives binary noise such as 0.1 + 0.2.
    if abs(value * 100 - round(value * 100)) > max(1e-9, 1e-13 * value):
        raise InputError(f"{value} has a fraction of a cent. Round it to two decimals.")
    return round(value, 2)


def listed(value: Any) -> Any:
    """A single value stands for a list of one."""
    return [value] if isinstance(value, str | int | float | date) else value


def _listed_days(value: Any) -> Any:
    return [as_day(value)] if isinstance(value, str | int | float | date) else value


def _table_like(example: str, value: Any) -> Any:
    if not isinstance(value, Mapping | Spec | None):
        raise InputError(f"must be a table, not {value!r:.60}.", hint=f"Write it like {example}.")
    return value


Money = Annotated[Amount, Field(ge=0, le=MAX_MONEY), AfterValidator(_in_cents)]
Scale = Annotated[Number, Field(ge=0, le=MAX_SCALE)]
Earned = Annotated[Whole, Field(ge=1, le=MAX_EARNED)]
Pieces = Annotated[tuple[str, ...], Field(min_length=1, max_length=10 * MAX_KINDS), BeforeValidator(listed)]
Price = Annotated[Amount, Field(ge=0, le=MAX_MONEY)]
"""Of one ticket, which may be a fraction of a cent."""
Days = Annotated[tuple[Day, ...], Field(min_length=1, max_length=2 * MAX_DAYS), BeforeValidator(_listed_days)]
PIECES_HELP = 'A range such as "Sticker 1..20" stands for each piece in it.'
DAYS_HELP = "Day numbers, dates such as 2027-03-01, or weekdays such as Sat, with commas between."


class Pool(Spec):
    """How many pieces to print: a margin over the forecast, a size, or no printed pool at all."""

    margin: Scale | None = Key("Margin", "0.25 prints a quarter more than the forecast.", m.BASICS, default=None)
    """That is its mean pieces, with tickets and boosts counted, in decimal arithmetic, rounded up to whole tickets."""
    size: Whole | None = Key("Pieces to print", "Of all kinds together.", m.BASICS, default=None, ge=1, le=MAX_POOL)
    unlimited: bool = Key("Unlimited", "A digital game, which draws with replacement.", m.BASICS, default=False)

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if (self.margin is not None) + (self.size is not None) + self.unlimited != 1:
            hint = "Give exactly one of margin, size and unlimited = true."
            raise InputError("must be set in one way: as a margin, as a number of pieces, or as unlimited.", hint=hint)
        return self


class Tickets(Spec):
    pieces: Whole = Key(
        "Pieces on a ticket", "Players then earn tickets, or packs.", m.TICKETS, default=1, ge=1, le=MAX_TICKET
    )
    """They are drawn one by one."""
    distinct: bool = Key("All different", "No piece comes twice on one ticket.", m.DISTINCT, default=False)
    """Each is drawn from the kinds not yet on it. Where there is none, the draw is refused: a stock-out."""
    price: Price | None = Key("Ticket price", "What a player pays, if anything.", m.TICKETS, default=None)
    """It gives the metric `revenue`. Boosted extras are free."""
    print_cost: Price | None = Key("Cost to print one", "It may be a fraction of a cent.", m.TICKETS, default=None)
    """It gives the metric `print_cost`, outside `cost`: every ticket printed, or issued if the pool is unlimited."""


class Boost(Spec):
    on: Days = Key("On", DAYS_HELP, m.BOOSTS)
    times: Whole = Key("Times", "Boosts on one day multiply.", m.BOOSTS, ge=1, le=MAX_SCALE)


class Release(Spec):
    piece: str = Key("Piece", "The one that is held back.", m.RELEASES, names_from="pieces")
    copies: int | Literal["all"] = Key(
        "Copies", 'For each day. Or "all", to split every printed copy between them.', m.RELEASES, default=1
    )
    on: Days = Key("On", DAYS_HELP, m.RELEASES)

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
        """The copies for each of its `days` days, of a piece with so many printed. Earlier days get any over."""
        if self.copies != "all":
            return [self.copies] * days
        each, over = divmod(printed, days)
        return [each + 1] * over + [each] * (days - over)


class Pity(Spec):
    pieces: Pieces = Key(
        "Pieces with rising odds",
        f"It needs an unlimited pool. {PIECES_HELP}",
        m.PITY,
        switches_on=True,
        names_from="pieces",
    )
    """On each draw, one of these comes with their share of the ratios. Which one goes by ratio."""
    soft_from: Earned | None = Key("Rising from draw", "Counted since the player last drew one.", m.PITY, default=None)
    step: Chance | None = Key("Rise with each draw", "0.06 adds six points.", m.PITY, default=None)
    """Draw `n` has `step x (n - soft_from + 1)` added to its chance, from draw `soft_from` on."""
    hard: Earned | None = Key("Certain by draw", "Nobody waits longer.", m.PITY, default=None)
    guarantee: str | None = Key(
        "Guaranteed piece", "It comes next, after any other of these.", m.PITY, default=None, names_from="pieces"
    )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.soft_from is None) != (self.step is None):
            problem = "is missing. Odds that rise need both the draw from which they do, and the rise with each draw."
            raise InputError(problem, "step" if self.step is None else "soft_from")
        return self


class Moments(Spec):
    count: Whole = Key(
        "Winning moments",
        "In place of a set: so many secret times, each won by the next play.",
        m.MOMENTS,
        ge=1,
        le=MAX_MOMENTS,
        switches_on=True,
    )
    between: tuple[Day, ...] | None = Key(
        "Moments fall between", "The first day and the last, such as 1, 28.", m.MOMENTS, default=None
    )
    window: Number | None = Key(
        "Seconds that one waits", "By default, until the close.", m.LAPSING_MOMENTS, default=None, gt=0, unit="seconds"
    )

    @model_validator(mode="before")
    @classmethod
    def _a_table(cls, given: Any) -> Any:
        return _table_like("{ count = 15 }", given)


class BuyMissing(Spec):
    """A buyer's first set is complete once at most `up_to` of its pieces are missing, all among `of`."""

    # Nobody buys until this is given, so a form must not show that one piece is bought by default.
    up_to: Earned = Key(
        "Buy up to",
        "A player may buy the last so many missing pieces.",
        m.BUYING,
        default=1,
        implied="",
        switches_on=True,
    )
    of: Pieces | None = Key(
        "Pieces for sale", "Those that can be bought. By default, any.", m.BUYING, default=None, names_from="pieces"
    )
    chance: Chance = Key("Share who buy", "From 0 to 1.", m.BUYING, default=1)
    price: Money = Key("Price of a missing piece", "What the player pays for each.", m.BUYING, default=0)

    @model_validator(mode="before")
    @classmethod
    def _a_table(cls, given: Any) -> Any:
        return _table_like("{ up_to = 1 }", given)


class Prize(Spec):
    """A set (`needs`), duplicates (`copies` of any one `of`), winning `moments`, or your own `rule`."""

    name: Name = Key("Prize", "A name of its own.", m.BASICS)
    value: Money = Key("Value", "As advertised, in whole cents.", m.BASICS)
    needs: Pieces | None = Key("Needs", PIECES_HELP, m.BASICS, default=None, names_from="pieces")
    """It pays once for each complete set held. One piece makes an instant win. Repeat a name to need it twice."""
    copies: Earned | None = Key(
        "Duplicates", "In place of a set: every so many copies of one piece win.", m.BASICS, default=None
    )
    of: Pieces | None = Key("Of any of", PIECES_HELP, m.BASICS, default=None, names_from="pieces")
    """With `copies`, in place of `needs`: the prize is paid for every so many copies of any one of these."""
    rule: Callable[..., int] | None = Key("Your own rule", "In place of a set.", m.OWN_RULES, default=None)
    """It is called with a `des.Draw` after every draw, and returns how many times that draw wins."""
    per_player: Whole | None = Key(
        "Most for one player",
        "Across all its kinds. By default, no limit.",
        m.BASICS,
        default=None,
        ge=1,
        le=MAX_POOL,
        unit="wins",
    )
    limit: Whole | None = Key(
        "Stock", "First come, first served. By default, no limit.", m.STOCK, default=None, ge=0, le=MAX_POOL
    )
    """A win takes stock whether or not it is claimed."""
    surrender: bool = Key("Pieces are handed in", "They then count for nothing else.", m.SURRENDER, default=False)
    """They are taken when the prize is claimed. By default one piece can count for several prizes."""
    claim_rate: Chance = Key("Share claimed", "Only claimed wins are paid.", m.BASICS, default=1)
    cost: Money | None = Key("Cost to you", "For one prize. By default, its value.", m.COSTS, default=None)
    moments: Moments | None = Key("Winning moments", "In place of a set.", m.MOMENTS, default=None)
    buy_missing: BuyMissing | None = Key("Buying missing pieces", "For a set.", m.BUYING, default=None)

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.copies is None) != (self.of is None):
            problem = "is missing. A prize for duplicates needs both their number, and the pieces that count."
            raise InputError(problem, "of" if self.of is None else "copies")
        if sum(way is not None for way in (self.needs, self.of, self.rule, self.moments)) != 1:
            hint = "Give either needs (a set), copies and of (duplicates), or moments."
            raise InputError("must be won in one way: by a set, by duplicates, or at winning moments.", hint=hint)
        if self.of and len(set(self.of)) < len(self.of):
            raise InputError("lists a piece twice. List each once.", "of")
        if (self.rule or self.moments) and self.surrender:
            raise InputError("a prize of moments, or with its own rule, has no pieces to hand in.", "surrender", REMOVE)
        if self.buy_missing and not self.needs:
            raise InputError("goes only with a prize for a set.", "buy_missing", REMOVE)
        return self


class GrandPrize(Spec):
    value: Money = Key("Grand prize value", "For the first to finish.", m.BASICS)
    """That is the first player in time to hold what it needs. It is always claimed."""
    later_value: Money = Key("For later finishers", "Paid once to each one after that.", m.BASICS, default=0)
    guaranteed: bool = Key("Guaranteed", "A drawing at the close pays any that is not won.", m.BASICS, default=True)
    """That is a cost, but not a win."""
    needs: Pieces | None = Key(
        "The board", f"By default, one of every piece. {PIECES_HELP}", m.BASICS, default=None, names_from="pieces"
    )
    limit: Whole = Key(
        "Winners", "How many finishers get it.", m.SEVERAL_GRAND_PRIZES, default=1, ge=1, le=MAX_PLAYERS, added=True
    )
    """The grand prize's day is the first one's."""
    cost: Money | None = Key("Cost of the grand prize", "To you. By default, its value.", m.COSTS, default=None)
    later_cost: Money | None = Key("Cost of a later finisher", "To you. By default, its value.", m.COSTS, default=None)
    buy_missing: BuyMissing | None = Key("Buying missing pieces", "As for a prize.", m.BUYING, default=None)
