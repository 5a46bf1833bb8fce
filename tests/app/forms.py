"""The app's forms with no browser and no worker."""

import tempfile
from pathlib import Path

from des.app.opening import open_named, open_uploaded
from des.app.playing import Play, Workplace
from des.app.storage import DataFolder
from des.app.worker import Refusal

EXAMPLES = Path(__file__).parents[2] / "examples"


class Forms:
    """`open` gives a draft's version, and the other methods take versions of that draft."""

    def __init__(self, home):
        self.home, self.data = home, DataFolder(home / "data")

    def open(self, source="street-sets"):
        return self.use(open_named(self.data, str(source)))

    def upload(self, text, files=None):
        """A game file's text, with the text of each file that comes with it."""
        folder = Path(tempfile.mkdtemp(dir=self.home))
        for name, content in {"game.toml": text, **(files or {})}.items():
            (folder / name).write_text(content, encoding="utf-8")
        return self.use(open_uploaded(self.data, {path.name: path for path in folder.iterdir()}))

    def use(self, folder):
        self.folder, self.workplace = folder, Workplace(folder, Path(tempfile.mkdtemp(dir=self.home)), "game")
        return folder.read().work.version

    def play(self, version):
        return Play(version, self.workplace)

    def game(self, version):
        return self.play(version).game

    def faults(self, version):
        try:
            self.play(version)
        except Refusal as refusal:
            return refusal.args[0]
        return []

    def results(self, job, *arguments):
        """All that a job yields, and then its faults."""
        found = []
        try:
            found.extend(job(*arguments, self.workplace, lambda done, most: None))
        except Refusal as refusal:
            found += refusal.args[0]
        return found
