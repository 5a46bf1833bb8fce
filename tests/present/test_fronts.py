"""Each kind of answer shows the same figures in the console, a page, a notebook and a workbook."""

from functools import cache

import pandas as pd
import pytest

import des
from des.experiments.options import RunOptions
from des.games import review_of
from des.present.blocks import Card, Summary
from des.present.render import html
from des.present.render.charts import picture_of
from tests.games.promotion.games import small
from tests.present.fronts import console_text, notebook_text, page_text, without_tags, workbook_cells

# This name would be a formula in a workbook, a tag in a page, and markup in the console.
NAME = "=<b>[red]A&B"
PRIZE = {"name": NAME, "needs": ["Red", "Blue"], "value": 12.5, "limit": 12}
PROMOTION = small(name=NAME, prizes=[PRIZE], days=7)
PARTY = des.WhiteElephant(name=NAME, players=3, guests=[NAME, "Bo", "Cy"], tastes={"values": [1, 20, 300]})
ACTUALS = pd.DataFrame({"player": ["ann", "bo", "bo"], "day": [1, 1, 2], "piece": ["Red", "Green", "Red"]})


def takings(rng, price=2.0):
    return {"takings": price * rng.poisson(1000)}


def takings_document(answer):
    if not isinstance(answer, des.Result):
        return None
    euros, summary = des.Unit("money", "EUR"), answer.summary()
    mean = des.Quantity.of(summary.loc["takings"].to_dict(), unit=euros)
    by_run = des.Grid([NAME, des.Column("Takings", euros)], enumerate(answer.values("takings")[:3]))
    return des.Document(NAME, [des.Facts([("A day's takings", mean)]), des.Section("First days", [by_run])])


def desk(env, rng):
    env.measure(until=100, every=10)
    clerk = env.resource(NAME, target=1)

    def customer():
        with clerk.request() as turn:
            yield turn
            yield env.timeout(rng.exponential(0.5))

    for gap in env.arrivals("customers", 1):
        yield env.timeout(gap)
        env.process(customer())


def reviewed(result):
    return review_of(result.model)(result, RunOptions(workers=1))


TOTALS = pd.DataFrame({"day": [2], "tickets": [20], PROMOTION.prizes[0].name: [1]})
SEEDED = {"seed": 1, "workers": 1}
PRICES = {"price": [1.0, 2.0]}
ANSWERS = {
    "promotion result": lambda: des.run(PROMOTION, 200, **SEEDED),
    "promotion report": lambda: reviewed(answer_of("promotion result")),
    "promotion exact": lambda: des.exact(PROMOTION.vary({"prizes.1.limit": None})),
    "promotion replay": lambda: des.replay(PROMOTION, seed=1),
    "promotion odds": lambda: des.odds(PROMOTION, runs=50, seed=1),
    "promotion stress": lambda: des.stress(PROMOTION, runs=30, **SEEDED),
    "promotion design": lambda: des.design(PROMOTION, budget=2000, alternatives=0, runs=100, **SEEDED),
    "promotion collector": lambda: des.collect(PROMOTION, seed=1),
    "promotion reforecast": lambda: des.reforecast(PROMOTION, ACTUALS, 2, 50, **SEEDED),
    "promotion totals": lambda: des.reforecast(PROMOTION, totals=TOTALS, runs=50, **SEEDED),
    "party result": lambda: des.run(PARTY, 200, **SEEDED),
    "party report": lambda: reviewed(answer_of("party result")),
    "party exact": lambda: des.exact(PARTY),
    "party replay": lambda: des.replay(PARTY, seed=1),
    "party advice": lambda: des.advise(3, runs=50, seed=1),
    "party host": lambda: answer_of("party advice").host_page(),
    "party equilibrium": lambda: des.equilibrium(PARTY, 200, 1),
    "own result": lambda: des.run(des.model(takings).with_document(takings_document), 20, **SEEDED),
    "own replay": lambda: answer_of("own result").replay(0),
    "measured result": lambda: des.run(desk, 5, **SEEDED),
    "sweep": lambda: des.sweep(takings, PRICES, 20, **SEEDED),
    "comparison": lambda: des.compare(
        {NAME: des.model(takings), "Dear": des.model(takings, price=3.0)}, runs=20, **SEEDED
    ),
    "best": lambda: des.best(takings, PRICES, 20, maximise="takings", **SEEDED),
}
UNNAMED = {"party advice", "party host", "own replay", "sweep", "best"}


def cases(kinds):
    """An equilibrium compiles loops of its own."""
    return [pytest.param(kind, marks=pytest.mark.slow if kind == "party equilibrium" else ()) for kind in kinds]


@cache
def answer_of(kind):
    return ANSWERS[kind]()


@pytest.fixture
def fronts(monkeypatch, tmp_path):
    """Gives the text of each front, with white space evened out. Charts hold no text, so they are not drawn."""
    blank = {"hover": None, "source": "", "size": [1, 1]}
    monkeypatch.setattr("des.present.render.charts.picture_of", lambda *_, **__: blank)

    def texts(answer):
        document = des.document(answer)
        cells = workbook_cells(document, tmp_path / "answer.xlsx")
        return {
            "console": " ".join(console_text(document, full=True).split()),
            "page": page_text(document),
            "notebook": notebook_text(document),
            "workbook": " ".join(str(cell.value) for cell in cells),
        }

    return texts


def blocks_of(answer, kind):
    return [block for block in des.document(answer).walk() if isinstance(block, kind)]


@pytest.mark.parametrize("kind", cases(ANSWERS))
def test_every_front_shows_each_fact_and_each_figure_of_a_table(kind, fronts, tmp_path):
    answer = answer_of(kind)
    shown = fronts(answer)
    facts = [f"{fact.label} {fact.value}" for block in blocks_of(answer, des.Facts) for fact in block.rows]
    facts += [sentence for block in blocks_of(answer, Summary) for sentence in block.sentences]
    facts += [line for block in blocks_of(answer, Card) for line in block.lines]
    for front, text in shown.items():
        assert [fact for fact in facts if fact not in text] == [], front

    cells = [cell for grid in blocks_of(answer, des.Grid) for row in grid.cells(brief=True) for cell in row]
    assert facts or cells
    figures = [cell.figure if isinstance(cell, des.Quantity) else " ".join(cell.split()) for cell in cells]
    for front in "console", "page", "notebook":
        assert [figure for figure in figures if figure not in shown[front]] == [], front

    # A workbook keeps the numbers unrounded, so that they can be calculated with.
    stored = {cell.value for cell in workbook_cells(answer, tmp_path / "numbers.xlsx") if cell.data_type == "n"}
    stored = {f"{value:.9g}" for value in stored}
    for cell in cells:
        if isinstance(cell, des.Quantity) and pd.notna(cell.value):
            assert f"{cell.value:.9g}" in stored or str(cell) in shown["workbook"]


@pytest.mark.parametrize("kind", cases(kind for kind in ANSWERS if kind not in UNNAMED))
def test_a_users_name_stays_text_in_every_front(kind, fronts, tmp_path):
    answer = answer_of(kind)
    for front, text in fronts(answer).items():
        assert NAME in text, front
    document = des.document(answer)
    assert "<b>[red]" not in html.as_page(document) + html.for_notebook(document)
    assert "f" not in {cell.data_type for cell in workbook_cells(answer, tmp_path / "names.xlsx")}


@pytest.mark.parametrize("kind", ["promotion result", "promotion report"])
def test_the_winning_day_is_the_mean_in_every_front(kind, fronts):
    days = answer_of("promotion result").runs["grand_prize_day"]
    assert f"{days.mean():.1f}" != f"{days.median():.1f}"
    for front, text in fronts(answer_of(kind)).items():
        assert f"mean day, if won {days.mean():.1f}" in text, front


@pytest.mark.parametrize("kind", ["promotion odds", "promotion report"])
def test_the_liability_is_in_every_front(kind, fronts):
    boards = PROMOTION.print_order["Gold"]
    ceiling = 12 * 12.5 + 500 + (boards - 1) * 40
    for front, text in fronts(answer_of(kind)).items():
        assert f"Maximum liability {ceiling:,.0f}" in text, front
    assert f"Maximum liability {ceiling:,.0f}" in notebook_text(answer_of(kind))


def test_the_length_of_a_party_is_in_every_front(fronts):
    minutes = answer_of("party result").runs["minutes"].mean()
    for front, text in fronts(answer_of("party result")).items():
        assert f"The game takes {minutes:.1f} " in text, front


def test_a_users_one_function_serves_every_front(fronts, tmp_path):
    result = answer_of("own result")
    expected = f"A day's takings €{result.runs['takings'].mean():,.0f} ("
    report = des.write_report(result, tmp_path / "report.html").read_text(encoding="utf-8")
    assert expected in without_tags(report) and expected in notebook_text(result)
    for front, text in fronts(result).items():
        assert expected in text, front


def test_a_tooltip_tells_its_row_of_the_data_and_lies_on_its_point():
    data = pd.DataFrame({"day": [0, 5, 10], "cost": [0, None, 2000], "cost_low": 1500, "cost_high": 2500, "who": NAME})
    columns = {"who": des.Column(""), "cost": des.Column("Cost", des.Unit("money", "USD"))}

    def draw(ax):
        ax.plot([1, 2], [3, 4])  # What is drawn differs from the data, to show which of them the tooltips come from.
        ax.set(xlim=(0, 10), ylim=(0, 2000))

    hover = picture_of(des.Chart("Cost", draw, data.copy, columns, x="day", y="cost"), with_tooltips=True)["hover"]
    (first, last), (left, bottom, right, top) = hover["points"], hover["box"]
    assert last[2] == f"{NAME}\nCost: $2,000 ($1,500 to $2,500)"
    assert [*first[:2], *last[:2]] == pytest.approx([left, 1 - bottom, right, 1 - top], abs=1e-4)


@pytest.mark.parametrize(
    "kind", ["promotion result", "promotion replay", "promotion stress", "promotion collector", "measured result"]
)
def test_every_chart_has_tooltips_that_lie_within_its_picture(kind):
    charts = des.document(answer_of(kind)).charts()
    assert charts
    for chart in charts:
        points = picture_of(chart, with_tooltips=True)["hover"]["points"]
        assert points and all(0 < x < 1 and 0 < y < 1 and words for x, y, words in points), chart.title


def test_the_tooltips_of_the_winning_day_are_the_chances_in_the_table():
    result = answer_of("promotion result")
    (chart,) = [chart for chart in des.document(result).charts() if chart.y == "grand_prize_won"]
    points = picture_of(chart, with_tooltips=True)["hover"]["points"]
    for day, (_, _, words) in enumerate(points, 1):
        chance = (result.runs["grand_prize_day"] <= day).mean()
        assert f": {des.Unit('percent')(chance)} (" in words
    assert len(points) == PROMOTION.days
