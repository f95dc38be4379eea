"""Assertions that compare arrays and numbers."""

import math
import operator
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from ndium import _core
from ndium._core import Array, Scalar
from ndium._creation import asarray
from ndium._dtypes import finfo
from ndium._types import DTypeLike

__tracebackhide__ = True

_NUMBERS = (int, float, complex)


def _host(x: Any) -> Array:
    return asarray(x, device="cpu")


def _fail(header: str, err_msg: object, remarks: list[str], shown: Mapping[str, Any]) -> NoReturn:
    lines = [header, str(err_msg), *remarks, *(f" {name}: {value!r}" for name, value in shown.items())]
    raise AssertionError("\n".join(filter(None, lines)))


def _differences(a: Array, b: Array) -> list[str]:
    if "b" in (a.dtype.kind, b.dtype.kind):
        return []
    # Whole numbers must not wrap around, nor be rounded before they are subtracted.
    pairs = zip(a.tolist(), b.tolist(), strict=True) if a.dtype.kind in "iu" else None
    gaps = abs(a - b) if pairs is None else asarray([float(abs(x - y)) for x, y in pairs])
    return [
        f"Max absolute difference among violations: {float(gaps.max()):.6g}",
        f"Max relative difference among violations: {float((gaps / abs(b * 1.0)).max()):.6g}",
    ]


def assert_array_compare(
    comparison: Callable[[Any, Any], Any],
    x: Any,
    y: Any,
    err_msg: object = "",
    verbose: bool = True,
    header: str = "",
    precision: int = 6,
    equal_nan: bool = True,
    equal_inf: bool = True,
    *,
    strict: bool = False,
    names: tuple[str, str] = ("ACTUAL", "DESIRED"),
) -> None:
    """Fails unless `comparison` holds for each pair of elements.

    The shapes must be equal, or one a single number. With `strict` they and the types must be equal. With
    `equal_nan` and `equal_inf`, NaN and the infinities are not compared, but must be in the same places.
    """
    a, b = _host(x), _host(y)
    shown = dict(zip(names, (a, b), strict=True)) if verbose else {}
    if a.shape != b.shape and (strict or (a.ndim and b.ndim)):
        _fail(header, err_msg, [f"(shapes {a.shape}, {b.shape} mismatch)"], shown)
    if strict and a.dtype != b.dtype:
        _fail(header, err_msg, [f"(dtypes {a.dtype}, {b.dtype} mismatch)"], shown)
    shape = _core.broadcast_shapes([a.shape, b.shape])
    a, b = (_core.broadcast_to(side, shape) for side in (a, b))
    holds = _core.broadcast_to(_host(comparison(a, b)), shape)
    if equal_inf:
        holds = _core.select(_core.unary("isinf", a) | _core.unary("isinf", b), a == b, holds)
    if equal_nan:
        holds = _core.select((a != a) | (b != b), (a != a) & (b != b), holds)
    if holds.all():
        return
    wrong = asarray(~holds)
    first = [int(along[0]) for along in _core.nonzero(wrong)] if wrong.ndim else []
    a, b = a[wrong], b[wrong]
    remarks = [
        f"Mismatched elements: {a.size} / {wrong.size} ({100 * a.size / wrong.size:.3g}%)",
        f"First mismatch at index {first}: {a[0]} against {b[0]}",
    ]
    _fail(header, err_msg, remarks + _differences(a, b), shown)


def _are_arrays(*values: Any) -> bool:
    try:
        for value in values:
            _host(value)
    except (TypeError, OverflowError):
        return False
    return True


def assert_array_equal(
    actual: Any, desired: Any, err_msg: object = "", verbose: bool = True, *, strict: bool = False
) -> None:
    """Fails unless the elements are equal, where NaN equals NaN. Strings and other objects are compared by Python."""
    header = "Arrays are not equal"
    if _are_arrays(actual, desired):
        return assert_array_compare(operator.eq, actual, desired, err_msg, verbose, header, strict=strict)
    actual, desired = (x.tolist() if hasattr(x, "tolist") else x for x in (actual, desired))
    return assert_equal(actual, desired, err_msg, verbose, strict=strict)


def assert_equal(
    actual: Any, desired: Any, err_msg: object = "", verbose: bool = True, *, strict: bool = False
) -> None:
    """Fails unless two objects are equal, looking into dicts, lists, tuples and arrays.

    NaN equals NaN, and two single zeros must have the same sign.
    """
    header, shown = "Items are not equal", {"ACTUAL": actual, "DESIRED": desired} if verbose else {}
    if isinstance(actual, Mapping) and isinstance(desired, Mapping):
        if actual.keys() != desired.keys():
            _fail(header, err_msg, [f"(keys {list(actual)}, {list(desired)} mismatch)"], shown)
        for key in desired:
            assert_equal(actual[key], desired[key], f"key={key!r}\n{err_msg}", verbose, strict=strict)
    elif isinstance(actual, list | tuple) and isinstance(desired, list | tuple):
        if len(actual) != len(desired):
            _fail(header, err_msg, [f"(lengths {len(actual)}, {len(desired)} mismatch)"], shown)
        for i, (own, wanted) in enumerate(zip(actual, desired, strict=True)):
            assert_equal(own, wanted, f"item={i}\n{err_msg}", verbose, strict=strict)
    elif any(isinstance(x, Array) or getattr(x, "ndim", 0) for x in (actual, desired)):
        assert_array_equal(actual, desired, err_msg, verbose, strict=strict)
    else:
        a, b = (x.item() if isinstance(x, Scalar) or hasattr(x, "dtype") else x for x in (actual, desired))
        if not isinstance(a, _NUMBERS) or not isinstance(b, _NUMBERS):
            is_same = a == b
        else:
            is_same = _is_same(a.real, b.real) and _is_same(a.imag, b.imag)
        if not is_same:
            _fail(header, err_msg, [], shown)


def _is_same(a: float, b: float) -> bool:
    return (a != a and b != b) or (a == b and (a != 0 or math.copysign(1, a) == math.copysign(1, b)))


def _inexact(x: Array) -> Array:
    return x if x.dtype.kind in "fc" else x.astype("float64")


def assert_allclose(
    actual: Any,
    desired: Any,
    rtol: float = 1e-7,
    atol: float = 0,
    equal_nan: bool = True,
    err_msg: object = "",
    verbose: bool = True,
    *,
    strict: bool = False,
) -> None:
    """Fails unless each element is within `atol + rtol * abs(desired)` of the desired one."""

    def is_close(a: Array, b: Array) -> Array:
        return abs(_inexact(a) - _inexact(b)) <= atol + rtol * abs(_inexact(b))

    header = f"Not equal to tolerance rtol={rtol}, atol={atol}"
    assert_array_compare(
        is_close, actual, desired, err_msg, verbose, header, equal_nan=equal_nan, strict=strict
    )


def assert_array_almost_equal(
    actual: Any, desired: Any, decimal: int = 6, err_msg: object = "", verbose: bool = True
) -> None:
    """Fails unless each element is less than `1.5 * 10 ** -decimal` from the desired one."""

    def is_near(a: Array, b: Array) -> Array:
        return abs(_inexact(a) - _inexact(b)).astype("float64") < 1.5 * 10.0**-decimal

    header = f"Arrays are not almost equal to {decimal} decimals"
    assert_array_compare(is_near, actual, desired, err_msg, verbose, header)


def assert_almost_equal(
    actual: Any, desired: Any, decimal: int = 7, err_msg: object = "", verbose: bool = True
) -> None:
    """`assert_array_almost_equal` of the real parts and of the imaginary ones, with one more decimal by default."""
    a, b = _host(actual), _host(desired)
    assert_array_almost_equal(a.real, b.real, decimal, err_msg, verbose)
    assert_array_almost_equal(a.imag, b.imag, decimal, err_msg, verbose)


def assert_approx_equal(
    actual: Any, desired: Any, significant: int = 7, err_msg: object = "", verbose: bool = True
) -> None:
    """Fails unless two numbers differ by less than one in the last of so many significant digits."""
    a, b = float(actual), float(desired)
    if a == b or (a != a and b != b):
        return
    size = abs(a) / 2 + abs(b) / 2
    if not 0 < size < math.inf or abs(a - b) >= 10.0 ** (math.floor(math.log10(size)) + 1 - significant):
        shown = {"ACTUAL": a, "DESIRED": b} if verbose else {}
        _fail(f"Items are not equal to {significant} significant digits", err_msg, [], shown)


def assert_array_less(
    x: Any, y: Any, err_msg: object = "", verbose: bool = True, *, strict: bool = False
) -> None:
    """Fails unless each element of `x` is less than that of `y`, or both are NaN."""
    header = "Arrays are not strictly ordered `x < y`"
    assert_array_compare(
        operator.lt, x, y, err_msg, verbose, header, equal_inf=False, strict=strict, names=("x", "y")
    )


def assert_array_almost_equal_nulp(x: Any, y: Any, nulp: float = 1) -> None:
    """Fails unless the elements differ by at most `nulp` steps between floats, at the size of the greater."""
    a, b = _inexact(_host(x)), _inexact(_host(y))
    size = _core.binary("maximum", abs(a), abs(b))
    if not (abs(a - b) <= nulp * (_core.binary("nextafter", size, math.inf) - size)).all():
        _fail(f"Arrays are not equal to {nulp} ULP", "", [], {"x": a, "y": b})


def _ranks(x: Array) -> list[int]:
    """Where each float is in the order of all of its type."""
    width = finfo(x.dtype).bits
    bits = _core.reinterpret(x.flatten(), f"int{width}").tolist()
    return [-(1 << width - 1) - number if number < 0 else number for number in bits]


def assert_array_max_ulp(a: Any, b: Any, maxulp: float = 1, dtype: DTypeLike | None = None) -> Array:
    """Fails if more than `maxulp` steps between floats of `dtype` part two elements, and gives those counts."""
    x, y = (_inexact(asarray(side, dtype=dtype, device="cpu")) for side in (a, b))
    common = _core.result_type([x, y])
    if common.kind == "c":
        raise NotImplementedError("assert_array_max_ulp is not defined for complex numbers")
    if x.shape != y.shape:
        raise ValueError(f"assert_array_max_ulp: the shapes {x.shape} and {y.shape} differ")
    pairs = zip(_ranks(x.astype(common)), _ranks(y.astype(common)), strict=True)
    steps = asarray([float(abs(p - q)) for p, q in pairs]).reshape(x.shape)
    if not (steps <= maxulp).all():
        raise AssertionError(
            f"Arrays are not almost equal up to {maxulp:g} ULP (max difference is {steps.max():g} ULP)"
        )
    return asarray(steps, dtype=common)
