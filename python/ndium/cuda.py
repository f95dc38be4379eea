"""The settings and statistics of NVIDIA GPUs. Arrays need none of this: `device="cuda:0"` is enough.

>>> import ndium
>>> for gpu in ndium.__array_namespace_info__().devices()[1:]:
...     before = configure(gpu, execution="sequential")
...     _ = configure(gpu, execution=before.execution)
"""

import importlib.util
from typing import Any, Literal, NamedTuple

from ndium import _core
from ndium._types import DeviceLike

__all__ = ["Settings", "configure", "model", "settings", "statistics", "trim"]


class Settings(NamedTuple):
    """How a GPU is used. Each field starts as its `NDIUM_CUDA_` environment variable says."""

    execution: Literal["asynchronous", "sequential"]
    placement: Literal["device", "pinned"]
    max_block: int
    max_grid: int
    pool_cap: int | None
    debug: bool
    tf32: bool


def model(device: DeviceLike = "cuda:0", /) -> str:
    """The product's name, as the driver gives it."""
    return _core.gpu_model(device)


def settings(device: DeviceLike = "cuda:0", /) -> Settings:
    """The settings in force."""
    return Settings(*_core.gpu_settings(device))


def configure(device: DeviceLike = "cuda:0", /, **changes: Any) -> Settings:
    """Changes some fields of the settings, for all threads, and returns the settings from before."""
    before = settings(device)
    try:
        _core.configure_gpu(device, before._replace(**changes))
    except OverflowError:
        raise ValueError(f"configure: a number in {changes} is out of range") from None
    return before


def statistics(device: DeviceLike = "cuda:0", /) -> dict[str, int]:
    """The counts of transfers, launches and compilations since the GPU was opened, and the bytes that it holds."""
    return dict(_core.gpu_statistics(device))


def trim(device: DeviceLike = "cuda:0", /) -> None:
    """Gives the driver back all memory that no array holds, for other libraries and processes to use."""
    _core.trim_gpu(device)


def _use_pip_packages() -> None:
    """NVIDIA's wheels put their libraries where the system does not look. Nothing is loaded yet."""
    found = importlib.util.find_spec("nvidia")
    for root in (found and found.submodule_search_locations) or ():
        _core.use_pip_packages_in(root)


_use_pip_packages()
