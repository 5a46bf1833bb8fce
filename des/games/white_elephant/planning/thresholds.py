"""Rational play as people can follow it: what a gift must be worth to be stolen."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from des.core.wording import number
from des.games.white_elephant.engines.blind import blind_picks
from des.games.white_elephant.engines.choices import PASSED, STOLEN, count_choices
from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.rules.rational import RISKS, SAFE, Prospects

ANY_GIFT = -1.0
"""The threshold of a player who steals whatever they can."""
_RARE = 0.002  # a choice that comes up less often than this in a game is too rare to learn
_RARE_FOR_A_SEAT = 0.02  # and one that a seat meets less often than this is not worth words
_IN_WORDS = ("it is sure to keep", "can be stolen once more", "can be stolen twice more", "is far from freezing")
"""By the steals that the gift would have left after this one."""


class Thresholds(NamedTuple):
    table: pd.DataFrame
    """A row for each choice between stealing and opening that comes up."""
    sentences: list[str]


def thresholds_of(game: WhiteElephant, prospects: Prospects, seed: int, runs: int) -> Thresholds:
    """Each is the worth that best parts the gifts that a seat stole from those that it passed over."""
    levels = _levels(game)
    counts = count_choices(game, prospects, levels, seed, runs) / runs
    choices, rows = counts.sum(axis=(-2, -1)), []
    for seat, opened, risk in np.argwhere(choices >= _RARE):
        steals_left, this_round = (0, False) if risk == SAFE else divmod(risk, 2)
        above = _threshold(levels[seat], counts[seat, opened, risk])
        rows.append(
            (seat + 1, game.gift_count - opened, steals_left, bool(this_round), above, choices[seat, opened, risk])
        )
    table = pd.DataFrame(rows, columns=["seat", "wrapped", "steals_left", "this_round", "above", "choices"])
    # The risks come in pairs by the steals left, and the first pair is SAFE with one that no steal has.
    over_the_game = counts.sum(axis=1).reshape(game.players, RISKS // 2, 2, 2, -1).sum(axis=2)
    return Thresholds(table, list(_sentences(levels, over_the_game)))


def _levels(game: WhiteElephant) -> np.ndarray:
    """The thresholds to choose among, with a row a seat."""
    steps = np.arange(101) / 100
    if game.tastes.is_blend:
        return np.tile(steps, (game.players, 1))
    worths = blind_picks(game)
    return np.ascontiguousarray(
        np.sort(worths) if worths.shape[1] <= len(steps) else np.quantile(worths, steps, axis=1, method="lower").T
    )


def _threshold(levels: np.ndarray, counts: np.ndarray) -> float:
    # Each step up puts right the gifts that were passed over at that level, and puts wrong those that were stolen.
    put_right = np.cumsum([0, *(counts[PASSED] - counts[STOLEN])[: len(levels)]])
    return float([ANY_GIFT, *levels][put_right.argmax()])


def _sentences(levels: np.ndarray, counts: np.ndarray) -> Iterator[str]:
    for seat, by_steals_left in enumerate(counts):
        parts: list[str] = []
        for fate, choices in zip(_IN_WORDS, by_steals_left, strict=True):
            if choices.sum() >= _RARE_FOR_A_SEAT:
                above = _threshold(levels[seat], choices)
                when = "always" if above == ANY_GIFT else f"if worth over {number(above)}"
                parts.append(
                    f"{'one' if parts else 'a gift'} that {fate}, {when if choices[STOLEN].any() else 'never'}"
                )
        if parts:
            yield f"Seat {seat + 1} steals {'; '.join(parts)}."
