"""Where a street-sets run spends its time, in shuffles of its pool: `python -m benchmarks.promotion_steps`.

The loop here is the compiled engine's, cut off after each step in turn. A step takes the difference that it makes.
"""

from functools import partial

import numpy as np

import des
from benchmarks.promotion import in_turn, per_run, seconds
from des.core.loops import compile_loop
from des.games.promotion.engines.setup import set_up
from des.games.promotion.rules.calendar import new_buckets, player_of, sort_stamps, time_of
from des.games.promotion.rules.ledger import Ledger, ledger_of_run
from des.games.promotion.rules.run import begin, close
from des.games.promotion.rules.state import State
from des.games.promotion.rules.tickets import PendingDraws, draw_tickets, new_pending_draws
from des.games.promotion.rules.visit import hand_out, visit

RUNS, AT_A_TIME = 1_000, 256
STEPS = "the calendar", "the sort", "the visits", "the draw", "the prize check", "the close"
_, SORT, VISITS, DRAW, PRIZE_CHECK, CLOSE = range(len(STEPS))


def play_up_to(
    last_step: int, state: State, books: Ledger, pending: PendingDraws, spare: np.ndarray, buckets: np.ndarray
) -> None:
    stamps = state.calendar.stamps
    for run in range(len(books.counts)):
        ledger, made = ledger_of_run(books, run), 0
        players, visits = begin(state, None, ledger, 1, run)
        if last_step >= SORT:
            sort_stamps(stamps, visits, spare, buckets)
        while last_step >= VISITS and made < visits:
            filled = 0
            while made < visits and filled < AT_A_TIME:
                stamp, made = stamps[made], made + 1
                filled = visit(state, None, ledger, pending, filled, player_of(stamp), time_of(stamp), 1, None)
            if last_step >= DRAW:
                draw_tickets(state, None, ledger, pending, filled, None)
            if last_step >= PRIZE_CHECK:
                hand_out(state, None, ledger, pending, filled, False, None, None, False)
        if last_step >= CLOSE:
            close(state, None, ledger, players)


def main() -> None:
    game = des.load("street-sets")
    assert isinstance(game, des.Promotion)
    setup, loop = set_up(game, 1), compile_loop(play_up_to, sources=None)
    pending, spare = new_pending_draws(AT_A_TIME + setup.most_drawn), np.empty_like(setup.state.calendar.stamps)
    pool, rng = np.arange(25_994, dtype=np.int64), np.random.default_rng(1)

    def up_to(step: int) -> float:
        arguments = setup.state, setup.ledgers(RUNS), pending, spare, new_buckets(game.days, len(spare))
        return seconds(lambda: loop(step, *arguments)) / RUNS

    up_to(CLOSE)  # This compiles the loop.
    shuffle, *so_far = in_turn(
        lambda: seconds(lambda: [rng.shuffle(pool) for _ in range(RUNS)]) / RUNS,
        *(partial(up_to, step) for step in range(len(STEPS))),
        per_run(game, RUNS),
    )
    for name, took in zip((*STEPS, "the figures"), np.diff(so_far, prepend=0), strict=True):
        print(f"{name:16} {took / shuffle:.2f} shuffles")
    print(f"{'a run':16} {so_far[-1] / shuffle:.2f} shuffles (the aim is 3)")


if __name__ == "__main__":
    main()
