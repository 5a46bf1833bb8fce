"""Workbooks and DataFrames, whose cells have types."""

import zipfile
from datetime import datetime
from unittest.mock import Mock

import numpy as np
import openpyxl
import pandas as pd
import pytest

import des
from des.tables import sources

EARNING = [["pieces", "players"], [1, 1000], [2, 600]]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def edit_sheet(path, old, new, member="xl/worksheets/sheet1.xml"):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert old in members[member]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content.replace(old, new) if name == member else content)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "plan.xlsx"


def test_each_table_is_found_on_its_own_sheet(path):
    workbook(path, Notes=[["Read me"]], Forecast=[["Spring"], [], *EARNING], Pieces=[["piece", "ratio"], ["A", 1.125]])
    assert des.read_earning(path) == {1: 1000, 2: 600}
    assert des.read_pieces(path) == des.read_pieces(path, decimal=",") == {"A": 1.125}


def test_two_fitting_sheets_are_a_question(path):
    book = workbook(path, Low=EARNING, High=[*EARNING, [3, 5]])
    with pytest.raises(des.InputError, match='sheet = "Low" or "High"'):
        des.read_earning(path)
    assert des.read_earning(path, sheet="high")[3] == 5
    with pytest.raises(des.InputError, match='Did you mean "High"'):
        des.read_earning(path, sheet="Hihg")
    book["High"].sheet_state = "hidden"
    book.save(path)
    assert des.read_earning(path) == {1: 1000, 2: 600}


def test_an_error_names_the_sheet_and_its_row(path):
    workbook(path, Forecast=[[], ["Spring"], *EARNING, [], [3, "#REF!"]])
    with pytest.raises(des.InputError, match='sheet "Forecast", row 7, column "players": "#REF!"'):
        des.read_earning(path)


def test_stored_dates_are_not_ambiguous_and_ids_read_as_shown(path):
    rows = [["player", "date", "pieces"], [17, datetime(2026, 3, 1, 9), 2], [17, datetime(2026, 3, 2), 1]]
    book = workbook(path, Visits=rows)
    book["Visits"]["A2"].number_format = "0000"
    book.save(path)
    assert des.read_history(path).as_json() == {
        "ids": ["0017", "17"],
        "player": [0, 1],
        "day": [1, 2],
        "pieces": [2, 1],
    }


def test_formulas_give_their_saved_values_and_never_pass_for_blank(path):
    workbook(path, Forecast=[*EARNING, ["=A3+1", "=B3/2"]])
    with pytest.raises(des.InputError, match=r'row 4.*"=A3\+1"'):
        des.read_earning(path)
    edit_sheet(path, b"A3+1</f>", b"A3+1</f><v>3</v>")
    edit_sheet(path, b"B3/2</f>", b"B3/2</f><v>300</v>")
    assert des.read_earning(path) == {1: 1000, 2: 600, 3: 300}


@pytest.mark.parametrize(
    ("read", "rows"),
    [
        (des.read_earning, [*EARNING, [3, "=A1"]]),
        (des.read_pieces, [["piece", "ratio"], ["=A1", 2]]),
        (des.read_history, [["player", "date"], ["=A1", "2026-03-01"]]),
        (des.read_history, [["player", "date"], ["a", "=A1"]]),
        (des.read_ratings, [["guest", "Mug", "Socks"], ["A", "=A1", "=A1"]]),
        (des.read_ratings, [["guest", "Mug", "=A1"], ["A", 1, 2]]),
    ],
)
def test_the_zeros_of_a_workbook_that_was_never_calculated_are_refused(path, read, rows):
    workbook(path, Table=rows)
    edit_sheet(path, b"A1</f>", b"A1</f><v>0</v>")
    with pytest.raises(des.InputError, match=r"=A1.* calculated"):
        read(path)


def test_a_calculated_zero_is_a_zero(path):
    workbook(path, Forecast=[*EARNING, [3, "=B3-600"]])
    edit_sheet(path, b"600</f>", b"600</f><v>0</v>")
    edit_sheet(path, b'fullCalcOnLoad="1"', b"", "xl/workbook.xml")
    assert des.read_earning(path) == {1: 1000, 2: 600}


@pytest.mark.parametrize("cell", ["XFD1", "XFD3"])
def test_a_cell_that_is_only_formatted_adds_no_columns(path, monkeypatch, cell):
    book = workbook(path, Forecast=EARNING)
    book["Forecast"][cell].number_format = "0.00"
    book.save(path)
    text = path.with_suffix(".csv")
    text.write_text("".join(f"{pieces},{players}{',' * 16_382}\n" for pieces, players in EARNING))
    monkeypatch.setattr(sources, "MAX_CELLS", 10)
    assert des.read_earning(path) == des.read_earning(text) == {1: 1000, 2: 600}


def test_a_wrong_stated_size_loses_no_row(path):
    workbook(path, Forecast=EARNING)
    edit_sheet(path, b'ref="A1:B3"', b'ref="A1:B2"')
    assert des.read_earning(path) == {1: 1000, 2: 600}


def test_a_workbook_is_refused_by_its_unpacked_size(path, monkeypatch):
    workbook(path, Forecast=EARNING)
    edit_sheet(path, b"<sheetData>", b"<sheetData>" + b" " * 2_000_000)
    monkeypatch.setattr(sources, "MAX_BYTES", 1_000_000)
    with pytest.raises(des.InputError, match="unpacked, is over the limit of 1 MB"):
        des.read_earning(path)


def test_an_escaped_line_end_makes_no_second_player(path):
    workbook(path, Visits=[["player", "date"], ["a_x000D_", "2026-03-01"], ["a", "2026-03-02"]])
    assert des.read_history(path).ids.tolist() == ["a"]


def test_the_strict_format_is_named(path):
    workbook(path, Forecast=EARNING)
    usual, strict = b"schemas.openxmlformats.org/spreadsheetml/2006/main", b"purl.oclc.org/ooxml/spreadsheetml/main"
    edit_sheet(path, usual, strict, "xl/workbook.xml")
    with pytest.raises(des.InputError, match="Strict Open XML"):
        des.read_earning(path)


def test_a_style_that_openpyxl_rejects_costs_no_date_or_zero(path):
    book = workbook(path, Visits=[["player", "date"], [17, datetime(2026, 3, 1)], [17, datetime(2026, 3, 2)]])
    book["Visits"]["A2"].number_format = "0000"
    book.save(path)
    edit_sheet(path, b'<family val="2"', b'<family val="34"', "xl/styles.xml")
    history = des.read_history(path)
    assert (history.ids.tolist(), history.day.tolist()) == (["0017", "17"], [1, 2])


def test_a_workbook_is_loaded_once_for_each_mode(path, monkeypatch):
    workbook(path, Forecast=EARNING, **{f"Notes {number}": [["Read me"]] for number in range(12)})
    monkeypatch.setattr(openpyxl, "load_workbook", load := Mock(wraps=openpyxl.load_workbook))
    assert des.read_earning(path) == {1: 1000, 2: 600}
    assert load.call_count == 2


def test_a_torn_sheet_is_refused(path):
    workbook(path, Forecast=EARNING)
    edit_sheet(path, b"</sheetData>", b"<")
    with pytest.raises(des.InputError, match="damaged"):
        des.read_earning(path)


def test_dataframes_of_any_types_and_index():
    visits = pd.DataFrame(
        {
            "Player": pd.Categorical([17.0, 9.0]),
            "Date": pd.to_datetime(["2026-03-02 23:30", "2026-03-01 00:00"]).tz_localize("America/New_York"),
            "Pieces": pd.array([2, 1], "Int64"),
            "tags": [["a"], []],
        }
    )
    expected = {"ids": ["17", "9"], "player": [0, 1], "day": [2, 1], "pieces": [2, 1]}
    assert des.read_history(visits).as_json() == des.read_history(visits.set_index("Player")).as_json() == expected
    pieces = pd.DataFrame({"piece": ["A", "B"], "ratio": np.array([1.125, 0.1], np.float32)})
    assert des.read_pieces(pieces, decimal=",") == {"A": 1.125, "B": 0.1}
    ratings = pd.DataFrame({"Mug": [1, 2], "Socks": [3, 4]}, index=["A", "B"])
    assert des.read_ratings(ratings) == (["A", "B"], ["Mug", "Socks"], [[1, 3], [2, 4]])


def test_a_dataframes_rows_go_by_their_labels():
    with pytest.raises(des.InputError, match='DataFrame, row 8, column "players": the cell is empty'):
        des.read_earning(pd.DataFrame({"pieces": [1, 2], "players": [5, None]}, index=[7, 8]))
    with pytest.raises(des.InputError, match="path or a DataFrame"):
        des.read_earning([1, 2])
