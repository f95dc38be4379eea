"""Diagonals, triangles, and matrices with a pattern."""

from collections.abc import Callable
from typing import Any

from ndium import _core
from ndium._arguments import WEAK
from ndium._core import Array
from ndium._creation import asarray, beside, ones, placed
from ndium._dtypes import float64, int64, result_type
from ndium._manipulation import flattened, resize
from ndium._orders import is_fortran
from ndium._ranges import arange
from ndium._types import ArrayLike, DeviceLike, DTypeLike

__all__ = [
    "diag",
    "diag_indices",
    "diag_indices_from",
    "diagflat",
    "diagonal",
    "eye",
    "fill_diagonal",
    "identity",
    "mask_indices",
    "trace",
    "tri",
    "tril",
    "tril_indices",
    "tril_indices_from",
    "triu",
    "triu_indices",
    "triu_indices_from",
    "vander",
]


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = None,
    order: str = "C",
    *,
    device: DeviceLike | None = None,
    like: object = None,
) -> Array:
    """An `N` by `M` matrix with ones on the diagonal that lies `k` above the main one, and zeros elsewhere."""
    matrix = _core.eye(
        (N, N if M is None else M), k, float64 if dtype is None else dtype, placed(device, like)
    )
    return _core.to_order(matrix, "F") if is_fortran("eye", order) else matrix


def identity(n: int, dtype: DTypeLike | None = None, *, like: object = None) -> Array:
    """The square `eye`."""
    return eye(n, dtype=dtype, like=like)


def diag(v: ArrayLike, k: int = 0) -> Array:
    """A matrix with the vector `v` on its diagonal `k`, or a read-only view of that diagonal of a matrix."""
    x = asarray(v)
    if x.ndim not in (1, 2):
        raise ValueError(f"diag: the array must be a vector or a matrix, not of shape {x.shape}")
    return _core.diag(x, k) if x.ndim == 1 else _core.diagonal(x, k)


def diagflat(v: ArrayLike, k: int = 0) -> Array:
    """A matrix with the flattened `v` on its diagonal `k`."""
    return _core.diag(flattened(asarray(v)), k)


def diagonal(a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A read-only view of a diagonal over two axes, which becomes the last axis."""
    return _core.diagonal(_core.move_axes(asarray(a), (axis1, axis2), (-2, -1)), offset)


def trace(
    a: ArrayLike,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike | None = None,
    out: Any = None,
) -> Array:
    """The sum of `diagonal`."""
    elements = diagonal(a, offset, axis1, axis2)
    if dtype is None and out is not None:
        dtype = result_type(elements, out)
    return _core.deliver(elements.sum(-1, dtype=dtype), out, "unsafe")


def fill_diagonal(a: Array, val: ArrayLike, wrap: bool = False) -> None:
    """Overwrites the main diagonal with `val`, which repeats. With `wrap`, that of a tall matrix starts again."""
    x = _core.written("fill_diagonal", a)
    if x.ndim != 2:
        _expect_cube("fill_diagonal", x)
    elif type(val) in WEAK and not wrap and x.shape[0] == x.shape[1]:
        _core.einsum("ii->i", [x])[...] = val
        return
    values = beside(val, x, x.dtype)
    if values.size == 0 or x.size == 0:
        return
    if wrap and x.ndim == 2:
        flat = arange(0, x.size, x.shape[1] + 1, device=x.device)
        x[flat // x.shape[1], flat % x.shape[1]] = resize(values, flat.size)
    else:
        elements = _core.einsum("i" * x.ndim + "->i", [x[(slice(min(x.shape)),) * x.ndim]])
        elements[...] = resize(values, elements.size) if values.ndim else values


def _expect_cube(name: str, x: Array) -> None:
    if x.ndim < 2 or len(set(x.shape)) > 1:
        raise ValueError(
            f"{name}: there must be two axes or more, of equal length, but the shape is {x.shape}"
        )


def diag_indices(n: int, ndim: int = 2) -> tuple[Array, ...]:
    """The index of the main diagonal of an array with `ndim` axes of length `n`."""
    return (arange(n),) * ndim


def diag_indices_from(arr: ArrayLike) -> tuple[Array, ...]:
    """`diag_indices` for this array."""
    _expect_cube("diag_indices_from", x := asarray(arr))
    return (arange(len(x), device=x.device),) * x.ndim


def tri(
    N: int, M: int | None = None, k: int = 0, dtype: DTypeLike | None = None, *, like: object = None
) -> Array:
    """A matrix with ones on and below the diagonal that lies `k` above the main one, and zeros above."""
    one = ones((), dtype=dtype, device=placed(None, like))
    return tril(_core.broadcast_to(one, (N, N if M is None else M)), k)


def _triangle(m: ArrayLike, upper: bool, k: int) -> Array:
    """A vector stands for the square matrix that has it in every row."""
    x = asarray(m)
    return _core.triangle(_core.broadcast_to(x, x.shape * 2) if x.ndim == 1 else x, upper, k)


def tril(m: ArrayLike, k: int = 0) -> Array:
    """A copy with zeros above the diagonal of each matrix that lies `k` above the main one."""
    return _triangle(m, False, k)


def triu(m: ArrayLike, k: int = 0) -> Array:
    """A copy with zeros below the diagonal of each matrix that lies `k` above the main one."""
    return _triangle(m, True, k)


def _indices(
    shape: tuple[int, ...], upper: bool, k: int, device: DeviceLike | None = None
) -> tuple[Array, ...]:
    if len(shape) != 2:
        raise ValueError(f"the indices of a triangle need a matrix, not the shape {shape}")
    return tuple(_core.nonzero(_core.triangle(ones(shape, dtype=bool, device=device), upper, k)))


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    """The rows and the columns of the elements that `tril` keeps of an `n` by `m` matrix."""
    return _indices((n, n if m is None else m), False, k)


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Array, ...]:
    """The rows and the columns of the elements that `triu` keeps of an `n` by `m` matrix."""
    return _indices((n, n if m is None else m), True, k)


def tril_indices_from(arr: Array, k: int = 0) -> tuple[Array, ...]:
    """`tril_indices` for this matrix."""
    return _indices((x := asarray(arr)).shape, False, k, x.device)


def triu_indices_from(arr: Array, k: int = 0) -> tuple[Array, ...]:
    """`triu_indices` for this matrix."""
    return _indices((x := asarray(arr)).shape, True, k, x.device)


def mask_indices(n: int, mask_func: Callable[[Array, int], Array], k: int = 0) -> tuple[Array, ...]:
    """The positions in a square matrix that `mask_func(ones, k)` keeps, where that is a function like `triu`."""
    return tuple(_core.nonzero(mask_func(ones((n, n), dtype=int64), k)))


def vander(x: ArrayLike, N: int | None = None, increasing: bool = False) -> Array:
    """The matrix whose columns are the powers of a vector, from `N - 1` down to 0, or with `increasing` upwards."""
    vector = asarray(x)
    if vector.ndim != 1:
        raise ValueError(f"vander: expected a vector, not the shape {vector.shape}")
    count = len(vector) if N is None else N
    factors = _core.broadcast_to(vector[:, None], (len(vector), count))[:, 1:]
    powers = _core.cumulative("prod", factors, 1, result_type(vector, int64), True)[:, :count]
    return powers if increasing else _core.to_order(powers[:, ::-1], "C")
