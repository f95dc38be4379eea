"""Element-wise functions that are not ufuncs, and comparisons of whole arrays."""

import math
from typing import Any

from ndium import _core
from ndium._arguments import filled, operand, together
from ndium._core import Array
from ndium._creation import asarray
from ndium._deferring import deferring
from ndium._dtypes import finfo
from ndium._elementwise import degrees
from ndium._types import ArrayLike

__all__ = [
    "allclose",
    "angle",
    "around",
    "array_equal",
    "array_equiv",
    "euler_gamma",
    "fix",
    "i0",
    "imag",
    "isclose",
    "iscomplex",
    "iscomplexobj",
    "isneginf",
    "isposinf",
    "isreal",
    "isrealobj",
    "nan_to_num",
    "real",
    "real_if_close",
    "round",
    "sinc",
]

euler_gamma = 0.5772156649015329


@deferring
def round(a: Any, decimals: int = 0, out: Any = None) -> Array:
    """The nearest multiple of `10 ** -decimals`, and of two the even one. Integers are exact."""
    is_whole = type(decimals) is int and decimals == 0
    return filled(_core.unary("round", a) if is_whole else _core.round_to(a, decimals), out)


around = round


@deferring
def fix(x: Any, out: Any = None) -> Array:
    """The nearest whole number towards zero."""
    return filled(_core.unary("trunc", x), out)


def real(val: Any) -> Array:
    """The real part, as a view."""
    return _core.part(val, False)


def imag(val: Any) -> Array:
    """The imaginary part, as a view. That of a real array is zeros, and read-only."""
    return _core.part(val, True)


def angle(z: Any, deg: bool = False) -> Array:
    """The argument of a complex number, from -pi to pi, or with `deg` in degrees."""
    radians = _core.composite("angle", z)
    return degrees(radians) if deg else radians


def sinc(x: Any) -> Array:
    """`sin(pi * x) / (pi * x)`, and 1 at zero."""
    return _core.composite("sinc", x)


def i0(x: ArrayLike) -> Array:
    """The modified Bessel function of the first kind and order 0, of real numbers."""
    return _core.bessel_i0(asarray(x))


def isreal(x: ArrayLike) -> Array:
    """Whether the imaginary part of each element is zero."""
    return imag(x) == 0


def iscomplex(x: ArrayLike) -> Array:
    """Whether the imaginary part of each element is not zero."""
    return imag(x) != 0


def iscomplexobj(x: Any) -> bool:
    """Whether the element type is complex, whatever the values."""
    if (kind := getattr(getattr(x, "dtype", None), "kind", None)) is None:
        kind = "" if x is None or isinstance(x, str) else asarray(x).dtype.kind
    return bool(kind == "c")


def isrealobj(x: Any) -> bool:
    """Whether the element type is not complex."""
    return not iscomplexobj(x)


def real_if_close(a: ArrayLike, tol: float = 100) -> Array:
    """The real part, if every imaginary part is below `tol`. Above 1, that counts in epsilons of the type."""
    if (x := asarray(a)).dtype.kind != "c":
        return x
    return real(x) if (abs(imag(x)) < (tol * finfo(x).eps if tol > 1 else tol)).all() else x


def _is_infinite(name: str, x: Any, infinity: float, out: Any) -> Array:
    if iscomplexobj(x):
        raise TypeError(f"{name}: a complex number has no sign")
    return filled(_core.binary("equal", x, infinity), out)


def isposinf(x: ArrayLike, out: Any = None) -> Array:
    """Whether each element is positive infinity."""
    return _is_infinite("isposinf", x, math.inf, out)


def isneginf(x: ArrayLike, out: Any = None) -> Array:
    """Whether each element is negative infinity."""
    return _is_infinite("isneginf", x, -math.inf, out)


def nan_to_num(
    x: ArrayLike, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Array:
    """Other values for NaN and the infinities, whose defaults are the greatest and least finite values.

    Without `copy`, an array is changed in place.
    """
    values, others = asarray(x), (nan, posinf, neginf)
    if not any(isinstance(each, list | tuple) or getattr(each, "ndim", 0) for each in others):
        result = _core.nan_to_num(values, *others)
    elif values.dtype.kind == "c":
        result = asarray(values, copy=True)
        for part in (real(result), imag(result)):
            nan_to_num(part, False, *others)
    else:
        result = _core.nan_to_num(values, 0.0, None, None)
        for mask, other in zip((values != values, isposinf(values), isneginf(values)), others, strict=True):
            if other is not None:
                result = _core.select(mask, asarray(other, dtype=values.dtype, device=values.device), result)
    if copy or (values.ndim == 0 and not hasattr(x, "__setitem__")) or isinstance(x, list | tuple):
        return result
    (written := _core.written("nan_to_num", x))[...] = result
    return written if written.ndim else written[()]


def isclose(
    a: ArrayLike, b: ArrayLike, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False
) -> Array:
    """Whether `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close only to itself."""
    return _core.is_close((operand(a, b), operand(b, a), rtol, atol), bool(equal_nan))


def allclose(
    a: ArrayLike, b: ArrayLike, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False
) -> bool:
    """Whether `isclose` is true everywhere."""
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


def _comparable(a1: Any, a2: Any) -> list[Array]:
    """The two as arrays, or nothing if one is ragged or holds no numbers."""
    try:
        return together(a1, a2)
    except (TypeError, ValueError):
        if all(hasattr(x, "dtype") for x in (a1, a2)):
            raise
        return []


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    """Whether the two have the same shape and equal elements."""
    if not (pair := _comparable(a1, a2)):
        return isinstance(a1, type(a2)) and not equal_nan and bool(a1 == a2)
    a, b = pair
    return a.shape == b.shape and bool(((a == b) | ((a != a) & (b != b)) if equal_nan else a == b).all())


def array_equiv(a1: Any, a2: Any) -> bool:
    """Whether the two broadcast, and then have equal elements."""
    if not (pair := _comparable(a1, a2)):
        return False
    a, b = pair
    fit = all(m == n or 1 in (m, n) for m, n in zip(a.shape[::-1], b.shape[::-1], strict=False))
    return fit and bool((a == b).all())
