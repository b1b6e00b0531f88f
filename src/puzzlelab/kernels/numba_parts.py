"""What is added to Numba itself: a cache that forgives faults, and a type for vectors."""

import operator
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core.runtime import rtsys
from numba.extending import lower_builtin, models, register_model, type_callable

# Numba's own cache, for the kernels that cannot run without Numba.


def keep_in(folder: Path, dispatcher: Any) -> None:
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        dispatcher.enable_caching()
    except (OSError, RuntimeError):
        return
    finally:
        numba.config.CACHE_DIR = users_folder
    # This is private to Numba. Should it move, loading is slower and less forgiving, and tests say so.
    if store := getattr(dispatcher, "_cache", None):
        _forgive_faults(store)


def _forgive_faults(store: Any) -> None:
    """A file that is cut, empty or cannot be written is a miss."""
    load, save = store.load_overload, store.save_overload

    def load_or_miss(signature: Any, context: Any) -> Any:
        try:
            loaded = load(signature, _LoadingContext(context))
            # Processes that compile at once can give two signatures the same file.
            if loaded is None or tuple(loaded.signature.args) == tuple(signature):
                return loaded
        except Exception:
            pass
        with suppress(Exception):
            store.flush()  # or a damaged index would keep the new code out
        return None

    def save_if_possible(signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            save(signature, compiled)

    store.load_overload, store.save_overload = load_or_miss, save_if_possible


class _LoadingContext:
    """Numba's target context, for loading machine code.

    The real `refresh` imports all that Numba can compile, which is a fifth of a command's start-up. Loading
    needs only the runtime, and the compiler refreshes the context itself.
    """

    def __init__(self, context: Any) -> None:
        self._context = context

    def refresh(self) -> None:
        rtsys.initialize(self._context)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)


# The Numba type behind `lanes`, and its operators. Only compiling imports this.

_VECTOR_BITS = 512
_INT32 = ir.IntType(32)


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(name=f"Lanes{bits}")

    @property
    def vector(self) -> Any:
        return ir.VectorType(ir.IntType(self.bits), _VECTOR_BITS // self.bits)


register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.vector))


def broadcast(builder: Any, value: Any, vector: Any) -> Any:
    first = builder.insert_element(ir.Constant(vector, None), value, _INT32(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(_INT32, vector.count), None))


def as_lanes(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    if given == wanted:
        return value
    word = context.cast(builder, value, given, types.Integer.from_bitwidth(wanted.bits, signed=False))
    return broadcast(builder, word, wanted.vector)


def _define(operation: Callable[..., Any], llvm_name: str) -> None:
    def result_type(left: Any, right: Any) -> Any:
        kinds = {kind for kind in (left, right) if isinstance(kind, LanesType)}
        return kinds.pop() if len(kinds) == 1 else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        given = zip(arguments, signature.args, strict=True)
        operands = (as_lanes(context, builder, *operand, signature.return_type) for operand in given)
        return getattr(builder, llvm_name)(*operands)

    type_callable(operation)(lambda _: result_type)
    for pair in ((LanesType, LanesType), (LanesType, types.Integer), (types.Integer, LanesType)):
        lower_builtin(operation, *pair)(emit)


for _name, _llvm_name in {
    "and": "and_", "or": "or_", "xor": "xor", "lshift": "shl", "rshift": "lshr", "add": "add", "sub": "sub",
}.items():  # fmt: skip
    _define(getattr(operator, f"__{_name}__"), _llvm_name)
    _define(getattr(operator, f"__i{_name}__"), _llvm_name)

type_callable(operator.invert)(lambda _: lambda lanes: lanes if isinstance(lanes, LanesType) else None)
lower_builtin(operator.invert, LanesType)(lambda _, builder, __, arguments: builder.not_(arguments[0]))
