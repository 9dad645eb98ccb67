"""A Numba type for one processor register of float32 lanes.

Rows in the study are a few hundred numbers long, and an auto-vectorised loop that short
spends much of its time on alias checks and scalar remainders. Kernels written on this type
have neither. It uses portable LLVM vectors, so it compiles for any processor.

Lanes support `+ - * /`, and any operand may be a plain number.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, registry
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

from drbench.core.jit import inline

Lanes = Any
Floats32 = NDArray[np.float32]

_FEATURES = registry.cpu_target.target_context.codegen().magic_tuple()[2]
LANES = 16 if "+avx512f" in _FEATURES else 8
VECTOR = ir.VectorType(ir.FloatType(), LANES)
INTEGERS = ir.VectorType(ir.IntType(32), LANES)


class _LanesType(types.Type):
    pass


_lanes = _LanesType(f"float32x{LANES}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, front_type: Any) -> None:
        super().__init__(manager, front_type, VECTOR)


def padded(count: int) -> int:
    """Round up to whole registers."""
    return -(-count // LANES) * LANES


def aligned_zeros(*shape: int) -> Floats32:
    """Zeros that start on a cache line, so that no load straddles two."""
    size = math.prod(shape)
    buffer = np.zeros(size + 16, np.float32)
    start = -buffer.ctypes.data % 64 // 4
    return buffer[start : start + size].reshape(shape)


def _vectors(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The operands as vectors, with each plain number copied to all lanes."""
    first = ir.Constant(INTEGERS, None)
    vectors = []
    for kind, value in zip(signature.args, values, strict=True):
        if kind != _lanes:
            number = context.cast(builder, value, kind, types.float32)
            value = builder.insert_element(VECTOR(None), number, ir.IntType(32)(0))
            value = builder.shuffle_vector(value, value, first)
        vectors.append(value)
    return vectors


def lanewise(emit: Callable[..., Any], *operands: Any, returns: Any = _lanes) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *_vectors(context, builder, signature, values))

    return returns(*operands), generate


def _llvm(builder: Any, name: str, returns: Any, *values: Any, **flags: Any) -> Any:
    kind = ir.FunctionType(returns, [value.type for value in values])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32")
    return builder.call(function, values, **flags)


def element_address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """For an intrinsic whose first two arguments are an array and a flat offset."""
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.gep(data, [values[1]])


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.bitcast(
        element_address(context, builder, signature, values), VECTOR.as_pointer()
    )


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """The lanes at a flat offset into a C-ordered float32 array."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=4)

    return _lanes(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.void(array, types.intp, _lanes), generate


@intrinsic
def registers(_: Any, items: Any, each: Any) -> Any:
    """Indexable scratch, with a constant number of registers for each item of a tuple.

    It starts on the stack, and the compiler moves it into registers as far as they go.
    """
    if not isinstance(each, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        block = cgutils.alloca_once(builder, ir.ArrayType(VECTOR, len(items) * each.literal_value))
        return builder.bitcast(block, VECTOR.as_pointer())

    return types.CPointer(_lanes)(items, each), generate


@intrinsic
def splat(_: Any, number: Any) -> Any:
    return lanewise(lambda builder, lanes: lanes, number)


@inline
def splat_at(array: Floats32, offset: int) -> Lanes:
    """The number at a flat offset, in every lane."""
    return splat(array.flat[np.uint64(offset)])


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c in one instruction."""
    return lanewise(lambda builder, *abc: _llvm(builder, "fmuladd", VECTOR, *abc), a, b, c)


@intrinsic
def sqrt(_: Any, a: Any) -> Any:
    return lanewise(lambda builder, a: _llvm(builder, "sqrt", VECTOR, a), a)


@intrinsic
def reciprocal(_: Any, a: Any) -> Any:
    """1 / a. AVX-512 has an estimate, good to 14 bits, that is several times faster to get."""

    def emit(builder: Any, a: Any) -> Any:
        if LANES != 16:
            return builder.fdiv(VECTOR([1.0] * LANES), a)
        every_lane = ir.IntType(16)(-1)
        kind = ir.FunctionType(VECTOR, [VECTOR, VECTOR, every_lane.type])
        name = "llvm.x86.avx512.rcp14.ps.512"
        estimate = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(estimate, [a, a, every_lane])

    return lanewise(emit, a)


@intrinsic
def if_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)

    return lanewise(emit, a, b, then, otherwise)


@intrinsic
def total(_: Any, a: Any) -> Any:
    """The sum of the lanes."""

    def emit(builder: Any, a: Any) -> Any:
        zero = ir.FloatType()(-0.0)
        return _llvm(builder, "vector.reduce.fadd", zero.type, zero, a, fastmath=("reassoc",))

    return lanewise(emit, a, returns=types.float32)


@intrinsic
def store_totals(_: Any, array: Any, offset: Any, four: Any) -> Any:
    """Store the totals of four registers side by side, sharing the shuffles among them."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def add_pairs(a: Any, b: Any, count: int) -> Any:
            picks = ir.VectorType(ir.IntType(32), count)
            evens, odds = (picks(list(range(first, 2 * count, 2))) for first in (0, 1))
            return builder.fadd(*(builder.shuffle_vector(a, b, each) for each in (evens, odds)))

        a, b, c, d = cgutils.unpack_tuple(builder, values[2])
        sums = add_pairs(add_pairs(a, b, LANES), add_pairs(c, d, LANES), LANES)
        while sums.type.count > 4:
            sums = add_pairs(sums, sums, sums.type.count // 2)
        address = _address(context, builder, signature, values)
        builder.store(sums, builder.bitcast(address, sums.type.as_pointer()), align=4)

    return types.void(array, types.intp, four), generate


def _define_arithmetic(instruction: str, *operators: Any) -> None:
    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b), a, b)

    def implement(a: Any, b: Any) -> Any:
        def on_lanes(a: Any, b: Any) -> Any:
            return apply(a, b)

        return on_lanes if _lanes in (a, b) else None

    for each in operators:
        overload(each, jit_options={"forceinline": True})(implement)


@intrinsic
def _negate(_: Any, a: Any) -> Any:
    return lanewise(lambda builder, a: builder.fneg(a), a)


@overload(operator.neg, jit_options={"forceinline": True})
def _negative(a: Any) -> Any:
    def on_lanes(a: Any) -> Any:
        return _negate(a)

    return on_lanes if a == _lanes else None


_define_arithmetic("fadd", operator.add, operator.iadd)
_define_arithmetic("fsub", operator.sub, operator.isub)
_define_arithmetic("fmul", operator.mul, operator.imul)
_define_arithmetic("fdiv", operator.truediv)


@inline
def minimum(a: Lanes, b: Lanes) -> Lanes:
    return if_less(a, b, a, b)
