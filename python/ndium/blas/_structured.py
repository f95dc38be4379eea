"""Levels 2 and 3 on symmetric, Hermitian, triangular, banded and packed matrices."""

from ndium import _core
from ndium._core import Array
from ndium.blas._operands import Diagonal, Factor, Side, Triangle

__all__ = [
    "gbmv",
    "gemmt",
    "hbmv",
    "hemm",
    "hemv",
    "her",
    "her2",
    "her2k",
    "herk",
    "hpmv",
    "hpr",
    "hpr2",
    "sbmv",
    "spmv",
    "spr",
    "spr2",
    "symm",
    "symv",
    "syr",
    "syr2",
    "syr2k",
    "syrk",
    "tbmv",
    "tbsv",
    "tpmv",
    "tpsv",
    "trmm",
    "trmv",
    "trsm",
    "trsv",
]


def _run(
    name: str,
    scalars: tuple[complex, complex],
    operands: tuple[Factor, Factor | None, Array],
    triangle: Triangle = "lower",
    side: Side = "left",
    diagonal: Diagonal = "stored",
    above: int = 0,
) -> None:
    _core.structured(name, (triangle, side, diagonal, above), scalars, *operands)


def gbmv(above: int, alpha: complex, a: Factor, x: Array, beta: complex, y: Array, /) -> None:
    """`gemv` for a band that has `above` diagonals above the main one."""
    _run("gbmv", (alpha, beta), (a, x, y), above=above)


def gemmt(triangle: Triangle, alpha: complex, a: Factor, b: Factor, beta: complex, c: Array, /) -> None:
    """`gemm` on one triangle of `c`."""
    _run("gemmt", (alpha, beta), (a, b, c), triangle)


def symv(triangle: Triangle, alpha: complex, a: Array, x: Array, beta: complex, y: Array, /) -> None:
    """`gemv` for one triangle of a symmetric matrix."""
    _run("symv", (alpha, beta), (a, x, y), triangle)


def sbmv(triangle: Triangle, alpha: complex, a: Array, x: Array, beta: complex, y: Array, /) -> None:
    """`gemv` for one triangle of a symmetric band."""
    _run("sbmv", (alpha, beta), (a, x, y), triangle)


def spmv(triangle: Triangle, alpha: complex, a: Array, x: Array, beta: complex, y: Array, /) -> None:
    """`gemv` for one triangle of a packed symmetric matrix."""
    _run("spmv", (alpha, beta), (a, x, y), triangle)


def hemv(triangle: Triangle, alpha: complex, a: Array, x: Array, beta: complex, y: Array, /) -> None:
    """`gemv` for one triangle of a Hermitian matrix."""
    _run("hemv", (alpha, beta), (a, x, y), triangle)


def hbmv(triangle: Triangle, alpha: complex, a: Array, x: Array, beta: complex, y: Array, /) -> None:
    """`gemv` for one triangle of a Hermitian band."""
    _run("hbmv", (alpha, beta), (a, x, y), triangle)


def hpmv(triangle: Triangle, alpha: complex, a: Array, x: Array, beta: complex, y: Array, /) -> None:
    """`gemv` for one triangle of a packed Hermitian matrix."""
    _run("hpmv", (alpha, beta), (a, x, y), triangle)


def syr(triangle: Triangle, alpha: complex, x: Array, a: Array, /) -> None:
    """`a += alpha * outer(x, x)`, on one triangle."""
    _run("syr", (alpha, 1), (x, None, a), triangle)


def syr2(triangle: Triangle, alpha: complex, x: Array, y: Array, a: Array, /) -> None:
    """Adds `alpha * outer(x, y)` and its transpose to `a`, on one triangle."""
    _run("syr2", (alpha, 1), (x, y, a), triangle)


def spr(triangle: Triangle, alpha: complex, x: Array, a: Array, /) -> None:
    """`a += alpha * outer(x, x)`, on a packed triangle."""
    _run("spr", (alpha, 1), (x, None, a), triangle)


def spr2(triangle: Triangle, alpha: complex, x: Array, y: Array, a: Array, /) -> None:
    """Adds `alpha * outer(x, y)` and its transpose to `a`, on a packed triangle."""
    _run("spr2", (alpha, 1), (x, y, a), triangle)


def her(triangle: Triangle, alpha: float, x: Array, a: Array, /) -> None:
    """`a += alpha * outer(x, conj(x))`, on one triangle."""
    _run("her", (alpha, 1), (x, None, a), triangle)


def her2(triangle: Triangle, alpha: complex, x: Array, y: Array, a: Array, /) -> None:
    """Adds `alpha * outer(x, conj(y))` and its adjoint to `a`, on one triangle."""
    _run("her2", (alpha, 1), (x, y, a), triangle)


def hpr(triangle: Triangle, alpha: float, x: Array, a: Array, /) -> None:
    """`a += alpha * outer(x, conj(x))`, on a packed triangle."""
    _run("hpr", (alpha, 1), (x, None, a), triangle)


def hpr2(triangle: Triangle, alpha: complex, x: Array, y: Array, a: Array, /) -> None:
    """Adds `alpha * outer(x, conj(y))` and its adjoint to `a`, on a packed triangle."""
    _run("hpr2", (alpha, 1), (x, y, a), triangle)


def symm(
    side: Side, triangle: Triangle, alpha: complex, a: Array, b: Array, beta: complex, c: Array, /
) -> None:
    """`gemm` for one triangle of a symmetric `a`, which stands on that `side` of `b`."""
    _run("symm", (alpha, beta), (a, b, c), triangle, side)


def hemm(
    side: Side, triangle: Triangle, alpha: complex, a: Array, b: Array, beta: complex, c: Array, /
) -> None:
    """`gemm` for one triangle of a Hermitian `a`, which stands on that `side` of `b`."""
    _run("hemm", (alpha, beta), (a, b, c), triangle, side)


def syrk(triangle: Triangle, alpha: complex, a: Factor, beta: complex, c: Array, /) -> None:
    """`c = alpha * a @ a.T + beta * c`, on one triangle."""
    _run("syrk", (alpha, beta), (a, None, c), triangle)


def syr2k(triangle: Triangle, alpha: complex, a: Factor, b: Factor, beta: complex, c: Array, /) -> None:
    """Adds `alpha * a @ b.T` and its transpose to `beta * c`, on one triangle."""
    _run("syr2k", (alpha, beta), (a, b, c), triangle)


def herk(triangle: Triangle, alpha: float, a: Factor, beta: float, c: Array, /) -> None:
    """`c = alpha * a @ conj(a).T + beta * c`, on one triangle."""
    _run("herk", (alpha, beta), (a, None, c), triangle)


def her2k(triangle: Triangle, alpha: complex, a: Factor, b: Factor, beta: float, c: Array, /) -> None:
    """Adds `alpha * a @ conj(b).T` and its adjoint to `beta * c`, on one triangle."""
    _run("her2k", (alpha, beta), (a, b, c), triangle)


def trmv(triangle: Triangle, diagonal: Diagonal, a: Factor, x: Array, /) -> None:
    """`x = a @ x`, for a triangular matrix."""
    _run("trmv", (1, 0), (a, None, x), triangle, diagonal=diagonal)


def tbmv(triangle: Triangle, diagonal: Diagonal, a: Factor, x: Array, /) -> None:
    """`x = a @ x`, for a triangular band."""
    _run("tbmv", (1, 0), (a, None, x), triangle, diagonal=diagonal)


def tpmv(triangle: Triangle, diagonal: Diagonal, a: Factor, x: Array, /) -> None:
    """`x = a @ x`, for a packed triangle."""
    _run("tpmv", (1, 0), (a, None, x), triangle, diagonal=diagonal)


def trsv(triangle: Triangle, diagonal: Diagonal, a: Factor, x: Array, /) -> None:
    """`x = solve(a, x)`, for a triangular matrix."""
    _run("trsv", (1, 0), (a, None, x), triangle, diagonal=diagonal)


def tbsv(triangle: Triangle, diagonal: Diagonal, a: Factor, x: Array, /) -> None:
    """`x = solve(a, x)`, for a triangular band."""
    _run("tbsv", (1, 0), (a, None, x), triangle, diagonal=diagonal)


def tpsv(triangle: Triangle, diagonal: Diagonal, a: Factor, x: Array, /) -> None:
    """`x = solve(a, x)`, for a packed triangle."""
    _run("tpsv", (1, 0), (a, None, x), triangle, diagonal=diagonal)


def trmm(side: Side, triangle: Triangle, diagonal: Diagonal, alpha: complex, a: Factor, b: Array, /) -> None:
    """Multiplies `b` by `alpha`, and on that `side` by a triangular `a`."""
    _run("trmm", (alpha, 0), (a, None, b), triangle, side, diagonal)


def trsm(side: Side, triangle: Triangle, diagonal: Diagonal, alpha: complex, a: Factor, b: Array, /) -> None:
    """Multiplies `b` by `alpha`, and on that `side` by the inverse of a triangular `a`.

    >>> import ndium
    >>> b = ndium.asarray([[2.0], [9.0]])
    >>> trsm("left", "lower", "stored", 1.0, ndium.asarray([[2.0, 0.0], [1.0, 4.0]]), b)
    >>> b.T
    Array([[1., 2.]])
    """
    _run("trsm", (alpha, 0), (a, None, b), triangle, side, diagonal)
