"""Windows that taper a signal towards its ends. Each has `M` points, and is symmetric."""

from ndium import _core
from ndium._core import Array
from ndium._types import DeviceLike

__all__ = ["bartlett", "blackman", "hamming", "hanning", "kaiser"]


def _window(name: str, points: float, beta: float, device: DeviceLike | None) -> Array:
    if points != int(points):
        raise ValueError(f"{name}: the number of points must be whole, not {points}")
    return _core.taper(name, max(int(points), 0), beta, device)


def bartlett(M: int, *, device: DeviceLike | None = None) -> Array:
    """The triangular window, which is zero at its ends."""
    return _window("bartlett", M, 0, device)


def blackman(M: int, *, device: DeviceLike | None = None) -> Array:
    """Blackman's window, a sum of three cosines."""
    return _window("blackman", M, 0, device)


def hamming(M: int, *, device: DeviceLike | None = None) -> Array:
    """Hamming's window, a raised cosine that is 0.08 at its ends."""
    return _window("hamming", M, 0, device)


def hanning(M: int, *, device: DeviceLike | None = None) -> Array:
    """Hann's window, a raised cosine that is zero at its ends."""
    return _window("hanning", M, 0, device)


def kaiser(M: int, beta: float, *, device: DeviceLike | None = None) -> Array:
    """Kaiser's window, which is flat if `beta` is 0 and narrows as that grows."""
    return _window("kaiser", M, beta, device)
