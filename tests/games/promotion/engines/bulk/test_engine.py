"""The bulk engine as an ordinary engine, and what it says of itself."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from scipy import special, stats

import des
from des.core.model import engines_of_study
from des.experiments.result import replay_on
from des.games.promotion.engines.bulk.counts import counts
from des.games.promotion.engines.bulk.run import Engine
from tests.games.promotion.games import promotions, small

NATIONAL = des.load("national")
LARGE = des.Promotion(
    days=10,
    pieces={"A": 1, "B": 1, "Blank": 8},
    pool={"margin": 0.1},
    players={"daily_limit": 3, "earning": {5: 100_000, 20: 100_000}},
    prizes=[{"name": "Pair", "needs": ["A", "B"], "value": 1}],
)
TABLES = "days", "prizes", "pieces", "players"


@pytest.mark.slow
@given(promotions())
@settings(max_examples=60)
def test_any_game_that_it_takes_adds_up(game):
    """These games are so small that most rows are heavy, and a user's run would not be counted at all."""
    assume("bulk" in game.engines)
    batch = Engine(game).simulate(1, range(4))
    metrics, (days, prizes, pieces, players) = batch.metrics, (batch.tables[name].columns for name in TABLES)
    assert list(metrics) == [name for name in game.declared_metrics() if "." not in name]
    assert days["cost"][-1] == pytest.approx(metrics["cost"]) == prizes["cost"].sum(axis=0)
    assert (days["pieces_issued"][-1] == metrics["pieces_issued"]).all()
    assert (pieces["issued"].sum(axis=0) == metrics["pieces_issued"]).all()
    assert (players["players"].sum(axis=0) == metrics["players"]).all()
    assert (np.diff(days["cost"], axis=0, prepend=0) >= 0).all()
    assert (prizes["unclaimed"] >= 0).all() and not (metrics["winless_share"] > 1).any()
    assert (list((game.print_order or {"": np.inf}).values()) >= pieces["issued"].T).all()
    for prize, wins in zip(game.prizes, prizes["wins"], strict=False):
        assert wins.max() <= (np.inf if prize.limit is None else prize.limit)
        assert prize.buy_missing or wins.max() <= game.sets_printed(prize)


@pytest.mark.parametrize(
    "exact", [stats.binom(12, 0.9), stats.poisson(0.3), stats.nbinom(3, 0.4), stats.binom(9e5, 0.5)]
)
def test_counts_follow_the_distribution_with_their_moments(exact):
    levels = np.linspace(0.0013, 0.9987, 200)
    found = counts(np.full(200, exact.mean()), np.full(200, exact.var()), special.ndtri(levels))
    assert np.abs(found - exact.ppf(levels)).max() <= (exact.mean() > 100)


@pytest.mark.slow
def test_a_run_depends_on_its_seed_and_number_alone(tmp_path):
    game = NATIONAL.vary({"forecast.turnout.high": 2})  # some runs are dry, which the engine works out as it meets them
    des.run(game, 10, 5, workers=1, out=tmp_path)
    resumed = des.run(game, 30, 5, workers=1, out=tmp_path)
    alone = game.simulator("bulk")(5, range(29, 30)).metrics
    pd.testing.assert_frame_equal(resumed.runs, des.run(game, 30, 5, workers=1).runs)
    assert 0 < resumed.values("stock_out").sum() < 30
    assert alone["cost"][0] == resumed.values("cost")[29] == des.open(tmp_path).replay(29).metrics["cost"]


@pytest.mark.slow
def test_two_designs_meet_the_same_luck():
    game = NATIONAL.vary({"forecast.turnout": 1})
    other = game.vary({"forecast.turnout": 1.05, "pieces.Free meal": 4_400_000})
    first, second = (des.run(each, 60, 1, workers=1).values("cost") for each in (game, other))
    assert np.corrcoef(first, second)[0, 1] > 0.7


def test_auto_takes_it_where_playing_every_player_is_slow():
    assert small().engines == ("compiled", "simpy", "bulk")
    assert LARGE.engines == ("bulk", "compiled", "simpy")
    for changes in {"trading.share": 0.5}, {"measures": ["top_tenth_share"]}, {"forecast.turnout": 0.5}:
        assert LARGE.vary(changes).engines[0] == "compiled"
    assert NATIONAL.engines == ("bulk",)
    with pytest.raises(des.InputError, match=r"at most 10,000,000 players.*bulk engine"):
        des.run(NATIONAL, engine="compiled")


@pytest.mark.parametrize("preset", sorted(set(des.presets()) - {"national"}))
def test_the_other_presets_keep_their_seeded_runs(preset):
    assert des.load(preset).engines[0] != "bulk"


@pytest.mark.slow
def test_a_saved_result_keeps_its_engine_and_its_number_of_runs(tmp_path):
    saved = des.run(LARGE, seed=1, engine="compiled", workers=1, out=tmp_path)
    again = des.run(LARGE, workers=1, out=tmp_path)
    assert (again.engine, again.count) == ("compiled", saved.count)
    assert des.run(LARGE, 2, 1, workers=1).engine == "bulk"


def test_a_run_of_the_compiled_engine_is_never_replayed_in_bulk(monkeypatch):
    monkeypatch.setattr(des.Promotion, "replay_on", lambda game, engine, seed, run: engine)
    assert (replay_on(LARGE, "compiled", 1, 0), des.replay(LARGE, 1)) == ("simpy", "bulk")


def test_a_study_is_played_on_one_engine():
    smaller, trading = LARGE.vary({"forecast.turnout": 0.5}), LARGE.vary({"trading.share": 0.5})
    assert engines_of_study([smaller, LARGE], "auto") == ["bulk", "bulk"]
    assert engines_of_study([LARGE, trading], "auto") == ["compiled", "compiled"]
    assert engines_of_study([NATIONAL, trading], "auto") == ["bulk", "compiled"]


@pytest.mark.slow
def test_a_stress_test_stays_on_it_and_names_the_cases_left_out():
    tested = des.stress(LARGE, 20, 1, workers=1)
    assert tested.engine == "bulk" and any("trade" in reason for reason in tested.left_out.values())


def test_a_study_says_that_its_figures_are_approximate():
    margins = {"pool.margin": [0.1, 0.2]}
    studies = [
        des.sweep(LARGE, margins, 20, 1, workers=1),
        des.compare(LARGE, LARGE.vary({"pool.margin": 0.2}), runs=20, seed=1, workers=1),
        des.best(LARGE, margins, minimise="cost", runs=30, seed=1, workers=1),
    ]
    for study in studies:
        assert any(note.startswith("The bulk engine") for note in des.document(study).notes)


@pytest.mark.parametrize(
    ("changes", "key"),
    [
        ({"trading.share": 0.1}, "trading"),
        ({"tickets.distinct": True}, "tickets.distinct"),
        ({"players.segments": [{"count": 2 * 10**7, "visit_chance": 0.2, "quit_chance": 0.1}]}, "quit_chance"),
        ({"releases": [{"piece": "Free fries", "copies": 10**6, "on": 5}]}, "releases"),
        ({"prizes.Car.surrender": True, "prizes.Tote bag.needs": ["Ferry 1", "Gull 1"]}, "Car.surrender"),
        ({"tickets.pieces": 100, "players.daily_limit": 20, "players.earning.400": 1_000}, "players"),
        ({"caps": [{"prizes": ["Car"], "per_player": 1}]}, "caps"),
        ({"prizes.Car.gives_tickets": 1}, "Car.gives_tickets"),
        ({"prizes.Fries.gives_tickets": 100}, "Fries.gives_tickets"),
        ({"prizes.Gift card.moments": None, "prizes.Gift card.drawing.entries": ["Silver ferry"]}, "drawing.entries"),
        ({"prizes.Gift card.moments.count": 18 * 10**6, "players.earning": {1: 2 * 10**7}}, "Gift card.moments"),
        (
            {
                "players.daily_limit": 200,
                "players.segments": [{"count": 2 * 10**7, "visit_chance": 1e-7, "pieces_per_visit": 9}],
            },
            "players",
        ),
        (
            {
                "pieces.Red buoy": 90_000,
                "releases": [{"piece": "Red buoy", "copies": "all", "on": 42}],
                "forecast.turnout": 2,
            }
            | {"players.pacing": "early", "players.earning": {16: 2 * 10**7, 84: 1_000}},
            "releases",
        ),
    ],
)
def test_it_refuses_by_name(changes, key):
    with pytest.raises(des.InputError, match="bulk engine cannot take") as refusal:
        des.run(game := NATIONAL.vary(changes), 2)
    assert refusal.value.key.endswith(key)
    assert not any("des run" in note for note in des.exact(game).notes)


@pytest.mark.slow
def test_it_says_what_is_approximate_or_missing(command):
    shown = command('run national --runs 20 --seed 1 --set measures=[\\"top_tenth_share\\"] --json').json
    assert {"cost", "days.grand_prize_won"} <= set(shown["approximate"]) and "players" not in shown["approximate"]
    assert shown["metrics"]["top_tenth_share"]["mean"] is None and "the top tenth is not given" in shown["notes"][-1]
    winless = shown["metrics"]["winless_share"]
    assert winless["low"] < winless["mean"] and winless["sd"] is winless["p50"] is winless["p50_low"] is None
    result = des.run(NATIONAL, 3, 1, workers=1)
    with pytest.raises(des.InputError, match="only the mean of winless_share"):
        des.plots.histogram(result, "winless_share")
    days = result.rows("days")
    assert days["cost"].isna().all() and days["pieces_issued"].notna().all()


def test_a_players_table_that_is_too_large_to_sum_is_null():
    segment = {"count": 10**5, "visit_chance": 0.9, "pieces_per_visit": 7}
    game = des.Promotion(
        days=200,
        pieces={"A": 1, "B": 9},
        pool={"unlimited": True},
        players={"segments": [segment, segment]},
        boosts=[{"on": list(range(1, 200, 2)), "times": 3}],
        prizes=[{"name": "A", "needs": ["A"], "value": 1}],
    )
    result = des.run(game, 2, 1, engine="bulk", workers=1)
    assert result.table("players")["prize"].isna().all() and "players table" in result.notes[-1]
    assert result.table("segments")["prize"].tolist() == pytest.approx([200 * 0.9 * 7 * 2 * 0.1] * 2, rel=0.001)


UNCOUNTABLE = {
    "prizes.Moment.moments": {"prizes": [{"name": "Moment", "moments": {"count": 4_000}, "value": 1}]},
    "releases": {"pieces": {"A": 5_000, "R": 250}, "releases": [{"piece": "R", "copies": "all", "on": 20}]},
}


@pytest.mark.parametrize("key", UNCOUNTABLE)
def test_a_small_game_that_cannot_be_counted_is_played_in_full(key):
    game = des.Promotion(days=20, players={"daily_limit": 1, "earning": {2: 6_000}}, **UNCOUNTABLE[key])
    bulk, compiled = (des.run(game, 5, 1, engine=engine, workers=1) for engine in ("bulk", "compiled"))
    pd.testing.assert_frame_equal(bulk.summary(), compiled.summary())
    assert bulk.approximate == [] and "every player was played" in bulk.notes[0]


def test_a_game_of_few_players_is_played_in_full():
    bulk, compiled = (des.run(small(), 5, 1, engine=engine, workers=1) for engine in ("bulk", "compiled"))
    pd.testing.assert_frame_equal(bulk.runs, compiled.runs)
    pd.testing.assert_frame_equal(bulk.replay(3).events, compiled.replay(3).events)


@pytest.mark.slow
def test_a_timeline_tells_each_rare_copy_and_agrees_with_its_run(command):
    result = des.run(NATIONAL, 6, 2, workers=1)
    issued = result.rows("pieces").set_index(["run", "piece"])["issued"]
    for run in range(result.count):
        replay = result.replay(run)
        copies, board = replay.copies, replay.copies.query("piece == 'Gold beacon'")
        assert {piece: issued[run, piece] for piece in replay.rare} == {p: sum(copies.piece == p) for p in replay.rare}
        assert not (copies["finished"] < copies["time"]).any()
        assert (board["time"] < 14).sum() <= 1 and (board["time"] < 28).sum() <= 2  # the others are held back
        assert board["finished"].min() == pytest.approx(result.values("grand_prize_time")[run], nan_ok=True)
        assert (board["prize"] == "Later finishers").sum() == result.values("later_finishers")[run]
    assert "Silver ferry" in command("replay national --seed 2 --run 1 --plot run.png").out
    with pytest.raises(des.InputError, match="rare_pieces"):
        des.plots.money_paid(replay)


@pytest.mark.slow
def test_the_planning_tools_work_at_this_size(command, tmp_path):
    assert command("report national --runs 20 --seed 1 --workers 1").status == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Silver ferry" in page and "First finished" in page and "approximate" in page
    assert 0 < command("odds national --budget 25500000 --runs 40 --seed 1 --json").json["excess"]["chance"] < 1


@pytest.mark.slow
def test_sweeps_comparisons_and_precision_work_on_it():
    game, key = NATIONAL.vary({"forecast": None}), "grand_prize.value"
    values = [game.grand_prize.value, game.grand_prize.value + 1000]
    precise = des.run(game, seed=1, precision={"pieces_issued": "1%"}, min_runs=30, workers=1)
    assert (precise.engine, precise.precision_met) == ("bulk", True)
    swept = des.sweep(game, {key: values}, 30, seed=1, workers=1).query("metric == 'cost'")["mean"]
    assert swept.iloc[0] == pytest.approx(precise.values("cost")[:30].mean())
    compared = des.compare(game, game.vary({key: values[1]}), runs=30, seed=1, workers=1).set_index("metric")
    assert compared.at["cost", "difference"] == pytest.approx(swept.diff().iloc[1])
    assert 0 < compared.at["cost", "difference"] <= 1000 * game.grand_prize.limit  # the same luck
