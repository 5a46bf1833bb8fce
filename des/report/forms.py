"""How a game describes its page of the app: the forms for its keys, and its tools. Plain data, with no markup."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from des.present.forms import Field, Group
from des.report.screens import Ask, Screen, Tile


@dataclass(frozen=True)
class Tool:
    """Something to work out about the game, on a tab. With no `tab`, it is a button that downloads a file."""

    name: str
    title: str
    show: Callable[[Ask], Screen]
    tab: str = ""
    about: str = ""
    fields: Sequence[Field] = ()
    rare: Sequence[Field] = ()
    button: str = ""
    """The words that start it. With none, it follows each change for as long as it is in view."""
    waits: bool = False
    """Whether it needs something to be typed first. Otherwise opening its tab starts it."""


OVERVIEW = "Overview"


@dataclass(frozen=True)
class Page:
    """A game's `app_page` view."""

    title: str
    preset: str
    groups: Sequence[Group]
    tools: Sequence[Tool]
    headline: Callable[[Any, Mapping[str, Any]], list[Tile]]
    """From a Result or an Exact, and the page's settings."""
    overview: Callable[[Any], Screen]
    what_was_read: Callable[[Any, str], Screen]
    """From the game, and the key that a spreadsheet filled."""
    spell_out: Callable[[dict[str, Any]], None]
    """Puts the long form of a key, which the fields name, in place of a short one in a game file's data."""
    exact_first: bool = False
    engines: Mapping[str, str] = field(default_factory=dict)
    """The engines that are worth a choice."""
