"""A version's game, and the runs that the page asks for. They are saved as they come, and not played again."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from des.app.composing import Composer
from des.app.faults import faults_in
from des.app.pages import controls
from des.app.storage import DraftFolder
from des.app.typed import as_value
from des.app.version import Version
from des.app.worker import Fault, Refusal, notes_to
from des.core.errors import InputError, at_key, together
from des.core.model import chunk_runs_on
from des.core.spec import refuse_dotted
from des.core.streams import MAX_SEED
from des.experiments.options import Progress
from des.experiments.precision import MAX_RUNS_IN_MEMORY, default_runs, whole_number
from des.experiments.result import Result
from des.experiments.run import run
from des.files import saved
from des.files.toml_text import refuse_thousands
from des.present.forms import Field
from des.present.tools import Tool

_FINISHED = ".finished"
_MOST_FOLDERS = 8
_GROWTH = 5  # The runs grow by this factor from one showing to the next.
_RANGES = {"seed": (0, MAX_SEED), "runs": (1, MAX_RUNS_IN_MEMORY)}


@dataclass(frozen=True)
class Workplace:
    """Where a tab's jobs find and keep things."""

    draft: DraftFolder
    scratch: Path
    """It goes when the tab does."""
    name: str
    """What the names of downloads start with."""

    def spreadsheets(self, composer: Composer) -> Path:
        """A folder with a version's uploads under the names that its game file gives them, and nothing else."""
        uploads = {name: composer.version.uploads[key] for key, name in composer.files.items()}
        folder = self.scratch / "spreadsheets" / _hash([[name, upload.digest] for name, upload in uploads.items()])
        if not folder.exists():
            folder.parent.mkdir(exist_ok=True)
            unfinished = Path(tempfile.mkdtemp(dir=self.scratch))
            for name, upload in uploads.items():
                with suppress(FileNotFoundError):  # Its reader then says that it is missing.
                    shutil.copyfile(self.draft.upload(upload), unfinished / name)
            with suppress(OSError):  # Another worker has just made the same folder.
                unfinished.rename(folder)
        return folder


def _hash(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:24]


@contextmanager
def playing(version: Version, workplace: Workplace, tool: Tool | None = None) -> Iterator["Play"]:
    """Bad input, here or within, is traced to its control."""
    try:
        play = Play(version, workplace)
    except Refusal:
        if tool:
            raise Refusal([Fault("Mend the game first. Its faults are marked in the form.")]) from None
        raise
    try:
        with chdir(play.spreadsheets):
            yield play
    except InputError as error:
        raise Refusal(faults_in(error.errors, play.composer, tool)) from None


class Play:
    """Making one raises a Refusal that holds all the version's faults."""

    def __init__(self, version: Version, workplace: Workplace) -> None:
        self.version, self.composer, self._runs = version, Composer(version), workplace.scratch / "runs"
        self.spreadsheets = workplace.spreadsheets(self.composer)
        self.notes: list[str] = []
        """What the readers said."""
        errors = [error for error in self.composer.errors if "@" not in error.key]
        try:
            with notes_to(self.notes.append), chdir(self.spreadsheets):
                self.file = self.composer.game_file()
                self.game = self.file.game()
        except InputError as error:
            errors += error.errors
        try:
            self.settings = self.given("")
        except InputError as error:
            errors += error.errors
        if errors:
            raise Refusal(faults_in(errors, self.composer))
        self.seed, self.engine = int(self.settings["seed"]), self.settings.get("engine", "auto")

    def given(self, tool: str) -> dict[str, Any]:
        """The values of a tool's fields, or with no tool those of the page's settings. A file is its path."""
        values, errors = {}, []
        for place, field in controls(self.version.kind).items():
            owner, is_setting, name = place.partition("@")
            if is_setting and owner == tool and isinstance(field, Field):
                try:
                    values[name] = self._value(place, field, name)
                except InputError as error:
                    errors.append(error)
        if errors:
            raise together(errors)
        return values

    def _value(self, place: str, field: Field, name: str) -> Any:
        text = self.version.text_in(place).strip() if self.version.applies(place, field) else ""
        if field.kind == "file":
            return Path(self.composer.files[place]) if place in self.composer.files else None
        if field.kind == "values":
            refuse_thousands(text, name)
        value = as_value(field, text or field.default, name)
        with at_key(name):
            refuse_dotted(value)
        if field.kind == "number" and (isinstance(value, bool) or not isinstance(value, int | float | None)):
            raise InputError(f'must be a number, not "{text}". Write digits alone, such as 1500 or 0.25.', name)
        return whole_number(name, value, *_RANGES[name]) if name in _RANGES and value is not None else value

    @cached_property
    def runs(self) -> int:
        return self.settings["runs"] or default_runs(self.game, self.engine)

    @cached_property
    def folder(self) -> Path:
        return self._runs / _hash([self.game.describe(), self.seed, self.runs, self.engine])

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

        for folder in sorted(filter(Path.is_dir, self._runs.glob("*")), key=last_used)[:-_MOST_FOLDERS]:
            folder.with_suffix(_FINISHED).unlink(missing_ok=True)
            shutil.rmtree(folder)
