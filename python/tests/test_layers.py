"""Softmax, normalisation, convolution and pooling, against SciPy and plain loops."""

import itertools

import ndium as xp
import numpy as np
import pytest
import scipy.special
from hypothesis import given, strategies as st
from support import FLOATS, assert_close, assert_same, axis_of, host_only, ours, theirs, twins

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize("name", ["softmax", "log_softmax"])
@given(twins(FLOATS, edges=False, min_rank=1, least=1), st.data())
def test_softmax(name, x, data):
    axis = data.draw(axis_of(x.numpy))
    expected = getattr(scipy.special, name)(x.numpy.astype("f8"), axis).astype(x.numpy.dtype)
    assert_close(getattr(xp.nn, name)(x.ndium, axis), expected, 8, float(name == "log_softmax"))


@pytest.mark.parametrize("axis", [0, 1])
def test_softmax_at_the_edges(axis):
    inf, nan = np.inf, np.nan
    rows = np.array(
        [[1e300, 1e300, -inf], [-1e4, 0, -inf], [nan, 1, 2], [1, 2, nan], [inf, 0, 0], [-inf] * 3]
    )
    x, lost = ours(np.ascontiguousarray(np.moveaxis(rows, 1, axis))), [[nan] * 3] * 4
    assert_same(xp.moveaxis(xp.nn.softmax(x, axis), axis, 1), [[0.5, 0.5, 0], [0, 1, 0], *lost])
    assert_close(
        xp.moveaxis(xp.nn.log_softmax(x, axis), axis, 1), [[-np.log(2)] * 2 + [-inf], [-1e4, 0, -inf], *lost]
    )


def normalised(x, axes, centred=True, eps=1e-5):
    x = x.astype("f8") - (x.astype("f8").mean(axes, keepdims=True) if centred else 0)
    return x / np.sqrt((x * x).mean(axes, keepdims=True) + eps)


@host_only
@pytest.mark.parametrize("shape", [(5000, 3), (300, 341), (9, 1024), (3, 1025), (2, 50257), (1, 70000)])
def test_rows_of_every_length(shape):
    x = np.random.default_rng(0).normal(size=shape).astype("f4")
    assert_close(xp.nn.softmax(ours(x)), scipy.special.softmax(x.astype("f8"), -1).astype("f4"), 16)
    assert_close(xp.nn.layer_norm(ours(x + 1e4)), normalised(x + 1e4, -1).astype("f4"), 8, 1)


@given(twins(FLOATS, edges=False, min_rank=2, least=1), st.data())
def test_normalisations(x, data):
    dtype, axis = x.numpy.dtype, data.draw(axis_of(x.numpy)) % x.numpy.ndim
    w, b = (data.draw(twins([dtype], x.numpy.shape[-1:], edges=False)) for _ in "wb")
    expected = normalised(x.numpy, -1) * w.numpy + b.numpy
    assert_close(xp.nn.layer_norm(x.ndium, w.ndium, b.ndium), expected.astype(dtype), 8, 10)
    assert_close(
        xp.nn.rms_norm(x.ndium, w.ndium, 0.5),
        (normalised(x.numpy, -1, False, 0.5) * w.numpy).astype(dtype),
        8,
    )
    others = tuple(other for other in range(x.numpy.ndim) if other != axis)
    expected = normalised(x.numpy, others).astype(dtype)
    assert_close(xp.nn.batch_norm(x.ndium, axis=axis), expected, 16, 1)
    mean, var = (ours(moment(x.numpy.astype("f8"), others)) for moment in (np.mean, np.var))
    scaled = xp.nn.batch_norm(x.ndium, mean, var, xp.full_like(mean, 2), axis=axis)
    assert_close(scaled, 2 * normalised(x.numpy, others), 64, 1)


def test_normalisation_keeps_its_range():
    for scale in (1e30, 1e-30):
        assert_close(
            xp.nn.layer_norm(ours([[1, 3], [scale, 3 * scale]], "f4"), eps=0), np.float32([[-1, 1]] * 2)
        )
    assert_same(xp.nn.rms_norm(ours([[np.nan, 1], [2, 2]]), eps=0), [[np.nan] * 2, [1, 1]])


@st.composite
def windows(draw, channels, dtypes):
    """Images, the size of a window that fits them, and how it moves."""
    rank = draw(st.integers(1, 3))
    size, stride, dilation = (draw(st.tuples(*[st.integers(1, most)] * rank)) for most in (3, 3, 2))
    spans = [(k - 1) * d + 1 for k, d in zip(size, dilation, strict=True)]
    padding = [draw(st.tuples(*[st.integers(0, span - 1)] * 2)) for span in spans]
    extents = [
        max(span - sum(pair), 1) + draw(st.integers(0, 4)) for span, pair in zip(spans, padding, strict=True)
    ]
    x = draw(twins(dtypes, (draw(st.integers(1, 2)), channels, *extents), edges=False))
    return x, size, {"stride": stride, "padding": padding, "dilation": dilation}


def taps(x, size, stride, padding, dilation, outside=0):
    """What each element of the window sees, along a new axis 2."""
    x = np.pad(
        x.astype("c16" if x.dtype.kind == "c" else "f8"), [(0, 0), (0, 0), *padding], constant_values=outside
    )

    def seen(tap):
        axes = zip(tap, size, stride, dilation, x.shape[2:], strict=True)
        return x[:, :, *(slice(t * d, n - (k - 1 - t) * d, s) for t, k, s, d, n in axes)]

    return np.stack([seen(tap) for tap in itertools.product(*map(range, size))], 2)


def convolved(x, w, groups=1, **moves):
    seen = taps(x, w.shape[2:], **moves)
    columns = seen.reshape(len(x), groups, w[0].size, -1)
    return (w.reshape(groups, -1, w[0].size) @ columns).reshape(len(x), len(w), *seen.shape[3:])


@given(windows(4, ["int32", "float16", "float32", "complex128"]), st.sampled_from([1, 2, 4]), st.data())
def test_convolution(case, groups, data):
    x, size, moves = case
    w, b = (
        data.draw(twins([x.numpy.dtype], shape, edges=False)) for shape in ((8, 4 // groups, *size), (8,))
    )
    expected = convolved(x.numpy, w.numpy, groups, **moves) + b.numpy.reshape(-1, *[1] * len(size))
    assert_close(
        xp.nn.conv(x.ndium, w.ndium, b.ndium, groups=groups, **moves), expected.astype(x.numpy.dtype), 2, 5
    )


@host_only
@pytest.mark.parametrize("shape", [(3, 64, 23, 21), (50, 64, 5, 5), (2, 200, 1000), (1, 40, 3, 17, 19)])
def test_convolution_in_many_blocks(shape):
    rng, rank = np.random.default_rng(0), len(shape) - 2
    x, w = (rng.integers(-3, 4, shape).astype("f4") for shape in (shape, (5, shape[1], *[3] * rank)))
    expected = convolved(x, w, stride=[1] * rank, padding=[(1, 1)] * rank, dilation=[1] * rank)
    assert_same(xp.nn.conv(ours(x), ours(w), padding="same"), expected.astype("f4"))


@given(windows(2, ["float32", "float64"]))
def test_pooling_and_columns(case):
    (values, x), size, moves = case
    seen, dtype = taps(values, size, **moves), values.dtype
    if np.isnan(taps(values, size, **moves, outside=np.nan)).all(2).any():
        with pytest.raises(ValueError, match="nothing but the padding"):
            xp.nn.max_pool(x, size, **moves)
        return
    assert_same(
        xp.nn.max_pool(x, size, **moves), taps(values, size, **moves, outside=-np.inf).max(2).astype(dtype)
    )
    assert_close(xp.nn.avg_pool(x, size, **moves), seen.mean(2).astype(dtype))
    expected = np.nanmean(taps(values, size, **moves, outside=np.nan), 2).astype(dtype)
    assert_close(xp.nn.avg_pool(x, size, **moves, count_include_pad=False), expected)

    columns = seen.reshape(len(values), 2 * seen.shape[2], -1).astype(dtype)
    assert_same(xp.nn.im2col(x, size, **moves), columns)
    sources = taps(np.arange(1, values.size + 1).reshape(values.shape), size, **moves).astype(int).ravel()
    terms = np.arange(columns.size, dtype=dtype)
    expected = np.bincount(sources, terms, values.size + 1)[1:].reshape(values.shape).astype(dtype)
    assert_same(xp.nn.col2im(ours(terms.reshape(columns.shape)), values.shape[2:], size, **moves), expected)


def test_same_padding_and_the_default_stride():
    x = ours([[[-1, -2, -3, -4, -5]]])
    assert theirs(xp.nn.max_pool(x, 2, padding="same")).tolist() == [[[-1, -3, -5]]]
    assert theirs(xp.nn.conv(x, [[[1, 10]]], padding="same")).tolist() == [[[-21, -32, -43, -54, -5]]]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda x: xp.nn.conv(x, x[:, :3]), "have 4 channels, but the filters take 3"),
        (lambda x: xp.nn.conv(x, x[:, :1], groups=4), "2 filters cannot be put in 4 equal groups"),
        (lambda x: xp.nn.conv(x, x, dilation=2), "spans 9, but axis 2 has only 5"),
        (lambda x: xp.nn.conv(x, x, stride=0), "stride of 0"),
        (lambda x: xp.nn.conv(x, x, stride=(1, 1, 1)), "stride has 3 entries"),
        (lambda x: xp.nn.conv(x, x, [1.0]), "one element for each filter"),
        (lambda x: xp.nn.conv(x, x[0]), "number of axes"),
        (lambda x: xp.nn.conv(x, x, padding="full"), "not 'full'"),
        (lambda x: xp.nn.max_pool(x, 2, padding=2), "nothing but the padding"),
        (lambda x: xp.nn.max_pool(x[0, 0], 2), r"\[batch, channels"),
        (lambda x: xp.nn.col2im(x[0], (9, 9), 2), "4 elements and 64 positions"),
        (lambda x: xp.nn.layer_norm(x, [1.0]), "weight must be a vector as long as axis 3"),
        (lambda x: xp.nn.layer_norm(x, eps=-1), "epsilon"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake(ours(np.ones((2, 4, 5, 5))))


@given(twins(FLOATS), st.sampled_from([0, 0.25, 1]))
def test_dropout(x, rate):
    draws = theirs(xp.random.default_rng(3).random(x.numpy.shape, "float32"))
    scaled = x.numpy.astype("f8") / (1 - rate) if rate < 1 else x.numpy
    assert_close(xp.nn.dropout(x.ndium, rate, rng=3), np.where(draws < rate, 0, scaled).astype(x.numpy.dtype))
    with pytest.raises(ValueError, match="dropout: the rate must be from 0 to 1, not 2"):
        xp.nn.dropout(x.ndium, 2)


@pytest.mark.parametrize("odd", [np.nan, np.inf])
@pytest.mark.parametrize("length", [3, 20])
def test_a_kernel_that_is_not_finite_spoils_only_what_it_reaches(odd, length):
    signal, kernel = np.arange(1.0, length + 1), np.array([odd, 1, 2])
    expected = np.r_[np.full(length, odd), 3 * length - 2, 2 * length]
    np.testing.assert_array_equal(theirs(xp.convolve(ours(signal), ours(kernel))), expected)


def test_a_dilated_window_that_steps_over_the_image_is_refused():
    with pytest.raises(ValueError, match="nothing but the padding"):
        xp.nn.max_pool(ours(np.array([[[5]]])), 2, 1, 1, 2)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("length", [4, 5000, 20_000])
def test_norms_of_the_greatest_values(dtype, length):
    greatest, unit = np.finfo(dtype).max, np.ones((1, length), dtype)
    balanced, lopsided = (np.where(np.arange(length) < length // share, unit, -unit) for share in (2, 4))
    for signs in (balanced, lopsided):
        x, expected = ours(signs * greatest), (signs - signs.mean()) / signs.std(dtype="float64")
        for got in (xp.nn.layer_norm(x), xp.nn.batch_norm(x.T).T, xp.standardize(x, axis=1)):
            np.testing.assert_allclose(theirs(got), expected, rtol=1e-6)
        np.testing.assert_allclose(theirs(xp.nn.rms_norm(x)), signs, rtol=1e-6)
