"""What follows from a promotion's keys: its forecast, its print order and the ways to win."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction

import numpy as np

from des.core.errors import at_key
from des.core.jit import is_rule
from des.games.promotion.spec.calendar import CalendarSpec
from des.games.promotion.spec.free_tickets import TicketPrize, mean_free_tickets
from des.games.promotion.spec.parts import Pity
from des.games.promotion.spec.pieces import apportion, decimal, pieces_meant
from des.games.promotion.spec.prizes import GrandPrize, Prize

GRAND_PRIZE, LATER_FINISHERS = "Grand prize", "Later finishers"
PLAY = "Play"
"""The one piece of a game that lists none."""
Needs = dict[int, int]
"""One way to win: the copies needed of each piece, by its position."""


class PromotionSpec(CalendarSpec):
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

    def on_offer(self, prize: Prize) -> float:
        """The number that its stock, its moments or its drawings fix. Infinite if nothing does."""
        stock = math.inf if prize.limit is None else prize.limit
        if prize.drawing:
            return min(stock, prize.drawing.winners * len(self.drawing_days(prize)))
        return min(stock, self.moment_count(prize)) if prize.moments else stock

    @property
    def guaranteed_counts(self) -> list[int]:
        """By row of the prizes table: how many are paid for whether or not they are won."""
        stocks = [self.moment_count(prize) if prize.limit is None else prize.limit for prize in self.prizes]
        board = [self.grand_prize.limit * self.grand_prize.guaranteed, 0] if self.grand_prize else []
        return [stock * prize.guaranteed for stock, prize in zip(stocks, self.prizes, strict=True)] + board

    def may_win(self, prize: Prize) -> list[bool]:
        """By segment, or for everybody in a game without segments."""
        weights = (prize.drawing and prize.drawing.weights) or {}
        return [bool(prize.money_for(name) and weights.get(name, 1)) for name in self.segment_names or [""]]

    @property
    def counters(self) -> tuple[Pity, ...]:
        return (self.pity,) if isinstance(self.pity, Pity) else self.pity or ()

    def is_ceiling(self, counter: int) -> bool:
        """Whether this pity counter, from 0, names pieces of a later one."""
        own, *later = (set(self.positions(each.pieces)) for each in self.counters[counter:])
        return any(own & pieces for pieces in later)

    @property
    def ratios_by_place(self) -> list[list[float]]:
        """[place on a ticket, piece]. Without slots there is one row, for every place."""
        own = [float(ratio) for ratio in self.pieces.values()]
        rows = []
        for slot in self.tickets.slots or ():
            ratios = [0.0] * len(own) if slot.odds else own
            for names, ratio in (slot.odds or {}).items():
                for piece in (named := self.positions([names])):
                    ratios[piece] += ratio / len(named)
            rows += [ratios] * slot.count
        return rows or [own]

    @property
    def forecast_pieces(self) -> float:
        """The mean that the players draw, with boosts, tickets and free tickets counted."""
        return float(self._forecast)

    @property
    def _forecast(self) -> Fraction:
        earned, free = self.players.forecast_tickets(self.boost_by_day), self.forecast_free_tickets
        if free is None:  # Only the pool ends the play. A margin is then refused, so this needs no forecast.
            return max(earned, Fraction(self.tickets_printed or 0)) * self.tickets.pieces
        return (earned + free) * self.tickets.pieces

    @property
    def forecast_free_tickets(self) -> Fraction | None:
        """The mean that instant wins and moments give, or None if it has no end. Sets and rules are left out."""
        if not self.has_free_tickets:
            return Fraction()
        prizes = []
        for prize in self.prizes:
            if prize.gives_tickets and (prize.moments or self.is_instant(prize)):
                most = min(self.on_offer(prize), (prize.per_player or math.inf) * self.players.count)
                wins = None if prize.moments else self._copies_a_ticket([next(iter(way)) for way in self.ways(prize)])
                tickets = prize.gives_tickets * Fraction(decimal(float(prize.claims.mean)))
                prizes.append(TicketPrize(tickets, wins, None if most == math.inf else int(most), self.may_win(prize)))
        rates, boosts = self.players.open_rates, self.boost_by_day
        opened = [
            players.forecast_tickets(boosts) * Fraction(decimal(float(rate.mean)))
            for players, rate in zip(self.players.by_segment(), rates, strict=True)
        ]
        return mean_free_tickets(opened, prizes)

    def _copies_a_ticket(self, pieces: list[int]) -> Fraction:
        places = [[Fraction(decimal(ratio)) for ratio in ratios] for ratios in self.ratios_by_place]
        shares = sum(sum(ratios[piece] for piece in pieces) / sum(ratios) for ratios in places)
        return Fraction(shares) * self.tickets.pieces / len(places)

    def size_with_margin(self, margin: float) -> int:
        """In pieces, rounded up to whole tickets."""
        with_margin = self._forecast * (1 + Fraction(decimal(margin)))
        return math.ceil(with_margin / self.tickets.pieces) * self.tickets.pieces

    @property
    def print_order(self) -> dict[str, int] | None:
        """The copies to print of each piece. None for an unlimited pool."""
        if self.has_counts:
            return {name: int(copies) for name, copies in self.pieces.items()}
        if not self.pool or self.pool.unlimited:
            return None
        size = self.pool.size or self.size_with_margin(self.pool.margin or 0)
        return dict(zip(self.pieces, apportion(size, tuple(self.pieces.values())), strict=True))

    @property
    def has_counts(self) -> bool:
        """Whether `pieces` holds the printed counts, and not ratios."""
        return self.pool is None or bool(self.pool.rest)

    def positions(self, names: Iterable[str]) -> list[int]:
        """Where these pieces stand in `pieces`. A name may be a range, such as "Sticker 1..20"."""
        position = {name: index for index, name in enumerate(self.pieces)} if names else {}
        return [position[name] for name in pieces_meant(names, position)]

    def ways(self, prize: Prize | GrandPrize) -> list[Needs]:
        """The sets of pieces that win a prize. Duplicates have one for each piece, and the other kinds have none."""
        if isinstance(prize, Prize) and prize.needs is None:
            return [{piece: prize.copies or 1} for piece in self.positions(prize.of or ())]
        return [dict(Counter(self.positions(prize.needs or self.pieces)))]

    def is_instant(self, prize: Prize | GrandPrize) -> bool:
        """Whether one piece wins it."""
        return bool(ways := self.ways(prize)) and sum(ways[0].values()) == 1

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
        """Where a value goes by segment, the highest."""
        board = [self.grand_prize.value, self.grand_prize.later_value] if self.grand_prize else []
        return [_highest(prize.value) for prize in self.prizes] + board

    @property
    def prize_costs(self) -> list[float]:
        """What the sponsor pays for one of each. Where that goes by segment, the most."""
        board = [self.grand_prize.cost, self.grand_prize.later_cost] if self.grand_prize else []
        costs = [prize.cost for prize in self.prizes] + board
        return [value if cost is None else _highest(cost) for cost, value in zip(costs, self.prize_values, strict=True)]

    @property
    def single_values(self) -> list[float | None]:
        """`prize_values`, with None for each that goes by segment."""
        tiered = {prize.name for prize in self.prizes if isinstance(prize.value, Mapping)}
        return [
            None if name in tiered else value for name, value in zip(self.prize_names, self.prize_values, strict=True)
        ]

    @property
    def every_prize(self) -> list[Prize | GrandPrize]:
        return [*self.prizes, self.grand_prize] if self.grand_prize else [*self.prizes]

    @property
    def prize_rows(self) -> list[Prize | GrandPrize]:
        """The terms of each row of the prizes table. The later finishers go by those of the grand prize."""
        return [*self.every_prize, self.grand_prize] if self.grand_prize else self.every_prize

    @property
    def top_prize(self) -> Prize | GrandPrize | None:
        """The one whose first win the solver times: the prize that is followed, or else the grand prize."""
        return next((prize for prize in self.prizes if prize.name == self.followed_prize), self.grand_prize)

    @property
    def cost_metric(self) -> str:
        """The metric by which the headline and any budget go."""
        return "total_cost" if self.budget else "cost"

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
    def has_drawings(self) -> bool:
        return any(prize.drawing for prize in self.prizes)

    @property
    def has_tiers(self) -> bool:
        return any(prize.is_tiered for prize in self.prizes)

    @property
    def has_free_tickets(self) -> bool:
        return any(prize.gives_tickets for prize in self.prizes)

    @property
    def has_unopened(self) -> bool:
        return any(rate.low < 1 for rate in self.players.open_rates)

    @property
    def has_conditions(self) -> bool:
        """Whether what a ticket wins may depend on its holder's segment, other wins, entries or opening it."""
        return bool(self.has_unopened or self.has_tiers or self.caps or self.has_drawings or self.has_free_tickets)

    @property
    def has_unclaimed(self) -> bool:
        return any(prize.claims.low < 1 for prize in self.every_prize)

    @property
    def has_buyers(self) -> bool:
        return any(prize.buy_missing for prize in self.every_prize)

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


def _highest(money: float | Mapping[str, float]) -> float:
    return max(money.values()) if isinstance(money, Mapping) else money
