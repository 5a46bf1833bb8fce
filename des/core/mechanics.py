"""Which keys of a game a tool understands. A tool never assumes that a key is harmless."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from des.core.declarations import Declaration, Mechanic, declaration
from des.core.errors import InputError
from des.core.spec import Game, Spec


def _keys_used(spec: Spec, prefix: str = "") -> Iterator[tuple[str, Declaration]]:
    """Every key that is not at its default. Keys are dotted, without the names of a list's items: `prizes.limit`."""
    for name, declared in type(spec).model_fields.items():
        value = getattr(spec, name)
        if value == declared.default:
            continue
        yield prefix + name, (said := declaration(type(spec), name))
        if said.if_several and (isinstance(value, Mapping) or (isinstance(value, tuple) and len(value) > 1)):
            yield prefix + name, replace(said, mechanic=said.if_several)
        if isinstance(value, Mapping):
            value = tuple(value.values())
        for part in value if isinstance(value, tuple) else [value]:
            if isinstance(part, Spec):
                yield from _keys_used(part, f"{prefix}{name}.")


def unhandled(game: Game, tool: str) -> dict[str, Mechanic]:
    """The keys that this game uses and the tool does not handle, each with its mechanic."""
    found = {}
    for key, declared in _keys_used(game):
        mechanic = declared.mechanic or Mechanic(f'"{declared.label}"')
        if tool not in mechanic.handled_by and not game.is_idle(key):
            found[key] = mechanic
    return found


def refusal(game: Game, tool: str) -> InputError | None:
    """The error that names the first mechanic of this game that the tool does not handle, if there is one."""
    obstacles = unhandled(game, tool)
    if not obstacles:
        return None
    key, mechanic = next(iter(obstacles.items()))
    because = f", because {mechanic.reasons[tool]}" if tool in mechanic.reasons else ""
    return InputError(f"{tool} cannot take this game with {mechanic.label}{because}.", key)


def check_handled(game: Game, tool: str) -> None:
    if error := refusal(game, tool):
        raise error
