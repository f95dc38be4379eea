"""NumPy's functions that rearrange, join or choose elements."""

import math
from collections.abc import Callable
from typing import Any

from ndium import _arranging, _core, _manipulation
from ndium._core import Array
from ndium._creation import asarray, beside
from ndium._numpy.table import (
    converted,
    element_type,
    expect_cast,
    implements,
    numpy,
    stored,
    unsupported,
)


def _as_rows(m: Array) -> Array:
    """A vector stands for the square matrix that has it in every row."""
    return _core.broadcast_to(m, m.shape * 2) if m.ndim == 1 else m


# NumPy's arguments are those of a function or a method of ours.
_ALIKE: dict[str, Callable[..., Any]] = {
    "array_split": _arranging.array_split,
    "broadcast_arrays": lambda *args, subok=False: _manipulation.broadcast_arrays(*args),
    "broadcast_to": lambda array, shape, subok=False: _core.broadcast_to(array, shape),
    "diag": lambda v, k=0: _arranging.diag(v, k),
    "diagonal": Array.diagonal,
    "expand_dims": _manipulation.expand_dims,
    "flip": lambda m, axis=None: _core.flip(m, axis),
    "fliplr": lambda m: _core.flip(m, 1),
    "flipud": lambda m: _core.flip(m, 0),
    "lib.stride_tricks.sliding_window_view": _arranging.sliding_window_view,
    "linalg.matrix_transpose": _manipulation.matrix_transpose,
    "matrix_transpose": _manipulation.matrix_transpose,
    "may_share_memory": _manipulation.may_share_memory,
    "moveaxis": lambda a, source, destination: _core.move_axes(a, source, destination),
    "ndim": lambda a: a.ndim,
    "ravel": lambda a, order="C": a.ravel(order),
    "ravel_multi_index": lambda multi_index, dims: _core.ravel_multi_index(multi_index, dims),
    "repeat": lambda a, repeats, axis=None: _manipulation.repeat(a, repeats, axis=axis),
    "roll": lambda a, shift, axis=None: _manipulation.roll(a, shift, axis=axis),
    "rot90": _arranging.rot90,
    "shape": lambda a: a.shape,
    "split": _arranging.split,
    "squeeze": Array.squeeze,
    "swapaxes": Array.swapaxes,
    "tile": lambda A, reps: _core.tile(A, reps),
    "transpose": lambda a, axes=None: a.transpose(axes),
    "tril": lambda m, k=0: _core.triangle(_as_rows(m), False, k),
    "triu": lambda m, k=0: _core.triangle(_as_rows(m), True, k),
    "unravel_index": lambda indices, shape: tuple(_core.unravel_index(indices, shape)),
    "unstack": _manipulation.unstack,
}
for _name, _function in _ALIKE.items():
    implements(_name)(_function)


@implements("reshape")
def reshape(a: Array, /, shape: Any, order: str = "C", *, copy: bool | None = None) -> Array:
    if order in ("K", "k"):
        raise ValueError("reshape: the order cannot be 'K'")
    if order not in ("F", "f") and _manipulation.axes_in_order(a, order) == list(range(a.ndim)):
        return _core.reshape(a, shape, copy)
    return _core.reshape(a.T, asarray(shape).reshape(-1).tolist()[::-1], copy).T


@implements("size")
def size(a: Array, axis: Any = None) -> int:
    if axis is None:
        return a.size
    return math.prod(a.shape[along] for along in numpy().lib.array_utils.normalize_axis_tuple(axis, a.ndim))


def _at_least(rank: int, x: Any) -> Array:
    array = asarray(x)
    if array.ndim >= rank:
        return array
    if rank == 3:
        return _at_least(2, array)[..., None]
    return array[(None,) * (rank - array.ndim)]


def _each_at_least(rank: int) -> Callable[..., Any]:
    return lambda *arys: _at_least(rank, *arys) if len(arys) == 1 else tuple(_at_least(rank, x) for x in arys)


for _rank in (1, 2, 3):
    implements(f"atleast_{_rank}d")(_each_at_least(_rank))


def _parts(arrays: Any, dtype: Any, casting: str, out: Any) -> list[Array]:
    if out is not None:
        if dtype is not None:
            raise TypeError("give `out` or `dtype`, but not both")
        dtype = asarray(out).dtype
    parts, target = [asarray(x) for x in arrays], element_type(dtype)
    if target is not None or casting in ("no", "equiv"):
        for part in parts:
            expect_cast(part.dtype, target or _core.result_type(parts), casting)
    return [converted(part, target) for part in parts]


@implements("concatenate")
def concatenate(
    arrays: Any, /, axis: int | None = 0, out: Any = None, *, dtype: Any = None, casting: str = "same_kind"
) -> Any:
    return stored(_manipulation.concat(_parts(arrays, dtype, casting, out), axis=axis), out, casting)


@implements("stack")
def stack(
    arrays: Any, axis: int = 0, out: Any = None, *, dtype: Any = None, casting: str = "same_kind"
) -> Any:
    return stored(_manipulation.stack(_parts(arrays, dtype, casting, out), axis=axis), out, casting)


@implements("vstack")
def vstack(tup: Any, *, dtype: Any = None, casting: str = "same_kind") -> Any:
    return concatenate([_at_least(2, x) for x in tup], dtype=dtype, casting=casting)


@implements("hstack")
def hstack(tup: Any, *, dtype: Any = None, casting: str = "same_kind") -> Any:
    parts = [_at_least(1, x) for x in tup]
    return concatenate(parts, int(parts[0].ndim > 1), dtype=dtype, casting=casting)


@implements("dstack")
def dstack(tup: Any) -> Any:
    return concatenate([_at_least(3, x) for x in tup], 2)


@implements("column_stack")
def column_stack(tup: Any) -> Any:
    return concatenate([x if x.ndim > 1 else x.reshape(-1, 1) for x in map(asarray, tup)], 1)


@implements("append")
def append(arr: Any, values: Any, axis: int | None = None) -> Any:
    return concatenate([beside(arr, values), beside(values, arr)], axis)


@implements("pad")
def pad(array: Array, pad_width: Any, mode: Any = "constant", *, constant_values: Any = 0) -> Array:
    if mode not in ("constant", "edge", "reflect", "symmetric", "wrap"):
        raise unsupported(f"numpy.pad with mode={mode!r}")
    if asarray(constant_values).ndim:
        raise unsupported("numpy.pad with several constants")
    return _arranging.pad(array, pad_width, mode, constant_values=constant_values)


@implements("take")
def take(a: Any, indices: Any, axis: int | None = None, out: Any = None, mode: str = "raise") -> Any:
    if mode != "raise":
        raise unsupported(f"numpy.take with mode={mode!r}")
    return stored(_manipulation.take(a, beside(indices, a), axis=axis), out)


@implements("take_along_axis")
def take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> Array:
    return _core.take_along_axis(asarray(arr).reshape(-1) if axis is None else arr, indices, axis or 0)


@implements("put_along_axis")
def put_along_axis(arr: Any, indices: Any, values: Any, axis: int | None) -> None:
    if axis is not None:
        return _manipulation.put_along_axis(arr, indices, values, axis)
    target = asarray(arr, copy=False)
    flat = target.ravel()
    _manipulation.put_along_axis(flat, indices, values, 0)
    if not target.is_contiguous():
        target[...] = flat.reshape(target.shape)


@implements("compress")
def compress(condition: Any, a: Any, axis: int | None = None, out: Any = None) -> Any:
    if (mask := beside(condition, a)).ndim != 1:
        raise ValueError(f"compress: the condition must be a vector, not of shape {mask.shape}")
    return take(a, mask.nonzero()[0], axis, out)
