"""Sliding windows, and labels as vectors."""

from collections.abc import Sequence
from typing import SupportsIndex

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray
from ndium._dtypes import float64
from ndium._types import DTypeLike, Integers
from ndium.exceptions import AxisError

__all__ = [
    "one_hot",
    "sliding_window_view",
]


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


def one_hot(x: Array, /, num_classes: int | None = None, *, dtype: DTypeLike = float64) -> Array:
    """Each label as a one among zeros, along a new last axis. A label that is out of range is an error."""
    return _core.one_hot(x, num_classes, dtype)
