"""Several models under one seed, so that they meet the same luck."""

import hashlib
import json
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from des.core.errors import ModelError
from des.core.fingerprint import as_json
from des.core.model import Model
from des.experiments.chunks import Chunk
from des.experiments.folder import Folder, new_seed
from des.experiments.options import Progress, RunOptions
from des.experiments.precision import Effort
from des.experiments.result import Result
from des.experiments.run import Plan, checked_seed
from des.experiments.workers import Job, Workers

_LONGEST_NAME = 120


def subfolder(point: Mapping[str, Any]) -> str:
    """Folders named key=value, which pandas reads back as columns."""
    return "/".join(f"{spelt(key)}={spelt(value)}" for key, value in point.items())


def spelt(value: Any) -> str:
    """Short enough for a file name, and free of memory addresses, which differ when a job is resumed."""
    # A record of players is too long for a name, so its ids go only into the hash.
    plain = value.as_json() if hasattr(value, "ids") and hasattr(value, "as_json") else as_json(value)
    text = str(plain) if isinstance(plain, str | int | float | None) else json.dumps(plain)
    if len(name := quote(text, safe="")) <= _LONGEST_NAME:
        return name
    return f"{quote(text[:6], safe='')}-{hashlib.sha256(text.encode()).hexdigest()[:16]}"


def in_words(name: str) -> str:
    """A subfolder as people read it."""
    return unquote(name.replace("/", ", "))


class _Team(Workers):
    memory: dict[range, Chunk] | None = None
    """The chunks of the next job that have been played already. It adds the rest."""

    def play(
        self, job: Job, todo: Iterator[range | Chunk], keep: Callable[[Chunk], None]
    ) -> Generator[Chunk, None, None]:
        if (memory := self.memory) is None:
            return super().play(job, todo, keep)
        todo = (memory.get(item, item) if isinstance(item, range) else item for item in todo)
        return super().play(job, todo, lambda chunk: memory.update({chunk.span: chunk}))


@dataclass(frozen=True)
class Series:
    """Models that share a seed, workers and a folder. Each goes by its subfolder."""

    plans: dict[str, Plan]
    seed: int
    team: _Team
    folder: Folder | None
    _memories: dict[str, dict[range, Chunk]] = field(default_factory=dict)

    def play(self, name: str, progress: Progress | None, runs: int | None = None) -> Result:
        """With `runs`, the first so many, which a later call may extend."""
        plan = self.plans[name] if runs is None else replace(self.plans[name], effort=Effort(runs, runs, {}))
        self.team.memory = None if runs is None or self.folder else self._memories.setdefault(name, {})
        try:
            return plan.carry_out(self.seed, self.team, progress)
        except ModelError as error:
            raise ModelError(f"at {in_words(name)}: {error}") from error.__cause__

    def each(self, progress: Progress | None) -> Iterator[tuple[str, Progress]]:
        """Each model's name, with its part of the progress of the whole."""

        def report(before: int, done: int, most: int) -> None:
            if progress:
                progress(before * most + done, len(self.plans) * most)

        return ((name, partial(report, before)) for before, name in enumerate(self.plans))

    def note(self, **findings: Any) -> None:
        """Keep in the folder, if there is one, what its runs alone do not tell."""
        if self.folder:
            self.folder.write_manifest(self.folder.manifest() | findings)


@contextmanager
def series(
    models: Mapping[str, Model], study: dict[str, Any], runs: int | None, seed: int | None, options: RunOptions
) -> Iterator[Series]:
    """`models` is keyed by subfolder, and `study` identifies the whole in `out`."""
    engine, workers, scheduler, out, precision, min_runs, max_runs, _ = options
    heaviest = min(models.values(), key=lambda model: model.chunk_runs)
    effort = Effort.of(heaviest, runs, precision, min_runs, max_runs, engine)
    plans = {name: Plan.of(model, engine, effort, out and Path(out, name)) for name, model in models.items()}
    seed, folder = checked_seed(seed), None if out is None else Folder(out)
    with _Team(workers, scheduler, len(plans)) as team, ExitStack() as stack:
        if folder:
            seed = stack.enter_context(folder.claim(study, seed))["seed"]
        yield Series(plans, new_seed() if seed is None else seed, team, folder)


def run_each(
    models: Mapping[str, Model], study: dict[str, Any], runs: int | None, seed: int | None, options: RunOptions
) -> Generator[Result, None, None]:
    with series(models, study, runs, seed, options) as whole:
        for name, progress in whole.each(options.progress):
            yield whole.play(name, progress)
