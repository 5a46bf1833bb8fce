"""The report on a promotion."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from des.core.blocks import Grid
from des.core.errors import InputError
from des.core.wording import Columns, estimate, is_missing, money, percent, signed, span, tenths
from des.experiments.options import RunOptions
from des.experiments.result import Result
from des.experiments.run import run_with
from des.experiments.typical import typical_run
from des.games.promotion.engines.bulk import RareReplay
from des.games.promotion.game import Promotion
from des.games.promotion.planning.checks import promotion
from des.games.promotion.planning.odds import Odds, odds
from des.games.promotion.planning.stress import Stress, stress_with
from des.games.promotion.views import plots, tables
from des.games.promotion.views.assumptions import promotion_assumptions
from des.games.promotion.views.odds import odds_table, period_table, print_order_table
from des.games.promotion.views.rare_pieces import rare_table
from des.games.promotion.views.risks import shortfalls
from des.games.promotion.views.sentences import cases_left_out, margin_advice, running_out, winner_lost
from des.games.promotion.views.timeline import plots_of_a_run
from des.games.promotion.views.units import Units
from des.report.blocks import Section, Story, chart, grid

_FURTHER_RUNS, _FURTHER_RUNS_ON_SIMPY = 500, 20
_MOST_DAYS, _STOCK_OUT_RISK = 31, 0.01

T = TypeVar("T")


def story(result: Result, options: RunOptions) -> Story:
    """What it costs, when it is won and what could go wrong come first, and the long tables last."""
    game = promotion(result.model, "This report")
    further = min(result.count, _FURTHER_RUNS if game.compiles else _FURTHER_RUNS_ON_SIMPY)
    options = options._replace(engine="bulk") if result.engine == "bulk" else options
    tested = _unless_refused(lambda: stress_with(game, further, result.seed, _STOCK_OUT_RISK, options))
    table = _unless_refused(lambda: odds(game))
    split = None
    if result.engine != "bulk" and not result.outdated:
        split = run_with(game.vary({"measures": ["top_tenth_share"]}), further, result.seed, options)
    answer = [
        *_cost_answer(result, game, table),
        *_timing_answer(result, game),
        *_risk_answer(result, game, tested),
    ]
    sections = [
        _cost(result, game),
        *([_timing(result, game)] if game.grand_prize else []),
        _risks(result, game, tested),
        _winners(result, game, split),
        _pool(result, game),
        *_typical(result, game),
    ]
    appendix = [
        Section("Prize by prize", tables=[tables.prizes(game, result, narrow=False)]),
        Section("Day by day", tables=[tables.days(game, result, most=_MOST_DAYS, narrow=False)]),
        _odds(table),
    ]
    return Story(answer, sections, [*promotion_assumptions(game), *result.notes], appendix)


def _unless_refused(tool: Callable[[], T]) -> T | str:
    """A tool's answer, or its reason for giving none."""
    try:
        return tool()
    except InputError as refusal:
        return refusal.problem[:1].upper() + refusal.problem[1:]


def _cost_answer(result: Result, game: Promotion, table: Odds | str) -> list[str]:
    cost, units = result.summary().loc["cost"].to_dict(), Units(game)
    money = units.money
    answer = [
        f"Expect prizes to cost {money(cost['mean'])}. A budget of {money(cost['p95'])} is enough 19 times in 20."
    ]
    if not is_missing(cost["p95_high"]):
        answer.append(
            f"The simulation puts that average at {span(cost, style=money)}, and that budget at "
            f"{span(cost, 'p95', money)}."
        )
    if isinstance(table, str):
        return [*answer, "The maximum liability is not known for this game: see the odds, at the end."]
    if table.ceiling is None:
        return [*answer, "There is no maximum liability: nothing in the rules bounds what the prizes could cost."]
    return [
        *answer,
        f"The maximum liability is {units.cents(table.ceiling)}, with every prize that can be won claimed.",
    ]


def _timing_answer(result: Result, game: Promotion) -> list[str]:
    if not game.grand_prize:
        return []
    summary, day = result.summary().to_dict("index"), Units(game).day_in_words
    timing = f"The chance that someone wins the grand prize is {estimate(summary['grand_prize_won'], style=percent)}."
    if summary["grand_prize_day"]["runs"]:
        first, middle, last = (np.ceil(summary["grand_prize_day"][level]) for level in ("p05", "p50", "p95"))
        timing += f" When it is won, that is typically on {day(middle)}"
        timing += f", and at least 9 times in 10 from {day(first)} to {day(last)}." if first < last else "."
    return [timing]


def _risk_answer(result: Result, game: Promotion, tested: Stress | str) -> list[str]:
    answer = shortfalls(result, game)
    if printed := game.print_order:
        risk = estimate(result.summary().loc["stock_out"].to_dict(), style=percent)
        answer.append(
            f"With {sum(printed.values()):,} pieces printed and players as forecast, "
            f"the chance of running out is {risk}."
        )
    if isinstance(tested, Stress):
        worst = tested.cases.iloc[1:].nlargest(1, "cost_change").to_dict("records")[0]
        answer += [*running_out(tested), *winner_lost(tested)]
        if worst["cost_change_low"] > 0:
            answer.append(
                "With this print order, the dearest departure from the forecast that was tested "
                f"({worst['case'].lower()}) adds {estimate(worst, 'cost_change', Units(game).money)} to the cost."
            )
    return answer


def _cost(result: Result, game: Promotion) -> Section:
    summary, money = result.summary().to_dict("index"), Units(game).money
    beside = {
        "print_cost": "printing costs",
        "revenue": "tickets sell for",
        "spent_on_missing": "buyers of missing pieces spend",
    }
    sentences = [
        f"One time in 20 the cost is above {estimate(summary['cost'], 'p95', money)}, "
        f"and one time in 100 above {estimate(summary['cost'], 'p99', money)}.",
        *(
            f"Apart from the prizes, {words} {estimate(summary[name], style=money)}."
            for name, words in beside.items()
            if name in summary
        ),
    ]
    charts = [
        chart("The spread of the total cost", plots.cost_tail, result),
        chart("Mean cost by prize", plots.cost_by_prize, result),
    ]
    return Section("Cost", sentences, charts)


def _timing(result: Result, game: Promotion) -> Section:
    later = estimate(result.summary().loc["later_finishers"].to_dict())
    return Section(
        "When the grand prize falls",
        [f"On average {later} more players finish the board once it is gone."],
        [chart("The chance that the grand prize is won by each day", plots.chance_by_day, result)],
    )


def _risks(result: Result, game: Promotion, tested: Stress | str) -> Section:
    title, stocks, units = "What could go wrong", shortfalls(result, game, None), Units(game)
    if isinstance(tested, str):
        return Section(title, [*stocks, tested])
    columns: Columns = {"case": ("Case", str), "cost_change": (units.heading("Change in cost"), signed(money))}
    method = (
        "Each case below changes one thing about the players, keeps the print order, and is "
        f"played {tested.runs:,} times."
    )
    if tested.cases["runs_out"].any():
        columns["cost_change_with_enough"] = "With enough pieces", signed(money)
        method += " The cases that run out turn players away, so they are played again with enough pieces."
    if game.grand_prize:
        columns |= {"grand_prize_won": ("Chance of a winner", percent), "grand_prize_day": ("Mean day", tenths)}
    if game.print_order:
        columns["stock_out"] = "Stock-out risk", percent
        method += f" {margin_advice(tested)}"
    charts = [chart("Stress cases ranked by their effect on cost", plots.stress_ranking, tested, height=3.8)]
    return Section(title, [*stocks, method, *cases_left_out(tested)], charts, [grid(tested.cases, columns)])


def _winners(result: Result, game: Promotion, split: Result | None) -> Section:
    summary = result.summary().to_dict("index")
    sentences = [f"{estimate(summary['winless_share'], style=percent)} of players win nothing."]
    if (
        (active := summary.get("winless_share_of_active"))
        and summary["active_players"]["mean"] < summary["players"]["mean"]
        and active["runs"]
    ):
        sentences[0] += f" Among those who played at all, it is {estimate(active, style=percent)}."
    if split and (top := split.summary().loc["top_tenth_share"].to_dict())["runs"]:
        sentences.append(
            f"The tenth who win most take {estimate(top, style=percent)} of the money won (from {split.count:,} runs)."
        )
    if summary["visits_lost"]["mean"]:
        sentences.append(
            f"{estimate(summary['visits_lost'])} visits are lost to players who quit after the grand prize."
        )
    by_segment = [tables.segments(game, result, narrow=False)] if "segments" in result.tables else []
    if by_segment and game.grand_prize and game.grand_prize.guaranteed and summary["grand_prize_won"]["mean"] < 1:
        sentences.append("A grand prize that goes to the drawing at the close is in no segment's winnings.")
    return Section(
        "Who wins what",
        sentences,
        [chart("Mean winnings by pieces earned, board aside", plots.prize_by_pieces, result)],
        by_segment,
    )


def _pool(result: Result, game: Promotion) -> Section:
    summary = result.summary().to_dict("index")
    issued = estimate(summary["pieces_issued"])
    if not game.has_pieces:
        return Section(
            "Plays", [f"On average there are {issued} plays."], [chart("Plays on each day", plots.depletion, result)]
        )
    words = f"On average {issued} pieces are handed out"
    words += f", and {estimate(summary['pieces_left'])} are left." if game.print_order else ". The pool is unlimited."
    return Section("The pool", [words], [chart("The pool, day by day", plots.depletion, result)])


def _typical(result: Result, game: Promotion) -> list[Section]:
    if (replay := typical_run(result)) is None:
        return []
    charts = [chart(f"{words} over time", plot, replay, height=3) for words, plot in plots_of_a_run(replay).items()]
    words = (
        f"Run {replay.run} is near the middle in cost and timing. It cost {Units(game).cents(replay.metrics['cost'])}."
    )
    rare = [rare_table(replay)] if isinstance(replay, RareReplay) and replay.rare else []
    return [Section("A typical run", [words], charts, rare)]


def _odds(table: Odds | str) -> Section:
    if isinstance(table, str):
        return Section("Odds and print order", [table])
    listed = odds_table(table), period_table(table), print_order_table(table)
    grids = [Grid(headings, rows) for headings, *rows in listed]
    return Section("Odds and print order", table.notes, tables=grids)
