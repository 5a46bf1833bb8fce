"""Names in users' tables, which are one name whatever their case and spacing."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from des.tables.columns import Column


def tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def name_key(name: str) -> str:
    """A name without its case, spacing or style of apostrophe."""
    return tidy(name).casefold().replace(" ", "").replace("\u2019", "'")


def is_among(column: Column, names: Sequence[str]) -> np.ndarray:
    """A name such as "* Total" stands for all that end so."""
    keys, endings = set(map(name_key, names)), tuple(name_key(name[1:]) for name in names if name.startswith("* "))
    if not keys:
        return np.zeros(len(column.rows), bool)
    return column.each(lambda text: (key := name_key(text)) in keys or key.endswith(endings), bool)


def names_in(column: Column) -> list[str]:
    column.refuse_failures()
    column.refuse(column.equals(""), "is missing.")
    return column.each(tidy, object).tolist()


def distinct_names(column: Column) -> tuple[list[str], np.ndarray]:
    """The names as first spelt, in order of appearance, and each row's place among them."""
    first: dict[str, tuple[int, str]] = {}
    places = [first.setdefault(name_key(name), (len(first), name))[0] for name in names_in(column)]
    return [name for _, name in first.values()], np.array(places)
