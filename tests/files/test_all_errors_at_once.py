"""A file's errors come together, each as data: its key, its problem and its mends."""

import pickle
from pathlib import Path

import pytest
from tblib import pickling_support

import des
from des.core.errors import Mend

PROMOTION = """
game = "promotion"
days = 3
pieces = { Red = 50, Blue = 50 }
players = { daily_limit = 2, earning = { 1 = 10, 6 = 5 } }

[[prizes]]
name = "Pair"
needs = ["Red", "Blue"]
value = 5

[[prizes]]
name = "Single"
needs = ["Red"]
value = 1
"""
PARTY = """
game = "white-elephant"
players = 3
guests = ["Ann", "Bo", "Cy"]
rules = { steals_per_gift = 2 }
"""
NEGATIVE_VALUE = {"value = 5": "value = -5"}
UNKNOWN_PIECE = {'needs = ["Red"]': 'needs = ["Rde"]'}
TOO_MANY_PIECES = {"6 = 5": "9 = 5"}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def error_in(text, slips):
    for right, wrong in slips.items():
        assert right in text
        text = text.replace(right, wrong)
    Path("game.toml").write_text(text, encoding="utf-8")
    with pytest.raises(des.InputError) as caught:
        des.load("game.toml")
    return caught.value


def keys_of(error):
    return [each.key for each in error.errors]


def test_a_wrong_value_comes_with_the_errors_between_keys(command):
    error = error_in(PROMOTION, NEGATIVE_VALUE | UNKNOWN_PIECE | TOO_MANY_PIECES)
    assert keys_of(error) == ["prizes.Pair.value", "prizes.Single.needs", "players.earning.9"]
    outcome = command("exact game.toml")
    assert outcome.status == 2
    assert "game.toml: 3 things are wrong." in outcome.err
    assert all(f"\n- {key}: " in outcome.err for key in keys_of(error))


def test_so_it_does_in_a_party():
    error = error_in(
        PARTY, {"steals_per_gift = 2": "steals_per_gift = -2", ', "Cy"': "", "players": "gifts = 2\nplayers"}
    )
    assert keys_of(error) == ["rules.steals_per_gift", "gifts", "guests"]


@pytest.mark.parametrize("contents", [None, "pieces,players\n1,ten\n"], ids=["missing", "not numbers"])
def test_a_table_that_cannot_be_read_comes_with_the_rest(contents):
    if contents:
        Path("earning.csv").write_text(contents, encoding="utf-8")
    error = error_in(PROMOTION, {"{ 1 = 10, 6 = 5 }": '"earning.csv"'} | NEGATIVE_VALUE | UNKNOWN_PIECE)
    assert keys_of(error) == ["players.earning", "prizes.Pair.value", "prizes.Single.needs"]
    assert "earning.csv" in error.problem


@pytest.mark.parametrize(
    ("text", "right", "wrong", "key"),
    [
        (PROMOTION, "days", "dyas", "dyas"),
        (PROMOTION, "pieces", "peices", "peices"),
        (PROMOTION, "players", "palyers", "palyers"),
        (PROMOTION, "daily_limit", "dayly_limit", "players.dayly_limit"),
        (PROMOTION, "earning", "earnings", "players.earnings"),
        (PROMOTION, "value = 5", "vlaue = 5", "prizes.Pair.vlaue"),
        (PROMOTION, 'needs = ["Red"]', 'need = ["Red"]', "prizes.Single.need"),
        (PARTY, "players", "palyers", "palyers"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_misspelt_key_is_one_error(text, right, wrong, key):
    error = error_in(text, {right: wrong})
    assert keys_of(error) == [key]
    assert f'Did you mean "{right.split()[0]}"?' in str(error)


def test_a_misspelt_key_hides_no_other_error():
    error = error_in(PROMOTION, {"daily_limit": "dayly_limit"} | UNKNOWN_PIECE)
    assert keys_of(error) == ["players.dayly_limit", "prizes.Single.needs"]


def test_an_error_keeps_its_key_and_mends_through_loading_and_pickling():
    loaded = error_in(PROMOTION, UNKNOWN_PIECE | TOO_MANY_PIECES)
    for error in loaded, pickle.loads(pickle.dumps(loaded)):
        assert (error.source, str(error)) == ("game.toml", str(loaded))
        assert keys_of(error) == ["prizes.Single.needs", "players.earning.9"]
        assert error.errors[1].mends == (Mend("Or raise the daily limit", "players.daily_limit", [3]),)
        assert "daily_limit" not in error.errors[1].problem


def test_errors_stay_together_once_dask_has_changed_how_exceptions_are_copied():
    pickling_support.install(des.InputError)
    error = error_in(PROMOTION, NEGATIVE_VALUE | UNKNOWN_PIECE)
    assert keys_of(error) == keys_of(error) == ["prizes.Pair.value", "prizes.Single.needs"]


def test_making_the_mend_makes_the_file_load():
    (mend,) = error_in(PROMOTION, TOO_MANY_PIECES).mends
    assert des.load("game.toml", {mend.key: mend.values[0]}).players.daily_limit == 3
