"""Series in Chebyshev's polynomials of the first kind. Coefficients go from degree 0 up."""

import math
from collections.abc import Callable
from typing import Any

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray
from ndium._ranges import arange, linspace
from ndium.polynomial._family import Family, natural
from ndium.polynomial._series import Series
from ndium.polynomial.polyutils import inexact, mapdomain, trimcoef

__all__ = [
    "Chebyshev",
    "cheb2poly",
    "chebadd",
    "chebcompanion",
    "chebder",
    "chebdiv",
    "chebdomain",
    "chebfit",
    "chebfromroots",
    "chebgauss",
    "chebgrid2d",
    "chebgrid3d",
    "chebint",
    "chebinterpolate",
    "chebline",
    "chebmul",
    "chebmulx",
    "chebone",
    "chebpow",
    "chebpts1",
    "chebpts2",
    "chebroots",
    "chebsub",
    "chebtrim",
    "chebval",
    "chebval2d",
    "chebval3d",
    "chebvander",
    "chebvander2d",
    "chebvander3d",
    "chebweight",
    "chebx",
    "chebzero",
    "poly2cheb",
]

_FAMILY = Family("cheb")

chebdomain, chebzero, chebone = asarray(_FAMILY.domain), asarray([0]), asarray([1])
chebx = asarray([0, 1])
chebtrim = trimcoef
chebadd = _FAMILY.add
chebsub = _FAMILY.sub
chebmul = _FAMILY.mul
chebmulx = _FAMILY.mulx
chebdiv = _FAMILY.div
chebpow = _FAMILY.pow
chebline = _FAMILY.line
chebfromroots = _FAMILY.fromroots
chebroots = _FAMILY.roots
chebcompanion = _FAMILY.companion
chebder = _FAMILY.der
chebint = _FAMILY.integ
chebval = _FAMILY.val
chebval2d = _FAMILY.val2d
chebval3d = _FAMILY.val3d
chebgrid2d = _FAMILY.grid2d
chebgrid3d = _FAMILY.grid3d
chebvander = _FAMILY.vander
chebvander2d = _FAMILY.vander2d
chebvander3d = _FAMILY.vander3d
chebfit = _FAMILY.fit
cheb2poly, poly2cheb = _FAMILY.to_powers, _FAMILY.from_powers


def chebweight(x: Array) -> Array:
    """The weight function under which the basis is orthogonal."""
    (x,) = inexact(x)
    return 1 / (_core.unary("sqrt", 1 + x) * _core.unary("sqrt", 1 - x))


def chebpts1(npts: int) -> Array:
    """The roots of the polynomial of degree `npts`, in ascending order."""
    if (count := natural("npts", npts)) < 1:
        raise ValueError("there must be at least one point")
    return _core.unary("sin", arange(1 - count, count, 2) * (math.pi / (2 * count)))


def chebpts2(npts: int) -> Array:
    """The `npts` extremes, with -1 and 1, of the polynomial of one degree less."""
    if (count := natural("npts", npts)) < 2:
        raise ValueError("there must be at least two points")
    return _core.unary("cos", linspace(-math.pi, 0, count))


def chebgauss(deg: int) -> tuple[Array, Array]:
    """The `deg` descending nodes of Gauss's rule, and their equal weights."""
    nodes = -chebpts1(deg)
    return nodes, nodes * 0 + math.pi / len(nodes)


def chebinterpolate(func: Callable[..., Any], deg: int, args: tuple[Any, ...] = ()) -> Array:
    """The series of degree `deg` that meets `func(x, *args)` at the points of `chebpts1`."""
    x = chebpts1(natural("the degree", deg) + 1)
    c = chebvander(x, deg).T @ asarray(func(x, *args)) * (2 / len(x))
    c[0] /= 2
    return c


class Chebyshev(Series):
    """A series in Chebyshev's polynomials of the first kind.

    Its variable is first moved from `domain` to `window`.
    """

    _family = _FAMILY
    domain = window = chebdomain
    basis_name = "T"

    @classmethod
    def interpolate(
        cls, func: Callable[..., Any], deg: int, domain: Any = None, args: tuple[Any, ...] = ()
    ) -> "Chebyshev":
        """`chebinterpolate` over `domain`."""
        ends = cls._interval(domain)
        return cls(chebinterpolate(lambda x: func(mapdomain(x, cls.window, ends), *args), deg), ends)
