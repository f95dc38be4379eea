"""The base of the classes of series."""

import numbers
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Self

from ndium._core import Array
from ndium._creation import asarray, beside, zeros
from ndium._ranges import linspace
from ndium._types import ArrayLike
from ndium.polynomial import polyutils
from ndium.polynomial._family import Family, natural
from ndium.polynomial.polyutils import as_series

_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def set_default_printstyle(style: str) -> None:
    """Sets whether `str` spells a series in "unicode" or in "ascii"."""
    if style not in ("unicode", "ascii"):
        raise ValueError(f"the style must be 'unicode' or 'ascii', not {style!r}")
    Series._style = style


def _same(a: Array, b: Array) -> bool:
    return a.shape == b.shape and a.tolist() == b.tolist()


def _spelt(number: complex) -> str:
    if isinstance(number, complex):
        return str(number)
    if number and not 1e-4 <= abs(number) < 1e8 and number - number == 0:
        digits, exponent = f"{number:.8e}".split("e")
        return f"({float(digits)}e{exponent})"
    return str(round(number, 8))


class Series:
    """Coefficients in some basis, of a variable that is first moved from `domain` to `window`."""

    _family: ClassVar[Family]
    _style: ClassVar[str] = "unicode"
    basis_name: ClassVar[str | None] = None
    maxpower = 100
    __array_ufunc__ = None

    def __init__(self, coef: ArrayLike, domain: Any = None, window: Any = None, symbol: str = "x") -> None:
        (self.coef,) = as_series([coef], trim=False)
        self.domain, self.window = self._interval(domain), self._interval(window)
        if not symbol.isidentifier():
            raise ValueError(f"the symbol must be an identifier, not {symbol!r}")
        self.symbol = symbol

    @classmethod
    def _interval(cls, given: Any) -> Array:
        (ends,) = as_series([cls._family.domain if given is None else given], trim=False)
        if len(ends) != 2:
            raise ValueError(f"a domain or a window has two ends, not {len(ends)}")
        return asarray(ends, device="cpu")

    def _with(self, coef: ArrayLike) -> Self:
        return type(self)(coef, self.domain, self.window, self.symbol)

    @classmethod
    def fit(
        cls,
        x: ArrayLike,
        y: ArrayLike,
        deg: Any,
        domain: Any = None,
        rcond: float | None = None,
        full: bool = False,
        w: Any = None,
        window: Any = None,
        symbol: str = "x",
    ) -> Any:
        """The least-squares series. Its domain is by default that of `x`, so `convert` gives the usual coefficients."""
        if domain is None:
            domain = polyutils.getdomain(x)
            domain = domain + asarray([-1, 1], device=domain.device) if domain[0] == domain[1] else domain
        ends = cls._interval(domain if len(domain) else None)
        points = polyutils.mapdomain(asarray(x), ends, cls._interval(window))
        found = cls._family.fit(points, y, deg, rcond, full, w)
        return (cls(found[0], ends, window, symbol), found[1]) if full else cls(found, ends, window, symbol)

    @classmethod
    def fromroots(cls, roots: ArrayLike, domain: Any = (), window: Any = None, symbol: str = "x") -> Self:
        """The product of `x - root`. With None as the domain, it is that of the roots."""
        (points,) = as_series([roots], trim=False)
        ends = cls._interval(
            polyutils.getdomain(points) if domain is None else domain if len(domain) else None
        )
        offset, scale = polyutils.mapparms(ends, cls._interval(window))
        return cls(
            cls._family.fromroots(offset + scale * points) / scale ** len(points), ends, window, symbol
        )

    @classmethod
    def identity(cls, domain: Any = None, window: Any = None, symbol: str = "x") -> Self:
        """The series whose value is `x`."""
        line = polyutils.mapparms(cls._interval(window), cls._interval(domain))
        return cls(cls._family.line(*line), domain, window, symbol)

    @classmethod
    def basis(cls, deg: int, domain: Any = None, window: Any = None, symbol: str = "x") -> Self:
        """The basis's polynomial of degree `deg`."""
        unit = zeros(natural("the degree", deg) + 1)
        unit[-1] = 1
        return cls(unit, domain, window, symbol)

    @classmethod
    def cast(cls, series: "Series", domain: Any = None, window: Any = None) -> Any:
        """`series` in this basis."""
        return series.convert(domain, cls, window)

    def convert(self, domain: Any = None, kind: type["Series"] | None = None, window: Any = None) -> Any:
        """The same function in another domain, window or `kind` of series."""
        return self((kind or type(self)).identity(domain, window, self.symbol))

    def mapparms(self) -> tuple[Any, Any]:
        """The offset and the scale that take the domain to the window."""
        return polyutils.mapparms(self.domain, self.window)

    def __call__(self, arg: Any) -> Any:
        offset, scale = self.mapparms()
        if not isinstance(arg, Series):
            points = arg if type(arg) in (int, float, complex) else beside(arg, self.coef)
            return self._family.val(offset + scale * points, self.coef)
        inner = arg._family.add(arg.coef * scale, [offset])
        outer, inner = as_series([self.coef, asarray(inner, device=self.coef.device)])
        return arg._with(self._family.basis.compose(outer, arg._family.basis, inner))

    def copy(self) -> Self:
        """A series that shares nothing with this one."""
        return self._with(self.coef)

    def degree(self) -> int:
        """One less than the number of coefficients."""
        return len(self) - 1

    def truncate(self, size: int) -> Self:
        """The series of the first `size` coefficients."""
        return self._with(self.coef[: natural("the size", size)])

    def cutdeg(self, deg: int) -> Self:
        """The series up to degree `deg`."""
        return self.truncate(deg + 1)

    def trim(self, tol: float = 0) -> Self:
        """The series without those trailing coefficients that are at most `tol` in size."""
        return self._with(polyutils.trimcoef(self.coef, tol))

    def deriv(self, m: int = 1) -> Self:
        """The `m`-th derivative."""
        return self._with(self._family.der(self.coef, m, self.mapparms()[1]))

    def integ(self, m: int = 1, k: Any = (), lbnd: complex | None = None) -> Self:
        """The `m`-th integral. Each step is `k[i]` at `lbnd`, which by default is the window's 0."""
        offset, scale = self.mapparms()
        return self._with(
            self._family.integ(self.coef, m, k, 0 if lbnd is None else offset + scale * lbnd, 1 / scale)
        )

    def roots(self) -> Any:
        """The roots, in order."""
        return polyutils.mapdomain(self._family.roots(self.coef), self.window, self.domain)

    def linspace(self, n: int = 100, domain: Any = None) -> tuple[Array, Array]:
        """`n` even points across the domain, and the values there."""
        start, stop = (self.domain if domain is None else self._interval(domain)).tolist()
        x = linspace(start, stop, n, device=self.coef.device)
        return x, self(x)

    def has_samecoef(self, other: "Series") -> bool:
        """Whether the coefficients are equal."""
        return _same(self.coef, other.coef)

    def has_samedomain(self, other: "Series") -> bool:
        """Whether the domains are equal."""
        return _same(self.domain, other.domain)

    def has_samewindow(self, other: "Series") -> bool:
        """Whether the windows are equal."""
        return _same(self.window, other.window)

    def has_sametype(self, other: object) -> bool:
        """Whether the bases are the same."""
        return isinstance(other, type(self))

    def _is_alike(self, other: Any) -> bool:
        return (
            self.has_sametype(other)
            and self.has_samedomain(other)
            and self.has_samewindow(other)
            and self.symbol == other.symbol
        )

    def _terms(self, other: Any) -> Any:
        if isinstance(other, Series) and not self._is_alike(other):
            raise TypeError("the series differ in their basis, domain, window or symbol; use `convert`")
        return other.coef if isinstance(other, Series) else other

    def _combined(self, function: Callable[[Any, Any], Array], a: Any, b: Any) -> Self:
        return self._with(function(self._terms(a), self._terms(b)))

    def __add__(self, other: Any) -> Self:
        return self._combined(self._family.add, self, other)

    def __sub__(self, other: Any) -> Self:
        return self._combined(self._family.sub, self, other)

    def __rsub__(self, other: Any) -> Self:
        return self._combined(self._family.sub, other, self)

    def __mul__(self, other: Any) -> Self:
        return self._combined(self._family.mul, self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __divmod__(self, other: Any) -> tuple[Self, Self]:
        quotient, remainder = self._family.div(self.coef, self._terms(other))
        return self._with(quotient), self._with(remainder)

    def __rdivmod__(self, other: Any) -> tuple[Self, Self]:
        return divmod(self._with(beside(other, self.coef)), self)

    def __floordiv__(self, other: Any) -> Self:
        return self.__divmod__(other)[0]

    def __rfloordiv__(self, other: Any) -> Self:
        return self.__rdivmod__(other)[0]

    def __mod__(self, other: Any) -> Self:
        return self.__divmod__(other)[1]

    def __rmod__(self, other: Any) -> Self:
        return self.__rdivmod__(other)[1]

    def __truediv__(self, other: Any) -> Self:
        if not isinstance(other, numbers.Number):
            raise TypeError("a series can be divided only by a number; for another series, use // and %")
        return self // other

    def __pow__(self, other: int) -> Self:
        return self._with(self._family.pow(self.coef, other, self.maxpower))

    def __neg__(self) -> Self:
        return self._with(-self.coef)

    def __pos__(self) -> Self:
        return self

    def __eq__(self, other: Any) -> bool:
        return self._is_alike(other) and self.has_samecoef(other)

    def __len__(self) -> int:
        return len(self.coef)

    def __iter__(self) -> Iterator[Array]:
        return iter(self.coef)

    def __repr__(self) -> str:
        coef, domain, window = (x.tolist() for x in (self.coef, self.domain, self.window))
        return f"{type(self).__name__}({coef}, {domain=}, {window=}, symbol={self.symbol!r})"

    def __str__(self) -> str:
        return format(self)

    def __format__(self, style: str) -> str:
        if style not in ("", "unicode", "ascii"):
            raise ValueError(f"the style must be 'unicode' or 'ascii', not {style!r}")
        is_ascii, (offset, scale) = (style or self._style) == "ascii", (x.item() for x in self.mapparms())
        x = self.symbol if scale == 1 else _spelt(scale) + self.symbol
        x = f"{_spelt(offset)} + {x}" if offset else x
        x = x if x == self.symbol else f"({x})"
        first, *others = self.coef.tolist()
        text = _spelt(first)
        for degree, c in enumerate(others, 1):
            if self.basis_name is not None:
                term = (
                    f"{self.basis_name}{f'_{degree}' if is_ascii else str(degree).translate(_LOWERED)}({x})"
                )
            else:
                term = x
                term += "" if degree == 1 else f"**{degree}" if is_ascii else str(degree).translate(_RAISED)
            sign, c = ("-", -c) if isinstance(c, float) and c < 0 else ("+", c)
            text += f" {sign} {_spelt(c)}{' ' if is_ascii else '·'}{term}"
        return text
