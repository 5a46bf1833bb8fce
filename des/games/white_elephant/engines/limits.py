"""The least and the most that each of a party's figures can be."""

import numpy as np

from des.games.white_elephant.spec.parts import MAX_VALUE
from des.games.white_elephant.spec.party import PartySpec
from des.metrics.estimates import Possibilities
from des.metrics.intervals import Limits
from des.metrics.tally import Tally

_SHARES = {"efficiency", "envy", "stable_distance"}


class PartyLimits(Possibilities):
    def __init__(self, game: PartySpec) -> None:
        self.game = game

    def limits(self, tally: Tally, table: str | None, column: str) -> Limits:
        game, rules, players = self.game, self.game.rules, self.game.players
        steals = rules.most_steals(players)
        if column.endswith("utility"):
            worth = np.array(game.tastes.fixed_worths(players) or [[0, 1 if game.tastes.is_blend else MAX_VALUE]])
            least, most = worth.min(axis=1), worth.max(axis=1)
            if table == "strategies":
                return least.min(), most.max()
            return (least, most) if table == "seats" else (least.mean(), most.mean())
        if column == "minutes":
            passes = players + rules.closing_turns(players) + steals
            least, most = game.timing.minutes(players, np.array([0, steals]), np.array([0, passes]))
            return least, most
        known = {
            "gini": (0, 1 - 1 / players),
            "players": (0, players),
            "rank": (1, game.gift_count),
            "steals": (0, steals),
            "gift_steals": (0, steals if rules.steals_per_gift == "unlimited" else min(steals, rules.steals_per_gift)),
        }
        return known.get(column, (0, 1 if column in _SHARES else np.inf))
