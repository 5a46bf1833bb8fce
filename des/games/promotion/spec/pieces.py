"""Many numbered pieces in one line, and the print order."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter, field_validator

from des.core.declarations import Key
from des.core.errors import InputError, at_key, suggest, together
from des.core.spec import Number, Spec, Whole
from des.games.promotion.spec.limits import MAX_KINDS, MAX_POOL

Ratio = Annotated[Number, Field(gt=0, le=MAX_POOL)]
REST = "rest"
_RATIO: TypeAdapter[float] = TypeAdapter(Ratio)
_MOST_TOLD = 10
_RANGE = re.compile(r"(.*?)(\d{1,9}) ?\.\. ?(\d{1,9})")
_DASHED = re.compile(r"(.*?)(\d{1,9}) ?(?:-|\u2013|to) ?(\d{1,9})")


class Series(Spec):
    """`Sticker = { kinds = 682 }` stands for "Sticker 1" to "Sticker 682"."""

    kinds: Whole = Key("Numbered kinds", 'Makes a series: 682 gives "Sticker 1" to "Sticker 682".', ge=1, le=MAX_KINDS)
    each: Ratio | Literal["rest"] = Key(
        "Ratio", 'Or its printed count. "rest" shares out what is left of a set number.', default=1, implied=""
    )
    first: Whole = Key("First number", "Where the series starts.", default=1, ge=0, le=10**8)

    @field_validator("each", mode="plain")
    @classmethod
    def _ratio_or_rest(cls, given: Any) -> Any:
        return REST if is_rest(given) else _RATIO.validate_python(given)


def is_rest(count: Any) -> bool:
    return isinstance(count, str) and count.strip().casefold() == REST


def spelt_out(pieces: Any) -> Any:
    """The [pieces] table with a line for each piece."""
    if not isinstance(pieces, Mapping):
        return pieces
    lines: dict[str, Any] = {}
    for name, value in pieces.items():
        with at_key(name):
            series = Series(**value) if isinstance(value, Mapping) else None
        more = {f"{name} {series.first + n}": series.each for n in range(series.kinds)} if series else {name: value}
        if twice := more.keys() & lines.keys():
            raise InputError(f'"{min(twice)}" is listed twice, once in a numbered series. Remove or renumber one.')
        lines |= more
        if len(lines) > MAX_KINDS:
            raise InputError(f"is too long: the limit is {MAX_KINDS:,} kinds.")
    return lines


def pieces_meant(names: Iterable[str], known: Collection[str]) -> list[str]:
    """The names, with a range such as "Sticker 1..20" spelt out. Raises InputError for one that is no piece."""
    spelt = [_names_in(name, known) for name in names]
    # Of a range, only the first unknown piece is told.
    if unknown := [name for each in spelt for name in [name for name in each if name not in known][:1]]:
        raise together(InputError(f'unknown piece "{name}". {_mend(name, known)}') for name in unknown[:_MOST_TOLD])
    return [name for each in spelt for name in each]


def _names_in(name: str, known: Collection[str]) -> list[str]:
    if name not in known and (found := _RANGE.fullmatch(name)) and 0 <= int(found[3]) - int(found[2]) < MAX_KINDS:
        return [f"{found[1]}{number}" for number in range(int(found[2]), int(found[3]) + 1)]
    return [name]


def _mend(name: str, known: Collection[str]) -> str:
    if (dashed := _DASHED.fullmatch(name)) and dashed[1] + dashed[2] in known:
        return f'Write a range as "{dashed[1]}{dashed[2]}..{dashed[3]}".'
    if len(series := [piece for piece in known if re.fullmatch(rf"{re.escape(name)} \d+", piece)]) > 1:
        return f'Name one of the series, or a range, like "{series[0]}..{series[-1].rpartition(" ")[2]}".'
    return suggest(name, known)


def decimal(number: float) -> Decimal:
    """The number as it was typed: 0.1 is a tenth."""
    return Decimal(repr(number))


@lru_cache(maxsize=64)
def apportion(size: int, ratios: tuple[float, ...]) -> tuple[int, ...]:
    """Split `size` by largest remainder, with ties to the first listed."""
    weights = [Fraction(decimal(float(ratio))) for ratio in ratios]
    total = sum(weights)
    quotas = [size * weight / total for weight in weights]
    copies = [math.floor(quota) for quota in quotas]
    for index in sorted(range(len(quotas)), key=lambda i: copies[i] - quotas[i])[: size - sum(copies)]:
        copies[index] += 1
    return tuple(copies)
