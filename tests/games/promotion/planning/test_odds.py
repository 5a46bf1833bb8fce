import openpyxl
import pandas as pd
import pytest
from scipy import stats

import des
from tests.games.promotion.games import close_to, small
from tests.present.fronts import table_in


def tickets(winners, pool, name="Win", **keys):
    return des.Promotion(
        **{
            "days": 1,
            "pieces": {"Win": winners, "Blank": pool - winners},
            "players": {"daily_limit": 1, "earning": {1: 50}},
            "prizes": [{"name": name, "needs": ["Win"], "value": 10}],
        }
        | keys
    )


def test_tim_hortons_published_odds():
    assert round(des.odds(tickets(25_000, 260_959_840)).prizes["piece_one_in"][0]) == 10_438


def test_fifteen_tickets_are_not_fifteen_times_the_odds():
    assert des.odds(tickets(2_429_579, 22_000_000), pieces=15).prizes["player_one_in"][0] == pytest.approx(
        1.209, abs=5e-4
    )


def test_the_ceiling_is_what_one_player_with_the_whole_pool_wins():
    game = small().vary({"prizes.Pairs.per_player": None})
    printed = sum(game.print_order.values())
    everything = game.vary({"pool.size": printed, "players": {"daily_limit": printed, "earning": {printed: 1}}})
    later = 3 * 40  # four Gold pieces make four boards, but one player finishes once
    assert des.odds(game).ceiling == des.run(everything, 1, seed=1).runs["cost"][0] + later


def test_a_piece_is_surrendered_only_once_in_the_ceiling():
    prizes = [
        {"name": "Set", "needs": ["A", "B"], "value": 5, "surrender": True},
        {"name": "Pair", "needs": ["A", "A"], "value": 6, "surrender": True},
    ]
    assert des.odds(tickets(1, 2, pieces={"A": 9, "B": 3}, prizes=prizes)).ceiling == 3 * 5 + 3 * 6


def test_an_unlimited_pool_has_a_ceiling_only_with_limited_stock():
    game = tickets(1, 10).vary({"pool.unlimited": True})
    assert des.odds(game).ceiling is None
    assert des.odds(game.vary({"prizes.Win.limit": 7})).ceiling == 70


def test_the_expected_excess_matches_the_hypergeometric():
    excess = des.odds(tickets(20, 100), budget=115, runs=20_000, seed=1).excess
    wins = stats.hypergeom(100, 20, 50)
    assert close_to(excess, sum(max(0, 10 * k - 115) * wins.pmf(k) for k in range(21)))
    assert close_to(excess, wins.sf(11), "chance")


@pytest.mark.parametrize("name", ["=1+1", "@SUM(A1)", "+1", "#N/A"])
def test_names_stay_text_in_spreadsheets(tmp_path, name):
    odds = des.odds(tickets(1, 10, name=name))
    cell = openpyxl.load_workbook(odds.save(tmp_path / "odds.xlsx")[0])["Odds"]["A2"]
    assert (cell.value, cell.data_type) == (name, "s")
    first = pd.read_csv(odds.save(tmp_path / "odds.csv")[0], keep_default_na=False)["prize"][0]
    assert first.endswith(name)
    assert not first.startswith(("=", "@", "+"))


def test_a_prize_with_no_stock_cannot_be_won():
    assert des.odds(tickets(1, 10).vary({"prizes.Win.limit": 0})).prizes["player_chance"][0] == 0


def test_a_process_that_could_restock_the_pool_is_refused_by_name():
    def restock(world):
        yield world.env.timeout(1)

    with pytest.raises(des.InputError, match="processes: The odds table cannot"):
        des.odds(tickets(1, 10, processes=[restock]))


def row(odds, name):
    return odds.prizes.set_index("prize").loc[name]


def test_odds_for_a_ticket_of_several_pieces():
    game = tickets(10, 100).vary({"tickets.pieces": 4})
    odds = des.odds(game, tickets=3)
    chances = [1 - stats.hypergeom.pmf(0, 100, 10, drawn) for drawn in (1, 4, 12)]
    assert list(row(odds, "Win")[["piece_chance", "ticket_chance", "player_chance"]]) == pytest.approx(chances)
    assert des.odds(game, pieces=12).to_json() == odds.to_json()
    with pytest.raises(des.InputError, match="pieces: must be whole tickets"):
        des.odds(game, pieces=10)


def test_a_distinct_ticket_is_likelier_to_hold_a_rare_piece():
    game = tickets(1, 2, pieces={"Win": 1, "A": 6, "B": 3}, tickets={"pieces": 2, "distinct": True})
    win = row(des.odds(game, tickets=3), "Win")
    assert win["full_pool_chance"] == pytest.approx(0.1 + 0.6 / 4 + 0.3 / 7)
    assert 1 / 7 < win["ticket_chance"] < 1 / 6  # the six copies of A take six tickets, and the rest now and then one
    assert pd.isna(win["player_chance"])  # three tickets would run this pool down


def test_the_default_player_has_their_boosts():
    game = tickets(1, 1000, days=2, players={"daily_limit": 1, "earning": {2: 5}}, boosts=[{"on": 2, "times": 3}])
    assert des.odds(game).tickets == 4


def test_pity_makes_a_win_sure():
    game = tickets(1, 100).vary({"pool.unlimited": True, "pity": {"pieces": "Win", "hard": 5}})
    chances = [row(des.odds(game, pieces), "Win")["player_chance"] for pieces in (1, 4, 5)]
    assert chances == pytest.approx([0.01, 1 - 0.99**4, 1])


def test_odds_by_period_are_those_that_a_simulation_meets():
    players, releases = {"daily_limit": 1, "earning": {6: 10}}, [{"piece": "Win", "copies": 3, "on": [3, 5]}]
    game = tickets(6, 100, days=6, players=players, releases=releases, start="2027-03-01")
    periods = des.odds(game).periods.query("prize == 'Win'")
    assert list(periods["first_date"]) == ["2027-03-01", "2027-03-03", "2027-03-05"]
    assert list(periods["ticket_chance"]) == pytest.approx([0, 3 / 77, (3 * 57 / 77 + 3) / 60])
    days = des.run(game, 4_000, seed=1, workers=1).table("days")
    for day, wins in zip((1, 3, 5), (20 * periods["ticket_chance"]).cumsum(), strict=True):
        assert close_to(days.iloc[day], 10 * wins, "cost")


def test_the_odds_of_a_moment_count_those_that_go_unwon():
    prizes = [{"name": "Car", "value": 9, "cost": 7, "moments": {"count": 10_000, "window": 1}}]
    game = des.Promotion(days=150, players={"daily_limit": 1, "earning": {1: 100_000}}, prizes=prizes)
    odds, uncertain = des.odds(game), des.odds(game.vary({"forecast.turnout": 1.1}))
    assert (row(odds, "Car")["ticket_chance"], odds.ceiling) == (pytest.approx(76.86 / 100_000, rel=1e-4), 70_000)
    # So few moments are won that their wins go by the plays. A play's chance is then simulated, and much the same.
    simulated = row(uncertain, "Car")
    error = (simulated["ticket_chance_high"] - simulated["ticket_chance_low"]) / 3.92
    assert simulated["ticket_chance"] == pytest.approx(76.86 / 100_000, abs=4.5 * error)
    assert row(uncertain, "Car")["ticket_chance_at_best"] == pytest.approx(10_000 / (150 * 86_400))


@pytest.mark.parametrize(
    ("terms", "ceiling"),
    [
        ({"limit": 3, "guaranteed": False}, 2 * 80),
        ({"limit": 3}, 3 * 80),
        ({"buy_missing": {"of": "A"}}, 80 + 4 * 5),
        ({"buy_missing": {"of": "B"}}, 80 + 5),
        ({"buy_missing": {}}, 80 + 6 * 5),
    ],
)
def test_the_ceiling_counts_costs_several_grand_prizes_and_bought_pieces(terms, ceiling):
    grand = {"value": 100, "cost": 80, "later_value": 5, **terms}
    assert des.odds(tickets(1, 2, pieces={"A": 2, "B": 5}, prizes=[], grand_prize=grand)).ceiling == ceiling


def test_the_workbook_is_ready_for_official_rules(tmp_path):
    game = tickets(1, 112_462_888_600, days=9, currency="USD", start="2027-03-01", releases=[{"piece": "Win", "on": 8}])
    book = openpyxl.load_workbook(des.odds(game).save(tmp_path / "odds.xlsx")[0])
    headings, first, _ = book["Odds"].iter_rows()
    assert [cell.value for cell in headings] == ["Prize", "Value", "Most wins", "One piece"]
    assert [cell.value for cell in first] == ["Win", 10, 1, "1 in 112,462,888,600"]
    assert (first[1].number_format, book["Odds by period"]["C2"].value.day) == ('"$"#,##0', 7)


def test_an_album_fits_a_screen():
    game = tickets(1, 2, pieces={"Sticker": {"kinds": 682, "each": 900}}, prizes=[], grand_prize={"value": 1})
    stickers = table_in(des.odds(game), "Print order, in short")[1]
    assert stickers == ["Sticker 1 to Sticker 682 (682 kinds)", "900 each", "1 in 682 each"]
