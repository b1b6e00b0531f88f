"""A kernel's machine code: kept in a file, and linked into this process by llvmlite alone."""

import ctypes
import hashlib
import json
import struct
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from llvmlite import binding as llvm

_DIGEST_BYTES = 32
_ENTRY_TYPE = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 4)
"""Calls through it release the GIL."""

_engines: list[Any] = []
"""Each owns the memory of some code, which another thread may be running even as Python exits."""


@dataclass(frozen=True)
class MachineCode:
    object_file: bytes
    entry: str
    results: str
    """The format, for `struct`, of a flag for an exception and then of the results."""
    returns_tuple: bool

    def to_bytes(self) -> bytes:
        header = json.dumps([self.entry, self.results, self.returns_tuple]).encode()
        content = header + b"\n" + self.object_file
        return hashlib.sha256(content).digest() + content

    @classmethod
    def from_bytes(cls, saved: bytes) -> "MachineCode | None":
        """None if the bytes are damaged, which LLVM would answer by ending the process."""
        digest, content = saved[:_DIGEST_BYTES], saved[_DIGEST_BYTES:]
        if hashlib.sha256(content).digest() != digest:
            return None
        header, _, object_file = content.partition(b"\n")
        return cls(object_file, *json.loads(header))

    def linked(self) -> Callable[["array[int]"], Any]:
        """A function from the block of arguments (see `flattened`) to the kernel's result."""
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(self.object_file))
        engine.finalize_object()
        _engines.append(engine)
        entry = _ENTRY_TYPE(engine.get_function_address(self.entry))
        results, returns_tuple = struct.Struct(self.results), self.returns_tuple
        room = bytes(results.size)

        def call(block: "array[int]") -> Any:
            block.frombytes(room)
            address = block.buffer_info()[0]
            entry(address, address, address, address)
            values = results.unpack_from(block)
            if values[0]:
                raise RuntimeError("a kernel has raised an exception; set NUMBA_BOUNDSCHECK=1 to see which")
            return values[1:] if returns_tuple else values[1] if values[1:] else None

        return call


def target_machine() -> Any:
    """This processor, with the options that Numba itself compiles for."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, name, features = processor()
    return llvm.Target.from_triple(triple).create_target_machine(
        name, features, opt=3, reloc="static", codemodel="jitdefault", jit=True
    )


@cache
def processor() -> tuple[str, str, str]:
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


# How Python calls a kernel's machine code: through one block of 64-bit words, for arguments and results.
#
# A number takes one word. An array's word is the address of its object, from which the machine code reads the
# data and the shape, as a C extension would. A tuple takes the words of its members.
#
# A *form* is the type of a value: a number's class, `(ndarray, dtype, dimensions)`, or a tuple's class
# followed by its members' forms.

Form = Any

_NUMBERS = {bool, int, np.bool_, *(np.dtype(code).type for code in "bhilqBHILQ")}
_REALS = {float, np.float64}
_BUFFERS = {bytes, bytearray, array, memoryview}
_PLAIN_LAYOUT = 0x101  # NumPy's flags C_CONTIGUOUS and ALIGNED


class Unfit(Exception):
    """This call is left to Numba."""


def flattened(values: tuple[Any, ...], words: list[int], views: list[Any]) -> Form:
    """The tuple's form. Its words are added to `words`, and `views` gets what must outlive the call."""
    form: list[Any] = [type(values)]
    for value in values:
        kind = type(value)
        if kind in _BUFFERS:
            value, kind = np.asarray(memoryview(value)), np.ndarray
            views.append(value)
        if kind is np.ndarray and value.flags.num & _PLAIN_LAYOUT == _PLAIN_LAYOUT:
            form.append((np.ndarray, value.dtype, value.ndim))
            words.append(id(value))
        elif kind in _NUMBERS:
            form.append(kind)
            words.append(int(value) - (1 << 64) if kind is np.uint64 and value >> 63 else int(value))
        elif isinstance(value, tuple):
            form.append(flattened(value, words, views))
        elif kind in _REALS:
            form.append(kind)
            words += struct.unpack("q", struct.pack("d", value))
        else:
            raise Unfit
    return tuple(form)
