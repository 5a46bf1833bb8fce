"""Holding a drawing, at the end of its day."""

from des.core.jit import rule
from des.core.streams import branch, uniform
from des.games.promotion.rules.crowd import DRAWING
from des.games.promotion.rules.fine_print import FinePrint
from des.games.promotion.rules.ledger import Ledger
from des.games.promotion.rules.log import Log
from des.games.promotion.rules.paying import award, is_gone, may_win
from des.games.promotion.rules.pool import add_copies, copies_left, fill, pieces_left, take_piece
from des.games.promotion.rules.state import State


@rule
def is_drawing_due(fine_print: FinePrint | None, time: float) -> bool:
    if fine_print is None:
        return False
    return fine_print.drums.drawings[fine_print.drums.held[0]]["time"] <= time


@rule
def hold_drawings(
    state: State, fine_print: FinePrint | None, ledger: Ledger, players: int, time: float, log: Log | None
) -> None:
    """Those that are due by this time. Every earlier ticket must have been opened, and no later visit made."""
    if fine_print is None:
        return
    drums = fine_print.drums
    while is_drawing_due(fine_print, time):
        drawing = drums.drawings[drums.held[0]]
        drums.held[0] += 1
        _gather_eligible(state, fine_print, players, drawing["drum"], drawing["time"])
        _pick_winners(state, fine_print, ledger, drawing["drum"], drawing["time"], log)
        for hand in range(0 if drums.terms[drawing["drum"]]["carry_over"] else players):
            drums.entries[hand, drawing["drum"]] = 0


@rule
def _gather_eligible(state: State, fine_print: FinePrint, players: int, drum: int, time: float) -> None:
    """The entries that are passed over stay in the drum."""
    drums, total = fine_print.drums, 0
    prize, since = drums.terms[drum]["prize"], int(time) if drums.terms[drum]["present"] else -1
    for hand in range(players):
        is_eligible = drums.last_visit[hand] >= since and may_win(state, hand, prize, time)
        total += drums.entries[hand, drum] * int(is_eligible)
        drums.running[hand + 1] = total
    for nobody in range(players + 1, len(drums.running)):
        drums.running[nobody] = total
    fill(drums.eligible, drums.running)


@rule
def _pick_winners(state: State, fine_print: FinePrint, ledger: Ledger, drum: int, time: float, log: Log | None) -> None:
    drums, eligible, prize = fine_print.drums, fine_print.drums.eligible, fine_print.drums.terms[drum]["prize"]
    if is_gone(state.prizes, ledger, prize):
        return
    key = branch(branch(state.keys[DRAWING], prize), int(time))
    ledger.entries[prize] += pieces_left(eligible)
    if log is not None:
        log.drawing_held(prize)
    for pick in range(drums.terms[drum]["winners"]):
        if is_gone(state.prizes, ledger, prize) or not pieces_left(eligible):
            break
        hand = take_piece(eligible, uniform(key, pick))
        drums.entries[hand, drum] -= 1
        if log is not None:
            log.picked(hand)
        award(state, ledger, hand, prize, time, log)
        if not may_win(state, hand, prize, time):
            add_copies(eligible, hand, -copies_left(eligible, hand))
