"""Peak memory of a saved job against one a tenth its size: python benchmarks/saved_memory.py [RUNS]

The aim is under 1.5 times. Each job plays White Elephant in a process of its own, and gives its summary with
quantiles. Needs Linux or macOS.
"""

import resource
import subprocess
import sys
import tempfile

import des


def peak_megabytes(runs: int) -> float:
    script = f"import runpy; runpy.run_path({__file__!r})['play']({runs})"
    return float(subprocess.run([sys.executable, "-c", script], stdout=subprocess.PIPE, check=True).stdout)


def play(runs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        des.run(des.WhiteElephant(players=6), runs, seed=1, workers=1, out=folder).to_json()
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def main(runs: int = 20_000_000) -> None:
    peak_megabytes(1)  # compiling takes memory of its own
    small, large = peak_megabytes(runs // 10), peak_megabytes(runs)
    print(f"{runs // 10:,} runs: {small:.0f} MB; {runs:,} runs: {large:.0f} MB; {large / small:.2f} times")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
