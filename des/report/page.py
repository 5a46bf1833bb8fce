"""Putting a report on one page."""

import logging
import os
from importlib import metadata
from pathlib import Path
from typing import Any

import jinja2

from des.core.writing import write_whole
from des.experiments.result import Result
from des.files.games import GAMES
from des.promotion.spec import Promotion
from des.report import general, party, promotion
from des.white_elephant.spec import WhiteElephant

_WITHOUT_CODE = (
    "This report has the saved figures alone, since the game has code that a saved result does not hold. "
    "For the full one, use des report FILE.py:NAME, or des.open(folder, model)."
)

log = logging.getLogger("des")


def write_report(result: Result, path: str | os.PathLike[str], *, command: str | None = None, **options: Any) -> Path:
    """Write a result as one HTML file that needs no network.

    `command` is printed as the way to make it again. A promotion's report plays some further runs, for the stress
    ranking and the split of the money; `options` are those of `des.run` for them.
    """
    if isinstance(result.model, Promotion):
        story = promotion.story(result, result.model, options)
    elif isinstance(result.model, WhiteElephant):
        story = party.story(result, result.model)
    elif result.model.describe().get("game") in GAMES:
        log.warning(_WITHOUT_CODE)
        story = general.story(result, [_WITHOUT_CODE])
    else:
        story = general.story(result, [])
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("des.report"), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    page = templates.get_template("report.html").render(
        title=result.model.title,
        story=story,
        runs=f"{result.count:,}",
        seed=result.seed,
        version=metadata.version("prizefall"),
        command=command or f"des.write_report(des.run(game, runs={result.count}, seed={result.seed}), path)",
    )
    write_whole(Path(path), page)
    return Path(path)
