"""NumPy's functions that sort and search."""

from typing import Any

from ndium import _core, _manipulation, _searching
from ndium._core import Array
from ndium._creation import asarray, beside
from ndium._numpy.table import flat_without, implements, unsupported

for _name in ("nonzero", "unique_all", "unique_counts", "unique_inverse", "unique_values"):
    implements(_name)(getattr(_searching, _name))


@implements("where")
def where(condition: Any, /, *choices: Any) -> Any:
    if not choices:
        return _searching.nonzero(condition)
    if len(choices) != 2:
        raise ValueError("where: give both of the choices, or neither")
    return _searching.where(condition, *choices)


@implements("flatnonzero")
def flatnonzero(a: Array) -> Array:
    return a.reshape(-1).nonzero()[0]


@implements("argwhere")
def argwhere(a: Array) -> Array:
    return _manipulation.stack(a.nonzero(), axis=1) if a.ndim else flatnonzero(a)[:, None][:, :0]


# Every sort of ours is stable, so it will do for any `kind`.
@implements("sort")
def sort(a: Array, axis: int | None = -1, kind: str | None = None, *, stable: bool | None = None) -> Array:
    x, axis = flat_without(axis, a)
    return _searching.sort(x, axis=axis)


@implements("argsort")
def argsort(a: Array, axis: int | None = -1, kind: str | None = None, *, stable: bool | None = None) -> Array:
    x, axis = flat_without(axis, a)
    return _searching.argsort(x, axis=axis)


@implements("partition")
def partition(a: Array, kth: Any, axis: int | None = -1, kind: str = "introselect") -> Array:
    return _searching.partition(a, kth, axis)


@implements("argpartition")
def argpartition(a: Array, kth: Any, axis: int | None = -1, kind: str = "introselect") -> Array:
    return _searching.argpartition(a, kth, axis)


@implements("searchsorted")
def searchsorted(a: Any, v: Any, side: Any = "left", sorter: Any = None) -> Array:
    return beside(a, v).searchsorted(v, side, sorter)


@implements("digitize")
def digitize(x: Any, bins: Any, right: bool = False) -> Array:
    edges = beside(bins, x)
    return _core.digitize(_searching.sought(x, edges), edges, bool(right))


@implements("isin")
def isin(
    element: Any, test_elements: Any, assume_unique: bool = False, invert: bool = False, *, kind: Any = None
) -> Array:
    return _searching.isin(beside(element, test_elements), beside(test_elements, element), invert=invert)


@implements("unique")
def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    x = asarray(ar)
    if axis is not None and (x.ndim != 1 or axis not in (0, -1)):
        raise unsupported("numpy.unique along an axis")
    found = _core.unique(x, bool(return_index), bool(return_inverse), bool(return_counts), bool(equal_nan))
    return tuple(found) if len(found) > 1 else found[0]
