"""Rewrite the tables of keys and of tools in each game's reference page, from the declarations: `make reference`.

A table stands between `<!-- keys: pool -->` or `<!-- tools -->` and `<!-- end -->`. After `keys:` come the names of
tables, which stand for their own keys, or of single keys. A dot is the top of the file.
"""

import ast
import inspect
import json
import re
from collections.abc import Callable, Iterator
from datetime import date
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from des.core.declarations import Mechanic, alternatives, declaration, keys_known, owner, tables_in
from des.games import GAMES, game_class

PAGES = {kind: Path(__file__).with_name(f"{kind}-reference.md") for kind in GAMES}
MARKED = re.compile(r"(<!-- (?:keys: (?P<names>.+?)|tools) -->\n).*?(<!-- end -->)", re.DOTALL)
_TYPES = {bool: "`true` or `false`", int: "whole number", float: "number", str: "text", date: "date"}
_LISTS = {"table": "list of tables", "text": "list of names", "whole number or date or text": "list of days"}
_BOUNDS = {"gt": "above", "ge": "from", "lt": "below", "le": "up to"}


def rewritten(kind: str) -> str:
    game = game_class(kind)

    def fill(found: re.Match[str]) -> str:
        table = _key_table(game, found["names"].split()) if found["names"] else _tool_table(game)
        return f"{found[1]}\n{table}\n{found[3]}"

    return MARKED.sub(fill, PAGES[kind].read_text(encoding="utf-8"))


def keys_meant(game: Any, name: str) -> list[str]:
    """The dotted keys that a name in a marker stands for."""
    table = "" if name == "." else name
    return [key for key in keys_known(game) if key.rpartition(".")[0] == table] or [name]


def _key_table(game: Any, names: list[str]) -> str:
    rows = []
    for key in (key for name in names for key in keys_meant(game, name)):
        table, name = owner(game, key)
        declared, field = declaration(table, name), table.model_fields[name]
        shown = key.removeprefix(f"{names[0]}.") if len(names) == 1 else key
        # A form parts a list's items by commas, which is not how a file is written.
        meaning = re.sub(",? with commas between", "", f"{declared.help} {_docstring(table, name)}")
        values = _values(field.rebuild_annotation(), declared.unit)
        rows.append([f"`{shown}`", declared.label, values, _default(field, declared.implied), meaning.strip()])
    return _markdown(["key", "in the app", "values", "default", "meaning"], rows)


def _tool_table(game: Any) -> str:
    tools = import_module(f"{game.__module__.removesuffix('.game')}.spec.mechanics").TOOLS
    keys_by_mechanic: dict[Mechanic, list[str]] = {}
    for key in keys_known(game):
        declared = declaration(*owner(game, key))
        for mechanic in filter(None, [declared.mechanic, declared.if_several]):
            keys_by_mechanic.setdefault(mechanic, []).append(key)
    rows = []
    for mechanic, keys in keys_by_mechanic.items():
        if not set(tools) <= set(mechanic.handled_by):
            named = (re.sub(r"\.(low|likely|high)$", "", key) for key in keys if key.rpartition(".")[0] not in keys)
            outermost = ", ".join(f"`{key}`" for key in dict.fromkeys(named))
            rows.append(
                [mechanic.label, outermost, *("yes" if tool in mechanic.handled_by else "no" for tool in tools)]
            )
    return _markdown(["a game with", "keys", *(re.sub("^(the|a) ", "", tool.lower()) for tool in tools)], rows)


def _markdown(headings: list[str], rows: list[list[str]]) -> str:
    head, *body = (f"| {' | '.join(row)} |\n" for row in [headings, *rows])
    return head + "|---" * len(headings) + "|\n" + "".join(body)


def _docstring(table: Any, name: str) -> str:
    """The text under a key's declaration, which Python does not keep."""
    declaring = next(base for base in table.__mro__ if name in inspect.get_annotations(base))
    statements = ast.parse(inspect.getsource(declaring)).body[0].body  # type: ignore[attr-defined]
    for statement, after in pairwise(statements):
        if (
            isinstance(statement, ast.AnnAssign)
            and ast.unparse(statement.target) == name
            and isinstance(after, ast.Expr)
        ):
            return " ".join(ast.literal_eval(after.value).split())
    return ""


def _default(field: FieldInfo, implied: Any) -> str:
    if field.is_required():
        return "required"
    default = field.default if implied in (None, "") else implied
    if isinstance(default, float):
        return f"`{default:g}`"
    return f"`{json.dumps(default)}`" if isinstance(default, int | str) else ""


def _values(annotation: Any, unit: str = "") -> str:
    """A type in words, with its limits."""
    limits = dict(_limits(annotation))
    kinds = alternatives(annotation)
    words = " or ".join(_type_in_words(kind) for kind in kinds) + (f" of {unit}" if unit else "")
    bounds = [f"{word} {_number(limits[bound])}" for bound, word in _BOUNDS.items() if bound in limits]
    if bounds:
        words += " " + " and ".join(bounds).replace(" and up to", " to" if "ge" in limits else " and up to")
    if "max_length" in limits:
        words += f", at most {_number(limits['max_length'])}{' characters' if kinds == [str] else ''}"
    return words


def _type_in_words(kind: Any) -> str:
    origin = get_origin(kind)
    if origin is Literal:
        return ", ".join(f'`"{value}"`' for value in get_args(kind))
    if origin is tuple:
        item = _values(get_args(kind)[0])
        return _LISTS.get(item, f"list ({item})")
    if origin is Callable:
        return "Python function"
    if origin is dict or any(tables_in(kind)):
        return "table"
    return next((_TYPES[base] for base in kind.__mro__ if base in _TYPES), "file")


def _limits(annotation: Any) -> Iterator[tuple[str, float]]:
    """The bounds and lengths on a type itself, and not on its items."""
    if get_origin(annotation) is Annotated:
        inner, *notes = get_args(annotation)
        yield from _limits(inner)
        for note in notes:
            for limit in note.metadata if isinstance(note, FieldInfo) else [note]:
                yield from ((name, getattr(limit, name)) for name in (*_BOUNDS, "max_length") if hasattr(limit, name))
    elif alternatives(annotation) != [annotation]:
        for member in get_args(annotation):
            yield from _limits(member)


def _number(value: float) -> str:
    return {10**9: "10⁹", 10**12: "10¹²"}.get(int(value), f"{value:,.15g}")


if __name__ == "__main__":
    for kind, page in PAGES.items():
        page.write_text(rewritten(kind), encoding="utf-8")
