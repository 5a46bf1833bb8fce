"""The wait for a first answer, against another checkout's: `python benchmarks/first_wait.py FOLDER [PRESET ...]`.

Each checkout starts with an empty cache, and then answers the presets in order, each in a new process as the command
line would. So a preset compiles only what those before it have not. The times are the processor's, imports included.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

PRESETS = ["street-sets", "casino-month", "national"]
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


def main(other: Path, presets: list[str]) -> None:
    this = Path(__file__).resolve().parents[1]
    with tempfile.TemporaryDirectory() as our_cache, tempfile.TemporaryDirectory() as their_cache:
        for preset in presets:
            ours, theirs = seconds(this, our_cache, preset), seconds(other, their_cache, preset)
            print(f"{preset:14} {ours:5.1f} s against {theirs:5.1f} s: {ours / theirs:.2f} times (at most {TARGET})")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:] or PRESETS)
