"""Discrete Fourier transforms of any length, over any axes.

`n` and `s` give the lengths of the transforms, to which the input is cut or padded with zeros. `norm` says
which direction is divided by the length: "backward", "forward", or with "ortho" both by its root.

>>> import ndium
>>> spectrum = rfft(ndium.asarray([1.0, 0.0, -1.0, 0.0]))
>>> abs(spectrum)
Array([0., 2., 0.])
>>> irfft(spectrum, n=4)[::2]
Array([ 1., -1.])
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray
from ndium._dtypes import float64
from ndium._types import DeviceLike, DTypeLike, Integers

__all__ = [
    "fft",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfftn",
    "rfft",
    "rfftfreq",
    "rfftn",
]

Norm: TypeAlias = Literal["backward", "ortho", "forward"]


_MOST_AXES = 32


def _along(name: str, x: Array, n: int | None, axis: int, norm: Norm) -> Array:
    if n is not None and n < 1:
        raise ValueError(f"{name}: the length must be at least 1, not {n}")
    return _core.transform(name, x, axis, n, norm)


def _over(name: str, x: Array, s: Sequence[int] | None, axes: Sequence[int] | None, norm: Norm) -> Array:
    x = asarray(x)
    if axes is None:
        axes = range(-(x.ndim if s is None else len(s)), 0)
    # More lengths than there are axes are refused below.
    if s is not None and len(s) == len(axes) <= _MOST_AXES:
        s = [_core.move_axes(x, axis, 0).shape[0] if n == -1 else n for n, axis in zip(s, axes, strict=True)]
    return _core.transform(name, x, axes, s, norm)


def fft(x: Array, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The transform along one axis."""
    return _along("fft", x, n, axis, norm)


def ifft(x: Array, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of `fft`."""
    return _along("ifft", x, n, axis, norm)


def rfft(x: Array, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The first `n // 2 + 1` values of the transform of real numbers. The rest are their conjugates."""
    return _along("rfft", x, n, axis, norm)


def irfft(x: Array, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of `rfft`, with `n` results: by default, twice one less than there are inputs."""
    return _along("irfft", x, n, axis, norm)


def hfft(x: Array, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The `n` real values of the transform of a Hermitian signal, of which `x` is the first half."""
    return _along("hfft", x, n, axis, norm)


def ihfft(x: Array, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of `hfft`."""
    return _along("ihfft", x, n, axis, norm)


def fftn(
    x: Array, /, *, s: Sequence[int] | None = None, axes: Sequence[int] | None = None, norm: Norm = "backward"
) -> Array:
    """`fft` along each of `axes`, which by default are all."""
    return _over("fft", x, s, axes, norm)


def ifftn(
    x: Array, /, *, s: Sequence[int] | None = None, axes: Sequence[int] | None = None, norm: Norm = "backward"
) -> Array:
    """The inverse of `fftn`."""
    return _over("ifft", x, s, axes, norm)


def rfftn(
    x: Array, /, *, s: Sequence[int] | None = None, axes: Sequence[int] | None = None, norm: Norm = "backward"
) -> Array:
    """`rfft` along the last of `axes`, and `fft` along the others."""
    return _over("rfft", x, s, axes, norm)


def irfftn(
    x: Array, /, *, s: Sequence[int] | None = None, axes: Sequence[int] | None = None, norm: Norm = "backward"
) -> Array:
    """The inverse of `rfftn`."""
    return _over("irfft", x, s, axes, norm)


def fftfreq(
    n: int, /, *, d: float = 1.0, dtype: DTypeLike | None = None, device: DeviceLike | None = None
) -> Array:
    """The frequency of each result of `fft`, for `n` samples that are `d` apart."""
    return _core.frequencies(n, d, False, dtype or float64, device)


def rfftfreq(
    n: int, /, *, d: float = 1.0, dtype: DTypeLike | None = None, device: DeviceLike | None = None
) -> Array:
    """The frequency of each result of `rfft`, for `n` samples that are `d` apart."""
    return _core.frequencies(n, d, True, dtype or float64, device)


def fftshift(x: Array, /, *, axes: Integers | None = None) -> Array:
    """A spectrum rolled along `axes`, or all, so that frequency zero is in the middle."""
    return _core.shift_spectrum(x, axes, False)


def ifftshift(x: Array, /, *, axes: Integers | None = None) -> Array:
    """The inverse of `fftshift`."""
    return _core.shift_spectrum(x, axes, True)
