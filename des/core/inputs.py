"""The files that are read, which no output may replace.

In a command, Python reports every file that is opened, so this covers any reader, a user's own model among them.
A user's own program opens files for other purposes too, so there only tables count, and what a model opens as it runs.
"""

import os
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from des.core.errors import InputError
from des.core.writing import real_path

T = TypeVar("T")


@dataclass
class _Command:
    read: set[Path] = field(default_factory=set)
    outputs: list[Path] = field(default_factory=list)
    is_listening: bool = True


_command: _Command | None = None
_inputs: set[Path] = set()
"""What has been read outside any command."""
_game_files: dict[int, Path] = {}
"""The file that each living game came from, by the game's id. A spec itself holds no path."""


def home_expanded(path: str | os.PathLike[str]) -> Path:
    """Path.expanduser fails on a name such as ~$plan.xlsx."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def guarded() -> Iterator[None]:
    """The span of one command."""
    global _command
    _listen()
    _command = _Command()
    try:
        yield
    finally:
        _command = None


@contextmanager
def unnoticed() -> Iterator[None]:
    """Looking at a file to see who wrote it does not make it an input."""
    command = _command or _Command()
    command.is_listening = False
    try:
        yield
    finally:
        command.is_listening = True


def note_input(path: Path) -> None:
    if not _command:
        _inputs.add(real_path(path))


def note_game_file(game: T, path: Path | None) -> T:
    if path:
        _game_files[id(game)] = real_path(path)
        weakref.finalize(game, _game_files.pop, id(game), None)
    return game


def game_file_of(game: object) -> Path | None:
    """The file that this game was loaded from, or the game that it is a changed copy of."""
    return _game_files.get(id(game))


def protect_from(output: Path) -> None:
    """Raise if `output` has been read. A command also stops as soon as it opens that file, and not after its work."""
    for source in list(_command.read if _command else _inputs):
        refuse_same(output, source)
    if _command:
        _command.outputs.append(output)


def refuse_same(output: Path, source: Path | None) -> None:
    with suppress(OSError):  # an attempt to open a file is reported, whether it is there or not
        if source and real_path(output).samefile(source):
            reader = "this command" if _command else "this program"
            raise InputError(
                f"writing {output} would replace {source.name}, which {reader} reads. Choose another name."
            )


@cache
def _listen() -> None:
    sys.addaudithook(_heard)


def _heard(event: str, details: tuple[Any, ...]) -> None:
    if event != "open" or not _command or not _command.is_listening:
        return
    file, _, flags = details
    if not isinstance(file, int) and not flags & os.O_WRONLY:
        with suppress(OSError):  # the working folder may be gone
            _command.read.add(source := Path(os.fsdecode(file)).absolute())
            for output in _command.outputs:
                refuse_same(output, source)
