"""What makes a `Scalar` pass for a number of Python's or NumPy's, and for an array with no axes.

`_core.pyi` declares these attributes.
"""

import functools
import numbers
import operator
from collections.abc import Callable
from typing import Any

from ndium import _core
from ndium._core import Array, Operators, Scalar
from ndium._creation import asarray
from ndium._imports import after_import
from ndium._storage import Flags


def _keeping_scalar(method: Callable[..., Array]) -> Callable[..., Any]:
    """An array's `method`, whose result is a scalar again unless it has axes."""

    @functools.wraps(method)
    def wrapped(self: Scalar, *arguments: Any, **options: Any) -> Any:
        result = method(asarray(self), *arguments, **options)
        return result if result.ndim else result[()]

    return wrapped


def _as_number(name: str) -> Callable[..., Any]:
    """The method `name` of the Python number that has the same value."""

    def method(self: Scalar) -> Any:
        return getattr(self.item(), name)()

    method.__name__, method.__doc__ = name, f"`{name}` of the Python number that has this value."
    return method


def _reduce(self: Scalar, protocol: int) -> tuple[Any, ...]:
    return operator.getitem, (asarray(self), ())


def _dlpack(self: Scalar, **options: Any) -> Any:
    """A copy as a DLPack capsule, for another library's `from_dlpack`."""
    return asarray(self).__dlpack__(**options)


def _dlpack_device(self: Scalar) -> tuple[int, int]:
    """DLPack's code for the kind of device, and the device's number."""
    return asarray(self).__dlpack_device__()


def _is_contiguous(self: Scalar, order: str = "C") -> bool:
    """True, in either order."""
    return asarray(self).is_contiguous(order)


def _constant(value: object, name: str) -> property:
    return property(lambda self: value, doc=getattr(Array, name).__doc__)


_CONSTANTS = {"shape": (), "strides": (), "ndim": 0, "size": 1, "writeable": False, "base": None}
_ITEMSIZE = property(operator.attrgetter("dtype.itemsize"), doc="The bytes in the value.")
_ATTRIBUTES: dict[type, dict[str, Any]] = {
    Scalar: {
        **{name: _constant(value, name) for name, value in _CONSTANTS.items()},
        **{
            name: _keeping_scalar(getattr(Operators, name))
            for name in ("astype", "byteswap", "copy", "reshape", "squeeze", "to_device", "transpose", "view")
        },
        "flags": property(Flags, doc=Array.flags.__doc__),
        "T": property(lambda self: self, doc="The scalar itself."),
        "itemsize": _ITEMSIZE,
        "nbytes": _ITEMSIZE,
        "tolist": Scalar.item,
        "is_contiguous": _is_contiguous,
        "__copy__": lambda self: self,
        "__deepcopy__": lambda self, memo: self,
        "__reduce_ex__": _reduce,
        "__dlpack__": _dlpack,
        "__dlpack_device__": _dlpack_device,
    },
    _core.Integer: {
        **{name: _as_number(name) for name in ("as_integer_ratio", "bit_count", "bit_length")},
        "is_integer": lambda self: True,
        "numerator": property(int),
        "denominator": 1,
    },
    _core.Floating: {name: _as_number(name) for name in ("as_integer_ratio", "is_integer")},
}
for _class, _attributes in _ATTRIBUTES.items():
    for _name, _value in _attributes.items():
        setattr(_class, _name, _value)

numbers.Integral.register(_core.Integer)
numbers.Real.register(_core.Floating)
numbers.Complex.register(_core.Complex)


after_import("numpy", _core.derive_scalars)
