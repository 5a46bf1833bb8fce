"""Sweeps and paired comparisons."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import des
from tests.experiments.models import Draws, dice, party, promotion


def test_each_point_of_a_sweep_is_the_run_of_that_model():
    frame = des.sweep(dice, {"count": range(1, 3), "sides": np.array([4, 6])}, 60, seed=1)
    assert list(frame)[:6] == ["count", "sides", "metric", "mean", "low", "high"]
    assert len(frame) == 4 * 3 and set(frame["seed"]) == {1}
    for (count, sides), rows in frame.groupby(["count", "sides"]):
        alone = des.run(des.model(dice, count=count, sides=sides), 60, seed=1).summary()
        assert rows.set_index("metric")[alone.columns].equals(alone)


def test_games_sweep_by_dotted_key_and_by_table():
    frame = des.sweep(promotion(), {"prizes.Pair.value": [1, 2]}, 200, seed=1, table="prizes")
    cheap, dear = frame.loc[frame["prize"] == "Pair", "cost"]
    assert dear == pytest.approx(2 * cheap) and cheap > 0
    seats = des.sweep(party(), {"players": [2, 3]}, 50, seed=1, table="seats")
    assert seats[["players", "seat"]].to_numpy().tolist() == [[2, 1], [2, 2], [3, 1], [3, 2], [3, 3]]


def test_a_key_named_like_a_column_keeps_both():
    frame = des.sweep(lambda rng, mean=0: mean + 1, {"mean": [5]}, 2)
    assert frame[["vary.mean", "mean"]].to_numpy().tolist() == [[5, 6]]


@pytest.mark.parametrize(
    ("vary", "words"),
    [
        ({"dayz": [3]}, 'Did you mean "days"'),
        ({"days": [3, 1]}, "at days=1: .*cannot fit"),
        ({"days": [3, 3]}, "listed twice"),
        ({"days": 3}, "list of values"),
        ({"days": []}, "at least one value"),
        ({"days": range(10**12)}, "at most 10,000 points"),
        (["days"], "each key with its values"),
    ],
)
def test_a_bad_sweep_is_refused_before_any_work(tmp_path, vary, words):
    with pytest.raises(des.InputError, match=words):
        des.sweep(promotion(), vary, 10, out=tmp_path / "sweep", progress=lambda *_: pytest.fail("work began"))
    assert not (tmp_path / "sweep").exists()


def test_a_saved_sweep_resumes_grows_and_reads_in_pandas(tmp_path):
    first = des.sweep(Draws(), {"chance": [0.25, 0.5]}, 300, out=tmp_path)
    grown = des.sweep(Draws(), {"chance": [0.25, 0.5, 0.75]}, 300, out=tmp_path)
    assert grown[: len(first)].equals(first)
    shares = pd.read_parquet(tmp_path).groupby("chance", observed=True)["yes"].mean()
    assert shares.tolist() == grown.query("metric == 'yes'")["mean"].tolist()
    with pytest.raises(des.InputError, match="another experiment"):
        des.sweep(dice, {"sides": [4]}, 10, out=tmp_path)


def test_an_interrupted_sweep_tells_its_true_counts(tmp_path, command):
    def interrupt(done, most):
        if done >= 2_600:
            raise KeyboardInterrupt

    sweep = partial(des.sweep, Draws(), {"chance": [0.25, 0.5, 0.75]}, 2_000, 1, out=tmp_path / "saved")
    with pytest.raises(KeyboardInterrupt):
        sweep(progress=interrupt)
    study = des.open(tmp_path / "saved")
    assert study.warnings == study.summary().attrs["warnings"]
    assert command("report saved --out page.html").status == 0
    for words in "no runs of 1 of its 3 settings: chance=0.75", "the first 600 of 2,000 runs":
        assert words in " ".join(study.warnings) and words in (tmp_path / "page.html").read_text()
    assert "600 to 2,000 runs each" in (tmp_path / "page.html").read_text()
    assert sweep().attrs["warnings"] == des.open(tmp_path / "saved").warnings == []


@pytest.mark.parametrize("key", ["stock", "run", "_stock"])
def test_pandas_reads_a_sweep_whose_key_is_named_like_a_column(tmp_path, key):
    model = des.model(lambda rng, **given: {"stock": given[key] + 0.5}, **{key: 0})
    for values in [1, 2], [2, 3]:
        des.sweep(model, {key: values}, 2, out=tmp_path)
    means = pd.read_parquet(tmp_path).groupby(f"vary.{key}", observed=True)["stock"].mean()
    assert {int(value): mean for value, mean in means.items()} == {1: 1.5, 2: 2.5, 3: 3.5}
    assert des.open(tmp_path).points == [{key: 1}, {key: 2}, {key: 3}]


def test_settings_that_differ_only_in_case_get_folders_that_differ_on_any_system(tmp_path):
    def code(rng, plan="", size=0):
        return sum(map(ord, plan))

    plans = ["A", "a", "a.", "ab", "Ab", "aB", "AB", "É", "é"]
    for some in plans[:4], plans[::-1], plans:
        frame = des.sweep(code, {"plan": some, "size": [1]}, 2, out=tmp_path)
    folders = [path.name for path in tmp_path.glob("*=*")]
    assert len({name.casefold().rstrip(".") for name in folders}) == len(folders) == len(plans)
    truth = {plan: sum(map(ord, plan)) for plan in plans}
    for rows, column in (frame, "mean"), (des.open(tmp_path).runs, "value"), (pd.read_parquet(tmp_path), "value"):
        assert dict(zip(rows["plan"], rows[column], strict=True)) == truth
    assert not des.open(tmp_path).warnings


def test_long_values_and_functions_name_the_same_folders_each_time(tmp_path):
    def apply(rng, values=(), how=sum):
        return how(values)

    for _ in range(2):
        vary = {"values": [np.arange(2_000), np.arange(2_000) % 1_000], "how": [lambda x: x.max(), lambda x: x.min()]}
        assert des.sweep(apply, vary, 2, out=tmp_path)["mean"].tolist() == [1_999, 0, 999, 0]
        assert len(list(tmp_path.glob("*/*/_manifest.json"))) == 4


def test_a_failed_sweep_frees_its_folder(tmp_path):
    with pytest.raises(des.InputError) as held:
        des.sweep(promotion(), {"days": [3]}, 10, out=tmp_path, table="dayz")
    assert len(des.sweep(promotion(), {"days": [3]}, 10, out=tmp_path, table="days")) == 3
    assert 'Did you mean "days"' in str(held.value)


def test_pairing_narrows_the_interval_of_a_difference():
    games = {"now": promotion(), "dearer": promotion().vary({"grand_prize.later_value": 20})}
    row = des.compare(games, runs=4_000, seed=1).set_index("metric").loc["cost"]
    now, dearer = (des.run(game, 4_000, seed=1).values("cost") for game in games.values())
    assert (row["difference"], row["low"], row["high"]) == pytest.approx(des.mean_interval(dearer - now))
    assert (row["game"], row["baseline"], row["seed"]) == ("dearer", "now", 1)
    assert row["high"] - row["low"] < 3.92 * np.sqrt((now.var() + dearer.var()) / 4_000) / 2


def test_tables_compare_cell_by_cell():
    games = [party(), party().vary({"rules.ending": "swap"})]
    frame = des.compare(games, runs=500, seed=1, table="seats").query("metric == 'utility'")
    before, after = (des.run(game, 500, seed=1).table("seats")["utility"] for game in games)
    assert frame["difference"].tolist() == pytest.approx((after - before).tolist())
    assert frame["low"].iloc[0] > 0


def test_a_comparison_stops_at_the_precision_of_its_difference():
    row = des.compare(Draws(0.5), Draws(0.6), seed=1, precision={"yes": 0.01}).set_index("metric").loc["yes"]
    assert row["precision_met"] and 0.005 < (row["high"] - row["low"]) / 2 <= 0.01
    assert row["difference"] == pytest.approx(0.1, abs=4 * np.sqrt(0.09 / row["runs"]))


def test_models_that_seldom_differ_are_not_declared_equal_at_the_floor():
    frame = des.compare(Draws(0.5), Draws(0.5 + 1e-9), seed=1, precision={"prize": 0.01}, max_runs=800)
    assert set(frame["runs"]) == {800} and not frame["precision_met"].any()


def test_a_bad_comparison_is_refused():
    with pytest.raises(des.InputError, match="at least two"):
        des.compare(dice)
    with pytest.raises(des.InputError, match="no figure in common"):
        des.compare(dice, Draws(), runs=5)
    with pytest.raises(des.InputError, match='Did you mean "wait"'):
        des.compare(Draws(), Draws(0.5), precision={"wiat": 1})


def test_compared_ratios_are_those_of_the_tables():
    game = promotion().vary({"forecast.turnout": {"low": 0.3, "likely": 1, "high": 3}})
    games = [game, game.vary({"trading.share": 0.5})]
    frame = des.compare(games, runs=300, seed=1, table="players").query("metric == 'prize'")
    for column, game in zip(("baseline_mean", "mean"), games, strict=True):
        assert frame[column].tolist() == pytest.approx(des.run(game, 300, seed=1).table("players")["prize"].tolist())


@pytest.mark.parametrize(
    ("table", "cell"), [("prizes", "prize == 'Grand prize' and metric == 'wins'"), ("players", "metric == 'finished'")]
)
def test_cells_that_are_chances_keep_a_width_when_the_games_agree(table, cell):
    frame = des.compare(promotion(), promotion(), runs=50, seed=1, table=table).query(cell)
    assert len(frame) and (frame["low"] < 0).all() and (frame["high"] > 0).all()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"table": "dayz"}, 'Did you mean "days"'),
        ({"precision": {"cst": 1}}, 'Did you mean "cost"'),
        ({"table": "days", "precision": {"cost": 1}}, "For a table, give the runs"),
    ],
)
def test_a_bad_request_claims_no_folder(tmp_path, options, words):
    with pytest.raises(des.InputError, match=words):
        des.sweep(promotion(), {"days": [3]}, out=tmp_path / "saved", **options)
    with pytest.raises(des.InputError, match='Did you mean "cost"'):
        des.run(promotion(), precision={"cst": 1}, out=tmp_path / "saved")
    assert not (tmp_path / "saved").exists()


def test_a_failure_names_its_point():
    with pytest.raises(des.ModelError, match="at fails_at=7: run 7 of Draws") as failed:
        des.sweep(Draws(), {"fails_at": [None, 7]}, 20, seed=1)
    assert isinstance(failed.value.__cause__, ZeroDivisionError)
