"""Matplotlib pictures. Each plot takes an Axes and returns it; `overview` and `timeline` make whole figures.

A game's own plots live with the game, and are only named here.
"""

from des.core.lazy import lazy_names

__getattr__, __all__ = lazy_names(
    __name__,
    {
        "des.present.plots.results": "convergence histogram",
        "des.present.plots.replays": "level path queue requests tally",
        "des.present.plots.measured": "through_time waits_by_kind welch",
        "des.present.render.pictures": "check_path overview save timeline",
        "des.experiments.typical": "typical_run",
        "des.present.plots.studies": "contenders differences sensitivity_ranking sweep_curve",
        "des.present.plots.style": "figure",
        "des.games.promotion.views.collector_plot": "chance_by_tickets",
        "des.games.promotion.views.plots": (
            "chance_by_day cost_by_prize cost_tail depletion prize_by_pieces stress_ranking"
        ),
        "des.games.promotion.views.rare_pieces": "rare_pieces",
        "des.games.promotion.views.timeline": "board_finishers moments_waiting money_paid pieces_left",
        "des.games.white_elephant.views.plots": "party_length party_timeline seat_utility utility_spread",
    },
)


def __dir__() -> list[str]:
    return __all__
