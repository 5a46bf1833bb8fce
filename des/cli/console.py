"""Printing. Nothing is read as markup, so users' names stay text."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import IO, Any

from rich.console import Console

from des.core.answers import document
from des.core.wording import printable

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


def say(sentence: str = "", *, stderr: bool = False) -> None:
    console(stderr=stderr).print(printable(sentence), soft_wrap=True)


def show(answer: object, *, full: bool = False) -> None:
    """Print an answer's document."""
    from des.present.render.console import print_document  # It loads pandas, and `des --help` should be instant.

    print_document(document(answer), console(), full=full)


def print_answer(answer: Any, *, as_json: bool, full: bool = False) -> None:
    if as_json:
        print_json(answer.to_json())
    else:
        show(answer, full=full)


def print_json(data: dict[str, Any]) -> None:
    for warning in data.get("warnings", ()):
        say(f"Warning: {warning}", stderr=True)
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
