"""What a report is made of."""

import base64
import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from des.core.blocks import Grid
from des.core.progress import stage
from des.core.wording import Columns, tabulated
from des.present.plots.style import figure

_WIDTH = 5.4  # inches: narrow enough that its text can be read on a phone


@dataclass(frozen=True)
class Chart:
    description: str
    source: str


@dataclass(frozen=True)
class Section:
    title: str
    sentences: Sequence[str] = ()
    charts: Sequence[Chart] = ()
    tables: Sequence[Grid] = ()


@dataclass(frozen=True)
class Story:
    answer: Sequence[str]
    sections: Sequence[Section]
    assumptions: Sequence[str] = field(default=())
    appendix: Sequence[Section] = ()
    """Long tables, which go last."""


def chart(description: str, plot: Callable[..., Any], *sources: Any, height: float = 3.5) -> Chart:
    with stage("Drawing the charts"):
        picture = figure(_WIDTH, height)
        plot(*sources, picture.add_subplot())
        return Chart(description, svg_source(picture))


def svg_source(picture: Figure) -> str:
    """For an image's `src`."""
    buffer = io.BytesIO()
    # Text is left for the browser to set, so names in any script show, whatever fonts Matplotlib has.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "des"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        picture.savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(buffer.getvalue()).decode()


def grid(frame: pd.DataFrame, columns: Columns) -> Grid:
    return Grid(*tabulated(frame, columns))
