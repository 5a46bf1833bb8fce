"""A promotion's keys by mechanic, from which each tool lists what it handles.

Every tool that lists a group takes all its keys, so a new key goes in a group of its own.
"""

from des.core.mechanics import keys

LABELS = keys("game name start currency players.segments.name prizes.name")
BASICS = LABELS | keys(
    "days pieces pool pool.margin pool.size pool.unlimited players players.earning players.daily_limit players.pacing "
    "prizes prizes.value prizes.needs prizes.copies prizes.of prizes.per_player prizes.claim_rate "
    "grand_prize grand_prize.value grand_prize.later_value grand_prize.guaranteed grand_prize.needs measures"
)
SEGMENTS = keys(
    "players.segments players.segments.count players.segments.visit_chance players.segments.pieces_per_visit"
)
QUITTING = keys("players.segments.quit_chance")
HISTORY = keys("players.history")
HOURS = keys("players.hours")
FORECAST = keys(
    "forecast forecast.turnout forecast.turnout.low forecast.turnout.likely forecast.turnout.high "
    "forecast.intensity forecast.top_tenth"
)
TRADING = keys("trading trading.share trading.group_size")
PASSING_SPARES = keys("trading.mode")
STOCK = keys("prizes.limit")
SURRENDER = keys("prizes.surrender")
COSTS = keys("prizes.cost grand_prize.cost grand_prize.later_cost")
SEVERAL_GRAND_PRIZES = keys("grand_prize.limit")
TICKETS = keys("tickets tickets.pieces tickets.price tickets.print_cost")
DISTINCT = keys("tickets.distinct")
BOOSTS = keys("boosts boosts.on boosts.times")
RELEASES = keys("releases releases.piece releases.copies releases.on")
MOMENTS = keys("prizes.moments prizes.moments.count prizes.moments.between prizes.moments.window")
PITY = keys("pity pity.pieces pity.soft_from pity.step pity.hard pity.guarantee")
BUYING = frozenset(
    f"{prize}.buy_missing{key}"
    for prize in ("prizes", "grand_prize")
    for key in ("", ".up_to", ".of", ".chance", ".price")
)
OWN_RULES = keys("prizes.rule")
PROCESSES = keys("processes")
UNDER_WAY = keys("so_far so_far.day so_far.actuals so_far.gone_at")


def because(reason: str, *groups: frozenset[str]) -> dict[str, str]:
    """Some groups' keys with the reason for refusing them, for a Scope's `refuses`."""
    return {key: reason for group in groups for key in group}
