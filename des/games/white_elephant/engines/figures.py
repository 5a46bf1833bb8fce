"""Each of a party's figures, declared once: its label, its unit, and the least and the most that it can be."""

import numpy as np

from des.core.units import PERCENT, Metric
from des.games.white_elephant.spec.parts import MAX_VALUE
from des.games.white_elephant.spec.party import PartySpec

_SHARE = 0, 1
_TABLES = "seats", "guests", "strategies"


def declared_metrics(game: PartySpec) -> dict[str, Metric]:
    """By the name of a metric, or by `table.column`."""
    rules, players = game.rules, game.players
    steals = rules.most_steals(players)
    passes = players + rules.closing_turns(players) + steals
    shortest, longest = game.timing.minutes(players, np.array([0, steals]), np.array([0, passes]))
    steals_of_a_gift = steals if rules.steals_per_gift == "unlimited" else min(steals, rules.steals_per_gift)
    worths = np.array(game.tastes.fixed_worths(players) or [[0, 1 if game.tastes.is_blend else MAX_VALUE]])
    least, most = worths.min(axis=1), worths.max(axis=1)  # by guest
    mean_utility, of_anyone = (least.mean(), most.mean()), (least.min(), most.max())
    in_every_table = {
        "rank": Metric("Rank of their gift", limits=(1, game.gift_count)),
        "favourite": Metric("Gets favourite", PERCENT, is_chance=True, limits=_SHARE),
        "least_favourite": Metric("Gets least favourite", PERCENT, is_chance=True, limits=_SHARE),
        "top_third": Metric("Gets top third", PERCENT, limits=_SHARE),
        "gift_steals": Metric("Times their gift was stolen", limits=(0, steals_of_a_gift)),
        "own_gift": Metric("Gets own gift", PERCENT, is_chance=True, limits=_SHARE),
    }
    return {
        "utility": Metric("Mean utility of a player's gift", limits=mean_utility, is_main=True),
        "steals": Metric("Steals and swaps", limits=(0, steals)),
        "gini": Metric("Inequality in a game (Gini)", limits=(0, 1 - 1 / players), is_main=True),
        "minutes": Metric("Minutes", limits=(shortest, longest), is_main=True),
        "efficiency": Metric("Share of the best total utility", PERCENT, limits=_SHARE),
        "best_utility": Metric("Utility in the best assignment", limits=mean_utility),
        "envy": Metric("Players who envy another", PERCENT, limits=_SHARE),
        "pareto_optimal": Metric("Outcome is Pareto optimal", PERCENT, is_chance=True, limits=_SHARE),
        "stable_distance": Metric("Players off the stable matching", PERCENT, limits=_SHARE),
        "stable_utility": Metric("Utility in the stable matching", limits=mean_utility),
        "seats.utility": Metric("Utility", limits=(least, most) if game.order == "as-listed" else of_anyone),
        "guests.utility": Metric("Utility", limits=(least, most)),
        "guests.seat": Metric("Seat", limits=(1, players)),
        "guests.best_play": Metric("If all play best"),
        "seats.best_play": Metric("If all play best"),
        "strategies.utility": Metric("Utility", limits=of_anyone),
        "strategies.players": Metric("Players", limits=(0, players)),
        **{f"{table}.{name}": metric for table in _TABLES for name, metric in in_every_table.items()},
    }
