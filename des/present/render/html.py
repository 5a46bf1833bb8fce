"""A document as HTML: a page of its own, a notebook's output, or part of the app. The templates escape every name."""

from functools import cache
from importlib import metadata
from typing import Any

import jinja2

from des.present.blocks import Chart, Document, Section, Timeline, walk


@cache
def templates(*packages: str) -> jinja2.Environment:
    """Those of documents, and of any other packages."""
    loaders = [jinja2.PackageLoader(package) for package in (*packages, __package__)]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"kind_of": lambda block: type(block).__name__, "has_text": _has_text, "picture": _picture}
    return environment


def as_page(document: Document, command: str = "") -> str:
    """A file that needs no network. `command` is shown as the way to make it again."""
    version = metadata.version("prizefall")
    return _render("page", document, command=command, version=version)


def for_notebook(document: Document) -> str:
    """Without the charts, which take seconds to draw, and with what is not brief folded away."""
    return _render("notebook", document)


def _render(front: str, document: Document, **names: Any) -> str:
    return templates().get_template(f"{front}.html").render(names, document=document, front=front)


def _has_text(section: Section) -> bool:
    return any(not isinstance(block, Chart | Timeline | Section) for block in walk(section.blocks))


def _picture(chart: Chart, with_tooltips: bool) -> dict[str, Any]:
    from des.present.render.charts import picture_of  # Matplotlib is slow to load, and a notebook does without it

    return picture_of(chart, with_tooltips=with_tooltips)
