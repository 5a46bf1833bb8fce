"""Several models under one seed, so that they use the same random numbers."""

from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from des.core.errors import InputError, ModelError
from des.core.model import Model, chunk_runs_on, engines_of_study, is_apart
from des.experiments.chunks import Chunk, Job
from des.experiments.folder import Folder, Match, match_of, new_seed
from des.experiments.options import Progress, RunOptions
from des.experiments.precision import Effort
from des.experiments.reads import (
    changed_global,
    changed_possible_input,
    global_hashes,
    refuse_changed_files,
    unreported_reader,
)
from des.experiments.repeats import play_quietly
from des.experiments.result import Result
from des.experiments.resume import engine_as_saved
from des.experiments.run import Plan, checked_seed
from des.experiments.subfolders import in_words, places, saved_parts
from des.experiments.user_globals import Globals, has_own_code
from des.experiments.workers import Workers


class _RememberingWorkers(Workers):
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
class ModelGroup:
    """Models that share a seed, workers and a folder. Each goes by its subfolder."""

    plans: dict[str, Plan]
    seed: int
    team: _RememberingWorkers
    folder: Folder | None
    _memories: dict[str, dict[range, Chunk]] = field(default_factory=dict)

    def play(self, name: str, progress: Progress | None, runs: int | None = None) -> Result:
        """With `runs`, the first so many, which a later call may extend."""
        plan = self.plans[name] if runs is None else replace(self.plans[name], effort=Effort(runs, runs, {}))
        is_only_round = runs in (None, self.plans[name].effort.cap) and name not in self._memories
        self.team.memory = None if is_only_round or self.folder else self._memories.setdefault(name, {})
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
            self.folder.amend(self.folder.manifest(), **findings)


def _engines(models: Collection[Model], options: RunOptions) -> list[str]:
    chosen = engines_of_study(models, options.engine)
    for model, engine in zip(models, chosen, strict=True):
        if is_apart(model, engine) and engine == model.engines[0]:
            saved = engine_as_saved(model, options.engine, options.out)
            if all(saved in each.engines for each in models):
                return [saved] * len(chosen)
            break
    return chosen


def effort_of_study(models: Collection[Model], runs: int | None, options: RunOptions) -> Effort:
    """By default, the runs that the slowest of the models would have."""
    chosen = zip(models, _engines(models, options), strict=True)
    slowest, engine = min(chosen, key=lambda pair: chunk_runs_on(*pair))
    return Effort.of(slowest, runs, options.precision, options.min_runs, options.max_runs, engine)


@contextmanager
def model_group(
    models: Mapping[str, Model], study: dict[str, Any], runs: int | None, seed: int | None, options: RunOptions
) -> Iterator[ModelGroup]:
    """`models` is keyed by subfolder, and `study` identifies the whole in `out`."""
    effort, engines = effort_of_study(models.values(), runs, options), _engines(models.values(), options)
    plans = {
        name: replace(Plan.of(model, options.engine, effort, options.out, options.repeatable), engine=engine)
        for (name, model), engine in zip(models.items(), engines, strict=True)
    }
    seed, folder = checked_seed(seed), None if options.out is None else Folder(options.out)
    with _RememberingWorkers(options.workers, options.scheduler, len(plans)) as team, ExitStack() as stack:
        if folder:
            manifest = stack.enter_context(folder.claim(study, seed))
            seed, plans = manifest["seed"], _in_subfolders(folder, manifest, study, plans, team)
        yield ModelGroup(plans, new_seed() if seed is None else seed, team, folder)


def _in_subfolders(
    folder: Folder, manifest: dict[str, Any], study: dict[str, Any], plans: dict[str, Plan], team: Workers
) -> dict[str, Plan]:
    """Give each plan its own subfolder, and list them, so that a study which is cut short can tell what it lacks."""
    first = next(iter(plans.values())).model
    now = global_hashes(found := Globals(first), team.snapshot)
    paths = places(folder, list(plans), _columns(plans.values()))
    plans = {name: replace(plan, folder=Folder(paths[name])) for name, plan in plans.items()}
    if has_own_code(first):  # old points are checked first, or a new one could be saved beside points from other data
        unsure = "its code" if match_of(manifest, study) is Match.UNSURE else None
        if reader := unreported_reader(found):
            unsure = unsure or f"what it reads through {reader}"
        by_path = {paths[name]: plan for name, plan in plans.items()}
        for part in saved_parts(folder, next(iter(plans)).count("/") + 1):
            if not part.read(0):
                continue
            refuse_changed_files(folder, saved := part.manifest())
            if not (changed := changed_global(saved, now) or changed_possible_input(saved) or unsure):
                continue
            if part.path not in by_path:
                raise InputError(
                    f"{folder.path} may hold another experiment: {changed} may have changed. Give all the values "
                    "that it holds, so that their runs can be checked, or choose another folder."
                )
            by_path[part.path].check_saved(manifest["seed"], team)
        folder.amend(manifest, game=study)
    folder.amend(manifest, planned=list(dict.fromkeys([*manifest.get("planned", ()), *plans])))
    return plans


def _columns(plans: Iterable[Plan]) -> list[str]:
    """The columns of the saved runs, by the first model that can play one."""
    for plan in plans:
        with suppress(InputError, ModelError):
            return ["run", *play_quietly(plan.model.simulator(plan.engine), plan.model.title, 0, range(1)).metrics]
    return ["run"]


def run_each(
    models: Mapping[str, Model], study: dict[str, Any], runs: int | None, seed: int | None, options: RunOptions
) -> Generator[Result, None, None]:
    with model_group(models, study, runs, seed, options) as group:
        for name, progress in group.each(options.progress):
            yield group.play(name, progress)
