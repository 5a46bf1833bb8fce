"""A compiler for our own rules and loops, which spares Numba and LLVM the work that inlining would throw away.

Left to itself, Numba makes finished machine code of every rule, with all its callees inlined, and then starts again
for each caller. It also takes a NamedTuple apart at each call and each use, and ours hold up to a hundred arrays.
Here a rule is only translated, a tuple stays whole, and a loop is optimised once, with all its rules in it.

Numba has no options for any of this, so the classes below extend private ones. None of them changes what a rule
computes. `setup.cfg` bounds Numba's version, and `.ci/lowest` tries the other end of the range.
"""

import gc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import reduce
from typing import Any

from numba.core import cgutils, ir, types
from numba.core.boxing import unbox_tuple
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder, Flags
from numba.core.compiler_machinery import PassManager, register_pass
from numba.core.datamodel import default_manager
from numba.core.datamodel.models import TupleModel
from numba.core.lowering import Lower
from numba.core.targetconfig import ConfigStack
from numba.core.typed_passes import NativeLowering, NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes
from numba.extending import NativeValue, unbox

_PYTHON_WRAPPER = "_ZN7cpython"  # how the name starts of the function through which Python calls a loop
_NEEDLESS_PASSES = InlineClosureLikes, NopythonRewrites  # Our rules define no closures, and do no sums on whole arrays.


class _WholeTuple(TupleModel):
    """A tuple that is passed as one value. Numba would pass seven or more for each array in it."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    def from_argument(self, builder: Any, value: Any) -> Any:
        return value


def _is_our_tuple(numba_type: Any) -> bool:
    """Numba's tables serve the whole process, and other people's tuples must be treated as usual."""
    return isinstance(numba_type, types.NamedTuple) and numba_type.instance_class.__module__.startswith("des.")


def _tuple_model(manager: Any, tuple_type: Any) -> TupleModel:
    return (_WholeTuple if _is_our_tuple(tuple_type) else TupleModel)(manager, tuple_type)


default_manager.register(types.NamedTuple, _tuple_model)


@unbox(types.NamedTuple)
def _take_from_python(tuple_type: Any, python_tuple: Any, tools: Any) -> NativeValue:
    """Write the code that converts a loop's argument. Numba's own has two branches and several copies an array."""
    if tools.context.enable_nrt or not _is_our_tuple(tuple_type):
        return unbox_tuple(tuple_type, python_tuple, tools)
    slot = cgutils.alloca_once(tools.builder, tools.context.get_value_type(tuple_type))
    others = list(_fill_slot(slot, tuple_type, python_tuple, tools))
    has_failed = reduce(tools.builder.or_, [other.is_error for other in others], cgutils.false_bit)

    def clean_up() -> None:
        for other in others:
            if other.cleanup:
                other.cleanup()

    return NativeValue(tools.builder.load(slot), has_failed, clean_up)


def _fill_slot(slot: Any, tuple_type: Any, python_tuple: Any, tools: Any) -> Iterator[NativeValue]:
    """Convert each field into its place. Yields those that are left to Numba, which may fail or need cleaning up."""
    for position, field_type in enumerate(tuple_type):
        field = tools.pyapi.tuple_getitem(python_tuple, position)
        place = cgutils.gep_inbounds(tools.builder, slot, 0, position)
        if isinstance(field_type, types.Array):
            # This cannot fail, since Numba chose the loop by the types of these very arguments.
            tools.pyapi.numba_array_adaptor(field, tools.builder.bitcast(place, tools.pyapi.voidptr))
        elif _is_our_tuple(field_type):
            yield from _fill_slot(place, field_type, field, tools)
        else:
            converted = tools.unbox(field_type, field)
            tools.builder.store(converted.value, place)
            yield converted


class _Translator(Lower):
    """Translates a function for LLVM, and uses directly the tuples and arrays that it sets once, at its start.

    Numba would keep each in a slot on the stack and load all of it at every use, which LLVM undoes field by field.
    A slot is needed only to count references, which our rules do not, or to choose between several assignments.
    """

    def init(self) -> None:
        super().init()
        blocks = self.func_ir.blocks
        assignments = Counter(name for block in blocks.values() for name in _assigned_in(block))
        self._direct: dict[str, Any] = {
            name: None
            for name in _assigned_in(blocks[min(blocks)])
            if assignments[name] == 1 and isinstance(self.typeof(name), types.BaseTuple | types.Array)
        }

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        if name in self._direct:
            self._direct[name] = value
        else:
            super().storevar(value, name, argidx)

    def loadvar(self, name: str) -> Any:
        return self._direct[name] if name in self._direct else super().loadvar(name)

    def delvar(self, name: str) -> None:
        if name not in self._direct:
            super().delvar(name)


def _assigned_in(block: Any) -> list[str]:
    return [assignment.target.name for assignment in block.find_insts(ir.Assign)]


@register_pass(mutates_CFG=True, analysis_only=False)
class _Translate(NativeLowering):
    _name = "des_translate"
    lowering_class = _Translator


class _RuleLibrary(JITCodeLibrary):
    """Holds a rule as translated, for a loop to take in. It never becomes machine code itself."""

    def _optimize_functions(self, module: Any) -> None:
        pass

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """The rule with all that it calls. Only a loop, or a user's rule, asks for this."""
        callees: dict[Any, Any] = {}
        self._gather_callees(callees)
        module = self._module_alone().clone()
        # The linker takes in only what is already called, so each callee must follow all of its callers.
        for callee in reversed(callees.values()):
            module.link_in(callee, preserve=True)
        return module

    def _module_alone(self) -> Any:
        return super()._get_module_for_linking()

    def _gather_callees(self, modules: dict[Any, Any]) -> None:
        """Add the module of each library that is called from here, once, and after those that it calls itself."""
        for library in self._linking_libraries:
            if library in modules:
                continue
            if isinstance(library, _RuleLibrary):
                library._gather_callees(modules)
                modules[library] = library._module_alone()
            else:
                modules[library] = library._get_module_for_linking()

    def get_pointer_to_function(self, name: str) -> int:
        """Numba asks for the Python wrapper. A rule has none, and Numba's word for that is 0."""
        return 0

    @property
    def codegen(self) -> "_NoMachineCode":
        return _NoMachineCode()


class _NoMachineCode:
    def set_env(self, name: str, environment: Any) -> None:
        """Numba would write into the machine code where its Python objects are. A rule uses none."""


class _LoopLibrary(JITCodeLibrary):
    """Optimises a loop in one pass. Numba makes two more before it, for the sake of reference counting."""

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            # The wrapper is long, since it unpacks every array, and it runs only once for a whole batch of runs.
            if function.name.startswith(_PYTHON_WRAPPER):
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        passes = self._codegen._module_pass_manager()
        if isinstance(passes, tuple):
            manager, builder = passes
            manager.run(self._final_module, builder)
        else:  # Numba 0.61 has LLVM's older kind of pass manager, which needs no builder.
            passes.run(self._final_module)


class _CallersFlags(Flags):
    """What the callees of all our rules and loops are told of their caller.

    Numba compiles a callee anew for each set of flags that it is called under, and compares the sets in full for every
    operator that it meets. This one set is compared at a glance, and a rule is compiled once for loops and rules alike.
    """

    __hash__ = object.__hash__


# Numba's own helpers, such as `min`, inherit these three. They are the options that `jit.py` gives a rule.
_CALLERS_FLAGS: Any = _CallersFlags()
_CALLERS_FLAGS.nrt, _CALLERS_FLAGS.error_model, _CALLERS_FLAGS.forceinline = False, "numpy", True


class _Pipeline(PassManager):
    def run(self, state: Any) -> None:
        with ConfigStack().enter(_CALLERS_FLAGS):
            super().run(state)


class _Compiler(CompilerBase):
    library_class: type[JITCodeLibrary]

    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        usual = DefaultPassBuilder.define_nopython_pipeline(state)
        pipeline = _Pipeline(usual.pipeline_name)
        for step, description in usual.passes:
            if step not in _NEEDLESS_PASSES:
                pipeline.add_pass(_Translate if step is NativeLowering else step, description)
        pipeline.finalize()
        return [pipeline]


class _RuleCompiler(_Compiler):
    library_class = _RuleLibrary


class _LoopCompiler(_Compiler):
    library_class = _LoopLibrary

    def compile_extra(self, function: Any) -> Any:
        with _garbage_collection_paused():
            return super().compile_extra(function)


@contextmanager
def _garbage_collection_paused() -> Iterator[None]:
    """Compiling makes millions of objects and keeps most, so Python's searches for garbage among them are wasted."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():
            # This counts the new objects as old, or the first search after the pause would go through them all.
            gc.freeze()
            gc.unfreeze()
        if was_enabled:
            gc.enable()


QUICK_RULE: dict[str, Any] = {"pipeline_class": _RuleCompiler, "no_cfunc_wrapper": True}
"""Numba's options for one of our rules, which must be compiled without reference counting."""

QUICK_LOOP: dict[str, Any] = {"pipeline_class": _LoopCompiler, "no_cfunc_wrapper": True}
"""Numba's options for a loop, likewise."""
