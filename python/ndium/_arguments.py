"""The conventions that the arguments of NumPy's functions share."""

import operator
from typing import Any

from ndium import _core
from ndium._core import Array, Scalar
from ndium._creation import asarray, beside, is_host_scalar
from ndium._types import DTypeLike
from ndium.exceptions import AxisError

# Python's numbers have no precision of their own.
WEAK = (bool, int, float, complex)


def integers(value: Any) -> tuple[int, ...]:
    """One integer, or a sequence of them, as a tuple."""
    if type(value) is tuple:
        return tuple(map(operator.index, value))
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


def first_array(*arguments: Any) -> Array | None:
    """The one whose device the numbers and lists among the others go to."""
    for x in arguments:
        if isinstance(x, Array) or (isinstance(x, Scalar) and not is_host_scalar(x)):
            return x
    return None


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


def expect_cast(source: DTypeLike, to: DTypeLike, casting: str) -> None:
    if not _core.can_cast(source, to, casting):
        raise TypeError(f"cannot cast {source} to {to} by the rule {casting!r}")


def filled(result: Array, out: Array | None, casting: str = "same_kind") -> Array:
    """`_core.deliver` for element-wise functions, whose result is repeated to fill `out`."""
    return result if out is None else _core.deliver(result, out, casting, True)
