"""Names, a drawn order, and the rules from clubs' sheets."""

import math

import numpy as np
import pytest

import des
from des.games.white_elephant.engines.processes import seating

NAMES = ["Host", "Aunt", "Niece", "Lodger"]
RATINGS = [[9, 2, 1, 6], [8, 5, 3, 4], [7, 6, 2, 9], [10, 1, 5, 3]]
DRAWN = des.WhiteElephant(guests=NAMES, order="random", strategies={"default": "always"})


def robberies(game, by, runs=40):
    """Each pair of thief and victim that turns up."""
    columns = ["guest", "victim_name"] if by == "name" else ["player", "victim"]
    logs = (des.replay(game, 1, run).events.query("event == 'steal'") for run in range(runs))
    return {frozenset(pair) for log in logs for pair in log[columns].to_numpy()}


def test_names_stand_in_place_of_a_count():
    assert DRAWN.players == 4 and DRAWN.vary({"guests": NAMES[:3]}).players == 3


def test_listed_guests_have_their_seats_figures():
    result = des.run(DRAWN.vary({"order": None}), 200, 1, workers=1)
    assert result.table("guests").equals(result.table("seats")[result.table("guests").columns])


def test_every_order_is_as_likely():
    runs, orders = 24_000, math.factorial(4)
    seats = des.run(DRAWN, runs, 1, workers=1).rows("guests")["seat"].to_numpy().reshape(runs, 4)
    _, counts = np.unique(seats, axis=0, return_counts=True)
    assert len(counts) == orders and np.abs(counts - runs / orders).max() < 4.5 * math.sqrt(runs / orders)
    assert np.argsort(seats[7]).tolist() == seating(DRAWN, 1, 7)


def test_a_name_follows_the_guest_and_a_number_stays_with_the_seat():
    by_name, by_seat = DRAWN.vary({"households": [["host", "Aunt "]]}), DRAWN.vary({"households": [[1, 2]]})
    assert {"Host", "Aunt"} not in robberies(by_name, "name") and {1, 2} in robberies(by_name, "seat")
    assert {"Host", "Aunt"} in robberies(by_seat, "name") and {1, 2} not in robberies(by_seat, "seat")


@pytest.mark.parametrize(("who", "column"), [("Aunt", "guest"), (3, "player")])
def test_so_does_a_strategy(who, column):
    game = DRAWN.vary({"strategies.seats": {who: "never"}})
    thieves = {
        thief for run in range(30) for thief in des.replay(game, 1, run).events.query("event == 'steal'")[column]
    }
    assert len(thieves) == 3 and who not in thieves


def test_ratings_and_the_gift_that_was_brought_follow_the_guest():
    game = DRAWN.vary({"tastes.ratings": RATINGS, "rules.own_gift": "avoided"})
    rows = des.run(game, 30, 1, workers=1).rows("guests").set_index(["run", "guest"])
    for run in range(30):
        moves = des.replay(game, 1, run).events.query("event in ('open', 'steal')")
        assert all(move.utility == RATINGS[NAMES.index(move.guest)][move.gift - 1] for move in moves.itertuples())
        opened = moves.query("event == 'open'").iloc[:-1]
        assert all(move.gift != NAMES.index(move.guest) + 1 for move in opened.itertuples())
        for guest, last in moves.groupby("guest").last().iterrows():
            expected = [last["player"], last["utility"], last["gift"] == NAMES.index(guest) + 1]
            assert rows.loc[(run, guest), ["seat", "utility", "own_gift"]].tolist() == expected


def test_a_tastes_function_knows_the_guest():
    game = DRAWN.vary({"tastes.function": lambda taste: taste.guest + 10 * (taste.gift == taste.guest)})
    rows = des.run(game, 20, 1, workers=1).rows("guests")
    assert (rows["utility"] == rows["guest"].map(NAMES.index) + 1 + 10 * rows["own_gift"]).all()


@pytest.mark.slow
def test_the_exact_engine_averages_over_the_orders():
    """Of two guests, whoever draws seat 2 takes the open gift, so each ends with either gift half of the time."""
    game = DRAWN.vary({"guests": NAMES[:2], "tastes.ratings": [[1, 3], [20, 10]]})
    guests = des.exact(game).table("guests")
    assert guests["seat"].tolist() == [1.5, 1.5] and guests["utility"].tolist() == [2, 15]
    # In best play seat 2 gets its favourite, and these two favour different gifts.
    assert guests["best_play"].tolist() == [3, 20]


def test_a_ratings_file_is_matched_to_the_guests_by_name(tmp_path):
    (tmp_path / "ratings.csv").write_text("guest,Atlas,Mug\nHost,1,2\nAunt,3,4\n")
    tastes = {"ratings": str(tmp_path / "ratings.csv")}
    assert des.WhiteElephant(guests=["aunt", "Host"], tastes=tastes).tastes.ratings == ((3, 4), (1, 2))
    assert des.WhiteElephant(tastes=tastes, households=[["Aunt", "Host"]]).homes(str) == [[2, 1]]
    with pytest.raises(des.InputError, match='"Host" rated the gifts, but is not among the guests'):
        des.WhiteElephant(guests=["Aunt", "Hots"], tastes=tastes)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"households": [["Host", "Ant"]]}, 'Did you mean "Aunt"'),
        ({"households": [["Host", "Aunt"], ["aunt", "Niece"]]}, "listed twice"),
        ({"households": [["Host & Aunt"]]}, "Put a comma between"),
        ({"households": [["Host", 2]]}, "mixes names and seats"),
        ({"households": [["Host", "Aunt"], [2, 3]], "order": None}, "seat 2 is listed twice"),
        ({"households": [["Host", "Aunt"]], "guests": ["Host", "Aunt", "Aunt"]}, '2 guests are named "Aunt"'),
        ({"strategies.seats": {"Host": "never", 2: "never"}}, "all by name, or all by seat"),
        ({"rules.times_held": 0}, "at least 1"),
    ],
)
def test_what_cannot_be_meant_is_refused(changes, words):
    with pytest.raises(des.InputError, match=words):
        DRAWN.vary(changes)


@pytest.mark.parametrize(
    ("players", "rules", "steals", "error"),
    [
        (5, {"steals_per_gift": "unlimited", "resteal": "not-straight-back", "times_held": 3}, 23.50163, 0.002),
        (5, {"resteal": "not-by-its-victim", "ending": "swap", "ending_needs_first_gift": True}, 10.6679, 0.002),
        (
            7,
            {"steals_per_gift": "unlimited", "steals_per_round": 3, "steals_per_closing_round": "unlimited"}
            | {"ending": "chain"},
            19.407143,
            0,
        ),
    ],
)
def test_the_clubs_rules_give_the_steals_of_a_separate_program(players, rules, steals, error):
    """Its first two figures are from 100,000 games, with that standard error, and the third is exact."""
    tastes = {"values": list(range(1, players + 1))}
    game, runs = (
        des.WhiteElephant(players=players, rules=rules, tastes=tastes, strategies={"default": "always"}),
        20_000,
    )
    found = des.run(game, runs, 1, workers=1).summary().loc["steals"]
    assert abs(found["mean"] - steals) < 4.5 * math.hypot(found["sd"] / runs**0.5, error)


def test_two_guests_pass_a_gift_to_and_fro_until_one_holds_it_a_third_time():
    rules = {"resteal": "any", "steals_per_gift": "unlimited", "times_held": 3}
    events = des.replay(des.WhiteElephant(players=2, rules=rules, strategies={"default": "always"}), 1).events
    moves = events.query("event != 'turn'")
    assert moves["event"].tolist() == ["open", *["steal"] * 4, "freeze", "open"]
    assert moves["player"].tolist() == [1, 2, 1, 2, 1, 1, 2]


@pytest.mark.parametrize("resteal", ["not-this-round", "not-by-its-victim", "not-straight-back", "any"])
def test_a_strategy_is_told_truly_whether_it_could_lose_a_gift(resteal):
    told = []

    def thief(turn):
        told.append((turn.safe[turn.favourite], turn.this_round[turn.favourite]))
        return turn.favourite

    rules = {"resteal": resteal, "ending": "chain", "times_robbed": 4, "steals_per_round": 4}
    game, seen = des.WhiteElephant(players=5, rules=rules, strategies={"default": thief}), set()
    for run in range(25):
        told.clear()
        takes = list(game.replay(1, run).events.query("event in ('steal', 'swap')").itertuples())
        for number, (take, (is_safe, this_round)) in enumerate(zip(takes, told, strict=True)):
            loss = next((later for later in takes[number + 1 :] if later.gift == take.gift), None)
            is_lost = loss is not None and loss.victim == take.player
            assert not (is_safe and is_lost) and (this_round or not (is_lost and loss.round == take.round))
            seen.add((is_safe, this_round))
    assert (True, False) in seen and ((False, True) in seen) == (resteal != "not-this-round")
