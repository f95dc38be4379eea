"""Sparse matrices, against the dense result and SciPy."""

import ctypes
import pickle

import ndium as xp
import numpy as np
import pytest
import scipy.sparse
from hypothesis import given, strategies as st
from ndium import sparse
from support import DEVICE, assert_same, host_only, ours, sample, theirs, twins

FORMATS = ["coo", "csr", "csc"]
CLASSES = [sparse.coo_array, sparse.csr_array, sparse.csc_array]
extents = st.sampled_from([0, 1, 2, 3, 7, 40])
dtypes = st.sampled_from(["float32", "float64", "complex64", "complex128"])


@st.composite
def matrices(draw, dtype, rows=None, columns=None):
    """Unsorted triplets with repeats and zeros, and their dense sum. Eighths add and multiply exactly."""
    shape = tuple(draw(extents) if n is None else n for n in (rows, columns))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    count = draw(st.sampled_from([0, 1, 5, 60])) * (0 not in shape)
    index = draw(st.sampled_from(["int32", "int64", "uint8"]))
    positions = tuple(rng.integers(0, max(n, 1), count).astype(index) for n in shape)
    values, dense = sample(rng, count, dtype, edges=False), np.zeros(shape, dtype)
    np.add.at(dense, positions, values)
    return draw(st.sampled_from(CLASSES))((ours(values), tuple(map(ours, positions))), shape=shape), dense


def assert_holds(a, dense):
    """The elements are right, and so is the structure that SciPy checks."""
    assert_same(a.toarray(), dense)
    copy = a.to_scipy()
    assert copy.format == a.format
    if a.format != "coo":
        copy.check_format()
        assert copy.has_canonical_format
    np.testing.assert_array_equal(copy.toarray(), dense, strict=True)


@given(st.data(), dtypes)
def test_every_form_has_the_same_elements(data, dtype):
    a, dense = data.draw(matrices(dtype))
    for make in CLASSES:
        assert_holds(make(a), dense)
        assert_holds(make(a).T, dense.T)
        assert_holds(make(ours(dense)), dense)
    assert a.pruned().nnz == np.count_nonzero(dense)
    assert_holds(pickle.loads(pickle.dumps(a)).to_device(DEVICE), dense)


@given(st.data(), dtypes, st.sampled_from([(), (1,), (3,), (37,)]))
def test_products_with_dense_operands_of_any_stride(data, dtype, width):
    a, dense = data.draw(matrices(dtype))
    right = data.draw(twins([dtype], (a.shape[1], *width), edges=False))
    left = data.draw(twins([dtype], (*width, a.shape[0]), edges=False))
    assert_same(a @ right.ndium, dense @ right.numpy)
    assert_same(left.ndium @ a, left.numpy @ dense)
    out = data.draw(twins([dtype], (a.shape[1], *width), edges=False))
    sparse.gemm(2, xp.blas.Adjoint(a), left.ndium.T, -0.5, out.ndium)
    assert_same(out.ndium, 2 * (dense.conj().T @ left.numpy.T) - 0.5 * out.numpy)


@given(st.data(), dtypes)
def test_arithmetic_of_two_sparse_matrices(data, dtype):
    a, x = data.draw(matrices(dtype))
    b, y = data.draw(matrices(dtype, *a.shape))
    c, z = data.draw(matrices(dtype, a.shape[1]))
    for got, expected in [(a + b, x + y), (a - b, x - y), (a * b, x * y), (a @ c, x @ z), (a / 4, x / 4)]:
        assert got.format == a.format
        assert_holds(got, expected)
    assert_holds(sparse.kron(a, c[:3]), np.kron(x, z[:3]))
    assert_holds(a * ours(y), x * y)
    assert_holds(ours(y) * a, x * y)
    assert_same(ours(y) - a, y - x)


@given(st.data(), dtypes, st.integers(-8, 8), st.slices(7), st.slices(7))
def test_selections_and_sums(data, dtype, k, rows, columns):
    a, dense = data.draw(matrices(dtype, 7))
    chosen = data.draw(st.lists(st.integers(-7, 6), max_size=9))
    assert_holds(a[rows, columns], dense[rows, columns])
    assert_holds(a[chosen], dense[chosen])
    assert_holds(a.T[:, chosen], dense.T[:, chosen])
    assert_same(a[-2], dense[-2])
    assert_same(a.diagonal(k), dense.diagonal(k))
    for axis in (None, 0, 1):
        assert_same(a.sum(axis), dense.sum(axis))


@pytest.mark.parametrize("format", [*FORMATS, "dia", "bsr", "lil", "dok"])
def test_scipys_matrices_are_taken_as_they_are(format):
    a = scipy.sparse.random_array((6, 8), density=0.3, rng=1, format=format)
    assert_holds(sparse.csr_array(a, device=DEVICE), a.toarray())


@host_only
def test_scipys_matrix_on_the_left_is_refused_with_a_remedy():
    left, a = scipy.sparse.csr_array([[1.0, 2.0]]), sparse.csr_array([[3.0], [4.0]])
    with pytest.raises(TypeError, match="to_scipy"):
        left @ a
    assert (left @ a.to_scipy()).toarray() == 11


def test_compressed_rows_may_be_unsorted_and_repeat_a_column():
    parts = ours([1.0, 2.0, 4.0, 8.0]), ours([2, 0, 2, 1]), ours([0, 3, 3, 4])
    assert_holds(sparse.csr_array(parts), np.array([[2.0, 0, 5], [0, 0, 0], [0, 8, 0]]))


@pytest.mark.parametrize("offsets", [[3], [-2, -1], [-4, 0, 1, 4], [-(2**39), 0, 2**39]])
def test_the_entries_of_a_huge_band_are_sorted(offsets):
    rng = np.random.default_rng(0)
    row = 2**39 + rng.integers(0, 9, 60)
    col = row + rng.choice(offsets, 60)
    a = sparse.coo_array((ours(np.ones(60)), (ours(row), ours(col))), shape=(2**41, 2**41))
    positions, counts = np.unique([row, col], axis=1, return_counts=True)
    assert [theirs(x).tolist() for x in (a.row, a.col, a.data)] == [*positions.tolist(), counts.tolist()]


def test_diagonals():
    a = sparse.diags_array([-1, [2, 3, 4], -5], offsets=[-1, 0, 2], shape=(3, 4), device=DEVICE)
    assert_holds(a, np.array([[2.0, 0, -5, 0], [-1, 3, 0, -5], [0, -1, 4, 0]]))
    assert_holds(sparse.eye_array(2, 3, k=1, device=DEVICE), np.eye(2, 3, 1))


def test_coordinates_are_wide_only_where_the_shape_needs_it():
    corner = 2**40 - 1
    a = sparse.coo_array((ours([3.0]), (ours([corner]), ours([5]))), shape=(2**40, 2**40))
    assert (theirs(a.row).tolist(), theirs(a.T.row).tolist()) == ([corner], [5])
    assert sparse.eye_array(3, device=DEVICE).indices.dtype == xp.int32


def test_the_structure_is_copied_in_and_cannot_be_changed():
    indices = ours([0, 1], "int32")
    a = sparse.csr_array((ours([1.0, 2.0]), indices, ours([0, 1, 2], "int32")))
    indices[0] = 1000
    for part in (a.indices, a.indptr):
        with pytest.raises(ValueError, match="read-only"):
            part[0] = 1000
    assert_holds(a, np.diag([1.0, 2.0]))


@pytest.mark.parametrize(
    ("indices", "starts", "error"),
    [
        ([0, 3], [0, 1, 2], IndexError),
        ([0, -1], [0, 1, 2], IndexError),
        ([0, 2**32], [0, 1, 2], IndexError),
        ([0, 1], [1, 1, 2], ValueError),
        ([0, 1], [0, 3, 2], ValueError),
        ([0, 1], [0, 1, 3], ValueError),
        ([0, 1], [0, -1, 2], ValueError),
        ([0, 1], [0, 2], ValueError),
        ([0], [0, 1, 2], ValueError),
        ([0.0, 1.0], [0, 1, 2], TypeError),
    ],
)
def test_a_bad_structure_is_refused(indices, starts, error):
    with pytest.raises(error):
        sparse.csr_array((ours([1.0, 2.0]), ours(indices), ours(starts)), shape=(2, 3))


def test_gemm_leaves_unread_what_the_blas_does():
    a, unread = sparse.csr_array(ours([[2j]])), ours([np.nan], complex)
    for beta in (0, 1, 3):
        c = ours([1 + 1j])
        sparse.gemm(0, a, unread, beta, c)
        assert_same(c, [beta * (1 + 1j)])
    c = ours([complex(np.inf, 1)])
    sparse.gemm(1, a, ours([1 + 0j]), 1, c)
    assert theirs(c).imag == 3


def test_a_repeated_truth_is_one():
    edges = scipy.sparse.coo_array(([True, True], ([0, 0], [0, 0])))
    assert_holds(sparse.csr_array(edges, device=DEVICE), np.ones((1, 1)))


def test_several_diagonals_need_their_offsets():
    with pytest.raises(ValueError, match="offsets"):
        sparse.diags_array([[1, 2], [3, 4]])


def test_a_difference_with_a_dense_matrix_has_plain_zeros():
    a = sparse.eye_array(2, device=DEVICE)
    assert not np.signbit(theirs(a - a.toarray())).any()


@host_only
@pytest.mark.parametrize("length", [8000, 3_000_000])
def test_long_rows_are_summed_pairwise(length):
    a = xp.sparse.csr_array(xp.full((2, length), 0.1, dtype=xp.float32))
    np.testing.assert_allclose(theirs(a.sum(1)), length / 10, rtol=1e-6)


@pytest.mark.parametrize("name", ["csr", "csc", "coo"])
def test_slices_of_every_step_along_both_axes(name):
    rng = np.random.default_rng(0)
    dense = rng.normal(size=(9, 7)) * (rng.random((9, 7)) < 0.3)
    a = getattr(xp.sparse, f"{name}_array")(ours(dense))
    keys = [slice(2, 6), slice(4, 5), slice(3, 3), slice(None, 3), slice(5, None), slice(1, None, 3)]
    for key in [*keys, slice(6, 0, -2), slice(None, None, -1), slice(9, None)]:
        for both in [(key, slice(None)), (slice(None), key), (key, slice(1, 4))]:
            assert (a[both].format, a[both].toarray().tolist()) == (name, dense[both].tolist())


@host_only
@pytest.mark.parametrize(("name", "spacing"), [("csr", 1), ("csc", 1), ("coo", 1), ("coo", 1000)])
def test_a_few_lines_take_no_memory_for_the_rest(name, spacing):
    n = 10**6
    places = xp.arange(n) * spacing
    a = getattr(xp.sparse, f"{name}_array")((xp.arange(float(n)), (places, places)), shape=(n * spacing,) * 2)
    pick = (lambda key, other: a[other, key]) if name == "csc" else (lambda key, other: a[key, other])
    # COO finds where its rows start the first time, and keeps that.
    pick(0, 0)
    xp.memory.reset_peak()
    assert pick(slice(5 * spacing, 8 * spacing), slice(None)).data.tolist() == [5, 6, 7]
    assert pick(slice(None, None, 400_000 * spacing), slice(1, None)).data.tolist() == [400_000, 800_000]
    assert pick([9 * spacing, -spacing], slice(None)).data.tolist() == [9, n - 1]
    assert (pick(7 * spacing, 7 * spacing), pick(7 * spacing, 0)) == (7, 0)
    used = xp.memory.statistics()
    assert used["peak_bytes"] == used["used_bytes"]


@host_only
def test_gemm_refuses_an_output_in_the_memory_of_its_matrix():
    a = xp.sparse.eye_array(2)
    values = np.asarray(a.data)
    writable = np.frombuffer((ctypes.c_double * 2).from_address(values.ctypes.data))
    with pytest.raises(ValueError, match="shares memory with the sparse matrix"):
        xp.sparse.gemm(1, a, xp.ones((2, 1)), 0, writable.reshape(2, 1))
