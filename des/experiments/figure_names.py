"""Learning the names of a model's figures, to refuse a misspelt one before the work."""

from collections.abc import Collection

from des.core.model import Model, chosen_engine
from des.core.records import pick
from des.experiments.chunks import Chunk
from des.measure.entities import IF_NONE_CAME
from des.metrics.estimates import Estimates
from des.metrics.pooled_figures import COLUMNS, POOLED, is_pooled
from des.metrics.remarks import LONE_FIGURE

RUNS_TO_MEET_A_KIND = 128


def figure_names(model: Model, engine: str, wanted: Collection[object], table: str | None = None) -> list[str]:
    """Its metrics and pooled figures, or the columns of a table.

    That costs one run, unless a wanted name may be that of an entity or a kind that has yet to come.
    """
    simulator, runs = model.simulator(chosen_engine(model, engine)), 1
    estimates = Estimates(Chunk.play(simulator, model.title, 0, range(runs)).sums)
    if table:
        tables = {name: list(layout["kinds"]) for name, layout in estimates.sums.tables.items()}
        return pick("table", table, tables | ({POOLED: list(COLUMNS)} if estimates.pooled_names else {}))
    while runs < RUNS_TO_MEET_A_KIND and any(may_yet_come(name, estimates) for name in wanted):
        estimates = Estimates(estimates.sums + Chunk.play(simulator, model.title, 0, range(runs, 2 * runs)).sums)
        runs *= 2
    return estimates.names


def may_yet_come(name: object, estimates: Estimates) -> bool:
    """Whether these runs lack a figure that later ones may have, since an entity is only known once one has come."""
    if not (estimates.sums.measurements and isinstance(name, str)) or name in estimates.names:
        return False
    stem, _, key = name.rpartition(".")
    return name == LONE_FIGURE or is_pooled(name) or (bool(stem) and key in IF_NONE_CAME)
