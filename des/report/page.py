"""Putting a report on one page."""

import os
from importlib import metadata
from pathlib import Path
from typing import Any

import jinja2

from des.core.inputs import home_expanded
from des.core.outputs import check_outputs, save
from des.core.views import view
from des.experiments.options import Place, Precision, Progress, RunOptions
from des.experiments.result import Result
from des.experiments.study import Finding, frame_of, kind_of, title_of
from des.report import general, studies
from des.report.study_text import runs_of, warnings_in


def write_report(
    result: Result | Finding,
    path: str | os.PathLike[str],
    *,
    command: str | None = None,
    overwrite: bool = False,
    engine: str = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
    out: Place | None = None,
    precision: Precision | None = None,
    min_runs: int | None = None,
    max_runs: int | None = None,
    progress: Progress | None = None,
) -> Path:
    """Write a result, a sweep, a comparison, a choice or a sensitivity study as one HTML file.

    It needs no network. `command` is printed as the way to make it again. A game's report may play further runs,
    such as those of a stress ranking. From `engine` on, the options are those of `des.run`, for them.
    Replacing a file that Prizefall did not write takes `overwrite`.
    """
    check_outputs([path := home_expanded(path)], overwrite)
    options = RunOptions(engine, workers, scheduler, out, precision, min_runs, max_runs, progress)
    if isinstance(result, Result):
        story = view(result.model, "story", general.story)(result, options)
        call = f"des.run(game, runs={result.count}, seed={result.seed})"
    else:
        story, tool = studies.story(result), kind_of(result).replace("comparison", "compare")
        call = f"des.{tool}(..., seed={heading(result)['seed']})"
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("des.report"), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    page = templates.get_template("report.html").render(
        **heading(result),
        story=story,
        version=metadata.version("prizefall"),
        command=command or f"des.write_report({call}, path)",
    )
    return save(path, page, ".html", overwrite)


def heading(result: Result | Finding) -> dict[str, Any]:
    if isinstance(result, Result):
        title, runs, seed, warnings = result.model.title, f"{result.count:,} runs", result.seed, result.warnings
    else:
        title, runs, seed, warnings = (
            title_of(result),
            runs_of(result),
            frame_of(result)["seed"].iloc[0],
            warnings_in(result),
        )
    return {"title": title, "runs": runs, "seed": seed, "warnings": warnings}
