import json

import numpy as np
import pytest

import des
from des.cli.app import main
from des.cli.console import show
from des.games.white_elephant.planning.advice import advice_for
from des.games.white_elephant.planning.house_rules import HOUSE_RULES
from des.games.white_elephant.spec.arguments import AdviceArguments


@pytest.fixture(scope="module")
def advice():
    return des.advise(8, runs=1_000, seed=1)


def test_the_choice_leads_the_table_and_its_game_gives_its_figures(advice):
    best = advice.table.iloc[0]
    assert advice.choice == best["rules"] and best["worst_seat"] == advice.table["worst_seat"].max()
    result = des.run(advice.game, advice.runs, advice.seed)
    assert result.table("seats")["utility"].min() == pytest.approx(best["worst_seat"])
    assert result.summary().at["minutes", "p95"] == best["minutes_p95"]


def test_it_says_what_it_assumed(advice, capsys):
    show(advice)
    shown = capsys.readouterr().out
    assert all(words in shown for words in (f'use "{advice.choice}"', '"above-average"', "seed 1"))
    assert max(len(line) for line in shown.splitlines() if line.endswith(")")) <= 80
    assert json.loads(json.dumps(advice.to_json(), allow_nan=False))["choice"] in advice._repr_html_()


def test_the_snippet_gives_the_advised_figures(tmp_path, capsys):
    advice = des.advise(14, runs=300, seed=1, common=0.8, timing={"open_seconds": 10})
    show(advice)
    (tmp_path / "party.toml").write_text(capsys.readouterr().out.partition("--seed 1:")[2])
    result = des.run(des.load(tmp_path / "party.toml"), 300, 1, workers=1)
    assert np.ptp(result.table("seats")["utility"]) == pytest.approx(advice.table.at[0, "seat_gap"])
    assert result.summary().at["minutes", "mean"] == advice.table.at[0, "minutes"]


def test_it_can_assume_an_equilibrium(tmp_path):
    advice = des.advise(3, runs=300, seed=1, strategy="equilibrium")
    assert set(advice.otherwise) == {"above-average", "proportional", "always"}
    game = des.load(advice.save(tmp_path / "party.toml"))
    assert all(strategy.by_wrapped for strategy in game.seat_strategies)
    worst = des.run(game, 300, 1, workers=1).table("seats")["utility"].min()
    assert worst == pytest.approx(advice.table.at[0, "worst_seat"])


def test_the_command_takes_times_and_writes_the_hosts_page(tmp_path, capsys):
    page = tmp_path / "party.html"
    with pytest.raises(SystemExit, match="0"):
        times = ["--open-seconds", "120", "--steal-seconds", "0"]
        main(
            [
                "advise",
                "--players",
                "15",
                "--prefer",
                "length",
                "--runs",
                "100",
                "--seed",
                "1",
                *times,
                "--out",
                str(page),
            ]
        )
    shown, words = capsys.readouterr().out, page.read_text()
    assert all(house.gist in shown for house in HOUSE_RULES.values())
    assert "About 30 minutes" in words and "from 1 to 15" in words and "one of their 5 favourite gifts" in words
    assert "utility" not in words.lower() and "://" not in words


def test_a_time_limit_rules_out_what_overruns(advice):
    limit = advice.table.at[0, "minutes_p95"] - 0.01
    hurried = des.advise(8, limit, runs=1_000, seed=1)
    assert hurried.choice != advice.choice and hurried.table.at[0, "minutes_p95"] <= limit
    assert hurried.table["fits"].is_monotonic_decreasing


def test_when_nothing_fits_it_says_so_and_gives_the_shortest():
    advice = des.advise(8, 1, runs=50, seed=1)
    assert "None of these rules" in advice.answer[1]
    assert advice.table["minutes_p95"].is_monotonic_increasing


def test_another_aim_and_behaviour():
    advice = des.advise(4, runs=200, seed=1, prefer="fairness", strategy="always")
    assert advice.table["seat_gap"].is_monotonic_increasing
    assert advice.game.strategies.default.name == "always" and "always" not in advice.otherwise


def test_a_party_of_one_is_too_close_to_call():
    assert "Too close to call" in des.advise(1, runs=2).answer[-1]


@pytest.mark.parametrize(
    "wrong",
    [{"players": 0}, {"minutes": 0}, {"minutes": float("nan")}, {"runs": 10**8}, {"seed": -1}, {"prefer": "fun"}],
)
def test_bad_input(wrong):
    with pytest.raises(des.InputError) as caught:
        des.advise(**{"players": 5, **wrong})
    assert [caught.value.key] == list(wrong)


def test_the_apps_advice_is_for_the_hosts_own_party():
    party = des.WhiteElephant(
        players=4,
        households=[[1, 2, 3, 4]],
        tastes={"values": [10, 20, 30, 40]},
        rules={"own_gift": "avoided"},
        strategies={"mix": [{"name": "always"}]},
    )
    advice = advice_for(party, AdviceArguments(runs=50, prefer="length"), seed=1)
    # Nobody may rob their own household, so the party takes four openings of 45 seconds.
    assert advice.table.iloc[0][["minutes", "utility"]].tolist() == [3, 25]
    assert advice.table["worst_seat"].min() > 10 and advice.game.rules.own_gift == "avoided"
