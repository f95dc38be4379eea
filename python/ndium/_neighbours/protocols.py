"""The attributes by which other packages find an array's memory."""

import weakref
from collections.abc import Callable
from typing import Any

from ndium import _core
from ndium._core import Array
from ndium._dtypes import bfloat16

#: An interface has no end to a loan but the death of the object. Until then, a DLPack capsule stands for it.
_loans: dict[int, object] = {}


def _description(x: Array) -> dict[str, Any]:
    capsule = x.__dlpack__(max_version=(1, 0))
    if _loans.setdefault(id(x), capsule) is capsule:
        weakref.finalize(x, _loans.pop, id(x))
    return {
        "version": 3,
        "shape": x.shape,
        "typestr": x.dtype.str,
        "data": (_core.address_of(x), not x.writeable),
        "strides": None if x.is_contiguous() else x.strides,
    }


def _host_interface(self: Array) -> dict[str, Any]:
    """A description of an array on the CPU, such as Pillow reads."""
    if self.device != "cpu" or self.dtype == bfloat16:
        raise AttributeError("only an array on the CPU, of one of NumPy's types, has an __array_interface__")
    description = _description(self)
    return description | {"descr": [("", description["typestr"])]}


def _cuda_interface(self: Array) -> dict[str, Any]:
    """A description of an array on a GPU, whose elements are ready for work on CUDA's default stream."""
    if self.device == "cpu" or self.dtype == bfloat16:
        raise AttributeError(
            "only an array on a GPU, of one of NumPy's types, has a __cuda_array_interface__"
        )
    return _description(self) | {"stream": 1}


def _arrow_column(self: Array) -> Callable[..., tuple[object, object]]:
    """Lends a vector on the CPU as an Arrow column, in its own type whichever is requested."""
    if self.ndim != 1 or self.device != "cpu" or self.dtype.kind == "c" or self.dtype == bfloat16:
        raise AttributeError("only a vector on the CPU, of one of Arrow's types, has __arrow_c_array__")
    return lambda requested_schema=None: _core.to_arrow(self)


for _name, _getter in (
    ("__array_interface__", _host_interface),
    ("__cuda_array_interface__", _cuda_interface),
    ("__arrow_c_array__", _arrow_column),
):
    setattr(Array, _name, property(_getter))
