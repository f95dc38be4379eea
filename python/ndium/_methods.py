"""The methods of `Array` that are other spellings of functions, with NumPy's arguments.

`_core.pyi` declares them.
"""

import importlib
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from ndium import _core, _dtypes, _elementwise, _manipulation, _searching, _selection, _statistics, _values
from ndium._core import Array
from ndium._creation import asarray, beside
from ndium._info import API_VERSIONS
from ndium._pickling import reduce_array
from ndium._types import DeviceLike, DTypeLike, Integers, Operand


def _method(function: Callable[..., Any]) -> None:
    """Gives `function` to arrays and scalars, and to their tracers under `fuse`."""
    function.__qualname__ = f"Array.{function.__name__}"
    setattr(_core.Operators, function.__name__, function)


def _reduction(function: Callable[..., Array]) -> None:
    name = function.__name__

    def method(self: Array, axis: Integers | None = None, **options: Any) -> Array:
        if not options:
            return _core.reduce(name, self, axis, False)
        # Code that was written for NumPy may spell out its defaults.
        if options.pop("out", None) is not None:
            raise TypeError(f"{name}: there is no `out`; assign the result instead")
        if "ddof" in options:
            options["correction"] = options.pop("ddof")
        if name in ("mean", "var", "std") and (dtype := options.pop("dtype", None)) is not None:
            self = asarray(self, dtype=dtype)
        return function(self, axis=axis, **options)

    method.__name__, method.__doc__ = name, function.__doc__
    _method(method)


def _part(function: Callable[[Array], Array]) -> property:
    def assign(self: Array, value: Operand) -> None:
        function(self)[...] = value

    return property(function, assign)


def _sequence_method(function: Callable[..., Any]) -> None:
    """`_method` for what a scalar must not have, or it would be taken for a collection."""
    function.__qualname__ = f"Array.{function.__name__}"
    for owner in (Array, _core.Tracer):
        setattr(owner, function.__name__, function)


def _number(x: Array) -> float:
    """The only element. A large integer would lose digits as a float."""
    return int(x) if x.dtype.kind in "biu" else float(x)


for _name in ("sum", "prod", "mean", "var", "std", "min", "max", "argmin", "argmax", "any", "all"):
    _reduction(getattr(_statistics, _name))

for _name in ("real", "imag"):
    setattr(_core.Operators, _name, _part(getattr(_values, _name)))


@_method
def __array_namespace__(self: Array, /, *, api_version: str | None = None) -> ModuleType:
    """The `ndium` module."""
    if api_version is not None and api_version not in API_VERSIONS:
        raise ValueError(f"the version of the standard must be one of {API_VERSIONS}, not {api_version!r}")
    return importlib.import_module("ndium")


@_method
def __array__(self: Array, dtype: Any = None, copy: bool | None = None) -> Any:
    """The array as NumPy's. NumPy comes here only for what the buffer protocol cannot lend."""
    numpy = importlib.import_module("numpy")
    if self.device != "cpu":
        raise TypeError(f"the array is on {self.device}; copy it to the CPU with `to_device`")
    if self.dtype != _dtypes.bfloat16:
        return numpy.asarray(memoryview(self), dtype=dtype, copy=copy)  # type: ignore[arg-type, unused-ignore]
    return numpy.asarray(
        numpy.asarray(_core.reinterpret(self, "uint16")).view(self.dtype.dtype), dtype=dtype, copy=copy
    )


@_sequence_method
def to_numpy(self: Array) -> Any:
    """The array as NumPy's, over the same memory. From a GPU it is a read-only copy.

    Libraries such as matplotlib look for this method, and take an object without it for a list of rows.
    """
    host = self if self.device == "cpu" else _manipulation.read_only(self.to_device("cpu"))
    return importlib.import_module("numpy").asarray(host)


@_sequence_method
def __iter__(self: Array) -> Iterator[Array]:
    return map(self.__getitem__, range(len(self)))


@_sequence_method
def __reversed__(self: Array) -> Iterator[Array]:
    return map(self.__getitem__, reversed(range(len(self))))


@_method
def __round__(self: Array, ndigits: int | None = None) -> Any:
    return round(_number(self), ndigits)


@_method
def __trunc__(self: Array) -> int:
    return int(self)


@_method
def __floor__(self: Array) -> int:
    return int(_elementwise.floor(self))


@_method
def __ceil__(self: Array) -> int:
    return int(_elementwise.ceil(self))


@_sequence_method
def __contains__(self: Array, value: Operand) -> bool:
    return bool(_statistics.any(_elementwise.equal(self, value)))


@_method
def __divmod__(self: Array, other: Operand) -> tuple[Array, Array]:
    return self // other, self % other


@_method
def __rdivmod__(self: Array, other: Operand) -> tuple[Array, Array]:
    return other // self, other % self


@_method
def __format__(self: Array, spec: str) -> str:
    return format(self.item(), spec) if spec and self.ndim == 0 else object.__format__(self, spec)


@_method
def __reduce_ex__(self: Array, protocol: int) -> tuple[Any, ...]:
    return reduce_array(self, protocol)


@_method
def __copy__(self: Array) -> Array:
    return asarray(self, copy=True)


@_method
def __deepcopy__(self: Array, memo: object) -> Array:
    return asarray(self, copy=True)


@_method
def to_device(self: Array, device: DeviceLike, /, *, stream: None = None) -> Array:
    """The array on `device`, copied only if it is elsewhere."""
    if stream is not None:
        raise ValueError("to_device: a device has one stream, so `stream` must be None")
    return asarray(self, device=_core.Device(device))


@_method
def astype(self: Array, dtype: DTypeLike, *, casting: str = "unsafe", copy: bool = True) -> Array:
    """The array with another element type. See `ndium.astype`. Any other rule for `casting` is checked by NumPy."""
    if casting != "unsafe" and not importlib.import_module("numpy").can_cast(self.dtype, dtype, casting):
        raise TypeError(f"astype: cannot cast {self.dtype} to {dtype} by the rule {casting!r}")
    narrows = self.dtype.kind == "c" and _core.DType(dtype).kind != "c" and isinstance(self, Array)
    if narrows and self.size <= 1 and not self.any():
        # There is no imaginary part to lose. Dask casts an empty array, or its sum, to note a variance's type.
        self = _values.real(self)
    return _dtypes.astype(self, dtype, copy=copy)


@_method
def copy(self: Array, order: str = "C") -> Array:
    """A copy that is contiguous in "C" or "F" order, or with "K" laid out like this array."""
    return asarray(self, copy=True) if order == "K" else _core.to_order(self, order)


@_method
def reshape(self: Array, *shape: Any, copy: bool | None = None) -> Array:
    """The array with a shape that is given as a tuple or as several numbers. See `ndium.reshape`."""
    return _core.reshape(self, shape[0] if len(shape) == 1 else shape, copy)


def _in_order(x: Array, order: str | None) -> Array:
    """A view whose C order is that order of `x`."""
    if order == "C":
        return x
    if order in ("K", "k") and isinstance(x, Array):
        steps = [stride for stride, extent in zip(x.strides, x.shape, strict=True) if extent > 1]
        if x.size and 0 in steps and len(steps) > 1:
            raise TypeError("order 'K' is not supported for a broadcast array; use 'C' or 'F'")
    return _core.permute(x, _manipulation.axes_in_order(x, order))


@_method
def ravel(self: Array, order: str | None = "C") -> Array:
    """The elements as a contiguous vector. It is a view if they lie in that order already."""
    x = _in_order(self, order)
    return _core.reshape(x, -1, True if isinstance(x, Array) and not x.is_contiguous() else None)


@_method
def flatten(self: Array, order: str | None = "C") -> Array:
    """`ravel`, but always a copy."""
    return _core.reshape(_in_order(self, order), -1, True)


@_method
def transpose(self: Array, *axes: Any) -> Array:
    """A view with the axes in the given order, or in reverse."""
    order = axes[0] if len(axes) == 1 else axes or None
    return self.T if order is None else _core.permute(self, order)


@_method
def swapaxes(self: Array, axis1: int, axis2: int) -> Array:
    """A view with two axes swapped."""
    if axis1 == axis2 or abs(axis1 - axis2) == self.ndim:
        return _core.move_axes(self, axis1, axis2)
    return _core.move_axes(self, (axis1, axis2), (axis2, axis1))


@_method
def squeeze(self: Array, axis: Integers | None = None) -> Array:
    """A view without these axes of extent 1, or without all of them."""
    return _core.squeeze(
        self, [i for i, extent in enumerate(self.shape) if extent == 1] if axis is None else axis
    )


@_method
def repeat(self: Array, repeats: int | Array, axis: int | None = None) -> Array:
    """See `ndium.repeat`."""
    return _manipulation.repeat(self, repeats, axis=axis)


@_method
def take(self: Array, indices: Array, axis: int | None = None) -> Array:
    """See `ndium.take`."""
    return _selection.take(self, indices, axis=axis)


@_method
def fill(self: Array, value: complex) -> None:
    """Overwrites every element."""
    self[...] = value


@_method
def conj(self: Array) -> Array:
    """The complex conjugate. As in NumPy, that of a real array is the array itself."""
    return _elementwise.conj(self) if self.dtype.kind == "c" else self


@_method
def clip(self: Array, min: Operand | None = None, max: Operand | None = None) -> Array:
    """See `ndium.clip`."""
    return _searching.clip(self, min, max)


@_method
def cumsum(self: Array, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
    """The running sums along `axis`, or of the flattened array."""
    return _statistics.cumulative_sum(self.reshape(-1) if axis is None else self, axis=axis, dtype=dtype)


@_method
def cumprod(self: Array, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
    """The running products along `axis`, or of the flattened array."""
    return _statistics.cumulative_prod(self.reshape(-1) if axis is None else self, axis=axis, dtype=dtype)


@_method
def sort(self: Array, axis: int = -1) -> None:
    """Sorts the array in place along `axis`."""
    self[...] = _searching.sort(self, axis=axis)


@_method
def argsort(self: Array, axis: int = -1) -> Array:
    """See `ndium.argsort`."""
    return _searching.argsort(self, axis=axis)


@_method
def nonzero(self: Array) -> tuple[Array, ...]:
    """See `ndium.nonzero`."""
    return _searching.nonzero(self)


@_method
def searchsorted(self: Array, v: Operand, side: Any = "left", sorter: Array | None = None) -> Array:
    """See `ndium.searchsorted`."""
    return _searching.searchsorted(self, v, side=side, sorter=sorter)


@_method
def argpartition(self: Array, kth: Integers, axis: int | None = -1) -> Array:
    """See `ndium.argpartition`."""
    return _searching.argpartition(self, kth, axis)


@_method
def conjugate(self: Array) -> Array:
    """See `conj`."""
    return self.conj()


def _round(self: Array, decimals: int = 0) -> Array:
    """The nearest multiple of `10 ** -decimals`, and of two the even one. Integers are exact."""
    return _core.round_to(self, decimals)


# Under its own name it would hide Python's `round` from this module.
_round.__name__ = "round"
_method(_round)


@_method
def dot(self: Array, other: Array) -> Array:
    """The sum of products over the last axis of this array and the last but one of `other`, or its only one."""
    other = beside(other, self)
    if self.ndim == 0 or other.ndim == 0:
        return self * other
    return self @ other if other.ndim <= 2 else _core.tensordot(self, other, -1, -2)


@_method
def diagonal(self: Array, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A read-only view of a diagonal over two axes, which becomes the last axis."""
    return _core.diagonal(_core.move_axes(self, (axis1, axis2), (-2, -1)), offset)


@_method
def trace(
    self: Array, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None
) -> Array:
    """The sum of `diagonal`."""
    return _statistics.sum(self.diagonal(offset, axis1, axis2), axis=-1, dtype=dtype)


@_method
def view(self: Array, dtype: DTypeLike | None = None) -> Array:
    """The same memory read as another type. Another size rescales the last axis, of a contiguous array only."""
    dtype = _core.DType(dtype or self.dtype)
    if dtype.itemsize == self.itemsize:
        return _core.reinterpret(self, dtype)
    if self.ndim == 0 or not self.is_contiguous() or self.shape[-1] * self.itemsize % dtype.itemsize:
        raise ValueError(f"view: shape {self.shape} of {self.dtype} is not contiguous rows of whole {dtype}")
    last = self.shape[-1] * self.itemsize // dtype.itemsize
    return _core.reinterpret(self.ravel(), dtype).reshape(*self.shape[:-1], last)


@_method
def tobytes(self: Array) -> bytes:
    """The bytes of the elements in C order."""
    packed = asarray(self, device="cpu")
    packed = packed if packed.is_contiguous() else _core.to_order(packed, "C")
    return memoryview(_core.reinterpret(packed.ravel(), "uint8")).tobytes()  # type: ignore[arg-type, unused-ignore]
