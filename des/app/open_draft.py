"""A draft that is open in one tab. Another tab may have it open too, so neither takes its own copy on trust."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from des.app.draft import Draft
from des.app.storage import DamagedDraft, DataFolder, DraftFolder


class OpenDraft:
    def __init__(self, data: DataFolder, folder: DraftFolder, tell: Callable[[str], object]) -> None:
        """`tell` is given whatever the user must know."""
        self._data, self.folder, self._tell = data, folder, tell
        self._stamp, self.draft = folder.stamp(), folder.read()
        self._saved = self.draft
        self._failed: Draft | None = None
        folder.mark_as_latest()

    @property
    def is_saved(self) -> bool:
        return self.draft is self._saved

    def catch_up(self) -> bool:
        """Take in what another tab has saved. Returns whether that changed the work."""
        if (stamp := self.folder.stamp()) == self._stamp:
            return False
        before, self._stamp = self.draft, stamp
        if stamp is None:
            self._tell("This game was erased elsewhere. Any change here saves it again, but its uploads are gone.")
            return False
        try:
            if self.is_saved:
                self.draft = self._saved = self.folder.read()
            else:
                self._go_on_in_a_copy("Another tab changed this game while your changes could not be saved.")
        except DamagedDraft as damage:
            self._go_on_in_a_copy(f"This game's file was changed by another program. {damage}.")
        if self.draft.is_deleted and not before.is_deleted:
            self._tell("This game was deleted in another tab. Any change here brings it back.")
        return self.draft.work != before.work

    def _go_on_in_a_copy(self, why: str) -> None:
        try:
            self.folder = self._data.copy(self.folder, self.draft)
        except OSError:
            self._stamp = None  # So nothing is written over the file, and this is tried again.
            return
        self._stamp, self._saved = self.folder.stamp(), self.draft
        self._tell(f"{why} Your work goes on in a copy.")

    @contextmanager
    def editing(self) -> Iterator[bool]:
        """Set `draft` inside it, and that is saved. It gives whether another tab has just changed the work."""
        with self._data.lock:
            yield self.catch_up()
            if self.is_saved or self.folder.stamp() not in (self._stamp, None):
                return
            try:
                self.folder.write(self.draft)
            except OSError as error:
                if self.draft is not self._failed:  # It is tried again and again, and told once.
                    self._tell(
                        f"Your changes could not be saved ({error.strerror}). Keep this tab open until they are."
                    )
                self._failed = self.draft
            else:
                self._stamp, self._saved = self.folder.stamp(), self.draft
