"""Gathering by coordinates, and combining values by index or by segment."""

from typing import Any

from ndium import _core
from ndium._core import Array
from ndium._creation import beside
from ndium._dtypes import int64
from ndium._types import Operand

__all__ = [
    "gather_nd",
    "scatter_add",
    "scatter_max",
    "scatter_min",
    "scatter_multiply",
    "segment_max",
    "segment_mean",
    "segment_min",
    "segment_prod",
    "segment_sum",
]


def gather_nd(x: Array, indices: Array, /) -> Array:
    """What lies at each set of coordinates along the last axis of `indices`. They index the leading axes of `x`."""
    return _core.gather_nd(x, beside(indices, x))


def scatter_add(x: Array, key: Any, values: Operand, /) -> None:
    """`x[key] += values`, but as often as each element is chosen. This is NumPy's `add.at`.

    Floats are summed in double precision, in an order that does not depend on the number of threads.

    >>> import ndium
    >>> totals = ndium.asarray([10, 20, 30])
    >>> scatter_add(totals, [2, 0, 2], [1, 2, 4])
    >>> totals
    Array([12, 20, 35])
    """
    _core.scatter("add", x, key, values)


def scatter_multiply(x: Array, key: Any, values: Operand, /) -> None:
    """`scatter_add`, but multiplying."""
    _core.scatter("multiply", x, key, values)


def scatter_min(x: Array, key: Any, values: Operand, /) -> None:
    """`scatter_add`, but keeping the least, or NaN."""
    _core.scatter("min", x, key, values)


def scatter_max(x: Array, key: Any, values: Operand, /) -> None:
    """`scatter_add`, but keeping the greatest, or NaN."""
    _core.scatter("max", x, key, values)


def _numbers(numbers: Array, x: Array) -> Array:
    """An empty list has no type of its own, and bools count as 0 and 1."""
    numbers = beside(numbers, x)
    return numbers.astype(int64) if numbers.size == 0 or numbers.dtype.kind == "b" else numbers


def segment_sum(x: Array, segment_ids: Array, /, num_segments: int | None = None) -> Array:
    """The sum of each segment. `segment_ids` says, in any order, which one each position along axis 0 is in."""
    return _core.segment("sum", x, _numbers(segment_ids, x), num_segments)


def segment_prod(x: Array, segment_ids: Array, /, num_segments: int | None = None) -> Array:
    """`segment_sum` for products."""
    return _core.segment("prod", x, _numbers(segment_ids, x), num_segments)


def segment_mean(x: Array, segment_ids: Array, /, num_segments: int | None = None) -> Array:
    """`segment_sum` for means. That of an empty segment is NaN."""
    return _core.segment("mean", x, _numbers(segment_ids, x), num_segments)


def segment_min(x: Array, segment_ids: Array, /, num_segments: int | None = None) -> Array:
    """`segment_sum` for minima. An empty segment has the greatest value of the type."""
    return _core.segment("min", x, _numbers(segment_ids, x), num_segments)


def segment_max(x: Array, segment_ids: Array, /, num_segments: int | None = None) -> Array:
    """`segment_sum` for maxima. An empty segment has the least value of the type."""
    return _core.segment("max", x, _numbers(segment_ids, x), num_segments)
