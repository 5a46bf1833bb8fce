"""A process that does one panel's work, so that the page never waits and any job can be stopped."""

import asyncio
import logging
import multiprocessing
import os
import signal
import time
import traceback
import warnings
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Self

from des.core.errors import InputError, ModelError, ResultWarning
from des.core.progress import watching
from des.experiments.options import Progress

_FORKS = "forkserver" in multiprocessing.get_all_start_methods()
_PATIENCE = 0.25 if _FORKS else 3.0
"""Seconds for a job that is no longer wanted to notice, before its process is replaced. A fork is soon made."""
_PAUSE = 0.015


@dataclass(frozen=True)
class Status:
    words: str = ""
    share: float | None = None
    must_finish: bool = False
    """Whether the job is at a stage that should not be cut short."""


@dataclass(frozen=True)
class Button:
    label: str
    act: dict[str, Any]
    """What the browser sends when it is pressed."""


@dataclass(frozen=True)
class Fault:
    message: str
    place: str = ""
    """The control to mark."""
    label: str = ""
    """That control's."""
    buttons: Sequence[Button] = ()

    @classmethod
    def at(cls, place: str, label: str, problem: str, buttons: Sequence[Button] = ()) -> Self:
        """An error's problem follows its key on the console, and here follows the label of its control."""
        return cls(f"{label}: {problem}" if label else problem[:1].upper() + problem[1:], place, label, buttons)


class Refusal(Exception):
    """Ends a job with the list of Faults that it holds."""


def in_plain_words(error: InputError) -> str:
    """With no key and no flag, for where there is no button to offer."""
    return " ".join([error.problem, *(f"{mend.words}." for mend in error.mends)])


Task = Callable[[Progress], Iterator[object]]
"""It is pickled, and so is each thing that it yields."""


class _Unwanted(BaseException):
    """Not an Exception, so that nothing takes it for a failed run."""


class _Done:
    pass


class _Notes(logging.Handler):
    def __init__(self, hear: Callable[[str], object]) -> None:
        super().__init__()
        self._hear = hear

    def emit(self, record: logging.LogRecord) -> None:
        self._hear(in_plain_words(record.msg) if isinstance(record.msg, InputError) else record.getMessage())


@contextmanager
def notes_to(hear: Callable[[str], object]) -> Iterator[None]:
    """Pass on what the library has to say meanwhile."""
    log, notes = logging.getLogger("des"), _Notes(hear)
    log.addHandler(notes)
    try:
        yield
    finally:
        log.removeHandler(notes)


def _serve(line: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore", ResultWarning)  # each is shown beside its figures

    def progress(done: int, most: int) -> None:
        if line.poll():
            raise _Unwanted
        line.send(Status(share=done / max(1, most)))

    def pass_on(note: str) -> None:
        line.send(Status(note, must_finish=any(stage.must_finish for stage in stages)))

    with suppress(EOFError, ConnectionError), watching() as stages, notes_to(pass_on):
        while True:
            if job := line.recv():
                _carry_out(job, line, progress)
                line.send(_Done())


def _carry_out(job: Task, line: Any, progress: Progress) -> None:
    try:
        for message in job(progress):
            if line.poll():
                return
            line.send(message)
    except _Unwanted:
        pass
    except Refusal as refusal:
        for fault in refusal.args[0]:
            line.send(fault)
    except InputError as error:
        line.send(Fault.at("", "", in_plain_words(error)))
    except ModelError as error:
        line.send(Fault(str(error)))
    except ConnectionError:
        raise
    except Exception as error:
        traceback.print_exc()
        line.send(Fault(f"This could not be worked out ({type(error).__name__}: {error}). The terminal has more."))


def _context() -> Any:
    return multiprocessing.get_context("forkserver" if _FORKS else "spawn")


def warm_up(modules: list[str]) -> None:
    """Import these once, in the process from which workers are forked, where the system has one."""
    os.environ["PYTHONSAFEPATH"] = "1"  # or a file in the working folder could stand in for a library
    if _FORKS:
        from multiprocessing import forkserver

        multiprocessing.set_forkserver_preload(modules)
        forkserver.ensure_running()


class Worker:
    """Does the newest job that it was given. `hear` is told what that job yields, and None at its end."""

    def __init__(self, hear: Callable[[object], Awaitable[None]], *, stays: bool) -> None:
        self._hear, self._stays = hear, stays
        self._wanted: Task | None = None
        self._pump: asyncio.Task[None] | None = None
        self._process: Any = None
        self._line: Any = None

    @property
    def busy(self) -> bool:
        return self._wanted is not None

    def start(self, job: Task) -> None:
        self._wanted = job
        if self._pump is None or self._pump.done():
            self._pump = asyncio.create_task(self._work())

    def cancel(self) -> None:
        self._wanted = None

    def close(self) -> None:
        self._wanted, self._stays = None, False
        if self._pump is None or self._pump.done():
            self._end()

    async def _work(self) -> None:
        while job := self._wanted:
            try:
                await asyncio.to_thread(self._send, job)
                await self._listen(job)
            except (EOFError, OSError):
                self._end()
                if self._wanted is job:
                    await self._hear(Fault("The work stopped short, perhaps for lack of memory. Try fewer runs."))
            if self._wanted is job:
                self._wanted = None
                await self._hear(None)
        if not self._stays:
            self._end()

    def _send(self, job: Task) -> None:
        if self._process is None:
            self._line, theirs = _context().Pipe()
            with theirs:
                process = _context().Process(target=_serve, args=(theirs,), daemon=True)
                process.start()
            self._process = process
        self._line.send(job)

    async def _listen(self, job: Task) -> None:
        deadline, must_finish = None, False
        while True:
            if self._wanted is not job:
                if deadline is None:
                    self._line.send(None)
                    deadline = time.monotonic() + _PATIENCE
                if (time.monotonic() > deadline and not must_finish) or not (self._stays or self._wanted):
                    return self._end()
            if not self._line.poll():
                await asyncio.sleep(_PAUSE)
                continue
            if isinstance(message := self._line.recv(), _Done):
                return None
            must_finish = isinstance(message, Status) and message.must_finish
            if self._wanted is job:
                await self._hear(message)

    def _end(self) -> None:
        if self._process is not None:
            self._process.kill()
            self._line.close()
            self._process = None
