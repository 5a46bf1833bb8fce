"""The document of one game, move by move."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from des.core.model import Replay
from des.core.units import TENTHS
from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.views.plots import party_timeline
from des.games.white_elephant.views.words import gift_name, party_of, seated_names
from des.present.blocks import Block, Bullets, Chart, Column, Document, Section, Step, Timeline
from des.present.general.replays import about_replay, events_section, run_facts

_MOST_SEATS_TOLD = 12  # The moves of a larger party would fill pages of a report.


def document(replay: Replay) -> Document:
    game, moves = party_of(replay), replay.events.query("event != 'turn'")
    moves = moves.assign(told=[_told(game, move) for move in moves.itertuples()])
    chart = Chart(
        "One game's gifts moving between seats",
        partial(party_timeline, replay),
        moves.copy,
        {"time": Column("Minute", TENTHS), "told": Column("")},
        x="time",
        y="player",
        height=min(9, max(3.5, 1.5 + game.players / 6)),
    )
    blocks: list[Block] = [Timeline([chart], partial(_steps, game, seated_names(replay), moves))]
    if game.players <= _MOST_SEATS_TOLD:
        rounds = [f"Round {number}. {' '.join(told)}" for number, told in moves.groupby("round")["told"]]
        blocks.append(Section("Round by round", [Bullets(rounds)], brief=False, folded=True))
    figures = Section("This game's figures", [run_facts(replay)], folded=True)
    return about_replay(replay, blocks, [figures, events_section(replay.events)])


def _told(game: WhiteElephant, move: Any) -> str:
    player, gift = move.guest if game.guests else f"Seat {move.player}", gift_name(game, move.gift)
    if move.event in ("steal", "swap"):
        victim = move.victim_name if game.guests else f"seat {move.victim}"
        given = f", and hands over {gift_name(game, move.given)}" if move.event == "swap" else ""
        return f"{player} takes {gift} from {victim}{given}."
    if move.event == "freeze":
        return f"That freezes {gift}: {player if game.guests else player.lower()} keeps it for good."
    if move.event == "skip":
        return f"{player} no longer holds their first gift, and so has no closing turn."
    return f"{player} {'opens' if move.event == 'open' else 'keeps'} {gift}."


def _steps(game: WhiteElephant, names: list[str], moves: pd.DataFrame) -> Iterator[Step]:
    """The board shows the gift that each seat holds."""
    seats = {n: f"{n}. {names[n - 1]}" if names else f"Seat {n}" for n in range(1, game.players + 1)}
    yield Step(0, "The start", [f"{game.gift_count} gifts are wrapped."], dict.fromkeys(seats.values(), ""))
    for move in moves.itertuples():
        gift, changes = gift_name(game, move.gift), {}
        if move.event not in ("pass", "skip"):
            changes[seats[move.player]] = f"{gift} (frozen)" if move.event == "freeze" else gift
        if move.event in ("steal", "swap"):
            changes[seats[move.victim]] = gift_name(game, move.given) if move.event == "swap" else ""
        yield Step(move.time, f"Round {move.round}, minute {move.time:.1f}", [move.told], changes)
