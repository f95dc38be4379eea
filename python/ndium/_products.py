"""The products in the main namespace."""

from ndium import _core
from ndium._core import Array

__all__ = ["matmul", "vecdot"]


def matmul(x1: Array, x2: Array, /) -> Array:
    """`x1 @ x2`: the product of the matrices in the last two axes. The other axes broadcast.

    A vector is a row on the left and a column on the right, and the result then lacks that axis.
    """
    return _core.matmul(x1, x2)


def vecdot(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    """The dot products of the vectors along `axis`, with those of `x1` conjugated. The other axes broadcast."""
    return _core.vecdot(x1, x2, axis)
