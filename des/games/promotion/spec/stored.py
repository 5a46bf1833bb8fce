"""Matching a game with a saved result, which keeps the pool that it was run with.

Earlier releases did not round a margin up to whole tickets, and their presets gave a count where they now say "all".
The result's table of pieces holds the print order that was really used.
"""

from typing import Any

from des.core.errors import InputError
from des.games.promotion.spec.promotion import PromotionSpec

Description = dict[str, Any]
Tables = dict[str, dict[str, Any]]
"""A saved result's tables, each with its `labels`."""


def keys_as_run(description: Description, tables: Tables) -> dict[str, Any]:
    """The keys to set in a saved game, so that it has the pool that it was run with."""
    if "margin" not in description.get("pool", {}):
        return {}
    printed = sum(tables["pieces"]["labels"]["printed"])
    ticket_size = description.get("tickets", {}).get("pieces", 1)
    return {"pool.size": printed} if printed % ticket_size else {}


def described_as(game: PromotionSpec, saved: Description, tables: Tables) -> Description:
    """The game's description, with the saved pool and releases if they are only another way to write its own."""
    own, as_run = game.describe(), keys_as_run(saved, tables)
    if own == saved and as_run:
        raise InputError(
            f"the saved runs had a pool of {as_run['pool.size']:,} pieces, and a margin now orders whole tickets. "
            f"To add to them, give pool.size = {as_run['pool.size']} in its place. Or choose another folder.",
            "pool.margin",
        )
    spelling = {key: saved[key] for key in ("pool", "releases") if key in saved and key in own}
    if own | spelling == own:
        return own
    try:
        respelt = game.vary(spelling | ({"pool": {"size": as_run["pool.size"]}} if as_run else {}))
    except InputError:
        return own
    is_same = respelt.print_order == game.print_order and _held_back(respelt) == _held_back(game)
    return own | spelling if is_same else own


def _held_back(game: PromotionSpec) -> list[tuple[int, int, int]]:
    return [(day, piece, copies) for day, piece, copies in game.release_schedule if day > 1]
