"""A promotion's keys, checked against each other."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from functools import partial
from typing import Any

from des.core.errors import BadName, InputError, Mend, UnknownKey, at_key, check_all, suggest
from des.core.keys import get_key
from des.core.spec import refuse_dotted
from des.games.promotion.spec import limits
from des.games.promotion.spec.days import as_date, days_meant
from des.games.promotion.spec.parts import Pity
from des.games.promotion.spec.pieces import pieces_meant, spelt_out
from des.games.promotion.spec.prize_checks import check_free_tickets, check_prizes_named, checks_of_prizes
from des.games.promotion.spec.prizes import ENTRIES, GrandPrize, Prize
from des.games.promotion.spec.promotion import GRAND_PRIZE, LATER_FINISHERS, PLAY, PromotionSpec
from des.games.promotion.spec.rest import with_rest_shared
from des.games.promotion.spec.values import listed

_OR_REMOVE = Mend("Or remove it", values=[None])
_USE_UNLIMITED = Mend("Use one", "pool.unlimited", [True])
_POOL_PIECES = Mend("Pool every piece instead", "trading.mode", ["pool"])


def _needs_no_pieces(prize: Any) -> bool:
    keys = prize if isinstance(prize, Mapping) else dict(prize) if isinstance(prize, Prize) else {}
    return keys.get("moments") is not None or keys.get("drawing") is not None


def _with_entries_as_meant(prize: Any, pieces: Any) -> Any:
    """A form lists what it picks, so a list of one kind of entry means that kind, unless a piece has its name."""
    entries = get_key(prize, "drawing.entries") if isinstance(prize, dict) else None
    if entries not in [[kind] for kind in ENTRIES if not (isinstance(pieces, Mapping) and kind in pieces)]:
        return prize
    return prize | {"drawing": prize["drawing"] | {"entries": entries[0]}}


def _check_slips(data: Mapping[str, Any]) -> None:
    for key in "prizes", "boosts", "releases", "caps":
        if isinstance(data.get(key), Mapping):
            raise InputError("must be a list of tables.", key, hint=f"Head each with double brackets: [[{key}]].")
    if ending := data.keys() & {"end", "end_date"}:
        raise UnknownKey("unknown key.", min(ending), hint="Give the last date as days, like days = 2027-03-28.")
    if data.get("pool") is None and isinstance(data.get("pieces"), Mapping):  # The ratios are then printed counts.
        for name, copies in data["pieces"].items():
            with at_key(f"pieces.{name}"):
                refuse_dotted(copies.get("each") if isinstance(copies, Mapping) else copies)


def _check_piece_names(key: str, names: Any, pieces: Mapping[str, Any]) -> None:
    if isinstance(names := listed(names), list | tuple):
        with at_key("pieces"):
            known = spelt_out(pieces)
        with at_key(key):
            pieces_meant([name for name in names if isinstance(name, str)], known)


class CheckedSpec(PromotionSpec):
    @classmethod
    def checks_of_names(cls, data: Mapping[str, Any]) -> Iterator[Callable[[], object]]:
        if not isinstance(pieces := data.get("pieces"), Mapping):
            return
        tables = [(key, data.get(key)) for key in ("grand_prize", "pity")]
        for key in "prizes", "releases", "pity":
            for position, row in enumerate(data[key] if isinstance(data.get(key), list) else (), 1):
                tables.append((f"{key}.{get_key(row, 'name') or position}", row))
        for key, table in tables:
            if isinstance(table, Mapping):
                for name in "needs", "of", "piece", "pieces":
                    yield partial(_check_piece_names, f"{key}.{name}", table.get(name), pieces)

    @classmethod
    def filled_in(cls, data: dict[str, Any]) -> dict[str, Any]:
        """A game of moments or drawings alone needs no pieces, and its last day may be given as a date."""
        prizes, days = data.get("prizes"), data.get("days")
        _check_slips(data)
        data = with_rest_shared(data)
        if isinstance(prizes, list):
            data = data | {"prizes": [_with_entries_as_meant(prize, data.get("pieces")) for prize in prizes]}
        if "pieces" not in data and isinstance(prizes, list | tuple) and any(map(_needs_no_pieces, prizes)):
            if data.get("grand_prize"):  # It would go to the very first play.
                raise InputError(
                    "is for collecting pieces, and this game has none. Add pieces, or make it a prize of one moment.",
                    "grand_prize",
                    hint="That is one of [[prizes]] with moments = { count = 1 }.",
                )
            data = {"pieces": {PLAY: 1}, "pool": {"unlimited": True}} | data
        if isinstance(days, date) or (isinstance(days, str) and days.count("-") == 2):
            with at_key("start"):
                start: Any = data.get("start") and as_date(data["start"])
            if start is False:  # It is itself at fault, so nothing can be said of the last day.
                return data | {"days": limits.MAX_DAYS}
            with at_key("days"):
                if start and not 0 <= (as_date(days) - start).days < limits.MAX_DAYS:
                    raise InputError(
                        f"the last day, {days}, must be in the {limits.MAX_DAYS:,} days from the first, {start}. "
                        "Change one of them."
                    )
                data = data | {"days": days_meant(as_date(days), start, limits.MAX_DAYS)[0]}
        return data

    def checks(self) -> Iterable[Callable[[], object]]:
        return [
            self._check_prizes,
            self._check_grand_prize,
            self._check_tickets,
            self._check_slots,
            self._check_pity,
            self._check_caps,
            self._check_trading,
            self._check_players,
            self._check_boosts,
            self._check_moments,
            self._check_release_rows,
            self._check_print_order,
        ]

    def _check_prizes(self) -> None:
        check_all([*(partial(self._check_prize, row) for row in range(len(self.prizes))), *checks_of_prizes(self)])
        check_prizes_named(self, filter(None, [self.followed_prize]), "followed_prize")

    def _check_caps(self) -> None:
        caps = enumerate(self.caps, 1)
        check_all(partial(check_prizes_named, self, cap.prizes, f"caps.{row}.prizes") for row, cap in caps)

    def _check_prize(self, position: int) -> None:
        prize = self.prizes[position]
        if prize.name in (GRAND_PRIZE, LATER_FINISHERS, *(earlier.name for earlier in self.prizes[:position])):
            raise InputError(f'two prizes are named "{prize.name}". Rename one.', f"prizes.{prize.name}.name")
        with at_key(f"prizes.{prize.name}.of"):
            if len(set(of := self.positions(prize.of or ()))) < len(of):
                raise InputError("lists a piece twice. List each once.")
        self._check_set(prize, f"prizes.{prize.name}")

    def _check_grand_prize(self) -> None:
        if self.grand_prize:
            self._check_set(self.grand_prize, "grand_prize")

    def _check_set(self, prize: Prize | GrandPrize, key: str) -> None:
        with at_key(f"{key}.needs"):
            ways = self.ways(prize)
        if buying := prize.buy_missing:
            with at_key(f"{key}.buy_missing.of"):
                if not self.for_sale(prize):
                    raise InputError("names no piece that this prize needs. List some that it does, or remove it.")
            if buying.up_to >= (size := sum(ways[0].values())):
                raise InputError(f"must be less than the set's {size} pieces. Lower it.", f"{key}.buy_missing.up_to")

    def _check_tickets(self) -> None:
        if self.tickets.distinct and self.tickets.pieces > len(self.pieces):
            raise InputError(
                f"{self.tickets.pieces} distinct pieces cannot come from {len(self.pieces)} kinds. "
                "Lower it, or add kinds.",
                "tickets.pieces",
                Mend("Let a piece come twice on a ticket", "tickets.distinct", [False]),
            )

    def _check_slots(self) -> None:
        for position, slot in enumerate(self.tickets.slots or (), 1):
            with at_key(f"tickets.slots.{position}.odds"):
                self.positions(slot.odds or ())
        if self.tickets.slots and not (self.pool and self.pool.unlimited):
            raise InputError("need an unlimited pool.", "tickets.slots", _USE_UNLIMITED, _OR_REMOVE)

    def _check_pity(self) -> None:
        if not self.pity:
            return
        keys = [f"pity.{row}" for row in range(1, len(self.pity) + 1)] if isinstance(self.pity, tuple) else ["pity"]
        check_all(partial(self._check_counter, *counter) for counter in zip(self.counters, keys, strict=True))
        if not (self.pool and self.pool.unlimited):
            raise InputError("needs an unlimited pool.", "pity", _USE_UNLIMITED, _OR_REMOVE)
        if self.tickets.distinct:
            mend = Mend("Let a piece come twice on a ticket", "tickets.distinct", [False])
            raise InputError("cannot go with all-different tickets.", "pity", mend, _OR_REMOVE)
        if self.tickets.slots or self.has_unopened:
            rival = "slots on a ticket" if self.tickets.slots else "tickets that go unopened"
            raise InputError(f"cannot go with {rival}.", "pity", _OR_REMOVE)
        for number, counter in enumerate(self.counters):
            if not self.is_ceiling(number):
                continue
            own, *later = (set(self.positions(each.pieces)) for each in self.counters[number:])
            is_inside = all(own <= pieces for pieces in later if own & pieces)
            if not is_inside or counter.hard is None or counter.step is not None or counter.guarantee:
                raise InputError(
                    "shares pieces with a later counter, so it must be a ceiling: it names only pieces of that "
                    "counter, and has a draw by which one is certain, but no rising odds and no guaranteed piece.",
                    f"{keys[number]}.pieces",
                )

    def _check_counter(self, counter: Pity, key: str) -> None:
        with at_key(f"{key}.pieces"):
            pieces = pieces_meant(counter.pieces, self.pieces)
        if counter.guarantee not in (None, *pieces):
            problem = f"must be one of the pieces with rising odds. {suggest(counter.guarantee, pieces)}"
            raise InputError(problem, f"{key}.guarantee")

    def _check_trading(self) -> None:
        if self.trading.mode != "pass-spares":
            return
        if not self.grand_prize:
            raise InputError("spares go by the board, so they need a grand prize.", "trading.mode", _POOL_PIECES)
        if any(prize.surrender for prize in self.prizes):
            raise InputError("spares cannot go with pieces that are handed in.", "trading.mode", _POOL_PIECES)

    def _check_players(self) -> None:
        players = self.players
        check_all(partial(self._check_total, total) for total, count in (players.earning or {}).items() if count)
        for position, segment in enumerate(players.segments or (), 1):
            if len(segment.visit_chance) not in (1, 7, self.days):
                raise InputError(
                    f"has {len(segment.visit_chance)} chances. Give one, seven, or one for each of {self.days} days.",
                    f"players.segments.{segment.name or position}.visit_chance",
                )
        if players.history is not None and (last := int(players.history.day.max(initial=0))) > self.days:
            problem = f"is {self.days}, but the history spans {last:,} days. Raise it or cut the file."
            raise InputError(problem, "days", Mend(f"Make it {last:,}", values=[last]))

    def _check_total(self, total: int) -> None:
        if total > self.slots:
            raise BadName(
                f"{total:,} {'tickets' if self.tickets.pieces > 1 else 'pieces'} cannot fit in {self.days} days "
                f"at {self.players.daily_limit} a day. Lengthen the game, or remove the row.",
                f"players.earning.{total}",
                Mend("Or raise the daily limit", "players.daily_limit", [-(-total // self.days)]),
            )

    def _check_boosts(self) -> None:
        check_all(partial(self.days_on, boost, f"boosts.{row}.on") for row, boost in enumerate(self.boosts, 1))
        if max(self.boost_by_day) > limits.MAX_EARNED:
            raise InputError(f"those of one day multiply to more than {limits.MAX_EARNED:,}. Lower them.", "boosts")

    def _check_moments(self) -> None:
        check_all(partial(self.moment_days, prize) for prize in self.prizes if prize.moments)
        if self.moments_in_all > limits.MAX_MOMENTS:
            raise InputError(f"a game may have at most {limits.MAX_MOMENTS:,} moments in all.", "prizes")

    def _check_release_rows(self) -> None:
        check_all(partial(self._check_release, position) for position in range(1, len(self.releases) + 1))

    def _check_release(self, position: int) -> None:
        release, key = self.releases[position - 1], f"releases.{position}"
        with at_key(f"{key}.piece"):
            self.positions([release.piece])
        if not self.days_on(release, f"{key}.on") and release.copies == "all":
            raise InputError("names no day of this game, so it would hold nothing back. Give another day.", f"{key}.on")

    def _check_print_order(self) -> None:
        if self.has_free_tickets:  # Their mean rests on all of these.
            check_all(
                [self._check_prizes, self._check_moments, self._check_slots, self._check_pity, self._check_players]
            )
            check_free_tickets(self)
        if self.pool and self.pool.margin is not None:
            self._check_players()  # A margin rests on the forecast, which must fit the calendar.
        printed = self.print_order
        if printed is None and min(self.pieces.values()) * limits.MAX_POOL < sum(self.pieces.values()):
            raise InputError(f"no piece may be rarer than 1 in {limits.MAX_POOL:,}.", "pieces")
        if printed and sum(printed.values()) > limits.MAX_POOL:
            raise InputError(f"at most {limits.MAX_POOL:,} pieces can be printed.", "pool" if self.pool else "pieces")
        check_all(partial(self._check_copies, name, copies) for name, copies in (printed or {}).items())
        if self.releases and printed is None:
            mend = Mend("Print one", "pool.margin")
            raise InputError("need a printed pool, from which to hold copies back.", "releases", mend, _OR_REMOVE)
        self._check_held_back(printed or {})
        if self.so_far:
            self.so_far.check(self.days, list(self.pieces), self.released_by_day)

    def _check_copies(self, name: str, copies: int) -> None:
        if self.pool is None and copies != self.pieces[name]:
            mend = Mend("For ratios, say how many pieces to print", "pool.size")
            raise InputError("a printed count must be whole.", f"pieces.{name}", mend)
        if not copies:
            raise InputError("rounds to no copy. Raise its ratio, or print more.", f"pieces.{name}")

    def _check_held_back(self, printed: dict[str, int]) -> None:
        held_back = Counter[int]()
        for _, piece, copies in self.release_schedule:
            held_back[piece] += copies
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
                    'Release fewer, print more, or give the copies as "all".',
                    "releases",
                )
