"""Sending a job to another process, so that it plays there as it does here."""

import io
import os
import pickle
import threading
import uuid
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from typing import Any, NamedTuple

import cloudpickle

from des.core.errors import InputError
from des.core.fingerprint import GLOBAL_GENERATORS
from des.core.model import Model, Simulator
from des.experiments.chunks import Chunk
from des.experiments.repeats import first_runs
from des.experiments.user_globals import Global, Globals, has_own_code, hash_of, is_imported_function

_LARGE = 100_000  # bytes; a larger global is sent only if the workers' own copy differs

_PROCESS = uuid.uuid4().hex
_set_for: dict[Global, str] = {}
"""In a worker: the sender for whom each global was last set."""


class _Sent(NamedTuple):
    hash: str
    pickled: bytes | None


class Played(NamedTuple):
    chunk: Chunk
    worker: str
    samples: list[Chunk]
    """The job's first runs as this worker plays them, unless it has been checked before."""


class Sender:
    """Packs jobs for one set of workers. `ask(function, *arguments)` calls a function in any one of them."""

    def __init__(self, ask: Callable[..., Any], *, same_machine: bool) -> None:
        self._ask, self._same_machine, self._name = ask, same_machine, uuid.uuid4().hex
        self._globals: dict[Global, _Sent] = {}

    def pack(self, model: Model, engine: str) -> bytes:
        if not has_own_code(model):
            return pickled((model, engine, "", (), {}))
        found = Globals(model)
        values = {key: value for key, value in found.values.items() if self._is_to_match(key, value)}
        new = {key: _sent(value) for key, value in values.items() if key not in self._globals}
        large = {key: sent.hash for key, sent in new.items() if len(sent.pickled or b"") > _LARGE}
        alike = self._ask(_alike, large) if large else []
        self._globals |= new | {key: _Sent(large[key], None) for key in alike}
        sent = {key: self._globals[key] for key in sorted(values)}
        return pickled((model, engine, self._name, sorted(found.imported_late), sent))

    def _is_to_match(self, key: Global, value: Any) -> bool:
        """Code that cannot be imported is sent with its globals anyway. Another machine has its own paths."""
        is_path = isinstance(value, str | os.PathLike) and os.path.isabs(value)  # noqa: PTH117
        return key.module != "__main__" and key.owner() is not None and (self._same_machine or not is_path)


def _sent(value: Any) -> _Sent:
    try:
        return _Sent(hash_of(value), pickled(value))
    except InputError:
        return _Sent(hash_of(value), None)


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """A copy of a global generator, as in a SciPy distribution, would not be seeded for each run."""
        for number, generator in enumerate(GLOBAL_GENERATORS):
            if value is generator:
                return _global_generator, (number,)
        return super().reducer_override(value)


def _global_generator(number: int) -> Any:
    return GLOBAL_GENERATORS[number]


def pickled(value: Any) -> bytes:
    try:
        _Pickler(buffer := io.BytesIO()).dump(value)
    except Exception as error:
        raise InputError(f"the model cannot be sent to workers ({error}). Use one worker.") from error
    return buffer.getvalue()


# The rest runs in a worker.


def play_packed(packed: bytes, seed: int, span: range, sample_runs: int, checked: Collection[str]) -> Played:
    """A worker that is not among the `checked` also plays up to `sample_runs` of the job's first runs."""
    thread = threading.get_ident()
    samples = [] if _PROCESS in checked else _samples(packed, thread, seed, sample_runs)
    return Played(Chunk.play(*_unpack(packed, thread), seed, span), _PROCESS, samples)


@lru_cache(maxsize=1)
def _samples(packed: bytes, thread: int, seed: int, runs: int) -> list[Chunk]:
    return first_runs(*_unpack(packed, thread), seed, runs)


@lru_cache(maxsize=16)
def _unpack(packed: bytes, thread: int) -> tuple[Simulator, str]:
    """Cached so that a user's rules compile once a worker; by thread because a simulator reuses its arrays."""
    try:
        model, engine, sender, imported_late, sent = pickle.loads(packed)
        _import(imported_late)
        for key, (wanted, value) in sent.items():
            if _set_for.get(key) != sender and key.owner() is not None:
                _set(key, wanted, value)
                _set_for[key] = sender
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"a worker cannot find the model's code ({error}). Install that module on every worker, or send it "
            "along with cloudpickle.register_pickle_by_value(module)."
        ) from error
    return model.simulator(engine), model.title


def _set(key: Global, wanted: str, value: bytes | None) -> None:
    if _hash_here(key) == wanted:
        return
    if value is None:
        raise InputError(f"{key} has another value in a worker, and cannot be sent there. Use one worker.")
    setattr(key.owner(), key.name, given := pickle.loads(value))
    if is_imported_function(given) and hash_of(given) != wanted:  # such a function is sent by its name alone
        raise InputError(
            f"a worker has another version of {key}. If its file was edited after it was imported, restart Python. "
            "On a cluster, install the same code and Python on every machine."
        )


def _alike(hashes: dict[Global, str]) -> list[Global]:
    _import({key.module for key in hashes})
    return [key for key, wanted in hashes.items() if key.owner() is None or _hash_here(key) == wanted]


def _hash_here(key: Global) -> str | None:
    namespace = vars(key.owner())
    return hash_of(namespace[key.name]) if key.name in namespace else None


def _import(modules: Collection[str]) -> None:
    for module in modules:
        with suppress(ImportError):  # if the model needs it, its own failure says more
            import_module(module)
