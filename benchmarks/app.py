"""How soon the app is ready, and how soon a change to street-sets shows. It needs Chromium and the `test` extra.

Times are by the clock, as a user feels them, so run it on a quiet machine. The targets are 5 s and 1 s.
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time

from playwright.sync_api import Page, sync_playwright

import des
from des.core.wording import money

RATIOS = 5, 7, 4, 8, 9
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def seconds_until(page: Page, selector: str, words: str, since: float) -> float:
    shown = "([selector, words]) => document.querySelector(selector)?.textContent.includes(words)"
    page.wait_for_function(shown, arg=[selector, words], polling=10)
    return time.perf_counter() - since


def main() -> None:
    game = des.load("street-sets")
    des.run(game, 2, 1, workers=1)  # warms the cache
    costs = {ratio: money(des.exact(game.vary({"pieces.Broadway": ratio})).metrics["cost"]) for ratio in RATIOS}
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as data:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page, started = browser.new_page(), time.perf_counter()
        line = [sys.executable, "-m", "des", "app", "--no-browser"]
        with subprocess.Popen(
            line, env=os.environ | {"XDG_DATA_HOME": data}, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                assert server.stdout
                page.goto(re.findall(r"http\S+", server.stdout.readline())[0])
                opened = time.perf_counter() - started
                ready = seconds_until(page, ".headline", "Mean cost", started)
                drawn = seconds_until(page, "[data-slot=details]", "Expect prizes", started)
                figures, charts = [], []
                for ratio, cost in costs.items():  # each lands while the last one's runs are still adding up
                    typed = time.perf_counter()
                    page.get_by_label("Ratio, piece 3", exact=True).fill(str(ratio))
                    figures.append(seconds_until(page, ".headline:not(.stale)", cost, typed))
                    charts.append(seconds_until(page, "[data-slot=details]:not(.stale)", "Expect prizes", typed))
            finally:
                server.terminate()
    print(f"From the command to the page: {opened:.1f} s; to figures: {ready:.1f} s; to charts: {drawn:.1f} s")
    for what, times in ("figures", figures), ("charts", charts):
        print(f"From a keystroke to new {what}: median {statistics.median(times):.2f} s, worst {max(times):.2f} s")


if __name__ == "__main__":
    main()
