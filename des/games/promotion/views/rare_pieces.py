"""One run of the bulk engine, told by its rare pieces."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from des.core.errors import InputError
from des.core.model import Replay
from des.core.units import COUNT
from des.core.wording import shortened
from des.games.promotion.engines.bulk import RareReplay
from des.games.promotion.views.axes import day_axis, mark_releases
from des.games.promotion.views.units import Units, game_of
from des.present.blocks import Block, Chart, Column, Grid
from des.present.plots.style import GREEN, GREY, RED, Axes, axes, plain

_MOST_KINDS, _MOST_DRAWS = 8, 40
_NONE = "No piece of this game is rare, so the bulk engine follows none."


def _by_kind(replay: RareReplay) -> Iterator[tuple[str, pd.DataFrame]]:
    """Rarest first."""
    game = game_of(replay)
    for piece in sorted(replay.rare, key=(game.print_order or game.pieces).__getitem__):
        yield piece, replay.copies[replay.copies["piece"] == piece]


def rare_blocks(replay: RareReplay) -> list[Block]:
    if not replay.rare:
        return [_NONE]

    def first(times: pd.Series) -> str:
        return Units(game_of(replay)).day(times.min() // 1 + 1) if times.notna().any() else "never"

    rows = (
        [piece, len(of), of["prize"].count(), first(of["time"]), first(of["finished"])]
        for piece, of in _by_kind(replay)
    )
    counts = Column("Drawn", COUNT), Column("Set finished", COUNT)
    grid = Grid(["Rare piece", *counts, "First drawn", "First finished"], rows)
    return ["The bulk engine follows only the rare pieces, and the players who drew them.", grid]


def rarest_events(replay: RareReplay) -> pd.Series:
    """Those of as many of the rarest kinds as fit a page, and those of no piece."""
    drawn = pd.Series({piece: len(of) for piece, of in _by_kind(replay)}).cumsum()
    events = replay.events
    return events["piece"].isin(drawn.index[drawn <= _MOST_DRAWS]) | ~events["event"].isin(["draw", "set finished"])


def _heights(band: int, copies: pd.DataFrame) -> np.ndarray:
    """The copies of one kind are spread out over its band of the picture."""
    return band + 0.8 * ((np.arange(len(copies)) + 0.5) / max(len(copies), 1) - 0.5)


def rare_pieces_chart(replay: RareReplay) -> Chart:
    def draws() -> pd.DataFrame:
        kinds = [of.assign(height=_heights(band, of)) for band, (_, of) in enumerate(_by_kind(replay))]
        return pd.concat(kinds[:_MOST_KINDS])

    columns = {"piece": Column(""), "time": Column("Drawn", Units(game_of(replay)).time), "prize": Column("It won")}
    data = draws if replay.rare else None
    return Chart("Rare pieces over time", partial(rare_pieces, replay), data, columns, "time", "height")


def rare_pieces(replay: Replay, ax: Axes | None = None) -> Axes:
    """When each rare copy of a bulk run was drawn, and when its holder finished its set, if ever."""
    if not isinstance(replay, RareReplay):
        raise InputError('this plot is for a run of the bulk engine. Play one with engine="bulk".')
    game, kinds = game_of(replay), list(_by_kind(replay))[:_MOST_KINDS]
    ax = axes(ax, title="Rare pieces, from the draw to the finished set", x="", y="")
    for band, (_, of) in enumerate(kinds):
        height, won = _heights(band, of), of["prize"].notna().to_numpy()
        size = 5 if len(of) <= 20 else 2.5
        ax.hlines(height[won], of["time"][won], of["finished"][won], GREEN, linewidth=size / 4)
        ax.plot(of["time"][won], height[won], "o", color=GREEN, markersize=size, label="Drawn")
        ax.plot(
            of["finished"][won], height[won], "o", color=GREEN, mfc="none", ms=2 * size, mew=size / 5, label="Finished"
        )
        ax.plot(of["time"][~won], height[~won], "x", color=GREY, markersize=size, label="Drawn, never finished")
    if not kinds:
        ax.text(0.5, 0.5, _NONE, transform=ax.transAxes, ha="center", color=GREY, fontsize=9)
    handles = ax.get_legend_handles_labels()[0][:3]
    if replay.metrics["grand_prize_won"]:
        time = replay.metrics["grand_prize_time"]
        handles.append(ax.axvline(time, color=RED, linestyle="--", linewidth=1.2, label="Grand prize"))
    if handles:
        ax.legend(
            handles=handles, loc="upper center", ncols=4, framealpha=1, edgecolor="none", fontsize=8, columnspacing=0.8
        )
    labels = [plain(f"{shortened(piece, 18)}\n{of['prize'].count():,} of {len(of):,} finished") for piece, of in kinds]
    ax.set_yticks(range(len(kinds)), labels, fontsize=8)
    ax.set(xlim=(0, game.days), ylim=(max(len(kinds), 1) - 0.5, -0.6 - 0.12 * len(kinds)))
    ax.grid(axis="y", visible=False)
    day_axis(ax, game, "Date" if game.start else "Days since the start", first=0)
    mark_releases(ax, game)
    return ax
