"""`des.collect`, which takes game files that are too bare for `des.load`."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from des.core.errors import InputError
from des.core.spec import Game
from des.core.views import view
from des.files.games import GameFile, Source, load
from des.files.python_models import is_python
from des.games import game_class

if TYPE_CHECKING:
    from des.games.promotion.planning.collect import Collection


def collect(
    game: Game | Source | Mapping[str, Any],
    prize: str | None = None,
    runs: int | None = None,
    seed: int | None = None,
    *,
    changes: Mapping[str, Any] | None = None,
) -> "Collection":
    """The tickets and the money that one collector needs to finish the board, or to first win `prize`.

    game: a promotion, or a file, preset or dict, which needs no days, players or prize values.
    runs, seed: used only where the answer must be simulated.
    changes: dotted keys to set first, as by `--set`.
    """
    if isinstance(game, Mapping):
        kind, data = game_class("promotion"), dict(game)
        _tool(kind, "fill_in_for_collector")(data)
        game = kind(**data)
    if isinstance(game, str | os.PathLike):
        model = load(game, changes) if is_python(game) else _BareFile.open(game, changes).game()
    else:
        model = game.vary(changes) if changes else game
    return _tool(model, "collection")(model, prize, runs, seed)


def _tool(game: object, name: str) -> Any:
    if (tool := view(game, name, None)) is None:
        raise InputError("The collector is for promotions, and this is not one.")
    return tool


class _BareFile(GameFile):
    def _data(self) -> dict[str, Any]:
        data = super()._data()
        _tool(self.kind, "fill_in_for_collector")(data)
        return data
