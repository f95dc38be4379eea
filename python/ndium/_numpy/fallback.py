"""Running a function of NumPy's own on our host arrays, with no copy in either direction."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ndium._core import Array, Scalar
from ndium._creation import asarray
from ndium._dtypes import sctypeDict


def _each(value: Any, convert: Callable[[Any], Any]) -> Any:
    """`value`, with `convert` applied to all that its lists and tuples hold."""
    if type(value) in (list, tuple):
        return type(value)(_each(item, convert) for item in value)
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(_each(item, convert) for item in value)
    return convert(value)


def on_host(name: str, function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """Calls `function` with NumPy's views of our arrays, and gives back our views of the arrays that it returns.

    An argument that comes back, as `out` does, is the very object that was given. A result of a type that ndium
    lacks stays NumPy's. `name` is for the error that an array on a GPU raises.
    """
    numpy = sys.modules["numpy"]
    # Both objects are kept, so that no id is used twice.
    given: dict[int, tuple[Any, Any]] = {}

    def theirs(x: Any) -> Any:
        lent = x
        if isinstance(x, Array | Scalar):
            if x.device != "cpu":
                raise TypeError(
                    f"ndium has no {name}, and NumPy's own cannot read an array on {x.device}; "
                    "copy that to the CPU with `to_device`"
                )
            lent = numpy.asarray(x)[()] if isinstance(x, Scalar) else numpy.asarray(x)
        if isinstance(lent, numpy.ndarray):
            given[id(lent)] = (lent, x)
        return lent

    def ours(x: Any) -> Any:
        if id(x) in given:
            return given[id(x)][1]
        is_scalar = isinstance(x, numpy.generic)
        if not (is_scalar or type(x) is numpy.ndarray) or x.dtype.name not in sctypeDict:
            return x
        return asarray(x)[()] if is_scalar else asarray(x)

    result = function(*_each(list(args), theirs), **{key: _each(x, theirs) for key, x in kwargs.items()})
    return _each(result, ours)
