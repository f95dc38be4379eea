"""Labels as vectors."""

from ndium import _core
from ndium._core import Array
from ndium._dtypes import float64
from ndium._types import DTypeLike

__all__ = [
    "one_hot",
]


def one_hot(x: Array, /, num_classes: int | None = None, *, dtype: DTypeLike = float64) -> Array:
    """Each label as a one among zeros, along a new last axis. A label that is out of range is an error."""
    return _core.one_hot(x, num_classes, dtype)
