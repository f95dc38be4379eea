"""What a generator is apart from its distributions: a position in a stream, and a device."""

import hashlib
import operator
import os
from collections.abc import Iterable
from itertools import islice
from typing import Any, Self, SupportsIndex, TypeAlias

from ndium._core import Array, Device, Scalar, Stream
from ndium._creation import asarray, is_host_scalar
from ndium._types import DeviceLike

Seed: TypeAlias = SupportsIndex | Iterable[SupportsIndex] | None

MOST_NUMBERS = 1 << 16


def _bits_of(seed: Any) -> int:
    """The 128 bits of the key and the stream's number. A seed that fits is used as it is."""
    if seed is None:
        return int.from_bytes(os.urandom(16), "little")
    is_single = not isinstance(seed, Iterable) or getattr(seed, "ndim", 1) == 0
    try:
        numbers = [
            operator.index(number) for number in ([seed] if is_single else islice(seed, MOST_NUMBERS + 1))
        ]
    except TypeError:
        raise TypeError(f"a seed is None, an integer or a sequence of integers, not {seed!r}") from None
    if len(numbers) > MOST_NUMBERS:
        raise ValueError(f"a seed has at most {MOST_NUMBERS} numbers")
    if min(numbers, default=0) < 0:
        raise ValueError(f"a seed cannot be negative, but one is {min(numbers)}")
    if is_single and numbers[0] < 2**128:
        return numbers[0]
    text = ",".join(f"{number:x}" for number in numbers)
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=16).digest(), "little")


class Source:
    def __init__(self, seed: Seed = None, *, device: DeviceLike | None = None) -> None:
        number, key = divmod(_bits_of(seed), 2**64)
        self._stream = Stream((key, number, 0))
        self._device = Device("cpu" if device is None else device)

    @property
    def device(self) -> Device:
        """Where the results are, unless an argument is an array that is elsewhere."""
        return self._device

    @property
    def state(self) -> tuple[int, int, int]:
        """The key, the stream's number and the next block's. Assign it to go back to that position.

        Rust's generators have the same state.
        """
        key, number, block = self._stream.state()
        return key, number, block

    @state.setter
    def state(self, state: Iterable[SupportsIndex]) -> None:
        numbers = tuple(map(operator.index, state))
        if len(numbers) != 3 or not all(0 <= number < 2**64 for number in numbers):
            raise ValueError(f"a state is three integers from 0 to 2**64 - 1, not {numbers}")
        self._stream = Stream(numbers)

    def spawn(self, n_children: SupportsIndex) -> list[Self]:
        """Generators that are independent of this one and of each other, for threads or workers."""
        streams = self._stream.spawn(n_children)
        children = [type(self)(0, device=self._device) for _ in streams]
        for child, stream in zip(children, streams, strict=True):
            child._stream = stream
        return children

    def __getstate__(self) -> tuple[tuple[int, int, int], Device]:
        return self.state, self._device

    def __setstate__(self, saved: tuple[tuple[int, int, int], Device]) -> None:
        self.state, self._device = saved

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with state {self.state} on {self._device}>"

    def _placed(self, *arguments: Any) -> tuple[Device, list[Any]]:
        """The device of a draw, and its arguments as numbers or arrays. Those of no device are put on that one."""
        device = self._device
        for argument in arguments:
            if isinstance(argument, Array | Scalar) and not is_host_scalar(argument):
                device = argument.device
                break
        as_it_is = (Array, int, float)
        return device, [x if isinstance(x, as_it_is) else asarray(x, device=device) for x in arguments]
