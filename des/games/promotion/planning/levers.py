"""What the solver may change: the ratios that are not pinned and, on request, the prizes' values."""

import copy
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, Self

import numpy as np

from des.core.errors import InputError, at_key
from des.core.keys import quoted
from des.games.promotion.game import Promotion
from des.games.promotion.planning.predictor import Trial
from des.games.promotion.planning.staging import Staging
from des.games.promotion.spec.pieces import apportion, decimal

_REACH = math.log(1000)  # how far a ratio may move
_VALUE_REACH = math.log(10)
_FEW_COPIES = 50  # below this, one copy more or less matters
_MOST_LEVERS, _BANDS = 32, 12  # of more pieces than the first, like ones move together, in at most so many bands


def pieces_named(game: Promotion, names: Iterable[str], key: str) -> set[int]:
    """A name may be a range, such as "Sticker 1..20"."""
    with at_key(key):
        return set(game.positions([names] if isinstance(names, str) else list(names)))


class Levers:
    """A position is the log of a factor for each group of pieces that move together, then for each prize's value."""

    def __init__(self, staging: Staging, pin: Iterable[str], tie: Iterable[Sequence[str]], values: bool) -> None:
        game = self.game = staging.game
        self.staging, self.names = staging, list(game.pieces)
        self.own_ratios, self._costs = np.array(list(game.pieces.values()), float), np.array(game.prize_costs)
        self.printed = np.array(list(printed.values())) if (printed := game.print_order) else None
        self._kept = pieces_named(game, pin, "pin") | staging.fixed
        # The pieces that share the rest of the print order go on sharing it, unless the user says otherwise of one.
        ties = [pieces_named(game, names, "tie") for names in tie]
        rest = pieces_named(game, (game.pool and game.pool.rest) or (), "pool.rest")
        self._rest = set() if rest & self._kept.union(*ties) else rest
        self._no_longer_rest = rest - self._rest
        groups = [{piece} for piece in range(len(self.names))]
        for tied in *ties, self._rest:
            groups = [group for group in groups if not group & tied] + [set().union(*(g for g in groups if g & tied))]
        self._start = self.own_ratios.copy()
        for group in filter(None, groups):
            anchors = self.own_ratios[list(group & self._kept or group)]
            if group & self._kept and len(set(anchors)) > 1:
                raise InputError("pieces with different ratios cannot be both pinned and tied.")
            self._start[list(group)] = anchors[0] if len(set(anchors)) == 1 else anchors.mean()
        self._tied = {piece for group in groups if len(group) > 1 for piece in group}
        self.groups = sorted(sorted(group) for group in groups if group and not group & self._kept)
        if len(self.groups) > _MOST_LEVERS:
            self.groups = self._banded()
        if self.groups and self._room([piece for group in self.groups for piece in group]) <= 0:
            raise InputError("the pinned and tied pieces leave no room for the others.")
        self._tuned = np.flatnonzero(self._costs) if values else np.zeros(0, int)
        self.reach = np.array([_REACH] * len(self.groups) + [_VALUE_REACH] * len(self._tuned))
        self.free = np.ones(len(self.reach), bool)
        """The levers that a search may move."""

    def _banded(self) -> list[list[int]]:
        """The board's scarcest piece alone, and the rest by their part in the prizes and their ratio."""
        game, worth = self.game, np.zeros(len(self.names))
        for prize, cost in zip(game.prizes, self._costs, strict=False):
            for way in game.ways(prize):
                worth[list(way)] += cost / len(way)
        board = game.ways(game.top_prize)[0] if game.top_prize else {}
        *rest, scarcest = sorted(self.groups, key=lambda group: (group[0] in board, -self._start[group[0]]))
        alike: dict[tuple[float, ...], list[int]] = {}
        for group in rest:
            alike.setdefault((group[0] in board, worth[group[0]], self._start[group[0]]), []).extend(group)
        classes = [alike[key] for key in sorted(alike)]
        splits = np.array_split(np.arange(len(classes)), min(_BANDS, len(classes)))
        *bands, largest = sorted(
            (sorted(piece for each in band for piece in classes[each]) for band in splits), key=len
        )
        # Buyers make up for one scarce piece, so a part of the largest band may move apart from it too.
        part = set(largest[len(largest) * 7 // 8 :]) - self._tied
        return [*bands, *filter(None, [[piece for piece in largest if piece not in part], sorted(part)]), scarcest]

    @property
    def origin(self) -> np.ndarray:
        return np.zeros(len(self.reach))

    def _with(self, **changes: Any) -> Self:
        other = copy.copy(self)
        vars(other).update(changes)
        return other

    def staged(self, staging: Staging) -> Self:
        return self._with(staging=staging)

    def only(self, free: np.ndarray) -> Self:
        return self._with(free=free)

    def keeping(self, lever: int) -> Self | None:
        """With this lever's pieces pinned, or None if a tie has changed them already."""
        pieces = self.groups[lever] if lever < len(self.groups) else []
        if (self._start != self.own_ratios)[pieces].any():
            return None
        return self._with(free=np.arange(len(self.reach)) != lever, _kept=self._kept | set(pieces))

    def label(self, lever: int) -> str:
        if lever >= len(self.groups):
            return f"the value of {self.game.prize_names[self._tuned[lever - len(self.groups)]]}"
        first, *rest = (self.names[piece] for piece in self.groups[lever])
        return " and ".join([first, *rest] if len(rest) < 3 else [first, f"{len(rest):,} more"])

    def _room(self, moved: list[int]) -> float:
        return float(self.own_ratios.sum() - np.delete(self._start, moved).sum())

    def _moved(self, position: np.ndarray) -> list[int]:
        steps = [(piece, step) for group, step in zip(self.groups, position, strict=False) for piece in group]
        return [piece for piece, step in steps if step] or [piece for piece, _ in steps if piece not in self._kept]

    def ratios(self, position: np.ndarray) -> np.ndarray:
        ratios = self._start.copy()
        for group, step in zip(self.groups, position, strict=False):
            ratios[group] *= math.exp(step)
        # The pieces that move make room for each other, so that a pinned piece keeps its odds as well as its ratio.
        if (self._kept or self.game.has_counts) and (moved := self._moved(position)):
            ratios[moved] *= max(self._room(moved), 1e-9) / ratios[moved].sum()
        return ratios

    def _factors(self, position: np.ndarray) -> np.ndarray:
        """For each prize's value and cost alike."""
        factors = np.ones(len(self._costs))
        factors[self._tuned] = np.exp(position[len(self.groups) :])
        return factors

    def trial(self, position: np.ndarray) -> Trial:
        ratios = self.ratios(position)
        copies = ratios if self.printed is None else ratios * self.printed.sum() / ratios.sum()
        return Trial(copies, self._costs * self._factors(position), self.staging)

    def moves(self, position: np.ndarray) -> np.ndarray:
        """The log of the factor by which each piece's share of the pool, and each tuned value, has changed.

        Ratios would hide that one swollen piece makes every other piece rare.
        """
        ratios = self.ratios(position)
        growth = (ratios / ratios.sum()) / (self.own_ratios / self.own_ratios.sum())
        moves = np.append(np.log(growth), position[len(self.groups) :])
        return moves * min(1, math.sqrt(_MOST_LEVERS / len(moves)))  # or an album's would outweigh the aims

    def change(self, position: np.ndarray) -> float:
        return float(np.linalg.norm(self.moves(position)))

    def changes(self, position: np.ndarray) -> dict[str, Any]:
        """The keys to set, in figures that a person would type."""
        ratios = self.own_ratios.tolist()
        if not np.allclose(self.ratios(position), ratios, rtol=1e-9, atol=0):
            *tidy, counts = self._roundings(position)
            ratios = next((each for each in tidy if self._is_sound(each)), counts)
        lines = {name: int(x) if x == int(x) else x for name, x in zip(self.names, ratios, strict=True)}
        changes: dict[str, Any] = {
            f"pieces.{quoted(name)}": x
            for piece, (name, x) in enumerate(lines.items())
            if x != self.game.pieces[name] and piece not in self._rest
        }
        if changes:  # A pinned piece must not be left as the only one that takes up every later change.
            changes |= {
                f"pieces.{quoted(self.names[piece])}": lines[self.names[piece]]
                for piece in sorted(self._no_longer_rest)
            }
        if (
            changes
            and not self._rest
            and len(lines) > _MOST_LEVERS
            and len(table := _in_series(lines)) < len(lines) / 2
        ):
            changes = {"pieces": table}
        releases = self.staging.changes(self._print_order(ratios)) if self.staging.releases else {}
        return changes | releases | self._amounts(position)

    def _roundings(self, position: np.ndarray) -> Iterator[list[float]]:
        """Ways to write the ratios, the tidiest first. The last is always sound."""
        ratios, copies, moved = self.ratios(position), self.trial(position).copies, self._moved(position)
        if self.printed is None or (not self.game.has_counts and copies.min() >= _FEW_COPIES):
            # One piece takes up the others' rounding if any is pinned, so many pieces need more digits.
            yield self._rounded(ratios, moved, 4 + int(math.log10(len(moved) or 1)) * bool(self._kept))
        if self.printed is not None:
            counts = self._whole_copies(copies, moved)
            if self._kept and not self.game.has_counts and moved:  # the same copies, on the scale of the pinned ratios
                quotas = counts[moved] + (copies[moved].sum() - counts[moved].sum()) / len(moved)
                ratios[moved] = np.maximum(quotas, 0.5) * ratios.sum() / copies.sum()
                yield from (self._rounded(ratios, moved, digits) for digits in range(4, 13))
            yield counts.tolist()

    def _rounded(self, ratios: np.ndarray, moved: list[int], digits: int) -> list[float]:
        pairs = zip(ratios.tolist(), self.own_ratios.tolist(), strict=True)
        rounded = [own if math.isclose(ratio, own) else float(f"{ratio:.{digits}g}") for ratio, own in pairs]
        if self._kept and moved:  # a pinned piece's odds hold only if the total does
            gap = sum(map(decimal, [*self.own_ratios.tolist(), *(-ratio for ratio in rounded)]), decimal(0))
            largest = max(moved, key=lambda piece: (piece not in self._tied, rounded[piece]))
            takers = [largest] if largest not in self._tied else next(g for g in self.groups if largest in g)
            for piece in takers:
                rounded[piece] = float(decimal(rounded[piece]) + gap / len(takers))
            if min(rounded) <= 0:
                return ratios.tolist()
        return rounded

    def _print_order(self, ratios: list[float]) -> np.ndarray:
        assert self.printed is not None
        return np.array(apportion(int(self.printed.sum()), tuple(ratios)))

    def _is_sound(self, ratios: list[float]) -> bool:
        """Whether they print each pinned piece as before, and enough of every piece."""
        assert self.printed is not None
        printed, kept = self._print_order(ratios), list(self._kept)
        return bool((printed[kept] == self.printed[kept]).all() and (printed >= self.staging.fewest).all())

    def _whole_copies(self, copies: np.ndarray, moved: list[int]) -> np.ndarray:
        """Whole copies with the same total, for a game of counts or one in which a single copy matters."""
        assert self.printed is not None
        fewest, kept = self.staging.fewest, list(self._kept)
        counts = np.maximum(np.rint(copies), fewest)
        counts[kept] = self.printed[kept]
        untied = [piece for piece in moved if piece not in self._tied]
        every = [piece for piece in range(len(copies)) if piece not in self._kept]
        for loose in (
            sorted(self._rest - self._kept),
            [piece for piece in untied if counts[piece] >= _FEW_COPIES],
            untied,
            moved,
            every,
        ):
            spare = self.printed.sum() - np.delete(counts, loose).sum() - fewest[loose].sum()
            if loose and spare >= 0:
                shares = np.maximum(copies[loose] - fewest[loose], 1e-9)
                counts[loose] = fewest[loose] + apportion(int(spare), tuple(shares))
                break
        return counts

    def _amounts(self, position: np.ndarray) -> dict[str, Any]:
        game, amounts = self.game, dict[str, Any]()
        prizes: list[tuple[Any, str, str]] = [(prize, f"prizes.{quoted(prize.name)}", "") for prize in game.prizes]
        prizes += [(game.grand_prize, "grand_prize", which) for which in ("", "later_")]
        for (prize, table, which), factor in zip(prizes, self._factors(position).tolist(), strict=False):
            for key in f"{which}value", f"{which}cost":
                if (own := getattr(prize, key)) and not math.isclose(factor, 1, rel_tol=1e-3):
                    amounts[f"{table}.{key}"] = _times(own, factor)
        return amounts


def _times(money: Any, factor: float) -> Any:
    """One amount, or one for each segment, rounded down to three significant figures."""
    if isinstance(money, Mapping):
        return {segment: _times(amount, factor) for segment, amount in money.items()}
    if not money:
        return money
    unit = 10 ** max(0, math.floor(math.log10(money * factor)))  # in cents
    cents = max(1, math.floor(money * factor * 100 / unit) * unit)
    return cents // 100 if cents % 100 == 0 else cents / 100


def _in_series(lines: dict[str, float]) -> dict[str, Any]:
    """A [pieces] table in which the longest run of each numbered name, with one ratio, is one line."""

    def run_of(line: tuple[int, str]) -> tuple[str, int, float]:
        place, name = line
        found = re.fullmatch(r"(.+) (0|[1-9]\d{0,7})", name, re.ASCII)
        return (found[1], int(found[2]) - place, lines[name]) if found else ("", place, 0)

    runs = [(stem, [name for _, name in run]) for (stem, *_), run in groupby(enumerate(lines), run_of)]
    longest, table = dict(sorted(runs, key=lambda run: len(run[1]))), dict[str, Any]()
    for stem, names in runs:
        if len(names) > 1 and names is longest[stem] and stem not in lines:
            table[stem] = {"kinds": len(names), "each": lines[names[0]], "first": int(names[0].rpartition(" ")[2])}
        else:
            table |= {name: lines[name] for name in names}
    return table
