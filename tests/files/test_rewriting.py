"""A game that is written loads back as the game that was meant."""

import tomllib
from pathlib import Path

import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

import des
from des.core.toml_writer import as_toml
from des.files.games import GameFile
from des.files.rewrite import rewrite, rewritten

DOTTED = """game = "promotion"
players.earning = "e.csv"  # from last year
days = 7  # one week
players.daily_limit = 5
pieces.A = 20
pieces.B = 9
grand_prize.value = 10
"""


@pytest.fixture
def dotted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("e.csv").write_text("pieces,players\n" + "".join(f"{pieces},5\n" for pieces in range(1, 30)))
    Path("game.toml").write_text(DOTTED)


def test_a_dotted_key_swallows_none_below_it(dotted, command):
    outcome = command("design game.toml --set players.earning.2=9 --budget 500 --runs 200 --seed 1 --out tuned.toml")
    assert outcome.status == 0, outcome.err
    tuned = des.load("tuned.toml")
    assert (tuned.days, tuned.players.earning[2]) == (7, 9)
    assert "days = 7  # one week" in Path("tuned.toml").read_text()


@pytest.mark.parametrize(
    ("typed", "changes"),
    [
        ({}, {"pieces": {"B": 2, "A": 3}}),
        ({"pieces.A": 4}, {"pieces": {"A": 3, "B": 2}}),
        ({"pieces.A": 4}, {"pieces.A": 5, "players.earning.3": 1}),
        ({"pool.size": 900}, {"releases": [{"on": 3, "piece": "B", "copies": 2}]}),
        ({"pool.size": 900}, {"pieces.B": 1.125, "players.earning": {1: 4, 2: 3}}),
    ],
)
def test_a_changed_game_loads_back_with_its_comments(dotted, typed, changes):
    rewrite(GameFile.open("game.toml", typed), changes, path := Path("moved/game.toml"))
    assert repr(des.load(path).describe()) == repr(des.load("game.toml", typed).vary(changes).describe())
    assert "# one week" in path.read_text()


@pytest.mark.parametrize("preset", des.presets())
def test_a_preset_keeps_its_comments_and_gets_one_stamp(command, preset):
    command(f"new {preset} mine.toml")
    rewrite(GameFile.open("mine.toml"), {"name": "Mine"}, Path("next.toml"))
    before, after = (Path(name).read_text("utf-8").splitlines() for name in ("mine.toml", "next.toml"))
    assert [line for line in before[:-1] if line not in after and not line.startswith("name")] == []
    assert sum("Written by Prizefall" in line for line in after) == 1


def test_a_game_that_would_not_read_back_is_not_written(dotted, monkeypatch):
    monkeypatch.setattr(tomlkit, "dumps", lambda document: DOTTED)
    with pytest.raises(des.InputError, match="nothing was written"):
        rewritten(GameFile.open("game.toml"), {"days": 9}, Path())


LAYOUTS = ["", "a.b = 1\nc = 2\n", "a = { b = 1 }\n", "[a]\nb = 1\n[c]\nb = 2\n[a.c]\nb = 3\n", "[[a]]\nb = 1\n[[a]]\n"]
KEYS = st.sampled_from(["a", "b", "c", "with a space", "x" * 100])
VALUES = st.recursive(
    st.integers() | st.booleans() | st.floats(allow_nan=False) | st.text('a"\\\n#é', max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=150)
@given(st.dictionaries(KEYS, VALUES), st.sampled_from(LAYOUTS))
def test_any_data_is_written_over_any_layout(data, layout):
    found = tomllib.loads(as_toml(data, layout, ordered=["a"]))
    assert found == data and repr(found.get("a")) == repr(data.get("a"))


def test_a_price_with_three_decimals_is_written_so_that_it_is_no_question(tmp_path):
    rewrite(GameFile.open("street-sets"), {"tickets.price": 1.125}, tmp_path / "priced.toml")
    assert des.load(tmp_path / "priced.toml").tickets.price == 1.125
