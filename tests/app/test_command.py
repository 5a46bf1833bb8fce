import socket
import sys

import pytest


def test_without_the_extra_it_says_how_to_install_it(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "shiny", None)
    outcome = command("app")
    assert outcome.status == 2
    assert 'pip install ".[app]"' in outcome.err


@pytest.fixture
def alone(monkeypatch, tmp_path):
    """No workers are started, and the test's own signals are left as they are."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr("des.app.serving.warm_up", lambda modules: None)
    monkeypatch.setattr("des.app.serving.signal.signal", lambda number, handler: None)


def test_a_port_in_use_is_refused(command, alone):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = command(f"app --no-browser --port {taken.getsockname()[1]}")
    assert outcome.status == 2
    assert "Choose another" in outcome.err


@pytest.mark.parametrize(("game", "words"), [("stret-sets", 'Did you mean "street-sets"'), ("a.py:b", "runs no code")])
def test_a_game_that_it_cannot_open_is_refused(command, alone, game, words):
    outcome = command(f"app {game} --no-browser")
    assert outcome.status == 2
    assert words in outcome.err
