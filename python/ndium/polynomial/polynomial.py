"""Series in the powers of `x`. Coefficients go from degree 0 up."""

from ndium._core import Array
from ndium._creation import asarray
from ndium._types import ArrayLike
from ndium.polynomial._family import Family
from ndium.polynomial._series import Series
from ndium.polynomial.polyutils import inexact, trimcoef

__all__ = [
    "Polynomial",
    "polyadd",
    "polycompanion",
    "polyder",
    "polydiv",
    "polydomain",
    "polyfit",
    "polyfromroots",
    "polygrid2d",
    "polygrid3d",
    "polyint",
    "polyline",
    "polymul",
    "polymulx",
    "polyone",
    "polypow",
    "polyroots",
    "polysub",
    "polytrim",
    "polyval",
    "polyval2d",
    "polyval3d",
    "polyvalfromroots",
    "polyvander",
    "polyvander2d",
    "polyvander3d",
    "polyx",
    "polyzero",
]

_FAMILY = Family("poly")

polydomain, polyzero, polyone = asarray(_FAMILY.domain), asarray([0]), asarray([1])
polyx = asarray([0, 1])
polytrim = trimcoef
polyadd = _FAMILY.add
polysub = _FAMILY.sub
polymul = _FAMILY.mul
polymulx = _FAMILY.mulx
polydiv = _FAMILY.div
polypow = _FAMILY.pow
polyline = _FAMILY.line
polyfromroots = _FAMILY.fromroots
polyroots = _FAMILY.roots
polycompanion = _FAMILY.companion
polyder = _FAMILY.der
polyint = _FAMILY.integ
polyval = _FAMILY.val
polyval2d = _FAMILY.val2d
polyval3d = _FAMILY.val3d
polygrid2d = _FAMILY.grid2d
polygrid3d = _FAMILY.grid3d
polyvander = _FAMILY.vander
polyvander2d = _FAMILY.vander2d
polyvander3d = _FAMILY.vander3d
polyfit = _FAMILY.fit


def polyvalfromroots(x: ArrayLike, r: ArrayLike, tensor: bool = True) -> Array:
    """The product of `x - root` over the first axis of `r`. `tensor` is as for `polyval`."""
    points, roots = inexact(x, r)
    if not tensor and points.ndim >= max(roots.ndim, 1):
        raise ValueError("without `tensor`, the roots must have more axes than x")
    return (points - roots.reshape((roots.shape or (1,)) + (1,) * (points.ndim if tensor else 0))).prod(0)


class Polynomial(Series):
    """A series in the powers of `x`.

    Its variable is first moved from `domain` to `window`.
    """

    _family = _FAMILY
    domain = window = polydomain
