"""What each page does with what its user does. A desk belongs to one browser tab."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from shiny import Session

from des.app import jobs, results
from des.app.draft import Draft
from des.app.html import render
from des.app.panel import Panel, show
from des.app.playing import Bench
from des.app.worker import Fault
from des.core.errors import InputError
from des.present.tools import OVERVIEW

FIGURES, CHANGE = "figures", "change"
Act = Mapping[str, Any]
"""What the browser sends: a `page`, what to `do`, and the details."""


@dataclass
class Sitting:
    """All that a reload keeps of a game's page."""

    draft: Draft
    kept: Draft | None = None
    earlier: Draft | None = None
    """What Undo brings back."""
    tab: str = OVERVIEW


@dataclass
class Browsing:
    typed: dict[str, str] = field(default_factory=dict)


class GameDesk:
    def __init__(self, session: Session, sitting: Sitting, bench: Bench) -> None:
        self._session, self._sitting, self._bench = session, sitting, bench
        self._kind, self._tools = sitting.draft.kind, {tool.name: tool for tool in sitting.draft.page.tools}
        panel = partial(Panel, session, self._kind)
        self._panels = {
            FIGURES: panel(FIGURES, [jobs.HEADLINE, jobs.DETAILS, jobs.READ], stays=True),
            CHANGE: panel(CHANGE, [], stays=False),
            jobs.GAME_FILE: panel(jobs.GAME_FILE, [jobs.GAME_FILE], stays=False),
            **{name: panel(name, [name], stays=bool(t.tab) and not t.button) for name, t in self._tools.items()},
        }
        self._panels[CHANGE].on_draft = self._adopt
        asking = [f"{name}_form" for name, tool in self._tools.items() if tool.fields or tool.rare]
        self._forms = {slot: show(session, self._kind, slot) for slot in ("form", *asking)}
        self._is_drawn = False

    async def act(self, act: Act) -> None:
        sitting, draft = self._sitting, self._sitting.draft
        match act["do"]:
            case "type":
                sitting.draft = draft.with_typed({str(key): str(text) for key, text in act["typed"].items()})
            case "add":
                self._replace(draft.with_row(act["key"]), undoable=False)
            case "remove":
                self._replace(draft.without_row(act["key"], int(act["row"])))
            case "detach":
                self._replace(draft.with_typed({act["key"]: ""}))
            case "preset":
                self.begin(Draft.open(act["name"], self._bench.store))
            case "undo" if sitting.earlier:
                self._replace(sitting.earlier)
            case "restore" if sitting.kept:
                self._replace(sitting.kept.with_settings_of(draft))
            case "keep":
                sitting.kept = draft
            case "forget":
                sitting.kept = None
            case "tab":
                sitting.tab = act["name"]
            case "run":
                self._start(act["name"])
            case "cancel":
                self._panels[act["name"]].cancel()
            case "inline":
                self._panels[CHANGE].start(partial(jobs.changed, draft, str(act["key"]), self._bench))
            case "offer" if (panel := self._panels[act["name"]]).is_fresh:
                self._panels[CHANGE].start(partial(jobs.changed, draft, panel.offers[int(act["row"])], self._bench))
        await self.follow()

    def begin(self, draft: Draft) -> None:
        """Start on another game."""
        shared = {key: text for key, text in self._sitting.draft.typed.items() if key.startswith("@")}
        self._replace(draft.with_typed(shared))
        self._sitting.tab = OVERVIEW
        for panel in self._panels.values():
            panel.clear()

    def attach(self, files: Mapping[str, Path], key: str) -> None:
        """Take spreadsheets. With a `key`, the one file is for that control."""
        draft = self._sitting.draft.with_files(files)
        self._replace(draft.with_typed({key: next(iter(files))}) if key else draft)
        if "@" not in key:
            self._sitting.tab = OVERVIEW

    def refuse(self, error: InputError, key: str) -> None:
        self._panels[CHANGE].refuse(Fault(str(error), key))

    async def _adopt(self, draft: Draft) -> None:
        self._replace(draft)
        await self.follow()

    def _replace(self, draft: Draft, *, undoable: bool = True) -> None:
        self._sitting.earlier = self._sitting.draft if undoable else self._sitting.earlier
        self._sitting.draft, self._is_drawn = draft, False

    def _start(self, name: str) -> None:
        draft, bench = self._sitting.draft, self._bench
        if name == FIGURES:
            job = partial(jobs.figures, draft, self._sitting.kept, bench)
        else:
            job = (
                partial(jobs.tool, draft, name, bench) if name in self._tools else partial(jobs.game_file, draft, bench)
            )
        self._panels[name].start(job)

    async def follow(self) -> None:
        """Bring the page up to date with the draft."""
        sitting, draft = self._sitting, self._sitting.draft
        if not self._is_drawn:
            self._draw()
        for name, panel in self._panels.items():
            panel.question = draft.seen_by(name), sitting.kept if name == FIGURES else None
            if self._is_due(panel):
                self._start(name)
            await panel.tell()
        facts = {"name": draft.title, "tab": sitting.tab, "kept": bool(sitting.kept), "undo": bool(sitting.earlier)}
        await self._session.send_custom_message("desk", {"page": self._kind, **facts})

    def _is_due(self, panel: Panel) -> bool:
        if (tool := self._tools.get(panel.name)) is None:
            return panel.name == FIGURES and panel.asked != panel.question
        if tool.tab != self._sitting.tab or tool.waits:
            return False
        return panel.asked is None if tool.button else panel.asked != panel.question

    def _draw(self) -> None:
        draft, self._is_drawn = self._sitting.draft, True
        for slot, html in self._forms.items():
            html.set("")  # or Shiny would not send a form that is as it was last drawn, over what was typed since
            html.set(render("form", draft=draft, tool=self._tools.get(slot.removesuffix("_form"))))


class ResultsDesk:
    def __init__(self, session: Session, browsing: Browsing, store: Path) -> None:
        self._browsing, self._store = browsing, store
        self._panel = Panel(session, results.RESULTS, results.RESULTS, [results.RESULTS], stays=True)
        self._form = show(session, results.RESULTS, "form")

    async def act(self, act: Act) -> None:
        typed = self._browsing.typed
        match act["do"]:
            case "type":
                typed = results.after_typing(typed, {str(key): str(text) for key, text in act["typed"].items()})
            case "open":
                typed = {"folder": str(act["name"])}
            case "run":
                self._panel.asked = None
            case "cancel":
                self._panel.cancel()
        self._browsing.typed = self._panel.question = typed
        if act["do"] in ("show", "open"):
            self._form.set(render("saved", field=results.FOLDER, typed=typed, nearby=results.nearby()))
        if typed.get("folder", "").strip() and self._panel.asked != typed:
            self._panel.start(partial(results.browse, typed, self._store))
        await self._panel.tell()
