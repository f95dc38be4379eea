"""NumPy's older polynomial functions, whose coefficients go from the highest degree down."""

import itertools
import operator
from collections.abc import Iterator
from typing import Any, Literal

from ndium import _core, signal
from ndium._core import Array, Scalar
from ndium._creation import asarray, beside, zeros
from ndium._types import ArrayLike
from ndium.polynomial._family import POWERS, fit_data, fitted, natural, padded, real_if_exact
from ndium.polynomial.polyutils import inexact, together, trimseq

__all__ = [
    "poly",
    "poly1d",
    "polyadd",
    "polyder",
    "polydiv",
    "polyfit",
    "polyint",
    "polymul",
    "polysub",
    "polyval",
    "roots",
]


def _terms(*given: Any) -> list[Array]:
    arrays = together(*(p.coeffs if isinstance(p, poly1d) else p for p in given))
    return [x if x.ndim else x.reshape(1) for x in arrays]


def _vectors(op: str, *given: Any) -> list[Array]:
    arrays = _terms(*given)
    if any(x.ndim > 1 for x in arrays):
        raise ValueError(
            f"{op}: coefficients must be a vector, but the shapes are {[x.shape for x in arrays]}"
        )
    return arrays


def _trimmed(c: Array) -> Array:
    return trimseq(c[::-1])[::-1] if len(c) else zeros(1, dtype=c.dtype, device=c.device)


def _like(result: Array, *given: Any) -> Any:
    return poly1d(result) if any(isinstance(p, poly1d) for p in given) else result


def poly(seq_of_zeros: ArrayLike) -> Any:
    """The polynomial with these roots and a first coefficient of 1, or the characteristic one of a square matrix."""
    (found,) = inexact(*_terms(seq_of_zeros))
    if found.ndim == 2 and found.shape[0] == found.shape[1] > 0:
        found = _core.eig(found, False)[0]
    if found.ndim != 1:
        raise ValueError(
            f"poly: expected a vector or a square matrix that is not empty, not shape {found.shape}"
        )
    if not len(found):
        return 1.0
    c = POWERS.with_roots(found)[::-1]
    is_real = (_core.sort(found, 0, False) == _core.sort(found.conj(), 0, False)).all()
    return (c.real if is_real else c).copy()


def roots(p: ArrayLike) -> Array:
    """The roots of a polynomial. They are real if its coefficients are, unless one is complex.

    >>> roots([1, -3, 2])
    Array([2., 1.])
    """
    rising = _trimmed(*inexact(*_vectors("roots", p)))[::-1]
    nonzero = _trimmed(rising)
    # With the coefficients in its first row, the matrix is of Hessenberg's form and balances well.
    found = (
        _core.eig(POWERS.companion(nonzero)[::-1, ::-1].T, False)[0] if len(nonzero) > 1 else rising[:0] * 1j
    )
    found = padded(found, len(rising) - 1)
    return found if rising.dtype.kind == "c" else real_if_exact(found)


def polyval(p: ArrayLike, x: Any) -> Any:
    """The values of a polynomial at `x`, by Horner's rule. If `x` is a `poly1d`, so is the result."""
    if isinstance(x, poly1d):
        result = poly1d(zeros(1, dtype=x.coeffs.dtype, device=x.coeffs.device))
        for term in _terms(p)[0]:
            result = result * x + term
        return result
    c, points = together(p.coeffs if isinstance(p, poly1d) else p, x)
    dtype = _core.result_type([c, points])
    return POWERS.evaluate(_core.flip(asarray(c, dtype=dtype), 0), asarray(points, dtype=dtype))


def _aligned(op: str, a1: Any, a2: Any) -> list[Array]:
    both = _vectors(op, a1, a2)
    return [padded(c[::-1], max(map(len, both)))[::-1] for c in both]


def polyadd(a1: ArrayLike, a2: ArrayLike) -> Any:
    """The sum of two polynomials."""
    return _like(operator.add(*_aligned("polyadd", a1, a2)), a1, a2)


def polysub(a1: ArrayLike, a2: ArrayLike) -> Any:
    """The difference of two polynomials."""
    return _like(operator.sub(*_aligned("polysub", a1, a2)), a1, a2)


def polymul(a1: ArrayLike, a2: ArrayLike) -> Any:
    """The product of two polynomials."""
    a, b = map(_trimmed, _vectors("polymul", a1, a2))
    return _like(signal.convolve(a, b, "full", "direct"), a1, a2)


def polydiv(u: ArrayLike, v: ArrayLike) -> tuple[Any, Any]:
    """The quotient and the remainder of two polynomials.

    The remainder loses its first coefficients while they are only rounding error beside those of `u`.
    """
    a, b = inexact(*_vectors("polydiv", u, v))
    quotient, remainder = (c[::-1].copy() for c in POWERS.divide(a[::-1], _trimmed(b)[::-1]))
    if len(a) >= len(b) and (limits := _core.float_limits(a.dtype)):
        is_noise = abs(remainder) <= abs(a[-len(remainder) :]) * (4 * limits[1])
        remainder = remainder[sum(itertools.takewhile(bool, is_noise.tolist()[:-1])) :]
    return _like(quotient, u, v), _like(remainder, u, v)


def polyder(p: ArrayLike, m: int = 1) -> Any:
    """The `m`-th derivative of a polynomial."""
    (c,) = _vectors("polyder", p)
    for _ in range(min(natural("the order", m), len(c))):
        c = c[:-1] * beside(range(len(c) - 1, 0, -1), c, "int64")
    return _like(c, p)


def polyint(p: ArrayLike, m: int = 1, k: ArrayLike | None = None) -> Any:
    """The `m`-th integral of a polynomial. `k` is the constant of every step, or has one for each."""
    (c, constants), count = _vectors("polyint", p, 0 if k is None else k), natural("the order", m)
    if len(constants) != 1 and len(constants) < count:
        raise ValueError(f"polyint: there are {len(constants)} constants for {count} integrals")
    if count:
        c = asarray(c, dtype=_core.result_type([c, constants, "float64"]))
        c = padded(c, len(c) + count)
    for step, length in enumerate(range(len(c) - count, len(c))):
        c[:length] /= beside(range(length, 0, -1), c, "int64")
        c[length] = constants[step % len(constants)]
    return _like(c, p)


def polyfit(
    x: ArrayLike,
    y: ArrayLike,
    deg: int,
    rcond: float | None = None,
    full: bool = False,
    w: ArrayLike | None = None,
    cov: bool | Literal["unscaled"] = False,
) -> Any:
    """The least-squares polynomial of degree `deg` for each column of `y`. Each residual is multiplied by `w`.

    With `full` there follow the squared residuals, the rank, the singular values and `rcond`. With `cov` there follows
    the covariance of the coefficients, which is scaled by the residuals unless it is "unscaled".

    >>> polyfit([0, 1, 2], [1, 3, 5], 1)
    Array([2., 1.])
    """
    points, values = fit_data(x, y)
    if rcond is None and (limits := _core.float_limits(points.dtype)):
        rcond = len(points) * limits[1]
    # As in NumPy, the fit is in double precision.
    points, values = inexact(points, values, 0.0)[:2]
    design = POWERS.vandermonde(points, natural("the degree", deg))[:, ::-1]
    fit, report = fitted(design, values, w, rcond, full)
    if full or not cov:
        return (fit.coefficients, *report) if full else fit.coefficients
    covariance = fit.covariance() if values.ndim == 1 else fit.covariance()[..., None]
    if cov == "unscaled":
        return fit.coefficients, covariance
    if (spare := design.shape[0] - design.shape[1]) <= 0:
        raise ValueError("polyfit: to scale the covariance, there must be more points than coefficients")
    return fit.coefficients, covariance * (fit.residual * fit.residual / spare)


def _spelt(c: complex) -> str:
    if c.imag and c.real:
        return f"({c.real:.4g} + {c.imag:.4g}j)"
    return f"{c.imag:.4g}j" if c.imag else f"{c.real:.4g}"


class poly1d:
    """A polynomial with these coefficients, from the highest degree down, or with `r` with these roots.

    It can be called, and takes arithmetic. `p[k]` is the coefficient of degree `k`.

    >>> (poly1d([1, 2]) ** 2)(3)
    int64(25)
    """

    # An array's operators, NumPy's or ours, would take it for its coefficients. A scalar's must leave it to us.
    __array_priority__ = 2.0

    def __init__(self, c_or_r: Any, r: bool = False, variable: str | None = None) -> None:
        self.coeffs: Array = _trimmed(*_vectors("poly1d", poly(c_or_r) if r else c_or_r))
        self.variable: str = variable or (c_or_r.variable if isinstance(c_or_r, poly1d) else "x")

    @property
    def order(self) -> int:
        """The degree."""
        return len(self.coeffs) - 1

    @property
    def roots(self) -> Array:
        """The roots."""
        return roots(self.coeffs)

    c = coef = coefficients = property(operator.attrgetter("coeffs"))
    o, r = order, roots

    def deriv(self, m: int = 1) -> "poly1d":
        """The `m`-th derivative."""
        return poly1d(polyder(self.coeffs, m))

    def integ(self, m: int = 1, k: ArrayLike = 0) -> "poly1d":
        """The `m`-th integral, with the constants `k`."""
        return poly1d(polyint(self.coeffs, m, k))

    def __call__(self, val: Any) -> Any:
        return polyval(self.coeffs, val)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.coeffs.__array__(dtype, copy)

    def __len__(self) -> int:
        return self.order

    def __iter__(self) -> Iterator[Array]:
        return iter(self.coeffs)

    def __getitem__(self, degree: int) -> Array:
        return (
            self.coeffs[-1 - degree] if 0 <= degree <= self.order else zeros((), dtype=self.coeffs.dtype)[()]
        )

    def __setitem__(self, degree: int, value: complex) -> None:
        if natural("the degree", degree) > self.order:
            self.coeffs = padded(self.coeffs[::-1], degree + 1)[::-1]
        self.coeffs[-1 - degree] = value

    def __eq__(self, other: object) -> bool:
        return self.coeffs.tolist() == other.coeffs.tolist() if isinstance(other, poly1d) else NotImplemented

    def __neg__(self) -> "poly1d":
        return poly1d(-self.coeffs)

    def __pos__(self) -> "poly1d":
        return self

    def __add__(self, other: Any) -> Any:
        return polyadd(self, other)

    def __sub__(self, other: Any) -> Any:
        return polysub(self, other)

    def __rsub__(self, other: Any) -> Any:
        return polysub(other, self)

    def __mul__(self, other: Any) -> Any:
        return (
            poly1d(self.coeffs * other) if isinstance(other, int | float | complex) else polymul(self, other)
        )

    __radd__, __rmul__ = __add__, __mul__

    def __truediv__(self, other: Any) -> Any:
        is_number = isinstance(other, int | float | complex | Scalar)
        return poly1d(self.coeffs / other) if is_number else polydiv(self, other)

    def __rtruediv__(self, other: Any) -> Any:
        return polydiv(other, self)

    def __pow__(self, power: int) -> "poly1d":
        result = poly1d(beside([1], self.coeffs))
        for _ in range(natural("the power", power)):
            result *= self
        return result

    def __repr__(self) -> str:
        return f"poly1d({repr(self.coeffs).removeprefix('Array(').removesuffix(')').partition(', dtype')[0]})"

    def __str__(self) -> str:
        """The terms in a line, with their exponents in another above it."""
        above = line = ""
        for degree, c in zip(range(self.order, -1, -1), self.coeffs.tolist(), strict=True):
            if (number := _spelt(c)) in ("0", "-0"):
                continue
            if line:
                number = f" - {number[1:]}" if number[0] == "-" else f" + {number}"
            line += f"{number} {self.variable}" if degree else number
            if degree > 1:
                above = above.ljust(len(line)) + str(degree)
                line = line.ljust(len(above) - 1)
        return f"{above.ljust(1)}\n{line or 0}"
