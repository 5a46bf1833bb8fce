"""Printing. Nothing is read as markup, so users' names stay text."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def console(*, stderr: bool = False) -> Console:
    terminal = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not terminal.is_terminal:
        terminal.width = 200  # a pipe has no width to fold a table into
    return terminal


def _text(content: object, style: str = "") -> Text:
    return Text(_CONTROL.sub("?", str(content)), style=style)


def say(sentence: str = "", *, bold: bool = False, stderr: bool = False) -> None:
    console(stderr=stderr).print(_text(sentence, "bold" if bold else ""), soft_wrap=True)


def paragraph(text: str) -> None:
    """Sentences after a blank line, folded to the terminal's width."""
    terminal = console()
    terminal.print()
    terminal.print(_text(text), soft_wrap=not terminal.is_terminal)


def facts(rows: Iterable[tuple[str, str]]) -> None:
    """Labels on the left, figures on the right, after a blank line."""
    grid = Table.grid(padding=(0, 3))
    for label, figure in rows:
        grid.add_row(_text(label), _text(figure))
    _print(grid)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], *, labels: int = 1) -> None:
    """A table after a blank line. The first `labels` columns are words, and the rest figures."""
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, heading in enumerate(headings):
        drawn.add_column(_text(heading), justify="left" if position < labels else "right", overflow="fold")
    for row in rows:
        drawn.add_row(*map(_text, row))
    _print(drawn)


def _print(drawn: Table) -> None:
    terminal = console()
    terminal.print()
    terminal.print(drawn)


def print_json(data: dict[str, Any]) -> None:
    sys.stdout.write(json.dumps(data, allow_nan=False) + "\n")
