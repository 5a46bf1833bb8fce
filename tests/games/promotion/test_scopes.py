from importlib import import_module
from pkgutil import walk_packages

import des
from des.core.declarations import keys_known
from des.core.mechanics import Scope, keys_used
from des.games import promotion
from tests.games.promotion.games import small

MODULES = [import_module(found.name) for found in walk_packages(promotion.__path__, f"{promotion.__name__}.")]
SCOPES = {module.SCOPE.tool: module.SCOPE for module in MODULES if hasattr(module, "SCOPE")}


def test_each_tool_handles_or_refuses_every_key():
    assert len(SCOPES) >= 5  # exact, odds, design, stress and reforecast
    for scope in SCOPES.values():
        assert set(keys_known(des.Promotion)) ^ (scope.handles | scope.refuses.keys()) == set(), scope.tool
        assert not scope.handles & scope.refuses.keys(), scope.tool


def test_a_key_on_no_list_is_refused_by_name():
    game = small(boosts=[{"on": 2, "times": 2}])
    scope = Scope("A tool", frozenset(keys_used(small())))
    assert scope.obstacles(small()) == {}
    assert list(scope.obstacles(game)) == ["boosts", "boosts.on", "boosts.times"]
