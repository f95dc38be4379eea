"""NumPy's functions that make arrays, either like one of ours or with `like=`."""

from collections.abc import Callable
from typing import Any

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray
from ndium._dtypes import float64
from ndium._manipulation import axes_in_order
from ndium._numpy.table import F, element_type, implements, numpy

# Those that are reached by `like=`. They are given the device of that array.
FROM_NOTHING: set[Callable[..., Any]] = set()


def _like(*names: str) -> Callable[[F], F]:
    def enter(function: F) -> F:
        FROM_NOTHING.add(function)
        return implements(*names)(function)

    return enter


def _ordered(x: Array, order: str | None) -> Array:
    return _core.to_order(x, order) if order in ("C", "F") and not x.is_contiguous(order) else x


@_like("array")
def array(
    object: Any,
    dtype: Any = None,
    *,
    copy: bool | None = True,
    order: str | None = "K",
    subok: bool = False,
    ndmin: int = 0,
    device: Any = None,
) -> Array:
    x = asarray(object, dtype=element_type(dtype), device=device, copy=copy)
    if copy is False and order in ("C", "F") and not x.is_contiguous(order):
        raise ValueError(f"array: order {order!r} needs a copy, but copy=False")
    return _ordered(x[(None,) * (ndmin - x.ndim)] if ndmin > x.ndim else x, order)


@_like("asarray", "asanyarray")
def as_array(
    a: Any, dtype: Any = None, order: str | None = None, *, device: Any = None, copy: bool | None = None
) -> Array:
    return array(a, dtype, copy=copy, order=order, device=device)


@_like("full")
def full(shape: Any, fill_value: Any, dtype: Any = None, order: str = "C", *, device: Any = None) -> Array:
    value = asarray(fill_value, dtype=element_type(dtype), device=device)
    return _core.to_order(_core.broadcast_to(value, shape), "F" if order == "F" else "C")


@_like("zeros", "empty")
def zeros(shape: Any, dtype: Any = None, order: str = "C", *, device: Any = None) -> Array:
    return full(shape, 0, element_type(dtype) or float64, order, device=device)


@_like("ones")
def ones(shape: Any, dtype: Any = None, order: str = "C", *, device: Any = None) -> Array:
    return full(shape, 1, element_type(dtype) or float64, order, device=device)


@implements("full_like")
def full_like(
    a: Array,
    fill_value: Any,
    dtype: Any = None,
    order: str = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: Any = None,
) -> Array:
    shape, dtype = a.shape if shape is None else shape, element_type(dtype) or a.dtype
    extents = asarray(shape).reshape(-1).tolist()
    if len(extents) != a.ndim and order in ("K", None):
        order = "C"
    axes = axes_in_order(a, order or "K")
    if len(extents) != a.ndim:
        order = "F" if order == "F" or axes != sorted(axes) else "C"
        return full(shape, fill_value, dtype, order, device=device or a.device)
    value = _core.broadcast_to(asarray(fill_value, dtype=dtype, device=device or a.device), shape)
    return _core.move_axes(_core.to_order(_core.permute(value, axes), "C"), range(a.ndim), axes)


def _filled_like(value: int) -> Callable[..., Array]:
    def filled(
        a: Array,
        dtype: Any = None,
        order: str = "K",
        subok: bool = True,
        shape: Any = None,
        *,
        device: Any = None,
    ) -> Array:
        return full_like(a, value, dtype, order, subok, shape, device=device)

    return filled


implements("zeros_like", "empty_like")(_filled_like(0))
implements("ones_like")(_filled_like(1))


@implements("copy")
def copy(a: Array, order: str = "K", subok: bool = False) -> Array:
    return a.copy(order)


@implements("save")
def save(file: Any, arr: Array, allow_pickle: bool = True) -> None:
    """No array comes back, so nothing changes library unseen. `dask.array.to_npy_stack` calls this."""
    numpy().save(file, numpy().asarray(arr.to_device("cpu")))
