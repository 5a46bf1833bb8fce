"""A promotion's metrics and the columns of its tables, each declared once."""

from des.core.units import PERCENT, TENTHS, Metric, Unit
from des.games.promotion.spec.promotion import PromotionSpec


def metrics_of(game: PromotionSpec) -> dict[str, Metric]:
    """Every engine gives these, in this order."""
    money, days = Unit("money", game.currency), (1, game.days)
    metrics = {
        "cost": Metric("Cost of the prizes" if game.budget else "Cost", money, is_main=True),
        "grand_prize_won": Metric("Grand prize won", PERCENT, is_chance=True, is_main=True),
        "grand_prize_day": Metric("Winning day", TENTHS, limits=days, is_main=True),
        "grand_prize_time": Metric("Days to the win", limits=(0, game.days)),
        "later_finishers": Metric("Later finishers"),
        "stock_out": Metric("Pool runs out", PERCENT, is_chance=True),
        "pieces_wanted": Metric("Pieces wanted"),
        "pieces_issued": Metric("Pieces issued" if game.has_pieces else "Plays"),
        "pieces_left": Metric("Pieces left"),
        "prizes_won": Metric("Prizes won"),
        "prizes_claimed": Metric("Prizes claimed"),
        "prizes_unclaimed": Metric("Prizes unclaimed"),
        "players": Metric("Players"),
        "winless_share": Metric("Players who win nothing", PERCENT, limits=(0, 1)),
        "visits": Metric("Visits made"),
        "visits_lost": Metric("Visits lost after the win"),
        "tickets_issued": Metric("Tickets issued"),
        "active_players": Metric("Players who played"),
        "winless_share_of_active": Metric("Played, and won nothing", PERCENT, limits=(0, 1)),
    }
    if game.budget:
        metrics = {"total_cost": Metric("Total cost", money, is_main=True)} | metrics
    if game.has_unopened:
        metrics["tickets_opened"] = Metric("Tickets opened")
    if game.has_free_tickets:
        metrics["free_tickets"] = Metric("Free tickets won")
    if game.followed_prize:
        metrics["followed_prize_won"] = Metric(f"{game.followed_prize} won", PERCENT, is_chance=True)
        metrics["followed_prize_day"] = Metric(f"Day of the first {game.followed_prize}", TENTHS, limits=days)
    if "top_tenth_share" in game.measures:
        metrics["top_tenth_share"] = Metric("Money won by the top tenth", PERCENT, limits=(0, 1))
    if game.tickets.price is not None:
        metrics["revenue"] = Metric("Ticket sales", money)
    if game.tickets.print_cost is not None:
        metrics["print_cost"] = Metric("Printing" if game.budget else "Printing, on top", money)
    if game.has_stock:
        metrics["wins_unpaid"] = Metric("Wins with no prize left")
    if game.has_buyers:
        metrics["pieces_bought"] = Metric("Missing pieces bought")
        metrics["spent_on_missing"] = Metric("Spent on missing pieces", money)
    return metrics


def columns_of(game: PromotionSpec) -> dict[str, Metric]:
    """By `table.column`."""
    money = Unit("money", game.currency)
    winnings = Metric("Mean winnings, board aside" if game.grand_prize else "Mean winnings", money)
    finished = Metric("Finish the board", PERCENT)
    return {
        "days.grand_prize_won": Metric("Grand prize won", PERCENT, is_chance=True),
        "days.cost": Metric("Cost so far", money),
        "days.pieces_issued": Metric("Pieces issued so far" if game.has_pieces else "Plays so far"),
        "prizes.wins": Metric("Wins"),
        "prizes.claimed": Metric("Claimed"),
        "prizes.unclaimed": Metric("Unclaimed"),
        "prizes.cost": Metric("Cost", money),
        "prizes.first_day": Metric("Day of the first win, if any", TENTHS, limits=(1, game.days)),
        "prizes.entries": Metric("Entries in its drawings"),
        "prizes.sold_out": Metric("Chance of selling out", PERCENT, is_chance=True),
        "prizes.sold_out_day": Metric("Day it sells out", TENTHS, limits=(1, game.days)),
        "prizes.unpaid": Metric("Wins with no prize left"),
        "pieces.issued": Metric("Issued"),
        "players.players": Metric("Players"),
        "players.prize": winnings,
        "players.finished": finished,
        "segments.players": Metric("Players"),
        "segments.active": Metric("Played", PERCENT),
        "segments.tickets": Metric("Mean earned"),
        "segments.prize": winnings,
        "segments.all_prizes": Metric("Mean winnings", money),
        "segments.winless": Metric("Win nothing", PERCENT),
        "segments.finished": finished,
    }
