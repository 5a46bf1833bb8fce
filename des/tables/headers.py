"""Finding the header row, and the meaning of its columns."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from des.tables.names import name_key
from des.tables.numbers import is_number

Names = tuple[str, ...]
"""Patterns for a column's heading, once squashed. An earlier one beats a later one."""
Places = dict[str, list[int]]
"""The columns that could play each role."""


WHO = (
    "(player|member(ship)?|customer|cust|user|patron|guest|account|card|participant|shopper|person|client|buyer"
    "|purchaser|subscriber|household|visitor|consumer|entrant|(loyalty|rewards?|club)(card|member(ship)?)?)"
)
ID = "(unique)?(id|number|no|num|nr|code|key|ref)"


def squash(heading: str) -> str:
    """A heading without its case, spacing, punctuation, bracketed remark, or a pivot table's "Sum of"."""
    heading = unicodedata.normalize("NFKC", heading).casefold().replace("#", "no")
    return re.sub(r"^sum of |(?<=\S)\s*[(\[].*?[)\]]|[\W_]", "", heading)


def is_named(pattern: str, heading: str) -> bool:
    return re.fullmatch(pattern, squash(heading[:200])) is not None


def columns_named(names: Names, headings: list[str]) -> list[int]:
    """The columns that fit the best pattern. "Player" is a name, which people may share, if "Player ID" is there."""
    squashed = {place: squash(heading[:200]) for place, heading in enumerate(headings) if heading}
    matches = ([place for place, heading in squashed.items() if re.fullmatch(name, heading)] for name in names)
    found = next(filter(None, matches), [])
    ids = [squashed[place] for place in found if re.fullmatch(WHO + ID, squashed[place])]
    return [place for place in found if not any(re.fullmatch(squashed[place] + ID, other) for other in ids)]


@dataclass(frozen=True)
class Form:
    """A table whose columns are known by their headings."""

    required: Mapping[str, Names]
    optional: Mapping[str, Names] = field(default_factory=dict)
    given: Mapping[str, str] = field(default_factory=dict)
    """The headings that the user named, by role."""

    @property
    def roles(self) -> dict[str, Names]:
        return {**self.required, **self.optional}

    def told(self, columns: Mapping[str, str | bool]) -> Self:
        """With the user's `columns`. One that is named must be there, and false takes one away."""
        given = {role: heading for role, heading in columns.items() if isinstance(heading, str)}
        roles = {role: () if role in columns else names for role, names in self.roles.items()}
        required = {role: names for role, names in roles.items() if role in self.required or role in given}
        return replace(self, required=required, optional=roles, given=given)

    def places(self, row: list[str]) -> Places:
        keys = [name_key(heading) for heading in row] if self.given else []
        named = {
            role: [i for i, key in enumerate(keys) if key == name_key(heading)] for role, heading in self.given.items()
        }
        taken = {place for found in named.values() for place in found}
        free = ["" if place in taken else heading for place, heading in enumerate(row)]
        places = {role: named.get(role) or columns_named(names, free) for role, names in self.roles.items()}
        return {role: found for role, found in places.items() if found}

    def missing(self, row: list[str]) -> list[str]:
        places = self.places(row)
        return [role for role in self.required if role not in places]

    def header(self, head: list[list[str]]) -> tuple[int, Places] | None:
        """Given a table's first rows, the header's position and places."""
        return next(((position, self.places(row)) for position, row in enumerate(head) if not self.missing(row)), None)


@dataclass(frozen=True)
class FirstRow(Form):
    """A table with any headings, in its first row."""

    least: int = 1
    """Columns."""

    def header(self, head: list[list[str]]) -> tuple[int, Places] | None:
        position, row = next(((position, row) for position, row in enumerate(head) if any(row)), (0, []))
        return (position, {}) if sum(map(bool, row)) >= self.least and not any(map(is_number, row)) else None
