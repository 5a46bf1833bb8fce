import pytest

import des
from des.games.white_elephant.views.card import rules_card
from des.present.blocks import Document
from des.present.render.html import as_page

CLUB = des.WhiteElephant(
    guests=["Host", "Aunt", "Niece", "<b>Lodger"],
    order="random",
    households=[["aunt", "Niece"]],
    card={"price_limit": "$25", "lines": ["Doors open at six, sharp."]},
)


def test_the_card_has_the_couples_the_price_limit_and_the_hosts_lines():
    card = rules_card(CLUB, 1)
    assert "The price limit is $25 for a gift." in card.lines[0] and card.lines[-1] == "Doors open at six, sharp."
    assert "You cannot take a gift from your own household: Aunt and Niece." in card.lines
    page = as_page(Document("Party", [card]))
    assert "&lt;b&gt;Lodger" in page and "<b>Lodger" not in page


@pytest.mark.parametrize("seed", range(3))
def test_the_order_is_that_of_the_seeds_first_game(seed):
    card = rules_card(CLUB, seed)
    starters = des.replay(CLUB, seed, 0).events.groupby("round")["guest"].first()
    assert card.names == starters.tolist() and card.heading == f"The order, drawn with seed {seed}"


def test_listed_guests_keep_their_order_and_seats_become_names():
    card = rules_card(CLUB.vary({"order": None, "households": [[1, 3]]}), 1)
    assert card.names == list(CLUB.guests) and "household: Host and Niece." in " ".join(card.lines)


@pytest.mark.parametrize(
    ("rules", "words", "absent"),
    [
        ({"times_held": 3, "steals_per_gift": "unlimited"}, "come to the same person 3 times is frozen", "no limit"),
        ({"resteal": "not-by-its-victim"}, "any gift that was taken from you in this round", "only once"),
        ({"ending": "swap", "ending_needs_first_gift": True}, "holds the first gift that it got", "chain"),
        ({"ending_needs_first_gift": True}, "The game ends when", "first gift"),
        ({"ending": "chain", "steals_per_round": 1, "steals_per_closing_round": "unlimited"}, "does not hold", "stops"),
        ({"ending": "swap", "steals_per_round": 0, "steals_per_closing_round": 1}, "may swap", "steal an open one"),
        ({"steals_per_gift": 0, "own_gift": "avoided"}, "Do not open the gift that you brought", "steal an open one"),
    ],
)
def test_each_rule_is_told_just_where_it_holds(rules, words, absent):
    told = " ".join(rules_card(des.WhiteElephant(players=4, rules=rules), 1).lines)
    assert words in told and absent not in told


def test_a_frozen_gift_is_named_when_a_game_is_watched():
    gifts = ["Atlas", "Mug", "Socks", "Tea"]
    replay = des.replay(CLUB.vary({"gift_names": gifts, "rules.steals_per_gift": 1, "strategies.default": "always"}), 1)
    frozen = replay.events.query("event == 'freeze'").iloc[0]
    steps = list(des.document(replay).blocks[0].steps())
    step = next(step for step in steps if "freezes" in step.lines[0])
    assert step.lines == [f"That freezes {frozen['gift_name']}: {frozen['guest']} keeps it for good."]
    assert step.changes == {f"{frozen['player']}. {frozen['guest']}": f"{frozen['gift_name']} (frozen)"}
