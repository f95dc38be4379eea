"""Running sums, products and extremes."""

from typing import Any

from ndium import _core
from ndium._arguments import flat_without
from ndium._core import Array
from ndium._creation import asarray
from ndium._deferring import deferring
from ndium._types import ArrayLike, DTypeLike

__all__ = [
    "cumprod",
    "cumsum",
    "cumulative_max",
    "cumulative_min",
    "cumulative_prod",
    "cumulative_sum",
    "nancumprod",
    "nancumsum",
]


def _along(name: str, x: ArrayLike, axis: int | None) -> tuple[Array, int]:
    """The standard flattens nothing."""
    x = asarray(x)
    if axis is None and x.ndim > 1:
        raise ValueError(f"cumulative_{name}: an array of shape {x.shape} needs an axis")
    return flat_without(axis, x)


def _replacing_nan(a: ArrayLike, value: bool) -> Array:
    x = asarray(a)
    return _core.composite("replace_nan", x, value) if x.dtype.kind in "fc" else x


@deferring
def cumsum(a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None) -> Array:
    """The running sums along `axis`, or of the flattened array, in the type that `sum` gives."""
    return _core.cumulative("sum", *flat_without(axis, a), dtype, False, out)


@deferring
def cumprod(a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None) -> Array:
    """The running products along `axis`, or of the flattened array, in the type that `prod` gives."""
    return _core.cumulative("prod", *flat_without(axis, a), dtype, False, out)


@deferring
def nancumsum(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None
) -> Array:
    """`cumsum`, with NaN as 0."""
    return _core.cumulative("sum", *flat_without(axis, _replacing_nan(a, False)), dtype, False, out)


@deferring
def nancumprod(
    a: ArrayLike, axis: int | None = None, dtype: DTypeLike | None = None, out: Any = None
) -> Array:
    """`cumprod`, with NaN as 1."""
    return _core.cumulative("prod", *flat_without(axis, _replacing_nan(a, True)), dtype, False, out)


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    include_initial: bool = False,
) -> Array:
    """`cumsum` along `axis`, which only a vector may leave out. With `include_initial` the results start with 0."""
    return _core.cumulative("sum", *_along("sum", x, axis), dtype, bool(include_initial), out)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    include_initial: bool = False,
) -> Array:
    """`cumprod` along `axis`, which only a vector may leave out. With `include_initial` the results start with 1."""
    return _core.cumulative("prod", *_along("prod", x, axis), dtype, bool(include_initial), out)


def cumulative_min(x: ArrayLike, /, *, axis: int | None = None) -> Array:
    """The least element so far along `axis`, or NaN from the first one on."""
    return _core.cumulative("min", *_along("min", x, axis), None, False)


def cumulative_max(x: ArrayLike, /, *, axis: int | None = None) -> Array:
    """The greatest element so far along `axis`, or NaN from the first one on."""
    return _core.cumulative("max", *_along("max", x, axis), None, False)
