"""Stopping the app loses no game."""

import platformdirs

import des
from des.app.draft import Draft
from des.app.unsaved import keep_changed


def test_each_changed_game_is_kept_once(tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_data_path", lambda name: tmp_path / "data")
    first = Draft.open("street-sets", tmp_path)
    assert list(keep_changed([first, first.with_typed({"@runs": "50"})], [first])) == []
    assert not (tmp_path / "data").exists()
    longer, mistyped = first.with_typed({"days": "40"}), first.with_typed({"days": "forty"})
    said = list(keep_changed([longer, first, longer, mistyped], [first]))
    files = sorted((tmp_path / "data").rglob("*.toml"))
    assert said == [f"Kept Street sets as {file}" for file in files] and len(files) == 2
    assert des.load(files[0]) == des.load("street-sets", {"days": 40})
    assert 'days = "forty"' in files[1].read_text("utf-8")
