"""A user's plain function, or SimPy model, as a Model."""

import dis
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from types import CodeType
from typing import Any, Self

import numpy as np
import pandas as pd

from des.core.errors import InputError, ModelError, failure, suggest
from des.core.fingerprint import as_json, names_in
from des.core.global_generators import global_generators
from des.core.ids import without_long_texts
from des.core.model import Batch, Model, Replay, Simulator
from des.core.streams import generator
from des.experiments.brief import brief
from des.experiments.figures import Figures, batch_of
from des.experiments.function_warnings import function_warnings
from des.experiments.parameters import Parameters, can_change
from des.measure.code import calls_measure, returns_nothing
from des.measure.environment import Environment, clearing_up
from des.measure.finishing import finish, play_out
from des.measure.window import Events, MeasuringError
from des.metrics.remarks import CUT_OFF

_FIRST_ARGUMENTS = "a model's first arguments are (rng), or (env, rng) for a SimPy model."
_LONG_RUNS_A_CHUNK = 25


def model(function: Callable[..., Any], /, **parameters: Any) -> "FunctionModel":
    """Make a Model of `function(rng, **parameters)`, or of the SimPy model `function(env, rng, **parameters)`.

    It returns one run's figures: a number, a boolean, an array, or a dict of them, with None where a run has no value.
    A SimPy model's first argument is named `env`, a `des.Environment`; if it measures, it need return nothing. If it
    yields, it runs as a process until it returns; if not, it calls `env.run()` itself. Also works as a decorator.
    `repeatable=False` is as for `des.run`, unless the function has a parameter of that name.
    """
    arguments = list(inspect.signature(function).parameters.values())
    timed = bool(arguments) and arguments[0].name == "env"
    named = [a for a in arguments[1 + timed :] if a.kind not in (a.VAR_KEYWORD, a.VAR_POSITIONAL)]
    if len(arguments) < 1 + timed or (inspect.isgeneratorfunction(function) and not timed):
        raise InputError(f"{_FIRST_ARGUMENTS} {_name(function)} takes ({', '.join(a.name for a in arguments)}).")
    known = {argument.name: argument.default for argument in named}
    repeatable = True if "repeatable" in known else parameters.pop("repeatable", True)
    if any(argument.kind == argument.VAR_KEYWORD for argument in arguments):
        known |= parameters
    made = FunctionModel(function, known, timed, repeatable=repeatable)
    if timed and (code := _code(function)) and calls_measure(code):
        made = replace(made, chunk_runs=_LONG_RUNS_A_CHUNK)
    return made.vary(parameters)


def as_model(thing: Any) -> Model:
    if isinstance(thing, FunctionModel | Model) and not inspect.isclass(thing):
        return thing
    if inspect.isclass(thing):
        raise InputError(f"{thing.__name__} is a class. Give an instance of it, such as {thing.__name__}().")
    if callable(thing):
        return model(thing)
    raise InputError(f"{thing!r} is not a model. Give a game, such as des.load(...) returns, or a function.")


@dataclass(frozen=True, eq=False)
class FunctionModel:
    function: Callable[..., Any]
    parameters: dict[str, Any]
    timed: bool
    chunk_runs: int = 1024
    document: Callable[[Any], Any] | None = None
    repeatable: bool = True

    def with_document(self, document: Callable[[Any], Any]) -> Self:
        """A copy whose results and replays are shown as `document(answer)`: a Document, or None for the general one."""
        return replace(self, document=document)

    @property
    def name(self) -> str:
        return _name(self.function)

    @cached_property
    def title(self) -> str:
        given = {key: value for key, value in self.parameters.items() if value is not inspect.Parameter.empty}
        return f"{self.name}({', '.join(f'{key}={brief(value)}' for key, value in given.items())})"

    @property
    def engines(self) -> tuple[str, ...]:
        for key, value in self.parameters.items():
            if value is inspect.Parameter.empty:
                if key in ("env", "rng"):
                    raise InputError(f"{_FIRST_ARGUMENTS} {self.name} has {key} in another place.")
                raise InputError(f"{self.name} needs a value for it. Give a default, or set it.", key)
        return ("simpy",) if self.timed else ("python",)

    def vary(self, changes: Mapping[str, Any]) -> Self:
        for key in changes.keys() - self.parameters.keys():
            if key == self._luck.name != "rng":
                raise self._misnamed()
            raise InputError(f"{self.name} has no such parameter. {suggest(key, self.parameters)}", key)
        return replace(self, parameters=self.parameters | dict(changes))

    def describe(self) -> dict[str, Any]:
        parameters = without_long_texts(as_json(self.parameters))
        return {"game": "function", "function": as_json(self.function), "parameters": parameters}

    def warnings(self, result: Any) -> Iterator[str]:
        return function_warnings(self.name, result)

    def simulator(self, engine: str) -> Simulator:
        first: list[tuple[Figures, int]] = []  # the run that all others must be like
        parameters = self._parameters()

        def simulate(seed: int, span: range) -> Batch:
            runs = self._play_each(seed, span, parameters, None)
            for run, figures in zip(span, runs, strict=True):
                if figures.is_whole:
                    first[:] = first or [(figures, run)]
                    if problem := figures.unlike(*first[0]):
                        raise failure(self.title, seed, run, problem)
            return batch_of(runs, span)

        return simulate

    def replay(self, seed: int, run: int) -> Replay:
        _ = self.engines  # which names a parameter that has no value
        events: list[dict[str, Any]] = []
        figures = self._play_each(seed, range(run, run + 1), self._parameters(), events)[0]
        frame = pd.DataFrame(events, columns=None if events else ["time", "event"])
        frame.attrs = figures.remarks.display
        return Replay(self, seed, run, figures.numbers(), frame)

    @contextmanager
    def carrying_over(self, seed: int, run: int) -> Iterator[Callable[[], object]]:
        """Gives a way to play one run again and again, each time on the parameters as the last time left them."""
        parameters = self._parameters()
        parameters.stop_locking()

        def play() -> None:
            seed_globals(seed, run)
            self._play(seed, run, generator(seed, run), function, given, True, None)

        with global_generators() as seed_globals, _lent(parameters, seed, run) as (function, given):
            yield play

    @property
    def has_state(self) -> bool:
        """Whether it has an object or parameters that a run could change."""
        return can_change(self.function, self.parameters)

    @property
    def may_switch_off_chance(self) -> bool:
        """Whether its code draws on the luck that it is given, and has parameters that may keep it from doing so."""
        if not (self.parameters and (code := _code(self.function))):
            return False
        steps = [step for step in dis.get_instructions(code) if step.opcode in (*dis.haslocal, *dis.hasfree)]
        uses = [step.opname for step in steps if self._luck.name in np.atleast_1d(step.argval)]
        is_replaced = any(use.startswith("STORE") for use in uses)
        return (bool(uses) and not is_replaced) or not {"stream", "arrivals"}.isdisjoint(names_in(code))

    def _parameters(self) -> Parameters:
        with global_generators():  # its lock keeps us from looking while another thread's run has them
            return Parameters(self.function, self.parameters)

    def _play_each(self, seed: int, span: range, parameters: Parameters, events: Events) -> list[Figures]:
        try:
            return self._play_in_turn(seed, span, parameters, events)
        except (InputError, ModelError):
            if not parameters.stop_locking():
                raise
        return self._play_in_turn(seed, span, parameters, events)

    def _play_in_turn(self, seed: int, span: range, parameters: Parameters, events: Events) -> list[Figures]:
        runs, misnamed = [], self._luck.name != "rng"
        with global_generators() as seed_globals:
            for run in span:
                seed_globals(seed, run)
                rng = generator(seed, run)
                try:
                    with _lent(parameters, seed, run) as (function, given):
                        runs.append(self._play(seed, run, rng, function, given, parameters.can_change, events))
                except MeasuringError as error:
                    if misnamed and "Generator" in str(error):
                        raise self._misnamed() from error
                    raise InputError(f"{self.title}, run {run} of seed {seed}: {error}") from error
                except Exception as error:
                    if not (misnamed and _is_unused(rng, seed, run)):
                        raise failure(self.title, seed, run, error) from error
                    mistake = self._misnamed(f" It failed with {type(error).__name__}: {error}")
                    sure = self._has_default or "Generator" in str(error)
                    raise mistake if sure else failure(self.title, seed, run, f"Note that {mistake}") from error
                # The generator may go by any name, but one with a default that draws nothing was meant as a parameter.
                if misnamed and self._has_default and _is_unused(rng, seed, run):
                    raise self._misnamed()
        return runs

    def _play(
        self, seed: int, run: int, rng: np.random.Generator, function: Any, given: Any, clears_up: bool, events: Events
    ) -> Figures:
        figures = Figures()
        if not self.timed:
            self._add_outcome(figures, function(rng, **given))
            return self._completed(figures, events)
        log: Events = None if events is None else []
        env = Environment(log, seed=seed, run=run)
        with clearing_up(env) if clears_up else nullcontext():
            started = function(env, rng, **given)
            code = getattr(started, "gi_code", None) or _code(self.function)
            outcome = play_out(env, started, gives_figures=not (code and returns_nothing(code)))
            if not outcome.is_missing:  # before the cool-down, which may change a list or a dict that was returned
                self._add_outcome(figures, outcome.value, code)
            if measured := finish(env, outcome):
                if CUT_OFF in measured.remarks.incidents:
                    figures.add_returned(None)
                figures.add_measured(measured)
            if events is not None:  # a copy, since processes that were cut off log more as they are cleared away
                events.extend(log or ())
            return self._completed(figures, events)

    def _add_outcome(self, figures: Figures, outcome: Any, code: CodeType | None = None) -> None:
        # None is a run with no value, unless the function has no way to give one.
        if outcome is not None or not ((code := code or _code(self.function)) and returns_nothing(code)):
            figures.add_returned(outcome)

    def _completed(self, figures: Figures, events: Events) -> Figures:
        if not (figures.metrics or figures.has_returned):
            if events is None:
                measure = ", or measure with env.resource, env.entity, env.level or env.tally" if self.timed else ""
                raise MeasuringError(f"it returns nothing. End it with `return` and its figures{measure}.")
            figures.add_returned(None)
        figures.complete()
        return figures

    @cached_property
    def _luck(self) -> inspect.Parameter:
        """The argument that is given the generator."""
        return list(inspect.signature(self.function).parameters.values())[self.timed]

    @cached_property
    def _has_default(self) -> bool:
        return self._luck.default is not None and self._luck.default is not self._luck.empty

    def _misnamed(self, more: str = "") -> InputError:
        name = self._luck.name
        return InputError(f'{_FIRST_ARGUMENTS} {self.name} has "{name}" there, which is given the generator.{more}')


@contextmanager
def _lent(parameters: Parameters, seed: int, run: int) -> Iterator[tuple[Callable[..., Any], dict[str, Any]]]:
    """The span of a run. The processes that it leaves in an environment of the user's end before that is put back."""
    with ExitStack() as stack:
        stack.callback(parameters.restore)
        lent = parameters.for_run(seed, run)
        for env in parameters.environments:
            stack.enter_context(clearing_up(env))  # type: ignore[arg-type]
        yield lent


def _name(function: Any) -> str:
    return getattr(function, "__name__", type(function).__name__)


def _code(function: Any) -> CodeType | None:
    while isinstance(function, functools.partial):
        function = function.func
    function = inspect.unwrap(function)
    return getattr(function, "__code__", None) or getattr(type(function).__call__, "__code__", None)


def _is_unused(rng: Any, seed: int, run: int) -> bool:
    same = rng.bit_generator.state == generator(seed, run).bit_generator.state
    return same and not rng.bit_generator.seed_seq.n_children_spawned
