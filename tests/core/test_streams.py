import numpy as np
import pytest
from numba import njit
from scipy import stats

from des.core.streams import MAX_SEED, below, branch, generator, run_key, uniform

N = 20_000


def test_splitmix64_gives_its_published_outputs():
    """The vectors of Rosetta Code's SplitMix64 task, and the first outputs of Vigna's reference code from zero."""
    assert [branch(1234567, index) for index in range(5)] == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
        4593380528125082431,
        16408922859458223821,
    ]
    assert [branch(0, index) for index in range(3)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4, 0x06C45D188009454F]


def draw(seed, run, purpose, player, index):
    return uniform(branch(branch(run_key(seed, run), purpose), player), index)


def test_compiled_numbers_are_pythons():
    compiled = njit(draw)
    for key in [(0, 0, 0, 0, 0), (1, 2, 3, 4, 5), (MAX_SEED, 10**9, 9, 10**9, 10**6)]:
        assert compiled(*key) == draw(*key)


@pytest.mark.parametrize("part", range(5), ids=["seed", "run", "purpose", "player", "index"])
def test_neighbouring_keys_are_independent_and_uniform(part):
    values = np.array([draw(*(step if place == part else 1 for place in range(5))) for step in range(N)])
    assert stats.kstest(values, "uniform").pvalue > 1e-4
    cells = np.histogram2d(values[::2], values[1::2], 8, [[0, 1], [0, 1]])[0]
    assert stats.chisquare(cells.ravel()).pvalue > 1e-4
    for lag in (1, 2, 64):
        assert abs(np.corrcoef(values[lag:], values[:-lag])[0, 1]) < 4 / np.sqrt(N)


def test_neighbouring_seeds_share_no_run():
    assert len({run_key(seed, run) for seed in range(100) for run in range(100)}) == 100 * 100


def test_whole_numbers_are_even_over_their_range():
    counts = np.bincount([below(7, index, 6) for index in range(N)])
    assert len(counts) == 6 and stats.chisquare(counts).pvalue > 1e-4


def test_a_users_generator_depends_on_its_whole_key_alone():
    keys = [(1, 0), (1, 1), (2, 0), (1, 0, 0), (1, 0, 1), (1, 0, 0, 0)]
    firsts = [generator(*key).random() for key in keys]
    assert len(set(firsts)) == len(keys)
    assert firsts == [generator(*key).random() for key in keys]
