"""New arrays."""

from ndium import _core
from ndium._core import Array, Scalar
from ndium._dtypes import float64
from ndium._types import DeviceLike, DTypeLike, Integers

__all__ = [
    "asarray",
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


def beside(value: object, x: object, dtype: DTypeLike | None = None) -> Array:
    """An argument that goes with `x`. Numbers and lists belong to no device, and so go to that of `x`."""
    is_loose = isinstance(value, list | tuple | range | int | float | complex) or is_host_scalar(value)
    return asarray(
        value, dtype=dtype, device=x.device if is_loose and isinstance(x, Array | Scalar) else None
    )


def is_host_scalar(value: object) -> bool:
    return isinstance(value, Scalar) and value.device == "cpu"


def asarray(
    obj: object,
    /,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
    copy: bool | None = None,
) -> Array:
    """An array of a number, of nested lists, or of another library's array or buffer.

    Memory is shared where it can be. `copy=True` always copies, and `copy=False` raises ValueError if
    it would have to.

    >>> asarray([[1, 2], [3, 4.5]])
    Array([[1. , 2. ],
           [3. , 4.5]])
    """
    return _core.asarray(obj, dtype, device, copy)


def from_dlpack(x: object, /, *, device: DeviceLike | None = None, copy: bool | None = None) -> Array:
    """An array over the memory of any object that has `__dlpack__`, unless a copy is needed or asked for."""
    return _core.from_dlpack(x, device, copy)


def full(
    shape: Integers, fill_value: complex, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None
) -> Array:
    """`fill_value` everywhere."""
    return _core.full(shape, fill_value, dtype, device)


def zeros(shape: Integers, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Array:
    """Zeros, of float64 by default."""
    return _core.full(shape, 0, dtype or float64, device)


def ones(shape: Integers, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Array:
    """Ones, of float64 by default."""
    return _core.full(shape, 1, dtype or float64, device)


def empty(shape: Integers, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Array:
    """An array to be filled. It starts as zeros, so that no old data can show through."""
    return zeros(shape, dtype=dtype, device=device)


def full_like(
    x: Array, /, fill_value: complex, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None
) -> Array:
    """`fill_value` in the shape of `x`, and by default with its type and device."""
    x = asarray(x)
    return _core.full(x.shape, fill_value, dtype or x.dtype, device or x.device)


def zeros_like(x: Array, /, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Array:
    """Zeros in the shape of `x`, and by default with its type and device."""
    return full_like(x, 0, dtype=dtype, device=device)


def ones_like(x: Array, /, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Array:
    """Ones in the shape of `x`, and by default with its type and device."""
    return full_like(x, 1, dtype=dtype, device=device)


def empty_like(x: Array, /, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Array:
    """`empty` in the shape of `x`, and by default with its type and device."""
    return full_like(x, 0, dtype=dtype, device=device)
