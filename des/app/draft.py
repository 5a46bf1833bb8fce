"""A game as it stands in the forms: the file that it began as, and the text in every field, good or bad."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any, Self

from des.app.pages import controls, pages
from des.app.typed import as_text, as_value
from des.core.errors import InputError
from des.core.inputs import home_expanded
from des.core.keys import get_key
from des.files import toml_text
from des.files.games import GameFile
from des.games import game_class
from des.present.forms import Field, Rows
from des.present.tools import GameApp, Tool


def file_name(path: str) -> str:
    """The last part of a path from any system."""
    return PureWindowsPath(path).name


def cell(grid: Rows, row: int, field: Field) -> str:
    return f"{grid.key}#{row}#{field.key}"


def rows_in(data: Any, grid: Rows) -> list[dict[str, Any]]:
    """A grid's rows in a game file's data, each as a table."""
    found = get_key(data, grid.key)
    if grid.keyed:
        pairs = found.items() if isinstance(found, dict) else ()
        return [_table(grid, item) | {grid.columns[0].key: name} for name, item in pairs]
    return [_table(grid, item) for item in found] if isinstance(found, list) else []


def _table(grid: Rows, item: Any) -> dict[str, Any]:
    return item if isinstance(item, dict) else {grid.short or grid.columns[0].key: item}


@dataclass(frozen=True)
class Draft:
    """Never changed in place, so one may be kept, shared between tabs, or sent to a worker."""

    kind: str
    name: str
    text: str
    folder: Path
    """It holds the files that came with this game, and no others."""
    typed: Mapping[str, str]
    """By a field's key, a grid's `cell`, or `tool@field`."""
    rows: Mapping[str, tuple[int, ...]]
    """Each grid's rows, by numbers that stay as others come and go."""

    @classmethod
    def of(cls, text: str, name: str, folder: Path) -> Self:
        played = GameFile(name, text, folder, {}).kind
        if (kind := next((kind for kind in pages() if game_class(kind) is played), None)) is None:
            raise InputError("this game has no page in the app. Save its runs with --out, and open them as results.")
        blank = cls(kind, re.sub(r"[^\w.-]+", "-", name).strip("-.")[:80] or "game", text, folder, {}, {})
        data, typed, rows = blank.data(), dict[str, str](), dict[str, tuple[int, ...]]()
        for control in controls(blank.page):
            value = get_key(data, control.key)
            if isinstance(control, Rows):
                tables = rows_in(data, control)
                typed[control.key] = value if control.file and isinstance(value, str) else ""
                rows[control.key] = tuple(range(len(tables)))
                for row, table in enumerate(tables):
                    typed |= {cell(control, row, f): as_text(f, get_key(table, f.key)) for f in control.fields}
            elif control.kind == "way":
                taken = (way for way in control.choices if way != control.default and _is_set(get_key(data, way)))
                typed[control.key] = next(taken, control.default)
            else:
                typed[control.key] = as_text(control, value)
        return replace(blank, typed=typed, rows=rows)

    @classmethod
    def open(cls, source: str | Path, store: Path, name: str = "") -> Self:
        """A preset or a game file, with none of the files that it names."""
        return cls.of(GameFile.open(source).text, name or Path(source).stem, Path(tempfile.mkdtemp(dir=store)))

    @classmethod
    def open_with_files(cls, source: str, store: Path) -> Self:
        """One that was named on the command line, which may read the user's own files."""
        draft, home, files = cls.open(source, store), GameFile.open(source).folder, dict[str, Path]()
        for key in game_class(draft.kind).table_keys:
            if (named := draft.typed.get(key)) and (path := home / home_expanded(named)).is_file():
                name = path.name if files.get(path.name, path) == path else f"{key}-{path.name}"
                draft, files[name] = draft.with_typed({key: name}), path
        return draft.with_files(files)

    @property
    def page(self) -> GameApp:
        return pages()[self.kind]

    @property
    def title(self) -> str:
        return self.typed.get("name", "").strip() or self.name

    def data(self) -> dict[str, Any]:
        """Of the file that it began as."""
        self.page.spell_out(data := toml_text.parse(self.text))
        return data

    def with_typed(self, typed: Mapping[str, str]) -> Self:
        return replace(self, typed={**self.typed, **typed})

    def with_settings_of(self, other: "Draft") -> Self:
        return self.with_typed({key: text for key, text in other.typed.items() if "@" in key})

    def with_files(self, files: Mapping[str, Path]) -> Self:
        folder = Path(tempfile.mkdtemp(dir=self.folder.parent))
        for name, path in ({path.name: path for path in self.folder.iterdir()} | dict(files)).items():
            shutil.copyfile(path, folder / name)
        return replace(self, folder=folder)

    def with_row(self, key: str) -> Self:
        used = (int(name.split("#")[1]) for name in self.typed if name.startswith(f"{key}#"))
        return replace(self, rows={**self.rows, key: (*self.rows[key], max((-1, *used, *self.rows[key])) + 1)})

    def without_row(self, key: str, row: int) -> Self:
        return replace(self, rows={**self.rows, key: tuple(other for other in self.rows[key] if other != row)})

    def applies(self, control: Field | Rows) -> bool:
        defaults = {other.key: other.default for other in controls(self.page) if isinstance(other, Field)}
        return all((self.typed.get(key) or defaults[key]) in wanted for key, wanted in control.when.items())

    def file(self, path: str, key: str) -> Path:
        """Whatever path a game names, only a file that came with it is read. This is its path in the folder."""
        if (name := file_name(path)) not in {file.name for file in self.folder.iterdir()}:
            raise InputError(f'"{name}" did not come with this game. Upload it here.', key)
        return Path(name)

    def settings(self, tool: Tool | None = None) -> dict[str, Any]:
        """The values of the page's settings and of the tool's fields, by their bare names."""
        values = {}
        for key, field in self._asked(tool):
            text, name = self.typed.get(key) or field.default, field.key.removeprefix("@")
            value = as_value(field, text, name)
            if field.kind == "number" and (isinstance(value, bool) or not isinstance(value, int | float | None)):
                raise InputError(f'must be a number, not "{text}". Write digits alone, such as 1500 or 0.25.', name)
            values[name] = self.file(text, name) if field.kind == "file" and text else value
        return values

    def places(self, tool: Tool | None) -> dict[str, str]:
        """Where each of those is typed."""
        return {field.key.removeprefix("@"): key for key, field in self._asked(tool)}

    def _asked(self, tool: Tool | None) -> Iterator[tuple[str, Field]]:
        yield from ((f.key, f) for f in controls(self.page) if isinstance(f, Field) and f.key.startswith("@"))
        if tool:
            yield from ((f"{tool.name}@{field.key}", field) for field in (*tool.fields, *tool.rare))

    def seen_by(self, tool: str) -> tuple[Any, ...]:
        """Equal for two drafts if that tool would give one answer for both."""
        typed = {key: text for key, text in self.typed.items() if "@" not in key or key.split("@")[0] in ("", tool)}

        return self.text, self.folder, self.rows, {key: text for key, text in typed.items() if text}


def _is_set(value: Any) -> bool:
    return value is not None and value is not False
