"""One run's arrays, in the form in which Python plays the rules fastest."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from des.games.promotion.engines.compiled import compiled_begin
from des.games.promotion.engines.event_log import EventLog
from des.games.promotion.engines.setup import Setup
from des.games.promotion.rules.calendar import at_place, time_of
from des.games.promotion.rules.hands import Hands
from des.games.promotion.rules.ledger import Ledger
from des.games.promotion.rules.prizes import Draw
from des.games.promotion.rules.run import begin
from des.games.promotion.rules.state import Extras, State
from des.games.promotion.rules.tickets import PendingDraws
from des.games.promotion.spec.promotion import GRAND_PRIZE, Needs

_WORTH_COMPILING = 1_000  # players, or moments


class RunData:
    """A run that has begun: the players are called up, and their visits planned."""

    def __init__(self, setup: Setup, ledger: Ledger, seed: int, run: int) -> None:
        self.game, self._arrays = setup.game, setup.state
        size = len(setup.state.roster.row) + (len(setup.extras.schedule.moments) if setup.extras else 0)
        start: Callable[..., tuple[int, int]] = compiled_begin if size > _WORTH_COMPILING else begin
        self.players, self._visits = start(setup.state, setup.extras, ledger, seed, run)
        self.state: State = _for_python(setup.state)
        self.extras: Extras | None = _for_python(setup.extras)
        self.ledger: Ledger = _for_python(ledger)
        self.pending = PendingDraws._make({} for _ in PendingDraws._fields)  # dicts hold any number of draws
        self.own_wins = self._own_wins if len(setup.state.prizes.own) else None
        self.log: EventLog | None = None
        self.piece_names = list(self.game.pieces)

    @property
    def visit_times(self) -> Iterator[list[float]]:
        """Player by player."""
        stamps: Any = self._arrays.calendar.stamps[: self._visits]
        if self.extras and len(places := self.extras.schedule.places):
            stamps = at_place(stamps, np.asarray(places)[: self._visits])  # type: ignore[arg-type]
        times = np.asarray(time_of(stamps)).tolist()
        bounds = [*self._arrays.roster.next_visit[: self.players].tolist(), self._visits]
        return (times[first:stop] for first, stop in pairwise(bounds))

    @cached_property
    def sets(self) -> dict[str, list[Needs]]:
        """The ways to win each prize that has any."""
        game = self.game
        named = {prize.name: game.ways(prize) for prize in game.prizes if prize.needs or prize.of}
        return named | ({GRAND_PRIZE: game.ways(game.grand_prize)} if game.grand_prize else {})

    def held(self, player: int) -> list[int]:
        return self._arrays.hands.held[self.state.roster.hand[player]].tolist()

    def _own_wins(self, number: int, hands: Hands, hand: int, piece: int, player: int, day: int, time: float) -> int:
        own_rule: Any = self.game.prizes[self.state.prizes.own[number]].rule
        wins = own_rule(Draw(piece, self._arrays.hands.held[hand].astype(np.int64), player, day, time))
        if not isinstance(wins, int | np.integer | np.bool_):
            raise TypeError(f"a prize rule returns a whole number of wins, or True or False, not {wins!r}.")
        return int(wins)


def _for_python(data: Any) -> Any:
    """The same memory, through views that give Python's own numbers: NumPy's are several times slower one by one.

    Tables with named columns do not change once a run has begun, so they are copied.
    """
    if isinstance(data, np.ndarray):
        names = data.dtype.names
        if not names:
            return data.data
        rows = [dict(zip(names, row, strict=True)) for row in data.ravel().tolist()]
        return rows if data.ndim == 1 else dict(zip(np.ndindex(data.shape), rows, strict=True))
    return type(data)(*map(_for_python, data)) if hasattr(data, "_fields") else data
