"""The wait for a first answer, against another checkout's: `python benchmarks/first_wait.py FOLDER [PRESET ...]`.

Each checkout starts with an empty cache, and then answers the presets in order, each in a new process as the command
line would. So a preset compiles only what those before it have not. The times are the processor's, imports included.
It pauses processes with signals, so it does not run on Windows.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PRESETS = ["street-sets", "casino-month", "national"]
TARGET = 0.6
TURN = 0.2  # seconds
FIRST_ANSWER = """
import logging, sys, time, warnings, des
warnings.simplefilter("ignore")
logging.disable()
des.run(des.load(sys.argv[1]), 10, seed=1, workers=1).summary()
print(time.process_time())
"""


def start_paused(checkout: Path, cache: str, preset: str) -> "subprocess.Popen[bytes]":
    line = [sys.executable, "-c", FIRST_ANSWER, preset]
    environment = os.environ | {"PYTHONPATH": str(checkout), "NUMBA_CACHE_DIR": cache}
    process = subprocess.Popen(line, stdout=subprocess.PIPE, cwd=checkout, env=environment)
    process.send_signal(signal.SIGSTOP)
    return process


def seconds_in_turn(ours: "subprocess.Popen[bytes]", theirs: "subprocess.Popen[bytes]") -> list[float]:
    """A shared machine's speed drifts by a third within a minute, so the two take short turns.

    Ours gets the shorter turns. If it just meets the target, both then end together, having met the same machine.
    """
    try:
        while ours.poll() is None or theirs.poll() is None:
            for process, turn in (ours, TURN * TARGET), (theirs, TURN):
                if process.poll() is None:
                    process.send_signal(signal.SIGCONT)
                    time.sleep(turn)
                    process.send_signal(signal.SIGSTOP)
    finally:  # Ctrl-C must not leave either of them paused for ever.
        ours.kill()
        theirs.kill()
    return [float(process.communicate()[0]) for process in (ours, theirs)]


def main(other: Path, presets: list[str]) -> None:
    this = Path(__file__).resolve().parents[1]
    with tempfile.TemporaryDirectory() as our_cache, tempfile.TemporaryDirectory() as their_cache:
        for preset in presets:
            ours, theirs = seconds_in_turn(
                start_paused(this, our_cache, preset), start_paused(other, their_cache, preset)
            )
            print(f"{preset:14} {ours:5.1f} s against {theirs:5.1f} s: {ours / theirs:.2f} x (at most {TARGET})")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:] or PRESETS)
