"""Set every figure of `des odds`, for every preset, against a simulation of the event that its label names.

    python benchmarks/odds_agreement.py [--quick] [PRESET...]

It prints each figure with the share simulated, and exits with 1 if any two differ by more than chance allows.
"""

import sys
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

import des
from des.core.keys import quoted
from des.games.promotion.engines import compiled
from des.games.promotion.engines.setup import set_up
from des.games.promotion.planning.odds import Odds
from des.games.promotion.rules.hands import WON_GRAND_PRIZE
from des.games.promotion.rules.ledger import PLAYERS
from des.games.promotion.rules.prizes import BOARD_COUNTER

SEED = 2  # the odds are simulated under another
WORK = 3e8  # pieces, for each simulation
ABOUT = 0.02  # how far off a figure that says "about" may be
UNLIKELY = 1e-5
PRESETS = {
    "street-sets": [],
    "alphabet": [],
    "casino-month": [16],
    "grocery-board": [20],
    "gacha-banner": [180],
    "instant-win": [],
    "sticker-album": [900],
    "national": [],
}
"""With further hands to try, where the largest is seldom seen or seldom wins."""


class Check(NamedTuple):
    label: str
    figure: dict[str, Any]
    """The cells of one chance, by the ending of their names."""
    events: float
    trials: float

    @property
    def claim(self) -> tuple[float, float]:
        """The least and the most that the figure allows."""
        chance, low, high = (self.figure[name] for name in ("", "_low", "_high"))
        if np.isnan(chance):
            return 0, np.nan_to_num(self.figure["_at_best"], nan=1)
        margin = 0 if self.figure["_exact"] else ABOUT * chance + np.nan_to_num(high - low)
        return max(0, chance - margin), min(1, chance + margin)

    @property
    def agrees(self) -> bool:
        (least, most), events, trials = self.claim, round(self.events), round(self.trials)
        return bool(min(stats.binom.cdf(events, trials, least), stats.binom.sf(events - 1, trials, most)) > UNLIKELY)


def figure_of(row: dict[str, Any], whose: str) -> dict[str, Any]:
    return {ending: row[f"{whose}_chance{ending}"] for ending in ("", "_low", "_high", "_at_best", "_exact")}


def winners(game: des.Promotion, tickets: int, work: float) -> tuple[dict[str, int], int]:
    """Of the players who end with exactly so many tickets: how many won each prize, and how many there were."""
    limited = [prize.name for prize in game.prizes if prize.limit]
    assert len(limited) <= 1, "a hand's money tells who got one limited prize"
    for prize in game.prizes:
        keys = {"per_player": prize.per_player or 10**9, "value": int(prize.name in limited), "claim_rate": 1}
        game = game.vary({f"prizes.{quoted(prize.name)}.{key}": value for key, value in keys.items()})
    setup, loop = set_up(game, SEED), compiled.loop_of(game)
    hands, won, players = setup.state.hands, dict[str, int](), 0
    for run in range(int(np.clip(work / game.forecast_pieces, 1, 10_000))):
        loop(setup, books := setup.ledgers(1), SEED, range(run, run + 1))
        who = np.flatnonzero(setup.state.roster.drawn[: books.counts[0, PLAYERS]] == tickets * game.tickets.pieces)
        counters, board = hands.counters[who], hands.counters[who, BOARD_COUNTER]
        found = {prize.name: counters[:, place] > 0 for place, prize in enumerate(game.prizes, 1)}
        found |= dict.fromkeys(limited, hands.cents[who] > 0)
        found["Grand prize"] = board == WON_GRAND_PRIZE
        if game.grand_prize and game.grand_prize.later_value:
            found["Later finishers"] = (board > 0) & (board != WON_GRAND_PRIZE)
        found |= {"Any prize": np.any(list(found.values()), axis=0), "Finishing the board": board > 0}
        won = {name: won.get(name, 0) + int(each.sum()) for name, each in found.items()}
        players += len(who)
    return won, players


def ticket_checks(odds: Odds, work: float) -> Iterator[Check]:
    """Single pieces and tickets from the whole pool. No preset has a limited prize that one of them can win."""
    game = odds.game
    pool = {"pool": {"size": sum(game.print_order.values())}} if game.print_order else {}
    moments = [prize.name for prize in game.prizes if prize.moments]
    for whose, size in {"piece": 1, "ticket": game.tickets.pieces}.items() if game.has_pieces else ():
        players = int(min(20_000, work / 10, (game.tickets_printed or np.inf) * game.tickets.pieces // size))
        one_each = game.vary(
            dict.fromkeys(["releases", "boosts", "forecast", "trading"])
            | {"prizes": [prize for prize in game.prizes if not prize.moments], "tickets.pieces": size}
            | {"players": {"daily_limit": 1, "earning": {1: players}}, "days": 1}
            | pool
        )
        won, trials = winners(one_each, 1, work / 30)
        for row in odds.prizes.to_dict("records"):
            if row["prize"] not in moments:
                yield Check(f"{row['prize']}, one {whose}", figure_of(row, whose), won[row["prize"]], trials)
    if moments:
        result = des.run(game, _runs(game, work), SEED, workers=1)
        wins = result.table("prizes").set_index("prize")["wins"] * result.count
        wins["Any prize"] = wins.sum()
        for row in odds.prizes.to_dict("records"):
            if row["prize"] in moments or not game.has_pieces:
                tickets = result.values("tickets_issued").sum()
                yield Check(f"{row['prize']}, one play", figure_of(row, "ticket"), wins[row["prize"]], tickets)


def period_checks(odds: Odds, work: float) -> Iterator[Check]:
    """Each line is made the game's only prize, and costs 1, so the cost by day counts its wins."""
    game, lines = odds.game, dict[str, list[dict[str, Any]]]()
    for row in odds.periods.to_dict("records"):
        lines.setdefault(row["piece"] if isinstance(row["piece"], str) else row["prize"], []).append(row)
    instant = {prize.name: prize.needs for prize in game.prizes if prize.needs and len(prize.needs) == 1}
    for name, rows in lines.items():
        # A ticket may hold an instant win twice, so only pieces that are too scarce for that to matter are counted.
        if name in game.pieces or (name in instant and game.tickets.pieces == 1):
            only = {"prizes": [{"name": "Line", "needs": instant.get(name, [name]), "value": 1}], "grand_prize": None}
            result = des.run(game.vary(only), _runs(game, work), SEED, workers=1)
            so_far = np.pad(result.table("days")[["cost", "pieces_issued"]].to_numpy(), [(1, 0), (0, 0)]) * result.count
            for row in rows:
                wins, pieces = so_far[row["last_day"]] - so_far[row["first_day"] - 1]
                label = f"{name}, days {row['first_day']} to {row['last_day']}"
                yield Check(label, figure_of(row, "ticket"), wins, pieces / game.tickets.pieces)


def player_checks(odds: Odds, work: float) -> Iterator[Check]:
    """In the game itself, where nobody trades or buys."""
    game = odds.game.vary({"trading": None} | ({"grand_prize.buy_missing": None} if odds.game.has_buyers else {}))
    if game.players.earning and odds.tickets > max(game.players.earning) * max(game.boost_by_day):
        game = game.vary({"players": {"daily_limit": odds.tickets, "earning": {odds.tickets: 50}}})
    won, players = winners(game, odds.tickets, work)
    for row in odds.prizes.to_dict("records"):
        yield Check(f"{row['prize']}, {odds.tickets} tickets", figure_of(row, "player"), won[row["prize"]], players)


def in_miniature(game: des.Promotion, scale: int = 2_000) -> des.Promotion:
    """A national game with fewer players and common pieces. Its rare pieces keep their copies, and so can be seen."""
    pieces = {name: copies // scale if copies > 100 * scale else copies for name, copies in game.pieces.items()}
    earning = {total: players // scale for total, players in (game.players.earning or {}).items()}
    stock = {f"prizes.{quoted(prize.name)}.limit": prize.limit // scale for prize in game.prizes if prize.limit}
    return game.vary({"pieces": pieces, "players.earning": earning} | stock)


def _runs(game: des.Promotion, work: float) -> int:
    return int(np.clip(work / game.forecast_pieces, 5, 2_000)) if "compiled" in game.engines else int(work / 1e6)


def checks_of(game: des.Promotion, hands: list[int], work: float = WORK, runs: int | None = None) -> Iterator[Check]:
    """`hands` are tried as well as the default player's, and `runs` are those of the odds' own simulation."""
    with warnings.catch_warnings(action="ignore", category=des.ResultWarning):
        odds = des.odds(game, runs=runs)
        yield from ticket_checks(odds, work)
        yield from period_checks(odds, work)
        if "compiled" not in game.engines:
            odds = des.odds(game := in_miniature(game), runs=runs)
        for each in [odds, *(des.odds(game, runs=runs, tickets=hand) for hand in hands)]:
            yield from player_checks(each, work) if game.has_pieces else ()


def main() -> None:
    work, checks, disagreements = WORK / 10 if "--quick" in sys.argv else WORK, 0, 0
    for preset in [name for name in sys.argv[1:] if name != "--quick"] or PRESETS:
        for check in checks_of(des.load(preset), PRESETS[preset], work):
            least, most = check.claim
            verdict = "" if check.agrees else "DIFFERS"
            seen = f"{check.events / max(check.trials, 1):.4g} ({check.events:,.0f} of {check.trials:,.0f})"
            print(f"{preset:14} {check.label:38} {least:.4g} to {most:.4g}; simulated {seen} {verdict}", flush=True)
            checks, disagreements = checks + 1, disagreements + (not check.agrees)
    print(f"{checks} figures, of which {disagreements} differ; seed {SEED}")
    sys.exit(int(disagreements > 0))


if __name__ == "__main__":
    main()
