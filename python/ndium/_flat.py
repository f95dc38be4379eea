"""An array's elements by one index."""

import itertools
import operator
from collections.abc import Callable, Iterator
from typing import Any

from ndium import _core
from ndium._core import Array, Operators
from ndium._creation import asarray, beside
from ndium._manipulation import resize
from ndium._ranges import arange

__all__ = ["flatiter"]


def _elements(x: Array) -> Iterator[Array]:
    return iter(x) if x.ndim == 1 else itertools.chain.from_iterable(map(_elements, x))


class flatiter:
    """What `x.flat` gives: an iterator over the elements in C order, which can be indexed and written like a vector.

    >>> x = asarray([[1, 2], [3, 4]])
    >>> x.T.flat[1::2] = 0
    >>> x.flat[:]
    Array([1, 2, 0, 0])
    """

    __slots__ = ("_rest", "base", "index")

    def __init__(self, base: Array) -> None:
        self.base, self.index = base, 0
        self._rest = _elements(base.reshape(-1) if base.is_contiguous() else base)

    def __iter__(self) -> "flatiter":
        return self

    def __next__(self) -> Array:
        element = next(self._rest)
        self.index += 1
        return element

    def __len__(self) -> int:
        return self.base.size

    @property
    def coords(self) -> tuple[int, ...]:
        """The index of the next element."""
        rest, index = self.index, []
        for extent in self.base.shape[:0:-1]:
            rest, position = divmod(rest, max(extent, 1))
            index.append(position)
        return (rest, *index[::-1])[: self.base.ndim]

    def _located(self, key: Any) -> tuple[Array, Any]:
        """An array over the same memory, and its index for `key`."""
        x = self.base
        if x.ndim == 1 or x.is_contiguous():
            return x.reshape(-1), key
        if isinstance(key, slice):
            places = arange(*key.indices(x.size), device=x.device)
        elif key is ... or (places := beside(key, x)).dtype.kind not in "iu" or isinstance(key, tuple):
            places = arange(x.size, device=x.device)[key]
        if places.size and not -x.size <= int(places.min()) <= int(places.max()) < x.size:
            raise IndexError(f"flat: an index is out of range for {x.size} elements")
        return x, tuple(_core.unravel_index(asarray(places, "int64") % x.size, x.shape))

    def __getitem__(self, key: Any) -> Array:
        x, index = self._located(key)
        return x[index].copy()

    def __setitem__(self, key: Any, values: Any) -> None:
        """Too few values are repeated, and too many are cut short."""
        x, index = self._located(key)
        if (given := beside(values, x, x.dtype)).size:
            x[index] = given.reshape(()) if given.size == 1 else resize(given, x[index].shape)

    def copy(self) -> Array:
        """The elements as a new vector."""
        return self.base.flatten()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.base.reshape(-1).__array__(dtype, copy)

    def __dlpack__(self, **options: Any) -> Any:
        return self.base.reshape(-1).__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.base.__dlpack_device__()


def _comparison(compare: Callable[[Any, Any], Any]) -> Callable[[flatiter, Any], Any]:
    return lambda self, other: compare(self.base.reshape(-1), other)


for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    setattr(flatiter, f"__{_name}__", _comparison(getattr(operator, _name)))


def _fill(self: Array, values: Any) -> None:
    flatiter(self)[:] = values


_FLAT = property(lambda self: flatiter(asarray(self)), _fill, doc="The elements by one index, in C order.")
setattr(Operators, "flat", _FLAT)  # noqa: B010
