"""The class of the element-wise functions."""

import functools
import inspect
from collections.abc import Sequence
from typing import Any

from ndium import _core
from ndium._core import Array, DType, Operators
from ndium._creation import asarray, beside
from ndium._deferring import of_numpy
from ndium._dtypes import STANDARD, bool as bool_, float16
from ndium._types import ArrayLike, DTypeLike, Integers

__all__ = ["ufunc"]

_SCATTERS = {"add": "add", "multiply": "multiply", "minimum": "min", "maximum": "max"}
_OPTIONS = {
    "where": True,
    "casting": "same_kind",
    "order": "K",
    "dtype": None,
    "subok": True,
    "signature": None,
}


class ufunc(_core.Universal):
    """An element-wise function. Its operands broadcast, and are promoted to a common type.

    `out` is an array to write the result to, only where `where` is true. `dtype` is the type to compute in, and
    `casting` limits the conversions to that and to `out`. A function of two operands can also `reduce`, `accumulate`
    and more.

    >>> import ndium
    >>> x = ndium.asarray([1.0, -4.0, 9.0])
    >>> ndium.sqrt(x, out=x, where=x > 0)
    Array([ 1., -4.,  3.])
    >>> ndium.maximum.accumulate(x)
    Array([1., 1., 3.])
    """

    signature = None

    def __init__(self, function: str, doc: str, name: str | None = None, /) -> None:
        self.__name__ = self.__qualname__ = name or function
        self.__doc__, self.__module__ = doc, "ndium"

    def __repr__(self) -> str:
        return f"<ufunc {self.__name__!r}>"

    def __reduce__(self) -> str:
        return self.__name__

    def __getattr__(self, name: str) -> inspect.Signature:
        """Only the functions have a `__signature__`, and not their class."""
        if name != "__signature__":
            raise AttributeError(f"a ufunc has no attribute {name!r}")
        new = inspect.Parameter
        operands = [new(f"x{i + 1}" if self.nin > 1 else "x", new.POSITIONAL_ONLY) for i in range(self.nin)]
        out = new("out", new.POSITIONAL_OR_KEYWORD, default=None if self.nout == 1 else (None, None))
        return inspect.Signature(
            [*operands, out, *(new(key, new.KEYWORD_ONLY, default=value) for key, value in _OPTIONS.items())]
        )

    @property
    def _of_numpy(self) -> Any:
        return of_numpy(self.__name__)

    @property
    def nargs(self) -> int:
        """The number of operands and results."""
        return self.nin + self.nout

    @property
    def identity(self) -> float | None:
        """The value that a reduction starts from, if there is one."""
        value = self._identity
        if value is None or not value.is_integer():
            return value
        return bool(value) if self.__name__.startswith("logical") else int(value)

    @functools.cached_property
    def types(self) -> list[str]:
        """For each type that the operands can all have, their letters and those of the results, as in "dd->d"."""
        loops = (
            (each, self._results([each] * self.nin))
            for each in sorted((*STANDARD, float16), key=lambda each: each.num)
        )
        return [
            f"{each.char * self.nin}->{''.join(result.char for result in results)}"
            for each, results in loops
            if results
        ]

    @property
    def ntypes(self) -> int:
        """The length of `types`."""
        return len(self.types)

    def resolve_dtypes(
        self,
        dtypes: Sequence[Any],
        *,
        signature: None = None,
        casting: str | None = None,
        reduction: bool = False,
    ) -> tuple[DType, ...]:
        """The types that operands of these types are converted to, and those of the results.

        `int` and `float` stand for numbers.
        """
        if signature is not None or len(dtypes) != self.nargs:
            raise TypeError(
                f"{self.__name__}.resolve_dtypes: expected {self.nargs} types, and no `signature`"
            )
        operands = [
            each(1) if each is int or each is float or each is complex else asarray([], each)
            for each in dtypes[reduction : self.nin]
        ]
        results = (
            self.reduce(operands[0], initial=0)
            if reduction
            else self(*operands, casting=casting or "same_kind")
        )
        found = [result.dtype for result in (results if self.nout > 1 else [results])]
        common = _core.result_type(operands)
        return (
            *[common if found[0] is bool_ or self.nout > 1 else _core.result_type([common, found[0]])]
            * self.nin,
            *found,
        )

    def reduce(
        self,
        array: ArrayLike,
        /,
        axis: Integers | None = 0,
        dtype: DTypeLike | None = None,
        out: Any = None,
        keepdims: bool = False,
        initial: Any = None,
        where: ArrayLike = True,
    ) -> Any:
        """The elements along `axis` combined, from the first to the last unless the function is associative."""
        return _core.reduce(self, array, axis, keepdims, dtype, 0.0, out, initial, where)

    def accumulate(
        self, array: ArrayLike, /, axis: int = 0, dtype: DTypeLike | None = None, out: Any = None
    ) -> Any:
        """Each element combined with those before it along `axis`."""
        return _core.cumulative(self, array, axis, dtype, False, out)

    def reduceat(
        self,
        array: ArrayLike,
        /,
        indices: ArrayLike,
        axis: int = 0,
        dtype: DTypeLike | None = None,
        out: Any = None,
    ) -> Any:
        """`reduce` from each of the `indices` to the next, or to the end.

        Where the next is no later, it is the one element.
        """
        return _core.reduce_at(self, array, indices, axis, dtype, out)

    def outer(self, A: ArrayLike, B: ArrayLike, /, **kwargs: Any) -> Any:
        """The function of each element of `A` with each of `B`. The axes of `A` come first."""
        if self.nin != 2:
            raise ValueError(f"{self.__name__}.outer: the function must take two operands")
        a, b = beside(A, B), beside(B, A)
        return self(a[(..., *[None] * b.ndim)], b, **kwargs)

    def at(self, a: Array, indices: Any, b: ArrayLike | None = None, /) -> None:
        """Replaces each element of `a[indices]` with the function of it and of `b`, as often as it is chosen.

        >>> import ndium
        >>> counts = ndium.zeros(3, int)
        >>> ndium.add.at(counts, [2, 0, 2], 1)
        >>> counts
        Array([1, 0, 2])
        """
        x, name = _core.written(f"{self.__name__}.at", a), self.__name__
        if b is None:
            return _core.apply_at(self, x, indices, None)
        values: Any = (
            b if isinstance(b, int | float | complex) and not isinstance(b, Operators) else beside(b, x)
        )
        common = _core.result_type([x, values])
        if x.dtype is not bool_ and _core.can_cast(common, x.dtype, "same_kind"):
            if name in _SCATTERS:
                return _core.scatter(_SCATTERS[name], x, indices, values)
            if name == "subtract":
                return _core.scatter("add", x, indices, -asarray(values, common, device=x.device))
        return _core.apply_at(self, x, indices, asarray(values, common))
