"""Views, and arrays that join or repeat the elements of others."""

import math
from collections.abc import Sequence
from typing import Any

from ndium import _core
from ndium._arguments import axis_index, axis_indices, expect_cast, integers, positions, together
from ndium._core import Array
from ndium._creation import asarray, beside, zeros
from ndium._deferring import deferring
from ndium._orders import axes_in_order, is_fortran
from ndium._quick import quick
from ndium._types import ArrayLike, DTypeLike, Integers

__all__ = [
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "broadcast_arrays",
    "broadcast_shapes",
    "broadcast_to",
    "concat",
    "concatenate",
    "expand_dims",
    "flip",
    "fliplr",
    "flipud",
    "matrix_transpose",
    "moveaxis",
    "ndim",
    "permute_dims",
    "ravel",
    "repeat",
    "reshape",
    "resize",
    "roll",
    "rollaxis",
    "rot90",
    "shape",
    "size",
    "squeeze",
    "swapaxes",
    "tile",
    "transpose",
    "unstack",
]


@quick
def reshape(a: ArrayLike, /, shape: Integers, order: str | None = "C", *, copy: bool | None = None) -> Array:
    """The same elements with another shape, read and placed in C order or with "F" in Fortran's. One extent may be -1.

    It is a view if strides can express that. `copy=True` always copies, and `copy=False` raises
    ValueError if it would have to.
    """
    if order == "C":
        return _core.reshape(a, shape, copy)
    x = asarray(a)
    is_reversed = (
        axes_in_order(x, order)[:1] not in ([], [0]) if order in ("A", "a") else is_fortran("reshape", order)
    )
    return _core.reshape(x.T, integers(shape)[::-1], copy).T if is_reversed else _core.reshape(x, shape, copy)


def flattened(x: Array) -> Array:
    return _core.reshape(x, -1, None)


Arrays = Sequence[ArrayLike] | Array


def parts_of(name: str, arrays: Arrays) -> list[Array]:
    if not hasattr(arrays, "__getitem__"):
        raise TypeError(f"{name}: expected a list or tuple of arrays, not {type(arrays).__name__}")
    if not (parts := together(*arrays)):
        raise ValueError(f"{name}: there are no arrays to join")
    return parts


def joined(
    parts: list[Array], axis: int, dtype: DTypeLike | None, casting: str, stacked: bool = False
) -> Array:
    common = _core.result_type(parts) if dtype is None else dtype
    if dtype is not None or casting != "same_kind":
        for part in parts:
            expect_cast(part.dtype, common, casting)
        parts = [asarray(part, dtype=common) for part in parts]
    return _core.join(parts, axis, common, stacked)


@quick
def concat(
    arrays: Arrays,
    /,
    axis: int | None = 0,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> Array:
    """The arrays one after another along `axis`, in their common type or in `dtype`.

    With None they are flattened first.
    """
    if out is not None:
        if dtype is not None:
            raise TypeError("concat: give `out` or `dtype`, but not both")
        dtype = asarray(out).dtype
    parts = parts_of("concat", arrays)
    return _core.deliver(
        joined([*map(flattened, parts)] if axis is None else parts, axis or 0, dtype, casting), out
    )


concatenate = concat


def shape(a: ArrayLike) -> tuple[int, ...]:
    """The extent of each axis."""
    return tuple(a.shape) if hasattr(a, "shape") else asarray(a).shape


def ndim(a: ArrayLike) -> int:
    """The number of axes."""
    return len(shape(a))


def size(a: ArrayLike, axis: Integers | None = None) -> int:
    """The number of elements, or of positions along some axes."""
    if type(a) is Array and axis is None:
        return a.size
    extents = shape(a)
    return math.prod(extents[along] for along in axis_indices(axis, len(extents), "size"))


@quick
def ravel(a: ArrayLike, order: str | None = "C") -> Array:
    """The elements as a contiguous vector. It is a view if they lie in that order already."""
    return asarray(a).ravel(order)


@deferring
def transpose(a: ArrayLike, axes: Integers | None = None) -> Array:
    """A view whose axis `i` is axis `axes[i]` of `a`. By default the axes are reversed."""
    return asarray(a).transpose(axes)


permute_dims = transpose


def swapaxes(a: ArrayLike, axis1: int, axis2: int) -> Array:
    """A view with two axes swapped."""
    return asarray(a).swapaxes(axis1, axis2)


def moveaxis(a: ArrayLike, source: Integers, destination: Integers) -> Array:
    """A view with some axes moved to new positions, and the rest in their order."""
    return _core.move_axes(a, source, destination)


def rollaxis(a: ArrayLike, axis: int, start: int = 0) -> Array:
    """A view with `axis` moved to just before the axis that is now at `start`."""
    x = asarray(a)
    axis = axis_index(axis, x.ndim, "rollaxis")
    start = start if start == x.ndim else axis_index(start, x.ndim, "rollaxis")
    return _core.move_axes(x, axis, start - (axis < start))


def matrix_transpose(x: ArrayLike, /) -> Array:
    """A view with the last two axes swapped."""
    return asarray(x).mT


def expand_dims(a: ArrayLike, axis: Integers = 0) -> Array:
    """A view with new axes of extent 1, at these positions of the result."""
    return _core.expand_dims(a, axis)


@deferring
def squeeze(a: ArrayLike, axis: Integers | None = None) -> Array:
    """A view without these axes, which must have extent 1, or without all such."""
    return asarray(a).squeeze(axis)


def at_least(rank: int, x: Array) -> Array:
    if x.ndim >= rank:
        return x
    return at_least(2, x)[..., None] if rank == 3 else x[(None,) * (rank - x.ndim)]


def _each_at_least(rank: int, arrays: Sequence[ArrayLike]) -> Any:
    views = tuple(at_least(rank, asarray(x)) for x in arrays)
    return views[0] if len(views) == 1 else views


def atleast_1d(*arys: ArrayLike) -> Any:
    """A view with one axis or more. Several arrays give a tuple."""
    return _each_at_least(1, arys)


def atleast_2d(*arys: ArrayLike) -> Any:
    """A view with two axes or more, in which a vector is a row. Several arrays give a tuple."""
    return _each_at_least(2, arys)


def atleast_3d(*arys: ArrayLike) -> Any:
    """A view with three axes or more: `atleast_2d`, with a last axis added to a matrix."""
    return _each_at_least(3, arys)


@quick
def flip(m: ArrayLike, axis: Integers | None = None) -> Array:
    """A view with the positions along some axes, or all, in reverse order."""
    return _core.flip(m, axis)


def fliplr(m: ArrayLike) -> Array:
    """`flip` along the second axis."""
    return _core.flip(m, 1)


def flipud(m: ArrayLike) -> Array:
    """`flip` along the first axis."""
    return _core.flip(m, 0)


def rot90(m: ArrayLike, k: int = 1, axes: Sequence[int] = (0, 1)) -> Array:
    """A view that is turned by `k` quarter turns, from the first of the two axes towards the second."""
    first, second = axes
    return _core.rot90(asarray(m), k, first, second)


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[Array, ...]:
    """A view of each position along `axis`. Those of a vector are scalars."""
    return tuple(_core.move_axes(x, axis, 0))


def broadcast_shapes(*args: Integers) -> tuple[int, ...]:
    """The shape that arrays of these shapes broadcast to."""
    return tuple(_core.broadcast_shapes(args))


def broadcast_to(array: ArrayLike, shape: Integers, subok: bool = False) -> Array:
    """A read-only view that repeats the array to fill `shape`."""
    return _core.broadcast_to(array, shape)


def broadcast_arrays(*args: ArrayLike, subok: bool = False) -> tuple[Array, ...]:
    """The arrays in their common shape. Those that do not have it yet become read-only views."""
    arrays = together(*args)
    common = broadcast_shapes(*(x.shape for x in arrays))
    return tuple(x if x.shape == common else broadcast_to(x, common) for x in arrays)


def tile(A: ArrayLike, reps: Integers) -> Array:
    """Copies of `A` side by side. The counts are lined up with the last axes, and any more add axes in front."""
    return _core.tile(A, reps)


@deferring
def repeat(a: ArrayLike, repeats: ArrayLike, axis: int | None = None) -> Array:
    """Each position along `axis` several times in a row, by one count or one for each. None flattens `a` first."""
    x = beside(a, repeats)
    counts = repeats if type(repeats) is int else positions("repeat", repeats, x)
    return _core.repeat(flattened(x) if axis is None or x.ndim == 0 else x, counts, axis or 0)


def resize(a: ArrayLike, new_shape: Integers) -> Array:
    """A new array that is filled with the elements in C order, as often as it takes, or else with zeros."""
    flat, extents = flattened(asarray(a)), integers(new_shape)
    if flat.size == 0 or min(extents, default=1) <= 0:
        return zeros(extents, dtype=flat.dtype, device=flat.device)
    count = math.prod(extents)
    return _core.tile(flat[:count], -(-count // flat.size))[:count].reshape(extents)


def roll(a: ArrayLike, shift: Integers, axis: Integers | None = None) -> Array:
    """The positions along each axis moved on by its shift, with those that pass the end put first.

    Without an axis the elements move in C order.
    """
    x = asarray(a)
    return _core.roll(flattened(x), shift, 0).reshape(x.shape) if axis is None else _core.roll(x, shift, axis)


def ordered_like(result: Array, *models: Array) -> Array:
    """`result`, in Fortran order if the models all are, and one is not in C order too."""
    if all(isinstance(x, Array) and x.is_contiguous("F") for x in models) and not all(
        x.is_contiguous() for x in models
    ):
        return _core.to_order(result, "F")
    return result


def read_only(x: Array) -> Array:
    """A view that refuses writes. A tracer under `fuse` does so already."""
    return _core.broadcast_to(x, x.shape) if isinstance(x, Array) else x
