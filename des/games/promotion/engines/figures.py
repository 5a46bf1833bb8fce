"""From the ledgers of some runs to their metrics and tables."""

import numpy as np

from des.core.model import Batch, Table
from des.games.promotion.engines.setup import Setup
from des.games.promotion.rules import ledger as entry
from des.games.promotion.rules.hands import LATER_FINISHER, WON_GRAND_PRIZE
from des.games.promotion.rules.ledger import Ledger
from des.games.promotion.rules.prizes import BOARD_COUNTER
from des.games.promotion.spec.metrics import metrics_of
from des.games.promotion.spec.promotion import PromotionSpec


def closing_cents(game: PromotionSpec, claimed: np.ndarray) -> np.ndarray:
    """What the drawing at the close pays for each prize: the guaranteed stock that nobody has claimed."""
    return np.maximum(np.array(game.guaranteed_counts) - claimed, 0) * np.rint(np.array(game.prize_costs) * 100)


def top_tenth_share(setup: Setup, ledger: Ledger) -> float:
    """The share of the money won, in the run just played, that went to the tenth of players who won most."""
    roster, hands, prizes = setup.state.roster, setup.state.hands, setup.state.prizes
    players = ledger.counts[entry.PLAYERS]
    cents, board = hands.cents[:players], hands.counters[:players, BOARD_COUNTER]
    if setup.game.grand_prize:
        grand, later = prizes.terms["value"][prizes.grand :]
        cents = cents + (board == WON_GRAND_PRIZE) * grand + (board == LATER_FINISHER) * later
    hand = roster.hand[:players]
    running = np.concatenate([[0], np.cumsum(np.sort(cents[hand] / roster.members[hand])[::-1])])
    return float(np.interp(players / 10, np.arange(players + 1), running) / running[-1]) if running[-1] else np.nan


def figures(game: PromotionSpec, totals: np.ndarray, books: Ledger, measured: dict[str, np.ndarray]) -> Batch:
    """`totals` are the rows of the players table."""
    printed, closing = game.print_order, closing_cents(game, books.claimed)
    by_day = books.day_cents.cumsum(axis=1)
    by_day[:, -1] += closing.sum(axis=1)
    metrics = _metrics(game, books) | {"cost": by_day[:, -1] / 100} | measured
    if game.budget:
        metrics["total_cost"] = game.budget.total(metrics["cost"], metrics["print_cost"], metrics["prizes_claimed"])
    if game.followed_prize:
        first_won_at = books.first_won_at[:, game.prize_names.index(game.followed_prize)]
        metrics |= {"followed_prize_won": np.isfinite(first_won_at), "followed_prize_day": _day(game, first_won_at)}
    days, by_total = np.arange(1, game.days + 1), books.by_total.transpose(1, 2, 0)
    tables = {
        "days": Table(
            {"day": days.tolist(), **({"date": game.dates} if game.start else {})},
            {
                "grand_prize_won": metrics["grand_prize_day"] <= days[:, None],
                "cost": by_day.T / 100,
                "pieces_issued": books.day_issued.cumsum(axis=1).T,
            },
        ),
        "prizes": _prizes(game, books, closing),
        "pieces": Table(
            {"piece": list(game.pieces), "printed": list(printed.values()) if printed else [None] * len(game.pieces)},
            {"issued": books.issued.T},
        ),
        "players": Table(
            {"pieces": totals.tolist()},
            {
                "players": by_total[entry.HEADS],
                "prize": by_total[entry.CENTS] / 100,
                "finished": by_total[entry.FINISHED],
            },
            per={"prize": "players", "finished": "players"},
            shares=frozenset({"finished"}),
        ),
        **({"segments": _segments(game, books)} if game.segment_names else {}),
    }
    declared = metrics_of(game)
    chances = frozenset(name for name, metric in declared.items() if metric.is_chance)
    return Batch({name: metrics[name] for name in declared}, tables, chances)


def _day(game: PromotionSpec, time: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(time), np.minimum(np.floor(time) + 1, game.days), np.nan)


def _share(part: np.ndarray, divisor: np.ndarray) -> np.ndarray:
    return np.where(divisor, part / np.maximum(divisor, 1), np.nan)


def _metrics(game: PromotionSpec, books: Ledger) -> dict[str, np.ndarray]:
    won_at, counts, issued = books.won_at[:, 0], books.counts.T.copy(), books.issued.sum(axis=1)
    won, wins, claimed = np.isfinite(won_at), books.wins.sum(axis=1), books.claimed.sum(axis=1)
    tickets, printed = counts[entry.TICKETS] if game.tickets.pieces > 1 else issued, game.tickets_printed
    return {
        "grand_prize_won": won,
        "grand_prize_day": _day(game, won_at),
        "grand_prize_time": np.where(won, np.minimum(won_at, game.days), np.nan),
        "later_finishers": books.claimed[:, -1].copy() if game.grand_prize else np.zeros(len(won), np.int64),
        "stock_out": counts[entry.WANTED] > issued,
        "pieces_wanted": counts[entry.WANTED],
        "pieces_issued": issued,
        "pieces_left": counts[entry.LEFT].astype(float) if printed else np.full(len(won), np.nan),
        "prizes_won": wins,
        "prizes_claimed": claimed,
        "prizes_unclaimed": wins - claimed,
        "players": counts[entry.PLAYERS],
        "winless_share": _share(counts[entry.WINLESS], counts[entry.PLAYERS]),
        "visits": counts[entry.VISITS],
        "visits_lost": counts[entry.VISITS_LOST],
        "tickets_issued": tickets,
        "tickets_opened": counts[entry.OPENED],
        "free_tickets": counts[entry.FREE_TICKETS],
        "active_players": counts[entry.ACTIVE],
        "winless_share_of_active": _share(counts[entry.WINLESS_ACTIVE], counts[entry.ACTIVE]),
        "revenue": counts[entry.TICKETS_SOLD] * float(game.tickets.price or 0),
        "print_cost": (np.full(len(won), printed) if printed else tickets) * float(game.tickets.print_cost or 0),
        "wins_unpaid": books.unpaid.sum(axis=1),
        "pieces_bought": counts[entry.BOUGHT],
        "spent_on_missing": counts[entry.BUYING_CENTS] / 100,
    }


def _prizes(game: PromotionSpec, books: Ledger, closing: np.ndarray) -> Table:
    cents = closing + (books.cents if game.has_tiers else books.claimed * np.rint(np.array(game.prize_costs) * 100))
    columns = {
        "wins": books.wins.T,
        "claimed": books.claimed.T,
        "unclaimed": (books.wins - books.claimed).T,
        "cost": cents.T / 100,
    }
    if game.has_stock:
        gone_at = books.sold_out_at.T.copy()
        gone_at[[index for index, prize in enumerate(game.prizes) if prize.limit == 0]] = 0
        columns |= {"sold_out": np.isfinite(gone_at), "sold_out_day": _day(game, gone_at), "unpaid": books.unpaid.T}
    columns["first_day"] = _day(game, books.first_won_at.T)
    if game.has_drawings:
        columns["entries"] = books.entries.T
    return Table(
        {"prize": game.prize_names, "value": game.single_values}, columns, shares=frozenset({"wins", "claimed"})
    )


def _segments(game: PromotionSpec, books: Ledger) -> Table:
    sums = books.by_segment.transpose(1, 2, 0)
    each = {
        "active": sums[entry.PLAYED],
        "tickets": sums[entry.EARNED],
        "prize": sums[entry.CENTS] / 100,
        "all_prizes": (sums[entry.CENTS] + sums[entry.BOARD_CENTS]) / 100,
        "winless": sums[entry.NO_WIN],
        "finished": sums[entry.FINISHED],
    }
    return Table(
        {"segment": game.segment_names},
        {"players": sums[entry.HEADS], **each},
        per=dict.fromkeys(each, "players"),
        shares=frozenset({"active", "winless", "finished"}),
    )
