"""The share of the tickets that win nothing, and so enter a second-chance drawing.

It takes each piece to win or lose by itself. A game in which that could matter is refused.
"""

import numpy as np

from des.games.promotion.engines.bulk.counts import scaled
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.means import are_timed, prizes_of
from des.games.promotion.engines.bulk.payout import Wins
from des.games.promotion.engines.bulk.people import Run
from des.games.promotion.engines.bulk.supply import weights_of
from des.games.promotion.engines.bulk.terms import TermsOfGame
from des.games.promotion.spec.prizes import Prize
from des.games.promotion.spec.promotion import PromotionSpec

_MOST_JOINT_WINS = 0.01  # as a share of the tickets
_MOST_MISTAKEN = 0.005  # as a share of the players


class LosingTickets:
    def __init__(self, game: PromotionSpec, earners: Earners, terms: TermsOfGame) -> None:
        self._earners, self._groups, self._is_timed = earners, terms.groups, are_timed(game)

    def share(self, run: Run, players: np.ndarray, moments_won: np.ndarray) -> np.ndarray:
        """[day, row], of the opened tickets. `moments_won[day, row]` are the moments that were played."""
        earners, terms = self._earners, run.solo.terms
        opened = earners.tickets * (earners.boosts * run.opening.open_for)[:, None] * terms.opened * players + 1e-100
        by_pieces, by_moments = (
            self._wins_a_ticket(run.wins, run.chosen.row, prizes, opened)
            for prizes in (~self._is_timed, self._is_timed)
        )
        by_moments += moments_won / opened
        return (1 - by_pieces / terms.ticket_size).clip(0) ** terms.ticket_size * (1 - by_moments).clip(0)

    def _wins_a_ticket(self, wins: Wins, followed: np.ndarray, prizes: np.ndarray, opened: np.ndarray) -> np.ndarray:
        """[day, row], for some prizes. Each group's wins of a day go to its rows as their wins of the whole game do."""
        by_row = wins.by_row[prizes].sum(axis=0)
        by_row = by_row + np.bincount(followed, wins.by_player[prizes].sum(axis=0), len(by_row))
        by_group = (wins.group_shares * wins.paid[:, None])[prizes].sum(axis=0)
        expected = opened * (by_row / opened.sum(axis=0) + 1e-12)
        return scaled(expected * self._groups[:, None], by_group).sum(axis=0) / opened


def drawn_among_losers(game: PromotionSpec) -> list[Prize]:
    return [prize for prize in game.prizes if prize.drawing and prize.drawing.entries == "losing-tickets"]


def why_losers_are_unknown(game: PromotionSpec, earners: Earners) -> str | None:
    """For a game with a drawing among the losing tickets: why it cannot be counted, if it cannot."""
    prizes = [prize for prize in prizes_of(game) if game.ways(prize)]
    shares, size = weights_of(game) / max(weights_of(game).sum(), 1e-300), game.tickets.pieces
    needs, most_wins = np.zeros((len(prizes), len(shares))), np.zeros(len(prizes))
    for row, prize in enumerate(prizes):
        for way in game.ways(prize):
            needs[row, list(way)] = 1
            # A ticket wins a set no more often than it has the set's scarcest piece, unless that can be bought.
            scarce = [shares[piece] / copies for piece, copies in way.items() if piece not in game.for_sale(prize)]
            most_wins[row] += size * min(scarce, default=shares[list(way)].sum())

    on_one_piece = np.triu((needs @ needs.T > 0) * np.minimum.outer(most_wins, most_wins), 1).sum()
    goes_by_hand = [not isinstance(prize, Prize) or not game.is_instant(prize) or prize.per_player for prize in prizes]
    on_two_pieces = most_wins[np.array(goes_by_hand, bool)].sum() ** 2 / 2 if size > 1 else 0
    if on_one_piece + on_two_pieces > _MOST_JOINT_WINS:
        return "it cannot count the losing tickets where wins often fall on the same ticket"

    # A winner of this drawing has a ticket that lost, and so is likelier than others to have won nothing else.
    players = earners.expected * game.forecast.turnout.low
    winning = min(most_wins.sum() + game.moments_in_all / max((earners.tickets @ players).sum(), 1), 1)
    if winning * sum(map(game.on_offer, drawn_among_losers(game))) > _MOST_MISTAKEN * players.sum():
        return "losing tickets win this drawing so often that it cannot count the players who win nothing"
    return None
