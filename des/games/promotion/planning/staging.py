"""A design's releases, and the other days to which the solver may move them.

A release that holds back a whole piece is written as copies = "all" whenever the solver changes it, since a count
would leave any further copies in the pool from day 1.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from des.core.errors import InputError
from des.games.promotion.game import Promotion

_MOST_DAYS_TRIED, _MOST_MOVED_ALONE = 60, 6


class PlannedRelease(NamedTuple):
    """One [[releases]] table."""

    piece: str
    copies: int | Literal["all"]
    days: tuple[int, ...]


@dataclass(frozen=True)
class Staging:
    game: Promotion
    releases: tuple[PlannedRelease, ...]
    may_hold: tuple[str, ...] = ()
    """Pieces of which every copy is held back once they are moved, whatever the game holds back of them now."""
    days_moved: int = 0

    @classmethod
    def of(cls, game: Promotion) -> Self:
        releases = (
            PlannedRelease(each.piece, each.copies, tuple(game.days_on(each, "releases"))) for each in game.releases
        )
        return cls(game, tuple(releases))

    def holding_back(self, pieces: Collection[int]) -> Self:
        """With leave to hold back these pieces whole. It changes nothing until they are moved."""
        if not pieces:
            return self
        if self.game.print_order is None:
            raise InputError("needs a printed pool. Print one, or leave this out.", "hold_back")
        names, releases = list(self.game.pieces), list[PlannedRelease]()
        pieces = set(pieces) - {piece for name in self._wholly_held for piece in self.game.positions([name])}
        for release, named in zip(self.releases, self._pieces, strict=True):
            # A piece that is all held back can be in no other release, so a range that names it is spelt out.
            one_each = [release._replace(piece=names[piece]) for piece in named]
            releases += one_each if pieces.intersection(named) else [release]
        return replace(self, releases=tuple(releases), may_hold=tuple(names[piece] for piece in sorted(pieces)))

    @property
    def movable(self) -> list[str]:
        """The pieces, or ranges of them, whose days may change."""
        return list(dict.fromkeys([*(release.piece for release in self.releases if release.days), *self.may_hold]))

    @property
    def holds_more(self) -> bool:
        """Whether it has used its leave to hold back a piece."""
        return any(release.copies == "all" and release.piece in self.may_hold for release in self.releases)

    def first_day(self, piece: str) -> int:
        return 1 if piece in self.may_hold else self._days(piece)[0]

    def others(self, first_safe_day: int) -> Iterator[Self]:
        """Each piece's releases, and all of them together, starting on other days."""
        names, days = self.movable, self.game.days
        alone = [[name] for name in names] if 1 < len(names) <= _MOST_MOVED_ALONE else []
        if 1 < len(self.may_hold) < len(names) or len(names) > _MOST_MOVED_ALONE > len(self.may_hold) > 0:
            alone.append(list(self.may_hold))
        for some in [*alone, names] if names else ():
            for day in sorted({*range(1, days + 1, -(-days // _MOST_DAYS_TRIED)), first_safe_day}):
                if (other := self.starting(some, day)).days_moved:
                    yield other

    def starting(self, pieces: Collection[str], day: int) -> Self:
        """The releases due before `day` wait for it. If there are none, all come sooner by the same number of days."""
        sooner = max(0, min(map(self.first_day, pieces)) - day)
        releases, moved = list(self.releases), 0
        for piece in pieces:
            own = self._days(piece)
            new = {each: max(each - sooner, day) for each in own}
            shift = sum(abs(new[each] - each) for each in own) + (day - 1 if piece in self.may_hold else 0)
            if not shift:
                continue
            moved += shift
            if piece in self.may_hold or piece in self._wholly_held:
                releases = _with_all(releases, piece, tuple(sorted(set(new.values()))) or (day,))
            else:
                parts = (_moved(release, new) if release.piece == piece else [release] for release in releases)
                releases = list(chain.from_iterable(parts))
        return replace(self, releases=tuple(releases), days_moved=moved)

    def _days(self, piece: str) -> tuple[int, ...]:
        return tuple(sorted({day for release in self.releases if release.piece == piece for day in release.days}))

    @cached_property
    def _pieces(self) -> list[list[int]]:
        return [self.game.positions([release.piece]) for release in self.releases]

    @cached_property
    def _printed(self) -> np.ndarray:
        return np.array(list((self.game.print_order or self.game.pieces).values()))

    @cached_property
    def _wholly_held(self) -> dict[str, bool]:
        """The pieces whose releases name every printed copy, each with whether "all" gives the same days' copies."""
        found = {}
        for piece in dict.fromkeys(release.piece for release in self.releases):
            releases = [release for release in self.releases if release.piece == piece]
            counts = [(release.copies, release.days) for release in releases if release.copies != "all"]
            by_day = [sum(copies for copies, days in counts if day in days) for day in self._days(piece)]
            if not counts:
                found[piece] = True
            elif (self._printed[self.game.positions([piece])] == sum(by_day)).all():
                found[piece] = by_day == sorted(by_day, reverse=True) and by_day[0] - by_day[-1] <= 1
        return found

    @property
    def fixed(self) -> set[int]:
        """Pieces that are all held back in uneven counts. With more printed, some would be in the pool from day 1."""
        return set(self.game.positions([piece for piece, is_even in self._wholly_held.items() if not is_even]))

    @cached_property
    def _split_evenly(self) -> list[tuple[list[int], tuple[int, ...]]]:
        """The pieces whose releases follow their printed count, with their days."""
        even = [piece for piece, is_even in self._wholly_held.items() if is_even]
        return [(self.game.positions([piece]), self._days(piece)) for piece in even]

    @cached_property
    def _counted(self) -> tuple[list[int], np.ndarray]:
        """The days on which pieces join the pool, from day 1, and [day, piece] the copies of the other releases."""
        days = sorted({1, *(day for release in self.releases for day in release.days)})
        arriving = np.zeros((len(days), len(self._printed)))
        for release, pieces in zip(self.releases, self._pieces, strict=True):
            if release.copies != "all" and not self._wholly_held.get(release.piece):
                arriving[np.searchsorted(days, release.days)[:, None], pieces] += release.copies
        return days, arriving

    @cached_property
    def fewest(self) -> np.ndarray:
        """The fewest copies that can be printed of each piece, and leave none of its release days empty."""
        fewest = np.maximum(self._counted[1].sum(axis=0), 1)
        for pieces, days in self._split_evenly:
            fewest[pieces] = np.minimum(len(days), self._printed[pieces])
        return fewest

    def arrivals(self, printed: np.ndarray) -> tuple[list[int], np.ndarray]:
        """The days on which pieces join the pool, from day 1, and [day, piece] the copies that do."""
        days, arriving = self._counted[0], self._counted[1].copy()
        for pieces, own in self._split_evenly:
            arriving[np.searchsorted(days, own)[:, None], pieces] = printed[pieces] / len(own)
        free = printed - arriving.sum(axis=0)
        arriving[0] += np.where(free > 1e-9 * printed, free, 0)  # rounding must not let a held-back piece through
        return days, arriving

    def changes(self, printed: np.ndarray | None = None) -> dict[str, Any]:
        """The keys to set in the game, for this print order or else its own."""
        game, releases, own = self.game, list(self.releases), Staging.of(self.game).releases
        for piece, is_even in self._wholly_held.items():
            if is_even and printed is not None and (printed != self._printed)[game.positions([piece])].any():
                releases = _with_all(releases, piece, self._days(piece))
        if releases == list(self.releases) and not self.days_moved:
            return {}
        tables = [
            {"piece": release.piece, "copies": release.copies, "on": [game.date_of(day) or day for day in release.days]}
            for release in releases
        ]
        if [release.piece for release in releases] != [release.piece for release in own]:
            return {"releases": [table for table in tables if table["on"]]}
        return {
            f"releases.{place}.{key}": table[key]
            for place, (table, release, old) in enumerate(zip(tables, releases, own, strict=True), 1)
            for key, differs in (("copies", release.copies != old.copies), ("on", release.days != old.days))
            if differs
        }


def _with_all(releases: list[PlannedRelease], piece: str, days: tuple[int, ...]) -> list[PlannedRelease]:
    """With one release of every copy in place of the piece's own."""
    place = next((place for place, release in enumerate(releases) if release.piece == piece), len(releases))
    later = [release for release in releases[place:] if release.piece != piece]
    return [*releases[:place], PlannedRelease(piece, "all", days), *later]


def _moved(release: PlannedRelease, new_day: dict[int, int]) -> list[PlannedRelease]:
    """A release of counted copies on its new days. A day listed twice would count once, so its copies are added up."""
    assert release.copies != "all"
    days, by_copies = [new_day[day] for day in release.days], dict[int, list[int]]()
    for day in sorted(set(days)):
        by_copies.setdefault(release.copies * days.count(day), []).append(day)
    return [PlannedRelease(release.piece, copies, tuple(days)) for copies, days in by_copies.items()]


def pieces_to_hold_back(game: Promotion) -> list[str]:
    """The scarcest pieces of the prize that is timed, without which nobody can win it, even by buying."""
    prize = game.top_prize
    assert prize
    names, printed = list(game.pieces), list((game.print_order or {}).values())
    (needs, *other_ways), for_sale = game.ways(prize), game.for_sale(prize)
    if other_ways:  # Any one kind wins duplicates.
        return [names[piece] for way in (needs, *other_ways) for piece in way]
    scarcest = sorted(needs, key=lambda piece: (piece in for_sale, printed[piece] / needs[piece], -piece))
    buying = prize.buy_missing
    return [names[piece] for piece in scarcest[: buying.up_to + 1 if buying and scarcest[0] in for_sale else 1]]
