"""Peak memory of one compiled run: a million players draw 20 million pieces from 600 million."""

import resource
import sys
import time

import des


def main() -> None:
    changes = {"players.earning": {20: 1_000_000}, "players.daily_limit": 1, "pool.size": 600_000_000}
    game = des.load("alphabet", changes)  # 26 kinds, and a visit for every piece: the hard case
    started = time.perf_counter()
    issued = des.run(game, runs=1, seed=1).summary().loc["pieces_issued", "mean"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{issued:,.0f} pieces in {time.perf_counter() - started:.1f} s; peak {peak / 1e9:.2f} of 1 GB")


if __name__ == "__main__":
    main()
