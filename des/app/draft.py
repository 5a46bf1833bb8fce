"""A draft: a game in the forms, with its kept version and the steps that Undo and Redo take. This is its format."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

from des.app.typed import tidy
from des.app.version import Stored, Version

FORMAT = 1
MAX_STEPS = 1_000

Patch = Mapping[str, Any]
"""A JSON merge patch, as in RFC 7396: the keys that differ, with None for one to remove."""


class Kept(Stored):
    name: str
    version: Version


class Work(Stored):
    """All that Undo takes back."""

    version: Version
    kept: Kept | None = None

    def patch_to(self, other: "Work") -> Patch:
        return _difference(self.model_dump(exclude_none=True), other.model_dump(exclude_none=True))

    def patched(self, patch: Patch) -> "Work":
        return Work.model_validate(_patched(self.model_dump(exclude_none=True), patch))


class Draft(Stored):
    format: Literal[1] = 1
    source: str
    """The name of the preset or the file that it began as."""
    name: str = ""
    """The one that it was given in the list of games, if any."""
    work: Work
    undo: Sequence[Patch] = ()
    redo: Sequence[Patch] = ()
    is_deleted: bool = False

    @property
    def title(self) -> str:
        return self.name or tidy(self.work.version.text_in("name")) or self.source

    def edited(self, work: Work, *, continues: bool = False) -> Self:
        """An edit that `continues` the last one, as the letters of a word do, is undone with it."""
        if work == self.work:
            return self
        before = self.undone() if continues else self
        undo = [*before.undo, work.patch_to(before.work)][-MAX_STEPS:]
        return self.but(work=work, undo=undo, redo=(), is_deleted=False)

    def undone(self) -> Self:
        if not self.undo:
            return self
        work = self.work.patched(self.undo[-1])
        return self.but(work=work, undo=self.undo[:-1], redo=[*self.redo, work.patch_to(self.work)])

    def redone(self) -> Self:
        if not self.redo:
            return self
        work = self.work.patched(self.redo[-1])
        return self.but(work=work, undo=[*self.undo, work.patch_to(self.work)], redo=self.redo[:-1])


def _difference(old: Mapping[str, Any], new: Mapping[str, Any]) -> Patch:
    patch: dict[str, Any] = dict.fromkeys(old.keys() - new.keys())
    for key, value in new.items():
        if value != old.get(key):
            patch[key] = _difference(old[key], value) if isinstance(value, Mapping) and key in old else value
    return patch


def _patched(old: Mapping[str, Any], patch: Patch) -> dict[str, Any]:
    new = dict(old)
    for key, value in patch.items():
        if value is None:
            new.pop(key, None)
        else:
            new[key] = _patched(old.get(key, {}), value) if isinstance(value, Mapping) else value
    return new
