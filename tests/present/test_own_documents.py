"""What a model's own document may change, and what it may not."""

import pytest

import des


def overloaded(env, rng):
    env.measure(until=200)
    desk = env.resource("desk", 1)

    def customer():
        with desk.request() as turn:
            yield turn
            yield env.timeout(rng.exponential(3))

    while True:
        yield env.timeout(rng.exponential(1))
        env.process(customer())


def test_it_keeps_the_warnings_and_the_seed_and_takes_plain_numbers():
    model = des.model(overloaded).with_document(lambda answer: des.Document("Desk", [des.Facts([("Desks", 1.5)])]))
    with pytest.warns(des.ResultWarning):
        html = des.run(model, 10, 7, workers=1)._repr_html_()
    assert [words in html for words in ("still growing", "seed 7", "1.5")] == [True] * 3


def test_a_function_can_declare_its_metrics():
    def sales(rng, price=1):
        return {"cost": price * rng.random(), "other": rng.random()}

    model = des.model(sales).with_metrics({"cost": des.Metric("Cost", des.Unit("money", "EUR"), is_main=True)})
    html = des.document(des.sweep(model, {"price": [1, 2]}, runs=5, seed=1, workers=1))._repr_html_()
    assert ("€" in html, "other" in html) == (True, False)
