"""Factorisations, and the solvers that rest on them."""

from collections.abc import Callable, Mapping
from typing import Any, Self

from ndium import _core
from ndium._core import Array, DType
from ndium._creation import asarray
from ndium._manipulation import concat
from ndium.sparse._arrays import as_sparse, csc_array, is_any_sparse, sparray

# How many elements of the solution are dense at once, when it is wanted sparse.
_DENSE_ELEMENTS = 1 << 22


def _right_side(b: Any, dtype: DType) -> Array:
    """`b`, dense and in the type of the solution."""
    array = as_sparse(b).toarray() if is_any_sparse(b) else asarray(b)
    return asarray(array, dtype=_core.result_type([dtype, array.dtype]))


def _check_ordering(permc_spec: str | None) -> None:
    names = ("COLAMD", "MMD_ATA", "MMD_AT_PLUS_A", "NATURAL")
    if permc_spec is not None and str(permc_spec).upper() not in names:
        raise ValueError(f"permc_spec must be one of {names}, not {permc_spec!r}")


class Factors:
    """A factored sparse matrix, from `splu`, `cholesky` or `qr`. It has the matrix's `shape` and `dtype`.

    A pickle holds the matrix, which is factored again when it is loaded.
    """

    __slots__ = ("_raw", "_source", "dtype", "shape")

    def __init__(self, function: str, A: Any, /) -> None:
        a = as_sparse(A)
        self._raw = _core.SparseFactors(function, a._raw)
        self._source = function, a
        self.shape: tuple[int, int] = a.shape
        self.dtype: DType = a.dtype

    def solve(self, rhs: Any, trans: str = "N") -> Array:
        """Solves `A @ x = rhs` for a vector, or for each column of a matrix.

        With `trans` "T" or "H", the matrix is transposed, or conjugated as well. A tall system is solved by least
        squares, and a wide one for the shortest `x`.
        """
        b = _right_side(rhs, self.dtype)
        if trans not in ("N", "T", "H"):
            raise ValueError(f"trans must be 'N', 'T' or 'H', not {trans!r}")
        if trans == "T" and self.dtype.kind == "c":
            return self._raw.solve(b.conj(), True).conj()
        return self._raw.solve(b, trans != "N")

    def __reduce__(self) -> tuple[type[Self], tuple[str, sparray]]:
        return type(self), self._source

    def __repr__(self) -> str:
        return f"Factors(shape={self.shape}, dtype={self.dtype})"


def splu(
    A: Any,
    permc_spec: str | None = None,
    diag_pivot_thresh: float | None = None,
    relax: int | None = None,
    panel_size: int | None = None,
    options: Mapping[str, object] | None = None,
) -> Factors:
    """Factors a square matrix by LU. One that is not finite, or has a pivot of zero, raises LinAlgError.

    If it is singular to working precision, `solve` raises unless its solution does meet the right side.

    The other arguments tune SciPy's SuperLU. They do not change a solution, and are ignored.

    >>> splu([[2.0, 1.0], [4.0, 4.0]]).solve([4, 12])
    Array([1., 2.])
    """
    _check_ordering(permc_spec)
    return Factors("splu", A)


def cholesky(A: Any) -> Factors:
    """Factors a Hermitian matrix, with both triangles stored. One that is not positive definite raises LinAlgError."""
    return Factors("cholesky", A)


def qr(A: Any) -> Factors:
    """Factors a matrix of any shape, for least squares. One of less than full rank raises LinAlgError.

    A square matrix is judged as by `splu`.

    >>> qr([[1.0, 0.0], [0.0, 0.0], [0.0, 2.0]]).solve([1, 3, 8])
    Array([1., 4.])
    """
    return Factors("qr", A)


def factorized(A: Any) -> Callable[[Any], Array]:
    """A function that solves `A @ x = b` for any `b`, by the factors that `spsolve` would use."""
    return Factors("factorized", A).solve


def _solve_sparse(a: sparray, b: sparray) -> sparray:
    """Solves a few columns at a time, so that memory follows the entries of the solution."""
    factors, columns = Factors("factorized", a), b.tocsc()
    step = max(1, _DENSE_ELEMENTS // max(1, a.shape[0]))
    starts = range(0, max(1, b.shape[1]), step)
    blocks = [csc_array(factors.solve(columns[:, start : start + step])).tocoo() for start in starts]
    data, row = concat([block.data for block in blocks]), concat([block.row for block in blocks])
    col = concat([block.col.astype("int64") + start for block, start in zip(blocks, starts, strict=True)])
    return csc_array((data, (row.astype("int64"), col)), shape=b.shape).asformat(b.format)


def spsolve(A: Any, b: Any, permc_spec: str | None = None, use_umfpack: bool = True) -> Any:
    """Solves `A @ x = b`: by Cholesky if `A` is Hermitian and positive definite, and otherwise as `splu` does.

    As in SciPy, a single column gives a vector, and several sparse ones a sparse matrix. The other arguments are
    ignored.
    """
    _check_ordering(permc_spec)
    a = as_sparse(A)
    if is_any_sparse(b) and b.shape[1:] != (1,):
        return _solve_sparse(a, as_sparse(b))
    dense = _right_side(b, a.dtype)
    return _core.spsolve(a._raw, dense[:, 0] if dense.shape[1:] == (1,) else dense)


def spsolve_triangular(
    A: Any,
    b: Any,
    lower: bool = True,
    overwrite_A: bool = False,
    overwrite_b: bool = False,
    unit_diagonal: bool = False,
) -> Array:
    """Solves `A @ x = b`, reading only one triangle of `A`. Nothing is ever overwritten."""
    a = as_sparse(A)
    dense = _right_side(b, a.dtype)
    return _core.spsolve_triangular(a._raw.cast(dense.dtype), dense, bool(lower), bool(unit_diagonal))
