"""A Numba type for 64 bytes of integers that one instruction works on together.

A lane is as wide as an element of the array that it was loaded from. Kernels combine lanes of one width with
`& | ^ ~ << >> + -`, where a plain integer stands for itself in every lane.
It is a generic LLVM vector, so it becomes AVX-512, AVX2, NEON or ordinary code, as the processor allows.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from puzzlelab.kernels.kernel import LazyModule, instruction

ir, types, cgutils = map(LazyModule, ("llvmlite.ir", "numba.types", "numba.core.cgutils"))
lane_type = LazyModule("puzzlelab.kernels.numba_parts")

# How many lanes there are of 8, 32 and 64 bits.
BYTE_LANES = 64
LANES = 16
WIDE_LANES = 8

Lanes = Any


def aligned_zeros(shape: tuple[int, ...], dtype: Any) -> Any:
    """An array that starts a cache line, so that no row of 64 bytes straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    room = np.zeros(size + BYTE_LANES, np.uint8)
    return room[-room.ctypes.data % BYTE_LANES :][:size].view(dtype).reshape(shape)


def lane_rows(rows: int) -> Any:
    """`rows` by LANES words of 32 bits."""
    return aligned_zeros((rows, LANES), np.uint32)


def _memory_access(*, by_rows: bool) -> tuple[Callable[..., Any], Callable[..., Any]]:
    def pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
        vector = lane_type.LanesType(kind.dtype.bitwidth).vector
        element = builder.mul(index, index.type(vector.count)) if by_rows else index
        data = context.make_array(kind)(context, builder, array).data
        return builder.bitcast(builder.gep(data, [element]), vector.as_pointer())

    def read(_: Any, array: Any, index: Any) -> Any:
        kind = lane_type.LanesType(array.dtype.bitwidth)

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = pointer(context, builder, array, *arguments)
            return builder.load(address, align=kind.bits // 8, typ=kind.vector)

        return kind(array, types.int64), emit

    def write(_: Any, array: Any, index: Any, lanes: Any) -> Any:
        kind = lane_type.LanesType(array.dtype.bitwidth)

        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = pointer(context, builder, array, *arguments[:2])
            builder.store(arguments[2], address, align=kind.bits // 8)

        return types.void(array, types.int64, kind), emit

    return instruction(read), instruction(write)


# Of a contiguous array: one row of 64 bytes, and the 64 bytes from an element on.
load, store = _memory_access(by_rows=True)
load_at, store_at = _memory_access(by_rows=False)


def _spreading(bits: int) -> Callable[..., Any]:
    def define(_: Any, word: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return lane_type.as_lanes(context, builder, arguments[0], word, signature.return_type)

        return lane_type.LanesType(bits)(word), emit

    return instruction(define)


every_lane = _spreading(32)
every_wide_lane = _spreading(64)


def _mask_of_lanes(relation: str) -> Callable[..., Any]:
    def define(_: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return _bits_of(builder, builder.icmp_signed(relation, arguments[0], lanes.vector(None)))

        return types.int64(lanes), emit

    return instruction(define)


# A mask with bit i set where lane i is so.
zero_lanes = _mask_of_lanes("==")
negative_lanes = _mask_of_lanes("<")


@instruction
def lane_at(_: Any, lanes: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments)

    return types.Integer.from_bitwidth(lanes.bits)(lanes, types.int64), emit


@instruction
def least_lane(_: Any, lanes: Any) -> Any:
    """Here and in `lesser`, lanes are signed."""
    return types.Integer.from_bitwidth(lanes.bits)(lanes), _llvm_call("vector.reduce.smin")


@instruction
def lesser(_: Any, left: Any, right: Any) -> Any:
    return left(left, left), _llvm_call("smin")


@instruction
def bit_counts(_: Any, lanes: Any) -> Any:
    return lanes(lanes), _llvm_call("ctpop")


@instruction
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching an element of a contiguous array, by its index in the flattened array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        reading, into_every_cache, data_cache = map(ir.IntType(32), (0, 3, 1))
        _call(builder, "prefetch.p0", ir.VoidType(), address, reading, into_every_cache, data_cache)

    return types.void(array, types.int64), emit


@instruction
def bytes_equal(_: Any, text: Any, start: Any, value: Any) -> Any:
    """A mask with bit i set where `text[start + i]` is `value`. It reads 32 bytes, which must be there."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), 32)
        data = context.make_array(text)(context, builder, arguments[0]).data
        window = builder.load(
            builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer()), align=1
        )
        wanted = lane_type.broadcast(builder, builder.trunc(arguments[2], vector.element), vector)
        return _bits_of(builder, builder.icmp_unsigned("==", window, wanted))

    return types.int64(text, types.int64, types.int64), emit


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}"), arguments)


def _llvm_call(name: str) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector, result = arguments[0].type, context.get_value_type(signature.return_type)
        return _call(builder, f"{name}.v{vector.count}{vector.element}", result, *arguments)

    return emit


def _bits_of(builder: Any, truths: Any) -> Any:
    return builder.zext(builder.bitcast(truths, ir.IntType(truths.type.count)), ir.IntType(64))
