"""The files that commands write: checking them before the work, saving them after it, and saying so."""

from pathlib import Path
from typing import TYPE_CHECKING

import des
from des.cli.console import say
from des.core.table_outputs import Headings, check_table_paths
from des.core.writing import is_stream

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_SHEET = "Results"


def check_picture(path: Path | None, force: bool) -> None:
    if path:
        des.plots.check_path(path, overwrite=force)


def save_picture(picture: "Figure", path: Path, force: bool, json: bool) -> None:
    announce(f"Saved the picture as {path}", des.plots.save(picture, path, overwrite=force), json)


def check_table(path: Path | None, headings: Headings, force: bool) -> None:
    if path:
        check_table_paths(path, {_SHEET: headings}, force)


def save_table(frame: "pd.DataFrame", path: Path | None, headings: Headings, force: bool, json: bool) -> None:
    from des.tables.export import write_tables

    if path:
        write_tables(path, {_SHEET: frame}, headings={_SHEET: headings}, overwrite=force)
        announce(f"Saved the table as {path}", path, json)


def announce(sentence: str, path: Path, json: bool = False) -> None:
    """The standard output may be taken, by JSON or by the file itself."""
    say(sentence, stderr=json or is_stream(path))
