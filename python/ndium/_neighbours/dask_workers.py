"""Keeps the cache of freed buffers within a worker's memory limit.

A worker watches the memory of its process. It can spill chunks but not our cache, so with a cache that is sized
for the whole machine it could pause for ever at 80% of its limit, or be restarted at 95%.
"""

import functools
import os
import sys
from types import ModuleType

from ndium import memory
from ndium._core import Array
from ndium._imports import or_warn

# Chunks are spilled from 60% of the limit, and from when the process holds 70%. The cache must fit in between.
_SHARE = 0.1


@functools.cache
def _fit_cache(worker_limit: int) -> None:
    """Once only, so that a later `set_cache_limit` holds."""
    if not os.environ.get("NDIUM_CACHE_BYTES"):
        memory.set_cache_limit(min(memory.cache_limit(), int(worker_limit * _SHARE)))


def _fit_to_worker() -> None:
    # Dask's `get_worker` answers only inside a task, and neither of our callers is.
    if (kind := getattr(sys.modules.get("distributed.worker"), "Worker", None)) is None:
        return
    with or_warn("Dask", "fit its cache to the worker's memory limit (set NDIUM_CACHE_BYTES instead)"):
        for worker in list(kind._instances):
            if limit := worker.memory_manager.memory_limit:
                _fit_cache(limit)


def _sizeof(x: Array) -> int:
    """A worker weighs every result. If ndium was imported before the worker began, this is our first sign of it."""
    _fit_to_worker()
    return sys.getsizeof(x)


def register(sizes: ModuleType) -> None:
    with or_warn("Dask", "register the size of its arrays"):
        sizes.sizeof.register(Array, _sizeof)
    _fit_to_worker()
