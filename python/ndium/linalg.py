"""Linear algebra on the matrices in the last two axes. Any axes before those are a batch.

Integers are solved as float64. A matrix that holds NaN or infinity, or is singular or indefinite where
that matters, raises LinAlgError, which names its index in the batch.

>>> import ndium
>>> a = ndium.asarray([[4.0, 2.0], [2.0, 5.0]])
>>> solve(a, ndium.asarray([8.0, 12.0]))
Array([1., 2.])
>>> cholesky(a)
Array([[2., 0.],
       [1., 2.]])
>>> eigh(ndium.asarray([[2.0, 1.0], [1.0, 2.0]])).eigenvalues
Array([1., 3.])
>>> svdvals(ndium.asarray([[0.0, 3.0], [4.0, 0.0]]))
Array([4., 3.])
>>> vector_norm(ndium.asarray([3.0, 4.0]))
float64(5.0)
"""

from typing import Literal, NamedTuple, TypeAlias

from ndium import _core, _statistics
from ndium._contraction import tensordot
from ndium._core import LU, QR, Array, Cholesky
from ndium._creation import asarray, zeros
from ndium._dtypes import finfo
from ndium._manipulation import matrix_transpose
from ndium._products import matmul, vecdot
from ndium._searching import argsort
from ndium._selection import put_along_axis, take_along_axis
from ndium._types import DTypeLike, Integers
from ndium.exceptions import LinAlgError

__all__ = [
    "LU",
    "QR",
    "Cholesky",
    "LinAlgError",
    "cholesky",
    "cond",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "expm",
    "inv",
    "lstsq",
    "lu",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "norm",
    "outer",
    "pca",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "solve_triangular",
    "sqrtm",
    "svd",
    "svdvals",
    "tensordot",
    "trace",
    "vecdot",
    "vector_norm",
]

MatrixOrder: TypeAlias = float | Literal["fro", "nuc"]


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def cross(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    """The cross products of the vectors along `axis`, which has extent 3."""
    return _core.cross(x1, x2, axis)


def outer(x1: Array, x2: Array, /) -> Array:
    """The product of each element of one vector with each of another."""
    return _core.outer(x1, x2)


def diagonal(x: Array, /, *, offset: int = 0) -> Array:
    """A read-only view of the diagonal that lies `offset` above the main one."""
    return _core.diagonal(x, offset)


def trace(x: Array, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    """The sum of that diagonal."""
    return _statistics.sum(diagonal(x, offset=offset), axis=-1, dtype=dtype)


def solve(x1: Array, x2: Array, /) -> Array:
    """The `x` for which `x1 @ x` is `x2`, which is one vector or a batch of matrices.

    If `x1` is singular to working precision, `x` is returned only if it does meet `x2`.
    """
    return _core.solve(x1, x2)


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
        a, lower = matrix_transpose(a), not lower
    return _core.solve_triangular(a, b, not lower, bool(unit_diagonal), trans in (2, "C"))


def inv(x: Array, /) -> Array:
    """The inverse."""
    return _core.inv(x)


def det(x: Array, /) -> Array:
    """The determinant."""
    return _core.det(x)


def slogdet(x: Array, /) -> SlogdetResult:
    """The determinant as a sign and the logarithm of its size, which cannot overflow."""
    return SlogdetResult(*_core.slogdet(x))


def cholesky(x: Array, /, *, upper: bool = False) -> Array:
    """The lower or upper Cholesky factor, from that triangle of `x`. To solve with it, see `Cholesky`."""
    return _core.cholesky(x, bool(upper))


def qr(x: Array, /, *, mode: Literal["reduced", "complete"] = "reduced") -> QRResult:
    """`x` as orthonormal columns times an upper triangle. For pivoting, or to solve with it, see `QR`."""
    if mode not in ("reduced", "complete"):
        raise ValueError(f"qr: mode must be 'reduced' or 'complete', not {mode!r}")
    factors, complete = QR(x), mode == "complete"
    return QRResult(factors.q(complete=complete), factors.r(complete=complete))


def lu(a: Array, /, *, permute_l: bool = False, p_indices: bool = False) -> tuple[Array, ...]:
    """`p, l, u` such that `a` is `p @ l @ u`, as in SciPy. To solve with it, see `LU`.

    With `p_indices`, `p` is the row of `l @ u` that each row of `a` is. With `permute_l` the result is `p @ l, u`.
    """
    factors = LU(a)
    lower, upper, rows = factors.lower(), factors.upper(), argsort(factors.permutation())
    if permute_l:
        return take_along_axis(lower, rows[..., None], axis=-2), upper
    if p_indices:
        return rows, lower, upper
    p = zeros((*rows.shape, rows.shape[-1]), dtype=finfo(lower).dtype, device=lower.device)
    put_along_axis(p, rows[..., None], 1)
    return p, lower, upper


def svd(x: Array, /, *, full_matrices: bool = True) -> SVDResult:
    """`x` as `U * S @ Vh`, with descending singular values. `U` and `Vh` are square if `full_matrices`."""
    return SVDResult(*_core.svd(x, bool(full_matrices)))


def svdvals(x: Array, /) -> Array:
    """The singular values, in descending order."""
    return _core.svdvals(x)


def _is_upper(triangle: str) -> bool:
    if triangle not in ("L", "U"):
        raise ValueError(f"UPLO must be 'L' or 'U', not {triangle!r}")
    return triangle == "U"


def eigh(x: Array, /, *, b: Array | None = None, UPLO: Literal["L", "U"] = "L") -> EigResult:
    """The ascending eigenvalues of a Hermitian matrix, and its eigenvectors as columns. One triangle is read.

    With a positive definite `b`, they solve `x @ v == w * (b @ v)`.
    """
    return EigResult(*_core.eigh(x, b, _is_upper(UPLO), True))


def eigvalsh(x: Array, /, *, b: Array | None = None, UPLO: Literal["L", "U"] = "L") -> Array:
    """The eigenvalues of `eigh` alone."""
    return _core.eigh(x, b, _is_upper(UPLO), False)[0]


def eig(x: Array, /) -> EigResult:
    """The eigenvalues of any square matrix, and its unit eigenvectors as columns. Both are always complex."""
    return EigResult(*_core.eig(x, True))


def eigvals(x: Array, /) -> Array:
    """The eigenvalues of `eig` alone."""
    return _core.eig(x, False)[0]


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
    return solution, residual * residual, rank, svdvals(a)


def pinv(x: Array, /, *, rtol: float | Array | None = None) -> Array:
    """The pseudo-inverse. Singular values up to `rtol` times the greatest count as zero.

    By default `rtol` is the type's epsilon times the longer side, up to the root of epsilon.
    """
    return _core.pinv(x, rtol)


def matrix_rank(x: Array, /, *, rtol: float | Array | None = None) -> Array:
    """The number of singular values that do not count as zero, as in `pinv`."""
    return _core.matrix_rank(x, rtol)


def cond(x: Array, p: MatrixOrder | None = None) -> Array:
    """The norm of the matrix times that of its inverse, or infinity if it has none. The default is the 2-norm."""
    return _core.cond(x, 2 if p is None else p)


def matrix_power(x: Array, n: int, /) -> Array:
    """The product of `n` copies of the matrix, or of its inverse if `n` is negative."""
    return _core.matrix_power(x, n)


def expm(x: Array, /) -> Array:
    """The matrix exponential. It is an error if that overflows, or if rounding would leave no digit of it."""
    return _core.expm(x)


def sqrtm(x: Array, /) -> Array:
    """The principal square root. Unlike SciPy's, that of a real matrix is real or an error.

    The matrix may be singular. A negative eigenvalue needs a complex type, and a matrix that has no root, such as
    `[[0, 1], [0, 0]]`, is an error.
    """
    return _core.sqrtm(x)


class PCAResult(NamedTuple):
    mean: Array
    components: Array
    variances: Array
    ratios: Array

    def transform(self, points: Array, /) -> Array:
        """The coordinates of each row of `points` along the components."""
        return (points - self.mean) @ self.components.mT


def pca(x: Array, /, n_components: int) -> PCAResult:
    """The mean of the rows of `x`, their principal components as rows, and the variance along each with its share."""
    return PCAResult(*_core.pca(x, n_components))


def vector_norm(
    x: Array, /, *, axis: Integers | None = None, keepdims: bool = False, ord: float = 2
) -> Array:
    """The `ord`-norm over some axes, or all. It neither overflows nor underflows on the way."""
    return _core.vector_norm(x, ord, axis, bool(keepdims))


def matrix_norm(x: Array, /, *, keepdims: bool = False, ord: MatrixOrder | None = "fro") -> Array:
    """A norm of each matrix: "fro", "nuc", or plus or minus 1, 2 or inf."""
    norms = _core.matrix_norm(x, "fro" if ord is None else ord)
    return norms[..., None, None] if keepdims else norms


def norm(
    x: Array,
    ord: MatrixOrder | None = None,
    axis: int | tuple[int, int] | None = None,
    keepdims: bool = False,
) -> Array:
    """NumPy's `norm`: that of vectors over one axis, or of matrices over two. By default, the length of all of `x`."""
    x = asarray(x)
    if ord is None:
        return vector_norm(x, axis=axis, keepdims=keepdims)
    axes = tuple(range(x.ndim)) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    if len(axes) == 1 and not isinstance(ord, str):
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=ord)
    if len(axes) != 2:
        raise ValueError(f"norm: order {ord!r} is not defined over {len(axes)} axes")
    norms = _core.matrix_norm(_core.move_axes(x, axes, (-2, -1)), ord)
    return _core.expand_dims(norms, axes) if keepdims else norms
