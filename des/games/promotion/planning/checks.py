"""Checks that the planning tools share."""

from datetime import date
from typing import Any

from des.core.errors import InputError
from des.games.promotion.game import Promotion


def promotion(game: Any, tool: str) -> Promotion:
    if not isinstance(game, Promotion):
        raise InputError(f"{tool} is for promotions, and {getattr(game, 'title', repr(game))} is not one.")
    return game


def first_date(game: Promotion, start: date | str | None) -> date | str | None:
    """The date of the actuals' day 1, if it is known without them."""
    if game.start and start and str(start).strip()[:10] != str(game.start):
        raise InputError(
            f"is {start}, but the game starts on {game.start}. Leave it out, or change the game's.", "start"
        )
    return game.start or start
