"""The host's memory: what arrays hold, and the cache of freed buffers. `ndium.cuda` has the same for GPUs.

Fresh pages cost more than computing into them, so the memory of freed arrays of 32 KiB and more is kept for the next
arrays of about their size. What lies unused for three seconds goes back to the system.

>>> import ndium
>>> x = ndium.zeros(1_000_000, device="cpu")
>>> statistics()["peak_bytes"] >= x.nbytes
True
"""

from ndium import _core

__all__ = ["cache_limit", "clear_cache", "reset_peak", "set_cache_limit", "statistics"]


def statistics() -> dict[str, int]:
    """Figures for ndium's own buffers of 32 KiB and more, over all threads.

    `used_bytes` is what arrays hold, and `peak_bytes` the most that they have held. `cached_bytes` is kept for reuse.
    `allocations` counts the buffers taken from the system, and `reuses` those taken from the cache.
    """
    return dict(_core.memory_statistics())


def reset_peak() -> None:
    """Starts the peak again from what arrays hold now."""
    _core.reset_peak()


def cache_limit() -> int:
    """The most bytes that the cache keeps: at first 1 GiB, or an eighth of what the process may have."""
    return _core.cache_limit()


def set_cache_limit(limit: int, /) -> None:
    """Sets the most bytes that the cache keeps, and frees what is over. Zero turns the cache off."""
    _core.set_cache_limit(limit)


def clear_cache() -> None:
    """Gives every cached buffer back to the system. A failed allocation does this by itself."""
    _core.clear_cache()
