"""A run's event log."""

from collections.abc import Callable, Generator, Iterable
from typing import Any

import pandas as pd
import simpy

from des.games.promotion.rules.ledger import day_at
from des.games.promotion.rules.prizes import NOTHING
from des.games.promotion.rules.schedule import Schedule
from des.games.promotion.spec.promotion import PromotionSpec

Events = list[tuple[Any, ...]]
_COLUMNS = ["time", "day", "player", "event", "piece", "prize", "amount", "pieces_left"]


class EventLog:
    """Hears from the rules. With no list of `events` to keep, it only passes on the wins."""

    def __init__(
        self,
        game: PromotionSpec,
        env: simpy.Environment,
        left: int,
        events: Events | None,
        on_win: Callable[[str, int], None],
    ) -> None:
        self._game, self._env, self._events, self._on_win = game, env, events, on_win
        self._pieces, self._prizes = list(game.pieces), game.prize_names
        self._left = left if game.print_order else None
        self._player = 0

    def follow(self, schedule: Schedule) -> None:
        """Note each boost and each winning moment as it comes."""
        if self._events is not None:
            self._env.process(
                self._note("boost", None, (day for day, times in enumerate(schedule.boosts) if times > 1))
            )
            for timed in schedule.timed:
                moments = schedule.moments[timed["first"] : timed["stop"]]
                self._env.process(self._note("moment", self._prizes[timed["prize"]], moments))

    def _note(self, event: str, prize: str | None, times: Iterable[float]) -> Generator[simpy.Event, Any, None]:
        for time in times:
            yield self._env.timeout(max(0, time - self._env.now))
            self.write(event, prize=prize)

    def visited(self, player: int, tickets: int) -> None:
        self.write("visit" if tickets else "visit lost", player)

    def released(self, piece: int, copies: int) -> None:
        self.stocked("release", piece, copies)

    def stocked(self, event: str, piece: int, copies: int) -> None:
        self._left = None if self._left is None else self._left + copies
        self.write(event, piece=self._pieces[piece])

    def drew(self, player: int, piece: int, opens_ticket: bool, is_open: bool) -> None:
        self._player = player
        if piece == NOTHING:
            self.write("refused", player)
            return
        if opens_ticket and not is_open:
            self.write("unopened", player)
        if opens_ticket and self._game.tickets.pieces > 1:
            self.write("ticket", player)
        self._left = self._left and self._left - 1
        self.write("draw", player, self._pieces[piece])

    def settled(self) -> None:
        if self._left == 0:
            self.write("pool empty")

    def passed(self, player: int, piece: int) -> None:
        self._player = player
        self.write("passed", player, self._pieces[piece])

    def won(self, prize: int, claimed: bool, cents: float) -> None:
        if on_board := prize >= len(self._game.prizes):
            self.write("board finished", self._player)
        event, amount = ("prize", cents / 100) if claimed else ("prize unclaimed", 0)
        self.write(event, self._player, prize=self._prizes[prize], amount=amount)
        if claimed or not on_board:
            self._on_win(self._prizes[prize], self._player)

    def barred(self, prize: int) -> None:
        self.write("prize barred", self._player, prize=self._prizes[prize])

    def gave_tickets(self, prize: int, tickets: int) -> None:
        for _ in range(tickets):
            self.write("free ticket", self._player, prize=self._prizes[prize])

    def ticket_finished(self, player: int) -> None:
        self._player = player

    def entered(self, prize: int, entries: int) -> None:
        for _ in range(entries if self._events is not None else 0):
            self.write("entry", self._player, prize=self._prizes[prize])

    def drawing_held(self, prize: int) -> None:
        self.write("drawing held", prize=self._prizes[prize])

    def picked(self, hand: int) -> None:
        self._player = hand

    def bought(self, prize: int, piece: int) -> None:
        self.write("bought", self._player, self._pieces[piece], self._prizes[prize])

    def sold_out(self, prize: int) -> None:
        if prize < len(self._game.prizes):
            self.write("sold out", prize=self._prizes[prize])

    def unpaid(self, prize: int) -> None:
        self.write("prize unpaid", self._player, prize=self._prizes[prize])

    def write(
        self,
        event: str,
        player: int | None = None,
        piece: str | None = None,
        prize: str | None = None,
        amount: float = 0,
    ) -> None:
        if self._events is not None:
            now = self._env.now
            self._events.append(
                (now, day_at(now, self._game.days) + 1, player, event, piece, prize, amount, self._left)
            )


def as_frame(game: PromotionSpec, events: Events) -> pd.DataFrame:
    kinds = {"time": float, "player": "Int64", "amount": float, "pieces_left": "Int64"}
    frame = pd.DataFrame(events, columns=_COLUMNS).astype(kinds)
    if game.start:
        frame.insert(2, "date", frame["day"].map(dict(enumerate(game.dates, 1))))
    return frame
