"""The best Naga board in Hearthstone Battlegrounds: a search with no chance in it, as a sweep of one run a point."""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

import des

MINIONS = ("Athissa", "Wrangler", "Brute", "Lurker", "Myrmidon", "Spellcraft")
Board = tuple[str, ...]


def boards() -> list[Board]:
    every = combinations_with_replacement(MINIONS, 6)
    return [board for board in every if board.count("Myrmidon") <= 1 and board.count("Lurker") <= 1]


def score(rng: np.random.Generator, board: Board, golden: bool) -> dict[str, float]:
    """A golden minion never scores less than a plain one, so the best boards are all golden."""
    spells = 3 + board.count("Spellcraft")
    copies = {minion: board.count(minion) * (2 if golden else 1) for minion in MINIONS}
    athissas, wranglers = 3 * spells * copies["Athissa"], 0.8 * 1.5 * spells * copies["Wrangler"]
    myrmidon = board.count("Myrmidon") * (1.5 if golden else 1) * (0.2 * athissas + 0.8 * wranglers)
    return {"score": athissas + wranglers + spells * copies["Brute"] + 7 * copies["Lurker"] + myrmidon}


def main(runs: int = 1) -> dict[str, pd.DataFrame]:
    frame = des.sweep(score, {"board": boards(), "golden": [True, False]}, runs, seed=1)
    frame = frame.rename(columns={"mean": "score"}).sort_values("score", ascending=False, kind="stable")
    capped = frame["board"].map(lambda board: board.count("Athissa") <= 2)
    searches = {
        "Golden, at most two Athissas": frame[capped & frame["golden"]],
        "Plain, at most two Athissas": frame[capped & ~frame["golden"]],
        "Golden, any copies": frame[frame["golden"]],
    }
    for name, ranked in searches.items():
        print(f"{name}: {ranked['score'].iloc[0]:g} with {', '.join(ranked['board'].iloc[0])}")
        standing = ranked["board"].head(10).map(lambda board: sorted(set(board))).explode().value_counts()
        print("  In the ten best boards:", ", ".join(f"{minion} {count}" for minion, count in standing.items()))
    return searches


if __name__ == "__main__":
    main()
