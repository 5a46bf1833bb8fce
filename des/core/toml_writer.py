"""Writing a game's data as TOML. Whatever is written is read back, since tomlkit cannot edit every layout in place."""

import re
import tomllib
from collections.abc import Callable, Collection, Mapping, MutableMapping
from contextlib import suppress
from typing import Any

import tomlkit

from des.core.errors import InputError
from des.core.keys import get_key
from des.core.spec import DottedNumber
from des.core.stamps import without_stamp

_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def as_toml(
    data: Mapping[str, Any],
    original: str = "",
    *,
    ordered: Collection[str] = (),
    read: Callable[[str], dict[str, Any]] = tomllib.loads,
) -> str:
    """Text that reads as `data`, with the comments and layout of `original` wherever they can be kept.

    ordered: the keys of the tables whose order matters, such as a promotion's pieces.
    read: how to get data from a text.
    """
    wanted, original = _plain(data), without_stamp(original)
    if _is_same(read(original), wanted):
        return original
    # A table with a heading can swallow the keys below it, and an inline one cannot. If neither will do, the layout
    # is given up, since the figures matter more than the comments.
    for layout in original, "":
        for headings in True, False:
            with suppress(Exception):  # on a layout that it cannot edit, tomlkit may raise anything
                document = tomlkit.parse(layout)
                _merge(document, read(layout), wanted, headings)
                found = read(text := tomlkit.dumps(document))
                if found == wanted and all(_is_same(get_key(found, key), get_key(wanted, key)) for key in ordered):
                    return text
    raise InputError("this game cannot be written as a file that reads back the same, so nothing was written.")


def _plain(value: Any) -> Any:
    """As TOML would give it back: tuples are lists, keys are text, and a key with no value is left out."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return float(value) if isinstance(value, float) and not isinstance(value, DottedNumber) else value


def _is_same(one: Any, other: Any) -> bool:
    return repr(one) == repr(other)  # since the order of keys may matter, and 1 is not true


def _merge(node: Any, before: Any, after: Any, headings: bool) -> None:
    """Change a TOML document, which holds `before`, in as few places as will make it hold `after`."""
    if isinstance(after, Mapping):
        for key in before.keys() - after.keys():
            node.pop(key, None)
    for key in after if isinstance(after, Mapping) else range(len(after)):
        old, new, written = (
            side.get(key) if isinstance(side, Mapping) else side[key] for side in (before, after, node)
        )
        if _is_same(old, new):
            continue
        if _is_edited(old, new) and isinstance(written, MutableMapping | list):
            _merge(written, old, new, headings)
        else:
            is_top = isinstance(node, tomlkit.TOMLDocument)
            node[key] = _with_heading(new) if headings and (is_top or _is_long(new)) else _inline(new)


def _is_edited(old: Any, new: Any) -> bool:
    """Whether a table, or a list of tables, has kept its order."""
    if isinstance(old, dict) and isinstance(new, dict):
        kept = [key for key in old if key in new]
        return list(new)[: len(kept)] == kept
    return _is_tables(old) and _is_tables(new) and len(old) == len(new)


def _is_tables(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _is_long(value: Any) -> bool:
    """Whether it is too much for one line."""
    return len(repr(value)) > 100


def _with_heading(value: Any) -> Any:
    if _is_tables(value):
        tables = tomlkit.aot()
        for item in value:
            tables.append(_with_heading(item))
        return tables
    if not isinstance(value, dict):
        return _inline(value)
    table = tomlkit.table()
    for key, item in value.items():
        # A heading sends its table to the end, which changes no order if it is the last already.
        table[key] = _with_heading(item) if _is_long(item) and key == next(reversed(value)) else _inline(item)
    return table


def _inline(value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(item) for key, item in value.items()})
        return table
    if isinstance(value, list):
        items = tomlkit.array()
        items.extend(map(_inline, value))
        return items.multiline(_is_long(value) and isinstance(value[0], dict | list))
    if isinstance(value, DottedNumber):  # It stays as it was typed, for the game to question.
        return tomlkit.value(repr(value))
    if isinstance(value, float) and _LIKE_THOUSANDS.fullmatch(repr(value)):
        return tomlkit.value(f"{value!r}0")  # as an amount, 1.125 is refused, since it could mean 1125
    return value
