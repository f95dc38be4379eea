"""The conventions that the arguments of NumPy's functions share."""

import operator
from typing import Any

from ndium import _core
from ndium._core import Array, Scalar
from ndium._creation import asarray, beside, is_host_scalar
from ndium._dtypes import can_cast
from ndium._types import DeviceLike, DTypeLike
from ndium.exceptions import AxisError

# Python's numbers have no precision of their own.
WEAK = (bool, int, float, complex)


def integers(value: Any) -> tuple[int, ...]:
    """One integer, or a sequence of them, as a tuple."""
    if isinstance(value, int) or getattr(value, "ndim", 1) == 0 or not hasattr(value, "__iter__"):
        return (operator.index(value),)
    # A sequence that is too long for memory fails at once as a tuple, and only at length in `map`.
    return tuple(map(operator.index, tuple(value)))


def axis_index(axis: Any, ndim: int, name: str | None = None) -> int:
    """An axis, counted from the start."""
    if not -ndim <= (axis := operator.index(axis)) < ndim:
        raise AxisError(axis, ndim, name)
    return int(axis % ndim)


def axis_indices(axes: Any, ndim: int, name: str) -> tuple[int, ...]:
    """Distinct axes, counted from the start. None stands for all."""
    found = tuple(range(ndim) if axes is None else (axis_index(axis, ndim, name) for axis in integers(axes)))
    if len(set(found)) < len(found):
        raise ValueError(f"{name}: an axis is repeated in {axes}")
    return found


def along(axis: int, key: object) -> tuple[Any, ...]:
    """The index that applies `key` to an axis that is counted from the start. It gives no scalar."""
    return (*[slice(None)] * axis, key, ...)


def flat_without(axis: int | None, x: Any) -> tuple[Array, int]:
    """An array and an axis, where None stands for the only axis of the flattened array."""
    return (_core.reshape(x, -1, None), 0) if axis is None else (asarray(x), axis)


def is_fortran(name: str, order: str | None) -> bool:
    if order not in (None, "C", "F", "c", "f"):
        raise ValueError(f"{name}: the order must be 'C' or 'F', not {order!r}")
    return order in ("F", "f")


def placed(device: DeviceLike | None, like: Any) -> DeviceLike | None:
    """Where a new array goes: to `device`, or else to that of the array `like`."""
    return device if device is not None or like is None else asarray(like).device


def first_array(*arguments: Any) -> Array | None:
    """The one whose device the numbers and lists among the others go to."""
    return next((x for x in arguments if isinstance(x, Array | Scalar) and not is_host_scalar(x)), None)


def together(*values: Any) -> list[Array]:
    """The values as arrays. Numbers and lists go to the device of the first array among them."""
    for x in values:
        if type(x) is not Array:
            model = first_array(*values)
            return [beside(x, model) for x in values]
    return list(values)


def operand(x: Any, model: Any) -> Any:
    """`x` beside `model`, except that a Python number stays one, and so has no precision of its own."""
    return x if type(x) in WEAK else beside(x, model)


def positions(name: str, value: Any, model: Any) -> Array:
    """Integers beside `model`. An empty list has no type of its own, and bools count as 0 and 1."""
    x = beside(value, model)
    if x.dtype.kind in "iu":
        return x
    if x.dtype.kind != "b" and (x.size or hasattr(value, "dtype")):
        raise TypeError(f"{name}: expected integers, not {x.dtype}")
    return asarray(x, dtype="int64")


def target(name: str, x: Any) -> Array:
    """An argument that is to be written. A copy of it would lose the write."""
    if isinstance(x, (*WEAK, list, tuple, Scalar)):
        raise TypeError(f"{name}: only an array can be written, not a {type(x).__name__}")
    return asarray(x, copy=False)


def expect_cast(source: DTypeLike, to: DTypeLike, casting: str) -> None:
    if not can_cast(source, to, casting):
        raise TypeError(f"cannot cast {source} to {to} by the rule {casting!r}")


def stored(result: Array, out: Any, casting: str = "same_kind") -> Any:
    """`result`, or if there is an `out`, that with the result written to it. Their shapes must be the same."""
    if out is None:
        return result
    if result.shape != (shape := target("out", out).shape):
        raise ValueError(f"a result of shape {result.shape} does not fit an `out` of shape {shape}")
    return filled(result, out, casting)


def filled(result: Array, out: Any, casting: str = "same_kind") -> Any:
    """`stored` for element-wise functions, whose result is repeated to fill `out`."""
    if out is None:
        return result
    written = target("out", out)
    expect_cast(result.dtype, written.dtype, casting)
    written[...] = _core.broadcast_to(result, written.shape) if result.ndim else result
    return out
