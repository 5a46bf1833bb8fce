"""A print order that fills itself: some pieces share evenly what the exact counts of the others leave."""

from collections.abc import Mapping
from typing import Any

from des.core.errors import InputError, Mend, at_key
from des.core.spec import refuse_dotted
from des.games.promotion.spec.parts import Pool
from des.games.promotion.spec.pieces import is_rest, pieces_meant, spelt_out


def with_rest_shared(data: dict[str, Any]) -> dict[str, Any]:
    """A game's data with a count for each such piece. The pool names them, so that they follow later changes."""
    pieces, pool = data.get("pieces"), data.get("pool")
    if isinstance(pool, Pool):
        pool = {key: value for key, value in pool if key in pool.model_fields_set}
    if not isinstance(pieces, Mapping) or not isinstance(pool, Mapping | None):
        return data
    counts = {name: line.get("each") if isinstance(line, Mapping) else line for name, line in pieces.items()}
    if not (any(map(is_rest, counts.values())) or (pool and pool.get("rest"))):
        return data
    with at_key("pieces"):
        lines = spelt_out(pieces)
    if not pool or pool.get("size") is None:
        mend = Mend("Say how many pieces to print", "pool.size")
        raise InputError('"rest" needs a set number of pieces to print, of which it is the rest.', "pieces", mend)
    with at_key("pool"):
        checked = Pool(**pool)
    with at_key("pool.rest"):
        named = set(pieces_meant(checked.rest or (), lines))
    rest = [name for name, count in lines.items() if is_rest(count) or name in named]
    exact = sum(_exact_count(name, count) for name, count in lines.items() if name not in rest)
    each, over = divmod((checked.size or 0) - exact, len(rest))
    if each < 1:
        problem = f"the exact counts come to {exact:,}, so printing the rest too takes at least {exact + len(rest):,}."
        raise InputError(f"{problem} Raise it, or lower them.", "pool.size")
    shared = {name: each + (place < over) for place, name in enumerate(rest)}
    return data | {"pieces": lines | shared, "pool": {**pool, "rest": rest}}


def _exact_count(name: str, count: Any) -> int:
    with at_key(f"pieces.{name}"):
        refuse_dotted(count)
        if isinstance(count, str | bool) or not hasattr(count, "__float__") or not float(count).is_integer():
            raise InputError(f'must be a whole count, since other pieces are the "rest", not {count!r:.60}.')
    return int(count)
