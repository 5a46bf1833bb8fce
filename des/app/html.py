"""Forms and documents as the app's HTML."""

import json
import re
import secrets
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from des.app.pages import reading_fields
from des.app.version import cell, file_name
from des.core.records import json_data
from des.present.render.html import templates
from des.present.tools import Download

DOWNLOADS = "downloads"
"""The address under which the data folder's answers are served."""


def render(template: str, **names: Any) -> str:
    environment = templates(__package__)
    environment.globals |= {"cell": cell, "file_name": file_name, "reading_fields": reading_fields}
    environment.globals |= {"as_json": _json, "in_words": _in_words}
    return environment.get_template(f"{template}.html").render(names)


def _in_words(heading: str) -> str:
    """A saved result may know a column only by its name in code, such as `rules.steals_per_gift`."""
    if not re.fullmatch(r"[a-z][\w.]*", heading):
        return heading
    return heading[0].upper() + heading[1:].replace("_", " ").replace(".", ": ")


def _json(changes: Mapping[str, Any]) -> str:
    """The browser hands this text back unread, since it would put keys that are numbers in another order."""
    return json.dumps(json_data(changes))


@dataclass(frozen=True)
class Fill:
    """What a slot on the page now holds."""

    slot: str
    html: str


class Link(NamedTuple):
    """To a file that is ready to download."""

    label: str
    address: str
    file_name: str


def saved(download: Download, answer: object, folder: Path, game_name: str) -> Link:
    """`folder` lies inside a draft's answers. It holds only the latest file."""
    shutil.rmtree(folder, ignore_errors=True)
    path = folder / secrets.token_hex(8) / (game_name + download.ending)
    path.parent.mkdir(parents=True)
    download.save(answer, path)
    return Link(download.label, quote("/".join([DOWNLOADS, *path.parts[-4:]])), path.name)


def fill(slot: str, parts: Iterable[object], typed: Mapping[str, str] | None = None, tool: str = "") -> Fill:
    """Each part is a document, a block, a Link, or a field, whose text is in `typed`."""
    return Fill(slot, render("screen", parts=list(parts), slot=slot, tool=tool, typed=typed or {}, front="app"))
