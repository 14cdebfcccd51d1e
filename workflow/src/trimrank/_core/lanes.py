"""Short vectors that stay in the processor's registers, for loops that Numba does not vectorise well.

Inside a kernel, lanes take + - * & | ^ >> and the comparisons, with other lanes of their type or with
a number. Outside, the functions here give NumPy vectors that behave alike. Arrays are C-ordered and
are indexed as if flat, without a check of bounds. A `count` must be a constant.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from trimrank._core.jit import kernel

# Callers leave out the first argument of an intrinsic, which its annotations do not tell.
intrinsic: Any = extending.intrinsic
_INDEX = ir.IntType(32)


@kernel
def aligned(spare: np.ndarray) -> np.ndarray:
    """A vector less its first few values, so that it starts on a cache line."""
    return spare[-np.int64(spare.ctypes.data) % 64 // spare.itemsize :]


def load(array: np.ndarray, at: Any, count: int) -> Any:
    """The `count` values from position `at`."""
    return array.ravel()[at : at + count].copy()


def store(array: np.ndarray, at: Any, lanes: Any) -> None:
    """Write `lanes` from position `at`."""
    array.ravel()[at : at + len(lanes)] = lanes


def splat(value: Any, count: int) -> Any:
    """`value` in every lane."""
    return np.full(count, value)


def convert(lanes: Any, like: Any) -> Any:
    """Whole numbers or flags in the type of `like`, a number or other lanes."""
    return lanes.astype(np.asarray(like).dtype)


def where(flags: Any, if_true: Any, if_false: Any) -> Any:
    """`if_true`, or else `if_false`, which may be a number."""
    return np.where(flags, if_true, if_false).astype(if_true.dtype)


def total(lanes: Any) -> Any:
    """The sum in the lanes' own type. Floats, a power of two of them, add half to half."""
    while lanes.dtype.kind == "f" and len(lanes) > 1:
        lanes = lanes[: len(lanes) // 2] + lanes[len(lanes) // 2 :]
    return lanes.sum(dtype=lanes.dtype)


def to_bits(flags: Any) -> np.uint64:
    """Up to 64 flags as the bits of a number, the first lowest."""
    return np.uint64(int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little"))


def from_bits(word: Any) -> Any:
    """The 64 bits of a uint64 as flags."""
    return np.unpackbits(np.array([word], "<u8").view(np.uint8), bitorder="little") > 0


class _Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        lane = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(lane, kind.count))


def _address(target: Any, builder: Any, array: Any, args: Any, lanes: _Lanes) -> Any:
    start = builder.gep(target.make_array(array)(target, builder, args[0]).data, [args[1]])
    return builder.bitcast(start, target.get_value_type(lanes).as_pointer())


def _spread(target: Any, builder: Any, value: Any, kind: Any, lanes: _Lanes) -> Any:
    """`value` of type `kind` as `lanes`."""
    if isinstance(kind, _Lanes):
        return value
    number = target.cast(builder, value, kind, lanes.dtype)
    first = builder.insert_element(target.get_value_type(lanes)(None), number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, lanes.count)(None))


@intrinsic(prefer_literal=True)
def _load(context: Any, array: Any, at: Any, count: Any) -> Any:
    lanes = _Lanes(array.dtype, count.literal_value)
    return lanes(array, types.int64, count), lambda target, builder, _, args: builder.load(
        _address(target, builder, array, args, lanes), align=1
    )


@intrinsic
def _store(context: Any, array: Any, at: Any, lanes: Any) -> Any:
    def emit(target: Any, builder: Any, _: Any, args: Any) -> Any:
        builder.store(args[2], _address(target, builder, array, args, lanes), align=1)
        return target.get_dummy_value()

    return (types.void(array, types.int64, lanes), emit) if array.dtype == lanes.dtype else None


@intrinsic(prefer_literal=True)
def _splat(context: Any, value: Any, count: Any) -> Any:
    lanes = _Lanes(types.unliteral(value), count.literal_value)
    return lanes(value, count), lambda target, builder, _, args: _spread(
        target, builder, args[0], value, lanes
    )


@intrinsic
def _convert(context: Any, lanes: Any, like: Any) -> Any:
    dtype = like.dtype if isinstance(like, _Lanes) else types.unliteral(like)
    result = _Lanes(dtype, lanes.count)

    def emit(target: Any, builder: Any, _: Any, args: Any) -> Any:
        widen = builder.sext if getattr(lanes.dtype, "signed", False) else builder.zext
        resize = builder.trunc if args[0].type.element.width > dtype.bitwidth else widen
        return resize(args[0], target.get_value_type(result))

    return result(lanes, like), emit


@intrinsic
def _where(context: Any, flags: Any, if_true: Any, if_false: Any) -> Any:
    return if_true(flags, if_true, if_false), lambda target, builder, _, args: builder.select(
        args[0], args[1], _spread(target, builder, args[2], if_false, if_true)
    )


@intrinsic
def _total(context: Any, lanes: Any) -> Any:
    def emit(target: Any, builder: Any, _: Any, args: Any) -> Any:
        kind = ir.FunctionType(args[0].type.element, [args[0].type])
        name = f"llvm.vector.reduce.add.v{lanes.count}i{lanes.dtype.bitwidth}"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)

    def emit_halves(target: Any, builder: Any, _: Any, args: Any) -> Any:
        sums = args[0]
        while half := sums.type.count // 2:
            masks = (ir.VectorType(_INDEX, half)(list(range(at, at + half))) for at in (0, half))
            sums = builder.fadd(*[builder.shuffle_vector(sums, sums, mask) for mask in masks])
        return builder.extract_element(sums, _INDEX(0))

    return lanes.dtype(lanes), emit_halves if isinstance(lanes.dtype, types.Float) else emit


@intrinsic
def _to_bits(context: Any, flags: Any) -> Any:
    return types.uint64(flags), lambda _, builder, __, args: builder.zext(
        builder.bitcast(args[0], ir.IntType(flags.count)), ir.IntType(64)
    )


@intrinsic
def _from_bits(context: Any, word: Any) -> Any:
    return _Lanes(types.boolean, 64)(types.uint64), lambda _, builder, __, args: builder.bitcast(
        args[0], ir.VectorType(ir.IntType(1), 64)
    )


def _define(operators: list[Callable[..., Any]], instruction: str) -> None:
    """Let `operators` work on lanes, by an LLVM instruction or a comparison's symbol."""
    compares = not instruction.endswith(("add", "sub", "mul", "and_", "or_", "xor", "shr"))

    @intrinsic
    def apply(context: Any, left: Any, right: Any) -> Any:
        def emit(target: Any, builder: Any, _: Any, args: Any) -> Any:
            operands = args[0], _spread(target, builder, args[1], right, left)
            is_float = isinstance(left.dtype, types.Float)
            if not compares:
                return getattr(builder, "f" * is_float + instruction)(*operands)
            if is_float:
                return builder.fcmp_ordered(instruction, *operands)
            compare = builder.icmp_signed if left.dtype.signed else builder.icmp_unsigned
            return compare(instruction, *operands)

        return (_Lanes(types.boolean, left.count) if compares else left)(left, right), emit

    def choose(left: Any, right: Any) -> Any:
        fits = isinstance(left, _Lanes) and (right == left or not isinstance(right, _Lanes))
        return (lambda left, right: apply(left, right)) if fits else None

    for symbol in operators:
        overload(symbol, strict=False)(choose)


_define([operator.add, operator.iadd], "add")
_define([operator.sub, operator.isub], "sub")
_define([operator.mul], "mul")
_define([operator.and_], "and_")
_define([operator.or_], "or_")
_define([operator.xor], "xor")
_define([operator.rshift], "lshr")
_define([operator.lt], "<")
_define([operator.le], "<=")
_define([operator.gt], ">")

overload(load, prefer_literal=True)(
    lambda array, at, count: lambda array, at, count: _load(array, at, count)
)
overload(store)(lambda array, at, lanes: lambda array, at, lanes: _store(array, at, lanes))
overload(splat, prefer_literal=True)(lambda value, count: lambda value, count: _splat(value, count))
overload(convert)(lambda lanes, like: lambda lanes, like: _convert(lanes, like))
overload(where)(
    lambda flags, if_true, if_false: (
        lambda flags, if_true, if_false: _where(flags, if_true, if_false)
    )
)
overload(total)(lambda lanes: lambda lanes: _total(lanes))
overload(to_bits)(lambda flags: lambda flags: _to_bits(flags))
overload(from_bits)(lambda word: lambda word: _from_bits(word))
