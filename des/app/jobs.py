"""The work behind a game's page. Each job runs in a worker, and yields what the page is to show."""

import zipfile
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from des.app.composing import Composer
from des.app.draft import Draft
from des.app.html import Fill, fill, render, saved
from des.app.pages import command
from des.app.playing import Bench, Play, playing
from des.app.worker import Fault, notes_to
from des.core.answers import document
from des.core.errors import InputError
from des.core.keys import get_key
from des.core.wording import Quantity, signed
from des.experiments.compare import difference
from des.experiments.options import Progress
from des.experiments.result import Result
from des.experiments.run import exact
from des.files.rewrite import rewritten
from des.present.blocks import Document, Fact, Facts, Section
from des.present.tools import Download, Request

HEADLINE, DETAILS, READ, GAME_FILE = "headline", "details", "read", "game_file"

_remembered: dict[Hashable, Any] = {}


def figures(draft: Draft, kept: Draft | None, bench: Bench, progress: Progress) -> Iterator[object]:
    """The headline and the overview: exact or from a few runs at once, then sharper."""
    page, before = draft.page, None
    with playing(draft, bench) as play:
        yield fill(READ, _what_was_read(play))
        if page.exact_first and not play.is_finished:
            with suppress(InputError):
                facts = _headline_facts(document(exact(play.game)))
                yield Fill(HEADLINE, render("headline", facts=facts, changes={}, result=None))
        try:
            before = kept and Play(Composer(kept.with_settings_of(draft)), bench)
        except InputError as error:
            yield Fault(f"The kept version cannot be played, so forget it. {error}")
        baseline = before.finished() if before else None
        for result in play.sharpening(progress):
            yield _headline(play, result, baseline)
            progress(result.count, play.runs)
            again = command("run", draft.name, result.count, result.seed, play.engine)
            yield fill(DETAILS, [document(result), f"With the game file, this gives the same figures: {again}"])
        if before and not baseline:
            *_, baseline = before.sharpening(progress)
            yield _headline(play, result, baseline)


def _headline_facts(shown: Document) -> list[Fact]:
    return [fact for block in shown.walk() if isinstance(block, Facts) for fact in block.rows if fact.headline]


def _headline(play: Play, result: Result, baseline: Result | None) -> Fill:
    facts, more = _headline_facts(document(result)), play.draft.page.more_headlines
    if more:
        facts[1:1] = more(result, play.given)
    changes = {
        fact.headline: Quantity.of(
            difference(baseline, result, fact.metric), "difference", signed(result.declaration(fact.metric).unit)
        )
        for fact in facts
        if baseline and fact.metric in baseline.metrics
    }
    return Fill(HEADLINE, render("headline", facts=facts, changes=changes, result=result, runs=play.runs))


def _what_was_read(play: Play) -> Iterator[object]:
    for key, name in play.files.items():
        yield Section(f"Read from {name}", play.draft.page.what_was_read(play.game, key))
    yield from dict.fromkeys(play.notes)


def tool(draft: Draft, name: str, bench: Bench, progress: Progress) -> Iterator[object]:
    chosen, notes = next(tool for tool in draft.page.tools if tool.name == name), list[str]()
    with playing(draft, bench, chosen) as play, notes_to(notes.append):

        def result() -> Result:
            return play.finished() or _remember(play.folder, lambda: play.play(play.runs, progress))

        given = play.given | {"name": draft.name}
        request = Request(play.game, play.seed, play.engine, given, progress, result, play.file.settings, _remember)
        answer, files = chosen.answer(request), [value.name for value in given.values() if isinstance(value, Path)]
        parts: list[object] = [note for note in dict.fromkeys(notes) if any(x in note for x in files)]
        if chosen.tab:
            parts.append(document(answer))
        if chosen.download:
            parts.append(saved(chosen.download, answer, bench.store, draft.name))
        yield fill(name, parts)


def _remember(key: Hashable, work: Callable[[], Any]) -> Any:
    if key not in _remembered:
        answer = work()
        _remembered.clear()
        _remembered[key] = answer
    return _remembered[key]


def game_file(draft: Draft, bench: Bench, progress: Progress) -> Iterator[object]:
    """The very text that is played. A game that names spreadsheets is zipped with them."""
    with playing(draft, bench) as play:

        def alone(play: Play, path: Path) -> None:
            path.write_text(play.file.text, encoding="utf-8")

        def zipped(play: Play, path: Path) -> None:
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(f"{draft.name}.toml", play.file.text)
                for name in set(play.files.values()):
                    archive.write(draft.folder / name, name)

        file = Download("Game file", ".zip", zipped) if play.files else Download("Game file", ".toml", alone)
        yield fill(GAME_FILE, [saved(file, play, bench.store, draft.name)])


def changed(draft: Draft, changes: Mapping[str, Any] | str, bench: Bench, progress: Progress) -> Iterator[object]:
    """The draft with these keys set. Given one key alone, its spreadsheet's rows are written into the game."""
    with playing(draft, bench) as play:
        if isinstance(changes, str):
            changes = {changes: get_key(play.game.describe(), changes)}
        yield Draft.of(rewritten(play.file, changes, Path()), draft.name, draft.folder).with_settings_of(draft)
