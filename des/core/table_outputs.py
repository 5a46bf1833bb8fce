"""The files that tables are saved in. A CSV file has no place for a stamp, so it is known by its headings."""

import csv
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from des.core.errors import InputError
from des.core.outputs import check_outputs, ending_of
from des.core.writing import is_stream, real_path, write_atomically

_LONGEST_HEADER = 100_000


class Headings(NamedTuple):
    """How a command knows a CSV file for its own."""

    fixed: Sequence[str]
    """Those that it always writes, beginning with its first."""
    occasional: Collection[str] = ()
    """Those that it writes only for some games or options."""
    after_keys: bool = False
    """Whether the varied keys or a table's labels come first, which differ from one study to the next."""


def is_workbook(path: Path) -> bool:
    return ending_of(path, (".csv", ".xlsx"), "tables are written as .csv or .xlsx.") == ".xlsx"


def check_table_paths(path: Path, headings: Mapping[str, Headings], overwrite: bool) -> None:
    """Before the work: raise unless the tables of these names may be written."""
    if is_workbook(path):
        check_outputs([path], overwrite)
    else:
        files = {file: headings[name] for name, file in _csv_files(path, list(headings)).items()}
        check_outputs(files, overwrite, lambda file: _is_ours(file, files[file]))


def save_csv(path: Path, texts: Mapping[str, str], headings: Mapping[str, Headings], overwrite: bool) -> list[Path]:
    """Write the first table at `path`, and the others beside it. Returns the files.

    A table that `headings` leaves out replaces only a file with just the same columns.
    """
    columns = {name: _header(text[:_LONGEST_HEADER].splitlines(keepends=True)) for name, text in texts.items()}
    known = {name: Headings(columns[name]) for name in texts} | dict(headings)
    files = _csv_files(path, list(known))
    names = {files[name]: name for name in texts}
    check_outputs(names, overwrite, lambda file: _is_ours(file, known[names[file]], columns[names[file]]))
    for file in names:
        text = "\n".join(text for name, text in texts.items() if files[name] == file)
        write_atomically(file, text if text.isascii() else "\ufeff" + text)  # Excel needs the mark to read UTF-8
    for name in known.keys() - texts.keys():
        _remove_outdated(files[name], known[name])
    return list(names)


def _remove_outdated(file: Path, headings: Headings) -> None:
    """An earlier answer's table, which this one lacks, would pass for a part of this one. Anyone else's file stays."""
    with suppress(InputError, OSError):
        check_outputs([file], False, lambda file: _is_ours(file, headings, headings.fixed))
        if not is_stream(file) and file.stat().st_size:
            file.unlink()


def _csv_files(path: Path, names: Sequence[str]) -> dict[str, Path]:
    if path.suffix.lower() != ".csv":  # a stream such as /dev/stdout, which takes one table after another
        return dict.fromkeys(names, path)
    beside = {name: path.with_stem(f"{path.stem}-{name.lower().replace(' ', '-')}") for name in names[1:]}
    return {names[0]: path} | beside


def _is_ours(file: Path, headings: Headings, new_columns: Sequence[str] | None = None) -> bool:
    """Given the columns that are to replace the file's, also make sure that none which someone added would be lost."""
    with real_path(file).open(encoding="utf-8-sig", errors="replace") as text:
        found = _header([text.readline(_LONGEST_HEADER)])
    if not headings.fixed or not set(headings.fixed) <= set(found):
        return False
    start = found.index(headings.fixed[0])
    if start and not headings.after_keys:
        return False
    return new_columns is None or set(found[start:]) <= {*new_columns, *headings.occasional}


def _header(lines: Iterable[str]) -> list[str]:
    """Less the apostrophe that keeps a spreadsheet from taking a heading for a formula."""
    return [heading.removeprefix("'") for heading in next(csv.reader(lines), [])]
