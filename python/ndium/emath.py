"""Functions that give complex results where the real ones would give NaN.

If any element is outside the real domain, the whole result is complex.

>>> sqrt([4, -4])
Array([2.+0.j, 0.+2.j])
"""

from collections.abc import Callable

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray, beside
from ndium._dtypes import result_type
from ndium._types import ArrayLike

__all__ = ["arccos", "arcsin", "arctanh", "log", "log2", "log10", "logn", "power", "sqrt"]


def _widened(x: ArrayLike, is_outside: Callable[[Array], Array] = lambda x: x < 0) -> Array:
    values = asarray(x)
    if values.dtype.kind == "c" or not is_outside(values).any():
        return values
    return asarray(values, dtype=result_type(values, "complex64"))


def _beyond_one(x: Array) -> Array:
    return (x < -1) | (x > 1)


def sqrt(x: ArrayLike) -> Array:
    """The principal square root."""
    return _core.unary("sqrt", _widened(x))


def log(x: ArrayLike) -> Array:
    """The principal natural logarithm."""
    return _core.unary("log", _widened(x))


def log2(x: ArrayLike) -> Array:
    """The principal logarithm to base 2."""
    return _core.unary("log2", _widened(x))


def log10(x: ArrayLike) -> Array:
    """The principal logarithm to base 10."""
    return _core.unary("log10", _widened(x))


def logn(n: ArrayLike, x: ArrayLike) -> Array:
    """The principal logarithm to base `n`."""
    return log(x) / log(n)


def power(x: ArrayLike, p: ArrayLike) -> Array:
    """`x ** p`, which is complex if a base is negative, and not an integer if an exponent is."""
    exponents = beside(p, x)
    is_fraction = exponents.dtype.kind == "i" and (exponents < 0).any()
    return _widened(beside(x, p)) ** (exponents * 1.0 if is_fraction else exponents)


def arccos(x: ArrayLike) -> Array:
    """The principal inverse cosine."""
    return _core.unary("acos", _widened(x, _beyond_one))


def arcsin(x: ArrayLike) -> Array:
    """The principal inverse sine."""
    return _core.unary("asin", _widened(x, _beyond_one))


def arctanh(x: ArrayLike) -> Array:
    """The principal inverse hyperbolic tangent."""
    return _core.unary("atanh", _widened(x, _beyond_one))
