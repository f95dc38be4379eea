"""Making, multiplying, reading and writing sparse matrices."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal

from ndium import _core
from ndium._core import Array, SparseMatrix
from ndium._creation import asarray
from ndium._types import DeviceLike, DTypeLike
from ndium.blas._operands import Modified
from ndium.sparse._arrays import as_sparse, is_any_sparse, sparray, wrap


def diags_array(
    diagonals: Any,
    /,
    *,
    offsets: int | Sequence[int] = 0,
    shape: tuple[int, int] | None = None,
    format: str | None = None,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> sparray:
    """A matrix, CSR by default, with each vector on the diagonal that lies its offset above the main one.

    A single number is repeated along its diagonal. Without a shape, the first diagonal fills a square matrix.
    """
    if asarray(offsets).ndim == 0:
        if any(extent > 1 for extent in asarray(diagonals).shape[:-1]):
            raise ValueError("diags_array: several diagonals need a list of offsets")
        diagonals, offsets = [asarray(diagonals).ravel()], [int(offsets)]  # type: ignore[arg-type]
    shifts, vectors = asarray(offsets).tolist(), [asarray(vector, device=device) for vector in diagonals]
    if len(shifts) != len(vectors) or not vectors:
        raise ValueError(f"diags_array: there are {len(vectors)} diagonals for {len(shifts)} offsets")
    common = _core.DType(dtype or _core.result_type([*vectors, 0.0]))
    extents = shape or (vectors[0].size + abs(shifts[0]),) * 2
    return wrap(
        SparseMatrix.from_diagonals(
            format or "csr", extents, [(k, v.astype(common)) for k, v in zip(shifts, vectors, strict=True)]
        )
    )


def eye_array(
    m: int,
    n: int | None = None,
    *,
    k: int = 0,
    dtype: DTypeLike = "float64",
    format: str | None = None,
    device: DeviceLike | None = None,
) -> sparray:
    """A matrix, CSR by default, with ones on the diagonal that lies `k` above the main one."""
    return diags_array(
        1, offsets=k, shape=(m, m if n is None else n), format=format, dtype=dtype, device=device
    )


def kron(a: Any, b: Any, format: str | None = None) -> sparray:
    """The Kronecker product: a copy of `b` for each element of `a`, scaled by it."""
    product = as_sparse(a)._combine("kron", b)
    return product.asformat(format or product.format)


def gemm(alpha: complex, a: Any, b: Array, beta: complex, c: Array, /) -> None:
    """`c = alpha * a @ b + beta * c`, in place, for dense `b` and `c` of the type of `a`.

    The sparse `a` may be wrapped in `blas.Transpose`, `blas.Conj` or `blas.Adjoint`.
    """
    matrix, transposed, conjugated = a if isinstance(a, Modified) else (a, False, False)
    raw = as_sparse(matrix)._raw
    (raw.transposed() if transposed else raw).gemm(alpha, conjugated, b, beta, c)


def load_npz(file: str | PathLike[str]) -> sparray:
    """Reads what SciPy's `save_npz` writes. DIA becomes COO, BSR becomes CSR, and integers become float64."""
    return wrap(_core.read_sparse_npz(file))


def save_npz(file: str | PathLike[str], matrix: Any, compressed: bool = True) -> None:
    """Writes what SciPy's `load_npz` reads, under exactly this name."""
    _core.write_sparse_npz(file, as_sparse(matrix)._raw, bool(compressed))


def mmread(source: str | PathLike[str]) -> Any:
    """Reads a Matrix Market file, packed with gzip or not: a `coo_array`, or for the array layout a dense one."""
    content = _core.read_market(source)
    return content if isinstance(content, Array) else wrap(content)


def mmwrite(
    target: str | PathLike[str],
    a: Any,
    comment: str = "",
    field: Literal["pattern"] | None = None,
    *,
    symmetry: Literal["general", "symmetric", "skew-symmetric", "hermitian"] = "general",
) -> None:
    """Writes a sparse or dense matrix as a Matrix Market file, packed with gzip if the name ends in `.gz`.

    With a symmetry, only the lower triangle is written, and a matrix that lacks it raises ValueError.
    """
    if field not in (None, "pattern"):
        raise ValueError(
            f"mmwrite: the field follows from the dtype, unless it is 'pattern'; it cannot be {field!r}"
        )
    _core.write_market(
        target, as_sparse(a)._raw if is_any_sparse(a) else a, comment, field == "pattern", symmetry
    )
