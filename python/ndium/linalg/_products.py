"""Products and diagonals, with the standard's signatures."""

import itertools
from collections.abc import Sequence

from ndium import _contraction, _core
from ndium._core import Array
from ndium._creation import asarray
from ndium._types import DTypeLike
from ndium.exceptions import LinAlgError


def matmul(x1: Array, x2: Array, /) -> Array:
    """`x1 @ x2`."""
    return _core.matmul(x1, x2)


def vecdot(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    """The dot products of the vectors along `axis`, with those of `x1` conjugated."""
    return _core.vecdot(x1, x2, axis)


def tensordot(x1: Array, x2: Array, /, *, axes: int | tuple[Sequence[int], Sequence[int]] = 2) -> Array:
    """The sum of products over the last `axes` axes of `x1` and the first of `x2`, or over two lists of axes."""
    return _contraction.tensordot(x1, x2, axes=axes)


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
    return diagonal(x, offset=offset).sum(-1, dtype=dtype)


def multi_dot(arrays: Sequence[Array], *, out: Array | None = None) -> Array:
    """The product of a chain of matrices, in the order that takes the fewest operations. Its ends may be vectors."""
    chain = [asarray(x) for x in arrays]
    if len(chain) < 2:
        raise ValueError(f"multi_dot: there must be at least two arrays, not {len(chain)}")
    if len(chain) == 2:
        product = chain[0].dot(chain[1])
    elif all(x.ndim in (1, 2) for x in chain) and all(x.ndim == 2 for x in chain[1:-1]):
        product = _cheapest(chain)
    else:
        raise LinAlgError(f"multi_dot: the shapes {[x.shape for x in chain]} are not a chain of matrices")
    if out is None:
        return product
    asarray(out, copy=False)[...] = product
    return out


def _cheapest(chain: list[Array]) -> Array:
    sides = [len(chain[0]) if chain[0].ndim == 2 else 1, *map(len, chain[1:])]
    sides.append(chain[-1].shape[1] if chain[-1].ndim == 2 else 1)
    # The cost of the product from `start` up to `end`, and where its last multiplication divides it.
    best = dict.fromkeys(itertools.pairwise(range(len(sides))), (0, 0))
    for length in range(2, len(sides)):
        for start, end in enumerate(range(length, len(sides))):
            best[start, end] = min(
                (best[start, cut][0] + best[cut, end][0] + sides[start] * sides[cut] * sides[end], cut)
                for cut in range(start + 1, end)
            )

    def product(start: int, end: int) -> Array:
        cut = best[start, end][1]
        return _core.matmul(product(start, cut), product(cut, end)) if cut else chain[start]

    return product(0, len(chain))


def matrix_power(a: Array, n: int) -> Array:
    """The product of `n` copies of the matrix, or of its inverse if `n` is negative."""
    a = asarray(a)
    if a.ndim < 2 or a.shape[-1] != a.shape[-2]:
        raise LinAlgError(f"matrix_power: the matrices must be square, but the shape is {a.shape}")
    return _core.matrix_power(a, n)


def expm(x: Array, /) -> Array:
    """The matrix exponential. It is an error if that overflows, or if rounding would leave no digit of it."""
    return _core.expm(x)


def sqrtm(x: Array, /) -> Array:
    """The principal square root. Unlike SciPy's, that of a real matrix is real or an error.

    The matrix may be singular. A negative eigenvalue needs a complex type, and a matrix that has no root, such as
    `[[0, 1], [0, 0]]`, is an error.
    """
    return _core.sqrtm(x)
