"""Turning a draft into the game file that is both played and downloaded."""

from copy import deepcopy
from pathlib import Path
from typing import Any

from des.app.draft import Draft, cell, file_name, rows_in
from des.app.pages import controls
from des.app.typed import as_value
from des.core.errors import InputError
from des.core.keys import get_key, set_key, split_key
from des.core.toml_writer import as_toml
from des.files import toml_text
from des.files.games import GameFile
from des.games import game_class
from des.present.forms import Field, Rows

_MISSING = "is missing. Add it."


class Composer:
    """Only what was changed is written, so the rest of the file stays as its user had it."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self._first = draft, Draft.of(draft.text, draft.name, draft.folder)
        self.files: dict[str, str] = {}
        """The spreadsheet that each key names."""
        self._places = {control.key.removeprefix("?"): control.key for control in controls(draft.page)}

    def place_of(self, error: InputError) -> str:
        """The control that an error is about, or else nothing."""
        if not error.key:
            return next((key for key, name in self.files.items() if name in error.problem), "")
        around = [key for key in self._places if f"{error.key}.".startswith(f"{key}.")]
        inside = (place for key, place in self._places.items() if key.startswith(f"{error.key}."))
        return self._places[max(around, key=len)] if around else next(inside, "")

    def game_file(self) -> GameFile:
        draft, data = self.draft, self.draft.data()
        for control in controls(draft.page):
            if control.key[0] not in "@?":
                self._write(control, data)
        for control in controls(draft.page):
            if isinstance(control, Field) and control.kind == "way":
                self._take_way(control, data)
        self._confine(data)
        return GameFile(draft.name, self._text(data), Path(), {})

    def _is_changed(self, key: str) -> bool:
        return self.draft.typed.get(key, "") != self._first.typed.get(key, "")

    def _write(self, control: Field | Rows, data: dict[str, Any]) -> None:
        key, text = control.key, self.draft.typed.get(control.key, "")
        if not self.draft.applies(control):
            if self._first.applies(control):
                _put(data, key, None)
        elif isinstance(control, Field):
            if self._is_changed(key):
                _put(data, key, as_value(control, text, key))
        elif text:
            _put(data, key, text)
        else:
            table = self._table(control, rows_in(data, control))
            cells = (cell(control, row, field) for row in self.draft.rows[key] for field in control.fields)
            if self.draft.rows[key] != self._first.rows[key] or any(map(self._is_changed, (key, *cells))):
                _put(data, key, table or None)

    def _table(self, grid: Rows, originals: list[dict[str, Any]]) -> Any:
        named: dict[str, Any] = {}
        typed, first = self.draft.typed, grid.columns[0]
        for row in self.draft.rows[grid.key]:
            if not any(typed.get(cell(grid, row, field), "").strip() for field in grid.fields):
                continue
            table, label = deepcopy(originals[row]) if row < len(originals) else {}, typed.get(cell(grid, row, first))
            name = (label or "") if grid.keyed else str(len(named) + 1)
            for known_as in {name, label} if first.key == "name" and label else {name}:
                at = f"{grid.key}.{known_as}"
                self._places |= {f"{at}.{field.key}": cell(grid, row, field) for field in grid.fields}
                self._places[at] = cell(grid, row, next((f for f in grid.fields if f.key == grid.short), first))
            at = f"{grid.key}.{name}"
            for field in grid.fields[grid.keyed :]:
                if self._is_changed(place := cell(grid, row, field)):
                    _put(table, field.key, as_value(field, typed.get(place, ""), f"{at}.{field.key}"))
            if grid.keyed:
                table.pop(first.key, None)
                if not name.strip() or name in named:
                    self._places[at] = cell(grid, row, first)
                    raise InputError("is listed twice. Keep one." if name in named else "a name cannot be empty.", at)
                if not table:
                    raise InputError(_MISSING, at)
            named[name] = table[grid.short] if table.keys() == {grid.short} else table
        return named if grid.keyed else list(named.values())

    def _take_way(self, ways: Field, data: dict[str, Any]) -> None:
        if (chosen := self.draft.typed[ways.key]) != (first := self._first.typed[ways.key]) and first != ways.default:
            _put(data, first, None)
        if chosen != ways.default and get_key(data, chosen) is None:
            if chosen in self._places:
                raise InputError(_MISSING, chosen)
            _put(data, chosen, True)

    def _confine(self, data: dict[str, Any]) -> None:
        paths: dict[str, str] = {}
        for key in game_class(self.draft.kind).table_keys:
            if isinstance(path := get_key(data, key), str):
                if paths.setdefault(file_name(path), path) != path:
                    raise InputError(f'two of the files are named "{file_name(path)}". Upload one as another.', key)
                self.files[key] = self.draft.file(path, key).name
                set_key(data, key, self.files[key])

    def _text(self, data: dict[str, Any]) -> str:
        page = self.draft.page

        def read(text: str) -> dict[str, Any]:
            page.spell_out(found := toml_text.parse(text))
            return found

        grids = [control.key for control in controls(page) if isinstance(control, Rows) and control.keyed]
        return as_toml(data, self.draft.text, ordered=grids, read=read)


def _put(data: dict[str, Any], key: str, value: Any) -> None:
    """Set a key. None removes it, and any table that this leaves empty."""
    if value is None and get_key(data, key) is None:
        return
    set_key(data, key, value)
    if value is None and (table := ".".join(split_key(key)[:-1])) and get_key(data, table) == {}:
        _put(data, table, None)
