"""Running several element-wise steps in one pass."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from ndium._core import Tracer, evaluate, guarded, trace
from ndium._sealing import is_sealed

__all__ = ["fuse"]

P = ParamSpec("P")
R = TypeVar("R")


def fuse(function: Callable[P, R], /) -> Callable[P, R]:
    """`function`, made to compute its result in one pass over memory and with no temporary array.

    It is called with tracers for its array arguments, which gather its operators, element-wise
    functions, `where`, `astype` and reductions into one program. Branching on their elements is a TypeError,
    and so is writing to an array that the program has yet to read. A scalar is computed at once.
    It may return several results in a tuple, each of which takes a pass.

    The steps are gathered on every call, so a captured value is never stale. Numbers are parameters of
    the program, so a device that compiles it does so once, whatever their values.

    >>> import ndium
    >>> @fuse
    ... def leaky(x, slope):
    ...     return ndium.where(x > 0, x, slope * x)
    >>> leaky(ndium.asarray([-2.0, 3.0]), 0.25)
    Array([-0.5,  3. ])
    """
    if not callable(function):
        raise TypeError(f"fuse: expected a function, not {type(function).__name__}")
    body: Callable[..., Any] = function

    @functools.wraps(function)
    def fused(*arguments: Any, **options: Any) -> Any:
        given, named = [*map(trace, arguments)], {name: trace(value) for name, value in options.items()}
        result = guarded(lambda: body(*given, **named), lambda: is_sealed(body, *given, *named.values()))
        # Inside another fused function, the steps become part of that one.
        is_nested = Tracer in map(type, (*arguments, *options.values()))
        return result if is_nested else _evaluated(result)

    return fused


def _evaluated(result: Any) -> Any:
    if isinstance(result, dict):
        return {key: _evaluated(value) for key, value in result.items()}
    if isinstance(result, tuple | list):
        return getattr(result, "_make", type(result))(map(_evaluated, result))
    return evaluate(result)
