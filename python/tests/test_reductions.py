"""Reductions and scans, against NumPy."""

import itertools

import ndium as xp
import numpy as np
import pytest
from hypothesis import given, strategies as st
from support import (
    INTEGERS,
    ORDERED,
    assert_close,
    assert_same,
    axes_of,
    axis_of,
    host_only,
    ours,
    sample,
    theirs,
    twins,
)

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def wide(x):
    return x.astype({"f": "float64", "c": "complex128"}.get(x.dtype.kind, x.dtype))


@pytest.mark.parametrize("name", ["min", "max", "any", "all", "count_nonzero", "argmin", "argmax"])
@given(twins(ORDERED), st.booleans(), st.data())
def test_exact(name, x, keepdims, data):
    axis = data.draw(
        axes_of(x.numpy).filter(lambda axis: not (name.startswith("arg") and isinstance(axis, tuple)))
    )
    try:
        expected = getattr(np, name)(x.numpy, axis=axis, keepdims=keepdims)
    except ValueError:
        with pytest.raises(ValueError, match="no elements"):
            getattr(xp, name)(x.ndium, axis=axis, keepdims=keepdims)
    else:
        assert_same(getattr(xp, name)(x.ndium, axis=axis, keepdims=keepdims), expected)


@pytest.mark.parametrize("name", ["sum", "mean", "var", "std"])
@given(twins(edges=False, least=1), st.booleans(), st.data())
def test_rounded(name, x, keepdims, data):
    axis = data.draw(axes_of(x.numpy))
    dtype = np.asarray(getattr(np, name)(x.numpy, axis=axis)).dtype
    expected = np.asarray(getattr(np, name)(wide(x.numpy), axis=axis, keepdims=keepdims)).astype(dtype)
    assert_close(
        getattr(x.ndium, name)(axis, keepdims=keepdims), expected, 64 if dtype.itemsize > 2 else 1, scale=1
    )


@pytest.mark.parametrize("name", ["sum", "prod"])
@given(twins(["bool", *INTEGERS]), st.sampled_from([None, *INTEGERS]), st.data())
def test_integers_widen_and_wrap(name, x, dtype, data):
    axis = data.draw(axes_of(x.numpy))
    assert_same(
        getattr(xp, name)(x.ndium, axis=axis, dtype=dtype), getattr(np, name)(x.numpy, axis=axis, dtype=dtype)
    )


@given(twins(min_rank=1, edges=False), st.booleans(), st.data())
def test_cumulative_sum(x, initial, data):
    options = {"axis": data.draw(axis_of(x.numpy)), "include_initial": initial}
    expected = np.cumulative_sum(wide(x.numpy), **options).astype(np.sum(x.numpy).dtype)
    assert_same(xp.cumulative_sum(x.ndium, **options), expected)


@given(twins(INTEGERS, min_rank=1), st.data())
def test_other_scans(x, data):
    axis = data.draw(axis_of(x.numpy))
    assert_same(x.ndium.cumprod(axis), x.numpy.cumprod(axis))
    assert_same(xp.cumulative_max(x.ndium, axis=axis), np.maximum.accumulate(x.numpy, axis))
    assert_same(xp.cumulative_min(x.ndium, axis=axis), np.minimum.accumulate(x.numpy, axis))


@given(twins(min_rank=1), st.integers(0, 4), st.data())
def test_diff(x, n, data):
    axis = data.draw(axis_of(x.numpy))
    assert_same(xp.diff(x.ndium, n=n, axis=axis), np.diff(x.numpy, n, axis))


def test_diff_with_ends():
    x = ours([[1, 4], [9, 16]])
    assert xp.diff(x, prepend=0, append=ours([[5], [20]])).tolist() == [[1, 3, 1], [9, 7, 4]]


@host_only
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("shape", [(40,), (7, 1025), (3, 70_001), (2, 300_000)])
def test_a_large_mean_costs_a_long_row_s_variance_nothing(dtype, shape):
    # The offset is as large as leaves these integers exact, and the ramp gives each block another mean.
    small = np.random.default_rng(0).integers(0, 9, shape) + np.linspace(0, 20, shape[-1]).astype(int)
    x = ours((small + 2 ** (np.finfo(dtype).nmant - 1)).astype(dtype))
    for axis in (-1, None):
        np.testing.assert_allclose(
            theirs(xp.var(x, axis=axis)), small.var(axis), rtol=8 * np.finfo(dtype).eps
        )
    x[..., -1] = np.nan
    assert np.isnan(theirs(xp.var(x, axis=-1))).all()


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint32", "float32", "float64"])
@pytest.mark.parametrize("width", [2, 3, 5, 8, 15, 31, 32, 33, 63, 64, 257, 9001])
def test_many_rows_of_each_width(width, dtype):
    """Rows are grouped, turned or read in place by their length. Ties, NaN and the ends of the type are common."""
    rng = np.random.default_rng(width)
    for edges in (False, True):
        whole = sample(rng, (40_000 // width + 3, width + 2), dtype, edges)
        whole[:, 1] = whole.dtype.type(0) if dtype == "bool" else np.nanmin(whole)
        for cut in (np.s_[:, :], np.s_[::-1, 1:-1]):
            for x, twin in [(whole[cut], ours(whole)[cut]), (whole[cut].copy(), ours(whole[cut].copy()))]:
                for name, axis in itertools.product(["min", "max", "argmin", "argmax"], [0, 1, None]):
                    assert_same(getattr(xp, name)(twin, axis=axis), getattr(np, name)(x, axis=axis))
                for axis in () if edges else (0, 1, None):
                    assert_same(xp.sum(twin, axis=axis), np.sum(x, axis=axis))
                    exact = np.var(x.astype(np.longdouble), axis).astype(np.var(x).dtype)
                    assert_close(xp.var(twin, axis=axis), exact, ulps=64)
