import inspect
import runpy
from pathlib import Path

import pytest

from des.core.declarations import keys_known, owner
from des.games import game_class

SCRIPT = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "make_reference.py"))


def declared_at(game, key):
    """A key that a table inherits, as a mix's row does a strategy's, is the same key."""
    table, name = owner(game, key)
    return next(base for base in table.__mro__ if name in inspect.get_annotations(base)), name


@pytest.mark.parametrize("kind", SCRIPT["PAGES"])
def test_the_page_is_current(kind):
    assert SCRIPT["PAGES"][kind].read_text(encoding="utf-8") == SCRIPT["rewritten"](kind), "Run make reference."


@pytest.mark.parametrize("kind", SCRIPT["PAGES"])
def test_every_key_is_in_a_table(kind):
    game, page = game_class(kind), SCRIPT["PAGES"][kind].read_text(encoding="utf-8")
    names = [name for found in SCRIPT["MARKED"].finditer(page) for name in (found["names"] or "").split()]
    listed = {declared_at(game, key) for name in names for key in SCRIPT["keys_meant"](game, name)}
    written_by_users = [key for key in keys_known(game) if not key.startswith("so_far.")]
    assert [key for key in written_by_users if declared_at(game, key) not in listed] == []
