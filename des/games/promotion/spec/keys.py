"""All the keys at the top of a promotion's game file."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, PlainValidator

from des.core.declarations import Key
from des.core.errors import InputError, at_key, suggest
from des.core.keys import get_key, set_key, split_key
from des.core.spec import AnyCase, FrozenMap, Game, Name, Whole
from des.games.promotion.spec import limits
from des.games.promotion.spec import mechanics as m
from des.games.promotion.spec.days import Date, as_date
from des.games.promotion.spec.parts import Boost, Budget, Pity, Pool, Release, Tickets
from des.games.promotion.spec.pieces import Ratio, spelt_out
from des.games.promotion.spec.players import Forecast, Players, Trading
from des.games.promotion.spec.prizes import Cap, GrandPrize, Prize
from des.games.promotion.spec.so_far import SoFar
from des.games.promotion.spec.values import DAYS_HELP, one_or_table

_Counters = Annotated[tuple[Pity, ...], Field(max_length=limits.MAX_COUNTERS)]


class PromotionKeys(Game):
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
        "A set pays each time it is complete. A prize may instead be for duplicates, timed moments or a drawing.",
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
    pity: Annotated[Pity | _Counters, one_or_table(Pity, _Counters, list | tuple)] | None = Key(
        "Pity",
        "Odds that rise while a player waits. Several counters take their chances in order.",
        m.PITY,
        if_several=m.SEVERAL_COUNTERS,
        default=None,
    )
    caps: tuple[Cap, ...] = Key(
        "Caps",
        "Each limits one player's wins of some prizes together, such as one prize a day.",
        m.CAPS,
        default=(),
        max_length=limits.MAX_CAPS,
        added=True,
    )
    budget: Budget | None = Key("Budget", "Costs beyond the prizes, for a total cost.", m.BUDGET, default=None)
    followed_prize: Name | None = Key(
        "Prize to follow",
        "The solver sets it, to time that prize's first win.",
        m.FOLLOWING,
        default=None,
        in_form=False,
    )

    replaces: ClassVar[dict[str, tuple[str, ...]]] = {
        "pool.margin": ("pool.size", "pool.rest", "pool.unlimited"),
        "pool.size": ("pool.margin", "pool.unlimited"),
        "pool.unlimited": ("pool.margin", "pool.size", "pool.rest"),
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
            if table == "pieces" and isinstance(filling := get_key(data, "pool.rest"), list):
                # A piece that is given a count of its own no longer shares the rest.
                set_key(data, "pool.rest", [name for name in filling if rest and name != rest[0]] or None)
        super().apply(data, changes)

    def is_idle(self, key: str) -> bool:
        if key.partition(".")[0] == "trading":
            return not self.trading.happens
        if key == "forecast":
            return not self.forecast.changes_the_players
        return key == "tickets.distinct" and self.tickets.pieces == 1
