"""Visiting the positions and the elements of arrays one at a time."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, Self

from ndium import _core
from ndium._arguments import integers, together
from ndium._core import Array
from ndium._creation import asarray, beside, zeros
from ndium._flat import flatiter
from ndium._manipulation import broadcast_shapes, flattened, read_only
from ndium._orders import axes_in_order
from ndium._types import ArrayLike, Integers

__all__ = ["broadcast", "iterable", "ndenumerate", "ndindex", "nditer"]


def iterable(y: Any) -> bool:
    """Whether `iter` takes it."""
    try:
        iter(y)
    except TypeError:
        return False
    return True


class ndindex(itertools.product):  # type: ignore[type-arg]
    """Every index of a shape, in C order."""

    def __new__(cls, *shape: Integers) -> Self:
        extents = integers(shape[0] if len(shape) == 1 else shape)
        if min(extents, default=0) < 0:
            raise ValueError(f"ndindex: a size cannot be negative, but the shape is {extents}")
        return super().__new__(cls, *map(range, extents))  # type: ignore[return-value]


class ndenumerate(zip):  # type: ignore[type-arg]
    """Each index of an array with its element, in C order."""

    def __new__(cls, arr: ArrayLike) -> Self:
        x = asarray(arr)
        elements = map(x.__getitem__, ndindex(x.shape))
        return super().__new__(cls, ndindex(x.shape), elements)  # type: ignore[return-value]


class broadcast:
    """The `shape` that arrays broadcast to, and an iterator over tuples of their elements."""

    def __init__(self, *arrays: Any) -> None:
        given = [x for each in arrays for x in (each._arrays if isinstance(each, broadcast) else [each])]
        self._arrays: list[Array] = together(*given)
        self.shape = broadcast_shapes(*(x.shape for x in self._arrays))
        self.nd = self.ndim = len(self.shape)
        self.size, self.numiter = math.prod(self.shape), len(given)
        self.reset()

    def reset(self) -> None:
        """Starts again from the first position."""
        views = [x if x.shape == self.shape else _core.broadcast_to(x, self.shape) for x in self._arrays]
        self.index, self.iters = 0, tuple(map(flatiter, views))

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> tuple[Array, ...]:
        if self.index >= self.size:
            raise StopIteration
        self.index += 1
        return tuple(map(next, self.iters))


_FLAGS = {"multi_index", "c_index", "f_index", "external_loop", "buffered", "zerosize_ok", "refs_ok"}
_OPERAND_FLAGS = {"readonly", "readwrite", "writeonly", "allocate", "no_broadcast"}


class nditer:
    """Views with no axes of each element of arrays that broadcast, or with "external_loop" of each lane.

    The other `flags` are "multi_index", "c_index" and "f_index". An operand is read-only unless its `op_flags` have
    "readwrite" or "writeonly", and one that is None is made. Operands are neither converted nor reduced.
    """

    def __init__(
        self,
        op: Any,
        flags: Sequence[str] | None = None,
        op_flags: Any = None,
        op_dtypes: Any = None,
        order: str = "K",
        casting: str = "safe",
        op_axes: None = None,
        itershape: None = None,
        buffersize: int = 0,
    ) -> None:
        given = list(op) if isinstance(op, list | tuple) else [op]
        if not op_flags:
            op_flags = [["writeonly" if x is None else "readonly"] for x in given]
        modes = [op_flags] * len(given) if isinstance(op_flags[0], str) else op_flags
        unknown = (set(flags or ()) - _FLAGS) | ({flag for each in modes for flag in each} - _OPERAND_FLAGS)
        if unknown or op_axes is not None or itershape is not None:
            raise ValueError(f"nditer: ndium does not have {sorted(unknown) or 'op_axes or itershape'}")
        dtypes = op_dtypes if isinstance(op_dtypes, list | tuple) else [op_dtypes] * len(given)
        known = together(*(x for x in given if x is not None))
        self.shape = broadcast_shapes(*(x.shape for x in known))
        self.operands = tuple(self._operand(*each, known) for each in zip(given, modes, dtypes, strict=True))
        self.dtypes, self.nop, self.ndim = tuple(x.dtype for x in self.operands), len(given), len(self.shape)
        self.itersize, self._flags = math.prod(self.shape), set(flags or ())
        self.has_multi_index = "multi_index" in self._flags
        self.has_index = bool({"c_index", "f_index"} & self._flags)
        whole = next((x for x in known if x.shape == self.shape), zeros((1,) * self.ndim))
        self._axes = axes_in_order(whole, order)
        self._views = [_core.permute(x, self._axes) for x in map(self._spread, self.operands, modes)]
        if "external_loop" in self._flags:
            is_flat = all(x.is_contiguous() for x in self._views)
            self._views = [flattened(x) if is_flat else x for x in self._views]
        self._position: tuple[int, ...] | None
        self.reset()

    def _operand(self, given: Any, mode: Sequence[str], dtype: Any, known: list[Array]) -> Array:
        if given is None:
            return zeros(self.shape, dtype=dtype or _core.result_type(known), device=known[0].device)
        x = beside(given, known[0]) if "readonly" in mode else _core.written("nditer", given)
        if dtype is not None and x.dtype != dtype:
            raise TypeError(f"nditer: an operand is {x.dtype} and not {dtype}; convert it with `astype`")
        return x

    def _spread(self, x: Array, mode: Sequence[str]) -> Array:
        if "readonly" in mode and "no_broadcast" not in mode:
            return _core.broadcast_to(x, self.shape)
        if x.shape != self.shape:
            raise ValueError(f"nditer: an operand of shape {x.shape} may not be broadcast to {self.shape}")
        return read_only(x) if "readonly" in mode else x

    def reset(self) -> None:
        """Starts again from the first position."""
        outer = self._views[0].shape[: -1 if "external_loop" in self._flags else None]
        self._rest: Iterator[tuple[int, ...]] = ndindex(outer) if self.itersize else iter(())
        self._position, self._is_started, self.iterindex = next(self._rest, None), False, 0

    def iternext(self) -> bool:
        """Moves on, and says whether there is an element there."""
        self._position, self.iterindex = next(self._rest, None), self.iterindex + 1
        return not self.finished

    @property
    def finished(self) -> bool:
        """Whether it is past the end."""
        return self._position is None

    def _current(self) -> tuple[int, ...]:
        if self._position is None:
            raise ValueError("nditer: the iterator is past the end")
        return self._position

    @property
    def multi_index(self) -> tuple[int, ...]:
        """The index along each axis."""
        return tuple(index for _, index in sorted(zip(self._axes, self._current(), strict=True)))

    @property
    def index(self) -> int:
        """The flat index, in C order unless the flag is "f_index"."""
        flat, turn = 0, -1 if "f_index" in self._flags else 1
        for index, extent in zip(self.multi_index[::turn], self.shape[::turn], strict=True):
            flat = flat * extent + index
        return flat

    @property
    def value(self) -> Any:
        """The current view of the operand, or a tuple of those of several."""
        return self[0] if self.nop == 1 else tuple(self[i] for i in range(self.nop))

    def __getitem__(self, operand: int) -> Array:
        return self._views[operand][*self._current(), ...]

    def __setitem__(self, operand: int, value: ArrayLike) -> None:
        self[operand][...] = value

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if self.finished or (self._is_started and not self.iternext()):
            raise StopIteration
        self._is_started = True
        return self.value

    def close(self) -> None:
        """Does nothing, since each write has gone straight to its operand."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
