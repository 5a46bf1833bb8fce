"""The files that users' code reads as it runs. Python reports each file that it opens, but not those that C opens."""

import hashlib
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from des.core.fingerprint import is_installed
from des.core.inputs import note_input

_NOT_DATA = "/proc/", "/sys/", "/dev/"
_COMPILED_CODE = ".nbi", ".nbc"


@dataclass
class Opened:
    """Files by their absolute paths. One may be both read and written."""

    read: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    missing: set[str] = field(default_factory=set)
    """Those that it tried to read."""


_recordings: list[Opened] = []
_so_far: defaultdict[str, Opened] = defaultdict(Opened)


@contextmanager
def recording(title: str) -> Iterator[Opened]:
    """Gives a record, which at the end holds the user's files that the model opened."""
    _listen()
    found, heard, so_far = Opened(), Opened(), _so_far[_name(title)]
    _recordings.append(heard)
    try:
        yield found
    finally:
        _recordings[:] = [other for other in _recordings if other is not heard]
        wanted = {_source(path) for path in list(heard.read) if _is_users(path)}
        so_far.written.update(path for path in list(heard.written) if Path(path).is_file())
        found.read.update(path for path in wanted if Path(path).is_file())
        found.written.update(found.read & so_far.written)
        found.missing.update(path for path in wanted - heard.written if not Path(path).exists())
        so_far.read.update(found.read)
        for path in found.read:
            note_input(Path(path))


def possible_inputs(title: str, named: set[str]) -> set[str]:
    """Those of the `named` files that models of this name have not written, and all that they have read so far."""
    so_far = _so_far[_name(title)]
    return so_far.read | (set(filter(_is_users, named)) - so_far.written)


def file_hash(path: str) -> str | None:
    """None if it cannot be read."""
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def _name(title: str) -> str:
    """A title without its parameters."""
    return title.partition("(")[0]


def _is_users(path: str) -> bool:
    return not (path.startswith(_NOT_DATA) or path.endswith(_COMPILED_CODE) or is_installed(path))


def _source(path: str) -> str:
    """An import opens a module's cached bytecode in place of its text."""
    with suppress(ValueError):
        return source_from_cache(path) if path.endswith(".pyc") else path
    return path


@cache
def _listen() -> None:
    sys.addaudithook(_heard)


def _heard(event: str, details: tuple[Any, ...]) -> None:
    if _recordings and event in ("open", "sqlite3.connect") and not isinstance(details[0], int):
        flags = details[2] if event == "open" else os.O_RDWR  # SQLite does not tell which it will do
        with suppress(OSError):  # the working folder may be gone
            path = os.path.abspath(os.fsdecode(details[0]))  # noqa: PTH100
            for opened in _recordings:
                if not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
                    opened.read.add(path)
                if flags & (os.O_WRONLY | os.O_RDWR | os.O_CREAT):
                    opened.written.add(path)
