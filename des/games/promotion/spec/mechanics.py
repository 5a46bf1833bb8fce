"""The table of which tool handles which of a promotion's mechanics. A tool refuses every pair that is not in it."""

from des.core.declarations import Mechanic

EXACT = "The exact engine"
BULK = "the bulk engine"
ODDS = "The odds table"
COLLECTOR = "The collector"
SOLVER = "The solver"
STRESS = "A stress test"
REFORECAST = "A reforecast"
FROM_TOTALS = "A reforecast from totals"
TOOLS = (EXACT, BULK, ODDS, COLLECTOR, SOLVER, STRESS, REFORECAST, FROM_TOTALS)
_PLANNING = {ODDS, COLLECTOR, SOLVER, STRESS, REFORECAST}

# These bounds narrow a result's intervals. A game with a mechanic that a bound does not handle goes without it.
MOST_PIECES = "A ceiling on pieces"
MOST_PLAYERS = "A ceiling on players"
MOST_SETS = "A ceiling on sets"
PRIZE_RATE = "A bound on a prize's rate"
"""It holds where every piece issued has the same odds, and a win needs pieces that were issued."""
_CEILINGS = {MOST_PIECES, MOST_PLAYERS, MOST_SETS}
_BOUNDS = {*_CEILINGS, PRIZE_RATE}

BASICS = Mechanic("pieces, prizes and a forecast", {EXACT, BULK, *_PLANNING, *_BOUNDS, FROM_TOTALS})
HOURS = Mechanic("hours of the day", {EXACT, BULK, *_PLANNING, *_BOUNDS, FROM_TOTALS})
STOCK = Mechanic("a stock of prizes", {EXACT, BULK, *_PLANNING, *_BOUNDS, FROM_TOTALS})
SURRENDER = Mechanic("pieces that are handed in", {EXACT, BULK, *_PLANNING, *_BOUNDS, FROM_TOTALS})
COSTS = Mechanic("costs that differ from values", {EXACT, BULK, *_PLANNING, *_BOUNDS, FROM_TOTALS})
SEVERAL_GRAND_PRIZES = Mechanic("several grand prizes", {EXACT, BULK, *_PLANNING, *_BOUNDS, FROM_TOTALS})
TICKETS = Mechanic("tickets", {EXACT, BULK, *_PLANNING, *_BOUNDS, FROM_TOTALS})
MOMENTS = Mechanic("winning moments", {EXACT, BULK, *_PLANNING, *_BOUNDS, FROM_TOTALS})
BOOSTS = Mechanic("boosts", {EXACT, BULK, *_PLANNING, MOST_PLAYERS, MOST_SETS, PRIZE_RATE, FROM_TOTALS})
BUYING = Mechanic("buying missing pieces", {EXACT, BULK, *_PLANNING, *_CEILINGS, FROM_TOTALS})
LAPSING_MOMENTS = Mechanic(
    "moments that lapse",
    {EXACT, BULK, ODDS, COLLECTOR, SOLVER, STRESS, *_BOUNDS, FROM_TOTALS},
    {REFORECAST: "it keeps only the order of a day's pieces, which cannot tell the moments that lapsed"},
)
DISTINCT = Mechanic(
    "all-different tickets",
    {EXACT, *_PLANNING, *_CEILINGS},
    {BULK: "the pieces of a distinct ticket are not independent draws"},
)
PITY = Mechanic("pity", {EXACT, *_PLANNING, *_CEILINGS}, {BULK: "pity ties each draw to those before it"})
RELEASES = Mechanic(
    "releases", {BULK, *_PLANNING, *_CEILINGS, FROM_TOTALS}, {EXACT: "its releases make the odds depend on the day"}
)
FORECAST = Mechanic(
    "changes to the forecast",
    {BULK, *_PLANNING, MOST_SETS, PRIZE_RATE, FROM_TOTALS},
    {EXACT: "it has a [forecast] table"},
)

_BEFORE_THE_START = {ODDS, COLLECTOR, SOLVER, STRESS}
DRAWINGS = Mechanic("drawings", {BULK, *_BEFORE_THE_START, *_BOUNDS, FROM_TOTALS})
GUARANTEED = Mechanic("guaranteed prizes", {BULK, *_BEFORE_THE_START, *_BOUNDS, FROM_TOTALS})
RANGES = Mechanic("a range of claim or open rates", {BULK, *_BEFORE_THE_START, *_BOUNDS, FROM_TOTALS})
UNCLAIMED_BOARD = Mechanic("a grand prize that may go unclaimed", {BULK, *_BEFORE_THE_START, *_BOUNDS, FROM_TOTALS})
UNOPENED = Mechanic("unopened tickets", {BULK, *_BEFORE_THE_START, *_BOUNDS, FROM_TOTALS})
DAILY_MOMENTS = Mechanic("moments by the day or the hour", {BULK, *_BEFORE_THE_START, *_BOUNDS, FROM_TOTALS})
TIERS = Mechanic(
    "tiers", {BULK, *_BEFORE_THE_START, *_BOUNDS}, {FROM_TOTALS: "totals do not say which segment claimed"}
)
BUDGET = Mechanic("a whole budget", {EXACT, BULK, *_BEFORE_THE_START, *_BOUNDS, FROM_TOTALS})
SEVERAL_COUNTERS = Mechanic("several pity counters", {EXACT, *_BEFORE_THE_START, *_CEILINGS}, PITY.reasons)
FOLLOWING = Mechanic("aims for a prize other than the grand prize", {BULK, *_BEFORE_THE_START, *_BOUNDS})
CAPS = Mechanic(
    "caps across prizes",
    {ODDS, SOLVER, STRESS, *_BOUNDS, FROM_TOTALS},
    {COLLECTOR: "whether a cap bars the prize depends on the collector's calendar and other wins"},
)
FREE_TICKETS = Mechanic(
    "free tickets",
    {BULK, ODDS, STRESS, MOST_PLAYERS, MOST_SETS, PRIZE_RATE, FROM_TOTALS},
    {
        COLLECTOR: "it takes every ticket to be earned or bought",
        SOLVER: "other odds would change the number of tickets, and it keeps the size of the pool",
    },
)
SLOTS = Mechanic(
    "slots on a ticket",
    {ODDS, COLLECTOR, STRESS, *_CEILINGS},
    {SOLVER: "it moves the ratios of the pieces, and a slot has odds of its own"},
)

_NO_EARNING_TABLE = "its players come from segments or a history"
SEGMENTS = Mechanic(
    "segments", {BULK, *_PLANNING, MOST_PLAYERS, MOST_SETS, PRIZE_RATE, FROM_TOTALS}, {EXACT: _NO_EARNING_TABLE}
)
QUITTING = Mechanic(
    "quitting",
    {*_PLANNING, MOST_PLAYERS, MOST_SETS, PRIZE_RATE},
    {EXACT: _NO_EARNING_TABLE, BULK: "quitting ties every player to the grand prize"},
)
HISTORY = Mechanic(
    "a history", {*_PLANNING, *_BOUNDS}, {EXACT: _NO_EARNING_TABLE, BULK: "a history is replayed player by player"}
)

TRADING = Mechanic(
    "trading",
    {*_PLANNING, *_BOUNDS, FROM_TOTALS},
    {EXACT: "its players trade", BULK: "players who trade are not independent"},
)
PASSING_SPARES = Mechanic("passing on spares", {*_PLANNING, MOST_PIECES, MOST_PLAYERS}, TRADING.reasons)

OWN_RULES = Mechanic("a Python rule", {EXACT, *_PLANNING, *_BOUNDS}, {BULK: "a rule of your own must see every draw"})
PROCESSES = Mechanic(
    "SimPy processes",
    {SOLVER, STRESS},
    {
        EXACT: "it has SimPy processes of your own",
        BULK: "your own processes need SimPy",
        ODDS: "a SimPy process of your own may change the pool and the prizes. Remove it to see the odds without it",
        COLLECTOR: "a SimPy process of your own may change the pool and the hand. Remove it",
        REFORECAST: "it would play your processes again over days that the actuals already hold",
    },
)
UNDER_WAY = Mechanic(
    "actuals",
    {ODDS, REFORECAST, MOST_SETS},
    {
        EXACT: "it is under way",
        BULK: "a promotion under way is replayed player by player",
        COLLECTOR: "it is under way. Ask of the game as it was planned",
        SOLVER: "it is under way, and its pieces are printed already",
        STRESS: "it is for a promotion that has not started: the actuals would override its cases",
    },
)
