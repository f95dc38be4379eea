"""Looking up NumPy's functions among ours."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

from ndium._core import Operators
from ndium._dtypes import result_type
from ndium._searching import clip

# Who asks NumPy about types expects NumPy's. These are run on stand-ins, so the arrays may be on any device.
ON_TYPES = ("can_cast", "common_type", "result_type")


def _clip(a: Any, *args: Any, **kwargs: Any) -> Any:
    """NumPy promotes all three, where the standard keeps the type of the first."""
    bounds = (*args[:2], *map(kwargs.get, ("a_min", "a_max", "min", "max")))
    kwargs.setdefault("dtype", result_type(a, *(bound for bound in bounds if bound is not None)))
    return clip(a, *args, **kwargs)


@functools.cache
def counterpart(func: Callable[..., Any]) -> Callable[..., Any] | None:
    """Our function that has the name of one of NumPy's."""
    package, *path = func.__module__.replace("lib.scimath", "emath").split(".")
    if package != "numpy" or func.__name__ in ON_TYPES:
        return None
    if func is numpy().clip:
        return _clip
    found: Any = importlib.import_module("ndium")
    for name in (*path, func.__name__):
        found = getattr(found, name, None)
    return found  # type: ignore[no-any-return]


def numpy() -> Any:
    return importlib.import_module("numpy")


def unsupported(what: str) -> TypeError:
    return TypeError(
        f"{what} is not supported on ndium arrays; to use NumPy's own, convert them with `numpy.asarray`"
    )


def is_plain(kind: type) -> bool:
    """Whether arrays of this class are only their elements. Reading any other would lose a mask, labels or laziness."""
    return issubclass(kind, Operators) or kind in (numpy().ndarray, numpy().memmap)
