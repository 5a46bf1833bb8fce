"""Drafts as stored data: their format, their history, and two tabs on one of them."""

import json
import shutil
import stat
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import des
from des.app import edits
from des.app.draft import Draft, Kept, Work
from des.app.open_draft import OpenDraft
from des.app.storage import DamagedDraft
from des.app.version import Version
from des.files.games import preset_text

STORED = Path(__file__).parents[1] / "released" / "drafts"


@pytest.mark.parametrize("stored", sorted(STORED.glob("*/")), ids=lambda path: path.name)
def test_a_stored_draft_opens_whole(forms, stored):
    """Beside each draft is the game that each step of its history gave, or the fields at fault."""
    shutil.copytree(stored, forms.data.folder(stored.name).path)
    forms.use(folder := forms.data.folder(stored.name))
    draft, expected = folder.read(), json.loads((stored / "expected.json").read_text(encoding="utf-8"))

    def outcome(version):
        return sorted(fault.place for fault in forms.faults(version)) or forms.game(version).describe()

    assert (draft.title, draft.work.kept.name) == (expected["title"], expected["kept name"])
    assert outcome(draft.work.kept.version) == expected["kept"]
    assert outcome(draft.redone().work.version) == expected["redone"]
    for place, text in expected["typed"].items():
        assert draft.work.version.text_in(place) == text
        assert place in dict(draft.work.version.places())
    for step in expected["steps"]:
        assert outcome(draft.work.version) == step
        draft = draft.undone()
    assert not draft.undo


EDITS = st.one_of(
    st.tuples(st.sampled_from(["days", "pieces#1#name", "@seed"]), st.text("ab ,", max_size=2)).map(
        lambda typed: lambda work: work.but(version=edits.typed_in(work.version, dict([typed])))
    ),
    st.integers(0, 6).map(lambda row: lambda work: work.but(version=edits.without_row(work.version, "pieces", row))),
    st.just(lambda work: work.but(version=edits.with_row(work.version, "pieces"))),
    st.just(lambda work: work.but(kept=Kept(name="Kept", version=work.version))),
    st.just(lambda work: work.but(kept=None)),
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(EDITS, max_size=8))
def test_undo_and_redo_go_through_every_edit_after_the_draft_is_saved_and_read(steps):
    draft = Draft(source="", work=Work(version=Version(kind="promotion", text=preset_text("casino-month"))))
    history = [draft.work]
    for edit in steps:
        draft = draft.edited(edit(draft.work))
        if draft.work != history[-1]:
            history.append(draft.work)
    draft = Draft.model_validate_json(draft.model_dump_json())
    for work in reversed(history[:-1]):
        draft = draft.undone()
        assert draft.work == work
    for work in history[1:]:
        draft = draft.redone()
        assert draft.work == work
    assert not draft.redo


def test_only_its_user_can_read_a_draft(forms):
    forms.upload('game = "promotion"\npieces = "p.csv"', {"p.csv": "piece,ratio\nA,1"})
    files = [path for path in forms.folder.path.rglob("*") if path.is_file()]
    assert [stat.S_IMODE(path.stat().st_mode) for path in (forms.data.path, *files)] == [0o700, 0o600, 0o600]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[: len(text) // 2], "is damaged"),
        (lambda text: "[]", "is damaged"),
        (lambda text: text.replace('"kind": "promotion"', '"kind": "bingo"'), "is damaged"),
        (lambda text: text.replace("days = 7", "days = = 7"), "is damaged"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "A later release"),
    ],
)
def test_a_damaged_draft_is_reported_and_left_in_place(forms, damage, words):
    forms.open()
    forms.folder.file.write_text(damaged := damage(forms.folder.file.read_text()))
    ((_, found),) = forms.data.listed()
    assert isinstance(found, DamagedDraft)
    assert words in str(found)
    assert (forms.data.latest(), forms.folder.file.read_text()) == (None, damaged)


def type_in(tab, typed):
    with tab.editing():
        tab.draft = tab.draft.edited(tab.draft.work.but(version=tab.draft.work.version.with_typed(typed)))


def test_each_tab_builds_on_what_the_other_saved(forms):
    forms.open()
    one, other = (OpenDraft(forms.data, forms.folder, print) for _ in range(2))
    type_in(one, {"days": "9"})
    type_in(other, {"name": "Ours"})
    assert forms.game(forms.folder.read().work.version) == des.load("street-sets", {"days": 9, "name": "Ours"})


def test_work_goes_on_in_a_copy_if_its_file_is_damaged_meanwhile(forms):
    forms.open()
    told = []
    tab = OpenDraft(forms.data, forms.folder, told.append)
    forms.folder.file.write_text("{")
    type_in(tab, {"days": "9"})
    assert (forms.folder.file.read_text(), tab.folder.read().work.version.text_in("days")) == ("{", "9")
    assert "goes on in a copy" in told[0]


def test_a_failed_write_is_told_and_leaves_the_last_draft_and_is_tried_again(forms, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    forms.open()
    told = []
    tab = OpenDraft(forms.data, forms.folder, told.append)
    with monkeypatch.context() as disk:
        disk.setattr("os.fsync", full)
        type_in(tab, {"days": "9"})
    assert (tab.is_saved, forms.folder.read().work.version.text_in("days")) == (False, "7")
    assert "could not be saved (No space left on device)" in told[0]
    type_in(tab, {})
    assert (tab.is_saved, forms.folder.read().work.version.text_in("days")) == (True, "9")
