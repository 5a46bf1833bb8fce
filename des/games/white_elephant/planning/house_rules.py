"""The common sets of house rules."""

from typing import Any, NamedTuple

from des.games.white_elephant.game import WhiteElephant


class HouseRules(NamedTuple):
    keys: dict[str, Any]
    """The keys of [rules] that differ from the defaults."""
    how: str
    gist: str
    """What sets them apart, in a line."""

    def keys_for(self, party: WhiteElephant) -> dict[str, Any]:
        """The whole [rules] table. These rules say nothing about opening one's own gift, so the party's rule stands."""
        return self.keys | ({} if party.rules.own_gift == "allowed" else {"own_gift": party.rules.own_gift})


_STEAL = "In turn, open a gift or steal one; whoever is robbed does the same."
_USUAL = f"{_STEAL} A gift moves once a round at most"
_YANKEE = "In turn, open a gift, then keep it or swap it for any open one."
_LAST_SWAP = "At the end, seat 1 may swap."
_ALL_SWAP = "At the end everyone may swap once, from the last seat to the first."
_YANKEE_KEYS = {"turn": "open-then-swap", "steals_per_gift": "unlimited"}

HOUSE_RULES = {
    "Usual rules": HouseRules(
        {},
        f"{_USUAL}, and its third steal freezes it.",
        "steal or open; a gift moves once a round, and three steals freeze it",
    ),
    "Two steals a gift": HouseRules(
        {"steals_per_gift": 2}, f"{_USUAL}, and its second steal freezes it.", "as usual, but two steals freeze a gift"
    ),
    "One steal a gift": HouseRules(
        {"steals_per_gift": 1}, f"{_STEAL} A stolen gift is frozen at once.", "as usual, but one steal freezes a gift"
    ),
    "No freezing": HouseRules(
        {"steals_per_gift": "unlimited"}, f"{_USUAL}, and never freezes.", "as usual, but no gift ever freezes"
    ),
    "Victim opens": HouseRules(
        {"steals_per_round": 1},
        "In turn, open a gift or steal one; whoever is robbed opens a new one. A gift's third steal freezes it.",
        "as usual, but whoever is robbed must open",
    ),
    "No steal-back": HouseRules(
        {"resteal": "not-straight-back"},
        f"{_STEAL} Only the gift just taken from you is barred, and a gift's third steal freezes it.",
        "as usual, but only the gift just taken from you is barred",
    ),
    "Closing swap": HouseRules(
        {"ending": "swap"},
        f"{_USUAL}, and its third steal freezes it. {_LAST_SWAP}",
        "as usual, and then seat 1 may swap",
    ),
    "Closing chain": HouseRules(
        {"ending": "chain"},
        f"{_USUAL}, and its third steal freezes it. {_LAST_SWAP} So may whoever is robbed, until someone passes.",
        "as usual, and then seat 1 may swap, and so may each one robbed",
    ),
    "Reverse round": HouseRules(
        {"ending": "reverse"},
        f"{_USUAL}, and its third steal freezes it. {_ALL_SWAP}",
        "as usual, and then all may swap, from last to first",
    ),
    "Yankee swap": HouseRules(
        {**_YANKEE_KEYS, "ending": "swap"},
        f"{_YANKEE} {_LAST_SWAP}",
        "open, then keep or swap; at the end seat 1 may swap",
    ),
    "Yankee, reversed": HouseRules(
        {**_YANKEE_KEYS, "ending": "reverse"},
        f"{_YANKEE} {_ALL_SWAP}",
        "open, then keep or swap; at the end all may, last to first",
    ),
}
