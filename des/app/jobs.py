"""The work behind a game's page. Each job runs in a worker, and yields what the page is to show."""

import zipfile
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from des.app.composing import Composer
from des.app.draft import Draft
from des.app.html import Fill, fill, render
from des.app.pages import command
from des.app.playing import Bench, Play, playing
from des.app.worker import Fault, notes_to
from des.core.blocks import Line, caveats
from des.core.errors import InputError
from des.core.keys import get_key
from des.core.wording import signed
from des.experiments.compare import difference
from des.experiments.options import Progress
from des.experiments.result import Result
from des.experiments.run import exact
from des.files.rewrite import rewritten
from des.report.screens import Ask, Download, Heading, Tile

HEADLINE, DETAILS, READ, GAME_FILE = "headline", "details", "read", "game_file"

_remembered: dict[Hashable, Any] = {}


def figures(draft: Draft, kept: Draft | None, bench: Bench, progress: Progress) -> Iterator[object]:
    """The headline and the overview: exact or from a few runs at once, then sharper."""
    page, before = draft.page, None
    with playing(draft, bench) as play:
        yield fill(READ, _what_was_read(play), bench.store)
        if page.exact_first and not play.is_finished:
            with suppress(InputError):
                tiles = page.headline(exact(play.game), play.given)
                yield Fill(HEADLINE, render("headline", tiles=tiles, changes={}, result=None))
        try:
            before = kept and Play(Composer(kept.with_settings_of(draft)), bench)
        except InputError as error:
            yield Fault(f"The kept version cannot be played, so forget it. {error}")
        baseline = before.finished() if before else None
        for result in play.sharpening(progress):
            yield _headline(play, result, baseline)
            progress(result.count, play.runs)
            again = command("run", draft.name, result.count, result.seed, play.engine)
            ending = [*result.notes, Line(f"With the game file, this gives the same figures: {again}")]
            yield fill(DETAILS, [*caveats(result.warnings), *page.overview(result), *ending], bench.store)
        if before and not baseline:
            *_, baseline = before.sharpening(progress)
            yield _headline(play, result, baseline)


def _headline(play: Play, result: Result, baseline: Result | None) -> Fill:
    tiles = play.draft.page.headline(result, play.given)
    changes = {
        tile.label: Tile.of("", difference(baseline, result, tile.metric), signed(tile.style), "difference")
        for tile in tiles
        if baseline and tile.metric in baseline.metrics
    }
    return Fill(HEADLINE, render("headline", tiles=tiles, changes=changes, result=result, runs=play.runs))


def _what_was_read(play: Play) -> Iterator[object]:
    for key, name in play.files.items():
        yield Heading(f"Read from {name}")
        yield from play.draft.page.what_was_read(play.game, key)
    yield from map(play.draft.reworded, dict.fromkeys(play.notes))


def tool(draft: Draft, name: str, bench: Bench, progress: Progress) -> Iterator[object]:
    chosen, notes = next(tool for tool in draft.page.tools if tool.name == name), list[str]()
    with playing(draft, bench, chosen) as play, notes_to(notes.append):

        def result() -> Result:
            return play.finished() or _remember(play.folder, lambda: play.play(play.runs, progress))

        given = play.given | {"name": draft.name}
        ask = Ask(play.game, play.seed, play.engine, given, progress, result, play.file.settings, _remember)
        parts, files = list(chosen.show(ask)), [value.name for value in given.values() if isinstance(value, Path)]
        read = [draft.reworded(note) for note in dict.fromkeys(notes) if any(file in note for file in files)]
        yield fill(name, [*read, *parts], bench.store, draft.name)


def _remember(key: Hashable, work: Callable[[], Any]) -> Any:
    if key not in _remembered:
        answer = work()
        _remembered.clear()
        _remembered[key] = answer
    return _remembered[key]


def game_file(draft: Draft, bench: Bench, progress: Progress) -> Iterator[object]:
    """The very text that is played. A game that names spreadsheets is zipped with them."""
    with playing(draft, bench) as play:

        def alone(path: Path) -> None:
            path.write_text(play.file.text, encoding="utf-8")

        def zipped(path: Path) -> None:
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(f"{draft.name}.toml", play.file.text)
                for name in set(play.files.values()):
                    archive.write(draft.folder / name, name)

        file = Download("Game file", ".zip", zipped) if play.files else Download("Game file", ".toml", alone)
        yield fill(GAME_FILE, [file], bench.store, draft.name)


def changed(draft: Draft, changes: Mapping[str, Any] | str, bench: Bench, progress: Progress) -> Iterator[object]:
    """The draft with these keys set. Given one key alone, its spreadsheet's rows are written into the game."""
    with playing(draft, bench) as play:
        if isinstance(changes, str):
            changes = {changes: get_key(play.game.describe(), changes)}
        yield Draft.of(rewritten(play.file, changes, draft.folder), draft.name, draft.folder).with_settings_of(draft)
