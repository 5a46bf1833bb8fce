"""A promotion's figures, in the designer's words. A summary fits about one screen, and the whole text has the rest."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from des.core.blocks import Facts, Grid, Text
from des.core.model import Exact, Replay
from des.core.wording import MISSING, Style, estimate, is_missing, number, percent, shortened
from des.experiments.result import Result
from des.games.promotion.game import Promotion
from des.games.promotion.planning.unseen import unseen_prizes
from des.games.promotion.views import tables
from des.games.promotion.views.risks import shortfalls
from des.games.promotion.views.units import Units

Figure = Callable[[str, Style], str]

main_metrics = ["cost", "grand_prize_won", "grand_prize_day"]
_CHANCES = "grand_prize_won", "stock_out", "winless_share", "winless_share_of_active", "top_tenth_share"
AMOUNTS = "cost", "revenue", "print_cost", "spent_on_missing"
_SCREEN = 50  # lines, without the title and the last note
_MOST_DAYS, _MOST_PRIZES = 7, 8
_MOST_HELD_BACK = 3  # kinds that get a line each


def metric_styles(game: Promotion) -> dict[str, Style]:
    return dict.fromkeys(_CHANCES, percent) | dict.fromkeys(AMOUNTS, Units(game).money)


def warnings(result: Result) -> list[str]:
    return unseen_prizes(result, Units(game_in(result)).money)


def result_text(result: Result, whole: bool = False, *, first_day: int = 1) -> Text:
    summary, game = result.summary().to_dict("index"), game_in(result)
    money = Units(game).money

    def figure(metric: str, style: Style) -> str:
        return estimate(summary[metric], style=style) if metric in summary else ""

    tail = [(f"  {level}th percentile", estimate(summary["cost"], f"p{level}", money)) for level in (95, 99)]
    day = summary["grand_prize_day"]["mean"]
    facts = [("Mean cost", figure("cost", money)), *tail, *_headlines(game, figure, day)]
    yield Facts(facts)
    stocks = shortfalls(result, game, None if whole else 2)
    yield from stocks
    yield from _tables(game, result, first_day, None if whole else _SCREEN - len(facts) - 4 * len(stocks))


def exact_text(exact: Exact, whole: bool = False) -> Text:
    game = game_in(exact)

    def figure(metric: str, style: Style) -> str:
        return "about " * (metric in exact.approximate) + style(exact.metrics[metric])

    day = exact.metrics["grand_prize_day"]
    facts = [("Mean cost", figure("cost", Units(game).money)), *_headlines(game, figure, day)]
    yield Facts(facts)
    if any(not is_missing(value) for value in exact.metrics.values()):
        yield from _tables(game, exact, 1, None if whole else _SCREEN - len(facts) - 2 * len(exact.notes))


whole_result_text, whole_exact_text = partial(result_text, whole=True), partial(exact_text, whole=True)


def game_in(answer: Result | Exact | Replay) -> Promotion:
    assert isinstance(answer.model, Promotion)
    return answer.model


def _headlines(game: Promotion, figure: Figure, mean_day: float | None) -> list[tuple[str, str]]:
    units, printed, tickets = Units(game), game.print_order, game.tickets
    board, quits = game.grand_prize, any(segment.quit_chance for segment in game.players.segments or ())
    unclaimed = any(prize.claim_rate < 1 for prize in game.prizes)
    date = f", {units.day(mean_day)}" if game.start and not is_missing(mean_day) else ""
    lines: list[tuple[Any, str, str, Style]] = [
        (tickets.print_cost is not None, "Printing, on top", "print_cost", units.money),
        (tickets.price is not None, "Ticket sales", "revenue", units.money),
        (game.has_buyers, "Spent on missing pieces", "spent_on_missing", units.money),
        (board, "Chance of a grand prize winner", "grand_prize_won", percent),
        (board, "  mean day, if won", "grand_prize_day", number),
        (board, "  later finishers", "later_finishers", number),
        (quits, "Visits made", "visits", number),
        (quits, "  lost after the win", "visits_lost", number),
        (True, "Players who win nothing", "winless_share", percent),
        (
            figure("active_players", number) != figure("players", number),
            "  of those who played",
            "winless_share_of_active",
            percent,
        ),
        (game.measures, "Money won by the top tenth", "top_tenth_share", percent),
        (unclaimed, "Prizes won", "prizes_won", number),
        (unclaimed, "  claimed", "prizes_claimed", number),
        (unclaimed, "  unclaimed", "prizes_unclaimed", number),
        (tickets.pieces > 1, "Tickets issued", "tickets_issued", number),
        (printed, "Stock-out risk", "stock_out", percent),
        (not printed, "Pieces issued" if game.has_pieces else "Plays", "pieces_issued", number),
    ]
    facts = [
        (label, text + date * (metric == "grand_prize_day"))
        for applies, label, metric, style in lines
        if applies and (text := figure(metric, style))
    ]
    if printed:
        issued, left = figure("pieces_issued", number), figure("pieces_left", number)
        facts += [("Pieces printed", f"{sum(printed.values()):,}"), ("  issued", issued), ("  left", left)]
        held_back = [(f"  {shortened(name, 28)}", words) for name, words in units.held_back().items()]
        if len(held_back) > _MOST_HELD_BACK:
            held, of = sum(game.held_back.values()), sum(printed[name] for name in game.held_back)
            held_back = [(f"  of {len(held_back):,} kinds", f"{held:,} of {of:,} held back")]
        facts += held_back
    return facts


def _tables(game: Promotion, answer: Result | Exact, first_day: int, room: int | None) -> Text:
    """With no `room` given, every row of every table. Otherwise the days and the prizes, then whatever fits whole."""
    brief = room is not None
    days = tables.days(game, answer, first_day, _MOST_DAYS if brief else None)
    prizes = tables.prizes(game, answer, _MOST_PRIZES if brief else None)
    left_out = [
        *["every day"] * (len(days.rows) < game.days - first_day + 1),
        *[f"all {len(game.prize_names):,} prizes"] * (len(prizes.rows) < len(game.prize_names)),
    ]
    for name, grid in ("days", days), ("prizes", prizes), *_further(game, answer):
        if all(cell == MISSING for row in grid.rows for cell in row[1:]):
            continue
        lines = len(grid.rows) + 3
        if grid.rows and (room is None or lines <= room or name in ("days", "prizes")):
            room = None if room is None else room - lines
            yield grid
        elif grid.rows:
            left_out.append(name)
    if left_out:
        yield f"--all adds {', '.join(left_out[:-1])}{' and ' * (len(left_out) > 1)}{left_out[-1]}."


def _further(game: Promotion, answer: Result | Exact) -> Iterator[tuple[str, Grid]]:
    if "segments" in answer.tables:
        yield "the segments", tables.segments(game, answer)
    if game.has_pieces:
        yield "the pieces", tables.pieces(game, answer)
    if isinstance(answer, Exact):
        yield "the players", tables.players(game, answer)
