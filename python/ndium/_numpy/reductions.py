"""NumPy's reductions, scans and statistics."""

from collections.abc import Callable
from typing import Any

from ndium import _core, _scatter, _skipping, _statistics, _summaries
from ndium._core import Array
from ndium._creation import arange, asarray, beside
from ndium._elementwise import isfinite, isnan
from ndium._manipulation import concat
from ndium._numpy.table import (
    converted,
    element_type,
    flat_without,
    implements,
    numpy,
    stored,
    unsupported,
    widened,
)
from ndium._searching import sort, where

Reduction = Callable[..., Array]


def _plain(function: Reduction) -> Callable[..., Any]:
    def reduce(a: Any, axis: Any = None, out: Any = None, keepdims: Any = False) -> Any:
        return stored(function(a, axis=axis, keepdims=bool(keepdims)), out)

    return reduce


def _without_nan(x: Array, instead: int | None) -> Array:
    return where(isnan(x), instead, x) if instead is not None and x.dtype.kind in "fc" else x


def _total(name: str, instead_of_nan: int | None = None) -> Callable[..., Any]:
    def reduce(a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: Any = False) -> Any:
        dtype = element_type(dtype) or widened(a, out)
        if instead_of_nan is not None and dtype is None:
            return _core.reduce_skipping_nan(name, a, axis, bool(keepdims), 0.0)
        x = _without_nan(asarray(a), instead_of_nan)
        return stored(_core.reduce(name, x, axis, bool(keepdims), dtype), out, "unsafe")

    return reduce


def _for_moment(function: Reduction, a: Any, dtype: Any, out: Any) -> Array:
    """The array in the type in which its mean or its spread is taken."""
    x, dtype = asarray(a), element_type(dtype)
    if dtype is None:
        return converted(x, widened(x, out)) if x.dtype.kind in "fc" else x
    if dtype.kind not in "fc" and function is not _statistics.mean:
        raise unsupported(f"numpy.{function.__name__} with dtype={dtype}")
    return converted(x, dtype)


def _mean(function: Reduction) -> Callable[..., Any]:
    def reduce(a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: Any = False) -> Any:
        result = function(_for_moment(function, a, dtype, out), axis=axis, keepdims=bool(keepdims))
        return stored(converted(result, dtype), out, "unsafe")

    return reduce


def _spread(function: Reduction, keyword: str) -> Callable[..., Any]:
    def reduce(
        a: Array,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        ddof: float = 0,
        keepdims: Any = False,
        *,
        correction: float | None = None,
    ) -> Any:
        if correction is not None and ddof:
            raise ValueError("give `ddof` or `correction`, but not both")
        a = a if a.dtype.kind == "c" else _for_moment(function, a, dtype, out)
        lost = {keyword: ddof if correction is None else correction}
        return stored(converted(function(a, axis=axis, keepdims=bool(keepdims), **lost), dtype), out)

    return reduce


def _scan(name: str, instead_of_nan: int | None = None) -> Callable[..., Any]:
    def scan(a: Any, axis: int | None = None, dtype: Any = None, out: Any = None) -> Any:
        x, axis = flat_without(axis, a)
        dtype = element_type(dtype) or widened(x, out)
        return stored(
            _core.cumulative(name, _without_nan(x, instead_of_nan), axis, dtype, False), out, "unsafe"
        )

    return scan


def _median(function: Reduction) -> Callable[..., Any]:
    def median(
        a: Any, axis: Any = None, out: Any = None, overwrite_input: bool = False, keepdims: Any = False
    ) -> Any:
        return stored(function(a, axis, keepdims=keepdims), out)

    return median


# The methods that choose an element, and so keep the type of integers.
_CHOOSING = ("lower", "higher", "nearest", "inverted_cdf", "closest_observation")


def _chosen(x: Array, axis: Any, keepdims: bool, places: Reduction) -> Array:
    """Quantiles that never pass through float64. `places` gives those of a vector."""
    axes = numpy().lib.array_utils.normalize_axis_tuple(range(x.ndim) if axis is None else axis, x.ndim)
    moved = _core.move_axes(x, axes, range(len(axes)))
    lanes = sort(moved.reshape(-1, *moved.shape[len(axes) :]), axis=0)
    ranks = places(arange(len(lanes), device=x.device)).astype("int64")
    result = _core.take(lanes, ranks, 0)
    return _core.expand_dims(result, [ranks.ndim + along for along in axes]) if keepdims else result


def _quantile(function: Reduction) -> Callable[..., Any]:
    def quantile(
        a: Any,
        q: Any,
        axis: Any = None,
        out: Any = None,
        overwrite_input: bool = False,
        method: str = "linear",
        keepdims: Any = False,
        *,
        weights: Any = None,
    ) -> Any:
        if weights is not None:
            raise unsupported(f"numpy.{function.__name__} with weights")
        x = asarray(a)
        at_ends = method == "linear" and "quantile" in function.__name__ and asarray(q).dtype.kind in "biu"
        if x.dtype.kind in "biu" and x.size and (method in _CHOOSING or at_ends):
            return stored(_chosen(x, axis, keepdims, lambda ranks: function(ranks, q, method=method)), out)
        return stored(function(x, q, axis, method=method, keepdims=keepdims), out)

    return quantile


for _name in ("min", "max", "argmin", "argmax", "any", "all"):
    implements(_name)(_plain(getattr(_statistics, _name)))
for _name in ("nanmin", "nanmax", "nanargmin", "nanargmax"):
    implements(_name)(_plain(getattr(_skipping, _name)))
implements("amin")(_plain(_statistics.min))
implements("amax")(_plain(_statistics.max))
implements("count_nonzero")(_plain(_statistics.count_nonzero))

implements("mean")(_mean(_statistics.mean))
implements("nanmean")(_mean(_skipping.nanmean))

for _name in ("var", "std"):
    implements(_name)(_spread(getattr(_statistics, _name), "correction"))
    implements(f"nan{_name}")(_spread(getattr(_skipping, f"nan{_name}"), "ddof"))
for _name, _identity in (("sum", 0), ("prod", 1)):
    implements(_name)(_total(_name))
    implements(f"nan{_name}")(_total(_name, _identity))
    implements(f"cum{_name}")(_scan(_name))
    implements(f"nancum{_name}")(_scan(_name, _identity))
    implements(f"cumulative_{_name}")(getattr(_statistics, f"cumulative_{_name}"))
for _name in ("median", "nanmedian"):
    implements(_name)(_median(getattr(_summaries, _name)))
for _name in ("quantile", "nanquantile", "percentile", "nanpercentile"):
    implements(_name)(_quantile(getattr(_summaries, _name)))
for _function in (_summaries.cov, _summaries.corrcoef, _scatter.bincount):
    implements(_function.__name__)(_function)


@implements("ptp")
def ptp(a: Any, axis: Any = None, out: Any = None, keepdims: Any = False) -> Any:
    x, keepdims = converted(a, widened(a, out)), bool(keepdims)
    return stored(
        _statistics.max(x, axis=axis, keepdims=keepdims) - _statistics.min(x, axis=axis, keepdims=keepdims),
        out,
    )


@implements("average")
def average(a: Any, axis: Any = None, weights: Any = None, *, keepdims: Any = False) -> Array:
    result = _summaries.average(a, axis, weights, keepdims=bool(keepdims))
    if weights is not None and not isfinite(result).all():
        given = beside(weights, a)
        if (given.sum(axis if given.ndim == asarray(a).ndim else None) == 0).any():
            raise ZeroDivisionError("average: the weights sum to zero")
    return result


@implements("histogram")
def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> tuple[Array, Array]:
    if isinstance(bins, str):
        raise unsupported(f"numpy.histogram with bins={bins!r}")
    given = beside(bins, a)
    range = None if range is None else (range[0], range[1])
    counts, edges = _scatter.histogram(a, bins, range, density=bool(density), weights=weights)
    return counts, given if given.ndim else edges


@implements("diff")
def diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Array:
    if n == 0:
        return asarray(a)
    # To NumPy a Python number here has a type of its own.
    before, after = (None if end is None else beside(end, a) for end in (prepend, append))
    return _statistics.diff(a, n=n, axis=axis, prepend=before, append=after)


def _slopes(f: Array, step: Any, axis: int) -> Array:
    x = _core.move_axes(asarray(f, dtype=_core.result_type([f, 1.0])), axis, 0)
    if len(x) < 2:
        raise ValueError(f"gradient: axis {axis} needs at least 2 elements, but has {len(x)}")
    changes = concat([x[1:2] - x[:1], (x[2:] - x[:-2]) / 2, x[-1:] - x[-2:-1]])
    return _core.move_axes(changes / float(step), 0, axis)


@implements("gradient")
def gradient(f: Any, *varargs: Any, axis: Any = None, edge_order: int = 1) -> Any:
    x = asarray(f)
    if edge_order != 1 or any(asarray(step).ndim for step in varargs):
        raise unsupported("numpy.gradient with coordinates or with second-order edges")
    axes = range(x.ndim) if axis is None else axis if isinstance(axis, tuple | list) else [axis]
    steps = varargs if len(varargs) > 1 else (varargs or (1,)) * len(axes)
    if len(steps) != len(axes):
        raise TypeError(f"gradient: there are {len(steps)} spacings for {len(axes)} axes")
    slopes = tuple(_slopes(x, step, along) for step, along in zip(steps, axes, strict=True))
    return slopes[0] if len(slopes) == 1 else slopes


@implements("trace")
def trace(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None, out: Any = None) -> Any:
    return stored(
        asarray(a).trace(offset, axis1, axis2, element_type(dtype) or widened(a, out)), out, "unsafe"
    )
