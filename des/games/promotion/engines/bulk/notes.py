"""What a result of the bulk engine says of itself: which figures are approximate, and which are left out."""

from des.games.promotion.engines.bulk import by_total
from des.games.promotion.engines.bulk.earners import Earners
from des.games.promotion.engines.bulk.limits import counts_moments, plays_everyone
from des.games.promotion.spec.metrics import metrics_of
from des.games.promotion.spec.promotion import PromotionSpec

_BOUNDS = (
    "the mean cost within 0.5%, its sd within 5%, its 99th percentile within 1%, the grand prize's chance by day "
    "within 0.01, and the share who win nothing within 0.005"
)


def means_only(game: PromotionSpec) -> list[str]:
    """The figures whose means are right, but not how they vary from run to run."""
    if plays_everyone(game):
        return []
    metrics = {"winless_share", "winless_share_of_active", "pieces_bought", "spent_on_missing"}
    columns = {
        "days": "cost",
        "prizes": " ".join(["sold_out_day"] * game.has_stock + ["entries"] * game.has_drawings),
        "players": "prize finished",
        "segments": "active tickets prize all_prizes winless finished" if game.segment_names else "",
    }
    return [name for name in metrics_of(game) if name in metrics] + _columns(columns)


def _columns(by_table: dict[str, str]) -> list[str]:
    return [f"{table}.{column}" for table, names in by_table.items() for column in names.split()]


def caveats(game: PromotionSpec) -> tuple[list[str], list[str]]:
    """The figures that are approximate, and sentences on them."""
    if plays_everyone(game):
        return [], ["This game does not suit counting in bulk, so every player was played. Nothing is approximate."]
    exact = {"players", "visits_lost", *game.measures, *(["print_cost"] if game.print_order else [])}
    fixed = game.players.earning and game.forecast.intensity % 1 == 0
    if fixed and not game.has_free_tickets and not (game.boosts and game.players.pacing == "spread"):
        exact |= {"stock_out", "pieces_wanted", "pieces_issued", "pieces_left", "tickets_issued", "active_players"}
    of_stock = "sold_out sold_out_day unpaid" if game.has_stock else ""
    columns = {
        "days": "grand_prize_won cost pieces_issued",
        "prizes": f"wins claimed unclaimed cost {of_stock} first_day" + " entries" * game.has_drawings,
        "players": "prize finished",
        "segments": "prize all_prizes winless finished" if game.segment_names else "",
    }
    approximate = [name for name in metrics_of(game) if name not in exact] + _columns(columns)
    means = "the share who win nothing and the pieces bought" if game.has_buyers else "the share who win nothing"
    notes = [
        "The bulk engine plays heavy players and the holders of rare pieces one by one, and counts everyone else, so "
        f"costs, wins and days are approximate. It keeps {_BOUNDS}. The intervals cover sampling alone.",
        f"It gives no sd or percentiles for {means}.",
    ]
    if game.measures:
        notes.append("The money won by the top tenth is not given, because it needs every player's winnings.")
    if game.segment_names and not by_total.is_affordable(Earners(game)):
        notes.append("The players table gives no prizes or finishers: with boosts, these hands are too large to sum.")
    elif counts_moments(game) and not by_total.tells_visits(Earners(game)):
        notes.append("The players table gives no prizes: a total does not tell the visits, which win the moments.")
    return approximate, notes
