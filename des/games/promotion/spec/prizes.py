"""The tables of a promotion's game file for its prizes, each checked on its own."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from des.core.declarations import Key
from des.core.errors import REMOVE, InputError
from des.core.spec import AnyCase, Chance, FrozenMap, Name, Number, Spec, Whole
from des.games.promotion.spec import mechanics as m
from des.games.promotion.spec.days import Day
from des.games.promotion.spec.limits import MAX_MOMENTS, MAX_PLAYERS, MAX_POOL, MAX_PRIZES, MAX_SCALE, MAX_WINNERS
from des.games.promotion.spec.values import (
    DAYS_HELP,
    PIECES_HELP,
    RANGE_HELP,
    Days,
    Earned,
    Money,
    Pieces,
    Rate,
    RateRange,
    TieredMoney,
    as_range,
    listed,
    one_or_table,
    table_like,
)

ENTRIES = "tickets", "losing-tickets", "players"
"""What may enter a drawing, besides pieces."""
_Entries = Annotated[Literal["tickets", "losing-tickets", "players"], AnyCase]


class Moments(Spec):
    count: Whole | None = Key(
        "Winning moments",
        "In place of a set: so many secret times, each won by the next play.",
        m.MOMENTS,
        default=None,
        ge=1,
        le=MAX_MOMENTS,
        switches_on=True,
    )
    each_day: Whole | None = Key(
        "Moments each day",
        "In place of a number for the whole game.",
        m.DAILY_MOMENTS,
        default=None,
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
    hours: tuple[Annotated[Number, Field(ge=0, le=24)], ...] | None = Key(
        "Hours of the moments", "From and until, such as 9, 21. By default, all day.", m.DAILY_MOMENTS, default=None
    )

    @model_validator(mode="before")
    @classmethod
    def _a_table(cls, given: Any) -> Any:
        return table_like("{ count = 15 }", given)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.count is None) == (self.each_day is None):
            raise InputError("must be counted in one way: for the whole game, or for each day.", "count")
        if self.hours is not None and (len(self.hours) != 2 or self.hours[0] >= self.hours[1]):
            raise InputError("give the first hour and then a later one.", "hours", hint="Write them like [9, 21].")
        return self

    @property
    def part_of_day(self) -> tuple[float, float]:
        """When its hours begin and how long they last, in days."""
        first, last = self.hours or (0, 24)
        return first / 24, (last - first) / 24


class Drawing(Spec):
    # There is no drawing until this is given, so a form must not show that one has a winner by default.
    winners: Whole = Key(
        "Winners of a drawing",
        "In place of a set: so many entries are picked at each drawing.",
        m.DRAWINGS,
        default=1,
        ge=1,
        le=MAX_WINNERS,
        implied="",
        switches_on=True,
    )
    on: Days | None = Key(
        "Drawn on", f"At the end of each of these days. By default, the last. {DAYS_HELP}", m.DRAWINGS, default=None
    )
    entries: Annotated[_Entries | Pieces, one_or_table(_Entries, Pieces, list | tuple)] = Key(
        "Entries",
        "One for each ticket, unless you pick losing tickets, or players for one entry each, or some pieces.",
        m.DRAWINGS,
        default="tickets",
        implied="",
        control="names",
        names_from="pieces",
        choices={kind: kind for kind in ENTRIES},
    )
    present: bool = Key("Must be present", "Only those who came that day can win.", m.DRAWINGS, default=False)
    carry_over: bool = Key("Entries carry over", "Otherwise each drawing starts afresh.", m.DRAWINGS, default=False)
    weights: FrozenMap[Name, Annotated[Whole, Field(ge=0, le=10 * MAX_SCALE)]] | None = Key(
        "Entries count as",
        'By segment, such as "Diamond: 3". By default, one.',
        m.TIERS,
        default=None,
        control="pairs",
    )

    @model_validator(mode="before")
    @classmethod
    def _a_table(cls, given: Any) -> Any:
        return table_like("{ on = [7, 14], winners = 2 }", given)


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
        return table_like("{ up_to = 1 }", given)


class Prize(Spec):
    """A set (`needs`), duplicates (`copies` of any one `of`), winning `moments`, a `drawing`, or your own `rule`."""

    name: Name = Key("Prize", "A name of its own.", m.BASICS)
    value: TieredMoney = Key(
        "Value",
        'As advertised, in whole cents. Or by segment, such as "Gold: 25, Diamond: 100".',
        m.BASICS,
        if_several=m.TIERS,
        control="pairs",
    )
    """A segment that is left out cannot win it."""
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
    claim_rate: Rate = Key(
        "Share claimed", f"Only claimed wins are paid. {RANGE_HELP}", m.BASICS, default=1, control="pairs"
    )
    cost: TieredMoney | None = Key(
        "Cost to you",
        "For one prize, or by segment. By default, its value.",
        m.COSTS,
        if_several=m.TIERS,
        default=None,
        control="pairs",
    )
    moments: Moments | None = Key("Winning moments", "In place of a set.", m.MOMENTS, default=None)
    buy_missing: BuyMissing | None = Key("Buying missing pieces", "For a set.", m.BUYING, default=None)
    drawing: Drawing | None = Key("Drawing", "In place of a set.", m.DRAWINGS, default=None)
    guaranteed: bool = Key(
        "All are given away",
        "A second-chance drawing at the close pays the stock that was not won, or not claimed.",
        m.GUARANTEED,
        default=False,
        added=True,
    )
    """That is a cost, but not a win. It needs `limit` or `moments`."""
    gives_tickets: Whole | None = Key(
        "Free tickets", "A claimed win earns so many more at once.", m.FREE_TICKETS, default=None, ge=1, le=MAX_SCALE
    )

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if (self.copies is None) != (self.of is None):
            problem = "is missing. A prize for duplicates needs both their number, and the pieces that count."
            raise InputError(problem, "of" if self.of is None else "copies")
        if sum(way is not None for way in (self.needs, self.of, self.rule, self.moments, self.drawing)) != 1:
            hint = "Give either needs (a set), copies and of (duplicates), moments, or drawing."
            problem = "must be won in one way: by a set, by duplicates, at winning moments, or in a drawing."
            raise InputError(problem, hint=hint)
        if self.of and len(set(self.of)) < len(self.of):
            raise InputError("lists a piece twice. List each once.", "of")
        if self.surrender and not (self.needs or self.of):
            raise InputError("only a prize for a set or for duplicates has pieces to hand in.", "surrender", REMOVE)
        if self.buy_missing and not self.needs:
            raise InputError("goes only with a prize for a set.", "buy_missing", REMOVE)
        if self.gives_tickets and self.drawing:
            raise InputError(
                "are opened in a visit, and a drawing is held after the last one.", "gives_tickets", REMOVE
            )
        return self

    @model_validator(mode="after")
    def _guarantee_has_a_cost(self) -> Self:
        if self.guaranteed and self.limit is None and not self.moments:
            raise InputError(
                "needs a stock or winning moments, which fix the number to give away.", "guaranteed", REMOVE
            )
        paid = self.value if self.cost is None else self.cost
        if self.guaranteed and isinstance(paid, Mapping) and len(set(paid.values())) > 1:
            raise InputError(
                "needs one cost for all segments, at which the leftover stock is paid.", "guaranteed", REMOVE
            )
        return self

    @property
    def claims(self) -> RateRange:
        return as_range(self.claim_rate)

    @property
    def is_tiered(self) -> bool:
        return isinstance(self.value, Mapping) or isinstance(self.cost, Mapping)

    def money_for(self, segment: str) -> tuple[float, float] | None:
        """Its cost and its value to a player of this segment, or None if they cannot win it."""
        cost, value = (each.get(segment) if isinstance(each, Mapping) else each for each in (self.cost, self.value))
        return None if value is None else (value if cost is None else cost, value)


class GrandPrize(Spec):
    value: Money = Key("Grand prize value", "For the first to finish.", m.BASICS)
    """That is the first player in time to hold what it needs."""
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
    claim_rate: Rate = Key(
        "Share of finishers who claim",
        f"One who does not is passed over. {RANGE_HELP}",
        m.UNCLAIMED_BOARD,
        default=1,
        control="pairs",
        added=True,
    )

    @property
    def claims(self) -> RateRange:
        return as_range(self.claim_rate)


class Cap(Spec):
    """A limit on one player's wins of some prizes together."""

    per_player: Whole = Key("Most wins", "For one player, of these prizes together.", m.CAPS, ge=1, le=MAX_PLAYERS)
    per: Annotated[Literal["game", "week", "day"], AnyCase] = Key(
        "In each",
        "Weeks are counted from day 1.",
        m.CAPS,
        default="game",
        choices={"game": "Whole game", "week": "Week", "day": "Day"},
    )
    prizes: Annotated[tuple[str, ...], Field(min_length=1, max_length=MAX_PRIZES), BeforeValidator(listed)] = Key(
        "Among these prizes", "A win counts whether or not it is claimed.", m.CAPS, names_from="prizes"
    )
