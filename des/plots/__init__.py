"""Matplotlib pictures. Each plot takes an Axes and returns it; `overview` and `timeline` make whole figures.

A game's own plots live with the game, and are only named here.
"""

from des.experiments.typical import typical_run as typical_run
from des.games.promotion.views.collector import chance_by_tickets as chance_by_tickets
from des.games.promotion.views.plots import chance_by_day as chance_by_day
from des.games.promotion.views.plots import cost_by_prize as cost_by_prize
from des.games.promotion.views.plots import cost_tail as cost_tail
from des.games.promotion.views.plots import depletion as depletion
from des.games.promotion.views.plots import prize_by_pieces as prize_by_pieces
from des.games.promotion.views.plots import stress_ranking as stress_ranking
from des.games.promotion.views.rare_pieces import rare_pieces as rare_pieces
from des.games.promotion.views.timeline import board_finishers as board_finishers
from des.games.promotion.views.timeline import moments_waiting as moments_waiting
from des.games.promotion.views.timeline import money_paid as money_paid
from des.games.promotion.views.timeline import pieces_left as pieces_left
from des.games.white_elephant.views.plots import party_length as party_length
from des.games.white_elephant.views.plots import party_timeline as party_timeline
from des.games.white_elephant.views.plots import seat_utility as seat_utility
from des.games.white_elephant.views.plots import utility_spread as utility_spread
from des.present.plots.measured import through_time as through_time
from des.present.plots.measured import waits_by_kind as waits_by_kind
from des.present.plots.measured import welch as welch
from des.present.plots.replays import level as level
from des.present.plots.replays import path as path
from des.present.plots.replays import queue as queue
from des.present.plots.replays import requests as requests
from des.present.plots.replays import tally as tally
from des.present.plots.results import convergence as convergence
from des.present.plots.results import histogram as histogram
from des.present.plots.studies import contenders as contenders
from des.present.plots.studies import differences as differences
from des.present.plots.studies import sensitivity_ranking as sensitivity_ranking
from des.present.plots.studies import sweep_curve as sweep_curve
from des.present.plots.style import figure as figure
from des.present.render.pictures import check_path as check_path
from des.present.render.pictures import overview as overview
from des.present.render.pictures import save as save
from des.present.render.pictures import timeline as timeline
