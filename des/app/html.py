"""Forms and documents as the app's HTML."""

import secrets
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from des.app.draft import cell, file_name
from des.core.errors import Mend
from des.present.blocks import Offer
from des.present.render.html import templates
from des.present.tools import Download

DOWNLOADS = "downloads"


def render(template: str, **names: Any) -> str:
    environment = templates(__package__)
    environment.globals |= {"cell": cell, "file_name": file_name}
    return environment.get_template(f"{template}.html").render(names)


@dataclass(frozen=True)
class Fill:
    """What a place on the page now holds."""

    slot: str
    html: str
    offers: list[Mapping[str, Any]] = field(default_factory=list)
    """The changes that its buttons make, in order."""


class Link(NamedTuple):
    """To a file that is ready to download."""

    label: str
    address: str
    file_name: str


def saved(download: Download, answer: object, store: Path, game_name: str) -> Link:
    path = Path(DOWNLOADS, secrets.token_hex(8), game_name + download.ending)
    (store / path).parent.mkdir()
    download.save(answer, store / path)
    return Link(download.label, quote(path.as_posix()), path.name)


def fill(slot: str, parts: Iterable[object], typed: Mapping[str, str] | None = None) -> Fill:
    """Each part is a document, a block, a Link, or a field, whose text is in `typed`."""
    offers: list[Mapping[str, Any]] = []

    def offer(block: Offer) -> Markup:
        offers.append(block.changes)
        button = '<button type="button" class="primary offer" data-do="offer" data-name="{}" data-row="{}">{}</button>'
        return Markup(button).format(slot, len(offers) - 1, block.label)

    def advice(mend: Mend) -> str:
        return f"{mend.words}."

    names = {"slot": slot, "typed": typed or {}, "front": "app", "advice": advice, "offer": offer}
    return Fill(slot, render("screen", parts=list(parts), **names), offers)
