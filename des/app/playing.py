"""A draft's game, and the runs that the page asks for. They are saved as they come, and not played again."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from des.app.composing import Composer
from des.app.draft import Draft
from des.app.worker import Fault, Refusal, notes_to
from des.core.errors import InputError
from des.core.model import chunk_runs_on
from des.core.streams import MAX_SEED
from des.experiments.options import Progress
from des.experiments.precision import MAX_RUNS_IN_MEMORY, default_runs, whole_number
from des.experiments.result import Result
from des.experiments.run import run
from des.files import saved
from des.present.tools import Tool

_FINISHED = ".finished"
_MOST_FOLDERS = 8
_GROWTH = 5  # of the runs, from one showing to the next


@dataclass(frozen=True)
class Bench:
    """Where a tab's jobs keep things."""

    store: Path
    runs: Path


@contextmanager
def playing(draft: Draft, bench: Bench, tool: Tool | None = None) -> Iterator["Play"]:
    """Bad input, here or within, is traced to its control. A game that a tool refuses is not itself at fault."""
    composer = Composer(draft)
    try:
        with chdir(draft.folder):
            yield Play(composer, bench, tool)
    except InputError as error:
        place = draft.places(tool).get(error.key) or ("" if tool else composer.place_of(error))
        raise Refusal(Fault(" ".join([error.problem, *(f"{mend.words}." for mend in error.mends)]), place)) from None


class Play:
    def __init__(self, composer: Composer, bench: Bench, tool: Tool | None = None) -> None:
        self.draft, self.files, self._bench = composer.draft, composer.files, bench
        self.notes: list[str] = []
        """What the readers said."""
        with notes_to(self.notes.append), chdir(self.draft.folder):  # So files go by their names alone.
            self.file = composer.game_file()
            self.game = self.file.game()
        self.given = self.draft.settings(tool)
        self.seed, self.engine = whole_number("seed", self.given["seed"], 0, MAX_SEED), self.given.get("engine", "auto")

    @cached_property
    def runs(self) -> int:
        asked = self.draft.settings()["runs"]
        return (
            default_runs(self.game, self.engine)
            if asked is None
            else whole_number("runs", asked, 1, MAX_RUNS_IN_MEMORY)
        )

    @cached_property
    def folder(self) -> Path:
        what = json.dumps([self.game.describe(), self.seed, self.runs, self.engine])
        return self._bench.runs / hashlib.sha256(what.encode()).hexdigest()[:24]

    @property
    def is_finished(self) -> bool:
        return self.folder.with_suffix(_FINISHED).exists()

    def finished(self) -> Result | None:
        if not self.is_finished:
            return None
        self.folder.with_suffix(_FINISHED).touch()
        return saved.open(self.folder, self.game)

    def play(self, runs: int, progress: Progress, out: Path | None = None) -> Result:
        most = self.runs
        return run(
            self.game, runs, self.seed, engine=self.engine, workers=1, out=out, progress=lambda n, _: progress(n, most)
        )

    def sharpening(self, progress: Progress) -> Iterator[Result]:
        """A glimpse, then ever more runs."""
        if result := self.finished():
            yield result
            return
        runs, folder, chunk = self.runs, self.folder, chunk_runs_on(self.game, self.engine)
        if (glimpse := max(2, min(chunk // 4, 1_000))) * 2 < runs:
            yield self.play(glimpse, progress)
        self._tidy()
        count = chunk * -(-glimpse * 2 * _GROWTH // chunk)
        while count * 2 < runs:
            yield self.play(count, progress, folder)
            count *= _GROWTH
        result = self.play(runs, progress, folder)
        folder.with_suffix(_FINISHED).touch()
        yield result

    def _tidy(self) -> None:
        def last_used(folder: Path) -> float:
            return max(path.stat().st_mtime for path in (folder, folder.with_suffix(_FINISHED)) if path.exists())

        for folder in sorted(filter(Path.is_dir, self._bench.runs.iterdir()), key=last_used)[:-_MOST_FOLDERS]:
            folder.with_suffix(_FINISHED).unlink(missing_ok=True)
            shutil.rmtree(folder)
