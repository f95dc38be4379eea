"""What a generator is apart from its distributions: a position in a stream, a device, and draws of positions."""

import builtins
import copyreg
import importlib
import operator
from collections.abc import Iterable, MutableSequence, Sequence
from typing import Any, SupportsIndex

from ndium import _core
from ndium._core import Array, Device, Scalar
from ndium._creation import asarray, is_host_scalar
from ndium._types import ArrayLike, DeviceLike, Integers
from ndium.exceptions import AxisError, ElementTypeError
from ndium.random._bits import PCG64, BitGenerator, checked_state


def _count(op: str, number: Any) -> int:
    try:
        return operator.index(number)
    except TypeError:
        raise TypeError(f"{op}: expected an integer or an array with an axis, not {number!r}") from None


def _extent(x: Array | list[Any], axis: int) -> int:
    shape = x.shape if isinstance(x, Array) else (len(x),)
    if not -len(shape) <= axis < len(shape):
        raise AxisError(f"axis {axis} is out of range for shape {shape}")
    return shape[axis]


def _taken(x: Array | list[Any], positions: Any, axis: int) -> Any:
    if isinstance(x, list):
        return _numpy_array(x)[positions.to_numpy()] if isinstance(positions, Array) else x[positions]
    if not isinstance(positions, int):
        return _core.take(x, positions, axis)
    return x[positions] if x.ndim == 1 else _core.take(x, asarray(positions, device=x.device), axis)


def _numpy_array(items: list[Any]) -> Any:
    """A list would not do for several draws, since `==` would compare it whole."""
    try:
        return importlib.import_module("numpy").array(items)
    except ImportError:
        raise ElementTypeError(
            "only NumPy's arrays hold these items; install NumPy, or draw their positions"
        ) from None


class Source(_core.Source):
    def _start(self, bits: BitGenerator, device: DeviceLike | None) -> None:
        self._attach(bits._stream, "cpu" if device is None else device)
        self._bit_generator = bits

    @property
    def state(self) -> tuple[int, int, int]:
        """The key, the stream's number and the next block's. Assign it to go back to that position.

        Rust's generators have the same state.
        """
        key, number, block = self._bit_generator._stream.state()
        return key, number, block

    @state.setter
    def state(self, state: Iterable[SupportsIndex]) -> None:
        self._bit_generator._stream.restore(checked_state(state))

    def __reduce__(self) -> tuple[Any, ...]:
        bits = self._bit_generator
        return (
            vars(copyreg)["__newobj__"],
            (type(self),),
            (self.state, str(self.device), type(bits), bits.seed_seq),
        )

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        """Saved pickles may have only the first two."""
        state, device, *bits = saved
        self._start(bits[0](bits[1]) if bits else PCG64(), device)
        self.state = state

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with state {self.state} on {self.device}>"

    def _place(self, *arguments: Any) -> Device:
        """The device of a draw: that of the first array among its arguments, or else the generator's."""
        for argument in arguments:
            if isinstance(argument, Array | Scalar) and not is_host_scalar(argument):
                return argument.device
        return self.device

    def _arrays(self, *arguments: Any) -> list[Array]:
        device = self._place(*arguments)
        return [x if isinstance(x, Array) else asarray(x, device=device) for x in arguments]

    def _fill(self, op: str, size: Integers | None, dtype: Any, out: Array | None, *parameters: Any) -> Any:
        """A draw of the distribution `op`, into `out` if there is one."""
        if out is None:
            return self._sample(op, size, dtype, *parameters)
        target = asarray(out, copy=False)
        shape = target.shape if size is None else tuple(_core.broadcast_shapes([size]))
        if (target.shape, target.dtype) != (shape, _core.DType(dtype)):
            wanted = f"{shape} of {_core.DType(dtype)}"
            raise ValueError(f"{op}: out must be {wanted}, not {target.shape} of {target.dtype}")
        target[...] = self._sample(op, shape, dtype, *parameters)
        return out

    def bytes(self, length: int) -> builtins.bytes:
        """Random bytes."""
        words = self._bit_generator._stream.words(-(-operator.index(length) // 8) if length >= 0 else length)
        return builtins.bytes(memoryview(_core.reinterpret(words, "uint8")[:length]))

    def _population(self, op: str, x: Any, device: Device) -> int | Array | list[Any]:
        """A count, an array, or a list of items that no array can hold."""
        if type(x) is int:
            return x
        try:
            array = x if isinstance(x, Array) else asarray(x, device=device)
        except TypeError:
            if isinstance(x, str) or not (isinstance(x, Sequence) or getattr(x, "ndim", 0) == 1):
                raise
            return list(x)
        return array if array.ndim else _count(op, x)

    def choice(
        self,
        a: ArrayLike,
        size: Integers | None = None,
        replace: bool = True,
        p: ArrayLike | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        """Positions along `axis` of the array `a`, or numbers below the integer `a`.

        Their chances are equal, or those in the vector `p`, which must add up to 1. Without `replace`, each
        is drawn from those that are left. The order is random whatever `shuffle` is. Items that no array can
        hold, such as strings, come singly or in one of NumPy's arrays.
        """
        device = self._place(a, p)
        population = self._population("choice", a, device)
        weights = p if p is None or isinstance(p, Array) else asarray(p, device=device)
        count = population if isinstance(population, int) else _extent(population, axis)
        positions = self._choice(count, weights, bool(replace), size, device)
        return positions if isinstance(population, int) else _taken(population, positions, axis)

    def permutation(self, x: ArrayLike, axis: int = 0) -> Any:
        """A copy of the array `x` with its positions along `axis` in random order, or so the numbers below `x`."""
        device = self._place(x)
        population = self._population("permutation", x, device)
        if isinstance(population, int):
            return self._permutation(population, device)
        return _taken(population, self._permutation(_extent(population, axis), device), axis)

    def shuffle(self, x: Array | MutableSequence[Any], axis: int = 0) -> None:
        """Puts the positions along `axis` of an array, or the items of a list, in random order, in place."""
        if not isinstance(x, MutableSequence):
            try:
                self.shuffle_together(x, axis=axis)
            except ElementTypeError:
                # It is one of NumPy's arrays of strings or the like.
                x[...] = x.take(self._permutation(x.shape[axis], "cpu").tolist(), axis)
        elif axis == 0:
            items = list(x)
            for position, source in enumerate(self._permutation(len(x), "cpu").tolist()):
                x[position] = items[source]
        else:
            raise ValueError(f"shuffle: a list has only axis 0, not {axis}")

    def shuffle_together(self, *arrays: Array, axis: int = 0) -> None:
        """Shuffles several arrays alike, in place. They must have one extent along `axis`.

        >>> import ndium
        >>> x, labels = ndium.arange(5.0), ndium.arange(5)
        >>> ndium.random.default_rng(0).shuffle_together(x, labels)
        >>> bool((x == labels).all())
        True
        """
        # Shuffling a copy would do nothing, so none is made.
        self._shuffle([asarray(x, copy=False) for x in arrays], axis)
