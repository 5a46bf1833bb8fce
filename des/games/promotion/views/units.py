"""Money in a game's currency, and days with their dates."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from des.core.errors import InputError
from des.core.model import Exact, Replay
from des.core.units import Unit
from des.core.wording import MISSING
from des.experiments.result import Result
from des.games.promotion.game import Promotion
from des.games.promotion.planning.totals.model import GivenTotals

_MOST_NAMED = 14


def some(names: Iterable[str], joint: str = ", ") -> str:
    """The first few, and how many more there are."""
    listed = list(names)
    more = f" and {len(listed) - _MOST_NAMED:,} more" if len(listed) > _MOST_NAMED else ""
    return joint.join(listed[:_MOST_NAMED]) + more


def game_of(answer: Result | Exact | Replay) -> Promotion:
    if isinstance(answer.model, GivenTotals):
        return answer.model.planned
    if not isinstance(answer.model, Promotion):
        raise InputError(f"this plot is for promotions, and {answer.model.title} is not one.")
    return answer.model


@dataclass(frozen=True)
class Units:
    """A game with no currency or start gets bare numbers."""

    game: Promotion

    @property
    def money(self) -> Unit:
        return Unit("money", self.game.currency)

    @property
    def cents(self) -> Unit:
        """For an amount that is known exactly."""
        return Unit("cents", self.game.currency)

    def amounts(self, money: float | Mapping[str, float]) -> str:
        """Like "$25", or "$25 (Gold) or $50 (Diamond)"."""
        if isinstance(money, Mapping):
            return " or ".join(f"{self.cents(amount)} ({segment})" for segment, amount in money.items())
        return self.cents(money)

    def value_of(self, name: str) -> float | str:
        """A prize's value for a table: a number, or like "$25 to $100" if it goes by segment."""
        value = self._values[name]
        if isinstance(value, Mapping) and min(value.values()) < max(value.values()):
            return f"{self.cents(min(value.values()))} to {self.cents(max(value.values()))}"
        return max(value.values()) if isinstance(value, Mapping) else value

    @cached_property
    def _values(self) -> dict[str, float | Mapping[str, float]]:
        values: dict[str, Any] = dict(zip(self.game.prize_names, self.game.prize_values, strict=True))
        return values | {prize.name: prize.value for prize in self.game.prizes}

    def on(self, days: Sequence[int]) -> str:
        """Like "on Mon 8 Mar, Mon 15 Mar", or "on day 8, 15"."""
        return f"on {'' if self.game.start else 'day '}{some(map(self.day, days))}"

    @property
    def cost(self) -> str:
        """What the headline cost is called."""
        return "total cost" if self.game.budget else "cost"

    def heading(self, words: str) -> str:
        """Along an axis of bare amounts."""
        return f"{words}, in {self.money.currency_name}" if self.game.currency else words

    def day(self, day: float | None) -> str:
        """Like "Mon 8 Mar", or "8". A mean is given as the nearest day."""
        if day is None or math.isnan(day):
            return MISSING
        date = self.game.date_of(round(day))
        return f"{date:%a} {date.day} {date:%b}" if date else f"{round(day)}"

    def date_if_known(self, day: float | None) -> str:
        return self.day(day) if self.game.start and self.day(day) != MISSING else ""

    def date(self, day: float) -> str:
        """Like "Mon 8 Mar 2027". Only for a game with a start."""
        return f"{self.day(day)} {self.game.date_of(round(day)):%Y}"

    def day_in_words(self, day: float) -> str:
        """Like "day 8 (Mon 8 Mar 2027)", or "day 8"."""
        return f"day {round(day)}" + (f" ({self.date(day)})" if self.game.start else "")

    def time(self, time: float) -> str:
        """Like "Mon 8 Mar 14:30", or "day 8 14:30", from the days since the start."""
        day = min(self.game.days, int(time) + 1)
        hour, minute = divmod(min(1439, int((time - day + 1) * 1440)), 60)
        return f"{self.date_if_known(day) or f'day {day}'} {hour:02}:{minute:02}"

    def held_back(self) -> dict[str, str]:
        """Like "125 of 145 held back", for each piece that has copies which are not in the pool on day 1."""
        printed = self.game.print_order or {}
        return {name: f"{held:,} of {printed[name]:,} held back" for name, held in self.game.held_back.items()}

    @property
    def earned(self) -> str:
        """What the players earn."""
        return "tickets" if self.game.tickets.pieces > 1 else "pieces" if self.game.has_pieces else "plays"
