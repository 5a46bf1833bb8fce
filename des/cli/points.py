"""The options that say which settings to try."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import des
from des.cli import options as o
from des.core.errors import InputError

Vary = Annotated[list[str] | None, Option(metavar="KEY=VALUES", help="Values to try: a,b,c or 1..20 or 0..1:0.25.")]
Point = Annotated[list[str] | None, Option(metavar="KEY=VALUE,...", help="One setting to try: days=7,pool.size=500.")]
Points = Annotated[Path | None, Option(metavar="FILE", help="A CSV file or workbook: a column a key, a row a point.")]

_TOKEN = re.compile(r'"[^"]*"|.', re.DOTALL)
_BOUNDS = re.compile(r"\s*(-?[\d.]*\d(?:e-?\d+)?)\s*(?:\.\.|:)\s*(-?\.?\d+(?:\.\d+)?(?:e-?\d+)?)\s*")


def gathered(vary: list[str] | None, point: list[str] | None, file: Path | None) -> list[dict[str, Any]]:
    """Each listed point, with every combination of the --vary values."""
    from des.experiments.points import points_of
    from des.files.points import read_points

    listed = [*map(_point, point or ()), *(read_points(file) if file else ())]
    if not (listed or vary):
        raise InputError("say what to try, with --vary KEY=a,b,c, --point or --points.")
    grid = points_of(o.grid(vary)) if vary else [{}]
    if twice := grid[0].keys() & {key for each in listed for key in each}:
        raise InputError(f"{min(twice)} is set by a point too.", "--vary")
    return points_of(each | more for each in listed or [{}] for more in grid)


def _point(text: str) -> dict[str, Any]:
    """Commas part the keys, unless they are in quotes or brackets."""
    parts, depth = [""], 0
    for token in _TOKEN.findall(text):
        depth += (token in "[{") - (token in "]}")
        if token == "," and not depth:
            parts.append("")
        else:
            parts[-1] += token
    pairs = o.pairs(parts, "--point", "KEY=VALUE,KEY=VALUE")
    return {key: o.parse_value(value, key) for key, value in pairs.items()}


def bounds(vary: list[str] | None) -> dict[str, Sequence[Any]]:
    found: dict[str, Sequence[Any]] = {}
    for key, text in o.pairs(vary, "--vary", "KEY=LOW..HIGH").items():
        if ends := _BOUNDS.fullmatch(text):
            found[key] = [o.parse_value(end, key) for end in ends.groups()]
        else:
            found[key] = o.grid([f"{key}={text}"])[key]
        numbers = [value for value in found[key] if type(value) in (int, float)]
        if len(found[key]) < 2 or (len(numbers) == len(found[key]) == 2 and not ends) or (ends and len(numbers) < 2):
            raise InputError(
                f'write bounds, such as 7..28, or choices that are not just two numbers, not "{text}".', key
            )
    if not found:
        raise InputError("say what to vary, with --vary KEY=LOW..HIGH.")
    return found


def load_for(
    game: str,
    settings: list[str] | None,
    points: Sequence[Mapping[str, Any]],
    table: str | None = None,
    metrics: list[str] | None = None,
    engine: str = "auto",
) -> Any:
    """The game that the points change, once it is known to have the metrics that are to be printed."""
    from des.experiments.sweep import check_first

    try:
        model = des.load(game, o.changes(settings))
    except InputError:  # the settings may need the varied keys
        model = des.load(game, o.changes(settings) | dict(points[0]))
    check_first(model, points, table, metrics or [], engine)
    return model
