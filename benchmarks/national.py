"""Four national games on the bulk engine: `python -m benchmarks.national [GAME]...`.

A run is timed on one core, against NumPy's shuffle. The commands are timed as a user gives them, on all cores.
It needs psutil, which comes with the `test` extra.
"""

import json
import subprocess
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import psutil

import des
from benchmarks.national_wins import mean_wins, standard_errors
from benchmarks.promotion import in_turn, per_run, seconds

MOST_SHUFFLES = {"burger-chain": 15, "coffee-moments": 40, "grocery-chart": 40, "grocery-fanatics": 40}
RUNS, RARE, FULL_RUNS = 2_000, 5_000, 4
BUDGET = 0.9  # of the game's own 95th percentile


def memory_of(process: psutil.Process) -> int:
    """On Linux, processes divide between them the libraries that they share. Elsewhere each counts them in full."""
    memory = process.memory_full_info()
    return getattr(memory, "pss", memory.rss)


def command(*words: object) -> tuple[dict[str, Any], float, float]:
    """Its JSON, its seconds, and the most megabytes that it and its workers held together."""
    with TemporaryFile() as output:
        started, peak = time.perf_counter(), 0
        line = [sys.executable, "-m", "des", *map(str, words), "--json"]
        process = psutil.Popen(line, stdout=output, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):  # A process may end as it is read.
                peak = max(peak, sum(map(memory_of, [process, *process.children(recursive=True)])))
            time.sleep(0.5)
        took = time.perf_counter() - started
        output.seek(0)
        return json.load(output), took, peak / 1e6


def time_a_run(name: str, game: des.Promotion) -> None:
    pool, rng = np.arange(25_994, dtype=np.int64), np.random.default_rng(1)
    timers = [lambda: seconds(lambda: [rng.shuffle(pool) for _ in range(1000)]) / 1000, per_run(game, RUNS, "bulk")]
    if name == "burger-chain":
        earning = {total: count * 10 for total, count in (game.players.earning or {}).items()}
        pieces = {piece: copies * (1 if copies <= RARE else 10) for piece, copies in game.pieces.items()}
        timers.append(per_run(game.vary({"players.earning": earning, "pieces": pieces}), RUNS, "bulk"))
    shuffle, run, *larger = in_turn(*timers, rounds=2)
    print(
        f"  a run, set-up included: {run * 1e3:.1f} ms, or {run / shuffle:.1f} shuffles (at most {MOST_SHUFFLES[name]})"
    )
    for each in larger:
        print(f"  ten times the players, with the same rare copies: {each / run:.2f} times as long (at most 1.5)")


def time_the_commands(path: Path, game: des.Promotion) -> None:
    answer, took, peak = command("run", path)
    cost = answer["metrics"]["cost"]
    print(f"  des run: {took:.0f} s (under 60) and {peak:,.0f} MB (under 1,000) for {answer['runs']:,} runs")
    print(f"    P99 {cost['p99']:,.0f}, from {cost['p99_low']:,.0f} to {cost['p99_high']:,.0f}; seed {answer['seed']}")
    if game.has_pieces:
        answer, took, _ = command("design", path, "--budget", round(BUDGET * cost["p95"]), "--seed", 1)
        print(f"  des design, for a tenth less: {took:.0f} s (under 120), and {len(answer['designs'])} designs")


def check_the_wins(game: des.Promotion) -> None:
    """Against the exact engine, the sums of `national_wins.py`, or full runs of the compiled engine."""
    result = des.run(game := game.vary({"forecast": None}), RUNS, 1, engine="bulk")
    if game.moments_in_all:
        played = des.run(game, FULL_RUNS, 1, engine="compiled", workers=1).table("prizes")["wins"]
        gaps = result.table("prizes")["wins"] / played - 1
        print(f"  mean wins: at most {gaps.abs().max():.3%} from {FULL_RUNS} runs of every player")
        return
    expected = mean_wins(game) if game.players.segments else des.exact(game).table("prizes")["wins"].to_numpy()
    errors = standard_errors(result, expected)
    print(f"  mean wins of {len(errors)} prizes: at most {abs(errors).max():.1f} standard errors from the sums")


def main(names: list[str]) -> None:
    warnings.simplefilter("ignore", des.ResultWarning)
    for name in names or MOST_SHUFFLES:
        print(name)
        game = des.load(path := Path(__file__).with_name(f"{name}.toml"))
        assert isinstance(game, des.Promotion)
        time_a_run(name, game)
        time_the_commands(path, game)
        check_the_wins(game)


if __name__ == "__main__":
    main(sys.argv[1:])
