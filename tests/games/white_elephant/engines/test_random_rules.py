"""Properties of games under random rules. The referee knows the rules from the manual, and reads only the log."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

import des
from des.games.white_elephant.engines.processes import seating
from des.games.white_elephant.exact.tree import BestPlay, PlayOuts
from des.games.white_elephant.rules import moves as rules
from des.games.white_elephant.rules.setup import new_party
from des.games.white_elephant.spec.strategies import BUILT_IN, SIMPLE

UNPRACTISED = [name for name in BUILT_IN if name != "rational"]
SEEDS = st.integers(0, 2**63 - 1)


def examples(count):
    return settings(max_examples=count, derandomize=True, deadline=None, database=None)


@st.composite
def games(draw, most_players=7, strategies=UNPRACTISED, fixed=False, most_steals=3):
    players = draw(st.integers(1, most_players))
    gifts = players + draw(st.integers(0, 1))
    limit = st.sampled_from([*range(1, most_steals + 1), "unlimited", "unlimited", 0])
    house = {
        "steals_per_gift": limit,
        "steals_per_round": limit,
        "times_robbed": limit,
        "steals_per_gift_per_round": st.sampled_from(["unlimited", "unlimited", 1, 2, 2, 0]),
        "resteal": st.sampled_from(["not-this-round", "not-by-its-victim", "not-straight-back", "any"]),
        "turn": st.sampled_from(["steal-or-open", "steal-or-open", "open-then-swap"]),
        "ending": st.sampled_from(["none", "swap", "chain", "reverse"]),
        "second_turns": st.integers(1, players),
        "own_gift": st.sampled_from(["allowed", "avoided"]),
        "stale_lock": st.booleans(),
        "times_held": st.sampled_from(["unlimited", "unlimited", 2, 2, 3, 1]),
        "ending_needs_first_gift": st.booleans(),
        "steals_per_closing_round": st.one_of(st.none(), limit),
    }
    row = st.lists(st.integers(0, 4), min_size=gifts, max_size=gifts)
    tastes = [{"values": row}, {"ratings": st.lists(row, min_size=players, max_size=players)}]
    if not fixed:
        tastes = [{"common": st.floats(0, 1)}, {"hits": st.floats(0, 1)}, *tastes]
    seats = [{"name": name, "rollouts": 2} if name == "look-ahead" else name for name in strategies]
    seats.append({"name": "threshold", "by_wrapped": [0.2, 2, 0.6]})
    plays = {"seats": {seat: draw(st.sampled_from(seats)) for seat in range(1, players + 1)}}
    if draw(st.booleans()):
        plays = {"seats": {1: plays["seats"][1]}, "mix": draw(st.lists(st.sampled_from(seats), min_size=1, max_size=2))}
    homes = draw(st.lists(st.integers(0, 4), min_size=players, max_size=players)) if draw(st.booleans()) else []
    households = [[seat for seat, its in enumerate(homes, 1) if its == home] for home in set(homes)]
    guests = [f"Guest {letter}" for letter in "ABCDEFG"[:players]] if draw(st.booleans()) else None
    if guests:
        households = [[guests[seat - 1] for seat in home] if draw(st.booleans()) else home for home in households]
        if draw(st.booleans()):
            plays["seats"] = {guests[seat - 1]: strategy for seat, strategy in plays["seats"].items()}
    if "rational" in strategies:
        plays["practice_games"] = 100
    try:
        return des.WhiteElephant(
            players=players,
            guests=guests,
            order=draw(st.sampled_from(["as-listed", "random"])),
            gifts=gifts,
            rules=draw(st.fixed_dictionaries(house)),
            tastes=draw(st.one_of(map(st.fixed_dictionaries, tastes))),
            strategies={**plays, "ties": draw(st.sampled_from(["first-opened", "earliest-seat"]))},
            households=households,
        )
    except des.InputError as error:
        assert "for ever" in str(error) or "must keep one seat" in str(error)
        reject()


def reached(count, limit):
    return limit != "unlimited" and count >= limit


class Referee:
    def __init__(self, game, seated):
        """`seated` has each seat's place in the list of guests, from 0."""
        self.game, self.rules = game, game.rules
        self.place = dict(enumerate(seated, 1))
        self.holdings, self.first_gift, self.lost = Counter(), {}, set()
        self.holder, self.steals, self.robbed = {}, Counter(), Counter()
        self.round, self.taken, self.taken_before = 0, [], []
        seats = list(range(1, game.players + 1))
        closing = {"none": [], "reverse": seats[::-1]}.get(game.rules.ending, seats[: game.rules.second_turns])
        self.starters, self.next_up = seats + closing, None

    def gift_of(self, player):
        return next((gift for gift, holder in self.holder.items() if holder == player), None)

    def strategies(self, player):
        listed = self.place[player] if self.game.strategies.is_by_name else player - 1
        return {strategy.name for strategy in self.game.seat_choices[listed]}

    def live_together(self, *players):
        names = {self.game.guests[self.place[player]] for player in players} if self.game.guests else {None}
        return any(set(players) <= set(household) or names <= set(household) for household in self.game.households)

    def hand(self, gift, player):
        self.holder[gift] = player
        self.holdings[gift, player] += 1
        self.first_gift.setdefault(player, gift)

    def is_frozen(self, gift):
        held = any(reached(self.holdings[gift, player], self.rules.times_held) for player in self.place)
        return held or reached(self.steals[gift], self.rules.steals_per_gift)

    def takeable(self, player):
        mine = self.gift_of(player)
        barred = {
            "not-this-round": self.taken,
            "not-by-its-victim": [gift for gift, victim in self.lost if victim == player],
            "not-straight-back": self.taken[-1:],
            "any": [],
        }[self.rules.resteal]
        if self.rules.stale_lock and not self.taken:
            barred = self.taken_before
        closing_limit = self.rules.steals_per_closing_round if self.round > self.game.players else None
        if reached(len(self.taken), self.rules.steals_per_round if closing_limit is None else closing_limit):
            return []
        if self.is_frozen(mine) if mine else self.rules.turn == "open-then-swap":
            return []
        return [
            gift
            for gift, holder in self.holder.items()
            if holder != player
            and not self.live_together(holder, player)
            and not reached(self.taken.count(gift), self.rules.steals_per_gift_per_round)
            and gift not in barred
            and not self.is_frozen(gift)
            and not reached(self.robbed[holder], self.rules.times_robbed)
        ]

    def turn(self, row):
        if self.next_up is None:
            self.next_up, self.round = self.starters.pop(0), self.round + 1
            self.taken, self.taken_before, self.lost = [], self.taken, set()
            needs_first = self.rules.ending_needs_first_gift and self.round > self.game.players
            assert (row.event == "skip") == (needs_first and self.gift_of(row.player) != self.first_gift[row.player])
        assert (row.player, row.round) == (self.next_up, self.round)

    def skip(self, row):
        assert self.next_up is None
        self.turn(row)
        self.next_up = None

    def open(self, row):
        assert self.gift_of(row.player) is None and row.gift not in self.holder
        if self.strategies(row.player) == {"always"}:
            assert not self.takeable(row.player)
        if self.rules.own_gift == "avoided" and len(self.holder) < self.game.gift_count - 1:
            assert row.gift != self.place[row.player] + 1
        self.hand(row.gift, row.player)
        self.next_up = row.player if self.rules.turn == "open-then-swap" else None

    def take(self, row):
        assert row.gift in self.takeable(row.player) and self.holder[row.gift] == row.victim
        table, gifts = self.game.tastes.fixed_worths(self.game.players), self.takeable(row.player)
        if self.game.strategies.ties == "earliest-seat":
            gifts.sort(key=self.holder.get)
        if table and self.strategies(row.player) <= set(SIMPLE):
            assert row.gift == max(gifts, key=lambda gift: table[self.place[row.player]][gift - 1])
        mine = self.gift_of(row.player)
        assert row.event == ("swap" if mine else "steal")
        self.hand(row.gift, row.player)
        self.next_up = row.victim
        self.lost.add((row.gift, row.victim))
        self.steals[row.gift] += 1
        self.robbed[row.victim] += 1
        self.taken.append(row.gift)
        if mine:
            assert row.given == mine
            self.hand(mine, row.victim)
            if not (self.rules.ending == "chain" and self.round > self.game.players):
                self.next_up = None

    def keep(self, row):
        assert row.gift == self.gift_of(row.player)
        self.next_up = None

    def freeze(self, row):
        assert self.is_frozen(row.gift)

    def watch(self, events):
        steps = {"steal": self.take, "swap": self.take, "pass": self.keep}
        for row in events.itertuples():
            (steps.get(row.event) or getattr(self, row.event))(row)
        assert not self.starters and self.next_up is None


@pytest.mark.slow
@examples(400)
@given(games(strategies=BUILT_IN), SEEDS)
def test_every_game_ends_by_the_rules_with_one_gift_each(game, seed):
    replay, referee = des.replay(game, seed, 3), Referee(game, seating(game, seed, 3))
    events = replay.events
    referee.watch(events)
    assert sorted(referee.holder.values()) == list(range(1, game.players + 1))
    assert referee.steals.total() == replay.metrics["steals"] <= game.rules.most_steals(game.players)
    assert (events["event"] == "freeze").sum() == sum(map(referee.is_frozen, referee.holder))
    assert events["time"].is_monotonic_increasing
    assert events["time"].iloc[-1] == pytest.approx(replay.metrics["minutes"])
    seats = game.simulator("simpy")(seed, range(3, 4)).tables["seats"].columns
    gifts = [referee.gift_of(seat) for seat in range(1, game.players + 1)]
    assert seats["gift_steals"][:, 0].tolist() == [referee.steals[gift] for gift in gifts]
    assert seats["own_gift"][:, 0].tolist() == [gift == referee.place[seat] + 1 for seat, gift in enumerate(gifts, 1)]
    assert replay.metrics["gini"] == pytest.approx(des.fairness.gini(seats["utility"]), abs=1e-9)


@pytest.mark.slow
@examples(200)
@given(games(strategies=BUILT_IN), SEEDS, st.integers(0, 10**9))
def test_the_engines_agree_to_the_bit(game, seed, first):
    game = game.vary({"measures": ["top_third", "efficiency", "envy"]})
    slow, fast = (game.simulator(engine)(seed, range(first, first + 6)) for engine in ("simpy", "compiled"))
    np.testing.assert_equal(slow.metrics, fast.metrics)
    for name, table in slow.tables.items():
        np.testing.assert_equal(table.columns, fast.tables[name].columns)


@examples(50)
@given(games())
def test_a_description_rebuilds_its_game(game):
    assert des.WhiteElephant(**game.describe()) == game


def count_one_by_one(game, party):
    if rules.is_over(party):
        return 1
    total, twin = 0, new_party(game)
    for move in range(rules.OPEN, party.opened):
        if rules.is_legal(party, move):
            rules.copy_position(party, twin)
            rules.play(twin, move)
            total += count_one_by_one(game, twin)
    return total


@examples(120)
@given(games(most_players=4, most_steals=2))
def test_merging_like_positions_does_not_change_the_count(game):
    count = PlayOuts(game).solve()
    if count is None or count > 3_000:
        reject()
    assert count == count_one_by_one(game, new_party(game))


class BestPlayUnmerged(BestPlay):
    def key(self, party):
        return object()


@examples(60)
@given(games(most_players=3, fixed=True, most_steals=2))
def test_merging_like_positions_does_not_change_best_play(game):
    count, merged = PlayOuts(game).solve(), BestPlay(game).solve()
    if merged is None or count > 300:
        reject()
    assert merged == pytest.approx(BestPlayUnmerged(game).solve())


@pytest.mark.slow
@examples(40)
@given(games(most_players=3, strategies=("proportional", *SIMPLE), fixed=True, most_steals=2))
def test_exact_seat_values_are_what_simulation_finds(game):
    runs = 20_000
    exact, result = des.exact(game), des.run(game, runs, 1, workers=1)
    for name, row in result.summary().iterrows():
        assert abs(exact.metrics[name] - row["mean"]) <= 4.5 * row["sd"] / runs**0.5 + 1e-9, name
    for table, label in [("seats", "seat"), *([("guests", "guest")] if game.guests else [])]:
        columns = ["utility", "rank", "favourite", "least_favourite", "gift_steals", "own_gift"]
        rows = result.rows(table).set_index(label)[columns].astype(float).groupby(label)
        misses = (exact.table(table).set_index(label)[columns] - rows.mean()).abs()
        assert (misses <= 4.5 * rows.sem() + 1e-9).all(axis=None)
