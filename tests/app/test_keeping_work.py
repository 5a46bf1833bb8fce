"""Each way in which typed work could be lost, in a browser. Every test ends with the work still there."""

import os
import signal

import pytest
from playwright.sync_api import expect

import des
from des.core.wording import money
from tests.app.forms import EXAMPLES

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::des.ResultWarning")]
SHOP = EXAMPLES / "under-way.toml"


def cost_of(game, runs=50, seed=1):
    return money(des.run(game, runs, seed, workers=1).summary().loc["cost", "mean"])


def test_a_tab_that_is_closed_in_the_middle_of_a_word_loses_nothing(new_tab):
    screen = new_tab()
    screen.field("Days").fill("zero")
    screen.field("Name").fill("Half a wo")
    screen.page.close()
    again = new_tab()
    expect(again.field("Name")).to_have_value("Half a wo")
    expect(again.field("Days")).to_have_value("zero")


def test_everything_outlives_a_killed_app_and_the_advice_to_reload_works(screen, server, troubles):
    screen.set_runs(50)
    screen.field("Seed").fill("7")
    screen.field("Players come from").select_option("players.history")
    screen.field("Days").fill("14")
    screen.upload("Upload history", EXAMPLES / "visits.csv")
    kept = des.load(SHOP, {"players.history": EXAMPLES / "visits.csv", "days": 14})
    screen.sees(cost_of(kept, seed=7), ".tile")
    screen.press("Keep this version")
    screen.field("Name of the kept version").fill("Plan A")
    screen.is_saved()
    screen.page.reload()
    screen.field("Value, prize 1").fill("oops")
    screen.is_saved()

    os.kill(server.process.pid, signal.SIGSTOP)  # The page cannot yet tell that nobody is listening.
    screen.field("Name").fill("Typed into the void")
    server.kill()
    expect(screen.page.locator(".gone")).to_be_visible()
    expect(screen.main).to_have_attribute("inert", "")
    screen.press("Reload")
    expect(screen.page.locator(".gone")).to_contain_text("not running")
    assert all("ERR_CONNECTION" in trouble for trouble in troubles)
    troubles.clear()

    server.start()
    with screen.page.expect_navigation():
        screen.press("Reload")
    expect(screen.main.locator("h1")).to_have_text("Typed into the void")
    expect(screen.field("Value, prize 1")).to_have_value("oops")
    expect(screen.field("Name of the kept version")).to_have_value("Plan A")
    expect(screen.main.locator(".headline.stale")).to_contain_text(cost_of(kept, seed=7))
    screen.field("Value, prize 1").fill("9")
    screen.sees(cost_of(kept.vary({"prizes.Picnic.value": 9}), seed=7), ".tile")
    screen.sees(f"Kept: {cost_of(kept, seed=7)}", ".tile")


def test_typing_is_blocked_once_the_connection_drops(screen):
    screen.field("Name").fill("Before the drop")
    screen.page.evaluate("Shiny.shinyapp.$socket.close()")
    expect(screen.page.locator(".gone")).to_be_visible()
    screen.page.keyboard.type("lost?")
    screen.page.reload()
    expect(screen.field("Name")).to_have_value("Before the drop")


def test_a_preset_or_a_file_starts_a_new_draft_and_my_games_has_them_all(screen):
    screen.field("Name").fill("An hour of work")
    screen.upload("Open files", EXAMPLES / "from-spreadsheets.toml")
    expect(screen.field("Name")).not_to_have_value("An hour of work")
    screen.press("New…")
    screen.main.get_by_role("button", name="Alphabet").focus()
    screen.page.keyboard.press("ArrowDown")
    screen.page.keyboard.press("ArrowDown")
    screen.press("Casino month")
    expect(screen.field("Name")).to_have_value("Royal Month")

    screen.press("My games")
    screen.press("Copy An hour of work")
    screen.field("Name of An hour of work (copy)").fill("Spare")
    screen.page.keyboard.press("Enter")
    screen.press("Delete An hour of work")
    expect(screen.main.get_by_role("button", name="Open An hour of work")).to_have_count(0)
    screen.page.reload()
    screen.press("Undo deleting An hour of work")
    for title in "Spare", "An hour of work":
        screen.press(f"Open {title}")
        expect(screen.main.locator("h1")).to_have_text(title)
        expect(screen.field("Name")).to_have_value("An hour of work")
        screen.press("My games")


def test_undo_and_redo_go_one_edit_at_a_time_also_after_a_reload(screen):
    screen.press("Remove piece 4")
    expect(screen.field("Piece, piece 4")).to_have_value("Eggs")
    screen.field("Days").fill("8")
    screen.field("Name").fill("Typed since")
    screen.is_saved()
    screen.page.reload()
    screen.press("Undo")
    expect(screen.field("Name")).to_have_value("Corner shop")
    expect(screen.field("Days")).to_have_value("8")
    screen.page.keyboard.press("Control+z")
    expect(screen.field("Days")).to_have_value("7")
    expect(screen.field("Piece, piece 4")).to_have_value("Eggs")
    screen.press("Undo")
    expect(screen.field("Piece, piece 4")).to_have_value("Dates")
    for _ in range(3):
        screen.press("Redo")
    expect(screen.field("Name")).to_have_value("Typed since")


def test_two_tabs_on_one_draft_keep_both_changes_and_say_so(new_tab):
    one, other = new_tab(), new_tab()
    one.field("Days").fill("8")
    expect(other.field("Days")).to_have_value("8")
    expect(other.page.locator(".notices")).to_contain_text("another tab")
    other.field("Name").fill("Ours")
    one.field("Currency").fill("EUR")
    for screen in one, other:
        expect(screen.field("Name")).to_have_value("Ours")
        expect(screen.field("Currency")).to_have_value("EUR")
        expect(screen.page.locator(".notices")).to_contain_text("another tab")


def test_switching_a_choice_keeps_what_was_typed_for_the_other(screen):
    screen.field("Players, row 1").fill("41")
    screen.field("Players come from").select_option("players.segments")
    screen.press("Add a segment")
    screen.field("Players, segment 1").fill("90")
    screen.field("Players come from").select_option("players.earning")
    screen.is_saved()
    screen.page.reload()
    expect(screen.field("Players, row 1")).to_have_value("41")
    screen.field("Players come from").select_option("players.segments")
    expect(screen.field("Players, segment 1")).to_have_value("90")


def test_a_finished_design_outlives_a_reload_and_can_be_applied_and_undone(screen):
    screen.set_runs(50)
    screen.press("Solver", "tab")
    screen.field("Chance of a winner, from").fill("0.3")
    screen.field("Chance of a winner, to").fill("0.5")
    screen.unfold("More choices")
    screen.field("Runs to check a design").fill("500")
    screen.press("Find a design")
    best = des.design(des.load(SHOP), win_chance=(0.3, 0.5), runs=500, seed=1, workers=1).best
    screen.sees(best.name)
    screen.page.reload()
    screen.press(f'Apply "{best.name}"')
    screen.sees(cost_of(best.game), ".tile")
    expect(screen.main.locator(".offer").first).to_be_disabled()
    screen.press("Undo")
    screen.sees(cost_of(des.load(SHOP)), ".tile")


def test_actuals_do_not_replace_a_history_of_their_name_and_the_zip_opens_again(screen, tmp_path):
    screen.set_runs(50)
    for role, example in ("history", "visits.csv"), ("actuals", "actuals.csv"):
        (tmp_path / role).mkdir()
        (tmp_path / role / "export.csv").write_bytes((EXAMPLES / example).read_bytes())
    screen.field("Players come from").select_option("players.history")
    screen.field("Days").fill("14")
    screen.upload("Upload history", tmp_path / "history" / "export.csv")
    screen.sees(cost := cost_of(des.load(SHOP, {"players.history": EXAMPLES / "visits.csv", "days": 14})), ".tile")
    screen.press("Reforecast", "tab")
    screen.upload("Upload pieces handed out", tmp_path / "actuals" / "export.csv")
    expect(screen.main.locator("[data-tool=reforecast] .preview")).to_contain_text("Bread")
    screen.field("Name").fill("Zipped")
    archive = screen.download("Game file", tmp_path)
    screen.sees(cost, ".tile")

    screen.field("Name").fill("The original")
    screen.upload("Open files", archive)
    expect(screen.field("Name")).to_have_value("Zipped")
    screen.set_runs(50)
    screen.sees(cost, ".tile")


def test_a_damaged_last_draft_is_reported_as_the_app_opens(new_tab, server):
    damaged = server.data.latest().file
    damaged.write_text("{")
    screen = new_tab()
    expect(screen.page.locator(".notices")).to_contain_text(f"It is damaged. It is left in place, at {damaged}")
    screen.press("My games")
    expect(screen.main.locator(".warning")).to_contain_text(str(damaged))
    assert damaged.read_text() == "{"
