"""The names of a study's models, and the subfolders that hold their runs."""

import hashlib
import json
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from des.core.fingerprint import as_json
from des.experiments.folder import MANIFEST, Folder

_LONGEST_NAME = 120
_PREFIX = "vary."


def subfolder(point: Mapping[str, Any]) -> str:
    """Folders named key=value, which pandas reads back as columns. `places` may spell them otherwise on disk."""
    return "/".join(f"{spelt(key)}={spelt(value)}" for key, value in point.items())


def spelt(value: Any) -> str:
    """Short enough for a file name, and free of memory addresses, which differ when a job is resumed."""
    # A record of players is too long for a name, so its ids go only into the hash.
    plain = value.as_json() if hasattr(value, "ids") and hasattr(value, "as_json") else as_json(value)
    text = str(plain) if isinstance(plain, str | int | float | None) else json.dumps(plain)
    if len(name := quote(text, safe="")) <= _LONGEST_NAME:
        return name
    return f"{quote(text[:6], safe='')}-{hashlib.sha256(text.encode()).hexdigest()[:16]}"


def in_words(name: str) -> str:
    """A subfolder as people read it."""
    return unquote(name.replace("/", ", "))


def saved_parts(folder: Folder, keys: int) -> list[Folder]:
    return [Folder(file.parent) for file in sorted(folder.path.glob("*=*/" * keys + MANIFEST))]


def name_of(place: Path, keys: list[str] | None) -> str:
    """The name, as `subfolder` gives it, of a place within a study's folder. Only a sweep lists its `keys`."""
    keys = keys or [place.name.partition("=")[0].removeprefix(_PREFIX)]
    values = (quote(unquote(part.partition("=")[2]), safe="") for part in place.parts)
    return "/".join(f"{spelt(key)}={value}" for key, value in zip(keys, values, strict=True))


def places(folder: Folder, names: list[str], columns: Collection[str]) -> dict[str, Path]:
    """Where each name's runs go. Those that are there already keep their folders, however these are spelt.

    pandas cannot read a key that is named like one of the runs' `columns`, and skips a folder that starts with _ or a
    dot. Such a key gets the prefix that it has in a sweep's frame.
    """
    keys = [part.partition("=")[0] for part in names[0].split("/")]
    if used := min(folder.path.glob("/".join(["*=*"] * len(keys))), default=None):
        keys = [part.partition("=")[0] for part in used.parts[-len(keys) :]]
    else:
        keys = [_PREFIX + key if unquote(key) in columns or key.startswith(("_", ".")) else key for key in keys]
    children: dict[Path, _Children] = {}
    found = {}
    for name in names:
        path = folder.path
        for key, part in zip(keys, name.split("/"), strict=True):
            if path not in children:
                children[path] = _Children(path)
            path /= children[path].name_for(key, part.partition("=")[2])
        found[name] = path
    return found


class _Children:
    """The subfolders of one folder, which must differ even on a file system that ignores case and final dots."""

    def __init__(self, path: Path) -> None:
        self._by_meaning = {unquote(child.name): child.name for child in path.glob("*=*")}
        self._taken = set(map(_folded, self._by_meaning.values()))

    def name_for(self, key: str, value: str) -> str:
        name = f"{key}={value}"
        meaning = unquote(name)
        if meaning not in self._by_meaning:
            if _folded(name) in self._taken or name.endswith("."):
                name = f"{key}={_escaped(value)}"
            self._by_meaning[meaning] = name
            self._taken.add(_folded(name))
        return self._by_meaning[meaning]


def _folded(name: str) -> str:
    return name.casefold().rstrip(".")


def _escaped(value: str) -> str:
    """With capitals, a final dot and the first small letter as %XX, which pandas reads as the same text."""

    def escape(found: re.Match[str]) -> str:
        return found[0] if len(found[0]) > 1 else f"%{ord(found[0]):02X}"

    return re.sub("[a-z]", escape, re.sub(r"%..|[A-Z]|\.$", escape, value), count=1)
