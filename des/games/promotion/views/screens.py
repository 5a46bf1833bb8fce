"""What the app shows of a promotion as it stands: the headline, the overview, and one run day by day."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from des.core.blocks import Facts, Grid
from des.core.model import Exact, Replay
from des.core.wording import Style, is_missing, number, percent, tenths, thinned
from des.experiments.result import Result
from des.games.promotion.engines.bulk import RareReplay
from des.games.promotion.game import Promotion
from des.games.promotion.views import plots, tables, timeline
from des.games.promotion.views.axes import game_of
from des.games.promotion.views.rare_pieces import replay_summary
from des.games.promotion.views.replay import notable_events
from des.games.promotion.views.risks import shortfalls
from des.games.promotion.views.text import result_text
from des.games.promotion.views.units import Units
from des.present.plots.style import Panel
from des.report.screens import Folded, Heading, Plots, Screen, Step, Steps, Tile

_MOST_LINES, _MOST_ROWS = 6, 30


def headline(answer: Result | Exact, settings: Mapping[str, Any]) -> list[Tile]:
    game = answer.model
    assert isinstance(game, Promotion)
    units, summary = Units(game), answer.summary().to_dict("index")

    def tile(label: str, metric: str, style: Style, name: str = "mean") -> Tile:
        if isinstance(answer, Result):
            return Tile.of(label, summary[metric], style, name, metric if name == "mean" else "")
        if is_missing(value := summary[metric].get(name)):
            return Tile(label, "…", "simulating")
        return Tile(label, style(value), "approximate" if metric in answer.approximate else "exact")

    day = summary["grand_prize_day"]["mean"]
    date = f" ({units.day(day).partition(' ')[2]})" if game.start and not is_missing(day) else ""
    shown: list[tuple[Any, ...]] = [
        (True, "Mean cost", "cost", units.money),
        (True, "Cost, 95th percentile", "cost", units.money, "p95"),
        (game.grand_prize, "Chance of a winner", "grand_prize_won", percent),
        (game.grand_prize, f"Winning day{date}", "grand_prize_day", tenths),
        (game.print_order, "Stock-out risk", "stock_out", percent),
        (game.tickets.price is not None, "Ticket sales", "revenue", units.money),
        (True, "Players who win nothing", "winless_share", percent),
        (True, "Prizes won", "prizes_won", number),
    ]
    return [tile(*figure) for applies, *figure in shown if applies][:5]


def in_units(plot: Callable[..., Axes], source: object, game: Promotion) -> Panel:
    """The plot, with its amounts in the currency and its days as dates, under the pointer."""
    units = Units(game)
    amounts = dict.fromkeys([plots.cost_tail, plots.cost_by_prize, plots.stress_ranking], units.money)
    across = amounts | dict.fromkeys([plots.chance_by_day, plots.depletion], units.day)
    up = dict.fromkeys([plots.prize_by_pieces, timeline.money_paid], units.money)

    def moment(time: float) -> str:
        return f"{units.day(day := min(game.days, int(time) + 1))}, {_clock(time - day + 1)}"

    def draw(ax: Axes) -> None:
        plot(source, ax)
        ax.fmt_xdata, ax.fmt_ydata = moment if isinstance(source, Replay) else across.get(plot), up.get(plot)

    return draw


def overview(result: Result) -> Screen:
    game = game_of(result)
    timing = plots.chance_by_day if game.grand_prize else plots.prize_by_pieces
    money = [plots.cost_by_prize] if game.prize_names else []
    yield Plots([in_units(plot, result, game) for plot in (plots.cost_tail, timing, *money, plots.depletion)])
    yield from shortfalls(result, game, None)
    yield Heading("Every figure")
    yield next(result_text(result))
    yield tables.prizes(game, result, narrow=False)
    if "segments" in result.tables:
        yield tables.segments(game, result, narrow=False)
    yield Folded("Day by day", [tables.days(game, result, narrow=False)])
    if game.has_pieces:
        yield Folded("Piece by piece", [tables.pieces(game, result)])


def what_was_read(game: Promotion, key: str) -> Screen:
    players = game.players
    if key == "pieces":
        yield Facts([("Kinds of piece", f"{len(game.pieces):,}")])
        rows = ([name, f"{ratio:,.10g}"] for name, ratio in game.pieces.items())
        yield Folded("The rows", [Grid(["Piece", "Ratio"], rows)])
    elif history := players.history:
        days = f"{history.day.min():,} to {history.day.max():,}"
        counts = {"Players": players.count, "Visits": len(history.day), "Pieces": history.pieces.sum()}
        yield Facts([*((name, f"{count:,}") for name, count in counts.items()), ("Days", days)])
        daily = thinned(pd.Series(history.pieces).groupby(history.day).agg(["size", "sum"]), _MOST_ROWS)
        rows = ([Units(game).day(day), f"{visits:,}", f"{pieces:,}"] for day, visits, pieces in daily.itertuples())
        yield Folded("By day", [Grid(["Day", "Visits", "Pieces"], rows)])
    elif earning := players.earning:
        earned, what = sum(total * count for total, count in earning.items()), Units(game).earned.capitalize()
        yield Facts([("Players", f"{players.count:,}"), (what, f"{earned:,}")])
        rows = ([f"{total:,}", f"{count:,}"] for total, count in earning.items())
        yield Folded("The rows", [Grid([f"{what} earned", "Players"], rows)])


def run_screen(replay: Replay) -> Screen:
    yield f"Run {replay.run} of seed {replay.seed}, which cost {Units(game_of(replay)).cents(replay.metrics['cost'])}."
    yield from replay_summary(replay)
    panels = [in_units(plot, replay, game_of(replay)) for plot in timeline.plots_of_a_run(replay).values()]
    yield Steps(list(_days(replay)), panels)


def _days(replay: Replay) -> Iterator[Step]:
    game, events = game_of(replay), replay.events
    units, days = Units(game), range(1, game.days + 1)

    def so_far(values: pd.Series) -> pd.Series:
        return values.groupby(events["day"]).sum().reindex(days, fill_value=0).cumsum()

    if isinstance(replay, RareReplay):
        board, counted = {}, {"Rare pieces drawn": "draw", "Their sets finished": "set finished"}
    else:
        board = {"Money paid": so_far(events["amount"]).map(units.cents)}
        counted = {"Pieces issued" if game.has_pieces else "Plays": "draw", "Prizes paid": "prize"}
        counted |= {"Boards finished": "board finished"} if game.grand_prize else {}
    board |= {label: so_far(events["event"] == event).map("{:,}".format) for label, event in counted.items()}
    notable = dict(iter(events[notable_events(replay) & (events["event"] != "board finished")].groupby("day")))
    for day in days:
        today = notable.get(day, events[:0])
        lines = [_told(event, units) for event in today[:_MOST_LINES].itertuples()]
        lines += [f"And {len(today) - len(lines):,} more."] * (len(today) > len(lines))
        changes = {label: values[day] for label, values in board.items()}
        yield Step(day, f"End of {units.day_in_words(day)}", lines, changes)


def _told(event: Any, units: Units) -> str:
    what = event.prize if event.event == "prize" else event.event.capitalize()
    details = [
        *(name for name in (event.piece, event.prize) if pd.notna(name) and name != what),
        *([f"player {event.player:,.0f}"] if pd.notna(event.player) else []),
        *([units.cents(event.amount)] if getattr(event, "amount", 0) > 0 else []),
    ]
    return f"{_clock(event.time - event.day + 1)} {what}{': ' * bool(details)}{', '.join(details)}"


def _clock(share_of_day: float) -> str:
    return "{:02}:{:02}".format(*divmod(min(1439, int(share_of_day * 1440)), 60))
