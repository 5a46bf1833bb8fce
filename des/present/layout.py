"""Laying out a form. A layout says where each control goes, and the key's declaration says all the rest."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any, Literal, cast, get_args, get_origin

from des.core.declarations import Declaration, alternatives, declaration, owner, tables_in
from des.present.forms import Field, Group, Kind, Rows, When

_KINDS: dict[Any, Kind] = {bool: "switch", int: "number", float: "number", str: "text", date: "date", Path: "file"}
_KINDS_OF_LISTS: dict[Kind, Kind] = {"text": "names", "choice": "several", "names": "groups", "values": "groups"}
"""By the kind of control that one item would have."""


@dataclass(frozen=True)
class Form:
    """Makes the controls for the dotted keys of a spec: a game, a row of one of its lists, or a tool's arguments."""

    spec: Any

    def field(self, key: str, when: When | None = None) -> Field:
        table, name = owner(self.spec, key)
        declared, field = declaration(table, name), table.model_fields[name]
        kind = _kind(declared, field.annotation)
        default = _as_text(field.default if declared.implied is None else declared.implied)
        choices = dict(declared.choices) or {value: value for value in _literals(field.annotation, kind)}
        if kind == "choice" and not default:
            choices = {"": ""} | choices
        conditions = {**(when or {}), **dict.fromkeys(self._switches(key), ())}
        return Field(key, declared.label, declared.help, kind, default, choices, conditions, declared.names_from)

    def _switches(self, key: str) -> Iterator[str]:
        """The keys, if any, without one of which the rest of this one's table does not apply."""
        table, name = owner(self.spec, key)
        for other in () if declaration(table, name).switches_on else table.model_fields:
            if declaration(table, other).switches_on:
                yield key.removesuffix(name) + other

    def fields(self, *keys: str, when: When | None = None) -> list[Field]:
        """A table stands for all the keys inside it, and a tool's `tuple[float, float]` for its two ends."""
        found = []
        for key in self._inputs(keys):
            field = self.field(key, when)
            if tuple[float, float] in self._types(key):
                found.append(replace(field, label=f"{field.label}, from", kind="number"))
                found.append(replace(field, key=f"{key}_most", label=f"{field.label}, to", kind="number"))
            else:
                found.append(field)
        return found

    def way(self, key: str, choices: Mapping[str, str], default: str) -> Field:
        """The choice among a table's rival keys."""
        declared = declaration(*owner(self.spec, key))
        return Field(f"?{key}", declared.label, declared.help, "way", default, choices)

    def rows(
        self, key: str, noun: str, *columns: str | Field, first: Sequence[str] = (), row: Any = None, **layout: Any
    ) -> Rows:
        """A grid with these columns. A row's other keys are folded away under it, from those listed `first`.

        The names in a mapping, and its plain values, are not keys, so their columns are given as Fields. `row` is
        the spec of a row, where the key's type does not tell. `layout` is passed on to Rows.
        """
        declared = declaration(*owner(self.spec, key))
        held = self._types(key)[-1]
        row = row or next(tables_in(held), None)
        shown = [Form(row).field(column) if isinstance(column, str) else column for column in columns]
        others = Form(row).fields(*dict.fromkeys([*first, *row.model_fields])) if row else []
        more = [field for field in others if field.key not in [column.key for column in shown]]
        return Rows(key, declared.label, declared.help, noun, shown, more, keyed=get_origin(held) is dict, **layout)

    def with_the_rest(self, groups: Sequence[Group]) -> list[Group]:
        """These groups, and then one for any keys that they do not place."""
        placed = set()
        for group in groups:
            for control in group.controls:
                placed.add(control.key)
                if isinstance(control, Field) and control.kind == "way":
                    placed.update(control.choices)
        rest = [self._control(key) for key in self._inputs(self.spec.model_fields) if key not in placed]
        return [*groups, Group("Other settings", rest, rare=True)] if rest else list(groups)

    def _control(self, key: str) -> Field | Rows:
        held = self._types(key)[0]
        row = next(tables_in(held), None)
        first_key = [next(iter(row.model_fields))] if row else []
        if get_origin(held) is not dict:
            return self.rows(key, "row", *first_key) if row else self.field(key)
        name = Field("name", "Name", "Its name.", "text")
        if row:
            return self.rows(key, "row", name, *first_key)
        return self.rows(key, "row", name, Field("value", "Value", "For that name.", "value"), short="value")

    def _inputs(self, keys: Iterable[str]) -> Iterator[str]:
        """The keys that a form can ask for, with those inside a table in place of the table."""
        for key in keys:
            held = self._types(key)[0]
            if not declaration(*owner(self.spec, key)).in_form or get_origin(held) is Callable:
                continue
            if hasattr(held, "model_fields"):
                yield from self._inputs(f"{key}.{name}" for name in held.model_fields)
            else:
                yield key

    def _types(self, key: str) -> list[Any]:
        table, name = owner(self.spec, key)
        return alternatives(table.model_fields[name].annotation)


def _kind(declared: Declaration, annotation: Any) -> Kind:
    if declared.control:
        return cast(Kind, declared.control)
    held, *others = alternatives(annotation)
    if others:
        return "value"
    if get_origin(held) is tuple:
        return _KINDS_OF_LISTS.get(_kind(declared, get_args(held)[0]), "values")
    if declared.choices or get_origin(held) is Literal:
        return "choice"
    return next((_KINDS[base] for base in getattr(held, "__mro__", ()) if base in _KINDS), "value")


def _literals(annotation: Any, kind: Kind) -> tuple[str, ...]:
    """The values of a choice whose labels were not declared."""
    if kind == "several":
        return _literals(get_args(alternatives(annotation)[0])[0], "choice")
    return get_args(alternatives(annotation)[0]) if kind == "choice" else ()


def _as_text(default: Any) -> str:
    if isinstance(default, bool):
        return "true" if default else ""
    if isinstance(default, int | float):
        return f"{default:.15g}"
    return default if isinstance(default, str) else ""
