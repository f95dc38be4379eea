"""Reductions that leave NaN out.

Where nothing is left, a sum is 0, a product is 1, a position is a ValueError, and the rest are NaN.
"""

from typing import Any

from ndium._core import Array, reduce
from ndium._deferring import deferring
from ndium._statistics import either
from ndium._types import ArrayLike, DTypeLike, Integers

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


@deferring
def nansum(
    a: ArrayLike,
    axis: Integers | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Array:
    """`sum` of the elements that are not NaN."""
    return reduce("nansum", a, axis, keepdims, dtype, 0.0, out, initial, where)


@deferring
def nanprod(
    a: ArrayLike,
    axis: Integers | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Array:
    """`prod` of the elements that are not NaN."""
    return reduce("nanprod", a, axis, keepdims, dtype, 0.0, out, initial, where)


@deferring
def nanmean(
    a: ArrayLike,
    axis: Integers | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Array:
    """`mean` of the elements that are not NaN."""
    return reduce("nanmean", a, axis, keepdims, dtype, 0.0, out, None, where)


@deferring
def nanvar(
    a: ArrayLike,
    axis: Integers | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike | None = None,
    correction: float | None = None,
) -> Array:
    """`var` of the elements that are not NaN."""
    return reduce("nanvar", a, axis, keepdims, dtype, either(ddof, correction), out, None, where, mean)


@deferring
def nanstd(
    a: ArrayLike,
    axis: Integers | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike | None = None,
    correction: float | None = None,
) -> Array:
    """`std` of the elements that are not NaN."""
    return reduce("nanstd", a, axis, keepdims, dtype, either(ddof, correction), out, None, where, mean)


@deferring
def nanmin(
    a: ArrayLike,
    axis: Integers | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Array:
    """`min` of the elements that are not NaN."""
    return reduce("nanmin", a, axis, keepdims, None, 0.0, out, initial, where)


@deferring
def nanmax(
    a: ArrayLike,
    axis: Integers | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Array:
    """`max` of the elements that are not NaN."""
    return reduce("nanmax", a, axis, keepdims, None, 0.0, out, initial, where)


@deferring
def nanargmin(a: ArrayLike, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Array:
    """`argmin` of the elements that are not NaN."""
    return reduce("nanargmin", a, axis, keepdims, None, 0.0, out)


@deferring
def nanargmax(a: ArrayLike, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Array:
    """`argmax` of the elements that are not NaN."""
    return reduce("nanargmax", a, axis, keepdims, None, 0.0, out)
