from des import plots
from des.core.answers import document
from des.core.errors import InputError, ModelError, ResultWarning
from des.core.jit import rule
from des.core.model import Batch, Exact, Model, Replay, Table
from des.core.units import Metric, Unit
from des.core.wording import Quantity
from des.experiments.best import Best, best
from des.experiments.compare import compare
from des.experiments.function_model import model
from des.experiments.result import Result
from des.experiments.run import exact, replay, run
from des.experiments.sensitivity import sensitivity
from des.experiments.study import Study
from des.experiments.sweep import sweep
from des.experiments.warmup import suggest_warmup
from des.files.collecting import collect
from des.files.games import load, presets
from des.files.reports import write_report
from des.files.saved import open as open
from des.games.promotion.engines.processes import World
from des.games.promotion.game import Promotion
from des.games.promotion.planning.design import design
from des.games.promotion.planning.odds import odds
from des.games.promotion.planning.reforecast import reforecast
from des.games.promotion.planning.stress import stress
from des.games.promotion.rules.prizes import Draw
from des.games.promotion.spec.parts import Prize
from des.games.promotion.spec.readers import read_actuals, read_earning, read_history, read_pieces
from des.games.white_elephant.game import WhiteElephant
from des.games.white_elephant.planning import fairness
from des.games.white_elephant.planning.advice import advise
from des.games.white_elephant.planning.equilibrium import equilibrium
from des.games.white_elephant.rules.moves import OPEN, PASS, Steal
from des.games.white_elephant.rules.own import Taste, Turn
from des.games.white_elephant.spec.readers import read_ratings
from des.measure.environment import Environment
from des.metrics.intervals import mean_interval
from des.present.blocks import Chart, Column, Document, Facts, Grid, Section

__all__ = [
    "OPEN",
    "PASS",
    "Batch",
    "Best",
    "Chart",
    "Column",
    "Document",
    "Draw",
    "Environment",
    "Exact",
    "Facts",
    "Grid",
    "InputError",
    "Metric",
    "Model",
    "ModelError",
    "Prize",
    "Promotion",
    "Quantity",
    "Replay",
    "Result",
    "ResultWarning",
    "Section",
    "Steal",
    "Study",
    "Table",
    "Taste",
    "Turn",
    "Unit",
    "WhiteElephant",
    "World",
    "advise",
    "best",
    "collect",
    "compare",
    "design",
    "document",
    "equilibrium",
    "exact",
    "fairness",
    "load",
    "mean_interval",
    "model",
    "odds",
    "plots",
    "presets",
    "read_actuals",
    "read_earning",
    "read_history",
    "read_pieces",
    "read_ratings",
    "reforecast",
    "replay",
    "rule",
    "run",
    "sensitivity",
    "stress",
    "suggest_warmup",
    "sweep",
    "write_report",
]
