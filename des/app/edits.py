"""What a user can do to the forms. Each edit makes a new version from the old."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Any

from des.app.composing import Composer
from des.app.pages import controls, heading_fields, reading_fields
from des.app.typed import picked, picked_as_text
from des.app.version import Shown, Upload, Version, cell, data_in
from des.core.keys import get_key, quoted, set_key, split_key
from des.core.toml_writer import as_toml
from des.games import game_class
from des.present.forms import Field, Rows


def typed_in(version: Version, typed: Mapping[str, str]) -> Version:
    """Renaming a row, such as a piece, renames it in every field that picks it."""
    changed = version.with_typed(typed)
    sources = {field.names_from for _, field in version.places()}
    for key in sources & {place.partition("#")[0] for place in typed}:
        changed = _following_names(version.grid(key), version, changed)
    return changed


def _following_names(grid: Rows, before: Version, after: Version) -> Version:
    """On its way to a new name, a row may be blank or share another's. It is then still known by its last good one."""
    places = [cell(grid, row, grid.columns[0]) for row in after.rows[grid.key]]
    known = {place: before.text_in(f"{place}#known") or before.name_in(place) for place in places}
    names = {place: after.name_in(place) for place in places}
    uses = Counter(names.values())
    waiting = {place for place, name in names.items() if not name or uses[name] > 1}
    held = {known[place] for place in waiting}
    waiting |= {place for place, name in names.items() if name in held}
    renames = {known[place]: names[place] for place in places if place not in waiting and known[place]}
    typed = {f"{place}#known": known[place] if place in waiting else "" for place in places}
    for place, field in after.places():
        if field.names_from == grid.key:
            old = picked(field, after.text_in(place))
            if (new := [[_renamed(name, renames) for name in group] for group in old]) != old:
                typed[place] = picked_as_text(field, new)
    return after.with_typed(typed)


def _renamed(name: str, renames: Mapping[str, str]) -> str:
    """A name may also be one or several of a numbered series, such as "Sticker 1..20"."""
    if name not in renames and (numbered := re.fullmatch(r"(.*?)( \d+(?: ?\.\. ?\d+)?)", name)):
        return renames.get(numbered[1], numbered[1]) + numbered[2]
    return renames.get(name, name)


def with_row(version: Version, key: str) -> Version:
    return version.with_rows(key, [*version.rows[key], *version.new_rows(key, 1)])


def without_row(version: Version, key: str, row: int) -> Version:
    return version.with_rows(key, [other for other in version.rows[key] if other != row])


def with_pick(version: Version, place: str, group: int, name: str) -> Version:
    field, groups = _picks(version, place)
    if group >= len(groups):
        groups.append([])
    groups[min(group, len(groups) - 1)].append(name)
    return version.with_typed({place: picked_as_text(field, groups)})


def without_pick(version: Version, place: str, group: int, position: int) -> Version:
    field, groups = _picks(version, place)
    for names in groups[group : group + 1]:
        del names[position : position + 1]
    return version.with_typed({place: picked_as_text(field, groups)})


def _picks(version: Version, place: str) -> tuple[Field, list[list[str]]]:
    field = dict(version.places())[place]
    return field, picked(field, version.text_in(place))


def with_upload(version: Version, key: str, upload: Upload | None) -> Version:
    """How the last file was read says nothing of a new one, unless the game was waiting for it."""
    typed = {key: upload.name if upload else ""}
    if key in version.uploads and not (upload and upload.name == version.uploads[key].name):
        settings = [*reading_fields(version.page, key), *heading_fields(version.page, key).values()]
        typed |= {field.key: "" for field in settings}
    uploads = {at: other for at, other in version.uploads.items() if at != key}
    return version.with_typed(typed).but(uploads={**uploads, key: upload} if upload else uploads)


def with_column(version: Version, table: str, heading: str, role: str, role_before: str) -> Version:
    """Say what one column of an upload holds. With no role, it is not read."""
    fields = heading_fields(version.page, table)
    typed = {field.key: "" for field in fields.values() if version.text_in(field.key) == heading}
    if role:
        typed[fields[role].key] = heading
    elif role_before:
        typed[fields[role_before].key] = "false"
    return version.with_typed(typed)


def with_keys_set(version: Version, changes: Mapping[str, Any]) -> Version:
    """As `--set` would set them. The game need not be right, before or after."""
    data = Composer(version).data
    game_class(version.kind).apply(data, changes)
    return with_data(version, data)


def with_data(version: Version, data: Mapping[str, Any]) -> Version:
    """Type in whatever makes the forms show this game. What was typed for other choices stays."""
    composer, before = Composer(version), version
    old, new = Shown.of(version.kind, composer.data), Shown.of(version.kind, data)
    # A control comes after any that it depends on, so those are already changed when its turn comes.
    for key, control in controls(version.kind).items():
        if "@" in key or not version.applies(key, control):
            continue
        is_new = not before.applies(key, control)
        if is_new or old.typed[key] != new.typed[key]:
            version = version.with_typed({key: new.typed[key]})
        if isinstance(control, Rows) and (is_new or get_key(composer.data, key) != get_key(data, key)):
            version = _with_rows_of(version, control, new, composer.numbers.get(key))
    return version


def _with_rows_of(version: Version, grid: Rows, shown: Shown, in_use: list[int] | None) -> Version:
    """Rows that the old data lacked, since they were unfinished, stay at the end."""
    wanted, reused = shown.rows[grid.key], in_use or []
    unfinished = [] if in_use is None else [row for row in version.rows[grid.key] if row not in in_use]
    rows = [*reused, *version.new_rows(grid.key, len(wanted) - len(reused))][: len(wanted)]
    typed = {
        cell(grid, row, field): shown.typed[cell(grid, position, field)]
        for position, row in enumerate(rows)
        for field in grid.fields
    }
    return version.with_rows(grid.key, rows + unfinished).with_typed(typed)


def key_in_file(composer: Composer, key: str) -> str:
    """A key as the file that the game began as has it, where a row may have another name or position."""
    for row_key in sorted(composer.rows, key=len, reverse=True):
        if key.startswith(f"{row_key}."):
            grid, number, _ = composer.rows[row_key]
            name = composer.version.unedited.text_in(cell(grid, number, grid.columns[0]))
            by_name = grid.columns[0].key == "name" and name
            return f"{grid.key}.{quoted(name) if grid.keyed or by_name else number + 1}{key.removeprefix(row_key)}"
    return key


def with_file_mended(version: Version, key: str, new_name: str = "", new_value: Any = None) -> Version:
    """Rename, set or else drop a key of the opened file, where no typing could mend it."""
    data = data_in(version.kind, version.text)
    value = get_key(data, key)
    set_key(data, key, new_value)
    if new_name:
        set_key(data, ".".join([*map(quoted, split_key(key)[:-1]), new_name]), value)
    return version.but(text=as_toml(data, version.text, read=partial(data_in, version.kind)))
