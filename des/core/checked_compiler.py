"""A compiler for users' rules, which fails where machine code would give another answer than Python's.

Before each operation that can differ, it puts a call to a check of the operands. Numba itself checks indexes and
division by zero.
"""

import math
import operator
import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numba.core import ir, types
from numba.core.analysis import compute_cfg_from_blocks, compute_use_defs
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import ConstantInferenceError, TypingError
from numba.core.ir_utils import build_definitions
from numba.core.untyped_passes import InlineClosureLikes
from numba.extending import overload

Function = Callable[..., Any]

_LIMIT = 2.0**63
_TOO_LARGE = "a whole number in a compiled rule does not fit in 64 bits. Use floats, or --engine simpy."
_NEGATIVE_POWER = "a compiled rule took a negative power of a whole number. Write 2.0 ** -k, not 2 ** -k."
_BAD_SHIFT = "a compiled rule shifted by a count outside 0 to 63."
_NOT_FINITE = "a power, root or logarithm in a compiled rule has no finite, real value."
_OTHER_GENERATOR = (
    "it draws from `random` or `np.random`, which the seed does not reach in compiled code. Use the random numbers "
    "in the rule's argument, if it has any."
)


def _check(for_integers: Function | None = None, for_floats: Function | None = None) -> Function:
    """A function for compiled code, which runs one of these if its operands are all whole, or some are floats."""

    def check(*operands: Any) -> None:
        raise NotImplementedError("only compiled code calls this.")

    @overload(check, strict=False, jit_options={"forceinline": True})
    def choose(*operands):  # type: ignore[no-untyped-def]
        chosen = None
        # NumPy's unsigned 64 bits wrap in Python too, as a hash function needs them to.
        if all(isinstance(x, types.Integer | types.Boolean | types.Float) and x != types.uint64 for x in operands):
            chosen = for_floats if any(isinstance(x, types.Float) for x in operands) else for_integers
        return chosen or (lambda *operands: None)

    return check


def _fits(operation: Function) -> Function:
    def fits(*operands: Any) -> None:
        if abs(operation(np.float64(operands[0]), np.float64(operands[1]))) >= _LIMIT:
            raise OverflowError(_TOO_LARGE)

    return fits


def _integer_power(*operands: Any) -> None:
    if operands[1] < 0:
        raise ArithmeticError(_NEGATIVE_POWER)
    if abs(np.float64(operands[0])) ** np.float64(operands[1]) >= _LIMIT:
        raise OverflowError(_TOO_LARGE)


def _float_power(*operands: Any) -> None:
    base, exponent = np.float64(operands[0]), np.float64(operands[1])
    if not math.isfinite(base**exponent) and math.isfinite(base) and math.isfinite(exponent):
        raise ArithmeticError(_NOT_FINITE)


def _right_shift(*operands: Any) -> None:
    if not 0 <= operands[1] < 64:
        raise ArithmeticError(_BAD_SHIFT)


def _left_shift(*operands: Any) -> None:
    if not 0 <= operands[1] < 64:
        raise ArithmeticError(_BAD_SHIFT)
    if abs(np.float64(operands[0])) * 2.0 ** np.float64(operands[1]) >= _LIMIT:
        raise OverflowError(_TOO_LARGE)


def _becomes_integer(*operands: Any) -> None:
    if len(operands) == 1 and not abs(operands[0]) < _LIMIT:
        raise OverflowError(_TOO_LARGE)


def _stays_finite(function: Function) -> Function:
    def stays_finite(*operands: Any) -> None:
        if not math.isfinite(function(*operands)) and math.isfinite(operands[0]) and math.isfinite(operands[-1]):
            raise ArithmeticError(_NOT_FINITE)

    return stays_finite


def _is_set(*operands: Any) -> None:
    if not operands[0]:
        raise UnboundLocalError("a compiled rule read a variable before it was set.")


_IS_SET = _check(_is_set)
_WITH_A_DOMAIN = "sqrt log log2 log10 log1p exp expm1 pow acos asin acosh atanh cosh sinh gamma lgamma"
_CHECKS: dict[Any, Function] = {
    operator.add: _check(_fits(operator.add)),
    operator.sub: _check(_fits(operator.sub)),
    operator.mul: _check(_fits(operator.mul)),
    operator.lshift: _check(_left_shift),
    operator.rshift: _check(_right_shift),
    **dict.fromkeys([operator.pow, pow], _check(_integer_power, _float_power)),
    np.power: _check(_integer_power),
    **dict.fromkeys([int, round, math.floor, math.ceil, math.trunc], _check(for_floats=_becomes_integer)),
    **{
        function: _check(_stays_finite(function), _stays_finite(function))
        for function in operator.attrgetter(*_WITH_A_DOMAIN.split())(math)
    },
}


@register_pass(mutates_CFG=False, analysis_only=False)
class _InsertChecks(FunctionPass):
    _name = "des_insert_checks"

    def __init__(self) -> None:  # abstract in Numba
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        function = state.func_ir
        _check_variables(function)
        for block in function.blocks.values():
            body = []
            for statement in block.body:
                operation, operands = _operation(function, statement)
                if _is_global_draw(operation):
                    raise TypingError(_OTHER_GENERATOR, statement.loc)
                if operands and operation in _CHECKS:
                    body += _call(block.scope, _CHECKS[operation], operands, statement.loc)
                body.append(statement)
            block.body = body
        function._definitions = build_definitions(function.blocks)
        return True


def _check_variables(function: Any) -> None:
    """Give a flag to each variable that may be read before it is set. Numba would make up a value for it."""
    blocks, entry = function.blocks, function.blocks[min(function.blocks)]
    flags = {name: entry.scope.redefine("$is_set", entry.loc) for name in sorted({*_maybe_unset(blocks)})}
    for block in blocks.values():
        body = [ir.Assign(ir.Const(0, entry.loc), flag, entry.loc) for flag in flags.values() if block is entry]
        for statement in block.body:
            target, place = statement.target if isinstance(statement, ir.Assign) else None, statement.loc
            read = [variable.name for variable in statement.list_vars()]
            if target:
                read.remove(target.name)
            for name in flags.keys() & read:
                body += _call(block.scope, _IS_SET, [flags[name]], place)
            body.append(statement)
            if target and target.name in flags:
                body.append(ir.Assign(ir.Const(1, place), flags[target.name], place))
        block.body = body


def _maybe_unset(blocks: dict[int, Any]) -> Iterator[str]:
    """The variables that a block reads, though no block on every path to it sets them. Numba's own start with $."""
    reads, writes = compute_use_defs(blocks)
    for label, dominators in compute_cfg_from_blocks(blocks).dominators().items():
        unset = reads[label].difference(*(writes[earlier] for earlier in dominators - {label}))
        yield from (name for name in unset if not name.startswith("$"))


def _operation(function: Any, statement: Any) -> tuple[Any, list[Any]]:
    """The operator or function that a statement applies, if that is known, and its operands."""
    value: Any = statement.value if isinstance(statement, ir.Assign) else None
    kind = value.op if isinstance(value, ir.Expr) else None
    if kind == "binop":
        return value.fn, [value.lhs, value.rhs]
    if kind == "inplace_binop":
        return value.immutable_fn, [value.lhs, value.rhs]
    if kind == "call":
        with suppress(ConstantInferenceError):
            return function.infer_constant(value.func), [] if value.kws or value.vararg else value.args
    return None, []


def _is_global_draw(function: Any) -> bool:
    return isinstance(getattr(function, "__self__", None), random.Random | np.random.RandomState)


def _call(scope: Any, check: Function, operands: list[Any], place: Any) -> list[Any]:
    """The statements that call a check."""
    name, answer = scope.redefine("$check", place), scope.redefine("$checked", place)
    return [
        ir.Assign(ir.Global("check", check, place), name, place),
        ir.Assign(ir.Expr.call(name, operands, (), place), answer, place),
    ]


class _Compiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_InsertChecks, InlineClosureLikes)
        passes.finalize()
        return [passes]


CHECKED: dict[str, Any] = {"pipeline_class": _Compiler, "boundscheck": True, "error_model": "python"}
"""Numba's options for a user's rule."""
