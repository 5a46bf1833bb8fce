"""A promotion's keys, checked against each other."""

from collections import Counter
from collections.abc import Mapping
from datetime import date
from typing import Any, Self

from pydantic import model_validator

from des.core.errors import InputError, suggest
from des.core.spec import refuse_dotted
from des.games.promotion.spec import limits
from des.games.promotion.spec.days import as_date, days_meant
from des.games.promotion.spec.parts import GrandPrize, Prize
from des.games.promotion.spec.pieces import pieces_meant
from des.games.promotion.spec.promotion import GRAND_PRIZE, LATER_FINISHERS, PLAY, PromotionSpec, at_key


def _has_moments(prize: Any) -> bool:
    return bool(prize.get("moments") if isinstance(prize, Mapping) else getattr(prize, "moments", None))


def _check_slips(data: Mapping[str, Any]) -> None:
    for key in "prizes", "boosts", "releases":
        if isinstance(data.get(key), Mapping):
            raise InputError(f"must be a list of tables. Head each with double brackets: [[{key}]].", key)
    for key in data.keys() & {"end", "end_date"}:
        raise InputError("unknown key. Give the last date as days, like days = 2027-03-28.", key)
    if data.get("pool") is None and isinstance(data.get("pieces"), Mapping):  # The ratios are then printed counts.
        for name, copies in data["pieces"].items():
            with at_key(f"pieces.{name}"):
                refuse_dotted(copies.get("each") if isinstance(copies, Mapping) else copies)


class CheckedSpec(PromotionSpec):
    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, data: Any) -> Any:
        """A game of moments alone needs no pieces, and its last day may be given as a date."""
        prizes, days = data.get("prizes"), data.get("days")
        _check_slips(data)
        if "pieces" not in data and isinstance(prizes, list | tuple) and any(map(_has_moments, prizes)):
            if data.get("grand_prize"):  # it would go to the very first play
                raise InputError(
                    "is for collecting pieces, and this game has none. "
                    "Add [pieces], or make it one of [[prizes]] with moments = { count = 1 }.",
                    "grand_prize",
                )
            data = {"pieces": {PLAY: 1}, "pool": {"unlimited": True}} | data
        if isinstance(days, date) or (isinstance(days, str) and days.count("-") == 2):
            with at_key("start"):
                start = data.get("start") and as_date(data["start"])
            with at_key("days"):
                if start and not 0 <= (as_date(days) - start).days < limits.MAX_DAYS:
                    raise InputError(
                        f"the last day, {days}, must be in the {limits.MAX_DAYS:,} days from start, {start}. "
                        "Change one of them."
                    )
                data = data | {"days": days_meant(as_date(days), start, limits.MAX_DAYS)[0]}
        return data

    @model_validator(mode="after")
    def _check_prizes(self) -> Self:
        taken = {GRAND_PRIZE, LATER_FINISHERS}
        for prize in self.prizes:
            if prize.name in taken:
                raise InputError(f'two prizes are named "{prize.name}". Rename one.', "prizes")
            taken.add(prize.name)
            with at_key(f"prizes.{prize.name}.of"):
                if len(set(of := self.positions(prize.of or ()))) < len(of):
                    raise InputError("lists a piece twice. List each once.")
            self._check_set(prize, f"prizes.{prize.name}")
        if self.grand_prize:
            self._check_set(self.grand_prize, "grand_prize")
        if sum(prize.moments.count for prize in self.prizes if prize.moments) > limits.MAX_MOMENTS:
            raise InputError(f"a game may have at most {limits.MAX_MOMENTS:,} moments in all.", "prizes")
        return self

    def _check_set(self, prize: Prize | GrandPrize, key: str) -> None:
        with at_key(f"{key}.needs"):
            ways = self.ways(prize)
        if buying := prize.buy_missing:
            with at_key(f"{key}.buy_missing.of"):
                if not self.for_sale(prize):
                    raise InputError("names no piece that this prize needs. List some that it does, or remove it.")
            if buying.up_to >= (size := sum(ways[0].values())):
                raise InputError(f"must be less than the set's {size} pieces. Lower it.", f"{key}.buy_missing.up_to")

    @model_validator(mode="after")
    def _check_drawing(self) -> Self:
        if self.tickets.distinct and self.tickets.pieces > len(self.pieces):
            raise InputError(
                f"{self.tickets.pieces} distinct pieces cannot come from {len(self.pieces)} kinds. "
                "Lower it, add kinds, or set tickets.distinct = false.",
                "tickets.pieces",
            )
        if pity := self.pity:
            with at_key("pity.pieces"):
                pieces = pieces_meant(pity.pieces, self.pieces)
            if not (self.pool and self.pool.unlimited):
                raise InputError("needs an unlimited pool. Set pool.unlimited = true, or remove it.", "pity")
            if self.tickets.distinct:
                raise InputError("cannot go with tickets.distinct. Remove one of them.", "pity")
            if pity.guarantee not in (None, *pieces):
                raise InputError(f"must be one of pity.pieces. {suggest(pity.guarantee, pieces)}", "pity.guarantee")
        if self.trading.mode == "pass-spares":
            if not self.grand_prize:
                raise InputError('spares go by the board. Add a [grand_prize], or use "pool".', "trading.mode")
            if any(prize.surrender for prize in self.prizes):
                raise InputError('spares cannot go with surrender. Remove that, or use "pool".', "trading.mode")
        return self

    @model_validator(mode="after")
    def _check_calendar(self) -> Self:
        players = self.players
        for total, count in (players.earning or {}).items():
            if count and total > self.slots:
                raise InputError(
                    f"{total:,} {'tickets' if self.tickets.pieces > 1 else 'pieces'} cannot fit in {self.days} days "
                    f"at {players.daily_limit} a day. Raise days or daily_limit, or remove the row.",
                    f"players.earning.{total}",
                )
        for position, segment in enumerate(players.segments or (), 1):
            if len(segment.visit_chance) not in (1, 7, self.days):
                raise InputError(
                    f"has {len(segment.visit_chance)} chances. Give one, seven, or one for each of {self.days} days.",
                    f"players.segments.{segment.name or position}.visit_chance",
                )
        if players.history is not None and (last := players.history.day.max(initial=0)) > self.days:
            raise InputError(f"is {self.days}, but the history spans {last:,} days. Raise it or cut the file.", "days")
        if max(self.boost_by_day) > limits.MAX_EARNED:
            raise InputError(f"those of one day multiply to more than {limits.MAX_EARNED:,}. Lower them.", "boosts")
        for prize in self.prizes:
            if prize.moments:
                self.moment_days(prize)
        return self

    @model_validator(mode="after")
    def _check_print_order(self) -> Self:
        printed = self.print_order
        if printed is None and min(self.pieces.values()) * limits.MAX_POOL < sum(self.pieces.values()):
            raise InputError(f"no piece may be rarer than 1 in {limits.MAX_POOL:,}.", "pieces")
        if printed and sum(printed.values()) > limits.MAX_POOL:
            raise InputError(f"at most {limits.MAX_POOL:,} pieces can be printed.", "pool" if self.pool else "pieces")
        for name, copies in (printed or {}).items():
            if self.pool is None and copies != self.pieces[name]:
                raise InputError("a printed count must be whole. For ratios, add a [pool] table.", f"pieces.{name}")
            if not copies:
                raise InputError("rounds to no copy. Raise its ratio, or print more.", f"pieces.{name}")
        if self.releases and printed is None:
            raise InputError("need a printed pool. Give pool.margin or pool.size, or remove them.", "releases")
        self._check_releases(printed or {})
        return self

    def _check_releases(self, printed: dict[str, int]) -> None:
        held_back = Counter[int]()
        for _, piece, copies in self.release_schedule:
            held_back[piece] += copies
        for position, release in enumerate(self.releases, 1):
            key = f"releases.{position}.on"
            if release.copies == "all" and not self.days_on(release, key):
                raise InputError("names no day of this game, so it would hold nothing back. Give another day.", key)
        wholly_held = self.positions([release.piece for release in self.releases if release.copies == "all"])
        for piece, (name, copies) in enumerate(printed.items()):
            if held_back[piece] > copies and piece in wholly_held:
                raise InputError(
                    f'one of them holds back all of "{name}", which leaves none for another. '
                    'List its days in one release, or give counts in place of "all".',
                    "releases",
                )
            if held_back[piece] > copies:
                raise InputError(
                    f'they hold back {held_back[piece]:,} copies of "{name}", but only {copies:,} are printed. '
                    'Release fewer, print more, or write copies = "all".',
                    "releases",
                )

    @model_validator(mode="after")
    def _check_so_far(self) -> Self:
        if self.so_far:
            self.so_far.check(self.days, list(self.pieces), self.released_by_day)
        return self
