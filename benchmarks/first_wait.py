"""The wait for a first answer, against another checkout's: `python benchmarks/first_wait.py FOLDER [PRESET ...]`.

Each checkout starts with an empty cache, and then answers the presets in order, each in a new process as the command
line would. So a preset compiles only what those before it have not. The times are the processor's, imports included.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

PRESETS = ["street-sets", "casino-month", "national"]
ROUNDS = 3
TARGET = 0.6
FIRST_ANSWER = """
import logging, sys, time, warnings, des
warnings.simplefilter("ignore")
logging.disable()
des.run(des.load(sys.argv[1]), 10, seed=1, workers=1).summary()
print(time.process_time())
"""


def seconds(checkout: Path, cache: str, preset: str) -> float:
    line = [sys.executable, "-c", FIRST_ANSWER, preset]
    environment = os.environ | {"PYTHONPATH": str(checkout), "NUMBA_CACHE_DIR": cache}
    return float(subprocess.check_output(line, cwd=checkout, env=environment))


def one_round(other: Path, presets: list[str]) -> list[tuple[float, float]]:
    """This checkout's time and the other's, for each preset."""
    this = Path(__file__).resolve().parents[1]
    with tempfile.TemporaryDirectory() as our_cache, tempfile.TemporaryDirectory() as their_cache:
        return [(seconds(this, our_cache, preset), seconds(other, their_cache, preset)) for preset in presets]


def main(other: Path, presets: list[str]) -> None:
    # A busy machine only ever adds time, so the least of a few rounds is the steadiest figure.
    least = np.min([one_round(other, presets) for _ in range(ROUNDS)], axis=0)
    for preset, (ours, theirs) in zip(presets, least, strict=True):
        print(f"{preset:14} {ours:5.1f} s against {theirs:5.1f} s: {ours / theirs:.2f} x (at most {TARGET})")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:] or PRESETS)
