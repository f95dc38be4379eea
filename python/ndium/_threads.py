"""How many threads an operation uses."""

from ndium import _core

__all__ = ["num_threads", "set_num_threads"]


def set_num_threads(count: int, /) -> None:
    """Sets the most threads that one operation on the CPU uses, for the whole process.

    Zero goes back to the default: `NDIUM_NUM_THREADS`, or else `OMP_NUM_THREADS`, `RAYON_NUM_THREADS` or the number of
    cores.

    >>> set_num_threads(1)
    >>> num_threads()
    1
    >>> set_num_threads(0)
    """
    _core.set_num_threads(count)


def num_threads() -> int:
    """The most threads that an operation uses, the calling one included."""
    return _core.num_threads()
