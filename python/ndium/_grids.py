"""Coordinates of grids, and indices that are built or converted."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ndium import _core
from ndium._arguments import integers, positions, together
from ndium._core import Array
from ndium._creation import asarray, empty, placed
from ndium._dtypes import result_type
from ndium._orders import is_fortran
from ndium._ranges import arange, linspace
from ndium._selection import within
from ndium._types import ArrayLike, DeviceLike, DTypeLike, Integers

__all__ = [
    "fromfunction",
    "index_exp",
    "indices",
    "ix_",
    "meshgrid",
    "mgrid",
    "ogrid",
    "ravel_multi_index",
    "s_",
    "unravel_index",
]

T = TypeVar("T")


def _crossed(vectors: Sequence[Array]) -> tuple[Array, ...]:
    """Views in which vector `i` lies along axis `i`, and the other axes have extent 1."""
    return tuple(x.reshape(*[1] * i, x.size, *[1] * (len(vectors) - 1 - i)) for i, x in enumerate(vectors))


def _filled_out(vectors: Sequence[Array], dtype: DTypeLike, device: DeviceLike | None) -> Array:
    grid = empty((len(vectors), *(x.size for x in vectors)), dtype=dtype, device=device)
    for i, x in enumerate(_crossed(vectors)):
        grid[i] = x
    return grid


def meshgrid(
    *xi: ArrayLike, copy: bool = True, sparse: bool = False, indexing: str = "xy"
) -> tuple[Array, ...]:
    """The coordinates of a grid. Vector `i` varies along axis `i`, but with "xy" the first two axes are swapped.

    With `sparse` the other axes have extent 1. Without `copy` they are views, and read-only if they repeat elements.
    """
    if indexing not in ("xy", "ij"):
        raise ValueError(f"meshgrid: indexing must be 'xy' or 'ij', not {indexing!r}")
    vectors = [x.reshape(-1) for x in together(*xi)]
    grids = _crossed(vectors) if sparse else _core.meshgrid(vectors)
    if indexing == "xy" and len(grids) > 1:
        grids = [_core.move_axes(grid, 0, 1) for grid in grids]
    return tuple(_core.to_order(grid, "C") if copy else grid for grid in grids)


def indices(
    dimensions: Integers, dtype: DTypeLike = int, sparse: bool = False, *, device: DeviceLike | None = None
) -> Any:
    """The index along each axis of every position in a shape, stacked, or with `sparse` as a tuple that broadcasts."""
    if min(shape := integers(dimensions), default=0) < 0:
        raise ValueError(f"indices: a size cannot be negative, but the shape is {shape}")
    vectors = [arange(extent, dtype=dtype, device=device) for extent in shape]
    return _crossed(vectors) if sparse else _filled_out(vectors, dtype, device)


def fromfunction(
    function: Callable[..., T],
    shape: Integers,
    *,
    dtype: DTypeLike = float,
    like: object = None,
    **kwargs: Any,
) -> T:
    """`function(*indices(shape, dtype))`: one call, with an array of coordinates for each axis."""
    return function(*indices(shape, dtype, device=placed(None, like)), **kwargs)


def ix_(*args: ArrayLike) -> tuple[Array, ...]:
    """An index that chooses every combination of these positions, or of those where a mask is true."""
    vectors = together(*args)
    for i, (given, x) in enumerate(zip(args, vectors, strict=True)):
        if x.ndim != 1:
            raise ValueError(f"ix_: each index must be a vector, not of shape {x.shape}")
        if x.dtype.kind == "b":
            vectors[i] = _core.nonzero(x)[0]
        elif x.size == 0 and not hasattr(given, "dtype"):
            vectors[i] = asarray(x, dtype=int)
    return _crossed(vectors)


def _is_count(step: Any) -> bool:
    return step is not None and result_type(step).kind == "c"


def span(key: slice) -> Array:
    """The values that a slice stands for. An imaginary step is a number of values, of which the last is the stop."""
    start = 0 if key.start is None else key.start
    if _is_count(key.step):
        return asarray(linspace(start, key.stop, int(abs(key.step))))
    return arange(start, key.stop, key.step)


class Grid:
    """Coordinates from slices, whose steps are as in `arange`, or if imaginary are counts as in `linspace`.

    `mgrid` stacks them in one array, and `ogrid` gives a tuple of arrays that broadcast.

    >>> mgrid[:2, 0:1:3j][1]
    Array([[0. , 0.5, 1. ],
           [0. , 0.5, 1. ]])
    """

    def __init__(self, sparse: bool) -> None:
        self.sparse = sparse

    def __getitem__(self, key: slice | tuple[slice, ...]) -> Any:
        if isinstance(key, slice):
            return span(key)
        if not all(isinstance(each, slice) for each in key):
            raise TypeError(f"a grid is indexed by slices, not by {key!r}")
        numbers = [
            abs(number) if _is_count(number) else number
            for each in key
            for number in (each.start, each.stop, each.step)
            if number is not None
        ]
        dtype = result_type(0, *numbers)
        vectors = [asarray(span(each), dtype=dtype) for each in key]
        return _crossed(vectors) if self.sparse else _filled_out(vectors, dtype, None)


class IndexExpression:
    """Gives back its index, so that one can be kept in a variable. That of `index_exp` is always a tuple."""

    def __init__(self, maketuple: bool) -> None:
        self.maketuple = maketuple

    def __getitem__(self, key: Any) -> Any:
        return (key,) if self.maketuple and not isinstance(key, tuple) else key


mgrid, ogrid = Grid(False), Grid(True)
s_, index_exp = IndexExpression(False), IndexExpression(True)


def unravel_index(indices: ArrayLike, shape: Integers, order: str = "C") -> tuple[Array, ...]:
    """The index along each axis of the elements that have these flat indices."""
    flat, extents = positions("unravel_index", indices, None), integers(shape)
    if flat.ndim and not extents:
        raise ValueError("unravel_index: a shape with no axes takes only a single index")
    turn = -1 if is_fortran("unravel_index", order) else 1
    return tuple(_core.unravel_index(flat, extents[::turn])[::turn])


def ravel_multi_index(
    multi_index: Sequence[ArrayLike] | Array,
    dims: Integers,
    mode: str | Sequence[str] = "raise",
    order: str = "C",
) -> Array:
    """The flat indices of the elements that have these indices along each axis. `mode` is as in `take`."""
    extents, given = integers(dims), list(multi_index)
    modes = [mode] * len(extents) if isinstance(mode, str) else mode
    if not len(given) == len(modes) == len(extents):
        raise ValueError(f"ravel_multi_index: there must be an index and a mode for each axis of {extents}")
    parts = [positions("ravel_multi_index", x, y) for x, y in zip(given, together(*given), strict=True)]
    if math.prod(extents) > 0:
        parts = [within("ravel_multi_index", *each) for each in zip(parts, extents, modes, strict=True)]
    turn = -1 if is_fortran("ravel_multi_index", order) else 1
    return _core.ravel_multi_index(parts[::turn], extents[::turn])
