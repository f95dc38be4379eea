"""Arrays of given elements, and arrays that are filled with one value."""

from typing import Any

from ndium import _core
from ndium._core import Array, Scalar
from ndium._dtypes import float64
from ndium._orders import axes_in_order, copied, is_fortran
from ndium._quick import quick
from ndium._types import ArrayLike, DeviceLike, DTypeLike, Integers

__all__ = [
    "array",
    "asanyarray",
    "asarray",
    "copy",
    "empty",
    "empty_like",
    "from_dlpack",
    "full",
    "full_like",
    "ones",
    "ones_like",
    "zeros",
    "zeros_like",
]

_LOOSE, _PLACED = (float, int, list, tuple, complex, range), (Array, Scalar)


def beside(value: object, x: object, dtype: DTypeLike | None = None) -> Array:
    """An argument that goes with `x`. Numbers and lists belong to no device, and so go to that of `x`."""
    if type(value) is Array and dtype is None:
        return value
    is_loose = isinstance(value, _LOOSE) or is_host_scalar(value)
    return _core.asarray(value, dtype, x.device if is_loose and isinstance(x, _PLACED) else None, None)


def is_host_scalar(value: object) -> bool:
    return isinstance(value, Scalar) and value.device == "cpu"


def placed(device: DeviceLike | None, like: object) -> DeviceLike | None:
    """Where a new array goes: to `device`, or else to that of the array `like`."""
    return device if device is not None or like is None else asarray(like).device


@quick
def asarray(
    a: object,
    dtype: DTypeLike | None = None,
    order: str | None = None,
    *,
    device: DeviceLike | None = None,
    copy: bool | None = None,
    like: object = None,
) -> Array:
    """An array of a number, of nested lists, or of another library's array or buffer.

    Memory is shared where it can be. `copy=True` always copies, and `copy=False` raises ValueError if
    it would have to. With a `dtype`, strings are read as numbers and None as NaN.

    >>> asarray([[1, 2], [3, 4.5]])
    Array([[1. , 2. ],
           [3. , 4.5]])
    """
    device = device if like is None else placed(device, like)
    if order is None or order in ("K", "k", "A", "a"):
        return _core.asarray(a, dtype, device, copy)
    x, letter = (
        _core.asarray(a, dtype, device, False if copy is False else None),
        "F" if is_fortran("asarray", order) else "C",
    )
    if not isinstance(x, Array) or (x.is_contiguous(letter) and not copy):
        return x
    if copy is False:
        raise ValueError(f"asarray: order {order!r} needs a copy, but copy=False")
    return _core.to_order(x, letter)


def asanyarray(
    a: object,
    dtype: DTypeLike | None = None,
    order: str | None = None,
    *,
    device: DeviceLike | None = None,
    copy: bool | None = None,
    like: object = None,
) -> Array:
    """`asarray`. There are no subclasses to keep."""
    return asarray(a, dtype, order, device=device, copy=copy, like=like)


@quick
def array(
    object: object,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = True,
    order: str | None = "K",
    subok: bool = False,
    ndmin: int = 0,
    ndmax: int = 0,
    device: DeviceLike | None = None,
    like: Any = None,
) -> Array:
    """`asarray`, but by default a copy. Axes of extent 1 are put in front until there are `ndmin`."""
    x = asarray(object, dtype, order, device=device, copy=copy if copy is None else bool(copy), like=like)
    if ndmax and max(x.ndim, ndmin) > ndmax:
        raise ValueError(f"array: there would be more than ndmax={ndmax} axes")
    return x[(None,) * (ndmin - x.ndim)] if ndmin > x.ndim else x


@quick
def copy(a: ArrayLike, order: str | None = "K", subok: bool = False) -> Array:
    """A copy, which by default is laid out like `a`."""
    return copied(asarray(a), order)


def from_dlpack(x: object, /, *, device: DeviceLike | None = None, copy: bool | None = None) -> Array:
    """An array over the memory of any object that has `__dlpack__`, unless a copy is needed or asked for."""
    return _core.from_dlpack(x, device, copy)


def full(
    shape: Integers,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    order: str | None = "C",
    *,
    device: DeviceLike | None = None,
    like: object = None,
) -> Array:
    """`fill_value` everywhere. An array is repeated to fill the shape."""
    device, letter = placed(device, like), "F" if is_fortran("full", order) else "C"
    if isinstance(fill_value, int | float | complex) or getattr(fill_value, "ndim", None) == 0:
        return _core.full(shape, fill_value, dtype, device, letter)
    return _core.to_order(_core.broadcast_to(asarray(fill_value, dtype, device=device), shape), letter)


@quick
def zeros(
    shape: Integers,
    dtype: DTypeLike | None = None,
    order: str | None = "C",
    *,
    device: DeviceLike | None = None,
    like: object = None,
) -> Array:
    """Zeros, of float64 by default."""
    return full(shape, 0, float64 if dtype is None else dtype, order, device=device, like=like)


@quick
def ones(
    shape: Integers,
    dtype: DTypeLike | None = None,
    order: str | None = "C",
    *,
    device: DeviceLike | None = None,
    like: object = None,
) -> Array:
    """Ones, of float64 by default."""
    return full(shape, 1, float64 if dtype is None else dtype, order, device=device, like=like)


@quick
def empty(
    shape: Integers,
    dtype: DTypeLike | None = None,
    order: str | None = "C",
    *,
    device: DeviceLike | None = None,
    like: object = None,
) -> Array:
    """An array to be filled. It starts as zeros, so that no old data can show through."""
    return full(shape, 0, float64 if dtype is None else dtype, order, device=device, like=like)


def full_like(
    a: ArrayLike,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    order: str | None = "K",
    subok: bool = True,
    shape: Integers | None = None,
    *,
    device: DeviceLike | None = None,
) -> Array:
    """`fill_value` in an array that by default has the shape, type, layout and device of `a`."""
    x = asarray(a)
    extents = x.shape if shape is None else _core.broadcast_shapes([shape])
    dtype, device, axes = (
        x.dtype if dtype is None else dtype,
        device or x.device,
        axes_in_order(x, order or "K"),
    )
    if len(extents) != x.ndim or axes == sorted(axes):
        is_reversed = order in ("F", "f") or (order in ("A", "a") and axes != sorted(axes))
        return full(extents, fill_value, dtype, "F" if is_reversed else "C", device=device)
    values = _core.broadcast_to(asarray(fill_value, dtype, device=device), extents)
    return _core.move_axes(_core.to_order(_core.permute(values, axes), "C"), range(x.ndim), axes)


@quick
def zeros_like(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    order: str | None = "K",
    subok: bool = True,
    shape: Integers | None = None,
    *,
    device: DeviceLike | None = None,
) -> Array:
    """`full_like` with zeros."""
    return full_like(a, 0, dtype, order, subok, shape, device=device)


@quick
def ones_like(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    order: str | None = "K",
    subok: bool = True,
    shape: Integers | None = None,
    *,
    device: DeviceLike | None = None,
) -> Array:
    """`full_like` with ones."""
    return full_like(a, 1, dtype, order, subok, shape, device=device)


@quick
def empty_like(
    prototype: ArrayLike,
    /,
    dtype: DTypeLike | None = None,
    order: str | None = "K",
    subok: bool = True,
    shape: Integers | None = None,
    *,
    device: DeviceLike | None = None,
) -> Array:
    """`full_like` with values that are to be replaced. They are zeros."""
    return full_like(prototype, 0, dtype, order, subok, shape, device=device)
