"""The list of drafts, with the ways to start a new one."""

from collections.abc import Mapping
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from des.app.draft import Draft
from des.app.faults import readings_of
from des.app.html import render
from des.app.opening import start_draft
from des.app.pages import pages
from des.app.storage import DamagedDraft, DataFolder, DraftFolder
from des.app.typed import as_value, tidy
from des.app.worker import Fault
from des.core.errors import InputError
from des.core.toml_writer import as_toml
from des.files.games import GameFile, preset_text, presets
from des.games import game_class

MY_GAMES = "games"


@cache
def presets_by_kind() -> dict[str, dict[str, str]]:
    kinds = {name: GameFile(name, preset_text(name), Path(), {}).kind for name in presets()}
    return {
        kind: {name: about for name, about in presets().items() if kinds[name] is game_class(kind)} for kind in pages()
    }


def listing(data: DataFolder) -> str:
    drafts, damaged = [], []
    for folder, draft in data.listed():
        if isinstance(draft, Draft):
            changed = datetime.fromtimestamp(folder.file.stat().st_mtime)
            drafts.append({"id": folder.id, "draft": draft, "changed": f"{changed:%d %b %Y, %H:%M}"})
        else:
            damaged.append(str(draft))
    return render("my_games", drafts=drafts, damaged=damaged, folder=data.path)


def change(data: DataFolder, act: Mapping[str, Any]) -> None:
    """Rename, copy, delete or bring back a draft. Only one that is already deleted can be erased."""
    folder = data.folder(act["key"])
    with data.lock:
        try:
            draft = folder.read()
        except DamagedDraft as damage:
            raise InputError(f"That game cannot be changed. {damage}") from None
        match act["do"]:
            case "rename":
                folder.write(draft.but(name=tidy(act["text"])[:200]))
            case "copy":
                data.copy(folder, draft.but(name=f"{draft.title} (copy)"))
            case "delete" | "undelete":
                folder.write(draft.but(is_deleted=act["do"] == "delete"))
            case "erase" if draft.is_deleted:
                folder.erase()


def new_game(data: DataFolder, kind: str, typed: Mapping[str, str]) -> DraftFolder | list[Fault]:
    """The draft that a few answers give, or else what is wrong with them."""
    starter = pages()[kind].starter
    assert starter
    fields = {field.key: field for field in starter.fields}
    try:
        answers = {key: as_value(field, typed.get(f"new@{key}", ""), key) for key, field in fields.items()}
        game = starter.make({key: value for key, value in answers.items() if value is not None})
    except InputError as errors:
        faults = []
        for error in errors.errors:
            place, label = (f"new@{error.key}", fields[error.key].label) if error.key in fields else ("", "")
            faults.append(Fault.at(place, label, error.problem, readings_of(place, typed.get(place, ""))))
        return faults
    return start_draft(data, as_toml(game), starter.title)
