"""A party's page in the app, with its tools."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from des.core.model import Replay
from des.core.units import NUMBER, PERCENT
from des.core.wording import Quantity
from des.experiments.precision import MAX_RUNS, whole_number
from des.experiments.result import Result
from des.experiments.run import replay
from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.planning.advice import HABITS, Advice, advice_for
from des.games.white_elephant.planning.house_rules import HOUSE_RULES
from des.games.white_elephant.planning.sizes import SeatsBySize, seats_at_each_size
from des.games.white_elephant.spec.arguments import MAX_SIZE, AdviceArguments, SizesArguments, WatchArguments
from des.games.white_elephant.spec.headings import GUEST_BY_ROW, RATING_BY_ROW
from des.games.white_elephant.views import forms
from des.games.white_elephant.views.words import gift_name, guest_name, rules_card
from des.metrics.intervals import mean_interval
from des.present.blocks import Block, Column, Document, Fact, Facts, Grid, Section
from des.present.layout import Form
from des.present.tools import OVERVIEW, GameApp, Request, Tool


def _ends_in_time(result: Result, settings: Mapping[str, Any]) -> list[Fact]:
    if (limit := AdviceArguments(minutes=settings["minutes"]).minutes) is None:
        return []
    chance, low, high = mean_interval(result.values("minutes") <= limit, (0, 1))
    label = f"Over within {limit:g} minutes"
    return [Fact(label, Quantity(chance, PERCENT, low, high), headline=label)]


def _what_was_read(game: WhiteElephant, key: str) -> list[Block]:
    gifts = [Column(gift_name(game, gift), NUMBER) for gift in range(1, game.gift_count + 1)]
    rows = ([guest_name(game, seat), *row] for seat, row in enumerate(game.tastes.ratings or (), 1))
    counts = Facts([("Guests", f"{game.players:,}"), ("Gifts", f"{game.gift_count:,}")])
    return [counts, Section("The ratings", [Grid(["Guest", *gifts], rows)], folded=True)]


def _advice(request: Request) -> Advice:
    game = request.game
    arguments = AdviceArguments(**{key: request.given[key] for key in ("minutes", "prefer", "strategy")})
    # The advice does not depend on the keys that it sets itself, so a change to those need not work it out again.
    party = game.vary({"name": None, "rules": HOUSE_RULES["Usual rules"].keys_for(game), "strategies.default": None})
    advise = partial(advice_for, party, arguments, request.seed, request.progress)
    return replace(request.remember(repr((party, arguments, request.seed)), advise), present_game=game)


def _sizes(request: Request) -> SeatsBySize:
    game, asked = request.game, SizesArguments(**{key: request.given[key] for key in SizesArguments.model_fields})
    largest = asked.largest or min(MAX_SIZE, max(12, game.players))
    marked = whole_number("marked", asked.marked or min(largest, max(2, game.players)), 2, largest)
    followed = whole_number("seat", asked.seat, 1, largest)
    play = partial(seats_at_each_size, game, largest, **request.options)
    return SeatsBySize(game, request.remember((game, largest, request.seed), play), asked.figure, marked, followed)


def _watch(request: Request) -> Replay:
    return replay(request.game, request.seed, whole_number("run", request.given["run"], 0, MAX_RUNS))


def _card(request: Request) -> Document:
    return Document(request.game.title, [rules_card(request.game)])


_PREFER, _STRATEGY = Form(AdviceArguments).fields("prefer", "strategy")
# The advice follows each change to the form, and an equilibrium is too slow for that.
_HABIT = replace(_STRATEGY, choices={name: _STRATEGY.choices[name] for name in HABITS})
_TOOLS = [
    Tool("advice", "Our advice", _advice, OVERVIEW, rare=[_PREFER, _HABIT]),
    Tool(
        "sizes",
        "Seat and size",
        _sizes,
        tab="Seat and size",
        about="Does the seat matter more at a bigger party? Point at a line for its values.",
        fields=Form(SizesArguments).fields(*SizesArguments.model_fields),
    ),
    Tool(
        "watch",
        "Watch a game",
        _watch,
        tab="Watch a game",
        about="One way that the party could go, move by move.",
        fields=Form(WatchArguments).fields("run"),
    ),
    Tool("card", "Rules card", _card, tab="Rules card", about="Your house rules, to read out or pin up."),
]

_TABLES = {"tastes.ratings": [RATING_BY_ROW, GUEST_BY_ROW]}
APP = GameApp(
    "White Elephant", "white-elephant", forms.GROUPS, _TOOLS, _what_was_read, forms.spell_out, _TABLES, _ends_in_time
)
