"""Puts a built-in function in front of one that loops call. That answers small, plain calls without entering Python."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from ndium import _core

F = TypeVar("F", bound=Callable[..., Any])

# The function behind each built-in one.
GENERAL: dict[Callable[..., Any], Callable[..., Any]] = {}


def _doc(general: Callable[..., Any], is_method: bool) -> str:
    """A built-in function has its signature at the head of its docstring."""
    parameters = [
        each.replace(annotation=each.empty) for each in inspect.signature(general).parameters.values()
    ]
    signature = str(inspect.Signature(parameters)).replace("(", "($", is_method).replace("=Ellipsis", "=...")
    return f"{general.__name__}{signature}\n--\n\n{inspect.getdoc(general)}"


def quick(general: F) -> F:
    front = _core.quickened(general, _doc(general, False), None)
    GENERAL[front] = general
    return cast(F, front)


def quick_method(general: F) -> F:
    """Gives arrays a built-in method in front of `general`, which it returns."""
    setattr(_core.Array, general.__name__, _core.quickened(general, _doc(general, True), _core.Array))
    return general
