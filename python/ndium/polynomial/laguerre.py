"""Series in Laguerre's polynomials. Coefficients go from degree 0 up."""

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray
from ndium.polynomial._family import Family
from ndium.polynomial._series import Series
from ndium.polynomial.polyutils import inexact, trimcoef

__all__ = [
    "Laguerre",
    "lag2poly",
    "lagadd",
    "lagcompanion",
    "lagder",
    "lagdiv",
    "lagdomain",
    "lagfit",
    "lagfromroots",
    "laggauss",
    "laggrid2d",
    "laggrid3d",
    "lagint",
    "lagline",
    "lagmul",
    "lagmulx",
    "lagone",
    "lagpow",
    "lagroots",
    "lagsub",
    "lagtrim",
    "lagval",
    "lagval2d",
    "lagval3d",
    "lagvander",
    "lagvander2d",
    "lagvander3d",
    "lagweight",
    "lagx",
    "lagzero",
    "poly2lag",
]

_FAMILY = Family("lag", (0.0, 1.0))

lagdomain, lagzero, lagone = asarray(_FAMILY.domain), asarray([0]), asarray([1])
lagx = asarray([1, -1])
lagtrim = trimcoef
lagadd = _FAMILY.add
lagsub = _FAMILY.sub
lagmul = _FAMILY.mul
lagmulx = _FAMILY.mulx
lagdiv = _FAMILY.div
lagpow = _FAMILY.pow
lagline = _FAMILY.line
lagfromroots = _FAMILY.fromroots
lagroots = _FAMILY.roots
lagcompanion = _FAMILY.companion
lagder = _FAMILY.der
lagint = _FAMILY.integ
lagval = _FAMILY.val
lagval2d = _FAMILY.val2d
lagval3d = _FAMILY.val3d
laggrid2d = _FAMILY.grid2d
laggrid3d = _FAMILY.grid3d
lagvander = _FAMILY.vander
lagvander2d = _FAMILY.vander2d
lagvander3d = _FAMILY.vander3d
lagfit = _FAMILY.fit
laggauss = _FAMILY.gauss
lag2poly, poly2lag = _FAMILY.to_powers, _FAMILY.from_powers


def lagweight(x: Array) -> Array:
    """The weight function under which the basis is orthogonal."""
    (x,) = inexact(x)
    return _core.unary("exp", -x)


class Laguerre(Series):
    """A series in Laguerre's polynomials.

    Its variable is first moved from `domain` to `window`.
    """

    _family = _FAMILY
    domain = window = lagdomain
    basis_name = "L"
