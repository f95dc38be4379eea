"""Systems, inverses, determinants and least squares."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray, beside, zeros
from ndium.exceptions import LinAlgError
from ndium.linalg._factors import mirrored


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


def solve(a: Array, b: Array) -> Array:
    """The `x` for which `a @ x` is `b`, which is one vector or a batch of matrices.

    If `a` is singular to working precision, `x` is returned only if it does meet `b`.
    """
    return _core.solve(a, b)


def solve_triangular(
    a: Array,
    b: Array,
    /,
    *,
    trans: Literal[0, 1, 2, "N", "T", "C"] = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
) -> Array:
    """`solve` for one triangle of `a`, or with `trans` for its transpose (1 or "T") or adjoint (2 or "C")."""
    if trans not in (0, 1, 2, "N", "T", "C"):
        raise ValueError(f"solve_triangular: trans must be 0, 1, 2, 'N', 'T' or 'C', not {trans!r}")
    if trans in (1, "T"):
        a, lower = asarray(a).mT, not lower
    return _core.solve_triangular(a, b, not lower, bool(unit_diagonal), trans in (2, "C"))


def inv(a: Array) -> Array:
    """The inverse."""
    return _core.inv(a)


def det(a: Array) -> Array:
    """The determinant."""
    return _core.det(a)


def slogdet(a: Array) -> SlogdetResult:
    """The determinant as a sign and the logarithm of its size, which cannot overflow."""
    return SlogdetResult(*_core.slogdet(a))


def tensorsolve(a: Array, b: Array, axes: Sequence[int] | None = None) -> Array:
    """The `x` for which `tensordot(a, x, x.ndim)` is `b`. The `axes` of `a` are first moved to its end."""
    a, b = beside(a, b), beside(b, a)
    if axes is not None:
        a = _core.move_axes(a, axes, range(-len(axes), 0))
    count = math.prod(shape := a.shape[b.ndim :])
    if a.size != count * count or b.size != count:
        raise LinAlgError(f"tensorsolve: the shapes {a.shape} and {b.shape} do not make a square system")
    return _core.solve(a.reshape(count, count), b.reshape(count)).reshape(shape)


def tensorinv(a: Array, ind: int = 2) -> Array:
    """The inverse of `a` as a matrix whose rows are its first `ind` axes. Those come last in the result."""
    a = asarray(a)
    if ind <= 0:
        raise ValueError(f"tensorinv: ind must be above 0, not {ind}")
    rows, columns = a.shape[:ind], a.shape[ind:]
    return _core.inv(a.reshape(math.prod(rows), math.prod(columns))).reshape(columns + rows)


def lstsq(a: Array, b: Array, rcond: float | None = None) -> tuple[Array, Array, Array, Array]:
    """The shortest `x` among those that make `b - a @ x` shortest, with NumPy's other three results.

    They are the squared residuals, the rank and the singular values. For a single matrix, the residuals
    are empty unless it is tall and of full rank.

    By default, a column that is only rounding error beside the longest counts as zero, and rank is judged after
    scaling the others to one length, so a polynomial fit keeps its digits. A given `rcond` is NumPy's: singular
    values of `a` up to that fraction of the greatest count as zero, and one outside (0, 1) stands for 2 ** -53.
    Where rounding would spoil the fit of the shortest `x`, it is the shortest with the columns scaled.
    """
    a = asarray(a)
    if rcond is not None and (rcond <= 0 or rcond >= 1):
        rcond = 2.0**-53
    solution, residual, rank = _core.lstsq(a, b, rcond)
    if a.ndim == 2:
        rows, columns = a.shape
        is_overdetermined = rows > columns and int(rank) == columns
        residual = residual.ravel() if is_overdetermined else zeros(0, dtype=residual.dtype, device=a.device)
    return solution, residual * residual, rank.astype("int32"), _core.svdvals(a)


def _tolerance(given: Any, a: Array) -> Any:
    """A list of tolerances, one for each matrix, goes to their device."""
    return beside(given, a) if isinstance(given, list | tuple) else given


def pinv(
    a: Array,
    rcond: float | Array | None = None,
    hermitian: bool = False,
    *,
    rtol: float | Array | None = None,
) -> Array:
    """The pseudo-inverse. Singular values up to `rtol`, or `rcond`, times the greatest count as zero.

    By default that is the type's epsilon times the longer side, up to the root of epsilon. Of a `hermitian`
    matrix, only the lower triangle is read.
    """
    if rcond is not None and rtol is not None:
        raise ValueError("pinv: rcond and rtol are two names for one tolerance, so give only one")
    return _core.pinv(
        mirrored("pinv", a) if hermitian else a, _tolerance(rtol if rcond is None else rcond, a)
    )


def matrix_rank(
    A: Array, tol: float | Array | None = None, hermitian: bool = False, *, rtol: float | Array | None = None
) -> Array:
    """The number of singular values above `tol`, or without that of those which `pinv` keeps."""
    if tol is not None and rtol is not None:
        raise ValueError("matrix_rank: give tol or rtol, but not both")
    a = asarray(A)
    if a.ndim < 2:
        return a.any().astype("int64")
    a = mirrored("matrix_rank", a) if hermitian else a
    if tol is None:
        return _core.matrix_rank(a, _tolerance(rtol, a))
    return (_core.svdvals(a) > beside(tol, a)[..., None]).sum(-1)
