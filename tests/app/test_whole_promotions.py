"""A real promotion, typed into a blank form in a browser and taken to its report and its workbook."""

import html

import openpyxl
import pytest
from playwright.sync_api import expect

import des
from des.app.opening import open_named
from des.app.pages import controls
from des.app.typed import picked
from des.app.version import Version, cell
from des.core.wording import money, span
from des.files.games import preset_text
from des.present.forms import Rows

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::des.ResultWarning")]


def type_in(screen, place, field, text):
    """Whatever is folded around the field is opened first, from the outside in."""
    control = screen.main.locator(f'[data-picker="{place}"]' if field.names_from else f'[data-key="{place}"]')
    for fold in control.locator("xpath=ancestor::details").all():
        if not fold.evaluate("fold => fold.open"):
            fold.locator("> summary").click()
    if field.names_from:
        for count, name in enumerate(picked(field, text)[0], 1):
            if control.locator(".add").get_attribute("aria-expanded") != "true":
                control.locator(".add").click()
            control.locator(".choices").get_by_role("button", name=name, exact=True).click()
            expect(control.locator(".name")).to_have_count(count)
        screen.page.keyboard.press("Escape")
    elif field.kind in ("choice", "way"):
        control.select_option(text)
    elif field.kind == "switch":
        control.set_checked(text == "true")
    else:
        control.fill(text)


def type_the_game(screen, wanted):
    for key, control in controls(wanted.kind).items():
        if not isinstance(control, Rows):
            if "@" not in key and wanted.text_in(key) not in ("", control.default):
                type_in(screen, key, control, wanted.text_in(key))
            continue
        for row in wanted.rows[key]:
            add = screen.main.locator(f'[data-do="add"][data-for="{key}"]')
            screen.unfold(add.locator("xpath=ancestor::details[1]/summary").text_content())
            add.click()
            screen.main.locator(f'[data-do="remove"][data-for="{key}"][data-row="{row}"]').wait_for()
            for field in control.fields:
                if text := wanted.text_in(cell(control, row, field)):
                    type_in(screen, cell(control, row, field), field, text)


@pytest.mark.parametrize("preset", ["casino-tiers", "daily-win"])
def test_from_a_blank_form_to_the_report_and_the_workbook(server, new_tab, tmp_path, preset):
    (blank := tmp_path / "blank.toml").write_text('game = "promotion"\n', encoding="utf-8")
    open_named(server.data, str(blank))
    screen, game = new_tab(), des.load(preset)
    type_the_game(screen, Version(kind="promotion", text=preset_text(preset)))
    screen.set_runs(200)
    total = des.run(game, 200, 1, workers=1).summary().loc["total_cost"]
    screen.sees(money(total["mean"]) + "$" + span(total, style=money).replace("to ", "to $"), ".tile")
    assert des.load(screen.download("Game file", tmp_path)) == game

    report = html.unescape(screen.download("Report", tmp_path).read_text(encoding="utf-8"))
    leads = ["Expect a total cost of", "If every prize is claimed", "<h2>Prize chart", "<h2>The whole budget"]
    assert (places := [report.index(words) for words in leads]) == sorted(places)
    book = openpyxl.load_workbook(screen.download("Odds workbook", tmp_path))
    assert book.sheetnames[:2] == ["Prize chart", "The budget at its most"]
    assert [row[0].value for row in book.worksheets[0].rows] == ["Prize", *game.prize_names, "Total"]
    assert list(book.worksheets[1].values)[-1] == ("Total cost", des.odds(game).total_ceiling)
