"""Quantiles, percentiles and medians."""

import math
from typing import Any

from ndium import _core
from ndium._arguments import WEAK, axis_indices
from ndium._core import Array
from ndium._creation import asarray, beside
from ndium._types import ArrayLike, Integers

__all__ = ["median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile"]


def aligned(name: str, weights: ArrayLike, x: Array, axis: Integers | None) -> Array:
    """Weights with as many axes as `x`. They have those already, or the ones that `axis` names."""
    given = beside(weights, x)
    if given.ndim == x.ndim and (x.ndim > 1 or given.shape == x.shape):
        return given
    if axis is None:
        raise TypeError(f"{name}: weights of shape {given.shape} need an axis to fit {x.shape}")
    axes = axis_indices(axis, x.ndim, name)
    if given.shape != tuple(x.shape[along] for along in axes):
        raise ValueError(f"{name}: weights of shape {given.shape} fit neither {x.shape} nor its axes {axes}")
    return _core.move_axes(given[..., *[None] * (x.ndim - given.ndim)], range(len(axes)), axes)


def _weighted(x: Array, q: Array, weights: Array, skip_nan: bool, axis: Integers | None, keep: bool) -> Array:
    axes = axis_indices(axis, x.ndim, "quantile")
    outer = [extent for along, extent in enumerate(x.shape) if along not in axes]
    last, size = range(-len(axes), 0), (math.prod(outer), math.prod(x.shape[along] for along in axes))
    rows = [
        _core.move_axes(_core.broadcast_to(part, x.shape), axes, last).reshape(size) for part in (x, weights)
    ]
    found = _core.weighted_quantiles(rows[0], rows[1], q, skip_nan)
    kept = [1 if along in axes else extent for along, extent in enumerate(x.shape)]
    found = found.reshape((*q.shape, *(kept if keep else outer)))
    return found if found.ndim else found[()]


def _quantile(
    a: ArrayLike, q: Any, axis: Any, out: Any, method: str, keep: bool, weights: Any, skip_nan: bool
) -> Array:
    x, levels = asarray(a), asarray(q)
    if x.dtype.kind == "c":
        raise TypeError("quantile: complex numbers have no order")
    if weights is not None:
        if method != "inverted_cdf":
            raise ValueError(f"quantile: only the method 'inverted_cdf' takes weights, and not {method!r}")
        return _core.deliver(
            _weighted(x, levels, aligned("quantile", weights, x, axis), skip_nan, axis, keep), out
        )
    # Whole levels are the two ends, between which there is nothing to interpolate.
    method = "lower" if method == "linear" and levels.dtype.kind in "biu" else method
    picks = method in ("lower", "higher", "nearest", "inverted_cdf", "closest_observation")
    if type(q) not in WEAK and not picks and x.dtype.kind == "f":
        x = asarray(x, dtype=_core.result_type([x, levels]))
    return _core.deliver(_core.quantiles(x, levels, method, skip_nan, axis, bool(keep)), out)


def _fractions(percentages: Any) -> Any:
    q = percentages if type(percentages) in WEAK else asarray(percentages)
    if not asarray((q >= 0) & (q <= 100)).all():
        raise ValueError(f"percentile: a percentile must be from 0 to 100, not {percentages}")
    return q / 100


def quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Integers | None = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> Array:
    """The values that are the fractions `q` of the way through the sorted elements. The axes of `q` come first.

    It has all of NumPy's methods, of which "inverted_cdf" takes `weights`. Those that choose an element keep its type.
    The result is NaN if there is a NaN or no element. The input is never overwritten.

    >>> quantile([30, 10, 20], [0.5, 0.75])
    Array([20., 25.])
    """
    return _quantile(a, q, axis, out, method, keepdims, weights, False)


def nanquantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Integers | None = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> Array:
    """`quantile` of the elements that are not NaN."""
    return _quantile(a, q, axis, out, method, keepdims, weights, True)


def percentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Integers | None = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> Array:
    """`quantile`, with `q` from 0 to 100."""
    return _quantile(a, _fractions(q), axis, out, method, keepdims, weights, False)


def nanpercentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: Integers | None = None,
    out: Any = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> Array:
    """`percentile` of the elements that are not NaN."""
    return _quantile(a, _fractions(q), axis, out, method, keepdims, weights, True)


def median(
    a: ArrayLike,
    axis: Integers | None = None,
    out: Any = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Array:
    """The middle element, or half way between the two."""
    return _quantile(a, 0.5, axis, out, "linear", keepdims, None, False)


def nanmedian(
    a: ArrayLike,
    axis: Integers | None = None,
    out: Any = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> Array:
    """`median` of the elements that are not NaN."""
    return _quantile(a, 0.5, axis, out, "linear", keepdims, None, True)
