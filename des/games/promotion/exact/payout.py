"""The exact engine's prizes: their wins, the board, and what they cost."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from des.core.progress import counted
from des.games.promotion.exact.board import Places, places_taken
from des.games.promotion.exact.earning import Earning
from des.games.promotion.exact.hand_odds import TooLarge
from des.games.promotion.exact.moments import MomentWins, moment_wins
from des.games.promotion.exact.partial import PartialSolution
from des.games.promotion.exact.ticket_odds import TicketOdds, is_plain_sample, most_sets
from des.games.promotion.spec.prizes import GrandPrize, Prize
from des.games.promotion.spec.promotion import PromotionSpec

PROMISE = 0.005
"""An approximate figure is within this share of the truth."""
TOO_LARGE = "a player earns too many pieces, or of too many kinds, for the exact sums"
_A_COUNT = 0.02  # the share allowed for the later finishers, who are neither a chance nor money
Figure = np.ndarray | float
_SCARCE = "its pieces are so scarce that players compete for them"
_ROUGH_BOARD = (
    "Board figures are approximate where marked: they leave out some of the players' effect on each other, which is "
    "good to 0.005 for a chance and 0.5% for money."
)
_ROUGH_MOMENTS = "Winning moments are approximate, to 0.5%: each is taken as won by any visit in its window."


def _times(price: float, count: Figure) -> np.ndarray:
    """What costs nothing need not be known."""
    return price * np.asarray(count, float) if price else np.zeros_like(count, float)


class Payout:
    """`unfair` says why a player's tickets may be no fair sample of the pool, if they may not."""

    def __init__(
        self, game: PromotionSpec, earning: Earning, odds: TicketOdds, found: PartialSolution, unfair: str | None
    ):
        self.game, self.earning, self.odds, self.found, self.unfair = game, earning, odds, found, unfair
        self.unknown = np.full(earning.most + 1, np.nan)
        self.surrendered = Counter(piece for prize in game.prizes if prize.surrender for piece in self._pieces(prize))
        self.bought = np.zeros(2)
        """The mean pieces, and what they cost their buyers."""

    def fill(self) -> None:
        game, found = self.game, self.found
        timed = {} if self.unfair else moment_wins(game, self.earning)
        paid, worth, timed_cost, wins = np.zeros(len(self.unknown)), np.zeros(len(self.unknown)), 0.0, []
        prizes = counted("Working out the prizes", game.prizes)
        for prize, cost, value in zip(prizes, game.prize_costs, game.prize_values, strict=False):
            by_size = self.unknown if prize.moments else self._wins_by_size(prize)
            worth += _times(prize.claims.mean * value, by_size)
            if prize.moments:
                wins.append(self._moments_won(prize, timed.get(prize.name)))
                timed_cost += float(_times(prize.claims.mean * cost, wins[-1]))
            else:
                wins.append(self._by_row(by_size) @ self.earning.counts)
                paid += _times(prize.claims.mean * cost, by_size)
        claimed = [won * prize.claims.mean for won, prize in zip(wins, game.prizes, strict=True)]
        costs = [float(_times(cost, count)) for count, cost in zip(claimed, game.prize_costs, strict=False)]
        by_day = self._by_day(paid) @ self.earning.counts + timed_cost
        if timed_cost > 0:
            by_day[:-1] = np.nan
            found.missing("Money by day and by player", "winning moments are counted only in all, at the close")
        finishers, board_wins, board_costs, board_by_day = self._board(game.grand_prize)
        by_day += board_by_day
        found.give(cost=by_day[-1], prizes_won=sum(wins) + finishers, prizes_claimed=sum(claimed) + finishers)
        found.give(prizes_unclaimed=sum(wins) - sum(claimed))
        found.give(pieces_bought=self.bought[0], spent_on_missing=self.bought[1])
        wins, claimed = wins + board_wins, claimed + board_wins
        found.fill("days", cost=by_day)
        found.fill("prizes", wins=wins, claimed=claimed, unclaimed=np.subtract(wins, claimed), cost=costs + board_costs)
        found.fill("players", prize=self._by_row(worth))
        self._stock(timed)
        self._winless()

    def _pieces(self, prize: Prize | GrandPrize) -> set[int]:
        return {piece for way in self.game.ways(prize) for piece in way}

    def _by_size(self, what: str, compute: Callable[[], np.ndarray], why: str | None = None) -> np.ndarray:
        """A figure by the tickets that a player opens, unless there is a reason `why` not."""
        if self.unfair and not (self.earning.active <= 1 and is_plain_sample(self.game)):
            why = why or self.unfair
        if why is None:
            try:
                return compute()
            except TooLarge:
                why = TOO_LARGE
        self.found.missing(what, why)
        return self.unknown

    def _by_row(self, by_size: np.ndarray, day: int | None = None) -> np.ndarray:
        """The mean for each row of the earning table, by default at the close."""
        try:
            return self.earning.average(by_size, day or self.game.days) if by_size.any() else self.earning.counts * 0.0
        except TooLarge:
            self.found.missing("Figures by day" if day else "Prizes", TOO_LARGE)
            return self.earning.counts * np.nan

    def _by_day(self, by_size: np.ndarray) -> np.ndarray:
        return np.array([self._by_row(by_size, day + 1) for day in range(self.game.days)])

    def _most_wins(self, prize: Prize) -> float:
        """Without regard to its stock."""
        if prize.moments or prize.rule:
            return self.game.moment_count(prize) or np.inf
        size = sum(self.game.ways(prize)[0].values())
        pieces = self.earning.range_held[1] * self.game.tickets.pieces + (
            prize.buy_missing.up_to if prize.buy_missing else 0
        )
        each = np.minimum(pieces // size, prize.per_player or np.inf)
        return min(self.earning.counts @ each, most_sets(self.game, prize))

    def _may_sell_out(self, prize: Prize) -> bool:
        return prize.limit is not None and prize.limit < self._most_wins(prize)

    def _wins_by_size(self, prize: Prize | GrandPrize) -> np.ndarray:
        """A prize that takes pieces is won as often as if it did not, while no other takes the same ones."""
        ways, is_board, buying = self.game.ways(prize), isinstance(prize, GrandPrize), prize.buy_missing
        takes = isinstance(prize, Prize) and prize.surrender
        why, is_first = None, is_board and sum(ways[0].values()) == 1  # the board is checked before any surrender
        if isinstance(prize, Prize) and (prize.rule or self._may_sell_out(prize)):
            why = "a rule of your own decides it" if prize.rule else "its stock may run out"
        elif (takes and buying) or (not is_first and any(self.surrendered[p] > takes for p in self._pieces(prize))):
            why = "pieces are surrendered for a prize, so wins depend on the order of draws"
        bought = self.unknown

        def compute() -> np.ndarray:
            nonlocal bought
            sooner, bought = self.odds.buying(prize)
            return self.odds.wins(ways, prize.per_player if isinstance(prize, Prize) else 1) + sooner

        wins = self._by_size(prize.name if isinstance(prize, Prize) else "Finishing the board", compute, why)
        if buying:
            self.bought += self._by_row(bought) @ self.earning.counts * np.array([1, buying.price])
        return wins

    def _moments_won(self, prize: Prize, timed: MomentWins | None) -> float:
        if timed is None or not timed.error <= PROMISE * timed.wins:
            why = "winning moments compete for the same visits"
            self.found.missing(prize.name, self.unfair or why)
            return np.nan
        if timed.error:
            totals = "cost days.cost prizes_won prizes_claimed prizes_unclaimed"
            self.found.approximate(f"{totals} prizes.wins prizes.claimed prizes.unclaimed prizes.cost", _ROUGH_MOMENTS)
        return timed.wins

    def _board(self, grand: GrandPrize | None) -> tuple[float, list[float], list[float], np.ndarray]:
        """The finishers; the wins and costs of the board's two rows; and its cost by day."""
        game, earning, found = self.game, self.earning, self.found
        if grand is None:
            found.give(grand_prize_won=0, later_finishers=0)
            found.fill("days", grand_prize_won=0.0)
            found.fill("players", finished=0.0)
            return 0, [], [], np.zeros(game.days)
        finish = self._by_day(self._wins_by_size(grand))
        first = places_taken(game, earning, finish, 1)
        places = first if grand.limit == 1 else places_taken(game, earning, finish, grand.limit)
        finishers = places.taken if places.later == 0 and np.isnan(finish[-1]).any() else finish @ earning.counts
        won = self._promised(first.taken, first.error, "days.grand_prize_won grand_prize_day")
        self._promised(first.taken[-1], first.error[-1], "grand_prize_won prizes.sold_out")
        taken = self._promised(places.taken[-1], places.error[-1], "prizes.wins prizes.claimed")
        later = self._promised(places.later, places.error[-1], "later_finishers prizes.wins prizes.claimed", _A_COUNT)
        costs, by_day = self._board_money(grand, places, finishers)
        if not np.isnan(finish).any():
            known = {
                "The grand prize": won[-1] + taken,
                "Later finishers": later + costs[1],
                "The board by day": (won + by_day).sum(),
            }
            if unknown := [what for what, figure in known.items() if np.isnan(figure)]:
                found.missing(unknown[0], _SCARCE)
        day = np.diff(won, prepend=0) @ np.arange(1, game.days + 1) / won[-1] if won[-1] else np.nan
        found.give(grand_prize_won=won[-1], grand_prize_day=day, later_finishers=float(later))
        found.fill("days", grand_prize_won=won)
        found.fill("players", finished=finish[-1])
        return finishers[-1], [float(taken), float(later)], costs.tolist(), by_day

    def _board_money(self, grand: GrandPrize, places: Places, finishers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Its two rows' costs, and their sum by day. Where all finishers cost alike, their mean number settles it."""
        (cost, later_cost), (taken, later, error) = self.game.prize_costs[-2:], places
        costs = np.array([_times(cost, grand.limit if grand.guaranteed else taken[-1]), _times(later_cost, later)])
        doubts = np.array([_times(cost * (not grand.guaranteed), error[-1]), _times(later_cost, error[-1])])
        by_day = _times(later_cost, finishers) + _times(cost - later_cost, taken)
        doubt = _times(abs(cost - later_cost), error)
        if grand.guaranteed or cost != later_cost:
            by_day[-1], doubt[-1] = costs.sum(), doubts[1] if grand.guaranteed else doubt[-1]
        self._promised(by_day[-1], doubt[-1], "cost")
        return self._promised(costs, doubts, "prizes.cost"), self._promised(abs(by_day), doubt, "days.cost")

    def _promised(self, figure: Figure, error: Figure, names: str, share: float = PROMISE) -> np.ndarray:
        """The board's figure, where its error is within a share of it. If any is kept with an error, it is marked."""
        kept = np.where(error <= share * figure, figure, np.nan)
        if np.any((error > 0) & ~np.isnan(kept)):
            self.found.approximate(names, _ROUGH_BOARD)
        return kept

    def _stock(self, timed: dict[str, MomentWins]) -> None:
        sold_out, unpaid = [], []
        for prize in self.game.prizes:
            chance = timed[prize.name].sold_out if prize.name in timed else np.nan
            sold_out.append(0.0 if prize.limit is None or prize.limit > self._most_wins(prize) else chance)
            unpaid.append(np.nan if self._may_sell_out(prize) and not prize.moments else 0.0)
        if grand := self.game.grand_prize:
            sold_out += [self.found.metrics["grand_prize_won"] if grand.limit == 1 else np.nan, 0.0]
            unpaid += [0.0, 0.0]
        self.found.fill("prizes", sold_out=sold_out, unpaid=unpaid)
        self.found.give(wins_unpaid=sum(unpaid))

    def _winless(self) -> None:
        """Nothing is surrendered before a first win."""
        game, earning, why = self.game, self.earning, None
        if any(prize.rule or self._may_sell_out(prize) for prize in game.prizes):
            why = "not every prize is known"
        elif game.has_buyers or any(prize.moments for prize in game.prizes):
            why = "players buy missing pieces" if game.has_buyers else "winning moments are counted only in all"
        ways = [way for prize in [*game.prizes, game.grand_prize] if prize for way in game.ways(prize)]
        winless = (
            1 - self._by_row(self._by_size("Players who win nothing", lambda: self.odds.any_win(ways), why))
        ) * earning.counts
        shares = {"winless_share": winless.sum() / earning.counts.sum()}
        if earning.active:
            shares["winless_share_of_active"] = winless[earning.totals > 0].sum() / earning.active
        self.found.give(**shares)
        # What is left of 1 has lost its last digits.
        self.found.approximate(" ".join(name for name, share in shares.items() if share < 1e-5))
