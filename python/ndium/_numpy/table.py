"""The table of NumPy's functions, and the conventions that their arguments share."""

import functools
import importlib
from collections.abc import Callable
from typing import Any, TypeVar

from ndium import _core
from ndium._core import Array, DType, Operators, Scalar
from ndium._creation import asarray, beside, is_host_scalar

F = TypeVar("F", bound=Callable[..., Any])

WEAK = (int, float, complex)

# Each takes the arguments of the function whose full name is its key, in NumPy's order.
FUNCTIONS: dict[str, Callable[..., Any]] = {}


# Who asks NumPy about types expects NumPy's. These are run on stand-ins, so the arrays may be on any device.
ON_TYPES = ("can_cast", "common_type", "result_type")


def implements(*names: str) -> Callable[[F], F]:
    """Enters a function under these names, which are relative to `numpy`."""

    def enter(function: F) -> F:
        FUNCTIONS.update({f"numpy.{name}": function for name in names})
        return function

    return enter


@functools.cache
def counterpart(func: Callable[..., Any]) -> Callable[..., Any] | None:
    """Our function that has the name of one of NumPy's."""
    package, *path = func.__module__.replace("lib.scimath", "emath").split(".")
    if package != "numpy" or func.__name__ in ON_TYPES:
        return None
    found: Any = importlib.import_module("ndium")
    for name in (*path, func.__name__):
        found = getattr(found, name, None)
    return FUNCTIONS.get(f"{func.__module__}.{func.__name__}", found)  # type: ignore[no-any-return]


def numpy() -> Any:
    return importlib.import_module("numpy")


def unsupported(what: str) -> TypeError:
    return TypeError(
        f"{what} is not supported on ndium arrays; to use NumPy's own, convert them with `numpy.asarray`"
    )


def is_plain(kind: type) -> bool:
    """Whether arrays of this class are only their elements. Reading any other would lose a mask, labels or laziness."""
    return issubclass(kind, Operators) or kind in (numpy().ndarray, numpy().memmap)


def element_type(dtype: Any) -> DType | None:
    """Our type for any of NumPy's spellings of one."""
    return dtype if dtype is None or isinstance(dtype, DType) else DType(numpy().dtype(dtype))


def converted(x: Any, dtype: Any) -> Array:
    return asarray(x, dtype=element_type(dtype))


def expect_cast(source: DType, target: DType, casting: str) -> None:
    if source != target and not numpy().can_cast(source, target, casting):
        raise TypeError(f"cannot cast {source} to {target} by the rule {casting!r}")


def widened(x: Any, out: Any) -> DType | None:
    """The type in which NumPy accumulates `x` when it has an `out` but no `dtype`."""
    return None if out is None else _core.result_type([asarray(x), asarray(out)])


def stored(result: Array, out: Any, casting: str = "same_kind") -> Any:
    """`result`, or if there is an `out`, that with the result written to it. Their shapes must be the same."""
    if out is not None and result.shape != (shape := asarray(out, copy=False).shape):
        raise ValueError(f"a result of shape {result.shape} does not fit an `out` of shape {shape}")
    return broadcast_into(result, out, casting)


def broadcast_into(result: Array, out: Any, casting: str = "same_kind", where: Any = True) -> Any:
    """`stored` for element-wise functions, whose result is repeated to fill `out` and `where`."""
    if where is not True:
        if hasattr(where, "dtype"):
            expect_cast(asarray(where).dtype, DType("bool"), "safe")
        where = beside(where, result, "bool")
    if out is None:
        # What `where` leaves out is unspecified, so it may as well be the result.
        result = result if where is True else _core.select(where, result, result)
        return result if result.ndim else result[()]
    target = asarray(out, copy=False)
    shape = tuple(_core.broadcast_shapes([result.shape, target.shape, getattr(where, "shape", ())]))
    if shape != target.shape:
        raise ValueError(f"a result of shape {shape} does not fit an `out` of shape {target.shape}")
    expect_cast(result.dtype, target.dtype, casting)
    target[...] = (
        result if where is True else _core.select(where, asarray(result, dtype=target.dtype), target)
    )
    return out


def first_array(*arguments: Any) -> Array | None:
    """The one whose device the numbers and lists among the others go to."""
    return next((x for x in arguments if isinstance(x, Array | Scalar) and not is_host_scalar(x)), None)


def operand(x: Any, model: Any) -> Any:
    """`x` beside `model`, except that a Python number stays one, and so has no precision of its own."""
    return x if type(x) in WEAK else beside(x, model)


def flat_without(axis: int | None, x: Any) -> tuple[Array, int]:
    """An array and an axis, where None stands for the only axis of the flattened array."""
    return (_core.reshape(x, -1, None), 0) if axis is None else (asarray(x), axis)
