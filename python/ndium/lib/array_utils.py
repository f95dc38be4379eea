"""Checks of axes, and the extent of an array's memory, for those who write functions of arrays."""

from typing import Any

from ndium import _core
from ndium._arguments import axis_index, axis_indices, integers
from ndium._creation import asarray
from ndium._types import ArrayLike

__all__ = ["byte_bounds", "normalize_axis_index", "normalize_axis_tuple"]


def byte_bounds(a: ArrayLike) -> tuple[int, int]:
    """The address of the array's first byte, and the one after its last."""
    x = asarray(a)
    start = _core.address_of(x)
    if x.size == 0:
        return start, start
    reaches = [stride * (extent - 1) for stride, extent in zip(x.strides, x.shape, strict=True)]
    below, above = (sum(end(reach, 0) for reach in reaches) for end in (min, max))
    return start + below, start + above + x.itemsize


def normalize_axis_index(axis: int, ndim: int, msg_prefix: str | None = None) -> int:
    """An axis, counted from the start. It raises AxisError if there is none such."""
    return axis_index(axis, ndim, msg_prefix)


def normalize_axis_tuple(
    axis: Any, ndim: int, argname: str | None = None, allow_duplicate: bool = False
) -> tuple[int, ...]:
    """`normalize_axis_index` of one axis or of several."""
    axes = tuple(axis_index(each, ndim, argname) for each in integers(axis))
    return axes if allow_duplicate else axis_indices(axes, ndim, argname or "axis")
