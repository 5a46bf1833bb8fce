"""Writing a file so that a crash or a full disk leaves the old one, or none, and never half of the new."""

import os
import secrets
import stat
import sys
from contextlib import suppress
from pathlib import Path

_SUFFIX = ".des-draft"
_DESCRIPTORS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write where `path` leads, whatever is there. A file that the user named goes through `outputs.save`."""
    raw = content.encode() if isinstance(content, str) else content
    try:
        if is_stream(path):
            sys.stdout.flush()  # it may be the same stream, and what was printed comes first
            with path.open("ab") as stream:
                stream.write(raw)
        else:
            _replace(real_path(path), raw)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def is_stream(path: Path) -> bool:
    """Whether it is a device, a pipe or an open descriptor, none of which can be swapped for a new file."""
    return str(path).startswith(_DESCRIPTORS) or path.is_char_device() or path.is_fifo()


def is_draft(path: Path) -> bool:
    return path.name.endswith(_SUFFIX)


def real_path(path: Path) -> Path:
    """Where a path leads, by way of any symbolic link, or of a folder that writing would make."""
    return Path(os.path.realpath(path))


def _replace(target: Path, content: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(8)}{_SUFFIX}")
    old = target.stat() if target.exists() else None
    try:
        # The draft of a private file must not be readable by others even for a moment.
        draft.touch(0o600 if old else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if old:
            _keep_permissions(draft, old)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _keep_permissions(draft: Path, old: os.stat_result) -> None:
    if sys.platform != "win32":
        with suppress(OSError):  # anyone may choose among their own groups, but only root may give a file away
            os.chown(draft, -1, old.st_gid)
            os.chown(draft, old.st_uid, -1)
    if draft.stat().st_mode != old.st_mode:  # a drive that has no modes may refuse to set one
        draft.chmod(stat.S_IMODE(old.st_mode))
