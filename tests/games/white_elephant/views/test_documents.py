"""The document of each answer, in every front."""

import re
import subprocess
import sys

import pytest

import des
from des.games.white_elephant.planning import sizes
from des.games.white_elephant.planning.review import review
from des.games.white_elephant.views.app import APP
from des.present.blocks import Offer
from des.present.render.charts import picture_of
from des.present.render.html import for_notebook
from des.present.render.workbook import write_workbook
from des.present.tools import Request

GAME = des.WhiteElephant(
    players=3,
    guests=["<b>Ann", "Bo", "Bo"],
    tastes={"values": [1, 20, 300]},
    strategies={"mix": ["always", "never"]},
    measures=["top_third", "efficiency", "envy", "pareto_optimal", "stable_distance"],
)
GIVEN = {"minutes": 5, "prefer": "balance", "run": 0, "runs": 200, "draw": None}
GIVEN |= {"figure": "favourite", "marked": None, "seat": 2, "largest": 4}
QUICK_TOOLS = [tool.name for tool in APP.tools if tool.name != "rational"]


def from_the_app(name, game=GAME, **given):
    (tool,) = [tool for tool in APP.tools if tool.name == name]
    return tool.answer(Request(game, 1, "auto", GIVEN | given, lambda *_: None, None, None, lambda _, work: work()))


@pytest.fixture(scope="module")
def answers():
    result, in_the_app = des.run(GAME, 300, 1, workers=1), {name: from_the_app(name) for name in QUICK_TOOLS}
    others = {"review": review(result), "exact": des.exact(GAME), "host": in_the_app["advice"].host_page()}
    return {"result": result, **in_the_app, **others}


def test_documents_and_their_charts_play_no_games(answers, monkeypatch, tmp_path):
    monkeypatch.setattr(des.WhiteElephant, "simulator", None)
    for name, answer in answers.items():
        document = des.document(answer)
        assert "<b>Ann" not in for_notebook(document)
        write_workbook(document, tmp_path / f"{name}.xlsx")
        for chart in document.charts():
            points = picture_of(chart, with_tooltips=True)["hover"]["points"]
            assert points and all(0 < x < 1 and 0 < y < 1 and words for x, y, words in points), chart.title


@pytest.mark.parametrize("name", ["result", *QUICK_TOOLS, pytest.param("rational", marks=pytest.mark.slow)])
def test_what_the_app_shows_names_no_flag_or_toml(answers, name):
    shown = for_notebook(des.document(answers.get(name) or from_the_app(name)))
    text = re.sub(r"<style>.*</style>|<[^>]*>", " ", shown, flags=re.DOTALL)
    assert not re.search(r"--[a-z]| = |\[[a-z]+\]", text)


def test_every_figure_is_declared(answers):
    result, declared = answers["result"], GAME.declared_metrics()
    tables = {name: result.table(name) for name in result.tables}
    columns = [f"{name}.{column}" for name, table in tables.items() for column in table if f"{column}_low" in table]
    assert {*result.metrics, *columns, "seats.best_play", "guests.best_play", "guests.seat"} == set(declared)
    assert result.chances == [name for name in result.metrics if declared[name].is_chance]


def test_the_app_offers_the_advised_rules_until_they_are_taken(answers):
    (offer,) = [block for block in des.document(answers["advice"]).walk() if isinstance(block, Offer)]
    taken = des.document(from_the_app("advice", GAME.vary(offer.changes)))
    assert "These are your house rules now." in taken.blocks


def test_the_chance_of_ending_in_time(answers):
    (fact,) = APP.more_headlines(answers["result"], {"minutes": 2.5})
    assert 0 < fact.value.low < fact.value.value == (answers["result"].values("minutes") <= 2.5).mean() < 1
    with pytest.raises(des.InputError) as caught:
        APP.more_headlines(answers["result"], {"minutes": 0})
    assert caught.value.key == "minutes"


@pytest.mark.parametrize("wrong", [{"largest": 501}, {"marked": 5}, {"marked": 0}, {"seat": 5}], ids=str)
def test_a_size_or_a_seat_that_is_not_there(wrong):
    with pytest.raises(des.InputError) as caught:
        from_the_app("sizes", **wrong)
    assert [caught.value.key] == list(wrong)


def test_seat_and_size_shows_the_hosts_own_size(monkeypatch):
    monkeypatch.setattr(sizes, "GAMES_A_SIZE", 10)
    study = from_the_app("sizes", des.WhiteElephant(players=61), largest=None)
    assert study.marked_size == 61 == len(study.seats.query("players == 61"))


def test_the_console_does_not_wait_for_matplotlib():
    script = "import sys, des.games.white_elephant.views.documents; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
