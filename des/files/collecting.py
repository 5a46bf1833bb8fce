"""`des.collect`, which takes game files that are too bare for `des.load`."""

import os
from collections.abc import Mapping
from typing import Any

from des.core.spec import Game
from des.files.games import GameFile, Source, load
from des.files.python_models import is_python
from des.games.promotion.game import Promotion
from des.games.promotion.planning.collect import Collection, collection, fill_in_for_collector


def collect(
    game: Game | Source | Mapping[str, Any],
    prize: str | None = None,
    runs: int | None = None,
    seed: int | None = None,
    *,
    changes: Mapping[str, Any] | None = None,
) -> Collection:
    """The tickets and the money that one collector needs to finish the board, or to first win `prize`.

    game: a promotion, or a file, preset or dict, which needs no days, players or prize values.
    runs, seed: used only where the answer must be simulated.
    changes: dotted keys to set first, as by `--set`.
    """
    if isinstance(game, Mapping):
        fill_in_for_collector(data := dict(game))
        game = Promotion(**data)
    if isinstance(game, str | os.PathLike):
        model = load(game, changes) if is_python(game) else _BareFile.open(game, changes).game()
    else:
        model = game.vary(changes) if changes else game
    return collection(model, prize, runs, seed)


class _BareFile(GameFile):
    def _data(self) -> dict[str, Any]:
        data = super()._data()
        if self.kind is Promotion:
            fill_in_for_collector(data)
        return data
