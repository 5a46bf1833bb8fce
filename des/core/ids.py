"""Keeping customers' ids, which may be email addresses, out of everything that describes a game."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any


def hash_of_ids(ids: Iterable[Any]) -> str:
    """One hash of them all. A hash of each would let anyone test whether an address is among them."""
    return hashlib.sha256(json.dumps(list(map(str, ids))).encode()).hexdigest()[:16]


def without_ids(node: Any) -> Any:
    """JSON data in which each record of players has their count and a hash, in place of their ids."""
    if isinstance(node, list):
        return [without_ids(item) for item in node] if node and isinstance(node[0], dict | list) else node
    if not isinstance(node, dict):
        return node
    if {"ids", "player", "day"} <= node.keys() and isinstance(ids := node["ids"], list):
        rows = {key: column for key, column in node.items() if key != "ids"}
        return {"players": len(ids), "ids_hash": hash_of_ids(ids), **rows}
    return {key: without_ids(item) for key, item in node.items()}
