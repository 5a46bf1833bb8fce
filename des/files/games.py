"""Game files and presets."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import resources
from pathlib import Path
from typing import Any

from des.core.errors import InputError, suggest
from des.core.inputs import home_expanded, note_game_file
from des.core.keys import split_key
from des.core.spec import Game
from des.files import toml_text
from des.files.python_models import is_python, load_python
from des.games import GAMES, game_class, game_packages
from des.tables.options import Options

MAX_BYTES = 5_000_000

Source = str | os.PathLike[str]


def presets() -> dict[str, str]:
    """The built-in games, each with a line about it."""
    return {name: text.split("\n")[0].removeprefix("# ") for name, text in _preset_texts().items()}


def preset_text(name: str) -> str:
    texts = _preset_texts()
    if name not in texts:
        raise InputError(f'there is no preset "{name}". {suggest(name, texts)}')
    return texts[name]


def _preset_texts() -> dict[str, str]:
    folders = [resources.files(package) / "presets" for package in game_packages()]
    files = [file for folder in folders if folder.is_dir() for file in folder.iterdir() if file.name.endswith(".toml")]
    return dict(sorted((file.name[:-5], file.read_text(encoding="utf-8")) for file in files))


def load(source: Source, changes: Mapping[str, Any] | None = None) -> Any:
    """The game in a TOML file or a preset, or the model `file.py:name`, with `changes` made as by `--set`."""
    if is_python(source):
        return load_python(source).vary(changes or {})
    path = home_expanded(source)
    return note_game_file(GameFile.open(source, changes).game(), path if path.is_file() else None)


@dataclass(frozen=True)
class GameFile:
    """A game as its user wrote it, and the changes asked for."""

    label: str
    text: str
    folder: Path
    typed_changes: Mapping[str, Any]

    @classmethod
    def open(cls, source: Source, changes: Mapping[str, Any] | None = None) -> "GameFile":
        path, label, texts = home_expanded(source), str(source), _preset_texts()
        changes = changes or {}
        if label in texts and not path.is_file():
            return cls(label, texts[label], Path(), changes)
        try:
            with path.open("rb") as file:
                raw = file.read(MAX_BYTES + 1)
            if len(raw) > MAX_BYTES:
                raise InputError(f"a game file may be at most {MAX_BYTES:,} bytes. Put long tables in CSV files.")
            file_of = partial(cls, label, folder=path.parent, typed_changes=changes)
            return file_of(toml_text.decode(raw, label, lambda text: file_of(text).encoding))
        except FileNotFoundError:
            nearby = [*texts, *map(str, path.parent.glob("*.toml"))]
            raise InputError(f"{label}: there is no such file or preset. {suggest(label, nearby)}") from None
        except OSError as error:
            raise InputError(f"{label}: cannot be read as a game file ({error.strerror}).") from None
        except InputError as error:
            raise InputError(f"{label}: {error}") from None

    @cached_property
    def kind(self) -> type[Game]:
        name = toml_text.parse(self.text).get("game")
        known = "-".join(str(name).casefold().replace("_", " ").split())
        if known not in GAMES:
            problem = "is missing." if name is None else f'"{name}" is not a game.'
            choices = " or ".join(f'game = "{game}"' for game in GAMES)
            raise InputError(f"{problem} Start the file with {choices}.", "game")
        return game_class(known)

    @cached_property
    def changes(self) -> dict[str, Any]:
        """A path given among the changes was typed here, not in the file."""
        return {
            key: home_expanded(value).absolute()
            if key in self.kind.table_keys and isinstance(value, str | Path)
            else value
            for key, value in self.typed_changes.items()
        }

    @property
    def row_changes(self) -> dict[str, Any]:
        """The changes inside tables that may come from files, and so must wait until those are read."""
        return {key: value for key, value in self.changes.items() if self.kind.table_of(key)}

    def game(self) -> Any:
        try:
            return self.unlabelled_game()
        except InputError as error:
            raise InputError(f"{self.label}: {error}") from None

    def unlabelled_game(self) -> Any:
        """Its errors keep their `key`, and do not name the file."""
        data = self._data()
        self._read_tables(data)
        self.kind.apply(data, self.row_changes)
        data.pop("files", None)
        return self.kind(**data)

    def settings(self, table: str = "") -> dict[str, Any]:
        """The keyword arguments for reading one of this game's data files, such as "history" or "actuals"."""
        return self._settings(self._data(), table)

    @property
    def encoding(self) -> str | None:
        """That of [files], unless it is one such as UTF-16, which this text would not have been read in."""
        named = self.settings()["encoding"]
        return named if named and "a".encode(named) == b"a" else None

    def _data(self) -> dict[str, Any]:
        data = toml_text.parse(self.text)
        self.kind.apply(data, {key: value for key, value in self.changes.items() if key not in self.row_changes})
        return data

    def _settings(self, data: dict[str, Any], table: str) -> dict[str, Any]:
        """[files] holds for every table, and [files.history], say, for that one."""
        if not isinstance(files := data.get("files", {}), dict):
            raise InputError("must be a table, with keys such as dates, columns and sheet.", "files")
        tables = [*(split_key(key)[-1] for key in self.kind.table_keys), "actuals"]
        for key in files.keys() - {*tables, *Options.model_fields}:
            raise InputError(f"unknown key. {suggest(key, [*Options.model_fields, *tables])}", f"files.{key}")
        shared = _options({key: value for key, value in files.items() if key not in tables}, "files")
        own = {name: _options(files.get(name, {}), f"files.{name}") for name in tables}.get(table, Options())
        settings = dict(shared) | {key: value for key, value in own if key in own.model_fields_set}
        return settings | {"columns": {**shared.columns, **own.columns}}

    def _read_tables(self, data: dict[str, Any]) -> None:
        """Put each file's contents in place of its name: a spec holds data, never paths."""
        for key in self.kind.table_keys:
            *tables, last = split_key(key)
            table, settings = data.get(tables[0]) if tables else data, self._settings(data, last)
            if isinstance(table, dict) and isinstance(table.get(last), str | Path):
                if re.search(r"[\x00-\x1f]", name := str(table[last])):
                    mend = "Write a path with forward slashes, or in single quotes."
                    raise InputError(f"in double quotes, a backslash spoils the path {name!r:.200}. {mend}", key)
                table[last] = self.kind.read_table(key, self.folder / home_expanded(name), settings, data)


def _options(given: Any, key: str) -> Options:
    if not isinstance(given, dict):
        raise InputError("must be a table, with keys such as columns and sheet.", key)
    try:
        return Options(**given)
    except InputError as error:
        raise InputError(error.problem, f"{key}.{error.key}") from None
