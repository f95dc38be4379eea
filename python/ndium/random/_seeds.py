"""Seeds, and how they become the 128 bits that choose a stream."""

import hashlib
import operator
import os
from collections.abc import Iterable
from itertools import islice
from typing import Any, Self, SupportsIndex, TypeAlias

from ndium import _core
from ndium._core import Array, DType, Stream
from ndium._types import DTypeLike

Entropy: TypeAlias = SupportsIndex | Iterable[SupportsIndex] | None

MOST_NUMBERS = 1 << 16


def _numbers(seed: Any) -> int | list[int]:
    is_single = not isinstance(seed, Iterable) or getattr(seed, "ndim", 1) == 0
    try:
        numbers = [operator.index(x) for x in ([seed] if is_single else islice(seed, MOST_NUMBERS + 1))]
    except TypeError:
        raise TypeError(f"a seed is None, an integer or a sequence of integers, not {seed!r}") from None
    if len(numbers) > MOST_NUMBERS:
        raise ValueError(f"a seed has at most {MOST_NUMBERS} numbers")
    if min(numbers, default=0) < 0:
        raise ValueError(f"a seed cannot be negative, but one is {min(numbers)}")
    return numbers[0] if is_single else numbers


class SeedSequence:
    """A seed that can spawn independent ones. Without `entropy`, it takes 128 bits from the operating system.

    `pool_size` is only kept, since ndium hashes all of the entropy whatever its length.
    """

    def __init__(
        self,
        entropy: Entropy = None,
        *,
        spawn_key: Iterable[SupportsIndex] = (),
        pool_size: int = 4,
        n_children_spawned: int = 0,
    ) -> None:
        self.entropy = int.from_bytes(os.urandom(16), "little") if entropy is None else _numbers(entropy)
        key = _numbers(spawn_key)
        self.spawn_key = (key,) if isinstance(key, int) else tuple(key)
        self.pool_size, self.n_children_spawned = pool_size, operator.index(n_children_spawned)

    @property
    def state(self) -> dict[str, Any]:
        """The arguments that make this sequence again."""
        return dict(vars(self))

    def spawn(self, n_children: SupportsIndex) -> list[Self]:
        """Sequences that are independent of this one, of each other, and of those spawned before."""
        first, count = self.n_children_spawned, operator.index(n_children)
        if count < 0:
            raise ValueError(f"spawn: the number of children cannot be negative, but it is {count}")
        self.n_children_spawned += count
        return [
            type(self)(self.entropy, spawn_key=(*self.spawn_key, child), pool_size=self.pool_size)
            for child in range(first, first + count)
        ]

    def generate_state(self, n_words: int, dtype: DTypeLike = "uint32") -> Array:
        """Words of uint32 or uint64 with which to seed another generator. They are the same on each call."""
        if DType(dtype).name not in ("uint32", "uint64"):
            raise ValueError(f"generate_state: the words must be uint32 or uint64, not {DType(dtype)}")
        # A stream of their own keeps them apart from the draws of a generator with this seed.
        words = Stream(self._start("generate_state")).words(n_words)
        return _core.reinterpret(words, dtype)[:n_words]

    def _start(self, purpose: str) -> tuple[int, int, int]:
        """The state at the start of the stream. With no key and no `purpose`, an integer that fits is used as it is."""
        bits = self.entropy
        if self.spawn_key or purpose or not isinstance(bits, int) or bits >= 2**128:
            text = ",".join(f"{x:x}" for x in ([bits] if isinstance(bits, int) else bits))
            text += "".join(f"/{x:x}" for x in self.spawn_key) + (purpose and f":{purpose}")
            bits = int.from_bytes(hashlib.blake2b(text.encode(), digest_size=16).digest(), "little")
        return bits % 2**64, bits >> 64, 0

    def __repr__(self) -> str:
        return f"{type(self).__name__}(entropy={self.entropy}, spawn_key={self.spawn_key})"


Seed: TypeAlias = Entropy | SeedSequence


def as_sequence(seed: Any) -> SeedSequence:
    """`seed` as one of our sequences. It may be one of NumPy's."""
    if isinstance(seed, SeedSequence):
        return seed
    if hasattr(seed, "spawn_key"):
        return SeedSequence(
            seed.entropy, spawn_key=seed.spawn_key, n_children_spawned=seed.n_children_spawned
        )
    return SeedSequence(seed)
