"""The six general examples, each against its answer, and the pictures that they draw."""

import math
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import des
from des.present.plots.style import figure
from scenarios import boarding, debt_portfolio, elo_climb, naga_board, pi, playoffs
from tests.experiments.models import dice


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_near(row, truth):
    assert row["mean"] == pytest.approx(truth, abs=4 * row["sd"] / math.sqrt(row["runs"]))


def assert_drawn(name):
    assert Path("out", f"{name}.png").read_bytes().startswith(b"\x89PNG")


def test_pi():
    assert_near(pi.main(10_000).summary().loc["pi"], math.pi)
    assert_drawn("pi")


def test_boarding():
    summary = boarding.main(4_000).summary()
    assert_near(summary.loc["last_gets_own_seat"], 0.5)
    assert_near(summary.loc["displaced"], sum(1 / left for left in range(2, 101)))
    assert_drawn("boarding")


def exact_climb():
    """The mean and sd of the games needed, by carrying the chance of every rating forward."""
    climbing, finished = {(1000, False): 1.0}, Counter()
    for played in range(2_000):
        before, climbing = climbing, Counter()
        for (rating, master), chance in before.items():
            master = master or rating > 2400
            step, win = 5 if master else 10 if played > 30 else 20, 1 / (1 + 10 ** ((rating - 2847) / 400))
            for after, share in ((rating + step, win), (rating - step, 1 - win)):
                if after >= 2847:
                    finished[played + 1] += chance * share
                elif chance * share > 1e-12:
                    climbing[after, master] += chance * share
    games, chances = np.array(list(finished.items())).T
    return games @ chances, math.sqrt(games**2 @ chances - (games @ chances) ** 2)


@pytest.mark.slow
def test_the_elo_climb():
    mean, sd = exact_climb()
    assert (mean, sd) == pytest.approx((371.1, 82.8), abs=0.05)
    result = elo_climb.main(1_000)
    row, kurtosis = result.summary().loc["games"], stats.kurtosis(result.values("games"), fisher=False)
    assert_near(row, mean)
    assert row["sd"] == pytest.approx(sd, abs=4 * sd * math.sqrt((kurtosis - 1) / (4 * 1_000)))
    steps = result.replay(0).events["rating"].diff().abs()
    assert (steps[30], steps[31], steps.iloc[-1]) == (20, 10, 5)
    assert_drawn("elo-climb")


def champions(seeds, best_of):
    """Each seed's exact chance of winning a bracket that is listed from top to bottom."""
    if len(seeds) == 1:
        return {seeds[0]: 1}
    top, bottom = (champions(half, best_of) for half in (seeds[: len(seeds) // 2], seeds[len(seeds) // 2 :]))
    wins = dict(enumerate(playoffs.SEASON_WINS, 1))
    return {
        a: p * sum(q * stats.binom.sf(best_of // 2, best_of, wins[a] / (wins[a] + wins[b])) for b, q in others.items())
        for side, others in ((top, bottom), (bottom, top))
        for a, p in side.items()
    }


@pytest.mark.slow
def test_the_playoffs():
    rows = playoffs.main(1_500).query("metric == 'top_seed_wins'").set_index(["teams", "best_of"])
    for best_of, truth in {5: 0.66204, 7: 0.68712, 9: 0.70837}.items():
        assert champions([1, 8], best_of)[1] == pytest.approx(truth, abs=5e-6)
        assert_near(rows.loc[(2, best_of)], truth)
        assert_near(rows.loc[(8, best_of)], champions([1, 8, 4, 5, 2, 7, 3, 6], best_of)[1])
    first_round = des.replay(playoffs.playoffs, 1).events[["winner", "loser"]].sum(axis=1)
    assert (first_round == 9).sum() >= 4
    assert_drawn("playoffs")


@pytest.mark.slow
def test_the_debt_portfolio():
    debts, chances = debt_portfolio.portfolio().values()
    alone, shared = (result.summary().loc["recovered"] for result in debt_portfolio.main(2_000).values())
    for row in (alone, shared):
        assert_near(row, debts @ chances / 2)
    sd = math.sqrt(debts**2 @ (chances / 3 - chances**2 / 4))
    assert alone["sd"] == pytest.approx(sd, rel=4 / math.sqrt(2 * 2_000))
    assert shared["p05_high"] < alone["p05_low"]
    assert_drawn("debt-portfolio")


@pytest.mark.slow
def test_the_naga_board():
    best = [ranked.iloc[0] for ranked in naga_board.main().values()]
    assert [row["score"] for row in best] == pytest.approx([104.64, 46.8, 124.8])
    assert best[0]["board"] == ("Athissa", "Athissa", "Wrangler", "Wrangler", "Myrmidon", "Spellcraft")


@pytest.fixture
def ax():
    return figure().subplots()


@pytest.mark.parametrize("metric", ["total", "high", "when_high"])
def test_convergence_ends_at_the_summarys_interval(metric, ax):
    result = des.run(dice, 300, seed=1)
    row = result.summary().loc[metric]
    assert des.plots.convergence(result, metric, ax, truth=7) is ax
    band = ax.collections[0].get_paths()[0].vertices
    last = band[band[:, 0] == band[:, 0].max(), 1]
    assert [last.min(), ax.lines[0].get_ydata()[-1], last.max()] == pytest.approx(row[["low", "mean", "high"]].tolist())


@pytest.mark.parametrize("model", [lambda rng: rng.normal(), lambda rng: 2 * rng.poisson(900), lambda rng: 0.5])
@pytest.mark.parametrize("runs", [1, 200])
def test_a_histogram_holds_every_run_and_shares_its_bins(model, runs, ax):
    for seed in (1, 2):
        des.plots.histogram(des.run(model, runs, seed), "value", ax, label="$5")
    assert [sum(bar.get_height() for bar in bars) for bars in ax.containers] == pytest.approx([1, 1])
    assert np.ptp([bars[0].get_width() for bars in ax.containers]) < 1e-9


def test_a_sweep_curve_has_a_line_for_each_other_setting(ax):
    frame = des.sweep(dice, {"sides": [6, 4], "count": [1, 2]}, 50, seed=1)
    des.plots.sweep_curve(frame, "sides", "total", ax)
    assert ax.get_legend_handles_labels()[1] == ["count = 1", "count = 2"]
    expected = frame.query("metric == 'total' and count == 2").sort_values("sides")[["sides", "mean"]]
    assert ax.containers[1][0].get_xydata().tolist() == expected.to_numpy().tolist()
    words = des.plots.sweep_curve(frame.astype({"sides": str}), "sides", "total", figure().subplots())
    assert [label.get_text() for label in words.get_xticklabels()] == ["6", "4"]


def test_a_picture_of_nothing_is_refused(ax):
    with pytest.raises(des.InputError, match="no run has a value"):
        des.plots.histogram(des.run(lambda rng: 1 if rng.random() < 0 else None, 3), "value", ax)
    with pytest.raises(des.InputError, match="did not vary"):
        des.plots.sweep_curve(des.sweep(dice, {"sides": [4]}, 3), "count", "total", ax)
    with pytest.raises(des.InputError, match="does not hold numbers"):
        des.plots.path(des.replay(playoffs.playoffs, 1), "event", ax)
