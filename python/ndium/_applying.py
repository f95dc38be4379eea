"""Calling a Python function on each element or lane."""

import functools
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ndium import _core
from ndium._arguments import axis_index, integers, together
from ndium._core import Array, DType
from ndium._creation import asarray, beside, empty
from ndium._iteration import ndindex
from ndium._manipulation import broadcast_shapes, flattened
from ndium._types import ArrayLike, DTypeLike, Integers

__all__ = ["apply_along_axis", "apply_over_axes", "vectorize"]


def apply_along_axis(
    func1d: Callable[..., Any], axis: int, arr: ArrayLike, *args: Any, **kwargs: Any
) -> Array:
    """`func1d` of each lane along `axis`. The axes of its results take the place of that one.

    The first result sets the type.
    """
    x = asarray(arr)
    lanes = _core.move_axes(x, axis := axis_index(axis, x.ndim, "apply_along_axis"), -1)
    results = None
    for index in ndindex(lanes.shape[:-1]):
        value = func1d(lanes[index], *args, **kwargs)
        if results is None:
            first = beside(value, x)
            results = empty(lanes.shape[:-1] + first.shape, dtype=first.dtype, device=first.device)
        results[index] = value
    if results is None:
        raise ValueError(f"apply_along_axis: an array of shape {x.shape} has no lane along axis {axis}")
    added = results.ndim - x.ndim + 1
    return _core.move_axes(results, range(-added, 0), range(axis, axis + added))


def apply_over_axes(func: Callable[[Array, int], ArrayLike], a: ArrayLike, axes: Integers) -> Array:
    """`func(a, axis)` for each of the axes in turn. An axis that it takes away is put back, with extent 1."""
    x = asarray(a)
    for axis in [axis_index(axis, x.ndim, "apply_over_axes") for axis in integers(axes)]:
        result = beside(func(x, axis), x)
        if result.ndim not in (x.ndim, x.ndim - 1):
            raise ValueError(f"apply_over_axes: the function turned the shape {x.shape} into {result.shape}")
        x = result if result.ndim == x.ndim else _core.expand_dims(result, axis)
    return x


_Axes = list[list[str]]
_GROUP = r"\((?:\w+(?:,\w+)*)?\)"


def _parsed(signature: str) -> list[_Axes]:
    """The names of the core axes of each input, and of each output."""
    sides = "".join(signature.split()).split("->")
    if len(sides) != 2 or not all(re.fullmatch(f"{_GROUP}(,{_GROUP})*", side) for side in sides):
        raise ValueError(f"vectorize: {signature!r} is not a signature such as '(n),(n)->()'")
    return [[re.findall(r"\w+", group) for group in re.findall(_GROUP, side)] for side in sides]


def _measure(x: Array, names: Sequence[str], extents: dict[str, int]) -> tuple[int, ...]:
    """Notes the extents of the core axes, and gives the shape of the others."""
    if x.ndim < len(names):
        raise ValueError(f"vectorize: the shape {x.shape} has too few axes for ({','.join(names)})")
    for name, extent in zip(names, x.shape[x.ndim - len(names) :], strict=True):
        if extents.setdefault(name, extent) != extent:
            raise ValueError(f"vectorize: the axis {name} has both extent {extents[name]} and {extent}")
    return x.shape[: x.ndim - len(names)]


class vectorize:
    """A function that calls `pyfunc` on each element of its arguments, which broadcast. It is also a decorator.

    The first results set the types, unless `otypes` does. `excluded` has the positions and names of arguments that are
    passed whole. With a `signature` such as "(n),(n)->()", it is called on the last axes. As in NumPy, it is given
    Python's numbers, but first once more the first elements as scalars, which have types. `cache` keeps that result.
    This is a Python loop: `fuse` is what makes a formula fast.

    >>> vectorize(lambda a, b: a if a > b else 0)([1, 5], 2)
    Array([0, 5])
    """

    def __init__(
        self,
        pyfunc: Callable[..., Any] | None = None,
        otypes: Iterable[DTypeLike] | None = None,
        doc: str | None = None,
        excluded: Iterable[int | str] | None = None,
        cache: bool = False,
        signature: str | None = None,
    ) -> None:
        if pyfunc is not None:
            self._wrap(pyfunc, doc)
        self.pyfunc, self.cache, self.signature, self._doc = pyfunc, cache, signature, doc
        self.otypes = None if otypes is None else [DType(each) for each in otypes]
        self.excluded, self._axes = set(excluded or ()), None if signature is None else _parsed(signature)

    def _wrap(self, pyfunc: Callable[..., Any], doc: str | None) -> None:
        if not callable(pyfunc):
            raise TypeError(f"vectorize: {pyfunc!r} is not a function; as a decorator it takes only keywords")
        functools.update_wrapper(self, pyfunc, updated=())
        self.pyfunc, self.__doc__ = pyfunc, doc or pyfunc.__doc__

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if (function := self.pyfunc) is None:
            self._wrap(*args, **kwargs, doc=self._doc)  # type: ignore[misc]
            return self
        given: dict[Any, Any] = dict(enumerate(args)) | kwargs
        if not (varied := [key for key in given if key not in self.excluded]):
            return function(*args, **kwargs)

        def call(*values: Any) -> Any:
            given.update(zip(varied, values, strict=True))
            return function(*(given[i] for i in range(len(args))), **{key: given[key] for key in kwargs})

        apply = self._by_elements if self._axes is None else functools.partial(self._by_blocks, self._axes)
        results = apply(call if kwargs or self.excluded else function, together(*map(given.get, varied)))
        return results[0] if len(results) == 1 else tuple(results)

    def _by_elements(self, function: Callable[..., Any], arrays: list[Array]) -> list[Array]:
        shape = broadcast_shapes(*(x.shape for x in arrays))
        vectors, dtypes, values = [flattened(_core.broadcast_to(x, shape)) for x in arrays], self.otypes, []
        if dtypes is None and vectors[0].size:
            first = function(*(x[0] for x in vectors))
            dtypes = [asarray(x).dtype for x in (first if isinstance(first, tuple) else [first])]
            values = [first] if self.cache else []
        values += map(function, *[x[len(values) :].tolist() for x in vectors])
        if not values:
            columns: list[Sequence[Any]] = [[]] * len(self._expect_types())
        else:
            columns = list(zip(*values, strict=True)) if isinstance(values[0], tuple) else [values]
        results = [beside(x, arrays[0], dtype) for x, dtype in zip(columns, dtypes or (), strict=True)]
        if any(x.ndim > 1 for x in results):
            raise ValueError(
                "vectorize: the function gives a sequence for each element, which needs a signature"
            )
        return [x.reshape(shape) for x in results]

    def _expect_types(self) -> list[DType]:
        if self.otypes is None:
            raise ValueError(
                "vectorize: with no elements, the types of the results must be given as `otypes`"
            )
        return self.otypes

    def _by_blocks(self, axes: list[_Axes], function: Callable[..., Any], arrays: list[Array]) -> list[Array]:
        inputs, outputs = axes
        if len(arrays) != len(inputs):
            raise TypeError(
                f"vectorize: there are {len(arrays)} arguments for the signature {self.signature}"
            )
        extents: dict[str, int] = {}
        shape = broadcast_shapes(*(_measure(*pair, extents) for pair in zip(arrays, inputs, strict=True)))

        def whole(names: list[str]) -> tuple[int, ...]:
            if unknown := set(names) - extents.keys():
                raise ValueError(f"vectorize: with no elements, the extents of {sorted(unknown)} are unknown")
            return (*shape, *(extents[name] for name in names))

        def allocated(dtypes: Iterable[DType]) -> list[Array]:
            pairs = zip(outputs, dtypes, strict=True)
            return [empty(whole(names), dtype=dtype, device=arrays[0].device) for names, dtype in pairs]

        views = [_core.broadcast_to(x, whole(names)) for x, names in zip(arrays, inputs, strict=True)]
        results: list[Array] = []
        for index in ndindex(shape):
            returned = function(*(x[index] for x in views))
            values = [beside(x, arrays[0]) for x in (returned if isinstance(returned, tuple) else [returned])]
            if len(values) != len(outputs):
                raise ValueError(
                    f"vectorize: there are {len(values)} results for the signature {self.signature}"
                )
            for value, names in zip(values, outputs, strict=True):
                _measure(value, names, extents)
            results = results or allocated(self.otypes or [x.dtype for x in values])
            for result, value in zip(results, values, strict=True):
                result[index] = value
        return results or allocated(self._expect_types())
