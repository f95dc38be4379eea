"""Counting values by number or by bin."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from ndium import _core
from ndium._arguments import positions, together
from ndium._calculus import diff
from ndium._core import Array
from ndium._creation import asarray, beside, empty, zeros
from ndium._dtypes import float64, result_type
from ndium._joining import stack
from ndium._manipulation import flattened
from ndium._quantiles import percentile
from ndium._searching import sought
from ndium._types import ArrayLike

__all__ = ["bincount", "digitize", "histogram", "histogram2d", "histogram_bin_edges", "histogramdd"]

Range = Sequence[float] | Array | None


def bincount(x: ArrayLike, /, weights: ArrayLike | None = None, minlength: int = 0) -> Array:
    """How often each number from 0 up occurs in a vector, or the sum of its `weights` in double precision."""
    numbers = beside(x, weights)
    if numbers.ndim == 1 and numbers.dtype.kind not in "iu":
        numbers = positions("bincount", numbers if numbers.size else [], numbers)
    if weights is None:
        return _core.bincount(numbers, None, minlength)
    given = beside(weights, numbers)
    return _core.bincount(numbers, asarray(given, dtype=result_type(given, float64)), minlength)


def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> Array:
    """The bin of each element. Bin `i` lies between edges `i - 1` and `i`, and has the lesser, or the `right` one."""
    edges = beside(bins, x)
    if (values := sought(x, edges)).dtype.kind == "c":
        raise TypeError("digitize: complex numbers have no order")
    return _core.digitize(values, edges, bool(right))


def _doane(x: Array, span: float, extent: tuple[float, float]) -> float:
    n, deviation = x.size, float(x.std())
    if n <= 2 or deviation == 0:
        return 0
    skew = float((((x - x.mean()) / deviation) ** 3).mean())
    error = math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3)))
    return span / (1 + math.log2(n) + math.log2(1 + abs(skew) / error))


def _stone(x: Array, span: float, extent: tuple[float, float]) -> float:
    """The width with the least squared error, as leave-one-out cross-validation estimates it."""

    def risk(count: int) -> float:
        shares = histogram(x, count, extent)[0] / x.size
        return (2 - (x.size + 1) * float(shares @ shares)) * count

    return span / min(range(1, max(100, math.isqrt(x.size)) + 1), key=risk) if span else 0


def _auto(x: Array, *arguments: Any) -> float:
    fd, sqrt, sturges = (_WIDTHS[rule](x, *arguments) for rule in ("fd", "sqrt", "sturges"))
    return min(max(fd, sqrt / 2), sturges)


# Each rule takes the values, the distance between their extremes, and the range.
_WIDTHS: dict[str, Callable[[Array, float, tuple[float, float]], float]] = {
    "auto": _auto,
    "doane": _doane,
    "fd": lambda x, *_: 2 * float(diff(percentile(x, [25, 75]))[0]) * x.size ** (-1 / 3),
    "rice": lambda x, span, _: span / (2 * x.size ** (1 / 3)),
    "scott": lambda x, *_: (24 * math.pi**0.5 / x.size) ** (1 / 3) * float(x.std()),
    "sqrt": lambda x, span, _: span / math.sqrt(x.size),
    "stone": _stone,
    "sturges": lambda x, span, _: span / (math.log2(x.size) + 1),
}


def _count_by_rule(x: Array, rule: str, limits: Any) -> int:
    if rule not in _WIDTHS:
        raise ValueError(f"histogram: the rule for bins is one of {', '.join(_WIDTHS)}, not {rule!r}")
    low, high = _core.bin_edges(x, 1, limits).tolist()
    values = flattened(x) if limits is None else x[(x >= low) & (x <= high)]
    if values.size == 0:
        return 1
    width = _WIDTHS[rule](values, values.max().item() - values.min().item(), (low, high))
    return math.ceil((high - low) / (max(width, 1) if x.dtype.kind in "biu" else width)) if width else 1


def _edges(x: Array, bins: Any, limits: Any, weights: object) -> Array:
    if limits is not None:
        low, high = limits
        limits = (low, high)
    if isinstance(bins, str):
        if weights is not None:
            raise TypeError("histogram: a rule cannot choose the bins for weighted values")
        bins = _count_by_rule(x, bins, limits)
    if type(bins) is not int and (given := beside(bins, x)).ndim:
        if given.ndim > 1 or not (given[:-1] <= given[1:]).all():
            raise ValueError("histogram: the edges must ascend, and be a vector")
        return given
    if limits is not None and x.dtype.kind == "f" and (wide := result_type(x, *limits)) != x.dtype:
        x = empty(0, dtype=wide, device=x.device)
    edges = _core.bin_edges(x, operator.index(bins), limits)
    # They are in the precision of the values, unless it cannot keep them apart.
    if (
        x.dtype.kind == "f"
        and x.dtype != float64
        and ((narrow := asarray(edges, dtype=x.dtype)) == edges).all()
    ):
        return narrow
    return edges


def histogram_bin_edges(
    a: ArrayLike, bins: ArrayLike | str = 10, range: Range = None, weights: ArrayLike | None = None
) -> Array:
    """The edges that `histogram` uses."""
    return _edges(beside(a, bins), bins, range, weights)


def histogram(
    a: ArrayLike,
    bins: ArrayLike | str = 10,
    range: Range = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, Array]:
    """The count in each bin, or the sum of its `weights`, and the edges.

    `bins` is the edges, or a number of equal bins over `range`, or a rule for that number: "auto", "doane", "fd",
    "rice", "scott", "sqrt", "stone" or "sturges". A bin has its left edge, and the last has both. What lies in none is
    left out, and so is NaN. Integers are compared exactly, and beyond 2**53 their edges are integers too.
    """
    x = beside(a, bins)
    edges = _edges(x, bins, range, weights)
    return _core.histogram(x, edges, None if weights is None else beside(weights, x), bool(density)), edges


def _is_sequence(bins: Any) -> bool:
    return hasattr(bins, "__len__") and getattr(bins, "ndim", 1) != 0


def histogramdd(
    sample: ArrayLike,
    bins: Any = 10,
    range: Sequence[Range] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, list[Array]]:
    """`histogram` of points, which are the rows of an array, or have a vector in a list for each coordinate.

    `bins` is one number, or a number or edges for each coordinate. The counts are float64.
    """
    points = asarray(sample)
    if points.ndim > 2:
        raise ValueError(f"histogramdd: the sample must be a matrix, not of shape {points.shape}")
    coordinates = (
        points.reshape(1, -1) if points.ndim < 2 else points.T if hasattr(sample, "shape") else points
    )
    count = len(coordinates)
    each = list(bins) if _is_sequence(bins) else [bins] * count
    limits = [None] * count if range is None else range
    if not len(each) == len(limits) == count:
        raise ValueError(f"histogramdd: there must be bins, and any range, for each of {count} coordinates")
    edges = [_edges(*arguments, None) for arguments in zip(coordinates, each, limits, strict=True)]
    # Along each axis, a first bin takes what lies in no other.
    shape = [len(along) for along in edges]
    numbers = [_core.bin_numbers(*pair) + 1 for pair in zip(coordinates, edges, strict=True)]
    cells = zeros(shape, device=points.device)
    flattened(cells)[...] = bincount(_core.ravel_multi_index(numbers, shape), weights, cells.size)
    counts = cells[(slice(1, None),) * count].copy()
    if density:
        counts /= counts.sum()
        for axis, along in enumerate(edges):
            counts /= diff(asarray(along, dtype=float64))[:, *[None] * (count - 1 - axis)]
    return counts, edges


def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: Any = 10,
    range: Sequence[Range] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[Array, Array, Array]:
    """`histogramdd` of two vectors, with the edges of each. One vector of edges serves for both."""
    across, down = together(x, y)
    if across.shape != down.shape:
        raise ValueError(
            f"histogram2d: x and y must have the same length, not {across.shape} and {down.shape}"
        )
    if _is_sequence(bins) and len(bins) not in (1, 2):
        bins = [bins, bins]
    counts, edges = histogramdd(stack([across, down]).T, bins, range, density, weights)
    return counts, edges[0], edges[1]
