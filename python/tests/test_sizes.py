"""Work at the sizes where the processor's loops change their way of going through memory."""

import ndium as xp
import numpy as np
import pytest
from support import assert_close, assert_same, host_only, ours, sample

pytestmark = [host_only, pytest.mark.filterwarnings("ignore::RuntimeWarning")]


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float16", "float32", "float64", "complex128"])
def test_a_ragged_end_is_computed_once_in_place(dtype):
    rng = np.random.default_rng(0)
    for n in [*range(1, 131), 2047, 2048, 2049, 4127, 16383, 16449, 70_001]:
        a, b = (sample(rng, n, dtype, edges=False) for _ in range(2))
        x = ours(a)
        assert_same(x + ours(b), a + b)
        x += ours(b)
        x *= 3
        assert_same(x, (a + b) * 3)


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "complex128"])
def test_results_too_large_for_the_caches(dtype):
    columns = 4099
    rows = (32 << 20) // columns // np.dtype(dtype).itemsize + 3
    a = np.resize(np.arange(97).astype(dtype), (rows, columns))
    x = ours(a)
    assert_same(x + 1, a + 1)
    assert_same(
        xp.fuse(lambda p, q: (p + q + p) * 2 - q)(x[1:, 1:], x[:-1, :-1]),
        (a[1:, 1:] + a[:-1, :-1] + a[1:, 1:]) * 2 - a[:-1, :-1],
    )
    target = xp.zeros((rows, columns + 2), dtype=dtype)
    target[:, 1:-1] = x
    assert_same(target, np.pad(a, ((0, 0), (1, 1))))


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "float64"])
def test_short_rows_are_joined_repeated_and_transposed(dtype):
    for width in [*range(1, 41), 63, 64, 65, 129, 256, 257]:
        a = np.arange(301 * width).astype(dtype).reshape(301, width)
        x = ours(a)
        assert_same(xp.concat((x, x[:, :1], x), axis=1), np.concatenate((a, a[:, :1], a), axis=1))
        assert_same(x + x[7, ::-1], a + a[7, ::-1])
        assert_same(x + x[:, :1], a + a[:, :1])
        assert_same(xp.reshape(x.T, (-1,)), a.T.reshape(-1))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_many_points_times_a_tiny_matrix(dtype):
    rng = np.random.default_rng(0)
    for count, k, n in np.ndindex(3, 9, 9):
        a, b = (
            sample(rng, shape, dtype, edges=False)
            for shape in [((63, 64, 9001)[count], k + 1), (k + 1, n + 1)]
        )
        assert_same(ours(a) @ ours(b), a @ b)
        assert_same(ours(b).T @ ours(a).T, b.T @ a.T)
        assert_same(ours(a) @ ours(b)[:, 0], a @ b[:, 0])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("exponent", [0.5, 2, 3, 4])
def test_common_powers_are_the_same_from_either_loop(exponent, dtype):
    info = np.finfo(dtype)
    edges = [0.0, -0.0, np.inf, -np.inf, np.nan, -2.0, info.max, info.smallest_subnormal, info.tiny**0.34]
    a = np.concatenate([edges, np.exp(np.random.default_rng(0).uniform(-20, 20, 3000))]).astype(dtype)
    exponents = np.full_like(a, exponent)
    short, general = (np.asarray(ours(a) ** y) for y in (exponent, ours(exponents)))
    expected = (a.astype(np.longdouble) ** exponents).astype(dtype)
    assert_same(ours(short), general)
    assert_close(ours(short), expected, ulps=2)
    assert (np.signbit(short) == np.signbit(expected))[~np.isnan(expected)].all()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("shape", [(64, 2), (4099, 3), (1000, 54), (129, 257), (300, 5, 60), (7, 300, 50)])
def test_reductions_over_any_one_axis(shape, dtype):
    """The mean is so large that a variance must be found with care."""
    a = (np.random.default_rng(0).integers(0, 50, shape) + 2**13).astype(dtype)
    a[(-1,) * a.ndim] = 0
    for x, twin in [(a, ours(a)), (a.transpose(), ours(a).transpose(tuple(range(a.ndim))[::-1]))]:
        for axis in range(a.ndim):
            assert_close(xp.var(twin, axis=axis), np.var(x.astype(np.longdouble), axis).astype(dtype), ulps=8)
            assert_close(xp.sum(twin, axis=axis), np.sum(x, axis, "float64").astype(dtype))
            assert_same(xp.argmax(twin, axis=axis), np.argmax(x, axis))


def test_a_column_that_is_not_finite_spoils_no_other():
    a = np.arange(900.0).reshape(300, 3)
    a[299, 0], a[5, 2] = np.nan, 1e200
    assert_close(xp.var(ours(a), axis=0), np.var(a, axis=0))


def test_a_sparse_product_of_each_width():
    a = np.triu(np.arange(1.0, 26).reshape(5, 5))
    for width in range(1, 70):
        b = np.arange(5.0 * width).reshape(5, width)
        assert_same(xp.sparse.csr_array(ours(a)) @ ours(b), a @ b)


def test_narrow_parts_of_a_tall_array():
    a = np.arange(200_003 * 5.0).reshape(-1, 5)
    x = ours(a)
    assert_same(xp.concat((x[:, :2], x[::-1], x[:, :0]), axis=1), np.hstack((a[:, :2], a[::-1])))
    assert_same(xp.stack((x, -x), axis=-1), np.stack((a, -a), axis=-1))


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float16", "float32", "int64", "float64"])
def test_reductions_of_whole_tiles_at_every_row_length(dtype):
    """A tile is up to 128 KB, and each kernel lays out its working memory by the length of a row."""
    rng = np.random.default_rng(0)
    for width in [*range(1, 71), 127, 128, 129, 255, 256, 257]:
        rows = 300_000 // np.dtype(dtype).itemsize // width + 1
        whole = rng.integers(0, 100, (rows, width + 1)).astype(dtype)
        dense = whole[:, 1:].copy()
        for a, x in (dense, ours(dense)), (dense, ours(whole)[:, 1:]), (dense.T, ours(dense).T):
            for axis in 0, 1:
                for name in "argmin", "argmax", "max", "all":
                    assert_same(getattr(xp, name)(x, axis=axis), getattr(np, name)(a, axis=axis))
                assert_same(xp.sum(x, axis=axis, dtype="float64"), a.sum(axis, dtype="float64"))


@pytest.mark.parametrize("dtype", ["bool", "int16", "float64", "complex128"])
def test_a_join_too_large_for_the_caches(dtype):
    rows = (32 << 20) // 13 // np.dtype(dtype).itemsize + 7
    parts = [np.resize(np.arange(97 - n).astype(dtype), (rows, n)) for n in (9, 0, 1, 3)]
    assert_same(xp.concat([ours(part) for part in parts], axis=1), np.concatenate(parts, axis=1))
