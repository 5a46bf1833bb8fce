"""How often the 90% interval of a reforecast from totals holds the final cost, and how it narrows week by week.

Each world is one run of the compiled engine, which draws its own turnout and rates from the game's ranges. This script
delays its claims and adds up its weeks. It exits with 1 if the steady cases together are held outside 85 to 95% of the
time, if any one case clearly is, or if a steady case with claims does not narrow each week. A case whose pace drifts
is judged from week 3, since a reforecast warns that fewer rows cannot tell a drift.

    python benchmarks/totals_coverage.py [WORLDS] [CASE...]
"""

import sys
from typing import Any, NamedTuple

import numpy as np

import des
from des.games.promotion.engines import compiled
from des.games.promotion.engines.figures import figures
from des.games.promotion.engines.setup import set_up
from des.games.promotion.planning.totals.outlook import infer
from des.games.promotion.planning.totals.reading import Totals
from des.games.promotion.rules.ledger import Ledger

SEED, RUNS, WORLDS, WEEKS, DELAY = 2027, 400, 100, 6, 5
LEAST, MOST, ROWS_FOR_A_DRIFT = 0.85, 0.95, 3
SOME, MANY = {"low": 0.2, "likely": 0.4, "high": 0.7}, {"low": 0.5, "likely": 0.7, "high": 0.9}
SEGMENTS = [
    {"count": 4_000, "visit_chance": 0.08, "pieces_per_visit": 1.5},
    {"count": 600, "visit_chance": 0.3, "pieces_per_visit": 3},
]
INSTANT = [
    {"name": "Fries", "needs": ["Fries"], "value": 2, "claim_rate": SOME},
    {"name": "Meal", "needs": ["Meal"], "value": 10, "claim_rate": MANY},
]
TRIO = {"name": "Trio", "needs": ["A", "B", "C"], "value": 1, "claim_rate": SOME}
CONSOLE = {"name": "Console", "needs": ["A", "B", "Silver"], "value": 150, "claim_rate": MANY}
BOARD = {"needs": ["A", "C", "Gold"], "value": 3_000, "later_value": 500, "guaranteed": False}
COUNTS = {
    "A": 15_000,
    "B": 15_000,
    "C": 9_000,
    "Fries": 12_000,
    "Meal": 1_500,
    "Silver": 40,
    "Gold": 3,
    "Blank": 15_000,
}
GAME: dict[str, Any] = {
    "days": 7 * WEEKS,
    "pieces": COUNTS,
    "players": {"segments": SEGMENTS},
    "prizes": [*INSTANT, TRIO],
    "forecast": {"turnout": {"low": 0.7, "likely": 1, "high": 1.4}, "claim_delay": DELAY},
}


class Case(NamedTuple):
    keys: dict[str, Any]
    """In place of those of GAME."""
    unlisted: tuple[str, ...] = ()
    """The prizes that its totals leave out."""
    drift: float = 0
    """The sd of each week's change in the chance of a visit, of which the game says nothing."""
    trend: float = 0
    """The sd of a change that is the same every week."""
    learns: bool = True
    """Whether later weeks have anything to add. With no claims, the first tells the turnout and the rates stay open."""


CASES = {
    "instant wins and a set": Case({}),
    "an earning table": Case({"players": {"daily_limit": 3, "earning": {2: 3_000, 10: 1_500, 60: 400}}}),
    "tickets alone": Case({}, ("Fries", "Meal", "Trio"), learns=False),
    "rare pieces and a grand prize": Case({"prizes": [*INSTANT, CONSOLE], "grand_prize": BOARD}),
    "a board that may go unclaimed": Case({"grand_prize": BOARD | {"claim_rate": 0.6}}, ("Later finishers",)),
    "stocks": Case({"prizes": [INSTANT[0] | {"limit": 7_000}, INSTANT[1], CONSOLE | {"limit": 15}, TRIO]}),
    "a pool that runs dry": Case(
        {"pool": {"size": 38_000}, "prizes": [*INSTANT, TRIO, CONSOLE], "grand_prize": BOARD | {"guaranteed": True}}
    ),
    "releases, into a pool that may run dry": Case(
        {
            "pool": {"size": 48_000},
            "prizes": [*INSTANT, CONSOLE],
            "grand_prize": BOARD,
            "releases": [{"piece": piece, "copies": "all", "on": [1, 18, 36]} for piece in ("Silver", "Gold")],
        }
    ),
    "moments and drawings": Case(
        {
            "prizes": [
                {"name": "Coffee", "value": 3, "claim_rate": SOME, "moments": {"count": 3_000, "window": 60}},
                {"name": "Bike", "value": 200, "claim_rate": MANY, "moments": {"count": 12}},
                {"name": "Card", "value": 10, "claim_rate": MANY, "moments": {"each_day": 5}},
                {"name": "Cash", "value": 100, "claim_rate": MANY, "drawing": {"on": [7, 21, 42], "winners": 4}},
            ]
        }
    ),
    "unopened and free tickets, and a budget": Case(
        {
            "players": {"segments": SEGMENTS, "open_rate": MANY},
            "prizes": [INSTANT[0] | {"gives_tickets": 1}, INSTANT[1], TRIO, CONSOLE | {"limit": 8, "guaranteed": True}],
            "tickets": {"print_cost": 0.02},
            "budget": {"fixed": {"Agency": 2_000}, "per_claim": 0.5, "contingency": 0.1},
        }
    ),
    "trading, buying, caps and boosts": Case(
        {
            "pool": {"size": 100_000},
            "prizes": [
                *INSTANT,
                TRIO | {"surrender": True},
                CONSOLE | {"buy_missing": {"up_to": 1, "of": ["A", "B"], "chance": 0.5}},
            ],
            "trading": {"share": 0.3},
            "caps": [{"prizes": ["Fries", "Meal"], "per_player": 1, "per": "day"}],
            "boosts": [{"on": [6, 7, 27, 28], "times": 2}],
        }
    ),
    "a pace that wanders": Case({"pool": {"size": 120_000}}, drift=0.08),
    "a pace that rises or falls": Case({"pool": {"size": 120_000}}, drift=0.02, trend=0.07),
}


def world_of(game: des.Promotion, case: Case, rng: np.random.Generator) -> des.Promotion:
    """The game as its players really play it."""
    if not case.drift:
        return game
    changes = rng.normal(rng.normal(0, case.trend), case.drift, WEEKS)
    pace = np.repeat(np.exp(changes.cumsum() - changes[0]), 7)
    segments = [each | {"visit_chance": np.minimum(each["visit_chance"] * pace, 1).tolist()} for each in SEGMENTS]
    return game.vary({"players.segments": segments})


def played(game: des.Promotion, run: int) -> tuple[float, Ledger]:
    """Its final cost, and its books."""
    setup = set_up(game, SEED)
    compiled.loop_of(game)(setup, books := setup.ledgers(1, with_day_wins=True), SEED, range(run, run + 1))
    return figures(game, setup.totals, books, {}).metrics[game.cost_metric][0], books


def claims_by_week(game: des.Promotion, books: Ledger, rng: np.random.Generator) -> dict[str, np.ndarray]:
    found = {}
    for row, (name, prize) in enumerate(zip(game.prize_names, game.prize_rows, strict=True)):
        days = np.repeat(
            np.arange(game.days), rng.multivariate_hypergeometric(books.day_wins[0, row], books.claimed[0, row])
        )
        times = days + (1 if getattr(prize, "drawing", None) else rng.random(len(days)))
        if name == "Grand prize":  # Only the last of its winners can have claimed it.
            times = books.won_at[0, : len(days)]
        arrivals = times + rng.exponential(game.forecast.claim_delay, len(times))
        found[name] = np.histogram(arrivals, 7 * np.arange(WEEKS + 1))[0]
    return found


def measure(case: Case, worlds: int, weeks: range = range(1, WEEKS)) -> tuple[np.ndarray, np.ndarray]:
    """[world, week]: whether the interval holds the final cost, and its width as a share of that cost."""
    game, held, widths = des.Promotion(**GAME | case.keys), [], []
    for world in range(worlds):
        rng = np.random.default_rng([SEED, world])
        cost, books = played(world_of(game, case, rng), world)
        tickets, claims = books.day_issued[0].reshape(WEEKS, 7).sum(axis=1), claims_by_week(game, books, rng)
        for week in weeks:
            listed = {name: by_week[:week].tolist() for name, by_week in claims.items() if name not in case.unlisted}
            totals = Totals(days=tuple(range(7, 7 * week + 1, 7)), tickets=tickets[:week].tolist(), claims=listed)
            inference = infer(game, totals, "compiled", may_ask=False)
            costs = inference.batch(inference.runs(world, range(RUNS))).metrics[game.cost_metric]
            low, high = np.quantile(costs, [0.05, 0.95])
            held.append(low <= cost <= high)
            widths.append((high - low) / cost)
    return np.reshape(held, (worlds, -1)), np.reshape(widths, (worlds, -1))


def by_week(held: np.ndarray, widths: np.ndarray) -> str:
    weeks = zip(held.mean(axis=0), np.median(widths, axis=0), strict=True)
    return " | ".join(f"{share:4.0%} {width:5.1%}" for share, width in weeks)


def main(worlds: int, names: list[str]) -> bool:
    print(f"{worlds} worlds a case, seed {SEED}. After each week: the share held, and the median width over the cost.")
    is_right, steady = True, []
    for name in names:
        held, widths = measure(CASES[name], worlds)
        judged = held[:, ROWS_FOR_A_DRIFT - 1 :] if CASES[name].drift else held
        error = 1.96 * judged.mean(axis=1).std(ddof=1) / np.sqrt(worlds)
        print(f"{name:40} {judged.mean():.1%} \u00b1{error:.1%} | {by_week(held, widths)}", flush=True)
        is_right &= bool(LEAST - error <= judged.mean() <= MOST + error)
        if not CASES[name].drift:
            is_right &= bool((np.diff(np.median(widths, axis=0)) < 0).all()) or not CASES[name].learns
            steady.append((held, widths))
    if steady:
        held, widths = map(np.concatenate, zip(*steady, strict=True))
        print(f"{'all steady cases':40} {held.mean():.1%}       | {by_week(held, widths)}")
        is_right &= bool(LEAST <= held.mean() <= MOST)
    return is_right


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]) if sys.argv[1:] else WORLDS, sys.argv[2:] or list(CASES)) else 1)
