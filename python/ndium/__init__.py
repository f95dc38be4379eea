"""N-dimensional arrays and linear algebra, with the interface of the Python Array API standard.

>>> import ndium
>>> x = ndium.reshape(ndium.arange(6.0), (2, 3))
>>> x @ x.T
Array([[ 5., 14.],
       [14., 50.]])

Element-wise functions broadcast, and a Python number takes the type of the array beside it.

>>> ndium.maximum(ndium.sqrt(ndium.asarray([1, 4, 9], dtype=ndium.float32)), 2)
Array([2., 2., 3.], dtype=float32)
>>> ndium.where(x > 3, x, -1)
Array([[-1., -1., -1.],
       [-1.,  4.,  5.]])

Reductions are over all axes unless some are named. Those whose names start with `nan` leave NaN out.

>>> ndium.sum(x), ndium.mean(x, axis=1), ndium.cumulative_sum(x[1])
(float64(15.0), Array([1., 4.]), Array([ 3.,  7., 12.]))
>>> ndium.nanmax(ndium.asarray([1.0, ndium.nan]))
float64(1.0)

Slices and changes of shape are views that write through. Joining copies.

>>> ndium.flip(x, axis=1)[0, 0] = 9
>>> ndium.concat([x[0], x[1, :1]])
Array([0., 1., 9., 3.])

The submodules `linalg`, `fft`, `sparse`, `random`, `blas`, `nn` and `signal` have examples of their own, as do
`fuse`, `einsum`, `load` and `loadtxt`.
"""

# ruff: noqa: F401
# Each module's `__all__` has the names that it adds here. Type checkers take those, and `x as x`, as exports.

import typing as _typing
from math import e as e, inf as inf, nan as nan, pi as pi

from ndium import (
    _core,
    _info,
    _left_out,
    _methods,
    _neighbours,
    _numpy,
    _protocols,
    _scalars,
    _storage,
    blas as blas,
    cuda as cuda,
    diagnostics as diagnostics,
    emath as emath,
    exceptions as exceptions,
    fft as fft,
    lib as lib,
    linalg as linalg,
    memory as memory,
    nn as nn,
    polynomial as polynomial,
    random as random,
    signal as signal,
    sparse as sparse,
    testing as testing,
    typing as typing,
)
from ndium._applying import *
from ndium._arranging import *
from ndium._bits import *
from ndium._calculus import *
from ndium._contraction import *
from ndium._conversion import *
from ndium._convolve import *
from ndium._core import Array as Array, Device as Device, DType as DType, Scalar as Scalar
from ndium._creation import *
from ndium._distances import *
from ndium._dtypes import *
from ndium._editing import *
from ndium._einsum import *
from ndium._elementwise import *
from ndium._files import *
from ndium._flat import *
from ndium._float_errors import *
from ndium._fusion import *
from ndium._grids import *
from ndium._hierarchy import *
from ndium._histograms import *
from ndium._info import __array_namespace_info__ as __array_namespace_info__
from ndium._iteration import *
from ndium._joining import *
from ndium._manipulation import *
from ndium._matrices import *
from ndium._overlap import *
from ndium._padding import *
from ndium._polynomials import *
from ndium._printing import *
from ndium._products import *
from ndium._quantiles import *
from ndium._ranges import *
from ndium._scans import *
from ndium._scatter import *
from ndium._searching import *
from ndium._selection import *
from ndium._sets import *
from ndium._skipping import *
from ndium._statistics import *
from ndium._summaries import *
from ndium._tapers import *
from ndium._threads import *
from ndium._ufunc import *
from ndium._values import *
from ndium.lib.stride_tricks import sliding_window_view as sliding_window_view

__version__ = _core.VERSION
__array_api_version__ = _info.API_VERSIONS[-1]
ndarray = Array
newaxis = None

# A type checker cannot evaluate this list, and with `__getattr__` it would accept any name.
if not _typing.TYPE_CHECKING:
    __getattr__ = _left_out.refuse
    __all__ = sorted(name for name in dir() if not name.startswith("_"))
    __all__ += ["__array_api_version__", "__array_namespace_info__", "__version__"]
