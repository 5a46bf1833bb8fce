"""The one reader of users' tables: it finds the sheet, the delimiter and the header."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import product
from operator import itemgetter
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from des.core.errors import InputError, Mend, suggest
from des.tables import sources
from des.tables.columns import Column
from des.tables.headers import FirstRow, Form, Places
from des.tables.numbers import is_number
from des.tables.options import Options, settle
from des.tables.table import InputTable
from des.tables.totals import SUMMARY
from des.tables.workbooks import Sheet, sheets

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame
RawTable = sources.Text | Sheet | sources.Frame
_CHANGES_THE_MEANING = r"[(\[].*(000|thousand|million|%|\b(1|one) in\b|odds|balance|cumulative|running|join|sign.?up)"


def read_plain(source: Source, wanted: str) -> InputTable:
    """A table with any headings. One column is the last resort, since a wrong delimiter also gives one."""
    return read_table(source, [FirstRow({}, least=2), FirstRow({})], wanted, Options())


def read_table(source: Source, forms: Sequence[Form], wanted: str, options: Options) -> InputTable:
    """The table in the first of `forms` that fits. `wanted` describes them, for the error if none does."""
    forms = _told(forms, options)
    seen: list[tuple[int, list[str]]] = []
    for name, raw_tables in _raw_tables(source, options):
        heads = [[[cell.strip() for cell in row] for row in raw.head()] for raw in raw_tables]
        fits: list[tuple[RawTable, list[str], int, Places]] = [
            (raw, head[found[0]], found[0], found[1])
            for form in forms
            for raw, head in zip(raw_tables, heads, strict=True)
            if (found := form.header(head)) and _lines_up(raw, head[found[0] :])
        ]
        titles = list(dict.fromkeys(raw.title for raw, *_ in fits if isinstance(raw, Sheet)))
        if len(titles) > 1:
            mend = settle("Pick one", "sheet", *titles)
            raise InputError(f"{name} has such a table on {len(titles)} sheets.", "", mend)
        if fits:
            return _table(*fits[0], options)
        seen += [
            (number, list(filter(None, row)))
            for raw, head in zip(raw_tables, heads, strict=True)
            for number, row in enumerate(head, 1)
            if any(row) and _lines_up(raw, head[number - 1 :])
        ]
    lack, mends = _lack(seen, forms, isinstance(source, pd.DataFrame))
    raise InputError(f"{name} needs a header row with {wanted}. {lack}", "", *mends)


def _told(forms: Sequence[Form], options: Options) -> list[Form]:
    columns = {role: heading for role, heading in options.columns.items() if any(role in f.roles for f in forms)}
    return [form.told(columns) for form in forms]


class FirstRows(NamedTuple):
    headings: list[str]
    """Empty if the table seems to have none."""
    rows: list[list[str]]
    roles: dict[int, str]
    """What each column would be read as, by its position. A role that several could play is left open."""


def first_rows(source: Source, forms: Sequence[Form], options: Options, count: int = 5) -> FirstRows:
    """The top of a table as `read_table` sees it, or of its likeliest reading if no form fits."""
    named = {role for role, heading in options.columns.items() if heading and any(role in f.roles for f in forms)}
    forms = _told([form for form in forms if named <= form.roles.keys()] or forms, options)
    readings = []
    for _, raw_tables in _raw_tables(source, options):
        for form, raw in product(forms, raw_tables):
            head = [[cell.strip() for cell in row] for row in raw.head()]
            header = form.header(head)
            for position, row in enumerate(head):
                if any(row) and _lines_up(raw, head[position:]):
                    is_header = header is not None and header[0] == position
                    places = header[1] if header and is_header else form.places(row)
                    likeness = is_header, 0 if is_header else len(places), 0 if is_header else sum(map(bool, row))
                    readings.append((likeness, head[position:], places))
    (is_header, *_), rows, places = max(readings, key=itemgetter(0), default=((True,), [[]], {}))
    headings, *below = [row for row in rows if any(row)] or [[]]
    if not is_header and any(map(is_number, headings)):
        return FirstRows([], [headings, *below][:count], {})
    return FirstRows(headings, below[:count], {found[0]: role for role, found in places.items() if len(found) == 1})


def _lines_up(raw: RawTable, rows: list[list[str]]) -> bool:
    """Spaces also part the words of a title, so a header that they split must match the row under it."""
    widths = [len(row) for row in rows if any(row)][:2]
    return not (isinstance(raw, sources.Text) and raw.loose) or widths == [max(widths[0], 2)] * 2


def _lack(rows: list[tuple[int, list[str]]], forms: Sequence[Form], is_frame: bool) -> tuple[str, list[Mend]]:
    """What is missing from the row that was most likely meant as the header."""
    if not rows:
        return "It is empty.", []
    tries = [(form.missing(cells), form, number, cells) for number, cells in rows for form in forms]
    missing, form, number, cells = max(tries, key=lambda t: (len(t[1].required) - len(t[0]), len(t[3]) > 1, -t[2]))
    seen = f"{'Its columns are' if is_frame else f'Row {number} has'}: {', '.join(cells)!r:.200}."
    if not missing:
        return f"{seen} Put names in the header, and the figures under it.", []
    if named := next((role for role in missing if role in form.given), None):
        problem = f'None is "{form.given[named]}", which was named as the {named} column.'
        return f"{seen} {problem} {suggest(form.given[named], cells)}", [settle("Name another", f"columns.{named}")]
    roles = " or ".join(f'"{role}"' for role in missing)
    mend = settle(f"Or say which is the {missing[0]} column", f"columns.{missing[0]}")
    return f"{seen} No column is known as {roles}. Rename one.", [mend]


def _raw_tables(source: Source, options: Options) -> Iterator[tuple[str, Sequence[RawTable]]]:
    """The ways to read a source, the likelier first: a text file under each delimiter, or a workbook's sheets."""
    if isinstance(source, pd.DataFrame):
        yield sources.Frame.name, [sources.Frame(source)]
        return
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a table is a file's path or a DataFrame, not {source!r:.60}.")
    name = os.fspath(source)
    content = sources.read_bytes(name)
    if not content.startswith(b"PK\x03\x04"):
        text = sources.text_in(content, name, options.encoding)
        yield name, [sources.Text(name, text, mark) for mark in [m for m in sources.DELIMITERS if m in text] or ","]
        yield name, sources.spaced(name, text)
        return
    found = sheets(content, name)
    if options.sheet is None:
        yield name, [raw for raw in found if raw.results.sheet_state == "visible"]
    elif chosen := [raw for raw in found if raw.title.strip().casefold() == options.sheet.strip().casefold()]:
        yield chosen[0].name, chosen
    else:
        raise InputError(f'{name} has no sheet "{options.sheet}". {suggest(options.sheet, [p.title for p in found])}')


def _table(raw: RawTable, headings: list[str], header: int, places: Places, options: Options) -> InputTable:
    body = raw.below(header)
    headings = headings + [""] * (len(body.columns) - len(headings))
    columns = [
        Column.of(raw.name, heading, cells, body.rows, body.stored.get(place))
        for place, (heading, cells) in enumerate(zip(headings, body.columns, strict=False))
    ]
    table = InputTable(raw.name, columns, {role: found[0] for role, found in places.items()}, raw.delimiter, options)
    if isinstance(raw, sources.Text):
        # An unquoted 1,000 spills into the next column.
        last = max(place for place, heading in enumerate(headings) if heading)
        for column in columns[last + 1 :]:
            mend = f'Put quotes round any value that has a "{raw.delimiter}" in it, or give the column a heading.'
            column.refuse(~column.equals(""), f"lies beyond the last heading. {mend}")
    blank = np.logical_and.reduce([column.equals("") for column in columns])
    repeated = np.logical_and.reduce([column.equals(column.heading) for column in columns])  # as in joined exports
    table = table.without(blank | repeated)
    for role, found in places.items():
        rivals = [table.columns[place] for place in found]
        if not all(say_the_same(role, rivals[0], rival) for rival in rivals[1:]):
            raise table.which_column(role, rivals)
        if role not in options.columns and re.search(_CHANGES_THE_MEANING, heading := rivals[0].heading.lower()):
            if role == "ratio" and "%" in heading:
                continue
            if role == "tickets" and not re.search(_CHANGES_THE_MEANING, re.sub("cumulative|running", "", heading)):
                continue  # The reader of totals understands running ones.
            problem = f'"{rivals[0].heading:.60}" may not hold the {role} as Prizefall reads them. Convert the column.'
            as_it_is = settle("If it is right as it stands, read it", f"columns.{role}", rivals[0].heading)
            raise InputError(f"{raw.name}: {problem}", "", as_it_is)
    return _without_notes(table) if places and not isinstance(raw, sources.Frame) else table


def _without_notes(table: InputTable) -> InputTable:
    """Less the sentences in the first column that stand alone under the table, after a total or an empty row."""
    first, *rest = table.columns
    alone = first.matches(r"(?s)\*.*|.*\pL: .*|(\S+\s+){3}.*") & np.all([column.equals("") for column in rest], axis=0)
    end = int(np.flatnonzero(~alone).max(initial=-1)) + 1
    if not 0 < end < len(alone) or not (first.matches(SUMMARY)[end - 1] or first.rows[end] != first.rows[end - 1] + 1):
        return table
    return table.without(np.arange(len(alone)) >= end, [f"the notes from row {first.rows[end]} on"])


def say_the_same(role: str, one: Column, other: Column) -> bool:
    """Two columns of ids need only tell the same players apart."""
    if role != "player":
        return one.texts.take(one.codes).equals(other.texts.take(other.codes))
    pairs = np.unique(one.codes.astype(np.int64) * len(other.texts) + other.codes)
    return len(pairs) == len(one.texts) == len(other.texts) and np.array_equal(one.equals(""), other.equals(""))
