"""What a portfolio of bad debts recovers, and its value at risk when the debtors share a downturn."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtri

import des


def portfolio(size: int = 1_000, seed: int = 1) -> dict[str, np.ndarray]:
    """Made-up debts, each with its chance of a repayment. They stay the same in every run."""
    rng = np.random.default_rng(seed)
    return {"debts": 100_000 * rng.weibull(0.75, size), "chances": rng.normal(0.2, 0.1, size).clip(0, 1)}


def recover(rng: np.random.Generator, debts: np.ndarray, chances: np.ndarray, shared: float = 0) -> dict[str, float]:
    """`shared` is the part of each debtor's luck that is the economy's. It leaves each one's chance as it is."""
    luck = np.sqrt(shared) * rng.normal() + np.sqrt(1 - shared) * rng.normal(size=len(debts))
    repays = luck < ndtri(chances)
    return {"recovered": (debts * repays * rng.random(len(debts))).sum()}


def main(runs: int = 10_000) -> dict[str, des.Result]:
    book = portfolio()
    results = {
        name: des.run(des.model(recover, **book, shared=shared), runs, seed=1)
        for name, shared in {"Independent": 0, "Shared downturn": 0.2}.items()
    }
    print(f"{runs:,} runs each, seed 1. The exact mean is {book['debts'] @ book['chances'] / 2:,.0f}.")
    figure = Figure(figsize=(7, 4), layout="constrained")
    ax = figure.subplots()
    for name, result in results.items():
        row = result.summary().loc["recovered"]
        print(
            f"{name}: mean {row['mean']:,.0f} ({row['low']:,.0f} to {row['high']:,.0f}), "
            f"5th percentile {row['p05']:,.0f} ({row['p05_low']:,.0f} to {row['p05_high']:,.0f})"
        )
        des.plots.histogram(result, "recovered", ax, label=name)
    Path("out").mkdir(exist_ok=True)
    figure.savefig("out/debt-portfolio.png")
    return results


if __name__ == "__main__":
    main()
