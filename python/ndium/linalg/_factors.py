"""Factorisations and eigenproblems."""

from typing import Any, Literal, NamedTuple

from ndium import _core
from ndium._core import LU, QR, Array
from ndium._creation import asarray, zeros
from ndium.exceptions import LinAlgError


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class EighResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class QRResult(NamedTuple):
    Q: Array
    R: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


def cholesky(a: Array, /, *, upper: bool = False) -> Array:
    """The lower or upper Cholesky factor, from that triangle of `a`. To solve with it, see `Cholesky`."""
    return _core.cholesky(a, bool(upper))


def qr(a: Array, mode: Literal["reduced", "complete", "r", "raw"] = "reduced") -> Any:
    """`a` as orthonormal columns times an upper triangle. For pivoting, or to solve with it, see `QR`.

    "r" gives the triangle alone. "raw" gives LAPACK's reflections, transposed, and their factors.
    """
    if mode not in ("reduced", "complete", "r", "raw"):
        raise ValueError(f"qr: mode must be 'reduced', 'complete', 'r' or 'raw', not {mode!r}")
    factors, complete = QR(a), mode == "complete"
    if mode == "raw":
        reflections, scales = factors.raw()
        return reflections.mT, scales
    return (
        factors.r() if mode == "r" else QRResult(factors.q(complete=complete), factors.r(complete=complete))
    )


def lu(a: Array, /, *, permute_l: bool = False, p_indices: bool = False) -> tuple[Array, ...]:
    """`p, l, u` such that `a` is `p @ l @ u`, as in SciPy. To solve with it, see `LU`.

    With `p_indices`, `p` is the row of `l @ u` that each row of `a` is. With `permute_l` the result is `p @ l, u`.
    """
    factors = LU(a)
    lower, upper, rows = factors.lower(), factors.upper(), _core.argsort(factors.permutation(), -1, False)
    if permute_l:
        return _core.take_along_axis(lower, rows[..., None], -2), upper
    if p_indices:
        return rows, lower, upper
    p = zeros((*rows.shape, rows.shape[-1]), dtype=lower.real.dtype, device=lower.device)
    _core.put_along_axis(p, rows[..., None], asarray(1, dtype=p.dtype, device=p.device), -1)
    return p, lower, upper


def mirrored(op: str, a: Array) -> Array:
    """The Hermitian matrices that have the lower triangle of `a`."""
    a = asarray(a)
    if a.ndim < 2 or a.shape[-1] != a.shape[-2]:
        raise LinAlgError(f"{op}: a Hermitian matrix must be square, but the shape is {a.shape}")
    below = _core.triangle(a, False, -1)
    return below + below.conj().mT + _core.triangle(_core.triangle(a.real, False, 0), True, 0)


def svd(a: Array, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> Any:
    """`a` as `U * S @ Vh`, with descending singular values. `U` and `Vh` are square if `full_matrices`.

    Without `compute_uv` the result is `S` alone. Of a `hermitian` matrix, only the lower triangle is read.
    """
    a = mirrored("svd", a) if hermitian else a
    return SVDResult(*_core.svd(a, bool(full_matrices))) if compute_uv else _core.svdvals(a)


def svdvals(x: Array, /) -> Array:
    """The singular values, in descending order."""
    return _core.svdvals(x)


def _is_upper(triangle: str) -> bool:
    if triangle not in ("L", "U", "l", "u"):
        raise ValueError(f"UPLO must be 'L' or 'U', not {triangle!r}")
    return triangle in "Uu"


def eigh(a: Array, UPLO: Literal["L", "U"] = "L", *, b: Array | None = None) -> EighResult:
    """The ascending eigenvalues of a Hermitian matrix, and its eigenvectors as columns. One triangle is read.

    With a positive definite `b`, they solve `a @ v == w * (b @ v)`.
    """
    return EighResult(*_core.eigh(a, b, _is_upper(UPLO), True))


def eigvalsh(a: Array, UPLO: Literal["L", "U"] = "L", *, b: Array | None = None) -> Array:
    """The eigenvalues of `eigh` alone."""
    return _core.eigh(a, b, _is_upper(UPLO), False)[0]


def eig(a: Array) -> EigResult:
    """The eigenvalues of any square matrix, and its unit eigenvectors as columns. Both are always complex."""
    return EigResult(*_core.eig(a, True))


def eigvals(a: Array) -> Array:
    """The eigenvalues of `eig` alone."""
    return _core.eig(a, False)[0]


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
