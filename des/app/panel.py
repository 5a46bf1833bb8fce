"""A part of the page that one worker fills."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict
from typing import Any

from des.app.html import Fill
from des.app.storage import DraftFolder
from des.app.worker import Fault, Status, Task, Worker

Send = Callable[[str, dict[str, Any]], Awaitable[None]]
"""Sends a message of some kind to one page of one browser tab."""


class Panel:
    """Its last good answer stays, and is marked as out of date unless it answers the `question` now on the page."""

    def __init__(self, send: Send, name: str, slots: Sequence[str] = (), *, stays: bool) -> None:
        self._send, self.name, self._slots = send, name, slots
        self._worker = Worker(self._hear, stays=stays)
        self._folder: DraftFolder | None = None
        self._answered: dict[str, str] = {}
        """The question that each slot's contents answer."""
        self._status, self._stopped = Status(), False
        self._faults: list[Fault] = []
        self.question = ""
        self.asked: str | None = None
        self.on_other: Callable[[object], Awaitable[None]] | None = None
        """Hears whatever else a job yields."""

    @property
    def is_fresh(self) -> bool:
        return all(question == self.question for question in self._answered.values())

    def start(self, job: Task) -> None:
        self.asked, self._status, self._faults, self._stopped = self.question, Status(), [], False
        self._worker.start(job)

    def cancel(self) -> None:
        self._stopped = self._worker.busy
        self._worker.cancel()

    def close(self) -> None:
        self._worker.close()

    async def begin(self, folder: DraftFolder | None) -> None:
        """For another game. Its answers are kept in `folder`, if there is one, and the last are shown again."""
        self._worker.cancel()
        self._folder, self._answered, self.asked, self._faults, self._stopped = folder, {}, None, [], False
        for slot in self._slots:
            last = folder and folder.last_answer(slot)
            if last:
                self._answered[slot] = last["question"]
            await self._send("fill", {"slot": slot, "html": last["html"] if last else ""})
        finished = folder and folder.last_answer(f"{self.name}-finished")
        if finished and set(self._answered.values()) == {finished["question"]}:
            self.asked = finished["question"]  # Asking again would put rough figures in the place of finished ones.

    @property
    def has_answer(self) -> bool:
        return bool(self._answered)

    async def _hear(self, message: object) -> None:
        if isinstance(message, Status):
            self._status = message
        elif isinstance(message, Fault):
            self._faults.append(message)
        elif isinstance(message, Fill) and self.asked is not None:
            if message.slot in self._slots:
                self._answered[message.slot] = self.asked
                if self._folder:
                    self._folder.save_answer(message.slot, {"question": self.asked, "html": message.html})
                    self._folder.forget_answer(f"{self.name}-finished")
            await self._send("fill", asdict(message))
        elif message is not None and self.on_other:
            await self.on_other(message)
        elif message is None and self._folder and self.asked and not self._faults:
            self._folder.save_answer(f"{self.name}-finished", {"question": self.asked})
        if not isinstance(message, Fault):  # A job's end follows its faults, which are then told together.
            await self.tell()

    async def tell(self) -> None:
        state = {
            "panel": self.name,
            "busy": self._worker.busy,
            "stopped": self._stopped,
            "words": self._status.words,
            "share": self._status.share,
            "faults": [asdict(fault) for fault in self._faults] if self.asked == self.question else [],
            "stale": {slot: self._answered.get(slot, self.question) != self.question for slot in self._slots},
        }
        await self._send("panel", state)
