"""The Shiny app: one session for each browser tab."""

import shutil
import tempfile
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shiny import App, Inputs, Outputs, Session, reactive, ui

from des.app.desks import Browsing, GameDesk, ResultsDesk, Sitting
from des.app.draft import Draft, file_name
from des.app.html import DOWNLOADS, render
from des.app.pages import pages
from des.app.panel import output_id
from des.app.playing import Bench
from des.app.results import RESULTS
from des.core.errors import InputError
from des.files import saved
from des.files.games import GameFile, preset_text, presets
from des.files.python_models import is_python
from des.games import game_class
from des.present.tools import OVERVIEW
from des.tables.sources import MAX_BYTES

_MOST_TABS = 200  # that a reload can bring back


@dataclass
class Tab:
    """All that a reload keeps."""

    page: str
    sittings: dict[str, Sitting]
    browsing: Browsing

    @property
    def drafts(self) -> list[Draft]:
        return [draft for sitting in self.sittings.values() for draft in (sitting.draft, sitting.kept) if draft]

    def twin(self) -> "Tab":
        """A reloaded tab and a duplicated one look alike, so each goes on from its own copy."""
        return Tab(self.page, {kind: copy(sitting) for kind, sitting in self.sittings.items()}, copy(self.browsing))


def first_tab(source: str | None, store: Path) -> Tab:
    sittings = {
        kind: Sitting(Draft.of(preset_text(page.preset), page.preset, _folder(store))) for kind, page in pages().items()
    }
    if source is None:
        return Tab(next(iter(sittings)), sittings, Browsing())
    if saved.is_saved(source):
        return Tab(RESULTS, sittings, Browsing({"folder": source}))
    if is_python(source):
        raise InputError(f"the app runs no code. Save the runs with: des run {source} --out DIR. Then: des app DIR")
    draft = Draft.open_with_files(source, store)
    return Tab(draft.kind, sittings | {draft.kind: Sitting(draft)}, Browsing())


def _folder(store: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=store))


def shiny_app(first: Tab, tabs: dict[str, Tab], store: Path) -> App:
    """`tabs` is filled with each browser tab as it stands."""

    def server(input: Inputs, output: Outputs, session: Session) -> None:
        visits: list[_Visit] = []

        @reactive.effect
        @reactive.event(input.act)
        async def _act() -> None:
            if not visits:
                tabs[session.id] = tabs.get(input.act().get("tab"), first).twin()
                for old in list(tabs)[:-_MOST_TABS]:
                    del tabs[old]
                visits.append(_Visit(session, tabs[session.id], store))
            await visits[0].act(input.act())

        @reactive.effect
        @reactive.event(input.upload)
        async def _upload() -> None:
            await visits[0].upload(input.upload())

    (store / DOWNLOADS).mkdir()
    return App(
        _layout(),
        server,
        static_assets={"/static": Path(__file__).with_name("static"), f"/{DOWNLOADS}": store / DOWNLOADS},
    )


def _layout() -> Any:
    kinds = {name: GameFile(name, preset_text(name), Path(), {}).kind for name in presets()}
    offered = {
        kind: {name: about for name, about in presets().items() if kinds[name] is game_class(kind)} for kind in pages()
    }
    names = {"overview": OVERVIEW, "output_id": output_id, "most_bytes": MAX_BYTES}
    chooser = str(ui.input_file("upload", "Files to upload", multiple=True))
    return ui.page_html(render("page", pages=pages(), presets=offered, chooser=chooser, **names))


class _Visit:
    def __init__(self, session: Session, tab: Tab, store: Path) -> None:
        self._session, self._tab, self._store, self._target = session, tab, store, ""
        bench = Bench(store, _folder(store))
        self._games = {kind: GameDesk(session, sitting, bench) for kind, sitting in tab.sittings.items()}
        self._results = ResultsDesk(session, tab.browsing, store)
        session.on_ended(lambda: shutil.rmtree(bench.runs, ignore_errors=True))

    async def act(self, act: Mapping[str, Any]) -> None:
        if act["do"] == "show":
            await self._show(act.get("name") or self._tab.page)
        elif act["do"] == "choose":
            self._target = act.get("key", "")
        elif act["do"] == "preset" and act["name"] not in presets():
            return
        else:
            await self._desk(act["page"]).act(act)

    def _desk(self, page: str) -> GameDesk | ResultsDesk:
        return self._results if page == RESULTS else self._games[page]

    async def _show(self, page: str) -> None:
        self._tab.page = page
        await self._session.send_custom_message("show", {"page": page, "tab": self._session.id})
        await self._desk(page).act({"do": "show"})

    async def upload(self, uploads: list[dict[str, Any]]) -> None:
        """A game file with its spreadsheets, or spreadsheets for the game on the page."""
        key, self._target = self._target, ""
        page = self._tab.page if self._tab.page in self._games else next(iter(self._games))
        files = {file_name(upload["name"]): Path(upload["datapath"]) for upload in uploads}
        try:
            if key or not any(name.lower().endswith(".toml") for name in files):
                self._attach(page, files, key)
            else:
                page = self._begin(files)
        except InputError as error:
            self._games[page].refuse(error, key)
        except OSError as error:
            self._games[page].refuse(InputError(f"the upload could not be kept ({error.strerror})."), key)
        await self._show(page)

    def _attach(self, page: str, files: dict[str, Path], key: str) -> None:
        if key and len(files) > 1:
            raise InputError("choose one file for this table.")
        named = {file_name(text) for text in self._tab.sittings[page].draft.typed.values()}
        if not key and (strays := files.keys() - named):
            mend = "Open a .toml game file together with its spreadsheets, or use the Upload button beside a table."
            raise InputError(f'this game does not name "{min(strays)}". {mend}')
        self._games[page].attach(files, key)

    def _begin(self, files: dict[str, Path]) -> str:
        name, *others = (name for name in files if name.lower().endswith(".toml"))
        if others:
            raise InputError("choose one game file, with its spreadsheets.")
        path = files.pop(name)
        try:
            draft = Draft.open(path, self._store, Path(name).stem).with_files(files)
        except InputError as error:
            raise InputError(f"{name}: {str(error).removeprefix(f'{path}: ')}") from None
        self._games[draft.kind].begin(draft)
        return draft.kind
