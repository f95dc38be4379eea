"""Convolution and correlation of signals with any number of axes, as in `scipy.signal`."""

from typing import Literal, TypeAlias

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray, beside
from ndium._dtypes import float64

__all__ = ["convolve", "correlate", "fftconvolve"]

Mode: TypeAlias = Literal["full", "same", "valid"]
Method: TypeAlias = Literal["auto", "direct", "fft"]


def convolve(in1: Array, in2: Array, /, mode: Mode = "full", method: Method = "auto") -> Array:
    """The convolution: wherever the two overlap, or its middle in the shape of `in1`, or where one is within the other.

    "auto" takes the faster method, but sums signals that hold NaN or infinity directly. Integers are exact by either.

    >>> convolve([1, 2, 3], [1, 10])
    Array([ 1, 12, 23, 30])
    """
    return _core.convolve(in1, beside(in2, in1), mode, method, False)


def correlate(in1: Array, in2: Array, /, mode: Mode = "full", method: Method = "auto") -> Array:
    """The cross-correlation: `convolve` with the reversed conjugate of `in2`."""
    return _core.convolve(in1, beside(in2, in1), mode, method, True)


def fftconvolve(in1: Array, in2: Array, /, mode: Mode = "full") -> Array:
    """`convolve` by Fourier transforms. Integers become float64."""
    in1 = asarray(in1)
    return convolve(in1 if in1.dtype.kind in "fc" else in1.astype(float64), in2, mode, "fft")
