"""Writing a changed game back as a file, with its user's comments and layout."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from des.core.keys import set_key, split_key
from des.core.writing import write_whole
from des.files.games import TABLE_KEYS, GameFile


def rewrite(original: GameFile, changes: Mapping[str, Any], path: Path) -> None:
    """Save `original` at `path` with its own changes made, and then `changes`."""
    game, document = original.game(), tomlkit.parse(original.text)
    typed = {key: str(value) if isinstance(value, Path) else value for key, value in original.changes.items()}
    game.apply(document, typed)
    if isinstance(document.get("pieces"), str) and any(split_key(key)[0] == "pieces" for key in changes):
        document["pieces"] = dict(game.pieces)
    game.apply(document, changes)
    for key in TABLE_KEYS:
        table: Any = document
        for part in split_key(key):
            table = table.get(part) if isinstance(table, Mapping) else None
        if isinstance(table, str):  # paths are relative to the game file, which has moved
            named = original.folder / Path(table).expanduser()
            set_key(document, key, Path(os.path.relpath(named.resolve(), path.parent.resolve())).as_posix())
    write_whole(path, tomlkit.dumps(document))
