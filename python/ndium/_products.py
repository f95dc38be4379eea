"""The products in the main namespace."""

from collections.abc import Sequence

from ndium import _core
from ndium._core import Array

__all__ = ["matmul", "tensordot", "vecdot"]


def matmul(x1: Array, x2: Array, /) -> Array:
    """`x1 @ x2`: the product of the matrices in the last two axes. The other axes broadcast.

    A vector is a row on the left and a column on the right, and the result then lacks that axis.
    """
    return _core.matmul(x1, x2)


def tensordot(x1: Array, x2: Array, /, *, axes: int | tuple[Sequence[int], Sequence[int]] = 2) -> Array:
    """The sum of products over the last `axes` axes of `x1` and the first of `x2`, or over two lists of axes."""
    if isinstance(axes, Sequence):
        own, theirs = axes
        return _core.tensordot(x1, x2, own, theirs)
    if axes < 0:
        raise ValueError(f"tensordot: the number of axes cannot be negative, but it is {axes}")
    return _core.tensordot(x1, x2, range(-axes, 0), range(axes))


def vecdot(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    """The dot products of the vectors along `axis`, with those of `x1` conjugated. The other axes broadcast."""
    return _core.vecdot(x1, x2, axis)
