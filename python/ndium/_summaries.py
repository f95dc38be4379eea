"""Weighted means, covariance, entropy, and rescaling."""

import math
from typing import Any

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray, beside
from ndium._dtypes import float64
from ndium._manipulation import broadcast_arrays
from ndium._quantiles import aligned
from ndium._types import ArrayLike, DTypeLike, Integers

__all__ = [
    "average",
    "clip_by_norm",
    "corrcoef",
    "cov",
    "entropy",
    "logsumexp",
    "normalize",
    "standardize",
]


def average(
    a: ArrayLike,
    axis: Integers | None = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Any:
    """The mean in which each element counts as much as its weight, and with `returned` the sum of the weights.

    The weights have as many axes as `a` and broadcast to it, or they have the axes that `axis` names. If they sum to
    zero, it raises ZeroDivisionError.
    """
    x = beside(a, weights)
    given = beside(True, x) if weights is None else aligned("average", weights, x, axis)
    mean = (
        x.mean(axis, keepdims=keepdims) if weights is None else _core.average(x, given, axis, bool(keepdims))
    )
    if not returned and (weights is None or _core.unary("isfinite", mean).all()):
        return mean
    totals = _core.broadcast_to(given, x.shape).sum(axis, dtype=mean.dtype, keepdims=keepdims)
    if weights is not None and (totals == 0).any():
        raise ZeroDivisionError("average: the weights sum to zero")
    return (mean, totals) if returned else mean


def _variables(x: ArrayLike, y: ArrayLike | None, rowvar: bool, dtype: DTypeLike | None) -> Array:
    """A matrix with a row for each variable. Floats are in double precision, unless `dtype` says otherwise."""
    parts = [asarray(x)] if y is None else [beside(x, y), beside(y, x)]
    rows = [part.reshape(1, part.size) if part.ndim < 2 else part if rowvar else part.mT for part in parts]
    joined = rows[0] if y is None else _core.join_variables(*rows)
    if dtype is None and joined.dtype.kind in "fc":
        dtype = _core.result_type([joined, float64])
    return asarray(joined, dtype=dtype)


def _single(matrix: Array) -> Array:
    return matrix[0, 0] if matrix.size == 1 else matrix


def cov(
    m: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: float | None = None,
    fweights: ArrayLike | None = None,
    aweights: ArrayLike | None = None,
    *,
    dtype: DTypeLike | None = None,
) -> Array:
    """The covariance of each pair of variables: the rows of `m` and `y`, or without `rowvar` the columns.

    The divisor is the number of observations less `ddof`, which is 1, or with `bias` 0. `fweights` are how often each
    was made, and `aweights` how much each is trusted.
    """
    rows = _variables(m, y, rowvar, dtype)
    counts, weights = (None if part is None else beside(part, rows) for part in (fweights, aweights))
    return _single(_core.cov(rows, 1, float(not bias) if ddof is None else ddof, counts, weights))


def corrcoef(
    x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True, *, dtype: DTypeLike | None = None
) -> Array:
    """Pearson's correlation of each pair of the variables that `cov` takes."""
    return _single(_core.corrcoef(_variables(x, y, rowvar, dtype), 1))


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
