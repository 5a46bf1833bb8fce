"""Which house rules to use for a White Elephant party."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from des.core.answers import Answer, document
from des.core.errors import warn
from des.core.inputs import home_expanded
from des.core.mechanics import check_handled
from des.core.outputs import ending_of, save
from des.core.records import json_rows
from des.core.wording import estimate, tenths
from des.experiments.folder import new_seed
from des.experiments.options import Place, Progress, RunOptions
from des.experiments.precision import whole_number
from des.experiments.result import Result
from des.experiments.run import checked_seed, run, run_with
from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.planning.equilibrium import ENDINGS, check, default_runs
from des.games.white_elephant.planning.fairness import between_seats
from des.games.white_elephant.planning.game_file import game_file
from des.games.white_elephant.planning.house_rules import HOUSE_RULES
from des.games.white_elephant.planning.responses import Search
from des.games.white_elephant.spec import mechanics
from des.games.white_elephant.spec.arguments import AdviceArguments
from des.games.white_elephant.spec.parts import Timing
from des.metrics.intervals import mean_interval
from des.present.render.html import as_page

MAX_ROWS = 5_000_000  # runs times players
_MOST_GROUPS = 10  # of seats, on the host's page

BEHAVIOURS = {
    "above-average": "steal when they see a gift that is better than average",
    "proportional": "steal at random, more often as the pile shrinks",
    "always": "steal whenever they can",
    "equilibrium": "each steal when that serves them best, given how the others play",
}
HABITS = ("above-average", "proportional", "always")  # an equilibrium is slow to find, and is tried only on request
AIMS = {  # the column to sort by, whether less is better, and the reason to give
    "balance": ("worst_seat", False, "the unluckiest seat does best"),
    "fairness": ("seat_gap", True, "the seat matters least"),
    "happiness": ("utility", False, "guests like their gifts most"),
    "length": ("minutes", True, "the party is shortest"),
}


@dataclass(frozen=True, eq=False)
class Advice(Answer):
    """Common house rules, ranked for one party."""

    players: int
    minutes: float | None
    runs: int
    seed: int
    strategy: str
    prefer: str
    table: pd.DataFrame = field(repr=False)
    """A row for each set of rules, best first. Those that overrun the time come last."""
    otherwise: dict[str, str]
    """The first choice under each other behaviour."""
    game: WhiteElephant = field(repr=False)
    """The party under the rules advised."""
    warnings: list[str] = field(default_factory=list)
    present_game: WhiteElephant | None = field(default=None, repr=False)
    """The game that the host has now, if the advice is to be set against it."""

    @property
    def behaviour(self) -> str:
        """What guests are taken to do."""
        return BEHAVIOURS[self.strategy]

    @property
    def game_file(self) -> str:
        """The text of a game file that gives the advised figures."""
        return game_file(self.game)

    def save(self, path: Place, *, overwrite: bool = False) -> Path:
        """Write a page to show the guests (.html), or the advised game (.toml).

        Replacing a file that Prizefall did not write, or that has been edited since, takes `overwrite`.
        """
        path = home_expanded(path)
        ending = ending_of(path, (".toml", ".html", ".htm"), "name it .html for a page, or .toml for a game file.")
        text = self.game_file if ending == ".toml" else as_page(document(host_page(self)))
        return save(path, text, ending, overwrite)

    @property
    def choice(self) -> str:
        return str(self.table["rules"].iloc[0])

    @property
    def answer(self) -> list[str]:
        """What to do, and why, in sentences."""
        best, (column, _, reason) = self.table.iloc[0], AIMS[self.prefer]
        if not best["fits"]:
            why = f"None of these rules reliably fits in {self.minutes:g} minutes, and this is the shortest."
        else:
            among = f"that fit in {self.minutes:g} minutes" if self.minutes else "tried"
            why = f"Of the {self.table['fits'].sum()} sets of rules {among}, this is the one under which {reason}."
        sentences = [
            f'For a party of {self.players}, use "{self.choice}". {HOUSE_RULES[self.choice].how}',
            f"{why} It takes {estimate(best, 'minutes', tenths)} minutes on average, and 19 parties in 20 end "
            f"within {estimate(best, 'minutes_p95', tenths)}.",
        ]
        others = self.table.iloc[1:].query("fits")
        close = others[
            (others[f"{column}_low"] <= best[f"{column}_high"]) & (others[f"{column}_high"] >= best[f"{column}_low"])
        ]
        if len(close):
            sentences.append(f"Too close to call at {self.runs:,} games each: {_quoted(close['rules'])}.")
        return sentences

    @property
    def assumptions(self) -> list[str]:
        timing, tastes = self.game.timing, self.game.tastes
        utility = f"A gift's utility runs from 0 to 1, and {tastes.shared:.0%} of it is common to all guests."
        return [
            f'This assumes that guests {self.behaviour} ("{self.strategy}").',
            *(
                f"If they {BEHAVIOURS[name]}, " + ("the advice holds." if pick == self.choice else f'use "{pick}".')
                for name, pick in self.otherwise.items()
            ),
            f"{utility if tastes.is_blend else 'Utility is as the party values its own gifts.'} "
            f"Opening takes {timing.open_seconds:g} seconds, and a steal {timing.steal_seconds:g}.",
        ]

    def to_json(self) -> dict[str, Any]:
        asked = ("players", "minutes", "runs", "seed", "strategy", "prefer", "choice", "answer", "assumptions")
        return {
            **{name: getattr(self, name) for name in asked},
            "otherwise": self.otherwise,
            "warnings": self.warnings,
            "game_file": self.game_file,
            "game": self.game.describe(),
            "tables": {"rules": json_rows(self.table)},
        }


@dataclass(frozen=True, eq=False)
class HostPage(Answer):
    """The advice as guests want it: each one's chance of a gift among their `top` favourites."""

    model: WhiteElephant
    advice: Advice
    top: int
    chances: pd.DataFrame
    """A row for each group of `seats`, of which `seat` is the first. Only a large party's middle seats share one."""


def host_page(advice: Advice) -> HostPage:
    game, top = advice.game, math.ceil(advice.game.gift_count / 3)
    played = run_with(game, advice.runs, advice.seed, RunOptions(workers=1)).rows("seats")
    pleased = played.pivot(index="run", columns="seat", values="rank") <= top
    seats = list(pleased.columns)
    groups = [[seat] for seat in seats]
    if len(seats) > _MOST_GROUPS + 2:
        groups = [seats[:1], *(part.tolist() for part in np.array_split(seats[1:-1], _MOST_GROUPS - 2)), seats[-1:]]
    rows = []
    for group in groups:
        by_game = pleased[group].mean(axis=1) if len(group) > 1 else pleased[group[0]]
        rows.append([group[0], group, *mean_interval(by_game, (0, 1))])
    chances = pd.DataFrame(rows, columns=["seat", "seats", "chance", "chance_low", "chance_high"])
    return HostPage(game, advice, top, chances)


def advise(
    players: int,
    minutes: float | None = None,
    runs: int | None = None,
    seed: int | None = None,
    *,
    strategy: str = "above-average",
    prefer: str = "balance",
    common: float = 0.5,
    timing: Timing | Mapping[str, float] | None = None,
    progress: Progress | None = None,
) -> Advice:
    """Rank common house rules for a party, all on the same gifts and the same random numbers.

    minutes: the time there is. Rules fit if 19 parties in 20 end within it.
    strategy: how guests are taken to behave: "above-average", "proportional", "always", or "equilibrium",
    which is found afresh under each set of rules.
    prefer: what to rank by: "balance" (the worst seat's utility), "fairness", "happiness" or "length".
    common, timing: as in a game file.
    """
    tables: dict[str, Any] = {"tastes": {"common": common}, "timing": timing or {}}
    party = WhiteElephant(players=players, **tables)
    given: dict[str, Any] = {"minutes": minutes, "runs": runs, "strategy": strategy, "prefer": prefer}
    advice = advice_for(party, AdviceArguments(**given), seed, progress)
    warn(advice.warnings)
    return advice


def advice_for(
    party: WhiteElephant, asked: AdviceArguments, seed: int | None, progress: Progress | None = None
) -> Advice:
    """As `advise`, for a party that keeps its own guests, gifts, tastes and times, and its rule on one's own gift."""
    check_handled(party, mechanics.ADVICE)
    party = party.vary(dict.fromkeys(["strategies.seats", "strategies.mix", "measures"]))
    minutes, strategy, prefer = asked.minutes, asked.strategy, asked.prefer
    default = min(20_000, max(200, int(round(1e7 / party.players**2, -2))))
    runs = whole_number("runs", default if asked.runs is None else asked.runs, 2, MAX_ROWS // party.players)
    seed = new_seed() if seed is None else checked_seed(seed)
    assert seed is not None

    behaviours = list(dict.fromkeys([*HABITS, strategy]))
    ranked, games, warnings, done = {}, {}, [], 0
    if strategy == "equilibrium":
        check(party)
    for behaviour in behaviours:
        rows = []
        for name, house in HOUSE_RULES.items():
            game = party.vary({"name": name, "rules": house.keys_for(party)})
            if behaviour == "equilibrium":
                search = Search(game, min(runs, default_runs(party.players) // 5), seed)
                if (ending := search.settle()) != "settled":
                    warnings.append(f'{ENDINGS[ending]}, under "{name}". Check its play with des equilibrium.')
            games[name, behaviour] = (
                search.game if behaviour == "equilibrium" else game.vary({"strategies.default": behaviour})
            )
            result = run(games[name, behaviour], runs, seed, workers=1)
            rows.append({"rules": name, **_figures(result, party.tastes.is_blend), "gist": house.gist})
            if progress:
                progress(done := done + runs, len(behaviours) * len(HOUSE_RULES) * runs)
        ranked[behaviour] = _rank(pd.DataFrame(rows), minutes, prefer)
    table = ranked.pop(strategy)
    otherwise = {behaviour: other["rules"].iloc[0] for behaviour, other in ranked.items()}
    game = games[table["rules"].iloc[0], strategy]
    return Advice(party.players, minutes, runs, seed, strategy, prefer, table, otherwise, game, warnings)


def _figures(result: Result, has_unit_utility: bool) -> dict[str, float]:
    summary = result.summary()
    figures: dict[str, float] = {}
    fairness = between_seats(result.rows("seats")).clip(upper=1 if has_unit_utility else None)
    means = pd.concat([fairness, summary.loc[["utility", "minutes"], :"high"]])
    for name, row in means.iterrows():
        figures |= {f"{name}": row["mean"], f"{name}_low": row["low"], f"{name}_high": row["high"]}
    return figures | {f"minutes_{name}": summary.at["minutes", name] for name in ("p95", "p95_low", "p95_high")}


def _rank(table: pd.DataFrame, minutes: float | None, prefer: str) -> pd.DataFrame:
    table["fits"] = table["minutes_p95"] <= (minutes or float("inf"))
    for aim, (column, less_is_better, _) in AIMS.items():
        table[f"{aim}_rank"] = table[column].rank(method="min", ascending=less_is_better).astype(int)
    fitting = table[table["fits"]].sort_values([f"{prefer}_rank", "minutes"])
    return pd.concat([fitting, table[~table["fits"]].sort_values(["minutes_p95", "minutes"])], ignore_index=True)


def _quoted(names: pd.Series) -> str:
    return ", ".join(f'"{name}"' for name in names)
