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
_WORTH_AN_END = 0.03  # the share of choices that a band's upper end must put right
_TELLS_ENOUGH = 0.8  # the share that a band must tell rightly, to be put in words
_IN_WORDS = ("it is sure to keep", "can be stolen once more", "can be stolen twice more", "is far from freezing")
"""By the steals that the gift would have left after this one."""


class Thresholds(NamedTuple):
    table: pd.DataFrame
    """A row for each choice between stealing and opening that comes up."""
    sentences: list[str]


def thresholds_of(game: WhiteElephant, prospects: Prospects, seed: int, runs: int) -> Thresholds:
    """Each is the band of worths that best parts the gifts that a seat stole from those that it passed over."""
    levels = _levels(game)
    counts = count_choices(game, prospects, levels, seed, runs) / runs
    choices, rows = counts.sum(axis=(-2, -1)), []
    for seat, opened, risk in np.argwhere(choices >= _RARE):
        steals_left, this_round = (0, False) if risk == SAFE else divmod(risk, 2)
        choice = seat + 1, game.gift_count - opened, steals_left, bool(this_round)
        rows.append((*choice, *_band(levels[seat], counts[seat, opened, risk]), choices[seat, opened, risk]))
    table = pd.DataFrame(rows, columns=["seat", "wrapped", "steals_left", "this_round", *_Band._fields, "choices"])
    # The risks come in pairs by the steals left, and the first pair is SAFE with one that no steal has.
    over_the_game = counts.sum(axis=1).reshape(game.players, RISKS // 2, 2, 2, -1).sum(axis=2)
    return Thresholds(table, list(_sentences(levels, over_the_game)))


def _levels(game: WhiteElephant) -> np.ndarray:
    """The thresholds to choose among, with a row a seat."""
    steps = np.arange(101) / 100
    if game.tastes.is_blend:
        return np.tile(steps, (game.players, 1))
    worths = np.sort(blind_picks(game))
    if worths.shape[1] <= len(steps):
        return worths
    return np.ascontiguousarray(np.quantile(worths, steps, axis=1, method="lower").T)


class _Band(NamedTuple):
    """The worths that a seat steals. It is sometimes best to take a poor gift that will be stolen again."""

    above: float
    up_to: float
    """NaN if there is no upper end."""
    agreement: float
    """The share of its choices that the band tells rightly."""


def _band(levels: np.ndarray, counts: np.ndarray) -> _Band:
    # Taking a stretch of levels into the band puts right the gifts that were stolen there, and wrong those passed over.
    sums = np.cumsum([0, *(counts[STOLEN] - counts[PASSED])])
    put_right = sums - np.minimum.accumulate(sums)
    has_end = put_right.max() > put_right[-1] + _WORTH_AN_END * counts.sum()
    end = int(put_right.argmax()) if has_end else len(levels)
    above = [ANY_GIFT, *levels][sums[: end + 1].argmin()]
    return _Band(above, levels[end - 1] if has_end else np.nan, (counts[PASSED].sum() + put_right[end]) / counts.sum())


def _when(levels: np.ndarray, counts: np.ndarray) -> str:
    band, stolen = _band(levels, counts), counts[STOLEN].sum() / counts.sum()
    if not stolen:
        return "never"
    if band.agreement < _TELLS_ENOUGH or band.above >= levels[-1]:
        return f"{stolen:.0%} of the time, depending on the round and the other gifts"
    ends = [f"over {number(band.above)}"] if band.above != ANY_GIFT else []
    if not np.isnan(band.up_to):
        ends.append(f"no more than {number(band.up_to)}")
    return f"if worth {' but '.join(ends)}" if ends else "always" if stolen == 1 else "nearly always"


def _sentences(levels: np.ndarray, counts: np.ndarray) -> Iterator[str]:
    for seat, by_steals_left in enumerate(counts):
        parts = [
            f"that {fate}, {_when(levels[seat], choices)}"
            for fate, choices in zip(_IN_WORDS, by_steals_left, strict=True)
            if choices.sum() >= _RARE_FOR_A_SEAT
        ]
        if parts:
            yield f"Seat {seat + 1} steals a gift {'; one '.join(parts)}."
