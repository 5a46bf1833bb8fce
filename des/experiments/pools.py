"""The two kinds of pool that call functions in other processes: this machine's cores, and a Dask cluster."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import contextmanager
from typing import Any

import joblib
from joblib.externals import loky

from des.core.errors import InputError, ModelError

_CONNECT_SECONDS = 10
_SECONDS_TO_SEND = 1.0

log = logging.getLogger("des")


class LocalPool:
    def __init__(self, workers: int) -> None:
        self._workers, self._unfinished = workers, set[Any]()
        self._executor = loky.ProcessPoolExecutor(
            workers, initializer=_serve, initargs=(os.getpid(),), env=_thread_limits(workers)
        )
        with _ignoring_ctrl_c():
            self.submit(int)  # which starts the workers

    def size(self) -> int:
        return self._workers

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Waits while two calls for each worker are unfinished. loky sends that many out at once, as `close` needs."""
        while len(self._unfinished) >= 2 * self._workers:
            self._unfinished = wait(self._unfinished, return_when=FIRST_COMPLETED).not_done
        with _explaining_a_death():
            future = self._executor.submit(function, *arguments)
        self._unfinished.add(future)
        return future

    def result(self, future: Any) -> Any:
        with _explaining_a_death():
            return future.result()

    def share(self, data: bytes) -> bytes:
        return data

    def cancel(self, futures: Iterable[Any]) -> None:
        """A call that has been sent out cannot be taken back, so these are left to finish."""

    def close(self) -> None:
        # loky prints a KeyError if it is stopped with a call that it has not yet sent out, which takes it a moment.
        deadline = time.monotonic() + _SECONDS_TO_SEND
        while time.monotonic() < deadline and not all(each.running() or each.done() for each in self._unfinished):
            time.sleep(0.001)
        self._executor.shutdown(kill_workers=True)


class ClusterPool:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            mend = 'In your clone, run: pip install ".[cluster]"'
            raise InputError(f"a cluster needs Dask. {mend}", "scheduler") from None
        try:
            self._address, self._client = address, Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"no Dask scheduler answers at {address} ({error}).", "scheduler") from None

    def size(self) -> int:
        threads = sum(self._client.nthreads().values())
        if not threads:
            log.warning(f"The cluster has no worker yet. Start one with: dask worker {self._address}")
        return max(4, threads)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._client.submit(function, *arguments, pure=False)

    def result(self, future: Any) -> Any:
        try:
            return future.result()
        except (InputError, ModelError):
            raise
        except Exception as error:
            raise ModelError(f"the cluster at {self._address} could not finish the job: {error!r:.400}") from error

    def share(self, data: bytes) -> Any:
        """Send it once, as a task and not as data, so that the scheduler can make it again for a lost worker."""
        return self.submit(bytes, data)

    def cancel(self, futures: Iterable[Any]) -> None:
        self._client.cancel(list(futures))

    def close(self) -> None:
        self._client.close()


@contextmanager
def _explaining_a_death() -> Iterator[None]:
    try:
        yield
    except loky.BrokenProcessPool as error:
        raise ModelError("a worker died, perhaps for lack of memory. Try fewer workers.") from error


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """A process that is started meanwhile ignores Ctrl-C from birth, and so prints no traceback as it imports."""
    if threading.current_thread() is not threading.main_thread():  # which alone may set a handler
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _thread_limits(workers: int) -> dict[str, str]:
    """Each worker's share of the cores, for libraries that would take them all. The user's own limits stand."""
    share = str(max(1, joblib.cpu_count() // workers))
    return {name: os.environ.get(name, share) for name in joblib.ParallelBackendBase.MAX_NUM_THREADS_VARS}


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
