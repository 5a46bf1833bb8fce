"""What the game's rules fix about each prize. Arrays follow `every_prize`, in which the board is one prize."""

from functools import cached_property

import numpy as np
from scipy import special

from des.games.promotion.game import Promotion
from des.games.promotion.spec.prizes import GrandPrize, Prize

_FEW_HELD_BACK = 0.001  # So small a share of the pool leaves the other pieces' odds alone.


class Terms:
    def __init__(self, game: Promotion) -> None:
        self.game, self.prizes = game, game.every_prize
        self.names = game.prize_names[: len(self.prizes)]
        self.is_board = np.arange(len(self.prizes)) == len(game.prizes)
        self.is_timed = np.array([not game.ways(prize) for prize in self.prizes], bool)
        self.is_drawn = np.array([isinstance(prize, Prize) and bool(prize.drawing) for prize in self.prizes], bool)
        self.limits = np.array([np.inf if prize.limit is None else prize.limit for prize in self.prizes], float)

    @cached_property
    def released(self) -> dict[int, np.ndarray]:
        """For each prize whose scarcest piece is held back: the copies that join the pool on each day."""
        game, found, so_far = self.game, {}, self.game.released_by_day
        for row, prize in enumerate(self.prizes):
            if so_far is not None and len(ways := game.ways(prize)) == 1:
                piece = min(ways[0], key=lambda piece: (so_far[-1, piece], so_far[:, piece].sum()))
                if so_far[0, piece] < so_far[-1, piece] and ways[0][piece] == 1 and piece not in game.for_sale(prize):
                    found[row] = np.diff(so_far[:, piece], prepend=0)
        return found

    @cached_property
    def pool(self) -> np.ndarray:
        """By day: the pieces that have joined the pool."""
        so_far = self.game.released_by_day
        return np.full(self.game.days, np.inf) if so_far is None else so_far.sum(axis=1)

    def copies_issued(self, joining: np.ndarray, tickets: np.ndarray) -> np.ndarray:
        """[run, day]: the mean, of a piece with so many copies `joining` the pool each day."""
        pieces, found, in_pool = tickets * self.game.tickets.pieces, np.zeros(tickets.shape), np.zeros(len(tickets))
        share_taken = np.minimum(pieces / np.maximum(self.pool - pieces.cumsum(axis=1) + pieces, 1), 1)
        for day, copies in enumerate(joining):
            found[:, day] = (in_pool + copies) * share_taken[:, day]
            in_pool += copies - found[:, day]
        return found

    def from_later_copies(self, today: int, tickets: np.ndarray) -> np.ndarray:
        """[run, prize, day]: the share of the wins to come whose copies are not `offered` until after today."""
        found = np.ones((len(tickets), 1, self.game.days)) * self.offered.any(axis=1, keepdims=True)
        for row, joining in self.released.items():
            later = self.copies_issued(joining * (np.arange(self.game.days) >= today), tickets)
            found[:, row] = later / np.maximum(self.copies_issued(joining, tickets), 1e-200)
        return np.minimum(found, 1)

    @cached_property
    def offered(self) -> np.ndarray:
        """[prize, day]: the copies that come on their own days, as drawings, daily moments or releases."""
        found = np.zeros((len(self.prizes), self.game.days))
        for row, joining in self.released.items():
            found[row] = joining
        for row, prize in enumerate(self.game.prizes):
            if prize.drawing:
                found[row, np.array(self.game.drawing_days(prize)) - 1] = prize.drawing.winners
            elif prize.moments and prize.moments.each_day:
                first, last = self.game.moment_days(prize)
                found[row, first - 1 : last] = prize.moments.each_day
        return found

    @cached_property
    def copies(self) -> np.ndarray:
        """The most wins that the print order, the moments or the drawings allow, whatever the stock."""
        return np.array(
            [offered.sum() or self._copies(p) for p, offered in zip(self.prizes, self.offered, strict=True)]
        )

    def _copies(self, prize: Prize | GrandPrize) -> float:
        game = self.game
        if isinstance(prize, Prize) and prize.moments:
            return game.moment_count(prize)
        if not (prize.buy_missing and game.print_order):
            return float(game.sets_printed(prize))
        printed, for_sale = list(game.print_order.values()), game.for_sale(prize)
        needed = [printed[piece] // copies for piece, copies in game.ways(prize)[0].items() if piece not in for_sale]
        return min(needed, default=np.inf)

    @cached_property
    def instant_odds(self) -> np.ndarray:
        """The chance that an opened piece wins, for an instant win that nothing else bears on. Otherwise NaN."""
        game, found = self.game, np.full(len(self.prizes), np.nan)
        if len(set(game.players.open_rates)) > 1 or (game.has_unopened and game.has_free_tickets):
            return found
        weights = np.array(list((game.print_order or game.pieces).values()), float)
        if sum(game.held_back.values()) > _FEW_HELD_BACK * weights.sum():
            return found
        held_back = set(game.positions(game.held_back))
        capped = {name for cap in game.caps for name in cap.prizes}
        pieces = [{piece for way in game.ways(prize) for piece in way} for prize in game.prizes]
        for row, prize in enumerate(game.prizes):
            rivals = [pieces[other] for other, rival in enumerate(game.prizes) if rival.surrender and other != row]
            is_free = not (prize.per_player or prize.name in capped or pieces[row] & held_back.union(*rivals))
            if game.is_instant(prize) and is_free:
                found[row] = weights[sorted(pieces[row])].sum() / weights.sum()
        return found

    @property
    def has_known_odds(self) -> np.ndarray:
        """Whether the wins follow from the tickets alone. Those of a set also depend on who holds them."""
        return self.is_timed | ~np.isnan(self.instant_odds)

    def claimed_by(self, day: int) -> np.ndarray:
        """[prize, day of the win]: the chance that a claim has come by the end of `day`, if it ever does."""
        days, delay = self.game.days, self.game.forecast.claim_delay
        in_the_day, at_its_end = (chance_of_claim_by(np.array([day]), days, delay, drawn) for drawn in (False, True))
        return np.where(self.is_drawn[:, None], at_its_end, in_the_day)


def chance_of_claim_by(ends: np.ndarray, days: int, delay: float, is_drawn: bool = False) -> np.ndarray:
    """[end, day of the win]: the chance that a claim has come by the close of each of the days `ends`."""
    waited = ends[:, None] - np.arange(1.0, days + 1)
    if not delay:
        return 1.0 * (waited >= 0)
    # A drawing is held as its day ends. Any other win comes at some time in its day, and so has waited longer.
    outlasts_its_day = 1 if is_drawn else special.exprel(-1 / delay)
    return (1 - outlasts_its_day * np.exp(-np.maximum(waited, 0) / delay)) * (waited >= 0)
