"""The compiled engine: every visit of a run, sorted by time, in one loop."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from des.core.errors import failure
from des.core.jit import by_number, compile_loop, rule, sources_hash
from des.core.model import Simulator
from des.core.streams import branch, run_key
from des.promotion.batches import in_batches
from des.promotion.calendar import day_of, new_buckets, plan_visits, player_of, sort_moments, time_of
from des.promotion.crowd import CLAIM, DRAW, turn_out
from des.promotion.ledger import Ledger, page
from des.promotion.pool import refill
from des.promotion.prizes import NOTHING, Draw, Hands, Prizes, award, collect, empty_hands, settle
from des.promotion.setup import Setup, State
from des.promotion.spec import Promotion
from des.promotion.steps import arrive, close, count_script, draw, draw_as_scripted


def simulator(game: Promotion) -> Simulator:
    play = _compile(tuple(prize.rule for prize in game.prizes if prize.rule))

    def loop(setup: Setup, books: Ledger, seed: int, span: range) -> None:
        ordered, playing = np.empty_like(setup.state.calendar.moments), np.full(1, NOTHING)
        try:
            play(setup.state, books, ordered, new_buckets(), playing, seed, span.start)
        except Exception as error:
            if playing[0] == NOTHING:
                raise
            raise failure(game.title, seed, playing[0], error) from error

    return in_batches(game, loop)


@rule
def _receive(prizes: Prizes, hands: Hands, ledger: Ledger, hand: int, got: Draw, claims: int, own_wins: Any) -> None:
    if collect(prizes, hands, hand, got.piece):
        for use in range(prizes.uses.shape[1]):
            settle(prizes, hands, ledger, hand, prizes.uses[got.piece, use, 0], got.time, claims)
    for number in range(len(prizes.own)):
        for _ in range(own_wins(number, got)):
            award(prizes, hands, ledger, hand, prizes.own[number], got.time, claims)


@lru_cache(maxsize=16)
def _compile(own_rules: tuple[Callable[[Draw], int], ...]) -> Callable[..., Any]:
    sources, own_wins = sources_hash("promotion"), by_number(own_rules)

    def play(
        state: State,
        books: Ledger,
        ordered: np.ndarray,
        buckets: np.ndarray,
        playing: np.ndarray,
        seed: int,
        first: int,
    ) -> None:
        _ = sources
        crowd, habits, script, prizes, row_of_total, roster, calendar, pool, hands = state
        for index in range(len(books.counts)):
            playing[0] = first + index
            key, ledger = run_key(seed, first + index), page(books, index)
            draws, claims = branch(key, DRAW), branch(key, CLAIM)
            players = turn_out(crowd, roster, key)
            refill(pool)
            empty_hands(prizes, hands, players)
            count_script(script, roster, ledger)
            visits = plan_visits(habits, roster, calendar, players, key)
            sort_moments(calendar.moments, visits, ordered, buckets)
            for line in range(len(script.player)):
                player, piece, time = script.player[line], script.piece[line], script.time[line]
                draw_as_scripted(pool, roster, ledger, player, int(time), piece)
                got = Draw(piece, hands.held[player], player, int(time) + 1, time)
                _receive(prizes, hands, ledger, player, got, claims, own_wins)
            for visit in range(visits):
                player, day, time = player_of(ordered[visit]), day_of(ordered[visit]), time_of(ordered[visit])
                hand = int(roster.hand[player])
                for _piece in range(arrive(habits, roster, calendar, ledger, player, key)):
                    piece = draw(pool, roster, ledger, player, day, draws)
                    if piece != NOTHING:
                        got = Draw(piece, hands.held[hand], player, day + 1, time)
                        _receive(prizes, hands, ledger, hand, got, claims, own_wins)
            close(pool, roster, hands, ledger, players, row_of_total)

    return compile_loop(play, built_in=not own_rules)
