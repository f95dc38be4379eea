"""NumPy's protocols, by which its functions hand our arrays back to us. Nothing here imports NumPy before use."""

import importlib
import inspect
import sys
import warnings
from collections.abc import Callable, Collection
from typing import Any

from ndium import _core, exceptions
from ndium._core import Array, DType, Scalar, Tracer
from ndium._numpy import fallback, scalars, ufuncs
from ndium._numpy.table import ON_TYPES, counterpart, is_plain, numpy, unsupported


def _call(function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    """Leaves out the arguments that are NumPy's marker for one that was not given."""
    absent = sys.modules["numpy"]._NoValue
    kwargs = {name: value for name, value in kwargs.items() if value is not absent}
    if not any(value is absent for value in args):
        return function(*args, **kwargs)
    bound = inspect.signature(function).bind(*args, **kwargs)
    for name in [name for name, value in bound.arguments.items() if value is absent]:
        del bound.arguments[name]
    return function(*bound.args, **bound.kwargs)


def _array_function(
    self: Any, func: Callable[..., Any], types: Collection[type], args: Any, kwargs: dict[str, Any]
) -> Any:
    """Runs one of NumPy's functions as ndium's of that name, or failing that as it is, on the host's memory."""
    if not all(map(is_plain, types)):
        return NotImplemented
    name = f"{func.__module__}.{func.__name__}"
    if func.__name__ == "min_scalar_type":
        return numpy().dtype(importlib.import_module("ndium").min_scalar_type(*args))
    if (function := counterpart(func)) is None:
        if func.__name__ in ON_TYPES:
            args = [numpy().empty(0, x.dtype) if isinstance(x, Array | Scalar | Tracer) else x for x in args]
        return fallback.on_host(name, getattr(func, "_implementation", func), args, kwargs)
    given = kwargs
    if not hasattr(func, "_implementation"):
        # NumPy has taken `like` out of the arguments.
        kwargs = kwargs | {"like": self}
    try:
        return _call(function, args, kwargs)
    except exceptions.ElementTypeError:
        return fallback.on_host(name, getattr(func, "_implementation", func), args, given)
    except TypeError:
        try:
            inspect.signature(function).bind(*args, **kwargs)
        except TypeError as mismatch:
            raise unsupported(f"{name} with these arguments ({mismatch})") from None
        raise
    # Who calls NumPy catches NumPy's exceptions.
    except exceptions.LinAlgError as error:
        raise numpy().linalg.LinAlgError(str(error)) from error
    except exceptions.AxisError as error:
        raise numpy().exceptions.AxisError(str(error)) from error


def _numpy_dtype(self: DType) -> Any:
    """The same type as NumPy's, which is how `numpy.dtype` reads this one."""
    if self.name != "bfloat16":
        return numpy().dtype(self.name)
    try:
        return numpy().dtype(importlib.import_module("ml_dtypes").bfloat16)
    except ImportError:
        raise TypeError(
            "NumPy has no bfloat16; install ml_dtypes, or convert the array with `astype`"
        ) from None


for _owner, _name, _value in (
    (_core.Operators, "__array_function__", _array_function),
    (_core.Operators, "__array_ufunc__", ufuncs.array_ufunc),
    (_core.Scalar, "__array_function__", scalars.array_function),
    (_core.Scalar, "__array_ufunc__", scalars.array_ufunc),
    # Of several chunks, Dask lets the highest choose the function. NumPy's arrays have 0, and Dask's own 11.
    (_core.Operators, "__array_priority__", 1.0),
    # NumPy reads the first of these from version 2.4, and the second before.
    (DType, "__numpy_dtype__", property(_numpy_dtype)),
    (DType, "dtype", property(_numpy_dtype)),
):
    setattr(_owner, _name, _value)

# NumPy's `shuffle` hands nothing back. It warns, and then swaps rows through views, which would lose some.
warnings.filterwarnings("error", "you are shuffling a 'Array' object", UserWarning)
