"""What a user's code read besides its parameters, kept with its saved runs: files and globals, as hashes."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from des.experiments.chunks import Job
from des.experiments.folder import Folder
from des.experiments.opened_files import file_hash, read_before
from des.experiments.user_globals import Globals, Snapshot

Hashes = dict[str, str | None]


def global_hashes(model: Any, snapshot: Snapshot) -> dict[str, str]:
    return {str(key): digest for key, digest in snapshot.hashes(Globals(model).values).items()}


def refuse_changed_files(folder: Folder, manifest: dict[str, Any]) -> None:
    """A file that is gone may only have moved, which the runs must tell."""
    for path, saved in manifest.get("reads", {}).get("files", {}).items():
        if file_hash(path) not in (saved, None):
            raise folder.other_experiment(f"the model's code or data changed, for {path} is not as it was")


def refuse_changed_globals(folder: Folder, manifest: dict[str, Any], now: dict[str, str]) -> None:
    for name, saved in manifest.get("reads", {}).get("globals", {}).items():
        if now.get(name, saved) != saved:
            raise folder.other_experiment(f"{name} had another value")


class Reads:
    """The record in one folder's manifest. A game with no code of the user's has none.

    `files` are those that the saved runs opened. `earlier` are those that the model opened at other times, and may have
    cached.
    """

    def __init__(self, folder: Folder, manifest: dict[str, Any], job: Job, snapshot: Snapshot) -> None:
        self._folder, self._manifest, self._job = folder, manifest, job
        self._globals = global_hashes(job.model, snapshot) if job.has_own_code else {}
        self._files: Hashes = {}
        self._earlier: Hashes = {}

    def add(self, opened: Iterable[str]) -> None:
        if self._job.has_own_code:
            self._files |= {path: file_hash(path) for path in sorted(opened) if path not in self._files}
            earlier = read_before(self._job.model.title) - self._files.keys() - self._earlier.keys()
            self._earlier |= {path: file_hash(path) for path in sorted(earlier)}

    def match_saved(self) -> bool:
        """Whether the saved runs are known to have read what the model reads now. If so, it takes on their record."""
        saved = self._manifest.get("reads", {})
        files, earlier = saved.get("files", {}), saved.get("earlier", {})
        known = earlier | files
        is_same = saved.get("globals", {}) == self._globals and self._files.keys() | self._earlier <= known.keys()
        # The files that are there have been checked, and may be large.
        is_same = is_same and all(Path(path).is_file() for path in files)
        if is_same := is_same and all(file_hash(path) == digest for path, digest in earlier.items()):
            self._files, self._earlier = files | self._files, earlier
        return is_same

    def save(self) -> None:
        record = {"globals": self._globals, "files": dict(self._files), "earlier": dict(self._earlier)}
        if self._job.has_own_code:
            self._folder.amend(self._manifest, reads=record)
