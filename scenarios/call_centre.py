"""A call centre whose callers give up. How few agents lose at most 5% of them? Checked against Erlang A."""

from collections.abc import Generator
from typing import Any

import numpy as np
import pandas as pd

import des

Process = Generator[Any, Any, None]
CALLS, TALK = 2.0, 4.0  # calls a minute, and minutes a call


def call_centre(env: des.Environment, rng: np.random.Generator, agents: int = 10, patience: float = 3.0) -> Process:
    env.measure(warmup=60, until=660, every=10)
    desk, talk, temper = env.resource("agents", agents), env.stream("talk"), env.stream("patience")

    def caller(minutes: float, limit: float) -> Process:
        with desk.request() as turn:
            if turn in (yield turn | env.timeout(limit)):
                yield env.timeout(minutes)

    for gap in env.arrivals("calls", CALLS):
        yield env.timeout(gap)
        # Drawn on arrival, so that each staffing meets the same callers.
        env.process(caller(talk.exponential(TALK), temper.exponential(patience)))


def erlang_a(agents: int, patience: float = 3.0) -> dict[str, float]:
    """The long run, from the balance between calls that come and calls that end or are lost."""
    calls = np.arange(500)
    busy, queue = np.minimum(calls, agents), np.maximum(calls - agents, 0)
    chance = np.append(1, np.cumprod(CALLS / (busy / TALK + queue / patience)[1:]))
    chance /= chance.sum()
    return {
        "agents.queue": chance @ queue,
        "agents.utilisation": chance @ busy / agents,
        "agents.reneged_share": chance @ queue / patience / CALLS,
    }


def main(runs: int = 80) -> pd.DataFrame:
    staffing = {"agents": [9, 10, 11]}
    frame = des.sweep(call_centre, staffing, runs, seed=1)
    frame["erlang_a"] = [erlang_a(row.agents).get(row.metric) for row in frame.itertuples()]
    frame = frame.dropna(subset="erlang_a")[["agents", "metric", "mean", "low", "high", "erlang_a"]]
    print(f"{runs:,} ten-hour days each, seed 1.\n{frame.to_string(index=False)}\n")
    print(des.best(call_centre, staffing, 5 * runs, seed=1, minimise="agents", where="agents.reneged_share <= 0.05"))
    des.plots.save(des.plots.overview(des.run(call_centre, runs, seed=1)), "out/call-centre.png")
    return frame


if __name__ == "__main__":
    main()
