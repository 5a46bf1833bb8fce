import numpy as np
import pandas as pd
import pytest

import des
from des.games.promotion.planning.mix import FALSE_ALARMS, check_mix


def album(kinds, **keys):
    pieces = {f"No. {number}": 1000 for number in range(kinds)}
    return des.Promotion(days=1, pieces=pieces, players={"daily_limit": 1, "earning": {1: 260}}, **keys)


def warnings(game, counts, seed=1):
    names = list(game.pieces)
    frame = pd.DataFrame({"player": "a", "date": "2026-03-01", "piece": np.repeat(names, counts)})
    return check_mix(game.vary({"so_far": {"day": 1, "actuals": des.read_actuals(frame, names)}}), seed)[1]


@pytest.mark.parametrize("pool", [None, {"unlimited": True}, {"size": 10**10}])
def test_too_few_distinct_stickers_draw_a_warning(pool):
    """133 or fewer of 229 in 260 draws has a chance of 2.3e-6, though no one sticker is odd."""
    (warning,) = warnings(album(229, pool=pool), [2] * 127 + [1] * 6 + [0] * 96)
    assert warning.startswith("Only 133 kinds of piece were drawn, where about 156 were due.")


def test_a_fault_spread_over_many_pieces_draws_a_warning():
    (warning,) = warnings(album(40), [80, 120] * 20)
    assert "the mix as a whole" in warning


@pytest.mark.slow
def test_an_honest_pool_seldom_draws_one():
    game, rng, pools = album(12), np.random.default_rng(1), 400
    alarms = sum(bool(warnings(game, rng.multivariate_hypergeometric([1000] * 12, 300), seed)) for seed in range(pools))
    assert alarms <= pools * FALSE_ALARMS + 3 * np.sqrt(pools * FALSE_ALARMS)


def test_a_pool_that_was_all_handed_out_fits():
    assert warnings(album(3), [1000] * 3) == []
