"""`Array.__cuda_array_interface__`, through which Numba, CuPy and others take an array that is on a GPU."""

import weakref
from typing import Any

from ndium import _core
from ndium._core import Array
from ndium._dtypes import bfloat16

#: The protocol has no end to a loan but the death of the object. Until then, a DLPack capsule stands for it.
_loans: dict[int, object] = {}


def _interface(self: Array) -> dict[str, Any]:
    """A description of an array on a GPU, whose elements are ready for work on CUDA's default stream."""
    if self.device == "cpu" or self.dtype == bfloat16:
        raise AttributeError(
            "only an array on a GPU, of one of NumPy's types, has a __cuda_array_interface__"
        )
    capsule = self.__dlpack__(max_version=(1, 0))
    if _loans.setdefault(id(self), capsule) is capsule:
        weakref.finalize(self, _loans.pop, id(self))
    return {
        "version": 3,
        "shape": self.shape,
        "typestr": f"{'|' if self.itemsize == 1 else '<'}{self.dtype.kind}{self.itemsize}",
        "data": (_core.address_of(self), not self.writeable),
        "strides": None if self.is_contiguous() else self.strides,
        "stream": 1,
    }


Array.__cuda_array_interface__ = property(_interface)  # type: ignore[assignment, method-assign]
