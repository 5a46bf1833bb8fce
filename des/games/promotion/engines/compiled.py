"""The compiled engine: every visit of a run, sorted by time, in one loop."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from des.core.errors import failure
from des.core.intrinsics import as_index, prefetch, read_only
from des.core.jit import rule
from des.core.loops import cached_loop, compile_loop
from des.core.own_rules import adopt, by_number
from des.games.promotion.engines.batches import Loop
from des.games.promotion.engines.setup import Setup
from des.games.promotion.rules import SOURCES
from des.games.promotion.rules.calendar import at_place, new_buckets, player_of, sort_stamps, time_of
from des.games.promotion.rules.drawings import hold_drawings, is_drawing_due
from des.games.promotion.rules.hands import Hands, fetch_hand
from des.games.promotion.rules.ledger import Ledger, ledger_of_run
from des.games.promotion.rules.prizes import NOTHING, Draw
from des.games.promotion.rules.run import begin, close
from des.games.promotion.rules.state import Extras, State
from des.games.promotion.rules.tickets import PendingDraws, draw_as_scripted, new_pending_draws
from des.games.promotion.rules.visit import hand_out, visit
from des.games.promotion.spec.promotion import PromotionSpec

_MOST_PENDING = 256
_CACHED_PLAYERS, _AHEAD = 8_000, 8  # past this many players, their data is fetched this many visits before its use


class Scratch(NamedTuple):
    pending: PendingDraws
    full: int
    """So many pending draws are handed out at a time."""
    spare: np.ndarray
    buckets: np.ndarray
    playing: np.ndarray
    """One entry: the run in progress, for the error if a user's rule fails."""


def loop_of(game: PromotionSpec) -> Loop:
    play = _compile(tuple(adopt(prize.rule) for prize in game.prizes if prize.rule))

    def loop(setup: Setup, books: Ledger, seed: int, span: range) -> None:
        pending = new_pending_draws(_MOST_PENDING + setup.most_drawn)
        # Where players may quit or win free tickets, each visit must know how the one before it ended.
        full = 1 if setup.state.habits.quit_chance.any() or game.has_free_tickets else _MOST_PENDING
        spare = np.empty_like(setup.state.calendar.stamps)
        scratch = Scratch(pending, full, spare, new_buckets(game.days, len(spare)), np.full(1, NOTHING))
        try:
            play(setup.state, setup.extras, books, scratch, seed, span.start)
        except Exception as error:
            if scratch.playing[0] == NOTHING:
                raise
            raise failure(game.title, seed, scratch.playing[0], error) from error

    return loop


@rule
def _fetch(state: State, sooner: int, later: int) -> None:
    """A large game waits on memory, unless the data of the players to come is asked for early."""
    roster, hands = state.roster, state.hands
    prefetch(roster.next_visit, later)
    prefetch(roster.hand, later)
    prefetch(state.calendar.tickets, roster.next_visit[sooner])
    prefetch(roster.drawn, sooner)
    prefetch(roster.draw_key, sooner)
    hand = roster.hand[sooner]
    for row in range(hand, hand + 2):  # a row may straddle two cache lines
        fetch_hand(hands, row)
    prefetch(hands.wins, hand)
    prefetch(hands.cents, hand)


@lru_cache(maxsize=16)
def _compile(own_rules: tuple[Callable[[Draw], int], ...]) -> Callable[..., Any]:
    ask = by_number(own_rules)

    @rule
    def ask_own(number: int, hands: Hands, hand: int, piece: int, player: int, day: int, time: float) -> int:
        held = read_only(hands.held[hand])
        return ask(number, Draw(np.int64(piece), held, np.int64(player), day, time))  # type: ignore[arg-type]

    own_wins = ask_own if own_rules else None

    def play(state: State, extras: Extras | None, books: Ledger, scratch: Scratch, seed: int, first: int) -> None:
        pending, full, spare, buckets, playing = scratch
        stamps, lines, is_large = (
            state.calendar.stamps,
            len(state.script.player),
            len(state.roster.row) > _CACHED_PLAYERS,
        )
        for index in range(len(books.counts)):
            playing[0], ledger = first + index, ledger_of_run(books, index)
            players, visits = begin(state, extras, ledger, seed, first + index)
            sort_stamps(stamps, visits, spare, buckets)
            line, made, is_over = 0, 0, False
            while not is_over:
                filled, needs_drawing = 0, line == lines
                while line < lines and filled < full:
                    filled, line = draw_as_scripted(state, extras, pending, filled, line, None), line + 1
                while needs_drawing and made < visits and filled < full:
                    if is_drawing_due(state.fine_print, time_of(stamps[as_index(made)])):
                        break
                    if is_large and made + 2 * _AHEAD < visits:
                        _fetch(state, player_of(stamps[made + _AHEAD]), player_of(stamps[made + 2 * _AHEAD]))
                    elif full == 1 and made + _AHEAD < visits:  # `hand_out` cannot see past this one visit
                        fetch_hand(state.hands, state.roster.hand[player_of(stamps[as_index(made + _AHEAD)])])
                    stamp, made = stamps[as_index(made)], made + 1
                    player = player_of(stamp)
                    if extras is not None and len(extras.schedule.places):
                        stamp = at_place(stamp, extras.schedule.places[state.roster.next_visit[player]])
                    filled = visit(state, extras, ledger, pending, filled, player, time_of(stamp), 1, None)
                hand_out(state, extras, ledger, pending, filled, needs_drawing, own_wins, None, False)
                is_over = line == lines and made == visits
                next_visit = state.habits.days if made == visits else time_of(stamps[as_index(made)])
                hold_drawings(state, state.fine_print, ledger, players, next_visit, None)
            close(state, extras, ledger, players)

    return compile_loop(play, None if own_rules else SOURCES)


@cached_loop(SOURCES)
def compiled_begin(state: State, extras: Extras | None, ledger: Ledger, seed: int, run: int) -> tuple[int, int]:
    """`begin` alone, for those who play the rest of a large run in Python."""
    return begin(state, extras, ledger, seed, run)
