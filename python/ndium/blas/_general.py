"""Level 1, and products of general matrices."""

from typing import Any, NamedTuple

from ndium import _core
from ndium._core import Array
from ndium.blas._operands import Factor

__all__ = [
    "asum",
    "axpy",
    "copy",
    "dot",
    "dotc",
    "dsdot",
    "gemm",
    "gemv",
    "ger",
    "gerc",
    "iamax",
    "iamin",
    "nrm2",
    "rot",
    "rotg",
    "rotm",
    "rotmg",
    "scal",
    "sdsdot",
    "swap",
]


class Givens(NamedTuple):
    c: float
    s: complex
    r: complex


class ModifiedGivens(NamedTuple):
    h: list[list[float]]
    weights: tuple[float, float]
    x: float


def axpy(alpha: complex, x: Array, y: Array, /) -> None:
    """`y += alpha * x`."""
    _core.axpy(alpha, x, y)


def scal(alpha: complex, x: Array, /) -> None:
    """`x *= alpha`. A real `alpha` scales the parts of a complex number apart."""
    _core.scal(alpha, x)


def copy(x: Array, y: Array, /) -> None:
    """`y[...] = x`."""
    _core.copy_into(x, y)


def swap(x: Array, y: Array, /) -> None:
    """Exchanges the elements of `x` and `y`."""
    _core.swap(x, y)


def dot(x: Array, y: Array, /) -> Any:
    """The sum of `x * y`, as a Python number."""
    return _core.blas_dot(x, y, False)


def dotc(x: Array, y: Array, /) -> Any:
    """The sum of `conj(x) * y`, as a Python number."""
    return _core.blas_dot(x, y, True)


def dsdot(x: Array, y: Array, /) -> float:
    """`dot` of float32 arrays, accumulated in float64."""
    return _core.wide_dot(x, y)


def sdsdot(start: float, x: Array, y: Array, /) -> float:
    """`start + dsdot(x, y)`, rounded to float32."""
    return float(_core.full((), start + dsdot(x, y), "float32", None))


def asum(x: Array, /) -> float:
    """The sum of the absolute values of all real and imaginary parts."""
    return _core.asum(x)


def nrm2(x: Array, /) -> float:
    """The Euclidean length, without overflow or underflow on the way."""
    return _core.nrm2(x)


def iamax(x: Array, /) -> int | None:
    """The first index of the greatest `abs(real) + abs(imag)`, counted from 0, or None if `x` is empty."""
    return _core.extreme(x, True)


def iamin(x: Array, /) -> int | None:
    """The first index of the least `abs(real) + abs(imag)`, counted from 0, or None if `x` is empty."""
    return _core.extreme(x, False)


def rot(x: Array, y: Array, c: float, s: float, /) -> None:
    """Replaces each pair with `c*x + s*y` and `c*y - s*x`."""
    _core.rot(x, y, [[c, s], [-s, c]])


def rotm(x: Array, y: Array, h: list[list[float]], /) -> None:
    """Replaces each pair with the 2 by 2 matrix `h` times it."""
    _core.rot(x, y, h)


def rotg(a: complex, b: complex, /) -> Givens:
    """The rotation that turns `(a, b)` into `(r, 0)`."""
    return Givens(*_core.rotg(a, b, _core.result_type([a, b])))


def rotmg(d1: float, d2: float, x: float, y: float, /) -> ModifiedGivens:
    """The matrix for `rotm` that zeros `y` in a pair with the weights `d1` and `d2`, and the new weights and `x`."""
    h, (first, second, new) = _core.rotmg((d1, d2, x, y))
    return ModifiedGivens(h, (first, second), new)


def gemv(alpha: complex, a: Factor, x: Array, beta: complex, y: Array, /) -> None:
    """`y = alpha * a @ x + beta * y`."""
    _core.gemv(alpha, a, x, beta, y)


def ger(alpha: complex, x: Array, y: Array, a: Array, /) -> None:
    """`a += alpha * outer(x, y)`."""
    _core.ger(alpha, x, y, a, False)


def gerc(alpha: complex, x: Array, y: Array, a: Array, /) -> None:
    """`a += alpha * outer(x, conj(y))`."""
    _core.ger(alpha, x, y, a, True)


def gemm(alpha: complex, a: Factor, b: Factor, beta: complex, c: Array, /) -> None:
    """`c = alpha * a @ b + beta * c`, for each matrix of `c`.

    >>> import ndium
    >>> c = ndium.ones((1, 1))
    >>> gemm(2.0, ndium.ones((1, 3)), ndium.ones((3, 1)), -1.0, c)
    >>> c
    Array([[5.]])
    """
    _core.gemm(alpha, a, b, beta, c)
