"""Series in Hermite's polynomials, as probabilists scale them. Coefficients go from degree 0 up."""

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray
from ndium.polynomial._family import Family
from ndium.polynomial._series import Series
from ndium.polynomial.polyutils import inexact, trimcoef

__all__ = [
    "HermiteE",
    "herme2poly",
    "hermeadd",
    "hermecompanion",
    "hermeder",
    "hermediv",
    "hermedomain",
    "hermefit",
    "hermefromroots",
    "hermegauss",
    "hermegrid2d",
    "hermegrid3d",
    "hermeint",
    "hermeline",
    "hermemul",
    "hermemulx",
    "hermeone",
    "hermepow",
    "hermeroots",
    "hermesub",
    "hermetrim",
    "hermeval",
    "hermeval2d",
    "hermeval3d",
    "hermevander",
    "hermevander2d",
    "hermevander3d",
    "hermeweight",
    "hermex",
    "hermezero",
    "poly2herme",
]

_FAMILY = Family("herme")

hermedomain, hermezero, hermeone = asarray(_FAMILY.domain), asarray([0]), asarray([1])
hermex = asarray([0, 1])
hermetrim = trimcoef
hermeadd = _FAMILY.add
hermesub = _FAMILY.sub
hermemul = _FAMILY.mul
hermemulx = _FAMILY.mulx
hermediv = _FAMILY.div
hermepow = _FAMILY.pow
hermeline = _FAMILY.line
hermefromroots = _FAMILY.fromroots
hermeroots = _FAMILY.roots
hermecompanion = _FAMILY.companion
hermeder = _FAMILY.der
hermeint = _FAMILY.integ
hermeval = _FAMILY.val
hermeval2d = _FAMILY.val2d
hermeval3d = _FAMILY.val3d
hermegrid2d = _FAMILY.grid2d
hermegrid3d = _FAMILY.grid3d
hermevander = _FAMILY.vander
hermevander2d = _FAMILY.vander2d
hermevander3d = _FAMILY.vander3d
hermefit = _FAMILY.fit
hermegauss = _FAMILY.gauss
herme2poly, poly2herme = _FAMILY.to_powers, _FAMILY.from_powers


def hermeweight(x: Array) -> Array:
    """The weight function under which the basis is orthogonal."""
    (x,) = inexact(x)
    return _core.unary("exp", -x * x / 2)


class HermiteE(Series):
    """A series in Hermite's polynomials, as probabilists scale them.

    Its variable is first moved from `domain` to `window`.
    """

    _family = _FAMILY
    domain = window = hermedomain
    basis_name = "He"
