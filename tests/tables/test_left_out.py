"""A row or column is left out only when that is certain. Where two readings are likely, the user is asked."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import des

PIECES = {"A": 12, "B": 12, "C": 8, "D": 6, "E": 2.5, "F": 0.25}
ROWS = "".join(f"{name},{ratio}\n" for name, ratio in PIECES.items())
GUESTS = ["A", "B", "C", "D"]
RATED = [[9, 2, 7], [3, 8, 4], [5, 5, 1], [2, 6, 9]]


def ratings(guests=GUESTS, gifts="Mug,Socks,Tea", below="", **columns):
    rows = zip(guests, RATED, *columns.values(), strict=True)
    lines = [",".join(map(str, [guest, *rated, *more])) for guest, rated, *more in rows]
    return "\n".join([",".join(["guest", gifts, *columns]), *lines, below])


def pieces_file(pieces):
    return "piece,ratio\n" + "".join(f"{name},{ratio}\n" for name, ratio in pieces.items())


@pytest.mark.parametrize("label", ["Total", "TOTAL:", "Grand total (all stores)", "Total printed", "Sum", "Gesamt"])
@pytest.mark.parametrize("on_top", [False, True])
def test_a_plain_total_that_adds_up_is_left_out(saved, caplog, label, on_top):
    total = f"{label},40.75\n"
    assert des.read_pieces(saved("piece,ratio\n" + (total + ROWS if on_top else ROWS + total))) == PIECES
    assert len(caplog.records) == 1 and f"Left out row {2 if on_top else 8}" in caplog.text


def test_so_are_subtotals(saved):
    text = "piece,ratio\nA,12\nB,12\n{},24\nC,8\nD,6\nE,2.5\nF,0.25\n{},16.75\nTotal,40.75\n"
    assert des.read_pieces(saved(text.format("Subtotal", "Subtotal"))) == PIECES
    path = saved(text.format("Common Total", "Rare Total"))
    with pytest.raises(des.InputError, match=r'leave_out = \["Common Total", "Rare Total"\]'):
        des.read_pieces(path)
    assert des.read_pieces(path, leave_out=["Common Total", "Rare Total"]) == PIECES


@pytest.mark.parametrize(
    "pieces",
    [
        {"Blank": 100, "Cherry": 60, "Bell": 30, "Seven": 10},
        {"Sports": 10, "Music": 10, "Media": 10, "Film": 10},
        {"Rookie": 10, "Veteran": 10, "Average Joe": 10},
        {"Rookie": 10, "Veteran": 10, "All Stars": 20},
        {"Poor": 10, "Fair": 10, "Average": 10, "Good": 10},
        {"Heads": 50, "Tails": 50},
        {"Gold": 25, "Silver": 25, "Bronze": 50},
        {"Alien": 5, "Jaws": 3, "Total Recall": 8, "Heat": 9},
        {"Sticker 1": 1, "Sticker 2": 2, "Sticker 3": 3, "Sticker 4": 6},
        {"Owl": 60, "Fox": 25, "Elk": 15, "Try again": 101},
    ],
)
def test_everything_else_is_data(saved, pieces):
    assert des.read_pieces(saved(pieces_file(pieces))) == pieces


@pytest.mark.parametrize(
    "pieces",
    [
        {"Owl": 60, "Fox": 25, "Elk": 15, "Try again": 100},
        {"A": 100, "B": 200, "C": 300, "Razem": 600},
        {"A": 33.3, "B": 33.3, "C": 33.3, "合計": 100},
    ],
)
def test_a_last_row_that_is_the_sum_under_an_unknown_word_is_a_question(saved, pieces):
    path, last = saved(pieces_file(pieces)), list(pieces)[-1]
    with pytest.raises(des.InputError, match=rf'row 5: .* may be a total.* keep = \["{last}"\].* leave_out = '):
        des.read_pieces(path)
    assert des.read_pieces(path, keep=last) == pieces
    assert list(des.read_pieces(path, leave_out=last)) == list(pieces)[:-1]
    assert des.read_pieces(saved(pieces_file(pieces | {"Total": sum(pieces.values())}))) == pieces


def test_a_forecasts_row_is_data_if_it_has_a_number_of_pieces(saved):
    rows = "pieces,players\n1,500\n2,300\n3,100\n"
    assert des.read_earning(saved(rows + "6,900\n")) == {1: 500, 2: 300, 3: 100, 6: 900}
    for total, words in [("Everyone,900", "may be a total"), (",900", "no label"), ("4+,900", "not a number")]:
        with pytest.raises(des.InputError, match=words):
            des.read_earning(saved(rows + total))


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (des.read_pieces, "piece,ratio\nA,4\nB,5\nTotal,10\n"),
        (des.read_pieces, "piece,ratio\nA,4\nB,5\nTotal,10\nC,1\n"),
        (des.read_earning, "pieces,players\n1,4\n2,5\nTotal,10\n"),
        (des.read_earning, "player,pieces\nA,4\nB,5\nTotal,10\n"),
        (des.read_history, "player,date,pieces\nA,2026-03-01,4\nB,2026-03-01,5\nTotal,,10\n"),
        (des.read_history, "player,date,pieces\nA,2026-03-01,4\nB,2026-03-01,5\nTotal,2026-03-01,10\n"),
        (partial(des.read_actuals, pieces=["X"]), "player,day,piece,count\nA,1,X,4\nB,1,X,5\nTotal,,,10\n"),
        (des.read_ratings, "guest,Mug,Tea\nA,1,4\nB,2,5\nTotal,3,10\n"),
        (des.read_ratings, "guest,Mug,Tea,Total\nA,1,2,3\nB,4,5,10\n"),
        (des.read_ratings, "guest,gift,rating\nA,Mug,4\nB,Mug,5\nTotal,,10\n"),
        (des.read_ratings, "guest,gift,rating\nA,Mug,4\nB,Mug,5\nTotal,Mug,10\n"),
    ],
)
def test_a_total_that_does_not_add_up_is_an_error_with_both_sums(saved, read, text):
    with pytest.raises(des.InputError, match='"Total" gives 10, but the others add up to 9'):
        read(saved(text))


@pytest.mark.parametrize(
    ("read", "text", "words"),
    [
        (des.read_pieces, "piece,ratio\nA,60\nB,30\nSubtotal common,90\nC,6\n", "may be data"),
        (des.read_pieces, "piece,ratio\nA,60\nB,40\nTotal print run,100\n", "may be data"),
        (des.read_pieces, "piece,ratio\nA,60\nB,30\nC,10\nAll 3 pieces,100\n", "may be a total"),
        (des.read_pieces, "piece,ratio\nA,0.5\nB,0.3\nC,0.1\nTotal,1\n", "add up to 0.9"),
        (des.read_pieces, "piece,ratio\nCommon,9\nA,6\nB,3\nGrand Total,9\nRare,1\nTotal,10\n", "subtotals"),
        (des.read_pieces, "Number,Piece,Chance\n1,A,60%\n2,B,40%\n", "columns.ratio"),
        (des.read_pieces, "Piece,Weight (g),Print quantity\nA,3,600\nB,3,40\n", "columns.ratio"),
        (des.read_pieces, "Piece,Ratio (1 in N)\nA,2\nB,1000\n", "Convert the column"),
        (des.read_earning, "Pieces,Players (000s)\n1,12\n2,5\n", "Convert the column"),
        (des.read_earning, "Customer ID,Stamps,Frequency\n1,5,2\n2,3,4\n", "columns.player ="),
        (des.read_history, "player,day,pieces\na,1,1\nb,1,2\nDaily total,1,3\na,2,4\n", "may be data"),
        (des.read_ratings, "guest,Mug,Tea\nA,1,4\nB,2,5\nPrice,12,9\n", "about the gifts"),
        (des.read_ratings, "guest,Mug,Tea\nA,1,4\nB,2,5\nMax,2,5\nMin,1,4\n", "about the gifts"),
        (des.read_ratings, "guest,Mug,Tea,All\nA,1,4,2.5\nB,2,5,3.5\nAll,1.5,4.5,3\n", "may be data"),
    ],
)
def test_other_doubts_are_questions_too(saved, read, text, words):
    with pytest.raises(des.InputError, match=words):
        read(saved(text))


def test_one_name_leaves_out_all_of_a_spreadsheets_subtotals(saved):
    path = saved("piece,ratio\n" + "".join(f"A{n},{n}\nB{n},1\nSet {n} Total,{n + 1}\n" for n in range(1, 9)))
    with pytest.raises(des.InputError, match=r'leave_out = \["\* Total"\]'):
        des.read_pieces(path)
    assert len(des.read_pieces(path, leave_out="* Total")) == 16


@pytest.mark.parametrize("below", ["Total,40.75\nSource: the printer's quote", "\n* Subject to the final artwork"])
def test_a_note_under_the_table_is_no_row(saved, caplog, below):
    assert des.read_pieces(saved(f"Row Labels,Sum of Ratio\n{ROWS}{below}\n")) == PIECES
    assert "the notes from row 9 on" in caplog.text


def test_the_user_has_the_last_word(saved):
    assert des.read_pieces(saved("piece,ratio\nShell,5\nTotal,3\n"), keep=["Total"]) == {"Shell": 5, "Total": 3}
    assert des.read_earning(saved("player,pieces\nA,1\nNULL,90\nTotal,91\n"), leave_out="null") == {1: 1}


def test_a_totals_mark_follows_from_the_whole_numbers_above_it(saved):
    assert des.read_pieces(saved("piece,ratio\nA,600\nB,934\nTotal,1.534\n")) == {"A": 600, "B": 934}
    assert des.read_ratings(saved("guest\tMug\nA\t4\nB\t5\nC\t5\nAverage\t4.667\n")).guests == ["A", "B", "C"]


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("Respondent ID", [3, 1, 7, 2]),
        ("Table number", [1, 1, 2, 2]),
        ("EmployeeNo", [4, 9, 2, 7]),
        ("Total score", [18, 15, 11, 17]),
        ("Average", [6, 5, 3.67, 5.67]),
        ("Department", ["Sales", "IT", "", "IT"]),
    ],
)
def test_a_column_that_is_certainly_no_gift_is_left_out(saved, caplog, heading, values):
    assert des.read_ratings(saved(ratings(**{heading: values}))) == (GUESTS, ["Mug", "Socks", "Tea"], RATED)
    assert len(caplog.records) == 1 and f'Left out column "{heading}"' in caplog.text


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("Age", [34, 51, 28, 45]),
        ("Seat", [3, 1, 4, 2]),
        ("Max", [9, 8, 5, 9]),
        ("Punkte", [18, 15, 11, 17]),
        ("Alter", [34, 51, 28, 45]),
        ("Badge", [1001, 1002, 1003, 1004]),
    ],
)
def test_a_column_that_may_be_no_gift_is_a_question(saved, heading, values):
    path = saved(ratings(**{heading: values}))
    with pytest.raises(des.InputError, match=rf'keep = \["{heading}"\].* leave_out = '):
        des.read_ratings(path)
    assert des.read_ratings(path, leave_out=heading) == (GUESTS, ["Mug", "Socks", "Tea"], RATED)
    assert des.read_ratings(path, keep=heading).gifts[-1] == heading


@pytest.mark.parametrize("below", ["Total,19,21,21", "Average,4.75,5.25,5.25\nTotal,19,21,21", "Median,4,5.5,5.5"])
def test_a_row_that_is_no_guest_is_left_out(saved, caplog, below):
    assert des.read_ratings(saved(ratings(below=below))) == (GUESTS, ["Mug", "Socks", "Tea"], RATED)
    assert "Left out row 6" in caplog.text


def test_rows_under_an_average_are_a_question(saved):
    with pytest.raises(des.InputError, match='row 6: "Average" may be data'):
        des.read_ratings(saved(ratings(below="Average,4.75,5.25,5.25\nMax,9,8,9")))


def test_a_name_alone_removes_no_guest_or_gift(saved):
    guests, gifts, rated = ["A", "Sum", "Mean", "Max"], ["Paint by number", "Seat cover", "Tablet"], np.array(RATED)
    rated = rated * 10
    rated[3], rated[:, 2] = 90, 200
    wide = pd.DataFrame(rated, pd.Index(guests, name="guest"), gifts)
    long = wide.rename_axis(columns="gift").stack().rename("rating").reset_index()
    assert des.read_ratings(wide) == des.read_ratings(long) == (guests, gifts, rated.tolist())
    assert des.read_earning(saved("player,pieces\nA,1\nSum,2\nB,2\nTotal,5\n")) == {1: 1, 2: 2}


def test_ratings_in_words_are_not_dropped_as_text(saved):
    with pytest.raises(des.InputError, match='"8/10" is not a number'):
        des.read_ratings(saved(ratings(Lamp=["8/10"] * 4)))


@pytest.mark.parametrize("error", ["#REF!", "#DIV/0!", "#N/A", "#NAME?", "#BEZUG!", "#¡VALOR!", "Err:502", "#####"])
def test_a_spreadsheets_error_is_no_name(saved, error):
    for read, text in [
        (des.read_pieces, f"piece,ratio\n{error},1\n"),
        (des.read_history, f"player,date\n{error},2026-03-01\n"),
        (des.read_ratings, f"guest,Mug\n{error},1\n"),
        (des.read_ratings, f"guest,Mug,{error}\nA,1,2\n"),
        (des.read_ratings, f"guest,Mug,Tea\nA,1,{error}\n"),
    ]:
        with pytest.raises(des.InputError, match="formula"):
            read(saved(text))
