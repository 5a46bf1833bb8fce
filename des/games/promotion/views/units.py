"""Money in a game's currency, and days with their dates."""

import math
from dataclasses import dataclass

from des.core import wording
from des.games.promotion.spec.promotion import PromotionSpec

_SIGNS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "CAD": "C$", "AUD": "A$", "NZD": "NZ$"}


@dataclass(frozen=True)
class Units:
    """A game with no currency or start gets bare numbers."""

    game: PromotionSpec

    def money(self, value: float | None) -> str:
        return self.in_currency(wording.money(value))

    def cents(self, value: float | None) -> str:
        """For an amount that is known exactly."""
        return self.in_currency(wording.cents(value))

    def heading(self, words: str) -> str:
        """Over a column, or along an axis, of bare amounts."""
        return f"{words}, {self.currency}" if self.currency else words

    @property
    def currency(self) -> str | None:
        name = self.game.currency
        return name.upper() if name and name.upper() in _SIGNS else name

    def in_currency(self, amount: str) -> str:
        if self.game.currency is None or amount == wording.MISSING:
            return amount
        sign = _SIGNS.get(self.game.currency.upper(), self.game.currency)
        if sign[-1].isalnum():
            return f"{amount} {sign}"
        return f"-{sign}{amount[1:]}" if amount.startswith("-") else sign + amount

    def day(self, day: float | None) -> str:
        """Like "Mon 8 Mar", or "8". A mean is given as the nearest day."""
        if day is None or math.isnan(day):
            return wording.MISSING
        date = self.game.date_of(round(day))
        return f"{date:%a} {date.day} {date:%b}" if date else f"{round(day)}"

    def date(self, day: float) -> str:
        """Like "Mon 8 Mar 2027". Only for a game with a start."""
        return f"{self.day(day)} {self.game.date_of(round(day)):%Y}"

    def day_in_words(self, day: float) -> str:
        """Like "day 8 (Mon 8 Mar 2027)", or "day 8"."""
        return f"day {round(day)}" + (f" ({self.date(day)})" if self.game.start else "")

    def held_back(self) -> dict[str, str]:
        """Like "125 of 145 held back", for each piece that has copies which are not in the pool on day 1."""
        printed = self.game.print_order or {}
        return {name: f"{held:,} of {printed[name]:,} held back" for name, held in self.game.held_back.items()}

    @property
    def earned(self) -> str:
        """What the players earn."""
        return "tickets" if self.game.tickets.pieces > 1 else "pieces" if self.game.has_pieces else "plays"
