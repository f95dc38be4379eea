"""Distances and the convolution of signals, against SciPy."""

import ndium as xp
import numpy as np
import pytest
import scipy.signal
from hypothesis import assume, given, strategies as st
from scipy.spatial.distance import cdist, pdist
from support import assert_close, assert_same, host_only, ours, sample, theirs, twins

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

METRICS = [
    "euclidean",
    "sqeuclidean",
    "cityblock",
    "chebyshev",
    "minkowski",
    "cosine",
    "correlation",
    "hamming",
    "jaccard",
]


@pytest.mark.parametrize("metric", METRICS)
@given(
    st.data(), st.sampled_from(["int8", "float16", "float32", "float64"]), st.sampled_from([2, 5, 17, 131])
)
def test_every_metric(metric, data, dtype, depth):
    a, b = (
        data.draw(twins([dtype], (data.draw(st.sampled_from([0, 1, 3, 35, 70])), depth), edges=False))
        for _ in "ab"
    )
    options, result = {"p": 3} if metric == "minkowski" else {}, "f8" if dtype == "int8" else dtype
    expected = cdist(a.numpy.astype("f8"), b.numpy.astype("f8"), metric, **options).astype(result)
    assert_close(xp.cdist(a.ndium, b.ndium, metric, **options), expected, 16, 1)
    assert_close(
        xp.distance(a.ndium.T[..., None], b.ndium.T[:, None], metric, axis=0, **options), expected, 16, 1
    )


def test_the_other_forms():
    x = np.random.default_rng(0).random((6, 4))
    assert_close(xp.pdist(ours(x)), pdist(x))
    expected = 1 - np.minimum(x[:, None], x).sum(-1) / np.maximum(x[:, None], x).sum(-1)
    assert_close(xp.cdist(ours(x), ours(x), "ruzicka"), expected, scale=1)
    assert_same(xp.distance(ours([2**62, 1]), ours([2**62 + 1, 1]), "hamming"), 0.5)


@pytest.mark.parametrize("clusters", [1, 2, 40])
def test_near_points_far_from_the_origin(clusters):
    rng = np.random.default_rng(0)
    centres = 1e5 + 1e3 * rng.normal(size=(clusters, 16))
    a, b = (np.float32(np.resize(centres, (40, 16)) + rng.normal(size=(40, 16)) / 16) for _ in "ab")
    b[0] = a[0]
    assert_close(xp.cdist(ours(a), ours(b)), cdist(a, b).astype("f4"), 16)


def test_distances_keep_their_range_and_small_angles():
    points = np.array([[0, 0], [3, 4], [6, 8.0]])
    for scale in (1e200, 1e-200):
        assert_close(xp.cdist(ours(points * scale), ours(points * scale)), cdist(points, points) * scale)
    assert_close(xp.distance(ours([1, 0.0]), ours([1, 1e-10]), "cosine"), 5e-21)
    points[0] = [np.nan, 0]
    assert_close(
        xp.cdist(ours(points), ours(np.add(points, [0, np.inf]))), cdist(points, np.add(points, [0, np.inf]))
    )


@pytest.mark.parametrize("name", ["convolve", "correlate"])
@given(
    st.data(),
    st.sampled_from(["int32", "float32", "complex128"]),
    st.sampled_from(["full", "same", "valid"]),
    st.integers(1, 3),
)
def test_signals(name, data, dtype, mode, rank):
    a, b = (
        data.draw(twins([dtype], data.draw(st.tuples(*[st.integers(1, 6)] * rank)), edges=False))
        for _ in "ab"
    )
    gaps = np.subtract(a.numpy.shape, b.numpy.shape)
    assume(mode != "valid" or min(gaps) >= 0 or max(gaps) <= 0)
    other = b.numpy if name == "convolve" else np.flip(b.numpy).conj()
    expected = scipy.signal.convolve(a.numpy, other, mode, "direct")
    for method in ("auto", "direct", "fft"):
        assert_close(
            getattr(xp.signal, name)(a.ndium, b.ndium, mode, method), expected, 16, 25 * a.numpy.size
        )
    if rank == 1:
        assert_close(
            getattr(xp, name)(a.ndium, b.ndium, mode), getattr(np, name)(a.numpy, b.numpy, mode), 16, 100
        )


@host_only
def test_long_signals_are_exact_for_integers_and_keep_nan_in_its_place():
    a, b = (sample(np.random.default_rng(n), n, "int64", edges=False) * 10**7 + 1 for n in (5000, 1000))
    assert_same(xp.signal.convolve(ours(a), ours(b)), np.convolve(a, b))
    a, b = a / 1e7, b / 1e7
    assert_close(xp.signal.convolve(ours(a), ours(b)), np.convolve(a, b), 16, 5000)
    a[0] = np.nan
    assert np.isnan(theirs(xp.signal.convolve(ours(a), ours(b)))).sum() == len(b)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint32", "int64", "uint64"])
def test_transforms_of_integers_are_exact_and_wrap_as_sums_do(dtype):
    rng, own = np.random.default_rng(0), np.iinfo(dtype)
    for low, high in [(own.min, own.max), (0, 1), (own.min, own.min), (own.max, own.max), (own.min // 3, 99)]:
        a, b = (rng.integers(low, high, n, dtype, True) for n in (700, 300))
        for mode in ("full", "valid"):
            assert_same(xp.signal.convolve(ours(a), ours(b), mode, "fft"), np.convolve(a, b, mode))
        a, b = ours(a.reshape(20, 35)), ours(b.reshape(25, 12))
        assert_same(
            xp.signal.correlate(a, b, "same", "fft"), theirs(xp.signal.correlate(a, b, "same", "direct"))
        )


@host_only
def test_integers_too_long_to_sum_directly():
    """The 10^12 terms would take many minutes. Constant signals have the largest errors that their size allows."""
    n, value = 1 << 20, (1 << 21) - 1
    ramp = np.minimum(np.arange(1, 2 * n), np.arange(2 * n - 1, 0, -1))
    assert_same(xp.convolve(xp.full(n, value), xp.full(n, -value)), ramp * -(value**2))
    assert_same(
        xp.correlate(xp.ones(n, dtype="int32"), xp.ones(n, dtype="int32"), "full"), ramp.astype("int32")
    )


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda x: xp.cdist(x, x.T), "two matrices of one width"),
        (lambda x: xp.cdist(x, x, "euclid"), "no metric"),
        (lambda x: xp.cdist(x, x, "minkowski", p=0), "must be positive"),
        (lambda x: xp.signal.convolve(x, x.T, "valid"), "neither signal fits"),
        (lambda x: xp.signal.convolve(x, x[0]), "number of axes"),
        (lambda x: xp.signal.correlate(x, x[:0]), "correlate: a signal is empty"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake(ours(np.ones((2, 3), int)))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("shapes", [[(1200,), (300,)], [(3, 4, 150), (2, 3, 5)], [(1, 9), (7, 1)]])
def test_long_signals_summed_directly(shapes, dtype):
    a, b = (np.random.default_rng(0).integers(-4, 5, shape).astype(dtype) for shape in shapes)
    expected = scipy.signal.convolve(a.astype("f8"), b.astype("f8"), "full", "direct").astype(dtype)
    assert_close(xp.signal.convolve(ours(a.T).T, ours(b), "full", "direct"), expected, 0)
