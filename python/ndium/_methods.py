"""The methods of `Array` that are other spellings of functions, with NumPy's arguments.

`_core.pyi` declares them.
"""

import os
import pickle
from collections.abc import Callable
from typing import Any, TypeVar

from ndium import (
    _core,
    _dtypes,
    _elementwise,
    _manipulation,
    _matrices,
    _products,
    _scans,
    _searching,
    _selection,
    _statistics,
    _values,
)
from ndium._arguments import expect_cast
from ndium._core import Array
from ndium._creation import asarray
from ndium._orders import copied, in_order
from ndium._quick import GENERAL, quick_method
from ndium._types import ArrayLike, DeviceLike, DTypeLike, Integers, Operand

F = TypeVar("F", bound=Callable[..., Any])


def method(function: F) -> F:
    """Gives `function` to arrays and scalars, and to their tracers under `fuse`."""
    function.__qualname__ = f"Array.{function.__name__}"
    setattr(_core.Operators, function.__name__, function)
    return function


def sequence_method(function: Callable[..., Any]) -> None:
    """`method` for what a scalar must not have, or it would be taken for a collection."""
    function.__qualname__ = f"Array.{function.__name__}"
    for owner in (Array, _core.Tracer):
        setattr(owner, function.__name__, function)


def _part(function: Callable[[Array], Array]) -> property:
    def assign(self: Array, value: Operand) -> None:
        function(self)[...] = value

    return property(function, assign)


# These functions take the array first, and then just what the method does.
for _module, _names in (
    (_statistics, "all any argmax argmin max mean min prod std sum var"),
    (_scans, "cumprod cumsum"),
    (_searching, "argpartition argsort clip nonzero searchsorted"),
    (_selection, "take"),
    (_matrices, "diagonal trace"),
    (_manipulation, "repeat"),
    (_values, "round"),
):
    for _name in _names.split():
        _function = getattr(_module, _name)
        setattr(
            _core.Operators, _name, quick_method(GENERAL[_function]) if _function in GENERAL else _function
        )

for _name in ("real", "imag"):
    setattr(_core.Operators, _name, _part(getattr(_values, _name)))


@method
def to_device(self: Array, device: DeviceLike, /, *, stream: None = None) -> Array:
    """The array on `device`, copied only if it is elsewhere."""
    if stream is not None:
        raise ValueError("to_device: a device has one stream, so `stream` must be None")
    return asarray(self, device=_core.Device(device))


@quick_method
@method
def astype(
    self: Array,
    dtype: DTypeLike,
    order: str | None = "K",
    casting: str = "unsafe",
    subok: bool = True,
    copy: bool = True,
) -> Array:
    """The array with another element type. See `ndium.astype`."""
    if casting != "unsafe":
        expect_cast(self.dtype, dtype, casting)
    narrows = self.dtype.kind == "c" and _core.DType(dtype).kind != "c" and isinstance(self, Array)
    if narrows and self.size <= 1 and not self.any():
        # There is no imaginary part to lose. Dask casts an empty array, or its sum, to note a variance's type.
        self = _values.real(self)
    result = _dtypes.astype(self, dtype, copy=bool(copy))
    return result if order == "K" else asarray(result, order=order)


@quick_method
@method
def copy(self: Array, order: str | None = "C") -> Array:
    """A copy that is contiguous in "C" or "F" order, or with "K" laid out like this array."""
    return copied(self, order or "C")


@quick_method
@method
def reshape(self: Array, *shape: Any, order: str | None = "C", copy: bool | None = None) -> Array:
    """The array with a shape that is given as a tuple or as several numbers. See `ndium.reshape`."""
    return _manipulation.reshape(self, shape[0] if len(shape) == 1 else shape, order, copy=copy)


def _flat(x: Array, order: str | None, copies: bool) -> Array:
    if order in ("K", "k") and isinstance(x, Array):
        steps = [stride for stride, extent in zip(x.strides, x.shape, strict=True) if extent > 1]
        if x.size and 0 in steps and len(steps) > 1:
            raise TypeError("order 'K' is not supported for a broadcast array; use 'C' or 'F'")
    x = in_order(x, order)
    return _core.reshape(x, -1, True if copies or (isinstance(x, Array) and not x.is_contiguous()) else None)


@quick_method
@method
def ravel(self: Array, order: str | None = "C") -> Array:
    """The elements as a contiguous vector. It is a view if they lie in that order already."""
    return _flat(self, order, False)


@method
def flatten(self: Array, order: str | None = "C") -> Array:
    """`ravel`, but always a copy."""
    return _flat(self, order, True)


@method
def transpose(self: Array, *axes: Any) -> Array:
    """A view with the axes in the given order, or in reverse."""
    order = axes[0] if len(axes) == 1 else axes or None
    return self.T if order is None else _core.permute(self, order)


@method
def swapaxes(self: Array, axis1: int, axis2: int) -> Array:
    """A view with two axes swapped."""
    if axis1 == axis2 or abs(axis1 - axis2) == self.ndim:
        return _core.move_axes(self, axis1, axis2)
    return _core.move_axes(self, (axis1, axis2), (axis2, axis1))


@method
def squeeze(self: Array, axis: Integers | None = None) -> Array:
    """A view without these axes of extent 1, or without all of them."""
    return _core.squeeze(
        self, [i for i, extent in enumerate(self.shape) if extent == 1] if axis is None else axis
    )


@method
def choose(self: Array, choices: Any, *others: Any, out: Any = None, mode: str = "raise") -> Array:
    """See `ndium.choose`. The choices are one sequence, or several arguments."""
    return _selection.choose(self, (choices, *others) if others else choices, out, mode)


@method
def compress(self: Array, condition: ArrayLike, axis: int | None = None, out: Any = None) -> Any:
    """See `ndium.compress`."""
    return _selection.compress(condition, self, axis, out)


@method
def put(self: Array, indices: ArrayLike, values: ArrayLike, mode: str = "raise") -> None:
    """See `ndium.put`."""
    _selection.put(self, indices, values, mode)


@method
def fill(self: Array, value: Operand) -> None:
    """Overwrites every element."""
    self[...] = value


@method
def conj(self: Array) -> Array:
    """The complex conjugate. As in NumPy, that of a real array is the array itself."""
    return _elementwise.conj(self) if self.dtype.kind == "c" else self


@method
def conjugate(self: Array) -> Array:
    """See `conj`."""
    return self.conj()


@method
def sort(
    self: Array, axis: int = -1, kind: str | None = None, order: None = None, *, stable: bool | None = None
) -> None:
    """Sorts the array in place along `axis`."""
    self[...] = _searching.sort(self, axis, kind, order, stable=stable)


@method
def partition(
    self: Array, kth: Integers, axis: int = -1, kind: str = "introselect", order: None = None
) -> None:
    """`ndium.partition` in place."""
    self[...] = _searching.partition(self, kth, axis, kind, order)


@quick_method
@method
def dot(self: Array, other: ArrayLike, out: Any = None) -> Array:
    """See `ndium.dot`."""
    return _products.dot(self, other, out)


@method
def view(self: Array, dtype: DTypeLike | None = None, type: type | None = None) -> Array:
    """The same memory read as another type. Another size rescales the last axis, which must be contiguous."""
    if type not in (None, Array):
        raise TypeError(f"view: ndium has one class of arrays, and no {type}")
    return (
        self[...]
        if dtype is None or dtype is Array or self.dtype == dtype
        else _core.reinterpret(self, dtype)
    )


@method
def byteswap(self: Array, inplace: bool = False) -> Array:
    """The array with the bytes of each number in reverse order."""
    part = self.real.itemsize
    parts = _core.reinterpret(self.ravel(), "uint8").reshape(self.nbytes // part, part)
    swapped = _core.reinterpret(parts[:, ::-1].flatten(), self.dtype).reshape(self.shape)
    return _core.deliver(swapped, self) if inplace else swapped


@method
def tobytes(self: Array, order: str | None = "C") -> bytes:
    """The bytes of the elements, by default in C order."""
    packed = asarray(self, device="cpu").ravel("C" if order in ("K", "k") else order)
    return _core.reinterpret(packed, "uint8").data.tobytes()


@method
def dumps(self: Array) -> bytes:
    """The array's pickle."""
    return pickle.dumps(self)


@method
def dump(self: Array, file: Any) -> None:
    """Writes the array's pickle to a path or a binary file."""
    if not isinstance(file, str | os.PathLike):
        return pickle.dump(self, file)
    with open(file, "wb") as opened:
        return pickle.dump(self, opened)
