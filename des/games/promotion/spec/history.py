"""Records of real players: their visits, and the pieces handed to them."""

from dataclasses import dataclass, field, fields
from datetime import date
from typing import Any, Self

import numpy as np

from des.core.errors import InputError
from des.core.ids import hash_of_ids
from des.games.promotion.spec.limits import MAX_PLAYERS


@dataclass(frozen=True, eq=False)
class _Rows:
    """Equal columns of whole numbers, after the players' ids."""

    ids: np.ndarray = field(repr=False)
    """Each player's id, as text. A saved result holds none, so there it is their number in the event log."""
    player: np.ndarray
    """For each row, an index into `ids`."""
    day: np.ndarray
    """For each row, the day, from 1."""
    saved_hash: str | None = field(default=None, kw_only=True, repr=False)
    """The hash of the real ids, if the record was opened from a saved result."""

    def __post_init__(self) -> None:
        for name in "ids", *self._columns():
            array = np.array(getattr(self, name), dtype=object if name == "ids" else np.int64)
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        if len({getattr(self, name).shape for name in self._columns()}) > 1:
            raise InputError("the columns must be of one length.")
        if np.any((self.player < 0) | (self.player >= len(self.ids)) | (self.day < 1)):
            raise InputError("each row needs a listed player and a day from 1.")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Rows) or type(other) is not type(self):
            return False
        same_rows = all(np.array_equal(getattr(self, name), getattr(other, name)) for name in self._columns())
        return same_rows and self._ids_hash() == other._ids_hash()

    def __hash__(self) -> int:
        return hash((self.player.tobytes(), self.day.tobytes()))

    def as_json(self) -> dict[str, Any]:
        """With the real ids, if it has them. A game's description takes them out, by `without_ids`."""
        rows = {name: getattr(self, name).tolist() for name in self._columns()}
        if self.saved_hash:
            return {"players": len(self.ids), "ids_hash": self.saved_hash, **rows}
        return {"ids": self.ids.tolist(), **rows}

    @classmethod
    def of(cls, value: Any) -> Self:
        """`value` itself, or the record that `as_json` wrote."""
        if isinstance(value, cls):
            return value
        if isinstance(value, dict) and set(value) == {"ids", *cls._columns()}:
            return cls(**value)
        if isinstance(value, dict) and set(value) == {"players", "ids_hash", *cls._columns()}:
            if not isinstance(players := value["players"], int) or not 0 <= players <= MAX_PLAYERS:
                raise InputError(f"players must be a whole number, up to {MAX_PLAYERS:,}.")
            rows = {name: value[name] for name in cls._columns()}
            return cls(np.arange(players).astype(str), **rows, saved_hash=str(value["ids_hash"]))
        raise InputError(f"must be a table of rows. Read one with des.read_{cls.__name__.lower()}(...).")

    @classmethod
    def _columns(cls) -> list[str]:
        return [column.name for column in fields(cls) if column.name != "ids" and not column.kw_only]

    def _ids_hash(self) -> str:
        return self.saved_hash or hash_of_ids(self.ids)


@dataclass(frozen=True, eq=False)
class History(_Rows):
    """Visits as they happened. Rows may come in any order; a player's rows on one day are one visit."""

    pieces: np.ndarray
    """For each row, the pieces earned."""


@dataclass(frozen=True, eq=False)
class Actuals(_Rows):
    """The pieces handed out so far: a row a piece, in the order in which they were handed out."""

    piece: np.ndarray
    """For each row, the piece's position in the game's `pieces`."""
    start: date | None = field(default=None, kw_only=True)
    """The date of day 1, if the rows were read with dates."""

    def visits(self) -> tuple[np.ndarray, np.ndarray]:
        """Each visit's player and pieces: a player's rows on one day are one visit."""
        stride = self.day.max() + 1
        visits, pieces = np.unique(self.player * stride + self.day, return_counts=True)
        return visits // stride, pieces
