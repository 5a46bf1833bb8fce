"""Commands across many games or runs: sweep, compare and replay."""

from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import des
from des.cli import options as o
from des.cli import points as p
from des.cli import saving
from des.cli.console import print_answer
from des.core.errors import InputError
from des.core.progress import stage
from des.core.table_outputs import Headings
from des.experiments.options import RunOptions

Metrics = Annotated[list[str] | None, Option("--metric", help="A metric to print. By default, the main ones.")]
TableName = Annotated[str | None, Option("--table", help="Use this table, such as seats or days, not the metrics.")]


def sweep(
    game: o.GameName,
    vary: p.Vary = None,
    point: p.Point = None,
    points: p.Points = None,
    runs: o.Runs = None,
    seed: o.Seed = None,
    settings: o.Settings = None,
    metrics: Metrics = None,
    table: TableName = None,
    skip_failures: Annotated[bool, Option("--skip-failures", help="Note a point that fails, and go on.")] = False,
    engine: o.Engine = "auto",
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    out: o.Out = None,
    precision: o.Precision = None,
    min_runs: o.MinRuns = None,
    max_runs: o.MaxRuns = None,
    plot: o.Plot = None,
    export: o.Export = None,
    force: o.Force = False,
    json: o.Json = False,
) -> None:
    """Run every combination of some keys' values, or a list of points."""
    from des.cli.studies import present, sweep_headings

    tried = p.gathered(vary, point, points)
    model = p.load_for(game, settings, tried, table, metrics, engine)
    saving.check_picture(plot, force)
    saving.check_table(export, headings := sweep_headings(tried[0], table), force)
    with o.progress_bar(out) as progress:
        options = RunOptions(engine, workers, scheduler, out, o.half_widths(precision), min_runs, max_runs, progress)
        frame = des.sweep(model, tried, runs, seed, table=table, skip_failures=skip_failures, **options._asdict())
    present(frame, metrics, plot, export, headings, force, json)


def compare(
    games: Annotated[list[str], Argument(metavar="GAME...", help="The baseline, then the games to set against it.")],
    vary: p.Vary = None,
    runs: o.Runs = None,
    seed: o.Seed = None,
    settings: o.Settings = None,
    metrics: Metrics = None,
    table: TableName = None,
    engine: o.Engine = "auto",
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    out: o.Out = None,
    precision: o.Precision = None,
    min_runs: o.MinRuns = None,
    max_runs: o.MaxRuns = None,
    plot: o.Plot = None,
    export: o.Export = None,
    force: o.Force = False,
    json: o.Json = False,
) -> None:
    """Give the differences between games, or between --vary values of one, on the same random numbers."""
    from des.cli.studies import COMPARISON, present
    from des.experiments.run import check_names

    models, grid = {}, o.grid(vary)
    for position, game in enumerate(games, 1):
        for values in product(*grid.values()):
            point = dict(zip(grid, values, strict=True))
            words = [f"{key}={value}" for key, value in point.items()]
            if len(games) > 1 or not point:
                words.insert(0, game)
            name = " ".join(words)
            models[f"{name} ({position})" if name in models else name] = des.load(game, o.changes(settings) | point)
    baseline = next(iter(models.values()))
    saving.check_picture(plot, force)
    saving.check_table(export, COMPARISON, force)
    if metrics:
        check_names(baseline, table, metrics, engine)
    with o.progress_bar(out) as progress:
        options = RunOptions(engine, workers, scheduler, out, o.half_widths(precision), min_runs, max_runs, progress)
        frame = des.compare(models, runs=runs, seed=seed, table=table, **options._asdict())
    present(frame, metrics, plot, export, COMPARISON, force, json)


def replay(
    game: o.GameOrSaved,
    seed: Annotated[int | None, Option(help="The seed of the experiment.")] = None,
    run: Annotated[int | None, Option(help="The run's number, from 0.")] = None,
    dearest: Annotated[bool, Option("--dearest", help="A saved result's run with the highest cost.")] = False,
    earliest: Annotated[bool, Option("--earliest", help="A saved result's earliest grand prize.")] = False,
    highest: Annotated[str | None, Option(metavar="METRIC", help="A saved result's run with most of this.")] = None,
    lowest: Annotated[str | None, Option(metavar="METRIC", help="A saved result's run with least of this.")] = None,
    settings: o.Settings = None,
    engine: o.Engine = "auto",
    full: o.Full = False,
    plot: o.Plot = None,
    export: o.Export = None,
    force: o.Force = False,
    json: o.Json = False,
) -> None:
    """Play one run again, and show its event log and timeline."""
    if sum([run is not None, dearest, earliest, highest is not None, lowest is not None]) > 1:
        raise InputError("choose one of --run, --dearest, --earliest, --highest and --lowest.")
    play = _chosen(
        game, seed, run, "cost" if dearest else highest, "grand_prize_time" if earliest else lowest, settings, engine
    )
    saving.check_picture(plot, force)
    # A log's other columns are its model's own, and are known once the run has been played.
    saving.check_table(export, Headings(["time", "event"]), force)
    with stage("Replaying the run"):
        played = play()
    saving.check_table(export, headings := Headings(list(played.events.columns)), force)
    print_answer(played, as_json=json, full=full)
    saving.save_table(played.events, export, headings, force, json)
    if plot:
        saving.save_picture(des.plots.timeline(played), plot, force, json)


def _chosen(
    game: str,
    seed: int | None,
    run: int | None,
    highest: str | None,
    lowest: str | None,
    settings: list[str] | None,
    engine: str,
) -> "Callable[[], des.Replay]":
    """Reads the game, and leaves the playing to the caller."""
    from des.files.saved import is_saved

    if not is_saved(game):
        if Path(game).is_dir() and game not in des.presets():
            des.open(game)  # says why the folder is no saved result
        if highest or lowest:
            raise InputError(f"picking a run needs a saved result. Make one with: des run {game} --out DIR")
        if seed is None:
            raise InputError("is needed: a run is known by its seed and its number.", "--seed")
        return partial(des.replay, des.load(game, o.changes(settings)), seed, run or 0, engine=engine)
    if not isinstance(result := des.open(game), des.Result):
        raise InputError(f"{game} holds a study of many settings. Replay one of the folders inside it, or the game.")
    if settings or seed not in (None, result.seed) or engine not in ("auto", result.engine):
        raise InputError(f"{game} has its own settings and engine, and seed {result.seed}. Leave those options out.")
    return partial(result.replay, result.highest(highest) if highest else result.lowest(lowest) if lowest else run or 0)


COMMANDS = sweep, compare, replay
