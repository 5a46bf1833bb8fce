"""The files that users' code reads as it runs. Python reports each file that is opened, whatever library opens it."""

import hashlib
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from des.core.fingerprint import is_installed
from des.core.inputs import note_input

_NOT_DATA = "/proc/", "/sys/", "/dev/"
_COMPILED_CODE = ".nbi", ".nbc"

_recordings: list[set[tuple[str, bool]]] = []
_read: defaultdict[str, set[str]] = defaultdict(set)
_written: defaultdict[str, set[str]] = defaultdict(set)


@contextmanager
def recording(title: str) -> Iterator[set[str]]:
    """Gives a set, which at the end holds the files that the model read. Those that it writes are not its inputs."""
    _listen()
    found, opened, name = set[str](), set[tuple[str, bool]](), _name(title)
    _recordings.append(opened)
    try:
        yield found
    finally:
        _recordings[:] = [other for other in _recordings if other is not opened]
        present = [(path, writes) for path, writes in list(opened) if Path(path).is_file()]
        _written[name].update(path for path, writes in present if writes)
        found.update(_source(path) for path, _ in present if path not in _written[name] and _is_users(path))
        _read[name].update(found)
        for path in found:
            note_input(Path(path))


def possible_inputs(title: str, named: set[str]) -> set[str]:
    """Those of the `named` files that models of this name have not written, and all that they have read so far."""
    return (_read[_name(title)] | set(filter(_is_users, named))) - _written[_name(title)]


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
        writes = event == "open" and bool(details[2] & (os.O_WRONLY | os.O_CREAT))
        with suppress(OSError):  # the working folder may be gone
            path = os.path.abspath(os.fsdecode(details[0]))  # noqa: PTH100
            for opened in _recordings:
                opened.add((path, writes))
