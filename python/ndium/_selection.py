"""Reading and writing elements that are chosen by position or by condition."""

from collections.abc import Sequence
from typing import Any

from ndium import _core
from ndium._arguments import WEAK, expect_cast, first_array, flat_without, operand, positions, together
from ndium._core import Array
from ndium._creation import asarray, beside, zeros
from ndium._dtypes import result_type
from ndium._manipulation import flattened, resize
from ndium._types import ArrayLike

__all__ = [
    "choose",
    "compress",
    "copyto",
    "extract",
    "piecewise",
    "place",
    "put",
    "put_along_axis",
    "putmask",
    "select",
    "take",
    "take_along_axis",
]


def within(name: str, indices: Array, length: int, mode: str | None) -> Array:
    """The indices, brought into range if `mode` says how."""
    if mode in ("raise", None):
        return indices
    if mode not in ("wrap", "clip"):
        raise ValueError(f"{name}: the mode is 'raise', 'wrap' or 'clip', not {mode!r}")
    wide = asarray(indices, dtype="uint64" if indices.dtype.kind == "u" else "int64")
    return asarray(wide % length if mode == "wrap" else _core.clip(wide, 0, max(length - 1, 0)))


def take(
    a: ArrayLike, indices: ArrayLike, axis: int | None = None, out: Any = None, mode: str = "raise"
) -> Array:
    """The positions `indices` along `axis`. None flattens `a` first.

    One that is out of range is an error, unless `mode` is "wrap", or "clip", which makes a negative one 0.
    """
    x, axis = flat_without(axis, beside(a, indices))
    chosen = positions("take", indices, x)
    if mode != "raise":
        chosen = within("take", chosen, len(_core.move_axes(x, axis, 0)), mode)
    return _core.deliver(_core.take(x, chosen, axis), out)


def _lanes(name: str, indices: ArrayLike, x: Array) -> Array:
    if (chosen := beside(indices, x)).dtype.kind not in "iu":
        raise IndexError(f"{name}: the indices must be integers, not {chosen.dtype}")
    return chosen


def take_along_axis(arr: ArrayLike, indices: ArrayLike, axis: int | None = -1) -> Array:
    """From each lane along `axis`, the positions that the matching lane of `indices` holds.

    >>> take_along_axis([[10, 20], [30, 40]], [[1], [0]])
    Array([[20],
           [30]])
    """
    x, axis = flat_without(axis, beside(arr, indices))
    return _core.take_along_axis(x, _lanes("take_along_axis", indices, x), axis)


def put_along_axis(arr: Array, indices: ArrayLike, values: ArrayLike, axis: int | None = -1) -> None:
    """Overwrites the elements that `take_along_axis` would read. One that is chosen twice keeps the later value."""
    x = _core.written("put_along_axis", arr)
    chosen, given = _lanes("put_along_axis", indices, x), beside(values, x, x.dtype)
    if axis is not None:
        return _core.put_along_axis(x, chosen, given, axis)
    if chosen.ndim != 1:
        raise ValueError(f"put_along_axis: with no axis the indices must be a vector, not {chosen.shape}")
    put(x, chosen, _core.broadcast_to(given, chosen.shape))


def put(a: Array, ind: ArrayLike, v: ArrayLike, mode: str = "raise") -> None:
    """Overwrites the elements that have these flat indices with `v`, which repeats. `mode` is as in `take`."""
    x = _core.written("put", a)
    chosen = within("put", flattened(positions("put", ind, x)), x.size, mode)
    if (values := beside(v, x, x.dtype)).size == 0:
        return
    values = resize(values, chosen.size)
    if x.ndim == 1 or x.is_contiguous():
        (x if x.ndim == 1 else flattened(x))[chosen] = values
        return
    if ((chosen < -x.size) | (chosen >= x.size)).any():
        raise IndexError(f"put: an index is out of range for {x.size} elements")
    x[tuple(_core.unravel_index(within("put", chosen, x.size, "wrap"), x.shape))] = values


def _mask(name: str, mask: ArrayLike, x: Array) -> Array:
    if (found := beside(mask, x, bool)).size != x.size:
        raise ValueError(f"{name}: a mask of shape {found.shape} does not fit an array of shape {x.shape}")
    return found.reshape(x.shape)


def putmask(a: Array, /, mask: ArrayLike, values: ArrayLike) -> None:
    """Where `mask` is true, overwrites an element with the value at its own flat index. The values repeat."""
    x = _core.written("putmask", a)
    chosen, given = _mask("putmask", mask, x), beside(values, x, x.dtype)
    if given.size:
        x[...] = _core.select(chosen, resize(given, x.shape) if given.ndim else given, x)


def place(arr: Array, mask: ArrayLike, vals: ArrayLike) -> None:
    """Overwrites the elements where `mask` is true with the values in turn, which repeat."""
    x = _core.written("place", arr)
    chosen, given = _mask("place", mask, x), beside(vals, x, x.dtype)
    if (count := int(chosen.sum())) and not given.size:
        raise ValueError("place: there are no values to place")
    x[chosen] = resize(given, count)


def copyto(dst: Array, src: Any, casting: str = "same_kind", where: ArrayLike = True) -> None:
    """Overwrites `dst` with `src`, which broadcasts, wherever `where` is true."""
    x = _core.written("copyto", dst)
    values = beside(src, x, result_type(x, src) if type(src) in WEAK else None)
    expect_cast(values.dtype, x.dtype, casting)
    if where is not True:
        if hasattr(where, "dtype"):
            expect_cast(asarray(where).dtype, "bool", "safe")
        mask = _core.broadcast_to(beside(where, x, bool), x.shape)
        values = _core.select(mask, asarray(values, dtype=x.dtype), x)
    x[...] = values


def compress(condition: ArrayLike, a: ArrayLike, axis: int | None = None, out: Any = None) -> Array:
    """The positions along `axis` where the vector `condition` is true. None flattens `a` first."""
    mask, x = together(condition, a)
    if mask.ndim != 1:
        raise ValueError(f"compress: the condition must be a vector, not of shape {mask.shape}")
    return take(x, _core.nonzero(mask)[0], axis, out)


def extract(condition: ArrayLike, arr: ArrayLike) -> Array:
    """The elements where `condition` is true, with both flattened."""
    return compress(flattened(beside(condition, arr)), arr)


def select(condlist: Sequence[ArrayLike], choicelist: Sequence[ArrayLike], default: ArrayLike = 0) -> Array:
    """At each position, the choice of the first condition that is true there, or else `default`."""
    if len(condlist) != len(choicelist):
        raise ValueError(f"select: there are {len(condlist)} conditions for {len(choicelist)} choices")
    if not len(condlist):
        raise ValueError("select: there are no conditions")
    model = first_array(*condlist, *choicelist, default)
    choices = [operand(x, model) for x in (*choicelist, default)]
    dtype = result_type(*choices)
    result = beside(choices.pop(), model, dtype)
    for condition, choice in zip(condlist[::-1], choices[::-1], strict=True):
        if (mask := beside(condition, model)).dtype.kind != "b":
            raise TypeError(f"select: the conditions must be bool, not {mask.dtype}")
        result = _core.select(mask, beside(choice, model, dtype), result)
    return result


def choose(a: ArrayLike, choices: Sequence[ArrayLike] | Array, out: Any = None, mode: str = "raise") -> Array:
    """At each position, the element of the choice whose number `a` has there. `mode` is as in `take`."""
    options = list(choices)
    numbers = within("choose", positions("choose", a, first_array(*options)), len(options), mode)
    if not options or ((numbers < 0) | (numbers >= len(options))).any():
        raise ValueError(f"choose: a number is out of range for {len(options)} choices")
    result = select([numbers == i for i in range(len(options))], options, options[0])
    return _core.deliver(result if result.ndim else result[()], out, "unsafe")


def piecewise(x: ArrayLike, condlist: Any, funclist: Sequence[Any], *args: Any, **kw: Any) -> Array:
    """Each function, or constant, of the elements where its condition is true. A later condition prevails.

    One more function than there are conditions is for the remaining elements, which otherwise give 0.
    """
    values = asarray(x)
    masks = beside(condlist, values, bool)
    if (masks.ndim <= values.ndim and masks.ndim <= 1) or not isinstance(condlist, list | tuple):
        masks = masks[None] if masks.ndim <= values.ndim else masks
    if len(funclist) - len(masks) not in (0, 1):
        raise ValueError(f"piecewise: there are {len(funclist)} functions for {len(masks)} conditions")
    conditions = [masks[i, ...] for i in range(len(masks))]
    if len(funclist) > len(masks):
        conditions.append(asarray(~masks.any(0)))
    result = zeros(values.shape, dtype=values.dtype, device=values.device)
    for mask, function in zip(conditions, funclist, strict=True):
        if not callable(function):
            result[mask] = function
        elif (chosen := values[mask]).size:
            result[mask] = function(chosen, *args, **kw)
    return result
