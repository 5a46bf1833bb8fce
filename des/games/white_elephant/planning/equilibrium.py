"""What rational guests would do: play from which no seat gains much by changing."""

import itertools
from dataclasses import dataclass, field
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from des.core.answers import Answer
from des.core.errors import InputError, warn
from des.core.inputs import game_file_of, home_expanded, refuse_same
from des.core.jit import is_rule
from des.core.mechanics import check_handled
from des.core.outputs import save
from des.core.records import json_rows, pick
from des.core.wording import estimate, how_many, number, signed
from des.experiments.folder import new_seed
from des.experiments.options import Place, Progress, RunOptions
from des.experiments.precision import whole_number
from des.experiments.run import checked_seed, run_with
from des.games.white_elephant.exact.tree import BestPlay
from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.planning.game_file import game_file
from des.games.white_elephant.planning.responses import ANY_GIFT, STEPS_TO_A_BEST_REPLY, Ending, Search
from des.games.white_elephant.spec import mechanics
from des.games.white_elephant.spec.arguments import EquilibriumArguments

MAX_PLAYERS = 30
MAX_STEALS = 1_000
MAX_ROWS = 10_000_000  # runs times players
_WORTH = "a gift worth "
_USUAL_SWEEPS = 5
_RARE = 0.002  # a choice that comes up less often than this in a game is too rare to learn

ENDINGS: dict[Ending, str] = {
    "settled": "Best responses settled",
    "cycles": "Best responses went round in a cycle",
    "unsettled": "Best responses were still moving",
}


@dataclass(frozen=True, eq=False)
class Equilibrium(Answer):
    """Thresholds for stealing, by seat and gifts still wrapped, each of which is a best response to the rest."""

    game: WhiteElephant = field(repr=False)
    """The party in which every seat plays them."""
    runs: int
    seed: int
    ending: Ending
    sweeps: int
    tables: dict[str, pd.DataFrame] = field(repr=False)
    """`seats` has each seat's utility and gain, and `thresholds` a row for each choice that comes up."""
    warnings: list[str]

    def table(self, name: str) -> pd.DataFrame:
        return pick("table", name, self.tables).copy()

    @property
    def gain(self) -> dict[str, float]:
        """The most that any seat could still gain by other such thresholds: `mean`, `low` and `high`."""
        most = self.tables["seats"][["gain", "gain_low", "gain_high"]].max()
        return dict(zip(["mean", "low", "high"], map(float, most), strict=True))

    @property
    def answer(self) -> list[str]:
        if self.tables["thresholds"].empty:
            return ["Under these rules nobody chooses between stealing and opening, so there is no threshold to find."]
        return [
            f"{ENDINGS[self.ending]} after {how_many(self.sweeps, 'sweep')} of the seats. "
            "The most that any seat could still gain by other thresholds is "
            f"{estimate(self.gain, style=_two_figures)}, measured on {self.runs:,} fresh games."
        ]

    @property
    def strategies(self) -> list[str]:
        """How each seat plays, in words."""
        sentences = []
        for seat, choices in self.tables["thresholds"].groupby("seat"):
            rows = zip(choices["wrapped"], choices["above"], strict=True)
            stretches = [(above, [row[0] for row in same]) for above, same in itertools.groupby(rows, itemgetter(1))]
            if len(stretches) == 1:
                parts = [self._takes(seat, stretches[0][0])]
            else:
                parts = [self._takes(seat, above) + _while(wrapped) for above, wrapped in stretches]
            # Only the first threshold is introduced as "a gift worth".
            first, mark, rest = "; ".join(parts).partition(_WORTH)
            sentences.append(f"Seat {seat} steals {first}{mark}{rest.replace(_WORTH, '')}.")
        return sentences

    @property
    def assumptions(self) -> list[str]:
        family = (
            "A player steals their favourite takeable gift if it is worth more to them than a threshold, and swaps for "
            "it if it beats their own. Play outside this family may gain more. The game's own strategies are set aside."
        )
        seats = self.tables["seats"]
        if "best_play" not in seats:
            return [family]
        apart = seats[(seats["best_play"] < seats["utility_low"]) | (seats["best_play"] > seats["utility_high"])]
        gaps = [f"seat {row.seat} by {signed(number)(row.best_play - row.utility)}" for row in apart.itertuples()]
        return [
            family,
            "Best play is exact. There a player also knows just which gifts are still wrapped and how near each open "
            "one is to freezing, and may take a lesser gift that they can keep. A threshold sees only the favourite's "
            "worth and the size of the pile. Between equally good moves the two may also part, to others' cost. "
            + (f"Here best play moves {', '.join(gaps)}." if gaps else "Here the two agree, within the intervals."),
        ]

    def save(self, path: Place, *, overwrite: bool = False) -> Path:
        """Write `game` as a game file, though never over the one that it was loaded from.

        Replacing a file that Prizefall did not write, or that has been edited since, takes `overwrite`.
        """
        refuse_same(path := home_expanded(path), game_file_of(self.game))
        return save(path, game_file(self.game), ".toml", overwrite)

    def to_json(self) -> dict[str, Any]:
        asked = ("runs", "seed", "ending", "sweeps", "gain", "answer", "strategies", "assumptions", "warnings")
        return {
            **{name: getattr(self, name) for name in asked},
            "game": self.game.describe(),
            "tables": {name: json_rows(table) for name, table in self.tables.items()},
        }

    def _takes(self, seat: int, above: float) -> str:
        table = self.game.tastes.fixed_worths(self.game.players)
        if above == ANY_GIFT:
            return "whatever it can"
        return "nothing" if table and above >= max(table[seat - 1]) else f"{_WORTH}over {number(above)}"


def _two_figures(gain: float) -> str:
    return np.format_float_positional(gain, 2, unique=False, fractional=False, trim="-")


def _while(wrapped: list[int]) -> str:
    counts = f"{wrapped[0]} to {wrapped[-1]}" if len(wrapped) > 2 else " or ".join(map(str, wrapped))
    return f" with {counts} wrapped"


def equilibrium(
    game: WhiteElephant, runs: int | None = None, seed: int | None = None, *, progress: Progress | None = None
) -> Equilibrium:
    """Find thresholds for stealing, by seat and gifts still wrapped, from which no seat gains much by changing.

    runs: the games behind each best response, and as many fresh ones to measure. 100,000 by default; fewer above
    eight players.
    """
    check(game)
    runs = EquilibriumArguments(runs=runs).runs
    runs = whole_number("runs", default_runs(game.players) if runs is None else runs, 100, MAX_ROWS // game.players)
    seed = new_seed() if seed is None else checked_seed(seed)
    assert seed is not None
    steps = itertools.count(1)

    def tick() -> None:
        if progress:
            sweeps = max(search.sweeps, _USUAL_SWEEPS) + STEPS_TO_A_BEST_REPLY
            progress(next(steps) * runs, sweeps * game.players * runs)

    search = Search(game, runs, seed, tick)
    ending = search.settle()
    result = run_with(search.game, runs, seed, RunOptions(workers=1))
    seats = result.table("seats")[[*game.seat_labels, "utility", "utility_low", "utility_high"]]
    seats[["gain", "gain_low", "gain_high"]] = search.gains()
    is_fixed = game.tastes.fixed_worths(game.players) is not None
    if is_fixed and game.rules.takeable is None and (best := BestPlay(game).solve()) is not None:
        seats["best_play"] = best[0]
    warnings = result.warnings
    if ending != "settled":
        warnings.append(f"{ENDINGS[ending]}. These thresholds are an equilibrium only as far as the gain is small.")
    warn(warnings)
    tables = {"seats": seats, "thresholds": _thresholds(search)}
    return Equilibrium(search.game, runs, seed, ending, search.sweeps, tables, warnings)


def default_runs(players: int) -> int:
    return min(100_000, int(round(6.4e6 / players**2, -3)))


def check(game: WhiteElephant) -> None:
    if not isinstance(game, WhiteElephant):
        raise InputError("an equilibrium is found for a White Elephant game, such as the preset white-elephant.")
    check_handled(game, mechanics.EQUILIBRIUM)
    if game.players > MAX_PLAYERS:
        raise InputError(f"an equilibrium is found for at most {MAX_PLAYERS} players, not {game.players}.", "players")
    if game.rules.most_steals(game.players) > MAX_STEALS:
        raise InputError(f"an equilibrium needs a game of at most {MAX_STEALS:,} steals. Lower a limit.", "rules")
    for key, function in {"rules.takeable": game.rules.takeable, "tastes.function": game.tastes.function}.items():
        if function is not None and not is_rule(function):
            raise InputError(
                "an equilibrium takes millions of games. Mark this function @des.rule, to compile it.", key
            )


def _thresholds(search: Search) -> pd.DataFrame:
    gifts = search.game.gift_count
    rows = [
        (seat + 1, gifts - opened, search.levels[seat][search.profile[seat, opened]], search.choices[seat, opened])
        for seat, opened in np.argwhere(search.choices >= _RARE)
    ]
    return pd.DataFrame(rows, columns=["seat", "wrapped", "above", "choices"])
