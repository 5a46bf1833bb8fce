"""The plots and the terminal's text."""

import io

import numpy as np
import pytest

import des
from des.cli.console import show
from des.games.white_elephant.views.card import how_to_play
from des.present.blocks import Bullets

NAMED = des.WhiteElephant(
    players=3,
    guests=["[red]Ann", r"$\bad{ and $10", "A name that is a good deal too long"],
    gift_names=["$5 and $10", r"$\bad{$", "Mug"],
    tastes={"values": [1, 1000, 10**12]},
    rules={"ending": "reverse"},
    measures=["efficiency", "envy", "pareto_optimal", "stable_distance"],
)
INSTANT = des.WhiteElephant(players=1, timing={"open_seconds": 0})


@pytest.fixture(scope="module", params=[(NAMED, 200), (des.WhiteElephant(players=60), 200), (INSTANT, 1)])
def result(request):
    return des.run(*request.param, seed=1, workers=1)


def drawn(plot, source):
    ax = des.plots.figure(6, 3.6).subplots()
    assert plot(source, ax) is ax and ax.get_xlabel() and ax.get_ylabel()
    ax.figure.savefig(io.BytesIO())
    return ax


def test_each_gifts_line_ends_in_a_lane_of_its_own(result):
    lines = drawn(des.plots.party_timeline, result.replay(0)).lines
    ends = [line.get_ydata()[-1] for line in lines if line.get_linestyle() == "-"]
    assert sorted(ends) == list(range(1, result.model.players + 1))


def test_seat_plots_show_the_seats(result):
    means = drawn(des.plots.seat_utility, result).lines[0].get_ydata()
    assert list(means) == list(result.table("seats")["utility"])
    outer = drawn(des.plots.utility_spread, result).containers[0]
    lows = result.rows("seats").groupby("seat")["utility"].quantile(0.05)
    assert np.allclose([bar.get_y() for bar in outer], lows)


def test_the_length_plot_counts_every_party(result):
    assert sum(bar.get_height() for bar in drawn(des.plots.party_length, result).patches) == pytest.approx(1)


def test_a_plot_of_the_wrong_thing(result):
    with pytest.raises(des.InputError, match=r"result\.replay"):
        des.plots.party_timeline(result)


def test_tables_fit_a_terminal(result, capsys):
    show(result)
    lines = capsys.readouterr().out.splitlines()
    assert max(len(line) for line in lines if "  " in line) <= 80
    assert not any("nan" in line for line in lines)


def test_exact_text_keeps_names_as_they_are(capsys):
    show(des.exact(NAMED))
    assert "1 ([red]Ann)" in capsys.readouterr().out


@pytest.mark.parametrize(
    "change",
    [
        {"rules.steals_per_gift": 2},
        {"rules.steals_per_gift_per_round": 2},
        {"rules.steals_per_round": 2},
        {"rules.times_robbed": 2},
        {"rules.resteal": "any"},
        {"rules.turn": "open-then-swap"},
        {"rules.ending": "chain"},
        {"rules.second_turns": 2},
        {"rules.own_gift": "avoided"},
        {"rules.stale_lock": True},
        {"rules.takeable": bool},
        {"households": [[1, 2]]},
    ],
    ids=str,
)
def test_every_house_rule_shows_on_the_card(change):
    game = des.WhiteElephant(players=4, rules={"ending": "swap"})
    assert how_to_play(game.vary(change)) != how_to_play(game)


def test_a_games_moves_in_words():
    game = des.WhiteElephant(
        players=2, guests=["Host", "Aunt"], rules={"steals_per_gift": 1}, strategies={"default": "always"}
    )
    replay = des.replay(game, 1)
    first, second = replay.events.query("event == 'open'")["gift"]
    (rounds,) = [block for block in des.document(replay).walk() if isinstance(block, Bullets)]
    assert rounds.items == [
        f"Round 1. Host opens gift {first}.",
        f"Round 2. Aunt takes gift {first} from Host. That freezes gift {first}: Aunt keeps it for good. "
        f"Host opens gift {second}.",
    ]


def test_a_mix_is_shown_by_strategy(tmp_path, capsys):
    game = des.WhiteElephant(players=4, strategies={"mix": ["never", "learner"]})
    result = des.run(game, 200, 1, workers=1)
    show(result)
    assert "\nlearner " in capsys.readouterr().out
    assert "never 50.0%, learner 50.0%" in des.write_report(result, tmp_path / "report.html").read_text()
