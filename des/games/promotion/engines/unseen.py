"""Saying which prizes the runs met too seldom to price."""

import math

from des.core.wording import Style
from des.experiments.result import Result
from des.games.promotion.engines.extremes import MISSED
from des.metrics.rare import ENOUGH_WINS, Rare, widened

_FEW_WINS = 10
_NOTICEABLE = 0.25  # of a half-width
_MOST_NAMED = 3


def unseen_prizes(result: Result, money: Style) -> list[str]:
    """A warning for each prize that was won in few runs or none, and that matters to the mean cost."""
    runs, cost = result.count, result.estimates.sums.figures(None, "cost")
    mean = cost["mean"].item()
    half = (cost["high"] - cost["mean"]).item() if runs > 1 else 0.0
    found = []
    for name, prize in result.estimates.rare_wins(None, "cost").items():
        wins = round(prize.seen * runs)
        low, high = widened(mean - half, mean + half, max(runs, 2), [prize])
        doubt = max(float(high - low) - 2 * half, abs(prize.size) * math.sqrt(wins) / runs)
        if wins < _FEW_WINS and doubt > _NOTICEABLE * half + 1e-9 * max(mean, 1):
            found.append((doubt, _sentence(name, prize, wins, runs, doubt, money)))
    sentences = [sentence for _, sentence in sorted(found, reverse=True)]
    if len(sentences) > _MOST_NAMED + 1:
        sentences[_MOST_NAMED:] = [f"{len(sentences) - _MOST_NAMED:,} more prizes were met too seldom to price."]
    return sentences


def _sentence(name: str, prize: Rare, wins: int, runs: int, doubt: float, money: Style) -> str:
    rate, exact = prize.rate()
    times = f"only {({1: 'once', 2: 'twice'}).get(wins, f'{wins} times')} in {runs:,} runs"
    allows = " The interval allows for that." if runs > 1 else ""
    more = f" About {float(f'{ENOUGH_WINS / rate:.2g}'):,.0f} runs would settle it." if exact and rate > 0 else ""
    if prize.size < 0:
        happened = f"was left unwon {times}" if wins else "was won in every run"
        return f'"{name.removesuffix(MISSED)}" {happened}, so the mean cost is rough.{allows}{more}'
    if wins:
        by_odds = f" It adds {money(prize.size * prize.seen)} here, and {money(prize.size * rate)} by its exact odds."
        return f'"{name}" was won {times}, so the mean cost is rough.{by_odds if exact else ""}{allows}{more}'
    adds = f"By its exact odds it adds {money(prize.size * rate)}" if exact else f"It may add up to {money(doubt)}"
    return f'"{name}" was won in no run, so the mean cost leaves it out. {adds}.{allows}{more}'
