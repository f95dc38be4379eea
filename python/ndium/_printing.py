"""Arrays and floats as text, and the options for that."""

import contextlib
import contextvars
import math
import operator
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ndium import _core
from ndium._core import Array
from ndium._creation import asarray
from ndium._dtypes import finfo
from ndium._types import ArrayLike

__all__ = [
    "array2string",
    "array_repr",
    "array_str",
    "format_float_positional",
    "format_float_scientific",
    "get_printoptions",
    "printoptions",
    "set_printoptions",
]

Formatter = Mapping[str, Callable[[Any], str] | None]

_DEFAULTS: dict[str, Any] = {
    **{"edgeitems": 3, "threshold": 1000, "floatmode": "maxprec", "precision": 8, "suppress": False},
    **{"linewidth": 75, "nanstr": "nan", "infstr": "inf", "sign": "-", "formatter": None, "legacy": False},
    "override_repr": None,
}
_CHOICES = {
    "floatmode": ("fixed", "unique", "maxprec", "maxprec_equal"),
    "sign": ("-", "+", " "),
    "legacy": (False,),
}
# The keys of a formatter for each kind of element, from the first that is tried.
_KEYS = {"b": ("bool",), "f": ("float", "float_kind"), "c": ("complexfloat", "complex_kind")}
_MOST_DECIMALS = 1100
_options = contextvars.ContextVar("printoptions", default=_DEFAULTS)


def _changed(**changes: Any) -> dict[str, Any]:
    """The current options, with those changes that are not None."""
    options = _options.get() | {name: value for name, value in changes.items() if value is not None}
    for name, choices in _CHOICES.items():
        if options[name] not in choices:
            raise ValueError(f"the print option {name} is one of {choices}, not {options[name]!r}")
    if math.isnan(options["threshold"]):
        raise ValueError("the print option threshold cannot be NaN; to show every element, use sys.maxsize")
    if not 0 <= operator.index(options["precision"]) <= _MOST_DECIMALS:
        raise ValueError(
            f"the print option precision is from 0 to {_MOST_DECIMALS}, not {options['precision']}"
        )
    return options


def set_printoptions(
    precision: int | None = None,
    threshold: float | None = None,
    edgeitems: int | None = None,
    linewidth: float | None = None,
    suppress: bool | None = None,
    nanstr: str | None = None,
    infstr: str | None = None,
    formatter: Formatter | None = None,
    sign: str | None = None,
    floatmode: str | None = None,
    *,
    legacy: bool | None = None,
    override_repr: Callable[[Array], str] | None = None,
) -> None:
    """Sets how arrays are printed in this context, by NumPy's options. Each call resets the two that are functions.

    `precision` is the most decimals, and `suppress` keeps small numbers from having an exponent. An array of more than
    `threshold` elements shows `edgeitems` at each end of an axis. `formatter` has functions under keys such as "float".
    """
    options = _changed(**locals())
    _options.set(options | {"formatter": formatter, "override_repr": override_repr})


def get_printoptions() -> dict[str, Any]:
    """The options that `set_printoptions` takes."""
    return dict(_options.get())


@contextlib.contextmanager
def printoptions(*args: Any, **kwargs: Any) -> Iterator[dict[str, Any]]:
    """`set_printoptions` for the length of a `with` block.

    >>> with printoptions(precision=2):
    ...     print(asarray([1 / 3, 2]))
    [0.33 2.  ]
    """
    earlier = _options.get()
    try:
        set_printoptions(*args, **kwargs)
        yield get_printoptions()
    finally:
        _options.set(earlier)


def array2string(
    a: ArrayLike,
    max_line_width: float | None = None,
    precision: int | None = None,
    suppress_small: bool | None = None,
    separator: str = " ",
    prefix: str = "",
    *,
    formatter: Formatter | None = None,
    threshold: float | None = None,
    edgeitems: int | None = None,
    sign: str | None = None,
    floatmode: str | None = None,
    suffix: str = "",
    legacy: bool | None = None,
) -> str:
    """The elements in brackets, laid out to stand between `prefix` and `suffix`, which are not included."""
    x = asarray(a)
    options = _changed(
        **{"linewidth": max_line_width, "precision": precision, "suppress": suppress_small, "legacy": legacy},
        **{"formatter": formatter, "threshold": threshold, "edgeitems": edgeitems, "sign": sign},
        floatmode=floatmode,
    )
    options["linewidth"] -= len(suffix)
    options |= {name: int(max(0, min(options[name], sys.maxsize))) for name in ("linewidth", "threshold")}
    digits = min(finfo(x).precision, 8) if x.dtype.kind in "fc" else 8
    options |= {"large": 10.0**digits, "margin": len(prefix), "separator": separator}
    options["suppress"] = bool(options["suppress"])
    functions = map((options["formatter"] or {}).get, (*_KEYS.get(x.dtype.kind, ("int", "int_kind")), "all"))
    return _core.array_text(x, options, next(filter(None, functions), None))


def array_str(
    a: ArrayLike,
    max_line_width: float | None = None,
    precision: int | None = None,
    suppress_small: bool | None = None,
) -> str:
    """`str` of an array, with other options."""
    x = asarray(a)
    return array2string(x, max_line_width, precision, suppress_small) if x.ndim else str(x[()])


def array_repr(
    arr: ArrayLike,
    max_line_width: float | None = None,
    precision: int | None = None,
    suppress_small: bool | None = None,
) -> str:
    """`repr` of an array, with other options."""
    x, options, opening = asarray(arr), _changed(linewidth=max_line_width), "Array("
    if options["override_repr"] is not None:
        return str(options["override_repr"](x))
    text = opening + array2string(x, max_line_width, precision, suppress_small, ", ", opening, suffix=")")
    # What the elements as they are written would not tell.
    notes = {
        f"shape={x.shape}": x.size > options["threshold"] or (x.size == 0 and x.ndim > 1),
        f"dtype={x.dtype}": x.size == 0 or x.dtype not in (bool, int, float, complex),
        f"device='{x.device}'": x.device != "cpu",
    }
    if not (noted := ", ".join(note for note, is_needed in notes.items() if is_needed)):
        return f"{text})"
    fits = len(text.rpartition("\n")[2]) + len(noted) + len(", )") <= options["linewidth"]
    return text + (", " if fits else ",\n" + " " * len(opening)) + f"{noted})"


for _name, _function in (("__repr__", array_repr), ("__str__", array_str)):
    setattr(Array, _name, _function)


def _shortest(x: Any) -> tuple[int, int]:
    """The fewest significant digits that tell a float from its neighbours in its type, and its power of ten."""
    narrowed = x.dtype.type if getattr(getattr(x, "dtype", None), "kind", "") == "f" else float
    texts = (f"{float(x):.{decimals}e}" for decimals in range(17))
    digits, exponent = next(text for text in texts if narrowed(float(text)) == x).lstrip("-").split("e")
    return len(digits.replace(".", "")), int(exponent)


def _count(needed: int, precision: int | None, unique: bool, min_digits: int | None) -> int:
    if min(precision or 0, min_digits or 0) < 0 or (precision is not None and (min_digits or 0) > precision):
        raise ValueError(
            f"min_digits must be from 0 to the precision, but they are {min_digits} and {precision}"
        )
    if precision is None and not unique:
        raise TypeError("a precision must be given unless the digits are unique")
    wanted = max(needed, min_digits or 0)
    return wanted if precision is None else min(wanted, precision) if unique else precision


def _trimmed(digits: str, trim: str, pad_left: int | None) -> str:
    if trim not in ("k", ".", "0", "-"):
        raise TypeError(f"`trim` is 'k', '.', '0' or '-', not {trim!r}")
    whole, _, fraction = digits.partition(".")
    fraction = fraction if trim == "k" else fraction.rstrip("0") or "0" * (trim == "0")
    return whole.rjust(pad_left or 0) + "." * bool(fraction or trim != "-") + fraction


def format_float_positional(
    x: Any,
    precision: int | None = None,
    unique: bool = True,
    fractional: bool = True,
    trim: str = "k",
    sign: bool = False,
    pad_left: int | None = None,
    pad_right: int | None = None,
    min_digits: int | None = None,
) -> str:
    """A float without an exponent. `precision` counts decimals, or without `fractional` significant digits.

    With `unique` it has no more than tell it from its neighbours. `trim` says what stays of trailing zeros: all ("k"),
    the point ("."), one zero ("0") or nothing ("-").
    """
    value, plus = float(x), "+" * bool(sign)
    if not math.isfinite(value):
        return "nan" if math.isnan(value) else f"{value:{plus}}"
    if precision == 0 and not fractional:
        raise ValueError("format_float_positional: there must be at least one significant digit")
    digits, exponent = _shortest(x)
    # The decimals are the significant digits, less those before the point.
    before = 0 if fractional else exponent + 1
    decimals = _count(digits - exponent - 1 + before, precision, unique, min_digits) - before
    if unique and digits <= exponent and not min_digits:
        decimals = min(decimals, digits - exponent - 1)
    if decimals < 0:
        kept, power = f"{value:{plus}.{exponent + decimals}e}".replace(".", "").split("e")
        text = kept + "0" * (int(power) - exponent - decimals)
    else:
        text = f"{value:{plus}.{decimals}f}"
    whole, point, fraction = _trimmed(text, trim, pad_left).partition(".")
    return whole + (point + fraction).ljust(0 if pad_right is None else pad_right + 1)


def format_float_scientific(
    x: Any,
    precision: int | None = None,
    unique: bool = True,
    trim: str = "k",
    sign: bool = False,
    pad_left: int | None = None,
    exp_digits: int | None = None,
    min_digits: int | None = None,
) -> str:
    """A float with an exponent of at least `exp_digits`. The other options are those of `format_float_positional`."""
    value, plus = float(x), "+" * bool(sign)
    if not math.isfinite(value):
        return "nan" if math.isnan(value) else f"{value:{plus}}"
    digits, exponent = f"{value:{plus}.{_count(_shortest(x)[0] - 1, precision, unique, min_digits)}e}".split(
        "e"
    )
    return f"{_trimmed(digits, trim, pad_left)}e{int(exponent):+0{1 + (2 if exp_digits is None else exp_digits)}}"
