"""Stacking arrays, and splitting them."""

import itertools
import operator
from typing import Any

from ndium import _core
from ndium._arguments import WEAK, along, axis_index, first_array, operand, together
from ndium._core import Array
from ndium._creation import asarray, beside
from ndium._dtypes import result_type
from ndium._grids import span
from ndium._manipulation import Arrays, at_least, concat, joined, ordered_like, parts_of
from ndium._quick import quick
from ndium._types import ArrayLike, DTypeLike, Integers

__all__ = [
    "append",
    "array_split",
    "block",
    "c_",
    "column_stack",
    "dsplit",
    "dstack",
    "hsplit",
    "hstack",
    "r_",
    "row_stack",
    "split",
    "stack",
    "vsplit",
    "vstack",
]


_MOST_AXES = 32


def stack(
    arrays: Arrays,
    axis: int = 0,
    out: Any = None,
    *,
    dtype: DTypeLike | None = None,
    casting: str = "same_kind",
) -> Array:
    """Arrays of one shape side by side along a new axis, in their common type or in `dtype`."""
    if out is not None:
        if dtype is not None:
            raise TypeError("stack: give `out` or `dtype`, but not both")
        dtype = asarray(out).dtype
    return _core.deliver(joined(parts_of("stack", arrays), axis, dtype, casting, True), out)


def vstack(tup: Arrays, *, dtype: DTypeLike | None = None, casting: str = "same_kind") -> Array:
    """The arrays one below another. A vector is a row."""
    return joined([at_least(2, x) for x in parts_of("vstack", tup)], 0, dtype, casting)


row_stack = vstack


@quick
def hstack(tup: Arrays, *, dtype: DTypeLike | None = None, casting: str = "same_kind") -> Array:
    """The arrays one after another along the second axis, or vectors along their only one."""
    parts = [x if x.ndim else x[None] for x in parts_of("hstack", tup)]
    return joined(parts, int(parts[0].ndim > 1), dtype, casting)


def dstack(tup: Arrays) -> Array:
    """The arrays one behind another along the third axis, after `atleast_3d`."""
    return concat([at_least(3, x) for x in parts_of("dstack", tup)], axis=2)


def column_stack(tup: Arrays) -> Array:
    """The arrays side by side. A vector is a column."""
    return concat([x if x.ndim > 1 else x.reshape(x.size, 1) for x in parts_of("column_stack", tup)], 1)


@quick
def append(arr: ArrayLike, values: ArrayLike, axis: int | None = None) -> Array:
    """A copy with `values` after the end of `axis`. With None both are flattened first."""
    x, y = together(arr, values)
    return concat([x.ravel(), y.ravel()]) if axis is None else concat([x, y], axis)


def _leaves(blocks: Any, depth: int = 0) -> list[tuple[Any, int]]:
    if isinstance(blocks, tuple):
        raise TypeError("block: only lists arrange blocks, and a tuple is not taken for an array")
    if not isinstance(blocks, list):
        return [(blocks, depth)]
    if depth == _MOST_AXES:
        raise ValueError(f"block: the lists are nested more than {_MOST_AXES} deep")
    if not blocks:
        raise ValueError("block: a list of blocks cannot be empty")
    return [leaf for inner in blocks for leaf in _leaves(inner, depth + 1)]


def block(arrays: Any) -> Array:
    """One array from nested lists of blocks. The innermost lists join along the last axis, and so on outwards.

    >>> block([[asarray([[1], [2]]), asarray([[3], [4]])], [5, 6]])
    Array([[1, 3],
           [2, 4],
           [5, 6]])
    """
    leaves, depths = zip(*_leaves(arrays), strict=True)
    if len(set(depths)) > 1:
        raise ValueError(f"block: the lists are nested to different depths, {sorted(set(depths))}")
    parts = together(*leaves)
    rank, dtype, remaining = max(depths[0], *(x.ndim for x in parts)), result_type(*parts), iter(parts)

    def assembled(blocks: Any, axis: int) -> Array:
        if axis < 0:
            return _core.join([assembled(inner, axis + 1) for inner in blocks], axis, dtype, False)
        x = next(remaining)
        return x.reshape((1,) * (rank - x.ndim) + x.shape)

    return ordered_like(assembled(arrays, -depths[0]), *parts) if depths[0] else asarray(parts[0], copy=True)


class Concatenator:
    """Joins what it is indexed by: arrays, numbers, and slices as in `mgrid`.

    `r_` joins along the first axis, and `c_` along the last, with vectors as columns. A first string such as "0,2,1"
    gives the axis, the least number of axes, and where the axes of an array with fewer begin.

    >>> r_[0, 1:4, [7, 8]]
    Array([0, 1, 2, 3, 7, 8])
    """

    def __init__(self, *settings: int) -> None:
        self._settings = settings

    def _read(self, text: str) -> tuple[int, ...]:
        if text in ("r", "c"):
            raise ValueError(f"{text!r} asks for a matrix, a class that ndium lacks; use '0,2' or `c_`")
        try:
            given = tuple(map(int, text.split(",", 2)))
        except ValueError:
            raise ValueError(f"{text!r} is not an axis, with perhaps a rank and a position") from None
        return given + self._settings[len(given) :]

    def __getitem__(self, key: Any) -> Array:
        items = list(key) if isinstance(key, tuple) else [key]
        axis, rank, start = (
            self._read(items.pop(0)) if items and isinstance(items[0], str) else self._settings
        )
        if any(isinstance(item, str) for item in items):
            raise ValueError("a string of settings must come first")
        model = first_array(*items)
        device = getattr(model, "device", None)
        items = [
            asarray(span(x), device=device) if isinstance(x, slice) else operand(x, model) for x in items
        ]
        dtype, parts = result_type(*items), []
        for item in items:
            x = beside(item, model, dtype)
            spare = max(rank - x.ndim, 0)
            before = min(max(start + spare + 1 if start < 0 else start, 0), spare)
            parts.append(x.reshape((1,) * before + x.shape + (1,) * (spare - before)))
        return concat(parts, axis=axis)


r_, c_ = Concatenator(0, 1, -1), Concatenator(-1, 2, 0)


def _is_count(indices_or_sections: Any) -> bool:
    return type(indices_or_sections) in WEAK or getattr(indices_or_sections, "ndim", 1) == 0


def array_split(ary: ArrayLike, indices_or_sections: Integers, axis: int = 0) -> list[Array]:
    """Views of the pieces between positions along `axis`, or of so many pieces that are as equal as can be."""
    x, cuts = asarray(ary), indices_or_sections
    if _is_count(cuts):
        return _core.split(x, axis, int(cuts))  # type: ignore[arg-type]
    axis = axis_index(axis, x.ndim, "array_split")
    ends = itertools.pairwise([None, *map(operator.index, asarray(cuts).tolist()), None])
    return [x[along(axis, slice(start, end))] for start, end in ends]


def split(ary: ArrayLike, indices_or_sections: Integers, axis: int = 0) -> list[Array]:
    """`array_split`, except that a number of pieces must divide the axis."""
    pieces = array_split(ary, indices_or_sections, axis)
    if _is_count(indices_or_sections) and pieces[0].shape[axis] != pieces[-1].shape[axis]:
        raise ValueError(f"split: axis {axis} cannot be cut in {len(pieces)} equal pieces; use `array_split`")
    return pieces


def _with_axes(name: str, ary: ArrayLike, rank: int) -> Array:
    if (x := asarray(ary)).ndim < rank:
        raise ValueError(f"{name}: the array needs {rank} or more axes, but its shape is {x.shape}")
    return x


def hsplit(ary: ArrayLike, indices_or_sections: Integers) -> list[Array]:
    """`split` along the second axis, or a vector's only one."""
    return split(x := _with_axes("hsplit", ary, 1), indices_or_sections, int(x.ndim > 1))


def vsplit(ary: ArrayLike, indices_or_sections: Integers) -> list[Array]:
    """`split` along the first of two or more axes."""
    return split(_with_axes("vsplit", ary, 2), indices_or_sections, 0)


def dsplit(ary: ArrayLike, indices_or_sections: Integers) -> list[Array]:
    """`split` along the third axis."""
    return split(_with_axes("dsplit", ary, 3), indices_or_sections, 2)
