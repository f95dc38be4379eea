"""Distinct elements, and the operations of sets."""

import math
from typing import Any, NamedTuple

from ndium import _core
from ndium._arguments import axis_index, together
from ndium._core import Array
from ndium._creation import asarray, empty, ones
from ndium._manipulation import concat, flattened
from ndium._ranges import arange
from ndium._searching import lexsort, typed_beside
from ndium._types import ArrayLike

__all__ = [
    "intersect1d",
    "isin",
    "setdiff1d",
    "setxor1d",
    "union1d",
    "unique",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
]


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


def unique_values(x: ArrayLike) -> Array:
    """The distinct elements, sorted. Each NaN is distinct, and the two zeros are not."""
    return _core.unique(asarray(x), False, False, False)[0]


def unique_counts(x: ArrayLike) -> UniqueCountsResult:
    """`unique_values`, and how often each occurs.

    >>> unique_counts([7, 3, 7])
    UniqueCountsResult(values=Array([3, 7]), counts=Array([1, 2]))
    """
    return UniqueCountsResult(*_core.unique(asarray(x), False, False, True))


def unique_inverse(x: ArrayLike) -> UniqueInverseResult:
    """`unique_values`, and the index among them of each element of `x`."""
    return UniqueInverseResult(*_core.unique(asarray(x), False, True, False))


def unique_all(x: ArrayLike) -> UniqueAllResult:
    """`unique_values`, the first index of each in the flattened `x`, the inverse and the counts."""
    return UniqueAllResult(*_core.unique(asarray(x), True, True, True))


def _unique_slices(x: Array, axis: int) -> UniqueAllResult:
    slices = _core.move_axes(x, axis, 0)
    count = len(slices)
    rows = slices.reshape(count, math.prod(slices.shape[1:]))
    order = lexsort(rows.T[::-1]) if rows.size else arange(count, device=x.device)
    rows, is_first = _core.take(rows, order, 0), ones(count, dtype=bool, device=x.device)
    is_first[1:] = (rows[1:] != rows[:-1]).any(1)
    inverse = empty(count, dtype=int, device=x.device)
    inverse[order] = is_first.cumsum() - 1
    first = order[is_first]
    return UniqueAllResult(_core.take(x, first, axis), first, inverse, _core.bincount(inverse, None, 0))


def unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The distinct elements, or slices along `axis`, and then the parts of `unique_all` that are asked for.

    They are always sorted. With `equal_nan` all NaN are one element, but slices that hold any are distinct.

    >>> unique([[1, 2], [0, 5], [1, 2]], axis=0)
    Array([[0, 5],
           [1, 2]])
    """
    x, wanted = asarray(ar), (bool(return_index), bool(return_inverse), bool(return_counts))
    if axis is not None:
        axis = axis_index(axis, x.ndim, "unique")
    if axis is None or x.ndim == 1:
        found = _core.unique(x, *wanted, bool(equal_nan))
    else:
        found = [part for part, keep in zip(_unique_slices(x, axis), (True, *wanted), strict=True) if keep]
    return tuple(found) if len(found) > 1 else found[0]


def isin(
    element: ArrayLike,
    test_elements: ArrayLike,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> Array:
    """Whether each element equals any of `test_elements`, or with `invert` none. The other options are only hints."""
    if kind not in (None, "sort", "table"):
        raise ValueError(f"isin: the kind is 'sort', 'table' or None, not {kind!r}")
    found = _core.isin(typed_beside(element, test_elements), typed_beside(test_elements, element))
    return ~found if invert else found


def union1d(ar1: ArrayLike, ar2: ArrayLike) -> Any:
    """The distinct elements that are in either array, sorted."""
    return unique(concat(together(ar1, ar2), axis=None))


def _sets(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool) -> list[Array]:
    return [flattened(x) if assume_unique else unique(x) for x in together(ar1, ar2)]


def intersect1d(
    ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False, return_indices: bool = False
) -> Any:
    """The distinct elements that are in both arrays, sorted, and if asked their first flat indices in each."""
    first, second = (_core.unique(x, bool(return_indices), False, False) for x in together(ar1, ar2))
    is_shared = _core.isin(first[0], second[0])
    shared = asarray(first[0][is_shared], dtype=_core.result_type([first[0], second[0]]))
    if not return_indices:
        return shared
    return (
        shared,
        first[1][is_shared],
        second[1][_core.searchsorted(second[0], None, first[0][is_shared], False)],
    )


def setdiff1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Array:
    """The distinct elements of `ar1` that are not in `ar2`, sorted. With `assume_unique` they keep their order."""
    kept, others = together(ar1, ar2)
    kept = flattened(kept) if assume_unique else unique(kept)
    return kept[~_core.isin(kept, others)]


def setxor1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> Array:
    """The distinct elements that are in exactly one of the arrays, sorted."""
    values, counts = unique_counts(concat(_sets(ar1, ar2, assume_unique)))
    return values[counts == 1]
