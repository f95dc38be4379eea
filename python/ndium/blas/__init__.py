"""The BLAS, on arrays of any strides. Each routine writes to its last array, in place.

The arguments are those of the Rust functions. All arrays of a call have one element type, and none is converted.
With `beta = 0` the output is not read. An input that overlaps the output is copied first. For sparse
level 1, see the methods of `SparseVec`.

>>> import ndium
>>> y = ndium.ones(3)
>>> axpy(2.0, ndium.arange(3.0), y)
>>> y
Array([1., 3., 5.])
"""

import typing as _typing

from ndium._core import SparseVec as SparseVec
from ndium.blas._general import *
from ndium.blas._operands import *
from ndium.blas._structured import *

if not _typing.TYPE_CHECKING:
    __all__ = sorted(name for name in dir() if not name.startswith("_"))
