"""Fourier transforms, against NumPy."""

import ndium as xp
import numpy as np
import pytest
from hypothesis import given, strategies as st
from support import (
    COMPLEX,
    DEVICE,
    assert_close,
    assert_same,
    axis_of,
    twins,
)

NORMS = st.sampled_from(["backward", "ortho", "forward"])


def check(name, x, **options):
    single = x.numpy.dtype in ("float32", "complex64")
    expected = getattr(np.fft, name)(x.numpy.astype(np.result_type(x.numpy, "float64")), **options)
    if single:
        expected = expected.astype("complex64" if expected.dtype.kind == "c" else "float32")
    assert_close(getattr(xp.fft, name)(x.ndium, **options), expected, 32, scale=np.abs(expected).max() + 1)


def inputs(name):
    real = ["float32", "float64", "int16"]
    return twins(
        real if name in ("rfft", "rfftn", "ihfft") else real + COMPLEX, min_rank=1, least=2, edges=False
    )


@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"])
@given(st.none() | st.integers(1, 70), NORMS, st.data())
def test_one_axis(name, n, norm, data):
    x = data.draw(inputs(name))
    check(name, x, n=n, axis=data.draw(axis_of(x.numpy)), norm=norm)


@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn"])
@given(NORMS, st.data())
def test_several_axes(name, norm, data):
    x = data.draw(inputs(name))
    axes = data.draw(st.lists(axis_of(x.numpy), min_size=1, unique_by=lambda axis: axis % x.numpy.ndim))
    lengths = st.lists(st.sampled_from([-1, 1, 2, 5, 8]), min_size=len(axes), max_size=len(axes))
    check(name, x, s=data.draw(st.none() | lengths), axes=axes, norm=norm)


@given(twins(min_rank=1), st.integers(1, 40))
def test_frequencies_and_shifts(x, n):
    for name in ("fftfreq", "rfftfreq"):
        assert_close(getattr(xp.fft, name)(n, d=0.1, device=DEVICE), getattr(np.fft, name)(n, 0.1))
    assert_same(xp.fft.fftshift(x.ndium), np.fft.fftshift(x.numpy))
    assert_same(xp.fft.ifftshift(x.ndium, axes=-1), np.fft.ifftshift(x.numpy, -1))
