"""The compiler of our own rules changes no answer, and nothing else in the process."""

import gc
from typing import NamedTuple

import numpy as np
import pytest
from numba import njit, typeof
from numba.core.datamodel import default_manager
from numba.core.datamodel.models import TupleModel

import des
from des.core.loops import compile_loop
from des.core.streams import below
from des.games.promotion.rules.pool import copies_left, printed_pool


def test_a_tuple_that_is_set_again_has_its_latest_value():
    def loop(pool, other, swaps):
        unchanged = pool
        for _ in range(swaps):
            pool, other = other, pool
        return copies_left(unchanged, 1), copies_left(pool, 1)

    compiled, pools = compile_loop(loop, sources=None), (printed_pool([1, 2]), printed_pool([3, 4]))
    assert [compiled(*pools, swaps) for swaps in range(3)] == [(2, 2), (2, 4), (2, 2)]


def test_our_rules_can_be_called_by_a_users_rule_and_by_plain_numba():
    def roll(number):
        return below(7, number, 1_000)

    own = des.rule(lambda number: below(7, number, 1_000))
    assert compile_loop(lambda number: own(number), sources=None)(3) == njit(roll)(3) == roll(3)


def test_other_peoples_tuples_are_passed_as_numba_passes_them():
    class Theirs(NamedTuple):
        count: int
        values: np.ndarray

    assert type(default_manager[typeof(Theirs(1, np.zeros(1)))]) is TupleModel


@pytest.mark.parametrize("was_enabled", [True, False])
def test_garbage_collection_is_left_as_it_was_even_if_compiling_fails(was_enabled):
    frozen = gc.get_freeze_count()
    if not was_enabled:
        gc.disable()
    try:
        with pytest.raises(des.InputError, match="does not compile"):
            compile_loop(lambda number: number.missing, sources=None)(1)
        assert (gc.isenabled(), gc.get_freeze_count()) == (was_enabled, frozen)
    finally:
        gc.enable()
