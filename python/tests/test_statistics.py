"""Quantiles, selection, reductions that skip NaN, covariance, entropy and rescaling, against NumPy and SciPy."""

import ndium as xp
import numpy as np
import pytest
import scipy.linalg
import scipy.stats
import sklearn.decomposition
from hypothesis import assume, given, strategies as st
from support import (
    ALL,
    COMPLEX,
    FLOATS,
    ORDERED,
    assert_close,
    assert_same,
    axes_of,
    axis_of,
    host_only,
    ours,
    theirs,
    twins,
)

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

METHODS = """linear lower higher nearest midpoint inverted_cdf averaged_inverted_cdf closest_observation
interpolated_inverted_cdf hazen weibull median_unbiased normal_unbiased""".split()  # noqa: SIM905


def mean_type(x):
    return x.dtype if x.dtype.kind in "fc" else np.dtype("f8")


def wide(x):
    return x.astype("c16" if x.dtype.kind == "c" else "f8")


@given(twins(ORDERED, edges=False, least=1), st.data(), st.booleans())
def test_quantiles_over_any_axes(x, data, keep):
    axis, q = data.draw(axes_of(x.numpy)), data.draw(st.sampled_from([0.5, [0, 0.3, 1], [[0.125], [0.9]]]))
    dtype = mean_type(x.numpy)
    expected = np.quantile(wide(x.numpy), q, axis, keepdims=keep).astype(dtype if q == 0.5 else "f8")
    assert_close(xp.quantile(x.ndium, q, axis, keepdims=keep), expected, scale=9)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_with_and_without_nan(method):
    x, q = np.random.default_rng(0).normal(size=(9, 8)), np.arange(17) / 16
    x[np.triu_indices(8)] = np.nan
    for name in ("quantile", "nanquantile"):
        assert_close(
            getattr(xp, name)(ours(x), q, 1, method=method),
            getattr(np, name)(x, q, 1, method=method),
            scale=4,
        )


def test_quantiles_at_the_edges_of_the_type():
    rows = ours([[-1.5e308, 1.5e308], [1, np.inf], [np.inf, np.inf], [-np.inf, np.inf], [1e308, 1.5e308]])
    assert_same(xp.median(rows, 1), [0, np.inf, np.inf, np.nan, 1.25e308])
    assert_same(xp.quantile(ours([1, 2, np.inf]), [0.5, 1]), [2, np.inf])
    assert_same(xp.median(ours(np.zeros((2, 0))), 1), [np.nan, np.nan])


def long_rows(dtype, len_):
    rng = np.random.default_rng(1)
    rows = [
        rng.normal(size=len_) * 100,
        rng.integers(0, 5, len_),
        np.arange(len_),
        1 + rng.integers(0, 999, len_) * 2.0**-50,
    ]
    rows = np.array(rows).astype(dtype)
    if rows.dtype.kind == "f":
        rows = np.vstack([rows, np.where(rng.random(len_) < 0.01, np.nan, rows[0]), -rows[1]])
    return rows


@host_only
@pytest.mark.parametrize("dtype", ["int16", "int64", "float16", "float32", "float64"])
@pytest.mark.parametrize("len_", [700, 70_000])
def test_selection_from_rows_that_are_too_long_to_sort_whole(dtype, len_):
    for row in long_rows(dtype, len_):
        ranks, order = [3, len_ // 2, -1], np.argsort(row, kind="stable")
        places = theirs(xp.argpartition(ours(row), ranks))
        assert np.array_equal(np.sort(places), np.arange(len_))
        for parted in (theirs(xp.partition(ours(row), ranks)), row[places]):
            pieces = np.split(parted, [3, 4, len_ // 2, len_ // 2 + 1, len_ - 1])
            np.testing.assert_array_equal(np.concatenate([np.sort(piece) for piece in pieces]), row[order])
        assert_same(xp.top_k(ours(row), 300, mode="smallest").indices, order[:300])
        assert_close(xp.median(ours(row)), np.median(wide(row)).astype(mean_type(row)))


@given(twins(ALL, min_rank=1), st.data(), st.sampled_from(["largest", "smallest"]))
def test_top_k_is_the_start_of_a_sort(x, data, mode):
    axis = data.draw(axis_of(x.numpy))
    k = data.draw(st.integers(0, x.numpy.shape[axis]))
    places = theirs(xp.argsort(x.ndium, axis=axis, descending=mode == "largest")).take(np.arange(k), axis)
    values, indices = xp.top_k(x.ndium, k, axis=axis, mode=mode)
    assert_same(indices, places)
    assert_same(values, np.take_along_axis(x.numpy, places, axis))


@pytest.mark.parametrize(
    "name", ["nansum", "nanprod", "nanmean", "nanvar", "nanstd", "nanmin", "nanmax", "nanmedian"]
)
@given(twins(["int16", "float32", "float64", "complex128"], edges=False, least=1), st.data(), st.booleans())
def test_reductions_that_skip_nan(name, x, data, keep):
    values, array = x
    assume(values.dtype.kind != "c" or name not in ("nanmin", "nanmax", "nanmedian"))
    assume(name != "nanprod" or values.size < 20)
    if values.dtype.kind != "i":
        array[array.real > 1] = values[values.real > 1] = np.nan
    axis = data.draw(axes_of(values).filter(lambda axis: axis != ()))
    assert_close(
        getattr(xp, name)(array, axis, keepdims=keep), getattr(np, name)(values, axis, keepdims=keep), 64, 9
    )


def test_positions_that_skip_nan():
    x = ours([[np.nan, np.inf, np.inf], [2, np.nan, -1]])
    assert_same(xp.nanargmin(x, 1), [1, 2])
    assert_same(xp.nanargmax(-x, 1), [1, 2])
    with pytest.raises(ValueError, match="nanargmax: there is nothing but NaN"):
        xp.nanargmax(x * np.nan, 0)
    assert_same(xp.nanvar(ours([1e9, np.nan, 1e9 + 1, 1e9 + 2]), ddof=1), 1.0)


@given(twins(ALL))
def test_nan_to_num(x):
    assert_same(xp.nan_to_num(x.ndium, nan=2, neginf=-3), np.nan_to_num(x.numpy, nan=2, neginf=-3))


@given(twins(ORDERED), st.data(), st.booleans())
def test_first_and_last(x, data, keep):
    axis = data.draw(st.none() | axis_of(x.numpy) if x.numpy.ndim else st.none())
    places = (
        np.arange(x.numpy.size).reshape(x.numpy.shape) if axis is None else np.indices(x.numpy.shape)[axis]
    )
    last = np.max(places, axis, keepdims=keep, where=x.numpy != 0, initial=-1)
    first = np.min(places, axis, keepdims=keep, where=x.numpy != 0, initial=10**6)
    assert_same(xp.last_nonzero(x.ndium, axis, keepdims=keep), last)
    assert_same(xp.first_nonzero(x.ndium, axis, keepdims=keep), np.where(last < 0, -1, first))


@given(
    twins(["int8", *FLOATS, *COMPLEX], edges=False, min_rank=2, max_rank=2, least=3), st.booleans(), st.data()
)
def test_covariance(x, rowvar, data):
    count, dtype = x.numpy.shape[rowvar], mean_type(x.numpy)
    options = {
        "ddof": data.draw(st.sampled_from([None, 0, 2])),
        "fweights": data.draw(st.sampled_from([None, [1 + i % 3 for i in range(count)]])),
        "aweights": data.draw(st.sampled_from([None, [1 + i % 2 / 8 for i in range(count)]])),
    }
    assert_close(
        xp.cov(x.ndium, rowvar=rowvar, dtype=dtype, **options),
        np.cov(x.numpy, rowvar=rowvar, **options).astype(dtype),
        32,
        100,
    )
    assert_close(xp.cov(x.ndium, rowvar=rowvar), np.cov(x.numpy, rowvar=rowvar), 32, 100)
    expected = np.corrcoef(x.numpy, rowvar=rowvar)
    assert_close(xp.corrcoef(x.ndium, rowvar=rowvar), expected, 32, 1)
    assert_close(xp.corrcoef(x.ndium, rowvar=rowvar, dtype=dtype), expected.astype(dtype), 32, 1)


def test_covariance_far_from_the_origin_and_of_two_vectors():
    x, y = np.float32([1e7, 1e7 + 1, 1e7 + 5]), np.float32([1e30, 0, -2e30])
    assert_close(xp.cov(ours(x), dtype="f4"), np.float32(7))
    assert_close(xp.corrcoef(ours(x), ours(y), dtype="f4"), np.corrcoef(x, y).astype("f4"))
    assert np.isnan(theirs(xp.cov(ours([1.0]))))


def test_weighted_means():
    x, weights = np.arange(24.0).reshape(2, 3, 4), np.arange(1.0, 9).reshape(4, 2)
    for axis, w in [((2, 0), weights), (-1, weights[:, 0]), (None, x), (1, None)]:
        assert_close(xp.average(ours(x), axis, None if w is None else ours(w)), np.average(x, axis, w))


@given(twins(["int8", "float32", "float64"], least=1), st.data(), st.booleans())
def test_logsumexp(x, data, keep):
    axis = data.draw(axes_of(x.numpy))
    expected = np.logaddexp.reduce(wide(x.numpy), axis, keepdims=keep).astype(mean_type(x.numpy))
    assert_close(xp.logsumexp(x.ndium, axis, keepdims=keep), expected, 64, 5)


def test_logsumexp_keeps_small_terms():
    assert_close(xp.logsumexp(ours([0.0, -40.0])), np.exp(-40))
    assert_same(xp.logsumexp(ours(np.zeros((1, 0))), 1), [-np.inf])


def test_entropy():
    p, q = (
        np.array([[1, 0, 3], [2, 2, 2], [-1, 2, 2], [0, 0, 0.0]]),
        np.array([[2, 0, 1], [0, 1, 1], [1, 1, 1], [1, 1, 1.0]]),
    )
    assert_close(xp.entropy(ours(p), base=2, axis=1), scipy.stats.entropy(p, base=2, axis=1))
    assert_close(xp.entropy(ours(p), ours(q), axis=1), scipy.stats.entropy(p, q, axis=1), 16)


@given(twins([*FLOATS, "complex64"], edges=False, min_rank=1), st.data())
def test_rescaling(x, data):
    axis, values = data.draw(axis_of(x.numpy)), wide(x.numpy)

    def divided(top, bottom):
        return (top / np.where(bottom == 0, 1, bottom)).astype(x.numpy.dtype)

    norm = np.linalg.norm(values, axis=axis, keepdims=True)
    assert_close(xp.normalize(x.ndium, axis), divided(values, norm), 8)
    assert_close(xp.normalize(x.ndium, axis, ord=1), divided(values, abs(values).sum(axis, keepdims=True)), 8)
    assert_close(xp.clip_by_norm(x.ndium, 4, axis), divided(values, np.maximum(norm / 4, 1)), 8)
    expected = divided(values - values.mean(axis, keepdims=True), values.std(axis, keepdims=True))
    assert_close(xp.standardize(x.ndium, axis), expected, 16, 1)


@pytest.mark.parametrize("shape", [(0,), (0, 3), (3, 0)])
def test_rescaling_of_nothing_stays_on_its_device(shape):
    x = ours(np.ones(shape))
    assert_same(xp.standardize(x, 0), np.ones(shape))
    assert_same(xp.nn.batch_norm(x, axis=0), np.ones(shape))


def test_rescaling_keeps_its_range_and_leaves_constants_at_zero():
    assert_close(xp.normalize(ours([[3e200, 4e200], [3e-200, 4e-200]])), [[0.6, 0.8]] * 2)
    assert_close(xp.clip_by_norm(ours([3e200, 4e200]), 5e-200), [3e-200, 4e-200])
    assert_same(xp.standardize(ours(np.full((7, 2), [0.1, 1e30 / 3]))), np.zeros((7, 2)))


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
def test_square_roots_of_matrices(dtype):
    rng = np.random.default_rng(0)
    a = rng.normal(size=(2, 5, 5)) + (1j * rng.normal(size=(2, 5, 5)) if dtype == "complex128" else 0)
    for x in (
        a + 6 * np.eye(5),
        1e20 * (np.eye(5) + np.eye(5, k=1))[None],
        (a + a.conj().mT) + 20 * np.eye(5),
    ):
        expected = np.array([scipy.linalg.sqrtm(matrix) for matrix in x]).astype(dtype)
        assert_close(xp.linalg.sqrtm(ours(x, dtype)), expected, 64, abs(expected).max())


def test_square_roots_that_are_singular_or_do_not_exist():
    assert_close(xp.linalg.sqrtm(ours([[2.0, 2], [2, 2]])), np.ones((2, 2)), 1e9)
    assert_close(xp.linalg.sqrtm(ours([[-4, 0], [0, 9 + 0j]])), [[2j, 0], [0, 3]])
    for matrix, message in [
        ([[-4, 0], [0, 9]], "negative"),
        ([[-4, 1], [0, 9]], "negative"),
        ([[0, 1], [0, 0]], "singular"),
    ]:
        with pytest.raises(ValueError, match=f"sqrtm: .*{message}"):
            xp.linalg.sqrtm(ours(matrix))


@pytest.mark.parametrize(("shape", "spread"), [((60, 4), 2), ((60, 4), 1e3), ((5, 9), 2)])
def test_principal_components(shape, spread):
    rng = np.random.default_rng(0)
    x = (
        3
        + rng.normal(size=shape)
        * spread ** -np.arange(float(shape[1]))
        @ np.linalg.qr(rng.normal(size=(shape[1],) * 2)).Q
    )
    got, fit = xp.linalg.pca(ours(x), 3), sklearn.decomposition.PCA(3, svd_solver="full").fit(x)
    for own, expected in zip(
        got, (fit.mean_, fit.components_, fit.explained_variance_, fit.explained_variance_ratio_), strict=True
    ):
        np.testing.assert_allclose(theirs(own), expected, rtol=1e-7)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda x: xp.quantile(x, 1.5), "from 0 to 1, not 1.5"),
        (lambda x: xp.percentile(x, [5, np.nan]), "from 0 to 100"),
        (lambda x: xp.quantile(x, 0.5, method="cubic"), "cubic"),
        (lambda x: xp.top_k(x, 4), "fewer than 4"),
        (lambda x: xp.partition(x, 3), "index 3 is out of range"),
        (lambda x: xp.cov(x, aweights=[1, -1, 1]), "negative"),
        (lambda x: xp.cov(x, fweights=[1, 1]), "one weight for each"),
        (lambda x: xp.linalg.pca(x, 3), "cannot be 3 components"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises((ValueError, IndexError), match=message):
        mistake(ours(np.ones((2, 3))))


def test_a_norm_that_overflows_still_scales():
    x = ours(np.float32([3e38, -3e38, 3e38, -3e38]))
    signs = np.float32([1, -1, 1, -1])
    np.testing.assert_allclose(theirs(xp.normalize(x)), signs / 2, rtol=1e-6)
    np.testing.assert_allclose(theirs(xp.clip_by_norm(x, 4)), signs * 2, rtol=1e-6)
    np.testing.assert_allclose(theirs(xp.nn.rms_norm(x)), signs, rtol=1e-6)
    np.testing.assert_allclose(theirs(xp.standardize(x[:2])), signs[:2], rtol=1e-6)
    assert float(xp.distance(x, ours(signs), "cosine")) < 1e-12


def test_the_scale_of_reliabilities_does_not_matter():
    covariance = xp.cov(ours(np.float32([1, 2, 4])), aweights=ours(np.full(3, 1e-60)))
    assert float(covariance) == pytest.approx(7 / 3, rel=1e-6)
