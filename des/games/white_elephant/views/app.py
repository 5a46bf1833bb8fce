"""A party's page in the app, with its tools."""

import math
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from des.core.blocks import Facts, Grid, Line, caveats
from des.core.errors import InputError
from des.core.model import Replay
from des.core.wording import estimate, number, percent, tenths, with_margin
from des.experiments.precision import MAX_RUNS, whole
from des.experiments.result import Result
from des.experiments.run import replay
from des.experiments.sweep import sweep
from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.planning.advice import advice_for
from des.games.white_elephant.planning.house_rules import HOUSE_RULES
from des.games.white_elephant.spec.arguments import AdviceArguments
from des.games.white_elephant.views import forms, plots, sizes
from des.games.white_elephant.views.text import advice_text, result_text
from des.games.white_elephant.views.words import assumptions, best_and_worst, gift_name, guest_name, rules_card, told
from des.metrics.intervals import mean_interval
from des.present.forms import Field
from des.report.forms import OVERVIEW, Page, Tool
from des.report.screens import Ask, Card, Folded, Offer, Plots, Screen, Step, Steps, Tile, without_flags

_LARGEST, _GAMES_A_SIZE = 40, 5_000


def _headline(result: Result, settings: Mapping[str, Any]) -> list[Tile]:
    summary, limit = result.summary().to_dict("index"), settings["minutes"]
    tiles = [Tile.of("Minutes, on average", summary["minutes"], tenths, metric="minutes")]
    if limit is None:
        tiles.append(Tile.of("19 in 20 end by minute", summary["minutes"], tenths, "p95"))
    elif not 0 < limit < math.inf:
        raise InputError(f"must be above 0, not {limit:g}.", "minutes")
    else:
        chance = zip(("mean", "low", "high"), mean_interval(result.values("minutes") <= limit, (0, 1)), strict=True)
        tiles.append(Tile.of(f"Over within {limit:g} minutes", dict(chance), percent))
    ends = best_and_worst(result.table("seats").to_dict("records"))
    for label, end in zip(("Best seat", "Worst seat"), ends or (), strict=False):
        level = f", level with {len(end.level) - 1} more" * (len(end.level) > 1)
        utility = with_margin(end.seat, "utility", lambda value: number(float(f"{value:.3g}")))
        tiles.append(Tile(label, end.seat.get("guest", f"Seat {end.seat['seat']}"), f"utility {utility}{level}"))
    tiles += [] if ends else [Tile("Best seat", "None", "no seat is clearly better")]
    return [*tiles, Tile.of("Steals and swaps", summary["steals"], tenths, metric="steals")]


def _overview(result: Result) -> Screen:
    verdict, facts, *seats = without_flags(result_text(result))
    yield Plots([partial(plot, result) for plot in (plots.seat_utility, plots.party_length)])
    yield verdict
    yield from seats
    yield Folded("Every figure, and what they assume", [facts, *assumptions(result.model)])  # type: ignore[arg-type]


def _what_was_read(game: WhiteElephant, key: str) -> Screen:
    yield Facts([("Guests", f"{game.players:,}"), ("Gifts", f"{game.gift_count:,}")])
    rows = ([guest_name(game, seat), *map(number, row)] for seat, row in enumerate(game.tastes.ratings or (), 1))
    yield Folded("The ratings", [Grid(["Guest", *(gift_name(game, n + 1) for n in range(game.gift_count))], rows)])


def _advice(ask: Ask) -> Screen:
    game, given = ask.game, ask.given
    habits = {"prefer": given["prefer"], "strategy": given["strategy"]}
    # The advice does not depend on the keys that it sets itself, so a change to those need not work it out again.
    party = game.vary({"name": None, "rules": HOUSE_RULES["Usual rules"].keys_for(game), "strategies.default": None})
    asked = partial(advice_for, party, AdviceArguments(minutes=given["minutes"], **habits), ask.seed)
    advice = ask.remember(repr(asked), partial(asked, progress=ask.progress))
    yield from caveats(advice.warnings)
    yield from advice.answer
    if advice.game.seat_strategies != game.seat_strategies:
        yield Line(f"This assumes that guests {advice.behaviour}. The other figures here follow How guests play.")
    if advice.game.rules == game.rules:
        yield "These are your house rules now."
    else:
        yield Offer("Use these rules", {"rules": HOUSE_RULES[advice.choice].keys_for(game)})
    text = list(advice_text(advice))
    table = next(place for place, block in enumerate(text) if isinstance(block, Grid))
    yield Folded("How the common rules compare", [*text[table : table + 3], *advice.assumptions])


def _sizes(ask: Ask) -> Screen:
    given, players = ask.given, ask.game.players
    largest = whole("largest", given["largest"] or min(_LARGEST, max(12, players)), 2, _LARGEST)
    marked = whole("marked", given["marked"] or min(largest, max(2, players)), 2, largest)
    seat, figure, base = whole("seat", given["seat"], 1, largest), given["figure"], sizes.at_any_size(ask.game)
    played = partial(sweep, base, {"players": list(range(2, largest + 1))}, runs=_GAMES_A_SIZE, table="seats")
    seats = ask.remember((base, largest, ask.seed), partial(played, **ask.options))
    yield Plots([partial(sizes.by_seat, seats, figure, marked), partial(sizes.by_size, seats, figure, seat)])
    words, style = sizes.FIGURES[figure]
    rows = seats[seats["players"] == marked].to_dict("records")
    yield Grid([f"Seat, of {marked}", words], ([row["seat"], estimate(row, figure, style)] for row in rows))
    yield (
        f"{_GAMES_A_SIZE:,} games of each size, seed {ask.seed}, with 95% intervals. They follow your house rules, "
        "less whatever names particular seats or gifts."
        + ("" if ask.game.tastes.is_blend else " Tastes are random here, since your own fit one size alone.")
    )


def _watch(ask: Ask) -> Screen:
    yield from run_screen(replay(ask.game, ask.seed, whole("run", ask.given["run"], 0, MAX_RUNS)))


def run_screen(played: Replay) -> Screen:
    yield Steps(list(_moves(played)), plots.timeline_plots(played))


def _moves(played: Replay) -> Iterator[Step]:
    game: Any = played.model
    seats = {n: f"{n}. {game.guests[n - 1]}" if game.guests else f"Seat {n}" for n in range(1, game.players + 1)}
    yield Step(0, "The start", [f"{game.gift_count} gifts are wrapped."], dict.fromkeys(seats.values(), ""))
    for move in played.events.query("event != 'turn'").itertuples():
        changes = {seats[move.player]: gift_name(game, move.gift) + " (frozen)" * (move.event == "freeze")}
        if move.event in ("steal", "swap"):
            changes[seats[move.victim]] = gift_name(game, move.given) if move.event == "swap" else ""
        title = f"Round {move.round}, minute {move.time:.1f}"
        yield Step(move.time, title, [told(game, move)], {} if move.event == "pass" else changes)


def _card(ask: Ask) -> Screen:
    yield Card(ask.game.title, rules_card(ask.game))


_AIMS = {"balance": "The unluckiest seat", "fairness": "Fairness", "happiness": "Happiness", "length": "A short party"}
_HABITS = {"above-average": "When a gift beats the average", "proportional": "At random", "always": "Always"}
_TOOLS = [
    Tool(
        "advice",
        "Our advice",
        _advice,
        OVERVIEW,
        rare=[
            Field("prefer", "What matters most", "The rules are ranked by it.", "choice", "balance", _AIMS),
            Field("strategy", "Guests steal", "What the advice assumes.", "choice", "above-average", _HABITS),
        ],
    ),
    Tool(
        "sizes",
        "Seat and size",
        _sizes,
        "Seat and size",
        "Does the seat matter more at a bigger party? Point at a line for its values.",
        [
            Field(
                "figure", "Figure", "For each seat.", "choice", "utility", {k: v[0] for k, v in sizes.FIGURES.items()}
            ),
            Field("marked", "Size to mark", "By default, your party's."),
            Field("seat", "Seat to follow", "Beside the first and the last.", default="2"),
            Field("largest", "Largest party", f"Up to {_LARGEST}."),
        ],
    ),
    Tool(
        "watch",
        "Watch a game",
        _watch,
        "Watch a game",
        "One way that the party could go, move by move.",
        [Field("run", "Game number", "Each number, from 0, is another game.", default="0")],
    ),
    Tool("card", "Rules card", _card, "Rules card", "Your house rules, to read out or pin up."),
]

app_page = Page(
    "White Elephant", "white-elephant", forms.GROUPS, _TOOLS, _headline, _overview, _what_was_read, forms.spell_out
)
