"""The one line that shows a terminal what a long command is doing.

A thread draws it from the stages that the work names, so even a step that reports nothing shows its time passing.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from rich.console import Console

from des.core.progress import Stage, watching

_QUIET_SECONDS, _SECONDS_A_FRAME = 0.5, 0.1

_ended = threading.Event()


@contextmanager
def showing_progress() -> Iterator[None]:
    """The span of one command. It writes nothing unless the standard error is a terminal."""
    terminal = Console(file=sys.stderr)
    if not terminal.is_interactive:
        yield
        return
    _ended.clear()
    with watching() as stages:
        line = _Line(terminal, stages)
        thread = threading.Thread(target=line.draw_until_ended, daemon=True)
        streams: list[Any] = [_Erasing(stream, line) for stream in (sys.stdout, sys.stderr)]
        with redirect_stdout(streams[0]), redirect_stderr(streams[1]):
            thread.start()
            try:
                yield
            finally:
                end_progress()
                thread.join()


def end_progress() -> None:
    """For a command that from now on only waits, as a server does."""
    _ended.set()


class _Line:
    def __init__(self, terminal: Console, stages: list[Stage]) -> None:
        from rich import progress  # slow to load, and only a terminal needs it

        self.lock = threading.RLock()
        self.is_free = True
        """False while someone's text, such as a prompt, stands on the line unfinished."""
        self._stages, self._unnamed = stages, Stage("Working")
        self._bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            progress.TimeRemainingColumn(),
            console=terminal,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._shown, self._task = self._unnamed, self._bar.add_task(self._unnamed.label, total=None)

    def draw_until_ended(self) -> None:
        _ended.wait(_QUIET_SECONDS)
        while not _ended.wait(_SECONDS_A_FRAME):
            with self.lock:
                if self.is_free:
                    self._draw()
        with self.lock:
            self.erase()

    def erase(self) -> None:
        self._bar.live.stop()

    def _draw(self) -> None:
        if (current := self._current()) is not self._shown:
            self._bar.remove_task(self._task)
            self._shown, self._task = current, self._bar.add_task(current.label, total=None)
        self._bar.update(self._task, completed=current.done, total=current.total)
        self._bar.live.start()
        self._bar.refresh()

    def _current(self) -> Stage:
        """The widest stage that knows how far it has come, or else the narrowest, which says most."""
        unfinished = [stage for stage in list(self._stages) if stage.total is None or stage.done < stage.total]
        return next((stage for stage in unfinished if stage.total), unfinished[-1] if unfinished else self._unnamed)


class _Erasing:
    """A stream that takes the line away before anything is printed, by Prizefall or by a user's model."""

    def __init__(self, stream: TextIO, line: _Line) -> None:
        self._stream, self._line, self._is_terminal = stream, line, stream.isatty()

    def write(self, text: str) -> int:
        with self._line.lock:
            self._line.erase()
            written = self._stream.write(text)
            if text and self._is_terminal:
                self._line.is_free = text.endswith("\n")
            return written

    def flush(self) -> None:
        with self._line.lock:
            self._line.erase()
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
