"""Who won what: the players with no win, and the tables by total and by segment."""

from typing import NamedTuple

import numpy as np

from des.games.promotion.engines.bulk import by_total
from des.games.promotion.engines.bulk.commons import Commons
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.moments import Winners
from des.games.promotion.engines.bulk.payout import Wins
from des.games.promotion.engines.bulk.solo import ANY_COMMON, Chosen, Opening, Played, SoloState, any_players, play
from des.games.promotion.rules import ledger as entry
from des.games.promotion.rules.ledger import Ledger
from des.games.promotion.spec.promotion import PromotionSpec

# Winners of moments whose pieces are played: so many if everyone won one, and never fewer than the second.
_WINNERS_TO_PLAY, _FEWEST_TO_PLAY = 2_000, 20
_TOO_FEW_TO_MATTER = 1e-4  # as a share of the players


class Run(NamedTuple):
    opening: Opening
    chosen: Chosen
    """The players who are followed: the heavy ones, and the holders of rare pieces."""
    played: Played
    others: np.ndarray
    """By row: the players who are counted."""
    wins: Wins


class People:
    def __init__(self, game: PromotionSpec, earners: Earners, commons: Commons, solo: SoloState) -> None:
        self._earners, self._commons, self._solo, self._has_board = earners, commons, solo, bool(game.grand_prize)
        terms = solo.prizes.terms[: len(game.prizes)]
        self._mean_cents = np.append(terms["value"] * terms["claim_rate"], [0] if self._has_board else [])
        self._board_cents = solo.prizes.terms["value"][-2:] if self._has_board else np.zeros(2)
        self._knows_totals = by_total.is_affordable(earners)

    def count(self, run: Run, cents: np.ndarray, winners: Winners, ledger: Ledger, rng: np.random.Generator) -> None:
        """A win of each prize is worth `cents` in this run. The ledger already has the active players."""
        earners, (_, chosen, played, others, wins), rows = self._earners, run, len(run.others)
        totals, heads = earners.earned[0], self._heads(run, rng)
        board = np.arange(len(cents)) == len(cents) - 1 if self._has_board else np.zeros(len(cents))
        by_row = cents @ wins.by_row, board @ wins.by_row
        by_player = cents @ wins.by_player, board @ wins.by_player

        def by_earned(earned: np.ndarray, amounts: np.ndarray | None) -> np.ndarray:
            return np.bincount(earners.totals.searchsorted(earned), amounts, len(earners.totals))

        counted = by_row
        if earners.are_segments:
            won = (heads * self._wins_by_total(run)).reshape(len(cents), heads.size)
            counted = self._mean_cents @ won, board @ won
        ledger.by_total[entry.HEADS] = by_earned(totals.ravel(), heads.ravel()) + by_earned(played.earned, None)
        for line, theirs, followed in zip((entry.CENTS, entry.FINISHED), counted, by_player, strict=True):
            ledger.by_total[line] = by_earned(totals.ravel(), theirs) + by_earned(played.earned, followed)
        ledger.by_total[entry.CENTS] += by_earned(winners.earned, winners.cents)

        players, winless = others + np.bincount(chosen.row, minlength=rows), self._winless(run, winners, rng)
        if earners.are_segments:
            sums = ledger.by_segment
            sums[entry.HEADS], sums[entry.NO_WIN] = players, winless
            sums[entry.PLAYED] = heads[:, 1:].sum(axis=1) + np.bincount(chosen.row, played.earned > 0, rows)
            sums[entry.EARNED] = (heads * totals).sum(axis=1) + np.bincount(chosen.row, played.earned, rows)
            for line, theirs, followed in zip((entry.CENTS, entry.FINISHED), by_row, by_player, strict=True):
                sums[line] = theirs + np.bincount(chosen.row, followed, rows)
            sums[entry.CENTS] += np.bincount(winners.row, winners.cents, rows)
            grand = wins.grand.by_row + np.bincount(chosen.row[wins.grand.players], minlength=rows)
            sums[entry.BOARD_CENTS] = self._board_cents @ [grand, sums[entry.FINISHED] - grand]

        # The active players of the counted rows were drawn with their tickets, and so apart from these hands.
        idle = (players * ~self._commons.is_heavy) @ (1 - earners.active) + np.count_nonzero(played.earned == 0)
        share = np.clip((winless.sum() - idle) / max(players.sum() - idle, 1e-9), 0, 1)
        counts = ledger.counts
        counts[entry.PLAYERS] = players.sum()
        counts[entry.WINLESS_ACTIVE] = rng.binomial(counts[entry.ACTIVE], share)
        counts[entry.WINLESS] = counts[entry.WINLESS_ACTIVE] + counts[entry.PLAYERS] - counts[entry.ACTIVE]

    def _heads(self, run: Run, rng: np.random.Generator) -> np.ndarray:
        """[row, i]: the counted players who earn each of their row's totals."""
        totals, chances = self._earners.earned
        if not self._earners.are_segments:
            return run.others[:, None]
        # The more that a player earns, the likelier they are to hold a rare piece, and so to be followed.
        earned = run.others @ self._earners.tickets.sum(axis=0) + run.played.earned.sum()
        chances = chances * (1 - min(np.count_nonzero(run.chosen.piece != ANY_COMMON) / max(earned, 1), 0.5)) ** totals
        return rng.multinomial(run.others, chances / chances.sum(axis=1, keepdims=True))

    def _wins_by_total(self, run: Run) -> np.ndarray:
        """[prize, row, total]: the mean wins of a counted player of a segment."""
        if not self._knows_totals:
            return np.full((len(run.wins.gone_at), 1, 1), np.nan)
        wins, dry_at = self._commons.by_total.at(run.opening.dry_at), run.opening.dry_at
        for prize in np.flatnonzero(run.wins.gone_at < dry_at):
            wins[prize] = self._commons.by_total.at(run.wins.gone_at[prize])[prize]
        return wins

    def _winless(self, run: Run, winners: Winners, rng: np.random.Generator) -> np.ndarray:
        """By row: the followed players who won nothing, and the mean number of counted players who did."""
        chosen, rows, gone_at = run.chosen, len(run.others), run.wins.gone_at
        place = chosen.calendar_key.searchsorted(winners.key)
        is_followed = np.append(chosen.calendar_key, np.uint64(0))[place] == winners.key
        has_won, counted = run.wins.by_player.sum(axis=0) > 0, np.flatnonzero(~is_followed)
        has_won[place[is_followed]] = True
        chances = self._commons.winless(run.opening.dry_at, gone_at)
        winless = np.bincount(chosen.row, ~has_won, rows) + run.others * chances
        if len(counted) <= _TOO_FEW_TO_MATTER * run.others.sum():
            return winless - np.bincount(winners.row[counted], minlength=rows) * chances
        # Moments go to those who come most, whose pieces also win most. So a sample of their winners plays its pieces.
        size = max(_FEWEST_TO_PLAY, int(_WINNERS_TO_PLAY * len(counted) / max(run.others.sum(), 1)))
        sample = rng.choice(counted, min(size, len(counted)), replace=False)
        players = any_players(winners.row[sample].astype(np.int64), rng)._replace(calendar_key=winners.key[sample])
        by_moment_alone = (play(self._solo, players, run.opening).first_win >= gone_at).all(axis=1)
        return winless - np.bincount(players.row, by_moment_alone, rows) * len(counted) / len(sample)
