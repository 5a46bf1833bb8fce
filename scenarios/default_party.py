"""Six friends play White Elephant by the usual rules. Does the seat matter?"""

from pathlib import Path

import des


def main(runs: int = 20_000) -> None:
    result = des.run(des.load("white-elephant"), runs=runs, seed=1)
    print(f"{runs:,} games, seed {result.seed}")
    print(result.table("seats")[["seat", "utility", "utility_low", "utility_high"]].round(3).to_string(index=False))
    print(des.fairness.summary(result.rows("seats")).round(3))

    figure = des.plots.figure(11, 4)
    left, right = figure.subplots(1, 2)
    des.plots.seat_utility(result, left)
    des.plots.party_timeline(result.replay(result.highest("steals")), right)
    Path("out").mkdir(exist_ok=True)
    figure.savefig("out/default-party.png")


if __name__ == "__main__":
    main()
