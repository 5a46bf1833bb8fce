"""The prize chart, as official rules print it. Its money is retail value alone, and never the sponsor's cost."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from des.core.keys import quoted
from des.games.promotion.game import Promotion
from des.games.promotion.planning import liability
from des.games.promotion.planning.chance import UNKNOWN, Chance
from des.games.promotion.planning.chances import Goal, any_moment, for_one_segment, player_chances, ticket_chances
from des.games.promotion.planning.issued_tickets import IssuedTickets
from des.games.promotion.planning.play import Play
from des.games.promotion.planning.stock import Stock
from des.games.promotion.spec.prizes import GrandPrize, Prize
from des.games.promotion.spec.shares import shares_of_a_ticket
from des.metrics.intervals import mean_interval
from des.metrics.rare import ENOUGH_WINS, most_wins

TOTAL = "Total"
WINNING, RAREST_PIECE, ENTRY, DUPLICATES = "winning", "rarest piece", "one entry", "duplicates"
"""What a row's `one_in` is the odds of."""
OVERALL = "winning or a rarest piece"
Row = dict[str, Any]


def prize_chart(
    plays: Sequence[Play], goals: Sequence[Goal], issued: IssuedTickets, ticket: Sequence[Chance]
) -> pd.DataFrame:
    """There is a play for each count of tickets, and `goals` belong to the last.

    ticket: one ticket's chance of winning, by row of the prizes table.
    """
    play, game = plays[-1], plays[-1].game
    most = liability.most_wins(as_printed := _without_buying(game))
    kinds = [_kind(game, prize) for prize in game.prize_rows]
    one_ticket = _one_ticket(play, goals, issued, ticket, kinds)
    rows = [_row(play, row, kind, most[row]) | one_ticket[row].cells("") for row, kind in enumerate(kinds)]
    total: Row = {"prize": TOTAL, "odds_of": OVERALL if RAREST_PIECE in kinds else WINNING, **one_ticket[-1].cells("")}
    for each in plays if any(goal.ways for goal in goals) else ():
        for row, chance in zip([*rows, total], _with_tickets(each, goals, issued, kinds), strict=True):
            row |= chance.cells(f"with_{each.tickets}")
    if game.grand_prize and not (rows[-1]["value"] and rows[-1]["quantity"]):  # No later finisher gets a prize.
        rows.pop()
    first = ["prize", "quantity", "value", "total_value", "one_in", "odds_of", "piece"]
    chart = pd.DataFrame([*rows, total | _sums(as_printed, rows)])
    return chart.reindex(columns=[*first, *(name for name in chart if name not in first)])


def _without_buying(game: Promotion) -> Promotion:
    """Rules list the prizes that the printed pieces make. Pieces that come from elsewhere count in the liability."""
    tables = [f"prizes.{quoted(prize.name)}" for prize in game.prizes if prize.buy_missing]
    tables += ["grand_prize"] if game.grand_prize and game.grand_prize.buy_missing else []
    return game.vary({f"{table}.buy_missing": None for table in tables}) if tables else game


def _kind(game: Promotion, prize: Prize | GrandPrize) -> str:
    if isinstance(prize, Prize) and prize.drawing:
        return ENTRY
    if not game.ways(prize) or game.is_instant(prize):
        return WINNING
    return DUPLICATES if isinstance(prize, Prize) and prize.of else RAREST_PIECE


def _rarest_piece(game: Promotion, prize: Prize | GrandPrize) -> int:
    return min(game.ways(prize)[0], key=shares_of_a_ticket(game).__getitem__)


def _row(play: Play, row: int, kind: str, most: float) -> Row:
    game, prize = play.game, play.game.prize_rows[row]
    is_expected, value = bool(most == np.inf), game.prize_values[row]
    quantities = _expected_wins(play, row) if is_expected else (most, np.nan, np.nan)
    cells: Row = {"prize": game.prize_names[row], "value": value, "odds_of": kind, "is_expected": is_expected}
    for ending, quantity in zip(("", "_low", "_high"), quantities, strict=True):
        cells |= {f"quantity{ending}": quantity, f"total_value{ending}": round(quantity * value, 2)}
    is_tiered = isinstance(prize.value, Mapping) and len(set(prize.value.values())) > 1
    if not value:
        cells["total_value"] = 0.0
    elif is_expected and is_tiered:
        cells |= zip(("total_value", "total_value_low", "total_value_high"), _expected_value(play, row), strict=True)
    return cells | {
        "piece": list(game.pieces)[_rarest_piece(game, prize)] if kind == RAREST_PIECE else None,
        "is_tiered": is_tiered and not is_expected,
        "per_player": prize.per_player if isinstance(prize, Prize) else 1,
        "guaranteed": bool(game.guaranteed_counts[row]),
    }


def _expected_wins(play: Play, row: int) -> tuple[float, float, float]:
    """The mean at the forecast's play, with its interval if it is simulated."""
    if not np.isnan(exact := play.exact.table("prizes")["wins"][row]):
        return float(exact), np.nan, np.nan
    if (tally := play.tally_at_any_size) is None:
        return np.nan, np.nan, np.nan
    wins = tally.wins[row].astype(float)
    mean, low, high = mean_interval(wins, (0, np.inf))
    if wins.sum() < ENOUGH_WINS:  # The runs' own spread says too little of a win that few of them met.
        high = np.fmax(high, most_wins(wins.sum()) / len(wins))
    return float(mean), float(low), float(high)


def _expected_value(play: Play, row: int) -> tuple[float, float, float]:
    """Of all the wins of a prize whose value goes by segment, each at its own winner's value."""
    if (tally := play.tally_at_any_size) is None or not tally.retail[row].any():
        return np.nan, np.nan, np.nan
    return mean_interval(tally.retail[row], (0, np.inf))


def _sums(game: Promotion, rows: Sequence[Row]) -> Row:
    """The ends of the intervals are added up, which errs on the wide side."""
    sums: Row = {mark: any(row[mark] for row in rows) for mark in ("is_expected", "is_tiered")}
    for name in "quantity", "total_value":
        figures = np.array([row[name] for row in rows], float)
        sums[name] = figures.sum()
        for end in f"{name}_low", f"{name}_high":
            ends = np.array([row[end] for row in rows], float)
            sums[end] = np.nan if np.isnan(ends).all() else np.where(np.isnan(ends), figures, ends).sum()
    if not sums["is_expected"]:  # Prizes that take the same pieces cannot all be won.
        most = [row["quantity"] for row in rows] + [0] * (len(game.prize_names) - len(rows))
        sums["quantity"] = liability.ceiling_of(game, most, [1] * len(most))
        sums["total_value"] = liability.ceiling_of(game, most, game.prize_values)
    return sums | {"total_value": round(sums["total_value"], 2)}


def _held_only(play: Play, goal: Goal, row: int, ways: Any) -> Goal:
    """The goal of holding some pieces, whether or not a prize is left for them."""
    prize = goal.prize.model_copy(update={"limit": None})
    return Goal(goal.name, prize, ways, Stock(play, row, prize, 0), is_win=False)


def _by_row(game: Promotion, chances: Sequence[Chance], kinds: Sequence[str]) -> list[Chance]:
    """From `row_names` to the rows of the prizes table and their total. Both rows of a board need the same pieces."""
    by_row = list(chances[: len(kinds)])
    if game.grand_prize and kinds[-1] == RAREST_PIECE:
        by_row[-1] = by_row[-2]
    return [*by_row, for_one_segment(game, chances[-1])]


def _one_ticket(
    play: Play, goals: Sequence[Goal], issued: IssuedTickets, ticket: Sequence[Chance], kinds: Sequence[str]
) -> list[Chance]:
    game, asked = play.game, list(goals)
    timed = [row for row, prize in enumerate(game.prizes) if prize.moments]
    for row, goal in enumerate(goals):
        if kinds[row] == RAREST_PIECE and goal.ways:
            asked[row] = _held_only(play, goal, row, [{_rarest_piece(game, goal.prize): 1}])
        elif row in timed:
            asked[row] = goal._replace(ways=[])
    chances = _by_row(game, ticket_chances(play, asked, issued), kinds)
    for row, kind in enumerate(kinds):
        if kind == ENTRY:
            chances[row] = _one_entry(play, row)
        elif kind != RAREST_PIECE:
            chances[row] = ticket[row]
    if timed:
        chances[-1] = _either(chances[-1], any_moment([ticket[row] for row in timed]))
    return chances


def _one_entry(play: Play, row: int) -> Chance:
    """Its chance in one drawing, averaged over the entries that the forecast brings and that can win it."""
    if not play.game.on_offer(play.game.prizes[row]):
        return Chance(0.0)
    if (tally := play.tally_at_any_size) is None or not tally.wins[row].any():
        return UNKNOWN
    # The number of winners is no matter of luck, so the interval is that of a ratio of two means.
    wins, entries = tally.wins[row], tally.entries[row]
    chance = wins.sum() / entries.sum()
    _, low, high = mean_interval(chance + (wins - chance * entries) / entries.mean(), (0, 1))
    return Chance(float(chance), False, float(low), float(high))


def _either(by_pieces: Chance, by_moment: Chance) -> Chance:
    """The pieces on a ticket have no bearing on whether a moment waits for it."""

    def either(one: float, other: float) -> float:
        return one + other - one * other

    both = by_pieces, by_moment
    value, at_best = (
        either(*(each.value for each in both)),
        either(*(np.fmax(each.value, each.at_best) for each in both)),
    )
    if np.isnan(value):
        return UNKNOWN.at_most(at_best)
    low = either(*(np.fmin(each.value, each.low) for each in both))
    high = either(*(np.fmax(each.value, each.high) for each in both))
    return Chance(value, False, low, high) if low < high else Chance(value, False)


def _with_tickets(play: Play, goals: Sequence[Goal], issued: IssuedTickets, kinds: Sequence[str]) -> list[Chance]:
    """The chance of completing each set, or of winning each instant prize. The total leaves out moments too."""
    game, asked = play.game, []
    for row, goal in enumerate(goals):
        if kinds[row] in (RAREST_PIECE, DUPLICATES):
            asked.append(_held_only(play, goal, row, goal.ways))
        else:
            ways = [] if getattr(goal.prize, "moments", None) else goal.ways
            asked.append(goal._replace(ways=ways, stock=goal.stock.in_play(play)))
    by_name = player_chances(play, asked) if play.tickets > 1 else ticket_chances(play, asked, issued)
    chances = _by_row(game, by_name, kinds)
    for row, prize in enumerate(game.prizes):
        chances[row] = UNKNOWN if prize.moments or prize.drawing else chances[row]
    return chances
