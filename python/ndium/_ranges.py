"""Evenly spaced values."""

import math
import operator
from typing import Any, Literal, overload

from ndium import _core
from ndium._arguments import WEAK, first_array, operand
from ndium._core import Array, DType
from ndium._creation import asarray, placed
from ndium._dtypes import result_type
from ndium._quick import quick
from ndium._types import ArrayLike, DeviceLike, DTypeLike

__all__ = ["arange", "geomspace", "linspace", "logspace"]


@quick
def arange(
    start: float | None = None,
    stop: float | None = None,
    step: float | None = 1,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike | None = None,
    like: object = None,
) -> Array:
    """`start`, `start + step` and so on, up to but not including `stop`. A lone argument is the stop.

    There are `ceil((stop - start) / step)` values, so rounding can let the stop in. `linspace` avoids that.

    >>> arange(5, 0, -2)
    Array([5, 3, 1])
    """
    if stop is None:
        start, stop = 0, start
    if stop is None:
        raise TypeError("arange: there must be a stop")
    bounds = (0 if start is None else start, stop, 1 if step is None else step)
    return _core.arange(bounds, dtype, device if like is None else placed(device, like))


def _in_common(*values: Any, device: DeviceLike | None = None) -> list[Array]:
    """The values as arrays of the floating-point type that they have in common."""
    model = first_array(*values)
    given = [operand(x, model) for x in values]
    dtype = result_type(*given, 1.0)
    return [asarray(x, dtype=dtype, device=device or getattr(model, "device", None)) for x in given]


def _finished(values: Array, dtype: DTypeLike | None, axis: int) -> Array:
    return _core.move_axes(asarray(values, dtype=dtype), 0, axis)


@overload
def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    retstep: Literal[False] = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: DeviceLike | None = None,
) -> Array: ...
@overload
def linspace(*arguments: Any, **options: Any) -> Any: ...
def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: DeviceLike | None = None,
) -> Any:
    """`num` evenly spaced values from `start` to `stop`, or without `endpoint` to one step before it.

    Ends that are arrays broadcast, and the values lie along a new `axis`. With `retstep`, the step is given too.

    >>> linspace(0, [1, 10], 3, axis=1)
    Array([[ 0. ,  0.5,  1. ],
           [ 0. ,  5. , 10. ]])
    """
    if type(start) in WEAK and type(stop) in WEAK and not retstep and axis == 0:
        return _core.linspace((start, stop), num, bool(endpoint), dtype, device)
    (first, last), gaps = _in_common(start, stop, device=device), operator.index(num) - bool(endpoint)
    step = (last - first) / gaps if gaps > 0 else (last - first) * math.nan
    if step.ndim == 0:
        values = _core.linspace((start, stop), num, bool(endpoint), dtype or step.dtype, first.device)
    else:
        values = _between(first, last, step, num, gaps)
        if dtype is not None and DType(dtype).kind in "iu":
            values = _core.unary("floor", values)
    values = _finished(values, dtype, axis)
    return (values, step) if retstep else values


def _between(first: Array, last: Array, step: Array, num: int, gaps: int) -> Array:
    if num < 0:
        raise ValueError(f"linspace: a size cannot be negative, but one is {num}")
    index = arange(num, dtype=step.real.dtype, device=first.device).reshape(num, *[1] * step.ndim)
    if gaps <= 0:
        return index * (last - first) + first
    # A step that underflows has too few digits to be multiplied.
    values = _core.select(step == 0, index / gaps * (last - first), index * step) + first
    if gaps < num:
        values[-1] = last
    return values


def logspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    base: ArrayLike = 10.0,
    dtype: DTypeLike | None = None,
    axis: int = 0,
) -> Array:
    """`base` to the power of each value of `linspace`."""
    model = first_array(start, stop, base)
    bases = operand(base, model)
    exponents = linspace(start, stop, num, endpoint, device=getattr(model, "device", None))
    spare = getattr(bases, "ndim", 0) - exponents.ndim + 1
    return _finished(bases ** exponents[:, *[None] * spare], dtype, axis)


def geomspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    dtype: DTypeLike | None = None,
    axis: int = 0,
) -> Array:
    """`num` values from exactly `start` to exactly `stop`, each a constant multiple of the one before.

    >>> geomspace(-1, -1000, 4)
    Array([   -1.,   -10.,  -100., -1000.])
    """
    first, last, _ = _in_common(start, stop, result_type(dtype or float, float)(0))
    if (first == 0).any() or (last == 0).any():
        raise ValueError("geomspace: neither end can be zero")
    # Turned so that the start is positive, the logarithms follow the shorter way round.
    direction = _core.unary("sign", first)
    low, high = (_core.unary("log10", end / direction) for end in (first, last))
    index = arange(num, device=first.device).reshape(num, *[1] * max(low.ndim, high.ndim))
    step = (high - low) / max(num - bool(endpoint), 1)
    values = 10.0 ** (index * step + low) * direction
    if endpoint:
        values[-1:] = last
    values[:1] = first
    return _finished(values, dtype or values.dtype, axis)
