"""That each solver is wired to the right arguments. The Rust tests judge the solvers themselves."""

import ndium as xp
import numpy as np
import pytest
import scipy.linalg
from support import (
    assert_close,
    assert_same,
    host_only,
    ours,
    sample,
    theirs,
)

la = xp.linalg


@pytest.fixture(params=["float32", "float64", "complex128"])
def a(request):
    rng = np.random.default_rng(0)
    return (
        sample(rng, (2, 5, 5), request.param, edges=False)
        + 20 * np.eye(5, dtype=request.param)[[1, 0, 3, 4, 2]]
    )


def check(got, expected):
    assert_close(got, expected, 500, scale=np.abs(expected).max())


def adjoint(a):
    return a.conj().mT


@pytest.mark.parametrize(
    "name", ["inv", "det", "svdvals", "pinv", "matrix_rank", "cond", "matrix_norm", "trace", "norm"]
)
def test_like_numpy(name, a):
    check(getattr(la, name)(ours(a)), getattr(np.linalg, name)(a))


@pytest.mark.parametrize("order", ["fro", "nuc", 1, 2, np.inf, -1, -2, -np.inf])
def test_norms(order, a):
    check(la.norm(ours(a), order, (2, 0), True), np.linalg.norm(a, order, (2, 0), True))
    if not isinstance(order, str):
        check(la.norm(ours(a + 0.01), order, 1), np.linalg.norm(a + 0.01, order, 1))


def test_functions(a):
    check(la.expm(ours(a / 20)), scipy.linalg.expm(a / 20))
    check(la.matrix_power(ours(a), -3), np.linalg.matrix_power(a, -3))
    sign, size = la.slogdet(ours(a))
    check(sign * xp.exp(size), np.linalg.det(a))
    assert_same(la.matrix_rank(ours(a), rtol=ours([0.0, 1.0])), [5, 0])


def test_factors(a):
    tall = a[..., :3]
    for got, expected in zip(la.lu(ours(tall)), scipy.linalg.lu(tall), strict=True):
        check(got, expected)
    check(la.lu(ours(tall), permute_l=True)[0], scipy.linalg.lu(tall, permute_l=True)[0])
    assert la.lu(ours(a), p_indices=True)[0].tolist() == scipy.linalg.lu(a, p_indices=True)[0].tolist()
    for mode, width in (("reduced", 3), ("complete", 5)):
        q, r = la.qr(ours(tall), mode=mode)
        assert q.shape == (2, 5, width)
        check(q @ r, tall)
    u, s, vh = la.svd(ours(tall), full_matrices=False)
    check(u * s[:, None] @ vh, tall)
    w, v = la.eig(ours(a))
    check(ours(a) @ v, theirs(v * w[:, None]))


@pytest.mark.parametrize("upper", [False, True])
def test_one_triangle_is_read(upper, a):
    h, metric = a @ adjoint(a), adjoint(a) @ a
    half, other = (ours(np.triu(x) if upper else np.tril(x)) for x in (h, metric))
    check(la.cholesky(half, upper=upper), np.linalg.cholesky(h, upper=upper))
    check(la.Cholesky(half, upper=upper).solve(ours(a)), np.linalg.solve(h, a))
    check(la.eigh(half, UPLO="LU"[upper]).eigenvalues, np.linalg.eigvalsh(h))
    check(la.eigvalsh(half[0], b=other[0], UPLO="LU"[upper]), scipy.linalg.eigvalsh(h[0], metric[0]))
    for trans in ("N", "T", "C"):
        options = {"trans": trans, "lower": not upper}
        check(
            la.solve_triangular(ours(h[0]), ours(a[0]), **options),
            scipy.linalg.solve_triangular(h[0], a[0], **options),
        )


def test_solving(a):
    b = a[0, :, 0] + 1
    check(la.solve(ours(a), ours(b)), np.linalg.solve(a, b))
    check(la.LU(ours(a)).solve(ours(b), adjoint=True), np.linalg.solve(adjoint(a), b))
    check(la.QR(ours(a), pivoting=True).solve(ours(b)), np.linalg.solve(a, b))
    for matrix in (a[1, :, :3], a[1]):
        got, expected = la.lstsq(ours(matrix), ours(b)), np.linalg.lstsq(matrix, b)
        check(got[0], expected[0])
        np.testing.assert_allclose(theirs(got[1]), expected[1], rtol=1e-4, strict=True)
        assert got[2] == expected[2]
        check(got[3], expected[3])


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_rcond_is_numpys(dtype):
    a, b = np.diag([1, 2e-3, 3e-9, 4e-17]).astype(dtype), np.ones(4, dtype)
    for rcond in (None, -1, 0, 1e-20, 1e-12, 1e-4, 0.5, 1, 2):
        got, expected = la.lstsq(ours(a), ours(b), rcond), np.linalg.lstsq(a, b, rcond)
        assert int(got[2]) == expected[2], rcond
        np.testing.assert_allclose(theirs(got[0]), expected[0], rtol=1e-6, strict=True)


def misfit(a, x, b):
    return np.linalg.norm(a.astype(float) @ x.astype(float) - b)


def test_polynomial_fits_of_too_high_a_degree():
    t, noise = np.linspace(0, 10, 100), np.random.default_rng(0).normal(size=100)
    single = np.vander(t, 20).astype("float32"), (np.sin(t) + 0.1 * noise).astype("float32")
    for a, b in [(np.vander(np.linspace(0, 3, 40)), noise[:40]), single]:
        assert misfit(a, theirs(la.lstsq(ours(a), ours(b))[0]), b) <= misfit(a, np.linalg.lstsq(a, b)[0], b)
        inverse = np.linalg.pinv(a, rtol=None)
        assert misfit(a, theirs(la.pinv(ours(a))) @ b, b) <= 1.001 * misfit(a, inverse @ b, b)


def awkward_matrix(rng, family):
    m, n = rng.integers(2, 45, 2)
    if family == "vandermonde":
        return np.vander(np.linspace(0, rng.uniform(0.5, 10), m), min(n, 30))
    if family == "wide":
        m, n = min(m, n), m + n
    rank = rng.integers(1, min(m, n) + 1) if family == "deficient" else min(m, n)
    values = np.logspace(0, -rng.uniform(0, 20) if family == "graded" else 0, rank)
    units = 10 ** (rng.uniform(-1, 1, n) * rng.uniform(0, 8))
    return rng.normal(size=(m, rank)) * values @ rng.normal(size=(rank, n)) * units


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("family", ["vandermonde", "graded", "wide", "deficient"])
def test_lstsq_fits_as_well_as_numpy(family, dtype):
    rng, eps = np.random.default_rng(1), np.finfo(dtype).eps
    for case in range(25):
        a = awkward_matrix(rng, family).astype(dtype)
        b = (rng.normal(size=len(a)) if case % 2 else np.sin(np.linspace(0, 5, len(a)))).astype(dtype)
        got, expected = theirs(la.lstsq(ours(a), ours(b))[0]), np.linalg.lstsq(a, b)[0]
        rounding = max(a.shape) * eps * misfit(abs(a), abs(expected), 0)
        assert misfit(a, got, b) <= misfit(a, expected, b) + rounding + eps**0.5 * np.linalg.norm(b), case
        assert misfit(a, got, b) <= np.linalg.norm(b) * (1 + eps**0.5), case


def test_ill_conditioning_with_no_small_pivot():
    a = np.eye(60) - np.triu(np.ones((60, 60)), 1)
    g, b = ours(a.T @ a), ours(np.random.default_rng(0).normal(size=60))
    solvers = [lambda b: la.solve(g, b), la.LU(g).solve, la.Cholesky(g).solve]
    for solver in [*solvers, lambda b: la.solve(ours(a), b), lambda _: la.inv(g)]:
        with pytest.raises(la.LinAlgError, match="singular"):
            solver(b)
    assert_same(la.solve(ours(a), ours(a.sum(1))), np.ones(60))


def test_refusals_are_linalg_errors():
    for refused, matrix, cause in [
        (la.sqrtm, [[-1.0, 0.0], [0.0, 1.0]], "negative"),
        (la.sqrtm, [[-1.0, 1.0], [0.0, 1.0]], "negative"),
        (la.sqrtm, [[0.0, 1.0], [0.0, 0.0]], "no principal root"),
        (la.expm, [[0.0, -1e18], [1e18, 0.0]], "no digit"),
    ]:
        with pytest.raises(la.LinAlgError, match=cause):
            refused(ours(matrix))


def test_integers_are_solved_as_floats():
    assert_same(la.solve(ours([[2, 0], [0, 4]]), ours([1, 1])), [0.5, 0.25])


def test_failures_name_the_matrix():
    with pytest.raises(la.LinAlgError, match=r"matrix \[1\] of the batch is singular"):
        la.inv(ours([np.eye(2), np.ones((2, 2))]))
    with pytest.raises(la.LinAlgError, match="NaN or infinity"):
        la.svd(ours([[np.nan]]))
    with pytest.raises(la.LinAlgError, match="not positive definite"):
        la.cholesky(ours([[-1.0]]))


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
def test_eigenvectors_survive_balancing(dtype):
    companion = scipy.linalg.companion(np.poly(10.0 ** np.arange(-4, 5)))
    rng = np.random.default_rng(0)
    a = np.array([companion, *rng.normal(size=(7, 9, 9)) * 10 ** rng.uniform(-10, 10, (7, 9, 9))], dtype)
    w, v = map(theirs, la.eig(ours(a)))
    misses = np.linalg.norm(a.astype(complex) @ v - v * w[:, None], axis=1)
    assert (20 * np.finfo(dtype).eps * np.linalg.norm(a, axis=(1, 2)) >= misses.T).all()


@host_only
@pytest.mark.parametrize("rows", [10**5, 9 * 10**6])
def test_many_rows_cost_neither_rank_nor_digits(rows):
    incomes = np.random.default_rng(0).normal(50, 15, rows)
    a = ours(np.column_stack([np.ones(rows), incomes]), "float32")
    assert la.matrix_rank(a) == 2
    np.testing.assert_allclose(theirs(la.pinv(a)) @ (3 + 2 * incomes), [3, 2], rtol=1e-4)
    flags = (incomes > 50).astype(float)
    dummies = ours(np.column_stack([np.ones(rows), flags, 1 - flags]), "float32")
    q = theirs(la.qr(dummies).Q).astype(float)
    np.testing.assert_allclose(q.T @ q, np.eye(3), atol=1e-5)
    fit, _, rank, _ = la.lstsq(dummies, ours(3 * flags, "float32"))
    np.testing.assert_allclose([*theirs(fit), rank], [1, 2, -1, 2], rtol=1e-4)
    for dependent in (a[:, [0, 0]] / 3, a[:, [1, 1]] / ours([1, 3], "float32")):
        assert la.matrix_rank(dependent) == la.matrix_rank(dependent.T) == 1
