import json
import os
import shlex
from dataclasses import dataclass

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

from des.cli.app import main

matplotlib.use("Agg")
# The tests already share the cores, so a job starts workers only where its test asks for them. Otherwise what a test
# does would depend on how busy the machine is.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test that starts a cluster is slow, and need not say so."""
    for item in items:
        if "cluster" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=lambda constant: pytest.fail(f"{constant} is not JSON"))


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs a `des` command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line, comments=True))
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run
