"""Series in Legendre's polynomials. Coefficients go from degree 0 up."""

from ndium._core import Array
from ndium._creation import asarray
from ndium.polynomial._family import Family
from ndium.polynomial._series import Series
from ndium.polynomial.polyutils import inexact, trimcoef

__all__ = [
    "Legendre",
    "leg2poly",
    "legadd",
    "legcompanion",
    "legder",
    "legdiv",
    "legdomain",
    "legfit",
    "legfromroots",
    "leggauss",
    "leggrid2d",
    "leggrid3d",
    "legint",
    "legline",
    "legmul",
    "legmulx",
    "legone",
    "legpow",
    "legroots",
    "legsub",
    "legtrim",
    "legval",
    "legval2d",
    "legval3d",
    "legvander",
    "legvander2d",
    "legvander3d",
    "legweight",
    "legx",
    "legzero",
    "poly2leg",
]

_FAMILY = Family("leg")

legdomain, legzero, legone = asarray(_FAMILY.domain), asarray([0]), asarray([1])
legx = asarray([0, 1])
legtrim = trimcoef
legadd = _FAMILY.add
legsub = _FAMILY.sub
legmul = _FAMILY.mul
legmulx = _FAMILY.mulx
legdiv = _FAMILY.div
legpow = _FAMILY.pow
legline = _FAMILY.line
legfromroots = _FAMILY.fromroots
legroots = _FAMILY.roots
legcompanion = _FAMILY.companion
legder = _FAMILY.der
legint = _FAMILY.integ
legval = _FAMILY.val
legval2d = _FAMILY.val2d
legval3d = _FAMILY.val3d
leggrid2d = _FAMILY.grid2d
leggrid3d = _FAMILY.grid3d
legvander = _FAMILY.vander
legvander2d = _FAMILY.vander2d
legvander3d = _FAMILY.vander3d
legfit = _FAMILY.fit
leggauss = _FAMILY.gauss
leg2poly, poly2leg = _FAMILY.to_powers, _FAMILY.from_powers


def legweight(x: Array) -> Array:
    """The weight function under which the basis is orthogonal."""
    (x,) = inexact(x)
    return x * 0 + 1


class Legendre(Series):
    """A series in Legendre's polynomials.

    Its variable is first moved from `domain` to `window`.
    """

    _family = _FAMILY
    domain = window = legdomain
    basis_name = "P"
