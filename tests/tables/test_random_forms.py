"""Random tables in random forms give back the values that were written."""

import csv
import io
from collections import Counter
from datetime import date, datetime, timedelta
from functools import partial

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import des

NAMES = ["Zoë", "Café crème", "NA", "0017", "17", "O'Neil", 'The "Ace"', "a, b", "x; y", "Élan", "null", "True", "B"]
DATES = {
    "%Y-%m-%d": None,
    "%Y%m%d": None,
    "%d %B %Y": None,
    "%a, %b %d, %Y": None,
    "%Y/%m/%d %H:%M": None,
    "%d.%m.%Y %H:%M:%S": "day-first",
    "%d-%b-%y": "day-first",
    "%d/%m/%y": "day-first",
    "%m/%d/%Y %I:%M %p": "month-first",
    "%m/%d/%y": "month-first",
    "%y/%m/%d": "year-first",
}
names = st.lists(st.sampled_from(NAMES), min_size=2, max_size=7, unique=True)


@pytest.fixture
def read_back(tmp_path):
    """Saves rows in a random form and reads them. A reader may ask a question, and is then given the answer."""

    def go(data, read, headings, rows, fixed_order=False):
        def pick(*choices):
            return data.draw(st.sampled_from(choices))

        order = range(len(headings)) if fixed_order else data.draw(st.permutations(range(len(headings))))
        case = str if fixed_order else pick(str, str.upper, str.title)
        table = [[row[i] for i in order] for row in [list(map(case, headings)), *rows]]
        table.insert(data.draw(st.integers(1, len(table))), [])
        table = pick([], [["Spring plan"], []]) + table
        (decimal, thousands), spelling = pick((".", ""), (".", ","), (",", ""), (",", "."), (",", " ")), pick(*DATES)

        def text(cell):
            if isinstance(cell, int | float):
                return f"{cell:,}".translate({ord(","): thousands, ord("."): decimal})
            return cell.strftime(spelling) if isinstance(cell, date) else cell

        if delimiter := pick(",", ";", "\t", "|", None):
            buffer = io.StringIO()
            style = {"lineterminator": pick("\n", "\r\n", "\r"), "quoting": pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL)}
            csv.writer(buffer, delimiter=delimiter, **style).writerows(map(text, row) for row in table)
            path = tmp_path / "table.csv"
            path.write_bytes(buffer.getvalue().encode(pick("utf-8", "utf-8-sig", "utf-16", "cp1252")))
        else:
            book, path = openpyxl.Workbook(), tmp_path / "table.xlsx"
            for row in table:
                book.active.append(row)
            book.save(path)
        try:
            return read(path)
        except des.InputError as error:
            assert "files.decimal" in str(error) or "files.dates" in str(error)
            return read(path, decimal=decimal, dates=DATES[spelling])

    return go


@settings(max_examples=40)
@given(st.data(), st.dictionaries(st.integers(0, 2000), st.integers(1, 10**6), min_size=1, max_size=6), st.booleans())
@pytest.mark.slow
def test_forecasts(read_back, data, earning, with_total):
    rows = [*earning.items(), *[("Total", sum(earning.values()))] * with_total]
    assert read_back(data, des.read_earning, ["pieces", "players"], rows) == earning


@settings(max_examples=40)
@given(st.data(), names, st.booleans())
def test_pieces(read_back, data, pieces, with_total):
    ratios = {name: data.draw(st.integers(1, 10**6)) / 4 for name in pieces}
    rows = [*ratios.items(), *[("Total printed", sum(ratios.values()))] * with_total]
    assert list(read_back(data, partial(des.read_pieces, keep=pieces), ["piece", "ratio"], rows).items()) == list(
        ratios.items()
    )


@pytest.mark.slow
@settings(max_examples=60)
@given(st.data(), names, st.dates(date(2000, 1, 1), date(2031, 1, 1)))
def test_histories_and_actuals(read_back, data, ids, first):
    visits = st.tuples(st.sampled_from(ids), st.integers(1, 60), st.sampled_from("XY"), st.integers(1, 1200))
    drawn = [(ids[0], 1, "X", 1), *data.draw(st.lists(visits, max_size=8))]
    rows = [(who, datetime(*first.timetuple()[:3], 15) + timedelta(day - 1), *rest) for who, day, *rest in drawn]
    headings, earned, handed = ["customer id", "date", "piece", "quantity"], Counter(), Counter()
    for who, day, piece, count in drawn:
        earned[who, day] += count
        handed[who, day, "XY".index(piece)] += count
    history = read_back(data, partial(des.read_history, keep=ids), headings, rows)
    assert dict(zip(zip(history.ids[history.player], history.day, strict=True), history.pieces, strict=True)) == earned
    actuals = read_back(data, partial(des.read_actuals, pieces=["X", "Y"], keep=ids), headings, rows)
    assert Counter(zip(actuals.ids[actuals.player], actuals.day, actuals.piece, strict=True)) == handed


@settings(max_examples=40)
@given(st.data(), names, st.integers(2, 5), st.booleans())
@pytest.mark.slow
def test_ratings(read_back, data, guests, count, long):
    gifts = ["Mug", "Thé vert", "Gift 3", "Seat cover", "Paint, red"][:count]
    rated = [[data.draw(st.integers(1, 20)) / 2 for _ in gifts] for _ in guests]
    if long:
        rows = [(guest, gift, rated[i][j]) for i, guest in enumerate(guests) for j, gift in enumerate(gifts)]
        found = read_back(
            data, partial(des.read_ratings, keep=[guests[-1], gifts[-1]]), ["guest", "gift", "rating"], rows
        )
    else:
        rows = [(place, guest, *row, sum(row)) for place, (guest, row) in enumerate(zip(guests, rated, strict=True))]
        found = read_back(
            data, partial(des.read_ratings, keep=guests[-1]), ["Response ID", "Name", *gifts, "Total score"], rows, True
        )
    assert found == (guests, gifts, rated)
