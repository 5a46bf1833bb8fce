"""A promotion given its totals, as a model that `des.run` can play, save and resume.

Each run draws the tickets (`pace.py`), then the delay and the rates of claims (`delay.py`, `rates.py`), and then the
wins (`wins.py`) that those tickets bring at the game's odds (`yields.py`). The claims in the totals are facts
in every run.
"""

from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

import numpy as np
from pydantic import PrivateAttr

from des.core.errors import InputError
from des.core.model import Batch, Simulator
from des.core.spec import Game
from des.core.streams import generator
from des.core.units import COUNT, PERCENT, TENTHS, Metric
from des.games.promotion.engines.figures import figures
from des.games.promotion.game import Promotion
from des.games.promotion.planning.totals.claims import Claims
from des.games.promotion.planning.totals.delay import delays_that_fit
from des.games.promotion.planning.totals.pace import Pace, Tickets
from des.games.promotion.planning.totals.rates import Rates
from des.games.promotion.planning.totals.reading import Totals
from des.games.promotion.planning.totals.terms import Terms
from des.games.promotion.planning.totals.wins import Wins, draw_wins, within
from des.games.promotion.planning.totals.yields import Yields
from des.games.promotion.rules import ledger as entry
from des.games.promotion.rules.ledger import Ledger, new_ledgers
from des.metrics.estimates import Extremes

_EDITION = 1
"""Raise it with any change to a seed's runs, so that a result that was saved before is never mixed with new runs."""
_BLOCK, _MOST_CELLS = 100, 1_000_000
_UNKNOWN = {
    *("players", "active_players", "winless_share", "winless_share_of_active", "visits", "visits_lost"),
    *("tickets_opened", "free_tickets", "pieces_bought", "spent_on_missing", "top_tenth_share"),
    *("prizes.entries", "pieces.issued"),
}
"""Totals cannot tell these, so they have no value."""
_OF_DEMAND = {"turnout", "pool_empty_day", "tickets_short", "pieces_wanted"}
"""Nor can they tell these, if the pool emptied faster than the rows explain."""


class Runs(NamedTuple):
    """The run is the first axis of each array."""

    books: Ledger
    """Its `day_wins` holds the claimed wins alone."""
    claim_rates: np.ndarray
    """By row of the prizes table."""


class Inference:
    """All that is worked out once from the totals."""

    def __init__(self, game: Promotion, yields: Yields, totals: Totals) -> None:
        self.game, self.yields, self.totals, self.terms = game, yields, totals, Terms(game)
        self.pace = Pace(game, yields, totals)
        wanted, issued = (tickets.mean(axis=0) for tickets in self.pace.draw(400, generator(0, 0)))
        self.claims_as_stated = Claims(self.terms, yields, totals, wanted, issued)
        self.delays = delays_that_fit(self.claims_as_stated)
        """Those that take the place of the stated one, if the rows reject it."""
        others = (Terms(game.vary({"forecast.claim_delay": delay})) for delay in self.delays)
        by_delay = [Claims(terms, yields, totals, wanted, issued) for terms in others] or [self.claims_as_stated]
        self._by_delay = [(claims, Rates(claims, yields)) for claims in by_delay]
        self.claims = by_delay[len(by_delay) // 2]
        """At the median delay."""
        self.block = int(np.clip(_MOST_CELLS // (game.days * (len(game.prize_names) + 1)), 1, _BLOCK))
        """Runs are drawn so many at a time, always from a multiple of it. So a run depends only on its number."""

    def draw(self, seed: int, block: int) -> Runs:
        for_pace, for_rates, rng = (generator(seed, block, purpose) for purpose in range(3))
        tickets = self.pace.draw(self.block, for_pace)
        # Each delay takes some of the runs. Their order is then shuffled, so that any first few are a fair sample.
        picks = np.sort(for_rates.integers(len(self._by_delay), size=self.block))
        wins, claim_rates = [], []
        for pick in np.unique(picks):
            (claims, rates), these = self._by_delay[pick], picks == pick
            drawn = rates.draw(int(these.sum()), for_rates)
            wins.append(
                draw_wins(claims, Tickets(tickets.wanted[these], tickets.issued[these]), drawn, self.yields, rng)
            )
            claim_rates.append(np.hstack([drawn.claimed, drawn.claimed[:, self.terms.is_board]]))
        order = for_rates.permutation(self.block)
        books = new_ledgers(self.game, self.block, 1, with_day_wins=True)
        self._book_tickets(books, tickets.wanted[order], tickets.issued[order])
        self._book_wins(books, Wins(*(np.concatenate(parts)[order] for parts in zip(*wins, strict=True))), rng)
        return Runs(books, np.concatenate(claim_rates)[order])

    def _book_tickets(self, books: Ledger, wanted: np.ndarray, issued: np.ndarray) -> None:
        size, pool = self.game.tickets.pieces, sum((self.game.print_order or {}).values())
        books.day_issued[:] = np.diff(np.minimum(issued.cumsum(axis=1) * size, self.terms.pool), prepend=0)
        books.issued[:, 0] = books.day_issued.sum(axis=1)
        books.counts[:, entry.WANTED] = wanted.sum(axis=1) * size
        books.counts[:, entry.LEFT] = pool - books.issued[:, 0]
        books.counts[:, entry.TICKETS] = issued.sum(axis=1)
        books.counts[:, entry.TICKETS_SOLD] = np.rint((issued / self.game.boost_by_day).sum(axis=1))

    def _book_wins(self, books: Ledger, wins: Wins, rng: np.random.Generator) -> None:
        paid, claimed, limits, prizes = wins.paid, wins.claimed, self.terms.limits, len(self.game.prizes)
        if self.game.grand_prize:
            grand = within(paid[:, -1], limits[-1])
            board = np.stack([grand, paid[:, -1] - grand + wins.too_late[:, -1]], axis=1)
            paid, claimed = (np.concatenate([each[:, :-1], board], axis=1) for each in (paid, claimed))
            limits = np.append(limits, np.inf)
        books.wins[:], books.claimed[:], books.day_wins[:] = paid.sum(axis=2), claimed.sum(axis=2), claimed
        books.unpaid[:, :prizes] = wins.too_late[:, :prizes].sum(axis=2)
        books.day_cents[:] = np.rint(np.array(self.game.prize_costs) * 100) @ claimed
        books.first_won_at[:] = _first_day(paid > 0)
        books.sold_out_at[:] = _first_day(paid.cumsum(axis=2) >= limits[:, None])
        if self.game.grand_prize:
            books.won_at[:, 0] = books.first_won_at[:, -2] + rng.random(self.block)
            in_time = np.arange(self.game.days) <= books.sold_out_at[:, -2:-1]
            books.wins[:, -2] += (wins.passed_over * in_time).sum(axis=1)
            books.wins[:, -1] += (wins.passed_over * ~in_time).sum(axis=1)

    def batch(self, runs: Runs) -> Batch:
        game, books = self.game, runs.books
        unknown = _UNKNOWN | ({"revenue"} if game.has_free_tickets else set())
        usual = figures(game, np.zeros(1), books, {name: np.zeros(len(books.wins)) for name in game.measures})

        def known(columns: dict[str, np.ndarray], table: str = "") -> dict[str, np.ndarray]:
            return {
                name: np.full(cells.shape, np.nan) if table + name in unknown else cells
                for name, cells in columns.items()
            }

        metrics, wanted = known(usual.metrics), books.counts[:, entry.WANTED] / game.tickets.pieces
        metrics["turnout"] = wanted / self.yields.tickets.sum()
        if game.tickets_printed:
            empty_on = _first_day(books.day_issued.cumsum(axis=1) >= self.pace.pool) + 1
            metrics["pool_empty_day"] = np.where(metrics["stock_out"], empty_on, np.nan)
            metrics["tickets_short"] = wanted - books.counts[:, entry.TICKETS]
        if self.pace.hides_demand:
            metrics |= {name: np.full(len(wanted), np.nan) for name in _OF_DEMAND}
        tables = {
            name: replace(usual.tables[name], columns=known(usual.tables[name].columns, f"{name}."))
            for name in ("days", "prizes", "pieces")
        }
        tables["prizes"].columns["claim_rate"] = runs.claim_rates.T
        return Batch(metrics, tables, usual.chances)

    def runs(self, seed: int, span: range) -> Runs:
        blocks = range(span.start // self.block, (span.stop - 1) // self.block + 1)
        drawn, first = [_block(self, seed, block) for block in blocks], span.start % self.block

        def joined(parts: Any) -> np.ndarray:
            return np.concatenate(parts)[first : first + len(span)]

        books = Ledger(*map(joined, zip(*(each.books for each in drawn), strict=True)))
        return Runs(books, joined([each.claim_rates for each in drawn]))


_block = lru_cache(maxsize=1)(Inference.draw)


def _first_day(has_happened: np.ndarray) -> np.ndarray:
    """From 0, along the last axis. A day that never came is infinity."""
    return np.where(has_happened.any(axis=-1), has_happened.argmax(axis=-1), np.inf)


class GivenTotals(Game):
    """Its fields are what a saved result records."""

    game: str = "promotion given totals"
    planned: Promotion
    totals: Totals
    odds_from: str
    """The engine that played the sample."""
    _inference: Inference = PrivateAttr()

    @classmethod
    def of(cls, inference: Inference) -> "GivenTotals":
        model = cls(planned=inference.game, totals=inference.totals, odds_from=inference.yields.engine)
        model._inference = inference
        return model

    @property
    def title(self) -> str:
        return f"{self.planned.title}, given its totals to day {self.totals.today}"

    @property
    def engines(self) -> tuple[str, ...]:
        return ("totals",)

    @property
    def chunk_runs(self) -> int:
        return 5 * self._inference.block

    def edition_of(self, engine: str) -> int:
        return _EDITION

    def simulator(self, engine: str) -> Simulator:
        return lambda seed, span: self._inference.batch(self._inference.runs(seed, span))

    def replay(self, seed: int, run: int) -> NoReturn:
        raise InputError("a reforecast from totals follows no player, so its runs have no events to replay.")

    def vary(self, changes: Any) -> NoReturn:
        raise InputError("a reforecast from totals cannot be varied. Vary the game, and reforecast again.")

    def typical_metrics(self, result: object) -> list[str]:
        return []

    def declared_metrics(self) -> dict[str, Metric]:
        own = {
            "turnout": Metric("Tickets wanted, over the forecast's"),
            "pool_empty_day": Metric("Day the pool runs out", TENTHS, limits=(1, self.planned.days)),
            "tickets_short": Metric("Tickets too few", COUNT),
            "prizes.claim_rate": Metric("Share claimed", PERCENT, limits=(0, 1)),
        }
        declared = self.planned.declared_metrics() | own
        return {name: replace(metric, limits=metric.limits or (0, np.inf)) for name, metric in declared.items()}

    def extremes(self) -> Extremes:
        return Extremes(self.declared_metrics())

    def caveats_on(self, engine: str) -> tuple[list[str], list[str]]:
        yields = self._inference.yields
        note = (
            f"The wins of a ticket on each day come from a fixed sample of {yields.plays:,} plays on the "
            f"{yields.engine} engine, or from the print order for a plain instant win. The costs' intervals leave "
            "out that sample's error. Figures about players are not given, since totals cannot tell them."
        )
        return [name for name in self.declared_metrics() if name not in _UNKNOWN and _is_given(name)], [note]


def _is_given(name: str) -> bool:
    return not name.startswith(("players.", "segments."))
