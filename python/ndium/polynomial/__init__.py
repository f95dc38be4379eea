"""Series in the classical bases of polynomials, with NumPy's classes and functions.

>>> line = Polynomial.fit([0, 1, 2], [1, 3, 5], 1)
>>> print(line.convert())
1.0 + 2.0·x
"""

from ndium.polynomial import chebyshev, hermite, hermite_e, laguerre, legendre, polynomial, polyutils
from ndium.polynomial._series import set_default_printstyle
from ndium.polynomial.chebyshev import Chebyshev
from ndium.polynomial.hermite import Hermite
from ndium.polynomial.hermite_e import HermiteE
from ndium.polynomial.laguerre import Laguerre
from ndium.polynomial.legendre import Legendre
from ndium.polynomial.polynomial import Polynomial

__all__ = [
    "Chebyshev",
    "Hermite",
    "HermiteE",
    "Laguerre",
    "Legendre",
    "Polynomial",
    "chebyshev",
    "hermite",
    "hermite_e",
    "laguerre",
    "legendre",
    "polynomial",
    "polyutils",
    "set_default_printstyle",
]
