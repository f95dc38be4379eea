"""The methods of `Array` that Python, NumPy and the standard call. `_core.pyi` declares them."""

import importlib
from collections.abc import Iterator
from types import GenericAlias, ModuleType
from typing import Any

from ndium import _core, _dtypes, _elementwise, _manipulation, _statistics
from ndium._arguments import integers
from ndium._conversion import frombuffer
from ndium._core import Array, DType
from ndium._creation import asarray, zeros
from ndium._info import API_VERSIONS
from ndium._methods import method, sequence_method
from ndium._orders import is_fortran
from ndium._pickling import reduce_array
from ndium._types import DTypeLike, Integers, Operand
from ndium.lib.stride_tricks import as_strided


def _new(
    cls: type,
    shape: Integers,
    dtype: DTypeLike | None = None,
    buffer: Any = None,
    offset: int = 0,
    strides: Integers | None = None,
    order: str | None = None,
) -> Array:
    """NumPy's `ndarray(shape)`: zeros, or a view of the bytes of `buffer` from `offset` on."""
    if buffer is None and strides is None:
        return zeros(shape, dtype, order)
    extents, size = integers(shape), DType(dtype).itemsize
    if strides is None:
        count = _core.broadcast_to(0, extents).size
        return frombuffer(buffer, dtype, count, offset).reshape(
            extents, order="F" if is_fortran("ndarray", order) else "C"
        )
    whole = (
        zeros(extents, dtype).reshape(-1)
        if buffer is None
        else frombuffer(buffer, dtype, (memoryview(buffer).nbytes - offset % size) // size, offset % size)
    )
    return as_strided(whole[offset // size :], extents, strides)


for _name, _value in (("__new__", staticmethod(_new)), ("__class_getitem__", classmethod(GenericAlias))):
    setattr(Array, _name, _value)


def _number(x: Array) -> float:
    """The only element. A large integer would lose digits as a float."""
    return int(x) if x.dtype.kind in "biu" else float(x)


@method
def __array_namespace__(self: Array, /, *, api_version: str | None = None) -> ModuleType:
    """The `ndium` module."""
    if api_version is not None and api_version not in API_VERSIONS:
        raise ValueError(f"the version of the standard must be one of {API_VERSIONS}, not {api_version!r}")
    return importlib.import_module("ndium")


@method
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


@sequence_method
def to_numpy(self: Array) -> Any:
    """The array as NumPy's, over the same memory. From a GPU it is a read-only copy.

    Libraries such as matplotlib look for this method, and take an object without it for a list of rows.
    """
    host = self if self.device == "cpu" else _manipulation.read_only(self.to_device("cpu"))
    return importlib.import_module("numpy").asarray(host)


@sequence_method
def __reversed__(self: Array) -> Iterator[Array]:
    return iter(self[::-1] if self.ndim else self)


@method
def __round__(self: Array, ndigits: int | None = None) -> Any:
    return round(_number(self), ndigits)


@method
def __trunc__(self: Array) -> int:
    return int(self)


@method
def __floor__(self: Array) -> int:
    return int(_elementwise.floor(self))


@method
def __ceil__(self: Array) -> int:
    return int(_elementwise.ceil(self))


@sequence_method
def __contains__(self: Array, value: Operand) -> bool:
    return bool(_statistics.any(_elementwise.equal(self, value)))


@method
def __divmod__(self: Array, other: Operand) -> tuple[Array, Array]:
    return self // other, self % other


@method
def __rdivmod__(self: Array, other: Operand) -> tuple[Array, Array]:
    return other // self, other % self


@method
def __format__(self: Array, spec: str) -> str:
    return format(self.item(), spec) if spec and self.ndim == 0 else object.__format__(self, spec)


@method
def __reduce_ex__(self: Array, protocol: int) -> tuple[Any, ...]:
    return reduce_array(self, protocol)


@method
def __copy__(self: Array) -> Array:
    return asarray(self, copy=True)


@method
def __deepcopy__(self: Array, memo: object) -> Array:
    return asarray(self, copy=True)
