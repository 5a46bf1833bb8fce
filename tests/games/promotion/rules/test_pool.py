import numpy as np
import pytest

from des.core.streams import state_at, uniform
from des.games.promotion.rules.pool import printed_pool, take_piece, take_pieces, unlimited_pool

KEY = 7


@pytest.mark.parametrize("new_pool", [printed_pool, unlimited_pool])
@pytest.mark.parametrize("copies", [[40], [1, 39], [5, 0, 20, 1, 14], [3] * 17])
def test_draws_made_together_are_those_made_one_by_one(new_pool, copies):
    count, together, one_by_one = 40, new_pool(copies), new_pool(copies)
    states = np.array([state_at(KEY, draw) for draw in range(count)], np.uint64)
    pieces = np.empty(count, np.int64)
    take_pieces(together, count, states, np.empty(count, np.int64), pieces)
    assert pieces.tolist() == [take_piece(one_by_one, uniform(KEY, draw)) for draw in range(count)]
    assert together.tree.tolist() == one_by_one.tree.tolist()
