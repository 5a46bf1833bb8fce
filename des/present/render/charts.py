"""A chart as a picture for a page, with the tooltips that its data gives."""

import base64
import io
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes

from des.core.progress import stage
from des.present.blocks import Chart, evenly_spaced
from des.present.plots.style import figure

_WIDTH = 5.2  # inches: narrow enough that its text can be read on a phone
_MOST_TOOLTIPS = 600
_SVG_SETTINGS: dict[Any, Any] = {
    # Text is left for the browser to set, so names in any script show, whatever fonts Matplotlib has.
    "svg.fonttype": "none",
    "svg.hashsalt": "des",
    "font.sans-serif": ["Segoe UI", "Helvetica Neue", "Liberation Sans", "Arial", "DejaVu Sans"],
}


def picture_of(chart: Chart, *, with_tooltips: bool = False) -> dict[str, Any]:
    """Its `source` for an image, its `size`, and what to show as the pointer `hover`s."""
    picture, svg = figure(_WIDTH, chart.height), io.BytesIO()
    with stage("Drawing the charts"), matplotlib.rc_context(_SVG_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        chart.draw(ax := picture.add_subplot())
        picture.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    hover = None
    if with_tooltips:
        limits, box = [*map(float, ax.get_xlim())], [*map(float, ax.get_position().extents)]
        hover = {"points": _tooltips(chart, ax), "x": limits, "box": box}
    return {
        "source": "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode(),
        "size": [round(72 * _WIDTH), round(72 * chart.height)],
        "hover": hover,
    }


def _tooltips(chart: Chart, ax: Axes) -> list[tuple[float, float, str]]:
    """Each has its place, as shares of the picture's width and height from its top left."""
    if chart.data is None:
        return []
    data = chart.data().dropna(subset=[chart.x, chart.y])
    data = data.iloc[evenly_spaced(len(data), _MOST_TOOLTIPS)]
    to_picture = ax.transData + ax.figure.transSubfigure.inverted()
    places = to_picture.transform(data[[chart.x, chart.y]].to_numpy(float))
    tooltips = []
    for (x, y), row in zip(places.tolist(), data.to_dict("records"), strict=True):
        cells = [(column.heading, column.cell(row, name)) for name, column in chart.columns.items()]
        lines = [f"{heading}: {cell}" if heading else str(cell) for heading, cell in cells if cell]
        if np.isfinite([x, y]).all():
            tooltips.append((round(x, 4), round(1 - y, 4), "\n".join(lines)))
    return tooltips
