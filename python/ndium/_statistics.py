"""Reductions.

A reduction is over all axes unless `axis` names some. With `keepdims` they stay, with extent 1. Only the elements
where `where` is true count, and `initial` is one more. `dtype` is the type of the result, which the elements are
converted to.
"""

from typing import Any

from ndium import _core
from ndium._core import Array, reduce
from ndium._creation import asarray
from ndium._deferring import deferring
from ndium._quick import quick
from ndium._types import ArrayLike, DTypeLike, Integers

__all__ = [
    "all",
    "amax",
    "amin",
    "any",
    "argmax",
    "argmin",
    "count_nonzero",
    "max",
    "mean",
    "min",
    "prod",
    "ptp",
    "std",
    "sum",
    "var",
]


def either(ddof: float, correction: float | None) -> float:
    if correction is not None and ddof:
        raise ValueError("give `ddof` or `correction`, but not both")
    return ddof if correction is None else correction


@quick
@deferring
def sum(
    a: ArrayLike,
    axis: Integers | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Array:
    """The sum, added pairwise. Integers and bools widen to 64 bits unless `dtype` is given."""
    return reduce("sum", a, axis, keepdims, dtype, 0.0, out, initial, where)


@quick
@deferring
def prod(
    a: ArrayLike,
    axis: Integers | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Array:
    """The product. Integers and bools widen to 64 bits unless `dtype` is given."""
    return reduce("prod", a, axis, keepdims, dtype, 0.0, out, initial, where)


@quick
@deferring
def mean(
    a: ArrayLike,
    axis: Integers | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Array:
    """The mean. That of integers is float64, and that of no elements is NaN."""
    return reduce("mean", a, axis, keepdims, dtype, 0.0, out, None, where)


@quick
@deferring
def var(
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
    """The variance: the sum of squared deviations, over the number of elements less `ddof`, or `correction`."""
    return reduce("var", a, axis, keepdims, dtype, either(ddof, correction), out, None, where, mean)


@quick
@deferring
def std(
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
    """The standard deviation: the root of `var`."""
    return reduce("std", a, axis, keepdims, dtype, either(ddof, correction), out, None, where, mean)


@quick
@deferring
def min(
    a: ArrayLike,
    axis: Integers | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Array:
    """The least element, or NaN if there is one."""
    return reduce("min", a, axis, keepdims, None, 0.0, out, initial, where)


@quick
@deferring
def max(
    a: ArrayLike,
    axis: Integers | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> Array:
    """The greatest element, or NaN if there is one."""
    return reduce("max", a, axis, keepdims, None, 0.0, out, initial, where)


amin, amax = min, max


@quick
@deferring
def argmin(a: ArrayLike, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Array:
    """The first index of the least element or of NaN, counted in C order if no axis is given."""
    return reduce("argmin", a, axis, keepdims, None, 0.0, out)


@quick
@deferring
def argmax(a: ArrayLike, axis: int | None = None, out: Any = None, *, keepdims: bool = False) -> Array:
    """The first index of the greatest element or of NaN, counted in C order if no axis is given."""
    return reduce("argmax", a, axis, keepdims, None, 0.0, out)


@quick
@deferring
def any(
    a: ArrayLike,
    axis: Integers | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Array:
    """Whether any element is not zero."""
    return reduce("any", a, axis, keepdims, None, 0.0, out, None, where)


@quick
@deferring
def all(
    a: ArrayLike,
    axis: Integers | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> Array:
    """Whether no element is zero."""
    return reduce("all", a, axis, keepdims, None, 0.0, out, None, where)


def count_nonzero(a: ArrayLike, axis: Integers | None = None, *, keepdims: bool = False) -> Array:
    """The number of elements that are not zero."""
    return reduce("count_nonzero", a, axis, keepdims)


def ptp(a: ArrayLike, axis: Integers | None = None, out: Any = None, keepdims: bool = False) -> Array:
    """The greatest element less the least."""
    x = asarray(a) if out is None else asarray(a, _core.result_type([asarray(a), asarray(out)]))
    return _core.deliver(reduce("max", x, axis, keepdims) - reduce("min", x, axis, keepdims), out)
