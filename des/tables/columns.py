"""A column of a user's table, and errors that point at its cells."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from des.core.errors import InputError, Mend

_PADDING = " \t\r\n\xa0\u2007\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"
NOT_CALCULATED = " (not calculated)"
"""Follows a formula that has no result."""
_FAILED = r"^(#[¡¿]?[\p{Lu}/_]{3,}0?[!?]|#N/?[AVD]|#GETTING_DATA|#{3,}|Err:5\d\d)$"


@dataclass(frozen=True, eq=False)
class Column:
    """Each distinct text is held, and so interpreted, once."""

    source: str
    heading: str
    texts: pa.Array
    codes: np.ndarray
    """For each row, an index into `texts`."""
    rows: np.ndarray
    stored: np.ndarray
    """For each row, whether the cell was stored as a fraction rather than typed as text."""

    @classmethod
    def of(cls, source: str, heading: str, cells: pa.Array, rows: np.ndarray, stored: np.ndarray | None) -> Self:
        encoded = cells.dictionary_encode()
        stored = np.zeros(len(rows), bool) if stored is None else stored
        column = cls(source, heading, encoded.dictionary, encoded.indices.to_numpy(), rows, stored)
        texts = pc.utf8_trim(column.texts, _PADDING)
        if pc.any(pc.starts_with(texts, '="')).as_py():  # how exports keep Excel from dropping an id's zeros
            texts = pc.replace_substring_regex(texts, '^="(.*)"$', r"\1")
        if not pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
            texts = pa.array([unicodedata.normalize("NFC", text) for text in texts.to_pylist()])
        return column.respelt(texts)

    @classmethod
    def listing(cls, texts: list[str]) -> Self:
        """Texts that stand in no column of a file, such as its headings."""
        return cls.of("", "", pa.array(texts, pa.string()), np.arange(len(texts)), None)

    def respelt(self, texts: pa.Array) -> Self:
        """With each distinct text replaced. Those that become equal are merged."""
        if texts.equals(self.texts):
            return self
        encoded = texts.dictionary_encode()
        return replace(self, texts=encoded.dictionary, codes=encoded.indices.to_numpy()[self.codes])

    def only(self, keep: np.ndarray) -> Self:
        if keep.all():
            return self
        codes = self.codes[keep]
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        texts, codes = self.texts.filter(used), (np.cumsum(used) - 1)[codes]
        return replace(self, texts=texts, codes=codes, rows=self.rows[keep], stored=self.stored[keep])

    def filled_from(self, other: "Column", rows: np.ndarray) -> Self:
        """With the other column's cells in these rows."""
        codes = np.where(rows, other.codes + len(self.texts), self.codes)
        return replace(self, texts=pa.concat_arrays([self.texts, other.texts]), codes=codes) if rows.any() else self

    def matches(self, pattern: str) -> np.ndarray:
        """For each row, whether the whole cell fits the pattern, in any case."""
        return self._by_row(pc.match_substring_regex(self.texts, f"^(?:{pattern})$", ignore_case=True))

    def equals(self, text: str) -> np.ndarray:
        return self._by_row(pc.equal(self.texts, text))

    def _by_row(self, answers: pa.Array) -> np.ndarray:
        return answers.to_numpy(zero_copy_only=False)[self.codes]

    def each(self, read: Callable[[str], Any], dtype: type = float) -> np.ndarray:
        return np.array([read(text) for text in self.texts.to_pylist()], dtype)[self.codes]

    def text(self, position: int) -> str:
        return self.texts[self.codes[position]].as_py()

    def quote(self, position: int) -> str:
        return f'"{self.text(position):.60}"'

    def error(self, position: int, problem: str, *mends: Mend) -> InputError:
        column = f', column "{self.heading:.60}"' if self.heading else ""
        return InputError(f"{self.source}, row {self.rows[position]}{column}: {problem}", "", *mends)

    def refuse(self, wrong: np.ndarray, problem: str, *mends: Mend) -> None:
        """Raise for the first wrong row, if there is one. `problem` follows the cell's value."""
        if wrong.any():
            first = int(wrong.argmax())
            if not self.text(first):
                raise self.error(first, "the cell is empty. Fill it in, or delete the row.")
            raise self.error(first, f"{self.quote(first)} {problem}", *mends)

    def failures(self) -> np.ndarray:
        """For each row, whether it holds a spreadsheet's error, such as #REF!, or a formula with no result."""
        failed = pc.or_(pc.match_substring_regex(self.texts, _FAILED), pc.ends_with(self.texts, NOT_CALCULATED))
        return self._by_row(failed)

    def refuse_failures(self) -> None:
        if (failed := self.failures()).any():
            text = self.text(first := int(failed.argmax()))
            if text.endswith(NOT_CALCULATED):
                problem = "was never calculated. Open the workbook in a spreadsheet, recalculate it, and save it."
            else:
                problem = "is a spreadsheet's error, not a value. Mend the formula, or type the value."
            raise self.error(first, f'"{text.removesuffix(NOT_CALCULATED):.60}" {problem}')

    def refuse_repeats(self, keys: np.ndarray, mend: str) -> None:
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        if len(again := np.flatnonzero(first[group] != np.arange(len(keys)))):
            earlier = self.rows[first[group[again[0]]]]
            raise self.error(again[0], f"{self.quote(again[0])} is also in row {earlier}. {mend}")
