"""NumPy's element-wise functions that are not ufuncs, and its questions about values and types."""

import math
from typing import Any

from ndium import _core, _elementwise, _searching, _skipping
from ndium._core import Array, Operators
from ndium._creation import asarray, beside
from ndium._dtypes import result_type
from ndium._elementwise import isnan
from ndium._numpy.table import broadcast_into, first_array, implements, numpy, operand, stored

implements("real")(lambda val: val.real)
implements("imag")(lambda val: val.imag)
implements("isreal")(lambda x: _elementwise.imag(x) == 0)
implements("iscomplex")(lambda x: _elementwise.imag(x) != 0)
implements("isrealobj")(lambda x: x.dtype.kind != "c")
implements("iscomplexobj")(lambda x: x.dtype.kind == "c")
implements("isposinf")(lambda x, out=None: broadcast_into(x == math.inf, out))
implements("isneginf")(lambda x, out=None: broadcast_into(x == -math.inf, out))
implements("sinc")(lambda x: _core.composite("sinc", x))
implements("fix")(lambda x, out=None: broadcast_into(_elementwise.trunc(x), out))
implements("round", "around")(lambda a, decimals=0, out=None: broadcast_into(asarray(a).round(decimals), out))


@implements("angle")
def angle(z: Array, deg: bool = False) -> Array:
    radians = _core.composite("angle", z)
    return _core.composite("degrees", radians) if deg else radians


@implements("interp")
def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Array:
    model = first_array(x, xp, fp)
    return _core.interp(
        beside(x, model, "float64"), beside(xp, model, "float64"), beside(fp, model), (left, right)
    )


@implements("select")
def select(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    if len(condlist) != len(choicelist):
        raise ValueError(f"select: there are {len(condlist)} conditions for {len(choicelist)} choices")
    if not len(condlist):
        raise ValueError("select: there are no conditions")
    model = first_array(*condlist, *choicelist, default)
    choices = [operand(x, model) for x in (*choicelist, default)]
    dtype = result_type(*choices)
    result = beside(choices.pop(), model, dtype)
    for condition, choice in zip(condlist[::-1], choices[::-1], strict=True):
        if (mask := beside(condition, model)).dtype.kind != "b":
            raise TypeError(f"select: the conditions must be bool, not {mask.dtype}")
        result = _searching.where(mask, beside(choice, model, dtype), result)
    return result


@implements("choose")
def choose(a: Any, choices: Any, out: Any = None) -> Any:
    numbers = asarray(a)
    if numbers.dtype.kind not in "biu":
        raise TypeError(f"choose: the numbers of the choices must be integers, not {numbers.dtype}")
    if ((numbers < 0) | (numbers >= len(choices))).any():
        raise ValueError(f"choose: a number is out of range for {len(choices)} choices")
    return stored(select([numbers == i for i in range(len(choices))], choices, choices[0]), out)


@implements("clip")
def clip(
    a: Any, a_min: Any = None, a_max: Any = None, out: Any = None, *, min: Any = None, max: Any = None
) -> Any:
    bounds = [min if a_min is None else a_min, max if a_max is None else a_max]
    # NumPy promotes all three, where the standard keeps the type of the first.
    dtype = result_type(a, *(bound for bound in bounds if bound is not None))
    return broadcast_into(_searching.clip(asarray(a, dtype=dtype), *bounds), out)


@implements("nan_to_num")
def nan_to_num(
    x: Array, copy: bool = True, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Any:
    return stored(_skipping.nan_to_num(x, nan=nan, posinf=posinf, neginf=neginf), None if copy else x)


@implements("isclose")
def isclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Array:
    return _core.is_close((operand(a, b), operand(b, a), rtol, atol), bool(equal_nan))


@implements("allclose")
def allclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> bool:
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


@implements("array_equal")
def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    if any(x is None or isinstance(x, str) for x in (a1, a2)):
        return False
    a, b = beside(a1, a2), beside(a2, a1)
    return a.shape == b.shape and bool(((a == b) | (isnan(a) & isnan(b)) if equal_nan else a == b).all())


def _type_of(x: Any) -> Any:
    return numpy().dtype(x.dtype) if isinstance(x, Operators) else x  # type: ignore[attr-defined]


implements("result_type")(lambda *arrays_and_dtypes: numpy().result_type(*map(_type_of, arrays_and_dtypes)))
implements("can_cast")(lambda from_, to, casting="safe": numpy().can_cast(_type_of(from_), to, casting))
