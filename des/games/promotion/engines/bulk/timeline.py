"""One run's rare pieces: when each was drawn, and whether its set was ever finished."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from des.core.model import Replay
from des.core.records import json_rows
from des.games.promotion.engines.bulk.means import prizes_of
from des.games.promotion.engines.bulk.people import Run
from des.games.promotion.engines.bulk.run import Engine
from des.games.promotion.engines.bulk.solo import ANY_COMMON
from des.games.promotion.engines.event_log import Events, as_frame
from des.games.promotion.rules.ledger import Ledger, day_at, ledger_of_run
from des.games.promotion.spec.promotion import PromotionSpec


@dataclass(frozen=True, eq=False)
class RareReplay(Replay):
    """A run of the bulk engine. Its players are only those who drew a rare piece, numbered as they first did."""

    copies: pd.DataFrame = field(repr=False)
    """A row for each rare copy drawn: `piece`, `player`, `time`, and the `prize` that it first went on to win, with
    the time that this was `finished`. Both are missing if it won none."""
    rare: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"engine": "bulk", "rare_copies": json_rows(self.copies)}


def replay(game: PromotionSpec, seed: int, run: int) -> RareReplay:
    engine = Engine(game)
    books = engine.ledgers(1)
    played = engine.play(seed, run, ledger := ledger_of_run(books, 0))
    metrics = {name: values[0].item() for name, values in engine.figures(books).metrics.items()}
    copies = _copies(engine, played, ledger)
    rare = tuple(name for name, is_rare in zip(game.pieces, engine.rare, strict=True) if is_rare)
    return RareReplay(game, seed, run, metrics, _events(engine, copies, ledger), copies, rare)  # type: ignore[arg-type]


def _copies(engine: Engine, run: Run, ledger: Ledger) -> pd.DataFrame:
    game, chosen, played = engine.game, run.chosen, run.played
    holder = np.repeat(np.arange(len(chosen.row)), np.diff(chosen.first))
    needs = [{piece for way in game.ways(prize) for piece in way} for prize in prizes_of(game)]
    serves = np.array([[piece in pieces for pieces in needs] for piece in range(len(game.pieces))], bool)
    names, pieces, rows = game.prize_names, list(game.pieces), []
    is_rare = chosen.piece != ANY_COMMON
    for piece, player, time in zip(chosen.piece[is_rare], holder[is_rare], played.given_at[is_rare], strict=True):
        times = np.where(serves[piece] & (played.first_win[player] >= time), played.first_win[player], np.inf)
        won: tuple[str | None, float] = None, np.nan
        if np.isfinite(times.min(initial=np.inf)):
            prize = len(times) - 1 - int(times[::-1].argmin())  # the board before a set of the same draw
            finished = engine.on_the_clock(times[prize])
            won = names[prize + (prize == len(game.prizes) and finished > ledger.sold_out_at[prize])], finished
        rows.append((pieces[piece], player, engine.on_the_clock(time), *won))
    copies = pd.DataFrame(rows, columns=["piece", "player", "time", "prize", "finished"])
    copies = copies.astype({"time": float, "finished": float}).sort_values("time", kind="stable", ignore_index=True)
    return copies.assign(player=pd.factorize(copies["player"])[0])


def _events(engine: Engine, copies: pd.DataFrame, ledger: Ledger) -> pd.DataFrame:
    game, pieces = engine.game, list(engine.game.pieces)
    lines: Events = [(day - 1, None, "release", pieces[piece], None) for day, piece, _ in game.release_schedule]
    lines += [(copy.time, copy.player, "draw", copy.piece, None) for copy in copies.itertuples()]
    board = game.prize_names[len(game.prizes) :]
    for copy in copies.dropna().drop_duplicates(["player", "prize"]).itertuples():
        event = "board finished" if copy.prize in board else "set finished"
        lines.append((copy.finished, copy.player, event, copy.piece, copy.prize))
    if board and ledger.won_at[0] < copies["finished"][copies["prize"].isin(board)].to_numpy().min(initial=np.inf):
        lines.append((ledger.won_at[0], None, "board finished", None, board[0]))
    for prize, time in zip(game.prizes, ledger.sold_out_at, strict=False):
        if np.isfinite(time):
            lines.append((time, None, "sold out", None, prize.name))
    lines.sort(key=lambda line: line[0])
    events = [(time, day_at(time, game.days) + 1, *rest, 0, None) for time, *rest in lines]
    return as_frame(game, events).drop(columns=["amount", "pieces_left"])
