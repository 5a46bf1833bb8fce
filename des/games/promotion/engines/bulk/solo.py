"""Playing chosen players one at a time, by the rules of the other engines.

No stock runs out here, and every finisher counts as a winner of the grand prize: only the whole crowd can settle
those. A time of day is the share of that day's visits that came before it, whatever the `hours`.
"""

from typing import Any, NamedTuple

import numpy as np

from des.core.jit import rule
from des.core.loops import cached_loop
from des.core.streams import branch, uniform
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.terms import Terms, is_opened, ticket_of_a_copy, tickets_won
from des.games.promotion.rules import SOURCES
from des.games.promotion.rules.buying import Buying, choose_buyers, new_buying
from des.games.promotion.rules.calendar import Calendar, Habits, day_of, new_calendar, plan_visits, time_of
from des.games.promotion.rules.crowd import (
    BUYER,
    CALENDAR,
    CLAIM,
    CLOCK,
    DRAW,
    OPENING,
    PURPOSES,
    TOTAL,
    Roster,
    new_roster,
)
from des.games.promotion.rules.hands import Hands, collect, empty_hands, new_hands
from des.games.promotion.rules.ledger import BOUGHT, Ledger, ledger_of_run, new_ledgers
from des.games.promotion.rules.paying import settle
from des.games.promotion.rules.pool import PiecePool, refill, take_piece
from des.games.promotion.rules.prizes import NOTHING, Prizes, new_prizes
from des.games.promotion.spec.promotion import PromotionSpec

ANY_COMMON = -2
"""In place of a piece that is put in a hand: whichever the pool gives."""
_USUAL_EVENTS = 4_096
_EVENT = np.dtype([("player", "i8"), ("what", "i8"), ("time", "f8")])


class SoloState(NamedTuple):
    """What the rules need of a State and its Extras, for one player."""

    habits: Habits
    boosts: np.ndarray
    terms: Terms
    keys: np.ndarray
    roster: Roster
    calendar: Calendar
    pool: PiecePool
    """Of the common pieces."""
    prizes: Prizes
    hands: Hands
    buying: Buying
    ledger: Ledger
    has_stock: np.ndarray
    """By prize: whether it has a limit."""
    fine_print: None = None


class Opening(NamedTuple):
    """When the pool gives pieces."""

    dry_at: float = np.inf
    last_pieces: int = 0
    """What a visit at `dry_at` itself gets."""
    open_for: np.ndarray = np.zeros(0)
    """By day: the share of it that passes before the pool is empty."""


_ALWAYS = Opening()


class Chosen(NamedTuple):
    """Some players, and the pieces that are put in their hands. The rest they draw from the pool."""

    row: np.ndarray
    calendar_key: np.ndarray
    draw_key: np.ndarray
    first: np.ndarray
    """By player, and one more: where their entries of `place` and `piece` start."""
    place: np.ndarray
    """In the order of a player's draws."""
    piece: np.ndarray


class Played(NamedTuple):
    """By player, up to `bought`. The board is the last prize."""

    earned: np.ndarray
    drawn: np.ndarray
    """Of an unopened ticket, only a piece that was put there is drawn."""
    unopened: np.ndarray
    """How many of those there are."""
    opened_on: np.ndarray
    """By day: whether they opened a ticket. It has no rows unless it is asked for."""
    wins: np.ndarray
    first_win: np.ndarray
    bought: np.ndarray
    wins_by_day: np.ndarray
    """[prize, group, day]."""
    given_at: np.ndarray
    """When each piece that was put in a hand came."""
    stock_wins: np.ndarray
    """Each win of a prize with a limit: the `player`, `what` prize, and the `time`. Empty unless it is asked for."""
    late_visits: np.ndarray
    """Each visit that got pieces from `dry_at` on: the `player`, `what` number of tickets, and the `time`."""
    events: np.ndarray
    """How many there are of those two."""


class _Progress(NamedTuple):
    """How far one player has come."""

    place: int
    """Among the pieces of the tickets that they earn."""
    given: int
    """Their next entry of `Chosen.piece`."""


def new_solo(game: PromotionSpec, earners: Earners, terms: Terms, pool: PiecePool) -> SoloState:
    prizes = new_prizes(game)
    prizes.terms["limit"] = np.iinfo(np.int64).max
    books = new_ledgers(game, runs=1, totals=0)
    return SoloState(
        earners.habits._replace(hours=np.zeros(0)),
        earners.boosts,
        terms,
        np.zeros(PURPOSES.stop, np.uint64),
        new_roster(1),
        new_calendar(game.days, game.days),
        pool,
        prizes,
        new_hands(prizes, 1, np.int32),
        new_buying(game, prizes, 1),
        ledger_of_run(books, 0),
        np.array([prize.limit is not None for prize in game.prizes] + ([False] if game.grand_prize else []), bool),
    )


def with_terms(solo: SoloState, terms: Terms) -> SoloState:
    """A copy for one run. Samples that are played later must still find the mean rates in the original."""
    if terms is solo.terms:
        return solo
    of_prizes = solo.prizes.terms.copy()
    of_prizes["claim_rate"] = terms.claim_rate
    return solo._replace(terms=terms, prizes=solo.prizes._replace(terms=of_prizes))


def any_players(rows: np.ndarray, rng: np.random.Generator) -> Chosen:
    """Players of these rows, with nothing put in their hands."""
    keys, nothing = rng.integers(2**63, size=(2, len(rows)), dtype=np.uint64), np.zeros(0, np.int64)
    return Chosen(rows, keys[0], keys[1], np.zeros(len(rows) + 1, np.int64), nothing, nothing)


@rule
def start_player(solo: SoloState, row: int, key: int) -> int:
    """Plan the visits of the player whom `key` stands for. Returns how many."""
    for purpose in TOTAL, CALENDAR, CLOCK:
        solo.keys[purpose] = branch(key, purpose)
    solo.roster.row[0], solo.roster.earned[0] = row, 0
    return plan_visits(solo.habits, solo.roster, solo.calendar, 1, solo.keys)


@rule
def pieces_of(solo: SoloState, visit: int) -> int:
    return solo.calendar.tickets[visit] * solo.boosts[day_of(solo.calendar.stamps[visit])] * solo.terms.ticket_size


@rule
def served(opening: Opening, time: float, pieces: int) -> int:
    """How many of a visit's pieces the pool gives in the ordinary way."""
    if time < opening.dry_at:
        return pieces
    return min(pieces, opening.last_pieces) if time == opening.dry_at else 0


def play(
    solo: SoloState, chosen: Chosen, opening: Opening = _ALWAYS, *, with_events: bool = False, with_days: bool = False
) -> Played:
    played = _play(solo, chosen, opening, _USUAL_EVENTS * with_events, with_days)
    if not with_events:
        return played
    if played.events.max() > _USUAL_EVENTS:
        played = _play(solo, chosen, opening, played.events.max(), with_days)
    return played._replace(
        stock_wins=played.stock_wins[: played.events[0]], late_visits=played.late_visits[: played.events[1]]
    )


def _play(solo: SoloState, chosen: Chosen, opening: Opening, room: int, with_days: bool) -> Played:
    players, prizes = len(chosen.row), len(solo.has_stock)
    played = Played(
        earned=np.zeros(players, np.int64),
        drawn=np.zeros((players, len(solo.prizes.uses)), np.int32),
        unopened=np.zeros(players, np.int64),
        opened_on=np.zeros((players * with_days, solo.habits.days), bool),
        wins=np.zeros((players, prizes), np.int32),
        first_win=np.full((players, prizes), np.inf),
        bought=np.zeros((players, prizes), np.int32),
        wins_by_day=np.zeros((prizes, solo.terms.group_of.max() + 1, solo.habits.days), np.int64),
        given_at=np.zeros(len(chosen.piece)),
        stock_wins=np.empty(room, _EVENT),
        late_visits=np.empty(room, _EVENT),
        events=np.zeros(2, np.int64),
    )
    if players:
        _play_each(solo, chosen, played, opening)
    return played


@rule
def _note(events: np.ndarray, count: int, player: int, what: int, time: float) -> int:
    """Add an event if there is room. Returns the new count, even if there is not."""
    if count < len(events):
        event = events[count]
        event["player"], event["what"], event["time"] = player, what, time
    return count + 1


@rule
def _take(solo: Any, played: Played, player: int, piece: int, time: float) -> None:
    prizes, ledger, row = solo.prizes, solo.ledger, solo.roster.row[0]
    first, stop = collect(prizes, solo.hands, 0, piece)
    for use in range(first, stop):
        way, wins, bought = prizes.uses[piece, use, 0], solo.hands.wins[0], ledger.counts[BOUGHT]
        settle(solo, solo, ledger, 0, way, time, None)
        prize = prizes.ways[way]["prize"]
        if solo.hands.wins[0] > wins and solo.terms.may_win[row, prize]:
            played.wins[player, prize] += 1
            played.wins_by_day[prize, solo.terms.group_of[row], int(time)] += 1
            played.first_win[player, prize] = min(played.first_win[player, prize], time)
            played.bought[player, prize] += ledger.counts[BOUGHT] - bought
            if solo.has_stock[prize]:
                played.events[0] = _note(played.stock_wins, played.events[0], player, prize, time)


@rule
def _visit(
    solo: Any, chosen: Chosen, played: Played, opening: Opening, player: int, visit: int, at: _Progress
) -> _Progress:
    """The pieces of the tickets earned come first, and then the `extra` ones of any free tickets."""
    terms, row, key, (place, given) = solo.terms, chosen.row[player], chosen.draw_key[player], at
    time, pieces = time_of(solo.calendar.stamps[visit]), pieces_of(solo, visit)
    day, ordinary, is_late = int(time), served(opening, time, pieces), time >= opening.dry_at
    if not ordinary:  # whoever gets a piece from a pool that has run dry is among the day's first visitors
        time = day + time % 1 * opening.open_for[day]
    draws, free_draws = branch(key, DRAW), branch(branch(key, OPENING), day)
    draw, extra, got, tickets, is_open = 0, 0, 0, 0, True
    while draw < pieces + extra:
        piece, has_more_given = ANY_COMMON if draw < ordinary else NOTHING, given < chosen.first[player + 1]
        if draw >= pieces:
            piece, is_open = take_piece(solo.pool, uniform(free_draws, 2 * draw)), True
        else:
            if draw == tickets * terms.ticket_size:
                is_open, tickets = is_opened(terms, row, chosen.calendar_key[player], day, tickets), tickets + 1
                if has_more_given and chosen.place[given] < place + terms.ticket_size and not is_late:
                    is_open, more = ticket_of_a_copy(terms, row, branch(free_draws, -1 - tickets))
                    extra += more
            if has_more_given and chosen.place[given] == place:
                piece, played.given_at[given] = chosen.piece[given], time
                given += 1
            got += piece != NOTHING
            if piece == ANY_COMMON:
                piece = take_piece(solo.pool, uniform(draws, place)) if is_open else NOTHING
            place += 1
        if piece != NOTHING:
            played.drawn[player, piece] += 1
            played.unopened[player] += not is_open
        if piece != NOTHING and is_open:
            _take(solo, played, player, piece, time)
            extra += 0 if is_late else tickets_won(terms, row, piece, free_draws, 2 * draw + 1) * terms.ticket_size
            if len(played.opened_on):
                played.opened_on[player, day] = True
        draw += 1
    if is_late and got:
        played.events[1] = _note(played.late_visits, played.events[1], player, (got - 1) // terms.ticket_size + 1, time)
    return _Progress(place, given)


@cached_loop(SOURCES)
def _play_each(solo: SoloState, chosen: Chosen, played: Played, opening: Opening) -> None:
    refill(solo.pool)
    for player in range(len(chosen.row)):
        visits, key = start_player(solo, chosen.row[player], chosen.calendar_key[player]), chosen.draw_key[player]
        played.earned[player], solo.keys[CLAIM] = solo.roster.earned[0], branch(key, CLAIM)
        empty_hands(solo.prizes, solo.hands, 1)
        choose_buyers(solo.buying, solo.hands, 1, branch(key, BUYER))
        progress = _Progress(0, chosen.first[player])
        for visit in range(visits):
            progress = _visit(solo, chosen, played, opening, player, visit, progress)
