"""Element-wise functions. Their operands broadcast, and are promoted to a common type."""

from ndium._core import Array, binary, ternary, unary
from ndium._types import Operand

__all__ = [
    "abs",
    "acos",
    "acosh",
    "add",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "betainc",
    "bitwise_and",
    "bitwise_invert",
    "bitwise_left_shift",
    "bitwise_or",
    "bitwise_right_shift",
    "bitwise_xor",
    "cbrt",
    "ceil",
    "conj",
    "copysign",
    "cos",
    "cosh",
    "digamma",
    "divide",
    "equal",
    "erf",
    "erfc",
    "exp",
    "expm1",
    "floor",
    "floor_divide",
    "fmod",
    "gammainc",
    "gammaincc",
    "gammaln",
    "greater",
    "greater_equal",
    "heaviside",
    "hypot",
    "isfinite",
    "isinf",
    "isnan",
    "less",
    "less_equal",
    "lgamma",
    "log",
    "log1p",
    "log2",
    "log10",
    "logaddexp",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "maximum",
    "minimum",
    "multiply",
    "negative",
    "nextafter",
    "not_equal",
    "positive",
    "pow",
    "reciprocal",
    "remainder",
    "rsqrt",
    "sign",
    "signbit",
    "sin",
    "sinh",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "trunc",
]


def abs(x: Operand, /) -> Array:
    """The absolute value. That of a complex number is real."""
    return unary("abs", x)


def acos(x: Operand, /) -> Array:
    """The inverse cosine, in radians."""
    return unary("acos", x)


def acosh(x: Operand, /) -> Array:
    """The inverse hyperbolic cosine."""
    return unary("acosh", x)


def add(x1: Operand, x2: Operand, /) -> Array:
    """`x1 + x2`."""
    return binary("add", x1, x2)


def asin(x: Operand, /) -> Array:
    """The inverse sine, in radians."""
    return unary("asin", x)


def asinh(x: Operand, /) -> Array:
    """The inverse hyperbolic sine."""
    return unary("asinh", x)


def atan(x: Operand, /) -> Array:
    """The inverse tangent, in radians."""
    return unary("atan", x)


def atan2(x1: Operand, x2: Operand, /) -> Array:
    """The angle of the point `(x2, x1)`, from -pi to pi."""
    return binary("atan2", x1, x2)


def atanh(x: Operand, /) -> Array:
    """The inverse hyperbolic tangent."""
    return unary("atanh", x)


def betainc(a: Operand, b: Operand, x: Operand, /) -> Array:
    """The regularised incomplete beta function: the distribution function of `Beta(a, b)` at `x`."""
    return ternary("betainc", a, b, x)


def bitwise_and(x1: Operand, x2: Operand, /) -> Array:
    """`x1 & x2`."""
    return binary("bitwise_and", x1, x2)


def bitwise_invert(x: Operand, /) -> Array:
    """`~x`."""
    return unary("bitwise_invert", x)


def bitwise_left_shift(x1: Operand, x2: Operand, /) -> Array:
    """`x1 << x2`."""
    return binary("bitwise_left_shift", x1, x2)


def bitwise_or(x1: Operand, x2: Operand, /) -> Array:
    """`x1 | x2`."""
    return binary("bitwise_or", x1, x2)


def bitwise_right_shift(x1: Operand, x2: Operand, /) -> Array:
    """`x1 >> x2`, which keeps the sign."""
    return binary("bitwise_right_shift", x1, x2)


def bitwise_xor(x1: Operand, x2: Operand, /) -> Array:
    """`x1 ^ x2`."""
    return binary("bitwise_xor", x1, x2)


def cbrt(x: Operand, /) -> Array:
    """The real cube root."""
    return unary("cbrt", x)


def ceil(x: Operand, /) -> Array:
    """The least whole number that is not below `x`."""
    return unary("ceil", x)


def conj(x: Operand, /) -> Array:
    """The complex conjugate."""
    return unary("conj", x)


def copysign(x1: Operand, x2: Operand, /) -> Array:
    """The magnitude of `x1` with the sign of `x2`."""
    return binary("copysign", x1, x2)


def cos(x: Operand, /) -> Array:
    """The cosine of an angle in radians."""
    return unary("cos", x)


def cosh(x: Operand, /) -> Array:
    """The hyperbolic cosine."""
    return unary("cosh", x)


def digamma(x: Operand, /) -> Array:
    """The derivative of `lgamma`."""
    return unary("digamma", x)


def divide(x1: Operand, x2: Operand, /) -> Array:
    """`x1 / x2`. Integers give float64."""
    return binary("divide", x1, x2)


def equal(x1: Operand, x2: Operand, /) -> Array:
    """`x1 == x2`."""
    return binary("equal", x1, x2)


def erf(x: Operand, /) -> Array:
    """The error function, of real numbers."""
    return unary("erf", x)


def erfc(x: Operand, /) -> Array:
    """`1 - erf(x)`, which stays accurate where that is tiny."""
    return unary("erfc", x)


def exp(x: Operand, /) -> Array:
    """`e` to the power `x`."""
    return unary("exp", x)


def expm1(x: Operand, /) -> Array:
    """`exp(x) - 1`, accurate near zero."""
    return unary("expm1", x)


def floor(x: Operand, /) -> Array:
    """The greatest whole number that is not above `x`."""
    return unary("floor", x)


def floor_divide(x1: Operand, x2: Operand, /) -> Array:
    """`x1 // x2`. An integer divided by zero gives 0."""
    return binary("floor_divide", x1, x2)


def fmod(x1: Operand, x2: Operand, /) -> Array:
    """What a division that rounds towards zero leaves. Unlike `remainder`, it has the sign of `x1`."""
    return binary("fmod", x1, x2)


def gammainc(a: Operand, x: Operand, /) -> Array:
    """The regularised lower incomplete gamma function: the distribution function of `Gamma(a)` at `x`."""
    return binary("gammainc", a, x)


def gammaincc(a: Operand, x: Operand, /) -> Array:
    """`1 - gammainc(a, x)`, which stays accurate where that is tiny."""
    return binary("gammaincc", a, x)


def greater(x1: Operand, x2: Operand, /) -> Array:
    """`x1 > x2`."""
    return binary("greater", x1, x2)


def greater_equal(x1: Operand, x2: Operand, /) -> Array:
    """`x1 >= x2`."""
    return binary("greater_equal", x1, x2)


def heaviside(x1: Operand, x2: Operand, /) -> Array:
    """The step function: 0 where `x1` is negative, `x2` where it is zero, and 1 where it is positive."""
    return binary("heaviside", x1, x2)


def hypot(x1: Operand, x2: Operand, /) -> Array:
    """`sqrt(x1**2 + x2**2)`, without overflow or underflow on the way."""
    return binary("hypot", x1, x2)


def isfinite(x: Operand, /) -> Array:
    """Whether no part is infinite or NaN."""
    return unary("isfinite", x)


def isinf(x: Operand, /) -> Array:
    """Whether any part is infinite."""
    return unary("isinf", x)


def isnan(x: Operand, /) -> Array:
    """Whether any part is NaN."""
    return unary("isnan", x)


def less(x1: Operand, x2: Operand, /) -> Array:
    """`x1 < x2`."""
    return binary("less", x1, x2)


def less_equal(x1: Operand, x2: Operand, /) -> Array:
    """`x1 <= x2`."""
    return binary("less_equal", x1, x2)


def lgamma(x: Operand, /) -> Array:
    """The logarithm of the magnitude of the gamma function. `gammaln`, as in SciPy, is another name for it."""
    return unary("lgamma", x)


def log(x: Operand, /) -> Array:
    """The natural logarithm."""
    return unary("log", x)


def log10(x: Operand, /) -> Array:
    """The logarithm to base 10."""
    return unary("log10", x)


def log1p(x: Operand, /) -> Array:
    """`log(1 + x)`, accurate near zero."""
    return unary("log1p", x)


def log2(x: Operand, /) -> Array:
    """The logarithm to base 2."""
    return unary("log2", x)


def logaddexp(x1: Operand, x2: Operand, /) -> Array:
    """`log(exp(x1) + exp(x2))`, without overflow or underflow on the way."""
    return binary("logaddexp", x1, x2)


def logical_and(x1: Operand, x2: Operand, /) -> Array:
    """Whether both are true."""
    return binary("logical_and", x1, x2)


def logical_not(x: Operand, /) -> Array:
    """Whether `x` is zero or False."""
    return unary("logical_not", x)


def logical_or(x1: Operand, x2: Operand, /) -> Array:
    """Whether either is true."""
    return binary("logical_or", x1, x2)


def logical_xor(x1: Operand, x2: Operand, /) -> Array:
    """Whether exactly one is true."""
    return binary("logical_xor", x1, x2)


def maximum(x1: Operand, x2: Operand, /) -> Array:
    """The greater, or NaN if either is."""
    return binary("maximum", x1, x2)


def minimum(x1: Operand, x2: Operand, /) -> Array:
    """The lesser, or NaN if either is."""
    return binary("minimum", x1, x2)


def multiply(x1: Operand, x2: Operand, /) -> Array:
    """`x1 * x2`."""
    return binary("multiply", x1, x2)


def negative(x: Operand, /) -> Array:
    """`-x`."""
    return unary("negative", x)


def nextafter(x1: Operand, x2: Operand, /) -> Array:
    """The neighbour of `x1` in its type, on the side of `x2`."""
    return binary("nextafter", x1, x2)


def not_equal(x1: Operand, x2: Operand, /) -> Array:
    """`x1 != x2`."""
    return binary("not_equal", x1, x2)


def positive(x: Operand, /) -> Array:
    """`+x`, which is a copy."""
    return unary("positive", x)


def pow(x1: Operand, x2: Operand, /) -> Array:
    """`x1 ** x2`."""
    return binary("pow", x1, x2)


def reciprocal(x: Operand, /) -> Array:
    """`1 / x`."""
    return unary("reciprocal", x)


def remainder(x1: Operand, x2: Operand, /) -> Array:
    """`x1 % x2`, which has the sign of `x2`. An integer divided by zero leaves 0."""
    return binary("remainder", x1, x2)


def rsqrt(x: Operand, /) -> Array:
    """`1 / sqrt(x)`, of real numbers."""
    return unary("rsqrt", x)


def sign(x: Operand, /) -> Array:
    """-1, 0 or 1, or for a complex number `x / abs(x)`."""
    return unary("sign", x)


def signbit(x: Operand, /) -> Array:
    """Whether the sign bit is set, as it is in -0.0."""
    return unary("signbit", x)


def sin(x: Operand, /) -> Array:
    """The sine of an angle in radians."""
    return unary("sin", x)


def sinh(x: Operand, /) -> Array:
    """The hyperbolic sine."""
    return unary("sinh", x)


def sqrt(x: Operand, /) -> Array:
    """The principal square root."""
    return unary("sqrt", x)


def square(x: Operand, /) -> Array:
    """`x * x`."""
    return unary("square", x)


def subtract(x1: Operand, x2: Operand, /) -> Array:
    """`x1 - x2`."""
    return binary("subtract", x1, x2)


def tan(x: Operand, /) -> Array:
    """The tangent of an angle in radians."""
    return unary("tan", x)


def tanh(x: Operand, /) -> Array:
    """The hyperbolic tangent."""
    return unary("tanh", x)


def trunc(x: Operand, /) -> Array:
    """The nearest whole number towards zero."""
    return unary("trunc", x)


gammaln = lgamma
