"""The stamp near the end of each picture, page, workbook and game file that Prizefall writes.

It holds a hash of the rest of the file, so it shows both who wrote the file and that nobody has edited it since.
"""

import hashlib
import os
import re
import zlib
from pathlib import Path

from des.core.writing import real_path

_WORDS = b"Written by Prizefall, which replaces this file only while it is unedited: "
_DIGITS = 16
_STAMP = re.compile(re.escape(_WORDS) + rb"([0-9a-f]{%d})" % _DIGITS)
_STAMP_BYTES = len(_WORDS) + _DIGITS
_TAIL_BYTES = 256
_PNG_START, _PNG_END_BYTES, _PNG_TEXT = b"\x89PNG", 12, b"tEXtComment\0"


def stamped(content: bytes, ending: str) -> bytes:
    """`content`, in the format that `ending` names, with the stamp as a comment."""
    before, after = _around_comment(content, ending)
    stamp = _WORDS + _digest(before, after)
    checksum = zlib.crc32(_PNG_TEXT + stamp).to_bytes(4) if ending == ".png" else b""
    return before + stamp + checksum + after


def is_unedited(path: Path) -> bool:
    """Whether a file is just as Prizefall stamped it."""
    with real_path(path).open("rb") as file:
        start = file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
        stamps = list(_STAMP.finditer(tail := file.read()))
        if not stamps:
            return False
        file.seek(0)
        before, after = file.read(start + stamps[-1].start()), tail[stamps[-1].end() :]
    if before.startswith(_PNG_START):
        after = after[4:]  # the comment's checksum depends on the hash, so the hash leaves it out
    return stamps[-1][1] == _digest(before, after)


def without_stamp(toml: str) -> str:
    """The text of a game file, less the stamp that a change to it would outdate."""
    return re.sub(rf"(?m)^\n?# {_STAMP.pattern.decode()}$\n?", "", toml)


def _digest(before: bytes, after: bytes) -> bytes:
    return hashlib.sha256(before + after).hexdigest()[:_DIGITS].encode()


def _around_comment(content: bytes, ending: str) -> tuple[bytes, bytes]:
    """What stands before and after the words of a comment, where the format allows one near its end."""
    match ending:
        case ".toml":
            return content.rstrip(b"\n") + b"\n\n# ", b"\n"
        case ".html" | ".htm" | ".svg":
            return content.rstrip(b"\n") + b"\n<!-- ", b" -->\n"
        case ".pdf":  # after every object, so that no offset moves
            body, keyword, rest = content.rpartition(b"startxref")
            return body + b"% ", b"\n" + keyword + rest
        case ".png":  # a text chunk before the closing one, whose length leaves out the four letters of its type
            length = len(_PNG_TEXT) - 4 + _STAMP_BYTES
            return content[:-_PNG_END_BYTES] + length.to_bytes(4) + _PNG_TEXT, content[-_PNG_END_BYTES:]
        case ".xlsx":  # a zip archive ends with the length of its comment, which was 0, and then the comment
            return content[:-2] + _STAMP_BYTES.to_bytes(2, "little"), b""
    raise ValueError(f"a {ending} file has no place for a stamp.")
