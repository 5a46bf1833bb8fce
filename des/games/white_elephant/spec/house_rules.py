"""The table [rules] of a game file, and how long a game can go on under it."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, PlainValidator, field_validator

from des.core.declarations import Key
from des.core.errors import InputError
from des.core.spec import AnyCase, Spec, Whole, refuse_dotted
from des.games.white_elephant.spec import mechanics as m

MAX_LIMIT = 1_000
LIMITS = ("steals_per_gift", "steals_per_round", "times_robbed", "steals_per_gift_per_round", "times_held")


def _limit(value: Any) -> Any:
    if isinstance(value, str) and value.strip().casefold() == "unlimited":
        return "unlimited"
    if isinstance(value, bool) or not isinstance(value, int | float | np.number) or value not in range(MAX_LIMIT + 1):
        raise InputError(f'must be a whole number from 0 to {MAX_LIMIT:,}, or "unlimited", not {value!r}.')
    return int(value)


Limit = Annotated[int | Literal["unlimited"], PlainValidator(_limit), BeforeValidator(refuse_dotted)]


def _limit_key(label: str, help: str, default: int | str = "unlimited", *, added: bool = False) -> Any:
    return Key(label, f'{help} A number, or "unlimited".', m.HOUSE_RULES, default=default, added=added)


class Rules(Spec):
    steals_per_gift: Limit = _limit_key("Steals that freeze a gift", "Then nobody can take it.", 3)
    steals_per_round: Limit = _limit_key("Steals in a round", "With 1, whoever is robbed must open.")
    times_robbed: Limit = _limit_key("Times a guest is robbed", "Then they are safe, and may still steal or swap.")
    resteal: Annotated[Literal["not-this-round", "not-by-its-victim", "not-straight-back", "any"], AnyCase] = Key(
        "Taking a gift again",
        "After it has just changed hands.",
        m.HOUSE_RULES,
        default="not-this-round",
        choices={
            "not-this-round": "Not in that round",
            "not-by-its-victim": "Not by its victim",
            "not-straight-back": "Not straight back",
            "any": "At any time",
        },
    )
    """`"not-this-round"` bars it to all, `"not-by-its-victim"` to all who lost it in this round,
    `"not-straight-back"` only to whoever just lost it, and `"any"` to nobody."""
    turn: Annotated[Literal["steal-or-open", "open-then-swap"], AnyCase] = Key(
        "On your turn",
        "In a Yankee swap, each guest opens a gift and then may swap once.",
        m.HOUSE_RULES,
        default="steal-or-open",
        choices={"steal-or-open": "Steal or open", "open-then-swap": "Open, then swap"},
    )
    ending: Annotated[Literal["none", "swap", "chain", "reverse"], AnyCase] = Key(
        "At the end",
        "Once everyone has a gift.",
        m.HOUSE_RULES,
        default="none",
        choices={
            "none": "Nothing more",
            "swap": "Seat 1 may swap",
            "chain": "A chain of swaps",
            "reverse": "All may swap",
        },
    )
    """`"swap"`: the first seats may each swap once. `"chain"`: so may whoever they rob, until someone passes.
    `"reverse"`: every seat may swap once, last to first."""
    second_turns: Whole = Key(
        "Seats with a closing turn", "How many of the first seats.", m.HOUSE_RULES, default=1, ge=1
    )
    """They get the `"swap"` or `"chain"`."""
    own_gift: Annotated[Literal["allowed", "avoided"], AnyCase] = Key(
        "Opening your own gift",
        "The one that you brought.",
        m.HOUSE_RULES,
        default="allowed",
        choices={"allowed": "Allowed", "avoided": "Avoided"},
    )
    """With `"avoided"` a player opens it only if it is the last. They may still take it."""
    stale_lock: bool = Key(
        "Rest a stolen gift", "Whoever starts the next round cannot take it.", m.HOUSE_RULES, default=False
    )
    steals_per_gift_per_round: Limit = _limit_key(
        "Steals of a gift in a round", "Then it is safe for that round.", added=True
    )
    times_held: Limit = _limit_key(
        "Times held that freeze a gift", "It freezes when one guest gets it that often.", added=True
    )
    """Opening it, stealing it and being handed it in a swap all count."""
    ending_needs_first_gift: bool = Key(
        "Closing turn needs the first gift",
        "It is skipped unless the seat holds the first gift that it got.",
        m.HOUSE_RULES,
        default=False,
        added=True,
    )
    """Whoever is robbed in a closing chain may still go on with it."""
    steals_per_closing_round: Limit | None = Key(
        "Steals in a closing round",
        'By default, as in any other round. A number, or "unlimited".',
        m.HOUSE_RULES,
        default=None,
    )
    takeable: Callable[..., bool] | None = Key(
        "Your own house rule", "It can forbid what the other rules allow.", m.OWN_HOUSE_RULE, default=None
    )
    """It is a function of a `des.Steal`."""

    @field_validator("times_held")
    @classmethod
    def _check_times_held(cls, limit: int | str) -> int | str:
        if limit == 0:
            raise InputError(
                'must be at least 1, since whoever opens a gift holds it. For no limit, write "unlimited".'
            )
        return limit

    @property
    def closing_limit(self) -> int | str:
        return self.steals_per_round if self.steals_per_closing_round is None else self.steals_per_closing_round

    def closing_turns(self, players: int) -> int:
        return {"none": 0, "reverse": players}.get(self.ending, self.second_turns)

    def longest_round(self, seated: int, *, is_closing: bool = False) -> float:
        """A bound on a chain of steals among that many players, from the bars and the limits on a round alone."""
        by_bar = {
            "not-this-round": seated - 1,
            # Each gift can pass through every other hand once.
            "not-by-its-victim": (seated - 1) ** 2,
            # Two players can pass a gift to and fro, but it takes three to get round a bar on stealing straight back.
            "not-straight-back": np.inf if seated >= 3 else seated - 1,
            "any": np.inf if seated >= 2 else 0,
        }[self.resteal]
        by_round = _bound(self.closing_limit if is_closing else self.steals_per_round)
        return min(by_round, _bound(self.steals_per_gift_per_round) * seated, by_bar)

    def steals_allowed(self, seated: int, opened: int) -> float:
        """A bound on all steals so far, from the limits on gifts and players alone."""
        of_a_gift = min(_bound(self.steals_per_gift), (_bound(self.times_held) - 1) * seated)
        return min(of_a_gift * opened, _bound(self.times_robbed) * seated)

    def most_steals(self, players: int) -> float:
        """A bound on the steals and swaps of one game. It is infinite just where a round can go on for ever."""
        opening = sum(map(self.longest_round, range(1, players + 1))) if self.turn == "steal-or-open" else players
        closing = self.longest_round(players, is_closing=True) + 1 if self.ending == "chain" else 1
        return min(self.steals_allowed(players, players), opening + self.closing_turns(players) * closing)


def _bound(limit: int | str) -> float:
    return np.inf if isinstance(limit, str) else limit
