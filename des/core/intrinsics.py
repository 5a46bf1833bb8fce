"""Small helpers that make compiled loops quicker or safer, and have no like in plain Python."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, overload

from des.core.jit import RULE_OPTIONS


def as_index(number: int) -> int:
    """`number`, which is not negative. Compiled, it is unsigned, which spares a hot loop the test for wrapping."""
    return number


@overload(as_index, jit_options=RULE_OPTIONS)
def _compiled_index(number):  # type: ignore[no-untyped-def]
    return lambda number: np.uint64(number)


def prefetch(array: Any, row: int) -> None:
    """Compiled, it starts loading `array[row]` into the processor's cache. In Python it does nothing."""


@overload(prefetch, jit_options=RULE_OPTIONS)
def _compiled_prefetch(array, row):  # type: ignore[no-untyped-def]
    return lambda array, row: _prefetch(array, row)


@intrinsic
def _prefetch(typing_context, array, row):  # type: ignore[no-untyped-def]
    def generate(context, builder, signature, arguments):  # type: ignore[no-untyped-def]
        data = context.make_array(array)(context, builder, arguments[0])
        offset = builder.mul(
            context.cast(builder, arguments[1], row, types.intp), builder.extract_value(data.strides, 0)
        )
        hint = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        address = cgutils.pointer_add(builder, data.data, offset, cgutils.voidptr_t)
        flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]  # to read, to keep close, and data rather than code
        builder.call(cgutils.get_or_insert_function(builder.module, hint, "llvm.prefetch.p0"), [address, *flags])

    return types.void(array, row), generate


def _read_only(typing_context, array):  # type: ignore[no-untyped-def]
    return array.copy(readonly=True)(array), lambda context, builder, signature, arguments: arguments[0]


read_only: Callable[..., Any] = intrinsic(_read_only)
"""For compiled loops alone: the same array, for a user's rule, which then does not compile if it writes to it."""
