"""A promotion's keys, as the app's forms."""

from dataclasses import replace
from typing import Any

from des.present.forms import Field, Group, Rows, When

_PIECES = 'Names with commas between, or a range such as "Sticker 1..20".'
_DAYS = "Day numbers, dates such as 2027-03-01, or weekdays such as Sat, with commas between."
_EARNING, _SEGMENTS, _HISTORY = ({"?players": (f"players.{way}",)} for way in ("earning", "segments", "history"))
_BOARD: When = {"?grand_prize": ("grand_prize.value",)}
_BUYING = [
    Field("buy_missing.up_to", "Buy up to", "A player may buy the last so many missing pieces."),
    Field("buy_missing.of", "Pieces for sale", "Those that can be bought. By default, any.", "names"),
    Field("buy_missing.chance", "Share who buy", "From 0 to 1.", default="1"),
    Field("buy_missing.price", "Price of a missing piece", "What the player pays for each.", default="0"),
]

_CALENDAR = [
    Field("name", "Name", "It heads the report.", "text"),
    Field("days", "Days", "How long it runs, or its last date.", "value"),
    Field("start", "First day", "Optional. It puts dates on every figure.", "date"),
    Field("currency", "Currency", "Such as USD, EUR or GBP.", "text"),
]

_PRINTING: list[Field | Rows] = [
    Rows(
        "pieces",
        "Pieces",
        "A piece with twice the ratio turns up twice as often.",
        "piece",
        [Field("name", "Piece", "Its name.", "text"), Field("each", "Ratio", "Or its printed count.")],
        [
            Field("kinds", "Numbered kinds", 'Makes a series: 682 gives "Sticker 1" to "Sticker 682".'),
            Field("first", "First number", "Where the series starts.", default="1"),
        ],
        keyed=True,
        short="each",
        file=True,
    ),
    Field(
        "?pool",
        "Print order",
        "How many pieces there are to hand out.",
        "way",
        "counts",
        {
            "pool.margin": "Forecast plus a margin",
            "pool.size": "A set number",
            "counts": "The ratios are counts",
            "pool.unlimited": "Unlimited (digital)",
        },
    ),
    Field("pool.margin", "Margin", "0.25 prints a quarter more than the forecast.", when={"?pool": ("pool.margin",)}),
    Field("pool.size", "Pieces to print", "Of all kinds together.", when={"?pool": ("pool.size",)}),
]

_PRIZES = Rows(
    "prizes",
    "Prizes",
    "A set pays each time it is complete. Duplicates, timed moments and stock are under each row's More.",
    "prize",
    [
        Field("name", "Prize", "Its name.", "text"),
        Field("value", "Value", "As advertised."),
        Field("needs", "Needs", _PIECES, "names"),
    ],
    [
        Field("copies", "Duplicates", "In place of a set: every so many copies of one piece win."),
        Field("of", "Of any of", _PIECES, "names"),
        Field(
            "moments.count", "Winning moments", "In place of a set: so many secret times, each won by the next play."
        ),
        Field("moments.between", "Moments fall between", "The first day and the last, such as 1, 28.", "values"),
        Field("moments.window", "Seconds that one waits", "By default, until the close."),
        Field("cost", "Cost to you", "For one prize. By default, its value."),
        Field("claim_rate", "Share claimed", "Only claimed wins are paid.", default="1"),
        Field("limit", "Stock", "First come, first served. By default, no limit."),
        Field("per_player", "Most for one player", "By default, no limit."),
        Field("surrender", "Pieces are handed in", "They then count for nothing else.", "switch"),
        *_BUYING,
    ],
)

_GRAND_PRIZE = [
    Field(
        "?grand_prize",
        "Grand prize",
        "For finishing the board.",
        "way",
        "none",
        {"grand_prize.value": "Yes", "none": "None"},
    ),
    *(
        replace(field, key=f"grand_prize.{field.key}", when=_BOARD)
        for field in [
            Field("value", "Grand prize value", "For the first to finish."),
            Field("later_value", "For later finishers", "Each one after that.", default="0"),
            Field("limit", "Winners", "How many finishers get it.", default="1"),
            Field("guaranteed", "Guaranteed", "If nobody finishes, a drawing at the close pays it.", "switch", "true"),
        ]
    ),
]

_BOARD_DETAILS = [
    replace(field, key=f"grand_prize.{field.key}", when=_BOARD)
    for field in [
        Field("needs", "The board", f"By default, one of every piece. {_PIECES}", "names"),
        Field("cost", "Cost of the grand prize", "To you. By default, its value."),
        Field("later_cost", "Cost of a later finisher", "To you. By default, its value."),
        *_BUYING,
    ]
]

_PLAYERS: list[Field | Rows] = [
    Field(
        "?players",
        "Players come from",
        "What you know of them.",
        "way",
        "players.earning",
        {"players.earning": "A forecast", "players.segments": "Segments", "players.history": "A history of visits"},
    ),
    Field(
        "players.daily_limit",
        "Daily limit",
        "The most that a player earns in a day.",
        when={"?players": ("players.earning", "players.segments")},
    ),
    Field(
        "players.pacing",
        "Pacing",
        "When they earn: evenly, or as soon or as late as they can.",
        "choice",
        "spread",
        {"spread": "Spread out", "early": "Early", "late": "Late"},
        _EARNING,
    ),
    Rows(
        "players.earning",
        "Forecast",
        "How many players earn each total. A spreadsheet may have a row for each total, or for each player.",
        "total",
        [Field("pieces", "Earned in all", "Pieces, or tickets."), Field("players", "Players", "How many earn that.")],
        keyed=True,
        short="players",
        file=True,
        when=_EARNING,
    ),
    Rows(
        "players.segments",
        "Segments",
        "Groups of players with like habits. Give one chance of a visit, seven for a week, or one for each day.",
        "segment",
        [
            Field("name", "Segment", "Its name.", "text"),
            Field("count", "Players", "How many are in it."),
            Field("visit_chance", "Chance of a visit", "On any one day, from 0 to 1.", "values"),
        ],
        [
            Field("pieces_per_visit", "Pieces a visit", "The mean.", default="1"),
            Field("quit_chance", "Chance of quitting", "Once the grand prize is won.", default="0"),
        ],
        when=_SEGMENTS,
    ),
    Field("players.history", "History", "A spreadsheet of player, date and pieces.", "file", when=_HISTORY),
]

_DOUBT = [
    Field("forecast.turnout.low", "Lowest turnout", "0.8 is a fifth fewer players. Give all three."),
    Field("forecast.turnout.likely", "Likely turnout", "1 is as forecast."),
    Field("forecast.turnout.high", "Highest turnout", "Each run draws its own."),
    Field("forecast.intensity", "Intensity", "Scales what each player earns.", default="1"),
    Field("forecast.top_tenth", "Top tenth", "Scales the number of heavy players.", default="1"),
    Field("players.hours", "Hours of the day", "24 weights from midnight. By default, all alike.", "values"),
    Field(
        "measures",
        "Also measure",
        "It slows the runs a little.",
        "several",
        choices={"top_tenth_share": "Money won by the top tenth"},
    ),
]

_TICKETS = [
    Field("tickets.pieces", "Pieces on a ticket", "Players then earn tickets, or packs.", default="1"),
    Field("tickets.distinct", "All different", "No piece comes twice on one ticket.", "switch"),
    Field("tickets.price", "Ticket price", "What a player pays, if anything."),
    Field("tickets.print_cost", "Cost to print one", "It may be a fraction of a cent."),
]

_TIMED = [
    Rows(
        "boosts",
        "Boosts",
        f"Visits on these days earn a multiple. {_DAYS}",
        "boost",
        [Field("on", "On", _DAYS, "values"), Field("times", "Times", "A whole number.")],
    ),
    Rows(
        "releases",
        "Releases",
        "Copies that are held back, and join the pool as each of these days begins.",
        "release",
        [
            Field("piece", "Piece", "Its name.", "text"),
            Field(
                "copies", "Copies", 'For each day. Or "all", to split every printed copy between them.', "value", "1"
            ),
            Field("on", "On", _DAYS, "values"),
        ],
    ),
]

_TRADING = [
    Field("trading.share", "Share who trade", "From 0 to 1."),
    Field("trading.group_size", "Size of a group", "Players who trade together.", default="2"),
    Field(
        "trading.mode",
        "How they trade",
        "Spares go to a friend who lacks them.",
        "choice",
        "pool",
        {"pool": "Pool every piece", "pass-spares": "Pass on spares"},
    ),
]

_PITY = [
    Field("pity.pieces", "Pieces with rising odds", f"It needs an unlimited pool. {_PIECES}", "names"),
    Field("pity.soft_from", "Rising from draw", "Counted since the player last drew one."),
    Field("pity.step", "Rise with each draw", "0.06 adds six points."),
    Field("pity.hard", "Certain by draw", "Nobody waits longer."),
    Field("pity.guarantee", "Guaranteed piece", "It comes next, after any other of these.", "text"),
]

GROUPS = [
    Group("Name and calendar", _CALENDAR),
    Group("Pieces", _PRINTING),
    Group("Prizes", [_PRIZES, *_GRAND_PRIZE]),
    Group("Players", _PLAYERS),
    Group("Turnout and habits", _DOUBT, rare=True),
    Group("More on the grand prize", _BOARD_DETAILS, rare=True),
    Group("Tickets and packs", _TICKETS, rare=True),
    Group("Boosts and releases", _TIMED, rare=True),
    Group("Trading", _TRADING, rare=True),
    Group("Pity", _PITY, rare=True),
]


def spell_out(data: dict[str, Any]) -> None:
    if isinstance(forecast := data.get("forecast"), dict) and isinstance(forecast.get("turnout"), int | float):
        forecast["turnout"] = dict.fromkeys(("low", "likely", "high"), forecast["turnout"])
