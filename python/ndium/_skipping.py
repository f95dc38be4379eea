"""Reductions that leave NaN out.

Where nothing is left, a sum is 0, a product is 1, a position is a ValueError, and the rest are NaN.
"""

from ndium import _core
from ndium._core import Array
from ndium._types import Integers

__all__ = [
    "nanargmax",
    "nanargmin",
    "nanmax",
    "nanmean",
    "nanmin",
    "nanprod",
    "nanstd",
    "nansum",
    "nanvar",
]


def nansum(x: Array, /, axis: Integers | None = None, *, keepdims: bool = False) -> Array:
    """`sum` of the elements that are not NaN."""
    return _core.reduce("nansum", x, axis, keepdims)


def nanprod(x: Array, /, axis: Integers | None = None, *, keepdims: bool = False) -> Array:
    """`prod` of the elements that are not NaN."""
    return _core.reduce("nanprod", x, axis, keepdims)


def nanmean(x: Array, /, axis: Integers | None = None, *, keepdims: bool = False) -> Array:
    """`mean` of the elements that are not NaN."""
    return _core.reduce("nanmean", x, axis, keepdims)


def nanvar(x: Array, /, axis: Integers | None = None, *, ddof: float = 0.0, keepdims: bool = False) -> Array:
    """`var` of the elements that are not NaN. `ddof` is its correction."""
    return _core.reduce("nanvar", x, axis, keepdims, None, ddof)


def nanstd(x: Array, /, axis: Integers | None = None, *, ddof: float = 0.0, keepdims: bool = False) -> Array:
    """`std` of the elements that are not NaN. `ddof` is its correction."""
    return _core.reduce("nanstd", x, axis, keepdims, None, ddof)


def nanmin(x: Array, /, axis: Integers | None = None, *, keepdims: bool = False) -> Array:
    """`min` of the elements that are not NaN."""
    return _core.reduce("nanmin", x, axis, keepdims)


def nanmax(x: Array, /, axis: Integers | None = None, *, keepdims: bool = False) -> Array:
    """`max` of the elements that are not NaN."""
    return _core.reduce("nanmax", x, axis, keepdims)


def nanargmin(x: Array, /, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """`argmin` of the elements that are not NaN."""
    return _core.reduce("nanargmin", x, axis, keepdims)


def nanargmax(x: Array, /, axis: int | None = None, *, keepdims: bool = False) -> Array:
    """`argmax` of the elements that are not NaN."""
    return _core.reduce("nanargmax", x, axis, keepdims)
