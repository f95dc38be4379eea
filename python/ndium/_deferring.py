"""Leaves to NumPy an argument that converting would spoil: a series or a frame with its labels, or a lazy array."""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

from ndium._core import Array, wraps_arrays

F = TypeVar("F", bound=Callable[..., Any])


def of_numpy(name: str) -> Any:
    """What NumPy has of that name, if anything. Without NumPy there is no such argument."""
    return getattr(sys.modules.get("numpy"), name, None)


def deferring(function: F) -> F:
    """With such a first argument, NumPy's function of the same name runs, and hands the work to that argument."""

    @functools.wraps(function)
    def deferred(*args: Any, **kwargs: Any) -> Any:
        if args and type(args[0]) is not Array and wraps_arrays(args[0]):
            return (of_numpy(function.__name__) or function)(*args, **kwargs)
        return function(*args, **kwargs)

    return cast(F, deferred)
