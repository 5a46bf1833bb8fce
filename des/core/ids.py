"""Keeping customers' ids, which may be email addresses, out of everything that describes a game."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

_MOST_SETTINGS = 20  # a longer list is data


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
    if node.get("game") == "function" and "parameters" in node:
        node = node | {"parameters": without_long_texts(node["parameters"])}
    return {key: without_ids(item) for key, item in node.items()}


def without_long_texts(parameters: dict[str, Any]) -> dict[str, Any]:
    """A function's parameters, with a count and a hash in place of each long list or dict that holds text."""

    def hidden(node: Any) -> Any:
        if not isinstance(node, list | dict):
            return node
        if len(node) > _MOST_SETTINGS:
            text = json.dumps(without_ids(node))
            return {"items": len(node), "hash": hash_of_ids([text])} if '"' in text else node
        return list(map(hidden, node)) if isinstance(node, list) else {key: hidden(x) for key, x in node.items()}

    return {key: hidden(without_ids(value)) for key, value in parameters.items()}
