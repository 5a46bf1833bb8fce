"""A party as the text of a game file."""

from typing import Any

from des.core.errors import InputError
from des.core.toml_writer import as_toml
from des.games.white_elephant.game import WhiteElephant


def game_file(game: WhiteElephant) -> str:
    """The whole game, in the keys that are not at their defaults."""
    if game.own_functions:
        raise InputError("a game file cannot hold your own Python functions. Keep this game in Python.")
    keys = _differing(game.describe(), WhiteElephant(players=game.players).describe())
    strategies = keys.get("strategies", {})
    if "default" in strategies:
        strategies["default"] = _in_short(game.describe()["strategies"]["default"])
    if "seats" in strategies:
        strategies["seats"] = {seat: _in_short(strategy) for seat, strategy in strategies["seats"].items()}
    return as_toml({"game": game.game, "players": game.players, **keys})


def _differing(keys: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _differing(value, defaults.get(key, {})) if isinstance(value, dict) else value
        for key, value in keys.items()
        if value != defaults.get(key)
    }


def _in_short(strategy: dict[str, Any]) -> Any:
    return strategy["name"] if len(strategy) == 1 else strategy
