"""The promotion that users hold: its spec, joined to its engines."""

import logging
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from datetime import date
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from des.core.errors import InputError, Mend
from des.core.model import Exact, Replay, Simulator
from des.core.spec import Keys
from des.core.units import Metric, Unit
from des.experiments.result import Result
from des.games.promotion.engines import batches, bulk, compiled, pace, processes
from des.games.promotion.engines.extremes import PromotionExtremes
from des.games.promotion.engines.setup import check_size
from des.games.promotion.engines.unseen import unseen_prizes
from des.games.promotion.exact.solution import solve
from des.games.promotion.spec import parts, stored
from des.games.promotion.spec.checks import CheckedSpec
from des.games.promotion.spec.metrics import columns_of, metrics_of
from des.games.promotion.spec.players import Forecast, Players, Trading
from des.games.promotion.spec.prizes import Cap, GrandPrize, Prize
from des.games.promotion.spec.so_far import SoFar
from des.games.table_files import with_tables_read

# The work of a run on SimPy, in pieces and players.
_BRIEF_ON_SIMPY, _A_SECOND, _LONG_ON_SIMPY = 5_000, 15_000, 100_000
_MOST_PIECES_TO_REPLAY = 1_000_000  # SimPy would take minutes over more.

_USE_BULK = Mend("Use the bulk engine", "engine", ["bulk"], is_argument=True)

log = logging.getLogger("des")


class Promotion(CheckedSpec):
    """A collect-to-win game. The fields are the keys of its game file; tables may be given as dicts."""

    engines_apart: ClassVar[tuple[str, ...]] = ("bulk",)
    table_keys: ClassVar[tuple[str, ...]] = ("pieces", "players.earning", "players.history")

    if TYPE_CHECKING:  # editors would otherwise take the fields' own types, and refuse dicts and lists

        def __init__(
            self,
            *,
            days: int | date = ...,
            pieces: Mapping[str, float | Keys] | str | Path = ...,
            players: Players | Keys,
            game: str = ...,
            name: str | None = ...,
            pool: parts.Pool | Keys | None = ...,
            prizes: Sequence[Prize | Keys] = ...,
            grand_prize: GrandPrize | Keys | None = ...,
            forecast: Forecast | Keys = ...,
            trading: Trading | Keys = ...,
            measures: Sequence[str] = ...,
            processes: Sequence[Callable[..., Any]] = ...,
            so_far: SoFar | Keys | None = ...,
            start: date | str | None = ...,
            currency: str | None = ...,
            tickets: parts.Tickets | Keys = ...,
            boosts: Sequence[parts.Boost | Keys] = ...,
            releases: Sequence[parts.Release | Keys] = ...,
            pity: parts.Pity | Keys | Sequence[parts.Pity | Keys] | None = ...,
            caps: Sequence[Cap | Keys] = ...,
            budget: parts.Budget | Keys | None = ...,
            followed_prize: str | None = ...,
            files: Keys = ...,
        ) -> None: ...

    @classmethod
    def filled_in(cls, data: dict[str, Any]) -> dict[str, Any]:
        return super().filled_in(with_tables_read(cls, data, Path()))

    @classmethod
    def read_table(cls, key: str, path: Path, settings: dict[str, Any], data: MutableMapping[str, Any]) -> Any:
        from des.games.promotion.spec import readers  # slow to import, and most games name no file

        contents = getattr(readers, f"read_{key.rpartition('.')[2]}")(path, **settings)
        if key == "players.history":
            data.setdefault("days", int(contents.day.max()))
        return contents

    @classmethod
    def keys_as_run(cls, saved: stored.Description, tables: stored.Tables) -> dict[str, Any]:
        return stored.keys_as_run(saved, tables)

    def described_as(self, saved: stored.Description, tables: stored.Tables) -> stored.Description:
        return stored.described_as(self, saved, tables)

    @property
    def engines(self) -> tuple[str, ...]:
        """The bulk engine approximates, so it comes first, for "auto", only where the others would be slow."""
        too_large, refusal = self._too_large(), bulk.refusal(self)
        if too_large and refusal:
            raise InputError(f"{refusal.problem} Nor can another engine: {too_large.problem}", refusal.key)
        each_player = () if too_large else ("compiled", "simpy") if self.compiles else ("simpy",)
        if refusal:
            return each_player
        return ("bulk", *each_player) if bulk.is_worth_taking(self) else (*each_player, "bulk")

    def why_not(self, engine: str) -> InputError | None:
        """The reason that an engine cannot play a game of this size, or with these mechanics."""
        if engine == "bulk":
            return bulk.refusal(self)
        if engine in ("compiled", "simpy") and (error := self._too_large()):
            return error if bulk.refusal(self) else InputError(error.problem, error.key, _USE_BULK)
        return None

    def _too_large(self) -> InputError | None:
        try:
            if self.players.history is None:  # which is slow to size up, and is checked as a simulation starts
                check_size(self)
        except InputError as error:
            return error
        return None

    def caveats_on(self, engine: str) -> tuple[list[str], list[str]]:
        return bulk.caveats(self) if engine == "bulk" else ([], [])

    def means_only_on(self, engine: str) -> list[str]:
        return bulk.means_only(self) if engine == "bulk" else []

    def edition_of(self, engine: str) -> int:
        if self.so_far:
            return pace.EDITION
        return bulk.EDITION if engine == "bulk" else 1

    def chunk_runs_on(self, engine: str) -> int:
        return bulk.chunk_runs(self) if engine == "bulk" and not bulk.plays_everyone(self) else self.chunk_runs

    @property
    def chunk_runs(self) -> int:
        scale = max(1.0, self.forecast.turnout.high * max(1.0, self.forecast.intensity))
        work = scale * (self.forecast_pieces + self.players.count * self.days / 8)
        work += (
            self.moments_in_all + scale * self.players.count * sum(len(self.drawing_days(p)) for p in self.prizes) / 8
        )
        cells = 4 * (self.days + len(self.pieces) + len(self.prizes) + min(self.slots, self.forecast_pieces, 1_000))
        return int(np.clip(min(1e7 / work, 2e6 / cells), 1, 20_000))

    def simulator(self, engine: str) -> Simulator:
        if engine == "bulk":
            return bulk.simulator(self)
        return batches.in_batches(self, (compiled if engine == "compiled" else processes).loop_of(self))

    def replay(self, seed: int, run: int) -> Replay:
        return self.replay_on("simpy" if "simpy" in self.engines else "bulk", seed, run)

    def replay_on(self, engine: str, seed: int, run: int) -> Replay:
        if engine == "bulk" and not bulk.plays_everyone(self):
            return bulk.replay(self, seed, run)
        if (work := self._work_on_simpy) > _LONG_ON_SIMPY:
            log.warning(f"Replaying on SimPy, with every event. At this size, allow about {work / _A_SECOND:,.0f} s.")
        return Replay(self, seed, run, *processes.replay(self, seed, run))

    def in_miniature(self) -> Self:
        game = self.vary({"so_far": None}) if self.so_far and self._work_on_simpy > _BRIEF_ON_SIMPY else self
        if (share := _BRIEF_ON_SIMPY / max(1, game._work_on_simpy)) >= 1:
            return game
        players, forecast = min(1, max(share, 10 / self.players.count)), self.forecast
        turnout = {name: level * players for name, level in forecast.turnout}
        return game.vary({"forecast.turnout": turnout, "forecast.intensity": forecast.intensity * (share / players)})

    @property
    def _work_on_simpy(self) -> float:
        return self.forecast.turnout.likely * (self.forecast.intensity * self.forecast_pieces + self.players.count)

    def extremes(self) -> PromotionExtremes:
        return PromotionExtremes(self)

    def declared_metrics(self) -> dict[str, Metric]:
        return metrics_of(self) | columns_of(self)

    def warnings(self, result: Result) -> list[str]:
        return unseen_prizes(result, Unit("money", self.currency))

    def typical_metrics(self, result: Result) -> list[str]:
        too_long = result.summary()["mean"]["pieces_wanted"] > _MOST_PIECES_TO_REPLAY
        is_counted = bool(result.approximate)  # A run of the bulk engine is told by its rare pieces, at any size.
        return [] if result.outdated or (too_long and not is_counted) else ["cost", "grand_prize_time"]

    def document(self, answer: object) -> Any:
        return resolve_name("des.games.promotion.views.documents:document_of")(answer)

    def exact(self) -> Exact:
        can_run = not (self._too_large() and bulk.refusal(self))
        return Exact(self, *solve(self, can_run=can_run))
