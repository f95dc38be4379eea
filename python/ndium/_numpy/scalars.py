"""NumPy's protocols for scalars.

One from the host is a number: it does not turn a result of NumPy's arrays into ours, and any function takes it.
"""

from collections.abc import Callable, Collection
from typing import Any

from ndium._core import Array, Operators, Scalar
from ndium._creation import is_host_scalar
from ndium._numpy.table import counterpart, numpy
from ndium._numpy.ufuncs import find

# These make an array out of numbers, so a scalar among those does not say which library's it is to be.
_FROM_NUMBERS = ("geomspace", "linspace", "logspace")


def _as_numpy_s(function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    """Calls `function` with NumPy's scalars in place of ours."""

    def theirs(x: Any) -> Any:
        return numpy().asarray(x)[()] if is_host_scalar(x) else x

    return function(*map(theirs, args), **{name: theirs(x) for name, x in kwargs.items()})


def array_function(
    self: Scalar, func: Callable[..., Any], types: Collection[type], args: Any, kwargs: dict[str, Any]
) -> Any:
    """Runs one of NumPy's functions: its own if that has NumPy's arrays or if ndium lacks it, and otherwise ours."""
    others = [kind for kind in types if not issubclass(kind, Scalar)]
    is_theirs = others or counterpart(func) is None or func.__name__ in _FROM_NUMBERS
    if is_host_scalar(self) and is_theirs and all(issubclass(kind, numpy().ndarray) for kind in others):
        # A function that was reached by `like=` has been given its other arguments only.
        return _as_numpy_s(getattr(func, "_implementation", func), args, kwargs)
    return Array.__array_function__(self, func, types, args, kwargs)


def array_ufunc(self: Scalar, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
    """Runs a ufunc, on the same conditions."""
    outs = options.get("out", ())
    others = [x for x in (*inputs, *outs, options.get("where")) if not is_host_scalar(x)]
    is_theirs = any(hasattr(x, "__array_ufunc__") for x in others) or find(ufunc, method) is None
    if not is_theirs or any(isinstance(x, Operators) for x in (*others, *outs)):
        return Array.__array_ufunc__(self, ufunc, method, *inputs, **options)
    return _as_numpy_s(getattr(ufunc, method), inputs, options)
