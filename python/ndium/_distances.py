"""Distances between points."""

from ndium import _core
from ndium._core import Array
from ndium._creation import beside
from ndium._types import Integers

__all__ = ["cdist", "distance", "pdist"]


def cdist(a: Array, b: Array, /, metric: str = "euclidean", *, p: float | None = None) -> Array:
    """The distance from each row of `a` to each row of `b`. Near points far from the origin keep their digits.

    The metrics are SciPy's euclidean, sqeuclidean, cityblock (or manhattan), chebyshev, minkowski (of order `p`),
    cosine, correlation, hamming and jaccard, and ruzicka, which is `1 - sum(min(a, b)) / sum(max(a, b))`.
    The result has the type of a mean.

    >>> cdist([[0, 0], [3, 0]], [[3, 4]])
    Array([[5.],
           [4.]])
    """
    return _core.cdist(a, beside(b, a), metric, p)


def pdist(x: Array, /, metric: str = "euclidean", *, p: float | None = None) -> Array:
    """The distance between each two rows of `x`: the part of `cdist` above the diagonal, row by row."""
    return _core.pdist(x, metric, p)


def distance(
    a: Array,
    b: Array,
    /,
    metric: str = "euclidean",
    *,
    axis: Integers | None = -1,
    p: float | None = None,
    keepdims: bool = False,
) -> Array:
    """The distances of `cdist`, between the points whose coordinates lie along `axis`. `a` and `b` broadcast."""
    return _core.distance(a, beside(b, a), metric, p, axis, bool(keepdims))
