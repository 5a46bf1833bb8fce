"""The user's data folder, in which each draft has a folder of its own. Only that user can read it.

The file is the one true copy of a draft. Every tab, and every app that is running, reads it afresh before it writes.
"""

import hashlib
import json
import os
import re
import secrets
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs
from filelock import FileLock

from des.app.draft import FORMAT, Draft
from des.app.pages import pages
from des.app.version import Upload
from des.core.errors import InputError
from des.core.writing import write_atomically


class DamagedDraft(Exception):
    """Its message says why the draft cannot be read, and where it is."""


@dataclass(frozen=True)
class DraftFolder:
    path: Path
    answers: Path
    """The last answers, and their downloads. All of it can be worked out again."""

    @property
    def id(self) -> str:
        return self.path.name

    @property
    def file(self) -> Path:
        return self.path / "draft.json"

    def stamp(self) -> object:
        """It changes whenever the draft is written."""
        with suppress(OSError):
            status = self.file.stat()
            return status.st_ino, status.st_mtime_ns, status.st_size
        return None

    def read(self) -> Draft:
        try:
            saved = json.loads(self.file.read_bytes())
            if isinstance(saved, dict) and isinstance(saved.get("format"), int) and saved["format"] > FORMAT:
                raise DamagedDraft(f"A later release of Prizefall saved it. Upgrade to open {self.file}")
            draft = Draft.model_validate(saved)
            if draft.work.version.kind in pages() and draft.title:  # Its title needs its game file to be readable.
                return draft
        except OSError as error:
            raise DamagedDraft(f"It cannot be read ({error.strerror}). It is left in place, at {self.file}") from None
        except (ValueError, RecursionError):
            pass
        raise DamagedDraft(f"It is damaged. It is left in place, at {self.file}")

    def write(self, draft: Draft) -> None:
        _write_privately(self.file, draft.model_dump_json(indent=1, exclude_none=False))

    def add_upload(self, name: str, content: bytes) -> Upload:
        upload = Upload(name=name, digest=hashlib.sha256(content).hexdigest())
        _write_privately(self.upload(upload), content)
        return upload

    def upload(self, upload: Upload) -> Path:
        return self.path / "uploads" / upload.digest

    def last_answer(self, slot: str) -> Mapping[str, str] | None:
        with suppress(OSError, ValueError):
            return json.loads((self.answers / f"{slot}.json").read_bytes())
        return None

    def save_answer(self, slot: str, answer: Mapping[str, str]) -> None:
        with suppress(OSError):  # The answer is on the screen, and can be worked out again.
            _write_privately(self.answers / f"{slot}.json", json.dumps(answer))

    def forget_answer(self, slot: str) -> None:
        with suppress(OSError):
            (self.answers / f"{slot}.json").unlink()

    def mark_as_latest(self) -> None:
        with suppress(OSError):
            os.utime(self.path)

    def erase(self) -> None:
        for folder in self.path, self.answers:
            shutil.rmtree(folder, ignore_errors=True)


class Listed(NamedTuple):
    folder: DraftFolder
    draft: Draft | DamagedDraft


class DataFolder:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or platformdirs.user_data_path("prizefall", appauthor=False)
        self.answers, self._drafts = self.path / "answers", self.path / "drafts"
        try:
            for folder in self.path, self.answers, self._drafts:
                folder.mkdir(0o700, parents=True, exist_ok=True)
                folder.chmod(0o700)
        except OSError as error:
            raise InputError(f"the app keeps your games in {self.path}, and cannot ({error.strerror}).") from None
        self.lock = FileLock(self.path / "drafts.lock")
        """Held from the reading of a draft to its writing."""

    def folder(self, id: str) -> DraftFolder:
        if not re.fullmatch(r"\w[\w .()-]*", id):
            raise InputError("There is no such game.")
        return DraftFolder(self._drafts / id, self.answers / id)

    def new_folder(self) -> DraftFolder:
        return self.folder(secrets.token_hex(6))

    def copy(self, folder: DraftFolder, draft: Draft) -> DraftFolder:
        """A new draft, with the uploads of an old one."""
        copy = self.new_folder()
        with suppress(FileNotFoundError):
            shutil.copytree(folder.path / "uploads", copy.path / "uploads")
        copy.write(draft)
        return copy

    def listed(self) -> list[Listed]:
        """The latest first."""
        paths = sorted((file.parent for file in self._drafts.glob("*/draft.json")), key=os.path.getmtime, reverse=True)
        found = []
        for folder in (DraftFolder(path, self.answers / path.name) for path in paths):
            try:
                found.append(Listed(folder, folder.read()))
            except DamagedDraft as damage:
                found.append(Listed(folder, damage))
        return found

    def latest(self, kind: str | None = None) -> DraftFolder | None:
        for folder, draft in self.listed():
            if isinstance(draft, Draft) and not draft.is_deleted and kind in (None, draft.work.version.kind):
                return folder
        return None

    def settings(self) -> dict[str, Any]:
        """What the app remembers from one start to the next."""
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads((self.path / "app.json").read_bytes()))
        return {}

    def save_settings(self, settings: Mapping[str, Any]) -> None:
        _write_privately(self.path / "app.json", json.dumps(settings))


def _write_privately(path: Path, content: str | bytes) -> None:
    """The data folder keeps others out. The file's own mode does so too, should it be copied elsewhere."""
    write_atomically(path, content)
    path.chmod(0o600)
