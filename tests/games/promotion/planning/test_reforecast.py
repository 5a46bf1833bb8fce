import numpy as np
import pandas as pd
import pytest

import des
from analysis.calibration import actuals_of, is_held
from tests.games.promotion.games import small

SEGMENTS = [
    {"count": 40, "visit_chance": 0.8, "pieces_per_visit": 2.5},
    {"count": 200, "visit_chance": [0.1, 0.1, 0.1, 0.2, 0.5, 0.6, 0.3]},
]


def lively(**changes):
    """Street sets at a tenth of its size, with a board that is sometimes won."""
    game = des.load("street-sets")
    earning = {total: -(-count // 10) for total, count in game.players.earning.items()}
    return game.vary({"players.earning": earning, "grand_prize.value": 5000, "grand_prize.later_value": 250}).vary(
        changes
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("plan", "truth"),
    [
        ({}, {}),
        ({"pool.margin": 1}, {"forecast": {"turnout": 1.3, "intensity": 0.7}}),
        ({"players.segments": SEGMENTS}, {}),
    ],
    ids=["as forecast", "forecast wrong", "segments"],
)
def test_the_90_percent_interval_holds_the_final_cost_about_9_times_in_10(plan, truth):
    game, cuts = lively(**plan), 60
    held = sum(is_held(game, game.vary(truth), run, runs=150) for run in range(cuts))
    assert abs(held - 0.9 * cuts) <= 3 * np.sqrt(cuts * 0.9 * 0.1)


@pytest.mark.parametrize(
    "changes", [{}, {"prizes.Pairs.surrender": True}, {"pool.size": 120}, {"grand_prize.guaranteed": True}]
)
def test_at_the_last_day_it_is_the_actual_cost(changes):
    game = small().vary(changes)
    for run in range(4):
        replay = des.replay(game, seed=1, run=run)
        outlook = des.reforecast(game, actuals_of(replay), day=6, runs=5, seed=1)
        assert outlook.cost_so_far == replay.metrics["cost"]
        assert set(outlook.result.runs["cost"]) == {replay.metrics["cost"]}


@pytest.mark.parametrize("source", ["early", "late", "segments", "history"])
def test_the_engines_agree_and_the_past_is_fixed(source):
    history = {
        "ids": list("abcdef"),
        "player": [*range(6)] * 3,
        "day": [1, 1, 2, 2, 4, 5] + [3] * 5 + [6] * 7,
        "pieces": [2] * 18,
    }
    players = {"segments": {"segments": [{"count": 20, "visit_chance": 0.5}]}, "history": {"history": history}}
    game = small(pool={"size": 400}, **({"players": players[source]} if source in players else {}))
    game = game if source in players else game.vary({"players.pacing": source})
    replay = des.replay(game, seed=3)
    both = [
        des.reforecast(game, actuals_of(replay), 3, 4, 1, engine=engine, start="2026-03-01", nobody_played=True)
        for engine in ("simpy", "compiled")
    ]
    pd.testing.assert_frame_equal(both[0].result.runs, both[1].result.runs)
    assert both[0].cost_so_far == replay.events.query("day <= 3")["amount"].sum()


def test_a_faster_pace_raises_the_forecast():
    game = lively(**{"players.earning": {7: 300}, "pool.margin": 2})
    replay = des.replay(game.vary({"forecast.intensity": 2}), seed=1)
    outlook = des.reforecast(game, actuals_of(replay), day=4, runs=200, seed=1)
    issued = outlook.result.summary().loc["pieces_issued"]
    assert "does not fit" in outlook.pace
    assert abs(issued["mean"] - 14 * 300) < 4.5 * issued["sd"]
    assert issued["sd"] < 200


def rows(*draws):
    return pd.DataFrame([(player, "2026-03-01", piece) for player, piece in draws], columns=["player", "date", "piece"])


def test_who_is_one_piece_away():
    actuals = rows(("a", "Red"), ("a", "Green"), ("a", "Blue"), ("007", "Red"), ("007", "Blue"), ("c", "Gold"))
    near = des.reforecast(small(), actuals, day=1, runs=5, seed=1).one_piece_away
    assert near.to_numpy().tolist() == [["a", "Grand prize", "Gold", 3], ["007", "Colours", "Green", 57]]


def test_more_copies_than_were_printed_is_an_error():
    with pytest.raises(des.InputError, match='5 copies of "Gold" were handed out, but only 4 were printed'):
        des.reforecast(small(), rows(*((str(player), "Gold") for player in range(5))), day=1)


def test_a_misprint_draws_a_warning_and_an_honest_pool_seldom_does():
    game, rng = lively(), np.random.default_rng(1)
    pool = np.repeat(list(game.print_order), list(game.print_order.values()))

    def warnings(pieces):
        actuals = rows(*((str(i // 2), piece) for i, piece in enumerate(pieces)))
        outlook = des.reforecast(game, actuals, day=7, runs=1, seed=1, nobody_played=True)
        return [text for text in outlook.warnings if "misprint" in text]

    assert sum(bool(warnings(rng.permutation(pool)[:600])) for _ in range(15)) <= 2
    (warning,) = warnings([*rng.permutation(pool)[:560], *["Rodeo Drive"] * 40])
    assert warning.startswith('"Rodeo Drive"')


def test_a_game_under_way_has_a_report_but_no_stress_test(tmp_path):
    result = des.reforecast(small(), rows(("a", "Red")), 1, runs=20, seed=1).result
    assert "not as forecast" not in des.write_report(result, tmp_path / "report.html").read_text(encoding="utf-8")
    with pytest.raises(des.InputError, match="has not started"):
        des.stress(result.model)


@pytest.mark.slow
def test_the_interval_allows_for_a_history_being_one_years_luck():
    crowd, cuts, held = lively(**{"players.segments": SEGMENTS, "pool.unlimited": True}), 60, 0
    for run in range(cuts):
        last_year = actuals_of(des.replay(crowd, seed=2, run=run)).assign(pieces=1).drop(columns="piece")
        held += is_held(crowd.vary({"players.history": des.read_history(last_year)}), crowd, run, runs=150)
    assert abs(held - 0.9 * cuts) <= 3 * np.sqrt(cuts * 0.9 * 0.1)


def test_users_processes_are_refused_since_they_would_play_the_past_again():
    def nudge(world):
        yield world.env.timeout(0.5)

    actuals = rows(("a", "Red"), ("b", "Red"))
    under_way = des.reforecast(small(), actuals, 1, runs=5, seed=1).result.model
    with pytest.raises(des.InputError, match="processes: A reforecast cannot"):
        des.reforecast(small(processes=[nudge]), actuals, 1)
    for play in des.run, des.replay:
        with pytest.raises(des.InputError, match="processes: A reforecast cannot"):
            play(under_way.vary({"processes": [nudge]}), 1)
    with pytest.raises(des.InputError, match="so_far: The solver cannot"):
        des.design(under_way, budget=100)
