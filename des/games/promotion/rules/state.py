"""All that the rules read and write, but for the ledger. It is reused from run to run."""

from typing import NamedTuple

import numpy as np

from des.games.promotion.rules.buying import Buying
from des.games.promotion.rules.calendar import Calendar, Habits
from des.games.promotion.rules.crowd import Crowd, Roster
from des.games.promotion.rules.fine_print import FinePrint
from des.games.promotion.rules.hands import Hands
from des.games.promotion.rules.pity import Pity
from des.games.promotion.rules.pool import PiecePool
from des.games.promotion.rules.prizes import Prizes
from des.games.promotion.rules.schedule import Schedule
from des.games.promotion.rules.spares import Spares


class Script(NamedTuple):
    """The draws that really happened, which a reforecast plays before any of its own."""

    player: np.ndarray
    piece: np.ndarray
    time: np.ndarray
    opens_ticket: np.ndarray
    earned: np.ndarray
    """By player: the tickets behind those draws, before boosts."""
    visits: int
    tickets: int


class State(NamedTuple):
    """What every promotion has."""

    crowd: Crowd
    habits: Habits
    script: Script
    prizes: Prizes
    row_of_total: np.ndarray
    keys: np.ndarray
    """The run's random keys, by purpose."""
    roster: Roster
    calendar: Calendar
    pool: PiecePool
    hands: Hands
    fine_print: FinePrint | None
    """A game that has it has Extras too, so that the loops are compiled in three ways and not four."""


class Extras(NamedTuple):
    """The further mechanics. A game with none of them passes None, and so is compiled without them."""

    ticket_size: int
    distinct: bool
    set_aside: np.ndarray
    """Scratch: the copies left of each piece on the ticket being drawn."""
    slots: PiecePool
    """A pool for each place on a ticket. It is empty in a game without slots."""
    schedule: Schedule
    pity: Pity
    spares: Spares
    buying: Buying
