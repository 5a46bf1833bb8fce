import pytest

import des
from des.files.games import preset_text

TEXT = preset_text("street-sets").replace('name = "Street sets"', 'name = "Café"')


@pytest.mark.parametrize(
    "raw",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
        TEXT.replace(" = ", "\u00a0= ").encode(),
        TEXT.replace('"spread"', '"Spread"').replace('"promotion"', '"Promotion"').encode(),
    ],
    ids=["byte-order mark", "Windows line ends", "UTF-16", "Windows-1252", "no-break spaces", "capitals"],
)
def test_the_way_a_file_was_saved_changes_nothing(tmp_path, raw):
    (tmp_path / "game.toml").write_bytes(raw)
    assert des.load(tmp_path / "game.toml") == des.load("street-sets", {"name": "Café"})


@pytest.mark.parametrize(
    ("right", "typed", "mend"),
    [
        ('"spread"', "\u201cspread\u201d", "straight"),
        ('"spread"', "spread", "in straight quotes"),
        ("value = 50000", "value = 50,000", "thousands separator"),
        ("value = 50000", "value = 50 000", "thousands separator"),
        ("value = 50000", "value = 50.000", "could be 50 or 50000"),
        ("1 = 1000", "1 = 1.000", "could be 1 or 1000"),
        ("value = 50000", "value = $50000", "currency sign"),
        ("margin = 0.25", "margin = 0,25", "decimal point"),
        ("margin = 0.25", "margin = 25%", "as a fraction"),
        ("margin = 0.25", "margin = .25", "zero before the point"),
        ("guaranteed = true", "guaranteed = True", "small letters"),
        ('"Wall Street" = 12', "Wall Street = 12", "spaces in quotes"),
        ("days = 7", "days: 7", "equals sign"),
        ("days = 7", "days = 7\ndays = 8", "given twice"),
        ("days = 7", "Days = 7", 'Did you mean "days"'),
        ('game = "promotion"', "", "game: is missing"),
        ("days = 7", 'days = 7\nfiles.dates = "US"', "files.dates: must be"),
    ],
)
def test_a_slip_gets_its_mend_and_the_files_name(tmp_path, right, typed, mend):
    (tmp_path / "game.toml").write_text(TEXT.replace(right, typed, 1), encoding="utf-8")
    with pytest.raises(des.InputError, match=r"game\.toml: ") as error:
        des.load(tmp_path / "game.toml")
    assert mend in str(error.value)


def test_the_files_table_settles_ambiguous_dates(tmp_path):
    (tmp_path / "visits.csv").write_text("player,date,pieces\nA,01/03/2026,2\nB,02/03/2026,1\nA,03/03/2026,3\n")
    (tmp_path / "game.toml").write_text('game = "promotion"\npieces = { A = 9 }\nplayers.history = "visits.csv"\n')
    with pytest.raises(des.InputError, match="dates"):
        des.load(tmp_path / "game.toml")
    assert des.load(tmp_path / "game.toml", {"files.dates": "day-first"}).days == 3
    assert des.load(tmp_path / "game.toml", {"files.dates": "month-first"}).days == 60


def test_a_dotted_thousand_is_a_question_for_a_count_but_not_for_a_ratio(tmp_path):
    text = 'game = "promotion"\ndays = 1\npieces = { A = 12.000 }\nplayers = { daily_limit = 1, earning = { 1 = 5 } }\n'
    (tmp_path / "counts.toml").write_text(text)
    (tmp_path / "ratios.toml").write_text(text + "pool.size = 7\n")
    assert des.load(tmp_path / "ratios.toml").print_order == {"A": 7}
    with pytest.raises(des.InputError, match="could be 12 or 12000"):
        des.load(tmp_path / "counts.toml")
