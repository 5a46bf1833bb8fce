"""Searching and simulating in turn, until a design meets the aims."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from des.core.fingerprint import as_json
from des.core.records import json_rows
from des.experiments.options import RunOptions
from des.experiments.run import run_with
from des.games.promotion.game import Promotion
from des.games.promotion.planning.aims import CHANCES, COST, EARLY, LATER, WINNER, Aim, Estimate, measure
from des.games.promotion.planning.levers import Levers
from des.games.promotion.planning.predictor import Predictor
from des.games.promotion.planning.search import TOLERANCE, Search

LEAST_CHANGE = "Least change"
_ROOM = 3.5, 1.5, 0  # standard errors to keep inside each aim, giving way only if that leaves no design
_TRIES = 6
_MOST_KINDS_SOLVED = 60  # with more, the exact engine may take longer than the simulation
_DISTINCT = 0.05  # two designs differ if some lever does by this much


@dataclass(frozen=True, eq=False)
class Design:
    """A game, with the figures of the simulation that checked it."""

    name: str
    game: Promotion = field(repr=False)
    changes: dict[str, Any]
    """The keys that make it from the user's game."""
    figures: dict[str, Estimate]
    seed: int
    missed: tuple[str, ...]
    """The aims that it does not meet."""
    warnings: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        figures = dict(zip(self.figures, json_rows(pd.DataFrame(self.figures.values())), strict=True))
        names = list(self.game.pieces)
        return {
            "name": self.name,
            "changes": as_json(self.changes),
            "seed": self.seed,
            "missed": self.missed,
            "figures": figures,
            "pieces": dict(self.game.pieces),
            "print_order": self.game.print_order,
            "releases": [
                {"day": day, "piece": names[piece], "copies": copies}
                for day, piece, copies in self.game.release_schedule
            ],
        }


class Found(NamedTuple):
    levers: Levers
    position: np.ndarray
    design: Design


class Solver:
    def __init__(
        self, levers: Levers, aims: list[Aim], early_day: int, runs: int, seed: int, options: RunOptions
    ) -> None:
        self.aims, self.early_day, self.runs, self.options = aims, early_day, runs, options
        self.game, self.next_seed = levers.game, seed
        self.before = self._simulate("Your game", {})
        self.predictor = Predictor(self.game, early_day, seed, costed=any(aim.name == COST for aim in aims))
        changes = levers.changes(levers.origin)
        self.start = self._simulate(LEAST_CHANGE, changes) if changes else replace(self.before, name=LEAST_CHANGE)
        self._tried = [Found(levers, levers.origin, self.start)]
        self._learn(levers, levers.origin, self.start)

    def best(self, levers: Levers, *, move_releases: bool) -> tuple[Found, list[str]]:
        """The least change that meets the aims. Failing that, the nearest miss, and the aims in conflict."""
        if self._is_clear(self.start):
            return Found(levers, levers.origin, self.start), []
        if move_releases and levers.staging.movable and any(aim.name in CHANCES for aim in self.aims):
            others = [levers, *map(levers.staged, levers.staging.others(self.early_day + 1))]
            others.sort(key=lambda other: other.staging.days_moved)
            if found := self._confirmed(LEAST_CHANGE, self._by_dates(others)):
                return found, []
            levers = self._most_promising(others)
        if found := self._settled(levers, levers.origin):
            return found, []
        # The predictor may be wrong far from the user's game, so look again once it has seen the nearest miss.
        conflict = self._conflict(levers)
        search = Search(self.predictor, levers, self._tightened(_ROOM[1]), conflict[-1] if conflict else "")
        nearest = self._try("Nearest", levers, search.nearest(levers.origin))
        if found := self._settled(levers, nearest.position):
            return found, []
        if nearest.design.missed:
            return nearest, conflict or list(nearest.design.missed)
        return nearest._replace(design=replace(nearest.design, name=LEAST_CHANGE)), []

    def alternatives(self, own: Levers, best: Found, most: int) -> list[Design]:
        kept, ways = [best], self._other_ways(own, best)
        for _, (name, levers) in zip(range(most), ways, strict=False):
            unlike = [each.position for each in kept if each.levers.staging is levers.staging]
            kept += filter(None, [self._confirmed(name, self._by_ratios(levers, best.position, unlike))])
        return [each.design for each in kept[1:]]

    def _other_ways(self, own: Levers, best: Found) -> Iterator[tuple[str, Levers]]:
        levers, position = best.levers, best.position
        if levers.staging.days_moved:
            yield "Same dates", own
        if not position.any():
            return
        rank = np.argsort(np.argsort(-abs(position), kind="stable"))
        for few in (levers.only(rank < count) for count in (1, 2, 3, 5, 8, 13) if count < len(position)):
            if Search(self.predictor, few, self._tightened(_ROOM[0])).closest(position) is not None:
                yield "Few changes", few
                break
        if len(position) > 1 and (keeping := levers.keeping(int(rank.argmin()))):
            yield f"Keeping {levers.label(int(rank.argmin()))}", keeping

    def _settled(self, levers: Levers, start: np.ndarray) -> Found | None:
        found = self._confirmed(LEAST_CHANGE, self._by_ratios(levers, start))
        return found or self._confirmed(LEAST_CHANGE, self._by_halves(levers))

    def _confirmed(self, name: str, proposals: Iterator[tuple[Levers, np.ndarray]]) -> Found | None:
        """Simulate each proposal, until a design's intervals are inside the aims or at least its means are."""
        met, tried = None, []
        for _, (levers, position) in zip(range(_TRIES), proposals, strict=False):
            if (changes := levers.changes(position)) in tried:
                break
            tried.append(changes)
            if not (found := self._try(name, levers, position)).design.missed:
                met = found
                if self._is_clear(found.design):
                    break
        return met

    def _by_ratios(
        self, levers: Levers, position: np.ndarray, unlike: Sequence[np.ndarray] = ()
    ) -> Iterator[tuple[Levers, np.ndarray]]:
        """Proposals, each by all that the predictor has learnt until then."""
        while True:
            searches = (Search(self.predictor, levers, self._tightened(room)) for room in _ROOM)
            found = next((found for search in searches if (found := search.closest(position)) is not None), None)
            if found is None or any(abs(found - other).max(initial=0) < _DISTINCT for other in unlike):
                return
            yield levers, (position := found)

    def _by_halves(self, levers: Levers) -> Iterator[tuple[Levers, np.ndarray]]:
        """Proposals by simulation alone: midway between the nearest two designs that err on either side of an aim."""

        def straddle(one: Found, other: Found) -> bool:
            sides = [[aim.side(each.design.figures[aim.name]["mean"]) for each in (one, other)] for aim in self.aims]
            return min(a * b for a, b in sides) < 0 and max(a * b for a, b in sides) <= 0

        while True:
            tried = (each for each in self._tried if each.levers.staging is levers.staging)
            pairs = [(a.position, b.position) for a, b in combinations(tried, 2) if straddle(a, b)]
            if not pairs:
                return
            yield levers, np.mean(min(pairs, key=lambda pair: float(np.linalg.norm(pair[0] - pair[1]))), axis=0)

    def _by_dates(self, others: list[Levers]) -> Iterator[tuple[Levers, np.ndarray]]:
        """Proposals that keep the print order. After the first, only such as seem to meet every aim."""
        levers = self._best_timed(others)
        while levers.staging.days_moved:
            yield levers, levers.origin
            levers = self._best_timed(others)
            if Search(self.predictor, levers, self.aims).shortfall(levers.origin) > TOLERANCE:
                return

    def _best_timed(self, others: list[Levers]) -> Levers:
        """The first that seems to meet the aims for the win's chance and day. No release moves to save money."""
        for room in _ROOM:
            timing = [aim for aim in self._tightened(room) if aim.name in CHANCES]
            short = [Search(self.predictor, levers, timing).shortfall(levers.origin) for levers in others]
            if min(short) < TOLERANCE:
                break
        return others[int(np.argmin(np.maximum(short, TOLERANCE)))]

    def _most_promising(self, others: list[Levers]) -> Levers:
        """The releases under which the ratios need least change: of the user's own, the nearest, and the safe day's."""

        def effort(levers: Levers) -> tuple[float, float]:
            search = Search(self.predictor, levers, self._tightened(_ROOM[1]))
            position = search.nearest(levers.origin)
            return max(search.shortfall(position), TOLERANCE), float(np.square(levers.moves(position)).sum())

        tried = [others[0], self._best_timed(others)]
        if self.early_day:
            staging = others[0].staging
            early = [piece for piece in staging.movable if staging.first_day(piece) <= self.early_day]
            tried += [others[0].staged(staging.starting(early, self.early_day + 1))] if early else []
        return min(tried, key=effort)

    def _tightened(self, room: float) -> list[Aim]:
        return [aim.tightened(room, self.runs, self.before.figures[aim.name]) for aim in self.aims]

    def _is_clear(self, design: Design) -> bool:
        """Whether each interval is inside its aim. An aim too narrow to hold one needs only the mean."""
        for aim in self.aims:
            mean, low, high = design.figures[aim.name].values()
            if not (aim.holds(mean) if high - low > 0.8 * (aim.most - aim.least) else aim.holds(max(low, 0), high)):
                return False
        return True

    def _conflict(self, levers: Levers) -> list[str]:
        """Drop each aim without which there is still no design. Empty if only whole copies stood in the way."""

        def possible(aims: list[Aim]) -> bool:
            return Search(self.predictor, levers, aims).closest(levers.origin) is not None

        if possible(kept := self.aims):
            return []
        for aim in self.aims:
            rest = [other for other in kept if other != aim]
            kept = rest if rest and not possible(rest) else kept
        return [aim.name for aim in kept]

    def _try(self, name: str, levers: Levers, position: np.ndarray) -> Found:
        design = self._simulate(name, levers.changes(position))
        self._learn(levers, position, design)
        self._tried.append(Found(levers, position, design))
        return self._tried[-1]

    def _simulate(self, name: str, changes: dict[str, Any]) -> Design:
        """Each check has a seed of its own, so no design is judged by the runs that shaped it."""
        game, seed = self.game.vary(changes), self.next_seed
        self.next_seed += 1
        result = run_with(game, self.runs, seed, self.options)
        figures = measure(result, self.early_day)
        missed = tuple(aim.name for aim in self.aims if not aim.holds(figures[aim.name]["mean"]))
        return Design(name, game, changes, figures, seed, missed, tuple(result.warnings))

    def _learn(self, levers: Levers, position: np.ndarray, design: Design) -> None:
        exact: dict[str, Any] = {}
        if any(aim.name != COST for aim in self.aims) and len(self.game.pieces) <= _MOST_KINDS_SOLVED:
            answer = design.game.vary({"prizes": None} if self._board_stands_alone else {}).exact()
            won = [0, *answer.table("days")["grand_prize_won"]]
            known = {WINNER: won[-1], EARLY: won[self.early_day], LATER: answer.metrics["later_finishers"]}
            exact = {name: value for name, value in known.items() if pd.notna(value)}
        self.predictor.correct(levers.trial(position), design.game, design.figures, exact, self.runs)

    @property
    def _board_stands_alone(self) -> bool:
        """If so, the other prizes' sums can be spared."""
        return not any(prize.surrender or prize.moments for prize in self.game.prizes)
