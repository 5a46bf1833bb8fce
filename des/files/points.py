"""A spreadsheet of the settings to try."""

from pathlib import Path
from typing import Any

from des.core.errors import InputError
from des.core.spec import DottedNumber
from des.files.toml_text import parse_value
from des.tables.columns import Column
from des.tables.numbers import is_number
from des.tables.reader import read_plain
from des.tables.table import InputTable


def read_points(path: Path) -> list[dict[str, Any]]:
    """A point for each row. The headings are keys, and a blank cell leaves its key as it is."""
    table = read_plain(path, "a key over each column")
    columns = [column for column in table.columns if column.heading or not column.equals("").all()]
    keys = [column.heading for column in columns]
    if "" in keys or len(set(keys)) < len(keys):
        raise InputError(f"{path} needs a different key over each column, but has: {', '.join(keys)!r:.200}.")
    table.tell(f"settings of {', '.join(keys):.200}")
    rows = zip(*(_values(table, column) for column in columns), strict=True)
    return [{key: value for key, value in zip(keys, row, strict=True) if value is not None} for row in rows]


def _values(table: InputTable, column: Column) -> list[Any]:
    texts = column.texts.take(column.codes).to_pylist()
    numeric = column.matches(r".*\d.*") & [is_number(text) for text in texts]
    numbers = iter(table.numbers([column.only(numeric)])[0].tolist() if numeric.any() else ())
    return [
        _number(text, next(numbers)) if yes else parse_value(text) for text, yes in zip(texts, numeric, strict=True)
    ]


def _number(text: str, value: float) -> float:
    """A spreadsheet's 50.000 is as doubtful, for a count or a sum of money, as one that is typed."""
    if isinstance(typed := parse_value(text), DottedNumber) and typed == value:
        return typed
    return int(value) if value.is_integer() else value
