"""A walk-in clinic that sees urgent cases first, and its answers from queueing theory."""

import numpy as np
from scipy import linalg, stats

RUSH = (1, 1, 2, 4, 15, 14, 8, 7, 7, 6, 4, 3)  # patients an hour, for each two hours from midnight
DOCTORS, VISIT, URGENT = 3, 1 / 4, 0.2  # hours a visit, and the share that is urgent


def clinic(env, rng, rates=RUSH):
    env.measure(warmup=24, until=8 * 24, every=2)
    doctors = env.resource("doctors", DOCTORS, priority=True)

    def patient(priority, hours):
        with env.entity("patient", ["urgent", "routine"][priority]), doctors.request(priority=priority) as turn:
            yield turn
            yield env.timeout(hours)

    for gap in env.arrivals("patients", rates, period=2):
        yield env.timeout(gap)
        env.process(patient(int(rng.random() > URGENT), rng.exponential(VISIT)))


def cobham(rate):
    """Each kind's mean wait in hours."""
    work, load = stats.poisson(rate * VISIT), rate * VISIT / DOCTORS
    all_busy = work.pmf(DOCTORS) / (work.pmf(DOCTORS) + (1 - load) * work.cdf(DOCTORS - 1))
    urgent = all_busy * VISIT / DOCTORS / (1 - URGENT * load)
    return {"urgent": urgent, "routine": urgent / (1 - load)}


def mean_queue(rates):
    """Over the second day. Priorities change who waits, but not how many do."""
    patients, queues, steps = np.arange(100), [], {}
    chance = 1.0 * (patients == 0)
    for rate in set(rates):
        flows = np.diag(np.full(99, rate), 1) + np.diag(np.minimum(patients[1:], DOCTORS) / VISIT, -1)
        steps[rate] = linalg.expm((flows - np.diag(flows.sum(axis=1))) / 20)  # three minutes on
    for rate in np.repeat([*rates, *rates], 40):
        chance = chance @ steps[rate]
        queues.append(chance @ np.maximum(patients - DOCTORS, 0))
    return float(np.mean(queues[len(queues) // 2 :]))
