"""Dropout."""

from ndium._core import Array
from ndium.random import Generator, default_rng

__all__ = ["dropout"]


def dropout(x: Array, /, p: float = 0.5, *, rng: Generator | int | None = None) -> Array:
    """`x` with each element zeroed with the chance `p`, and the rest scaled so that the mean is kept.

    `rng` is a generator or a seed. Without one, the choice is different each time.
    """
    return default_rng(rng)._dropout(x, p)
