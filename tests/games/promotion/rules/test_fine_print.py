"""Drawings, breakage, slots, pity counters, tiers, caps and free tickets, against answers worked out by hand."""

import numpy as np
import pytest

import des
from tests.games.promotion.games import close_to

pytestmark = pytest.mark.filterwarnings("ignore::des.ResultWarning")


def game(prizes, tickets=1, players=1, days=1, **keys):
    """Each player opens so many tickets a day. One piece in ten is an A, and one a B."""
    earning = {"daily_limit": tickets, "earning": {tickets * days: players}}
    base = {"days": days, "pieces": {"A": 1, "B": 1, "C": 8}, "pool": {"unlimited": True}, "players": earning}
    return des.Promotion(**base | keys, prizes=[{"name": f"P{n}", "value": 1} | each for n, each in enumerate(prizes)])


def segments(**counts):
    return {"segments": [{"name": name, "count": count, "visit_chance": 1} for name, count in counts.items()]}


def played(promotion, runs=20_000):
    return des.run(promotion, runs, seed=1, workers=1)


def events_of(promotion):
    """A small game is replayed in Python, with no compiling."""
    return des.replay(promotion, seed=1).events


def count(events, event):
    return (events["event"] == event).sum()


ANY = {"copies": 1, "of": ["A", "B", "C"]}


@pytest.mark.slow
def test_two_free_tickets_on_one_piece_in_ten_make_a_ticket_into_one_and_a_quarter():
    free = game([{"needs": "A", "gives_tickets": 2}], players=20).vary({"tickets.price": 3})
    summary = played(free).summary()
    assert close_to(summary.loc["tickets_issued"], 25) and close_to(summary.loc["free_tickets"], 5)
    assert (summary.loc["revenue", "mean"], free.forecast_pieces) == (60, 25)


@pytest.mark.slow
def test_one_prize_a_player_between_two_instant_wins():
    capped = game([{"needs": "A"}, {"needs": "B"}], tickets=5, caps=[{"prizes": ["P0", "P1"], "per_player": 1}])
    assert close_to(played(capped).summary().loc["prizes_won"], 1 - 0.8**5)


@pytest.mark.slow
def test_ten_entries_of_weight_three_among_ninety_win_a_quarter_of_the_time():
    drawing = game([{"drawing": {}}]).vary(
        {"players": segments(Gold=90, Diamond=10), "prizes.P0.drawing.weights.Diamond": 3}
    )
    result = played(drawing)
    assert close_to(result.table("segments").iloc[1], 1 / 4 / 10, "prize")
    assert result.table("prizes")["entries"][0] == 120


@pytest.mark.slow
def test_claim_rates_rise_and_fall_together_and_open_rates_apart():
    """Both rates are triangular on 0 to 1 with their peak at a half, and so have a variance of 1/24."""
    rate = {"low": 0, "likely": 0.5, "high": 1}
    both = game([ANY | {"claim_rate": rate}, ANY | {"claim_rate": rate, "value": 10_000}], tickets=100, players=4)
    dear, cheap = divmod(played(both, 4_000).values("cost"), 10_000)
    luck = (1 / 4 - 1 / 24) / 400
    assert np.corrcoef(dear, cheap)[0, 1] == pytest.approx(1 / 24 / (1 / 24 + luck), abs=0.003)
    assert close_to(played(both.vary({"players.open_rate": rate}), 4_000).summary().loc["prizes_claimed"], 800 / 4)


@pytest.mark.slow
def test_a_finisher_who_does_not_claim_leaves_the_grand_prize_to_the_next():
    board = {"value": 100, "later_value": 1, "needs": ["A"], "claim_rate": 0.5, "guaranteed": False}
    summary = played(game([], players=3, pieces={"A": 1}, grand_prize=board)).summary()
    for metric, mean in {"grand_prize_won": 7 / 8, "later_finishers": 1.5 - 7 / 8, "prizes_unclaimed": 1.5}.items():
        assert close_to(summary.loc[metric], mean)
    assert (summary["mean"]["prizes_won"], summary["mean"]["winless_share"]) == (3, 0)


@pytest.mark.slow
def test_distinct_slots_draw_from_what_the_earlier_ones_leave():
    """The first is A or B. After an A the second is B; after a B it is refused."""
    slots = [{"odds": {"A": 3, "B": 1}}, {"odds": {"B": 1}}]
    result = played(game([{"needs": ["A", "B"]}], tickets=1).vary({"tickets": {"slots": slots, "distinct": True}}))
    assert close_to(result.summary().loc["prizes_won"], 3 / 4) and close_to(result.summary().loc["stock_out"], 1 / 4)


@pytest.mark.slow
def test_the_day_of_a_first_win_is_geometric():
    first_day = played(game([{"needs": "A"}], days=3)).table("prizes").iloc[0]
    chances = 0.1 * 0.9 ** np.arange(3)
    assert close_to(first_day, chances @ [1, 2, 3] / chances.sum(), "first_day")


@pytest.mark.parametrize(("per", "wins"), [("day", 2 * 15), ("week", 2 * 3), ("game", 2)])
def test_a_cap_starts_afresh_in_each_period(per, wins):
    events = events_of(game([ANY], tickets=3, days=15, caps=[{"prizes": "P0", "per_player": 2, "per": per}]))
    assert (count(events, "prize"), count(events, "prize barred")) == (wins, 45 - wins)


def test_each_tier_gets_its_own_value_and_one_that_is_left_out_gets_nothing():
    prize = ANY | {"value": {"Gold": 25, "Diamond": 100}, "cost": {"Gold": 20, "Diamond": 70}}
    tiered = game([{"needs": "A"}]).vary(
        {"players": segments(Tin=4, Gold=2, Diamond=1), "prizes": [{"name": "P"} | prize]}
    )
    result = des.run(tiered, 2, seed=1, engine="simpy", workers=1)
    assert list(result.values("cost")) == [110, 110] == [result.table("prizes")["cost"][0]] * 2
    assert list(result.table("segments")["prize"]) == [0, 25, 100]
    assert result.to_json()["tables"]["prizes"][0]["value"] is None


def test_a_drawing_stops_when_its_entries_run_out_and_costs_money_on_its_own_day():
    drawing = {"drawing": {"on": [1, 3], "winners": 5, "entries": "players"}}
    wins = events_of(game([drawing], tickets=2, players=3, days=3)).query("event == 'prize'")
    assert sorted(zip(wins["day"], wins["player"], strict=True)) == [(day, n) for day in (1, 3) for n in range(3)]


@pytest.mark.parametrize(("carry_over", "wins"), [(True, 4), (False, 0)])
def test_entries_that_are_passed_over_wait_only_if_they_carry_over(carry_over, wins):
    """The player comes on days 1 and 3, and so misses the drawing on day 2. Only the first day's pieces are entries."""
    drawing = {"on": [2, 3], "winners": 9, "entries": ["A"], "present": True, "carry_over": carry_over}
    players = {"segments": [{"count": 1, "visit_chance": [1, 0, 1], "pieces_per_visit": 4}]}
    keys = {"pieces": {"A": 4, "C": 4}, "pool": None, "releases": [{"piece": "C", "copies": "all", "on": 3}]}
    assert count(events_of(game([{"drawing": drawing}], days=3, **keys).vary({"players": players})), "prize") == wins


def test_an_unopened_ticket_uses_up_its_pieces_and_wins_nothing():
    prizes = [ANY, {"moments": {"count": 50}}, {"drawing": {}}]
    replay = des.replay(game(prizes, tickets=4, pool={"size": 10}).vary({"players.open_rate": 0}), seed=1)
    assert [replay.metrics[name] for name in ("tickets_issued", "pieces_left", "prizes_won")] == [4, 6, 0]
    assert (count(replay.events, "unopened"), count(replay.events, "entry")) == (4, 0)


def test_a_guaranteed_prize_costs_its_whole_stock_but_is_not_won():
    prizes = [ANY | {"limit": 7, "claim_rate": 0}, {"moments": {"each_day": 3, "window": 1e-6}, "cost": 10}]
    metrics = des.replay(game([prize | {"guaranteed": True} for prize in prizes], days=2), seed=1).metrics
    assert [metrics[name] for name in ("cost", "prizes_won", "prizes_claimed")] == [7 + 60, 2, 0]


def test_each_day_has_its_own_moments_within_their_hours():
    moments = events_of(game([{"moments": {"each_day": 40, "hours": [9, 21], "between": [2, 4]}}], days=5))
    moments = moments.query("event == 'moment'")
    assert moments["day"].value_counts().to_dict() == {2: 40, 3: 40, 4: 40}
    assert 9 <= (moments["time"] % 1 * 24).min() < 10 and 20 < (moments["time"] % 1 * 24).max() <= 21


def test_the_total_cost_adds_up_the_whole_budget():
    budget = {"fixed": {"Agency": 200, "Insurance": 40}, "per_claim": 1.5, "contingency": 0.1}
    whole = game([ANY | {"value": 5}], tickets=4, budget=budget).vary({"tickets.print_cost": 0.25})
    total = (4 * 5 + 4 * 0.25 + 240 + 4 * 1.5) * 1.1
    for metrics in des.replay(whole, seed=1).metrics, des.exact(whole).metrics:
        assert (metrics["cost"], metrics["total_cost"]) == pytest.approx((20, total))


@pytest.mark.parametrize(
    ("keys", "size"),
    [
        ({}, 1_250),
        ({"prizes.P0.claim_rate": 0.5, "players.open_rate": 0.9}, 1_100),  # 900 x 0.1 / (1 - 0.1) are free
        ({"prizes.P0.limit": 30}, 1_060),
        ({"prizes.P0.needs": None, "prizes.P0.moments": {"each_day": 7}}, 1_014),
        ({"players": segments(Gold=400, Tin=600), "prizes.P0.value": {"Gold": 1}}, 1_100),
    ],
)
def test_a_margin_counts_the_mean_of_the_free_tickets(keys, size):
    free = game([{"needs": "A", "gives_tickets": 2}], players=1_000, pool={"margin": 0}).vary(keys)
    assert sum(free.print_order.values()) == size


@pytest.mark.parametrize(
    "keys",
    [
        {"prizes.P0.gives_tickets": 10},
        {"tickets.pieces": 5},
        {"pity": {"pieces": "A", "hard": 2}},
        {"tickets.slots": [{"odds": {"A": 1, "C": 1}}]},
    ],
)
def test_an_unlimited_pool_whose_tickets_replace_themselves_is_refused(keys):
    with pytest.raises(des.InputError, match="a visit might never end"):
        game([{"needs": "A", "gives_tickets": 2}]).vary(keys)


def test_a_ticket_has_as_many_pieces_as_its_slots_have_places():
    pack = game([]).vary({"tickets.slots": [{"count": 3}, {"odds": {"A": 1}}]})
    assert (pack.tickets.pieces, pack.vary({"tickets.slots.1.count": 5}).tickets.pieces) == (4, 6)
    cards = game([], pieces={"Card": {"kinds": 3}, "Crown": 1})
    assert cards.vary({"tickets.slots": [{"odds": {"Card 1..3": 90, "Crown": 10}}]}).ratios_by_place == [
        [30, 30, 30, 10]
    ]


def test_tickets_that_a_process_of_your_own_gives_are_opened():
    def gift(world):
        yield world.env.timeout(0.5)
        world.give(0, 3)

    metrics = des.replay(game([ANY], processes=[gift]).vary({"players.open_rate": 0}), seed=1).metrics
    assert (metrics["tickets_issued"], metrics["prizes_won"]) == (4, 3)
