"""Combining by index, by segment and by bin; padding and its like. All against NumPy."""

import ndium as xp
import numpy as np
import pytest
from hypothesis import assume, given, strategies as st
from support import ALL, DEVICE, assert_close, assert_same, axis_of, host_only, narrower, ours, theirs, twins

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

UFUNCS = {"add": np.add, "multiply": np.multiply, "min": np.minimum, "max": np.maximum}
TYPES = ["bool", "int8", "uint64", "float32", "float64", "complex128"]


@st.composite
def keys(draw, shape):
    """Slices, positions, a mask, and arrays of positions that repeat."""
    rng, count = np.random.default_rng(draw(st.integers(0, 999))), draw(st.sampled_from([0, 1, 3, 40]))
    if draw(st.integers(0, 5)) == 0:
        return (rng.random(shape[:1]) < 0.5,)
    kinds = [
        lambda n: slice(None, None, -1),
        lambda n: n - 1,
        lambda n: rng.integers(-n, n, count),
        lambda n: rng.integers(n, size=(2, 1)),
    ]
    return tuple(draw(st.sampled_from(kinds))(extent) for extent in shape[: draw(st.integers(1, len(shape)))])


@pytest.mark.parametrize("name", UFUNCS)
@given(twins(TYPES, edges=False, min_rank=1, max_rank=3, least=1), st.data())
def test_scatter(name, x, data):
    assume(x.numpy.dtype.kind != "c" or name in ("add", "multiply"))
    key = data.draw(keys(x.numpy.shape))
    values = data.draw(
        twins([x.numpy.dtype], data.draw(narrower(x.numpy[key].shape)), edges=name in ("min", "max"))
    )
    expected = x.numpy.astype("f8" if x.numpy.dtype == "f4" else x.numpy.dtype)
    UFUNCS[name].at(expected, key, values.numpy)
    getattr(xp, f"scatter_{name}")(x.ndium, tuple(ours(i) if np.ndim(i) else i for i in key), values.ndium)
    assert_close(x.ndium, expected.astype(x.numpy.dtype), 256)


def test_what_is_not_chosen_keeps_its_bits_and_the_values_may_overlap():
    x = ours([-0.0, 1.0, 2.0])
    xp.scatter_add(x, [1, 2, 1], x)
    assert theirs(x).tobytes() == np.array([-0.0, 3.0, 3.0]).tobytes()
    z = ours([complex(np.inf, 1), 2])
    xp.scatter_multiply(z, [1], 1j)
    assert_same(z, [complex(np.inf, 1), 2j])


def test_a_bad_scatter_writes_nothing():
    x = ours([[1, 2], [3, 4]])
    with pytest.raises(IndexError, match="scatter_add: index 2 is out of range for axis 1"):
        xp.scatter_add(x, ([0, 1], [0, 2]), 1)
    with pytest.raises(ValueError, match="do not broadcast"):
        xp.scatter_max(x, [0], [1, 2, 3])
    with pytest.raises(TypeError, match="scatter_add"):
        xp.scatter_add(x, [0], 0.5)
    assert_same(x, [[1, 2], [3, 4]])


@pytest.mark.parametrize("name", ["sum", "prod", "mean", "min", "max"])
@given(twins(TYPES, edges=False, min_rank=1, max_rank=3), st.integers(1, 9))
def test_segments(name, x, count):
    assume(x.numpy.dtype.kind != "c" or name not in ("min", "max"))
    ids, kind, options = (
        np.random.default_rng(count).integers(count, size=len(x.numpy)),
        x.numpy.dtype.kind,
        {},
    )
    if name in ("min", "max"):
        limits = (
            (False, True)
            if kind == "b"
            else (-np.inf, np.inf)
            if kind == "f"
            else (np.iinfo(x.numpy.dtype).min, np.iinfo(x.numpy.dtype).max)
        )
        options = {"initial": limits[name == "min"]}
    expected = np.array([getattr(np, name)(x.numpy[ids == i], axis=0, **options) for i in range(count)])
    assert_close(getattr(xp, f"segment_{name}")(x.ndium, ours(ids), count), expected, 64, 9)


@host_only
def test_long_segments_do_not_stall_and_are_shared_among_threads():
    ids = np.arange(2**25 + 2, dtype="i8") % 2
    assert_same(
        xp.segment_sum(xp.broadcast_to(ours(1, "f4"), ids.shape), xp.asarray(ids * 0)),
        np.float32([2**25 + 2]),
    )
    values = np.random.default_rng(0).normal(size=400_000)
    assert_same(xp.segment_max(ours(values), ours(ids[:400_000])), values.reshape(-1, 2).max(0))


def test_bincount():
    numbers, weights = np.random.default_rng(0).integers(9, size=200).astype("u1"), np.arange(200, dtype="f4")
    assert_same(xp.bincount(ours(numbers), minlength=12), np.bincount(numbers, minlength=12))
    assert_same(xp.bincount(ours(numbers), ours(weights)), np.bincount(numbers, weights))
    assert_same(xp.bincount(xp.asarray([], device=DEVICE), minlength=2), [0, 0])


@given(
    twins(["int16", "float64"], edges=False),
    st.sampled_from([1, 7, [-3, -1, -1, 0.5, 2]]),
    st.sampled_from([None, (-2, 3)]),
)
def test_histogram(x, bins, range_):
    for weights, density in [(None, False), (x, False), (None, True)]:
        own, other = (
            (None, None) if weights is None else (weights.ndium.astype("float64"), weights.numpy.astype("f8"))
        )
        counts, edges = xp.histogram(x.ndium, bins, range_, weights=own, density=density)
        assert_close(edges, np.histogram_bin_edges(x.numpy, bins, range_).astype("f8"), scale=9)
        assert_close(counts, np.histogram(x.numpy, theirs(edges), weights=other, density=density)[0])


def test_a_histogram_leaves_out_what_is_in_no_bin():
    assert_same(xp.histogram(ours([np.nan, -np.inf, 0, 1, 2, np.inf]), 2, (0, 2))[0], [1, 2])


@given(
    twins(ALL, min_rank=1, max_rank=3),
    st.sampled_from(["constant", "edge", "reflect", "symmetric", "wrap"]),
    st.data(),
)
def test_pad(x, mode, data):
    assume(mode == "constant" or x.numpy.size)
    pair = st.tuples(st.integers(0, 12), st.integers(0, 12))
    widths = data.draw(st.integers(0, 3) | pair | st.tuples(*[pair] * x.numpy.ndim))
    options = {"constant_values": 1} if mode == "constant" else {}
    assert_same(xp.pad(x.ndium, widths, mode, **options), np.pad(x.numpy, widths, mode, **options))


@given(twins(["int16"], min_rank=2, least=1), st.data())
def test_views(x, data):
    axis, turns = data.draw(axis_of(x.numpy)), data.draw(st.integers(-5, 5))
    assert_same(xp.rot90(x.ndium, turns, (-1, 0)), np.rot90(x.numpy, turns, (-1, 0)))
    for cuts in (3, [1, -1, 90]):
        for got, expected in zip(
            xp.array_split(x.ndium, cuts, axis), np.array_split(x.numpy, cuts, axis), strict=True
        ):
            assert_same(got, expected)
    sizes = (1, data.draw(st.integers(1, x.numpy.shape[axis])))
    expected = np.lib.stride_tricks.sliding_window_view(x.numpy, sizes, (0, axis))
    assert_same(xp.sliding_window_view(x.ndium, sizes, (0, axis)), expected)


def test_diagonals_labels_and_coordinates():
    x = np.arange(24).reshape(2, 3, 4)
    assert_same(xp.diag(ours([1, 2]), -2), np.diag([1, 2], -2))
    assert_same(xp.diag(ours(x[0]), 1), np.diag(x[0], 1))
    assert_same(xp.one_hot(ours([[2], [0]], "u1"), dtype="int8"), np.int8([[[0, 0, 1]], [[1, 0, 0]]]))
    assert_same(xp.gather_nd(ours(x), [[[1, -1], [0, 1]]]), x[[[1, 0]], [[-1, 1]]])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (
            lambda x: xp.segment_sum(x, [0, 1, 5], 3),
            r"segment_sum: the number 5 is out of range: they must be in 0\.\.3",
        ),
        (lambda x: xp.segment_sum(x, [0, 1]), "one number for each"),
        (lambda x: xp.bincount(-x), "bincount: the number -2 is out of range"),
        (lambda x: xp.one_hot(x, 2), "one_hot: the number 2 is out of range"),
        (lambda x: xp.gather_nd(x, [[3]]), "gather_nd: index 3 is out of range"),
        (lambda x: xp.histogram(x * np.nan), "not a finite range"),
        (lambda x: xp.histogram(x, [2, 1]), "must ascend"),
        (lambda x: xp.pad(x, -1), "cannot be negative"),
        (lambda x: xp.pad(x[:0], 1, "edge"), "only be padded with a constant"),
        (lambda x: xp.split(x, 2), "2 equal pieces"),
        (lambda x: xp.sliding_window_view(x, 4), "do not fit"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises((ValueError, IndexError), match=message):
        mistake(ours([0, 1, 2]))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_a_value_on_an_edge_goes_in_the_bin_that_starts_there(dtype):
    tenths = ours((np.arange(11) / 10).astype(dtype))
    assert theirs(xp.histogram(tenths[5:8:2], 2, (0.5, 0.7))[0]).tolist() == [1, 1]
    counts = theirs(xp.histogram(tenths, 10, (0, 1))[0])
    assert counts.tolist() == np.histogram(theirs(tenths), 10, (0, 1))[0].tolist()


def test_bins_have_a_width_and_a_density_at_any_scale():
    assert float(xp.histogram(ours(np.float16([1, 2])), 5000)[1][1]) == 1.0002
    with pytest.raises(ValueError, match="too narrow"):
        xp.histogram(ours(np.array([1e16, 1e16 + 2])), 10, (1e16, 1e16 + 2))
    heavy = xp.histogram(ours(np.float16([0, 1, 2])), 2, density=True, weights=ours(np.float16([4e4] * 3)))
    np.testing.assert_allclose(theirs(heavy[0]), [1 / 3, 2 / 3])
