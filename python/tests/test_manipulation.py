"""Creation, manipulation, ordering and products, against NumPy."""

import bisect

import ndium as xp
import numpy as np
import pytest
from hypothesis import assume, given, strategies as st
from support import (
    DEVICE,
    ORDERED,
    assert_same,
    axes_of,
    axis_of,
    ours,
    twins,
)

COUNTS = st.integers(0, 3)


@given(twins(min_rank=1), st.data())
def test_joining(x, data):
    axis, same = data.draw(axis_of(x.numpy)), data.draw(twins(shape=x.numpy.shape))
    shape = list(x.numpy.shape)
    shape[axis] = data.draw(COUNTS)
    other = data.draw(twins(shape=tuple(shape)))
    for along in (axis, None):
        assert_same(
            xp.concat([x.ndium, other.ndium], axis=along), np.concat([x.numpy, other.numpy], axis=along)
        )
    assert_same(xp.stack([x.ndium, same.ndium], axis=axis), np.stack([x.numpy, same.numpy], axis=axis))
    for got, expected in zip(xp.unstack(x.ndium, axis=axis), np.unstack(x.numpy, axis=axis), strict=True):
        assert_same(got, expected)


@given(twins(min_rank=1), st.lists(COUNTS, max_size=4), st.data())
def test_repeating(x, counts, data):
    axis, count = data.draw(axis_of(x.numpy)), data.draw(COUNTS)
    each = np.random.default_rng(count).integers(0, 3, x.numpy.shape[axis])
    assert_same(xp.tile(x.ndium, counts), np.tile(x.numpy, counts))
    assert_same(xp.repeat(x.ndium, count, axis=axis), np.repeat(x.numpy, count, axis))
    assert_same(xp.repeat(x.ndium, ours(each), axis=axis), np.repeat(x.numpy, each, axis))


@given(twins(min_rank=1), st.data())
def test_rearranging(x, data):
    axes = data.draw(st.lists(axis_of(x.numpy), min_size=1, max_size=3))
    shifts = [data.draw(st.integers(-99, 99)) for _ in axes]
    assert_same(xp.roll(x.ndium, shifts, axis=axes), np.roll(x.numpy, shifts, axes))
    assert_same(xp.roll(x.ndium, shifts[0]), np.roll(x.numpy, shifts[0]))
    assert_same(xp.moveaxis(x.ndium, axes[0], axes[-1]), np.moveaxis(x.numpy, axes[0], axes[-1]))
    assert_same(x.ndium.swapaxes(axes[0], axes[-1]), x.numpy.swapaxes(axes[0], axes[-1]))
    assert_same(x.ndium.reshape(x.numpy.shape[::-1]), x.numpy.reshape(x.numpy.shape[::-1]))
    assert_same(xp.expand_dims(x.ndium, (0, -2)), np.expand_dims(x.numpy, (0, -2)))
    flipped = data.draw(axes_of(x.numpy))
    assert_same(xp.flip(x.ndium, axis=flipped), np.flip(x.numpy, flipped))


@given(twins(min_rank=2), st.integers(-5, 5) | st.sampled_from([-(2**62), 2**62]))
def test_triangles_and_diagonals(x, k):
    near = min(max(k, -99), 99)
    assert_same(xp.tril(x.ndium, k=k), np.tril(x.numpy, near))
    assert_same(xp.triu(x.ndium, k=k), np.triu(x.numpy, near))
    assert_same(xp.linalg.diagonal(x.ndium, offset=k), np.linalg.diagonal(x.numpy, offset=near))
    assert_same(xp.eye(*x.numpy.shape[-2:], k=k, device=DEVICE), np.eye(*x.numpy.shape[-2:], k=near))


def test_ranges():
    assert_same(xp.arange(5, -1, -2, dtype="uint8", device=DEVICE), np.uint8([5, 3, 1]))
    assert_same(xp.arange(2**64 - 2, 2**64 - 1, dtype="uint64", device=DEVICE), np.uint64([2**64 - 2]))
    assert_same(xp.arange(1, 1.3, 0.1, device=DEVICE), np.arange(1, 1.3, 0.1))
    assert_same(xp.linspace(0, 2j, 4, endpoint=False, device=DEVICE), [0, 0.5j, 1j, 1.5j])
    assert_same(xp.linspace(-1, 0, 3, dtype=int, device=DEVICE), [-1, -1, 0])
    with pytest.raises(OverflowError, match="299 is out of range for uint8"):
        xp.arange(300, dtype="uint8")


@pytest.mark.parametrize("indexing", ["xy", "ij"])
def test_meshgrid(indexing):
    vectors = [np.arange(n) for n in (2, 3, 4)]
    grids = xp.meshgrid(*map(ours, vectors), indexing=indexing)
    for got, expected in zip(grids, np.meshgrid(*vectors, indexing=indexing), strict=True):
        assert_same(got, expected)


@given(twins(ORDERED, min_rank=1), st.data())
def test_sorting(x, data):
    axis = data.draw(axis_of(x.numpy))
    assert_same(xp.sort(x.ndium, axis=axis), np.sort(x.numpy, axis))
    assert_same(xp.argsort(x.ndium, axis=axis), np.argsort(x.numpy, axis, stable=True))
    backwards = np.flip(np.argsort(np.flip(x.numpy, axis), axis, stable=True), axis)
    assert_same(xp.argsort(x.ndium, axis=axis, descending=True), x.numpy.shape[axis] - 1 - backwards)


@given(twins(ORDERED), st.sampled_from(["left", "right"]), st.data())
def test_searching(x, side, data):
    values, table = data.draw(twins([x.numpy.dtype])), np.sort(x.numpy, axis=None)
    assert_same(
        xp.searchsorted(ours(table), values.ndium, side=side), np.searchsorted(table, values.numpy, side)
    )
    assert_same(xp.isin(values.ndium, x.ndium), np.isin(values.numpy, x.numpy))
    for got, expected in zip(xp.nonzero(x.ndium[None]), np.nonzero(x.numpy[None]), strict=True):
        assert_same(got, expected)


@given(twins(edges=False))
def test_unique(x):
    for got, expected in zip(xp.unique_all(x.ndium), np.unique(x.numpy, True, True, True), strict=True):
        assert_same(got, expected)


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("count", [0, 1, 7, 100])
def test_a_few_searches_in_a_long_row_that_is_not_ready(side, count):
    rng, n = np.random.default_rng(count), 100_003
    row = np.sort(np.r_[rng.integers(0, 5000, n - 3), [np.nan] * 3])
    values = rng.choice([*row[::997], 0.5, 2500.5, -1, 4999, 6000, np.nan], count).reshape(count, 1)
    mixed = rng.permutation(row)
    for x, options in [
        (ours(np.c_[row, row])[:, 0], {}),
        (ours(row[::-1])[::-1], {}),
        (ours(row, "float32"), {}),
        (ours(mixed), {"sorter": ours(np.argsort(mixed))}),
    ]:
        assert_same(
            xp.searchsorted(x, ours(values), side=side, **options), np.searchsorted(row, values, side)
        )


def test_a_search_in_a_row_too_long_to_copy():
    x = xp.broadcast_to(ours(3, "int8"), (2**50,))
    assert xp.searchsorted(x, ours([2.5, 3, 3.5])).tolist() == [0, 0, 2**50]
    assert xp.searchsorted(x, 3, side="right", sorter=xp.broadcast_to(ours(0), x.shape)) == 2**50


def test_a_number_beyond_the_type_is_searched_for_exactly():
    x = ours([0, 255], "uint8")
    assert [xp.searchsorted(x, n).item() for n in (-1, 256)] == [0, 2]
    assert not xp.isin(256, x)


@given(twins(edges=False, min_rank=1, max_rank=3), st.data())
def test_products(x, data):
    assume(x.numpy.dtype != "float16")
    a, inner = x.numpy, x.numpy.shape[-1]
    b = data.draw(twins([a.dtype], shape=(inner, data.draw(COUNTS)), edges=False))
    assert_same(x.ndium @ b.ndium, a @ b.numpy)
    if a.dtype != bool:
        assert_same(xp.tensordot(b.ndium, x.ndium, axes=([0], [-1])), np.tensordot(b.numpy, a, ([0], [-1])))
        assert_same(xp.vecdot(x.ndium[..., None, :], b.ndium.T), np.vecdot(a[..., None, :], b.numpy.T))
        u, v = (data.draw(twins([a.dtype], shape=shape, edges=False)) for shape in [(2, 3, 4), (3, 1)])
        assert_same(xp.linalg.cross(u.ndium, v.ndium, axis=-2), np.linalg.cross(u.numpy, v.numpy, axis=-2))


@pytest.mark.parametrize("side", ["left", "right"])
def test_signed_and_unsigned_integers_are_searched_exactly(side):
    signed, unsigned = (
        [-(2**63), -1, 2**62, 2**62 + 1, 2**63 - 1],
        [0, 2**62 + 1, 2**62 + 2, 2**63, 2**64 - 1],
    )
    both = [ours(np.asarray(signed, "int64")), ours(np.asarray(unsigned, "uint64"))]
    for x, y in (both, both[::-1]):
        places = [getattr(bisect, f"bisect_{side}")(x.tolist(), value) for value in y.tolist()]
        assert xp.searchsorted(x, y, side=side).tolist() == places
        assert xp.isin(x, y).tolist() == [value in y.tolist() for value in x.tolist()]
