"""Discrete Fourier transforms of any length, over any axes.

`n` and `s` give the lengths of the transforms, to which the input is cut or padded with zeros. `norm` says
which direction is divided by the length: "backward", "forward", or with "ortho" both by its root. A result
is written to `out` if there is one.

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
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Several: TypeAlias = Sequence[int] | None

_MOST_AXES = 32


def _along(name: str, a: Array, n: int | None, axis: int, norm: Norm, out: Array | None) -> Array:
    if n is not None and n < 1:
        raise ValueError(f"{name}: the length must be at least 1, not {n}")
    result = _core.transform(name, a, axis, n, norm)
    return result if out is None else _stored(name, result, out)


def _over(name: str, a: Array, s: Several, axes: Several, norm: Norm, out: Array | None) -> Array:
    a = asarray(a)
    if axes is None:
        axes = range(-(a.ndim if s is None else len(s)), 0)
    # More lengths than there are axes are refused below.
    if s is not None and len(s) == len(axes) <= _MOST_AXES:
        s = [_core.move_axes(a, axis, 0).shape[0] if n == -1 else n for n, axis in zip(s, axes, strict=True)]
    result = _core.transform(name, a, axes, s, norm)
    return result if out is None else _stored(name, result, out)


def _stored(name: str, result: Array, out: Array) -> Array:
    if (shape := asarray(out, copy=False).shape) != result.shape:
        raise ValueError(f"{name}: the result has shape {result.shape}, but out has {shape}")
    asarray(out, copy=False)[...] = result
    return out


def fft(a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None) -> Array:
    """The transform along one axis."""
    return _along("fft", a, n, axis, norm, out)


def ifft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The inverse of `fft`."""
    return _along("ifft", a, n, axis, norm, out)


def rfft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The first `n // 2 + 1` values of the transform of real numbers. The rest are their conjugates."""
    return _along("rfft", a, n, axis, norm, out)


def irfft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The inverse of `rfft`, with `n` results: by default, twice one less than there are inputs."""
    return _along("irfft", a, n, axis, norm, out)


def hfft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The `n` real values of the transform of a Hermitian signal, of which `x` is the first half."""
    return _along("hfft", a, n, axis, norm, out)


def ihfft(
    a: Array, n: int | None = None, axis: int = -1, norm: Norm = None, out: Array | None = None
) -> Array:
    """The inverse of `hfft`."""
    return _along("ihfft", a, n, axis, norm, out)


def fftn(
    a: Array, s: Several = None, axes: Several = None, norm: Norm = None, out: Array | None = None
) -> Array:
    """`fft` along each of `axes`, which by default are all."""
    return _over("fft", a, s, axes, norm, out)


def ifftn(
    a: Array, s: Several = None, axes: Several = None, norm: Norm = None, out: Array | None = None
) -> Array:
    """The inverse of `fftn`."""
    return _over("ifft", a, s, axes, norm, out)


def rfftn(
    a: Array, s: Several = None, axes: Several = None, norm: Norm = None, out: Array | None = None
) -> Array:
    """`rfft` along the last of `axes`, and `fft` along the others."""
    return _over("rfft", a, s, axes, norm, out)


def irfftn(
    a: Array, s: Several = None, axes: Several = None, norm: Norm = None, out: Array | None = None
) -> Array:
    """The inverse of `rfftn`."""
    return _over("irfft", a, s, axes, norm, out)


def fft2(
    a: Array, s: Several = None, axes: Several = (-2, -1), norm: Norm = None, out: Array | None = None
) -> Array:
    """`fftn`, by default over the last two axes."""
    return _over("fft", a, s, axes, norm, out)


def ifft2(
    a: Array, s: Several = None, axes: Several = (-2, -1), norm: Norm = None, out: Array | None = None
) -> Array:
    """`ifftn`, by default over the last two axes."""
    return _over("ifft", a, s, axes, norm, out)


def rfft2(
    a: Array, s: Several = None, axes: Several = (-2, -1), norm: Norm = None, out: Array | None = None
) -> Array:
    """`rfftn`, by default over the last two axes."""
    return _over("rfft", a, s, axes, norm, out)


def irfft2(
    a: Array, s: Several = None, axes: Several = (-2, -1), norm: Norm = None, out: Array | None = None
) -> Array:
    """`irfftn`, by default over the last two axes."""
    return _over("irfft", a, s, axes, norm, out)


def fftfreq(
    n: int, d: float = 1.0, device: DeviceLike | None = None, *, dtype: DTypeLike | None = None
) -> Array:
    """The frequency of each result of `fft`, for `n` samples that are `d` apart."""
    return _core.frequencies(n, d, False, dtype or float64, device)


def rfftfreq(
    n: int, d: float = 1.0, device: DeviceLike | None = None, *, dtype: DTypeLike | None = None
) -> Array:
    """The frequency of each result of `rfft`, for `n` samples that are `d` apart."""
    return _core.frequencies(n, d, True, dtype or float64, device)


def fftshift(x: Array, axes: Integers | None = None) -> Array:
    """A spectrum rolled along `axes`, or all, so that frequency zero is in the middle."""
    return _core.shift_spectrum(x, axes, False)


def ifftshift(x: Array, axes: Integers | None = None) -> Array:
    """The inverse of `fftshift`."""
    return _core.shift_spectrum(x, axes, True)
