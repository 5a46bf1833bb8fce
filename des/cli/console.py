"""Printing. Nothing is read as markup, so users' names stay text."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import IO, Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from des.core.blocks import Block, Facts, Grid, Line, caveats

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_json: list[str] = []


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """A reader such as `head` has seen enough. The command goes on, since it may have files to save."""
        discard(self.file)


def discard(stream: IO[str]) -> None:
    """Send nowhere whatever is written to a stream from now on, and what it still holds."""
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def console(*, stderr: bool = False) -> Console:
    terminal = _Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not terminal.is_terminal:
        terminal.width = 200  # a pipe has no width to fold a table into
    return terminal


def _text(content: object, style: str = "") -> Text:
    return Text(_CONTROL.sub("?", str(content)), style=style)


def say(sentence: str = "", *, bold: bool = False, stderr: bool = False) -> None:
    console(stderr=stderr).print(_text(sentence, "bold" if bold else ""), soft_wrap=True)


def show(blocks: Iterable[Block]) -> None:
    """Each block but a Line comes after a blank line. Paragraphs are folded to the terminal's width."""
    terminal = console()
    for block in blocks:
        if isinstance(block, Line):
            say(block.text, bold=block.bold)
            continue
        terminal.print()
        if isinstance(block, str):
            terminal.print(_text(block), soft_wrap=not terminal.is_terminal)
        else:
            terminal.print(_facts(block) if isinstance(block, Facts) else _table(block))


def _facts(facts: Facts) -> Table:
    drawn = Table.grid(padding=(0, 3))
    for label, figure in facts.rows:
        drawn.add_row(_text(label), _text(figure))
    return drawn


def _table(grid: Grid) -> Table:
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, heading in enumerate(grid.headings):
        drawn.add_column(_text(heading), justify="left" if position < grid.labels else "right", overflow="fold")
    for row in grid.rows:
        drawn.add_row(*map(_text, row))
    return drawn


def print_json(data: dict[str, Any]) -> None:
    for caveat in caveats(data.get("warnings", ())):
        say(str(caveat), stderr=True)
    _json.append(json.dumps(data, allow_nan=False))


@contextmanager
def json_alone() -> Iterator[None]:
    """Keep the standard output for `print_json`. Whatever else is printed, here or by a worker, goes to stderr."""
    sys.stdout.flush()
    output = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(output, 1)
        os.close(output)
        try:
            while _json:
                print(_json.pop(0), flush=True)
        except BrokenPipeError:
            discard(sys.stdout)
