"""Writing any answer as one page to hand on."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from des.core.answers import document
from des.core.inputs import home_expanded
from des.core.outputs import check_outputs, save
from des.experiments.options import RunKeywords, RunOptions, takes_run_options
from des.experiments.result import Result
from des.experiments.typical import typical_run
from des.games import review_of
from des.present.blocks import Document, Section
from des.present.render.html import as_page


@takes_run_options
def write_report(
    result: object,
    path: str | os.PathLike[str],
    *,
    command: str | None = None,
    overwrite: bool = False,
    **keywords: Unpack[RunKeywords],
) -> Path:
    """Write a result, a study or any other answer as one HTML file.

    It needs no network. `command` is printed as the way to make it again. A game's report may play further runs,
    such as those of a stress ranking. The other options are those of `des.run`, for them.
    Replacing a file that Prizefall did not write takes `overwrite`.
    """
    options = RunOptions(**keywords)
    check_outputs([path := home_expanded(path)], overwrite)
    if isinstance(result, Result):
        report = _report_on(result, options)
        command = command or f"des.write_report(des.run(game, runs={result.count}, seed={result.seed}), path)"
    else:
        report = document(result)
    return save(path, as_page(report, command or ""), ".html", overwrite)


def _report_on(result: Result, options: RunOptions) -> Document:
    """The result's document, with what takes further runs: its game's review, and a typical run."""
    review = review_of(result.model)
    report: Document = document(review(result, options) if review else result)
    if replay := typical_run(result):
        sentence = f"Run {replay.run} is near the middle."
        report = replace(
            report, blocks=[*report.blocks, Section("A typical run", [sentence, *document(replay).blocks])]
        )
    return report
