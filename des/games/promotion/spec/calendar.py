"""What a promotion's keys say of its days."""

from datetime import date

from des.core.errors import InputError, at_key
from des.games.promotion.spec import limits
from des.games.promotion.spec.days import as_day, days_meant
from des.games.promotion.spec.keys import PromotionKeys
from des.games.promotion.spec.parts import Boost, Release
from des.games.promotion.spec.prizes import Drawing, Prize


class CalendarSpec(PromotionKeys):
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

    def days_on(self, listed: Boost | Release | Drawing, key: str) -> list[int]:
        with at_key(key):
            return sorted(
                {number for day in listed.on or [self.days] for number in days_meant(day, self.start, self.days)}
            )

    @property
    def boost_by_day(self) -> list[int]:
        times = [1] * self.days
        for position, boost in enumerate(self.boosts, 1):
            for day in self.days_on(boost, f"boosts.{position}.on"):
                times[day - 1] *= boost.times
        return times

    def moment_days(self, prize: Prize) -> tuple[int, int]:
        """The first and last days on which its moments may fall."""
        key, between = f"prizes.{prize.name}.moments.between", prize.moments.between if prize.moments else None
        days = [1, self.days] if between is None else [self.day_number(day, key) for day in between]
        if len(days) != 2 or days[0] > days[1]:
            raise InputError("give the first day and then the last.", key, hint="Write them like [1, 28].")
        return days[0], days[1]

    def moment_count(self, prize: Prize) -> int:
        """In the whole game. It is 0 for a prize that is won in another way."""
        if not prize.moments:
            return 0
        first, last = self.moment_days(prize)
        return prize.moments.count or (prize.moments.each_day or 0) * (last - first + 1)

    @property
    def moments_in_all(self) -> int:
        return sum(map(self.moment_count, self.prizes))

    def drawing_days(self, prize: Prize) -> list[int]:
        return self.days_on(prize.drawing, f"prizes.{prize.name}.drawing.on") if prize.drawing else []

    @property
    def slots(self) -> int:
        """The most tickets that the daily limit allows one player."""
        return self.days * (self.players.daily_limit or limits.MAX_EARNED)
