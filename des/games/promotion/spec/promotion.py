"""All of a promotion's keys, and what follows from them."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from fractions import Fraction
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import BeforeValidator, Field, PlainValidator

from des.core.declarations import Key
from des.core.errors import InputError, at_key, suggest
from des.core.jit import is_rule
from des.core.keys import split_key
from des.core.spec import AnyCase, FrozenMap, Game, Name, Whole
from des.games.promotion.spec import limits
from des.games.promotion.spec import mechanics as m
from des.games.promotion.spec.days import Date, as_date, as_day, days_meant
from des.games.promotion.spec.parts import DAYS_HELP, Boost, GrandPrize, Pity, Pool, Prize, Release, Tickets
from des.games.promotion.spec.pieces import Ratio, apportion, decimal, pieces_meant, spelt_out
from des.games.promotion.spec.players import Forecast, Players, Trading
from des.games.promotion.spec.so_far import SoFar

GRAND_PRIZE, LATER_FINISHERS = "Grand prize", "Later finishers"
PLAY = "Play"
"""The one piece of a game that lists none."""
Needs = dict[int, int]
"""One way to win: the copies needed of each piece, by its position."""


class PromotionSpec(Game):
    game: Annotated[Literal["promotion"], AnyCase] = Key(
        "Game", "Which game this is.", m.BASICS, default="promotion", in_form=False
    )
    name: Name | None = Key("Name", "It heads the report.", m.BASICS, default=None)
    days: Whole = Key(
        "Days", "How long it runs, or its last date.", m.BASICS, ge=1, le=limits.MAX_DAYS, control="value"
    )
    pieces: Annotated[
        FrozenMap[Name, Ratio], Field(min_length=1, max_length=limits.MAX_KINDS), BeforeValidator(spelt_out)
    ] = Key("Pieces", "A piece with twice the ratio turns up twice as often.", m.BASICS)
    pool: Pool | None = Key("Print order", "How many pieces there are to hand out.", m.BASICS, default=None)
    players: Players = Key("Players come from", "What you know of them.", m.BASICS)
    prizes: tuple[Prize, ...] = Key(
        "Prizes",
        "A set pays each time it is complete. A prize may instead be for duplicates or timed moments.",
        m.BASICS,
        default=(),
        max_length=limits.MAX_PRIZES,
    )
    grand_prize: GrandPrize | None = Key("Grand prize", "For finishing the board.", m.BASICS, default=None)
    forecast: Forecast = Key("Turnout", "How the players differ from the forecast.", m.FORECAST, default=Forecast())
    trading: Trading = Key("Trading", "Players who help each other.", m.TRADING, default=Trading(share=0))
    measures: tuple[Literal["top_tenth_share"], ...] = Key(
        "Also measure",
        "It slows the runs a little.",
        m.BASICS,
        default=(),
        choices={"top_tenth_share": "Money won by the top tenth"},
    )
    processes: tuple[Callable[..., Any], ...] = Key(
        "Your own processes", "They run on SimPy.", m.PROCESSES, default=(), in_form=False
    )
    """Each is a generator function of a `des.World`."""
    so_far: SoFar | None = Key("So far", "A reforecast sets it.", m.UNDER_WAY, default=None, in_form=False)
    start: Annotated[Date, PlainValidator(as_date)] | None = Key(
        "First day", "Optional. It puts dates on every figure.", m.BASICS, default=None
    )
    currency: Annotated[Name, Field(max_length=12)] | None = Key(
        "Currency", "Such as USD, EUR or GBP.", m.BASICS, default=None
    )
    tickets: Tickets = Key("Tickets", "What players earn.", m.TICKETS, default=Tickets(), added=True)
    boosts: tuple[Boost, ...] = Key(
        "Boosts",
        f"Visits on these days earn a multiple, past the daily limit. {DAYS_HELP}",
        m.BOOSTS,
        default=(),
        max_length=limits.MAX_DAYS,
        added=True,
    )
    releases: tuple[Release, ...] = Key(
        "Releases",
        "Copies that are held back, and join the pool as each of these days begins.",
        m.RELEASES,
        default=(),
        max_length=limits.MAX_KINDS,
        added=True,
    )
    pity: Pity | None = Key("Pity", "Odds that rise while a player waits.", m.PITY, default=None)

    replaces: ClassVar[dict[str, tuple[str, ...]]] = {
        "pool.margin": ("pool.size", "pool.unlimited"),
        "pool.size": ("pool.margin", "pool.unlimited"),
        "pool.unlimited": ("pool.margin", "pool.size"),
        "players.earning": ("players.segments", "players.history"),
        "players.segments": ("players.earning", "players.history", "players.pacing"),
        "players.history": ("players.earning", "players.segments", "players.pacing", "players.daily_limit"),
    }

    @classmethod
    def apply(cls, data: Any, changes: Mapping[str, Any]) -> None:
        # Otherwise a misspelt name would quietly add a piece to the board.
        for key in changes:
            table, *rest = split_key(key)
            if table == "pieces" and rest and isinstance(data.get(table), Mapping) and rest[0] not in data[table]:
                with at_key("pieces"):
                    lines = spelt_out(data[table])
                if rest[0] not in lines:
                    raise InputError(f"unknown piece. {suggest(rest[0], lines)}", key)
                data[table] = lines
        super().apply(data, changes)

    def is_idle(self, key: str) -> bool:
        if key.partition(".")[0] == "trading":
            return not self.trading.happens
        return key == "tickets.distinct" and self.tickets.pieces == 1

    def date_of(self, day: int) -> date | None:
        return self.start and date.fromordinal(self.start.toordinal() + int(day) - 1)

    @property
    def dates(self) -> list[str]:
        """Of every day, as ISO text. Empty without `start`."""
        return [str(self.date_of(day + 1)) for day in range(self.days)] if self.start else []

    def day_number(self, day: int | date | str, key: str) -> int:
        """One day of the game, given by its number or its date. `key` names it in an error."""
        with at_key(key):
            if isinstance(meant := as_day(day), str):
                raise InputError(f'"{day}" is a weekday. Give one day, by its number or its date.')
            return days_meant(meant, self.start, self.days)[0]

    def days_on(self, listed: Boost | Release, key: str) -> list[int]:
        with at_key(key):
            return sorted({number for day in listed.on for number in days_meant(day, self.start, self.days)})

    @property
    def boost_by_day(self) -> list[int]:
        times = [1] * self.days
        for position, boost in enumerate(self.boosts, 1):
            for day in self.days_on(boost, f"boosts.{position}.on"):
                times[day - 1] *= boost.times
        return times

    @property
    def release_schedule(self) -> list[tuple[int, int, int]]:
        """(day, piece's position, copies), in order of day."""
        if not self.releases:
            return []
        schedule, printed = [], list((self.print_order or {}).values())
        for position, release in enumerate(self.releases, 1):
            with at_key(f"releases.{position}.piece"):
                pieces = self.positions([release.piece])
            days = self.days_on(release, f"releases.{position}.on")
            if not days:
                continue
            for piece in pieces:
                by_day = zip(days, release.copies_by_day(printed[piece], len(days)), strict=True)
                schedule += [(day, piece, copies) for day, copies in by_day if copies]
        return sorted(schedule)

    @property
    def held_back(self) -> dict[str, int]:
        """The copies that are not in the pool on day 1, of each piece that has any."""
        names, held = list(self.pieces), Counter[int]()
        for day, piece, copies in self.release_schedule:
            if day > 1:
                held[piece] += copies
        return {names[piece]: held[piece] for piece in sorted(held)}

    @property
    def released_by_day(self) -> np.ndarray | None:
        """[day - 1, piece]: the copies that have joined the pool as each day begins. None if it is unlimited."""
        if (printed := self.print_order) is None:
            return None
        released = np.tile(np.array(list(printed.values()), np.int64), (self.days, 1))
        for day, piece, copies in self.release_schedule:
            released[: day - 1, piece] -= copies
        return released

    def moment_days(self, prize: Prize) -> tuple[int, int]:
        """The first and last days on which its moments may fall."""
        key, between = f"prizes.{prize.name}.moments.between", prize.moments.between if prize.moments else None
        days = [1, self.days] if between is None else [self.day_number(day, key) for day in between]
        if len(days) != 2 or days[0] > days[1]:
            raise InputError("give the first day and then the last.", key, hint="Write them like [1, 28].")
        return days[0], days[1]

    @property
    def slots(self) -> int:
        """The most tickets that the daily limit allows one player."""
        return self.days * (self.players.daily_limit or limits.MAX_EARNED)

    @property
    def forecast_pieces(self) -> float:
        """The mean that the players draw, with boosts and tickets counted."""
        return float(self._forecast)

    @property
    def _forecast(self) -> Fraction:
        return self.players.forecast_tickets(self.boost_by_day) * self.tickets.pieces

    @property
    def print_order(self) -> dict[str, int] | None:
        """The copies to print of each piece. None for an unlimited pool."""
        if self.pool is None:
            return {name: int(copies) for name, copies in self.pieces.items()}
        if self.pool.unlimited:
            return None
        size = self.pool.size
        if size is None:
            with_margin = self._forecast * (1 + Fraction(decimal(self.pool.margin or 0)))
            size = math.ceil(with_margin / self.tickets.pieces) * self.tickets.pieces
        return dict(zip(self.pieces, apportion(size, tuple(self.pieces.values())), strict=True))

    def positions(self, names: Iterable[str]) -> list[int]:
        """Where these pieces stand in `pieces`. A name may be a range, such as "Sticker 1..20"."""
        position = {name: index for index, name in enumerate(self.pieces)} if names else {}
        return [position[name] for name in pieces_meant(names, position)]

    def ways(self, prize: Prize | GrandPrize) -> list[Needs]:
        """The sets of pieces that win a prize. Duplicates have one for each piece; moments and rules have none."""
        if isinstance(prize, Prize) and prize.needs is None:
            return [{piece: prize.copies or 1} for piece in self.positions(prize.of or ())]
        return [dict(Counter(self.positions(prize.needs or self.pieces)))]

    def for_sale(self, prize: Prize | GrandPrize) -> set[int]:
        """The pieces of its set that a buyer can buy."""
        if prize.buy_missing is None:
            return set()
        return set(self.ways(prize)[0]) & set(self.positions(prize.buy_missing.of or self.pieces))

    def sets_printed(self, prize: Prize | GrandPrize) -> float:
        """How many times the whole pool completes a prize. Infinite for an unlimited pool or a user's rule."""
        printed, ways = list((self.print_order or {}).values()), self.ways(prize)
        if not printed or not ways:
            return math.inf
        return sum(min(printed[piece] // copies for piece, copies in way.items()) for way in ways)

    @property
    def prize_names(self) -> list[str]:
        return [prize.name for prize in self.prizes] + ([GRAND_PRIZE, LATER_FINISHERS] if self.grand_prize else [])

    @property
    def prize_values(self) -> list[float]:
        board = [self.grand_prize.value, self.grand_prize.later_value] if self.grand_prize else []
        return [prize.value for prize in self.prizes] + board

    @property
    def prize_costs(self) -> list[float]:
        """What the sponsor pays for one of each."""
        board = [self.grand_prize.cost, self.grand_prize.later_cost] if self.grand_prize else []
        costs = [prize.cost for prize in self.prizes] + board
        return [value if cost is None else cost for cost, value in zip(costs, self.prize_values, strict=True)]

    @property
    def segment_names(self) -> list[str]:
        """None in a promotion under way, whose actuals do not say who is in which."""
        segments = () if self.so_far else self.players.segments or ()
        return [segment.name or f"Segment {position}" for position, segment in enumerate(segments, 1)]

    @property
    def has_pieces(self) -> bool:
        return list(self.pieces) != [PLAY]

    @property
    def has_stock(self) -> bool:
        return any(prize.limit is not None for prize in self.prizes)

    @property
    def has_buyers(self) -> bool:
        return any(prize and prize.buy_missing for prize in (*self.prizes, self.grand_prize))

    @property
    def tickets_printed(self) -> int | None:
        printed = self.print_order
        return None if printed is None else -(-sum(printed.values()) // self.tickets.pieces)

    @property
    def compiles(self) -> bool:
        return not self.processes and all(is_rule(prize.rule) for prize in self.prizes if prize.rule)

    @property
    def title(self) -> str:
        return self.name or "Promotion"
