"""A walk-in clinic that sees urgent cases first. Which rota is the cheapest that keeps its promises?

The promises are that 90% of urgent patients are seen within 20 minutes, and that 95% of all patients wait at most
45. Every figure is measured by the model's resource and entity. The demand and the wages are made up.
"""

from collections.abc import Generator
from typing import Any

import numpy as np
import pandas as pd

import des

Process = Generator[Any, Any, None]
HOUR = 60
PATIENTS_AN_HOUR = 11, 12, 10, 8, 6, 6, 7, 9, 9, 6  # from 08:00 to 18:00
URGENT_SHARE, PRIORITY, MINUTES_A_VISIT = 0.2, {"urgent": 0, "routine": 1}, {"urgent": 20, "routine": 14}
WAGE, OVERTIME_WAGE = 90, 135  # for a doctor's hour
# Doctors on duty in each hour. They take lunch in turns, from 12:00 to 14:00.
ROTAS = {
    "two all day": (2, 2, 2, 2, 1, 1, 2, 2, 2, 2),
    "three all day": (3, 3, 3, 3, 2, 1, 3, 3, 3, 3),
    "four in the morning": (4, 4, 4, 4, 2, 2, 3, 3, 3, 3),
    "four all day": (4, 4, 4, 4, 2, 2, 4, 4, 4, 4),
}
PROMISES = ["pooled.doctors.urgent.on_time >= 90%", "pooled.doctors.p95 <= 45"]
CLOSES, DOCTORS_AFTER_CLOSING = len(PATIENTS_AN_HOUR) * HOUR, 2


def clinic(env: des.Environment, rng: np.random.Generator, rota: str = "three all day") -> dict[str, float]:
    env.measure(closes=CLOSES, every=HOUR, unit="minutes", opens="08:00")
    evening = [DOCTORS_AFTER_CLOSING] * (24 - len(ROTAS[rota]))  # who stay on until the last patient has left
    doctors = env.resource("doctors", [*ROTAS[rota], *evening], period=HOUR, priority=True, target=20)

    def patient(kind: str, minutes: float) -> Process:
        with env.entity("patient", kind), doctors.request(priority=PRIORITY[kind]) as turn:
            yield turn
            yield env.timeout(minutes)

    def walk_ins() -> Process:
        for gap in env.arrivals("patients", np.divide(PATIENTS_AN_HOUR, HOUR), period=HOUR):
            yield env.timeout(gap)
            # Drawn on arrival, so that each rota meets the same patients.
            kind = "urgent" if rng.random() < URGENT_SHARE else "routine"
            env.process(patient(kind, rng.gamma(2, MINUTES_A_VISIT[kind] / 2)))

    env.process(walk_ins())
    env.run()
    day = env.metrics()
    extra_minutes = day["doctors.overtime"] + DOCTORS_AFTER_CLOSING * (day["finished"] - CLOSES)
    return {"cost": WAGE * sum(ROTAS[rota]) + OVERTIME_WAGE * extra_minutes / HOUR}


def main(runs: int = 400) -> pd.DataFrame:
    found = des.best(clinic, {"rota": list(ROTAS)}, runs, seed=1, minimise="cost", where=PROMISES)
    figures = found.summary().query("metric in @found.metrics")
    print(f"{found}\n\n{figures[['rota', 'status', 'metric', 'mean', 'low', 'high']].to_string(index=False)}\n")

    # A fresh seed, so that the figures owe nothing to the luck that chose the rota.
    result = des.run(des.model(clinic, **found.choice or {}), runs, seed=2)
    pooled = result.table("pooled")[["name", "kind", "count", "mean", "p95", "p95_low", "p95_high", "on_time"]]
    print(f"{result.model.title}: {runs:,} days, seed 2. The doctors' rows are waits, and the patient's are stays.")
    print(pooled.to_string(index=False, na_rep=""))
    des.plots.save(des.plots.overview(result), "out/clinic.png")
    print(f"\nThe page to hand on is {des.write_report(result, 'out/clinic.html')}.")
    return pooled


if __name__ == "__main__":
    main()
