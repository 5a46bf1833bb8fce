"""What a designer asks of a promotion, and whether a simulation shows it."""

import math
from dataclasses import dataclass, replace
from typing import Self

from des.core.errors import InputError, Mend
from des.core.wording import Style, cents, money, number, percent
from des.experiments.result import Result
from des.games.promotion.game import Promotion
from des.games.promotion.planning.checks import promotion
from des.games.promotion.planning.earliest import can_be_won_by
from des.games.promotion.spec.arguments import DEFAULT_EARLY_RISK, DesignArguments
from des.games.promotion.spec.prize_checks import check_prizes_named
from des.games.promotion.spec.promotion import GRAND_PRIZE
from des.metrics.intervals import Z, mean_interval

COST, WINNER, EARLY, LATER = "cost_p95", "win_chance", "early_risk", "later_finishers"
MEAN_COST, DAY, WINLESS, STOCK_OUT = "cost", "grand_prize_day", "winless_share", "stock_out"
PRIZE_DAY = "prize_day"
CHANCES = WINNER, EARLY, STOCK_OUT
LEEWAY = 0.05
"""How far a design may lower the chance of a winner unasked, or raise the risk of a stock-out."""
Estimate = dict[str, float]
"""`mean`, `low` and `high`."""


@dataclass(frozen=True)
class Aim:
    name: str
    label: str
    least: float
    most: float
    asked: bool = True
    """False for an aim that the solver adds, to keep the game alive."""
    needs_proof: bool = False
    """Whether it allows a risk too small for the runs to show, so that the event must be impossible."""

    @property
    def style(self) -> Style:
        return percent if self.name in CHANCES else money if self.name == COST else number

    @property
    def wanted(self) -> str:
        style = cents if self.name == COST else self.style
        if self.name == WINNER and self.most == 1:
            return f"at least {style(self.least)}"
        return f"{style(self.least)} to {style(self.most)}" if self.least else f"at most {style(self.most)}"

    def holds(self, *values: float) -> bool:
        return all(self.least <= value <= self.most for value in values)

    def is_met(self, seen: Estimate) -> bool:
        return self.holds(seen["high" if self.needs_proof else "mean"])

    def is_clear(self, seen: Estimate) -> bool:
        """Whether the whole interval is inside the aim. An aim too narrow to hold one needs only to be met."""
        if seen["high"] - seen["low"] > 1.8 * self._most_room:
            return self.is_met(seen)
        return self.holds(max(seen["low"], 0), seen["high"])

    def room_in(self, seen: Estimate) -> float:
        """How far a figure is inside the aim, in widths of its own interval."""
        width = seen["high"] - seen["low"]
        above_least = seen["mean"] - self.least if self.least else math.inf
        below_most = math.inf if self.name in CHANCES and self.most == 1 else self.most - seen["mean"]
        return min(above_least, below_most) / width if width > 0 else math.inf

    def side(self, value: float) -> int:
        """-1 below the aim, 0 within it, and 1 above."""
        return (value > self.most) - (value < self.least)

    @property
    def _most_room(self) -> float:
        """An aim that was not asked for must still allow the user's own figure, however far it is tightened."""
        return 0.45 * (self.most - self.least) if self.asked else 0.7 * LEEWAY

    def tightened(self, errors: float, runs: int, seen: Estimate) -> Self:
        """Moved inwards by some standard errors of `runs` runs, so that another seed meets the aim too."""

        def room(bound: float) -> float:
            if self.name in CHANCES:
                # A bound that comes from the user's own game has that simulation's error too.
                return errors * math.sqrt(bound * (1 - bound) / runs * (1 if self.asked else 2))
            if self.name == LATER:
                return errors * math.sqrt(bound / runs)
            error = (seen["high"] - seen["low"]) / (2 * Z) / (seen["mean"] or 1)
            return errors * bound * error if math.isfinite(error) else 0

        least, most = (min(room(bound), self._most_room) for bound in (self.least, self.most))
        return replace(self, least=self.least + least, most=self.most - most)


def aims_of(
    game: Promotion,
    budget: float | None,
    win_chance: tuple[float, float] | None,
    not_before: int | None,
    early_risk: float | None,
    later_finishers: tuple[float, float] | None,
    runs: int,
) -> list[Aim]:
    aims, given = [], DesignArguments(budget=budget, early_risk=early_risk)
    if given.budget is not None:
        aims.append(Aim(COST, f"{'Total cost' if game.budget else 'Cost'}, 95th percentile", 0, given.budget))
    if win_chance is not None:
        aims.append(Aim(WINNER, f"Chance of a winner{of_prize(game)}", *_range("win_chance", win_chance, 1)))
    if not_before is not None:
        day = game.date_of(not_before) or f"day {not_before}"
        risk = DEFAULT_EARLY_RISK if given.early_risk is None else given.early_risk
        aims.append(Aim(EARLY, f"Chance of a win{of_prize(game)} before {day}", 0, risk, needs_proof=risk * runs < 1))
    elif early_risk is not None:
        raise InputError("is missing. Give the day before which a win is too early, or no early risk.", "not_before")
    if later_finishers is not None:
        aims.append(Aim(LATER, "Later finishers", *_range("later_finishers", later_finishers, math.inf)))
    if not aims:
        raise InputError("give at least one aim: a budget, a chance of a winner, a first day or later finishers.")
    if game.top_prize is None and any(aim.name != COST for aim in aims):
        mend = Mend("Name the prize that the other aims are for", "prize", is_argument=True)
        raise InputError("the game has no grand prize, so its only aim can be a budget.", "", mend)
    if game.grand_prize is None and later_finishers is not None:
        raise InputError(
            "are those who finish the board after the grand prize, and the game has none.", "later_finishers"
        )
    return aims


def following(game: Promotion, name: str | None) -> Promotion:
    """The game with the metrics of the prize that the aims are for. The grand prize has its own already."""
    if name is None or (name == GRAND_PRIZE and game.grand_prize):
        return game.vary({"followed_prize": None}) if game.followed_prize else game
    check_prizes_named(game, [name], "prize")
    followed = game.vary({"followed_prize": name})
    assert followed.top_prize
    if not game.ways(followed.top_prize):
        raise InputError("is not won by pieces, so no ratio or release can move it. Name a set or duplicates.", "prize")
    return followed


def of_prize(game: Promotion) -> str:
    """Such as ' of "Car"', to follow "a winner". It is empty for the grand prize."""
    return f' of "{game.followed_prize}"' if game.followed_prize else ""


def has_timing(aims: list[Aim]) -> bool:
    """Whether the user has asked for the win's chance or day. Only then may a release move."""
    return any(aim.asked and aim.name in (WINNER, EARLY) for aim in aims)


def with_winner_kept(aims: list[Aim], game: Promotion, before: dict[str, Estimate]) -> list[Aim]:
    """The cheapest game, and the latest, is one that nobody wins. So the user's own chance sets a floor."""
    least = before[WINNER]["mean"] - LEEWAY
    if game.top_prize is None or least <= 0 or any(aim.name == WINNER for aim in aims):
        return aims
    return [Aim(WINNER, f"Chance of a winner{of_prize(game)}", least, 1, asked=False), *aims]


def pool_kept(before: dict[str, Estimate]) -> Aim:
    """Holding back a common piece delays the win, but can leave the pool empty until it comes."""
    return Aim(STOCK_OUT, "Stock-out risk", 0, min(1, before[STOCK_OUT]["high"] + LEEWAY), asked=False)


def _range(name: str, bounds: tuple[float, float], most: float) -> tuple[float, float]:
    low, high = map(float, bounds)
    if not (low >= 0 and high <= most and math.isfinite(high)):
        wanted = f"from 0 to {most:g}" if math.isfinite(most) else "numbers of at least 0"
        raise InputError(f"its ends must be {wanted}, not {low:g} and {high:g}.", name)
    if low >= high:
        raise InputError(f"the low end, {low:g}, must be below the high end, {high:g}.", name)
    return low, high


def measure(result: Result, early_day: int) -> dict[str, Estimate]:
    """The figure behind each aim, and those that every design shows. A win is too early up to `early_day`."""
    game, summary = promotion(result.model, "The solver"), result.summary()
    top, early = "followed_prize" if game.followed_prize else "grand_prize", (0.0, 0.0, 0.0)
    if can_be_won_by(game, early_day):
        early = mean_interval(result.values(f"{top}_day") <= early_day)
    figures = {
        COST: summary.loc[game.cost_metric, ["p95", "p95_low", "p95_high"]],
        WINNER: summary.loc[f"{top}_won", :"high"],
        EARLY: early,
        **{name: summary.loc[name, :"high"] for name in (LATER, MEAN_COST, game.cost_metric, DAY, WINLESS, STOCK_OUT)},
    }
    if game.followed_prize:
        figures[PRIZE_DAY] = summary.loc["followed_prize_day", :"high"]
    return {
        name: dict(zip(("mean", "low", "high"), map(float, values), strict=True)) for name, values in figures.items()
    }
