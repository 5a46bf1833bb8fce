"""From a spec to the records that the rules work on."""

from collections.abc import Callable
from statistics import NormalDist
from typing import Any

import numpy as np

from des.games.white_elephant.rules.look_ahead import MOST_MOVES, ImaginedGame
from des.games.white_elephant.rules.moves import UNLIMITED, Party, start
from des.games.white_elephant.rules.own import Memory, TurnArrays
from des.games.white_elephant.rules.rational import Prospects
from des.games.white_elephant.rules.steps import (
    Room,
    Thinking,
    think_ahead,
    think_ahead_of_the_rational,
    think_rationally,
)
from des.games.white_elephant.rules.strategies import OWN, Strategies
from des.games.white_elephant.rules.tastes import SMOOTH, Pile, in_full_lanes
from des.games.white_elephant.spec.house_rules import LIMITS
from des.games.white_elephant.spec.party import PartySpec
from des.games.white_elephant.spec.strategies import BUILT_IN, SIMPLE, Strategy


def new_room(game: PartySpec, prospects: Prospects | None = None) -> Room:
    """`prospects` are for a game with rational players."""
    return Room(
        party=new_party(game),
        pile=new_pile(game),
        strategies=new_strategies(game),
        prospects=prospects or Prospects(1),
        twin=new_party(game),
        imagined=_imagined_game(game),
        memory=Memory(game.players, peeks=game.strategies.peeking),
    )


def new_party(game: PartySpec) -> Party:
    rules = game.rules
    given = {key: getattr(rules, key) for key in LIMITS} | {"steals_per_closing_round": rules.closing_limit}
    limits = {key: limit if isinstance(limit, int) else UNLIMITED for key, limit in given.items()}
    rare_limits = min(limits["times_robbed"], limits["steals_per_gift_per_round"]) < UNLIMITED
    bars_victims = rules.resteal == "not-by-its-victim"
    party = Party(
        game.players,
        players=game.players,
        gifts=game.gift_count,
        rounds=game.players + rules.closing_turns(game.players),
        **limits,
        bars_round=rules.resteal == "not-this-round",
        bars_victims=bars_victims,
        bars_straight_back=rules.resteal == "not-straight-back",
        stale_lock=rules.stale_lock,
        opens_first=rules.turn == "open-then-swap",
        chains=rules.ending == "chain",
        reverses=rules.ending == "reverse",
        needs_first_gift=rules.ending_needs_first_gift,
        avoids_own=rules.own_gift == "avoided",
        draws_order=game.order == "random",
        ties_by_seat=game.strategies.ties == "earliest-seat",
        has_rare_bars=bool(rare_limits or bars_victims or rules.stale_lock or game.households or rules.takeable),
        keeps_history=bars_victims or rules.ending_needs_first_gift or limits["times_held"] < UNLIMITED,
        handicap=[np.inf, 0.0],
        household=_home_of_each(game.homes(int), game.players),
        family=_home_of_each(game.homes(str), game.players),
        guest=list(range(game.players)),
    )
    start(party)
    return party


def _home_of_each(homes: list[list[int]], players: int) -> list[int]:
    """A household goes by its first member's number."""
    firsts = {member: min(home) for home in homes for member in home}
    return [firsts.get(member, member) for member in range(1, players + 1)]


def new_pile(game: PartySpec) -> Pile:
    """Ratings, and the values from a user's function, are a blend of opinion alone."""
    tastes, ratings = game.tastes, game.tastes.fixed_worths(game.players)
    uniforms = [0.0] * in_full_lanes(game.players)
    if ratings:
        opinions = [value for column in zip(*ratings, strict=True) for value in (0.0, *column)]
        return Pile(
            game.gift_count, opening_uniforms=uniforms, is_rated=True, opinions=opinions.copy(), ratings=opinions
        )
    return Pile(
        game.gift_count,
        opening_uniforms=uniforms,
        opinions=[0.0] * in_full_lanes(game.gift_count * (game.players + 1)),
        common=0.0 if tastes.function else tastes.shared,
        hits=_hits(game),
    )


def new_strategies(game: PartySpec) -> Strategies:
    """The rows are the mix, and then each seat's own."""
    mix, seats = game.strategies.mix or (), game.seat_strategies
    listed = [*mix, *(strategy or Strategy(name="never") for strategy in seats)]
    shares = [part.share for part in mix]
    rows = [0 if strategy is None else len(mix) + seat for seat, strategy in enumerate(seats)]
    return Strategies(
        len(listed),
        mixed=len(mix),
        chance=[share / sum(shares[row:]) if share else 0.0 for row, share in enumerate(shares)],
        row=rows.copy(),
        listed_row=rows,
        follow_guests=game.strategies.is_by_name,
        kind=[_kind(strategy, game.own_strategies) for strategy in listed],
        setting=[_settings(strategy, game) for strategy in listed],
    )


def thinking_of(game: PartySpec) -> Thinking:
    ahead = think_ahead_of_the_rational if game.strategies.default.name == "rational" else think_ahead
    return Thinking(think_rationally if game.has_rational_play else None, ahead if game.rollouts else None)


def new_turn_arrays(game: PartySpec) -> TurnArrays:
    kinds = (float, bool, np.int64, np.int64, bool, bool)
    by_gift = [np.zeros(game.players, kind) for kind in kinds]
    return TurnArrays._make([*by_gift, np.zeros(game.players + 1, np.int64), np.zeros(game.gift_count)])


def _imagined_game(game: PartySpec) -> ImaginedGame:
    tastes, common, default = game.tastes, game.tastes.shared, game.strategies.default
    rival = default if default.name in SIMPLE and not game.strategies.mix else Strategy(name="above-average")
    return ImaginedGame(
        max(game.players, MOST_MOVES),
        totals=[0.0] * MOST_MOVES,
        squares=[0.0] * MOST_MOVES,
        parcels=[0] * game.gift_count,
        rival_kind=_kind(rival, ()),
        rival_setting=_settings(rival, game),
        # The correlation of two players' values under the blend. Ratings are private, so they get the default's.
        agreement=1.0 if tastes.values else common**2 / (common**2 + (1 - common) ** 2),
        knows_blend=tastes.is_blend,
        common=common,
        hits=_hits(game),
    )


def _hits(game: PartySpec) -> float:
    return SMOOTH if game.tastes.hits is None else game.tastes.hits


def _kind(strategy: Strategy, own: tuple[Callable[..., Any], ...]) -> int:
    return BUILT_IN.index(strategy.name) if strategy.name else OWN + own.index(strategy.function)


def _settings(strategy: Strategy, game: PartySpec) -> list[float]:
    """For each count of open gifts."""
    if listed := strategy.by_wrapped:
        return [listed[min(max(game.gift_count - opened, 1), len(listed)) - 1] for opened in range(game.players + 1)]
    # The learner's risk becomes the standard deviations above the mean that leave that chance beyond them.
    setting = -NormalDist().inv_cdf(strategy.setting) if strategy.name == "learner" else float(strategy.setting)
    return [setting] * (game.players + 1)
