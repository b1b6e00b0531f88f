"""Processor instructions that Numba lacks. They can be called from kernels only.

Beware that Numba turns uint64 mixed with a signed integer into int64 or float64. Keep a bitboard in one type.
"""

from typing import Any

from puzzlelab.kernels.kernel import LazyModule
from puzzlelab.kernels.kernel import instruction as instruction

ir, types = LazyModule("llvmlite.ir"), LazyModule("numba.types")


@instruction
def popcount(_: Any, word: Any) -> Any:
    """The number of bits set, as int64."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.cast(builder, builder.ctpop(arguments[0]), word, types.int64)

    return types.int64(word), emit


@instruction
def lowest_bit(_: Any, word: Any) -> Any:
    """The index of the lowest bit set, as int64; the width of the word if there is none."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        index = builder.cttz(arguments[0], ir.Constant(ir.IntType(1), 0))
        return context.cast(builder, index, word, types.int64)

    return types.int64(word), emit


@instruction
def highest_bit(_: Any, word: Any) -> Any:
    """The index of the highest bit set in an int64; -1 if there is none."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sub(arguments[0].type(63), builder.ctlz(arguments[0], ir.IntType(1)(0)))

    return types.int64(types.int64), emit


@instruction
def reversed_bits(_: Any, word: Any) -> Any:
    """An int64 with bit 0 and bit 63 exchanged, and so on."""
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.bitreverse(arguments[0])


@instruction
def shifted_down(_: Any, word: Any, places: Any) -> Any:
    """`>>` by 0 to 63 places, for an int64 whose top bit is no sign."""
    return types.int64(types.int64, types.int64), lambda _, builder, __, arguments: builder.lshr(*arguments)


@instruction
def pointer_to(_: Any, array: Any) -> Any:
    """A contiguous array's data. It is quicker to pass, index and compile, and has no negative indices."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.make_array(array)(context, builder, arguments[0]).data

    return types.CPointer(array.dtype)(array), emit


@instruction
def stop_requested(_: Any, flag: Any) -> Any:
    """Read `Monitor.flag` atomically: the compiler would move a plain read out of the loop."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(flag)(context, builder, arguments[0]).data
        value = builder.load_atomic(data, "monotonic", 8)
        return builder.icmp_signed("!=", value, ir.Constant(value.type, 0))

    return types.boolean(flag), emit


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


@instruction
def lock_word(_: Any, array: Any, index: Any) -> Any:
    """Take the value of a word and leave -1 in it, waiting while another thread has it so.

    The array is contiguous, the index is into its flattened form, and the values are never negative.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, array, *arguments)
        trying, taken = builder.append_basic_block("trying"), builder.append_basic_block("taken")
        builder.branch(trying)
        builder.position_at_end(trying)
        value = builder.atomic_rmw("xchg", address, ir.Constant(ir.IntType(64), -1), "acquire")
        builder.cbranch(builder.icmp_signed("<", value, value.type(0)), trying, taken)
        builder.position_at_end(taken)
        return value

    return types.int64(array, types.int64), emit


@instruction
def unlock_word(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Store a word, so that a thread which then locks it sees all that this one wrote before."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store_atomic(arguments[2], _address(context, builder, array, *arguments[:2]), "release", 8)

    return types.void(array, types.int64, types.int64), emit
