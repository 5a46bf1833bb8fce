"""Turning a spec into the arrays that the rules work on."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from des.core.errors import InputError
from des.core.mechanics import check_handled
from des.games.promotion.engines.pace import Outlook, infer_outlook
from des.games.promotion.rules import calendar
from des.games.promotion.rules.buying import new_buying
from des.games.promotion.rules.calendar import new_calendar
from des.games.promotion.rules.crowd import KEYS_OF_A_RUN, Crowd, new_roster
from des.games.promotion.rules.fine_print import new_fine_print
from des.games.promotion.rules.hands import new_hands
from des.games.promotion.rules.ledger import Ledger, new_ledgers
from des.games.promotion.rules.pity import new_pity
from des.games.promotion.rules.pool import new_pool, unlimited_pools
from des.games.promotion.rules.prizes import new_prizes
from des.games.promotion.rules.rows import Rows, rows_of
from des.games.promotion.rules.schedule import new_schedule
from des.games.promotion.rules.spares import new_spares
from des.games.promotion.rules.state import Extras, Script, State
from des.games.promotion.spec.limits import (
    MAX_EARNED,
    MAX_SIMULATED_MOMENTS,
    MAX_SIMULATED_PIECES,
    MAX_SIMULATED_PLAYERS,
)
from des.games.promotion.spec.mechanics import REFORECAST
from des.games.promotion.spec.pieces import decimal
from des.games.promotion.spec.promotion import PromotionSpec

MAX_HAND_CELLS = 2_000_000_000
MAX_TOTALS = 20_000
MAX_DRAWN = 100_000_000


@dataclass(frozen=True)
class Setup:
    game: PromotionSpec
    state: State
    extras: Extras | None
    totals: np.ndarray
    """The rows of the players table: every number of tickets that a player might earn."""
    most_drawn: int
    """A bound on one player's pieces."""
    outlook: Outlook | None
    turned_away: int = 0
    """In a reforecast's run: the pieces that an empty pool refused in the past, which the actuals do not show."""

    def for_run(self, seed: int, run: int) -> "Setup":
        """In a reforecast, with the players that are drawn for this run. It shares this setup's arrays."""
        if not self.outlook:
            return self
        players, given = self.outlook.draw(seed, run), self.state.crowd.given
        given[: len(players.rows)], given[len(players.rows) :] = players.rows, -1
        turned_away = self.outlook.evidence.pieces_turned_away(players.earned_while_dry)
        return replace(self, state=self.state._replace(habits=players.habits), turned_away=turned_away)

    def ledgers(self, runs: int, *, with_day_wins: bool = False) -> Ledger:
        return new_ledgers(self.game, runs, len(self.totals), with_day_wins=with_day_wins)


def check_size(game: PromotionSpec) -> None:
    """Refuse a game that is too large to play player by player."""
    rows = rows_of(game)
    most = np.ceil(with_top_tenth(rows, game.forecast.top_tenth) * game.forecast.turnout.high)
    pieces_a_ticket = game.forecast_pieces / (float(game.players.forecast_tickets([1] * game.days)) or 1)
    _check_crowd(game, most.sum(), most @ rows.mean_pieces() * max(1.0, rows.habits.intensity) * pieces_a_ticket)


def _check_crowd(game: PromotionSpec, players: float, pieces: float) -> None:
    ways = 1 + bool(game.grand_prize) + sum(len(game.ways(prize)) for prize in game.prizes)
    ways += 2 * (len(game.caps) + sum(prize.drawing is not None for prize in game.prizes))
    for what, count, limit in (
        ("players", players, MAX_SIMULATED_PLAYERS),
        ("pieces earned", pieces, MAX_SIMULATED_PIECES),
        ("moments", game.moments_in_all, MAX_SIMULATED_MOMENTS),
        ("of players x (kinds + 2 x ways to win)", players * (len(game.pieces) + 2 * ways), MAX_HAND_CELLS),
    ):
        if count > limit:
            raise InputError(f"playing every player takes at most {limit:,} {what}, not {count:,.0f}.", "players")


def set_up(game: PromotionSpec, seed: int) -> Setup:
    """Only a reforecast uses the seed, to infer how its players will go on."""
    rows = rows_of(game)
    rows = replace(rows, expected=with_top_tenth(rows, game.forecast.top_tenth))
    most = np.ceil(rows.expected * game.forecast.turnout.high)
    check_size(game)
    players, visits = int(most.sum()), int(most @ rows.most_visits())
    if outlook := infer_outlook(game, rows, seed) if game.so_far else None:
        rows, players = outlook.busiest, outlook.most_players
        visits = players * int(rows.most_visits().max())
        _check_crowd(game, players, 0)
    script, prizes = _script(game, rows.habits.hours), new_prizes(game)
    totals = possible_totals(rows, script)
    most_drawn = int(totals[-1]) * max(game.boost_by_day) * game.tickets.pieces
    if most_drawn > MAX_DRAWN:
        raise InputError(f"with these tickets and boosts, one player could draw over {MAX_DRAWN:,} pieces.", "players")
    largest = max(most_drawn * min(game.trading.group_size, players), prizes.ways["size"].max())
    # Narrow counts halve a big game's memory. A user's process, or free tickets, may hand out any number.
    dtype = np.int16 if largest < 2**15 - 1 and not (game.processes or game.has_free_tickets) else np.int32
    share, turnout = Fraction(decimal(game.trading.share)).limit_denominator(10**9), game.forecast.turnout
    crowd = Crowd(
        rows.expected,
        (float(turnout.low), float(turnout.likely), float(turnout.high)),
        (share.numerator, share.denominator),
        game.trading.group_size,
        np.full(players if outlook else 0, -1),
    )
    fine_print = new_fine_print(game, prizes, roster := new_roster(players))
    if fine_print and game.so_far:
        check_handled(game, REFORECAST)
    state = State(
        crowd,
        rows.habits,
        script,
        prizes,
        row_of_total=totals.searchsorted(np.arange(totals[-1] + 1)),
        keys=np.zeros(KEYS_OF_A_RUN, np.uint64),
        roster=roster,
        calendar=new_calendar(visits, game.days),
        pool=new_pool(game),
        hands=new_hands(prizes, players, dtype),
        fine_print=fine_print,
    )
    return Setup(game, state, _extras(game, state, players, visits), totals, most_drawn, outlook)


def _extras(game: PromotionSpec, state: State, players: int, visits: int) -> Extras | None:
    tickets, spares, schedule = game.tickets, new_spares(game, players), new_schedule(game, visits)
    has_tickets = tickets.pieces > 1 or tickets.price or tickets.slots
    timed = game.boosts or game.releases or len(schedule.timed)
    if not (has_tickets or timed or game.pity or len(spares.friend) or game.has_buyers or state.fine_print):
        return None
    return Extras(
        tickets.pieces,
        tickets.distinct,
        np.zeros(tickets.pieces, np.int64),
        unlimited_pools(game.ratios_by_place if tickets.slots else [], len(game.pieces)),
        schedule,
        new_pity(game, players),
        spares,
        new_buying(game, state.prizes, players),
    )


def with_top_tenth(rows: Rows, scale: float) -> np.ndarray:
    order = np.argsort(-rows.mean_pieces(), kind="stable")
    above = np.cumsum(rows.expected[order]) - rows.expected[order]
    in_top = np.empty_like(rows.expected)
    in_top[order] = np.clip(rows.expected.sum() / 10 - above, 0, rows.expected[order])
    return rows.expected + (scale - 1) * in_top


def _script(game: PromotionSpec, hours: np.ndarray) -> Script:
    if game.so_far is None:
        nobody = np.zeros(0, np.int64)
        return Script(nobody, nobody, np.zeros(0), np.zeros(0, bool), nobody, 0, 0)
    actuals, size = game.so_far.actuals, game.tickets.pieces
    # Only the order within a day is known, so a day's draws are spaced evenly over its trade.
    first, stop = actuals.day.searchsorted(actuals.day), actuals.day.searchsorted(actuals.day, "right")
    share = (np.arange(len(first)) - first + 0.5) / (stop - first)
    time = actuals.day - 1 + (np.interp(share, hours, np.linspace(0, 1, 25)) if len(hours) else share)
    visits, opens_ticket = game.so_far.visits(size, game.boost_by_day), np.ones(len(time), bool)
    if size > 1:
        place_in_visit = np.arange(len(time)) - np.repeat(visits.pieces.cumsum() - visits.pieces, visits.pieces)
        opens_ticket[np.argsort(actuals.player, kind="stable")] = place_in_visit % size == 0
    earned = np.bincount(visits.player, visits.earned).astype(np.int64)
    player, piece = actuals.player.copy(), actuals.piece.copy()
    return Script(player, piece, time, opens_ticket, earned, len(visits.day), int(visits.tickets.sum()))


def possible_totals(rows: Rows, script: Script | None = None) -> np.ndarray:
    habits, most = rows.habits, rows.most_pieces()
    if script and len(script.player):
        gone = script.earned.max()
        totals = np.arange(min(gone + most.max(), MAX_EARNED + 1) + 1)
    elif habits.source in (calendar.SEGMENTS, calendar.HISTORY) and (habits.source, habits.intensity) != (
        calendar.HISTORY,
        1,
    ):
        totals = np.arange(min(most.max(), MAX_EARNED + 1) + 1)
    else:
        totals = np.union1d(most, np.minimum(np.floor(rows.mean_pieces() * habits.intensity), most)).astype(np.int64)
    if totals[-1] > MAX_EARNED or len(totals) > MAX_TOTALS:
        limit = MAX_EARNED if len(totals) <= MAX_TOTALS else MAX_TOTALS
        raise InputError(f"a simulation of these players allows one of them at most {limit:,} pieces.", "players")
    return totals
