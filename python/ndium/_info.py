"""The standard's inspection interface."""

from typing import Any

from ndium import _core
from ndium._core import Device, DType
from ndium._dtypes import STANDARD, complex128, float64, int64, isdtype
from ndium._types import DeviceLike

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


class _Devices(tuple[Device, ...]):
    """Before version 2025.12 of the standard this was a list, and SciPy's tests still add one to it."""

    def __add__(self, other: Any) -> Any:
        return [*self, *other] if isinstance(other, list) else tuple(self) + other


class Info:
    """What ndium supports. Every device has the same types."""

    def capabilities(self) -> dict[str, bool | int]:
        """The optional behaviour that is supported."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> Device:
        """The device of an array that is made without naming one."""
        return Device("cpu")

    def default_dtypes(self, *, device: DeviceLike | None = None) -> dict[str, DType]:
        """The type of each kind that is used when none is named."""
        Device(device or "cpu")
        return {
            "real floating": float64,
            "complex floating": complex128,
            "integral": int64,
            "indexing": int64,
        }

    def dtypes(
        self, *, device: DeviceLike | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DType]:
        """The standard's types, or those of some kinds, by name. It has no half-precision ones."""
        Device(device or "cpu")
        return {dtype.name: dtype for dtype in STANDARD if kind is None or isdtype(dtype, kind)}

    def devices(self) -> tuple[Device, ...]:
        """Every usable device, the CPU first."""
        return _Devices(_core.all_devices())


def __array_namespace_info__() -> Info:
    """An object that tells what ndium supports."""
    return Info()
