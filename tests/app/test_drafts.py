"""From what is typed to the game file, with no browser."""

import shutil
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import pytest

import des
from des.app.composing import Composer
from des.app.draft import Draft
from des.app.pages import controls, pages
from des.core.declarations import keys_known
from des.files.games import preset_text
from des.games import game_class
from des.present.forms import Rows

EXAMPLES = Path(__file__).parents[2] / "examples"
ONLY_FROM_PYTHON = ("game", "processes", "so_far", "prizes.rule", "rules.takeable", "strategies.peeking")


@pytest.fixture
def draft(tmp_path):
    return lambda source="street-sets": Draft.open_with_files(str(source), tmp_path)


def game_of(draft):
    with chdir(draft.folder):
        return Composer(draft).game_file().game()


def fault_in(draft):
    composer = Composer(draft)
    with pytest.raises(des.InputError) as caught, chdir(draft.folder):
        composer.game_file().game()
    return composer.place_of(caught.value), str(caught.value)


@pytest.mark.parametrize("kind", list(pages()))
def test_every_key_of_a_game_has_a_place_in_its_forms(kind):
    placed = set()
    for control in controls(pages()[kind]):
        placed.add(control.key)
        if isinstance(control, Rows):
            placed |= {f"{control.key}.{field.key}" for field in control.fields}
        elif control.kind == "way":
            placed |= set(control.choices)
    wanted = [
        key
        for key in keys_known(game_class(kind))
        if not key.endswith(".function") and not any(f"{key}.".startswith(f"{own}.") for own in ONLY_FROM_PYTHON)
    ]
    assert [key for key in wanted if not any(f"{place}.".startswith(f"{key}.") for place in placed)] == []


@pytest.mark.parametrize("kind", list(pages()))
def test_every_field_has_a_label_and_a_line_of_help(kind):
    page = pages()[kind]
    fields = [field for c in controls(page) for field in ([c, *c.fields] if isinstance(c, Rows) else [c])]
    fields += [field for tool in page.tools for field in (*tool.fields, *tool.rare)]
    assert [field.key for field in fields if not (field.label and field.help)] == []


@pytest.mark.parametrize("source", [*des.presets(), *sorted(EXAMPLES.glob("*.toml"))], ids=lambda x: Path(x).stem)
def test_a_game_typed_in_afresh_is_the_same_game(draft, source):
    opened = draft(source)
    assert game_of(opened) == des.load(source)
    retyped = replace(opened, text=f'game = "{opened.kind}"\n')
    assert game_of(retyped).describe() == des.load(source).describe()


def test_an_edit_changes_one_line_and_keeps_the_comments(draft):
    text = Composer(draft().with_typed({"pieces#2#each": "5", "prizes#1#value": "90"})).game_file().text
    lines = zip(preset_text("street-sets").splitlines(), text.splitlines(), strict=True)
    assert [new for old, new in lines if old != new] == ['"Broadway" = 5', "value = 90"]


def test_rows_are_added_renamed_and_removed(draft):
    edited = draft().without_row("prizes", 3).with_row("pieces").with_row("prizes").with_row("prizes")
    name = 'St. "James", <b>'
    edited = edited.with_typed(
        {"pieces#11#name": name, "pieces#11#each": "2.5", "pieces#10#name": "Bourbon", "prizes#4#needs": "Bourbon"}
        | {"prizes#6#name": "New", "prizes#6#value": "3", "prizes#6#needs": '"St. ""James"", <b>", Broadway'}
    )
    game = game_of(edited)
    assert list(game.pieces.items())[-2:] == [("Bourbon", 3), (name, 2.5)]
    assert [prize.name for prize in game.prizes][3:] == ["New Orleans", "Three of a kind", "New"]
    assert game.prizes[-1].needs == (name, "Broadway")


@pytest.mark.parametrize(
    ("source", "typed", "changes"),
    [
        ("street-sets", {"?pool": "pool.unlimited"}, {"pool.unlimited": True}),
        ("street-sets", {"?pool": "pool.size", "pool.size": "30000"}, {"pool.size": 30000}),
        ("street-sets", {"?pool": "counts"}, {"pool": None}),
        ("street-sets", {"?grand_prize": "none"}, {"grand_prize": None}),
        ("street-sets", {"grand_prize.guaranteed": "false"}, {"grand_prize.guaranteed": False}),
        ("street-sets", {"start": "2027-03-01", "days": "2027-03-09"}, {"start": "2027-03-01", "days": 9}),
        ("gacha-banner", {"?pool": "pool.unlimited", "pool.size": "oops"}, {}),
        ("cheques", {"strategies.default.name": "never"}, {"strategies.default": "never"}),
        ("yankee-swap", {"strategies.default.scale": "2"}, {"strategies.default.scale": 2}),
        ("white-elephant", {"households": "1, 2; 5, 6"}, {"households": [[1, 2], [5, 6]]}),
        ("cheques", {"?tastes": "blend", "tastes.hits": "0.2"}, {"tastes.hits": 0.2}),
    ],
)
def test_typing_does_what_set_does(draft, source, typed, changes):
    assert game_of(draft(source).with_typed(typed)).describe() == des.load(source, changes).describe()


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ({"days": "0"}, "days: must be at least 1"),
        ({"pieces#2#each": "many"}, "pieces.Broadway: must be a number"),
        ({"pieces#2#each": ""}, "pieces.Broadway: is missing"),
        ({"pieces#2#name": "Wall Street"}, "is listed twice"),
        ({"prizes#1#needs": "Brodway"}, 'Did you mean "Broadway"?'),
        ({"prizes#1#value": "50.000"}, "could be 50 or 50000"),
        ({"prizes#5#moments.count": "0"}, "moments.count: must be at least 1"),
        ({"players.earning#3#players": "-1"}, "players.earning.4: must be at least 0"),
        ({"pool.margin": ""}, "pool.margin: is missing"),
        ({"grand_prize.value": "1e400"}, "finite"),
    ],
)
def test_a_bad_value_is_traced_to_its_field(draft, typed, words):
    place, message = fault_in(draft().with_typed(typed))
    assert place == next(iter(typed))
    assert words in message


def test_another_way_sets_its_rivals_aside_and_loses_nothing(draft):
    segment = {"name": "All", "count": "50", "visit_chance": "0.5"}
    typed = {"?players": "players.segments"} | {f"players.segments#0#{key}": text for key, text in segment.items()}
    edited = draft().with_row("players.segments").with_typed(typed)
    changes = {"players.segments": [{"name": "All", "count": 50, "visit_chance": 0.5}]}
    assert game_of(edited) == des.load("street-sets", changes)
    assert game_of(edited.with_typed({"?players": "players.earning"})) == des.load("street-sets")

    typed = {"?strategies": "strategies.mix", "strategies.mix#0#name": "never", "strategies.mix#1#name": "threshold"}
    mixed = draft("white-elephant").with_row("strategies.mix").with_row("strategies.mix").with_row("strategies.seats")
    mixed = mixed.with_typed(typed | {"strategies.mix#1#above": "0.7"})
    mixed = mixed.with_typed({"strategies.seats#0#seat": "2", "strategies.seats#0#name": "always"})
    changes = {"strategies.mix": ["never", {"name": "threshold", "above": 0.7}], "strategies.seats.2": "always"}
    assert game_of(mixed) == des.load("white-elephant", changes)


def test_a_misspelt_key_outlives_an_edit_to_its_row(tmp_path):
    text = preset_text("street-sets").replace("# claim_rate", "clam_rate")
    _, message = fault_in(Draft.of(text, "game", tmp_path).with_typed({"prizes#0#value": "60"}))
    assert 'Did you mean "claim_rate"?' in message


@pytest.mark.parametrize("path", ["{folder}/earning.csv", "../earning.csv", "~/earning.csv", "earning.csv"])
def test_an_uploaded_game_reads_only_the_files_that_came_with_it(tmp_path, monkeypatch, path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copy(EXAMPLES / "earning.csv", tmp_path)
    text = (EXAMPLES / "from-spreadsheets.toml").read_text(encoding="utf-8")
    (tmp_path / "game.toml").write_text(text.replace("earning.csv", path.format(folder=tmp_path)), encoding="utf-8")
    uploaded = Draft.open(tmp_path / "game.toml", tmp_path).with_files({"pieces.csv": EXAMPLES / "pieces.csv"})
    assert fault_in(uploaded) == (
        "players.earning",
        'players.earning: "earning.csv" did not come with this game. Upload it here.',
    )
    whole = uploaded.with_files({"earning.csv": EXAMPLES / "earning.csv"})
    assert game_of(whole) == des.load(EXAMPLES / "from-spreadsheets.toml")
