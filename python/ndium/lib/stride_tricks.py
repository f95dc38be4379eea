"""Views that are made by choosing strides."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray
from ndium._types import Integers
from ndium.exceptions import AxisError

__all__ = ["as_strided", "sliding_window_view"]


def _whole(x: Any) -> Array:
    """The array that `x` is a view of, which may be another library's."""
    while hasattr(base := getattr(x, "base", None), "strides") and hasattr(base, "dtype"):
        x = base
    return asarray(x)


def as_strided(
    x: Array,
    shape: Integers | None = None,
    strides: Integers | None = None,
    subok: bool = False,
    writeable: bool = True,
) -> Array:
    """A view that starts at the first element of `x`, with any `shape`, and `strides` in bytes.

    Unlike NumPy's, it raises ValueError if it would reach outside the array that `x` is a view of, and it is
    read-only if its strides could reach an element twice.

    >>> import ndium
    >>> as_strided(ndium.arange(4), (3, 2), (8, 8))
    Array([[0, 1],
           [1, 2],
           [2, 3]])
    """
    start = asarray(x)
    whole = _whole(x)
    # A list, or memory that had to be copied, has no surroundings.
    whole = whole if start.device == whole.device and _core.may_share_memory(start, whole) else start
    if strides is None and shape is not None and start.is_contiguous():
        extents, strides = _core.broadcast_shapes([shape]), [start.itemsize]
        for extent in extents[:0:-1]:
            strides.insert(0, int(strides[0]) * extent)
        strides = strides[: len(extents)]
    shape, strides = start.shape if shape is None else shape, start.strides if strides is None else strides
    return _core.as_strided(start, whole, shape, strides, bool(writeable))


def _listed(integers: Integers) -> Sequence[SupportsIndex]:
    if isinstance(integers, Sequence):
        return integers
    return list(asarray(integers)) if getattr(integers, "ndim", 0) else [integers]


def sliding_window_view(
    x: Array,
    window_shape: Integers,
    axis: Integers | None = None,
    *,
    subok: bool = False,
    writeable: bool = False,
) -> Array:
    """A view of every window along `axis`, or along all axes. New last axes run through each window.

    It is read-only. `writeable` is refused where the windows overlap.
    """
    op, given, sizes = "sliding_window_view", asarray(x), _listed(window_shape)
    x, axes = given, range(given.ndim) if axis is None else _listed(axis)
    if len(sizes) != len(axes):
        raise ValueError(f"{op}: there are {len(sizes)} sizes for {len(axes)} axes")
    # Negative axes count from the end of the array as it was given.
    for added, (size, along) in enumerate(zip(sizes, map(int, axes), strict=True)):
        if along >= given.ndim:
            raise AxisError(f"{op}: axis {along} is out of range")
        x = _core.windows(x, along - added if along < 0 else along, size)
    if writeable and not (x := _core.as_strided(given, given, x.shape, x.strides, True)).writeable:
        raise ValueError(f"{op}: windows that overlap, or of a read-only array, cannot be writeable")
    return x
