"""Each page's examples, in order, as a reader would follow them."""

import re
import shutil
import sys
import types
from pathlib import Path

import cloudpickle
import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# What a page's prose quotes from the output of its own examples.
QUOTED = {
    "collect.md": ["966.4", "354.5"],
    "deciding.md": ["Choose stock=13. With 95% confidence, it has the highest mean profit of the settings with"],
}
# The other pages take many seconds each.
QUICK_PAGES = {"collect.md", "exact.md"}


def case_of(page):
    return pytest.param(page, id=page.name, marks=() if page.name in QUICK_PAGES else pytest.mark.slow)


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def has_examples(page):
    return any(
        language == "python" or re.search("^des ", text, re.MULTILINE)
        for language, text in blocks(page)
        if language != "text"
    )


@pytest.fixture
def reader(monkeypatch):
    """Stands for the reader's script, whose functions are sent whole to any worker that a slow machine starts."""
    module = types.ModuleType("reader")
    monkeypatch.setitem(sys.modules, "reader", module)
    cloudpickle.register_pickle_by_value(module)
    yield module
    cloudpickle.unregister_pickle_by_value(module)


def follow(page, command, reader, capsys):
    """Does what the page says. Gives all that was printed, and each block of `output` with the last command's own."""
    shutil.copytree(ROOT / "examples", "examples")
    printed, shown = [], []
    for language, text in blocks(page):
        if file := re.match(r"# (\S+\.(?:toml|py|csv))\n", text):
            Path(file[1]).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), vars(reader))
            printed.append(capsys.readouterr().out)
        elif language == "sh":
            for line in re.findall("^des (.*)", text.replace("\\\n", ""), re.MULTILINE):
                outcome = command(line)
                assert outcome.status == 0, (line, outcome.err)
                printed.append(outcome.out)
        elif language == "output":
            shown.append((text, printed[-1]))
    return "\n".join(printed), shown


def unwrapped(text):
    return " ".join(text.split())


@pytest.mark.parametrize("page", [case_of(page) for page in PAGES if has_examples(page)])
def test_examples_run_and_print_what_the_page_says(page, command, reader, capsys):
    printed, shown = follow(page, command, reader, capsys)
    for excerpt, output in shown:
        for passage in excerpt.split("..."):
            assert unwrapped(passage) in unwrapped(output)
    for figure in QUOTED.get(page.name, ()):
        assert figure in unwrapped(page.read_text(encoding="utf-8"))
        assert figure in unwrapped(printed)


def test_the_readme_shows_real_output(command):
    shown = next(text for language, text in blocks(PAGES[0]) if language == "text")
    printed = command("run street-sets --runs 2000 --seed 1").out
    assert {line.strip() for line in shown.splitlines()} <= {line.strip() for line in printed.splitlines()}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
