"""Compiling a kernel into machine code that needs nothing of Numba to run. This takes only its public API."""

import re
from typing import Any

import numba
import numpy as np
from llvmlite import binding as llvm
from numba import types

from puzzlelab.kernels.machine_code import Form, MachineCode, Unfit, target_machine

# Where `PyArrayObject` has its data and its shape, in words. NumPy's C API fixes this.
_DATA = object.__basicsize__ // 8
_SHAPE = _DATA + 2

_ALWAYS_THERE = re.compile(
    r"""(mem(set|cpy|move|cmp)|bcmp)$
    | llvm\.( assume | lifetime | experimental\.noalias | mem(set|cpy|move) | prefetch | vector | masked | x86
            | abs | [su](min|max|cmp) | [su](add|sub|mul)\.(sat|with) | ct(pop|lz|tz) | fsh | bswap
            | bitreverse | fabs | sqrt | fmuladd )""",
    re.VERBOSE,
)
"""LLVM turns these into instructions or calls of the C library. Others might need an absent library."""


def exported(dispatcher: Any, form: Form) -> MachineCode:
    """The kernel for arguments of this form. `Unfit` if it needs Numba or Python at run time."""
    entry = _Entry()
    call, samples = entry.value_of(form)
    argument_types = tuple(map(numba.typeof, samples))
    dispatcher.compile(argument_types)
    (signature,) = (each for each in dispatcher.nopython_signatures if each.args == argument_types)
    function = entry.compiled(dispatcher, call, signature.return_type)

    module = _pruned(function.inspect_llvm(), function.native_name)
    for item in [*module.functions, *module.global_variables]:
        if item.is_declaration and not _ALWAYS_THERE.match(item.name):
            raise Unfit(f"it needs {item.name}")
        if item.name.startswith("numba.dynamic"):
            raise Unfit("it holds an address in this process")
    is_tuple = isinstance(signature.return_type, types.BaseTuple)
    return MachineCode(target_machine().emit_object(module), function.native_name, entry.results, is_tuple)


def _pruned(text: str, entry: str) -> Any:
    """The LLVM module without what is never reached, such as the report of an error that cannot come."""
    module = llvm.parse_assembly(text)
    for item in [*module.functions, *module.global_variables]:
        if not item.is_declaration and item.name != entry:
            item.linkage = "internal"
    passes = llvm.create_new_module_pass_manager()
    passes.add_ipsccp_pass()
    passes.add_simplify_cfg_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(target_machine(), llvm.create_pipeline_tuning_options()))
    return module


class _Entry:
    """Writes the function that unpacks the block, calls the kernel and packs the result.

    Its four arguments are all the block, seen as integers, reals, arrays' data and arrays' shapes.
    """

    def __init__(self) -> None:
        self.names: dict[str, Any] = {"carray": numba.carray, "np": np}
        self.results = "q"
        """For `struct`: a word that says whether the kernel has raised, and then its result."""
        self._words = 0

    def value_of(self, form: Form) -> tuple[str, Any]:
        """The expression for the next value, and a sample of its type."""
        if isinstance(form, tuple) and form[0] is not np.ndarray:
            members = [self.value_of(member) for member in form[1:]]
            listed, samples = "".join(f"{text}, " for text, _ in members), [sample for _, sample in members]
            if form[0] is tuple:
                return f"({listed})", tuple(samples)
            return f"{self._name_for(form[0])}({listed})", form[0](*samples)
        word, self._words = self._words, self._words + 1
        if isinstance(form, tuple):
            _, dtype, dimensions = form
            if dtype.hasobject or not dtype.isnative or not dimensions:
                raise Unfit(f"it takes an array of {dtype}")
            shape = "".join(f"shapes[{word}][{_SHAPE}][{axis}], " for axis in range(dimensions))
            text = f"carray(data[{word}][{_DATA}], ({shape}), {self._name_for(dtype)})"
            return text, np.zeros((2,) * dimensions, dtype)
        source = "reals" if np.dtype(form).kind == "f" else "integers"
        return f"{self._name_for(np.dtype(form).type)}({source}[{word}])", form(0)

    def compiled(self, dispatcher: Any, arguments: str, result: Any) -> Any:
        lines = [
            "def entry(integers, reals, data, shapes):",
            f"arguments = {arguments}",  # outside the `try`, where each step would be slow to compile
            "try: result = kernel(*arguments)",
            "except Exception: integers[0] = True; return",
            "integers[0] = False",
        ]
        is_tuple = type(result) in (types.Tuple, types.UniTuple)
        for word, kind in enumerate(result if is_tuple else [] if result == types.none else [result], 1):
            value = f"result[{word - 1}]" if is_tuple else "result"
            if isinstance(kind, types.Float):
                lines.append(f"reals[{word}] = {value}")
                self.results += "d"
            elif isinstance(kind, types.Boolean | types.Integer):
                lines.append(f"integers[{word}] = np.int64({value})")
                self.results += "?7x" if isinstance(kind, types.Boolean) else "q" if kind.signed else "Q"
            else:
                raise Unfit(f"it returns {kind}")
        names = self.names | {"kernel": dispatcher, "__name__": __name__}
        exec("\n    ".join(lines), names)
        pointer = types.CPointer
        views = types.int64, types.float64, pointer(types.voidptr), pointer(pointer(types.int64))
        return numba.cfunc(types.void(*map(pointer, views)), error_model="numpy")(names["entry"])

    def _name_for(self, value: Any) -> str:
        name = f"type{len(self.names)}"
        self.names[name] = value
        return name
