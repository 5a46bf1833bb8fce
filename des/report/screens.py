"""What the app shows, beside the blocks of text. Nothing here is markup, so users' names stay text."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from des.core.blocks import Block, Text
from des.core.wording import Style, number, span
from des.experiments.options import Progress
from des.experiments.result import Result
from des.present.plots.style import Panel


@dataclass(frozen=True)
class Tile:
    """A headline figure. If it is the mean of a `metric`, its difference from a kept version goes beneath."""

    label: str
    figure: str
    note: str = ""
    metric: str = ""
    style: Style = number

    @classmethod
    def of(cls, label: str, figures: Mapping[str, Any], style: Style, name: str = "mean", metric: str = "") -> "Tile":
        """From a row of a summary or a table."""
        figure, bounds = style(figures[name]), span(figures, name, style)
        return cls(label, figure, "to within rounding" if bounds == f"{figure} to {figure}" else bounds, metric, style)


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Plots:
    panels: Sequence[Panel]


@dataclass(frozen=True)
class Step:
    time: float
    """On the x axis of the run's plots."""
    title: str
    lines: Sequence[str]
    changes: Mapping[str, str] = field(default_factory=dict)
    """What is new on the board, by label. The first step gives every label."""


@dataclass(frozen=True)
class Steps:
    """One run, to step through."""

    steps: Sequence[Step]
    panels: Sequence[Panel]


@dataclass(frozen=True)
class Offer:
    """A button that sets dotted keys of the game."""

    label: str
    changes: Mapping[str, Any]


@dataclass(frozen=True)
class Download:
    label: str
    ending: str
    """Of the file's name, which starts with the game's."""
    save: Callable[[Path], object]


@dataclass(frozen=True)
class Card:
    """A numbered list to print."""

    title: str
    lines: Sequence[str]


@dataclass(frozen=True)
class Folded:
    title: str
    blocks: Sequence[Block]


Screen = Iterator[Block | Heading | Plots | Steps | Offer | Download | Card | Folded]


@dataclass(frozen=True)
class Ask:
    """All that a tool is given."""

    game: Any
    seed: int
    engine: str
    given: Mapping[str, Any]
    """The values of the tool's fields and the page's settings. A blank one is None, and a file is its path."""
    progress: Progress
    """It raises once the answer is no longer wanted."""
    result: Callable[[], Result]
    """The runs behind the headline figures."""
    reading: Callable[[str], dict[str, Any]]
    """The game's [files] settings for the table of this name."""
    remember: Callable[[Hashable, Callable[[], Any]], Any]
    """Calls the function, unless its last answer was under the same key."""

    @property
    def options(self) -> dict[str, Any]:
        """For a tool that takes those of `des.run`."""
        return {"seed": self.seed, "engine": self.engine, "workers": 1, "progress": self.progress}


def without_flags(text: Text) -> Text:
    """A console's text, less the sentences that offer a flag of the command."""
    for block in text:
        if not isinstance(block, str):
            yield block
        elif kept := [part for part in re.split(r"(?<=\.) ", block) if not re.search(r"(^| )--[a-z]", part)]:
            yield " ".join(kept)
