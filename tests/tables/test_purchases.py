"""Files of purchases, as shops' systems export them."""

from datetime import date

import pytest

import des
from des.tables.decoding import show_spelling

VISITS = {"ids": ["0017", "23"], "player": [0, 0, 1], "day": [1, 13, 2], "pieces": [2, 1, 1]}


@pytest.mark.parametrize(
    "text",
    [
        "customer_id,date\n0017,2026-03-01\n0017,2026-03-01\n23,2026-03-02\n0017,2026-03-13\n",
        "InvoiceNo,Quantity,InvoiceDate,UnitPrice,CustomerID\n"
        "7,2,3/1/2026 8:26,2.55,0017\n8,1,3/2/2026 9:01,3,23\n9,1,3/13/2026 17:45,1,0017\n",
        "Row ID,Order Date,Ship Date,Customer ID,Customer Name,Units Sold\n"
        "1,3/1/26,4/1/26,0017,A,2\n2,3/2/26,4/1/26,23,B,1\n3,3/13/26,4/1/26,0017,A,1\n",
        " customer_id  date quantity  dollar_value\n"
        " 0017 19970301  2   11.77\n   23 19970302  1  112.00\n 0017 19970313  1    7.00\n",
        "Spring sales\n\nClient No    Sold on             Qty\n"
        "0017         2026-03-01 10:00      2\n"
        "23           2026-03-02 11:30      1\n0017         2026-03-13 09:00      1\n",
        '"player" "visit date" "pieces"\n"0017" "1 Mar 2026" 2\n"23" "2 Mar 2026" 1\n"0017" "13 Mar 2026" 1\n',
        "player,date,pieces\n0017,26/03/01,2\n23,26/03/02,1\n0017,26/03/13,1\n",
        "player,date,pieces\n0017,2026年3月1日,2\n23,2026年3月2日,1\n0017,2026年3月13日,1\n",
    ],
)
def test_an_ordinary_export_reads(saved, text):
    assert des.read_history(saved(text)).as_json() == VISITS


def test_a_short_row_among_spaces_is_not_shifted(saved):
    with pytest.raises(des.InputError, match="row 3: its spaces set apart 3 values, under 4"):
        des.read_history(saved("store player date qty\n1 a 20260301 2\nb 20260302 1\n"))


def test_a_short_year_is_placed_only_where_the_steps_show_it(saved):
    path = saved("player,date\na,25/12/26\na,26/01/26\n")
    with pytest.raises(des.InputError, match='"day-first" or "year-first"'):
        des.read_history(path)
    assert des.read_history(path, dates="year-first").day.tolist() == [1, 32]
    with pytest.raises(des.InputError, match="cannot be told apart"):
        des.read_history(saved("player,date\na,26/01/25\na,26/06/25\na,26/02/26\n"))
    with pytest.raises(des.InputError, match="Correct it"):
        des.read_history(saved("player,date\na,30/03/26\na,31/04/26\n"))


def test_columns_names_any_heading_and_the_error_says_which_is_missing(saved):
    path = saved("Karte,Tag,Menge,Qty\n0017,2026-03-01,2,9\n23,2026-03-02,1,9\n0017,2026-03-13,1,9\n")
    columns = {"player": "karte", "date": "Tag", "pieces": "Menge"}
    assert des.read_history(path, columns=columns).as_json() == VISITS
    assert des.read_history(path, columns=columns | {"pieces": False}).pieces.tolist() == [1, 1, 1]
    with pytest.raises(des.InputError, match=r'No column is known as "date".* columns\.date ='):
        des.read_history(path, columns={"player": "Karte"})
    with pytest.raises(des.InputError, match=r'None is "Mengen".* Did you mean "Menge"'):
        des.read_history(path, columns=columns | {"pieces": "Mengen"})
    with pytest.raises(des.InputError, match=r'columns\.players?s: .* Did you mean "players"'):
        des.read_history(path, columns={"playerss": "Karte"})


def visits(headings, *rows):
    return "\n".join([headings, *rows, ""])


@pytest.mark.parametrize(
    ("text", "role", "heading", "players", "pieces"),
    [
        (
            visits("Card No,Date,Items,Total,Stamps given", "a,2026-03-01,13,41.20,2", "b,2026-03-02,7,19.10,1"),
            "pieces",
            "Stamps given",
            2,
            3,
        ),
        (visits("Card No,Date,Qty,Punches", "a,2026-03-01,13,2", "b,2026-03-02,7,1"), "pieces", "Punches", 2, 3),
        (visits("Card No,Date,Stamps,Bonus stamps", "a,2026-03-01,2,3", "b,2026-03-02,1,0"), "pieces", "Stamps", 2, 3),
        (visits("customer,date,Number of guests", "a,2026-03-01,4", "b,2026-03-02,2"), "pieces", False, 2, 2),
        (visits("customer,date,Stück", "a,2026-03-01,4", "b,2026-03-02,2"), "pieces", "Stück", 2, 6),
        (visits("customer,date,Amount", "a,2026-03-01,4", "b,2026-03-02,2"), "pieces", "Amount", 2, 6),
        (visits("Customer ID,Card No,date", "a,1,2026-03-01", "a,2,2026-03-02"), "player", "Customer ID", 1, 2),
        (visits("Account,Member ID,date", "a,1,2026-03-01", "a,2,2026-03-02"), "player", "Member ID", 2, 2),
        (visits("Name,Email,date", "#1,a@x.example,2026-03-01", "#2,a@x.example,2026-03-02"), "player", "Email", 1, 2),
        (visits("id,Kunde,date", "1,a,2026-03-01", "2,a,2026-03-02"), "player", "Kunde", 1, 2),
        (visits("customer,Created at,Came", "a,2025-01-01,2026-03-01"), "date", "Came", 1, 1),
        (visits("Card,Customer Name,date", "Visa,A,2026-03-01", "Visa,B,2026-03-01"), "player", "Customer Name", 2, 2),
        (visits("customer,Report date,Day", "a,2026-04-01,1", "a,2026-04-01,2"), "date", "Day", 1, 2),
        (visits("customer,date,Pieces paid", "a,2026-03-01,4"), "pieces", "Pieces paid", 1, 4),
        (visits("customer,Signup date", "a,2025-01-01"), "date", "Signup date", 1, 1),
        (visits("customer,Date,Visit date", "a,2026-04-01,2026-03-01"), "date", "Visit date", 1, 1),
    ],
)
def test_a_column_that_could_be_either_is_a_question(saved, text, role, heading, players, pieces):
    with pytest.raises(des.InputError, match=rf"columns\.{role} = .*" + (f'"{heading}"' if heading else "false")):
        des.read_history(saved(text))
    history = des.read_history(saved(text), columns={role: heading})
    assert (len(history.ids), history.pieces.sum()) == (players, pieces)


@pytest.mark.parametrize(
    "text",
    [
        visits("customer,date,Stamps collected,Stamps redeemed", "a,2026-03-01,2,10", "b,2026-03-03,1,0"),
        visits("customer,Signup date,Visited,pieces", "a,2025-01-01,2026-03-01,2", "b,2025-06-01,2026-03-03,1"),
        visits("Customer ID,Card No,date,qty", "a,7,2026-03-01,2", "b,8,2026-03-03,1"),
        visits("Player,Player ID,date,pieces,Qty", "Sam,a,2026-03-01,2,9", "Sam,b,2026-03-03,1,9"),
        visits("#,customer,date,Store,Price", "1,a,2026-03-01,12,4", "2,a,2026-03-01,12,3", "3,b,2026-03-03,7,5"),
        visits("Brand,customer,date,qty", "Total,a,2026-03-01,2", "Shell,b,2026-03-03,1"),
        visits("customer,day,pieces", "a,1,2", "b,3,1"),
        visits("customer,Timestamp,pieces", "a,2026/03/01 2:30:00 PM GMT+1,2", "b,2026/03/03 9:05:00 AM EST,1"),
    ],
)
def test_a_column_that_is_certain_is_read(saved, text):
    history = des.read_history(saved(text))
    assert history.as_json() == {"ids": ["a", "b"], "player": [0, 1], "day": [1, 3], "pieces": [2, 1]}


def test_actuals_ask_about_a_count_too(saved):
    rows = "a,2026-03-01,X,12\nb,2026-03-01,X,1\n"
    assert len(des.read_actuals(saved(f"player,date,piece,Units\n{rows}"), ["X"]).piece) == 13
    for heading in "Stück", "Items":
        with pytest.raises(des.InputError, match=f'columns.count = "{heading}"'):
            des.read_actuals(saved(f"player,date,piece,{heading}\n{rows}"), ["X"])


def test_the_user_is_told_once_what_was_read(saved, caplog):
    path = saved(visits("Card,Sold on,Qty", "a,2026-03-01,1200", "b,2026-03-13,1", "Total,,1201"))
    des.read_history(path)
    assert caplog.messages == [
        f'Read 2 rows of {path} (player from "Card", date from "Sold on", pieces from "Qty"): '
        '2 players and 1,201 pieces, 2026-03-01 (day 1) to 2026-03-13. Left out row 4 ("Total").'
    ]


def test_returns_are_skipped_even_if_quantities_are_not_pieces(saved):
    rows = "A1,2026-05-01,6", "A1,2026-05-01,2", "B2,2026-05-02,12", "B2,2026-05-03,-12", "C3,2026-05-03,-1"
    path, one_a_row = saved(visits("customer,date,quantity", *rows)), {"pieces": False}
    history = des.read_history(path, columns=one_a_row, skip=["negative-quantities"])
    assert (len(history.ids), history.pieces.sum()) == (2, 3)
    with pytest.raises(des.InputError, match="2 of 5 rows with a negative"):
        des.read_history(path, columns=one_a_row)
    with pytest.raises(des.InputError, match="may be a return"):
        des.read_history(saved(visits("customer,date,Menge", *rows)), columns=one_a_row, skip=["negative-quantities"])


@pytest.mark.parametrize(
    ("days", "order"),
    [
        ("980530 980531 980602", "year-first"),
        ("300598 310598 020698", "day-first"),
        ("05301998 05311998 06021998", None),
    ],
)
def test_dates_of_digits_alone(saved, days, order):
    first, second, fourth = days.split()
    path = saved(visits("customer,date", f"A1,{first}", f"B2,{first}", f"A1,{second}", f"C3,{fourth}", f"C3,{fourth}"))
    history = des.read_history(path, dates=order)
    assert (history.day.tolist(), history.pieces.tolist()) == ([1, 2, 1, 4], [1, 1, 1, 2])


def test_day_numbers_are_taken_as_they_are(saved):
    path = saved(visits("player,day", "a,2", "b,3", "c,9"))
    assert des.read_history(path).day.tolist() == [2, 3, 9]
    assert des.read_history(path, since=3, until=8).day.tolist() == [1]
    for text, words in [("player,day\na,0\n", "from 1"), ("player,month,day\na,1,31\na,2,1\n", "start again")]:
        with pytest.raises(des.InputError, match=words):
            des.read_history(saved(text))


def test_since_is_day_1_even_if_nobody_came(saved):
    assert des.read_history(saved("player,date\na,2026-03-02\n"), since="2026-03-01").day.tolist() == [2]


def test_ids_that_differ_only_in_case_are_a_question(saved):
    path = saved("player,day\np10,1\nP10,2\np11,1\nP11,1\n")
    with pytest.raises(des.InputError, match="other capitals"):
        des.read_history(path)
    assert len(des.read_history(path, keep=["p10"]).ids) == 4


def test_an_email_address_is_one_player_in_any_case(saved):
    assert len(des.read_history(saved("email,day\nA@x.example,1\na@x.example,2\n")).ids) == 1


@pytest.mark.parametrize("refund", ["-$4.50", "($4.50)"])
def test_a_refund_earns_no_piece(saved, refund):
    path = saved(visits("Customer,Day,Net Sales", "a,1,$4.50", f"a,2,{refund}"))
    with pytest.raises(des.InputError, match="1 of 2 rows with a negative"):
        des.read_history(path)
    assert des.read_history(path, skip="negative-quantities").pieces.sum() == 1


def test_a_window_is_picked_from_years_of_visits(saved):
    rows = ",2022-01-05", "a,2022-02-01", "a,2024-03-02", "b,2024-03-31 23:00", "c,2025-12-30"
    path = saved(visits("player,date", *rows))
    with pytest.raises(des.InputError, match=r"limit of 1,000 days.* since = .* until"):
        des.read_history(path, skip=["blank-ids"])
    history = des.read_history(path, since=date(2024, 3, 1), until="31 March 2024")
    assert (history.ids.tolist(), history.day.tolist()) == (["a", "b"], [2, 31])
    with pytest.raises(des.InputError, match="no rows between the first and the last day to read"):
        des.read_history(path, since="2026-01-01")


def test_blank_ids_and_returns_are_reported_together(saved, caplog):
    path = saved(
        "CustomerID,InvoiceDate,Quantity\n0017,2026-03-01,2\n,2026-03-01,5\n23,2026-03-02,1\n"
        "23,2026-03-02,-1\n,2026-03-03,(2)\n,2026-03-04,1\n0017,2026-03-13,1\n"
    )
    with pytest.raises(
        des.InputError, match=r"3 of 7 rows with no .* row 3.* 2 of 7 rows with a negative .* skip = \["
    ):
        des.read_history(path)
    with pytest.raises(des.InputError, match="has 2 of 7 rows with a negative"):
        des.read_history(path, skip=["blank-ids"])
    assert des.read_history(path, skip=["blank-ids", "negative-quantities"]).as_json() == VISITS
    assert len(caplog.records) == 1 and "Left out 3 of 7" in caplog.text


@pytest.mark.parametrize("unknown", ["NULL", "Guest", "NA", "0", "C-0001", "Non-member"])
def test_a_stand_in_for_unknown_customers_is_a_question(saved, unknown):
    path = saved(visits("customer,date", *(f"{who if who > 40 else unknown},2026-03-01" for who in range(1, 101))))
    with pytest.raises(des.InputError, match=r"40 of the 100 rows.* keep = .* leave_out = "):
        des.read_history(path)
    assert len(des.read_history(path, leave_out=[unknown]).ids) == 60
    assert des.read_history(path, keep=[unknown]).pieces.max() == 40


def test_an_encoding_that_cannot_be_known_can_be_named(saved):
    assert des.read_pieces(saved("piece,ratio\nЩи,2\n".encode("cp1251")), encoding="windows-1251") == {"Щи": 2}


def test_a_word_is_shown_from_a_file_read_as_windows_1252(caplog):
    show_spelling("piece,ratio\nÙè,2\n", "pieces.csv")
    assert 'Is "Ùè" misspelt?' in caplog.text
