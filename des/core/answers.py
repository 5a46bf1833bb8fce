"""The one way up from an answer to how it is shown.

The views are imported by name at their first use. So no answer depends on them, and playing runs never loads them.
"""

from pkgutil import resolve_name
from typing import Any


def document(answer: object) -> Any:
    """The `des.Document` of any answer: the one that its model composes, or else the general one."""
    model = getattr(answer, "model", getattr(answer, "game", None))
    compose = getattr(model, "document", None)
    own = compose(answer) if callable(compose) else None
    return resolve_name("des.present.general.documents:document_of")(answer, own)


class Answer:
    """A result, odds, a design or the like. One with a `model`, or a `game`, is shown as that wishes."""

    def _repr_html_(self) -> str:
        return resolve_name("des.present.render.html:for_notebook")(document(self))
