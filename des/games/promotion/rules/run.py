"""The start and the close of a run."""

from des.core.intrinsics import as_index
from des.core.jit import rule
from des.core.streams import branch, run_key
from des.games.promotion.rules import ledger as books
from des.games.promotion.rules.buying import choose_buyers
from des.games.promotion.rules.calendar import plan_visits, spread_within_ticks
from des.games.promotion.rules.crowd import BUYER, MOMENT, turn_out
from des.games.promotion.rules.fine_print import begin_fine_print
from des.games.promotion.rules.hands import empty_hands, has_board_prize, has_finished, has_grand_prize
from des.games.promotion.rules.ledger import Ledger
from des.games.promotion.rules.pity import start_counters
from des.games.promotion.rules.pool import pieces_left, refill
from des.games.promotion.rules.schedule import hold_back, release_due, scatter_moments
from des.games.promotion.rules.spares import keep_own_hands
from des.games.promotion.rules.state import Extras, State


@rule
def begin(state: State, extras: Extras | None, ledger: Ledger, seed: int, run: int) -> tuple[int, int]:
    """Call up the players, with empty hands and a full pool, and plan their visits. Returns how many of each."""
    roster, script, keys = state.roster, state.script, state.keys
    for purpose in range(len(keys)):
        keys[purpose] = branch(run_key(seed, run), purpose)
    players = turn_out(state.crowd, roster, keys)
    refill(state.pool)
    empty_hands(state.prizes, state.hands, players)
    begin_fine_print(state.fine_print, state.prizes, players, keys)
    if extras is not None:
        hold_back(extras.schedule, state.pool)
        scatter_moments(extras.schedule, keys[MOMENT])
        start_counters(extras.pity, players)
        choose_buyers(extras.buying, state.hands, players, keys[BUYER])
        if len(extras.spares.friend):
            keep_own_hands(extras.spares, roster.hand, roster.members, players)
    for player in script.player:
        roster.drawn[player] += 1
    for player in range(len(script.earned)):
        roster.earned[player] = script.earned[player]
        ledger.counts[books.TICKETS_SOLD] += script.earned[player]
    ledger.counts[books.VISITS] += script.visits
    ledger.counts[books.TICKETS] += script.tickets
    visits = plan_visits(state.habits, roster, state.calendar, players, keys)
    if extras is not None and len(extras.schedule.places):
        spread_within_ticks(state.calendar, visits, extras.schedule.places)
    return players, visits


@rule
def close(state: State, extras: Extras | None, ledger: Ledger, players: int) -> None:
    """Count people: a group's win is a win for each member, and its money is split evenly."""
    roster, hands, by_total, by_segment = state.roster, state.hands, ledger.by_total, ledger.by_segment
    winless = wanted = active = winless_active = 0
    for player in range(players):
        hand, row = roster.hand[player], as_index(state.row_of_total[as_index(roster.earned[player])])
        cents, finished = hands.cents[hand] / roster.members[hand], has_finished(hands, hand)
        played, no_win = roster.drawn[player] > 0, hands.wins[hand] == 0
        wanted, active = wanted + roster.drawn[player], active + played
        winless, winless_active = winless + no_win, winless_active + (no_win & played)
        by_total[books.HEADS, row] += 1
        by_total[books.CENTS, row] += cents
        by_total[books.FINISHED, row] += finished
        if by_segment.shape[1]:
            segment = roster.row[player]
            by_segment[books.HEADS, segment] += 1
            by_segment[books.CENTS, segment] += cents
            by_segment[books.FINISHED, segment] += finished
            by_segment[books.PLAYED, segment] += played
            by_segment[books.EARNED, segment] += roster.earned[player]
            by_segment[books.NO_WIN, segment] += no_win
            if has_board_prize(hands, hand):
                prize = state.prizes.grand + (0 if has_grand_prize(hands, hand) else 1)
                by_segment[books.BOARD_CENTS, segment] += state.prizes.terms[prize]["value"] / roster.members[hand]
    if extras is not None:
        release_due(extras.schedule, state.pool, state.habits.days, None)
    counts = ledger.counts
    counts[books.PLAYERS], counts[books.WINLESS] = players, winless
    counts[books.ACTIVE], counts[books.WINLESS_ACTIVE] = active, winless_active
    counts[books.WANTED], counts[books.LEFT] = wanted, pieces_left(state.pool)
