"""Statistics beyond the standard's: quantiles, covariance, entropy, and rescaling."""

import math
from collections.abc import Sequence

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray, beside
from ndium._dtypes import float64
from ndium._manipulation import broadcast_arrays
from ndium._types import Integers

__all__ = [
    "average",
    "clip_by_norm",
    "corrcoef",
    "cov",
    "entropy",
    "logsumexp",
    "median",
    "nanmedian",
    "nanpercentile",
    "nanquantile",
    "normalize",
    "percentile",
    "quantile",
    "standardize",
]

Levels = float | Sequence[float] | Array


def quantile(
    x: Array, /, q: Levels, axis: Integers | None = None, *, method: str = "linear", keepdims: bool = False
) -> Array:
    """The values that are the fractions `q` of the way through the sorted elements. The axes of `q` come first.

    It has all of NumPy's methods. The result has the type of a mean, and is NaN if there is a NaN or no element.

    >>> quantile(asarray([30, 10, 20]), [0.5, 0.75])
    Array([20., 25.])
    """
    return _core.quantiles(x, q, method, (False, False), axis, bool(keepdims))


def nanquantile(
    x: Array, /, q: Levels, axis: Integers | None = None, *, method: str = "linear", keepdims: bool = False
) -> Array:
    """`quantile` of the elements that are not NaN."""
    return _core.quantiles(x, q, method, (True, False), axis, bool(keepdims))


def fractions(percentages: Levels) -> Array:
    q = asarray(percentages, dtype=float64)
    if not ((q >= 0) & (q <= 100)).all():
        raise ValueError(f"percentile: a percentile must be from 0 to 100, not {percentages}")
    return q / 100


def percentile(
    x: Array, /, q: Levels, axis: Integers | None = None, *, method: str = "linear", keepdims: bool = False
) -> Array:
    """`quantile`, with `q` from 0 to 100."""
    return quantile(x, fractions(q), axis, method=method, keepdims=keepdims)


def nanpercentile(
    x: Array, /, q: Levels, axis: Integers | None = None, *, method: str = "linear", keepdims: bool = False
) -> Array:
    """`percentile` of the elements that are not NaN."""
    return nanquantile(x, fractions(q), axis, method=method, keepdims=keepdims)


def median(x: Array, /, axis: Integers | None = None, *, keepdims: bool = False) -> Array:
    """The middle element, or half way between the two."""
    return quantile(x, 0.5, axis, keepdims=keepdims)


def nanmedian(x: Array, /, axis: Integers | None = None, *, keepdims: bool = False) -> Array:
    """`median` of the elements that are not NaN."""
    return nanquantile(x, 0.5, axis, keepdims=keepdims)


def average(
    x: Array, /, axis: Integers | None = None, weights: Array | None = None, *, keepdims: bool = False
) -> Array:
    """The mean in which each element counts as much as its weight.

    The weights have as many axes as `x` and broadcast to it, or they have the axes that `axis` names.
    """
    x = asarray(x)
    if weights is None:
        return _core.reduce("mean", x, axis, keepdims)
    weights = beside(weights, x)
    if weights.ndim != x.ndim:
        axes = list(axis) if isinstance(axis, Sequence) else [] if axis is None else [axis]
        if weights.ndim != len(axes):
            raise ValueError(
                f"average: weights of shape {weights.shape} fit neither {x.shape} nor its axes {axes}"
            )
        padded = weights.reshape(weights.shape + (1,) * (x.ndim - weights.ndim))
        weights = _core.move_axes(padded, range(len(axes)), axes)
    return _core.average(x, weights, axis, bool(keepdims))


def _variables(x: Array, y: Array | None, rowvar: bool) -> Array:
    """A matrix with a row for each variable."""
    parts = [asarray(x)] if y is None else [asarray(x), beside(y, x)]
    rows = [part.reshape(1, -1) if part.ndim < 2 else part if rowvar else part.mT for part in parts]
    return rows[0] if y is None else _core.join_variables(*rows)


def _single(matrix: Array) -> Array:
    return matrix[0, 0] if matrix.size == 1 else matrix


def cov(
    x: Array,
    /,
    y: Array | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: float | None = None,
    fweights: Array | None = None,
    aweights: Array | None = None,
) -> Array:
    """The covariance of each pair of variables: the rows of `x` and `y`, or without `rowvar` the columns.

    The arguments are NumPy's, but float32 stays float32.
    """
    counts, weights = (None if part is None else beside(part, x) for part in (fweights, aweights))
    correction = float(not bias) if ddof is None else ddof
    return _single(_core.cov(_variables(x, y, rowvar), 1, correction, counts, weights))


def corrcoef(x: Array, /, y: Array | None = None, rowvar: bool = True) -> Array:
    """Pearson's correlation of each pair of the variables that `cov` takes."""
    return _single(_core.corrcoef(_variables(x, y, rowvar), 1))


def logsumexp(x: Array, /, axis: Integers | None = None, *, keepdims: bool = False) -> Array:
    """`log(sum(exp(x)))`, without overflow."""
    return _core.logsumexp(x, axis, bool(keepdims))


def entropy(
    pk: Array,
    /,
    qk: Array | None = None,
    base: float | None = None,
    axis: Integers | None = 0,
    *,
    keepdims: bool = False,
) -> Array:
    """The entropy of the distributions along `axis`, or their divergence from `qk`. Both are scaled to sum to 1."""
    if base is not None and not (base > 0 and base != 1):
        raise ValueError(f"entropy: {base} is not a base of logarithms")
    if qk is not None:
        pk, qk = broadcast_arrays(asarray(pk), beside(qk, pk))
    nats = _core.entropy(pk, qk, axis, bool(keepdims))
    return nats if base is None else nats / math.log(base)


def standardize(x: Array, /, axis: Integers | None = 0, *, correction: float = 0.0) -> Array:
    """A copy with a mean of 0 and a standard deviation of 1 over `axis`. What is constant becomes 0."""
    return _core.rescale("standardize", x, correction, axis)


def normalize(x: Array, /, axis: Integers | None = -1, *, ord: float = 2) -> Array:
    """A copy with an `ord`-norm of 1 over `axis`. Zeros stay zeros."""
    return _core.rescale("normalize", x, ord, axis)


def clip_by_norm(x: Array, /, max_norm: float, axis: Integers | None = None) -> Array:
    """A copy that is scaled down wherever its 2-norm over `axis` is above `max_norm`."""
    return _core.rescale("clip_by_norm", x, max_norm, axis)
