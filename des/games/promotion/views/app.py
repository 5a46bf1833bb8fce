"""A promotion's page in the app, with its tools."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from des.core.blocks import Facts, Grid
from des.core.errors import InputError
from des.core.model import chosen_engine
from des.experiments.precision import MAX_RUNS, whole
from des.experiments.result import replay_on
from des.games.promotion.planning.checks import first_date
from des.games.promotion.planning.collect import collection
from des.games.promotion.planning.design import design
from des.games.promotion.planning.doubts import HOW_TO_CONFIRM
from des.games.promotion.planning.odds import odds
from des.games.promotion.planning.reforecast import reforecast
from des.games.promotion.planning.stress import stress
from des.games.promotion.spec.readers import read_actuals
from des.games.promotion.views import forms, plots, screens
from des.games.promotion.views.collector import collection_text
from des.games.promotion.views.collector_plot import chance_by_tickets
from des.games.promotion.views.design import design_text
from des.games.promotion.views.odds import odds_table, odds_text, period_table, print_order_table
from des.games.promotion.views.plan_text import reforecast_text, stress_text
from des.present.forms import Field
from des.report.forms import Page, Tool
from des.report.screens import Ask, Download, Offer, Plots, Screen, without_flags
from des.tables.export import write_tables

_NOBODY_PLAYED = "Nobody played on the empty days"


def _odds(ask: Ask) -> Screen:
    found = odds(ask.game, budget=ask.given["budget"], tickets=ask.given["tickets"], **ask.options)
    for block in odds_text(found):  # as far as its tables, which are cut to fit a console
        yield block
        if isinstance(block, Facts):
            break
    for table in odds_table(found), period_table(found), print_order_table(found):
        if len(table) > 1:
            yield Grid(table[0], table[1:])
    yield found.convention
    yield Download("Download these odds", "-odds.xlsx", found.save)


def _workbook(ask: Ask) -> Screen:
    yield Download("Odds workbook", "-odds.xlsx", odds(ask.game, **ask.options).save)


def _stress(ask: Ask) -> Screen:
    tested = stress(ask.game, ask.given["runs"], risk=ask.given["risk"], **ask.options)
    title, *rest = without_flags(stress_text(tested))
    yield from (title, Plots([screens.in_units(plots.stress_ranking, tested, ask.game)]), *rest)


def _between(given: Mapping[str, Any], aim: str, most: float) -> tuple[float, float] | None:
    low, high = given[aim], given[f"{aim}_most"]
    return None if low is None and high is None else (low or 0, most if high is None else high)


def _design(ask: Ask) -> Screen:
    given = ask.given
    found = design(
        ask.game,
        win_chance=_between(given, "win_chance", 1),
        later_finishers=_between(given, "later_finishers", ask.game.players.count),
        **{key: given[key] for key in ("budget", "not_before", "early_risk", "runs")},
        tune_values=bool(given["tune_values"]),
        keep_releases=bool(given["keep_releases"]),
        pin=given["pin"] or (),
        hold_back=given["hold_back"] or (),
        tie=[list(map(str, names)) for names in given["tie"] or ()],
        **ask.options,
    )
    title, *rest = without_flags(design_text(found))
    yield title
    good = [each for each in found.designs if each.changes]
    yield from (Offer(f'Apply "{each.name}"', each.changes) for each in good)
    yield from rest


def _collector(ask: Ask) -> Screen:
    found = collection(ask.game, ask.given["prize"], None, ask.seed)
    title, needed, *rest = collection_text(found)
    yield from (title, needed, Plots([partial(chance_by_tickets, found)]), *rest)


def _reforecast(ask: Ask) -> Screen:
    game, given = ask.game, ask.given
    for key in "actuals", "day":
        if given[key] is None:
            raise InputError("is missing. Add it.", key)
    start = first_date(game, given["start"])
    actuals = read_actuals(given["actuals"], list(game.pieces), start=start, **ask.reading("actuals"))
    confirmed: dict[str, Any] = {"start": actuals.start or start, "nobody_played": bool(given["nobody_played"])}
    try:
        outlook = reforecast(game, actuals, given["day"], given["runs"], **confirmed, **ask.options)
    except InputError as error:
        raise InputError(error.problem.replace(HOW_TO_CONFIRM, f'switch on "{_NOBODY_PLAYED}"'), error.key) from None
    text = list(without_flags(reforecast_text(outlook)))
    first = next(place for place, block in enumerate(text, 1) if isinstance(block, Facts))
    pictures = [plots.cost_tail, *[plots.chance_by_day] * bool(game.grand_prize)]
    yield from (
        *text[:first],
        Plots([screens.in_units(plot, outlook.result, game) for plot in pictures]),
        *text[first:],
    )
    near = {"One piece away": outlook.one_piece_away}
    yield Download("Download who is one piece away", "-one-piece-away.xlsx", partial(write_tables, tables=near))


def _one_run(ask: Ask) -> Screen:
    if (which := ask.given["which"]) == "number":
        run = whole("run", ask.given["run"], 0, MAX_RUNS)
    else:
        run = ask.result().highest("cost") if which == "dearest" else ask.result().lowest("grand_prize_time")
    yield from screens.run_screen(replay_on(ask.game, chosen_engine(ask.game, ask.engine), ask.seed, run))


_TOOLS = [
    Tool("workbook", "Odds workbook", _workbook),
    Tool(
        "odds",
        "Odds",
        _odds,
        "Odds",
        "The odds for the official rules, the print order, and the most that the prizes could cost.",
        [
            Field(
                "tickets",
                "A player's tickets",
                "By default, the most that anyone is forecast to earn, boosts included; with segments, the median of "
                "that most. If the pool runs short, the part of it that they can expect to receive.",
            ),
            Field("budget", "Budget", "Adds the chance of passing it, and by how much."),
        ],
    ),
    Tool(
        "stress",
        "Stress",
        _stress,
        "Stress",
        "The same print order under other players, one change at a time.",
        [
            Field("risk", "Stock-out risk to allow", "For the print margin: 0.01 is 1%.", default="0.01"),
            Field("runs", "Runs for each case", "1,000 unless the game is very large."),
        ],
        button="Run the stress test",
    ),
    Tool(
        "design",
        "Solver",
        _design,
        "Solver",
        "Give one aim or several. The solver finds ratios and release days, as near to yours as will meet them.",
        [
            Field("budget", "Budget", "The most for the 95th percentile of cost."),
            Field("win_chance", "Chance of a winner, from", "From 0 to 1. With no range, it may fall by 5 points."),
            Field("win_chance_most", "Chance of a winner, to", "From 0 to 1."),
            Field("not_before", "No win before", "A day's number, or a date.", "value"),
            Field("early_risk", "Risk of an earlier win", "The most that you accept. Left blank, it is 0.05."),
        ],
        [
            Field("later_finishers", "Later finishers, from", "Their mean number."),
            Field("later_finishers_most", "Later finishers, to", "Their mean number."),
            Field("runs", "Runs to check a design", "5,000 unless the game is very large."),
            Field("pin", "Pieces to leave alone", "They keep their odds.", "names"),
            Field("tie", "Pieces to keep equal", "Such as: Ace, King; Ten, Jack", "groups"),
            Field("hold_back", "Pieces that may be held back", "Until a day that the solver finds.", "names"),
            Field("tune_values", "Change prize values too", "Otherwise only the odds change.", "switch"),
            Field("keep_releases", "Keep the release days", "Otherwise they may move, or one be added.", "switch"),
        ],
        button="Find a design",
        waits=True,
    ),
    Tool(
        "collector",
        "One collector",
        _collector,
        "One collector",
        "The tickets and the money that one determined player needs.",
        [Field("prize", "Prize to collect", "Its name. By default, the grand prize.", "text")],
    ),
    Tool(
        "reforecast",
        "Reforecast",
        _reforecast,
        "Reforecast",
        "For a promotion that is under way: the final cost, given what has been handed out.",
        [
            Field("actuals", "Pieces handed out", "A spreadsheet of player, date and piece.", "file"),
            Field("day", "Last full day in it", "A day's number, or a date.", "value"),
            Field("start", "Date of day 1", "By default the game's first day, or the file's.", "date"),
            Field("nobody_played", _NOBODY_PLAYED, "Otherwise a day without a piece stops the reforecast.", "switch"),
            Field("runs", "Runs of the rest", "10,000 unless the game is very large."),
        ],
        button="Reforecast",
        waits=True,
    ),
    Tool(
        "timeline",
        "One run",
        _one_run,
        "One run",
        "One way that the promotion could go, day by day.",
        [
            Field(
                "which",
                "Which run",
                "Among those behind the figures above.",
                "choice",
                "number",
                {"number": "By its number", "dearest": "The dearest", "earliest": "The earliest win"},
            ),
            Field("run", "Run number", "From 0.", default="0", when={"timeline@which": ("number",)}),
        ],
    ),
]

app_page = Page(
    "Promotion",
    "street-sets",
    forms.GROUPS,
    _TOOLS,
    screens.headline,
    screens.overview,
    screens.what_was_read,
    forms.spell_out,
    exact_first=True,
    engines={"auto": "Automatic", "bulk": "Bulk, for millions of players"},
)
