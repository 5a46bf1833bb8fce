"""Max Ghenis's experiment: parties of 1 to 20, by the rules as written and with his code's stale lock."""

import pandas as pd

import des


def main(runs: int = 10_000) -> None:
    for stale_lock in (False, True):
        games = [des.WhiteElephant(players=size, rules={"stale_lock": stale_lock}) for size in range(1, 21)]
        rows = pd.concat(des.run(game, runs=runs, seed=1).rows("seats").assign(players=game.players) for game in games)
        print(f"stale_lock = {stale_lock}: utility against party size and seat, {len(rows):,} rows, seed 1")
        print(des.fairness.regression(rows).round(5), end="\n\n")


if __name__ == "__main__":
    main()
