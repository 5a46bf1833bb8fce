"""Who won what: the players with no win, and the tables by total and by segment."""

from typing import NamedTuple

import numpy as np

from des.games.promotion.engines.bulk import by_total
from des.games.promotion.engines.bulk.commons import Commons
from des.games.promotion.engines.bulk.counts import scaled
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.means import are_timed
from des.games.promotion.engines.bulk.payout import Wins
from des.games.promotion.engines.bulk.solo import ANY_COMMON, Chosen, Opening, Played, SoloState, any_players, play
from des.games.promotion.engines.bulk.supply import weights_of
from des.games.promotion.engines.bulk.terms import TermsOfGame
from des.games.promotion.engines.bulk.winners import Winners
from des.games.promotion.rules import ledger as entry
from des.games.promotion.rules.ledger import Ledger
from des.games.promotion.spec.promotion import PromotionSpec

# Winners of moments whose pieces are played: so many if everyone won one, and never fewer than the second.
_WINNERS_TO_PLAY, _FEWEST_TO_PLAY = 2_000, 20
_TOO_FEW_TO_MATTER = 1e-4  # as a share of the players
# Where no sum tells who wins nothing, each run plays a fresh sample: of about so many pieces, within these sizes.
_PIECES_TO_SAMPLE, _SAMPLE_SIZES, _FEWEST_OF_A_ROW = 20_000, (100, 500), 3


class Run(NamedTuple):
    solo: SoloState
    """With this run's terms."""
    opening: Opening
    chosen: Chosen
    """The players who are followed: the heavy ones, and the holders of rare pieces."""
    played: Played
    others: np.ndarray
    """By row: the players who are counted."""
    wins: Wins
    waiting: np.ndarray | None
    """[row, day]: the chance that a visit wins a moment, if moments are counted."""


class People:
    def __init__(
        self, game: PromotionSpec, earners: Earners, terms: TermsOfGame, commons: Commons, rare: np.ndarray
    ) -> None:
        self._earners, self._terms, self._commons, self._prizes = earners, terms, commons, len(game.prizes)
        self._is_timed = are_timed(game)[: len(game.prizes)]
        self._knows_totals = by_total.is_affordable(earners)
        self._common_share = 1 - weights_of(game)[rare].sum() / weights_of(game).sum()
        players = earners.expected * ~commons.is_heavy
        pieces = players @ earners.pieces.sum(axis=0) / max(players.sum(), 1e-9)
        sample = scaled(players, np.clip(_PIECES_TO_SAMPLE / max(pieces, 1e-9), *_SAMPLE_SIZES))
        self._sample = np.arange(len(players)).repeat(np.maximum(sample, _FEWEST_OF_A_ROW * (players > 0)).astype(int))

    def count(self, run: Run, cents: np.ndarray, winners: Winners, ledger: Ledger, rng: np.random.Generator) -> None:
        """A win is worth `cents[row of the prizes table, group]` in this run. The ledger has the active players."""
        earners, chosen, played, wins, rows = self._earners, run.chosen, run.played, run.wins, len(run.others)
        totals, heads, prizes = earners.earned[0], self._heads(run, rng), self._prizes
        cents, board_cents = cents[:prizes, self._terms.group_of], cents[prizes:, 0]
        by_row = (cents * wins.by_row[:prizes]).sum(axis=0), wins.by_row[prizes:].sum(axis=0)
        by_player = (cents[:, chosen.row] * wins.by_player[:prizes]).sum(axis=0), wins.by_player[prizes:].sum(axis=0)
        earned = (heads * totals).sum(axis=1) + np.bincount(chosen.row, played.earned, rows)

        def by_earned(earned: np.ndarray, amounts: np.ndarray | None) -> np.ndarray:
            return np.bincount(earners.totals.searchsorted(earned), amounts, len(earners.totals))

        counted, followed = by_row, by_player
        if earners.are_segments:
            won = self._wins_by_total(run, heads)
            # Counted moments go to all of a segment's players, in proportion to their tickets.
            a_ticket = (cents * wins.by_row[:prizes])[self._is_timed].sum(axis=0) / np.maximum(earned, 1)
            if run.waiting is not None and not by_total.tells_visits(earners):
                a_ticket[:] = np.nan
            counted = (
                np.einsum("pr,prt->rt", cents, won[:prizes]) + a_ticket[:, None] * heads * totals,
                won[prizes:].sum(axis=0),
            )
            followed = by_player[0] + a_ticket[chosen.row] * played.earned, by_player[1]
        ledger.by_total[entry.HEADS] = by_earned(totals.ravel(), heads.ravel()) + by_earned(played.earned, None)
        for line, theirs, own in zip((entry.CENTS, entry.FINISHED), counted, followed, strict=True):
            ledger.by_total[line] = by_earned(totals.ravel(), theirs.ravel()) + by_earned(played.earned, own)
        ledger.by_total[entry.CENTS] += by_earned(winners.earned, winners.cents)

        players, winless = run.others + np.bincount(chosen.row, minlength=rows), self._winless(run, winners, rng)
        if earners.are_segments:
            sums = ledger.by_segment
            sums[entry.HEADS], sums[entry.NO_WIN], sums[entry.EARNED] = players, winless, earned
            sums[entry.PLAYED] = heads[:, 1:].sum(axis=1) + np.bincount(chosen.row, played.earned > 0, rows)
            for line, theirs, own in zip((entry.CENTS, entry.FINISHED), by_row, by_player, strict=True):
                sums[line] = theirs + np.bincount(chosen.row, own, rows)
            sums[entry.CENTS] += np.bincount(winners.row, winners.cents, rows)
            if len(board_cents):
                grand = wins.grand.by_row + np.bincount(chosen.row[wins.grand.players], minlength=rows)
                later = scaled((sums[entry.FINISHED] - grand).clip(0), ledger.wins[-1])
                sums[entry.BOARD_CENTS] = self._terms.value[-2, 0] * grand + board_cents[1] * later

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

    def _wins_by_total(self, run: Run, heads: np.ndarray) -> np.ndarray:
        """[prize, row, total]: what the pieces of a segment's counted players win."""
        if not self._knows_totals:
            return np.full((len(run.wins.gone_at), *heads.shape), np.nan)
        wins, dry_at = self._commons.by_total.at(run.opening.dry_at), run.opening.dry_at
        for prize in np.flatnonzero(run.wins.gone_at < dry_at):
            wins[prize] = self._commons.by_total.at(run.wins.gone_at[prize])[prize]
        # Those sums are for the mean rates, and so give only the shape where a hand depends on this run's.
        return scaled(wins * heads, run.wins.by_row) if self._terms.changes_hands else wins * heads

    def _winless(self, run: Run, winners: Winners, rng: np.random.Generator) -> np.ndarray:
        """By row: the mean number of players who won nothing."""
        chosen, rows = run.chosen, len(run.others)
        place = chosen.calendar_key.searchsorted(winners.key)
        is_followed = np.append(chosen.calendar_key, np.uint64(0))[place] == winners.key
        has_won, counted = run.wins.by_player.sum(axis=0) > 0, np.flatnonzero(~is_followed)
        has_won[place[is_followed]] = True
        if self._commons.knows_winless and run.waiting is None:
            chances = self._commons.winless(run.opening.dry_at, run.wins.gone_at)
        else:
            chances = self._sampled_winless(run, rng)
        winless = np.bincount(chosen.row, ~has_won * _no_moment(run, chosen, run.played), rows) + run.others * chances
        if len(counted) <= _TOO_FEW_TO_MATTER * run.others.sum():
            return winless - np.bincount(winners.row[counted], minlength=rows) * chances
        # Moments go to those who come most, whose pieces also win most. So a sample of their winners plays its pieces.
        size = max(_FEWEST_TO_PLAY, int(_WINNERS_TO_PLAY * len(counted) / max(run.others.sum(), 1)))
        sample = rng.choice(counted, min(size, len(counted)), replace=False)
        players = any_players(winners.row[sample].astype(np.int64), rng)._replace(calendar_key=winners.key[sample])
        return winless - np.bincount(players.row, _play_for_no_win(run, players)[1], rows) * len(counted) / len(sample)

    def _sampled_winless(self, run: Run, rng: np.random.Generator) -> np.ndarray:
        """By row: the chance that a counted player wins nothing. That of earning no ticket is known exactly."""
        rows, active = len(run.others), self._earners.active
        played, no_win = _play_for_no_win(run, any_players(self._sample, rng))
        # The more that a player draws, the likelier they are to hold a rare piece, and so not to be counted.
        weight = (played.earned > 0) * self._common_share ** played.drawn.sum(axis=1)
        in_row, winless = np.bincount(self._sample, weight, rows), np.bincount(self._sample, weight * no_win, rows)
        pooled = np.full(rows, winless.sum() / in_row.sum() if in_row.any() else 1.0)
        return 1 - active + active * np.divide(winless, in_row, out=pooled, where=in_row > 0)


def _play_for_no_win(run: Run, players: Chosen) -> tuple[Played, np.ndarray]:
    """Also gives each one's chance of winning nothing, by their pieces or at a moment that is counted."""
    played = play(run.solo, players, run.opening, with_days=run.waiting is not None)
    return played, (played.first_win >= run.wins.gone_at).all(axis=1) * _no_moment(run, players, played)


def _no_moment(run: Run, players: Chosen, played: Played) -> np.ndarray:
    if run.waiting is None:
        return np.ones(len(players.row))
    return (1 - run.waiting[players.row] * played.opened_on).prod(axis=1)
