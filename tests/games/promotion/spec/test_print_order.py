"""Releases that follow the print order, margins in whole tickets, and the results that were saved before either."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import des
from des.games.promotion.views.assumptions import promotion_assumptions
from tests.games.promotion.games import small
from tests.present.fronts import console_text, table_in

RELEASED = Path(__file__).parents[3] / "released"


def holding(copies, on, **keys):
    return small(releases=[{"piece": "Blue", "copies": copies, "on": on}], **keys)


@pytest.mark.parametrize(
    ("printed", "on", "schedule"),
    [
        (6, [2, 4], [(2, 3), (4, 3)]),
        (8, [5, 2, 4, 2], [(2, 3), (4, 3), (5, 2)]),
        (2, [2, 4, 6], [(2, 1), (4, 1)]),
        (3, [1, 4], [(1, 2), (4, 1)]),
    ],
)
def test_all_is_split_evenly_and_the_earlier_days_get_those_over(printed, on, schedule):
    game = holding("all", on, pool=None, pieces={"Red": 90, "Green": 90, "Blue": printed})
    assert [(day, copies) for day, _, copies in game.release_schedule] == schedule


def test_all_of_a_range_follows_each_piece():
    pieces = {"Red": 9, "Green": 9, "Blue": 9, "Star 1": 3, "Star 2": 4}
    game = small(pieces=pieces, pool=None, releases=[{"piece": "Star 1..2", "copies": "All", "on": [2, 3]}])
    assert game.released_by_day[:3, 3:].tolist() == [[0, 0], [2, 2], [3, 4]]


def test_all_holds_when_the_forecast_rises_and_a_count_says_that_it_does_not():
    busier = {"players.earning.12": 40}
    counted, whole = holding(34, 4).vary(busier), holding("all", 4).vary(busier)
    assert holding(34, 4).print_order["Blue"] == 34
    assert des.run(whole, 200, seed=1, workers=1).table("days")["grand_prize_won"][2] == 0
    result = des.run(counted, 200, seed=1, workers=1)
    assert result.table("days")["grand_prize_won"][2] > 0.9
    words = "34 of 122 held back"
    assert f"Blue: {words}. The pool gets 88 from the start; 34 on day 4." in promotion_assumptions(counted)
    assert f"Blue {words}" in " ".join(console_text(result).split())
    assert any(words in cell for row in table_in(des.odds(counted), "Print order") for cell in row)


@pytest.mark.parametrize("preset", ["grocery-board", "casino-month", "national"])
def test_a_presets_release_follows_a_larger_pool(preset):
    game = des.load(preset)
    larger = game.vary({"pool.size": 2 * sum(game.print_order.values())})
    assert larger.held_back == {piece: 2 * copies for piece, copies in game.held_back.items()} != {}


@pytest.mark.parametrize(
    ("releases", "message"),
    [
        ([{"copies": "most"}], 'releases.1.copies: must be a whole number .* or "all"'),
        ([{"copies": 1.5}], "releases.1.copies: must be a whole number"),
        ([{"copies": True}], "releases.1.copies: must be a whole number"),
        ([{"copies": float("nan")}], "releases.1.copies: must be a whole number"),
        ([{"copies": "all"}, {"copies": 1}], 'holds back all of "Blue"'),
        ([{"copies": "all"}, {"copies": "all"}], 'holds back all of "Blue"'),
        ([{"copies": "all", "on": "Sun"}], "releases.1.on: names no day"),
    ],
)
def test_bad_releases_are_refused(releases, message):
    with pytest.raises(des.InputError, match=message):
        small(start="2027-03-01", releases=[{"piece": "Blue", "on": 3} | release for release in releases])


def test_the_advised_margin_allows_for_all_growing_with_the_pool():
    pieces = {"Red": 600, "Green": 300, "Blue": 18}
    players = {"daily_limit": 2, "earning": {4: 1000}}
    game = holding("all", 6, pieces=pieces, players=players, pool={"margin": 0}, grand_prize=None)
    margin = des.stress(game, 100, seed=1, risk=0.1, workers=1).margin
    assert game.vary({"pool.margin": margin}).released_by_day[0].sum() >= 1.25 * 4000


def test_a_margin_orders_whole_tickets():
    game = des.load("grocery-board", {"pool.margin": 0.1337})
    assert sum(game.print_order.values()) == 4 * game.tickets_printed == 109_056


@given(st.integers(1, 9), st.integers(0, 5000))
def test_a_margin_orders_the_fewest_whole_tickets_that_cover_it(size, margin):
    game = small(tickets={"pieces": size}, pool={"margin": margin / 10_000})
    tickets, over = divmod(sum(game.print_order.values()), size)
    assert not over
    assert 10_000 * (tickets - 1) < 162 * (10_000 + margin) <= 10_000 * tickets


# Release 88b629d saved these two, each of six runs under seed 1. Never make them again.
@pytest.fixture
def short_margin(tmp_path):
    """It printed 535 pieces, where whole tickets of three come to 537."""
    return shutil.copytree(RELEASED / "margin", tmp_path / "saved")


@pytest.fixture
def counted_preset(tmp_path):
    """The preset casino-month, when its release gave a count."""
    return shutil.copytree(RELEASED / "casino-month", tmp_path / "saved")


SHORT = {"tickets": {"pieces": 3}, "pool": {"margin": 0.1}, "releases": [{"piece": "Gold", "copies": 2, "on": 3}]}


def replays(result):
    expected = result.runs.drop(columns="run").iloc[4].astype(float).to_dict()
    replayed = result.replay(4).metrics
    return {name: float(replayed[name]) for name in expected} == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("model", [None, small(**SHORT), small(**SHORT | {"pool": {"size": 535}})])
def test_a_saved_result_keeps_the_pool_that_it_was_run_with(short_margin, model):
    result = des.open(short_margin, model)
    assert sum(small(**SHORT).print_order.values()) == 537
    assert sum(result.model.print_order.values()) == result.table("pieces")["printed"].sum() == 535
    pd.testing.assert_frame_equal(result.runs, pd.read_parquet(short_margin), check_dtype=False)
    assert replays(result)


def test_it_resumes_only_with_that_pool(short_margin):
    with pytest.raises(des.InputError, match=r"whole tickets.*pool\.size = 535"):
        des.run(small(**SHORT), 20, out=short_margin)
    with pytest.raises(des.InputError, match="another experiment"):
        des.run(small(**SHORT | {"pool": {"size": 536}}), 20, out=short_margin)
    sized = small(**SHORT | {"pool": {"size": 535}})
    longer = des.run(sized, 20, out=short_margin)
    pd.testing.assert_frame_equal(longer.runs, des.run(sized, 20, seed=1).runs, check_dtype=False)
    assert replays(des.open(short_margin))


def test_a_new_result_keeps_its_margin(tmp_path):
    des.run(small(**SHORT), 6, seed=1, out=tmp_path)
    assert des.open(tmp_path).model == small(**SHORT)
    assert des.run(small(**SHORT), 12, out=tmp_path).count == 12


@pytest.mark.slow
def test_a_preset_saved_with_a_count_opens_replays_and_resumes(counted_preset):
    game = des.load("casino-month")
    assert replays(des.open(counted_preset))
    assert des.open(counted_preset, game).count == 6
    with pytest.raises(des.InputError, match="another experiment"):
        des.run(game.vary({"releases.1.copies": 17}), 12, out=counted_preset)
    longer = des.run(game, 12, out=counted_preset)
    pd.testing.assert_frame_equal(longer.runs, des.run(game, 12, seed=1).runs, check_dtype=False)
