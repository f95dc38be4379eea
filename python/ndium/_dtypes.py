"""Element types, their limits, and the rules that combine them."""

import builtins
import math
from collections.abc import Iterable
from types import GenericAlias
from typing import Any, ClassVar, Self, cast

from ndium import _core
from ndium._core import Array, DType, Scalar, Tracer
from ndium._types import DeviceLike, DTypeLike, Operand

__all__ = [
    "ScalarType",
    "astype",
    "bfloat16",
    "bool",
    "bool_",
    "byte",
    "can_cast",
    "cdouble",
    "common_type",
    "complex64",
    "complex128",
    "csingle",
    "double",
    "dtype",
    "finfo",
    "float16",
    "float32",
    "float64",
    "half",
    "iinfo",
    "int8",
    "int16",
    "int32",
    "int64",
    "int_",
    "intc",
    "intp",
    "isdtype",
    "long",
    "longlong",
    "min_scalar_type",
    "mintypecode",
    "promote_types",
    "result_type",
    "sctypeDict",
    "short",
    "single",
    "typecodes",
    "ubyte",
    "uint",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "uintc",
    "uintp",
    "ulong",
    "ulonglong",
    "ushort",
]

dtype = DType

bool = bool_ = DType("bool")
int8 = byte = DType("int8")
int16 = short = DType("int16")
int32 = intc = DType("int32")
int64 = int_ = intp = long = longlong = DType("int64")
uint8 = ubyte = DType("uint8")
uint16 = ushort = DType("uint16")
uint32 = uintc = DType("uint32")
uint64 = uint = uintp = ulong = ulonglong = DType("uint64")
float16 = half = DType("float16")
bfloat16 = DType("bfloat16")
float32 = single = DType("float32")
float64 = double = DType("float64")
complex64 = csingle = DType("complex64")
complex128 = cdouble = DType("complex128")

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

ScalarType = (int, float, complex, builtins.bool, *STANDARD, float16, bfloat16)
sctypeDict = {name: each for name, each in globals().copy().items() if isinstance(each, DType)}
sctypeDict |= {"int": int64, "float": float64, "complex": complex128}
typecodes = {
    "Integer": "bhilqnp",
    "UnsignedInteger": "BHILQNP",
    "Float": "efd",
    "Complex": "FD",
    "AllInteger": "bBhHiIlLqQnNpP",
    "AllFloat": "efdFD",
    "All": "?bhilqnpBHILQNPefdFD",
}


def _dtype_of(x: Any) -> DType:
    if type(x) is DType:
        return x
    if isinstance(x, type):
        return DType(x)
    if isinstance(x, (Array, Scalar, Tracer)):
        return x.dtype
    return DType(x.dtype if hasattr(x, "ndim") and hasattr(x, "__array__") else x)


def astype(
    x: Array, dtype: DTypeLike, /, *, copy: builtins.bool = True, device: DeviceLike | None = None
) -> Array:
    """`x` with another element type. With `copy=False` it is `x` itself if nothing changes.

    Integers wrap into narrower ones. Floats truncate and saturate into integers, with NaN as 0.
    Complex numbers cannot become real ones.
    """
    result = _core.asarray(x, DType(dtype), device, True if copy else None)
    return result[()] if isinstance(x, Scalar) else result


def can_cast(from_: Array | DTypeLike, to: DTypeLike, casting: str = "safe") -> builtins.bool:
    """Whether the rule `casting` lets `from_` become `to`.

    "no" and "equiv" allow no change, "safe" what type promotion would do, "same_kind" also a narrower type of the
    same kind, and "unsafe" anything.
    """
    return _core.can_cast(_dtype_of(from_), to, casting)


class _Limits:
    """There is one for each type, since programs ask for it in their loops."""

    _known: ClassVar[dict[DType, Any]]
    __class_getitem__: Any = classmethod(GenericAlias)
    dtype: DType

    @classmethod
    def _of(cls, given: Any) -> Self:
        key = DType(type(given)) if type(given) in (int, float, complex) else _dtype_of(given)
        if (known := cls._known.get(key)) is None:
            (known := object.__new__(cls))._measure(key)
            known = cls._known[key] = cls._known.setdefault(known.dtype, known)
        return cast(Self, known)

    def _measure(self, given: DType) -> None:
        raise NotImplementedError

    def __setattr__(self, name: str, value: object) -> None:
        if hasattr(self, name):
            raise AttributeError(f"the limit {name} cannot be changed")
        super().__setattr__(name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.dtype,)


class finfo(_Limits):
    """The limits of a floating-point type, or for a complex one those of its parts.

    They are `float`s, as the standard asks.

    >>> finfo(float32).eps, finfo(float32).precision
    (1.1920928955078125e-07, 6)
    """

    _known: ClassVar[dict[DType, Any]] = {}

    def __new__(cls, dtype: Operand | DTypeLike) -> Self:
        return cls._of(dtype)

    def _measure(self, given: DType) -> None:
        if (limits := _core.float_limits(given)) is None:
            raise ValueError(f"finfo: {given} is not a floating-point type")
        self.dtype, self.eps, self.max, self.smallest_normal = limits
        self.bits, self.min, self.tiny = 8 * self.dtype.itemsize, -self.max, self.smallest_normal
        self.epsneg, self.smallest_subnormal = self.eps / 2, self.tiny * self.eps
        self.machep, self.minexp = math.frexp(self.eps)[1] - 1, math.frexp(self.tiny)[1] - 1
        self.nmant, self.negep, self.maxexp = -self.machep, self.machep - 1, math.frexp(self.max)[1]
        self.nexp = self.iexp = self.bits - self.nmant - 1
        self.precision = int(-math.log10(self.eps))
        self.resolution = float(self.dtype(10.0**-self.precision))

    def __repr__(self) -> str:
        limit = self.dtype(self.max)
        return f"finfo(resolution={10.0**-self.precision}, min=-{limit!s}, max={limit!s}, dtype={self.dtype})"


class iinfo(_Limits):
    """The limits of an integer type."""

    _known: ClassVar[dict[DType, Any]] = {}

    def __new__(cls, int_type: Operand | DTypeLike) -> Self:
        return cls._of(int_type)

    def _measure(self, given: DType) -> None:
        if (limits := _core.integer_limits(given)) is None:
            raise ValueError(f"iinfo: {given} is not an integer type")
        self.dtype, self.bits, self.kind = given, 8 * given.itemsize, given.kind
        self.min, self.max = limits

    def __repr__(self) -> str:
        return f"iinfo(min={self.min}, max={self.max}, dtype={self.dtype})"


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


def promote_types(type1: DTypeLike, type2: DTypeLike, /) -> DType:
    """The smallest type to which both can be cast safely."""
    return _core.result_type((DType(type1), DType(type2)))


def common_type(*arrays: Array) -> DType:
    """The floating-point type that holds all these arrays. Integers count as float64."""
    types = [x.dtype for x in arrays]
    if bool in types:
        raise TypeError("common_type: an array of bools is not numeric")
    return _core.result_type([float64 if each.kind in "iu" else each for each in types] or [float16])


def min_scalar_type(a: Any, /) -> DType:
    """The smallest type of its kind in whose range a number lies. For an array with axes, it is that array's type."""
    x: Any = a if type(a) is int else _core.asarray(a, None, None, None)
    if type(x) is int or (x.ndim == 0 and x.dtype.kind in "iu"):
        value = int(x)
        for each in (int8, int16, int32, int64) if value < 0 else (uint8, uint16, uint32, uint64):
            if iinfo(each).min <= value <= iinfo(each).max:
                return each
        raise OverflowError(f"min_scalar_type: no integer type holds {value}")
    if x.ndim or x.dtype is bool:
        return DType(x.dtype)
    z = complex(x)
    size = max((abs(part) for part in (z.real, z.imag) if math.isfinite(part)), default=0)
    # NumPy's bounds lie a little within each type's range.
    bounds = {complex64: 3.4e38} if x.dtype.kind == "c" else {float16: 65000, float32: 3.4e38}
    return next((each for each, bound in bounds.items() if size < bound), DType(x.dtype))


def mintypecode(typechars: Iterable[Any], typeset: str = "GDFgdf", default: str = "d") -> str:
    """The letter, among `typeset`, of the smallest type that holds those of these letters or arrays that are in it."""
    letters = {
        x if isinstance(x, str) else _core.asarray(x, None, None, None).dtype.char for x in [*typechars]
    }
    found = {letter for letter in letters if letter in str(typeset)}
    if {"F", "d"} <= found:
        return "D"
    return min(found, key="GDFgdfQqLlIiHhBb?".index, default=default)
