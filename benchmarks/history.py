"""Loading a visit history, against pandas.read_csv plus date parsing: python benchmarks/history.py [ROWS]

The aims are a ratio under 3, and the same time a row at a quarter of the size.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import des

STYLES = {
    "dates": ("%Y-%m-%d", ","),
    "day-first dates, semicolons": ("%d/%m/%Y", ";"),
    "dates with times": ("%Y-%m-%d %H:%M:%S", ","),
    "day-first dates with times": ("%d/%m/%Y %H:%M:%S", ","),
}


def write_history(path: Path, rows: int, spelling: str, delimiter: str) -> None:
    rng = np.random.default_rng(1)
    moments = pd.Timestamp("2026-03-01") + pd.to_timedelta(np.sort(rng.integers(0, 60 * 86_400, rows)), unit="s")
    players = pd.Series(rng.integers(0, rows // 10, rows)).map("C{:08d}".format)
    frame = pd.DataFrame({"player": players, "date": moments.strftime(spelling), "pieces": rng.integers(1, 4, rows)})
    frame.to_csv(path, index=False, sep=delimiter)


def with_pandas(path: Path, spelling: str, delimiter: str) -> None:
    pd.to_datetime(pd.read_csv(path, sep=delimiter)["date"], format=spelling)


def cpu_seconds(work: Callable[[], object]) -> float:
    """The least of three tries."""
    tries = []
    for _ in range(3):
        started = time.process_time()
        work()
        tries.append(time.process_time() - started)
    return min(tries)


def main(rows: int = 1_000_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "visits.csv")
        for name, style in STYLES.items():
            write_history(path, rows // 4, *style)
            quarter = cpu_seconds(partial(des.read_history, path))
            write_history(path, rows, *style)
            ours, theirs = cpu_seconds(partial(des.read_history, path)), cpu_seconds(partial(with_pandas, path, *style))
            print(
                f"{name}: {rows:,} rows in {ours:.2f} s, {ours / theirs:.2f} times pandas, "
                f"{ours / quarter:.1f} times a quarter of the rows"
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
