"""Chances as official rules word them."""

from typing import Any

from des.core.wording import is_missing, number

STEADY = 1.01
"""Odds that differ by less than this ratio count as the same."""


def one_in(chance: float) -> str:
    if is_missing(chance) or not chance:
        return "not known" if chance else "cannot win"
    # Rules must not promise a win that is only nearly sure.
    return "better than 1 in 1.001" if 1 + 1e-12 < 1 / chance < 1.001 else f"1 in {number(1 / chance)}"


def odds_in_words(row: dict[Any, Any], whose: str) -> str:
    """The odds of a `ticket` or a `player`, with how well they are known. A chart's own have no `whose`."""
    name = f"{whose}_chance" if whose else "chance"
    chance, low, high, best = (row[name + ending] for ending in ("", "_low", "_high", "_at_best"))
    if is_missing(chance):
        if not best < 1 / STEADY:  # There is no bound, or none that says anything.
            return "not known"
        return f"at best 1 in {number(1 / best)}" if best else one_in(0)
    is_exact = row[f"{name}_exact"]
    if whose.startswith(("player", "with_")) or not is_exact:
        chance = min(chance, 1 - 1e-9)  # A chance that has rounded to 1 is no certainty.
    if high > STEADY * low > 0:
        return f"1 in {_roughly(1 / chance)} ({_roughly(1 / high)} to {_roughly(1 / low)})"
    return one_in(chance) if is_exact or not 0 < chance < 1 / 1.001 else f"about {one_in(chance)}"


def _roughly(figure: float) -> str:
    return number(float(f"{figure:.3g}"))
