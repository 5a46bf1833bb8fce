"""A print order that fills itself."""

import pytest

import des
from tests.games.promotion.games import small

FILLED = small(pieces={"Red": 40, "Common": {"kinds": 5, "each": "rest"}, "Green": 30, "Blue": 2}, pool={"size": 1_000})


def commons(game):
    return [copies for name, copies in game.print_order.items() if name.startswith("Common")]


def test_the_rest_is_shared_evenly_and_the_other_counts_are_exact():
    assert commons(FILLED) == [186, 186, 186, 185, 185]
    assert [FILLED.print_order[name] for name in ("Red", "Green", "Blue")] == [40, 30, 2]


@pytest.mark.parametrize(
    ("changes", "shared"),
    [
        ({"pool.size": 2_072}, [400] * 5),
        ({"pieces.Red": 468}, [100] * 5),
        ({"pieces.Common 2": 128}, [200, 128, 200, 200, 200]),
        ({"pieces.Red": "rest", "pool.size": 632}, [100] * 5),
    ],
)
def test_the_rest_follows_a_change(changes, shared):
    changed = FILLED.vary(changes)
    assert (commons(changed), changed.print_order["Blue"]) == (shared, 2)


def test_it_follows_a_setting_of_a_game_file_too():
    printed = des.load("casino-tiers", {"pieces.T": 16, "pool.size": 46_016}).print_order
    assert (printed["T"], printed["O"], printed["K"]) == (16, 1_200, 10_000)
