"""A base for classes that wrap arrays."""

from collections.abc import Callable
from typing import Any

from ndium import _elementwise, _products

__all__ = ["NDArrayOperatorsMixin"]


class NDArrayOperatorsMixin:
    """Gives a class Python's operators as calls of ufuncs, which reach its `__array_ufunc__`."""

    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]


def _unary(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self: function(self)


def _binary(function: Callable[..., Any], turn: int) -> Callable[..., Any]:
    def method(self: Any, other: Any) -> Any:
        refuses = getattr(other, "__array_ufunc__", True) is None
        return NotImplemented if refuses else function(*(self, other)[::turn])

    return method


def _in_place(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, other: function(self, other, out=(self,))


def _functions(pairs: str) -> dict[str, Any]:
    known = vars(_elementwise) | vars(_products)
    return {name: known[function] for name, function in (pair.split(":") for pair in pairs.split())}


_UNARY = _functions("neg:negative pos:positive abs:absolute invert:invert")
_COMPARISONS = _functions("lt:less le:less_equal eq:equal ne:not_equal gt:greater ge:greater_equal")
_ARITHMETIC = _functions("""add:add sub:subtract mul:multiply matmul:matmul truediv:divide floordiv:floor_divide
    mod:remainder divmod:divmod pow:power lshift:left_shift rshift:right_shift and:bitwise_and xor:bitwise_xor
    or:bitwise_or""")
_METHODS = {
    **{name: _unary(function) for name, function in _UNARY.items()},
    **{name: _binary(function, 1) for name, function in (_COMPARISONS | _ARITHMETIC).items()},
    **{f"r{name}": _binary(function, -1) for name, function in _ARITHMETIC.items()},
    **{f"i{name}": _in_place(function) for name, function in _ARITHMETIC.items() if name != "divmod"},
}
for _name, _method in _METHODS.items():
    setattr(NDArrayOperatorsMixin, f"__{_name}__", _method)
