"""The functions of one basis. Coefficients lie along the first axis, from degree 0 up."""

import math
import operator
import warnings
from collections.abc import Sequence
from typing import Any

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray, beside, zeros
from ndium._dtypes import finfo
from ndium._types import ArrayLike
from ndium.exceptions import RankWarning
from ndium.polynomial.polyutils import as_series, inexact, together, trimseq

POWERS = _core.Basis("poly")


class _FractionError(TypeError, ValueError):
    """NumPy raises the one in some functions, and the other in the rest."""


def natural(what: str, number: Any) -> int:
    """A count, which NumPy mostly lets be a whole float."""
    if isinstance(number, float):
        if not number.is_integer():
            raise _FractionError(f"{what} must be a whole number, not {number}")
        number = int(number)
    if (whole := operator.index(number)) < 0:
        raise ValueError(f"{what} cannot be negative, but it is {whole}")
    return whole


def real_if_exact(x: Array) -> Array:
    return x if x.imag.any() else x.real.copy()


def padded(c: Array, length: int) -> Array:
    """`c` with zeros after it along the first axis."""
    longer = zeros((length, *c.shape[1:]), dtype=c.dtype, device=c.device)
    longer[: len(c)] = c
    return longer


def fitted(design: Array, y: Array, w: Any, rcond: Any, full: bool) -> tuple[_core.Fit, list[Any]]:
    """The fit, and with `full` its squared residuals, rank, singular values and tolerance."""
    rows, columns = design.shape
    if rcond is None:
        rcond = rows * float(finfo(design.dtype).eps)
    if w is not None and (w := beside(w, y)).shape != (rows,):
        raise TypeError(f"polyfit: there must be a weight for each point, so {rows}, not shape {w.shape}")
    fit = _core.Fit(design, y, w, rcond)
    if not full:
        if fit.rank < columns:
            warnings.warn("the fit is poorly conditioned", RankWarning, stacklevel=3)
        return fit, []
    squares = (fit.residual * fit.residual).reshape(-1)
    return fit, [
        squares if rows > columns == fit.rank else squares[:0],
        fit.rank,
        fit.singular_values(),
        rcond,
    ]


def _points(c: ArrayLike, x: Any) -> list[Array]:
    """In one type, where a Python number has no precision of its own."""
    if type(x) in (int, float, complex):
        (terms,) = inexact(c)
        x = asarray(x, dtype=_core.result_type([terms, x]), device=terms.device)
    return inexact(c, x)


class Family:
    def __init__(self, prefix: str, domain: tuple[float, float] = (-1.0, 1.0)) -> None:
        self.prefix, self.basis, self.domain = prefix, _core.Basis(prefix), domain

    def line(self, off: complex, scl: complex) -> Array:
        """The series of `off + scl * x`."""
        series = self.from_powers([off, scl])
        # Whole numbers stay whole in every basis but one.
        return series if self.prefix == "herm" else asarray(series, dtype=asarray([off, scl]).dtype)

    def from_powers(self, pol: ArrayLike) -> Array:
        """The series that equals a polynomial in powers of `x`."""
        (c,) = as_series([pol])
        return POWERS.compose(c, self.basis, self.basis.with_roots(zeros(1, dtype=c.dtype, device=c.device)))

    def to_powers(self, c: ArrayLike) -> Array:
        """The polynomial in powers of `x` that equals a series."""
        (c,) = as_series([c])
        return self.basis.compose(c, POWERS, beside([0, 1], c, c.dtype))

    def add(self, c1: ArrayLike, c2: ArrayLike) -> Array:
        """The sum of two series."""
        a, b = as_series([c1, c2])
        total: Array = trimseq(padded(a, length := max(len(a), len(b))) + padded(b, length))
        return total

    def sub(self, c1: ArrayLike, c2: ArrayLike) -> Array:
        """The difference of two series."""
        a, b = as_series([c1, c2])
        return self.add(a, -b)

    def mul(self, c1: ArrayLike, c2: ArrayLike) -> Array:
        """The product of two series."""
        product: Array = trimseq(self.basis.multiply(*as_series([c1, c2])))
        return product

    def mulx(self, c: ArrayLike) -> Array:
        """The series times `x`."""
        (c,) = as_series([c])
        return self.mul(c, self.basis.with_roots(zeros(1, dtype=c.dtype, device=c.device)))

    def div(self, c1: ArrayLike, c2: ArrayLike) -> tuple[Array, Array]:
        """The quotient and the remainder of two series."""
        a, b = as_series([c1, c2])
        if b[-1] == 0:
            raise ZeroDivisionError("the divisor is the zero polynomial")
        quotient, remainder = self.basis.divide(a, b)
        return quotient, trimseq(remainder)

    def pow(self, c: ArrayLike, pow: int, maxpower: int | None = None) -> Array:
        """The series to a power, which may be limited to `maxpower`."""
        (c,), power = as_series([c]), natural("the power", pow)
        if maxpower is not None and power > maxpower:
            raise ValueError(f"the power {power} is above the limit of {maxpower}")
        unit = zeros(power + 1, dtype=c.dtype, device=c.device)
        unit[-1] = 1
        return POWERS.compose(unit, self.basis, c)

    def fromroots(self, roots: ArrayLike) -> Array:
        """The series of the product of `x - root`."""
        return self.basis.with_roots(inexact(roots)[0])

    def roots(self, c: ArrayLike) -> Array:
        """The roots of a series, in order. They are real if its coefficients are, unless one is complex."""
        (c,) = as_series([c])
        found = self.basis.roots(c)
        return found if c.dtype.kind == "c" else real_if_exact(found)

    def companion(self, c: ArrayLike) -> Array:
        """A matrix whose eigenvalues are the roots of a series."""
        (c,) = as_series([c])
        if len(c) < 2:
            raise ValueError("a constant has no companion matrix")
        return self.basis.companion(c)

    def der(self, c: ArrayLike, m: int = 1, scl: complex = 1, axis: int = 0) -> Array:
        """The `m`-th derivative of the series along `axis`. Each step multiplies by `scl`."""
        terms = _along(c, axis)
        for _ in range(min(natural("the order", m), len(terms))):
            terms = self.basis.derivative(terms * scl)
        return _core.move_axes(terms, 0, axis)

    def integ(
        self, c: ArrayLike, m: int = 1, k: Any = (), lbnd: complex = 0, scl: complex = 1, axis: int = 0
    ) -> Array:
        """The `m`-th integral of the series along `axis`. Each step multiplies by `scl`, and is `k[i]` at `lbnd`."""
        terms, count = _along(c, axis), natural("the order", m)
        constants = list(k) if asarray(k).ndim else [k]
        if len(constants) > count:
            raise ValueError(f"there are {len(constants)} constants for {count} integrals")
        if asarray(lbnd).ndim or asarray(scl).ndim:
            raise ValueError("lbnd and scl must be single numbers")
        for step in range(count):
            if len(terms) > 1 or terms.any():
                terms = self.basis.integral(*_points(terms * scl, lbnd))
            terms[0] += constants[step] if step < len(constants) else 0
        return _core.move_axes(terms, 0, axis)

    def val(self, x: Any, c: ArrayLike, tensor: bool = True) -> Any:
        """The values of the series at `x`. With `tensor` each series meets every point, or else they broadcast."""
        terms, points = _points(c, x)
        extents = terms.shape or (1,)
        return self.basis.evaluate(terms.reshape(extents + (1,) * (points.ndim if tensor else 0)), points)

    def _at_points(self, c: ArrayLike, *coordinates: Any) -> Any:
        if len({asarray(x).shape for x in coordinates}) > 1:
            raise ValueError("the coordinates must have one shape")
        for axis, x in enumerate(coordinates):
            c = self.val(x, c, tensor=axis == 0)
        return c

    def val2d(self, x: Any, y: Any, c: ArrayLike) -> Any:
        """The values of a series in two variables at the points `(x, y)`."""
        return self._at_points(c, x, y)

    def val3d(self, x: Any, y: Any, z: Any, c: ArrayLike) -> Any:
        """The values of a series in three variables at the points `(x, y, z)`."""
        return self._at_points(c, x, y, z)

    def grid2d(self, x: Any, y: Any, c: ArrayLike) -> Any:
        """The values of a series in two variables at every pair of `x` and `y`."""
        return self.val(y, self.val(x, c))

    def grid3d(self, x: Any, y: Any, z: Any, c: ArrayLike) -> Any:
        """The values of a series in three variables at every triple of `x`, `y` and `z`."""
        return self.val(z, self.grid2d(x, y, c))

    def vander(self, x: ArrayLike, deg: int) -> Array:
        """The basis up to degree `deg` at each point, along a new last axis."""
        (points,) = inexact(x)
        return self.basis.vandermonde(points.reshape(points.shape or (1,)), natural("the degree", deg))

    def _design(self, coordinates: Sequence[Any], degrees: Sequence[int]) -> Array:
        if len(degrees) != len(coordinates):
            raise ValueError(f"there must be {len(coordinates)} degrees, not {len(degrees)}")
        design, *others = map(self.vander, inexact(*coordinates), degrees)
        for other in others:
            design = design[..., None] * other[..., None, :]
            design = design.reshape(*design.shape[:-2], math.prod(design.shape[-2:]))
        return design

    def vander2d(self, x: ArrayLike, y: ArrayLike, deg: Sequence[int]) -> Array:
        """The products of the bases in two variables at each point, along a new last axis."""
        return self._design([x, y], deg)

    def vander3d(self, x: ArrayLike, y: ArrayLike, z: ArrayLike, deg: Sequence[int]) -> Array:
        """The products of the bases in three variables at each point, along a new last axis."""
        return self._design([x, y, z], deg)

    def fit(
        self,
        x: ArrayLike,
        y: ArrayLike,
        deg: Any,
        rcond: float | None = None,
        full: bool = False,
        w: Any = None,
    ) -> Any:
        """The least-squares series of degree `deg`, or of the degrees in that list, for each column of `y`.

        Each residual is multiplied by `w`. With `full`, a list follows: the squared residuals, the rank, the
        singular values and `rcond`.
        """
        points, values = fit_data(x, y)
        if not asarray(deg).ndim:
            fit, report = fitted(self.vander(points, deg), values, w, rcond, full)
            return (fit.coefficients, report) if full else fit.coefficients
        degrees = sorted(natural("a degree", each) for each in deg)
        if not degrees:
            raise TypeError("there must be a degree to fit")
        fit, report = fitted(self.vander(points, degrees[-1])[:, degrees], values, w, rcond, full)
        c = zeros((degrees[-1] + 1, *values.shape[1:]), dtype=values.dtype, device=values.device)
        c[degrees] = fit.coefficients
        return (c, report) if full else c

    def gauss(self, deg: int) -> tuple[Array, Array]:
        """The `deg` nodes and weights of Gauss's rule, which is exact up to degree `2 * deg - 1`."""
        nodes, weights = self.basis.gauss(natural("the degree", deg))
        return nodes, weights


def fit_data(x: ArrayLike, y: ArrayLike) -> list[Array]:
    """NumPy raises TypeError for these shapes."""
    points, values = together(x, y)
    if points.ndim != 1 or not points.size or values.ndim not in (1, 2) or len(points) != len(values):
        wanted = "x must be a vector that is not empty, and y a vector or a matrix as long"
        raise TypeError(f"polyfit: {wanted}, but the shapes are {points.shape} and {values.shape}")
    return inexact(points, values)


def _along(c: ArrayLike, axis: int) -> Array:
    (terms,) = inexact(c)
    return _core.move_axes(terms.reshape(terms.shape or (1,)), axis, 0).copy()
