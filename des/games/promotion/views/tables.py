"""The tables of a result, or of exact figures."""

from collections.abc import Iterable

import pandas as pd

from des.core.model import Exact
from des.core.units import COUNT
from des.experiments.result import Result
from des.games.promotion.spec.metrics import columns_of
from des.games.promotion.views.units import Units, game_of
from des.present.blocks import Block, Column, Grid, Section, evenly_spaced

_BRIEF_DAYS, _BRIEF_ROWS = 7, 8


def table_sections(answer: Result | Exact, first_day: int = 1) -> list[Section]:
    """A table that has no figure at all is left out."""
    game = game_of(answer)
    sections = [_days(answer, first_day), _prizes(answer)]
    if "segments" in answer.tables:
        sections.append(_segments(answer))
    if game.has_pieces:
        sections.append(_pieces(answer))
    if isinstance(answer, Exact):
        sections.append(_players(answer))
    return [section for section in sections if section.blocks]


def _grids(
    answer: Result | Exact,
    table: str,
    labels: dict[str, Column],
    figures: list[str],
    frame: pd.DataFrame | None = None,
    brief_rows: Iterable[int] | None = None,
) -> list[Grid]:
    frame = answer.table(table) if frame is None else frame
    if frame[figures].isna().all(axis=None):
        return []
    declared, columns = columns_of(game_of(answer)), dict(labels)
    for name in figures:
        metric, is_approximate = declared[f"{table}.{name}"], f"{table}.{name}" in answer.approximate
        columns[name] = Column(f"{metric.label} (about)" if is_approximate else metric.label, metric.unit)
    return [Grid.of(frame, columns, brief_rows=brief_rows)]


def _days(answer: Result | Exact, first_day: int) -> Section:
    game, frame = game_of(answer), answer.table("days").iloc[first_day - 1 :]
    day = Column("By day", lambda day: f"{day}, {Units(game).day(day)}") if game.start else Column("By day")
    figures = ["grand_prize_won", "cost"] if game.grand_prize else ["cost"]
    grids = _grids(answer, "days", {"day": day}, figures, frame, evenly_spaced(len(frame), _BRIEF_DAYS))
    return Section("Day by day", grids, folded=True)


def _prizes(answer: Result | Exact) -> Section:
    """Where the document is brief, the dearest."""
    frame = answer.table("prizes")
    dearest = sorted(frame.sort_values("cost", ascending=False, kind="stable").index[:_BRIEF_ROWS])
    game = game_of(answer)
    labels = {"prize": Column("Prize"), "value": Column("Value", Units(game).cents)}
    frame["value"] = frame["prize"].map(Units(game).value_of)
    figures = ["wins", "claimed", "cost"] if game.has_unclaimed else ["wins", "cost"]
    blocks: list[Block] = [*_grids(answer, "prizes", labels, figures, frame, dearest)]
    if blocks and any(prize.guaranteed for prize in game.prizes):
        blocks.append("A prize of which all are given away costs its whole stock, however few are won and claimed.")
    if "first_day" in frame and frame["first_day"].notna().any():  # Results that an earlier release saved lack it.
        first_wins = _grids(
            answer, "prizes", {"prize": labels["prize"]}, ["first_day"], frame.dropna(subset="first_day")
        )
        blocks.append(Section("First wins", first_wins, brief=False, folded=True))
    return Section("Prize by prize", blocks)


def _segments(answer: Result | Exact) -> Section:
    game, frame = game_of(answer), answer.table("segments")
    # Results that an earlier release saved lack the board's prizes, and the exact engine does not give them.
    winnings = "all_prizes" if "all_prizes" in frame and frame["all_prizes"].notna().all() else "prize"
    first = range(min(len(frame), _BRIEF_ROWS))
    grids = _grids(answer, "segments", {"segment": Column("Segment")}, ["active", winnings, "winless"], frame, first)
    if grids and game.grand_prize and game.grand_prize.guaranteed and answer.summary()["mean"]["grand_prize_won"] < 1:
        drawing = "A grand prize that goes to the drawing at the close is in no segment's winnings."
        return Section("Segments", [*grids, drawing])
    return Section("Segments", grids)


def _pieces(answer: Result | Exact) -> Section:
    game, labels = game_of(answer), {"piece": Column("Piece")}
    if game.print_order:
        labels["printed"] = Column("Print order", COUNT)
    grids = _grids(answer, "pieces", labels, ["issued"])
    return Section("Piece by piece", grids, brief=len(game.pieces) <= _BRIEF_ROWS, folded=True)


def _players(exact: Exact) -> Section:
    game = game_of(exact)
    figures = ["players", "prize", "finished"] if game.grand_prize else ["players", "prize"]
    earned = Units(game).earned
    grids = _grids(exact, "players", {"pieces": Column(f"{earned.capitalize()} earned")}, figures)
    return Section(f"By {earned} earned", grids, brief=len(exact.table("players")) <= _BRIEF_ROWS, folded=True)
