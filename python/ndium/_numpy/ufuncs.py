"""NumPy's and SciPy's universal functions."""

import functools
import math
import sys
from collections.abc import Callable
from typing import Any

from ndium import _core, _elementwise, _products, _scatter, _skipping, _statistics
from ndium._core import Array, DType
from ndium._creation import asarray, beside
from ndium._dtypes import float16, float64, result_type
from ndium._elementwise import isnan
from ndium._fusion import fuse
from ndium._numpy.table import (
    broadcast_into,
    converted,
    element_type,
    first_array,
    is_plain,
    numpy,
    stored,
    unsupported,
    widened,
)
from ndium._searching import where
from ndium.nn import sigmoid

_SAME_NAMES = """add bitwise_and bitwise_or bitwise_xor cbrt ceil copysign cos cosh divide equal exp expm1 floor
    floor_divide fmod greater greater_equal hypot isfinite isinf isnan less less_equal log log10 log1p log2 logaddexp
    logical_and logical_not logical_or logical_xor maximum minimum multiply negative nextafter not_equal positive
    remainder sign signbit sin sinh sqrt square subtract tan tanh trunc"""
_OTHER_NAMES = {
    "absolute": "abs",
    "arccos": "acos",
    "arccosh": "acosh",
    "arcsin": "asin",
    "arcsinh": "asinh",
    "arctan": "atan",
    "arctan2": "atan2",
    "arctanh": "atanh",
    "invert": "bitwise_invert",
    "left_shift": "bitwise_left_shift",
    "power": "pow",
    "right_shift": "bitwise_right_shift",
}


def _floating(x: Any) -> Array:
    return asarray(x, dtype=result_type(x, float16))


def _reciprocal(x: Any) -> Array:
    """Dask works out a result's type with NumPy, so that of integers must be integers."""
    return asarray(_elementwise.reciprocal(x), dtype=x.dtype if x.dtype.kind != "b" else "int8")


@fuse
def _fmax(a: Any, b: Any) -> Array:
    return where(isnan(a), b, where(isnan(b), a, _elementwise.maximum(a, b)))


@fuse
def _fmin(a: Any, b: Any) -> Array:
    return where(isnan(a), b, where(isnan(b), a, _elementwise.minimum(a, b)))


def _scaled(factor: float) -> Callable[[Any], Array]:
    return lambda x: _floating(x) * factor


_NUMPY: dict[str, Callable[..., Any]] = {
    **{name: getattr(_elementwise, name) for name in _SAME_NAMES.split()},
    **{name: getattr(_elementwise, ours) for name, ours in _OTHER_NAMES.items()},
    **dict.fromkeys(("deg2rad", "radians"), _scaled(math.pi / 180)),
    **dict.fromkeys(("rad2deg", "degrees"), _scaled(180 / math.pi)),
    "conjugate": lambda x: _elementwise.conj(asarray(x, dtype="int8") if x.dtype.kind == "b" else x),
    "divmod": lambda a, b: (_elementwise.floor_divide(a, b), _elementwise.remainder(a, b)),
    "exp2": lambda x: _elementwise.pow(2, _floating(x)),
    "fabs": lambda x: _elementwise.abs(_floating(x)),
    "float_power": lambda a, b: _elementwise.pow(a, converted(b, result_type(a, b, float64))),
    "fmax": _fmax,
    "fmin": _fmin,
    "matmul": _products.matmul,
    "reciprocal": _reciprocal,
    "rint": lambda x: _elementwise.round(_floating(x)),
    "vecdot": _products.vecdot,
}
_SCIPY: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(_elementwise, name)
        for name in ("betainc", "erf", "erfc", "gammainc", "gammaincc", "gammaln")
    },
    "expit": sigmoid,
    "psi": _elementwise.digamma,
}
_REDUCE: dict[str, Callable[..., Array]] = {
    "add": _statistics.sum,
    "fmax": _skipping.nanmax,
    "fmin": _skipping.nanmin,
    "logical_and": _statistics.all,
    "logical_or": _statistics.any,
    "maximum": _statistics.max,
    "minimum": _statistics.min,
    "multiply": _statistics.prod,
}
_ACCUMULATE: dict[str, Callable[..., Array]] = {
    "add": _statistics.cumulative_sum,
    "maximum": _statistics.cumulative_max,
    "minimum": _statistics.cumulative_min,
    "multiply": _statistics.cumulative_prod,
}
_AT: dict[str, Callable[..., None]] = {
    "add": _scatter.scatter_add,
    "maximum": _scatter.scatter_max,
    "minimum": _scatter.scatter_min,
    "multiply": _scatter.scatter_multiply,
}
_METHODS: dict[str, dict[str, Callable[..., Any]]] = {
    "__call__": _NUMPY,
    "outer": _NUMPY,
    "reduce": _REDUCE,
    "accumulate": _ACCUMULATE,
    "at": _AT,
}
_WEAK = (int, float, complex)
_ELEMENTWISE_OPTIONS = {"out", "dtype", "where", "casting", "subok"}
_OPTIONS = {
    "__call__": _ELEMENTWISE_OPTIONS,
    "outer": _ELEMENTWISE_OPTIONS,
    "reduce": {"out", "dtype", "axis", "keepdims"},
    "accumulate": {"out", "dtype", "axis"},
    "at": set(),
}


def find(ufunc: Any, method: str) -> Callable[..., Any] | None:
    """Any library can make a ufunc of any name, so the name alone does not say what it is."""
    name = ufunc.__name__
    if getattr(sys.modules["numpy"], name, None) is ufunc:
        return _METHODS.get(method, {}).get(name)
    if method == "__call__" and getattr(sys.modules.get("scipy.special"), name, None) is ufunc:
        return _SCIPY.get(name)
    return None


def _in_loop(ufunc: Any, inputs: Any, dtype: DType | None, casting: str) -> Any:
    """The inputs in the types that NumPy would compute in. It raises TypeError if `casting` allows none."""
    model = first_array(*inputs)
    inputs = [x if type(x) in _WEAK else beside(x, model) for x in inputs]
    given = [type(x) if type(x) in _WEAK else numpy().dtype(x.dtype) for x in inputs]
    wanted = (
        {} if dtype is None else {"signature": (None,) * ufunc.nin + (numpy().dtype(dtype),) * ufunc.nout}
    )
    loop = ufunc.resolve_dtypes((*given, *[None] * ufunc.nout), casting=casting, **wanted)
    # `dtype` is that of the result. A comparison's says nothing about its inputs.
    if dtype is None or all(types.endswith(("?", "O")) for types in ufunc.types):
        return inputs
    return [beside(x, model, element_type(to)) for x, to in zip(inputs, loop, strict=False)]


def array_ufunc(self: Any, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
    """Runs a ufunc on ndium's kernels, or raises TypeError."""
    outs = options.get("out") or (None,) * ufunc.nout
    for kind in map(type, (*inputs, *outs, options.get("where"))):
        if hasattr(kind, "__array_ufunc__") and not is_plain(kind):
            return NotImplemented
    function = find(ufunc, method)
    if function is None or not options.keys() <= _OPTIONS[method]:
        name = f"the ufunc {ufunc.__name__}" + ("" if method == "__call__" else f".{method}")
        raise unsupported(f"{name} with {sorted(options.keys() - _OPTIONS[method])}" if function else name)
    if method == "at":
        return function(asarray(inputs[0], copy=False), *inputs[1:])
    dtype = element_type(options.get("dtype"))
    if method in ("reduce", "accumulate"):
        kept = {"keepdims": bool(options["keepdims"])} if "keepdims" in options else {}
        if ufunc.__name__ in ("add", "multiply"):
            dtype = dtype or widened(inputs[0], outs[0])
        result = function(converted(inputs[0], dtype), axis=options.get("axis", 0), **kept)
        return stored(converted(result, dtype), outs[0], "unsafe")
    if method == "outer":
        a, b = map(asarray, inputs)
        inputs = _core.reshape(a, a.shape + (1,) * b.ndim, None), b
    casting = options.get("casting", "same_kind")
    if dtype is not None or casting not in ("same_kind", "unsafe"):
        inputs = _in_loop(ufunc, inputs, dtype, casting)
    results = function(*inputs)
    # A product such as `matmul` has a signature, and is not element-wise.
    store = stored if ufunc.signature else functools.partial(broadcast_into, where=options.get("where", True))
    results = [
        store(result if dtype is None else converted(result, dtype), out, casting)
        for result, out in zip(results if ufunc.nout > 1 else [results], outs, strict=True)
    ]
    return tuple(results) if ufunc.nout > 1 else results[0]
