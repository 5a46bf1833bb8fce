"""Whatever is typed in a game file, after --set or after --vary gives a result or an InputError."""

import json
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import des
from des.cli import options
from des.core.keys import quoted
from des.files.games import preset_text

TEXTS = {name: preset_text(name) for name in des.presets()}
VALUES = [
    *["", "0", "1", "2", "-1", "0.5", "1e308", "-1e-320", "nan", "inf", "9" * 30, "9" * 5000, "50.000", "1,5", "25%"],
    *["true", "False", "x", '""', '"a\\u0000"', '"unlimited"', "'~nobody/x.csv'", "'.'", '"Sat"', "é\x1b", "²"],
    *["2027-03-01", "2027-02-30", "0001-01-01", "2027-03-01T10:00:00Z", "10:00:00"],
    *[
        "[]",
        "[1, 2]",
        "[[1]]",
        '["a"]',
        "[2027-03-01]",
        "[{}]",
        "{}",
        "{ a = 1 }",
        "{ 1 = 2 }",
        "{ name = [] }",
        "[",
        '"',
    ],
]


def keys_of(node, path=()):
    parts = node.items() if isinstance(node, dict) else enumerate(node, 1) if isinstance(node, list) else ()
    for part, item in list(parts)[
        : 3 if isinstance(node, list) or path in [("pieces",), ("players", "earning")] else None
    ]:
        yield ".".join(inner := (*path, quoted(str(part))))
        yield from keys_of(item, inner)


KEYS = {
    name: [
        *keys_of(game.describe()),
        *type(game).model_fields,
        *game.table_keys,
        "files",
        "files.skip",
        "files.columns",
    ]
    for name, game in ((name, des.load(name)) for name in TEXTS)
}
presets, values = st.sampled_from(list(TEXTS)), st.sampled_from(VALUES)


def use(game):
    """What every command does with a game before it plays."""
    described = json.loads(json.dumps(game.describe(), allow_nan=False))
    try:
        assert type(game)(**described).describe() == described
    except des.InputError as error:
        pytest.fail(f"a saved result would not open: {error}")
    assert game.engines and game.chunk_runs >= 1


@pytest.mark.slow
@settings(max_examples=200)
@given(st.data(), presets)
def test_game_files(tmp_path, data, name):
    lines = [line for line in TEXTS[name].split("\n") if line and not line.startswith("#")]
    for _ in range(data.draw(st.integers(1, 2))):
        place = data.draw(st.integers(0, len(lines) - 1))
        line, cut = lines[place], data.draw(st.integers(0, len(lines[place])))
        slipped = line[:cut] + data.draw(st.sampled_from("\"'[]{}.,=#\\\n\r\0é")) + line[cut + 1 :]
        retyped = f"{line.partition('=')[0]} = {data.draw(values)}"
        lines[place] = data.draw(st.sampled_from([retyped, slipped, "", data.draw(st.sampled_from(lines))]))
    path = tmp_path / "game.toml"
    path.write_bytes("\n".join(lines).encode(data.draw(st.sampled_from(["utf-8", "utf-16", "cp1252"])), "replace"))
    with suppress(des.InputError):
        use(des.load(path))


@pytest.mark.slow
@settings(max_examples=300)
@given(st.data(), presets)
def test_set_keys(data, name):
    tails = st.sampled_from(["", "", "", ".1", ".0", ".name", ".", '."', ".²"])
    typed = st.tuples(st.sampled_from(KEYS[name]), tails, st.just("="), values).map("".join)
    given = data.draw(st.lists(typed, min_size=1, max_size=2))
    with suppress(des.InputError):
        use(des.load(name, options.changes(given)))
    with suppress(des.InputError):
        use(des.load(name).vary(options.changes(given)))


@given(st.lists(values | st.sampled_from(["..", ":", ",", " "]), max_size=5).map("".join))
def test_vary_gives_values_or_is_refused(text):
    with suppress(des.InputError):
        assert isinstance(options.grid([f"days={text}"])["days"], list)


@given(st.decimals(-50, 50, places=2), st.decimals(Decimal("0.01"), 9, places=2), st.integers(0, 40))
def test_a_range_holds_each_step_and_both_ends(first, step, steps):
    found = options.grid([f"x={first}..{first + step * steps}:{step}"])["x"]
    assert found == pytest.approx([float(first + step * i) for i in range(steps + 1)], rel=1e-15)
