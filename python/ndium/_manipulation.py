"""Views, and arrays that join, repeat or choose the elements of others."""

import operator
from collections.abc import Sequence

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray, beside
from ndium._types import Integers, Operand

__all__ = [
    "broadcast_arrays",
    "broadcast_shapes",
    "broadcast_to",
    "concat",
    "expand_dims",
    "flip",
    "matrix_transpose",
    "may_share_memory",
    "moveaxis",
    "permute_dims",
    "put_along_axis",
    "repeat",
    "reshape",
    "roll",
    "squeeze",
    "stack",
    "take",
    "take_along_axis",
    "tile",
    "unstack",
]


def reshape(x: Array, /, shape: Integers, *, copy: bool | None = None) -> Array:
    """The same elements, in C order, with another shape. One extent may be -1.

    It is a view if strides can express that. `copy=True` always copies, and `copy=False` raises
    ValueError if it would have to.
    """
    return _core.reshape(x, shape, copy)


def flattened(x: Array) -> Array:
    return _core.reshape(x, -1, None)


def axes_in_order(x: Array, order: str | None) -> list[int]:
    """The axes from the slowest to the fastest, in one of NumPy's orders: "C", "F", "A" or "K"."""
    axes, letter = list(range(x.ndim)), "C" if order is None else str(order).upper()
    if letter not in ("C", "F", "A", "K"):
        raise ValueError(f"the order must be 'C', 'F', 'A' or 'K', not {order!r}")
    if letter in "AK" and isinstance(x, Array) and not x.is_contiguous():
        if x.is_contiguous("F"):
            return axes[::-1]
        if letter == "K":
            return sorted(axes, key=lambda axis: -abs(x.strides[axis]))
    return axes[::-1] if letter == "F" else axes


def permute_dims(x: Array, /, axes: Integers) -> Array:
    """A view whose axis `i` is axis `axes[i]` of `x`."""
    return _core.permute(x, axes)


def moveaxis(x: Array, source: Integers, destination: Integers, /) -> Array:
    """A view with some axes moved to new positions, and the rest in their order."""
    return _core.move_axes(x, source, destination)


def matrix_transpose(x: Array, /) -> Array:
    """A view with the last two axes swapped."""
    return asarray(x).mT


def expand_dims(x: Array, /, axis: Integers = 0) -> Array:
    """A view with new axes of extent 1, at these positions of the result."""
    return _core.expand_dims(x, axis)


def squeeze(x: Array, /, axis: Integers) -> Array:
    """A view without these axes, which must have extent 1."""
    return _core.squeeze(x, axis)


def flip(x: Array, /, *, axis: Integers | None = None) -> Array:
    """A view with the positions along some axes, or all, in reverse order."""
    return _core.flip(x, axis)


def unstack(x: Array, /, *, axis: int = 0) -> tuple[Array, ...]:
    """A view of each position along `axis`. Those of a vector are scalars."""
    return tuple(_core.move_axes(x, axis, 0))


def broadcast_shapes(*shapes: Integers) -> tuple[int, ...]:
    """The shape that arrays of these shapes broadcast to."""
    return tuple(_core.broadcast_shapes(shapes))


def broadcast_to(x: Array, /, shape: Integers) -> Array:
    """A read-only view that repeats `x` to fill `shape`."""
    return _core.broadcast_to(x, shape)


def broadcast_arrays(*arrays: Array) -> tuple[Array, ...]:
    """The arrays in their common shape. Those that do not have it yet become read-only views."""
    arrays = tuple(map(asarray, arrays))
    shape = broadcast_shapes(*(x.shape for x in arrays))
    return tuple(x if x.shape == shape else broadcast_to(x, shape) for x in arrays)


def _join(name: str, arrays: Sequence[Array], axis: int | None) -> Array:
    if not isinstance(arrays, list | tuple | Array):
        raise TypeError(f"{name}: expected a list or tuple of arrays, not {type(arrays).__name__}")
    parts = [flattened(x) if axis is None else asarray(x) for x in arrays]
    if not parts:
        raise ValueError(f"{name}: there are no arrays to join")
    return _core.join(parts, axis or 0, _core.result_type(parts), name == "stack")


def concat(arrays: Sequence[Array], /, *, axis: int | None = 0) -> Array:
    """The arrays one after another along `axis`, in their common type. With None they are flattened first."""
    return _join("concat", arrays, axis)


def stack(arrays: Sequence[Array], /, *, axis: int = 0) -> Array:
    """Arrays of one shape side by side along a new axis, in their common type."""
    return _join("stack", arrays, operator.index(axis))


def tile(x: Array, repetitions: Integers, /) -> Array:
    """Copies of `x` side by side. The counts are lined up with the last axes, and any more add axes in front."""
    return _core.tile(x, repetitions)


def repeat(x: Array, repeats: int | Array, /, *, axis: int | None = None) -> Array:
    """Each position along `axis` several times in a row, by one count or one for each. None flattens `x` first."""
    return _core.repeat(flattened(x), repeats, 0) if axis is None else _core.repeat(x, repeats, axis)


def roll(x: Array, /, shift: Integers, *, axis: Integers | None = None) -> Array:
    """The positions along each axis moved on by its shift, with those that pass the end put first.

    Without an axis the elements move in C order.
    """
    if axis is None:
        return reshape(_core.roll(flattened(x), shift, 0), asarray(x).shape)
    return _core.roll(x, shift, axis)


def take(x: Array, indices: Array, /, *, axis: int | None = None) -> Array:
    """The positions `indices` along `axis`. None flattens `x` first."""
    return _core.take(flattened(x), indices, 0) if axis is None else _core.take(x, indices, axis)


def take_along_axis(x: Array, indices: Array, /, *, axis: int = -1) -> Array:
    """From each lane along `axis`, the positions that the matching lane of `indices` holds.

    >>> take_along_axis(asarray([[10, 20], [30, 40]]), asarray([[1], [0]]))
    Array([[20],
           [30]])
    """
    return _core.take_along_axis(x, indices, axis)


def put_along_axis(x: Array, indices: Array, values: Operand, /, axis: int = -1) -> None:
    """Overwrites the elements that `take_along_axis` would read. One that is chosen twice keeps the later value."""
    x = asarray(x, copy=False)
    _core.put_along_axis(x, indices, beside(values, x, x.dtype), axis)


def may_share_memory(x1: Array, x2: Array, /) -> bool:
    """Whether writing to one array might change the other. It can err towards True."""
    return _core.may_share_memory(x1, x2)


def read_only(x: Array) -> Array:
    """A view that refuses writes. A tracer under `fuse` does so already."""
    return _core.broadcast_to(x, x.shape) if isinstance(x, Array) else x
