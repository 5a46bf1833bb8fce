"""The headings that people give to a promotion's columns."""

from des.tables.headers import ID, WHO, Form, Names

TOKEN = "(game)?(piece|ticket|stamp|sticker|token|entrie|draw|pack)"
_PEOPLE = "(clients|buyers|players|members|customers|users|patrons|guests|people|participants|shoppers)"
_HOW_MANY = "(total)?((number|num|no|nr|n|count)(of)?)?"
_TOKENS = f"{_HOW_MANY}(earned)?{TOKEN}(s|count)(earned|issued|given|collected|count|total|inall|each|per{WHO})*|earned"
UNITS = "count|copies|(total|order|item)?(quantity|qty|units)(ordered|sold|purchased|bought|issued|given)?"

PLAYER: Names = (f"{WHO}({ID})?", f"({WHO}|full)name", f"id|name|{WHO}?email(address)?")
PLAYERS: Names = (
    f"(forecast|expected)?{_HOW_MANY}{_PEOPLE}(count|total|forecast|expected)?|{WHO}count|headcount",
    "count|frequency|n",
)
PIECES: Names = (_TOKENS,)
PIECES_OF_VISIT: Names = ("pieces", f"{_TOKENS}|{UNITS}|{_HOW_MANY}items(ordered|sold|purchased|bought)?")
DATE: Names = (
    "(visit|play|gaming|issued?|drawn?|order|invoice|purchase|sales?|txn|trans|transaction)?(date|dt)((and)?time)?"
    "|dateof(visit|order|purchase|sale)|(visited|played)(at|on)?",
    "date(of.+|.+ed|sold)|.+date(time)?|.*timestamp|(.+ed|sold)(at|on)|(event|order|purchase|transaction|visit)time",
    "(game|promotion)?day(number|no)?",
)
TIME: Names = ("(visit|issued?|drawn?)?time(ofday)?",)
PIECE: Names = (f"{TOKEN}(name|drawn|issued)?", f"{TOKEN}(type|kind|id)|kind|symbol", "name")
COUNT: Names = ("count", f"{UNITS}|{_HOW_MANY}(pieces|copies)|piececount")
RATIO: Names = (
    "ratios?",
    "weight|share|proportion|frequency|printed|print(run|order)|(print(ed)?)?(count|quantity|qty|copies)",
    "number|n",
)
# A row of totals is dated by its last day, so a heading such as "Start date" or "Week of" must not be taken for it.
LAST_DAY: Names = (
    "(week|period)?(end(ing|ed|s)?|closing|last)(date|day|on)|(week|period)end(ing|ed|s)?|we|to|until|through|as(of|at)",
    "(report)?date",
    "(game|promotion)?day(number|no)?",
)
RUNNING = "cumulative|cumul|cum|running(total)?|(total)?todate|(total)?sofar|ytd"
"""The words by which a heading says that its column counts everything so far."""
TICKETS: Names = (
    f"({RUNNING})?{_HOW_MANY}(game)?(ticket|pack|play)(s|count)(issued|given|handedout|distributed|total)?({RUNNING})?",
    f"({RUNNING})?issued({RUNNING})?",
)

EARNING_BY_TOTAL = Form({"pieces": PIECES, "players": PLAYERS})
EARNING_BY_PLAYER = Form({"pieces": PIECES_OF_VISIT, "player": PLAYER})
RATIOS = Form({"piece": (*PIECE, "pieces|rowlabels"), "ratio": RATIO})
VISITS = Form({"player": PLAYER, "date": DATE}, {"pieces": PIECES_OF_VISIT})
ACTUALS = Form({"player": PLAYER[:-1], "date": DATE, "piece": PIECE[:-1]}, {"time": TIME, "count": COUNT})
TOTALS = Form({"date": LAST_DAY, "tickets": TICKETS})
