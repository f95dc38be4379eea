"""Positions in a stream, under the names of NumPy's bit generators."""

import copy
import math
import operator
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self, SupportsIndex

from ndium import _core
from ndium._core import Array, Stream
from ndium._types import Integers
from ndium.random._seeds import Seed, SeedSequence, as_sequence

ALGORITHM = "Philox4x32"
_PARTS = ("key", "stream", "block")
# An odd step near 2**64 over the golden ratio, whose multiples stay far apart.
_JUMP = 0x9E3779B97F4A7C15


def checked_state(state: Iterable[SupportsIndex]) -> tuple[int, ...]:
    numbers = tuple(map(operator.index, state))
    if len(numbers) != 3 or not all(0 <= number < 2**64 for number in numbers):
        raise ValueError(f"a state is three integers from 0 to 2**64 - 1, not {numbers}")
    return numbers


class BitGenerator:
    """A position in a stream of Philox4x32-10, which is the one algorithm of every subclass.

    The subclasses have the names of NumPy's, and each gives a seed another stream.
    """

    _purpose: ClassVar[str] = ""

    def __init__(self, seed: Seed = None) -> None:
        self._seed_seq = as_sequence(seed)
        self._stream = Stream(self._seed_seq._start(self._purpose))

    def _reseed(self, seed: Seed) -> None:
        self._seed_seq = as_sequence(seed)
        self._stream.restore(self._seed_seq._start(self._purpose))

    @property
    def seed_seq(self) -> SeedSequence:
        """The seed that this began from."""
        return self._seed_seq

    @property
    def state(self) -> dict[str, Any]:
        """The position, as a dict of plain numbers. Assign it to go back there."""
        return {"bit_generator": ALGORITHM, "state": dict(zip(_PARTS, self._stream.state(), strict=True))}

    @state.setter
    def state(self, state: Mapping[str, Any]) -> None:
        if not isinstance(state, Mapping) or state.get("bit_generator") != ALGORITHM:
            raise ValueError("the state must be one that ndium gave, since its streams are not NumPy's")
        self._stream.restore(checked_state(state["state"][part] for part in _PARTS))

    def spawn(self, n_children: SupportsIndex) -> list[Self]:
        """Bit generators that are independent of this one and of each other. Each takes a block of this stream."""
        return [type(self)(key | number << 64) for key, number, _ in self._stream.spawn(n_children)]

    def jumped(self, jumps: int = 1) -> Self:
        """A copy at the same position of another stream."""
        other, (key, number, block) = copy.copy(self), self._stream.state()
        other._stream.restore((key, (number + operator.index(jumps) * _JUMP) % 2**64, block))
        return other

    def advance(self, delta: int) -> Self:
        """Moves on by `delta` blocks, which is as many calls of `random_raw()` or of a generator's `random()`."""
        key, number, block = self._stream.state()
        self._stream.restore((key, number, (block + operator.index(delta)) % 2**64))
        return self

    def random_raw(self, size: Integers | None = None, output: bool = True) -> Array | int | None:
        """Words of 64 random bits. Without `output` they are only passed over."""
        shape = _core.broadcast_shapes([() if size is None else size])
        words = self._stream.words(count := math.prod(shape))[:count]
        return None if not output else int(words[0]) if size is None else words.reshape(shape)

    def __getstate__(self) -> tuple[list[int], SeedSequence]:
        return self._stream.state(), self._seed_seq

    def __setstate__(self, saved: tuple[list[int], SeedSequence]) -> None:
        self._stream, self._seed_seq = Stream(saved[0]), saved[1]


class PCG64(BitGenerator):
    """The stream of `default_rng`. It is Philox4x32-10, like all of ndium's."""


class PCG64DXSM(BitGenerator):
    """A stream of Philox4x32-10, under the name of one of NumPy's."""

    _purpose = "PCG64DXSM"


class MT19937(BitGenerator):
    """The stream of `RandomState`. It is Philox4x32-10, like all of ndium's."""

    _purpose = "MT19937"


class Philox(BitGenerator):
    """A stream of Philox4x32-10, under the name of one of NumPy's."""

    _purpose = "Philox"


class SFC64(BitGenerator):
    """A stream of Philox4x32-10, under the name of one of NumPy's."""

    _purpose = "SFC64"
