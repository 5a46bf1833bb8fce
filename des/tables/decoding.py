"""Bytes to text, for tables and game files alike."""

import logging
import re

from des.core.errors import InputError, Mend

WESTERN = "cp1252"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", WESTERN)
_MEND = Mend("Save it as UTF-8, or name its encoding, such as windows-1250", "files.encoding")


def decode(content: bytes, name: str, encoding: str | None) -> tuple[str, str]:
    """The text under the user's `encoding`, or else the likeliest one, and the encoding used."""
    import chardet  # It is slow to load, and a preset needs none.

    if encoding is None:
        sample = content.rstrip(b"\x1a")  # DOS ends a file with Ctrl-Z.
        found = chardet.detect(sample, max_bytes=len(sample) + 1, compat_names=False, include_encodings=_ENCODINGS)
        encoding = found["encoding"] or "utf-8"
    try:
        return content.decode(encoding).lstrip("\ufeff").rstrip("\x1a"), encoding
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{name}, line {line}: this is not {encoding.upper()} text.", "", _MEND) from None


def show_spelling(text: str, name: str) -> None:
    """Any alphabet's bytes read as Windows-1252, so only the user can tell whether the names are spelt right."""
    if not text.isascii() and (word := re.search(r"\w{0,20}[^\x00-\x7f][\w\x80-\uffff]{0,20}", text)):
        doubt = InputError(f'{name} was read as Windows-1252. Is "{word[0]}" misspelt?', "", _MEND)
        logging.getLogger("des").warning(doubt)  # It is logged as data, so that each front can word its mend.
