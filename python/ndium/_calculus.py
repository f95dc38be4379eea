"""Differences, slopes, integrals and interpolation of samples."""

import math
from typing import Any

from ndium import _core
from ndium._arguments import axis_index, axis_indices, expect_cast, first_array, together
from ndium._core import Array
from ndium._creation import asarray, beside
from ndium._manipulation import concat, flattened
from ndium._types import ArrayLike, Integers

__all__ = ["diff", "ediff1d", "gradient", "interp", "trapezoid", "unwrap"]


def diff(
    a: ArrayLike,
    n: int = 1,
    axis: int = -1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> Array:
    """The differences between neighbours along `axis`, taken `n` times over, after extending `a` at its ends."""
    x = asarray(a)
    if n == 0:
        return x
    if prepend is not None or append is not None:
        edge = list(x.shape)
        edge[axis_index(axis, x.ndim, "diff")] = 1
        parts = together(*(part for part in (prepend, x, append) if part is not None))
        x = concat([part if part.ndim else _core.broadcast_to(part, edge) for part in parts], axis=axis)
    return _core.diff(x, n, axis)


def ediff1d(ary: ArrayLike, to_end: ArrayLike | None = None, to_begin: ArrayLike | None = None) -> Array:
    """The differences between neighbours in the flattened array, with other values before and after them."""
    x = flattened(asarray(ary))
    parts = together(*(part for part in (to_begin, x[1:] - x[:-1], to_end) if part is not None))
    for part in parts:
        expect_cast(part.dtype if part.size else x.dtype, x.dtype, "same_kind")
    return concat([asarray(part, dtype=x.dtype) for part in parts], axis=None)


def gradient(f: ArrayLike, *varargs: ArrayLike, axis: Integers | None = None, edge_order: int = 1) -> Any:
    """The slopes along each axis: central differences, and at the two ends one-sided ones of order 1 or 2.

    `varargs` is one spacing, or for each axis a spacing or the coordinates. Several axes give a tuple.

    >>> gradient([0, 1, 9], [0, 1, 3], edge_order=2)
    Array([0., 2., 6.])
    """
    x = asarray(f)
    axes, spacings = axis_indices(axis, x.ndim, "gradient"), [beside(each, x) for each in varargs or (1,)]
    if len(spacings) == 1 and spacings[0].ndim == 0:
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient: there are {len(spacings)} spacings for {len(axes)} axes")
    if edge_order not in (1, 2):
        raise ValueError(f"gradient: the order at the edges is 1 or 2, not {edge_order}")
    slopes = tuple(
        _core.gradient(x, along, spacing, edge_order == 2)
        for along, spacing in zip(axes, spacings, strict=True)
    )
    return slopes[0] if len(slopes) == 1 else slopes


def trapezoid(y: ArrayLike, x: ArrayLike | None = None, dx: Any = 1.0, axis: int = -1) -> Array:
    """The integral along `axis`, by the trapezoidal rule, of samples at the points `x` or else `dx` apart."""
    values = beside(y, x)
    later = values.ndim - 1 - axis_index(axis, values.ndim, "trapezoid")
    if x is None:
        widths = beside(dx, values, _core.result_type([values, dx]) if type(dx) in (int, float) else None)
    elif (points := beside(x, values)).ndim == 1:
        widths = diff(points)[:, *[None] * later]
    else:
        widths = diff(points, axis=axis)
    return _core.trapezoid(values, widths, -1 - later)


def interp(
    x: ArrayLike,
    xp: ArrayLike,
    fp: ArrayLike,
    left: complex | None = None,
    right: complex | None = None,
    period: float | None = None,
) -> Array:
    """The piecewise linear function through the values `fp` at the ascending points `xp`, at each `x`.

    Beyond the ends it is `left` and `right`, or else level. With a `period` it repeats, and `xp` may be in any order.
    """
    model = first_array(x, xp, fp)
    at, knots, values = beside(x, model, float), beside(xp, model, float), beside(fp, model)
    if period is not None and knots.ndim == 1 and knots.size and knots.shape == values.shape:
        if period == 0:
            raise ValueError("interp: the period cannot be zero")
        at, knots, left, right = at % abs(period), knots % abs(period), None, None
        order = _core.argsort(knots, 0, False)
        knots, values = knots[order], values[order]
        knots = concat([knots[-1:] - abs(period), knots, knots[:1] + abs(period)])
        values = concat([values[-1:], values, values[:1]])
    return _core.interp(beside(at, knots), knots, values, (left, right))


def unwrap(
    p: ArrayLike, discont: float | None = None, axis: int = -1, *, period: float = 2 * math.pi
) -> Array:
    """Adds multiples of `period` so that neighbours differ by at most half of it. Jumps under `discont` stay."""
    x = asarray(p)
    return _core.unwrap(asarray(x, dtype=_core.result_type([x, period, 0])), axis, period, discont or 0.0)
