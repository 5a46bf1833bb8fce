"""Between the text in a field and its value in a game file."""

import csv
from contextlib import suppress
from datetime import date
from typing import Any

from des.files.toml_text import parse_value
from des.present.forms import Field


def as_text(field: Field, value: Any) -> str:
    if field.kind == "choice" and isinstance(value, str):
        return "-".join(value.casefold().replace("_", " ").split())
    if field.kind == "file" and not isinstance(value, str):
        return ""
    if field.kind == "groups" and isinstance(value, list):
        return "; ".join(map(_text, value))
    return _text(value, listed=field.kind == "names")


def _text(value: Any, listed: bool = False) -> str:
    if isinstance(value, list):
        return ", ".join(_text(item, listed=True) for item in value)
    if isinstance(value, bool):
        return str(value).lower()
    if listed and isinstance(value, str) and (set(value) & set(',"') or value != value.strip()):
        return '"' + value.replace('"', '""') + '"'
    return "" if value is None else str(value)


def as_value(field: Field, text: str, key: str) -> Any:
    """None for a blank. What cannot be read stays text, for the game's own checks to explain."""
    if not text.strip():
        return None
    match field.kind:
        case "number" | "value":
            return parse_value(text, key)
        case "switch":
            return None if text == (field.default or "false") else text == "true"
        case "names" | "several":
            return _items(text)
        case "values":
            return [parse_value(item, key) for item in _items(text)]
        case "groups":
            return [[parse_value(item, key) for item in _items(part)] for part in text.split(";") if part.strip()]
        case "date":
            with suppress(ValueError):
                return date.fromisoformat(text)
    return text


def _items(text: str) -> list[str]:
    """Parted by commas. Double quotes protect a name that holds one."""
    (items,) = csv.reader([" ".join(text.splitlines())], skipinitialspace=True)
    return [item if f'"{item}"' in text else item.strip() for item in items if item.strip()]
