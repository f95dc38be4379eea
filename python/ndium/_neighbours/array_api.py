"""Tells array-api-compat and SciPy whose our scalars are. By their classes they would be NumPy's."""

import functools
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from ndium._core import Array, Scalar
from ndium._creation import is_host_scalar
from ndium._imports import or_warn


def _as_arrays(module: ModuleType, name: str) -> None:
    """Makes a function of a class answer for our scalars as it does for our arrays."""
    theirs = getattr(module, name)

    @functools.lru_cache(100)
    def classify(kind: type, *options: Any) -> Any:
        return theirs(Array if issubclass(kind, Scalar) else kind, *options)

    setattr(module, name, classify)


def _yielding(find: Callable[..., Any]) -> Callable[..., Any]:
    """Beside any library's arrays, a scalar from the CPU is only a number."""

    @functools.wraps(find)
    def namespace(*arrays: Any, **options: Any) -> Any:
        others = [x for x in arrays if not is_host_scalar(x)]
        decides = len(others) < len(arrays) and any(hasattr(x, "shape") for x in others)
        return find(*(others if decides else arrays), **options)

    return namespace


def register(module: ModuleType) -> None:
    """`module` is a copy of array-api-compat, or SciPy's module that sorts arguments before it asks that."""
    with or_warn(module.__name__, "register its scalars"):
        if module.__name__.endswith("_override"):
            return _as_arrays(module, "_validate_array_cls")
        helpers = sys.modules[f"{module.__name__}.common._helpers"]
        _as_arrays(helpers, "_cls_to_namespace")
        is_writeable = helpers._is_writeable_cls
        vars(helpers)["_is_writeable_cls"] = functools.lru_cache(100)(
            lambda kind: not issubclass(kind, Scalar) and is_writeable(kind)
        )
        for name in ("array_namespace", "get_namespace"):
            setattr(module, name, _yielding(getattr(module, name)))
