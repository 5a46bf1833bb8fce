"""The Shiny app: one session for each browser tab. Shiny carries the messages and the uploads."""

import hashlib
import shutil
import tempfile
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from shiny import App, Inputs, Outputs, Session, reactive, ui

import des
from des.app import my_games
from des.app.editor import Act, Editor
from des.app.html import DOWNLOADS, render
from des.app.my_games import MY_GAMES
from des.app.opening import has_game, open_named, open_uploaded, start_draft
from des.app.pages import pages
from des.app.results import RESULTS, ResultsPage
from des.app.storage import DamagedDraft, DataFolder, DraftFolder
from des.app.version import file_name
from des.core.errors import InputError
from des.files import saved
from des.files.games import preset_text
from des.files.python_models import is_python
from des.present.tools import OVERVIEW
from des.tables.sources import MAX_BYTES

_LOOK_AGAIN = 0.5  # So many seconds pass before a tab shows what another has changed.


def first_view(source: str | None, data: DataFolder) -> Act:
    """What a tab shows when its address names nothing. A game on the command line becomes the latest draft."""
    if source is None:
        return {}
    if saved.is_saved(source):
        return {"name": RESULTS, "typed": {"folder": source}}
    if is_python(source):
        raise InputError(f"the app runs no code. Save the runs with: des run {source} --out DIR. Then: des app DIR")
    open_named(data, source)
    return {}


def shiny_app(first: Act, data: DataFolder, scratch: Path) -> App:
    sources = sorted(Path(des.__file__).parent.rglob("*.py"))
    edition = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()

    def server(input: Inputs, output: Outputs, session: Session) -> None:
        tab = BrowserSession(session, first, data, Path(tempfile.mkdtemp(dir=scratch)), edition)

        @reactive.effect
        @reactive.event(input.act)
        async def _act() -> None:
            await tab.act(input.act())

        @reactive.effect
        @reactive.event(input.upload)
        async def _upload() -> None:
            files = {file_name(upload["name"]): Path(upload["datapath"]) for upload in input.upload()}
            await tab.act({"do": "upload"}, files)

        @reactive.effect
        async def _catch_up() -> None:
            reactive.invalidate_later(_LOOK_AGAIN)
            await tab.catch_up()

    chooser = str(ui.input_file("upload", "Files to upload", multiple=True))
    names = {"overview": OVERVIEW, "most_bytes": MAX_BYTES, "presets": my_games.presets_by_kind()}
    assets = {"/static": Path(__file__).with_name("static"), f"/{DOWNLOADS}": data.answers}
    return App(ui.page_html(render("page", pages=pages(), chooser=chooser, **names)), server, static_assets=assets)


class BrowserSession:
    """Hands what the user does to the page that it is for, and moves between pages."""

    def __init__(self, session: Session, first: Act, data: DataFolder, scratch: Path, edition: str) -> None:
        self._session, self._first, self._data, self._scratch = session, first, data, scratch
        self._editors = {kind: Editor(partial(self._send, kind), kind, data, scratch, edition) for kind in pages()}
        self._results = ResultsPage(partial(self._send, RESULTS))
        self._page, self._upload_for = "", ""
        session.on_ended(self._close)

    def _close(self) -> None:
        for editor in self._editors.values():
            editor.close()
        self._results.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    async def _send(self, page: str, kind: str, message: dict[str, Any]) -> None:
        await self._session.send_custom_message(kind, {"page": page, **message})

    async def catch_up(self) -> None:
        if self._page in self._editors:
            await self._editors[self._page].catch_up()

    async def act(self, act: Act, files: dict[str, Path] | None = None) -> None:
        try:
            await (self._upload(files) if files else self._do(act))
        except InputError as error:
            await self._tell(error.problem)
        except OSError as error:
            await self._tell(f"That could not be saved ({error.strerror}).")

    async def _tell(self, notice: str) -> None:
        if not self._page:
            await self._show({"name": MY_GAMES})
        await self._send(self._page, "notice", {"notices": [notice]})

    async def _do(self, act: Act) -> None:
        match act["do"]:
            case "show":
                await self._show(act if act.get("name") or act.get("key") else self._first)
            case "choose":
                self._upload_for = act.get("key", "")
            case "preset":
                await self._open(start_draft(self._data, preset_text(act["name"]), act["name"]))
            case "new":
                made = my_games.new_game(self._data, act["name"], act["typed"])
                faults = [asdict(fault) for fault in made] if isinstance(made, list) else []
                await self._send(MY_GAMES, "panel", {"panel": "new", "faults": faults, "stale": {}, "share": None})
                if isinstance(made, DraftFolder):
                    await self._open(made)
            case _ if act["page"] == MY_GAMES:
                my_games.change(self._data, act)
                if not act.get("isTyping"):
                    await self._show({"name": MY_GAMES})
            case _ if act["page"] == RESULTS:
                await self._results.act(act)
            case _:
                await self._editors[act["page"]].act(act)

    async def _show(self, view: Act) -> None:
        """A draft by its `key`, a page by its `name`, or else the latest draft."""
        name = view.get("name")
        if name == RESULTS:
            await self._go_to(RESULTS)
            await self._results.act({"do": "show", "typed": view.get("typed")})
        elif name == MY_GAMES:
            await self._send(MY_GAMES, "fill", {"slot": "list", "html": my_games.listing(self._data)})
            await self._go_to(MY_GAMES)
        elif (key := view.get("key")) and not (name and self._is_gone(key)):
            await self._open(self._data.folder(key), view.get("tab", ""))
        else:
            await self._open_latest(name if name in pages() else None)

    def _is_gone(self, key: str) -> bool:
        try:
            return self._data.folder(key).read().is_deleted
        except DamagedDraft:
            return True

    async def _open_latest(self, kind: str | None) -> None:
        preset = pages()[kind or next(iter(pages()))].preset
        damaged = [draft for _, draft in self._data.listed()[:1] if isinstance(draft, DamagedDraft)]
        await self._open(self._data.latest(kind) or start_draft(self._data, preset_text(preset), preset))
        if damaged:
            await self._tell(f"Your last game cannot be opened. {damaged[0]}")

    async def _open(self, folder: DraftFolder, tab: str = "") -> None:
        if not folder.file.exists():
            raise InputError("That game is no longer among your games.")
        try:
            kind = folder.read().work.version.kind
            await self._editors[kind].open(folder, tab)
        except DamagedDraft as damage:
            raise InputError(f"That game cannot be opened. {damage}") from None
        await self._go_to(kind)

    async def _go_to(self, page: str) -> None:
        self._page = page
        await self._send(page, "show", {})

    async def _upload(self, files: dict[str, Path]) -> None:
        """A game starts a new draft. Spreadsheets alone are for the game on the page."""
        key, self._upload_for = self._upload_for, ""
        if self._page in self._editors and (key or not has_game(files)):
            await self._editors[self._page].attach(files, key)
        else:
            await self._open(open_uploaded(self._data, files))
