"""Commands for one game: run it, work it out, start one, report on one."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import des
from des.cli import options as o
from des.cli import saving
from des.cli.console import print_answer, say, show
from des.core.errors import InputError
from des.core.outputs import check_outputs, ending_of, save
from des.core.progress import stage
from des.experiments.options import RunOptions


def run(
    game: o.GameName,
    runs: o.Runs = None,
    seed: o.Seed = None,
    settings: o.Settings = None,
    engine: o.Engine = "auto",
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    out: o.Out = None,
    precision: o.Precision = None,
    min_runs: o.MinRuns = None,
    max_runs: o.MaxRuns = None,
    plot: o.Plot = None,
    force: o.Force = False,
    full: o.Full = False,
    json: o.Json = False,
) -> None:
    """Simulate a game, and give each figure with its interval."""
    model = des.load(game, o.changes(settings))
    saving.check_picture(plot, force)
    with o.progress_bar(out) as progress:
        options = RunOptions(engine, workers, scheduler, out, o.half_widths(precision), min_runs, max_runs, progress)
        result = des.run(model, runs, seed, **options._asdict())
    print_answer(result, as_json=json, full=full)
    if out:
        say(f"\nSaved the runs in {out}", stderr=json)
    if plot:
        saving.save_picture(des.plots.overview(result), plot, force, json)


def exact(game: o.GameName, settings: o.Settings = None, full: o.Full = False, json: o.Json = False) -> None:
    """Work out a game's means with no sampling."""
    model = des.load(game, o.changes(settings))
    with stage("Working out the means"):
        answer = des.exact(model)
    print_answer(answer, as_json=json, full=full)


def new(
    preset: Annotated[str, Argument(help="One of `des presets`.")],
    file: Annotated[Path, Argument(help="The game file to write.", callback=o.expanded)],
    force: o.Force = False,
) -> None:
    """Write a preset as a commented game file to edit."""
    from des.files.games import preset_text

    save(file, preset_text(preset), ".toml", force)
    saving.announce(f"Wrote {file}. Edit it, then: des run {shlex.quote(str(file))}", file)


def presets() -> None:
    """List the built-in games."""
    show(des.Document("Presets", [des.Grid(["Preset", "What it is"], des.presets().items(), labels=2)]))


def report(
    game: o.GameOrSaved,
    out: Annotated[Path, Option(metavar="FILE", help="The page to write.", callback=o.expanded)] = Path("report.html"),
    runs: o.Runs = None,
    seed: o.Seed = None,
    settings: o.Settings = None,
    workers: o.Workers = None,
    engine: o.Engine = "auto",
    force: o.Force = False,
) -> None:
    """Write one self-contained HTML page to hand on."""
    from des.files.saved import is_saved

    ending_of(out, (".html", ".htm"), "a report is a web page, so its name should end in .html.")
    words = ["des", "report", game]
    with o.progress_bar() as progress:
        if is_saved(game):
            if runs is not None or seed is not None or settings or engine != "auto":
                raise InputError("a saved result has its own runs, seed, engine and settings. Leave those options out.")
            check_outputs([out], force)
            result = des.open(game)
        else:
            model = des.load(game, o.changes(settings))
            check_outputs([out], force)
            result = des.run(model, runs, seed, engine=engine, workers=workers, progress=progress)
            if engine != "auto":
                words += ["--engine", engine]
            words += [word for setting in settings or () for word in ("--set", setting)]
            words += ["--runs", str(result.count), "--seed", str(result.seed)]
        command = shlex.join([*words, "--out", out.name])
        des.write_report(result, out, command=command, overwrite=force, workers=workers, progress=progress)
    shown = des.document(result)
    for warning in shown.warnings:
        say(f"Warning: {warning}", stderr=True)
    saving.announce(f"Wrote {out}: {shown.title}, {shown.basis}.", out)


COMMANDS = run, exact, report, new, presets
