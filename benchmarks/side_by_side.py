"""This checkout against another, timed in turn: `python benchmarks/side_by_side.py FOLDER`."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

RUNS = {"street-sets": 200, "casino-month": 200, "gacha-banner": 200, "white-elephant": 500_000}
ROUNDS = 41
TIMER = """
import sys, time, warnings, des
warnings.simplefilter("ignore")
for preset, runs in map(str.split, sys.stdin):
    game, started = des.load(preset), time.process_time()
    des.run(game, int(runs), seed=1, workers=1).summary()
    print(time.process_time() - started, flush=True)
"""


def timer_in(checkout: Path) -> "subprocess.Popen[str]":
    line, environment = [sys.executable, "-c", TIMER], os.environ | {"PYTHONPATH": str(checkout)}
    return subprocess.Popen(
        line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=checkout, env=environment
    )


def seconds(timer: "subprocess.Popen[str]", preset: str) -> float:
    assert timer.stdin
    assert timer.stdout
    print(preset, RUNS[preset], file=timer.stdin, flush=True)
    return float(timer.stdout.readline())


def main(other: Path) -> None:
    with timer_in(Path(__file__).resolve().parents[1]) as ours, timer_in(other.resolve()) as theirs:
        for preset in RUNS:
            # The first round compiles, and is left out.
            ratios = [seconds(ours, preset) / seconds(theirs, preset) for _ in range(ROUNDS + 1)][1:]
            low, middle, high = np.percentile(ratios, [25, 50, 75])
            print(f"{preset:14} {middle:.2f} x the other's time (quartiles {low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
