"""Matplotlib pictures. Each plot takes an Axes and returns it; `overview` and `timeline` make whole figures.

A game's own plots live with the game, and are only named here.
"""

from des.experiments.typical import typical_run
from des.games.promotion.views.collector import chance_by_tickets
from des.games.promotion.views.plots import (
    chance_by_day,
    cost_by_prize,
    cost_tail,
    depletion,
    prize_by_pieces,
    stress_ranking,
)
from des.games.promotion.views.rare_pieces import rare_pieces
from des.games.promotion.views.timeline import board_finishers, moments_waiting, money_paid, pieces_left
from des.games.white_elephant.views.plots import party_length, party_timeline, seat_utility, utility_spread
from des.present.plots.measured import through_time, waits_by_kind, welch
from des.present.plots.replays import level, path, queue, requests, tally
from des.present.plots.results import convergence, histogram
from des.present.plots.studies import contenders, differences, sensitivity_ranking, sweep_curve
from des.present.plots.style import figure
from des.present.render.pictures import check_path, overview, save, timeline

__all__ = [
    "board_finishers",
    "chance_by_day",
    "chance_by_tickets",
    "check_path",
    "contenders",
    "convergence",
    "cost_by_prize",
    "cost_tail",
    "depletion",
    "differences",
    "figure",
    "histogram",
    "level",
    "moments_waiting",
    "money_paid",
    "overview",
    "party_length",
    "party_timeline",
    "path",
    "pieces_left",
    "prize_by_pieces",
    "queue",
    "rare_pieces",
    "requests",
    "save",
    "seat_utility",
    "sensitivity_ranking",
    "stress_ranking",
    "sweep_curve",
    "tally",
    "through_time",
    "timeline",
    "typical_run",
    "utility_spread",
    "waits_by_kind",
    "welch",
]
