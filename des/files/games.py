"""Game files and presets."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal

from des.core.errors import InputError, suggest
from des.core.keys import split_key
from des.core.spec import AnyCase, Game, Spec
from des.files import toml_text
from des.files.python_models import is_python, load_python
from des.promotion.spec import Promotion
from des.white_elephant.spec import WhiteElephant

MAX_BYTES = 5_000_000
GAMES: dict[str, type[Game]] = {"promotion": Promotion, "white-elephant": WhiteElephant}
TABLE_KEYS = ("pieces", "players.earning", "players.history", "tastes.ratings")
"""The keys that may name a file."""

Source = str | os.PathLike[str]


class FileSettings(Spec):
    """The [files] table, which settles what a data file leaves in doubt."""

    dates: Annotated[Literal["day-first", "month-first"], AnyCase] | None = None
    decimal: Literal[".", ","] | None = None
    sheet: str | None = None


def table_of(key: str) -> str | None:
    """The one of TABLE_KEYS that `key` lies inside, if any."""
    parts = split_key(key)
    return next((table for size in range(1, len(parts)) if (table := ".".join(parts[:size])) in TABLE_KEYS), None)


def presets() -> dict[str, str]:
    """The built-in games, each with a line about it."""
    return {name: text.split("\n")[0].removeprefix("# ") for name, text in _preset_texts().items()}


def preset_text(name: str) -> str:
    texts = _preset_texts()
    if name not in texts:
        raise InputError(f'there is no preset "{name}". {suggest(name, texts)}')
    return texts[name]


def _preset_texts() -> dict[str, str]:
    files = sorted((resources.files("des.files") / "presets").iterdir(), key=lambda file: file.name[:-5])
    return {file.name[:-5]: file.read_text(encoding="utf-8") for file in files if file.name.endswith(".toml")}


def load(source: Source, changes: Mapping[str, Any] | None = None) -> Any:
    """The game in a TOML file or a preset, or the model `file.py:name`, with `changes` made as by `--set`."""
    if is_python(source):
        return load_python(source).vary(changes or {})
    return GameFile.open(source, changes).game()


@dataclass(frozen=True)
class GameFile:
    """A game as its user wrote it, and the changes asked for."""

    label: str
    text: str
    folder: Path
    changes: Mapping[str, Any]

    @classmethod
    def open(cls, source: Source, changes: Mapping[str, Any] | None = None) -> "GameFile":
        path, label, texts = Path(source).expanduser(), str(source), _preset_texts()
        # A path given among the changes was typed here, not in the file.
        changes = {
            key: Path(value).expanduser().absolute() if key in TABLE_KEYS and isinstance(value, str | Path) else value
            for key, value in (changes or {}).items()
        }
        if label in texts and not path.is_file():
            return cls(label, texts[label], Path(), changes)
        try:
            with path.open("rb") as file:
                raw = file.read(MAX_BYTES + 1)
            if len(raw) > MAX_BYTES:
                raise InputError(f"a game file may be at most {MAX_BYTES:,} bytes. Put long tables in CSV files.")
            return cls(label, toml_text.decode(raw), path.parent, changes)
        except FileNotFoundError:
            nearby = [*texts, *map(str, path.parent.glob("*.toml"))]
            raise InputError(f"{label}: there is no such file or preset. {suggest(label, nearby)}") from None
        except OSError as error:
            raise InputError(f"{label}: cannot be read as a game file ({error.strerror}).") from None
        except InputError as error:
            raise InputError(f"{label}: {error}") from None

    @property
    def row_changes(self) -> dict[str, Any]:
        """The changes inside tables that may come from files, and so must wait until those are read."""
        return {key: value for key, value in self.changes.items() if table_of(key)}

    def game(self) -> Any:
        try:
            kind, data = self._data()
            self._read_tables(data, self._settings(data))
            kind.apply(data, self.row_changes)
            data.pop("files", None)
            return kind(**data)
        except InputError as error:
            raise InputError(f"{self.label}: {error}") from None

    def settings(self) -> dict[str, Any]:
        """The keyword arguments for reading this game's data files."""
        return self._settings(self._data()[1])

    def _data(self) -> tuple[type[Game], dict[str, Any]]:
        data = toml_text.parse(self.text)
        name = data.get("game")
        kind = GAMES.get("-".join(str(name).casefold().replace("_", " ").split()))
        if kind is None:
            problem = "is missing." if name is None else f'"{name}" is not a game.'
            raise InputError(f'{problem} Start the file with game = "promotion" or game = "white-elephant".', "game")
        kind.apply(data, {key: value for key, value in self.changes.items() if key not in self.row_changes})
        return kind, data

    @staticmethod
    def _settings(data: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(data.get("files", {}), dict):
            raise InputError("must be a table, with dates, decimal or sheet.", "files")
        try:
            return dict(FileSettings(**data.get("files", {})))
        except InputError as error:
            raise InputError(error.problem, f"files.{error.key}") from None

    def _read_tables(self, data: dict[str, Any], settings: dict[str, Any]) -> None:
        """Put each file's contents in place of its name: a spec holds data, never paths."""
        for key in TABLE_KEYS:
            *tables, last = split_key(key)
            table = data.get(tables[0]) if tables else data
            if not isinstance(table, dict) or not isinstance(table.get(last), str | Path):
                continue
            from des.files import records  # slow to import, and most games name no file

            path = self.folder / Path(table[last]).expanduser()
            table[last] = contents = getattr(records, f"read_{last}")(path, **settings)
            if last == "history":
                data.setdefault("days", int(contents.day.max()))
            if last == "ratings":
                table[last] = contents.ratings
                found = {"guests": contents.guests, "gift_names": contents.gifts}
                data |= found | {"players": len(contents.guests), "gifts": len(contents.gifts)} | data
