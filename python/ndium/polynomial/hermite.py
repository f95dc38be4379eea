"""Series in Hermite's polynomials, as physicists scale them. Coefficients go from degree 0 up."""

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray
from ndium.polynomial._family import Family
from ndium.polynomial._series import Series
from ndium.polynomial.polyutils import inexact, trimcoef

__all__ = [
    "Hermite",
    "herm2poly",
    "hermadd",
    "hermcompanion",
    "hermder",
    "hermdiv",
    "hermdomain",
    "hermfit",
    "hermfromroots",
    "hermgauss",
    "hermgrid2d",
    "hermgrid3d",
    "hermint",
    "hermline",
    "hermmul",
    "hermmulx",
    "hermone",
    "hermpow",
    "hermroots",
    "hermsub",
    "hermtrim",
    "hermval",
    "hermval2d",
    "hermval3d",
    "hermvander",
    "hermvander2d",
    "hermvander3d",
    "hermweight",
    "hermx",
    "hermzero",
    "poly2herm",
]

_FAMILY = Family("herm")

hermdomain, hermzero, hermone = asarray(_FAMILY.domain), asarray([0]), asarray([1])
hermx = asarray([0, 0.5])
hermtrim = trimcoef
hermadd = _FAMILY.add
hermsub = _FAMILY.sub
hermmul = _FAMILY.mul
hermmulx = _FAMILY.mulx
hermdiv = _FAMILY.div
hermpow = _FAMILY.pow
hermline = _FAMILY.line
hermfromroots = _FAMILY.fromroots
hermroots = _FAMILY.roots
hermcompanion = _FAMILY.companion
hermder = _FAMILY.der
hermint = _FAMILY.integ
hermval = _FAMILY.val
hermval2d = _FAMILY.val2d
hermval3d = _FAMILY.val3d
hermgrid2d = _FAMILY.grid2d
hermgrid3d = _FAMILY.grid3d
hermvander = _FAMILY.vander
hermvander2d = _FAMILY.vander2d
hermvander3d = _FAMILY.vander3d
hermfit = _FAMILY.fit
hermgauss = _FAMILY.gauss
herm2poly, poly2herm = _FAMILY.to_powers, _FAMILY.from_powers


def hermweight(x: Array) -> Array:
    """The weight function under which the basis is orthogonal."""
    (x,) = inexact(x)
    return _core.unary("exp", -x * x)


class Hermite(Series):
    """A series in Hermite's polynomials, as physicists scale them.

    Its variable is first moved from `domain` to `window`.
    """

    _family = _FAMILY
    domain = window = hermdomain
    basis_name = "H"
