"""Tickets, boosts, releases, moments, pity, buying and spares, against answers that can be worked out by hand."""

from datetime import date
from math import comb

import numpy as np
import pytest

import des
from tests.games.promotion.games import close_to


def game(tickets_each=4, people=1, **keys):
    players = {"daily_limit": tickets_each, "earning": {tickets_each: people}}
    return des.Promotion(
        **{"days": 1, "pieces": {"A": 1, "B": 1}, "pool": {"unlimited": True}, "players": players} | keys
    )


def means(model, runs=20_000):
    return des.run(model, runs, seed=1, workers=1).summary().to_dict("index")


def test_distinct_packs_finish_an_album_as_inclusion_and_exclusion_says():
    album = game(3, pieces={"S": {"kinds": 6}}, tickets={"pieces": 3, "distinct": True}, grand_prize={"value": 1})
    chance = sum((-1) ** k * comb(6, k) * (comb(6 - k, 3) / comb(6, 3)) ** 3 for k in range(4))
    assert close_to(means(album)["grand_prize_won"], chance)


def test_a_distinct_ticket_is_cut_short_when_the_kinds_run_out():
    figures = means(game(pieces={"A": 1, "B": 9}, pool=None, tickets={"pieces": 2, "distinct": True}), 5)
    assert [figures[name]["mean"] for name in ("tickets_issued", "pieces_issued", "stock_out")] == [4, 5, 1]


def test_boosts_multiply_and_are_printed_for_but_not_sold():
    boosts = [{"on": ["Sat", "Sun", 3], "times": 2}, {"on": [date(2027, 3, 7)], "times": 3}]
    boosted = game(
        days=4,
        start="2027-03-05",
        boosts=boosts,
        players={"daily_limit": 1, "earning": {4: 5}},
        pool={"margin": 0.5},
        tickets={"pieces": 2, "price": 0.8, "print_cost": 0.015},
    )
    result = des.run(boosted, 3, seed=1)
    assert list(result.table("days")["pieces_issued"]) == [10, 30, 90, 100]
    assert list(result.table("days")["date"])[::3] == ["2027-03-05", "2027-03-08"]
    assert sum(boosted.print_order.values()) == 150
    assert list(result.table("players")["pieces"]) == [4]
    assert result.summary().loc[["revenue", "print_cost", "cost"], "mean"].tolist() == pytest.approx([16, 1.125, 0])


@pytest.mark.parametrize("pacing", ["early", "spread", "late"])
def test_the_forecast_is_the_mean_drawn(pacing):
    boosted = game(
        days=5,
        boosts=[{"on": [1, 4], "times": 3}],
        players={"daily_limit": 2, "earning": {3: 4, 7: 2}, "pacing": pacing},
    )
    assert close_to(means(boosted, 2_000)["pieces_issued"], boosted.forecast_pieces)


def test_a_pool_of_held_back_pieces_refuses_draws():
    staged = game(
        days=3,
        pieces={"A": 5},
        pool=None,
        releases=[{"piece": "A", "copies": 5, "on": 3}],
        players={"daily_limit": 1, "earning": {3: 2}},
    )
    result = des.run(staged, 3, seed=1)
    assert list(result.table("days")["pieces_issued"]) == [0, 0, 2]
    assert result.summary().loc[["stock_out", "pieces_left"], "mean"].tolist() == [1, 3]


def test_moments_that_roll_over():
    """Ten moments and thirty plays, all in random order: all are won with chance 21/31, by the ballot theorem."""
    prizes = [{"name": "Coffee", "value": 1, "moments": {"count": 10}}]
    result = des.run(
        des.Promotion(days=1, players={"daily_limit": 1, "earning": {1: 30}}, prizes=prizes), 40_000, seed=1
    )
    assert close_to(result.summary().loc["cost"], 9.559275)
    all_won = result.values("cost") == 10
    assert abs(all_won.mean() - 21 / 31) < 4.5 * all_won.std() / 200


def test_one_second_moments_are_mostly_lost():
    """A game that the UK's advertising regulator ruled on in 2018: 10,000 x (1 - exp(-plays a second))."""
    prizes = [{"name": "Prize", "value": 1, "moments": {"count": 10_000, "window": 1}}]
    players = {"daily_limit": 1, "earning": {100: 1_000}}
    assert close_to(means(des.Promotion(days=150, players=players, prizes=prizes), 100)["cost"], 76.86)


@pytest.mark.slow
def test_a_tenth_of_a_second_is_won_as_often_as_a_play_falls_in_it():
    """Ten plays a second, all in the hour from noon, and a moment every two minutes: 1 - 1/e of that hour's are won."""
    prizes = [{"name": "Car", "value": 1, "moments": {"count": 720, "window": 0.1}}]
    players = {"daily_limit": 1, "earning": {1: 36_000}, "hours": [0] * 12 + [1] + [0] * 11}
    busy = des.Promotion(days=1, players=players, prizes=prizes)
    assert close_to(means(busy, 200)["cost"], 30 * (1 - np.exp(-1)))
    assert des.run(busy, 1, seed=1, engine="simpy").runs.equals(des.run(busy, 1, seed=1, engine="compiled").runs)


def test_visits_come_at_the_hours_given():
    hours = [0] * 8 + [1, 3] + [0] * 14
    visits = des.replay(game(players={"daily_limit": 1, "earning": {1: 900}, "hours": hours}), 1).events.query(
        "event == 'visit'"
    )
    hour = (visits["time"] * 24).astype(int)
    assert set(hour) == {8, 9}
    assert abs((hour == 9).mean() - 0.75) < 4.5 * np.sqrt(0.75 * 0.25 / 900)


def test_pity_rises_on_the_draw_that_it_names():
    pity = {"pieces": ["A"], "soft_from": 2, "step": 0.3, "hard": 4}
    for draws, chance in (1, 0.1), (2, 1 - 0.9 * 0.6), (3, 1 - 0.9 * 0.6 * 0.3), (4, 1):
        banner = game(draws, pieces={"A": 1, "B": 9}, pity=pity, grand_prize={"value": 1, "needs": "A"})
        assert close_to(means(banner)["grand_prize_won"], chance)


def test_a_lost_toss_guarantees_the_next():
    banner = game(200, pity={"pieces": ["A", "B"], "guarantee": "A"})
    drawn = "".join(des.replay(banner, 1).events.query("event == 'draw'")["piece"])
    assert "BB" not in drawn and "AA" in drawn and "B" in drawn


def test_buyers_finish_sooner_and_pay_for_it():
    """Two draws from A, B and C. A buyer of C finishes with A and B, which is 2 hands in 9."""
    buying = {"up_to": 1, "of": ["C"], "chance": 0.5, "price": 7}
    figures = means(game(2, pieces=dict.fromkeys("ABC", 1), grand_prize={"value": 1, "buy_missing": buying}))
    assert close_to(figures["grand_prize_won"], 1 / 9)
    assert figures["spent_on_missing"]["mean"] == pytest.approx(7 * figures["grand_prize_won"]["mean"])


def test_a_spare_goes_to_any_friend_who_lacks_it():
    """One of three friends draws twice from a pool of one kind, so one of the other two finishes as well."""
    trading = {"share": 1, "group_size": 3, "mode": "pass-spares"}
    friends = game(
        pieces={"A": 1}, players={"daily_limit": 2, "earning": {0: 2, 2: 1}}, trading=trading, grand_prize={"value": 1}
    )
    assert means(friends, 50)["later_finishers"]["mean"] == 1
    keepers = [des.replay(friends, 1, run).events.query("event == 'passed'")["player"].item() for run in range(100)]
    assert set(keepers) == {0, 1} and abs(np.mean(keepers) - 0.5) < 4.5 * 0.05


def test_the_drawing_pays_the_grand_prizes_that_are_left_at_their_cost():
    board = {"value": 100, "cost": 80, "limit": 3, "later_value": 5, "needs": "A"}
    for people, cost, later in (1, 240, 0), (5, 250, 2):
        figures = means(game(1, people, pieces={"A": 1}, grand_prize=board), 3)
        assert (figures["cost"]["mean"], figures["later_finishers"]["mean"]) == (cost, later)


def test_a_stock_that_runs_out_is_counted():
    prizes = [{"name": "Mug", "needs": "A", "value": 1, "limit": 7, "per_player": 2}]
    result = des.run(
        game(days=3, pieces={"A": 1}, players={"daily_limit": 1, "earning": {3: 5}}, prizes=prizes), 5, seed=1
    )
    assert result.table("prizes").loc[0, ["wins", "sold_out", "sold_out_day", "unpaid"]].tolist() == [7, 1, 2, 3]


def test_those_who_never_came_are_left_out_of_the_active_share():
    segments = [{"name": "Keen", "count": 10, "visit_chance": 1}, {"count": 30, "visit_chance": 0}]
    result = des.run(
        game(players={"segments": segments}, prizes=[{"name": "A", "needs": "A", "value": 2}]), 2_000, seed=1
    )
    figures, table = result.summary().to_dict("index"), result.table("segments").set_index("segment")
    assert close_to(figures["winless_share_of_active"], 0.5) and close_to(figures["winless_share"], 0.875)
    assert table["active"].to_dict() == {"Keen": 1, "Segment 2": 0}
    assert close_to(table.loc["Keen"], 1, "prize")


def test_a_series_stands_for_its_numbered_pieces():
    album = game(
        pieces={"S": {"kinds": 3, "first": 0, "each": 2}, "Foil": 1},
        prizes=[{"name": "Page", "needs": "S 1..2", "value": 1}],
    )
    assert album.pieces == {"S 0": 2, "S 1": 2, "S 2": 2, "Foil": 1}
    assert album.ways(album.prizes[0]) == [{1: 1, 2: 1}]


PRINTED = {"pool": None, "pieces": {"A": 3, "B": 3}}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {**PRINTED, "days": 2, "releases": [{"piece": "A", "copies": 2, "on": [1, 2]}]},
            "releases: .*4 copies.*only 3.*Release fewer",
        ),
        ({"releases": [{"piece": "A", "on": 1}]}, "releases: need a printed pool"),
        ({**PRINTED, "releases": [{"piece": "AA", "on": 1}]}, 'releases.1.piece: .*Did you mean "A"'),
        (
            {"start": "2027-03-01", "boosts": [{"on": "2027-03-02", "times": 2}]},
            "boosts.1.on: 2027-03-02 is outside the game",
        ),
        ({"boosts": [{"on": "Sat", "times": 2}]}, "boosts.1.on: the weekday.*start = "),
        ({"boosts": [{"on": "Caturday", "times": 2}]}, "boosts.1.on.*not a day"),
        ({"boosts": [{"on": 1, "times": 1.5}]}, "boosts.1.times: must be a whole number"),
        ({"start": "01/03/2027"}, "start: must be a date"),
        ({**PRINTED, "pity": {"pieces": "A"}}, "pity: needs an unlimited pool"),
        ({"pity": {"pieces": "A"}, "tickets": {"distinct": True}}, "pity: cannot .* tickets.distinct = false"),
        ({"pity": {"pieces": "A", "guarantee": "B"}}, "pity.guarantee"),
        ({"pity": {"pieces": "A", "step": 0.1}}, "pity.soft_from: is missing. Odds that rise need both"),
        ({"tickets": {"pieces": 3, "distinct": True}}, "tickets.pieces: 3 distinct pieces cannot come from 2 kinds"),
        ({"tickets": {"pieces": 101}}, "tickets.pieces: must be at most 100"),
        (
            {"prizes": [{"name": "M", "value": 1, "moments": {"count": 10**10 + 1}}]},
            "prizes.M.moments.count: must be at most",
        ),
        (
            {"prizes": [{"name": "M", "value": 1, "moments": {"count": 1, "between": [1, 2]}}]},
            "prizes.M.moments.between: 2 is outside",
        ),
        ({"grand_prize": {"value": 1, "buy_missing": {"up_to": 2}}}, "grand_prize.buy_missing.up_to: must be less"),
        ({"trading": {"share": 1, "mode": "pass-spares"}}, "trading.mode: .*need a grand prize"),
        ({"players": {"daily_limit": 1, "earning": {1: 1}, "hours": [1] * 12}}, "players.hours: has 12 weights"),
        ({"pieces": {"S": {"kinds": 2}, "S 2": 1}}, 'pieces: "S 2" is listed twice'),
        ({"boosts": {"on": 1, "times": 2}}, r"boosts: .*double brackets: \[\[boosts\]\]"),
        ({"boosts": [{"on": "8..14", "times": 2}]}, "boosts.1.on: '8..14' is not a day.*one by one"),
        ({"end": "2027-03-28"}, "end: .*last date as days"),
        ({"start": "2027-03-01", "days": "2027-02-01"}, "days: the last day, 2027-02-01, must be .* 2027-03-01"),
        ({"prizes": [{"name": "M", "value": 1, "moments": 3}]}, "prizes.M.moments: .*like { count = 15 }"),
        ({"grand_prize": {"value": 1, "buy_missing": 1}}, "grand_prize.buy_missing: .*like { up_to = 1 }"),
        ({"pieces": {"S": {"kinds": 30}}, "grand_prize": {"value": 1, "needs": "S 1-2"}}, 'range as "S 1..2"'),
        ({"pieces": {"S": {"kinds": 30}}, "grand_prize": {"value": 1, "needs": "S"}}, 'like "S 1..30"'),
        ({"pieces": {"S": {"kind": 2}}}, 'pieces.S.kind: unknown key. Did you mean "kinds"'),
    ],
)
def test_bad_input_names_its_key_and_the_mend(keys, message):
    with pytest.raises(des.InputError, match=message):
        game(**keys)


def test_a_game_with_no_pieces_has_no_board():
    with pytest.raises(des.InputError, match=r"grand_prize: .*Add pieces"):
        des.load("instant-win", {"grand_prize.value": 1000})
