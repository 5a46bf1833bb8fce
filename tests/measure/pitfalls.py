"""SimPy models that are easy to measure wrongly."""

import contextlib

import simpy


def off_duty(env, rng):
    """One doctor is away 12 hours in 24."""
    env.measure(until=24 * 30)
    doctor = env.resource("doctor", 1, priority=True)

    def nights():
        for day in range(30):
            yield env.timeout(max(0, 24 * day + 12 - env.now))
            with doctor.request(priority=-1, away=True) as turn:
                yield turn
                yield env.timeout(max(0, 24 * day + 24 - env.now))

    def patient():
        with doctor.request(priority=1) as turn:
            yield turn
            yield env.timeout(0.25)

    env.process(nights())
    for gap in env.arrivals("patients", [0.5, 0], period=12):
        yield env.timeout(gap)
        env.process(patient())


def moved_up(env, rng):
    """Whoever has waited a while asks again at a higher priority."""
    env.measure(warmup=200, until=3200)
    bed = env.resource("bed", 1, priority=True)

    def patient(stay, worsens):
        ask = bed.request(priority=2)
        yield ask | env.timeout(worsens)
        if not ask.triggered:
            ask.cancel()
            ask = bed.request(priority=1)
            yield ask
        yield env.timeout(stay)
        bed.release(ask)

    for gap in env.arrivals("patients", 0.8):
        yield env.timeout(gap)
        env.process(patient(rng.exponential(1), rng.uniform(0, 6)))


def beds_in_a_store(env, rng):
    """The load is 125%."""
    env.measure(until=1000)
    beds = env.store("beds", items=list(range(8)))

    def patient(stay):
        bed = yield beds.get()
        yield env.timeout(stay)
        beds.put(bed)

    for gap in env.arrivals("patients", 1):
        yield env.timeout(gap)
        env.process(patient(rng.exponential(10)))


def deadlock(env, rng):
    """Two jobs take the same two things in opposite orders."""
    env.measure(until=10_000)
    crane, bay = env.resource("crane"), env.resource("bay")

    def job(first, second):
        while True:
            yield env.timeout(rng.exponential(10))
            with first.request() as one:
                yield one
                yield env.timeout(0.03)
                with second.request() as other:
                    yield other
                    yield env.timeout(1)

    env.process(job(crane, bay))
    env.process(job(bay, crane))


def shift_ends(env, rng):
    """Three are in service when the staff falls to one, and then an urgent request comes."""
    env.measure(until=200)
    doctors = env.resource("doctors", 3, preemptive=True)

    def patient(comes, priority, minutes):
        yield env.timeout(comes)
        with doctors.request(priority=priority) as turn:
            yield turn
            with contextlib.suppress(simpy.Interrupt):
                yield env.timeout(minutes)

    for comes, priority, minutes in [(0, 2, 100)] * 3 + [(20, 0, 10)]:
        env.process(patient(comes, priority, minutes))
    yield env.timeout(10)
    doctors.capacity = 1


def either_team(env, rng):
    """A caller asks two teams and takes the first that is free."""
    env.measure(until=50)
    teams = [env.resource("own"), env.resource("spare")]

    def call(comes, minutes):
        yield env.timeout(comes)
        asks = [team.request() for team in teams]
        yield env.any_of(asks)
        mine = next(ask for ask in asks if ask.triggered)
        for ask in asks:
            if ask is not mine:
                ask.resource.release(ask) if ask.triggered else ask.cancel()
        yield env.timeout(minutes)
        mine.resource.release(mine)

    for comes, minutes in [(0, 10), (1, 4), (2, 3)]:
        env.process(call(comes, minutes))


def breakdown(env, rng):
    """A fault stops a job, which resumes."""
    env.measure(until=20)
    press = env.resource("press", 1, preemptive=True)

    def fault():
        yield env.timeout(4)
        with press.request(priority=0, away=True) as turn:
            yield turn
            yield env.timeout(3)

    def job(comes, left):
        yield env.timeout(comes)
        priority = 2
        while left:
            with press.request(priority=priority, preempt=False) as turn:
                yield turn
                began = env.now
                try:
                    yield env.timeout(left)
                    left = 0
                except simpy.Interrupt:
                    left, priority = left - (env.now - began), 1

    env.process(fault())
    env.process(job(0, 10))
    env.process(job(5, 2))


def overtime(env, rng):
    """Two staff go off at 60 and finish whom they have."""
    env.measure(until=120, every=30)
    staff = env.resource("staff", 2)

    def customer(comes, minutes):
        yield env.timeout(comes)
        with staff.request() as turn:
            yield turn
            yield env.timeout(minutes)

    for comes, minutes in [(0, 20), (50, 40), (55, 15)]:
        env.process(customer(comes, minutes))
    yield env.timeout(60)
    staff.capacity = 0


def last_patient(env, rng):
    """The day ends with the last patient."""
    env.measure(every=30)
    doctor = env.resource("doctor")

    def patient():
        yield env.timeout(50)
        with doctor.request() as turn:
            yield turn
            yield env.timeout(rng.choice([5, 25]))

    yield env.timeout(60) & env.process(patient())
    return {"ends": env.now}


def starved(env, rng):
    """Fifteen routine requests wait behind an unbroken run of urgent ones."""
    env.measure(until=1000)
    desk = env.resource("desk", priority=True)

    def customer(priority, minutes):
        with desk.request(priority=priority) as turn:
            yield turn
            yield env.timeout(minutes)

    for minute in range(1000):
        env.process(customer(0, 1.0001 + rng.random() * 1e-4))
        if minute < 15:
            env.process(customer(1, 1))
        yield env.timeout(1)


def unused_patience(env, rng):
    """The server is busy until the last caller leaves, long before their patience would have run out."""
    server = env.resource("server")

    def caller():
        with server.request() as turn:
            yield turn | env.timeout(1000)
            yield env.timeout(1 + rng.random())

    for _ in range(3):
        env.process(caller())
    env.run()


def cut_off(env, rng):
    """About a third of the runs have not returned by `until`."""
    env.measure(until=10)
    yield env.timeout(took := rng.exponential(10))
    return took


def insurance(env, rng, insured=False):
    """Insuring is better by 8, but only a run in 50 shows it."""
    takings, loss = rng.normal(100, 10), 500 * (rng.random() < 0.02)
    yield env.timeout(1)
    return {"profit": takings - (2 if insured else loss)}
