"""NumPy's reductions, scans and statistics."""

from collections.abc import Callable
from typing import Any

from ndium import _core, _scatter, _statistics, _summaries
from ndium._core import Array
from ndium._creation import asarray, beside
from ndium._elementwise import isfinite
from ndium._numpy.table import (
    converted,
    element_type,
    flat_without,
    implements,
    stored,
    unsupported,
    widened,
)


def _without_nan(name: str, x: Array) -> tuple[str, Array]:
    """A sum or product that may skip NaN, as one that does not. A cast to integers would hide the NaNs."""
    if name.startswith("nan") and x.dtype.kind in "fc":
        x = _core.composite("replace_nan", x, name == "nanprod")
    return name.removeprefix("nan"), x


def reduced(
    name: str, x: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, casting: str, correction: float = 0
) -> Any:
    """The reduction `name` with NumPy's arguments. `dtype` is that of the result, and mostly of the elements too."""
    dtype = elements = element_type(dtype)
    if name.endswith(("sum", "prod")):
        if (elements := dtype or widened(x, out)) is not None:
            name, x = _without_nan(name, asarray(x))
    elif name.endswith(("mean", "var", "std")) and (dtype is not None or out is not None):
        x = asarray(x)
        if x.dtype.kind == "c" and not name.endswith("mean"):
            elements = None
        elif dtype is None:
            elements = widened(x, out) if x.dtype.kind in "fc" else None
        elif dtype.kind not in "fc" and name != "mean":
            raise unsupported(f"numpy.{name} with dtype={dtype}")
    result = _core.reduce(name, x, axis, keepdims, elements, correction)
    if out is None and elements is dtype:
        return result
    return stored(converted(result, dtype), out, casting)


def _plain(name: str) -> Callable[..., Any]:
    def reduce(a: Any, axis: Any = None, out: Any = None, keepdims: Any = False) -> Any:
        return reduced(name, a, axis, None, out, keepdims, "same_kind")

    return reduce


def _with_dtype(name: str) -> Callable[..., Any]:
    def reduce(a: Any, axis: Any = None, dtype: Any = None, out: Any = None, keepdims: Any = False) -> Any:
        return reduced(name, a, axis, dtype, out, keepdims, "unsafe")

    return reduce


def _with_correction(name: str) -> Callable[..., Any]:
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
        return reduced(name, a, axis, dtype, out, keepdims, "same_kind", correction or ddof)

    return reduce


def _scan(name: str) -> Callable[..., Any]:
    def scan(a: Any, axis: int | None = None, dtype: Any = None, out: Any = None) -> Any:
        x, axis = flat_without(axis, a)
        dtype = element_type(dtype) or widened(x, out)
        return stored(_core.cumulative(*_without_nan(name, x), axis, dtype, False), out, "unsafe")

    return scan


def _median(function: Callable[..., Array]) -> Callable[..., Any]:
    def median(
        a: Any, axis: Any = None, out: Any = None, overwrite_input: bool = False, keepdims: Any = False
    ) -> Any:
        return stored(function(a, axis, keepdims=keepdims), out)

    return median


def _quantile(name: str) -> Callable[..., Any]:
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
            raise unsupported(f"numpy.{name} with weights")
        q = _summaries.fractions(q) if name.endswith("percentile") else asarray(q)
        # Whole levels are the two ends, between which NumPy does not interpolate.
        method = "lower" if method == "linear" and q.dtype.kind in "biu" else method
        return stored(
            _core.quantiles(a, q, method, (name.startswith("nan"), True), axis, bool(keepdims)), out
        )

    return quantile


for _name in ("any", "all", "count_nonzero"):
    implements(_name)(_plain(_name))
implements("amin")(_plain("min"))
implements("amax")(_plain("max"))
for _signature, _names in (
    (_plain, ("min", "max", "argmin", "argmax")),
    (_with_dtype, ("sum", "prod", "mean")),
    (_with_correction, ("var", "std")),
    (_quantile, ("quantile", "percentile")),
):
    for _name in (*_names, *(f"nan{name}" for name in _names)):
        implements(_name)(_signature(_name))
for _name in ("sum", "prod"):
    implements(f"cum{_name}")(_scan(_name))
    implements(f"nancum{_name}")(_scan(f"nan{_name}"))
    implements(f"cumulative_{_name}")(getattr(_statistics, f"cumulative_{_name}"))
for _name in ("median", "nanmedian"):
    implements(_name)(_median(getattr(_summaries, _name)))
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


@implements("gradient")
def gradient(f: Any, *varargs: Any, axis: Any = None, edge_order: int = 1) -> Any:
    x = asarray(f)
    if edge_order != 1 or any(asarray(step).ndim for step in varargs):
        raise unsupported("numpy.gradient with coordinates or with second-order edges")
    axes = range(x.ndim) if axis is None else axis if isinstance(axis, tuple | list) else [axis]
    steps = varargs if len(varargs) > 1 else (varargs or (1,)) * len(axes)
    if len(steps) != len(axes):
        raise TypeError(f"gradient: there are {len(steps)} spacings for {len(axes)} axes")
    slopes = tuple(_core.gradient(x, along, float(step)) for step, along in zip(steps, axes, strict=True))
    return slopes[0] if len(slopes) == 1 else slopes


@implements("trace")
def trace(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None, out: Any = None) -> Any:
    return stored(
        asarray(a).trace(offset, axis1, axis2, element_type(dtype) or widened(a, out)), out, "unsafe"
    )
