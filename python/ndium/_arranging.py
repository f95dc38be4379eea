"""Padding, splitting, turning, and arrays that are built around others."""

import itertools
from collections.abc import Sequence
from typing import Literal, SupportsIndex

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray, full
from ndium._dtypes import float64
from ndium._types import DTypeLike, Integers
from ndium.exceptions import AxisError

__all__ = ["array_split", "diag", "one_hot", "pad", "rot90", "sliding_window_view", "split"]


def pad(
    x: Array,
    /,
    pad_width: int | Sequence[int] | Sequence[Sequence[int]],
    mode: Literal["constant", "edge", "reflect", "symmetric", "wrap"] = "constant",
    *,
    constant_values: complex = 0,
) -> Array:
    """A copy with margins. `pad_width` is one width, or a pair for before and after, or such a pair for each axis.

    >>> pad(asarray([1, 2, 3]), (2, 1), "reflect")
    Array([3, 2, 1, 2, 3, 2])
    """
    x, widths = asarray(x), asarray(pad_width)
    if widths.ndim > 2 or widths.shape[-1:] not in ((), (1,), (2,)):
        raise ValueError(f"pad: the widths must be pairs, not of shape {widths.shape}")
    pairs = _core.broadcast_to(widths, (widths.shape[0] if widths.ndim == 2 else 1, 2)).tolist()
    return _core.pad(x, pairs, mode, full((), constant_values, dtype=x.dtype))


def array_split(x: Array, /, indices_or_sections: Integers, axis: int = 0) -> list[Array]:
    """Views of the pieces between positions along `axis`, or of so many pieces that are as equal as can be."""
    x, cuts = asarray(x), asarray(indices_or_sections)
    if cuts.ndim == 0:
        return _core.split(x, axis, cuts.tolist())
    first = _core.move_axes(x, axis, 0)
    ends = itertools.pairwise([None, *cuts.tolist(), None])
    return [_core.move_axes(first[start:end], 0, axis) for start, end in ends]


def split(x: Array, /, indices_or_sections: Integers, axis: int = 0) -> list[Array]:
    """`array_split`, except that a number of pieces must divide the axis."""
    pieces = array_split(x, indices_or_sections, axis)
    if asarray(indices_or_sections).ndim == 0 and pieces[0].shape[axis] != pieces[-1].shape[axis]:
        raise ValueError(f"split: axis {axis} cannot be cut in {len(pieces)} equal pieces; use `array_split`")
    return pieces


def rot90(x: Array, /, k: int = 1, axes: tuple[int, int] = (0, 1)) -> Array:
    """A view that is turned by `k` quarter turns, from the first of the two axes towards the second."""
    first, second = axes
    return _core.rot90(x, k, first, second)


def sliding_window_view(x: Array, /, window_shape: Integers, axis: Integers | None = None) -> Array:
    """A read-only view of every window along `axis`, or along all axes. New last axes run through each window."""
    x, sizes = asarray(x), _listed(window_shape)
    axes = range(x.ndim) if axis is None else _listed(axis)
    if len(sizes) != len(axes):
        raise ValueError(f"sliding_window_view: there are {len(sizes)} sizes for {len(axes)} axes")
    # Negative axes count from the end of the array as it was given.
    for added, (size, along) in enumerate(zip(sizes, map(int, axes), strict=True)):
        if along >= x.ndim - added:
            raise AxisError(f"sliding_window_view: axis {along} is out of range")
        x = _core.windows(x, along - added if along < 0 else along, size)
    return x


def _listed(integers: Integers) -> Sequence[SupportsIndex]:
    return integers if isinstance(integers, Sequence) else [integers]


def diag(x: Array, /, k: int = 0) -> Array:
    """A matrix with the vector `x` on its diagonal `k`, or a read-only view of that diagonal of a matrix."""
    x = asarray(x)
    if x.ndim not in (1, 2):
        raise ValueError(f"diag: the array must be a vector or a matrix, not of shape {x.shape}")
    return _core.diag(x, k) if x.ndim == 1 else _core.diagonal(x, k)


def one_hot(x: Array, /, num_classes: int | None = None, *, dtype: DTypeLike = float64) -> Array:
    """Each label as a one among zeros, along a new last axis. A label that is out of range is an error."""
    return _core.one_hot(x, num_classes, dtype)
