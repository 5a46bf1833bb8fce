"""A saved result holds no customer's id."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import des

RELEASED = Path(__file__).parents[1] / "released"
IDS = ["ann@example.com", "bob@example.com"]
DATES = ["2026-03-01", "2026-03-02"]
QUICKLY = {"seed": 1, "engine": "simpy"}


def history(pieces=1, ids=IDS):
    return des.read_history(pd.DataFrame({"player": ids, "date": DATES, "pieces": [pieces, 2]}))


def game(ids=IDS):
    players = {"history": history(ids=ids)}
    return des.Promotion(days=2, pieces={"A": 20, "B": 9}, players=players, grand_prize={"value": 10})


def holds_ids(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert files
    return any(b"example.com" in str(path).encode() + path.read_bytes() for path in files)


def own_model(rng, visits):
    return {"pieces": visits.pieces.sum() * rng.random()}


def reforecast(out):
    actuals = pd.DataFrame({"player": IDS, "date": DATES, "piece": "A"})
    outlook = des.reforecast(game(), actuals, 2, 4, out=out, **QUICKLY)
    assert list(outlook.one_piece_away["player"]) == IDS


@pytest.mark.parametrize(
    "save",
    [
        lambda out: des.run(game(), 4, out=out, **QUICKLY),
        lambda out: des.run(des.model(own_model, visits=history()), 4, out=out),
        lambda out: des.sweep(game(), {"days": [2, 3]}, 4, out=out, **QUICKLY),
        lambda out: des.sweep(game(), {"players.history": [history(1), history(3)]}, 4, out=out, **QUICKLY),
        lambda out: des.compare(game(), game().vary({"days": 3}), runs=4, out=out, **QUICKLY),
        reforecast,
    ],
)
def test_no_id_is_saved(save, tmp_path):
    save(tmp_path)
    assert not holds_ids(tmp_path)
    assert len(des.open(tmp_path).summary())


def test_it_still_replays_resumes_and_knows_its_players(tmp_path):
    result = des.run(game(), 4, out=tmp_path, **QUICKLY)
    opened = des.open(tmp_path)
    assert opened.model == game() and list(opened.model.players.history.ids) == ["0", "1"]
    pd.testing.assert_frame_equal(opened.replay(3).events, result.replay(3).events)
    assert des.run(opened.model, 6, out=tmp_path, **QUICKLY).count == 6
    assert des.run(game(), 8, out=tmp_path, **QUICKLY).count == 8
    with pytest.raises(des.InputError, match="another experiment"):
        des.run(game(["ann@example.com", "cat@example.com"]), 8, out=tmp_path, **QUICKLY)


def test_an_older_result_opens_with_its_ids_and_sheds_them_as_it_resumes(tmp_path):
    """Release 88b629d saved this sweep."""
    folder = shutil.copytree(RELEASED / "histories", tmp_path / "saved")
    assert [list(result.model.players.history.ids) for result in des.open(folder).results] == [IDS, IDS]
    des.sweep(game(), {"players.history": [history(1), history(3)]}, 8, out=folder, **QUICKLY)
    assert not holds_ids(folder)
    assert [result.count for result in des.open(folder, game()).results] == [8, 8]
