"""Numba's disk cache, made so that a fault in it costs a compile and nothing more."""

import pickle
import zlib
from contextlib import suppress
from typing import Any

from numba.core import caching, serialize


class _Labelled(caching.IndexDataCacheFile):
    """Keeps with the machine code a checksum, and a label that says what it was compiled from.

    Numba writes its index before the code, and reuses file names. So after a write that failed, or two at once, the
    index can point to the code of other sources. Damaged code would load too, and then crash or miscount.
    """

    def save(self, key: Any, code: Any) -> None:
        content = serialize.dumps((self._label(key), code))
        super().save(key, (zlib.crc32(content), content))

    def load(self, key: Any) -> Any:
        if (saved := super().load(key)) is None:
            return None
        checksum, content = saved
        if checksum != zlib.crc32(content):
            return None
        label, code = pickle.loads(content)
        return code if label == self._label(key) else None

    def _label(self, key: Any) -> tuple[Any, ...]:
        """The stamp holds a hash of all the sources."""
        return self._version, self._source_stamp, key


class _Forgiving(caching.FunctionCache):
    def __init__(self, function: Any, sources: str) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp(), sources  # Numba's own is of the loop's file alone.
        self._cache_file = _Labelled(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling damaged bytes can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # saving reads the index, which may be damaged and read-only
            super().save_overload(signature, compiled)


def cache_on_disk(dispatcher: Any, sources: str) -> bool:
    """Whether there is a folder to do it in."""
    try:
        dispatcher._cache = _Forgiving(dispatcher.py_func, sources)
    except (RuntimeError, OSError):
        return False
    return True
