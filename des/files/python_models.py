"""A user's own model, named on the command line as `file.py` or `file.py:name`."""

import inspect
import os
import re
import runpy
import sys

from des.core.errors import InputError, suggest
from des.core.inputs import home_expanded
from des.core.model import Model
from des.core.spec import Game
from des.experiments.function_model import FunctionModel, as_model

_NAMED = re.compile(r"(.+\.py)(?::(\w+))?")


def is_python(source: str | os.PathLike[str]) -> bool:
    return _NAMED.fullmatch(str(source)) is not None


def load_python(source: str | os.PathLike[str]) -> Model:
    """Run the file, which is the user's own code, and take the model from it."""
    file, _, name = str(source).rpartition(".py")
    path, name = home_expanded(f"{file}.py"), name.removeprefix(":")
    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    sys.path.insert(0, str(path.parent.absolute()))  # as `python file.py` does, for the modules beside it
    try:
        # No worker can import a module of this name, so its functions are sent whole.
        found = runpy.run_path(str(path), run_name="__des_model__")
    except Exception as error:
        raise InputError(f"{path}: {type(error).__name__}: {error}") from error
    models = [key for key, value in found.items() if isinstance(value, FunctionModel | Game)]
    functions = [key for key, value in found.items() if getattr(value, "__module__", None) == "__des_model__"]
    choices = models or [key for key in functions if _takes_rng(found[key])] or functions
    if not name and len(choices) != 1:
        raise InputError(f"{path}: say which model to run, as {path}:NAME. {suggest('', choices)}")
    if name and name not in found:
        raise InputError(f'{path}: there is no "{name}". {suggest(name, models + functions)}')
    return as_model(found[name or choices[0]])


def _takes_rng(thing: object) -> bool:
    """A model does, and most of a SimPy script's other functions do not."""
    first = list(inspect.signature(thing).parameters)[:2] if inspect.isfunction(thing) else []
    return first[:1] == ["rng"] or first == ["env", "rng"]
