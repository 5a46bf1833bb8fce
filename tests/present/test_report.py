import base64
import html
import re
import shutil
from pathlib import Path

import pytest
from matplotlib.axes import Axes

import des
from tests.games.promotion.games import small

NAMES = ["<b>bold</b>", "$5 and $10", "<script>alert(1)</script>", "W" * 120]
GAMES = {
    "promotion": small(
        name=NAMES[2],
        prizes=[{"name": name, "needs": ["Red"], "value": 5} for name in NAMES],
        forecast={"turnout": {"low": 0.8, "likely": 1, "high": 1.3}},
    ),
    "party": des.WhiteElephant(name=NAMES[2], players=4, guests=NAMES, gift_names=NAMES),
}


@pytest.fixture(scope="module", params=GAMES)
def report(request, tmp_path_factory):
    return des.write_report(
        des.run(GAMES[request.param], 400, seed=5), tmp_path_factory.mktemp("report") / "report.html"
    )


def test_names_stay_text_in_the_page_and_its_charts(report):
    page = report.read_text(encoding="utf-8")
    charts = "".join(base64.b64decode(chart).decode() for chart in re.findall(r"base64,([^\"]+)", page))
    for text in page, charts:
        assert "<b>" not in text
        assert "<script>" not in text
        assert all(name in html.unescape(text) for name in NAMES[:2])
    assert "seed 5" in page


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_a_browser_shows_it_offline_and_on_a_phone(report):
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page, requests, errors = browser.new_page(viewport={"width": 400, "height": 800}), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.goto(report.as_uri())
        charts = page.eval_on_selector_all("img", "all => all.map(i => [i.naturalWidth, i.width, i.height])")
        overflow = page.eval_on_selector_all("html, .table", "all => all.map(e => e.scrollWidth - e.clientWidth)")
        heading = page.inner_text("h1")
        browser.close()
    assert len(charts) >= 4
    assert min(map(min, charts)) > 150
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    assert (errors, set(overflow), heading) == ([], {0}, NAMES[2])


@pytest.mark.slow
@pytest.mark.parametrize(
    "game",
    [
        small(grand_prize=None, prizes=[], pool={"unlimited": True}),
        small(players={"daily_limit": 1, "earning": {1: 1}}, pool={"size": 100}),
        small(players={"segments": [{"count": 40, "visit_chance": 0.6, "quit_chance": 1}]}, trading={"share": 1}),
        des.WhiteElephant(players=1),
    ],
    ids=["no prizes", "never won", "segments", "one guest"],
)
@pytest.mark.parametrize("runs", [1, 30])
def test_odd_games_get_a_clean_report(tmp_path, game, runs):
    page = des.write_report(des.run(game, runs, seed=1), tmp_path / "report.html").read_text(encoding="utf-8")
    assert not re.search(r"\b(nan|None|inf)\b", re.sub(r'src="[^"]+"', "", page))


def test_the_printed_command_makes_the_same_report(command):
    command("report white-elephant --set players=5 --runs 200")
    page = Path("report.html").read_text(encoding="utf-8")
    Path("report.html").unlink()
    command(html.unescape(re.search("<code>des (.*)</code>", page)[1]))
    assert Path("report.html").read_text(encoding="utf-8") == page


def test_each_promotion_plot_takes_and_returns_labelled_axes():
    plots, result = des.plots, des.run(small(), 100, seed=1)
    sources = {
        result: [plots.chance_by_day, plots.cost_tail, plots.cost_by_prize, plots.depletion, plots.prize_by_pieces],
        result.replay(0): [plots.pieces_left, plots.money_paid, plots.board_finishers],
        des.stress(small(), 20, seed=1): [plots.stress_ranking],
    }
    for source, drawings in sources.items():
        assert "seed 1" in source._repr_html_()
        for plot in drawings:
            ax = plots.figure().add_subplot()
            assert plot(source, ax) is ax
            assert ax.get_xlabel()
            assert ax.has_data()
    assert isinstance(plots.chance_by_day(result), Axes)
    assert plots.money_paid(result.replay(0)).lines[0].get_ydata()[-1] == result.runs["cost"][0]
