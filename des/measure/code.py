"""What can be told of a model from its compiled code, which is there even when its source is not."""

import dis
import gc
import itertools
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FrameType, GeneratorType
from typing import Any

_EXITS = {"RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS"}
_JUMPS = {*dis.hasjrel, *dis.hasjabs}
_NO_NEXT = {"JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT", "RERAISE"}


@lru_cache(maxsize=256)
def returns_nothing(code: CodeType) -> bool:
    """Whether it has no `return` with a value."""
    for before, step in itertools.pairwise(dis.get_instructions(code)):
        if step.opname == "RETURN_CONST" and step.argval is not None:
            return False
        gives_none = before.opname == "LOAD_CONST" and before.argval is None and not step.is_jump_target
        if step.opname == "RETURN_VALUE" and not gives_none:
            return False
    return True


def calls_measure(code: CodeType) -> bool:
    pairs = itertools.pairwise(dis.get_instructions(code))
    return any((before.argval, step.argval) == ("env", "measure") for before, step in pairs)


def mentions(code: CodeType, name: str) -> bool:
    return name in code.co_names or any(mentions(x, name) for x in code.co_consts if isinstance(x, CodeType))


def may_catch(frame: FrameType) -> bool:
    """Whether the call that it is making stands inside a `try` or a `with`."""
    return any(handler.start <= frame.f_lasti < handler.end for handler in _handlers(frame.f_code))


def _handlers(code: CodeType) -> list[Any]:
    return dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]


def endless_yields(generator: Any) -> frozenset[int] | None:
    """The places of the yields that a paused generator goes round for ever, or None if it may yet end."""
    if not isinstance(generator, GeneratorType) or generator.gi_frame is None:
        return None
    code, place = generator.gi_code, generator.gi_frame.f_lasti
    loops = _loops_around(code, place)
    # The iterators of the loops that it is in are the last that it holds, in order.
    held = [x for x in gc.get_referents(generator) if isinstance(x, Iterator) and x is not generator.gi_yieldfrom]
    endless = frozenset(loop for loop, x in zip(loops[::-1], held[::-1], strict=False) if _never_runs_out(x))
    return _yields_ahead(code, place, endless)


def _never_runs_out(iterator: Any) -> bool:
    if isinstance(iterator, enumerate | zip | map):
        parts = [x for part in gc.get_referents(iterator) for x in (part if isinstance(part, tuple) else [part])]
        sources = [x for x in parts if isinstance(x, Iterator)]
        return bool(sources) and all(map(_never_runs_out, sources))
    return isinstance(iterator, itertools.count | itertools.cycle) or endless_yields(iterator) is not None


@lru_cache(maxsize=256)
def _loops_around(code: CodeType, place: int) -> list[int]:
    return [s.offset for s in dis.get_instructions(code) if s.opname == "FOR_ITER" and s.offset < place < s.argval]


@lru_cache(maxsize=256)
def _yields_ahead(code: CodeType, place: int, endless_loops: frozenset[int]) -> frozenset[int] | None:
    """Follow every branch and handler from `place`."""
    steps = {step.offset: step for step in dis.get_instructions(code)}
    following = dict(itertools.pairwise(steps))
    handlers = _handlers(code)
    seen, ahead = set[int](), [place]
    while ahead:
        if (offset := ahead.pop()) in seen:
            continue
        if (step := steps.get(offset)) is None or step.opname in _EXITS:
            return None
        seen.add(offset)
        ahead += [handler.target for handler in handlers if handler.start <= offset < handler.end]
        if step.opcode in _JUMPS and offset not in endless_loops:
            ahead.append(step.argval)
        if step.opname not in _NO_NEXT:
            ahead.append(following.get(offset, -1))
    return frozenset(offset for offset in seen if steps[offset].opname == "YIELD_VALUE")
