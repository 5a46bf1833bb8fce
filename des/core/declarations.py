"""Declaring a key once. Forms, flags' help, refusals and the reference pages all read what is declared here."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel, Field


@dataclass(frozen=True, eq=False)
class Mechanic:
    """Something that a game may have, and its row in the table of which tool handles what."""

    label: str
    """It completes "a game with", as "winning moments" does."""
    handled_by: Collection[str] = ()
    """The names of the tools that take such a game. Every other tool refuses it."""
    reasons: Mapping[str, str] = field(default_factory=dict)
    """Why a tool refuses it, by the tool's name. A reason completes "because"."""


@dataclass(frozen=True)
class Declaration:
    """What is said of a key, beyond its type, default and limits."""

    label: str
    help: str
    """In the form's words: it names no key, TOML or flag."""
    mechanic: Mechanic | None = None
    """Every tool refuses a game that uses a key with none. A tool's own arguments need none."""
    if_several: Mechanic | None = None
    """A further mechanic, which it brings where it holds a table of values, or a list of more than one."""
    unit: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    """The label of each choice, by its value."""
    implied: Any = None
    """What to show as its default, where the real one says too little, as None does."""
    control: str = ""
    """The kind of control that a form shows, where the type does not tell."""
    in_form: bool = True
    names_from: str = ""
    """The key of the list, such as the pieces, from which a form picks its names."""
    switches_on: bool = False
    """Whether a form takes it as a switch of its table. The whole mechanic is off while every such key is blank."""
    added: bool = False
    """Whether an earlier release lacked it. At its default it is then not described, so old results still resume."""


def Key(label: str, help: str, mechanic: Mechanic | None = None, **settings: Any) -> Any:
    """A pydantic Field. `settings` are those of a Declaration, and Field's own, such as `default`, `ge` and `le`."""
    own = {name: settings.pop(name) for name in Declaration.__dataclass_fields__ if name in settings}
    extra: Any = {"declaration": Declaration(label, help, mechanic, **own)}
    return Field(title=label, description=help, json_schema_extra=extra, **settings)


def declaration(spec: type[BaseModel], name: str) -> Declaration:
    """What is declared of one of a spec's own keys. A key that was not made by `Key` is labelled by its name."""
    extra: Any = spec.model_fields[name].json_schema_extra
    return extra["declaration"] if extra else Declaration(name.replace("_", " ").capitalize(), "")


def owner(spec: type[BaseModel], key: str) -> tuple[type[BaseModel], str]:
    """The table that declares a dotted key, and the key's name there. Give no list's items: `prizes.limit`."""
    *tables, name = key.split(".")
    for table in tables:
        (spec,) = set(tables_in(spec.model_fields[table].annotation))
    return spec, name


def keys_known(spec: type[BaseModel]) -> Iterator[str]:
    """Every dotted key of a spec and of the tables inside it."""
    for name, declared in spec.model_fields.items():
        yield name
        for table in dict.fromkeys(tables_in(declared.annotation)):
            yield from (f"{name}.{key}" for key in keys_known(table))


def alternatives(annotation: Any) -> list[Any]:
    """The types that an annotation allows, without None and without their validators."""
    if get_origin(annotation) is Annotated:
        return alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [kind for member in get_args(annotation) for kind in alternatives(member)]
    return [] if annotation is NoneType else [annotation]


def tables_in(annotation: Any) -> Iterator[type[BaseModel]]:
    """The specs that a key holds, directly or in a list or a mapping."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from tables_in(argument)
