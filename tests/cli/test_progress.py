"""A long command shows a terminal what it is doing, and shows nobody else."""

import json
import os
import select
import subprocess
import sys
from pathlib import Path

import pytest

import des
from des.core import progress
from des.games.promotion.exact.waiting import Wait

# It waits as it is loaded, and again part of the way through its runs, until the test has seen the line.
WAITING = """import sys
sys.stdin.readline()
sys.calls = 0

def model(rng):
    sys.calls += 1
    if sys.calls == 1500:
        sys.stdin.readline()
        print("from the model")
    return {"x": rng.random()}
"""


def read_until(terminal, wanted):
    seen = b""
    while wanted not in seen:
        assert select.select([terminal], [], [], 120)[0], seen
        seen += os.read(terminal, 4096)
    return seen


@pytest.mark.slow
@pytest.mark.parametrize("flag", [[], ["--json"]])
def test_a_terminal_sees_each_stage_and_the_output_none(tmp_path, flag):
    (tmp_path / "model.py").write_text(WAITING)
    terminal, device = os.openpty()
    words = [sys.executable, "-m", "des", "run", "model.py", "--runs", "2000", "--workers", "1", *flag]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": device, "bufsize": 0}
    with subprocess.Popen(words, cwd=tmp_path, env=os.environ | {"TERM": "xterm"}, **pipes) as process:
        read_until(terminal, b"Working")
        process.stdin.write(b"\n")
        assert b"Playing runs" in read_until(terminal, b"%")
        process.stdin.close()
        assert read_until(terminal, b"\x1b[?25h")  # the cursor is shown again
        output = process.stdout.read()
    for end in terminal, device:
        os.close(end)
    assert process.returncode == 0 and b"\x1b" not in output and b"Playing" not in output
    assert json.loads(output)["runs"] == 2000 if flag else output.startswith(b"from the model\n")


def test_a_file_or_a_pipe_gets_none(command, monkeypatch):
    monkeypatch.setattr("des.cli.progress._QUIET_SECONDS", 0)
    monkeypatch.setattr("des.cli.progress._SECONDS_A_FRAME", 0)
    Path("model.py").write_text("def model(rng):\n    return {'x': rng.random()}\n")
    assert command("run model.py --runs 2000 --workers 1").err == ""


def test_a_collector_of_unequal_kinds_says_how_far_it_has_come(monkeypatch):
    pieces, seen, chance = {f"Piece {kind}": 1 + kind / 10 for kind in range(30)}, [], Wait.chance

    def watched(wait, tickets):
        seen.append((stages[0].label, stages[0].done / stages[0].total))
        return chance(wait, tickets)

    monkeypatch.setattr(Wait, "chance", watched)
    with progress.watching() as stages:
        des.collect({"pieces": pieces, "pool": {"unlimited": True}})
    shares = [share for label, share in seen if label == "Working out the chances"]
    assert shares == sorted(set(shares)) and shares[0] == 0 and shares[-1] > 0.99
    assert stages == []


def test_a_stage_ends_even_if_its_work_fails():
    with progress.watching() as stages, pytest.raises(ZeroDivisionError), progress.stage("Dividing"):
        for number in progress.counted("Each number", [1, 0]):
            assert [stage.label for stage in stages] == ["Dividing", "Each number"]
            assert 1 / number
    assert stages == []
