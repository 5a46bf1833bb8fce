"""Each real preset does what its comments say."""

import numpy as np
import pytest

import des
from tests.games.promotion.games import close_to


def played(preset, runs=200):
    return des.run(des.load(preset), runs, seed=1, workers=1)


def test_the_grocers_pear_is_never_won_before_week_five():
    result = played("grocery-board")
    assert np.nanmin(result.values("grand_prize_day")) >= 29
    assert close_to(result.summary().loc["pieces_issued"], 4 * 6 * (600 * 1.2 * 2.9 + 3000 * 0.08 * 8))
    assert set(result.values("print_cost")) == {124_000 / 4 * 0.03}


def test_the_cafe_loses_the_gift_cards_that_fall_at_night():
    game, wins = des.load("instant-win"), played("instant-win").table("prizes").set_index("prize")
    plays_in_ten_minutes = np.array(game.players.hours) / sum(game.players.hours) * 15_900 / 28 / 6
    assert wins.loc["Gift card", "wins"] == pytest.approx(60 * (1 - np.exp(-plays_in_ten_minutes)).mean(), rel=0.1)
    assert 2_970 < wins.loc["Coffee", "wins"] < 3_000  # those of the last night are never played for


def test_the_album_sells_its_packs_and_needs_its_swaps():
    assert set(played("sticker-album", 20).values("revenue")) == {6_300 * 0.8}
    alone = des.load("sticker-album").vary({"trading": None, "grand_prize.buy_missing": None})
    assert not des.run(alone, 20, seed=1).values("grand_prize_won").any()  # one collector needs 966 packs


def test_the_banner_never_passes_hard_pity():
    draws = des.replay(des.load("gacha-banner"), seed=1).events.query("event == 'draw'")
    legends_before = (draws["piece"] != "Trinket").groupby(draws["player"]).transform(lambda hit: hit.cumsum() - hit)
    assert 74 < draws.groupby(["player", legends_before]).size().max() <= 90


@pytest.mark.slow
def test_the_casino_holds_back_every_ace():
    events = des.replay(des.load("casino-month"), seed=1).events
    assert events.query("event == 'draw' and piece == 'Ace'")["date"].min() >= "2027-03-15"
    assert list(events.query("event == 'release'")["date"]) == ["2027-03-15", "2027-03-22"]
    assert (events["event"] == "boost").sum() == 9


@pytest.mark.slow
def test_the_tiered_casino_draws_every_sunday_and_nobody_wins_twice_in_a_week():
    wins = des.replay(des.load("casino-tiers"), seed=1).events.query("event == 'prize'")
    drawn = wins[wins["prize"].isin(["Sunday cash", "Finale"])]
    assert drawn["day"].value_counts().to_dict() == {7: 5, 14: 5, 21: 5, 28: 6}
    assert not drawn.duplicated(["day", "player"]).any()
    assert set(wins.query("prize == 'Free play'")["amount"]) == {7, 17.5, 35}


@pytest.mark.slow
def test_the_daily_win_gives_one_instant_prize_a_person_and_every_pair_of_headphones():
    events = des.replay(des.load("daily-win"), seed=1).events
    wins = events[events["event"].isin(["prize", "prize unclaimed"]) & (events["prize"] != "Trip")]
    assert len(wins) == wins["player"].nunique() == 630
    assert events.query("prize == 'Headphones'")["amount"].sum() == 30 * 95
