"""One server and one Chromium for all the browser tests."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
PATIENCE = 180_000  # milliseconds: a first run compiles


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The folder in which the app starts."""
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def link(home):
    line = [sys.executable, "-m", "des", "app", str(EXAMPLES / "under-way.toml"), "--no-browser"]
    own_data = os.environ | {"XDG_DATA_HOME": str(home / ".data")}
    with subprocess.Popen(line, cwd=home, env=own_data, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/\?token=\S+", server.stdout.readline())[0]
        finally:
            server.terminate()
    assert server.returncode == 0


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("the app's browser tests need chromium on the PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


class Screen:
    """A browser tab, worked as a user would."""

    def __init__(self, page):
        self.page, self.main = page, page.locator("main:visible")

    def field(self, label):
        return self.main.get_by_label(label, exact=True).and_(self.page.locator(":visible")).first

    def press(self, words, role="button"):
        self.page.get_by_role(role, name=words, exact=True).click()

    def unfold(self, title):
        self.main.locator("summary", has_text=title).first.click()

    def set_runs(self, runs):
        self.unfold("Simulation")
        self.field("Runs").fill(str(runs))
        self.sees(f"{runs:,} runs,", ".basis:not(:has-text(' of '))")

    def sees(self, words, within=None):
        """Waits for these words, in something that is not out of date."""
        from playwright.sync_api import expect

        shown = self.main.locator("[data-slot]:not(.stale):visible")
        expect((shown.locator(within) if within else shown).filter(has_text=words).first).to_be_visible()

    def upload(self, button, *files):
        with self.page.expect_file_chooser() as asked:
            self.press(button)
        asked.value.set_files(files)

    def download(self, words, folder, role="button"):
        with self.page.expect_download() as coming:
            self.press(words, role)
        coming.value.save_as(path := folder / coming.value.suggested_filename)
        return path

    @property
    def overflow(self):
        return self.page.evaluate("document.documentElement.scrollWidth - innerWidth")


@pytest.fixture
def new_tab(browser, link):
    """Fails the test if a page logs an error, or asks for anything from elsewhere."""
    context, troubles, ours = browser.new_context(), [], (link.partition("?")[0], "data:")
    context.set_default_timeout(PATIENCE)
    context.on("request", lambda request: request.url.startswith(ours) or troubles.append(request.url))
    context.on("console", lambda message: message.type == "error" and troubles.append(message.text))
    context.on("weberror", lambda error: troubles.append(error.error))

    def open_one(width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(link)
        return Screen(page)

    yield open_one
    context.close()
    assert troubles == []


@pytest.fixture
def screen(new_tab):
    return new_tab()
