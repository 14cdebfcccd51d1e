"""Processor instructions that Numba does not offer, each with a plain form for when the JIT is off."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import overload

# Callers leave out the first argument of an intrinsic, which its annotations do not tell.
intrinsic: Any = extending.intrinsic


def count_bits(word: Any) -> int:
    """The number of set bits in a uint64."""
    return int(word).bit_count()


def lowest_bit(word: Any) -> int:
    """The position of the lowest set bit of a uint64; outside 0..63 if it has none."""
    return (int(word) & -int(word)).bit_length() - 1


def highest_bit(word: Any) -> int:
    """The position of the highest set bit of a uint64; outside 0..63 if it has none."""
    return int(word).bit_length() - 1


def choose(condition: Any, if_true: Any, if_false: Any) -> Any:
    """One of two numbers of the same type, without a branch that could be mispredicted."""
    return if_true if condition else if_false


def prefetch(array: np.ndarray, index: Any) -> None:
    """Start loading `array[index]` of a C-ordered array, read as flat, into the cache."""


@intrinsic
def _ctpop(context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def _cttz(context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, args: builder.cttz(
        args[0], cgutils.false_bit
    )


@intrinsic
def _ctlz(context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctlz(
        args[0], cgutils.false_bit
    )


@intrinsic
def _select(context: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    def emit(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    kind = types.unliteral(if_true)
    return kind(types.boolean, kind, kind), emit


@intrinsic
def _prefetch(context: Any, array: Any, index: Any) -> Any:
    def emit(target: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = target.make_array(signature.args[0])(target, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        integer = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, integer, integer, integer])
        call = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_close, is_data = integer(0), integer(3), integer(1)
        builder.call(call, [address, for_reading, keep_close, is_data])
        return target.get_dummy_value()

    return types.void(array, types.int64), emit


overload(count_bits)(lambda word: lambda word: _ctpop(word))
overload(lowest_bit)(lambda word: lambda word: _cttz(word))
overload(highest_bit)(lambda word: lambda word: 63 - _ctlz(word))
overload(choose)(
    lambda condition, if_true, if_false: (
        lambda condition, if_true, if_false: _select(condition, if_true, if_false)
    )
)
overload(prefetch)(lambda array, index: lambda array, index: _prefetch(array, index))
