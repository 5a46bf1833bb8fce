"""The document of one run, with dates, times of day and currency."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from des.core.model import Replay
from des.core.units import COUNT
from des.games.promotion.engines.bulk import RareReplay
from des.games.promotion.views.rare_pieces import rare_blocks, rarest_events
from des.games.promotion.views.timeline import run_charts
from des.games.promotion.views.units import Units, game_of
from des.present.blocks import Block, Column, Document, Section, Step, Timeline
from des.present.general.replays import about_replay, events_section, run_facts

_PRIZE_EVENTS = {"prize", "prize unclaimed", "prize unpaid", "prize barred"}
_OF_TICKETS = {"ticket", "unopened", "free ticket", "entry", "draw", "refused", "passed", "bought"}
_ROUTINE = {"visit", "visit lost", "moment", *_OF_TICKETS, *_PRIZE_EVENTS}
_FEW_WINS, _MOST_LINES = 10, 6


def replay_document(replay: Replay) -> Document:
    units, metrics = Units(game_of(replay)), replay.metrics
    outcome = f"This run cost {units.cents(metrics['cost'])}."
    if "total_cost" in metrics:
        in_all, prizes = units.cents(metrics["total_cost"]), units.cents(metrics["cost"])
        outcome = f"This run cost {in_all} in all, with {prizes} for prizes."
    if metrics["grand_prize_won"]:
        outcome += f" The grand prize was won on {units.day_in_words(metrics['grand_prize_day'])}."
    blocks: list[Block] = [outcome]
    if isinstance(replay, RareReplay):
        blocks += rare_blocks(replay)
    blocks.append(Timeline(run_charts(replay), partial(_days, replay)))
    return about_replay(replay, blocks, [Section("Its figures", [run_facts(replay)], folded=True), _events(replay)])


def _is_notable(replay: Replay) -> pd.Series:
    """The calendar, the board, and the wins of prizes that few won."""
    if isinstance(replay, RareReplay):
        return rarest_events(replay)
    game, events = game_of(replay), replay.events
    won = events["event"].isin(_PRIZE_EVENTS)
    wins = events.loc[won, "prize"].value_counts()
    rare = [*wins.index[wins <= _FEW_WINS], *game.prize_names[len(game.prizes) :]]
    return ~events["event"].isin(_ROUTINE) | (won & events["prize"].isin(rare))


def _events(replay: Replay) -> Section:
    units, events = Units(game_of(replay)), replay.events
    piece, prize = (events[name].astype(object).fillna("") for name in ("piece", "prize"))
    events = events.assign(about=(piece + ": " + prize).where((piece != "") & (prize != ""), piece + prize))
    columns = {
        "time": Column("when", units.time),
        "player": Column("player"),
        "event": Column("event"),
        "about": Column("piece or prize"),
        "amount": Column("amount", lambda amount: units.cents(amount) if amount > 0 else ""),
        "pieces_left": Column("left", COUNT),
    }
    used = {name: column for name, column in columns.items() if name in events and events[name].notna().any()}
    return events_section(events, used, _is_notable(replay))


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
        if game.grand_prize:
            counted["Boards finished"] = "board finished"
    board |= {label: so_far(events["event"] == event).map(COUNT) for label, event in counted.items()}
    notable = dict(iter(events[_is_notable(replay) & (events["event"] != "board finished")].groupby("day")))
    for day in days:
        today = notable.get(day, events[:0])
        lines = [_told(event, units) for event in today[:_MOST_LINES].itertuples()]
        if len(today) > len(lines):
            lines.append(f"And {len(today) - len(lines):,} more.")
        changes = {label: values[day] for label, values in board.items()}
        yield Step(day, f"End of {units.day_in_words(day)}", lines, changes)


def _told(event: Any, units: Units) -> str:
    what = event.prize if event.event == "prize" else event.event.capitalize()
    details = [name for name in (event.piece, event.prize) if pd.notna(name) and name != what]
    if pd.notna(event.player):
        details.append(f"player {event.player:,.0f}")
    if getattr(event, "amount", 0) > 0:
        details.append(units.cents(event.amount))
    clock = units.time(event.time).split()[-1]
    return f"{clock} {what}: {', '.join(details)}" if details else f"{clock} {what}"
