"""Element types, and the standard's functions on them."""

import builtins
from dataclasses import dataclass

from ndium import _core
from ndium._core import Array, DType, Scalar, Tracer
from ndium._types import DeviceLike, DTypeLike, Operand

__all__ = [
    "astype",
    "bfloat16",
    "bool",
    "can_cast",
    "complex64",
    "complex128",
    "finfo",
    "float16",
    "float32",
    "float64",
    "iinfo",
    "int8",
    "int16",
    "int32",
    "int64",
    "isdtype",
    "result_type",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]

bool = DType("bool")
int8 = DType("int8")
int16 = DType("int16")
int32 = DType("int32")
int64 = DType("int64")
uint8 = DType("uint8")
uint16 = DType("uint16")
uint32 = DType("uint32")
uint64 = DType("uint64")
float16 = DType("float16")
bfloat16 = DType("bfloat16")
float32 = DType("float32")
float64 = DType("float64")
complex64 = DType("complex64")
complex128 = DType("complex128")

STANDARD = (
    bool,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
    float32,
    float64,
    complex64,
    complex128,
)

_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}


@dataclass(frozen=True)
class FloatInfo:
    """The limits of a real floating-point type."""

    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


@dataclass(frozen=True)
class IntegerInfo:
    """The limits of an integer type."""

    bits: int
    max: int
    min: int
    dtype: DType


def _dtype_of(x: Array | DTypeLike) -> DType:
    return x.dtype if isinstance(x, Array | Scalar | Tracer) else DType(x)


def astype(
    x: Array, dtype: DTypeLike, /, *, copy: builtins.bool = True, device: DeviceLike | None = None
) -> Array:
    """`x` with another element type. With `copy=False` it is `x` itself if nothing changes.

    Integers wrap into narrower ones. Floats truncate and saturate into integers, with NaN as 0.
    Complex numbers cannot become real ones.
    """
    result = _core.asarray(x, DType(dtype), device, True if copy else None)
    return result[()] if isinstance(x, Scalar) else result


def can_cast(from_: Array | DTypeLike, to: DTypeLike, /) -> builtins.bool:
    """Whether type promotion would turn `from_` into `to`."""
    return _core.result_type([_dtype_of(from_), DType(to)]) == DType(to)


def finfo(type: Array | DTypeLike, /) -> FloatInfo:
    """The limits of a floating-point type, or for a complex one those of its parts."""
    if (limits := _core.float_limits(_dtype_of(type))) is None:
        raise ValueError(f"finfo: {_dtype_of(type)} is not a floating-point type")
    dtype, eps, largest, smallest_normal = limits
    return FloatInfo(8 * dtype.itemsize, eps, largest, -largest, smallest_normal, dtype)


def iinfo(type: Array | DTypeLike, /) -> IntegerInfo:
    """The limits of an integer type."""
    dtype = _dtype_of(type)
    if (limits := _core.integer_limits(dtype)) is None:
        raise ValueError(f"iinfo: {dtype} is not an integer type")
    return IntegerInfo(8 * dtype.itemsize, limits[1], limits[0], dtype)


def isdtype(dtype: DTypeLike, kind: DType | str | tuple[DType | str, ...]) -> builtins.bool:
    """Whether `dtype` is the type `kind`, is of the kind that it names, or matches any item of it.

    The names are "bool", "signed integer", "unsigned integer", "integral", "real floating",
    "complex floating" and "numeric".
    """
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    if not isinstance(kind, str):
        return DType(dtype) == DType(kind)
    if kind not in _KINDS:
        raise ValueError(f"isdtype: the kind must be one of {list(_KINDS)}, not {kind!r}")
    return DType(dtype).kind in _KINDS[kind]


def result_type(*arrays_and_dtypes: Operand | DTypeLike) -> DType:
    """The type in which the arguments are combined. A Python number counts for its kind alone.

    >>> result_type(int8, uint8) == int16, result_type(float32, 1.5) == float32
    (True, True)
    """
    return _core.result_type(arrays_and_dtypes)
