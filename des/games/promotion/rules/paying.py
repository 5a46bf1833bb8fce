"""Paying prizes."""

from des.core.jit import rule
from des.core.streams import branch, uniform
from des.games.promotion.rules.buying import allow_for_buying, buy_the_rest, can_buy_the_rest, is_buyer
from des.games.promotion.rules.crowd import CLAIM
from des.games.promotion.rules.fine_print import cents_of, is_barred, note_win
from des.games.promotion.rules.hands import PASSED_OVER, WON_GRAND_PRIZE, Hands, recount, surrender
from des.games.promotion.rules.ledger import Ledger, day_at
from des.games.promotion.rules.log import Log
from des.games.promotion.rules.prizes import BOARD_COUNTER, NOTHING, Prizes
from des.games.promotion.rules.state import Extras, State


@rule
def settle(
    state: State, extras: Extras | None, ledger: Ledger, hand: int, way: int, time: float, log: Log | None
) -> None:
    """Pay for a way if the hand has completed it."""
    prizes, hands = state.prizes, state.hands
    if hands.lacking[hand, way] > 0:
        return
    buys = extras is not None and is_buyer(extras.buying, hand, way)
    if extras is not None and buys and not can_buy_the_rest(extras.buying, prizes, hands, hand, way):
        hands.lacking[hand, way] = 1  # the next piece that it needs may be the one that is not for sale
        return
    prize, claimed = award(state, ledger, hand, prizes.ways[way]["prize"], time, log)
    if extras is not None and buys:
        buy_the_rest(extras.buying, prizes, hands, ledger, hand, way, prize, log)
    if claimed and prizes.terms[prize]["surrender"]:
        surrender(prizes, hands, hand, way)
        if extras is not None:
            allow_for_buying(extras.buying, hands, hand)
    else:
        hands.counted[hand, way] += 1
        recount(prizes, hands, hand, way)


@rule
def is_gone(prizes: Prizes, ledger: Ledger, prize: int) -> bool:
    """A win takes stock whether or not it is claimed, but an unclaimed grand prize waits for the next finisher."""
    taken = ledger.claimed[prize] if prize == prizes.grand else ledger.wins[prize]
    return taken >= prizes.terms[prize]["limit"]


@rule
def is_capped(prizes: Prizes, hands: Hands, hand: int, prize: int) -> bool:
    terms = prizes.terms[prize]
    return terms["counter"] != NOTHING and hands.counters[hand, terms["counter"]] >= terms["per_player"]


@rule
def may_win(state: State, hand: int, prize: int, time: float) -> bool:
    return not (is_capped(state.prizes, state.hands, hand, prize) or is_barred(state.fine_print, hand, prize, time))


@rule
def award(state: State, ledger: Ledger, hand: int, wanted: int, time: float, log: Log | None) -> tuple[int, bool]:
    """Give a prize if its tier, caps and stock allow. Returns the prize won, or NOTHING, and whether it is claimed."""
    prizes, hands = state.prizes, state.hands
    on_board = wanted == prizes.grand
    prize = wanted + (1 if on_board and is_gone(prizes, ledger, wanted) else 0)
    terms = prizes.terms[prize]
    if is_barred(state.fine_print, hand, prize, time):
        if log is not None:
            log.barred(prize)
        return NOTHING, False
    if terms["counter"] != NOTHING:
        if is_capped(prizes, hands, hand, prize):
            return NOTHING, False
        hands.counters[hand, terms["counter"]] += 1
    if is_gone(prizes, ledger, prize):
        ledger.unpaid[prize] += 1
        if log is not None:
            log.unpaid(prize)
        return NOTHING, False
    rate = terms["claim_rate"]
    claimed = rate == 1 or uniform(branch(state.keys[CLAIM], hand), hands.wins[hand]) < rate
    if on_board and not claimed:
        hands.counters[hand, BOARD_COUNTER] = PASSED_OVER
    elif time < ledger.first_won_at[prize]:
        ledger.first_won_at[prize] = time
    if prize == prizes.grand and claimed:
        ledger.won_at[0] = min(ledger.won_at[0], time)
        hands.counters[hand, BOARD_COUNTER] = WON_GRAND_PRIZE
    ledger.wins[prize] += 1
    if len(ledger.day_wins):
        ledger.day_wins[prize, day_at(time, state.habits.days)] += 1
    hands.wins[hand] += 1
    cost, value = cents_of(state.fine_print, prizes, hand, prize)
    if claimed:
        ledger.claimed[prize] += 1
        ledger.day_cents[day_at(time, state.habits.days)] += cost
        hands.cents[hand] += 0 if on_board else value
    if log is not None:
        log.won(prize, claimed, cost)
    note_win(state.fine_print, ledger, hand, prize, claimed, time, log)
    if is_gone(prizes, ledger, prize):
        ledger.sold_out_at[prize] = time
        if log is not None:
            log.sold_out(prize)
    return prize, claimed
