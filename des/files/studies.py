"""Finding the points of a saved sweep or comparison, with the values that their folders' names stand for."""

import json
from numbers import Real
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from des.experiments.folder import Folder
from des.experiments.points import Point, value_in
from des.experiments.subfolders import in_words, name_of, saved_parts, spelt

_WORDS = {"True": True, "False": False, "None": None}


def saved_points(folder: Folder) -> list[tuple[Point, Folder]]:
    """A comparison's games in their own order, and a sweep's points by their values. Failed points are left out."""
    manifest = folder.manifest()
    study, found = manifest["game"], []
    parts, planned = _parts(folder, study), manifest.get("planned", [])
    for name in sorted(parts, key=lambda name: [*planned, name].index(name)) if "games" in study else parts:
        part = parts[name]
        if name not in manifest.get("failures", ()):
            found.append((_point(Path(name), part.manifest()["game"] if "keys" in study else None), part))
    if "games" in study and planned:
        return found
    if "games" in study:  # earlier releases did not list the games' names
        return sorted(found, key=lambda pair: (study["games"] + [game := pair[1].manifest()["game"]]).index(game))
    return sorted(found, key=lambda pair: [_rank(value) for value in pair[0].values()])


def unplayed(folder: Folder) -> list[str]:
    """The settings that a study set out to play, and of which it has no runs, in words."""
    manifest = folder.manifest()
    parts, failures = _parts(folder, manifest["game"]), manifest.get("failures", ())
    wanted = [name for name in dict.fromkeys([*manifest.get("planned", ()), *parts]) if name not in failures]
    return [in_words(name) for name in wanted if name not in parts or not parts[name].read(0)]


def _parts(folder: Folder, study: dict[str, Any]) -> dict[str, Folder]:
    parts = saved_parts(folder, len(study.get("keys", ["game"])))
    return {name_of(part.path.relative_to(folder.path), study.get("keys")): part for part in parts}


def _point(name: Path, description: dict[str, Any] | None) -> Point:
    """With no description, the values are names."""
    pairs = ((unquote(key), text) for key, _, text in (part.partition("=") for part in name.parts))
    return {key: _value(text, value_in(description, key)) if description else unquote(text) for key, text in pairs}


def _value(text: str, held: Any) -> Any:
    """The model's own value, if the folder is named for it: that tells the text "7" from 7. A game may respell it."""
    if spelt(held) == text or (isinstance(held, dict) and "ids_hash" in held):  # whose name the lost ids decided
        value = held
    else:
        try:
            value = json.loads(unquote(text))
        except ValueError:
            value = _WORDS.get(text, unquote(text))
    if isinstance(value, dict) and value.keys() == {"python", "hash"}:
        return f"{value['python']}-{value['hash'][:6]}"
    return float(value) if value in ("inf", "-inf", "nan") else value


def _rank(value: Any) -> tuple[bool, Any]:
    return (False, value) if isinstance(value, Real) else (True, str(value))
