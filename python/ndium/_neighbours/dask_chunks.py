"""Our entries in the tables of `dask.array`."""

import importlib
import math
from types import ModuleType
from typing import Any

from ndium._core import Array, DType
from ndium._creation import asarray, full, zeros
from ndium._imports import or_warn


def _count(x: Array, axis: Any = None, keepdims: bool = False, dtype: Any = "float64") -> Array:
    """How many elements go into each result of a reduction. Dask's own would make a NumPy array of that."""
    named = range(x.ndim) if axis is None else axis if isinstance(axis, tuple | list) else [axis]
    axes = {along % x.ndim for along in named}
    shape = [1 if i in axes else extent for i, extent in enumerate(x.shape) if keepdims or i not in axes]
    count = math.prod(x.shape[i] for i in axes)
    return full(shape, count, dtype=importlib.import_module("numpy").dtype(dtype), device=x.device)


def _to_numpy(x: Array) -> Any:
    return importlib.import_module("numpy").asarray(x.to_device("cpu"))


def _is_subclass(kind: Any, bases: Any) -> bool:
    """`gradient` asks `numbers` about a `dtype.type`. Ours is no class, and those answer only for one."""
    return issubclass(kind.dtype.type if isinstance(kind, DType) else kind, bases)


def _backend(base: Any) -> Any:
    """What `to_backend("ndium")` and the setting `array.backend` call."""

    def creator(name: str, keyword: str) -> Any:
        def create(*arguments: Any, **options: Any) -> Any:
            dask = importlib.import_module("dask")
            if options.get(keyword) is None:
                # Dask would index an array with no axes, and take the scalar for one of NumPy's.
                options[keyword] = zeros(0)
            with dask.config.set({"array.backend": "numpy"}):
                return getattr(dask.array, name)(*arguments, **options)

        return staticmethod(create)

    class Backend(base):  # type: ignore[misc]
        ones, zeros, empty, full = map(creator, ("ones", "zeros", "empty", "full"), ["meta"] * 4)
        arange = creator("arange", "like")

        @classmethod
        def to_backend(cls, data: Any) -> Any:
            if isinstance(data._meta, Array):
                return data
            return data.map_blocks(asarray, meta=asarray(data._meta))

    return Backend()


def register(backends: ModuleType) -> None:
    with or_warn("Dask", "register its arrays as chunks"):
        types = importlib.import_module("dask.array.chunk_types")
        if not types.is_valid_chunk_type(Array):
            types.register_chunk_type(Array)
    with or_warn("Dask", "register its count of elements"):
        backends.numel_lookup.register(Array, _count)
    with or_warn("Dask", "register its percentiles"):
        backends.percentile_lookup.register(Array, backends.percentile)
    with or_warn("Dask", "register its conversion to NumPy"):
        backends.to_numpy_dispatch.register(Array, _to_numpy)
    with or_warn("Dask", "register its types as numbers"):
        vars(importlib.import_module("dask.array.routines"))["issubclass"] = _is_subclass
    with or_warn("Dask", "register its backend"):
        backends.array_creation_dispatch.register_backend("ndium", _backend(backends.ArrayBackendEntrypoint))
