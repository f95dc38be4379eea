"""Copies with positions taken out or put in."""

from typing import Any

from ndium import _core
from ndium._arguments import along, axis_index, axis_indices, flat_without
from ndium._core import Array
from ndium._creation import asarray, beside, empty, ones
from ndium._manipulation import concat, ordered_like
from ndium._ranges import arange
from ndium._types import ArrayLike, Integers

__all__ = ["delete", "insert", "trim_zeros"]


def _positions(name: str, obj: Any, x: Array, length: int) -> Array:
    """What a slice, a mask, or integers choose along an axis."""
    if isinstance(obj, slice):
        return arange(*obj.indices(length), device=x.device)
    chosen = beside(obj, x)
    if chosen.dtype.kind == "b":
        if chosen.ndim != 1 or (name == "delete" and len(chosen) != length):
            raise ValueError(f"{name}: a mask of shape {chosen.shape} does not fit an axis of {length}")
        return _core.nonzero(chosen)[0]
    if chosen.dtype.kind not in "iu" and (chosen.size or hasattr(obj, "dtype")):
        raise IndexError(f"{name}: the positions must be integers, not {chosen.dtype}")
    return asarray(chosen, dtype=chosen.dtype if chosen.dtype == "uint64" and name == "delete" else int)


def delete(arr: ArrayLike, obj: Any, axis: int | None = None) -> Array:
    """A copy without the positions along `axis` that a slice, a mask or integers choose. None flattens it first."""
    x, axis = flat_without(axis, beside(arr, obj))
    length = x.shape[axis := axis_index(axis, x.ndim, "delete")]
    if type(obj) is int and -length <= obj < length:
        at = obj % length
        pieces = [x[along(axis, slice(at))], x[along(axis, slice(at + 1, None))]]
        return ordered_like(concat(pieces, axis=axis), x)
    kept = ones(length, dtype=bool, device=x.device)
    kept[_positions("delete", obj, x, length)] = False
    return ordered_like(_core.take(x, _core.nonzero(kept)[0], axis), x)


def insert(arr: ArrayLike, obj: Any, values: ArrayLike, axis: int | None = None) -> Array:
    """A copy with `values` put in before the positions `obj` along `axis`. None flattens it first.

    >>> insert([1, 2, 3], [3, 1], [9, 8])
    Array([1, 8, 2, 3, 9])
    """
    x, axis = flat_without(axis, beside(arr, values))
    length = x.shape[axis := axis_index(axis, x.ndim, "insert")]
    chosen, new = _positions("insert", obj, x, length), beside(values, x, x.dtype)
    if chosen.ndim > 1:
        raise ValueError(f"insert: the positions must be a number or a vector, not of shape {chosen.shape}")
    if ((chosen < -length) | (chosen > length)).any():
        raise IndexError(f"insert: a position is out of range for an axis of {length}")
    shape = list(x.shape)
    if chosen.size == 1:
        new = new.reshape((1,) * (x.ndim - new.ndim) + new.shape)
        # Beside a lone number, each item of the values is one slice.
        new = new if chosen.ndim else _core.move_axes(new, 0, axis)
        at, shape[axis] = int(chosen), new.shape[axis]
        pieces = [x[along(axis, slice(at))], _core.broadcast_to(new, shape), x[along(axis, slice(at, None))]]
        return ordered_like(concat(pieces, axis=axis), x)
    chosen = _core.select(chosen < 0, chosen + length, chosen)
    # Each value moves on by the number of those that are put in before it.
    chosen = chosen + _core.argsort(_core.argsort(chosen, 0, False), 0, False)
    shape[axis] += chosen.size
    result, is_old = (
        empty(shape, dtype=x.dtype, device=x.device),
        ones(shape[axis], dtype=bool, device=x.device),
    )
    is_old[chosen] = False
    result[along(axis, chosen)], result[along(axis, is_old)] = new, x
    return ordered_like(result, x)


def trim_zeros(filt: Any, trim: str = "fb", axis: Integers | None = None) -> Any:
    """A slice without the zeros at the front ("f") and the back ("b") of some axes, or of all. A list gives a list."""
    if (ends := trim.lower()) not in ("f", "b", "fb", "bf"):
        raise ValueError(f"trim_zeros: `trim` is 'f', 'b' or 'fb', not {trim!r}")
    x = asarray(filt)
    key, axes = [slice(None)] * x.ndim, axis_indices(axis, x.ndim, "trim_zeros")
    for each in axes:
        used = (x != 0).any(tuple(other for other in range(x.ndim) if other != each))
        first, last = (int(_core.find(used, from_end, None, False)) for from_end in (False, True))
        key[each] = (
            slice(first * ("f" in ends), last + 1 if "b" in ends else None) if first >= 0 else slice(0)
        )
    if not axes:
        return filt
    return filt[key[0]] if x.ndim == 1 and isinstance(filt, list | tuple) else x[tuple(key)]
