"""Arrays with a required layout, and arrays from buffers and iterators."""

import itertools
from collections.abc import Iterable
from typing import Any

from ndium import _core
from ndium._core import Array, DType
from ndium._creation import asarray, placed
from ndium._hierarchy import without_byte_order
from ndium._manipulation import at_least
from ndium._orders import is_fortran
from ndium._types import ArrayLike, DTypeLike

__all__ = [
    "asarray_chkfinite",
    "ascontiguousarray",
    "asfortranarray",
    "frombuffer",
    "fromiter",
    "isfortran",
    "require",
]


def _ordered(x: Array, order: str) -> Array:
    return x if x.is_contiguous(order) else _core.to_order(x, order)


def ascontiguousarray(a: ArrayLike, dtype: DTypeLike | None = None, *, like: object = None) -> Array:
    """The array in C order and with at least one axis, copied only if it is not."""
    if type(a) is Array and dtype is None and like is None and a.ndim and a.is_contiguous():
        return a
    return _ordered(at_least(1, asarray(a, dtype=dtype, device=placed(None, like))), "C")


def asfortranarray(a: ArrayLike, dtype: DTypeLike | None = None, *, like: object = None) -> Array:
    """The array in Fortran order and with at least one axis, copied only if it is not."""
    return _ordered(at_least(1, asarray(a, dtype=dtype, device=placed(None, like))), "F")


def isfortran(a: Array) -> bool:
    """Whether the array is contiguous in Fortran order, and not in C order too."""
    return (x := asarray(a)).is_contiguous("F") and not x.is_contiguous("C")


def asarray_chkfinite(a: ArrayLike, dtype: DTypeLike | None = None, order: str | None = None) -> Array:
    """`asarray`, which raises ValueError for NaN or an infinity."""
    if not _core.unary("isfinite", x := asarray(a, dtype=dtype)).all():
        raise ValueError("asarray_chkfinite: the array must not contain infs or NaNs")
    return x if order in (None, "A", "K") else _ordered(x, "F" if is_fortran("asarray", order) else "C")


_REQUIREMENTS = (
    """C C_CONTIGUOUS CONTIGUOUS F F_CONTIGUOUS FORTRAN A ALIGNED W WRITEABLE O OWNDATA E ENSUREARRAY"""
)


def require(
    a: ArrayLike,
    dtype: DTypeLike | None = None,
    requirements: Iterable[str] | None = None,
    *,
    like: object = None,
) -> Array:
    """The array, or a copy if that is needed for it to be in order "C" or "F", writeable ("W") or its own ("O")."""
    names = {name.upper() for name in [*(requirements or ())]}
    if unknown := names - set(_REQUIREMENTS.split()):
        raise ValueError(f"require: there is no requirement {sorted(unknown)}")
    letters, x = {name[0] for name in names}, asarray(a, dtype=dtype, device=placed(None, like))
    if {"C", "F"} <= letters:
        raise ValueError("require: the order cannot be both 'C' and 'F'")
    for order in letters & {"C", "F"}:
        x = _ordered(x, order)
    return asarray(x, copy=True) if "O" in letters or ("W" in letters and not x.writeable) else x


def frombuffer(
    buffer: Any, dtype: DTypeLike | None = None, count: int = -1, offset: int = 0, *, like: object = None
) -> Array:
    """A vector over the bytes of a buffer, from `offset` on. It is read-only if the buffer is.

    Bytes that are misaligned, or in the other order as with ">i4", are converted, and that copy is read-only.
    """
    (native, is_swapped), view = without_byte_order(dtype), memoryview(buffer)
    if not view.c_contiguous:
        raise ValueError("frombuffer: the buffer is not contiguous")
    if not 0 <= offset <= view.nbytes:
        raise ValueError(f"frombuffer: the offset {offset} is outside a buffer of {view.nbytes} bytes")
    length = view.nbytes - offset if count < 0 else count * native.itemsize
    if length % native.itemsize or offset + length > view.nbytes:
        wanted = "a whole number" if count < 0 else count
        raise ValueError(f"frombuffer: {view.nbytes - offset} bytes do not hold {wanted} of {native}")
    raw = asarray(view.cast("B")[offset : offset + length]) if length else asarray([], dtype="uint8")
    if is_swapped or _core.address_of(raw) % native.alignment or (native.kind == "b" and (raw > 1).any()):
        parts = raw.reshape(length // native.alignment, native.alignment)[:, :: -1 if is_swapped else 1]
        raw = _core.reshape(parts != 0 if native.kind == "b" else parts, -1, True)
        raw = _core.broadcast_to(raw, raw.shape)
    return asarray(_core.reinterpret(raw, native), device=placed(None, like))


def fromiter(iter: Iterable[Any], dtype: DTypeLike, count: int = -1, *, like: object = None) -> Array:
    """A vector of the numbers that an iterable gives, or of the first `count`."""
    items = list(iter if count < 0 else itertools.islice(iter, count))
    if len(items) < count:
        raise ValueError(f"fromiter: the iterator is too short, with {len(items)} items and not {count}")
    if (x := asarray(items, dtype=DType(dtype), device=placed(None, like))).ndim > 1:
        raise ValueError("fromiter: each item must be a number, and not a sequence")
    return x
