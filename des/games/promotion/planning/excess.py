"""What an insurer asks: how far the cost may pass a budget."""

from dataclasses import replace
from typing import Any

import numpy as np

from des.experiments.options import RunOptions
from des.experiments.run import run_with
from des.games.promotion.game import Promotion
from des.metrics.intervals import confined, mean_interval
from des.metrics.rare import Rare, widened


def excess_over(
    game: Promotion, budget: float, runs: int | None, seed: int | None, options: RunOptions
) -> dict[str, Any]:
    result = run_with(game, runs, seed, options)
    costs, count = result.values(metric := game.cost_metric), result.count
    over = np.maximum(costs - budget, 0)
    (mean, low, high), chance = mean_interval(over), mean_interval(over > 0)
    # One more win adds to the excess only what the run's spare budget does not take up.
    prizes = [
        replace(prize, size=np.maximum(costs + prize.size - budget, 0).mean() - mean)
        for prize in result.estimates.rare_wins(None, metric).values()
    ]
    within_reach = over.any() or any(prize.size > 0 for prize in prizes)
    # Passing the budget may itself be rare, with no rare prize behind it.
    usual = np.median(over[over > 0]) if over.any() else costs.std()
    passing = Rare(min(usual, np.subtract(*np.percentile(costs, [84, 16]))), chance[0])
    least, most = (max(limit - budget, 0) for limit in result.estimates.limits(None, metric))
    low, high = map(float, confined(mean, *widened(low, high, count, [*prizes, passing]), (least, most)))
    # With no run over the budget, the runs say nothing of how far over one might go.
    bounds = {"low": low, "high": high if within_reach or not most else np.nan}
    chances = dict(zip(("chance", "chance_low", "chance_high"), chance if most else (0.0,) * 3, strict=True))
    how = {"runs": count, "seed": result.seed, "warnings": result.warnings}
    return {"budget": budget, "mean": mean, **bounds, **chances, **how}
