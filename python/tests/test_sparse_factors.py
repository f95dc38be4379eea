"""Sparse factorisations and triangular systems, judged by NumPy's residuals and dense solutions."""

import multiprocessing
import os
import pickle
from pathlib import Path

import ndium as xp
import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg
from ndium import sparse
from ndium.exceptions import LinAlgError
from ndium.sparse.linalg import cholesky, factorized, qr, splu, spsolve, spsolve_triangular
from support import DEVICE, host_only, ours, theirs

each_kind = pytest.mark.parametrize("factor", [cholesky, splu, qr])
FORMATS = [sparse.coo_array, sparse.csr_array, sparse.csc_array]


def laplacian(side, axes, closed=False):
    """Of a grid. A closed one lets nothing out at its edges, and is singular."""
    ends = np.r_[1.0, np.full(side - 2, 2.0), 1.0] if closed else 2.0
    a = line = scipy.sparse.diags_array([-1.0, ends, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    for _ in range(axes - 1):
        a = scipy.sparse.kronsum(a, line)
    return a.tocsr()


def draw(rng, shape, dtype):
    x = rng.normal(size=shape)
    return (x + 1j * rng.normal(size=shape) if "complex" in dtype else x).astype(dtype)


def scattered(rng, shape, dtype, per_line):
    """A matrix of full rank, with no diagonal to speak of."""
    a = draw(rng, shape, dtype) * (rng.random(shape) < per_line / max(shape))
    a[tuple(rng.permutation(extent)[: min(shape)] for extent in shape)] += 2 * per_line
    return a


def residual(a, x, b):
    return np.linalg.norm(b - a @ theirs(x)) / np.linalg.norm(b)


@host_only
@each_kind
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64", "complex128"])
def test_square_systems(factor, dtype):
    rng = np.random.default_rng(0)
    for make, (n, per_line) in zip(
        FORMATS * 2, [(1, 1), (2, 1), (9, 3), (60, 2), (250, 1), (250, 8)], strict=True
    ):
        a = scattered(rng, (n, n), dtype, per_line)
        if factor is cholesky:
            a = a @ a.conj().T
        factors, wide = factor(make(a)), a.astype(complex)
        for trans, system in {"N": wide, "T": wide.T, "H": wide.conj().T}.items():
            for b in (draw(rng, n, dtype), draw(rng, (70, n), dtype).T[::-1]):
                x = factors.solve(b, trans)
                assert (x.shape, x.dtype) == (b.shape, xp.DType(dtype))
                assert residual(system, x, b.astype(complex)) < 30 * np.finfo(dtype).eps, (n, trans)


@host_only
@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_least_squares_and_shortest_solutions(dtype):
    rng = np.random.default_rng(1)
    for _ in range(25):
        a = scattered(rng, tuple(rng.integers(1, 260, 2)), dtype, rng.choice([1, 2, 4, 12]))
        factors = qr(sparse.csr_array(a))
        for trans, system in {"N": a, "H": a.conj().T}.items():
            b = draw(rng, (len(system), 3), dtype)
            np.testing.assert_allclose(
                theirs(factors.solve(b, trans)), np.linalg.lstsq(system, b)[0], atol=1e-12
            )


@host_only
def test_a_polynomial_fit_keeps_its_digits():
    a = np.vander(np.arange(21.0), 6)
    np.testing.assert_allclose(theirs(qr(a).solve(a.sum(axis=1))), 1, rtol=1e-8)


@host_only
@pytest.mark.parametrize(
    ("factor", "digits"), [(splu, 5), (splu, 12), (splu, 140), (qr, 5), (qr, 12), (qr, 140)]
)
def test_bad_scaling_costs_no_digits(factor, digits):
    rng = np.random.default_rng(2)
    for plain in (
        laplacian(12, 2).toarray(),
        laplacian(90, 1).toarray(),
        scattered(rng, (99, 99), "float64", 4),
    ):
        rows, columns = 10.0 ** rng.uniform(-digits, digits, (2, len(plain)))
        factors, x = factor(rows[:, None] * plain * columns), rng.uniform(1, 2, len(plain))
        np.testing.assert_allclose(theirs(factors.solve(rows * (plain @ x))) * columns, x, rtol=1e-10)
        np.testing.assert_allclose(theirs(factors.solve(columns * (x @ plain), "T")) * rows, x, rtol=1e-10)


@host_only
@each_kind
def test_the_ends_of_the_range(factor):
    plain, x = laplacian(5, 2).toarray(), np.arange(1.0, 26)
    for scale in (2.0**-1070, 1e-300, 2.0**1016):
        np.testing.assert_allclose(theirs(factor(plain * scale).solve(plain @ x * scale)), x, rtol=1e-13)
    sizes = 10.0 ** np.linspace(-150, 150, 25)
    found = factor(sizes[:, None] * plain * sizes).solve(sizes * (plain @ x))
    np.testing.assert_allclose(theirs(found) * sizes, x, rtol=1e-12)
    for dtype, tiny in [("float64", 1e-300), ("float32", 1e-30)]:
        with pytest.raises(LinAlgError, match="too large"):
            factor(np.array([[tiny]], dtype)).solve(np.array([1 / tiny], dtype))


@host_only
@each_kind
def test_singular_matrices_are_refused(factor):
    rng = np.random.default_rng(3)
    thin = scattered(rng, (80, 79), "float64", 3)
    singular = [
        [[0.0]],
        [[1.0, 1.0], [1.0, 1.0]],
        np.diag([1.0, 0.0, 2.0]),
        [[1.0, 1.0, 1.0], [1.0, 0.0, 0.0], [1.0, 0.0, 0.0]],
        sparse.csr_array(([1.0, 0.0], ([0, 1], [0, 1]))),
        sparse.coo_array(([1.0], ([5], [5])), shape=(2**40, 2**40)),
        thin @ thin.T,
        *(0.1 * laplacian(side, axes, closed=True) for side, axes in [(5000, 1), (60, 2), (11, 3)]),
    ]
    for a in singular:
        with pytest.raises(LinAlgError, match=r"singular|not positive definite"):
            factors = factor(a)
            factors.solve(rng.uniform(1, 2, factors.shape[0]))


@host_only
@pytest.mark.parametrize("solve", [spsolve, lambda a, b: splu(a).solve(b), lambda a, b: qr(a).solve(b)])
def test_a_singular_system_is_solved_if_its_right_side_can_be_met(solve):
    rng = np.random.default_rng(8)
    incidence = scipy.sparse.triu(laplacian(30, 2), 1).tocoo()
    weights = scipy.sparse.coo_array((rng.uniform(1, 2, incidence.nnz), incidence.coords), incidence.shape)
    a = scipy.sparse.diags_array((weights + weights.T).sum(axis=0)) - weights - weights.T
    sources = rng.normal(size=900)
    sources -= sources.mean()
    assert residual(a, solve(a, sources), sources) < 1e-10
    with pytest.raises(LinAlgError, match="singular"):
        solve(a, sources + 0.01)


@host_only
@pytest.mark.parametrize("factor", [splu, qr])
def test_units_do_not_drift_across_a_large_grid(factor):
    rng, plain = np.random.default_rng(9), laplacian(150, 2)
    rows, columns = 10.0 ** rng.uniform(-40, 40, (2, plain.shape[0]))
    factors = factor(scipy.sparse.diags_array(rows) @ plain @ scipy.sparse.diags_array(columns))
    dense = rng.uniform(1, 2, len(rows))
    for x in (dense, np.where(np.arange(len(rows)) == 777, dense, 0)):
        np.testing.assert_allclose(theirs(factors.solve(rows * (plain @ x))) * columns, x, atol=1e-10)


@host_only
def test_zeros_in_the_solution_of_a_badly_scaled_system():
    rng = np.random.default_rng(11)
    for _ in range(200):
        plain, (rows, columns) = (
            scattered(rng, (30, 30), "float64", 2.5),
            10.0 ** rng.uniform(-20, 20, (2, 30)),
        )
        inverse = theirs(splu(rows[:, None] * plain * columns).solve(np.eye(30)))
        np.testing.assert_allclose(columns[:, None] * inverse * rows @ plain, np.eye(30), atol=1e-7)


@host_only
@pytest.mark.parametrize("factor", [splu, qr])
def test_the_units_of_unknowns_do_not_make_a_matrix_singular(factor):
    rng = np.random.default_rng(10)
    for n in rng.integers(3, 20, 200):
        plain, units = scattered(rng, (n, n), "float64", 1.5), 10.0 ** rng.uniform(-40, 40, n)
        np.testing.assert_allclose(
            theirs(factor(plain * units).solve(plain.sum(axis=1))) * units, 1, rtol=1e-6
        )


@host_only
@pytest.mark.parametrize("offset", [-1, 1])
def test_a_long_chain_of_growing_rows_is_judged_quickly(offset):
    """Matching its columns in their own order takes minutes."""

    def chain(growth):
        return scipy.sparse.diags_array([1.0, -growth], offsets=[0, offset], shape=(100_000, 100_000))

    with pytest.raises(LinAlgError, match="singular"):
        splu(chain(2.0))
    a, b = chain(1.001), np.ones(100_000)
    expected = scipy.sparse.linalg.spsolve_triangular(a.tocsr(), b, lower=offset < 0)
    np.testing.assert_allclose(theirs(splu(a).solve(b)), expected, rtol=1e-9)


@host_only
def test_dependent_columns_and_rows_are_refused():
    a = scattered(np.random.default_rng(4), (300, 40), "float64", 30)
    for last in (0, a[:, 7], 0.3 * a[:, 1] - 0.7 * a[:, 2]):
        a[:, -1] = last
        for system in (a, a.T):
            with pytest.raises(LinAlgError, match="singular"):
                qr(system)


@host_only
def test_a_dense_row_and_column_do_not_fill_the_factors():
    inner = laplacian(300, 2, closed=True)
    border = np.ones((inner.shape[0], 1))
    a = scipy.sparse.block_array([[inner, border], [border.T, None]])
    b = a @ np.random.default_rng(5).normal(size=a.shape[0])
    assert residual(a, spsolve(a, b), b) < 1e-13


@host_only
def test_cholesky_takes_only_what_is_hermitian_and_definite():
    for a in ([[2.0, 0.0], [1.0, 2.0]], [[2.0, 1j], [1j, 2.0]], [[2 + 1j]]):
        with pytest.raises(ValueError, match="not symmetric or Hermitian"):
            cholesky(a)
        assert residual(np.array(a), spsolve(a, np.ones(len(a))), np.ones(len(a))) < 1e-15
    for a in ([[1.0, 2.0], [2.0, 1.0]], [[-1.0, 0.0], [0.0, 1.0]], [[0.0, 1.0], [1.0, 0.0]]):
        with pytest.raises(LinAlgError, match="not positive definite"):
            cholesky(a)
        assert residual(np.array(a), factorized(a)([1, 2]), np.array([1, 2])) < 1e-15
    np.testing.assert_allclose(
        theirs(cholesky([[2.0, 0.1 + 0.2], [0.3, 2.0]]).solve([2.3, 2.3])), 1, rtol=1e-15
    )


@host_only
@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize(
    "solve", [spsolve, spsolve_triangular, lambda a, b: cholesky(a).solve(b), lambda a, b: qr(a).solve(b)]
)
def test_what_is_not_finite_is_refused(solve, bad):
    for a in ([[bad, 0.0], [0.0, 1.0]], [[1.0, bad], [bad, 1.0]]):
        with pytest.raises(LinAlgError, match="the matrix holds NaN or infinity"):
            solve(a, [0.0, 1.0])
    with pytest.raises(ValueError, match="the right side holds NaN or infinity"):
        solve(np.eye(2), [bad, 1.0])


@host_only
@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex128"])
@pytest.mark.parametrize("lower", [True, False])
@pytest.mark.parametrize("unit", [True, False])
def test_triangular_systems(dtype, lower, unit):
    rng = np.random.default_rng(6)
    for make in FORMATS:
        a = draw(rng, (30, 30), dtype) * (rng.random((30, 30)) < 0.2) / 4
        np.fill_diagonal(a, np.arange(30) % 2 if unit else 2)
        read = (np.tril(a, -1) if lower else np.triu(a, 1)).astype(complex) + np.eye(30) * (1 if unit else 2)
        a[(0, -1) if lower else (-1, 0)] = np.nan
        for b in (draw(rng, 60, dtype)[::2], draw(rng, (5, 30), dtype).T):
            x = spsolve_triangular(make(a), b, lower=lower, unit_diagonal=unit)
            assert x.dtype == xp.DType(dtype)
            assert residual(read, x, b.astype(complex)) < 4 * np.finfo(dtype).eps


@host_only
def test_a_triangle_that_cannot_be_solved():
    with pytest.raises(LinAlgError, match="singular"):
        spsolve_triangular([[1.0, 5.0], [2.0, 0.0]], [1.0, 1.0])
    with pytest.raises(LinAlgError, match="too large"):
        spsolve_triangular([[1e-300, np.nan], [0.0, 1.0]], [1e300, 1.0])


@host_only
def test_the_shapes_and_types_are_scipys():
    a, b = laplacian(4, 1).tocsc(), np.arange(8.0).reshape(4, 2)
    for right in (b, b[:, 0], b[:, :1], b * 1j + 1, b.astype(int), scipy.sparse.csc_array(b[:, :1])):
        x, expected = theirs(spsolve(a, right, "COLAMD")), scipy.sparse.linalg.spsolve(a, right)
        np.testing.assert_allclose(x, expected, rtol=1e-14, strict=True)
    inverse = spsolve(a, sparse.eye_array(4, format="csr"))
    assert inverse.format == "csr"
    np.testing.assert_allclose(theirs(inverse.toarray()), np.linalg.inv(a.toarray()), rtol=1e-14)
    halves = spsolve(2 * sparse.eye_array(3000), sparse.eye_array(3000))
    assert (halves.nnz, float(halves.diagonal().sum())) == (3000, pytest.approx(1500, rel=1e-15))
    assert splu(a).solve(b[:, :0]).shape == (4, 0)
    assert spsolve(np.zeros((0, 0)), []).shape == (0,)
    assert theirs(qr(np.zeros((0, 2))).solve([])).tolist() == [0, 0]


@host_only
@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: splu(np.ones((2, 3))), "splu: the matrix must be square"),
        (lambda: spsolve_triangular(np.ones((2, 3)), [1, 2]), "must be square"),
        (lambda: spsolve(np.eye(2), [1, 2, 3]), r"spsolve: .* \[2, 2\] and \[3\]"),
        (lambda: spsolve(np.eye(2), 1), "the operands must be"),
        (lambda: qr(np.eye(3, 2)).solve([1, 2]), r"\[3, 2\] and \[2\]"),
        (lambda: splu(np.eye(2)).solve(np.ones((2, 2, 2))), "the operands must be"),
        (lambda: splu(np.eye(2)).solve([1, 2], "C"), "trans must be"),
        (lambda: splu(np.eye(2), "best"), "permc_spec must be"),
    ],
)
def test_a_mistake_names_its_cause(mistake, cause):
    with pytest.raises(ValueError, match=cause):
        mistake()


@pytest.mark.skipif(DEVICE == "cpu", reason="needs a GPU")
def test_a_gpu_names_the_remedy():
    a, b = sparse.csr_array(ours(np.eye(2))), ours([1.0, 2.0])
    for attempt in (lambda: spsolve(a, b), lambda: spsolve_triangular(a, b), lambda: qr(a)):
        with pytest.raises(TypeError, match="to the CPU with `to_device`"):
            attempt()
    with pytest.raises(ValueError, match="move one with `to_device`"):
        splu(a.to_device("cpu")).solve(b)


def solve_a_large_cube():
    a = laplacian(34, 3)
    b = np.ones(a.shape[0])
    assert residual(a, cholesky(a).solve(b), b) < 1e-13


@host_only
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_threaded_factorisation_works_in_a_forked_child():
    solve_a_large_cube()
    child = multiprocessing.get_context("fork").Process(target=solve_a_large_cube, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


@host_only
@pytest.mark.skipif("NDIUM_TEST_DATA" not in os.environ, reason="NDIUM_TEST_DATA is not set")
def test_matrices_from_other_software():
    solved = []
    for path in sorted(Path(os.environ["NDIUM_TEST_DATA"]).glob("mtx/*.mtx")):
        a = sparse.csc_array(sparse.mmread(path))
        dense = theirs(a.toarray())
        if not np.isfinite(dense).all() or np.linalg.matrix_rank(dense) < min(a.shape):
            with pytest.raises(LinAlgError):
                qr(a)
            continue
        b = dense @ np.random.default_rng(7).normal(size=a.shape[1])
        solvers = [qr(a).solve, *([splu(a).solve, factorized(a)] if len(set(a.shape)) == 1 else [])]
        assert max(residual(dense, solve(b), b) for solve in solvers) < 1e-10, path.name
        solved.append(path.stem)
    assert {"494_bus", "ash219", "hilbert10", "lpi_galenet", "west0479", "young1c"} <= set(solved)


@host_only
@each_kind
def test_a_matrix_that_is_singular_in_single_precision_is_refused(factor):
    weights = np.random.default_rng(0).random(9) + 0.1
    chain = np.diag(np.r_[weights, 0] + np.r_[0, weights]) - np.diag(weights, 1) - np.diag(weights, -1)
    with pytest.raises(LinAlgError):
        factor(sparse.csr_array(chain.astype("f4"))).solve(xp.ones(10, dtype=xp.float32))
    chain[0, 0] += 0.01
    x = factor(sparse.csr_array(chain.astype("f4"))).solve(xp.ones(10, dtype=xp.float32))
    np.testing.assert_allclose(chain @ theirs(x), 1, rtol=1e-2)


@host_only
@each_kind
def test_factors_can_be_pickled(factor):
    a, b = laplacian(4, 2), np.arange(16.0)
    for solve in (pickle.loads(pickle.dumps(factor(a))).solve, pickle.loads(pickle.dumps(factorized(a)))):
        np.testing.assert_allclose(a @ theirs(solve(b)), b, atol=1e-12)
