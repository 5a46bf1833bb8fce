"""The prize chart, against a published one and against figures worked out by hand."""

import math

import openpyxl
import pytest

import des
from tests.games.promotion.planning.test_odds import tickets
from tests.games.promotion.rules.test_fine_print import ANY, game, segments
from tests.present.fronts import table_in

# The prizes that were published at playthegameoflife.us for 22 million tickets: (quantity, value, pieces in the set).
GROCERY = [
    *[(2, 100_000, 6), (2, 50_000, 6), (3, 35_000, 5), (3, 20_000, 5), (4, 10_000, 5), (10, 5_000, 4), (10, 5_000, 4)],
    *[(10, 1_500, 4), (10, 1_000, 4), (10, 1_000, 4), (60, 500, 4), (100, 250, 4), (150, 100, 4), (150, 100, 4)],
    *[(400, 50, 4), (400, 50, 4), (1_000, 20, 4), (2_000, 10, 4), (7_500, 5, 4)],
    *[(125_000, 2, 1), (2_000_000, 0, 1), (292_755, 2.32, 1)],
]


def grocery():
    pieces, prizes = {}, []
    for number, (quantity, value, size) in enumerate(GROCERY):
        needs = [f"Rare {number}", *(f"Common {number}-{place}" for place in range(1, size))]
        pieces |= dict.fromkeys(needs, "rest") | {needs[0]: quantity}
        prizes.append({"name": f"Prize {number}", "needs": needs, "value": value, "cost": value // 2})
    players = {"daily_limit": 1, "earning": {20: 1_000_000}}
    keys = {"pool": {"size": 88_000_000}, "tickets": {"pieces": 4}, "currency": "USD"}
    return des.Promotion(days=91, pieces=pieces, prizes=prizes, players=players, **keys)


def chart_of(promotion, **options):
    return des.odds(promotion, **options).table("chart").set_index("prize")


def test_a_grocers_chart_has_its_published_total_and_odds(tmp_path):
    odds = des.odds(grocery(), tickets=[50, 20])
    chart, printed = odds.table("chart"), odds.game.print_order
    car, total = chart.iloc[0], chart.iloc[-1]
    assert list(chart)[:5] == ["prize", "quantity", "value", "total_value", "one_in"]
    assert (round(car["one_in"]), car["odds_of"], car["piece"]) == (11_000_000, "rarest piece", "Rare 0")
    assert (total["prize"], total["quantity"], round(total["total_value"])) == ("Total", 2_429_579, 1_771_692)
    assert total["chance"] == pytest.approx(1 - (1 - 2_429_579 / 88e6) ** 4)
    assert odds.ceiling < total["total_value"] / 2
    for count in 20, 50:  # By inclusion and exclusion, over the rare piece and five common ones.
        share = printed["Common 0-1"] / 88e6
        missing = [(-1) ** kinds * math.comb(5, kinds) for kinds in range(6)]
        with_rare = [(1 - kinds * share) ** (4 * count - 1) * 4 * count * 2 / 88e6 for kinds in range(6)]
        assert car[f"with_{count}_chance"] == pytest.approx(
            sum(map(math.prod, zip(missing, with_rare, strict=True))), rel=1e-4
        )
    book = openpyxl.load_workbook(odds.save(tmp_path / "odds.xlsx")[0])
    assert book.sheetnames[0] == "Prize chart"
    assert [cell.value for cell in book.worksheets[0][2]][1:5] == [
        2,
        100_000,
        200_000,
        "1 in 11,000,000 (rarest piece)",
    ]


def test_the_console_leads_with_the_chart_and_takes_a_list_of_tickets(command):
    out = command("odds street-sets --tickets 5,21 --runs 30").out
    assert out.index("Quantity") < out.index("With 5 pieces") < out.index("With 21") < out.index("Maximum liability")
    assert "could be one count or several" in command("odds street-sets --tickets 1,500").err


def test_an_instant_win_goes_by_its_stock_and_a_set_by_its_rarest_piece():
    prizes = [
        {"name": "TV", "needs": "Win", "value": 300, "limit": 10},
        {"name": "Pair", "needs": ["Win", "Lose"], "value": 1},
    ]
    players = {"daily_limit": 1, "earning": {1: 10_000}}
    chart = chart_of(tickets(1, 2, players=players).vary({"pieces": {"Win": 1_000, "Lose": 9_000}, "prizes": prizes}))
    assert list(chart["quantity"]) == [10, 1_000, 1_010]
    assert list(chart["one_in"]) == pytest.approx([1_000, 10, 10], rel=1e-3)


def test_an_unlimited_pool_gives_expected_quantities_and_says_so():
    odds = des.odds(game([{"needs": "A", "value": 3}, {"needs": "B", "limit": 900}], tickets=5, players=100))
    chart = odds.table("chart")
    assert list(chart["quantity"]) == pytest.approx([50, 900, 950])
    assert list(chart["is_expected"]) == [True, False, True]
    assert "expected 50" in odds._repr_html_()


def test_slots_and_counters_give_one_tickets_odds():
    slots = [{"odds": {"A": 9, "C": 91}}, {"odds": {"A": 35, "B": 65}}]
    pack = game([{"needs": "A", "limit": 10**9}, {"needs": ["A", "B"], "limit": 10**9}])
    odds = des.odds(pack.vary({"tickets.slots": slots}), runs=30, tickets=2)
    assert list(odds.table("pieces")["one_in"]) == pytest.approx([2 / 0.44, 2 / 0.65, 2 / 0.91])
    no_a, no_b, neither = 0.91 * 0.65, 0.35, 0
    assert odds.table("chart")["with_2_chance"][1] == pytest.approx(1 - no_a**2 - no_b**2 + neither)
    assert odds.table("chart")["chance"][1] == pytest.approx(1 - no_a)


@pytest.mark.slow
def test_a_drawing_depends_on_its_entries_and_gives_the_forecasts_figure():
    drawings = [{"drawing": {"on": [2, 4], "winners": 3}}, {"drawing": {"entries": ["A"]}, "per_player": 1}]
    odds = des.odds(game(drawings, tickets=2, players=150, days=4).vary({"players.open_rate": 0.5}))
    weekly, finale, total = odds.table("chart").to_dict("records")
    assert (weekly["quantity"], weekly["odds_of"], finale["quantity"], total["quantity"]) == (6, "one entry", 1, 7)
    for row, chance in (weekly, 3 / 300), (finale, 1 / 60):
        assert abs(row["chance"] - chance) < row["chance_high"] - row["chance_low"] < 0.02 * chance
    page = odds._repr_html_()
    assert "depend on entries; forecast" in page and "At most 1 for each player" in page
    assert table_in(odds, "Odds")[1][3] == "depend on entries"


@pytest.mark.slow
def test_moments_and_pieces_share_the_overall_odds_of_an_opened_ticket():
    prizes = [{"moments": {"each_day": 20, "hours": [0, 12]}}, {"needs": "A"}]
    timed, instant, total = chart_of(game(prizes, players=2_000, days=2).vary({"players.open_rate": 0.5})).to_dict(
        "records"
    )
    assert timed["chance"] == pytest.approx(40 / 2_000, rel=0.005)
    assert total["chance"] == pytest.approx(1 - 0.98 * 0.9, rel=0.002)
    assert abs(instant["quantity"] - 200) < instant["quantity_high"] - instant["quantity_low"] < 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "chance"),
    [
        ({"players.open_rate": 0.5}, 20 / 500),
        ({"players": segments(Gold=400, Tin=600), "prizes.P0.value": {"Gold": 1}}, 20 / 400),
        ({"prizes.P0.gives_tickets": 10}, 20 / 1_200),
    ],
    ids=["unopened", "tiers", "free"],
)
def test_a_stock_is_shared_between_the_tickets_that_can_win_it(changes, chance):
    row = chart_of(game([{"needs": "A", "limit": 20}], players=1_000).vary(changes)).iloc[0]
    assert row["chance"] == pytest.approx(chance, rel=0.05)


def test_tiers_count_their_highest_value_and_the_liability_their_highest_cost():
    prize = {"name": "P", "value": {"Gold": 25, "Diamond": 100}, "cost": {"Gold": 20, "Diamond": 70}} | ANY
    keys = {"players": segments(Gold=2, Diamond=1), "prizes": [prize], "pool": {"size": 10}}
    budget = {"fixed": {"Agency": 50}, "per_claim": 2, "contingency": 0.5}
    odds = des.odds(game([], budget=budget).vary(keys | {"tickets.print_cost": 3}))
    assert (odds.chart["total_value"].iloc[-1], odds.ceiling) == (1_000, 700)
    assert odds.total_ceiling == (700 + 30 + 50 + 20) * 1.5
    assert "up to 1,000" in odds._repr_html_()


def test_a_players_odds_of_a_prize_that_shares_a_cap_are_only_a_bound():
    capped = game(
        [{"needs": "A"}, {"needs": "B"}], pool={"size": 10**9}, caps=[{"prizes": ["P0", "P1"], "per_player": 1}]
    )
    first, _, either = des.odds(capped, tickets=5).prizes.to_dict("records")
    assert math.isnan(first["player_chance"]) and first["player_chance_at_best"] == pytest.approx(1 - 0.9**5)
    assert either["player_chance"] == pytest.approx(1 - 0.8**5)


def test_odds_that_need_a_simulation_are_withheld_where_hardly_a_ticket_is_forecast():
    keys = {"pool": {"size": 20}, "tickets.pieces": 2, "tickets.distinct": True}
    nobody = {"players": {"segments": [{"count": 1, "visit_chance": 0.2}]}}
    assert math.isnan(chart_of(game([{"needs": "A"}]).vary(keys | nobody))["one_in"].iloc[0])
