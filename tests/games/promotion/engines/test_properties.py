from collections import Counter

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import des
from tests.games.promotion.engines.referee import WINS, Referee
from tests.games.promotion.games import close_to, promotions

seeds = st.integers(0, 2**63 - 1)


@pytest.mark.slow
@settings(max_examples=120)
@given(promotions(), seeds)
def test_the_engines_give_the_same_runs(game, seed):
    simpy, compiled = (des.run(game, 3, seed, engine=engine) for engine in ("simpy", "compiled"))
    pd.testing.assert_frame_equal(simpy.runs, compiled.runs, check_exact=True)
    assert simpy.to_json()["tables"] == compiled.to_json()["tables"]


@pytest.mark.slow
@settings(max_examples=150)
@given(promotions(), seeds)
def test_the_log_and_the_ledger_add_up_within_every_limit(game, seed):
    replay = des.replay(game, seed, 0)
    events, metrics = replay.events, replay.metrics
    draws, wins = events[events["event"] == "draw"], events[events["event"].isin(["prize", "prize unclaimed"])]
    assert events["time"].is_monotonic_increasing
    assert round(events["amount"].sum(), 2) == metrics["cost"]
    assert len(draws) == metrics["pieces_issued"]
    assert metrics["stock_out"] == (events["event"] == "refused").any()
    assert len(wins) == metrics["prizes_won"] == metrics["prizes_claimed"] + metrics["prizes_unclaimed"]
    grand = game.grand_prize.limit if game.grand_prize else 0
    on_board = wins[wins["prize"].isin(["Grand prize", "Later finishers"])]
    claimed = list(on_board.loc[on_board["event"] == "prize", "prize"])
    assert len(on_board) == (events["event"] == "board finished").sum()
    assert claimed == ["Grand prize"] * min(grand, len(claimed)) + ["Later finishers"] * metrics["later_finishers"]
    assert bool(claimed) == metrics["grand_prize_won"]
    unopened, free = ((events["event"] == name).sum() for name in ("unopened", "free ticket"))
    assert metrics["tickets_issued"] - unopened == metrics.get("tickets_opened", metrics["tickets_issued"])
    assert free == metrics.get("free_tickets", 0)
    if budget := game.budget:
        others = (
            metrics.get("print_cost", 0) + sum(budget.fixed.values()) + budget.per_claim * metrics["prizes_claimed"]
        )
        assert metrics["total_cost"] == pytest.approx((metrics["cost"] + others) * (1 + budget.contingency))
    assert (events["event"] == "ticket" if game.tickets.pieces > 1 else events["event"] == "draw").sum() == metrics[
        "tickets_issued"
    ]
    assert (events["event"] == "bought").sum() == metrics.get("pieces_bought", 0)
    assert (events["event"] == "prize unpaid").sum() == metrics.get("wins_unpaid", 0)
    assert events.loc[events["event"] == "visit", "player"].nunique() == metrics["active_players"]
    if printed := game.print_order:
        assert sum(printed.values()) == metrics["pieces_issued"] + metrics["pieces_left"]
        for day, released in enumerate(game.released_by_day, 1):
            assert Counter(draws.loc[draws["day"] <= day, "piece"]) <= Counter(
                dict(zip(printed, released, strict=True))
            )
    if len(draws) and game.players.daily_limit and not free:
        for (_, day), pieces in draws.groupby(["player", "day"]).size().items():
            assert pieces <= game.players.daily_limit * game.boost_by_day[day - 1] * game.tickets.pieces
    if game.players.hours:
        assert all(game.players.hours[int(time % 1 * 24)] for time in draws["time"])
    if len(draws) and game.tickets.distinct and game.tickets.pieces > 1:
        assert not draws.assign(ticket=(events["event"] == "ticket").cumsum()).duplicated(["ticket", "piece"]).any()
    for prize in game.prizes:
        won = wins[wins["prize"] == prize.name]
        assert prize.limit is None or len(won) <= prize.limit
        assert prize.per_player is None or max(Counter(won["player"]).values(), default=0) <= prize.per_player


@pytest.mark.slow
@settings(max_examples=300)
@given(promotions(), seeds)
def test_prizes_are_those_that_a_plain_count_of_the_draws_gives(game, seed):
    def for_sure(prize):
        return {"buy_missing": dict(prize.buy_missing) | {"chance": 1}} if prize.buy_missing else {}

    plain = [{**dict(prize), **for_sure(prize)} for prize in game.prizes]
    board = game.grand_prize and dict(game.grand_prize) | for_sure(game.grand_prize)
    pooled = {"trading": None} if game.trading.mode == "pool" else {}
    game = game.vary({"prizes": plain, "grand_prize": board, **pooled})
    game = game.vary({"forecast.turnout": 1, "forecast.top_tenth": 1}) if game.players.segments else game
    replay = des.replay(game, seed, 0)
    events, referee = replay.events, Referee(game, replay.events)

    def logged(names, *columns):
        return list(events.loc[events["event"].isin(names), list(columns)].itertuples(index=False, name=None))

    assert logged(WINS, "time", "player", "prize", "amount") == referee.due
    assert logged(["entry"], "player", "prize") == referee.entries
    assert Counter(player for (player,) in logged(["free ticket"], "player")) == +referee.free_tickets
    for prize in game.prizes:
        held = [day for day, name in referee.drawings if name == prize.name]
        assert held == game.drawing_days(prize)[: None if referee.in_stock(prize) else len(held)]
        if prize.guaranteed:
            stock = game.moment_count(prize) if prize.limit is None else prize.limit
            paid = events.loc[events["prize"] == prize.name, "amount"].sum()
            assert paid == pytest.approx(stock * (prize.value if prize.cost is None else prize.cost))


@pytest.mark.slow
@settings(max_examples=120)
@given(promotions(planning=False))
def test_simulation_agrees_with_whatever_the_exact_engine_gives(game):
    runs = 4_000
    exact, result = des.exact(game), des.run(game, runs, seed=1, workers=1)
    summary = result.summary()
    declared = game.declared_metrics()

    def check(label, row, name, expected):
        if close_to(row, expected, name, errors=5):
            return
        # An event too rare to have been seen shows no spread, so allow for a dozen of them in all the runs. One event
        # moves an amount of money by a prize's worth at most, and a count or a chance by 1.
        is_money = declared[label].unit.format in ("money", "cents")
        allowed = 12 / runs * (max([1, *game.prize_values, *game.prize_costs]) if is_money else 1)
        if label in exact.approximate:
            allowed += 0.005 * max(1, abs(expected))
        assert abs(row[name] - expected) <= allowed, (label, row, expected)

    assert list(exact.metrics) == result.metrics
    for name, expected in exact.metrics.items():
        if expected is not None and summary.loc[name, "runs"] > 1000:
            check(name, summary.loc[name], "mean", expected)
    for name in result.tables:
        for row, known in zip(result.table(name).to_dict("records"), exact.table(name).to_dict("records"), strict=True):
            for column, expected in known.items():
                if f"{column}_low" in row and pd.notna(expected):
                    check(f"{name}.{column}", row, column, expected)


@pytest.mark.slow
@settings(max_examples=40)
@given(promotions())
def test_tables_add_up_to_the_metrics(game):
    result = des.run(game, 20, seed=1)
    means = result.summary()["mean"]
    assert result.table("prizes")["cost"].sum() == pytest.approx(means["cost"])
    assert result.table("days")["cost"].iloc[-1] == pytest.approx(means["cost"])
    assert result.table("pieces")["issued"].sum() == pytest.approx(means["pieces_issued"])
    players = result.table("players")
    assert players["players"].sum() == pytest.approx(means["players"])
    tickets = players["players"] @ players["pieces"] + means.get("free_tickets", 0)
    assert tickets * game.tickets.pieces == pytest.approx(means["pieces_wanted"]) or game.boosts
    if any(isinstance(prize.value, dict) for prize in game.prizes):  # The referee checks what each tier is paid.
        return
    assert players["players"] @ players["prize"] == pytest.approx(
        result.table("prizes").eval("claimed * value")[: len(game.prizes)].sum() if game.prizes else 0
    )
    if game.players.segments:
        segments = result.table("segments")
        assert segments["players"] @ segments["active"] == pytest.approx(means["active_players"])
        assert segments["players"] @ segments["prize"] == pytest.approx(players["players"] @ players["prize"])
        won = result.table("prizes").eval("claimed * value").sum() if game.prize_names else 0
        assert segments["players"] @ segments["all_prizes"] == pytest.approx(won)


@settings(max_examples=40)
@given(promotions())
def test_a_game_is_rebuilt_from_its_description(game):
    assert des.Promotion(**game.describe()) == game == game.vary({})


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::des.ResultWarning")
@settings(max_examples=60)
@given(promotions())
def test_no_run_passes_the_prize_chart_or_the_liability(game):
    odds, result = des.odds(game, runs=30), des.run(game, 30, seed=1, workers=1)
    for answer in odds, result:
        assert answer.to_json() and answer._repr_html_()
    assert odds.ceiling is None or result.values("cost").max() <= odds.ceiling + 1e-6
    assert odds.total_ceiling is None or result.values("total_cost").max() <= odds.total_ceiling + 0.01
    chart, claimed = odds.table("chart")[:-1], result.table("prizes").set_index("prize")["claimed"]
    for row in chart.to_dict("records"):
        assert row["is_expected"] or claimed[row["prize"]] <= row["quantity"]
