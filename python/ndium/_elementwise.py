"""The element-wise functions, under NumPy's names and the standard's."""

from ndium._ufunc import ufunc

__all__ = [
    "abs",
    "absolute",
    "acos",
    "acosh",
    "add",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "betainc",
    "bitwise_and",
    "bitwise_count",
    "bitwise_invert",
    "bitwise_left_shift",
    "bitwise_not",
    "bitwise_or",
    "bitwise_right_shift",
    "bitwise_xor",
    "cbrt",
    "ceil",
    "conj",
    "conjugate",
    "copysign",
    "cos",
    "cosh",
    "deg2rad",
    "degrees",
    "digamma",
    "divide",
    "divmod",
    "equal",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "expm1",
    "fabs",
    "float_power",
    "floor",
    "floor_divide",
    "fmax",
    "fmin",
    "fmod",
    "frexp",
    "gammainc",
    "gammaincc",
    "gammaln",
    "gcd",
    "greater",
    "greater_equal",
    "heaviside",
    "hypot",
    "invert",
    "isfinite",
    "isinf",
    "isnan",
    "lcm",
    "ldexp",
    "left_shift",
    "less",
    "less_equal",
    "lgamma",
    "log",
    "log1p",
    "log2",
    "log10",
    "logaddexp",
    "logaddexp2",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "maximum",
    "minimum",
    "mod",
    "modf",
    "multiply",
    "negative",
    "nextafter",
    "not_equal",
    "positive",
    "pow",
    "power",
    "rad2deg",
    "radians",
    "reciprocal",
    "remainder",
    "right_shift",
    "rint",
    "rsqrt",
    "sign",
    "signbit",
    "sin",
    "sinh",
    "spacing",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "true_divide",
    "trunc",
]

abs = absolute = ufunc("abs", "The absolute value. That of a complex number is real.", "absolute")
acos = arccos = ufunc("acos", "The inverse cosine, in radians.", "arccos")
acosh = arccosh = ufunc("acosh", "The inverse hyperbolic cosine.", "arccosh")
add = ufunc("add", "`x1 + x2`.")
asin = arcsin = ufunc("asin", "The inverse sine, in radians.", "arcsin")
asinh = arcsinh = ufunc("asinh", "The inverse hyperbolic sine.", "arcsinh")
atan = arctan = ufunc("atan", "The inverse tangent, in radians.", "arctan")
atan2 = arctan2 = ufunc("atan2", "The angle of the point `(x2, x1)`, from -pi to pi.", "arctan2")
atanh = arctanh = ufunc("atanh", "The inverse hyperbolic tangent.", "arctanh")
betainc = ufunc(
    "betainc",
    "The regularised incomplete beta function of `(a, b, x)`: the distribution function of `Beta(a, b)` at `x`.",
)
bitwise_and = ufunc("bitwise_and", "`x1 & x2`.")
bitwise_count = ufunc("bitwise_count", "The number of bits that are set in the magnitude, as uint8.")
bitwise_invert = invert = bitwise_not = ufunc("bitwise_invert", "`~x`.", "invert")
bitwise_left_shift = left_shift = ufunc("bitwise_left_shift", "`x1 << x2`.", "left_shift")
bitwise_or = ufunc("bitwise_or", "`x1 | x2`.")
bitwise_right_shift = right_shift = ufunc(
    "bitwise_right_shift", "`x1 >> x2`, which keeps the sign.", "right_shift"
)
bitwise_xor = ufunc("bitwise_xor", "`x1 ^ x2`.")
cbrt = ufunc("cbrt", "The real cube root.")
ceil = ufunc("ceil", "The least whole number that is not below `x`.")
conjugate = conj = ufunc("conjugate", "The complex conjugate.")
copysign = ufunc("copysign", "The magnitude of `x1` with the sign of `x2`.")
cos = ufunc("cos", "The cosine of an angle in radians.")
cosh = ufunc("cosh", "The hyperbolic cosine.")
degrees = rad2deg = ufunc("degrees", "An angle in radians, in degrees.")
digamma = ufunc("digamma", "The derivative of `lgamma`.")
divide = true_divide = ufunc("divide", "`x1 / x2`. Integers give float64.")
divmod = ufunc("divmod", "`x1 // x2` and `x1 % x2`.")
equal = ufunc("equal", "`x1 == x2`.")
erf = ufunc("erf", "The error function, of real numbers.")
erfc = ufunc("erfc", "`1 - erf(x)`, which stays accurate where that is tiny.")
exp = ufunc("exp", "`e` to the power `x`.")
exp2 = ufunc("exp2", "2 to the power `x`.")
expm1 = ufunc("expm1", "`exp(x) - 1`, accurate near zero.")
fabs = ufunc("fabs", "The absolute value of a real number, as a float.")
float_power = ufunc("float_power", "`x1 ** x2`, in double precision.")
floor = ufunc("floor", "The greatest whole number that is not above `x`.")
floor_divide = ufunc("floor_divide", "`x1 // x2`. An integer divided by zero gives 0.")
fmax = ufunc("fmax", "The greater, or where one is NaN the other.")
fmin = ufunc("fmin", "The lesser, or where one is NaN the other.")
fmod = ufunc(
    "fmod", "What a division that rounds towards zero leaves. Unlike `remainder`, it has the sign of `x1`."
)
frexp = ufunc("frexp", "The mantissa, from 0.5 to under 1 in magnitude, and the exponent of 2.")
gammainc = ufunc(
    "gammainc",
    "The regularised lower incomplete gamma function of `(a, x)`: the distribution function of `Gamma(a)` at `x`.",
)
gammaincc = ufunc("gammaincc", "`1 - gammainc(a, x)`, which stays accurate where that is tiny.")
gcd = ufunc("gcd", "The greatest common divisor.")
greater = ufunc("greater", "`x1 > x2`.")
greater_equal = ufunc("greater_equal", "`x1 >= x2`.")
heaviside = ufunc(
    "heaviside",
    "The step function: 0 where `x1` is negative, `x2` where it is zero, and 1 where it is positive.",
)
hypot = ufunc("hypot", "`sqrt(x1**2 + x2**2)`, without overflow or underflow on the way.")
isfinite = ufunc("isfinite", "Whether no part is infinite or NaN.")
isinf = ufunc("isinf", "Whether any part is infinite.")
isnan = ufunc("isnan", "Whether any part is NaN.")
lcm = ufunc("lcm", "The least common multiple.")
ldexp = ufunc("ldexp", "`x1 * 2**x2`, for integers `x2`.")
less = ufunc("less", "`x1 < x2`.")
less_equal = ufunc("less_equal", "`x1 <= x2`.")
lgamma = gammaln = ufunc(
    "lgamma",
    "The logarithm of the magnitude of the gamma function. `gammaln`, as in SciPy, is another name for it.",
)
log = ufunc("log", "The natural logarithm.")
log10 = ufunc("log10", "The logarithm to base 10.")
log1p = ufunc("log1p", "`log(1 + x)`, accurate near zero.")
log2 = ufunc("log2", "The logarithm to base 2.")
logaddexp = ufunc("logaddexp", "`log(exp(x1) + exp(x2))`, without overflow or underflow on the way.")
logaddexp2 = ufunc("logaddexp2", "`log2(2**x1 + 2**x2)`, without overflow or underflow on the way.")
logical_and = ufunc("logical_and", "Whether both are true.")
logical_not = ufunc("logical_not", "Whether `x` is zero or False.")
logical_or = ufunc("logical_or", "Whether either is true.")
logical_xor = ufunc("logical_xor", "Whether exactly one is true.")
maximum = ufunc("maximum", "The greater, or NaN if either is.")
minimum = ufunc("minimum", "The lesser, or NaN if either is.")
modf = ufunc("modf", "The fractional and the whole part, each with the sign of `x`.")
multiply = ufunc("multiply", "`x1 * x2`.")
negative = ufunc("negative", "`-x`.")
nextafter = ufunc("nextafter", "The neighbour of `x1` in its type, on the side of `x2`.")
not_equal = ufunc("not_equal", "`x1 != x2`.")
positive = ufunc("positive", "`+x`, which is a copy.")
pow = power = ufunc("pow", "`x1 ** x2`.", "power")
radians = deg2rad = ufunc("radians", "An angle in degrees, in radians.")
reciprocal = ufunc("reciprocal", "`1 / x`. Integers give floats.")
remainder = mod = ufunc(
    "remainder", "`x1 % x2`, which has the sign of `x2`. An integer divided by zero leaves 0."
)
rint = ufunc("rint", "The nearest whole number as a float, and of two the even one.")
rsqrt = ufunc("rsqrt", "`1 / sqrt(x)`, of real numbers.")
sign = ufunc("sign", "-1, 0 or 1, or for a complex number `x / abs(x)`.")
signbit = ufunc("signbit", "Whether the sign bit is set, as it is in -0.0.")
sin = ufunc("sin", "The sine of an angle in radians.")
sinh = ufunc("sinh", "The hyperbolic sine.")
spacing = ufunc("spacing", "The distance to the next number of this type, away from zero.")
sqrt = ufunc("sqrt", "The principal square root.")
square = ufunc("square", "`x * x`.")
subtract = ufunc("subtract", "`x1 - x2`.")
tan = ufunc("tan", "The tangent of an angle in radians.")
tanh = ufunc("tanh", "The hyperbolic tangent.")
trunc = ufunc("trunc", "The nearest whole number towards zero.")
