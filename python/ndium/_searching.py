"""Choosing, sorting and searching."""

from typing import Any, Literal, NamedTuple

from ndium import _core
from ndium._arguments import WEAK, axis_index, flat_without, together
from ndium._core import Array, Scalar, Tracer
from ndium._creation import asarray, beside, zeros
from ndium._deferring import deferring
from ndium._dtypes import astype
from ndium._manipulation import flattened
from ndium._quick import quick
from ndium._types import ArrayLike, DTypeLike, Integers
from ndium.exceptions import AxisError

__all__ = [
    "argpartition",
    "argsort",
    "argwhere",
    "clip",
    "first_nonzero",
    "flatnonzero",
    "last_nonzero",
    "lexsort",
    "nonzero",
    "partition",
    "searchsorted",
    "sort",
    "sort_complex",
    "top_k",
    "where",
]


@quick
def where(condition: ArrayLike, x: Any = ..., y: Any = ..., /) -> Any:
    """`x` where `condition` is true, and `y` elsewhere. With neither, it is `nonzero`."""
    if (x is ...) != (y is ...):
        raise ValueError("where: give both of the choices, or neither")
    return nonzero(condition) if x is ... else _core.select(condition, x, y)


@quick
@deferring
def clip(
    a: ArrayLike,
    min: ArrayLike | None = None,
    max: ArrayLike | None = None,
    out: Any = None,
    *,
    a_min: ArrayLike | None = None,
    a_max: ArrayLike | None = None,
    casting: str = "same_kind",
    dtype: DTypeLike | None = None,
    where: ArrayLike = True,
) -> Array:
    """`a` brought within the bounds that are given, under either of their names. NaN in any of the three gives NaN.

    The result has the type of `a`, unless that is of integers and a bound is not.
    """
    if (min is not None and a_min is not None) or (max is not None and a_max is not None):
        raise ValueError("clip: a bound is given under both of its names")
    x = a if dtype is None else asarray(a, dtype)
    result = _core.clip(x, a_min if min is None else min, a_max if max is None else max)
    return result if out is None else _core.deliver(result, out, casting, True, where)


def nonzero(a: ArrayLike) -> tuple[Array, ...]:
    """The positions of the elements that are not zero, in C order, as one array for each axis."""
    return tuple(_core.nonzero(a))


def flatnonzero(a: ArrayLike) -> Array:
    """The flat indices of the elements that are not zero."""
    return _core.nonzero(flattened(asarray(a)))[0]


def argwhere(a: ArrayLike) -> Array:
    """The positions of the elements that are not zero, one in each row."""
    x = asarray(a)
    return _core.join(_core.nonzero(x), 1, "int64", True) if x.ndim else flatnonzero(x)[:, None][:, :0]


def _expect_plain(name: str, kind: str | None, order: object, stable: bool | None = None) -> None:
    """Every sort here is stable, so it will do for any `kind`."""
    if order is not None:
        raise ValueError(f"{name}: `order` names the fields of records, and arrays hold none; use `lexsort`")
    if kind is not None and (str(kind)[:1].lower() not in ("q", "m", "h", "s", "i") or stable is not None):
        raise ValueError(f"{name}: the kind {kind!r} is unknown, or is given together with `stable`")


def sort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
) -> Array:
    """A copy that is sorted along `axis`, or with None flattened. It is always stable, and NaN is the greatest value.

    >>> sort([2.0, float("nan"), 1.0])
    Array([ 1.,  2., nan])
    """
    if kind is not None or order is not None:
        _expect_plain("sort", kind, order, stable)
    return _core.sort(flattened(asarray(a)) if axis is None else a, axis or 0, bool(descending))


@deferring
def argsort(
    a: ArrayLike,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
) -> Array:
    """The positions along `axis` in the order that `sort` puts them."""
    if kind is not None or order is not None:
        _expect_plain("argsort", kind, order, stable)
    x = asarray(a)
    return _core.argsort(flattened(x) if axis is None or x.ndim == 0 else x, axis or 0, bool(descending))


def sort_complex(a: ArrayLike) -> Array:
    """A complex copy that is sorted by the real parts, and then by the imaginary ones."""
    x = sort(a)
    is_narrow = x.dtype == "complex64" or (x.dtype.kind in "iu" and x.itemsize <= 2)
    return asarray(x, dtype="complex64" if is_narrow else "complex128")


def lexsort(keys: Any, axis: int = -1) -> Array:
    """The stable order along `axis` by the last of the keys, then by the one before, and so on.

    >>> lexsort(([2, 1, 0], [5, 5, 9]))
    Array([1, 0, 2])
    """
    if not (columns := together(*keys)):
        raise TypeError("lexsort: there must be a key")
    first = columns[0]
    if any(key.shape != first.shape for key in columns):
        raise ValueError(f"lexsort: the keys must have one shape, not {[key.shape for key in columns]}")
    if first.ndim == 0:
        return zeros((), dtype="int64", device=first.device)[()]
    order = _core.argsort(first, axis := axis_index(axis, first.ndim, "lexsort"), False)
    for key in columns[1:]:
        ranks = _core.argsort(_core.take_along_axis(key, order, axis), axis, False)
        order = _core.take_along_axis(order, ranks, axis)
    return order


class PositionError(ValueError, IndexError):
    """A position of `partition` that the axis does not have. NumPy raises ValueError for it."""


def _partition(a: ArrayLike, kth: Integers, axis: int | None, indices: bool) -> Array:
    (x, axis), ranks = flat_without(axis, a), asarray(kth)
    if ranks.dtype.kind not in "iu":
        raise TypeError(f"partition: the positions must be integers, not {ranks.dtype}")
    try:
        ranks = astype(ranks, "int64")
        return _core.partition(x, ranks if x.size else ranks.reshape(-1)[:0], axis, indices)
    except AxisError:
        raise
    except IndexError as error:
        raise PositionError(*error.args) from None


def partition(
    a: ArrayLike, kth: Integers, axis: int | None = -1, kind: str = "introselect", order: None = None
) -> Array:
    """A copy in which each position `kth` has what `sort` puts there, with nothing greater before it or less after."""
    _expect_plain("partition", kind, order)
    return _partition(a, kth, axis, False)


def argpartition(
    a: ArrayLike, kth: Integers, axis: int | None = -1, kind: str = "introselect", order: None = None
) -> Array:
    """The positions along `axis` in an order that `partition` could put them."""
    _expect_plain("argpartition", kind, order)
    return _partition(a, kth, axis, True)


def typed_beside(x: Any, other: Any) -> Array:
    """`x` as an array beside `other`. A Python number takes its type too, if that can hold it."""
    if type(x) not in WEAK or not isinstance(other, (Array, Scalar, Tracer)):
        return beside(x, other)
    try:
        return asarray(x, dtype=_core.result_type([x, other]), device=other.device)
    except OverflowError:
        return asarray(x * float("inf"), device=other.device)


def sought(value: ArrayLike, x: Array) -> Array:
    """What is looked for in `x`. A Python number is not rounded to the type of `x`."""
    return typed_beside(value, x) if isinstance(value, int) and x.dtype.kind in "biu" else beside(value, x)


@quick
def searchsorted(a: ArrayLike, v: ArrayLike, side: str = "left", sorter: ArrayLike | None = None) -> Array:
    """Where in the sorted vector `a` each of `v` would go: before its equals, or with "right" after them.

    If `a` is not sorted, `sorter` must hold the positions that sort it.

    >>> searchsorted([10, 20, 30], [5, 20], side="right")
    Array([0, 2])
    """
    if side not in ("left", "right"):
        raise ValueError(f"searchsorted: side must be 'left' or 'right', not {side!r}")
    x = beside(a, v)
    return _core.searchsorted(x, None if sorter is None else beside(sorter, x), sought(v, x), side == "right")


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


def first_nonzero(x: Array, /, axis: Integers | None = None, *, keepdims: bool = False) -> Array:
    """The position of the first element that is true or not zero, counted in C order, or -1 if there is none."""
    return _core.find(x, False, axis, bool(keepdims))


def last_nonzero(x: Array, /, axis: Integers | None = None, *, keepdims: bool = False) -> Array:
    """The position of the last element that is true or not zero, counted in C order, or -1 if there is none."""
    return _core.find(x, True, axis, bool(keepdims))
