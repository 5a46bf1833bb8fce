"""Reading a sponsor's totals as people write them, and asking where they are in doubt."""

import pytest

import des
from des.games.promotion.planning.totals.reading import Totals
from tests.games.promotion.planning.test_totals import paper


def read(tmp_path, text, **keywords):
    (path := tmp_path / "totals.csv").write_text(text, encoding="utf-8")
    return des.reforecast(paper(start="2027-10-04"), totals=path, runs=20, seed=1, **keywords).inference.totals


@pytest.mark.parametrize(
    ("text", "keywords"),
    [
        ("date,tickets,Fries\n2027-10-10,1000,200\n2027-10-17,990,210\n", {}),
        ("Report\n\nWeek;Week ending;Tickets issued;fries claimed\n2;17.10.2027;990;210\n1;10.10.2027;1000;200\n", {}),
        ('day,tickets,Fries,Notes\n7,"1,000",200,Rain\n14,990,210,\nTotal,"1,990",410,\n', {}),
        ("day,Tickets (cumulative),Fries to date\n7,1000,200\n14,1990,410\n", {}),
        ("day,tickets,Cumulative Fries\n7,1000,200\n14,990,410\n", {}),
        ("day,tickets,Fries\n7,1000,200\n14,1990,410\n", {"counts": "running"}),
        ("day,tickets,Fries,Stores\n7,1000,200,5\n14,990,210,5\n", {"files": {"leave_out": ["Stores"]}}),
    ],
)
def test_the_file_is_read_as_people_write_it(tmp_path, text, keywords):
    assert read(tmp_path, text, **keywords) == Totals(days=[7, 14], tickets=[1000, 990], claims={"Fries": [200, 210]})


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("day,tickets\n7,1000\n14,1990\n", "as running totals would"),
        ("day,tickets\n7,1000\n14,1600\n21,1900\n", "as running totals would"),
        ("day,tickets,Fries\n7,1000,200\n14,990,410\n", 'claims of "Fries" look more like running totals'),
        ("day,tickets to date,Car\n7,1000,1\n14,1990,1\n", '"Car" may be too'),
        ("day,tickets to date\n7,1000\n14,990\n", "row 3.* is no running total"),
        ("day,tickets,Frys\n7,1000,200\n", '"Frys" is not named after one prize'),
        ("day,tickets,Fries\n7,1000,\n", "the cell is empty"),
        ("day,tickets,Fries\n7,1000,$400\n", "a sum of money"),
        ("day,tickets\n7,1000\n21,990\n", "covers 14 days, but has tickets for about 7"),
        ("day,tickets\n7,1000\n14,990\n21,0\n28,0\n", "no ticket was issued after day 14"),
        ("day,tickets to date\n7,1000\n14,1000\n", "no ticket was issued after day 7"),
        ("day,tickets\n28,4000\n35,900\n", "may have claims, but no tickets"),
        ("day,tickets\n7,1000\n7,900\n", "also in row 2"),
        ("date,tickets\n2027-12-01,1000\n", "outside the game"),
        ("start date,tickets\n2027-10-04,1000\n", 'No column is known as "date"'),
        ("date,tickets\n2027-10-04,1000\n2027-10-11,990\n", "Date each row by its last day"),
    ],
)
def test_a_file_in_doubt_is_asked_about(tmp_path, text, question):
    with pytest.raises(des.InputError, match=question):
        read(tmp_path, text)
