"""Text files as people save them: the clean file's result, or a message with the file, the row and the cause."""

import re
from datetime import date
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import des
from des.tables import sources

EXAMPLES = Path(__file__).parents[2] / "examples"
FORECAST = {1: 1000, 2: 600, 3: 400, 21: 40}
EARNING = "pieces,players\n1,1000\n2,600\n3,400\n21,40\n"
VISITS = (
    "player,date,pieces\n0017,2026-03-01,2\n17,2026-03-01,1\n0017,2026-03-02,3\nNA,2026-03-02,1\nZoë,2026-03-13,2\n"
)
HISTORY = {
    "ids": ["0017", "17", "NA", "Zoë"],
    "player": [0, 0, 1, 2, 3],
    "day": [1, 2, 1, 2, 13],
    "pieces": [2, 3, 1, 1, 2],
}
RATINGS = (["A", "B"], ["Mug", "Socks"], [[1.5, 2], [3, 4]])


def refusal(read, path, **options):
    with pytest.raises(des.InputError) as caught:
        read(path, **options)
    assert str(path) in str(caught.value)
    return str(caught.value)


def redated(spell):
    return re.sub(r"\d{4}-\d\d-\d\d", lambda found: spell(date.fromisoformat(found[0])), VISITS)


@pytest.mark.parametrize(
    "content",
    [
        EARNING,
        b'\xef\xbb\xbfPlayers,Pieces\r\n"1,000",1\r\n600,2\r\n400,3\r\n40,21\r\n',
        b"Loyalty forecast, spring game\r\n\r\nPieces Earned;Number of Players\r\n1;1.000\r\n2;600\r\n 3 ;400\r\n;\r\n"
        b"21;40\r\n22;0\r\nTotal;2.040\r\n",
        EARNING.replace(",", "\t").replace("1000", "1\u202f000"),
        EARNING.replace(",", "|").replace("1000", "1'000"),
        "sep=;\n" + EARNING.replace(",", ";").replace("\n", "\r"),
        EARNING.replace("\n", ",,\n") + "\x1a",
        EARNING.replace("1000", "1.000E+03").replace("600", "600.00"),
        EARNING.replace("3,400", "pieces,players\n3,400"),
        'Tier, "# of players", PIECES (total)\nlow, "1,000", 1\n,600,2\n"a\nb",400,3\ntop,40,21\nGrand total,2040,27',
        EARNING.encode("utf-16-le"),
        EARNING.encode("utf-16-be"),
    ],
)
def test_a_forecast_reads_the_same_however_it_is_saved(saved, content, caplog):
    earning = des.read_earning(saved(content))
    assert earning == FORECAST
    assert (sum(earning.values()), sum(total * count for total, count in earning.items())) == (2040, 4240)
    assert ("Left out" in caplog.text) == ("otal" in str(content).replace("(total)", ""))


def test_a_forecast_may_have_a_row_a_player(saved):
    assert des.read_earning(saved("Member ID,Pieces\n017,3\n17,3\nNA,0\nTotal,6\n")) == {0: 1, 3: 2}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("Forecast\n\npieces,players\n1,5\n\n2,many\n", 'row 6, column "players": "many" is not a number'),
        ("sep=,\npieces,players\n1,x\n", "row 2,"),
        ('note,pieces,players\n"two\nlines",1,5\n,2,x\n', "row 3,"),
        ("pieces,players\n1,1,000\n2,600\n", 'row 2: "000" lies beyond the last heading'),
        ("pieces,players\n1,2.5\n", '"2.5" is not a whole number'),
        ("pieces,players\n1,100%\n", '"100%" is not a whole number'),
        ("pieces,players\n1,-5\n", '"-5" must be from 0'),
        ("pieces,players\n1,5\n,5\n", 'row 3, column "pieces": the cell is empty'),
        ("pieces,players\n1,5\n1.0,6\n", "also in row 2"),
        ("player,pieces\nA,5\nA,6\n", "also in row 2"),
        ("pieces,players\n1,1.500\n2,600\n", "may be 1.5 or 1500"),
        ("pieces;players\n1;1,000\n2;600\n", "files.decimal"),
        ("pieces\tplayers\n1\t1.000\n2\t6.000\n", "may be 1 or 1000"),
        ("pieces,players,Players\n1,2,3\n", "could each be the players column"),
        ("pieces,crowd\n1,1000\n", "Row 1 has: 'pieces, crowd'"),
        ("pieces\n1\n2\n", "needs a header row"),
        ("1,1000\n2,600\n", "needs a header row"),
        ('pieces,players,note\n1,5,"tall\n2,6,\n', "row 2: a quotation mark is not closed"),
        ('pieces,players,note\n1,5,"tall\n2,6,"short\n', "row 2: a quotation mark is not closed"),
        ("pieces,players\n", "no rows of data"),
        ("", "It is empty"),
        ("pieces,players\n1,5\0\n", "row 2: a NUL"),
        # Byte 0x81 is no letter of Windows-1252 or UTF-8, and an odd length rules out UTF-16 and UTF-32.
        (b"pieces,players,n\n1,5,a\n2,5,\x81\n", "text. Save it as UTF-8"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old .xls"),
        (b"PK\x03\x04torn", "damaged"),
    ],
)
def test_a_doubtful_forecast_is_refused(saved, content, words):
    assert words in refusal(des.read_earning, saved(content))


def test_the_decimal_key_settles_a_number(saved):
    path = saved("piece\tratio\nA\t1.250\nB\t2\n")
    assert "may be 1.25 or 1250" in refusal(des.read_pieces, path)
    assert des.read_pieces(path, decimal=".") == {"A": 1.25, "B": 2}
    assert des.read_pieces(path, decimal=",") == {"A": 1250, "B": 2}
    assert '"," as its decimal mark' in refusal(des.read_pieces, saved("piece,ratio\nA,0.5\n"), decimal=",")


@pytest.mark.parametrize(
    ("content", "ratios"),
    [
        ("piece,ratio\nZ,1.125\nCafé,2\n", [1.125, 2]),
        ("Ratio;Piece name\n1,125;Z\n2;Café\n".encode("cp1252"), [1.125, 2]),
        ('name,weight\nZ,"0,5"\nCafe\u0301,"1,250"\n', [0.5, 1.25]),
        ('piece,printed\nZ,"12,000"\nCafé,4\nTotal,"12,004"\n', [12000, 4]),
        ("piece,share\nZ,33.3%\nCafé,66.6%\nTotal,100%\n", [0.333, 0.666]),
    ],
)
def test_pieces_keep_their_order(saved, content, ratios):
    assert list(des.read_pieces(saved(content)).items()) == list(zip(["Z", "Café"], ratios, strict=True))


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("A;1\na;2", "also in row 2"),
        ("A;0", "must be above 0"),
        ("A;0,5\nB;0.5", "Write them alike"),
        ("Shell;5\nTotal;3", "gives 3, but the others add up to 5"),
    ],
)
def test_doubtful_pieces_are_refused(saved, rows, words):
    assert words in refusal(des.read_pieces, saved(f"piece;ratio\n{rows}\n"))


@pytest.mark.parametrize(
    "content",
    [
        VISITS,
        VISITS.encode("cp1252"),
        redated(lambda day: f"{day:%d/%m/%Y}")
        .replace("player,date,pieces", "Player ID,Visit Date,Pieces")
        .replace(",", "\t")
        .replace("\n", "\r\n")
        .encode("utf-16"),
        VISITS.replace("0017,2026-03-02,3", '="0017",2026-03-02,1\n 0017 ,2026-03-02 23:59,2') + "Total,,9\n",
        "player,date,pieces\n" + "".join(reversed(VISITS.splitlines(keepends=True)[1:])),
        *(
            redated(lambda day, style=style: day.strftime(style))
            for style in [
                "%m/%d/%y",
                "%d.%m.%Y 08:00",
                "%Y/%m/%d",
                "%Y%m%d",
                "%d-%b-%y",
                '"%A, %B %d, %Y"',
                "%dth %B %Y",
                "%m/%d/%Y 11:30:00 PM",
                "%Y-%m-%dT23:30:00-08:00",
                "%Y-%m-%dT01:00:00.250Z",
            ]
        ),
        redated(lambda day: str((day - date(1899, 12, 30)).days + 0.75)),
    ],
)
def test_a_history_reads_the_same_however_it_is_saved(saved, content):
    assert des.read_history(saved(content)).as_json() == HISTORY


def test_day_and_month_are_never_guessed(saved):
    path = saved("player,date,pieces\nA,01/03/2026,2\nB,02/03/2026,1\nA,03/03/2026,3\n")
    message = refusal(des.read_history, path)
    assert "row 2" in message and "cannot be told apart" in message and "files.dates=day-first" in message
    assert des.read_history(path, dates="Day first").day.tolist() == [1, 3, 2]
    assert des.read_history(path, dates="month-first").day.tolist() == [1, 60, 32]


@pytest.mark.parametrize(
    ("row", "options", "words"),
    [
        ("B,03/14/2026,1", {}, "Write them alike"),
        ("B,03/14/2026,1", {"dates": "day-first"}, "not a date when read day-first"),
        ("B,2026-02-30,1", {}, "is not a date"),
        ("B,March 14,1", {}, "is not a date"),
        ("B,2026-03-14 25:00,1", {}, "no such time"),
        ("B,14/03/2062,1", {}, "limit of 1,000 days"),
        ("B,,1", {}, "the cell is empty"),
        (",14/03/2026,1", {}, "1 of 2 rows with no player's id"),
        ("1.23457E+11,14/03/2026,1", {}, "formatted as text"),
    ],
)
def test_a_doubtful_visit_is_refused(saved, row, options, words):
    message = refusal(des.read_history, saved(f"player,date,pieces\nA,13/03/2026,2\n{row}\n"), **options)
    assert "row 3" in message and words in message


def test_a_player_named_like_a_total_still_visits(saved):
    assert des.read_history(saved("player,date,pieces\nSum,2026-03-01,2\nTotal,,2\n")).ids.tolist() == ["Sum"]


def test_actuals_come_in_order_of_time(saved):
    rows = "b,2026-03-03,9:00 AM,mocha,1\na,2026-03-02,1:00 PM,FLAT  white,2\nb,2026-03-02,12:30 AM,Mocha,1\n"
    path = saved(f"player,date,time,piece,qty\n{rows}c,2026-03-03,09:00,Flat white,1\n")
    actuals = des.read_actuals(path, ["Mocha", "Flat white"], start="1 March 2026")
    assert actuals.as_json() == {
        "ids": ["a", "b", "c"],
        "player": [1, 0, 0, 1, 2],
        "day": [2, 2, 2, 3, 3],
        "piece": [0, 1, 1, 0, 1],
    }
    assert des.read_actuals(path, ["Mocha", "Flat white"]).day.tolist() == [1, 1, 1, 2, 2]
    assert "row 3" in refusal(des.read_actuals, path, pieces=["Mocha", "Flat white"], start=date(2026, 3, 3))
    message = refusal(des.read_actuals, path, pieces=["Mocha", "Flat whites"])
    assert "row 3" in message and 'Did you mean "Flat whites"?' in message
    with pytest.raises(des.InputError, match=r"start: .* not a clear date"):
        des.read_actuals(path, ["Mocha", "Flat white"], start="01/03/2026")


def test_offsets_order_the_hour_when_clocks_go_back(saved):
    path = saved("player,date,piece\na,2026-10-25T02:10+01:00,X\nb,2026-10-25T02:50+02:00,X\n")
    assert des.read_actuals(path, ["X"]).player.tolist() == [1, 0]


@pytest.mark.parametrize(
    "content",
    [
        "guest,Mug,Socks\nA,1.5,2\nB,3,4\n",
        "Party, December\n\n;Mug;Socks\nA;1,5;2\nB;3;4\n",
        "Colleague,Mug,Socks,Total\nA,1.5,2,3.5\nB,3,4,7\nAverage,2.25,3,\n",
        "ID,Timestamp,Email Address,Your name,Mug,Socks,Comments\n1,2026-12-01 10:00,x,A,1.5,2,\n2,,y,B,3,4,fun\n",
        "Gift,Guest,Score\nMug,A,1.5\nSocks,B,4\nsocks,a,2\nMug,B,3\n",
    ],
)
def test_ratings_read_the_same_wide_or_long(saved, content):
    assert des.read_ratings(saved(content)) == RATINGS


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("guest,Mug,Socks\nA,1,\n", 'row 2, column "Socks": the cell is empty'),
        ("guest,Mug,Socks\n,1,2\n,1,2\n", "the cell is empty"),
        ("guest,Mug,mug\nA,1,2\n", "two columns headed"),
        ("guest,Mug\nA,1\nA,2\n", "also in row 2"),
        ("guest,Mug\nA,-1\n", "below 0"),
        ("gift,A,B\nMug,1,2\n", "Transpose"),
        ("A,1,2\nB,3,4\nC,5,6\n", "needs a header row"),
        ("guest,gift,rating\nA,Mug,1\nA,Socks,1\nB,Mug,1\n", '"B" has no rating for "Socks"'),
        ("guest,gift,rating\nA,Mug,1\nA,Mug,2\n", "also in row 2"),
    ],
)
def test_doubtful_ratings_are_refused(saved, content, words):
    assert words in refusal(des.read_ratings, saved(content))


def test_a_missing_file_a_folder_and_a_huge_file_are_refused(tmp_path):
    assert "no file" in refusal(des.read_history, tmp_path / "visits.csv")
    assert "folder" in refusal(des.read_history, tmp_path)
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(sources.MAX_BYTES + 1)
    assert "200 MB" in refusal(des.read_history, tmp_path / "huge.csv")


@pytest.mark.parametrize("options", [{"dates": "european"}, {"decimal": "comma"}])
def test_a_wrong_key_is_named(saved, options):
    with pytest.raises(des.InputError, match=f"^{next(iter(options))}: must be"):
        des.read_history(saved(VISITS), **options)


@settings(max_examples=150, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data(), st.text(',;"\n\r\t 0.-eT:é%', max_size=4))
def test_a_damaged_file_is_read_or_refused_by_name(saved, data, damage):
    files = [(des.read_earning, EARNING), (des.read_history, VISITS), (des.read_ratings, "x,Mug,Socks\nA,1,2\nB,3,4")]
    read, text = data.draw(st.sampled_from(files))
    start = data.draw(st.integers(0, len(text)))
    path = saved(text[:start] + damage + text[start + data.draw(st.integers(0, 6)) :])
    try:
        assert read(path) is not None
    except des.InputError as error:
        assert str(path) in str(error)


def test_the_example_games_use_their_files():
    forecast, visits = (des.load(EXAMPLES / f"from-{name}.toml") for name in ("spreadsheets", "visits"))
    assert forecast.players.earning == des.read_earning(EXAMPLES / "earning.csv")
    assert forecast.pieces == des.read_pieces(EXAMPLES / "pieces.csv")
    assert visits.players.history == des.read_history(EXAMPLES / "visits.csv")
    party = des.run(des.load(EXAMPLES / "from-ratings.toml"), 5, seed=1, engine="simpy")
    assert "Guest A" in party.table("seats").to_string()
