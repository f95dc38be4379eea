"""The polynomial functions and classes against NumPy's."""

# ruff: noqa: E501

import functools
import pickle

import ndium as xp
import numpy as np
import pytest
from support import DEVICE, ours, theirs

X = np.linspace(-0.9, 2.5, 14)
Y = np.cos(X) + X
C, D = [1.5, -2.0, 0.5, 3.0, -1.0, 0.25], [2.0, 0.0, -1.0]
GRID = np.arange(24.0).reshape(2, 3, 4) / 7 - 1
PREFIXES = {
    "polynomial": "poly",
    "chebyshev": "cheb",
    "legendre": "leg",
    "laguerre": "lag",
    "hermite": "herm",
    "hermite_e": "herme",
}
CLASSES = ["Polynomial", "Chebyshev", "Legendre", "Laguerre", "Hermite", "HermiteE"]


def assert_alike(got, expected):
    if isinstance(expected, tuple | list):
        assert len(got) == len(expected)
        for own, wanted in zip(got, expected, strict=True):
            assert_alike(own, wanted)
    elif hasattr(expected, "coef"):
        assert type(got).__name__ == type(expected).__name__
        for part in ("coef", "domain", "window")[: 1 if isinstance(expected, np.poly1d) else 3]:
            assert_alike(getattr(got, part), getattr(expected, part))
    elif isinstance(expected, str | bool):
        assert got == expected
    else:
        is_ours = isinstance(got, xp.Array | xp.Scalar)
        assert is_ours or not isinstance(expected, np.ndarray)
        got = theirs(got) if is_ours else got
        tolerance = 1e-3 if np.asarray(got).dtype == "float32" else 1e-9
        scale = np.abs(expected).max(initial=0)
        np.testing.assert_allclose(got, expected, tolerance, tolerance * scale, strict=is_ours)


def check(source, **modules):
    """`a` makes an array on the device under test."""
    results = [
        eval(
            source,
            globals()
            | {"np": np_, "a": make, "pickle": pickle, "X": make(X), "Y": make(Y), "GRID": make(GRID)}
            | {name: get(np_) for name, get in modules.items()},
        )
        for np_, make in ((xp, functools.partial(xp.array, device=DEVICE)), (np, np.array))
    ]
    assert_alike(*results)


@pytest.mark.parametrize(
    "source",
    """
np.polyfit(a(X), a(Y), 3)
np.polyfit(a(X), a(np.stack([a(Y), a(X)], axis=1)), 2, w=X + 2, cov=True)
np.polyfit(a(X), a(Y), 2, cov="unscaled")
np.polyfit(a(X), a(Y), 2, cov=True)
np.polyfit(a(X), a(Y), 4, full=True)
np.polyfit(a([0, 1, 2]), [1, 2, 5], 2, full=True)
np.polyfit(a(X * 1j + 1), a(Y), 2)
np.polyfit(a(X, "float32"), a(Y, "float32"), 2)
np.polyfit(a(X * 1e4 + 2e4), a(Y), 3)
np.polyval(a(C), X), np.polyval([1, 2, 3], a([[4], [5]])), np.polyval(a(C), 2), np.polyval(a([3]), X)
np.polyval(a([]), X), np.polyval(a([1, 2], "int8"), a([1.5], "float32")), np.polyval(a(GRID[0]), X[:4])
np.roots(a([1, -6, 11, -6])), np.roots(a([0, 1, -1, 0, 0])), np.roots(a([4])), np.roots(a([0, 0])), np.roots(a([1j, 2]))
np.sort(np.roots(a(C))), np.roots(a([1, 0, 1])), np.roots(a([1, -3, 2], "float32"))
np.poly(a([1, 2, 3])), np.poly(a([1j, -1j])), np.poly(a([1j, 2])), np.poly(a([[1, 2], [3, 4]])), np.poly([])
np.polyadd(a([1, 2]), [3, 4, 5]), np.polysub(a(C), D), np.polymul(a([0, 1, 2]), [3, 4]), np.polymul(a(C), 2)
np.polydiv(a(C), D), np.polydiv(a(D), C), np.polydiv(a([1, -3, 2]), [1, -1]), np.polydiv(a(C), [2])
np.polydiv(np.polymul(a([0.1, 0.7, 0.3]), C), [0.1, 0.7, 0.3])[0], np.polydiv(a([1, 0, 0, 1]), [1, 0, 0])
np.polyder(a([1, 2, 3])), np.polyder(a(C), 2), np.polyder(a(D), 5), np.polyder(a(D), 0)
np.polyint(a([3, 2, 1])), np.polyint(a(C), 3, [1, 2, 3]), np.polyint(a(D), 2, 5), np.polyint(a([1]), 0)
(p := np.poly1d(a([0, 1, 2, 3])))(X), p + 1, 2 - p, p * p, 3 * p, p / 2, p / [1, 1], p**3, -p, p(p), p.deriv(), p.integ(2, 1)
(p := np.poly1d(a([1, 2]), True)).c, p.r, p.order, len(p), p[2], list(p), p == p + 0, p != p + 1, np.polyder(p)
str(np.poly1d(C)), str(np.poly1d([1, 0, -1], variable="t")), str(np.poly1d([2, 1])), repr(np.poly1d(D)), str(np.poly1d([0]))
str(np.poly1d([-1.23456, *[0] * 11, 2, 1])), np.asarray(np.poly1d(D)), np.poly1d(D)[7]
""".strip().splitlines(),
)
def test_the_older_functions(source):
    check(source)


@pytest.mark.parametrize("module", PREFIXES)
@pytest.mark.parametrize(
    "source",
    """
m.Padd(a(C), D), m.Psub(a(C), C), m.Pmul(a(C), D), m.Pmulx(a(C)), m.Pmulx(a([0])), m.Ppow(a(D), 3), m.Ppow(a(D), 0)
m.Pdiv(a(C), D), m.Pdiv(a(D), C), m.Pdiv(a(C), [2]), m.Pline(3, 2), m.Ptrim(a([1, 2, 1e-9, 0]), 1e-6), m.Px, m.Pone
m.Pval(a(X), C), m.Pval(0.5, a(C)), m.Pval(a(X[:4]), GRID), m.Pval(a(X[:4]), GRID, False), m.Pval(a([1, 2]), [1])
m.Pval(a(X * 1j), C * 3), m.Pval2d(a(X), Y, GRID[0]), m.Pgrid3d(a(X), Y[:2], D, GRID), m.Pval3d(a(X), Y, X, GRID)
m.Pder(a(C), 2, 0.5), m.Pder(a(GRID), axis=2), m.Pder(a(D), 7), m.Pint(a(C), 2, [1, 2], -0.5, 3), m.Pint(a(GRID), axis=1)
m.Pint(a([0]), k=2), m.Pfromroots(a([1, 2, -0.5, 3])), m.Pfromroots(a([1j, 2])), m.Pfromroots(a([]))
m.Proots(m.Pfromroots(a([1, 2, -0.5]))), m.Proots(a([1, 2])), m.Proots(a([1])), m.Pcompanion(a(C))
m.Pvander(a(X), 4), m.Pvander(a(GRID), 0), m.Pvander2d(a(X), Y, [2, 1]), m.Pvander3d(a(X), Y, X, [1, 2, 1])
m.Pfit(a(X), Y, 4), m.Pfit(a(X), Y, [3, 0]), m.Pfit(a(X[:3]), GRID[0] ** 2, 1, w=[1, 2, 3], full=True)
""".strip().splitlines(),
)
def test_the_functions_of_each_basis(module, source):
    check(source.replace("m.P", f"m.{PREFIXES[module]}"), m=lambda np_: getattr(np_.polynomial, module))


@pytest.mark.parametrize("module", list(PREFIXES)[1:])
def test_conversion_and_quadrature(module):
    source = "m.P2poly(a(C)), m.poly2P(a(C)), m.Pgauss(2), m.Pgauss(40), m.Pweight(a(X / 3))"
    check(source.replace("P", PREFIXES[module]), m=lambda np_: getattr(np_.polynomial, module))


def test_chebyshev_points_and_products_of_roots():
    check(
        "m.chebpts1(5), m.chebpts2(4), m.chebinterpolate(np.exp, 6), m.Chebyshev.interpolate(np.sin, 5, [0, 3]),"
        "np.polynomial.polynomial.polyvalfromroots(a(X), GRID)",
        m=lambda np_: np_.polynomial.chebyshev,
    )


@pytest.mark.parametrize("name", CLASSES)
@pytest.mark.parametrize(
    "source",
    """
(p := K.fit(a(X), Y, 3)), p(X), p(0.5), p.convert(), p.convert(kind=np.polynomial.Polynomial), p.linspace(5), p.mapparms()
(p := K(a(C), [0, 3])).deriv(2), p.integ(2, [1, 2], 0.5), p.cutdeg(2), p.trim(0.3), p.degree(), p(K(a(D))), p == p.copy()
(p := K(a(C))) + 1, D - p, p * p, a(2.0)[()] * p, p // D, p % D, p / 4, p**2, -p, divmod(C + C, p), list(p), p != p + 1
K.fromroots(a([1, 3]), [0, 4]).roots(), K.identity([1, 2]), K.basis(3), K.cast(np.polynomial.Laguerre(C), [0, 2])
K.fit(a(X), Y, 2, [], full=True), pickle.loads(pickle.dumps(K(a(C), [0, 2]))), K.domain
str(K(D)), format(K(C[:3], symbol="t"), "ascii"), str(K([1 / 3, -1e-9, 2], [0, 4]))
""".strip().splitlines(),
)
def test_the_classes(name, source):
    check(source, K=lambda np_: getattr(np_.polynomial, name))


def test_results_stay_on_the_device():
    fit = xp.polynomial.Polynomial.fit(ours(X), ours(Y), 2)
    results = [
        xp.polyfit(ours(X), ours(Y), 2),
        xp.roots(ours(C)),
        fit.coef,
        fit(X.tolist()),
        fit.roots(),
        xp.poly1d(ours(C))(2),
    ]
    assert [x.device for x in results] == [DEVICE] * 6


def test_a_small_remainder_is_kept():
    assert xp.polydiv([1e-9, 2e-9, 3e-9], [1, 0, 0])[1].tolist() == [2e-9, 3e-9]


def test_a_fit_of_too_high_a_degree_warns():
    with pytest.warns(xp.exceptions.RankWarning):
        assert_alike(xp.polyval(xp.polyfit(ours([0, 1, 2]), [1, 3, 2], 5), [0, 1, 2]), np.array([1.0, 3, 2]))


@pytest.mark.parametrize(
    ("mistake", "kind", "message"),
    [
        (lambda: xp.polyfit([1, 2], [1], 1), TypeError, r"shapes are \(2,\) and \(1,\)"),
        (lambda: xp.polyfit([1, 2], [1, 2], -1), ValueError, "the degree cannot be negative"),
        (lambda: xp.polyfit([1, 2], [1, 2], 1, w=[1]), TypeError, "a weight for each point"),
        (lambda: xp.polyfit([1, 2], [1, 2], 1, cov=True), ValueError, "more points than coefficients"),
        (lambda: xp.polyfit([1, xp.nan], [1, 2], 1), xp.linalg.LinAlgError, "polyfit"),
        (lambda: xp.roots([[1, 2]]), ValueError, "must be a vector"),
        (lambda: xp.polynomial.polynomial.polydiv([1], [0]), ZeroDivisionError, "zero polynomial"),
        (
            lambda: xp.polynomial.Polynomial([1]) + xp.polynomial.Legendre([1]),
            TypeError,
            "differ in their basis",
        ),
    ],
)
def test_a_mistake_names_its_cause(mistake, kind, message):
    with pytest.raises(kind, match=message):
        mistake()


def test_a_python_number_keeps_a_series_in_single_precision():
    ends = xp.asarray([-1, 1], "float32")
    value = xp.polynomial.Polynomial(ends, ends, ends)(2)
    assert (value, value.dtype) == (1, xp.float32)
