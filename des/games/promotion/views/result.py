"""The documents of a promotion's result and of its exact figures, in the designer's words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from des.core.model import Exact
from des.core.units import COUNT, PERCENT
from des.core.wording import Quantity, estimate, is_missing, shortened, span
from des.experiments.result import Result
from des.games.promotion.game import Promotion
from des.games.promotion.spec.metrics import metrics_of
from des.games.promotion.views import plots
from des.games.promotion.views.assumptions import promotion_assumptions
from des.games.promotion.views.budget import expected_budget
from des.games.promotion.views.risks import shortfalls
from des.games.promotion.views.tables import table_sections
from des.games.promotion.views.units import Units, game_of
from des.present.blocks import Block, Bullets, Document, Fact, Facts, Section, Summary, in_full
from des.present.general.results import about_exact, about_result

_MEANS = {
    "cost": "Mean cost",
    "total_cost": "Mean total cost",
    "grand_prize_won": "Chance of a winner",
    "grand_prize_day": "Mean winning day",
    "stock_out": "Stock-out risk",
}
"""What the mean over runs is called, where a metric's own label would not do."""
_MOST_HELD_BACK = 3  # So many kinds get a line each.
_MOST_HEADLINES = 4  # The 95th percentile of cost comes on top of these.


def result_document(
    result: Result,
    liability: Sequence[str] = (),
    risks: Sequence[str] = (),
    sections: Sequence[Block] = (),
    appendix: Sequence[Block] = (),
    prize_chart: Sequence[Block] = (),
) -> Document:
    """What it costs and when it is won come first, and the long tables last. A review adds to each part."""
    game = game_of(result)
    summary = Summary([*_cost_answer(result), *liability, *_timing_answer(result), *_stock_answer(result), *risks])
    timing = [plots.chance_by_day_chart(result)] if game.grand_prize else []
    charts = [plots.cost_tail_chart(result), *timing, plots.cost_by_prize_chart(result), plots.depletion_chart(result)]
    charts.append(plots.prize_by_pieces_chart(result))
    blocks: list[Block] = [*charts[:2], key_figures(result), *shortfalls(result, game)]
    if prize_chart:
        blocks = [*prize_chart, Section("The forecast", blocks)]
    blocks = [in_full(summary), *blocks, *expected_budget(result)]
    blocks += [Section("Prizes, pieces and players", charts[2:]), *sections]
    assumptions = Section("Assumptions", [Bullets(promotion_assumptions(game))], brief=False, folded=True)
    return about_result(result, blocks, [*table_sections(result), *appendix, assumptions])


def exact_document(exact: Exact) -> Document:
    has_figures = not all(map(is_missing, exact.metrics.values()))
    return about_exact(
        exact, [key_figures(exact), *expected_budget(exact)], table_sections(exact) if has_figures else []
    )


def _cost_answer(result: Result) -> list[str]:
    game, summary = game_of(result), result.summary().to_dict("index")
    cost, money = summary[game.cost_metric], Units(game).money
    expected = f"Expect prizes to cost {money(cost['mean'])}"
    if game.budget:
        expected = f"Expect a total cost of {money(cost['mean'])}, of which prizes are {money(summary['cost']['mean'])}"
    answer = [f"{expected}. A budget of {money(cost['p95'])} is enough 19 times in 20."]
    if not is_missing(cost["p95_high"]):
        mean, budget = span(cost, style=money), span(cost, "p95", money)
        answer.append(f"The simulation puts that average at {mean}, and that budget at {budget}.")
    return answer


def _timing_answer(result: Result) -> list[str]:
    game, summary = game_of(result), result.summary().to_dict("index")
    if not game.grand_prize:
        return []
    timing = f"The chance that someone wins the grand prize is {estimate(summary['grand_prize_won'], style=PERCENT)}."
    if summary["grand_prize_day"]["runs"]:
        days = (np.ceil(summary["grand_prize_day"][level]) for level in ("p05", "p50", "p95"))
        first, middle, last = map(Units(game).day_in_words, days)
        timing += f" When it is won, that is by {middle} at least half the time"
        timing += f", and from {first} to {last} at least 9 times in 10." if first != last else "."
    return [timing]


def _stock_answer(result: Result) -> list[str]:
    if not (printed := game_of(result).print_order):
        return []
    risk = estimate(result.summary().loc["stock_out"].to_dict(), style=PERCENT)
    return [
        f"With {sum(printed.values()):,} pieces printed and players as forecast, the chance of running out is {risk}."
    ]


def key_figures(answer: Result | Exact) -> Facts:
    game = game_of(answer)
    figures = _Figures(answer)
    facts = [figures.fact(game.cost_metric), *figures.cost_tail()]
    if game.budget:
        facts.append(figures.fact("cost", "Mean cost of the prizes"))
    facts += [figures.fact(name) for name in ("print_cost", "revenue", "spent_on_missing") if name in figures.declared]
    if game.grand_prize:
        date = Units(game).date_if_known(figures.mean("grand_prize_day").value)
        facts.append(figures.fact("grand_prize_won", "Chance of a grand prize winner"))
        facts.append(figures.detail("grand_prize_day", "mean day, if won")._replace(note=date))
        facts.append(figures.detail("later_finishers", "later finishers"))
    if any(segment.quit_chance for segment in game.players.segments or ()):
        facts += [figures.fact("visits"), figures.detail("visits_lost", "lost after the win")]
    facts.append(figures.fact("winless_share"))
    if "active_players" in figures.rows and figures.mean("active_players").figure != figures.mean("players").figure:
        facts.append(figures.detail("winless_share_of_active", "of those who played"))
    if game.measures:
        facts.append(figures.fact("top_tenth_share"))
    if game.has_unclaimed:
        claims = [figures.detail(f"prizes_{word}", word) for word in ("claimed", "unclaimed")]
        facts += [figures.fact("prizes_won"), *claims]
    elif "prizes_won" in figures.headlines:
        facts.append(figures.fact("prizes_won"))
    of_tickets = {"tickets_opened": "opened", "free_tickets": "free"}
    details = [figures.detail(name, label) for name, label in of_tickets.items() if name in figures.declared]
    if game.tickets.pieces > 1 or details:
        facts += [figures.fact("tickets_issued"), *details]
    if not (printed := game.print_order):
        return Facts([*facts, figures.fact("pieces_issued")])
    facts += [figures.fact("stock_out"), Fact("Pieces printed", Quantity(sum(printed.values()), COUNT))]
    facts += [figures.detail(f"pieces_{word}", word) for word in ("issued", "left")]
    return Facts([*facts, *_held_back(game, printed)])


class _Figures:
    """An answer's metrics as facts. Those that matter most in this game are also the app's headlines."""

    def __init__(self, answer: Result | Exact) -> None:
        game = game_of(answer)
        self.answer, self.declared = answer, metrics_of(game)
        self.rows: dict[Any, Any] = answer.summary().to_dict("index")
        wanted = {
            game.cost_metric: True,
            "grand_prize_won": game.grand_prize,
            "grand_prize_day": game.grand_prize,
            "stock_out": game.print_order,
            "revenue": "revenue" in self.declared,
            "winless_share": True,
            "prizes_won": True,
        }
        self.headlines = [name for name, applies in wanted.items() if applies][:_MOST_HEADLINES]

    def mean(self, metric: str) -> Quantity:
        is_rough = isinstance(self.answer, Exact) and metric in self.answer.approximate
        row = self.rows.get(metric, {"mean": None})
        return Quantity.of(row, unit=self.declared[metric].unit, qualifier="about" if is_rough else "")

    def fact(self, metric: str, label: str = "") -> Fact:
        usual = _MEANS.get(metric, self.declared[metric].label)
        return Fact(
            label or usual, self.mean(metric), headline=usual if metric in self.headlines else "", metric=metric
        )

    def detail(self, metric: str, label: str) -> Fact:
        return self.fact(metric, label)._replace(is_detail=True)

    def cost_tail(self) -> list[Fact]:
        cost = self.declared[metric := game_of(self.answer).cost_metric]
        money, headline = cost.unit, f"{cost.label}, 95th percentile"
        if isinstance(self.answer, Exact):
            return [Fact("95th percentile", Quantity(None), "only runs show it", is_detail=True, headline=headline)]
        return [
            Fact("95th percentile", Quantity.of(self.rows[metric], "p95", money), is_detail=True, headline=headline),
            Fact("99th percentile", Quantity.of(self.rows[metric], "p99", money), is_detail=True),
        ]


def _held_back(game: Promotion, printed: dict[str, int]) -> list[Fact]:
    if len(game.held_back) > _MOST_HELD_BACK:
        held, of = sum(game.held_back.values()), sum(printed[name] for name in game.held_back)
        return [Fact(f"of {len(game.held_back):,} kinds", f"{held:,} of {of:,} held back", is_detail=True)]
    return [Fact(shortened(name, 28), words, is_detail=True) for name, words in Units(game).held_back().items()]
