"""What the game's rules fix about each prize. Arrays follow `every_prize`, in which the board is one prize."""

from functools import cached_property

import numpy as np
from scipy import special

from des.games.promotion.game import Promotion
from des.games.promotion.spec.prizes import GrandPrize, Prize


class Terms:
    def __init__(self, game: Promotion) -> None:
        self.game, self.prizes = game, game.every_prize
        self.names = game.prize_names[: len(self.prizes)]
        self.is_board = np.arange(len(self.prizes)) == len(game.prizes)
        self.is_timed = np.array([not game.ways(prize) for prize in self.prizes], bool)
        self.limits = np.array([np.inf if prize.limit is None else prize.limit for prize in self.prizes], float)

    @cached_property
    def offered(self) -> np.ndarray:
        """[prize, day]: the prizes of a drawing or of daily moments, which belong to their own day."""
        found = np.zeros((len(self.prizes), self.game.days))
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
        capped = {name for cap in game.caps for name in cap.prizes}
        pieces = [{piece for way in game.ways(prize) for piece in way} for prize in game.prizes]
        for row, prize in enumerate(game.prizes):
            rivals = [pieces[other] for other, rival in enumerate(game.prizes) if rival.surrender and other != row]
            is_free = not (prize.per_player or prize.name in capped or pieces[row] & set().union(*rivals))
            if game.is_instant(prize) and is_free:
                found[row] = weights[sorted(pieces[row])].sum() / weights.sum()
        return found

    @property
    def has_known_odds(self) -> np.ndarray:
        """Whether the wins follow from the tickets alone. Those of a set also depend on who holds them."""
        return self.is_timed | ~np.isnan(self.instant_odds)

    def claimed_by(self, day: int) -> np.ndarray:
        """[prize, day of the win]: the chance that a claim has come by the end of `day`, if it ever does."""
        delay, waited = self.game.forecast.claim_delay, day - np.arange(1.0, self.game.days + 1)
        if not delay:
            return np.tile(1.0 * (waited >= 0), (len(self.prizes), 1))
        # A drawing is held as its day ends. Any other win comes at some time in its day, and so has waited longer.
        is_drawn = np.array([isinstance(prize, Prize) and bool(prize.drawing) for prize in self.prizes], bool)
        outlasts_its_day = np.where(is_drawn, 1, special.exprel(-1 / delay))[:, None]
        return (1 - outlasts_its_day * np.exp(-np.maximum(waited, 0) / delay)) * (waited >= 0)
