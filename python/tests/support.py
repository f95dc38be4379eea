"""Arrays that exist twice, in NumPy and in ndium, with the same values and strides."""

import os
import subprocess
import sys
from typing import NamedTuple

import ndium as xp
import numpy as np
import pytest
from hypothesis import strategies as st

DEVICE = os.environ.get("NDIUM_DEVICE") or "cpu"
host_only = pytest.mark.skipif(DEVICE != "cpu", reason="it is about the host's memory")

INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
ORDERED = ["bool", *INTEGERS, *FLOATS]
ALL = [*ORDERED, *COMPLEX]


class Twin(NamedTuple):
    numpy: np.ndarray
    ndium: xp.Array


def run(code, *arguments, **variables):
    """What `code` prints in a new process, which must end well and warn of nothing."""
    command = [sys.executable, "-c", code, *arguments]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def ours(values, dtype=None):
    """A copy on the device under test."""
    return xp.asarray(np.array(values, dtype=dtype), device=DEVICE)


def theirs(x):
    return np.asarray(x.to_device("cpu"))


def sample(rng, shape, dtype, edges=True):
    """Small values with many ties, and some from the edges of the type."""
    dtype = np.dtype(dtype)
    if dtype.kind == "c":
        values = np.empty(shape, dtype)
        values.real, values.imag = (sample(rng, shape, values.real.dtype, edges) for _ in range(2))
        return values
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind == "f":
        values, rare = rng.integers(-40, 41, shape) / 8, [np.nan, np.inf, -np.inf, -0.0, 0.0]
    else:
        info = np.iinfo(dtype)
        values, rare = rng.integers(max(info.min, -9), 10, shape), [info.min, info.max, info.max - 1]
    chosen = rng.choice(np.array(rare, dtype), shape)
    return np.where(np.asarray(rng.random(shape)) < 0.1 * edges, chosen, np.asarray(values).astype(dtype))


def shapes(min_rank=0, max_rank=4, least=0):
    extents = st.sampled_from(
        [extent for extent in (0, 1, 1, 2, 2, 3, 3, 4, 5, 7, 17, 67) if extent >= least]
    )
    lists = st.lists(extents, min_size=min_rank, max_size=max_rank)
    return lists.filter(lambda shape: np.prod(shape) < 6000).map(tuple)


@st.composite
def narrower(draw, shape):
    """A shape that broadcasts to `shape`."""
    return tuple(
        draw(st.sampled_from([extent, extent, 1])) for extent in shape[draw(st.integers(0, len(shape))) :]
    )


@st.composite
def twins(draw, dtypes=ALL, shape=None, edges=True, **limits):
    """A view of a larger array, with its axes in any order, and with steps, reversals and margins."""
    shape = draw(shapes(**limits)) if shape is None else shape
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    order = draw(st.permutations(range(len(shape))))
    cuts = [
        (shape[axis], draw(st.sampled_from([1, 1, 1, -1, 2, -2])), draw(st.integers(0, 1))) for axis in order
    ]
    whole = sample(
        rng, [n * abs(step) + margin for n, step, margin in cuts], draw(st.sampled_from(dtypes)), edges
    )
    margins = tuple(slice(margin, None) for _, _, margin in cuts)
    steps = tuple(slice(None, None, step) for _, step, _ in cuts)
    back = np.argsort(order).astype(int).tolist()
    return Twin(*(x[*margins, ...][*steps, ...].transpose(back) for x in (whole, ours(whole))))


def axis_of(x):
    return st.integers(-x.ndim, x.ndim - 1)


def axes_of(x):
    if x.ndim == 0:
        return st.sampled_from([None, ()])
    return st.none() | axis_of(x) | st.lists(axis_of(x), unique_by=lambda axis: axis % x.ndim).map(tuple)


def assert_same(got, expected):
    assert isinstance(got, xp.Array | xp.Scalar)
    assert got.device == DEVICE
    np.testing.assert_array_equal(theirs(got), np.asarray(expected), strict=True)


def assert_close(got, expected, ulps=4, scale=0.0):
    """Within `ulps` of each value, or of `scale` if that is larger."""
    expected = np.asarray(expected)
    if expected.dtype.kind not in "fc":
        return assert_same(got, expected)
    tolerance = ulps * float(np.finfo(expected.dtype).eps)
    floor = tolerance * scale + float(np.finfo(expected.dtype).smallest_subnormal)
    np.testing.assert_allclose(theirs(got), expected, rtol=tolerance, atol=floor, strict=True)
