"""Where chunks are played: this process, this machine's cores, or a Dask cluster."""

import logging
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import chain
from multiprocessing import resource_tracker
from queue import Empty
from typing import Any, Self

import joblib
from joblib.externals import loky

from des.core.errors import InputError, ModelError
from des.experiments.chunks import Chunk, Job
from des.experiments.precision import whole
from des.experiments.repeats import chunk_difference, play_quietly
from des.experiments.sending import Played, Sender, pickled, play_packed
from des.experiments.user_globals import Snapshot

MAX_WORKERS = 1024
_WORTH_WORKERS = 6.0  # seconds of work left; starting workers takes one or two
_LONG_WAIT = 60
_LONG_ENOUGH_TO_TIME = 0.2
_CONNECT_SECONDS = 10

log = logging.getLogger("des")


class Workers:
    """Plays chunks and yields them in order. `jobs` is how many jobs of like size are to come."""

    def __init__(self, workers: int | None, scheduler: str | None, jobs: int = 1) -> None:
        workers = None if workers is None else whole("workers", workers, 1, MAX_WORKERS)
        if workers is not None and scheduler is not None:
            raise InputError("give workers or a scheduler, not both: a cluster brings its own workers.")
        self._workers, self._scheduler, self._jobs = workers, scheduler, jobs
        self._executor: Any = None
        self._hinted, self.jobs = False, jobs
        self._sender = Sender(self._ask, same_machine=scheduler is None)
        self._checked: frozenset[str] = frozenset()
        """The workers that have repeated runs of this process."""
        self.snapshot = Snapshot()

    def __enter__(self) -> Self:
        if self._scheduler is not None:
            self._executor = _connect(self._scheduler)
        return self

    def __exit__(self, *_: object) -> None:
        if self._scheduler is not None:
            self._executor.close()
        elif self._executor is not None:
            with suppress(Empty):  # loky prints a KeyError if it is stopped with work that it has not yet sent out
                while True:
                    self._executor._work_ids.get_nowait()
            self._executor.shutdown(kill_workers=True)

    def play(
        self, job: Job, todo: Iterator[range | Chunk], keep: Callable[[Chunk], None]
    ) -> Generator[Chunk, None, None]:
        """Yield a chunk for each item of `todo`, playing those that are only spans and passing them to `keep`."""
        self._jobs = max(0, self._jobs - 1)
        if self._executor is None:
            todo = yield from self._play_here(job, todo, keep)
        if self._executor is not None:
            yield from self._play_there(job, todo, keep)

    def _play_here(self, job: Job, todo: Iterator[range | Chunk], keep: Callable[[Chunk], None]) -> Any:
        """Play until workers are called for, and return what is left."""
        workers = self._workers or joblib.cpu_count()
        simulator, timed, seconds, explain = None, 0, 0.0, job.explain_engine
        for item in todo:
            if isinstance(item, Chunk):
                yield item
                continue
            left = seconds / timed * (job.runs * (1 + self._jobs) - item.start) if timed else 0
            known = seconds > _LONG_ENOUGH_TO_TIME
            wait = left / (workers if left > _WORTH_WORKERS else 1)
            if explain and known:
                log.warning(_slow_note(f"About {wait:,.0f} s to go."))
                explain = False
            if job.hint and wait > _LONG_WAIT and not self._hinted:
                log.warning(f"{job.hint} About {wait:,.0f} s to go.")
                self._hinted = True
            # Workers wait for the first compiled chunk, so that only one process compiles, and for a timing if needed.
            asked = self._workers and not explain and (simulator or not job.compiles) and (timed or not job.hint)
            if workers > 1 and (asked or (known and left > _WORTH_WORKERS)):
                if self._can_send(job):
                    self._start(workers)
                    return chain([item], todo)
                workers = 1
            compiling = simulator is None and job.compiles
            simulator = simulator or job.simulator()
            started = time.perf_counter()
            chunk = Chunk.play(simulator, job.model.title, job.seed, item)
            if not compiling:
                timed, seconds = timed + len(item), seconds + time.perf_counter() - started
            keep(chunk)
            yield chunk
        if explain:
            log.warning(_slow_note(f"It took {seconds:.1f} s."))
        return todo

    def _start(self, workers: int) -> None:
        self._executor = loky.ProcessPoolExecutor(
            workers, initializer=_serve, initargs=(os.getpid(),), env=_thread_limits(workers)
        )
        with _ctrl_c_held():
            self._executor.submit(int)  # which starts them

    def _can_send(self, job: Job) -> bool:
        """A model that cannot be pickled still runs here, unless workers were asked for."""
        try:
            pickled(job.model)
        except InputError:
            if self._workers:
                raise
            return False
        return True

    def _play_there(self, job: Job, todo: Iterator[range | Chunk], keep: Callable[[Chunk], None]) -> Iterator[Chunk]:
        window = 4 * self._size()  # bounds memory, and the work wasted past an early stop
        packed, waiting = self._sender.pack(job.model, job.engine), deque[Any]()
        if self._scheduler:
            # Sent once, as a task and not as data, so that the scheduler can make it again for a lost worker.
            packed = self._submit(bytes, packed)
        sample_runs = job.runs if job.has_own_code and job.must_repeat else 0
        simulator = cache(job.simulator)
        play_here = cache(lambda span: play_quietly(simulator(), job.model.title, job.seed, span))
        accept = partial(self._accept, job, play_here)

        def collect() -> Chunk:
            if not isinstance(chunk := waiting[0], Chunk):
                keep(chunk := accept(self._wait(chunk)))
            waiting.popleft()
            return chunk

        try:
            for item in todo:
                if not isinstance(item, Chunk):
                    item = self._submit(play_packed, packed, job.seed, item, sample_runs, self._checked)
                waiting.append(item)
                if len(waiting) >= window:
                    yield collect()
            while waiting:
                yield collect()
        except KeyboardInterrupt:
            for future in waiting:
                if not isinstance(future, Chunk) and future.done() and future.exception() is None:
                    keep(accept(future.result()))
            raise
        finally:
            if self._scheduler:
                self._executor.cancel([future for future in waiting if not isinstance(future, Chunk)])

    def _accept(self, job: Job, play_here: Callable[[range], Chunk], played: Played) -> Chunk:
        """A worker's chunk, once that worker has been seen to give the runs that this process gives."""
        for sample in played.samples:
            if example := chunk_difference(sample, play_here(sample.span)):
                raise ModelError(
                    f"{job.model.title} gives other figures in a worker than here: {example}. It depends on something "
                    "besides its parameters and the seed, such as a library's setting, an earlier run, or the order "
                    "of a set. Mend that, or use one worker. If it need not repeat, pass repeatable=False."
                )
        if played.samples:
            self._checked |= {played.worker}
        return played.chunk

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._executor.submit(function, *arguments, **({"pure": False} if self._scheduler else {}))

    def _ask(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._wait(self._submit(function, *arguments))

    def _wait(self, future: Any) -> Any:
        try:
            return future.result()
        except loky.BrokenProcessPool as error:
            raise ModelError("a worker died, perhaps for lack of memory. Try fewer workers.") from error
        except (InputError, ModelError):
            raise
        except Exception as error:
            if self._scheduler is None:
                raise
            raise ModelError(f"the cluster at {self._scheduler} could not finish the job: {error!r:.400}") from error

    def _size(self) -> int:
        if self._scheduler is None:
            return self._workers or joblib.cpu_count()
        threads = sum(self._executor.nthreads().values())
        if not threads:
            log.warning(f"The cluster has no worker yet. Start one with: dask worker {self._scheduler}")
        return max(4, threads)


def _slow_note(estimate: str) -> str:
    return f"Running on SimPy: the game has Python code of its own that the fast engine cannot take. {estimate}"


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('a cluster needs Dask. In your clone, run: pip install ".[cluster]"', "scheduler") from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address} ({error}).", "scheduler") from None


def _thread_limits(workers: int) -> dict[str, str]:
    """Each worker's share of the cores, for libraries that would take them all. The user's own limits stand."""
    share = str(max(1, joblib.cpu_count() // workers))
    return {name: os.environ.get(name, share) for name in joblib.ParallelBackendBase.MAX_NUM_THREADS_VARS}


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Keep Ctrl-C until the end, and from any process started meanwhile, which could not yet ignore it."""
    if os.name != "posix" or threading.current_thread() is not threading.main_thread():
        yield
        return
    resource_tracker.ensure_running()  # starting it would let the signal through again
    pressed: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGINT, handler)
        if pressed:
            signal.raise_signal(signal.SIGINT)


def _serve(parent: int) -> None:
    """Leave Ctrl-C and messages to the parent, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    log.disabled = True

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
