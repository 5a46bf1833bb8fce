"""The files that users ask for. One replaces only what Prizefall wrote, unless told otherwise, and never an input."""

import errno
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from des.core import inputs
from des.core.errors import InputError
from des.core.stamps import is_unedited, stamped
from des.core.writing import is_stream, real_path, write_atomically


def save(path: Path, content: str | bytes, ending: str, overwrite: bool) -> Path:
    """Write a picture, page, workbook or game file with its stamp. `ending` names the format."""
    check_outputs([path], overwrite)
    write_atomically(path, stamped(content.encode() if isinstance(content, str) else content, ending))
    return path


def ending_of(path: Path, endings: Sequence[str], mend: str) -> str:
    """The format that a file's name asks for. A device or a pipe need not say, and gets the first."""
    if path.suffix.lower() in endings:
        return path.suffix.lower()
    if is_stream(path):
        return endings[0]
    raise InputError(f"{path}: {mend}")


def check_outputs(paths: Iterable[Path], overwrite: bool, is_ours: Callable[[Path], bool] = is_unedited) -> None:
    """Raise unless all of these files may be written. Call it before the work, and again before writing."""
    others = []
    for path in paths:
        if is_stream(path):
            continue
        target = real_path(path)
        _check_place(path, target)
        if target.exists():
            inputs.protect_from(path)
            with inputs.unnoticed():
                if target.stat().st_size and not overwrite and not is_ours(path):
                    others.append(str(path))
    if others:
        exist, them = ("exists", "it") if len(others) == 1 else ("exist", "them")
        raise InputError(
            f"{' and '.join(others)} already {exist}, and may hold someone's work: Prizefall replaces only its own "
            f"earlier output, unedited. Choose another name, or replace {them} with --force (overwrite=True in Python)."
        )


def _check_place(path: Path, target: Path) -> None:
    if target.is_dir():
        raise InputError(f"{path} is a folder. Name a file to write.")
    if target.is_symlink() or (target.exists() and not target.is_file()):  # a link is left only if it leads in a circle
        raise InputError(f"{path} is not a file that can be written. Choose another name.")
    folder = next(parent for parent in target.parents if parent.exists())
    if not folder.is_dir():
        raise OSError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(path))
    # Swapping in a new file would get round a file's being read-only.
    if not os.access(folder, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES), str(path))
