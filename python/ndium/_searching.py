"""Choosing, sorting, searching and sets."""

from typing import Literal, NamedTuple

from ndium import _core
from ndium._core import Array, Scalar, Tracer
from ndium._creation import asarray, beside
from ndium._dtypes import astype, result_type
from ndium._manipulation import flattened
from ndium._types import Integers, Operand

__all__ = [
    "argpartition",
    "argsort",
    "clip",
    "first_nonzero",
    "isin",
    "last_nonzero",
    "nonzero",
    "partition",
    "searchsorted",
    "sort",
    "top_k",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
    "where",
]


def where(condition: Array, x1: Operand, x2: Operand, /) -> Array:
    """`x1` where `condition` is true, and `x2` elsewhere."""
    return _core.select(condition, x1, x2)


def clip(x: Array, /, min: Operand | None = None, max: Operand | None = None) -> Array:
    """`x` brought within the bounds that are given. NaN in any of the three gives NaN.

    The result has the type of `x`, unless that is of integers and a bound is not.
    """
    return _core.clip(x, min, max)


def nonzero(x: Array, /) -> tuple[Array, ...]:
    """The positions of the elements that are not zero, in C order, as one array for each axis."""
    return tuple(_core.nonzero(x))


def sort(x: Array, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """A copy that is sorted along `axis`. It is always stable, and NaN counts as the greatest value.

    >>> sort(asarray([2.0, float("nan"), 1.0]))
    Array([ 1.,  2., nan])
    """
    return _core.sort(x, axis, bool(descending))


def argsort(x: Array, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """The positions along `axis` in the order that `sort` puts them."""
    return _core.argsort(x, axis, bool(descending))


def _beside(x: Operand, other: Operand) -> Array:
    """`x` as an array. A Python number takes the device of `other`, and its type if that can hold it."""
    if type(x) not in (bool, int, float, complex) or not isinstance(other, Array | Scalar | Tracer):
        return beside(x, other) if isinstance(x, Scalar) else asarray(x)
    try:
        return asarray(x, dtype=result_type(x, other), device=other.device)
    except OverflowError:
        return asarray(x * float("inf"), device=other.device)


def sought(value: Operand, x: Array) -> Array:
    """What NumPy looks for in `x`. It does not round a Python number to the type of `x`."""
    return _beside(value, x) if isinstance(value, int) and x.dtype.kind in "biu" else beside(value, x)


def searchsorted(
    x1: Array, x2: Operand, /, *, side: Literal["left", "right"] = "left", sorter: Array | None = None
) -> Array:
    """Where in the sorted vector `x1` each of `x2` would go: before its equals, or with "right" after them.

    If `x1` is not sorted, `sorter` must hold the positions that sort it.

    >>> searchsorted(asarray([10, 20, 30]), asarray([5, 20]), side="right")
    Array([0, 2])
    """
    if side not in ("left", "right"):
        raise ValueError(f"searchsorted: side must be 'left' or 'right', not {side!r}")
    x1 = asarray(x1)
    return _core.searchsorted(x1, sorter, _beside(x2, x1), side == "right")


def isin(x1: Operand, x2: Operand, /, *, invert: bool = False) -> Array:
    """Whether each element of `x1` equals any of `x2`, or with `invert` none."""
    x1, x2 = _beside(x1, x2), _beside(x2, x1)
    found = _core.isin(x1, x2)
    return ~found if invert else found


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


def unique_values(x: Array, /) -> Array:
    """The distinct elements, sorted. Each NaN is distinct, and the two zeros are not."""
    return _core.unique(x, False, False, False)[0]


def unique_counts(x: Array, /) -> UniqueCountsResult:
    """`unique_values`, and how often each occurs.

    >>> unique_counts(asarray([7, 3, 7]))
    UniqueCountsResult(values=Array([3, 7]), counts=Array([1, 2]))
    """
    return UniqueCountsResult(*_core.unique(x, False, False, True))


def unique_inverse(x: Array, /) -> UniqueInverseResult:
    """`unique_values`, and the index among them of each element of `x`."""
    return UniqueInverseResult(*_core.unique(x, False, True, False))


def unique_all(x: Array, /) -> UniqueAllResult:
    """`unique_values`, the first index of each in the flattened `x`, the inverse and the counts."""
    return UniqueAllResult(*_core.unique(x, True, True, True))


class TopKResult(NamedTuple):
    values: Array
    indices: Array


def top_k(
    x: Array, k: int, /, *, axis: int = -1, mode: Literal["largest", "smallest"] = "largest"
) -> TopKResult:
    """The first `k` elements of a descending or an ascending `sort`, and their positions, without the whole sort."""
    if mode not in ("largest", "smallest"):
        raise ValueError(f'top_k: the mode is "largest" or "smallest", not {mode!r}')
    return TopKResult(*_core.top_k(x, k, axis, mode == "largest"))


def _partition(x: Array, kth: Integers, axis: int | None, indices: bool) -> Array:
    ranks = asarray(kth)
    if ranks.dtype.kind not in "iu":
        raise TypeError(f"partition: the positions must be integers, not {ranks.dtype}")
    return _core.partition(flattened(x) if axis is None else x, astype(ranks, "int64"), axis or 0, indices)


def partition(x: Array, /, kth: Integers, axis: int | None = -1) -> Array:
    """A copy in which each position `kth` has what `sort` puts there, with nothing greater before it or less after."""
    return _partition(x, kth, axis, False)


def argpartition(x: Array, /, kth: Integers, axis: int | None = -1) -> Array:
    """The positions along `axis` in an order that `partition` could put them."""
    return _partition(x, kth, axis, True)


def first_nonzero(x: Array, /, axis: Integers | None = None, *, keepdims: bool = False) -> Array:
    """The position of the first element that is true or not zero, counted in C order, or -1 if there is none."""
    return _core.find(x, False, axis, bool(keepdims))


def last_nonzero(x: Array, /, axis: Integers | None = None, *, keepdims: bool = False) -> Array:
    """The position of the last element that is true or not zero, counted in C order, or -1 if there is none."""
    return _core.find(x, True, axis, bool(keepdims))
