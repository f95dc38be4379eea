"""Reductions and scans.

A reduction is over all axes unless `axis` names some. With `keepdims` they stay, with extent 1.
"""

from ndium import _core
from ndium._core import Array, reduce
from ndium._creation import asarray
from ndium._types import DTypeLike, Integers

__all__ = [
    "all",
    "any",
    "argmax",
    "argmin",
    "count_nonzero",
    "cumulative_max",
    "cumulative_min",
    "cumulative_prod",
    "cumulative_sum",
    "max",
    "mean",
    "min",
    "prod",
    "std",
    "sum",
    "var",
]


def sum(
    x: Array, /, *, axis: Integers | None = None, dtype: DTypeLike | None = None, keepdims: bool = False
) -> Array:
    """The sum, added pairwise. Integers and bools widen to 64 bits unless `dtype` is given."""
    return reduce("sum", x, axis, keepdims, dtype)


def prod(
    x: Array, /, *, axis: Integers | None = None, dtype: DTypeLike | None = None, keepdims: bool = False
) -> Array:
    """The product. Integers and bools widen to 64 bits unless `dtype` is given."""
    return reduce("prod", x, axis, keepdims, dtype)


def mean(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """The mean. That of integers is float64, and that of no elements is NaN."""
    return reduce("mean", x, axis, keepdims)


def var(
    x: Array, /, *, axis: Integers | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """The variance: the sum of squared deviations, over the number of elements less `correction`."""
    return reduce("var", x, axis, keepdims, None, correction)


def std(
    x: Array, /, *, axis: Integers | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """The standard deviation: the root of `var`."""
    return reduce("std", x, axis, keepdims, None, correction)


def min(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """The least element, or NaN if there is one."""
    return reduce("min", x, axis, keepdims)


def max(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """The greatest element, or NaN if there is one."""
    return reduce("max", x, axis, keepdims)


def argmin(x: Array, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """The first index of the least element or of NaN, counted in C order if no axis is given."""
    return reduce("argmin", x, axis, keepdims)


def argmax(x: Array, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """The first index of the greatest element or of NaN, counted in C order if no axis is given."""
    return reduce("argmax", x, axis, keepdims)


def any(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """Whether any element is not zero."""
    return reduce("any", x, axis, keepdims)


def all(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """Whether no element is zero."""
    return reduce("all", x, axis, keepdims)


def count_nonzero(x: Array, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """The number of elements that are not zero."""
    return reduce("count_nonzero", x, axis, keepdims)


def _cumulative(name: str, x: Array, axis: int | None, dtype: DTypeLike | None, initial: bool) -> Array:
    if axis is None:
        x, axis = asarray(x), 0
        if x.ndim > 1:
            raise ValueError(f"cumulative_{name}: an array of shape {x.shape} needs an axis")
        x = _core.reshape(x, -1, None)
    return _core.cumulative(name, x, axis, dtype, bool(initial))


def cumulative_sum(
    x: Array, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Array:
    """The running sums along `axis`, of the type that `sum` gives. With `include_initial` they start with 0."""
    return _cumulative("sum", x, axis, dtype, include_initial)


def cumulative_prod(
    x: Array, /, *, axis: int | None = None, dtype: DTypeLike | None = None, include_initial: bool = False
) -> Array:
    """The running products along `axis`, of the type that `prod` gives. With `include_initial` they start with 1."""
    return _cumulative("prod", x, axis, dtype, include_initial)


def cumulative_min(x: Array, /, *, axis: int | None = None) -> Array:
    """The least element so far along `axis`, or NaN from the first one on."""
    return _cumulative("min", x, axis, None, False)


def cumulative_max(x: Array, /, *, axis: int | None = None) -> Array:
    """The greatest element so far along `axis`, or NaN from the first one on."""
    return _cumulative("max", x, axis, None, False)
