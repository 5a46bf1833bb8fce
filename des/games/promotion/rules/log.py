"""What the rules tell a run that is being watched. A compiled run passes None, and the calls vanish."""

from typing import Protocol


class Log(Protocol):
    def visited(self, player: int, tickets: int) -> None: ...

    def released(self, piece: int, copies: int) -> None: ...

    def drew(self, player: int, piece: int, opens_ticket: bool, is_open: bool) -> None:
        """What follows, until the next draw, happens to this player."""

    def passed(self, player: int, piece: int) -> None:
        """What follows happens to this player instead."""

    def won(self, prize: int, claimed: bool, cents: float) -> None: ...

    def barred(self, prize: int) -> None: ...

    def gave_tickets(self, prize: int, tickets: int) -> None: ...

    def ticket_finished(self, player: int) -> None:
        """The entries that follow are this player's."""

    def entered(self, prize: int, entries: int) -> None: ...

    def drawing_held(self, prize: int) -> None: ...

    def picked(self, hand: int) -> None:
        """The win that follows is this hand's."""

    def bought(self, prize: int, piece: int) -> None: ...

    def sold_out(self, prize: int) -> None: ...

    def unpaid(self, prize: int) -> None: ...

    def settled(self) -> None:
        """A piece has won all that it will."""
